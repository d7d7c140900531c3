"""The prompt that an agent is given."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from boundtui.findings.model import Finding
from boundtui.run.agent_output import QUESTION_MARKER
from boundtui.session.brief import brief
from boundtui.sets.model import Sets
from boundtui.text import fenced
from boundtui.verify.outcome import Verification
from boundtui.verify.receipts import Proof, Receipt
from boundtui.workspace.output import ClippedOutput

_OUTPUT_BYTES = 16 * 1024  # of each stream: a prompt is paid for by the word
_MOST_FINDINGS = 20


def prompt(
    sets: Sets,
    *,
    consumers: Mapping[str, Sequence[str]],
    question_file: Path,
    feedback: str,
    attempt: int,
    last: Verification | None,
) -> str:
    """The brief, any feedback on an earlier round, and after a failed attempt, what the checks really printed."""
    paragraphs = [
        brief(sets, consumers).rstrip("\n"),
        "This folder holds only the files that you may read. The checks are run afterwards, on the whole repository. "
        f"If you need a person's decision, write your question to {question_file} (it is $BOUNDTUI_ASK), and stop. "
        f"If you cannot write there, start a line of your reply with the word {QUESTION_MARKER} and a colon, "
        "and ask it on that line.",
    ]
    if feedback:
        paragraphs += ["Your work so far is in place, and has been reviewed.", feedback.rstrip("\n")]
    if last:
        paragraphs.append(f"# Attempt {attempt} of {sets.budget.attempts}")
        paragraphs.append(f"Your changes so far are still in place, and are not enough. {last.summary}")
        paragraphs += _describe_findings(last.review.unsigned_high_findings)
    if last and last.proof:
        paragraphs += describe_failures(last.proof)
    return "\n\n".join(paragraphs) + "\n"


def _describe_findings(findings: Sequence[Finding]) -> Iterator[str]:
    if findings:
        yield "## High findings: these look like a weakened check, not a fix. Undo them, or say why they are right."
        yield "\n".join(f"- {one.path}:{one.line}: {one.message}" for one in findings[:_MOST_FINDINGS])


def describe_failures(proof: Proof) -> Iterator[str]:
    """A heading and the output for each check that failed."""
    for receipt in _failures(proof):
        yield from _describe_failure(receipt)


def _failures(proof: Proof) -> list[Receipt]:
    """The commands that did not pass on the agent's work, once for each tree."""
    trees = (proof.trees["delivered"], proof.trees["bounded"])
    failures = {}
    for receipt in (*proof.setups, *proof.receipts):
        if receipt.tree in trees and not receipt.passed:
            failures[receipt.check, receipt.tree] = receipt
    return list(failures.values())


def _describe_failure(receipt: Receipt) -> Iterator[str]:
    how = "ran out of time" if receipt.status == "timeout" else f"ended with exit {receipt.exit_code}"
    yield f"## {receipt.check}: `{receipt.command}` {how}. {receipt.void}".rstrip()
    for stream, text in (("stdout", receipt.stdout), ("stderr", receipt.stderr)):
        if text.strip():
            output = ClippedOutput(_OUTPUT_BYTES)
            output.add(text.replace(f"{receipt.workspace}/", "").replace("\0", "").encode())
            yield f"Its {stream}:\n\n{fenced(output.text().rstrip())}"
