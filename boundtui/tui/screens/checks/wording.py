"""The words of the checks screen."""

import re
import time
from collections.abc import Iterator

from boundtui.reports.outcome import test_lines
from boundtui.text import visible
from boundtui.tui.screens.checks.output import Passage
from boundtui.verdict.review import Review
from boundtui.verify.outcome import CheckOutcome, Verification
from boundtui.verify.receipts import Receipt, Subject
from boundtui.verify.subjects import checks_of, setups_of

MEANINGS: dict[Subject, str] = {
    "base": "before the change",
    "delivered": "the change as it is",
    "bounded": "only the changes to writable files",
}
REMARKS = {
    "self_scoring": ("scored itself", "red"),
    "regression": ("a regression", "red"),
    "failing": ("still failing", "red"),
    "unproved": ("no result", "orange"),
    "fixed": ("fixed", "green"),
    "green": ("green", "green"),
    "already_green": ("was green before", "orange"),
}


def asking(review: Review) -> str:
    commands = [*(("setup", command) for command in setups_of(review)), *checks_of(review).items()]
    listed = "\n".join(f"    {visible(name)}: {visible(command)}" for name, command in commands)
    return (
        "The checks run the code of this change, with your rights and your network. They run in workspaces outside "
        f"the checkout, with no secret files in them.\n\n{listed}\n\n"
        "If you would not run this code by hand, read the diff first."
    )


def about(verified: Verification, reading: CheckOutcome | None, receipt: Receipt | None) -> Iterator[Passage]:
    if reading and reading.sentence not in verified.summary:
        yield Passage(reading.sentence, "strong")
    for line in test_lines(reading, 30) if reading else ():
        yield Passage(line, "good" if line.startswith("fixed") else "warning")
    if receipt is None:
        yield Passage("It did not run on this subject.", "muted")
    else:
        yield from of_receipt(receipt, verified.summary + (reading.sentence if reading else ""))
    for note in verified.proof.notes if verified.proof else ():
        yield Passage(f"Note: {note}", "muted")


def of_receipt(receipt: Receipt, told: str = "") -> Iterator[Passage]:
    if receipt.void and receipt.void not in told:
        yield Passage(f"Void. {receipt.void}", "warning")
    yield Passage(f"$ {receipt.command}", "accent")
    if receipt.stdout.strip():
        yield Passage(receipt.stdout.rstrip("\n"))
    if receipt.stderr.strip():
        yield from (Passage("stderr:", "muted"), Passage(receipt.stderr.rstrip("\n")))
    how = {"timeout": "out of time", "cancelled": "cancelled"}.get(receipt.status, f"exit {receipt.exit_code}")
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(receipt.started))
    yield Passage(f"\n{how} after {receipt.seconds:.1f} s, on tree {receipt.tree[:12]}, {when}", "muted")
    if receipt.same_as:
        yield Passage(f"This is the same tree as {receipt.same_as}, so it ran once.", "muted")


def of_transcript(text: str) -> Iterator[Passage]:
    parts = re.split(r"^(=== .*|--- the (?:prompt|agent's output))\n", text, flags=re.MULTILINE)
    for at, part in enumerate(parts):
        if at % 2:
            yield Passage(part[4:], "accent" if part.startswith("=") else "muted")
        elif part.strip():
            yield Passage(part.strip("\n"))
    if not text:
        yield Passage("The transcript is no longer in the state folder.", "muted")
