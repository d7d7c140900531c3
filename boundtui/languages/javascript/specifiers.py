"""Which file a specifier, the string in an import, means: relative, by tsconfig, or a package of the workspace.

A "place" is a path that a specifier leads to, which may still lack its suffix or its `/index`.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from boundtui.languages.imports import ProjectFiles, table_in
from boundtui.languages.jsonc import parse_jsonc
from boundtui.paths import folder_of, folders_above, join, name_of, nearest

# TypeScript imports `cart.ts` by the name that it is compiled to, `cart.js`.
_SCRIPT_SUFFIX = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_BUILD_FOLDER = re.compile(r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm|cjs|types|src)/)?")
_MOST_EXTENDS = 20


@dataclass(frozen=True)
class _TsConfig:
    """What a tsconfig.json says about imports, with what it inherits."""

    base_url: str | None = None
    paths: dict[str, Any] = field(default_factory=dict)
    paths_folder: str = ""  # of the file that gave `paths`

    def places(self, specifier: str) -> Iterator[str]:
        start = self.paths_folder if self.base_url is None else self.base_url
        for target in _mapped(self.paths, specifier):
            yield _normal_join(start, target)
        if self.base_url is not None:
            yield _normal_join(self.base_url, specifier)

    def overridden_by(self, other: "_TsConfig") -> "_TsConfig":
        merged = self
        if other.base_url is not None:
            merged = replace(merged, base_url=other.base_url)
        if other.paths:
            merged = replace(merged, paths=other.paths, paths_folder=other.paths_folder)
        return merged


class SpecifierResolver:
    """Finds files as a bundler would, from the repository's tsconfig.json and package.json files alone."""

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        self._files = files
        self._endings = (*suffixes, ".d.ts", ".json")
        self._resolved: dict[tuple[str, str], str | None] = {}
        self._configs: dict[str, _TsConfig] = {}
        self._documents: dict[str, dict[str, Any]] = {}

    def find(self, folder: str, specifier: str) -> str | None:
        """The file that a specifier means when a file in this folder imports it."""
        if (folder, specifier) not in self._resolved:
            without_query = specifier.partition("?")[0]
            self._resolved[folder, specifier] = self._first_file(self._places(folder, without_query))
        return self._resolved[folder, specifier]

    def aliases_of(self, path: str) -> set[str]:
        """Specifiers that may mean the file without spelling its name."""
        return {*self._config_aliases(path), *self._package_aliases(path)} - {""}

    def _config_aliases(self, path: str) -> Iterator[str]:
        for config in map(self._config, self._config_files):
            for alias in config.paths:
                if self._first_file(config.places(alias.replace("*", "index"))) == path:
                    yield alias.partition("*")[0].rstrip("/")

    def _package_aliases(self, path: str) -> Iterator[str]:
        for name, manifests in self._manifests_by_name.items():
            for manifest in manifests:
                if not path.startswith(manifest.removesuffix("package.json")):
                    continue
                for specifier in _declared_specifiers(name, self._json(manifest)):
                    if self.find(folder_of(manifest), specifier) == path:
                        yield specifier

    def _first_file(self, places: Iterable[str]) -> str | None:
        for place in places:
            spellings = [place, *(place + ending for ending in self._endings)]
            without_suffix = _SCRIPT_SUFFIX.sub("", place)
            if without_suffix != place:
                spellings += [without_suffix + ending for ending in self._endings]
            spellings += [join(place, "index" + ending) for ending in self._endings]
            if file := self._first_existing(spellings):
                return file
        return None

    def _first_existing(self, paths: Iterable[str]) -> str | None:
        return next((path for path in paths if path in self._files), None)

    def _nearest_file(self, folder: str, *names: str) -> str | None:
        """A file with one of these names in the folder, or else in the nearest folder above it."""
        for above in (folder, *folders_above(folder)):
            if file := self._first_existing(join(above, name) for name in names):
                return file
        return None

    def _places(self, folder: str, specifier: str) -> Iterator[str]:
        """Where a specifier may lead, likeliest first."""
        if specifier.startswith("."):
            yield _normal_join(folder, specifier)
            return
        if own_config := self._nearest_file(folder, "tsconfig.json", "jsconfig.json"):
            for config in (own_config, *self._referenced_configs(own_config)):
                yield from self._config(config).places(specifier)
        if specifier.startswith("#"):
            yield from self._places_in_own_package(folder, specifier)
        yield from self._places_in_workspace(folder, specifier)

    def _places_in_own_package(self, folder: str, specifier: str) -> Iterator[str]:
        """For `#name`, which the `imports` of the nearest package.json define."""
        if manifest := self._nearest_file(folder, "package.json"):
            yield from _source_places(manifest, _mapped(table_in(self._json(manifest), "imports"), specifier))

    def _places_in_workspace(self, folder: str, specifier: str) -> Iterator[str]:
        """For `package/subpath` or `@scope/package/subpath`, where the package is in this repository."""
        parts = specifier.split("/")
        name_length = 2 if specifier.startswith("@") else 1
        package = "/".join(parts[:name_length])
        subpath = "/".join(parts[name_length:])
        if manifest := nearest(folder + "/", self._manifests_by_name.get(package, ())):
            yield from _source_places(manifest, _entry_points(self._json(manifest), subpath))

    def _referenced_configs(self, path: str) -> Iterator[str]:
        references = self._json(path).get("references")
        if not isinstance(references, list):
            return
        for reference in references:
            if not isinstance(reference, dict):
                continue
            if config := self._config_at(_normal_join(folder_of(path), str(reference.get("path")))):
                yield config

    def _config_at(self, place: str) -> str | None:
        return self._first_existing([place, place + ".json", join(place, "tsconfig.json")])

    def _config(self, path: str, depth: int = 0) -> _TsConfig:
        if path in self._configs or depth > _MOST_EXTENDS:
            return self._configs.get(path, _TsConfig())
        config = _TsConfig()
        self._configs[path] = config  # so that a loop of `extends` ends
        document = self._json(path)
        folder = folder_of(path)
        for specifier in _strings_in(document.get("extends")):
            if parent := self._extended_config(folder, specifier):
                config = config.overridden_by(self._config(parent, depth + 1))
        options = table_in(document, "compilerOptions")
        if isinstance(options.get("baseUrl"), str):
            config = replace(config, base_url=_normal_join(folder, options["baseUrl"]))
        if "paths" in options:
            config = replace(config, paths=table_in(options, "paths"), paths_folder=folder)
        self._configs[path] = config
        return config

    def _extended_config(self, folder: str, specifier: str) -> str | None:
        """The file that an `extends` names: by its path, or in a package of the workspace."""
        places = [_normal_join(folder, specifier)]
        if not specifier.startswith("."):
            for package, manifests in self._manifests_by_name.items():
                if f"{specifier}/".startswith(f"{package}/"):
                    places.append(join(folder_of(manifests[0]), specifier[len(package) + 1 :]))
        return next(filter(None, map(self._config_at, places)), None)

    def _json(self, path: str) -> dict[str, Any]:
        """A settings file, which is taken for empty if it is not a JSON object."""
        if path not in self._documents:
            text = self._files.settings(path)[path]
            try:
                document = parse_jsonc(text)
            except (ValueError, RecursionError):
                document = {}
            self._documents[path] = document if isinstance(document, dict) else {}
        return self._documents[path]

    @cached_property
    def _config_files(self) -> list[str]:
        json_files = [path for path in self._files.paths if path.endswith(".json")]
        configs = [path for path in json_files if name_of(path).startswith(("tsconfig", "jsconfig"))]
        self._files.settings(*configs)  # reads them in one batch
        return configs

    @cached_property
    def _manifests_by_name(self) -> dict[str, list[str]]:
        """For each package name, the package.json files that give it."""
        manifests = [path for path in self._files.named("package.json") if "node_modules/" not in path]
        self._files.settings(*manifests)  # reads them in one batch
        by_name: dict[str, list[str]] = {}
        for path in manifests:
            name = self._json(path).get("name")
            by_name.setdefault(name if isinstance(name, str) else "", []).append(path)
        return by_name


