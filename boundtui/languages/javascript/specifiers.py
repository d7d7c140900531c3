"""Which file a JavaScript or TypeScript specifier means: relative, by tsconfig, or a package of the workspace."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from boundtui.languages.imports import ProjectFiles
from boundtui.paths import folder_of, folders_above, join, name_of, nearest

_COMPILED = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_BUILT = re.compile(r"^(?:\./)?(?:dist|build|lib|out)/(?:(?:esm|cjs|types|src)/)?")
_STRING = r'("(?:[^"\\]|\\.)*")'
_COMMENT = re.compile(_STRING + r"|//[^\n]*|/\*.*?\*/", re.DOTALL)
_LAST_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")
_CONFIGS = ("tsconfig.json", "jsconfig.json")


@dataclass(frozen=True)
class _Config:
    base_url: str | None = None
    paths: dict[str, Any] = field(default_factory=dict)
    paths_folder: str = ""

    def places(self, specifier: str) -> Iterator[str]:
        start = self.paths_folder if self.base_url is None else self.base_url
        yield from (_joined(start, target) for target in _mapped(self.paths, specifier))
        if self.base_url is not None:
            yield _joined(self.base_url, specifier)


class SpecifierResolver:
    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        self.files = files
        self._endings = (*suffixes, ".d.ts", ".json")
        self._found: dict[tuple[str, str], str | None] = {}
        self._configs: dict[str, _Config] = {}
        self._documents: dict[str, dict[str, Any]] = {}

    def find(self, folder: str, specifier: str) -> str | None:
        if (folder, specifier) not in self._found:
            self._found[folder, specifier] = self._first(self._places(folder, specifier.partition("?")[0]))
        return self._found[folder, specifier]

    def aliases_of(self, path: str) -> set[str]:
        """Specifiers that may mean the file without spelling its name."""
        aliases = set()
        for config in self._config_files:
            for alias in self._config(config).paths:
                if self._first(self._config(config).places(alias.replace("*", "index"))) == path:
                    aliases.add(alias.partition("*")[0].rstrip("/"))
        for name, manifests in self._packages.items():
            for manifest in manifests:
                if path.startswith(manifest.removesuffix("package.json")):
                    exports, imports = (_table(self._json(manifest), key) for key in ("exports", "imports"))
                    entries = [name, *imports, *(name + key[1:] for key in exports if key.startswith("./"))]
                    aliases.update(entry for entry in entries if self.find(folder_of(manifest), entry) == path)
        return aliases - {""}

    def _first(self, places: Iterable[str]) -> str | None:
        for place in places:
            bare = _COMPILED.sub("", place)
            spellings = [place + ending for ending in ("", *self._endings)]
            spellings += [bare + ending for ending in self._endings if bare != place]
            spellings += [join(place, "index" + ending) for ending in self._endings]
            if found := next((path for path in spellings if path in self.files), None):
                return found
        return None

    def _places(self, folder: str, specifier: str) -> Iterator[str]:
        if specifier.startswith("."):
            yield _joined(folder, specifier)
            return
        above = [folder, *folders_above(folder)]
        if own := next((path for f in above for name in _CONFIGS if (path := join(f, name)) in self.files), None):
            for config in (own, *self._references(own)):
                yield from self._config(config).places(specifier)
        if specifier.startswith("#"):
            for manifest in [path for f in above if (path := join(f, "package.json")) in self.files][:1]:
                yield from _sources(manifest, _mapped(_table(self._json(manifest), "imports"), specifier))
        parts = specifier.split("/")
        size = 2 if specifier.startswith("@") else 1
        if package := nearest(folder + "/", self._packages.get("/".join(parts[:size]), ())):
            yield from _sources(package, _entries(self._json(package), "/".join(parts[size:])))

    def _references(self, path: str) -> list[str]:
        listed = self._json(path).get("references")
        entries = listed if isinstance(listed, list) else []
        named = [str(entry.get("path")) for entry in entries if isinstance(entry, dict)]
        return [found for name in named if (found := self._config_at(_joined(folder_of(path), name)))]

    def _config_at(self, place: str) -> str | None:
        return next((path for path in (place, place + ".json", join(place, _CONFIGS[0])) if path in self.files), None)

    def _config(self, path: str, depth: int = 0) -> _Config:
        if path in self._configs or depth > 20:
            return self._configs.get(path, _Config())
        self._configs[path] = config = _Config()
        document, folder = self._json(path), folder_of(path)
        for name in _strings(document.get("extends")):
            places = [_joined(folder, name)] + [
                join(folder_of(manifests[0]), name[len(package) + 1 :])
                for package, manifests in ({} if name.startswith(".") else self._packages).items()
                if f"{name}/".startswith(f"{package}/")
            ]
            if parent := next(filter(None, map(self._config_at, places)), None):
                inherited = self._config(parent, depth + 1)
                if inherited.base_url is not None:
                    config = replace(config, base_url=inherited.base_url)
                if inherited.paths:
                    config = replace(config, paths=inherited.paths, paths_folder=inherited.paths_folder)
        options = _table(document, "compilerOptions")
        if isinstance(options.get("baseUrl"), str):
            config = replace(config, base_url=_joined(folder, options["baseUrl"]))
        if "paths" in options:
            config = replace(config, paths=_table(options, "paths"), paths_folder=folder)
        self._configs[path] = config
        return config

    def _json(self, path: str) -> dict[str, Any]:
        if path not in self._documents:
            text = _LAST_COMMA.sub(r"\1", _COMMENT.sub(r"\1", self.files.settings(path)[path]))
            try:
                document = json.loads(text)
            except (ValueError, RecursionError):
                document = {}
            self._documents[path] = document if isinstance(document, dict) else {}
        return self._documents[path]

    @cached_property
    def _config_files(self) -> list[str]:
        named = (path for path in self.files.paths if path.endswith(".json"))
        return list(self.files.settings(*(p for p in named if name_of(p).startswith(("tsconfig", "jsconfig")))))

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        packages: dict[str, list[str]] = {}
        own = [path for path in self.files.named("package.json") if "node_modules/" not in path]
        for path in self.files.settings(*own):
            name = self._json(path).get("name")
            packages.setdefault(name if isinstance(name, str) else "", []).append(path)
        return packages


def _joined(folder: str, relative: str) -> str:
    path = posixpath.normpath(join(folder, relative) or ".")
    return "" if path == "." else path


def _table(document: dict[str, Any], key: str) -> dict[str, Any]:
    value = document.get(key)
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> Iterator[str]:
    """Every string in a value, whatever conditions it is nested under."""
    stack = [value]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict | list):
            stack += reversed(list(item.values() if isinstance(item, dict) else item))


def _mapped(table: dict[str, Any], specifier: str) -> Iterator[str]:
    """The targets for a specifier: an exact key first, then the pattern with the longest prefix."""
    yield from _strings(table.get(specifier))
    for key in sorted((key for key in table if "*" in key), key=lambda key: -key.index("*")):
        prefix, _, suffix = key.partition("*")
        if specifier.startswith(prefix) and specifier[len(prefix) :].endswith(suffix):
            middle = specifier[len(prefix) :].removesuffix(suffix)
            yield from (target.replace("*", middle) for target in _strings(table[key]))


def _entries(manifest: dict[str, Any], inner: str) -> Iterator[str]:
    exports = _table(manifest, "exports")
    if any(key.startswith(".") for key in exports):
        yield from _mapped(exports, join(".", inner))
    elif not inner:
        yield from _strings([manifest.get(key) for key in ("exports", "source", "types", "module", "main")])
    yield from (join("src", inner), inner)


def _sources(manifest: str, targets: Iterable[str]) -> Iterator[str]:
    """Manifests name built files, which are seldom committed: try the source that each is built from."""
    for target in targets:
        yield _joined(folder_of(manifest), _BUILT.sub("src/", target))
        yield _joined(folder_of(manifest), target)
