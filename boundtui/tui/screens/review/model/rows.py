"""The rows of the worst-first list."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

from boundtui.findings.model import Finding
from boundtui.verdict.review import Change, Review, worst_first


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

    @property
    def is_changed(self) -> bool:
        return self.change is not None

    @property
    def is_leak(self) -> bool:
        return self.change is not None and self.change.is_unsigned_leak


ListRow = GroupHeading | ReviewFile
FileTest = Callable[[ReviewFile], bool]


def list_rows(review: Review, findings: Mapping[str, Sequence[Finding]], keep: FileTest) -> list[ListRow]:
    """The files that `keep` accepts, worst first, under the headings of their groups."""
    changed = {change.path for change in review.changes}
    outside = [ReviewFile(path, outside=True) for path in findings if path not in changed]
    rows: list[ListRow] = []
    if kept := list(filter(keep, outside)):
        rows.append(GroupHeading(f"FINDINGS OUTSIDE THE DIFF ({len(kept)})", alarming=True))
        rows.extend(kept)
    for name, files in _groups(review, findings).items():
        if kept := list(filter(keep, files)):
            rows.append(GroupHeading(f"{name} ({_group_size(files, kept)})", alarming=name.startswith("LEAK")))
            rows.extend(kept)
    return rows


def _groups(review: Review, findings: Mapping[str, Sequence[Finding]]) -> dict[str, list[ReviewFile]]:
    changes = review.changes
    if not review.analysed:  # the last findings hold the order still until the next are in
        changes = worst_first(changes, list(chain.from_iterable(findings.values())))
    groups: dict[str, list[ReviewFile]] = {}
    for change in changes:
        groups.setdefault(change.group, []).append(ReviewFile(change.path, change))
    if review.untouched:
        groups.setdefault("WRITE SET", []).extend(map(ReviewFile, review.untouched))
    return groups


def _group_size(files: Sequence[ReviewFile], kept: Sequence[ReviewFile]) -> str:
    if len(kept) < len(files):
        return f"{len(kept):,} of {len(files):,}"
    changed = sum(file.is_changed for file in files)
    if changed < len(files):
        return f"{changed:,} of {len(files):,} changed"
    return f"{len(files):,}"
