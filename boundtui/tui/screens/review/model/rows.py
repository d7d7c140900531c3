"""The rows of the worst-first list."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from boundtui.findings.model import Finding
from boundtui.session.reviewing.record import SeenFile
from boundtui.verdict.review import Change, Review, worst_first

_OUTSIDE = "FINDINGS OUTSIDE THE DIFF"


class GroupHeading(NamedTuple):
    """The row above a group of files, such as "LEAK: FROZEN (2)"."""

    text: str
    alarming: bool = False
    kind: str = ""  # of the files that are folded into this row
    folded: tuple["ReviewFile", ...] = ()


class ReviewFile(NamedTuple):
    """A file that can be opened: a change, a file left alone, or the subject of a finding outside the change."""

    path: str
    change: Change | None = None
    outside: bool = False  # known only from a finding, such as a git hook
    seen: SeenFile | None = None  # with this, its diff is from what the reviewer saw, and not from the start
    raw: bool = False  # a notebook is shown as its JSON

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


def is_heading(row: ListRow) -> bool:
    """Whether the cursor passes over it."""
    return isinstance(row, GroupHeading) and not row.folded


def list_rows(
    review: Review,
    findings: Mapping[str, Sequence[Finding]],
    files: Mapping[str, ReviewFile],
    keep: FileTest,
    folded: Collection[str],
) -> list[ListRow]:
    """The `files` that `keep` accepts, worst first, under the headings of their groups or `folded` into them."""
    rows: list[ListRow] = []
    for name, members in _groups(review, findings, files).items():
        if kept := list(filter(keep, members)):
            alarming = name.startswith("LEAK") or name == _OUTSIDE
            heading = GroupHeading(f"{name} ({_group_size(members, kept)})", alarming)
            rows += [heading._replace(kind=name, folded=tuple(kept))] if name in folded else [heading, *kept]
    if folded and not any(isinstance(row, ReviewFile) for row in rows):  # then they are the substance
        return list_rows(review, findings, files, keep, ())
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
        if not change.is_unsigned_leak and change.group != "CHANGED":
            groups.setdefault(change.group, []).append(files[change.path])
    if unbounded := [change for change in changes if change.group == "CHANGED"]:
        from boundtui.tui.screens.review.model.kinds import by_kind  # with sets, the first frame does without it

        for kind, members in by_kind(unbounded, findings).items():
            groups[kind] = [files[change.path] for change in members]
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
