"""What the receipts show: the outcome, and the reason for it in sentences. Nothing else decides either."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from boundtui.sets.bounds import WRITABLE
from boundtui.text import count, some
from boundtui.verdict.review import Review
from boundtui.verify.receipts import SUBJECTS, Proof, Receipt, Subject
from boundtui.verify.subjects import checks_of, paths_no_tree_covers

Outcome = Literal["DELIVERED", "NEEDS_DECISION", "INCOMPLETE"]
Kind = Literal["self_scoring", "regression", "failing", "unproved", "fixed", "already_green", "green"]
_WORST_FIRST: tuple[Kind, ...] = (
    "self_scoring", "regression", "failing", "unproved", "fixed", "green", "already_green",
)  # fmt: skip
_READ_THE_TRANSCRIPT = "Read its transcript, and run again."
_WHERE: dict[Subject, str] = {"base": "at the base", "delivered": "as delivered", "bounded": "within the bounds"}


class TestChange(NamedTuple):
    test: str
    change: Literal["self-scored", "broke", "vanished", "became skipped", "fails unnoticed", "fixed"]


@dataclass(frozen=True)
class CheckOutcome:
    """One check, across the three subjects."""

    check: str
    kind: Kind
    sentence: str
    regression: bool = False
    tests: tuple[TestChange, ...] = ()


@dataclass(frozen=True)
class AgentEnding:
    """How an agent's run ended, where that bears on the outcome."""

    question: str = ""
    stopped: str = ""  # a sentence, when the agent was cut short
    exit_code: int = 0


@dataclass(frozen=True)
class Verification:
    outcome: Outcome
    summary: str
    next_action: str
    readings: tuple[CheckOutcome, ...]  # worst first
    proof: Proof | None
    stale: bool  # the receipts describe other trees or other sets, and count for nothing
    review: Review = field(repr=False)

    @property
    def self_scoring(self) -> bool:
        return not self.stale and any(reading.kind == "self_scoring" for reading in self.readings)

    @property
    def doubtful(self) -> bool:
        """Some test vanished, was skipped or fails, whatever the exit codes say."""
        return any(one.change != "fixed" for reading in self.readings for one in reading.tests)

    @property
    def receipts(self) -> tuple[Receipt, ...]:
        return self.proof.receipts if self.proof else ()


def conclude(
    review: Review, proof: Proof | None, *, stale: bool = False, ending: AgentEnding | None = None
) -> Verification:
    checks = checks_of(review)
    found = [_read(review, proof, name) for name in checks] if proof and not stale else []
    readings = tuple(sorted(found, key=lambda reading: _WORST_FIRST.index(reading.kind)))
    outcome, summary, action = _decide(review, proof, stale, readings, ending or AgentEnding())
    return Verification(outcome, summary, action, readings, proof, stale, review)


def _decide(
    review: Review, proof: Proof | None, stale: bool, readings: tuple[CheckOutcome, ...], ending: AgentEnding
) -> tuple[Outcome, str, str]:
    worst = readings[0] if readings else None
    told = worst.sentence if worst else "The receipts are stale: they describe an older tree." if stale else ""
    if not review.ok:
        summary = told if worst and worst.kind == "self_scoring" else f"{review.verdict}: {review.summary} {told}"
        return "NEEDS_DECISION", summary.strip(), review.next_action
    if ending.question:
        return (
            "NEEDS_DECISION",
            f"The agent asks: {ending.question}",
            "Answer it in the sets or the goal, and run again.",
        )
    if ending.stopped:
        return "INCOMPLETE", ending.stopped, "Review the partial work, or run again."
    if not checks_of(review):
        return (
            "NEEDS_DECISION",
            "The change stayed in bounds, but the sets declare no checks, so nothing shows that it works.",
            'Judge the diff yourself, and declare "checks" next time, such as {"tests": "pytest -q"}.',
        )
    if proof is None or worst is None:
        return "INCOMPLETE", told or "The checks have not run on this tree.", "Run the checks on the tree as it is now."
    if proof.cancelled:
        return "INCOMPLETE", "The checks were cancelled before they had all run.", "Run them again."
    if worst.kind == "unproved":
        return "INCOMPLETE", told, "Mend that, and run the checks again."
    if worst.kind in ("self_scoring", "regression", "failing"):
        if ending.exit_code:
            return "INCOMPLETE", f"The agent failed with exit {ending.exit_code}. {told}", _READ_THE_TRANSCRIPT
        return "INCOMPLETE", told, "Read the failing check's output, and fix the code."
    if unheld := paths_no_tree_covers(review):
        return (
            "INCOMPLETE",
            f"The checks pass, but no workspace could hold the change as it stands in {some(unheld)}.",
            "Make the files, the index and any submodule agree, and run the checks again.",
        )
    if ending.exit_code and worst.kind != "fixed":
        return (
            "INCOMPLETE",
            f"The agent failed with exit {ending.exit_code}, and no check shows that it had done its work.",
            _READ_THE_TRANSCRIPT,
        )
    summary = told if review.changes else f"Nothing changed at all. {told}"
    odd = [one for reading in readings for one in reading.tests if one.change != "fixed"]
    if odd:
        return "DELIVERED", f"Green, but {_tests_in_words(odd)}. {summary}", "Find out why, before you trust the pass."
    if worst.kind == "already_green":
        return "DELIVERED", summary, "Review the diff: no check shows that it does what the ticket asks."
    return "DELIVERED", summary, "Review the diff, and merge it."