def _normal_join(folder: str, relative: str) -> str:
    """The two joined, with `.` and `..` worked out. The repository root is the empty string."""
    path = posixpath.normpath(join(folder, relative) or ".")
    return "" if path == "." else path


def _strings_in(value: object) -> Iterator[str]:
    """Every string in a JSON value, whatever conditions it is nested under."""
    stack = [value]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            stack += reversed(item.values())
        elif isinstance(item, list):
            stack += reversed(item)


def _mapped(table: dict[str, Any], specifier: str) -> Iterator[str]:
    """The targets for a specifier: an exact key first, then the pattern with the longest prefix."""
    yield from _strings_in(table.get(specifier))
    patterns = [key for key in table if "*" in key]
    for pattern in sorted(patterns, key=lambda key: -key.index("*")):
        prefix, _, suffix = pattern.partition("*")
        if specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            matched = specifier[len(prefix) :].removesuffix(suffix)
            for target in _strings_in(table[pattern]):
                yield target.replace("*", matched)


def _declared_specifiers(name: str, manifest: dict[str, Any]) -> list[str]:
    """The specifiers that a package.json gives a meaning to: its name, its `imports` and its exported subpaths."""
    subpaths = [name + key[1:] for key in table_in(manifest, "exports") if key.startswith("./")]
    return [name, *table_in(manifest, "imports"), *subpaths]


def _entry_points(manifest: dict[str, Any], subpath: str) -> Iterator[str]:
    """Where a package or one of its subpaths may be, relative to its package.json."""
    exports = table_in(manifest, "exports")
    if any(key.startswith(".") for key in exports):
        yield from _mapped(exports, join(".", subpath))
    elif not subpath:
        yield from _strings_in([manifest.get(key) for key in ("exports", "source", "types", "module", "main")])
    yield join("src", subpath)
    yield subpath


def _source_places(manifest: str, targets: Iterable[str]) -> Iterator[str]:
    """Manifests name built files, which are seldom committed: try the source that each is built from."""
    for target in targets:
        yield _normal_join(folder_of(manifest), _BUILD_FOLDER.sub("src/", target))
        yield _normal_join(folder_of(manifest), target)
