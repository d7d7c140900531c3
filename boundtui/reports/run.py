"""How an agent's run ended, for a terminal and for programs."""

import shlex
from typing import Any

from boundtui.reports import outcome
from boundtui.reports.text import question_lines
from boundtui.run.agent import FinishedRun
from boundtui.run.records import request_for, transcript_file
from boundtui.sets.bounds import DEFAULT_SETS_FILE
from boundtui.text import count
from boundtui.verdict.questions import Answers
from boundtui.verify.evidence import Evidence


def as_dict(finished: FinishedRun) -> dict[str, Any]:
    """The keys of `verify`, and those of the run."""
    run = finished.run
    report = outcome.as_dict(finished.verification)
    return report | {
        "branch": run.branch,
        "attempts": run.attempts,
        "sandboxed": run.sandboxed,
        "agent_exit_code": run.ending.exit_code,
        "question": run.ending.question or None,
        "review": _review_command(finished),
        "transcript": str(transcript_file(finished.verification.review.repo.root, run)),
        "notes": [*finished.notes, *report["notes"]],
    }


def render(finished: FinishedRun, *, colour: bool = False) -> str:
    """The report for a terminal."""
    run = finished.run
    lines = []
    if finished.notes:
        lines += ["", *(f"Note: {note}" for note in finished.notes)]
    lines += [
        "",
        f"The work is on the branch {run.branch}, after {count(run.attempts, 'attempt')}. Open it with:",
        f"  {_review_command(finished)}",
    ]
    return outcome.render(finished.verification, colour=colour) + outcome.printable_lines(lines)


def refusal_as_dict(answers: Answers) -> dict[str, Any]:
    """The JSON for a run that was not launched, because one of questions 1-3 was answered "no"."""
    first_no = answers.first_no
    return {
        "version": outcome.VERSION,
        "outcome": "NEEDS_DECISION",
        "self_scoring": False,
        "summary": first_no.detail if first_no else None,
        "next_action": first_no.action if first_no else None,
        "verdict": answers.verdict,
        "receipts": [],
        "evidence": outcome.evidence_as_dict(Evidence(), ()),
        "branch": None,
        "attempts": 0,
    }


def render_refusal(answers: Answers) -> str:
    """The report for a run that was not launched."""
    action = answers.first_no.action if answers.first_no else ""
    heading = f"NEEDS_DECISION  {answers.verdict}: nothing was launched."
    return outcome.printable_lines([heading, f"Next: {action}", "", *question_lines(answers.questions)])


def _review_command(finished: FinishedRun) -> str:
    """The command that judges the branch as the run did, in any clone that has the branch."""
    run = finished.run
    review = finished.verification.review
    request = request_for(review.repo.root, run)
    command = ["boundtui", "review", "--base", request.base or run.base, "--head", run.branch]
    sets_file = run.sets_path or request.sets
    if sets_file and (sets_file != DEFAULT_SETS_FILE or review.signers):
        command += ["--sets", sets_file]
    if request.team_from:
        command += ["--team-from", request.team_from]
    if review.request.strict:
        command.append("--strict")
    return shlex.join(command)
