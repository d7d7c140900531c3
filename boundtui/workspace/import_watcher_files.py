"""boundtui's side of `import_watcher.py`: installing it beside a workspace, and reading its reports.

The two talk through files of NUL-ended fields in the watcher's folder.
"""

import math
import os
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from boundtui.repo.export.tree import ExportedTree
from boundtui.text import encode
from boundtui.workspace.path_map import PathMap

_MODULE_SUFFIX = re.compile(r"(/__init__)?\.[^/]*$")


class ImportedModule(NamedTuple):
    """A module that a Python had loaded when it ended."""

    name: str
    folder: str  # the entry of `sys.path` that it came from, which may be a zip
    path: str  # from there: its file, or the folder of a namespace package

    @property
    def file(self) -> str:
        return f"{self.folder}/{self.path}"


def install_watcher(tree: ExportedTree, path_map: PathMap) -> Path:
    """Returns the folder to put on PYTHONPATH."""
    folder = watcher_folder(tree.root)
    folder.mkdir()
    shutil.copyfile(Path(__file__).with_name("import_watcher.py"), folder / "sitecustomize.py")
    (folder / "redirects").write_bytes(_encode_pairs(path_map.pairs.items()))
    (folder / "workspace").write_bytes(encode(f"{tree.root}\0"))
    return folder


def watcher_installed_at(workspace_root: Path) -> float:
    """A time after the dependencies were copied, and before any command ran."""
    try:
        return os.path.getmtime(watcher_folder(workspace_root) / "workspace")
    except OSError:  # a command removed it, so nothing is known to be later
        return math.inf


def take_reports(workspace_root: Path) -> dict[str, str]:
    """What the watcher has reported since the last call: the latest path for each kind of report."""
    return dict(_take_pairs(watcher_folder(workspace_root) / "reports"))


def take_imports(workspace_root: Path, path_map: PathMap) -> list[ImportedModule]:
    """What has been imported from outside the workspace's own files since the last call."""
    modules = []
    for name, file in dict.fromkeys(_take_pairs(watcher_folder(workspace_root) / "imports")):
        # In a sandbox, a path in the checkout was the workspace's.
        redirected = path_map.redirect_text(file)
        if redirected != file and "-packages/" not in file:
            continue
        ending = "/" + name.replace(".", "/")
        place = _MODULE_SUFFIX.sub("", redirected)
        if place.endswith(ending):  # not so for a module that is listed under a second name
            folder = place.removesuffix(ending)
            modules.append(ImportedModule(name, folder, redirected.removeprefix(f"{folder}/")))
    return modules


def _take_pairs(file: Path) -> Iterator[tuple[str, str]]:
    fields = []
    if file.is_file():
        fields = os.fsdecode(file.read_bytes()).split("\0")
        file.unlink()
    return zip(fields[::2], fields[1::2], strict=False)


def watcher_folder(workspace_root: Path) -> Path:
    return workspace_root.parent / "python"


def _encode_pairs(pairs: Iterable[tuple[str, str]]) -> bytes:
    return encode("".join(f"{key}\0{value}\0" for key, value in pairs))
