"""How the sets apply to the files at the start: the facts behind questions 2 and 3."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from boundtui.languages.testfiles import is_test_file
from boundtui.paths import name_of
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import SetEntry, normalise_path

_MOST_NOTES = 10
_MOST_AT_SAME_DEPTH = 2000  # names that `nearest_name` compares
_MOST_WITH_SAME_NAME = 200


@dataclass(frozen=True)
class Survey:
    """What the sets make writable and frozen, and what is wrong with that."""

    scoring: int  # how many files score
    unfrozen: list[str]  # scoring tests that are not frozen
    overlap: list[str]  # files and literal entries that are both writable and frozen
    unmatched: list[str]  # `scoring_tests` entries that match nothing
    no_tests: bool  # no test scores, and the sets do not say that there are none
    writable: list[str]  # existing files in the write set
    planned: list[str]  # literal `write` entries that name nothing yet
    notes: list[str]  # about entries that match nothing


def scoring_tests(bounds: Bounds, paths: Sequence[str]) -> list[str]:
    return list(filter(bounds.scores, paths))


def survey(bounds: Bounds, paths: Sequence[str]) -> Survey:
    """Apply the bounds to the repository's files, whose `paths` are sorted."""
    # Entries match normalised names, but messages must spell each path as the repository does.
    spellings = {normalise_path(path): path for path in paths if not path.isascii()}
    names = sorted(map(normalise_path, paths)) if spellings else paths

    def as_spelled(found: list[str]) -> list[str]:
        return [spellings.get(name, name) for name in found]

    scoring = _scoring_names(bounds, names)
    unfrozen = [name for name in scoring if not _is_frozen(bounds, name) and not bounds.is_sets_file(name)]
    in_write_list = [name for name in bounds.write.among(names) if not bounds.is_sets_file(name)]
    writable = [name for name in in_write_list if not _is_frozen(bounds, name)]
    overlap = _overlapping_files(bounds, in_write_list, names) | _overlapping_entries(bounds, names)
    says_there_are_no_tests = bounds.scoring_tests is not None and not bounds.scoring_tests.entries
    return Survey(
        scoring=len(scoring),
        unfrozen=as_spelled(unfrozen),
        overlap=as_spelled(sorted(overlap)),
        unmatched=_unmatched_scoring_entries(bounds, names),
        no_tests=not scoring and not says_there_are_no_tests,
        writable=as_spelled(writable),
        planned=_planned_files(bounds, names),
        notes=list(islice(_notes_on_unmatched_entries(bounds, names), _MOST_NOTES)),
    )


def _is_frozen(bounds: Bounds, name: str) -> bool:
    return bool(bounds.frozen.holder(name)) or bounds.is_secret(name)


def _scoring_names(bounds: Bounds, names: Sequence[str]) -> list[str]:
    if bounds.scoring_tests is None:
        return list(filter(is_test_file, names))
    return bounds.scoring_tests.among(names)


def _unmatched_scoring_entries(bounds: Bounds, names: Sequence[str]) -> list[str]:
    if bounds.scoring_tests is None:
        return []
    return [entry.text for entry in bounds.scoring_tests.entries if not entry.negated and not entry.matches_any(names)]


def _planned_files(bounds: Bounds, names: Sequence[str]) -> list[str]:
    return sorted({entry.path for entry in bounds.write.literals() if not entry.matches_any(names)})


def _overlapping_files(bounds: Bounds, in_write_list: list[str], names: Sequence[str]) -> set[str]:
    """Existing files that are both writable and frozen."""
    companions = [name for name in bounds.companions.among(names) if bounds.companion(name)]
    return {name for name in in_write_list + companions if _is_frozen(bounds, name) and not bounds.is_sets_file(name)}


def _overlapping_entries(bounds: Bounds, names: Sequence[str]) -> set[str]:
    """Literal entries that make a sets file writable, or a path that does not exist yet both writable and frozen."""
    overlap = set()
    for entry in bounds.write.literals() + bounds.companions.literals():
        is_frozen_and_new = _is_frozen(bounds, entry.path_with_slash) and not entry.matches_any(names)
        if is_frozen_and_new or bounds.is_sets_file(entry.path):
            overlap.add(entry.path)
    for entry in bounds.frozen.literals() + bounds.secrets.literals():
        is_writable = bounds.write.holder(entry.path_with_slash) or bounds.companion(entry.path)
        if is_writable and not entry.matches_any(names) and not bounds.is_sets_file(entry.path):
            overlap.add(entry.path)
    return overlap


def _notes_on_unmatched_entries(bounds: Bounds, names: Sequence[str]) -> Iterator[str]:
    lists = {
        "write": bounds.write,
        "frozen": bounds.frozen,
        "read": bounds.read,
        "companions": bounds.companions,
        "new_tests": bounds.new_tests,
    }
    for key, entry_list in lists.items():
        for entry in entry_list.entries:
            if not entry.matches_any(names) and not bounds.is_sets_file(entry.path):
                yield _note_on_unmatched(key, entry, names)


def _note_on_unmatched(key: str, entry: SetEntry, names: Sequence[str]) -> str:
    if key == "write" and entry.literal and not entry.negated:
        note = f'"{entry.text}" in {key} is a planned new file.'
    else:
        note = f'"{entry.text}" in {key} matches nothing.'
    if nearest := nearest_name(entry.path, names):
        note += f" The nearest name is {nearest}."
    return note


def nearest_name(wanted: str, names: Sequence[str]) -> str | None:
    """The file or folder most like `wanted`. For speed, only names that share its start or its end are compared."""
    import difflib

    folded = wanted.strip().casefold()
    same_name = _with_same_name(name_of(folded), names)
    same_depth = _at_same_depth(folded, names)
    compared = same_depth[:_MOST_AT_SAME_DEPTH] + same_name[:_MOST_WITH_SAME_NAME]
    by_folded_name = {name.casefold(): name for name in compared}
    if close := difflib.get_close_matches(folded, by_folded_name, n=1, cutoff=0.7):
        return by_folded_name[close[0]]
    return same_name[0] if same_name else None


def _with_same_name(folded_name: str, names: Sequence[str]) -> list[str]:
    """The files of that name, in any folder."""
    return [name for name in names if name_of(name).casefold() == folded_name]


def _at_same_depth(folded: str, names: Sequence[str]) -> list[str]:
    """The files and folders with the same first letter and depth, those nearest in length first."""
    depth = folded.count("/") + 1
    found = {"/".join(name.split("/", depth)[:depth]) for name in names if name[:1].casefold() == folded[:1]}
    return sorted(found, key=lambda name: (abs(len(name) - len(folded)), name))