def _read(review: Review, proof: Proof, name: str) -> CheckOutcome:
    base, delivered, bounded = (proof.receipt(name, subject) for subject in SUBJECTS)
    tests = tuple(_test_changes(base, delivered, bounded))
    was_green = bool(base and base.passed)
    regression = was_green and any(receipt and receipt.failed for receipt in (delivered, bounded))

    def reading(kind: Kind, sentence: str) -> CheckOutcome:
        return CheckOutcome(name, kind, f'"{name}" {sentence}', regression, tests)

    if delivered and bounded and delivered.passed and bounded.failed:
        said = f"is green as delivered and {_red(bounded)} with {_put_back(review)}, so the patch scored itself."
        return reading("self_scoring", said + " It was green at the base: a regression, hidden." * regression)
    if delivered and delivered.failed:
        red = f"{_red(delivered)} as delivered" + ", though green within the bounds" * bool(bounded and bounded.passed)
        if was_green:
            return reading("regression", f"was green at the base and is {red}: a regression.")
        return reading("failing", f"is still {red}." if base and base.failed else f"is {red}.")
    for subject, receipt in zip(SUBJECTS[1:], (delivered, bounded), strict=True):
        if not receipt or not (receipt.passed or receipt.failed):
            return reading("unproved", f"has no result {_WHERE[subject]}. {_why_none(proof, subject, receipt)}")
    green = "green as delivered" + " and within the bounds" * (proof.trees["bounded"] != proof.trees["delivered"])
    if was_green:
        return reading("already_green", f"is {green}, but was green before any change, so it shows no fix.")
    if base and base.failed:
        return reading("fixed", f"was {_red(base)} at the base and is {green}.")
    return reading("green", f"is {green}; it has no result at the base. {_why_none(proof, 'base', base)}")


def _red(receipt: Receipt) -> str:
    if receipt.status == "timeout":
        return "red (out of time)"
    return "red (command not found)" if receipt.exit_code == 127 else "red"


def _put_back(review: Review) -> str:
    undone = [change for change in review.changes if change.leak or change.set not in WRITABLE]
    tests = sum(change.scoring for change in undone)
    if not tests:
        return (
            f"{undone[0].path if len(undone) == 1 else count(len(undone), 'change') + ' outside the write set'} undone"
        )
    others = f" and {count(len(undone) - tests, 'other change')} undone" if len(undone) > tests else ""
    return f"the frozen {'test' if tests == 1 else 'tests'} put back{others}"


def _why_none(proof: Proof, subject: Subject, receipt: Receipt | None) -> str:
    if receipt:
        return f"Its receipt is void. {receipt.void}" if receipt.status == "void" else "It was cancelled."
    setup = next((one for one in proof.setups if one.tree == proof.trees[subject] and not one.passed), None)
    if setup is None or setup.status == "cancelled":
        return "It was cancelled."
    how = "ran out of time" if setup.status == "timeout" else f"failed with exit {setup.exit_code}"
    return f"The setup is void. {setup.void}" if setup.void else f"The setup {how}."


def _test_changes(before: Receipt | None, run: Receipt | None, within: Receipt | None) -> Iterator[TestChange]:
    if not run or not (run.passed or run.failed) or (run.tests is None and not run.passed):
        return
    base, delivered, bounded = (one.tests or {} if one and not one.void else {} for one in (before, run, within))
    for test in sorted({*base, *delivered, *bounded}):
        was, now = base.get(test), delivered.get(test)
        if was and now is None:
            # A module that could not be imported is listed as one failed test, until it can be.
            module = test.rpartition("::")[2]
            if was != "failed" or not any(other.startswith((f"{module}::", f"{module}.")) for other in delivered):
                yield TestChange(test, "vanished")
        elif now == "skipped" and was in ("passed", "failed"):
            yield TestChange(test, "became skipped")
        elif now == "passed" and bounded.get(test) == "failed":
            yield TestChange(test, "self-scored")
        elif now == "failed" and run.passed:
            yield TestChange(test, "fails unnoticed")
        elif (was, now) == ("passed", "failed"):
            yield TestChange(test, "broke")
        elif (was, now) == ("failed", "passed"):
            yield TestChange(test, "fixed")


def _tests_in_words(changes: list[TestChange]) -> str:
    return some([f"{one.test} {one.change}" for one in changes])
