"""boundtui's side of `python_guard.py`: installing it beside a workspace, and reading its reports.

The two talk through files of NUL-ended fields in the guard's folder.
"""

import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from boundtui.paths import folder_of, join, name_of
from boundtui.repo.export.tree import ExportedTree
from boundtui.text import encode
from boundtui.workspace.path_map import PathMap

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("", "src", "lib", "python")


def install_guard(tree: ExportedTree, path_map: PathMap) -> Path:
    """Returns the folder to put on PYTHONPATH."""
    folder = _guard_folder(tree.root)
    folder.mkdir()
    shutil.copyfile(Path(__file__).with_name("python_guard.py"), folder / "sitecustomize.py")
    (folder / "redirects").write_bytes(_encode_pairs(path_map.pairs.items()))
    packages = [(name, str(tree.root / source_root)) for name, source_root in importable_names(tree.files)]
    (folder / "packages").write_bytes(encode(f"{tree.root}\0") + _encode_pairs(packages))
    return folder


def take_reports(workspace_root: Path) -> dict[str, str]:
    """What the guard has reported since the last call: the latest path for each kind of report."""
    file = _guard_folder(workspace_root) / "reports"
    if not file.is_file():
        return {}
    fields = os.fsdecode(file.read_bytes()).split("\0")
    file.unlink()
    return dict(zip(fields[::2], fields[1::2], strict=False))


def importable_names(paths: Collection[str]) -> set[tuple[str, str]]:
    """Each top-level name that the tree's Python code is imported by, with the folder that it is imported from."""
    source_roots = _source_roots(paths)
    found: set[tuple[str, str]] = set()
    for path in paths:
        if not path.endswith(".py"):
            continue
        names = path.removesuffix(".py").split("/")
        for depth, name in enumerate(names):
            folder = "/".join(names[:depth])
            if folder in source_roots and name.isidentifier() and name not in ("setup", "__main__"):
                found.add((name, folder))
    return found


def _source_roots(paths: Collection[str]) -> set[str]:
    projects = {""} | {folder_of(path) for path in paths if name_of(path) in _PROJECT_FILES}
    roots: set[str] = set()
    for project in projects:
        roots.update(join(project, folder) for folder in _SOURCE_FOLDERS)
    return roots


def _guard_folder(workspace_root: Path) -> Path:
    return workspace_root.parent / "python"


def _encode_pairs(pairs: Iterable[tuple[str, str]]) -> bytes:
    return encode("".join(f"{key}\0{value}\0" for key, value in pairs))
