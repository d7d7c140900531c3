"""Telling a virtualenv by its structure, and finding what lies in one without belonging to it."""

import csv
import os
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from boundtui.languages.testfiles import TEST_FOLDERS
from boundtui.paths import name_of
from boundtui.repo.worktree.files import files_below, first_bytes
from boundtui.repo.worktree.loadable import is_code, is_loaded_unasked, is_python_hook
from boundtui.text import decode

CONFIG = "pyvenv.cfg"

_USUAL_NAMES = ("venv", "env", ".env")
_INTERPRETERS = ("bin/python", "bin/python3", "Scripts/python.exe")
_PIP_FILES = ("pip.conf", "pip.ini", "pip-selfcheck.json")
_OWN_FILES = frozenset({CONFIG, ".gitignore", "CACHEDIR.TAG", ".lock", ".project", *_PIP_FILES})
_OWN_PATH_FILES = ("_virtualenv.pth", "distutils-precedence.pth", "easy-install.pth")
_PACKAGES = re.compile(r"(?:lib(?:64)?/(?:python|pypy)[\d.]+t?|Lib)/site-packages/")
_SCRIPT = re.compile(r"(?:bin|Scripts)/[^/]+")
_OWN_SCRIPT = re.compile(r"(?:bin|Scripts)/(?:[aA]ctivate(?:\.\w+|_this\.py)|__pycache__/[^/]+\.pyc|[^/]+\.dll)")
_MOST_BYTES = 2**24


def is_virtualenv(root: Path, folder: str) -> bool:
    """Whether the folder claims to be one. What it holds is judged by `strays_in_virtualenv`."""
    if not os.path.isfile(f"{root}/{folder}{CONFIG}"):
        return False
    if name_of(folder.removesuffix("/")) in _USUAL_NAMES:
        return True
    return re.search(rb"(?m)^home *=", first_bytes(root, folder + CONFIG, 4096)) is not None


def has_interpreter(root: Path, folder: str) -> bool:
    return any(os.path.lexists(f"{root}/{folder}{name}") for name in _INTERPRETERS)


def is_in_layout(inner: str) -> bool:
    """Whether a path, from the top of a virtualenv, is one that making it or installing into it gives."""
    if inner in _OWN_FILES or inner == "lib64":
        return True
    return bool(_PACKAGES.match(inner) or _SCRIPT.fullmatch(inner)) or inner.startswith(("include/", "share/"))


def strays_in_virtualenv(root: Path, folder: str) -> list[str]:
    """The files that are no part of the virtualenv, or that a runner would load from it."""
    paths = list(files_below(root, folder))
    installed = InstalledFiles(root, paths)
    # pytest stays out of a virtualenv, so its packages may have tests. But `pytest tests/*` would be led into it.
    may_hold_tests = has_interpreter(root, folder) and TEST_FOLDERS.isdisjoint(folder.split("/"))
    strays = []
    for path in paths:
        inner = path.removeprefix(folder)
        if _PACKAGES.match(inner):
            is_stray = installed.is_planted(path, may_hold_tests=may_hold_tests)
        else:
            is_stray = not _belongs_beside_packages(root, path, inner, installed)
        if is_stray:
            strays.append(path)
    if any(map(is_code, strays)):
        strays.append(folder + CONFIG)  # it makes pytest skip the folder, and so any test that was there before
    return strays


def _belongs_beside_packages(root: Path, path: str, inner: str, installed: "InstalledFiles") -> bool:
    if inner in _OWN_FILES or _OWN_SCRIPT.fullmatch(inner):
        return not is_loaded_unasked(path)
    if inner == "lib64":
        return os.path.realpath(root / path) == os.path.realpath((root / path).with_name("lib"))
    if _SCRIPT.fullmatch(inner) and not is_code(path):
        return True
    if is_python_hook(path) or ("/" not in inner and is_code(path)):
        return False
    return path in installed.recorded


class InstalledFiles:
    """The files of a folder into which Python packages are installed."""

    def __init__(self, root: Path, paths: Iterable[str]) -> None:
        self._root = root
        self._paths = paths

    def is_planted(self, path: str, *, may_hold_tests: bool) -> bool:
        """Whether Python runs the file at start-up, or a runner collects it, and no package lists it as its own.

        With `may_hold_tests`, pytest is known not to come here, so Python's tests inside a package are let by.
        """
        _, found, inner = path.partition("/site-packages/")
        if found and inner.partition("/")[0].partition(".")[0] in ("sitecustomize", "usercustomize"):
            return True
        if found and "/" not in inner:
            is_suspect = is_loaded_unasked(path) or self._runs_at_start_up(path)
        elif may_hold_tests and path.endswith((".py", ".pyc", ".txt")):
            return False
        else:
            is_suspect = is_loaded_unasked(path)
        return is_suspect and path not in self.recorded

    @cached_property
    def recorded(self) -> set[str]:
        """The files that the installed packages list as theirs. Slow, so ask only about a suspect."""
        recorded: set[str] = set()
        for record in self._paths:
            if not record.endswith(".dist-info/RECORD"):
                continue
            packages = posixpath.dirname(posixpath.dirname(record))
            lines = decode(first_bytes(self._root, record, _MOST_BYTES)).splitlines()
            try:
                recorded.update(posixpath.normpath(f"{packages}/{row[0]}") for row in csv.reader(lines) if row)
            except csv.Error:
                continue
        return recorded

    def _runs_at_start_up(self, path: str) -> bool:
        if not path.endswith(".pth") or name_of(path) in _OWN_PATH_FILES:
            return False
        if os.path.islink(self._root / path):
            return True
        return re.search(rb"(?m)^\W*import[ \t]", first_bytes(self._root, path, _MOST_BYTES)) is not None
