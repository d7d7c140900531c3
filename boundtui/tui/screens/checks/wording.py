"""The longer texts of the Checks screen."""

import re
import time
from collections.abc import Iterator

from boundtui.reports.outcome import receipt_label, test_lines
from boundtui.text import visible
from boundtui.tui.screens.checks.output import Passage
from boundtui.verdict.review import Review
from boundtui.verify.check_outcome import CheckOutcome
from boundtui.verify.checks import MOST_EXTRA_RUNS
from boundtui.verify.commands import budget_seconds, checks_of, setups_of
from boundtui.verify.explanations import describe_hunks, describe_new_tests, test_names
from boundtui.verify.outcome import Verification
from boundtui.verify.receipts import Receipt, Subject

SUBJECT_MEANINGS: dict[Subject, str] = {
    "base": "before the change",
    "delivered": "the change as it is",
    "bounded": "only the changes to writable files",
}
_MOST_TESTS = 30
_TRANSCRIPT_HEADING = re.compile(r"^(=== .*|--- the (?:prompt|agent's output))\n", re.MULTILINE)


def consent_question(review: Review) -> str:
    commands = [("setup", command) for command in setups_of(review)]
    commands.extend(checks_of(review).items())
    minutes = budget_seconds(review) / 60
    listed = "\n".join(f"    {visible(name)}: {visible(command)}" for name, command in commands)
    return (
        "The checks run the code of this change, with your rights and your network. They run in workspaces outside "
        f"the checkout, with no secret files in them.\n\n{listed}\n\n"
        f"Up to {MOST_EXTRA_RUNS} extra runs, in {minutes:g} min, then show which changes matter.\n"
        "If you would not run this code by hand, read the diff first."
    )


def about_no_checks(review: Review) -> str:
    why = "The sets declare no checks" if review.sets else "With no sets there are no checks"
    return f"{why}, so give a command that runs the tests. Any suggestion comes from the base, not from the change."


def leads_with_evidence(verification: Verification) -> bool:
    """Where a check is red, its output says more."""
    worst = verification.checks[0]
    if not worst.is_green:
        return worst.kind in ("alters_tests", "needs_leak")
    evidence = verification.evidence
    return bool(verification.leaks or evidence.hunks or evidence.new_tests.result in ("fail_on_base", "pass_on_base"))


def of_evidence(verification: Verification) -> Iterator[Passage]:
    """What the extra runs showed, and then each of their receipts."""
    evidence = verification.evidence
    yield Passage(describe_new_tests(evidence.new_tests), "strong")
    for line in test_names(evidence, _MOST_TESTS):
        yield Passage(f"  {line}", "good" if line.startswith("fail on") else "warning")
    for leak in verification.leaks:
        yield Passage(f"{visible(leak.path)}: {leak.role}", "strong")
        yield Passage(f"  {leak.sentence}", "muted")
    if hunks := describe_hunks(evidence, _MOST_TESTS):
        yield Passage(hunks, "strong")
    if proof := verification.proof:
        for note in proof.notes:
            yield Passage(f"Note: {note}", "muted")
        for receipt in proof.trials:
            yield Passage(f"\n{receipt.check} on {receipt.purpose}: {receipt_label(receipt)}", "strong")
            yield from of_receipt(receipt)


def of_result(verification: Verification, outcome: CheckOutcome | None, receipt: Receipt | None) -> Iterator[Passage]:
    """What a check showed, then its receipt on one subject, then the notes on the whole verification."""
    already_said = verification.summary
    if outcome:
        if outcome.sentence not in already_said:
            yield Passage(outcome.sentence, "strong")
        already_said += outcome.sentence
        for line in test_lines(outcome, _MOST_TESTS):
            yield Passage(line, "good" if line.startswith("fixed") else "warning")
    if receipt is None:
        yield Passage("It did not run on this subject.", "muted")
    else:
        yield from of_receipt(receipt, already_said)
    if verification.proof:
        for note in verification.proof.notes:
            yield Passage(f"Note: {note}", "muted")


def of_receipt(receipt: Receipt, already_said: str = "") -> Iterator[Passage]:
    if receipt.void and receipt.void not in already_said:
        yield Passage(f"Void. {receipt.void}", "warning")
    yield Passage(f"$ {receipt.command}", "accent")
    if receipt.stdout.strip():
        yield Passage(receipt.stdout.rstrip("\n"))
    if receipt.stderr.strip():
        yield Passage("stderr:", "muted")
        yield Passage(receipt.stderr.rstrip("\n"))
    ending = {"timeout": "out of time", "cancelled": "cancelled"}.get(receipt.status, f"exit {receipt.exit_code}")
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(receipt.started))
    yield Passage(f"\n{ending} after {receipt.seconds:.1f} s, on tree {receipt.tree[:12]}, {when}", "muted")
    if receipt.same_as:
        yield Passage(f"This is the same tree as {receipt.same_as}, so it ran once.", "muted")


def of_transcript(text: str, question: str) -> Iterator[Passage]:
    """The agent's `question`, if it asked one, and then the transcript with its headings picked out."""
    if question:
        yield Passage(f"The agent asks: {question}\n", "warning")
    for index, part in enumerate(_TRANSCRIPT_HEADING.split(text)):
        if index % 2:  # the parts are text and heading in turn
            yield Passage(part[len("=== ") :], "accent" if part.startswith("=") else "muted")
        elif part.strip():
            yield Passage(part.strip("\n"))
    if not text:
        yield Passage("The transcript is no longer in the state folder.", "muted")
