"""What one check's receipts show, taken together across the three subjects."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from boundtui.text import count, some
from boundtui.verdict.review import Change, Review
from boundtui.verify.changed_tests import TestChange, changed_tests
from boundtui.verify.commands import checks_of
from boundtui.verify.evidence import Evidence, OldTests
from boundtui.verify.explanations import describe_new_tests, name_failures
from boundtui.verify.file_kinds import kind_by_path
from boundtui.verify.leaks import bounded_changes
from boundtui.verify.receipts import Proof, Receipt, Subject

# Worst first.
CheckKind = Literal[
    "self_scoring",  # passes as delivered, and fails with the base's tests, their data and the runner
    "regression",  # passed at the base, and fails as delivered
    "failing",  # fails as delivered, and did not pass at the base
    "flaky",  # both passed and failed on one tree
    "alters_tests",  # as self_scoring, but the old tests passed at the base and the new ones do not
    "needs_leak",  # passes as delivered and fails within the bounds, and tests are not known to be why
    "unproved",  # has no result as delivered, or none within the bounds
    "fixed",  # passes, and failed at the base
    "proved",  # passes, and fails on the base with the change's tests
    "green",  # passes, and has no result at the base
    "already_green",  # passes, and passed at the base
]
_WHERE: dict[Subject, str] = {"delivered": "as delivered", "bounded": "within the bounds"}
_COMMAND_NOT_FOUND = 127


@dataclass(frozen=True)
class CheckOutcome:
    """One check, across the three subjects."""

    check: str
    kind: CheckKind
    sentence: str
    regression: bool = False  # it passed at the base, and fails as delivered or only passes by scoring itself
    tests: tuple[TestChange, ...] = ()

    @property
    def is_green(self) -> bool:
        """Whether it passes both as delivered and within the bounds."""
        return self.kind in ("fixed", "proved", "green", "already_green")

    @property
    def shows_a_fix(self) -> bool:
        return self.kind in ("fixed", "proved")


def check_outcomes(review: Review, proof: Proof) -> tuple[CheckOutcome, ...]:
    """One for each declared check, worst first."""
    outcomes = [_CheckReceipts(review, proof, check).outcome() for check in checks_of(review)]
    return tuple(sorted(outcomes, key=lambda outcome: get_args(CheckKind).index(outcome.kind)))


class _CheckReceipts:
    """One check's receipts, any of which may be missing."""

    def __init__(self, review: Review, proof: Proof, check: str) -> None:
        self._review = review
        self._proof = proof
        self._check = check
        self._evidence = proof.evidence or Evidence()

    def outcome(self) -> CheckOutcome:
        kind, description = self._classify()
        tests = changed_tests(self._receipt("base"), self._receipt("delivered"), self._receipt("bounded"))
        if kind in ("alters_tests", "needs_leak", "flaky"):
            tests = [test for test in tests if test.change != "self-scored"]
        broke = self._failed("delivered") or (self._failed("bounded") and kind == "self_scoring")
        return CheckOutcome(
            check=self._check,
            kind=kind,
            sentence=f'"{self._check}" {description}',
            regression=self._passed("base") and broke and kind != "flaky",
            tests=tuple(tests),
        )

    def _classify(self) -> tuple[CheckKind, str]:
        """The kind, and what to say after the check's name."""
        if self._check in self._proof.flaky_checks:
            return "flaky", "is flaky: it both passed and failed on the same tree, so it shows nothing."
        if self._passed("delivered") and self._failed("bounded"):
            return self._red_only_in_bounds()
        if self._failed("delivered"):
            return self._failing()
        for subject, where in _WHERE.items():
            if not self._passed(subject):
                return "unproved", f"has no result {where}. {self._why_no_result(subject)}"
        return self._passing()

    def _red_only_in_bounds(self) -> tuple[CheckKind, str]:
        in_bounds = set(bounded_changes(self._review))
        undone = [change for change in self._review.changes if change not in in_bounds]
        facts = f"is green as delivered and {self._red('bounded')} with {self._describe_undone(undone)}"
        old_tests = self._evidence.old_tests.get(self._check)
        if old_tests is None and self._proof.evidence is None and all(map(self._is_test_or_runner, undone)):
            old_tests = OldTests(are_red=True)  # stored by a release that ran the three subjects and no more
        if old_tests is None:
            return "needs_leak", f"{facts}. Whether tests made the difference is unknown."
        if not old_tests.are_red:
            needed = [path for path, role in self._evidence.roles.items() if role == "needed"]
            what = some(needed) or "a change outside the write set"
            return "needs_leak", f"is green, but the fix needs {what}. The base's tests pass on it."
        if old_tests.were_green and not self._has_runner_changed(undone):
            return self._old_tests_altered(old_tests)
        description = f"{facts}, so the patch scored itself."
        if self._passed("base"):
            description += " It was green at the base: a regression, hidden."
        return "self_scoring", description

    def _old_tests_altered(self, old_tests: OldTests) -> tuple[CheckKind, str]:
        """A change of behaviour rewrites tests too. Its new tests fail on the base, where weakened ones pass."""
        failures = name_failures(old_tests.failing) if old_tests.failing else "they fail"
        description = f"is green, but the change alters what the old tests required: as they were, {failures}."
        new_tests = self._evidence.new_tests
        if new_tests.result in ("pass_on_base", "none"):
            return "self_scoring", f"{description} The tests now only ask less: none requires the new behaviour."
        return "alters_tests", f"{description} {describe_new_tests(new_tests)}"

    def _has_runner_changed(self, undone: Sequence[Change]) -> bool:
        scoring = [change for change in undone if self._evidence.roles.get(change.path) == "scoring"]
        return any(kind_by_path(self._review, change.path) == "runner" for change in scoring)

    def _is_test_or_runner(self, change: Change) -> bool:
        return kind_by_path(self._review, change.path) in ("test", "runner")

    def _describe_undone(self, undone: Sequence[Change]) -> str:
        """How the bounded tree differs from the delivered one."""
        if not undone:
            return "the base's inline tests put back"
        tests = sum(change.scoring or kind_by_path(self._review, change.path) == "test" for change in undone)
        others = len(undone) - tests
        if not tests:
            if others == 1:
                return f"{undone[0].path} undone"
            return f"{count(others, 'change')} outside the write set undone"
        description = "the frozen test put back" if tests == 1 else "the frozen tests put back"
        if others:
            description += f" and {count(others, 'other change')} undone"
        return description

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
        if self._failed("base"):
            return "fixed", f"was {self._red('base')} at the base and is {green}."
        new_tests = self._evidence.new_tests
        if new_tests.check == self._check:
            return "proved", f"is {green}. {describe_new_tests(new_tests)}"
        if self._passed("base") and new_tests.result == "unknown" and self._proof.evidence:
            return "already_green", f"is {green}, and was green before any change. {describe_new_tests(new_tests)}"
        if self._passed("base"):
            description = f"is {green}, but was green before any change, so it shows no fix."
            if new_tests.result == "pass_on_base":
                description += f" {describe_new_tests(new_tests)}"
            return "already_green", description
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
