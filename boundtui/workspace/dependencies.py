"""Finding the installed dependencies that a workspace needs: Python environments and `node_modules`."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from boundtui.paths import folder_of, join, name_of
from boundtui.workspace.path_map import ABSOLUTE_PATH

_MANIFESTS = frozenset({"package.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"})
_EDITABLE_INSTALL_FILES = ("*.pth", "*.egg-link", "_*.py", "*.dist-info/direct_url.json")


@dataclass(frozen=True)
class SharedDependency:
    """A folder of installed packages, of which a workspace gets a copy."""

    source: Path
    path: str | None  # from the workspace's root; None for an environment that lies outside every checkout


def find_dependencies(
    checkouts: Sequence[Path], tracked: Collection[str], commands: Sequence[str], *, has_setup: bool
) -> list[SharedDependency]:
    """The dependencies that `commands` could use. `checkouts` starts with ours, and `tracked` is the tree's files.

    A setup command installs what is needed, so with one, only the folders that it could install into are shared.
    """
    may_install = has_setup or any(re.search(r"\binstall\b", command) for command in commands)
    by_source = {found.source: found for found in _named_dependencies(checkouts, commands, may_install)}
    if not has_setup:
        for dependency in _project_dependencies(checkouts[0], tracked):
            by_source.setdefault(dependency.source, dependency)

    # Two checkouts may each have a folder at the same path. The first that was found is used.
    by_path: dict[str | Path, SharedDependency] = {}
    for dependency in by_source.values():
        if not (dependency.path and _is_tracked(dependency.path, tracked)):
            by_path.setdefault(dependency.path or dependency.source, dependency)
    return list(by_path.values())


def _named_dependencies(
    checkouts: Sequence[Path], commands: Sequence[str], may_install: bool
) -> Iterator[SharedDependency]:
    """Those that a command or an environment variable leads to."""
    for path in _named_paths(commands):
        source = _installation_holding(path)
        if source is None:
            continue
        holders = [checkout for checkout in checkouts if source.is_relative_to(checkout)]
        if holders:
            innermost = max(holders, key=lambda checkout: len(checkout.parts))
            yield SharedDependency(source, source.relative_to(innermost).as_posix())
        elif (source / "pyvenv.cfg").is_file() and (may_install or _has_editable_install(source, checkouts)):
            yield SharedDependency(source, None)


def _named_paths(commands: Sequence[str]) -> list[str]:
    """The absolute paths in the commands, and in the variables by which programs and packages are found."""
    paths: list[str] = []
    for command in commands:
        paths += ABSOLUTE_PATH.findall(command)
    paths += os.get_exec_path()
    paths.append(os.environ.get("VIRTUAL_ENV", ""))
    paths += os.environ.get("NODE_PATH", "").split(":")
    return [path for path in paths if os.path.isabs(path)]


def _project_dependencies(checkout: Path, tracked: Collection[str]) -> Iterator[SharedDependency]:
    """Those at the repository root or beside a manifest, or in a `src` folder there."""
    projects = {""} | {folder_of(path) for path in tracked if name_of(path) in _MANIFESTS}
    source_folders = {join(project, "src") for project in projects}
    for folder in sorted(projects | source_folders):
        for source in _installations_in(checkout / folder):
            yield SharedDependency(source, source.relative_to(checkout).as_posix())


def _installation_holding(path: str) -> Path | None:
    """The outermost `node_modules` or Python environment that the path lies in."""
    for folder in reversed([Path(path), *Path(path).parents]):
        if folder.name == "node_modules" or _is_python_environment(folder):
            return Path(os.path.realpath(folder.parent), folder.name) if os.path.isdir(folder) else None
    return None


def _installations_in(folder: Path) -> Iterator[Path]:
    if not os.path.isdir(folder):
        return
    for name in sorted(os.listdir(folder)):
        known_by_name = name == "node_modules" or name.endswith(".egg-info")
        if os.path.isdir(folder / name) and (known_by_name or _is_python_environment(folder / name)):
            yield folder / name


def _is_python_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") or os.path.isdir(folder / "conda-meta")


def _has_editable_install(environment: Path, checkouts: Sequence[Path]) -> bool:
    """Whether an install in the environment points to a checkout."""
    for pattern in _EDITABLE_INSTALL_FILES:
        for file in environment.glob(f"lib/*/site-packages/{pattern}"):
            if file.is_file() and any(os.fsencode(checkout) in file.read_bytes() for checkout in checkouts):
                return True
    return False


def _is_tracked(folder: str, tracked: Collection[str]) -> bool:
    return folder in tracked or any(path.startswith(f"{folder}/") for path in tracked)
