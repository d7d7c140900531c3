"""How the sets apply to the files at the start: the facts behind questions 2 and 3."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from boundtui.languages.testfiles import is_test_file
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import normalise_path
from boundtui.sets.idle_entries import idle_entries
from boundtui.sets.links import writable_through_links
from boundtui.text import some


@dataclass(frozen=True)
class FileFacts:
    """What the names of the files cannot tell."""

    root: Path = Path("/")
    links: Mapping[str, str | None] = field(default_factory=dict)  # each link's target; None if it cannot be read
    ignored: frozenset[str] = frozenset()  # paths that exist, even if they are not among the files
    not_tests: frozenset[str] = frozenset()  # files that are named like tests, and hold none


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
    linked: dict[str, list[str]]  # frozen paths that lead through a link, with the writable paths that they reach
    warnings: list[str]  # about entries that are misspelt or protect nothing
    notes: list[str]  # the warnings, and then whatever else is worth knowing


def scoring_tests(bounds: Bounds, paths: Sequence[str]) -> list[str]:
    return list(filter(bounds.scores, paths))


def survey(bounds: Bounds, paths: Sequence[str], facts: FileFacts | None = None) -> Survey:
    """Apply the bounds to the repository's files, whose `paths` are sorted."""
    facts = facts or FileFacts()
    # Entries match normalised names, but messages must spell each path as the repository does.
    spellings = {normalise_path(path): path for path in paths if not path.isascii()}
    names = sorted(map(normalise_path, paths)) if spellings else paths

    def as_spelled(found: list[str]) -> list[str]:
        return [spellings.get(name, name) for name in found]

    not_tests = set(map(normalise_path, facts.not_tests)) if bounds.scoring_tests is None else set()
    scoring = [name for name in _scoring_names(bounds, names) if name not in not_tests]
    unfrozen = [name for name in scoring if not _is_frozen(bounds, name) and not bounds.is_sets_file(name)]
    in_write_list = [name for name in bounds.write.among(names) if not bounds.is_sets_file(name)]
    writable = [name for name in in_write_list if not _is_frozen(bounds, name)]
    overlap = _overlapping_files(bounds, in_write_list, names) | _overlapping_entries(bounds, names)
    says_there_are_no_tests = bounds.scoring_tests is not None and not bounds.scoring_tests.entries
    idle = idle_entries(bounds, names, sorted(map(normalise_path, facts.ignored)))
    return Survey(
        scoring=len(scoring),
        unfrozen=as_spelled(unfrozen),
        overlap=as_spelled(sorted(overlap)),
        unmatched=_unmatched_scoring_entries(bounds, names),
        no_tests=not scoring and not says_there_are_no_tests,
        writable=as_spelled(writable),
        planned=_planned_files(bounds, names),
        linked=writable_through_links(bounds, names, facts.links, facts.root),
        warnings=idle.warnings,
        notes=idle.warnings + _notes_on_not_tests([name for name in writable if name in not_tests]) + idle.notes,
    )


def _notes_on_not_tests(writable: Sequence[str]) -> list[str]:
    if not writable:
        return []
    return [f"Named like a test, but writable, since no test is defined there: {some(writable)}. Freeze what scores."]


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
