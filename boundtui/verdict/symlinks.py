"""Where a symlink leads, in the repository as the change leaves it."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path

from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.objects import SYMLINK
from boundtui.text import decode
from boundtui.verdict.review import CombinedBounds

_MOST_HOPS = 40
_LONGEST_TARGET = 4096


def unwritable_target(
    path: str, version: PathVersion, contents: ContentReader, changed: Mapping[str, Difference], bounds: CombinedBounds
) -> str | None:
    """The target of a link that leads anywhere not writable. None for any other link, and for what is no link."""
    target = _read_link(path, version, contents)
    if target is None:
        return None

    def target_of(other: str) -> str | None:
        if other == path:
            return target
        if other in changed:
            return _read_link(other, changed[other].versions[0], contents)
        return _read_link(other, PathVersion("commit", contents.entry_at_start(other)), contents)

    end = _follow_links(path, target_of, contents.repo.root)
    if end and _is_wholly_writable(end, contents, bounds):
        return None
    return target


def _read_link(path: str, version: PathVersion, contents: ContentReader) -> str | None:
    """None for what is no link. A link that cannot be read is taken to lead out of the repository."""
    if not version.entry or version.entry.mode != SYMLINK:
        return None
    [content] = contents.read([(path, version)], _LONGEST_TARGET)
    return decode(content.data or b"/")


def _follow_links(path: str, target_of: Callable[[str], str | None], root: Path) -> str | None:
    """The path with every link resolved. None if it leaves the repository, or goes round in a circle."""
    reached: list[str] = []
    ahead = path.split("/")
    hops = 0
    while ahead:
        name = ahead.pop(0)
        if name in ("", "."):
            continue
        if name == "..":
            if not reached:
                return None
            reached.pop()
            continue
        target = target_of("/".join([*reached, name]))
        if target is None:
            reached.append(name)
            continue
        hops += 1
        if target.startswith(f"{root}/"):
            reached = []
            target = target.removeprefix(f"{root}/")
        if hops > _MOST_HOPS or os.path.isabs(target):
            return None
        ahead = target.split("/") + ahead
    return "/".join(reached)


def _is_wholly_writable(path: str, contents: ContentReader, bounds: CombinedBounds) -> bool:
    """Whether a path is writable, and if it is a folder, so is all that it holds."""
    if ".git" in path.split("/") or not bounds.is_writable(path):
        return False
    return all(bounds.is_writable(other) for other in contents.paths if other.startswith(f"{path}/"))
