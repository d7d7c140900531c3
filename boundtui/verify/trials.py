"""The extra runs: checks on trees that lie between the base and the change, within a budget."""

import time
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from threading import Event

from boundtui.repo.objects import TreeEntry
from boundtui.repo.writing import write_tree
from boundtui.text import count
from boundtui.verify.receipts import Receipt, flaky_checks
from boundtui.verify.reuse import KnownResults
from boundtui.verify.runner import CheckRunner, IsLast, TimeLimit, VerifyStep
from boundtui.verify.subjects import Subjects

Edits = Mapping[str, TreeEntry | None]

_GO_ON = "Verify again to go on from there."
# Undoing a hunk can make a loop endless, and that must not cost the whole budget.
_TIMES_THE_SLOWEST = 10
_LEAST_SECONDS = 60.0


class Trials:
    """Answers questions about trees. It runs only what is not known yet, and nothing once the budget is spent."""

    def __init__(
        self,
        runner: CheckRunner,
        known: KnownResults,
        subjects: Subjects,
        receipts: Sequence[Receipt],
        cancel: Event,
        *,
        most_runs: int,
        seconds: float,
        seconds_each: float,
    ) -> None:
        """`receipts` are those of the three subjects. `seconds` is for all the runs together."""
        self._runner = runner
        self._known = known
        self._subjects = subjects
        self._subject_receipts = receipts
        self._cancel = cancel
        self._most_runs = most_runs
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds
        slowest = max((receipt.seconds for receipt in (*receipts, *runner.setup_receipts)), default=0)
        self._seconds_each = min(seconds_each, max(_LEAST_SECONDS, _TIMES_THE_SLOWEST * slowest))
        self._runs = 0
        self.was_cut_short = False
        self.receipts: list[Receipt] = []

    def receipts_of(self, subject: str) -> dict[str, Receipt]:
        return {receipt.check: receipt for receipt in self._subject_receipts if receipt.subject == subject}

    @property
    def checks(self) -> Collection[str]:
        return self._runner.checks

    @property
    def flaky(self) -> set[str]:
        return flaky_checks([*self._subject_receipts, *self.receipts])

    @property
    def green_checks(self) -> set[str]:
        """Those that pass as delivered. Only these can show that something is needed."""
        return {check for check, receipt in self.receipts_of("delivered").items() if receipt.passed} - self.flaky

    @property
    def all_are_green(self) -> bool:
        return self.green_checks == self._runner.checks.keys()

    @property
    def note(self) -> str:
        """Why some questions are open. Empty if none is."""
        if not self.was_cut_short:
            return ""
        if self._cancel.is_set():
            return "The extra runs were cancelled. What they did not reach is unknown."
        if self._runs >= self._most_runs:
            return f"The budget of {count(self._most_runs, 'extra run')} is spent, so the rest is unknown. {_GO_ON}"
        return f"The extra runs spent their {self._seconds / 60:g} min, so the rest is unknown. {_GO_ON}"

    def delivered_with(self, edits: Edits) -> str:
        return self._tree_with(self._subjects.trees["delivered"], edits)

    def base_with(self, edits: Edits) -> str:
        return self._tree_with(self._subjects.trees["base"], edits)

    def run(self, tree: str, purpose: str, is_last: IsLast, *, again: bool = False) -> dict[str, Receipt]:
        """The receipts by check. Some or all are missing if the budget ran out."""
        receipts = self._known.find(tree, is_last, second=again)
        if receipts is None:
            receipts = self._run_now(tree, f"{purpose}, again" if again else purpose, is_last)
            self._known.add(receipts)
        recorded = {receipt.started for receipt in (*self._subject_receipts, *self.receipts)}
        for receipt in receipts:
            if receipt.started not in recorded:
                purpose_then = receipt.purpose or purpose
                self.receipts.append(replace(receipt, subject="trial", purpose=purpose_then, same_as=None))
        return {receipt.check: receipt for receipt in receipts}

    def stays_green(self, tree: str, purpose: str, *, would_accuse: bool = False) -> bool | None:
        """Whether the checks that pass as delivered pass on a tree too. None if that cannot be told.

        A failure that `would_accuse` counts only if it happens twice.
        """
        checks = self.green_checks
        if not checks:
            return None
        last = [check for check in self._runner.checks if check in checks][-1]

        def is_last(receipt: Receipt) -> bool:
            return receipt.check == last or (receipt.failed and receipt.check in checks)

        receipts = self.run(tree, purpose, is_last)
        if red := [check for check, receipt in receipts.items() if receipt.failed and check in checks]:
            return None if would_accuse and not self.fail_again(tree, purpose, [receipts[red[0]]]) else False
        passed = {check for check, receipt in receipts.items() if receipt.passed}
        return True if passed >= checks else None

    def fail_again(self, tree: str, purpose: str, failures: Collection[Receipt]) -> set[str]:
        """The checks of these failures that fail a second time. One that ran out of time is not made to wait again."""
        confirmed = {receipt.check for receipt in failures if receipt.status == "timeout"}
        if doubted := [receipt.check for receipt in failures if receipt.check not in confirmed]:
            receipts = self.run(tree, purpose, lambda receipt: receipt.check == doubted[-1], again=True)
            confirmed.update(check for check in doubted if check in receipts and receipts[check].failed)
        return confirmed

    def _run_now(self, tree: str, purpose: str, is_last: IsLast) -> list[Receipt]:
        if self._cancel.is_set() or self._runs >= self._most_runs or time.monotonic() >= self._deadline:
            self.was_cut_short = True
            return []
        step = VerifyStep("trial", done=self._runs, total=self._most_runs, purpose=purpose)
        self._runs += 1
        receipts = self._runner.run(tree, step, is_last, TimeLimit(self._seconds_each, self._deadline))
        if self._cancel.is_set() or any(receipt.status == "cancelled" for receipt in receipts):
            self.was_cut_short = True
        return receipts

    def _tree_with(self, tree: str, edits: Edits) -> str:
        return write_tree(self._subjects.objects, tree, edits) if edits else tree
