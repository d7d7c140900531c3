"""What a set of bounds comes to over the files at the start: the facts behind questions 2 and 3."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from boundtui.languages.testfiles import is_test_file
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import SetEntry, normalise_path

_MOST_NOTES = 10


@dataclass(frozen=True)
class Survey:
    scoring: int  # how many files score
    unfrozen: list[str]  # scoring tests that are not frozen
    overlap: list[str]  # files and literal entries that are both writable and frozen
    unmatched: list[str]  # `scoring_tests` entries that match nothing
    no_tests: bool  # none are named, and none were found
    writable: list[str]  # existing files in the write set
    planned: list[str]  # literal `write` entries that name nothing yet
    notes: list[str]


def scoring_tests(bounds: Bounds, paths: Sequence[str]) -> list[str]:
    return list(filter(bounds.scores, paths))


def survey(bounds: Bounds, paths: Sequence[str]) -> Survey:
    """`paths` are sorted."""
    spelled = {normalise_path(path): path for path in paths if not path.isascii()}
    names = sorted(map(normalise_path, paths)) if spelled else paths

    def as_spelled(found: list[str]) -> list[str]:
        return [spelled.get(name, name) for name in found]

    def is_frozen(name: str) -> bool:
        return bool(bounds.frozen.holder(name)) or bounds.is_secret(name)

    def is_new(entry: SetEntry) -> bool:
        return next(entry.among(names), None) is None

    named = bounds.scoring_tests
    scoring = list(filter(is_test_file, names)) if named is None else named.among(names)
    writable = [name for name in bounds.write.among(names) if not bounds.is_sets_file(name)]
    companions = [name for name in bounds.companions.among(names) if bounds.companion(name)]
    overlap = [name for name in (*writable, *companions) if is_frozen(name) and not bounds.is_sets_file(name)]
    for entry in (*bounds.write.literals(), *bounds.companions.literals()):
        if bounds.is_sets_file(entry.path) or (is_new(entry) and is_frozen(_inside(entry))):
            overlap.append(entry.path)
    for entry in (*bounds.frozen.literals(), *bounds.secrets.literals()):
        wanted = bounds.write.holder(_inside(entry)) or bounds.companion(entry.path)
        if wanted and is_new(entry) and not bounds.is_sets_file(entry.path):
            overlap.append(entry.path)
    planned = sorted({entry.path for entry in bounds.write.literals() if is_new(entry)})
    idle = (
        (key, entry)
        for key in ("write", "frozen", "read", "companions", "new_tests")
        for entry in getattr(bounds, key).entries
        if is_new(entry) and not bounds.is_sets_file(entry.path)
    )
    return Survey(
        scoring=len(scoring),
        unfrozen=as_spelled([name for name in scoring if not is_frozen(name) and not bounds.is_sets_file(name)]),
        overlap=as_spelled(sorted(set(overlap))),
        unmatched=[entry.text for entry in (named.entries if named else ()) if not entry.negated and is_new(entry)],
        no_tests=not scoring and (named is None or bool(named.entries)),
        writable=as_spelled([name for name in writable if not is_frozen(name)]),
        planned=planned,
        notes=[_idle_note(key, entry, names) for key, entry in islice(idle, _MOST_NOTES)],
    )


def _inside(entry: SetEntry) -> str:
    return entry.path + "/" * entry.folder


def _idle_note(key: str, entry: SetEntry, names: Sequence[str]) -> str:
    planned = key == "write" and entry.literal and not entry.negated
    note = f'"{entry.text}" in {key} ' + ("is a planned new file." if planned else "matches nothing.")
    near = nearest_name(entry.path, names)
    return f"{note} The nearest name is {near}." if near else note


def nearest_name(wanted: str, names: Sequence[str]) -> str | None:
    """The file or folder most like `wanted`. Only names that share its start or its end are weighed."""
    import difflib

    folded = wanted.strip().casefold()
    last = folded.rpartition("/")[2]
    depth = folded.count("/") + 1
    same_name = [name for name in names if name[-len(last) :].casefold() == last and name[: -len(last)][-1:] in "/"]
    same_depth = {"/".join(name.split("/", depth)[:depth]) for name in names if name[:1].casefold() == folded[:1]}
    likely = sorted(same_depth, key=lambda name: (abs(len(name) - len(folded)), name))[:2000]
    candidates = {name.casefold(): name for name in (*likely, *same_name[:200])}
    close = difflib.get_close_matches(folded, candidates, n=1, cutoff=0.7)
    return candidates[close[0]] if close else next(iter(same_name), None)
