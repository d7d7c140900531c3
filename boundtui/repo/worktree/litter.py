"""Litter: untracked files that tools and editors leave, and that are no change.

A name alone excuses nothing. A file in a tool's folder that the tool would not have put there, and that a runner could
load, is a stray, and counts like any other new file.
"""

import os
import re
from collections.abc import Callable, Container, Iterator
from pathlib import Path

from boundtui.languages.registry import MANIFESTS
from boundtui.paths import folder_of, folders_above, join, name_of
from boundtui.repo.worktree import virtualenvs
from boundtui.repo.worktree.editor_files import edited_file, is_editor_file
from boundtui.repo.worktree.files import children, files_below, first_bytes
from boundtui.repo.worktree.loadable import is_code, is_loaded_unasked
from boundtui.text import decode

_DATA_FOLDERS = frozenset(
    {"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".import_linter_cache"}
    | {".sass-cache", ".turbo", ".parcel-cache", ".nyc_output", ".benchmarks"}
)
# These hold code by their nature.
_CODE_FOLDERS = frozenset({".tox", ".nox", ".venv", ".eggs", ".gradle", ".ipynb_checkpoints"})
_CACHE_FILES = frozenset({".DS_Store", "Thumbs.db", "desktop.ini", ".coverage", ".eslintcache", ".dmypy.json"})
_PARALLEL_COVERAGE = re.compile(r"\.coverage\..+\.(?:pid)?\d+\.\w+(?:\.H\w+h)?")

# A test's data may have these names too, so they are litter only at the top of a project.
_REPORT_FILES = frozenset({"coverage.xml", "coverage.lcov", "coverage.out", "lcov.info"})
_REPORT_FOLDERS = frozenset({"coverage", "coverage_html_report", "cov_html"})
_REPORT_MARKS = ("lcov.info", "lcov-report", "coverage-final.json", "clover.xml", ".resultset.json", "status.json")
_PART_OF_A_REPORT = re.compile(
    r"""
      .+\.(?:html|css|png|gif|svg|ico) | \.gitignore | lcov\.info | (?:clover|cobertura-coverage|coverage)\.xml
    | (?:status|coverage-[\w-]+|\.last_run|\.resultset)\.json(?:\.lock)?
    | (?:coverage_html(?:_cb_[0-9a-f]+)?|jquery[a-z.-]*|prettify|sorter|block-navigation|application)\.js
    """,
    re.VERBOSE,
)
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py")
_UNCHECKED_BYTECODE = b"\1\0\0\0"  # the flags of a .pyc that Python runs whatever its source now says
_MOST_BYTES = 2**20

StrayFinder = Callable[[Path, str], list[str]]


def is_litter(root: Path, path: str) -> bool:
    """Whether a wholly untracked path (a folder ends in /) is a tool's or an editor's. A folder may hold strays."""
    if path.endswith("/"):
        return _stray_finder(root, path) is not None
    name = name_of(path)
    if name in (".venv", "node_modules"):
        return os.path.islink(root / path) and (name == ".venv" or _is_at_top_of_project(root, path))
    if _is_cache_name(name) or (name in _REPORT_FILES and _is_at_top_of_project(root, path)):
        return not os.path.islink(root / path)
    return is_editor_file(root, path)


def strays_in(root: Path, path: str) -> list[str]:
    """The files below a path of litter that count all the same."""
    find = _stray_finder(root, path) if path.endswith("/") else None
    if find is None:
        return []
    return [stray for stray in find(root, path) if not is_litter(root, stray)]


def is_named_as_litter(path: str, beside: Container[str]) -> bool:
    """Whether a file that may be gone was litter, going by its path and by those that were there `beside` it."""
    name = name_of(path)
    if _is_cache_name(name) or path in _REPORT_FILES or (edited_file(path) and ".save" not in name):
        return True
    for folder in folders_above(path):
        if not folder:
            break
        if f"{folder}/{virtualenvs.CONFIG}" in beside and virtualenvs.is_in_layout(path.removeprefix(f"{folder}/")):
            return not is_loaded_unasked(path) or "/site-packages/" in path
        is_marked = name_of(folder) in _REPORT_FOLDERS and any(f"{folder}/{mark}" in beside for mark in _REPORT_MARKS)
        if is_marked or name_of(folder) == "htmlcov":
            return _is_part_of_a_report(path)
    return False


def _is_cache_name(name: str) -> bool:
    return name in _CACHE_FILES or (_PARALLEL_COVERAGE.fullmatch(name) is not None and not is_code(name))


def _stray_finder(root: Path, folder: str) -> StrayFinder | None:
    """How to search a folder of this kind. None if it is no tool's."""
    name = name_of(folder.removesuffix("/"))
    if name in _DATA_FOLDERS or name.endswith(".egg-info"):
        return _strays_among_data
    if name in _CODE_FOLDERS:
        return _strays_among_code
    if name == "node_modules":
        # Anywhere else, it would stand in for the project's dependencies in the files beside it.
        return _loose_code if _is_at_top_of_project(root, folder.removesuffix("/")) else _strays_among_data
    if name == "htmlcov" or (name in _REPORT_FOLDERS and _is_report(root, folder)):
        return _strays_in_report
    return virtualenvs.strays_in_virtualenv if virtualenvs.is_virtualenv(root, folder) else None


def _is_at_top_of_project(root: Path, path: str) -> bool:
    folder = folder_of(path)
    return not folder or any(os.path.isfile(root / folder / manifest.name) for manifest in MANIFESTS)


def _is_report(root: Path, folder: str) -> bool:
    is_marked = any(os.path.exists(root / folder / mark) for mark in _REPORT_MARKS)
    return is_marked and _is_at_top_of_project(root, folder.removesuffix("/"))


def _is_part_of_a_report(path: str) -> bool:
    return _PART_OF_A_REPORT.fullmatch(name_of(path)) is not None and not is_loaded_unasked(path)


def _strays_in_report(root: Path, folder: str) -> list[str]:
    return [
        path for path in files_below(root, folder) if not _is_plain_file(root, path) or not _is_part_of_a_report(path)
    ]


def _strays_among_data(root: Path, folder: str) -> list[str]:
    return [path for path in files_below(root, folder) if not _is_data(root, path)]


def _is_data(root: Path, path: str) -> bool:
    if not _is_plain_file(root, path):
        return False
    if path.endswith(".pyc") and name_of(folder_of(path)) == "__pycache__":
        return first_bytes(root, path, 8)[4:] != _UNCHECKED_BYTECODE
    if path.lower().endswith(".egg-info/entry_points.txt"):
        return not _adds_a_pytest_plugin(root, path)
    return not is_code(path) and name_of(path) != "package.json"


def _is_plain_file(root: Path, path: str) -> bool:
    """Not a link, which could lead to code, nor a folder that could not be read."""
    return os.path.isfile(f"{root}/{path}") and not os.path.islink(f"{root}/{path}")


def _adds_a_pytest_plugin(root: Path, entry_points: str) -> bool:
    """Whether it names a plugin that the project does not. pytest loads those of any egg-info on its path."""
    data = first_bytes(root, entry_points, _MOST_BYTES)
    if len(data) == _MOST_BYTES:
        return True
    modules = set(_pytest_plugins(decode(data)))
    if not modules:
        return False
    declared = b""
    for folder in folders_above(folder_of(entry_points)):
        for name in _PYTHON_MANIFESTS:
            declared += first_bytes(root, join(folder, name), _MOST_BYTES).partition(b"pytest11")[2]
    return not modules <= set(re.findall(r"[\w.]+", decode(declared)))


def _pytest_plugins(entry_points: str) -> Iterator[str]:
    """The modules, read as `importlib.metadata` reads them."""
    section = ""
    for line in map(str.strip, entry_points.splitlines()):
        if line.startswith("[") and line.endswith("]"):
            section = line.strip("[]")
        elif section == "pytest11" and "=" in line:
            yield line.partition("=")[2].partition(":")[0].strip()


def _strays_among_code(root: Path, folder: str) -> list[str]:
    """A project's `norecursedirs` can let pytest in, so only installed packages may have tests."""
    paths = [path for path in files_below(root, folder) if not _is_checkpoint(root, path)]
    installed = virtualenvs.InstalledFiles(root, paths)
    is_conda = os.path.isfile(root / folder / "conda-meta" / "history")  # it holds the standard library's tests
    strays = []
    for path in paths:
        is_loose = "/" not in path.removeprefix(folder) and is_code(path)
        is_installed = is_conda or "/site-packages/" in path or ".egg/" in path
        if is_loose or installed.is_planted(path, may_hold_tests=is_installed):
            strays.append(path)
    return strays


def _is_checkpoint(root: Path, path: str) -> bool:
    """Whether it is Jupyter's copy of a file. That of a test must have its original."""
    folder, found, name = path.rpartition(".ipynb_checkpoints/")
    if not found or "-checkpoint" not in name:
        return False
    return not is_loaded_unasked(path) or os.path.isfile(root / folder / name.replace("-checkpoint", ""))


def _loose_code(root: Path, folder: str) -> list[str]:
    """Code that lies in the folder itself, and so in no installed package."""
    return [path for path in children(root, folder) if is_code(path) and os.path.isfile(root / path)]
