"""Where a symlink leads, in the repository as the change leaves it."""

import os
from collections.abc import Mapping

from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.objects import SYMLINK
from boundtui.text import decode
from boundtui.verdict.review import CombinedBounds

_MOST_HOPS = 40


def unwritable_target(
    path: str, version: PathVersion, contents: ContentReader, changed: Mapping[str, Difference], judges: CombinedBounds
) -> str:
    """The target of a link, when it leads anywhere that is not writable. Otherwise nothing."""

    def target_of(place: str) -> str | None:
        if place == path:
            found = version
        else:
            found = (
                changed[place].versions[0]
                if place in changed
                else PathVersion("commit", contents.entry_at_start(place))
            )
        if not found.entry or found.entry.mode != SYMLINK:
            return None
        return decode(contents.read([(place, found)], 4096)[0].data or b"/")

    first = target_of(path) or "/"
    reached: list[str] = []
    ahead, hops = path.split("/"), 0
    while ahead:
        name = ahead.pop(0)
        if name == "..":
            if not reached:
                return first
            reached.pop()
        elif name not in ("", "."):
            target = target_of("/".join([*reached, name]))
            if target is None:
                reached.append(name)
                continue
            hops += 1
            if target.startswith(f"{contents.repo.root}/"):
                reached, target = [], target.removeprefix(f"{contents.repo.root}/")
            if hops > _MOST_HOPS or os.path.isabs(target):
                return first
            ahead = target.split("/") + ahead
    end = "/".join(reached)
    below = (other for other in contents.paths if other.startswith(end + "/"))
    safe = end and ".git" not in reached and judges.is_writable(end) and all(map(judges.is_writable, below))
    return "" if safe else first
