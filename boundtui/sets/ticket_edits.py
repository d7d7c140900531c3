"""Edits that are about the ticket as a whole: which tests may grow or change, its checks, and starting the next one.

Every `names` argument is the repository's files, as `sorted_names` returns them.
"""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Literal

from boundtui.errors import BoundError
from boundtui.languages.testfiles import is_test_file
from boundtui.sets.bounds import TEAM_SETS_FILE, Bounds
from boundtui.sets.editing import assign_path, inherited, remove_entry, with_lists
from boundtui.sets.entries import EntryList, entry_for, normalise_path
from boundtui.sets.file import edited, validate_sets
from boundtui.sets.model import Sets
from boundtui.sets.suggest import entries_for_tests
from boundtui.text import some

GrowthKey = Literal["new_tests", "extend_tests"]

# Each list of a ticket, and the flag of `boundtui declare` that adds to it.
FLAG_OF_LIST = {
    "write": "--write",
    "read": "--read",
    "frozen": "--frozen",
    "companions": "--companion",
    "scoring_tests": "--scoring-test",
    "secrets": "--secret",
    "new_tests": "--new-tests",
    "extend_tests": "--extend-tests",
}
_MOST_EXACT_ENTRIES = 12


def with_growing_tests(sets: Sets, key: GrowthKey, names: Sequence[str]) -> Sets:
    """Let the frozen tests grow: those that the team lets grow, or else all."""
    if inherited(sets, key):
        return with_lists(sets, {key: []})
    bounds = sets.bounds()
    tests = [name for name in bounds.frozen.among(names) if is_test_file(name) or bounds.scores(name)]
    if not tests:
        raise BoundError(
            "No tests are frozen, so there is nothing to allow new tests in.", "Plan a new test file instead."
        )
    return with_lists(sets, {key: entries_for_tests(tests, names)})


def without_growing_tests(sets: Sets, key: GrowthKey) -> Sets:
    exceptions = [f"!{text}" for text in inherited(sets, key) if not text.startswith("!")]
    if not exceptions and not getattr(sets, key):
        return sets
    return with_lists(sets, {key: exceptions})


def lets_tests_grow(sets: Sets, key: GrowthKey) -> bool:
    """Whether the list has an entry that no later one takes back."""
    texts = getattr(sets.merged, key)
    return any(not text.startswith("!") and f"!{text}" not in texts[at:] for at, text in enumerate(texts))


def with_changing_test(sets: Sets, path: str, names: Sequence[str], not_tests: Collection[str] = ()) -> Sets:
    """Make one test writable. It then does not score, and every other test scores as before."""
    name = normalise_path(path)
    bounds = sets.bounds()
    if name not in names:
        raise BoundError(f"{path} is no file of the repository.", "Name one test file, from the repository's root.")
    if bounds.is_secret(name) or bounds.is_sets_file(name):
        raise BoundError(f"{path} is a secret or a sets file, and can never change.", "Name a test file.")
    writable = assign_path(sets, path, "write", names)
    if not bounds.scores(name):
        return writable
    scoring = list(sets.scoring_tests or ())
    if bounds.scoring_tests is None:
        scoring = _entries_for_every_test(bounds, names, not_tests)
    # An entry for just this test goes, since one that matches nothing else would say that some test scores.
    scoring = [text for text in scoring if text != entry_for(path)]
    if EntryList([*inherited(sets, "scoring_tests"), *scoring]).holder(name):
        scoring.append(f"!{entry_for(path)}")
    if not EntryList([*inherited(sets, "scoring_tests"), *scoring]).among(names):
        if inherited(sets, "scoring_tests"):
            raise BoundError(f"{path} is the team's only scoring test.", "Leave it frozen, and sign its change off.")
        scoring = []
    return edited(writable, scoring_tests=scoring)


def _entries_for_every_test(bounds: Bounds, names: Sequence[str], not_tests: Collection[str]) -> list[str]:
    """What a missing `scoring_tests` means, as entries. If that takes many, they match frozen neighbours too."""
    tests = [name for name in names if is_test_file(name) and name not in not_tests]
    known = set(tests)
    exact = entries_for_tests(tests, names, only=known.__contains__)
    if len(exact) <= _MOST_EXACT_ENTRIES:
        return exact
    return entries_for_tests(tests, names, only=lambda name: name in known or bounds.set_of(name) == "frozen")


def is_changing_test(bounds: Bounds, path: str) -> bool:
    """Whether a file is a test that is writable, and therefore does not score."""
    if bounds.scoring_tests is None or bounds.set_of(path) != "write" or bounds.scores(path):
        return False
    return is_test_file(path) or bounds.scoring_tests.last_match(normalise_path(path)) is not None


def without_changing_test(sets: Sets, path: str, names: Sequence[str], not_tests: Collection[str] = ()) -> Sets:
    """Take back `with_changing_test`: the test is frozen, and scores if the other tests beside it do."""
    frozen = assign_path(sets, path, "frozen", names)
    scoring = [text for text in sets.scoring_tests or () if text != f"!{entry_for(path)}"]
    if inherited(sets, "scoring_tests"):
        return edited(frozen, scoring_tests=scoring or None)
    every_test = _entries_for_every_test(frozen.bounds(), names, not_tests)
    is_only_test = not scoring and list(filter(is_test_file, names)) == [normalise_path(path)]
    return edited(frozen, scoring_tests=None if scoring == every_test or is_only_test else scoring)


