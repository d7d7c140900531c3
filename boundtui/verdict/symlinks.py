"""Where a symlink leads, in the repository as the change leaves it."""

from collections.abc import Mapping

from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.objects import SYMLINK
from boundtui.sets.links import follow_links
from boundtui.text import decode
from boundtui.verdict.review import CombinedBounds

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

    route = follow_links(path, target_of, contents.repo.root)
    if route.end and not route.went_outside and _is_wholly_writable(route.end, contents, bounds):
        return None
    return target


def _read_link(path: str, version: PathVersion, contents: ContentReader) -> str | None:
    """None for what is no link. A link that cannot be read is taken to lead out of the repository."""
    if not version.entry or version.entry.mode != SYMLINK:
        return None
    [content] = contents.read([(path, version)], _LONGEST_TARGET)
    return decode(content.data or b"/")


def _is_wholly_writable(path: str, contents: ContentReader, bounds: CombinedBounds) -> bool:
    """Whether a path is writable, and if it is a folder, so is all that it holds."""
    if ".git" in path.split("/") or not bounds.is_writable(path):
        return False
    return all(bounds.is_writable(other) for other in contents.paths if other.startswith(f"{path}/"))
