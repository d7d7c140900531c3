"""Lending installed dependencies to a workspace, with every path to the checkout turned to the workspace.

A link to `.venv` or `node_modules` would be quicker, and wrong: an editable install or a workspace package in them
leads back to the checkout. So each is rebuilt file by file, and the few files that hold a path are rewritten.
"""

import os
import re
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_MANIFESTS = frozenset({"package.json", "pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "Pipfile"})
_CACHES = frozenset({".cache", ".vite", ".vite-temp", ".vitest", ".tmp"})  # they may hold the checkout's code, compiled
_SCRIPT_FOLDERS = frozenset({"bin", ".bin"})
_HOLDS_PATHS = re.compile(r".*\.(pth|egg-link)|_.*\.py|direct_url\.json|pyvenv\.cfg|RECORD")
_LARGEST_REWRITTEN = 4 * 2**20
_ABSOLUTE_PATH = re.compile(r"""(?<![^\s=:;&|('"])/[^\s'";&|:)]+""")


@dataclass(frozen=True)
class SharedDependency:
    source: Path
    place: str | None  # in the workspace; None for an environment that lies outside every checkout


Share = Callable[[str, str], object]  # puts a file of the user's at a path in a workspace


def link_or_copy(source: str, target: str) -> None:
    """Only where the target cannot be written to, since a hard link is the user's own file."""
    try:
        os.link(source, target)
    except OSError:  # another disk, or another owner
        shutil.copy2(source, target)


class CopyPool:
    """Copies each file once, however many workspaces need it; and again if one of them wrote to it."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir()
        self._folder, self._made = folder, 0
        self._copies: dict[str, tuple[str, tuple[int, int, int]]] = {}

    def share(self, source: str, target: str) -> None:
        copy, stamp = self._copies.get(source, ("", None))
        if not copy or _stamp(copy) != stamp:
            self._made += 1
            copy = f"{self._folder}/{self._made}"
            shutil.copy2(source, copy)
            self._copies[source] = copy, _stamp(copy)
        link_or_copy(copy, target)


def _stamp(path: str) -> tuple[int, int, int]:
    status = os.stat(path)
    return status.st_mode, status.st_size, status.st_mtime_ns


class PathMap:
    """Paths, and where each leads instead. The longest wins."""

    def __init__(self, pairs: Mapping[Path, Path]) -> None:
        self.pairs = {str(old): str(new) for old, new in sorted(pairs.items(), key=lambda pair: -len(str(pair[0])))}
        self._pattern = re.compile(rf"(?<![\w.@+-])(?:{'|'.join(map(re.escape, self.pairs))})(?![\w.@+-])")

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self.pairs[found[0]], text)

    def path(self, path: str) -> str:
        """Also when it is spelled through a link. The last name is not followed unless it must be."""
        if not os.path.isabs(path):
            return path
        folder, name = os.path.split(path)
        for spelling in (path, os.path.join(os.path.realpath(folder), name), os.path.realpath(path)):
            if self._pattern.match(spelling):
                return self.text(spelling)
        return path

    def command(self, text: str) -> str:
        return self.text(_ABSOLUTE_PATH.sub(lambda found: self.path(found[0]), text))


def find_dependencies(
    roots: Sequence[Path], paths: Collection[str], commands: Sequence[str], *, fresh: bool
) -> list[SharedDependency]:
    """`roots` are the checkouts, ours first, and `paths` the files of the tree.

    With `fresh`, a setup command installs what is needed, and only what it would otherwise install into is lent.
    """
    named = [path for command in commands for path in _ABSOLUTE_PATH.findall(command)]
    named += [*os.get_exec_path(), os.environ.get("VIRTUAL_ENV", ""), *os.environ.get("NODE_PATH", "").split(":")]
    installs = fresh or any(re.search(r"\binstall\b", command) for command in commands)
    loans: dict[Path, SharedDependency] = {}
    for source in filter(None, map(_installation_holding, filter(os.path.isabs, named))):
        root = max((root for root in roots if source.is_relative_to(root)), key=lambda r: len(r.parts), default=None)
        if root:
            loans[source] = SharedDependency(source, source.relative_to(root).as_posix())
        elif (source / "pyvenv.cfg").is_file() and (installs or _leads_to(source, roots)):
            loans[source] = SharedDependency(source, None)
    projects = {"", *(path.rpartition("/")[0] for path in paths if path.rpartition("/")[2] in _MANIFESTS)}
    for folder in () if fresh else sorted({*projects, *(f"{project}/src".lstrip("/") for project in projects)}):
        for source in _installations_in(roots[0] / folder):
            loans.setdefault(source, SharedDependency(source, source.relative_to(roots[0]).as_posix()))
    by_place = {loan.place or loan.source: loan for loan in reversed(loans.values())}
    return [loan for loan in reversed(by_place.values()) if not (loan.place and _tracked(loan.place, paths))]


def share_dependencies(
    loans: Sequence[SharedDependency],
    roots: Sequence[Path],
    workspace: Path,
    is_secret: Callable[[str], bool],
    share: Share,
) -> tuple[PathMap, list[Path]]:
    """Returns how paths move, and the folders that were made."""
    places = {
        loan: workspace / loan.place if loan.place else workspace.parent / f"env-{number}"
        for number, loan in enumerate(loans)
    }
    # A link in the tree must not carry a loan out of the workspace.
    places = {loan: place for loan, place in places.items() if Path(os.path.realpath(place)) == place}
    pairs = dict.fromkeys(roots, workspace)
    for loan, place in places.items():
        pairs |= {loan.source: place, Path(os.path.realpath(loan.source)): place}
    moves = PathMap(pairs)
    made = []
    for loan, place in places.items():
        if not os.path.lexists(place):
            _rebuild(os.path.realpath(loan.source), str(place), moves, str(workspace), is_secret, share)
            made.append(place)
    return moves, made


def _installation_holding(path: str) -> Path | None:
    for place in reversed([Path(path), *Path(path).parents]):
        if place.name == "node_modules" or _is_environment(place):
            return Path(os.path.realpath(place.parent), place.name) if os.path.isdir(place) else None
    return None


def _is_environment(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg") or os.path.isdir(folder / "conda-meta")


def _installations_in(folder: Path) -> Iterator[Path]:
    for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
        by_name = name == "node_modules" or name.endswith(".egg-info")
        if os.path.isdir(folder / name) and (by_name or _is_environment(folder / name)):
            yield folder / name


def _leads_to(environment: Path, roots: Sequence[Path]) -> bool:
    """Whether an editable install in it names a checkout."""
    records = ("*.pth", "*.egg-link", "_*.py", "*.dist-info/direct_url.json")
    files = (file for record in records for file in environment.glob(f"lib/*/site-packages/{record}"))
    return any(os.fsencode(root) in file.read_bytes() for file in files if file.is_file() for root in roots)


def _tracked(place: str, paths: Collection[str]) -> bool:
    return place in paths or any(path.startswith(f"{place}/") for path in paths)


def _rebuild(
    source: str, place: str, moves: PathMap, workspace: str, is_secret: Callable[[str], bool], share: Share
) -> None:
    stack = [(source, place)]
    while stack:
        old, new = stack.pop()
        os.makedirs(new)
        with os.scandir(old) as entries:
            for entry in entries:
                target = f"{new}/{entry.name}"
                if target.startswith(f"{workspace}/") and is_secret(target[len(workspace) + 1 :]):
                    continue
                if entry.is_symlink():
                    os.symlink(_link_target(entry.path, target, moves, (workspace, place)), target)
                elif entry.is_dir():
                    if not (entry.name in _CACHES and os.path.basename(new) == "node_modules"):
                        stack.append((entry.path, target))
                elif entry.is_file():
                    if _may_hold_paths(old, entry):
                        _rewrite(entry.path, target, moves)
                    else:
                        share(entry.path, target)


def _may_hold_paths(folder: str, file: os.DirEntry[str]) -> bool:
    name = os.path.basename(folder)
    if name in _SCRIPT_FOLDERS:
        return file.stat().st_size <= _LARGEST_REWRITTEN
    return bool(_HOLDS_PATHS.fullmatch(file.name)) and (name == "site-packages" or not file.name.endswith(".py"))


def _link_target(link: str, new_link: str, moves: PathMap, homes: tuple[str, str]) -> str:
    text = os.readlink(link)
    reached = os.path.normpath(os.path.join(os.path.dirname(new_link), text))
    if not os.path.isabs(text) and any(f"{reached}/".startswith(f"{home}/") for home in homes):
        return text
    return moves.path(os.path.normpath(os.path.join(os.path.dirname(link), text)))


def _rewrite(source: str, target: str, moves: PathMap) -> None:
    data = Path(source).read_bytes()
    if b"\0" not in data:
        text = os.fsdecode(data)
        if source.endswith((".pth", ".egg-link")):
            text = "\n".join(map(moves.path, text.split("\n")))
        data = os.fsencode(_runnable(text, moves.text(text)))
    Path(target).write_bytes(data)
    shutil.copymode(source, target)


def _runnable(old: str, new: str) -> str:
    """The system cuts a first line that is long, and splits one at a space."""
    first, _, rest = new.partition("\n")
    was = old.partition("\n")[0]
    if first.startswith("#!") and "python" in first and " " not in was and (" " in first or len(first) > 127):
        return f"#!/bin/sh\n'''exec' \"{first[2:]}\" \"$0\" \"$@\"\n' '''\n{rest}"
    return new
