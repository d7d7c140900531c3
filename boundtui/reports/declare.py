"""What Declare says about a ticket before it is sealed or signed, on the screen and without one."""

import shlex
from collections.abc import Iterable, Sequence

from boundtui.reports.text import question_lines
from boundtui.sets.bounds import TEAM_SETS_FILE, Bounds
from boundtui.sets.editing import sorted_names
from boundtui.sets.entries import entry_for, normalise_path
from boundtui.sets.model import Sets, TeamSets
from boundtui.sets.suggest import entries_for_tests
from boundtui.sets.survey import Survey
from boundtui.sets.ticket_edits import is_changing_test
from boundtui.text import count, some
from boundtui.verdict.questions import Answers

_LISTS = ("frozen", "read", "extend_tests", "new_tests", "scoring_tests", "companions", "secrets")
_MOST_FLAGS = 24


def inherited_rows(team: TeamSets) -> list[tuple[str, str]]:
    """Each key that the team sets give, and its value in a few words."""
    rows = [(key, some(getattr(team, key), 6)) for key in _LISTS if getattr(team, key)]
    if "max_write_files" in team.model_fields_set:
        rows.append(("max_write_files", str(team.max_write_files)))
    if team.setup:
        rows.append(("setup", team.setup))
    rows += [("checks", f"{name}: {command}") for name, command in team.checks.items()]
    if team.strict:
        rows.append(("strict", "true"))
    if team.signers:
        rows.append(("signers", some([line.split()[0] for line in team.signers], 6)))
    return rows


def inherited_lines(team: TeamSets) -> list[str]:
    return [f"Inherited from {TEAM_SETS_FILE}:", *(f"  {key}: {value}" for key, value in inherited_rows(team))]


def changing_tests_note(bounds: Bounds, writable: Sequence[str]) -> str:
    """Empty if no test is writable."""
    tests = [path for path in writable if is_changing_test(bounds, path)]
    if not tests:
        return ""
    return f"{count(len(tests), 'test may change, and does', 'tests may change, and do')} not score: {some(tests, 8)}."


def explain_answers(sets: Sets, answers: Answers, survey: Survey) -> list[str]:
    """What is inherited, the answers to the questions, and the notes."""
    lines = inherited_lines(sets.team) if sets.team else []
    lines += question_lines(answers.questions)
    notes = [changing_tests_note(sets.bounds(), survey.writable), *survey.notes]
    return lines + [f"Note: {note}" for note in notes if note]


def next_action_in_flags(sets: Sets, answers: Answers, survey: Survey, names: Sequence[str], *, is_saved: bool) -> str:
    """What to do about a "no", in the flags of `declare`, since the sets that it refused may be in no file."""
    if answers.verdict == "C_SPLIT_TICKET" and not is_saved:
        return "Split the ticket: run this again without --yes, where one key proposes the parts."
    if survey.unfrozen or survey.overlap:
        return _how_to_freeze(sets.bounds(), survey, names)
    return answers.first_no.action if answers.first_no else ""


def _how_to_freeze(bounds: Bounds, survey: Survey, names: Sequence[str]) -> str:
    """Each way that it names ends the "no", so that no advice leads back to the last."""
    clashing = [*survey.overlap, *filter(bounds.is_writable, survey.unfrozen)]
    named = {entry.path for entry in bounds.write.literals()}
    wanted_tests = [path for path in clashing if bounds.scores(path) and normalise_path(path) in named]
    others = [path for path in clashing if path not in wanted_tests]
    steps = []
    if wanted_tests:
        must_change = _flags("--change-test", map(entry_for, wanted_tests))
        only_grows = _flags("--write", (f"!{entry_for(path)}" for path in wanted_tests))
        unfrozen = [entry_for(path) for path in wanted_tests if path in survey.unfrozen]
        steps.append(
            f"A scoring test cannot be writable. If it must change, add {must_change}, and it will not score. "
            f"If it only has to grow, add {_joined(only_grows, _flags('--frozen', unfrozen), '--extend-tests')}"
        )
    if unfrozen := [path for path in survey.unfrozen if path not in wanted_tests]:
        kept_open = set(sorted_names(wanted_tests)).intersection(sorted_names(survey.unfrozen))
        entries = entries_for_tests(sorted_names(unfrozen), names, only=lambda name: name not in kept_open)
        steps.append(f"Freeze the scoring tests: add {_flags('--frozen', entries)}")
    if others:
        steps.append(_how_to_part(bounds, others, named))
    return " Also: ".join(steps)


def _how_to_part(bounds: Bounds, paths: Sequence[str], named: set[str]) -> str:
    """For paths that are writable, and are or must be frozen."""
    as_companion = [f"!{entry_for(path)}" for path in paths if bounds.companion(normalise_path(path))]
    in_write = [f"!{entry_for(path)}" for path in paths if bounds.write.holder(normalise_path(path))]
    exceptions = _joined(_flags("--write", in_write), _flags("--companion", as_companion))
    advice = f"Take what is frozen out of the write set: add {exceptions}"
    may_open = [path for path in paths if path in named and not (bounds.is_secret(path) or bounds.is_sets_file(path))]
    if may_open == list(paths):
        advice += f" or, if it must change, {_flags('--frozen', (f'!{entry_for(path)}' for path in paths))}"
    return advice


def _flags(flag: str, values: Iterable[str]) -> str:
    """The flag for each value, ready to paste. After many, the next run names the rest."""
    return " ".join(shlex.join([flag, value]) for value in list(values)[:_MOST_FLAGS])


def _joined(*parts: str) -> str:
    return " ".join(part for part in parts if part)
