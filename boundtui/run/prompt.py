"""What an agent is told: the brief, and after a failed attempt what the checks really printed."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from boundtui.session.brief import brief
from boundtui.sets.model import Sets
from boundtui.verify.outcome import Verification
from boundtui.workspace.process import ClippedOutput

_OUTPUT_BYTES = 16 * 1024  # of each stream: a prompt is paid for by the word


def prompt(
    sets: Sets, ask: Path, last: Verification | None, attempt: int, consumers: Mapping[str, Sequence[str]] | None = None
) -> str:
    parts = [
        brief(sets, consumers).rstrip("\n"),
        "This folder holds only the files that you may read. The checks are run afterwards, on the whole repository. "
        f"If you need a person's decision, write your question to {ask} (it is $BOUNDTUI_ASK), and stop.",
    ]
    if last:
        parts += [f"# Attempt {attempt} of {sets.budget.attempts}", *_feedback(last)]
    return "\n\n".join(parts) + "\n"


def _feedback(last: Verification) -> Iterator[str]:
    yield f"Your changes so far are still in place, and are not enough. {last.summary}"
    ran = (*last.proof.setups, *last.proof.receipts) if last.proof else ()
    trees = {last.proof.trees["delivered"], last.proof.trees["bounded"]} if last.proof else set()
    failures = {(one.check, one.tree): one for one in ran if one.tree in trees and not one.passed}
    for receipt in failures.values():
        how = "ran out of time" if receipt.status == "timeout" else f"ended with exit {receipt.exit_code}"
        yield f"## {receipt.check}: `{receipt.command}` {how}. {receipt.void}".rstrip()
        for name, text in (("stdout", receipt.stdout), ("stderr", receipt.stderr)):
            if text.strip():
                clip = ClippedOutput(_OUTPUT_BYTES)
                clip.add(text.replace(f"{receipt.workspace}/", "").replace("\0", "").encode())
                yield f"Its {name}:\n\n````\n{clip.text().rstrip()}\n````"
