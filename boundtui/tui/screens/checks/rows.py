"""The rows of the grid of receipts."""

from collections.abc import Sequence
from dataclasses import dataclass

from boundtui.tui.screens.checks.model import ChecksModel
from boundtui.verdict.review import Review
from boundtui.verify.check_outcome import CheckOutcome
from boundtui.verify.commands import checks_of, setups_of
from boundtui.verify.receipts import SUBJECTS, Proof, Receipt
from boundtui.verify.runner import SETUP, VerifyStep


@dataclass(frozen=True)
class ReceiptRow:
    """One check, or the setup, with its receipt on each subject."""

    name: str
    receipts: Sequence[Receipt | None]  # in the order of SUBJECTS
    running_column: int | None = None
    outcome: CheckOutcome | None = None
    is_setup: bool = False


def receipt_rows(checks: ChecksModel, review: Review) -> list[ReceiptRow]:
    """The setup, if there is one, and then each check: from the run under way, or else from the verification."""
    step = None
    receipts: Sequence[Receipt] = ()
    setups: Sequence[Receipt] = ()
    verification = checks.verification
    if progress := checks.progress:
        step = progress.step
        receipts = progress.receipts
        setups = progress.setups
    elif verification and verification.proof:
        receipts = verification.proof.receipts
        setups = _setup_of_each_subject(verification.proof)
    outcomes = {outcome.check: outcome for outcome in verification.checks} if verification else {}

    rows = []
    if setups_of(review):
        running = _column_of(step) if step and step.setup and step.check == SETUP else None
        rows.append(ReceiptRow(SETUP, _by_subject(setups, SETUP), running, is_setup=True))
    for name in checks_of(review):
        running = _column_of(step) if step and not step.setup and step.check == name else None
        rows.append(ReceiptRow(name, _by_subject(receipts, name), running, outcomes.get(name)))
    return rows


def _column_of(step: VerifyStep) -> int | None:
    """None for an extra run."""
    return SUBJECTS.index(step.subject) if step.subject in SUBJECTS else None


def _by_subject(receipts: Sequence[Receipt], check: str) -> list[Receipt | None]:
    found = {receipt.subject: receipt for receipt in receipts if receipt.check == check}
    return [found.get(subject) for subject in SUBJECTS]


def _setup_of_each_subject(proof: Proof) -> list[Receipt]:
    """A setup runs once for each tree, and two subjects can be the same tree."""
    setups: list[Receipt] = []
    for receipt in proof.setups:
        setups.extend(receipt.for_subject(subject) for subject in SUBJECTS if proof.trees[subject] == receipt.tree)
    return setups
