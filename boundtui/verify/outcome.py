"""The outcome of a verification or a run: DELIVERED, NEEDS_DECISION or INCOMPLETE. Nothing else decides it."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from boundtui.text import count, some
from boundtui.verdict.findings import with_findings
from boundtui.verdict.review import Review
from boundtui.verify.changed_tests import TestChange
from boundtui.verify.check_outcome import CheckOutcome, check_outcomes
from boundtui.verify.commands import checks_of, suggested_check, virtualenv_advice
from boundtui.verify.evidence import Evidence
from boundtui.verify.explanations import LeakRole, describe_hunks, leak_roles
from boundtui.verify.receipts import Proof, Receipt
from boundtui.verify.subjects import paths_no_tree_covers

Outcome = Literal["DELIVERED", "NEEDS_DECISION", "INCOMPLETE"]

_STALE = "The receipts are stale: they describe an older tree."
_RUN_THE_CHECKS = "Run the checks on the tree as it is now."
_READ_ALTERED_TESTS = "Read the rewritten tests, and decide whether the ticket asks for that."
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
    review: Review = field(repr=False)  # with its findings
    evidence: Evidence = field(default_factory=Evidence)  # all unknown without a current proof
    leaks: tuple[LeakRole, ...] = ()

    @property
    def self_scoring(self) -> bool:
        return not self.stale and any(check.kind == "self_scoring" for check in self.checks)

    @property
    def doubtful(self) -> bool:
        """Whether there is a high finding, or some test vanished, was skipped or fails, whatever the exit codes say."""
        return bool(self.review.unsigned_high_findings or _doubtful_tests(self.checks))

    @cached_property
    def known_roles(self) -> dict[str, LeakRole]:
        """By path, for the leaks whose role the runs showed."""
        return {leak.path: leak for leak in self.leaks if leak.role != "unknown"}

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
    review = with_findings(review)
    checks: tuple[CheckOutcome, ...] = ()
    evidence = Evidence()
    if proof and not stale:
        checks = check_outcomes(review, proof)
        evidence = proof.evidence or evidence
    decision = _decide(review, proof, checks, ending or AgentEnding(), stale=stale)
    return Verification(
        outcome=decision.outcome,
        summary=decision.summary,
        next_action=decision.next_action,
        checks=checks,
        proof=proof,
        stale=stale,
        review=review,
        evidence=evidence,
        leaks=tuple(leak_roles(review, evidence) if checks_of(review) else ()),
    )


def _decide(
    review: Review, proof: Proof | None, checks: Sequence[CheckOutcome], ending: AgentEnding, *, stale: bool
) -> _Decision:
    """The first reason against the work decides. The checks count only when there is none here."""
    if not review.passed:
        summary = _verdict_summary(review, checks, stale=stale)
        return _Decision("NEEDS_DECISION", summary, _verdict_action(review, proof, checks))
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
            f'{_how_to_give_a_check(review)} Declare "checks" next time.',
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
    return _decide_by_checks(review, proof, checks, ending.exit_code)


def _decide_by_checks(review: Review, proof: Proof, checks: Sequence[CheckOutcome], agent_exit_code: int) -> _Decision:
    """For work that is in bounds and has current receipts. The worst check speaks for all."""
    worst = checks[0]
    agent_failed = f"The agent failed with exit {agent_exit_code}"
    if worst.kind == "unproved":
        return _Decision("INCOMPLETE", worst.sentence, "Fix that, and run the checks again.")
    if worst.kind == "alters_tests":
        return _Decision("NEEDS_DECISION", worst.sentence, _READ_ALTERED_TESTS)
    if not worst.is_green:
        if agent_exit_code:
            return _Decision("INCOMPLETE", f"{agent_failed}. {worst.sentence}", _READ_THE_TRANSCRIPT)
        return _Decision("INCOMPLETE", worst.sentence, _action_on_check(review, worst))
    if uncovered := paths_no_tree_covers(review):
        return _Decision(
            "INCOMPLETE",
            f"The checks pass, but no workspace could hold the change as it stands in {some(uncovered)}.",
            "Make the files, the index and any submodule agree, and run the checks again.",
        )
    if agent_exit_code and not any(check.shows_a_fix for check in checks):
        summary = f"{agent_failed}, and no check shows that it had done its work."
        return _Decision("INCOMPLETE", summary, _READ_THE_TRANSCRIPT)
    if not review.work:
        summary = "Nothing changed at all, so there is nothing to deliver."
        return _Decision("INCOMPLETE", summary, "Make the change, and run the checks again.")
    return _delivered(review, proof, checks)


def _action_on_check(review: Review, check: CheckOutcome) -> str:
    """For one that is not green."""
    if check.kind == "flaky":
        return "Make the check give the same result each time, and run it again."
    if check.kind == "self_scoring":
        return "Put the tests back as they were, and fix the code."
    if check.kind == "alters_tests":
        return _READ_ALTERED_TESTS
    if check.kind == "needs_leak":
        return "Read what it needs, and run the checks again if that is unknown."
    if check.kind == "failing" and (advice := virtualenv_advice(review)):
        return f"{advice} If the check still fails, read its output."
    return "Read the failing check's output, and fix the code."


def _delivered(review: Review, proof: Proof, checks: Sequence[CheckOutcome]) -> _Decision:
    """DELIVERED, with whatever should make a reader look twice. The check that shows most speaks for all."""
    best = checks[0]
    summary = best.sentence
    if signed := [change.path for change in review.signed_off]:
        summary += f" That counts what is signed off: {some(signed)}."
    next_action = "Review the diff, and merge it."
    if best.kind == "already_green":
        next_action = "Review the diff: no check shows that it does what the ticket asks."
    if proof.evidence and any(hunk.noticed is False for hunk in proof.evidence.hunks):
        summary += f" {describe_hunks(proof.evidence)}"
        next_action = "Review the diff, and above all the hunks that no check notices."
    if doubtful := _doubtful_tests(checks):
        tests = some([f"{test} {change}" for test, change in doubtful])
        summary = f"Green, but {tests}. {summary}"
        next_action = "Find out why, before you trust the pass."
    if high := review.unsigned_high_findings:
        first = high[0]
        summary = f"{count(len(high), 'high finding')}: {first.path}:{first.line}: {first.message} {summary}"
        next_action = "Read the high findings before you trust a green check."
    return _Decision("DELIVERED", summary, next_action)


def _verdict_summary(review: Review, checks: Sequence[CheckOutcome], *, stale: bool) -> str:
    """The summary for a failing verdict. Proof of self-scoring says more than the verdict, and replaces it."""
    if checks and checks[0].kind == "self_scoring":
        return checks[0].sentence
    if checks and not review.trusted:
        if not review.work:
            return f"Nothing changed. For the work on a branch, give --base. {checks[0].sentence}"
        return f"{checks[0].sentence} No ticket bounds this change."
    if checks and review.verdict == "D_LEAK":  # its own summary doubts what the checks have now shown
        return f"D_LEAK: {count(len(review.unsigned_leaks), 'leak')}. {checks[0].sentence}"
    summary = f"{review.verdict}: {review.summary}"
    if checks:
        summary += f" {checks[0].sentence}"
    elif stale:
        summary += f" {_STALE}"
    return summary.strip()


def _verdict_action(review: Review, proof: Proof | None, checks: Sequence[CheckOutcome]) -> str:
    """With no ticket the verdict only says to declare one, which is no help with the change at hand."""
    if review.trusted:
        return review.next_action
    if not checks_of(review):
        return f"{review.next_action} {_how_to_give_a_check(review)}"
    if not checks:
        return review.next_action
    if proof and proof.missing_tests:
        return " ".join(f"{sentence} {remedy}" for sentence, remedy in proof.missing_tests)
    if checks[0].is_green or checks[0].kind == "needs_leak":
        return "Judge the diff yourself: only work inside declared sets is DELIVERED."
    return _action_on_check(review, checks[0])


def _how_to_give_a_check(review: Review) -> str:
    command = shlex.quote(suggested_check(review) or "COMMAND")
    return f"To test this change, give `verify` a check: --check {command}."


def _doubtful_tests(checks: Sequence[CheckOutcome]) -> list[TestChange]:
    doubtful = []
    for check in checks:
        doubtful += [test for test in check.tests if test.change != "fixed"]
    return doubtful
