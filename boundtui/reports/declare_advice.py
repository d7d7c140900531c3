"""What to do about a "no" from `declare --yes`, in its own flags, since the sets that it refused may be in no file.

Each way out is worked out as an edit and then spelled as flags, so that following it ends that "no".
"""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence

from boundtui.errors import BoundError
from boundtui.sets import editing
from boundtui.sets.entries import entry_for, normalise_path
from boundtui.sets.model import Sets
from boundtui.sets.suggest import entries_for_tests
from boundtui.sets.survey import Survey, survey
from boundtui.sets.ticket_edits import FLAG_OF_LIST
from boundtui.text import some
from boundtui.verdict.questions import Answers

_MOST_FLAGS = 24


def next_action_in_flags(
    sets: Sets, answers: Answers, found: Survey, names: Sequence[str], *, saved_in: str | None = None
) -> str:
    """`saved_in` is the sets file, if it already holds exactly these sets."""
    if answers.verdict == "C_SPLIT_TICKET":
        return _how_to_split(saved_in)
    return flags_to_freeze_tests(sets, found, names)


def flags_to_freeze_tests(sets: Sets, found: Survey, names: Sequence[str]) -> str:
    """The way out of a "no" to question 2."""
    if found.unfrozen or found.overlap:
        return _how_to_freeze(sets, found, names)
    try:
        flags = flags_between(sets, editing.with_tests_frozen(sets, found, names))
    except BoundError as error:
        return str(error)
    if found.linked:
        return f"Replace the link with a copy; or, to close what it leads to, add {flags}"
    if found.unmatched:
        return f"Spell the scoring tests as the repository does; or, to do without those, add {flags}"
    return f"Name the tests with --scoring-test ENTRY and --frozen ENTRY; or, if there are none, add {flags}"


def flags_between(before: Sets, after: Sets) -> str:
    """The flags that turn one ticket's lists into another's, ready to paste. After many, the next run names more."""
    flags = []
    for key, flag in FLAG_OF_LIST.items():
        old = getattr(before, key) or ()
        new = getattr(after, key) or ()
        flags += [["--drop", key, text] for text in old if text not in new]
        flags += [[flag, text] for text in _appended(old, new)]
    if after.scoring_tests == () and before.scoring_tests != ():
        flags.append(["--no-scoring-tests"])
    return _spelled(flags)


def _appended(old: Sequence[str], new: Sequence[str]) -> Sequence[str]:
    """The end of `new`, from the first entry that is not in its old order."""
    remaining = iter(old)
    for at, text in enumerate(new):
        if text not in remaining:
            return new[at:]
    return ()


def _spelled(flags: Iterable[list[str]]) -> str:
    return " ".join(map(shlex.join, list(flags)[:_MOST_FLAGS]))


def _how_to_split(saved_in: str | None) -> str:
    if saved_in:
        return f"Split the ticket with `boundtui split --sets {shlex.quote(saved_in)}`."
    return (
        "Split the ticket: run this again with `split` in place of `declare`. Leave out --yes to see the parts first,"
        " and any --base: check that commit out."
    )


def _how_to_freeze(sets: Sets, found: Survey, names: Sequence[str]) -> str:
    """A path that the write set names may be meant to change, so it has a second way out."""
    bounds = sets.bounds()
    named = _files_named_in_write(sets, names)
    clashing = [normalise_path(path) for path in (*found.unfrozen, *found.overlap)]
    meant = [path for path in clashing if path in named and not (bounds.is_secret(path) or bounds.is_sets_file(path))]
    frozen = _with_all_frozen(sets, found, names)
    flags = flags_between(sets, frozen)
    if not meant:
        lead = "Freeze the scoring tests" if found.unfrozen else "Take what is frozen out of the write set"
        return f"{lead}: add {flags}"

    scoring = [path for path in meant if bounds.scores(path) and path in names]
    opening = [["--change-test", entry_for(path)] for path in scoring]
    opening += [["--frozen", f"!{named[path]}"] for path in meant if path not in scoring]
    effect = f", after which {some(scoring)} will not score" if scoring else ""
    first = f"If {some(meant)} must be writable, add {_spelled(opening)}{effect}."
    if not all(map(bounds.scores, meant)):
        return f"{first} If not, add {flags}"
    if not all(map(frozen.bounds().may_extend_tests, meant)):
        flags += " " + _spelled(["--extend-tests", named[path]] for path in meant)
    return f"{first} If the agent only has to add tests, add {flags}"


def _files_named_in_write(sets: Sets, names: Sequence[str]) -> dict[str, str]:
    """Each path that the write set names outright, with its entry. A folder that holds files is none."""
    entries = sets.bounds().write.literals()
    return {entry.path: entry.text for entry in entries if not (entry.folder and entry.matches_any(names))}


def _with_all_frozen(sets: Sets, found: Survey, names: Sequence[str]) -> Sets:
    for text in entries_for_tests(editing.sorted_names(found.unfrozen), names):
        sets = editing.add_entry(sets, "frozen", text)
    overlap = sorted({*found.overlap, *survey(sets.bounds(), names).overlap})
    for text in _frozen_patterns_over(sets, overlap, names):
        sets = editing.add_entry(sets, "write", f"!{text}")
    return editing.not_writable(sets, overlap)


def _frozen_patterns_over(sets: Sets, paths: Sequence[str], names: Sequence[str]) -> list[str]:
    """Each pattern that freezes several of the paths, and nothing that is meant to be writable."""
    bounds = sets.bounds()
    if any(entry.negated for entry in bounds.frozen.entries):
        return []
    named = _files_named_in_write(sets, names)
    swept_in = [name for name in map(normalise_path, paths) if name not in named and bounds.write.holder(name)]
    holders = Counter(entry.text for entry in map(bounds.frozen.holder, swept_in) if entry and not entry.literal)
    return [text for text, files in holders.items() if files > 1]
