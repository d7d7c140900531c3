"""What Declare says about a ticket before it is sealed or signed, on the screen and without one."""

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.reports.text import question_lines
from boundtui.session.declare_flags import DeclareFlags, kept_from, settings_kept
from boundtui.sets.bounds import TEAM_SETS_FILE, Bounds
from boundtui.sets.entries import entry_for
from boundtui.sets.model import Sets, TeamSets
from boundtui.sets.prose import is_prose
from boundtui.sets.survey import Survey
from boundtui.sets.ticket_edits import is_changing_test
from boundtui.text import count, some
from boundtui.verdict.questions import Answers

if TYPE_CHECKING:
    from boundtui.session.write_set_warnings import WriteSetWarnings

_MOST_PARTNERS = 5
_LISTS = ("frozen", "read", "extend_tests", "new_tests", "scoring_tests", "companions", "secrets")


def inherited_rows(team: TeamSets) -> list[tuple[str, str]]:
    """Each key that the team sets give, and its value in a few words."""
    rows = [(key, some(getattr(team, key), 6)) for key in _LISTS if getattr(team, key)]
    if "max_write_files" in team.given:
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


def warning_lines(warnings: "WriteSetWarnings") -> list[str]:
    """For `--yes`, with the flag that follows each up."""
    lines = [f"WARNING: the write set overlaps another open ticket's: {overlap}." for overlap in warnings.overlaps]
    if warnings.overlaps:
        lines.append("If that one is finished, `boundtui tickets --retire NAME` takes it off the list.")
    for partner in warnings.partners[:_MOST_PARTNERS]:
        flag = "--companion" if is_prose(partner.path) else "--write"
        lines.append(
            f"WARNING: {partner}, which would leak. To allow it: {flag} {shlex.quote(entry_for(partner.path))}"
        )
    if warnings.trouble:
        lines.append(f"Note: {warnings.trouble}")
    return lines


def kept_lines(saved: Sets | None, sets: Sets, flags: DeclareFlags) -> list[str]:
    """What a ticket with a new name has of the one that its sets file held."""
    if saved is None:
        return []
    if flags.new and (kept := settings_kept(saved, sets)):
        remedy = "`--drop LIST ENTRY` takes an entry out, and a flag replaces a value."
        return ["", f"WARNING: the new ticket kept {saved.ticket or 'the last one'}'s {kept}.", remedy]
    if not flags.new and flags.renames(saved) and (kept := kept_from(saved, sets)):
        return ["", f"WARNING: {sets.ticket} kept {kept}.", "To start clean, run this again with --new."]
    return []


def explain_answers(sets: Sets, answers: Answers, survey: Survey) -> list[str]:
    """What is inherited, the answers to the questions, and the notes."""
    lines = inherited_lines(sets.team) if sets.team else []
    lines += question_lines(answers.questions)
    notes = [changing_tests_note(sets.bounds(), survey.writable), *survey.notes]
    return lines + [f"Note: {note}" for note in notes if note]