def without_write_set(sets: Sets, names: Sequence[str], not_tests: Collection[str] = ()) -> Sets:
    """Empty the write set. What was unfrozen only to be written is frozen again."""
    bounds = sets.bounds()
    for name in bounds.write.among(names):
        if is_changing_test(bounds, name):
            sets = without_changing_test(sets, name, names, not_tests)
    exceptions = {f"!{text}" for text in sets.write}
    return with_lists(sets, {"write": [], "frozen": [text for text in sets.frozen if text not in exceptions]})


def next_ticket(sets: Sets, names: Sequence[str], not_tests: Collection[str] = ()) -> Sets:
    """The sets with no name, goal or write set."""
    emptied = without_write_set(sets, names, not_tests)
    plain = {key: value for key, value in emptied.plain().items() if key not in ("ticket", "goal")}
    return validate_sets(plain, team=sets.team)


def with_readable(sets: Sets, paths: Sequence[str]) -> Sets:
    added = dict.fromkeys(map(entry_for, paths))
    kept = [text for text in sets.read if text not in added]
    return with_lists(sets, {"read": [*kept, *added]})


def tests_that_may_score(bounds: Bounds, tests: Iterable[str], not_tests: Collection[str]) -> list[str]:
    """Each once, without those that are writable, secret, or only named like tests."""
    real = [test for test in dict.fromkeys(tests) if test not in not_tests]
    return [test for test in real if bounds.set_of(test) in ("frozen", "read", "none")]


def with_scoring(sets: Sets, tests: Sequence[str], names: Sequence[str]) -> Sets:
    """Freeze these tests, and name them as scoring tests."""
    bounds = sets.bounds()
    unnamed = [test for test in tests if bounds.scoring_tests is None or not bounds.scores(test)]
    scoring = [*(sets.scoring_tests or ()), *map(entry_for, unnamed)]
    for test in tests:
        if bounds.set_of(test) != "frozen":
            sets = assign_path(sets, test, "frozen", names)
    return edited(sets, scoring_tests=scoring)


def without_entry(sets: Sets, key: str, text: str) -> Sets:
    """Take an entry out of one of the ticket's own lists."""
    if key not in FLAG_OF_LIST:
        raise BoundError(f'There is no list "{key}".', f"Name one of {', '.join(FLAG_OF_LIST)}.")
    own = getattr(sets, key) or ()
    if text in inherited(sets, key) and text not in own:
        opposite = text.removeprefix("!") if text.startswith("!") else f"!{text}"
        raise BoundError(
            f'"{text}" is in {TEAM_SETS_FILE}.',
            f"To take it back for this ticket, give {shlex.join([FLAG_OF_LIST[key], opposite])}.",
        )
    if text not in own:
        raise BoundError(f'"{key}" has no entry "{text}".', f"It holds {some(own, 8) or 'nothing'}.")
    while text in (texts := getattr(sets, key) or ()):
        sets = remove_entry(sets, key, texts.index(text))
    return sets


def checks_text(checks: Mapping[str, str]) -> str:
    """The checks in the form that `parse_checks` reads."""
    return "\n".join(f"{name}: " + command.replace("\n", "\n  ") for name, command in checks.items())


def parse_checks(text: str, known: Mapping[str, str]) -> dict[str, str]:
    """Read `name: command` from each line. An indented line continues the one above; a bare command is given a name.

    A name is one word, or one of the `known` names.
    """
    checks: dict[str, str] = {}
    for block in re.split(r"\n(?!  )", text):
        name, command = _name_and_command(block.replace("\n  ", "\n"), known)
        if command:
            checks[_unused_name(name, checks)] = command
    return checks


def with_check(sets: Sets, text: str) -> Sets:
    """Add `name: command`, `name=command` or a bare command to the checks in force, in place of one of that name."""
    checks = dict(sets.merged.checks)
    # Only in lower case, since a command may start by setting a variable.
    name, command = _name_and_command(re.sub(r"^([a-z][a-z0-9_.-]*)=", r"\1: ", text), checks)
    if not name and command in checks.values():
        return sets
    checks[name or _unused_name(name, checks)] = command
    return edited(sets, checks=checks)


def _name_and_command(text: str, known: Collection[str]) -> tuple[str, str]:
    """The name is empty if none is given."""
    names = "|".join([*map(re.escape, known), r"[\w.-]+"])
    text = text.strip()
    match = re.match(rf"({names}):(?:\s+|$)", text)
    return (match[1], text[match.end() :]) if match else ("", text)


def _unused_name(name: str, used: Collection[str]) -> str:
    name = name or ("check" if used else "tests")
    candidate = name
    number = 1
    while candidate in used:
        number += 1
        candidate = f"{name}-{number}"
    return candidate
