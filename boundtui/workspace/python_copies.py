"""Noticing that a Python imported an installed copy of the project, which differs from the workspace."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from boundtui.paths import folder_of, name_of
from boundtui.text import file_text
from boundtui.workspace.import_watcher_files import ImportedModule, watcher_installed_at
from boundtui.workspace.project_files import TestedProject, is_vendored
from boundtui.workspace.python_installs import Distribution, ImportFolder, plain_name

_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("", "src", "lib", "python")  # imported from, even with a stray __init__.py
_PROJECT_NAME = re.compile(r"""(?i)\bname\s*[=:]\s*(?:["']([\w.-]+)["']|([\w.-]+)\s*$)""", re.MULTILINE)
_DEFINITION = re.compile(rb"^(?:(?:async )?def |class )(\w+)|^([A-Za-z]\w*) *(?::[^=\n]+)?=", re.MULTILINE)
_WRITTEN_BY_A_BUILD = re.compile(r"_*(version|about|build_info)_*\.py")
_PLACEHOLDERS = (b"", b"{}", b"[]")


def outdated_python_copy(project: TestedProject, imported: Iterable[ImportedModule]) -> str | None:
    """The file of a module that came from a copy of the project, if that copy differs from the workspace."""
    finder = _CopyFinder(project)
    return next((module.file for module in imported if finder.is_outdated(module)), None)


class _CopyFinder:
    """Tells the project's own packages, wherever they lie in it, from other people's of the same name."""

    def __init__(self, project: TestedProject) -> None:
        self._project = project
        self._folders: dict[str, ImportFolder] = {}
        self._pairs: dict[tuple[str, str, str], _PackagePair] = {}

    def is_outdated(self, module: ImportedModule) -> bool:
        if module.folder not in self._folders:
            self._folders[module.folder] = ImportFolder(module.folder)
        folder = self._folders[module.folder]
        top = module.name.partition(".")[0]
        sources = self._sources_by_name.get(top) or self._sources_named_otherwise(folder, module)
        if not sources:
            return False
        owner = folder.owner(module.path)
        if owner and self._installed_no_copy(owner, module):
            return False
        if not (owner and os.path.isdir(owner.source)):  # vendored code is ours only if it was installed from here
            sources = [source for source in sources if not is_vendored(source)]
        # Without our name, only the content can show a copy. A namespace package's name is shared with others.
        has_our_name = (owner.name if owner else plain_name(top)) in self._project_names and "." in module.path
        pairs = [self._pair(folder, top, source) for source in sources]
        return _shows_outdated(
            module, [pair for pair in pairs if pair.covers(module) and (has_our_name or pair.is_alike)]
        )

    def _installed_no_copy(self, owner: Distribution, module: ImportedModule) -> bool:
        if owner.is_editable and not module.path.endswith(".py"):  # it keeps only its compiled parts there
            return True
        return self._is_foreign(owner) or self._was_installed_from_workspace(owner)

    def _pair(self, folder: ImportFolder, top: str, source: str) -> "_PackagePair":
        key = (folder.path, top, source)
        if key not in self._pairs:
            self._pairs[key] = _PackagePair(self._project, source, folder, top)
        return self._pairs[key]

    @cached_property
    def _sources_by_name(self) -> dict[str, list[str]]:
        """For each top-level name, the folders and modules (less `.py`) that could be imported by it."""
        paths = self._project.paths
        places: set[str] = set()
        for path in paths:
            if path.endswith(".py"):
                place = path.removesuffix(".py")
                while place and place not in places:
                    places.add(place)
                    place = folder_of(place)
        sources: dict[str, list[str]] = {}
        for place in sorted(places):
            parent = folder_of(place)
            if name_of(parent) in _SOURCE_FOLDERS or not self._is_package(parent):
                sources.setdefault(name_of(place), []).append(place)
        return sources

    def _is_package(self, folder: str) -> bool:
        """Not so for a project's own folder, nor where the change has only now made a package of it."""
        init = f"{folder}/__init__.py"
        is_project = any(f"{folder}/{name}" in self._project.paths for name in _MANIFESTS)
        return init in self._project.paths and init not in self._project.changed and not is_project

    def _sources_named_otherwise(self, folder: ImportFolder, module: ImportedModule) -> list[str]:
        """A build can give a folder another name, as `package_dir={"shop": "lib"}` does."""
        top, _, inside = module.path.partition("/")
        if not inside or not inside.endswith(".py"):
            return []
        if plain_name(top) not in self._project_names and not folder.is_from(self._project_names, module.path):
            return []
        sources = [path.removesuffix(f"/{inside}") for path in self._project.paths if path.endswith(f"/{inside}")]
        return [source for source in sources if self._pair(folder, top, source).is_alike]

    @cached_property
    def _names_by_manifest(self) -> dict[str, set[str]]:
        """Every `name = ...` is taken: `setup.py` cannot be parsed, and a name too many is seldom a package's."""
        found = {}
        for path in self._project.paths:
            if name_of(path) in _MANIFESTS and not is_vendored(path):
                text = "\n".join(map(file_text, self._project.versions(path)))
                found[path] = {plain_name(quoted or bare) for quoted, bare in _PROJECT_NAME.findall(text)}
        return found

    @cached_property
    def _project_names(self) -> frozenset[str]:
        return frozenset().union(*self._names_by_manifest.values())

    def _is_foreign(self, owner: Distribution) -> bool:
        """Whether it came from no local folder, and has a name that cannot be one of ours."""
        if owner.name in self._project_names or os.path.isdir(owner.source):
            return False
        named = {folder_of(path) for path, names in self._names_by_manifest.items() if names}
        return all(folder_of(path) in named for path in self._names_by_manifest if name_of(path) == "setup.py")

    def _was_installed_from_workspace(self, owner: Distribution) -> bool:
        """By the setup or the check. It is then this tree, whatever its build rewrote."""
        root = self._project.root
        return Path(owner.source).is_relative_to(root) and owner.installed_at > watcher_installed_at(root)


class _PackagePair:
    """A top-level package or module of the project, and what was imported under its name."""

    def __init__(self, project: TestedProject, source: str, folder: ImportFolder, top: str) -> None:
        self._project = project
        self._source = source
        self._folder = folder
        self._top = top

    def covers(self, module: ImportedModule) -> bool:
        """Whether the module is in our part of the package: a namespace package is shared with others."""
        ours = self._source + module.name.removeprefix(self._top).replace(".", "/")
        if f"{ours}.py" in self._project.paths or ours in self._source_folders:
            return True
        return f"{folder_of(ours)}/__init__.py" in self._project.paths and "." in module.name

    def lacks(self, module: ImportedModule) -> bool:
        """Whether the workspace has no such module, as when it was deleted even before the change."""
        if not module.path.endswith(".py") or _WRITTEN_BY_A_BUILD.fullmatch(name_of(module.path)):
            return False
        return not os.path.exists(self._project.root / (self._source + module.path.removeprefix(self._top)))

    @cached_property
    def changed(self) -> bool:
        return any(path in self._project.changed for path in self._files)

    @cached_property
    def differs(self) -> bool:
        """A file that the copy lacks counts only if the change touches it: a build leaves many out."""
        for path, copy in self._copies():
            if (copy is not None or path in self._project.changed) and copy != self._project.read(path):
                return True
        return any(self._differing_data_beside())

    @cached_property
    def is_alike(self) -> bool:
        """Whether the two have a file in common, or most of what they define. A name alone shows nothing."""
        shared = defined = 0
        for path, copy in self._copies():
            if copy is None:
                continue
            versions = self._project.versions(path)
            if copy in versions and _is_telling(path, copy):
                return True
            if path.endswith(".py"):
                theirs = _definitions([copy])
                ours = _definitions(versions)
                shared += len(theirs & ours)
                defined += max(len(theirs), len(ours))
        return shared > 0 and 2 * shared >= defined

    @cached_property
    def _files(self) -> list[str]:
        inside = f"{self._source}/"
        return [path for path in self._project.paths if path.startswith(inside) or path == f"{self._source}.py"]

    @cached_property
    def _source_folders(self) -> set[str]:
        return {self._source, *map(folder_of, self._files)}

    def _copies(self) -> Iterator[tuple[str, bytes | None]]:
        for path in self._files:
            yield path, self._folder.read(self._top + path.removeprefix(self._source))

    def _differing_data_beside(self) -> Iterator[str]:
        """A single module has no folder of its own, and so keeps its data beside it."""
        if f"{self._source}.py" not in self._project.paths:
            return
        parent = folder_of(self._source)
        prefix = f"{parent}/" if parent else ""
        for path in self._project.changed:
            if path.startswith(prefix) and not path.endswith(".py"):
                copy = self._folder.read(path.removeprefix(prefix))
                if copy is not None and copy != self._project.read(path):
                    yield path


def _shows_outdated(module: ImportedModule, pairs: Sequence[_PackagePair]) -> bool:
    """With two packages of one name, a copy may equal either, but not just the one that the change left alone."""
    differing = [pair for pair in pairs if pair.differs or pair.lacks(module)]
    return bool(differing) and (len(differing) == len(pairs) or any(pair.changed for pair in differing))


def _is_telling(path: str, content: bytes) -> bool:
    """Unrelated packages may share a placeholder, a licence, or an `__init__.py` that holds only a header."""
    if path.endswith(".py"):
        return bool(_definitions([content]))
    return content.strip() not in _PLACEHOLDERS and not name_of(path).startswith(("LICEN", "."))


def _definitions(sources: Sequence[bytes]) -> set[bytes]:
    names: set[bytes] = set()
    for source in sources:
        names.update(defined or assigned for defined, assigned in _DEFINITION.findall(source))
    return names
