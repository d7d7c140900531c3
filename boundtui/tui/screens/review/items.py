"""The rows of the worst-first list."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from boundtui.findings.model import Finding
from boundtui.verdict.review import Change, Review, worst_first


@dataclass(frozen=True)
class Heading:
    text: str
    alarming: bool = False


@dataclass(frozen=True)
class Item:
    """Something to open: a change, a file left alone, or the subject of a finding outside the change."""

    path: str
    change: Change | None = None
    outside: bool = False


def listed(
    review: Review, findings: Mapping[str, Sequence[Finding]], keep: Callable[[Item], bool]
) -> list[Heading | Item]:
    changes = review.changes
    if not review.analysed:  # the last analysis holds the order still until the next is in
        changes = worst_first(changes, [finding for group in findings.values() for finding in group])
    changed = {change.path for change in changes}
    groups = {
        name: [Item(change.path, change) for change in group] for name, group in groupby(changes, lambda c: c.group)
    }
    sizes = Counter(change.group for change in changes)
    if review.untouched:
        groups.setdefault("WRITE SET", []).extend(map(Item, review.untouched))
    rows: list[Heading | Item] = []
    if outside := list(filter(keep, (Item(path, outside=True) for path in findings if path not in changed))):
        rows += [Heading(f"FINDINGS OUTSIDE THE DIFF ({len(outside)})", alarming=True), *outside]
    for name, items in groups.items():
        if kept := list(filter(keep, items)):
            size = f"{len(items):,}" if len(kept) == len(items) else f"{len(kept):,} of {len(items):,}"
            if len(kept) == len(items) > sizes[name]:
                size = f"{sizes[name]:,} of {len(items):,} changed"
            rows += [Heading(f"{name} ({size})", name.startswith("LEAK")), *kept]
    return rows
