"""How an agent's run ended, for a terminal and for programs."""

import shlex
from typing import Any

from boundtui.reports import outcome
from boundtui.reports.text import question_lines
from boundtui.run.agent import FinishedRun
from boundtui.run.records import request_for, transcript_file
from boundtui.sets.bounds import DEFAULT_SETS_FILE
from boundtui.text import count, visible
from boundtui.verdict.questions import Answers


def review_command(finished: FinishedRun) -> str:
    """It judges the branch as the run did, in any clone that has the branch."""
    run = finished.run
    sets = run.sets_path or request_for(finished.verified.review.repo.root, run).sets or ""
    flags = ["--base", run.base[:12], "--head", run.branch, *(["--sets", sets] if sets != DEFAULT_SETS_FILE else [])]
    return shlex.join(["boundtui", "review", *flags])


def as_dict(finished: FinishedRun) -> dict[str, Any]:
    run, record = finished.run, outcome.as_dict(finished.verified)
    return record | {
        "branch": run.branch,
        "attempts": run.attempts,
        "sandboxed": run.sandboxed,
        "agent_exit_code": run.ending.exit_code,
        "question": run.ending.question or None,
        "review": review_command(finished),
        "transcript": str(transcript_file(finished.verified.review.repo.root, run)),
        "notes": [*finished.notes, *record["notes"]],
    }


def render(finished: FinishedRun, *, colour: bool = False) -> str:
    run = finished.run
    lines = [
        *(f"Note: {note}" for note in finished.notes),
        "",
        f"The work is on the branch {run.branch}, after {count(run.attempts, 'attempt')}. Open it with:",
        f"  {review_command(finished)}",
    ]
    return outcome.render(finished.verified, colour=colour) + "\n" * bool(finished.notes) + _joined(lines)


def refusal_as_dict(answers: Answers) -> dict[str, Any]:
    no = answers.first_no
    return {
        "version": outcome.VERSION,
        "outcome": "NEEDS_DECISION",
        "self_scoring": False,
        "summary": no and no.detail,
        "next_action": no and no.action,
        "verdict": answers.verdict,
        "receipts": [],
        "branch": None,
        "attempts": 0,
    }


def render_refusal(answers: Answers) -> str:
    action = answers.first_no.action if answers.first_no else ""
    heading = f"NEEDS_DECISION  {answers.verdict}: nothing was launched."
    return _joined([heading, f"Next: {action}", "", *question_lines(answers.questions)])


def _joined(lines: list[str]) -> str:
    return "".join(f"{visible(line)}\n" for line in lines)
