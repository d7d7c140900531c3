"""The outcome of a verification or a run: DELIVERED, NEEDS_DECISION or INCOMPLETE. Nothing else decides it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from boundtui.text import some
from boundtui.verdict.review import Review
from boundtui.verify.changed_tests import TestChange
from boundtui.verify.check_outcome import CheckOutcome, check_outcomes
from boundtui.verify.receipts import Proof, Receipt
from boundtui.verify.subjects import checks_of, paths_no_tree_covers

Outcome = Literal["DELIVERED", "NEEDS_DECISION", "INCOMPLETE"]

_STALE = "The receipts are stale: they describe an older tree."
_RUN_THE_CHECKS = "Run the checks on the tree as it is now."
_READ_THE_TRANSCRIPT = "Read its transcript, and run again."


@dataclass(frozen=True)
class AgentEnding:
    """How an agent's run ended, where that bears on the outcome."""

    question: str = ""
    stopped: str = ""  # a sentence, when the agent was cut short
    exit_code: int = 0


@dataclass(frozen=True)
class Verification:
    """The outcome for a review, with the evidence for it."""

    outcome: Outcome
    summary: str
    next_action: str
    checks: tuple[CheckOutcome, ...]  # one for each check, worst first; none without a current proof
    proof: Proof | None
    stale: bool  # the receipts describe other trees or other sets, and count for nothing
    review: Review = field(repr=False)

    @property
    def self_scoring(self) -> bool:
        return not self.stale and any(check.kind == "self_scoring" for check in self.checks)

    @property
    def doubtful(self) -> bool:
        """Whether some test vanished, was skipped or fails, whatever the exit codes say."""
        return bool(_doubtful_tests(self.checks))

    @property
    def receipts(self) -> tuple[Receipt, ...]:
        return self.proof.receipts if self.proof else ()


class _Decision(NamedTuple):
    """An outcome, the reason for it, and what the user should do."""

    outcome: Outcome
    summary: str
    next_action: str


def conclude(
    review: Review, proof: Proof | None, *, stale: bool = False, ending: AgentEnding | None = None
) -> Verification:
    """Decide the outcome from the verdict, the receipts and, for a run, how the agent ended."""
    checks = check_outcomes(review, proof) if proof and not stale else ()
    decision = _decide(review, proof, checks, ending or AgentEnding(), stale=stale)
    return Verification(
        outcome=decision.outcome,
        summary=decision.summary,
        next_action=decision.next_action,
        checks=checks,
        proof=proof,
        stale=stale,
        review=review,
    )


def _decide(
    review: Review, proof: Proof | None, checks: Sequence[CheckOutcome], ending: AgentEnding, *, stale: bool
) -> _Decision:
    """The first reason against the work decides. The checks count only when there is none here."""
    if not review.passed:
        return _Decision("NEEDS_DECISION", _verdict_summary(review, checks, stale=stale), review.next_action)
    if ending.question:
        return _Decision(
            "NEEDS_DECISION", f"The agent asks: {ending.question}", "Answer it in the sets or the goal, and run again."
        )
    if ending.stopped:
        return _Decision("INCOMPLETE", ending.stopped, "Review the partial work, or run again.")
    if not checks_of(review):
        return _Decision(
            "NEEDS_DECISION",
            "The change stayed in bounds, but the sets declare no checks, so nothing shows that it works.",
            'Judge the diff yourself, and declare "checks" next time, such as {"tests": "pytest -q"}.',
        )
    if stale:
        return _Decision("INCOMPLETE", _STALE, _RUN_THE_CHECKS)
    if proof is None:
        return _Decision("INCOMPLETE", "The checks have not run on this tree.", _RUN_THE_CHECKS)
    if proof.cancelled:
        return _Decision("INCOMPLETE", "The checks were cancelled before they had all run.", "Run them again.")
    if proof.missing_tests:
        sentences, remedies = zip(*proof.missing_tests, strict=True)
        return _Decision("INCOMPLETE", " ".join(sentences), " ".join(remedies))
    return _decide_by_checks(review, checks, ending.exit_code)


def _decide_by_checks(review: Review, checks: Sequence[CheckOutcome], agent_exit_code: int) -> _Decision:
    """For work that is in bounds and has current receipts. The worst check speaks for all."""
    worst = checks[0]
    agent_failed = f"The agent failed with exit {agent_exit_code}"
    if worst.kind == "unproved":
        return _Decision("INCOMPLETE", worst.sentence, "Fix that, and run the checks again.")
    if not worst.is_green:
        if agent_exit_code:
            return _Decision("INCOMPLETE", f"{agent_failed}. {worst.sentence}", _READ_THE_TRANSCRIPT)
        return _Decision("INCOMPLETE", worst.sentence, "Read the failing check's output, and fix the code.")
    if uncovered := paths_no_tree_covers(review):
        return _Decision(
            "INCOMPLETE",
            f"The checks pass, but no workspace could hold the change as it stands in {some(uncovered)}.",
            "Make the files, the index and any submodule agree, and run the checks again.",
        )
    if agent_exit_code and worst.kind != "fixed":
        summary = f"{agent_failed}, and no check shows that it had done its work."
        return _Decision("INCOMPLETE", summary, _READ_THE_TRANSCRIPT)
    return _delivered(review, checks)


def _delivered(review: Review, checks: Sequence[CheckOutcome]) -> _Decision:
    """DELIVERED, with whatever should make a reader look twice."""
    worst = checks[0]
    summary = worst.sentence
    if not review.work:
        summary = f"Nothing changed at all. {summary}"
    if signed := [change.path for change in review.signed_off]:
        summary += f" That counts what is signed off: {some(signed)}."
    if doubtful := _doubtful_tests(checks):
        tests = some([f"{test} {change}" for test, change in doubtful])
        summary = f"Green, but {tests}. {summary}"
        next_action = "Find out why, before you trust the pass."
    elif worst.kind == "already_green":
        next_action = "Review the diff: no check shows that it does what the ticket asks."
    else:
        next_action = "Review the diff, and merge it."
    return _Decision("DELIVERED", summary, next_action)


def _verdict_summary(review: Review, checks: Sequence[CheckOutcome], *, stale: bool) -> str:
    """The summary for a failing verdict. Proof of self-scoring says more than the verdict, and replaces it."""
    if checks and checks[0].kind == "self_scoring":
        return checks[0].sentence
    summary = f"{review.verdict}: {review.summary}"
    if checks:
        summary += f" {checks[0].sentence}"
    elif stale:
        summary += f" {_STALE}"
    return summary.strip()


def _doubtful_tests(checks: Sequence[CheckOutcome]) -> list[TestChange]:
    doubtful = []
    for check in checks:
        doubtful += [test for test in check.tests if test.change != "fixed"]
    return doubtful
