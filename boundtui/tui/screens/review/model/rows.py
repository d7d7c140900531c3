"""The rows of the worst-first list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from boundtui.findings.model import Finding
from boundtui.session.reviewing.record import SeenFile
from boundtui.verdict.review import Change, Review, worst_first

_OUTSIDE = "FINDINGS OUTSIDE THE DIFF"


@dataclass(frozen=True)
class GroupHeading:
    """The row above a group of files, such as "LEAK: FROZEN (2)"."""

    text: str
    alarming: bool = False


@dataclass(frozen=True)
class ReviewFile:
    """A file that can be opened: a change, a file left alone, or the subject of a finding outside the change."""

    path: str
    change: Change | None = None
    outside: bool = False  # known only from a finding, such as a git hook
    seen: SeenFile | None = None  # with this, its diff is from what the reviewer saw, and not from the start

    @property
    def is_withdrawn(self) -> bool:
        return self.change is None and self.seen is not None

    @property
    def has_diff(self) -> bool:
        return self.is_changed or self.is_withdrawn

    @property
    def is_changed(self) -> bool:
        return self.change is not None

    @property
    def is_leak(self) -> bool:
        return self.change is not None and self.change.is_unsigned_leak


ListRow = GroupHeading | ReviewFile
FileTest = Callable[[ReviewFile], bool]


def list_rows(
    review: Review, findings: Mapping[str, Sequence[Finding]], files: Mapping[str, ReviewFile], keep: FileTest
) -> list[ListRow]:
    """The `files` that `keep` accepts, worst first, under the headings of their groups."""
    rows: list[ListRow] = []
    for name, members in _groups(review, findings, files).items():
        if kept := list(filter(keep, members)):
            alarming = name.startswith("LEAK") or name == _OUTSIDE
            rows.append(GroupHeading(f"{name} ({_group_size(members, kept)})", alarming))
            rows.extend(kept)
    return rows


def _groups(
    review: Review, findings: Mapping[str, Sequence[Finding]], files: Mapping[str, ReviewFile]
) -> dict[str, list[ReviewFile]]:
    changes = review.changes
    if not review.analysed:  # the last findings hold the order still until the next are in
        changes = worst_first(changes, list(chain.from_iterable(findings.values())))
    groups = {_OUTSIDE: [file for file in files.values() if file.outside]}
    for change in changes:
        if change.is_unsigned_leak:
            groups.setdefault(change.group, []).append(files[change.path])
    groups["WITHDRAWN"] = [file for file in files.values() if file.is_withdrawn]
    for change in changes:
        if not change.is_unsigned_leak:
            groups.setdefault(change.group, []).append(files[change.path])
    if untouched := [files[path] for path in review.untouched if not files[path].is_withdrawn]:
        groups.setdefault("WRITE SET", []).extend(untouched)
    return groups


def _group_size(files: Sequence[ReviewFile], kept: Sequence[ReviewFile]) -> str:
    if len(kept) < len(files):
        return f"{len(kept):,} of {len(files):,}"
    changed = sum(file.has_diff or file.outside for file in files)
    if changed < len(files):
        return f"{changed:,} of {len(files):,} changed"
    return f"{len(files):,}"
