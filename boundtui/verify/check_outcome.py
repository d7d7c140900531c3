"""What one check's receipts show, taken together across the three subjects."""

from dataclasses import dataclass
from typing import Literal

from boundtui.text import count
from boundtui.verdict.review import Review
from boundtui.verify.changed_tests import TestChange, changed_tests
from boundtui.verify.receipts import Proof, Receipt, Subject
from boundtui.verify.subjects import checks_of, is_in_bounded

CheckKind = Literal["self_scoring", "regression", "failing", "unproved", "fixed", "green", "already_green"]
_WORST_FIRST: tuple[CheckKind, ...] = (
    "self_scoring",  # passes as delivered, and fails within the bounds
    "regression",  # passed at the base, and fails as delivered
    "failing",  # fails as delivered, and did not pass at the base
    "unproved",  # has no result as delivered, or none within the bounds
    "fixed",  # passes, and failed at the base
    "green",  # passes, and has no result at the base
    "already_green",  # passes, and passed at the base
)
_WHERE: dict[Subject, str] = {"delivered": "as delivered", "bounded": "within the bounds"}
_COMMAND_NOT_FOUND = 127


@dataclass(frozen=True)
class CheckOutcome:
    """One check, across the three subjects."""

    check: str
    kind: CheckKind
    sentence: str
    regression: bool = False  # it passed at the base, and fails on either of the other subjects
    tests: tuple[TestChange, ...] = ()

    @property
    def is_green(self) -> bool:
        """Whether it passes both as delivered and within the bounds."""
        return self.kind in ("fixed", "green", "already_green")


def check_outcomes(review: Review, proof: Proof) -> tuple[CheckOutcome, ...]:
    """One for each declared check, worst first."""
    outcomes = [_CheckReceipts(review, proof, check).outcome() for check in checks_of(review)]
    return tuple(sorted(outcomes, key=lambda outcome: _WORST_FIRST.index(outcome.kind)))


class _CheckReceipts:
    """One check's receipts, any of which may be missing."""

    def __init__(self, review: Review, proof: Proof, check: str) -> None:
        self._review = review
        self._proof = proof
        self._check = check

    def outcome(self) -> CheckOutcome:
        kind, description = self._classify()
        tests = changed_tests(self._receipt("base"), self._receipt("delivered"), self._receipt("bounded"))
        return CheckOutcome(
            check=self._check,
            kind=kind,
            sentence=f'"{self._check}" {description}',
            regression=self._passed("base") and (self._failed("delivered") or self._failed("bounded")),
            tests=tuple(tests),
        )

    def _classify(self) -> tuple[CheckKind, str]:
        """The kind, and what to say after the check's name."""
        if self._passed("delivered") and self._failed("bounded"):
            return self._self_scoring()
        if self._failed("delivered"):
            return self._failing()
        for subject, where in _WHERE.items():
            if not self._passed(subject):
                return "unproved", f"has no result {where}. {self._why_no_result(subject)}"
        return self._passing()

    def _self_scoring(self) -> tuple[CheckKind, str]:
        undone = _describe_undone_changes(self._review)
        description = f"is green as delivered and {self._red('bounded')} with {undone}, so the patch scored itself."
        if self._passed("base"):
            description += " It was green at the base: a regression, hidden."
        return "self_scoring", description

    def _failing(self) -> tuple[CheckKind, str]:
        red = f"{self._red('delivered')} as delivered"
        if self._passed("bounded"):
            red += ", though green within the bounds"
        if self._passed("base"):
            return "regression", f"was green at the base and is {red}: a regression."
        if self._failed("base"):
            return "failing", f"is still {red}."
        return "failing", f"is {red}."

    def _passing(self) -> tuple[CheckKind, str]:
        green = "green as delivered"
        if self._proof.trees["bounded"] != self._proof.trees["delivered"]:
            green += " and within the bounds"
        if self._passed("base"):
            return "already_green", f"is {green}, but was green before any change, so it shows no fix."
        if self._failed("base"):
            return "fixed", f"was {self._red('base')} at the base and is {green}."
        return "green", f"is {green}; it has no result at the base. {self._why_no_result('base')}"

    def _receipt(self, subject: Subject) -> Receipt | None:
        return self._proof.receipt(self._check, subject)

    def _passed(self, subject: Subject) -> bool:
        receipt = self._receipt(subject)
        return receipt is not None and receipt.passed

    def _failed(self, subject: Subject) -> bool:
        receipt = self._receipt(subject)
        return receipt is not None and receipt.failed

    def _red(self, subject: Subject) -> str:
        """The words for a failure."""
        receipt = self._receipt(subject)
        assert receipt is not None
        if receipt.status == "timeout":
            return "red (out of time)"
        if receipt.exit_code == _COMMAND_NOT_FOUND:
            return "red (command not found)"
        return "red"

    def _why_no_result(self, subject: Subject) -> str:
        receipt = self._receipt(subject)
        if receipt is None:
            return _why_not_run(self._proof, subject)
        if receipt.status == "void":
            return f"Its receipt is void. {receipt.void}"
        return "It was cancelled."


def _why_not_run(proof: Proof, subject: Subject) -> str:
    setup = next((setup for setup in proof.setups if setup.tree == proof.trees[subject] and not setup.passed), None)
    if setup is None or setup.status == "cancelled":
        return "It was cancelled."
    if setup.void:
        return f"The setup is void. {setup.void}"
    if setup.status == "timeout":
        return "The setup ran out of time."
    return f"The setup failed with exit {setup.exit_code}."


def _describe_undone_changes(review: Review) -> str:
    """How the bounded tree differs from the delivered one."""
    undone = [change for change in review.changes if not is_in_bounded(change)]
    tests = sum(change.scoring for change in undone)
    others = len(undone) - tests
    if not tests:
        if others == 1:
            return f"{undone[0].path} undone"
        return f"{count(others, 'change')} outside the write set undone"
    description = "the frozen test put back" if tests == 1 else "the frozen tests put back"
    if others:
        description += f" and {count(others, 'other change')} undone"
    return description
