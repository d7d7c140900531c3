"""Noticing an installed copy of one of the project's own npm packages, which differs from the workspace.

Some package managers copy a `file:` dependency where npm links it, and a packed tarball is always a copy.
"""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from boundtui.paths import folder_of, folders_above, join, name_of
from boundtui.text import file_text
from boundtui.workspace.prepare import Workspace
from boundtui.workspace.project_files import TestedProject, is_vendored, read_if_file

_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_FOLDER_SPEC = re.compile(r"(?:file:|link:|portal:|(?=\.))(.*)")
_LOCAL_SPEC = re.compile(r"(file|link|portal|workspace):.*|\..*|\*")
Manifest = dict[str, Any]


def outdated_node_copy(workspace: Workspace, project: TestedProject) -> str | None:
    """Where such a copy lies."""
    search_path = [Path(folder) for folder in workspace.env.get("NODE_PATH", "").split(":") if os.path.isabs(folder)]
    if not workspace.dependency_folders and not search_path:
        return None
    for installed, source in _LocalPackages(project, search_path).installed():
        real = Path(os.path.realpath(installed))
        is_copied_dependency = any(real.is_relative_to(folder) for folder in workspace.dependency_folders)
        is_copy = is_copied_dependency or not real.is_relative_to(workspace.root)
        if is_copy and _differs(real, source, project):
            return str(installed).removeprefix(f"{workspace.root}/")
    return None


class _LocalPackages:
    """The project's packages, before the change and after it, and where each is installed."""

    def __init__(self, project: TestedProject, search_path: list[Path]) -> None:
        self._project = project
        self._manifests = {
            folder_of(path): [_parse(version) for version in project.versions(path)]
            for path in sorted(project.paths)
            if name_of(path) == "package.json" and "node_modules/" not in path
        }
        places = {join(above, "node_modules") for folder in self._manifests for above in folders_above(f"{folder}/x")}
        in_tree = [project.root / place for place in sorted(places)]
        self._install_folders = list(filter(os.path.isdir, [*in_tree, *search_path]))

    def installed(self) -> Iterator[tuple[Path, str]]:
        """Each installed package that was made from a folder of the project, with that folder."""
        wanted_locally = set()
        for folder, name, spec in self._dependencies():
            if _LOCAL_SPEC.fullmatch(spec):
                wanted_locally.add(name)
            if match := _FOLDER_SPEC.fullmatch(spec):
                source = posixpath.normpath(join(folder, match[1]) or ".")
                yield from self._as_seen_from(folder, name, "" if source == "." else source)
        for source, manifests in self._manifests.items():
            if is_vendored(f"{source}/"):
                continue
            for name in {manifest["name"] for manifest in manifests if isinstance(manifest.get("name"), str)}:
                for place in self._install_folders:
                    if _is_made_from(place / name, manifests, is_wanted_locally=name in wanted_locally):
                        yield place / name, source

    def _dependencies(self) -> Iterator[tuple[str, str, str]]:
        for folder, manifests in self._manifests.items():
            for manifest in manifests:
                for key in _DEPENDENCY_KEYS:
                    if isinstance(manifest.get(key), dict):
                        yield from ((folder, name, str(spec)) for name, spec in manifest[key].items())

    def _as_seen_from(self, folder: str, name: str, source: str) -> Iterator[tuple[Path, str]]:
        """Where Node would find a package from a folder, if its source is a folder of the project."""
        if source not in self._manifests and not os.path.isdir(self._project.root / source):
            return
        for above in folders_above(f"{folder}/x"):
            package = self._project.root / above / "node_modules" / name
            if package.exists():
                yield package, source
                return


def _is_made_from(package: Path, manifests: list[Manifest], *, is_wanted_locally: bool) -> bool:
    """A name alone shows nothing, and a release from a registry is what a fresh install would bring too."""
    theirs = _parse(read_if_file(package / "package.json"))
    if not theirs or _came_from_registry(package):
        return False
    keys = ("name", "version", "description", "main")
    return is_wanted_locally or any(all(theirs.get(key) == ours.get(key) for key in keys) for ours in manifests)


def _came_from_registry(package: Path) -> bool:
    """As npm's own list in `node_modules` has it."""
    for modules in package.parents:
        if modules.name != "node_modules":
            continue
        listed = _parse(read_if_file(modules / ".package-lock.json"))
        path = package.relative_to(modules.parent).as_posix()
        with suppress(LookupError, TypeError):
            return str(listed["packages"][path]["resolved"]).startswith("http")
    return False


def _parse(data: bytes | None) -> Manifest:
    """Empty for anything but a JSON object: the package manager will say what is wrong with it."""
    try:
        parsed = json.loads(file_text(data or b""))
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}


def _differs(copy: Path, source: str, project: TestedProject) -> bool:
    """Whether the copy has a file that the source lacks or has otherwise, or lacks one that the change touches."""
    prefix = f"{source}/" if source else ""
    names = {path.removeprefix(prefix) for path in project.changed if path.startswith(prefix)}
    for parent, folders, files in os.walk(copy):
        folders[:] = [folder for folder in folders if folder != "node_modules"]
        names.update(os.path.relpath(os.path.join(parent, file), copy) for file in files)
    return any(read_if_file(copy / name) != project.read(prefix + name) for name in names)
