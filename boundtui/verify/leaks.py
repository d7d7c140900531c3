"""Which changes `verify` treats as leaks, and which it keeps in `bounded`. It has an answer with no sets too."""

from collections.abc import Sequence

from boundtui.sets.bounds import WRITABLE
from boundtui.sets.entries import EntryList, normalise_path
from boundtui.sets.suggest import SuggestedEntry, suggest
from boundtui.verdict.review import Change, Review


def leaks_of(review: Review) -> tuple[Change, ...]:
    """With no sets at all, they are the changes to what Declare would suggest freezing."""
    if review.trusted or review.team:
        return review.leaks
    frozen = _suggested_frozen(review)
    return tuple(change for change in review.changes if frozen.holder(normalise_path(change.path)))


def bounded_changes(review: Review) -> tuple[Change, ...]:
    """Those that `bounded` keeps. Tests that were let into frozen files are not among them: they never score."""
    leaks = {change.path for change in leaks_of(review)}

    def is_kept(change: Change) -> bool:
        if change.path in leaks:
            return change.signed_off is not None
        if change.is_signed_file:
            return True
        return change.set in WRITABLE if review.trusted else change.set != "frozen"

    return tuple(filter(is_kept, review.changes))


def _suggested_frozen(review: Review) -> EntryList:
    """What the change adds can only freeze more, such as a new conftest.py. A project's first tests stay writable."""
    entries = _suggestions(review.contents.paths)
    if any(change.status == "added" for change in review.changes):
        entries += [entry for entry in _suggestions(review.paths()) if entry.reason != "tests"]
    return EntryList([suggested.entry for suggested in entries if suggested.set == "frozen"])


def _suggestions(paths: Sequence[str]) -> list[SuggestedEntry]:
    return suggest(sorted(map(normalise_path, paths)))
