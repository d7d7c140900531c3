"""The notes on entries that match nothing."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import SetEntry
from boundtui.sets.typos import describe_typo, nearest_name

_MOST_NOTES = 10  # besides the warnings, of which none is left out
_MOST_WITH_NEAREST_NAME = 20  # finding it is slow
# In these lists, an entry may name a file that git ignores.
_MAY_BE_IGNORED = ("secrets", "frozen")


class IdleEntries(NamedTuple):
    """What to say about the entries that match nothing."""

    warnings: list[str]  # on those that are misspelt, or were meant to protect something
    notes: list[str]  # on the rest


def idle_entries(bounds: Bounds, names: Sequence[str], ignored: Sequence[str]) -> IdleEntries:
    """`names` and `ignored` are sorted and normalised."""
    warnings: list[str] = []
    harmless = []
    for key, entry in _unmatched(bounds, names, ignored):
        if typo := describe_typo(entry, names):
            warnings.append(f'"{entry.text}" in {key} matches nothing. {typo}')
        elif _protects(key, entry):
            nearby = names if len(warnings) < _MOST_WITH_NEAREST_NAME else ()
            warnings.append(_note(key, entry, nearby))
        elif key != "scoring_tests" or entry.negated:  # question 2 names the others
            harmless.append((key, entry))
    notes = [_note_on_ignored(key, entry, ignored) or _note(key, entry, names) for key, entry in harmless[:_MOST_NOTES]]
    return IdleEntries(warnings, notes)


def _unmatched(bounds: Bounds, names: Sequence[str], ignored: Sequence[str]) -> Iterator[tuple[str, SetEntry]]:
    for key in ("secrets", "write", "frozen", "scoring_tests", "read", "companions", "new_tests", "extend_tests"):
        entries = getattr(bounds, key)
        for entry in entries.entries if entries else ():
            names_ignored = key in _MAY_BE_IGNORED and entry.matches_any(ignored)
            if not names_ignored and not entry.matches_any(names) and not bounds.is_sets_file(entry.path):
                yield key, entry


def _protects(key: str, entry: SetEntry) -> bool:
    if entry.negated:
        return key in ("write", "read", "companions", "new_tests", "extend_tests")
    return key in ("secrets", "frozen")


def _note_on_ignored(key: str, entry: SetEntry, ignored: Sequence[str]) -> str:
    if key == "write" and entry.literal and not entry.negated and entry.matches_any(ignored):
        return f'"{entry.text}" in {key} is a file that git ignores, so a change there is not shown.'
    return ""


def _note(key: str, entry: SetEntry, names: Sequence[str]) -> str:
    if key == "write" and entry.literal and not entry.negated:
        note = f'"{entry.text}" in {key} is a planned new file.'
    else:
        note = f'"{entry.text}" in {key} matches nothing.'
    if nearest := nearest_name(entry.path, names):
        note += f" The nearest name is {nearest}."
    if key == "secrets" and not entry.negated:
        note += " Unless it names a file that git ignores, it hides nothing: check its spelling."
    return note
