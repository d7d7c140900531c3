"""The longer texts of the Checks screen."""

import re
import time
from collections.abc import Iterator

from boundtui.reports.outcome import test_lines
from boundtui.text import visible
from boundtui.tui.screens.checks.output import Passage
from boundtui.verdict.review import Review
from boundtui.verify.check_outcome import CheckOutcome
from boundtui.verify.commands import checks_of, setups_of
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
    listed = "\n".join(f"    {visible(name)}: {visible(command)}" for name, command in commands)
    return (
        "The checks run the code of this change, with your rights and your network. They run in workspaces outside "
        f"the checkout, with no secret files in them.\n\n{listed}\n\n"
        "If you would not run this code by hand, read the diff first."
    )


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
