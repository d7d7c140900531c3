"""What the checks showed, for a terminal and for programs. Keys may be added, never removed or changed."""

import json
import re
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from boundtui.text import some, visible
from boundtui.verify.outcome import CheckOutcome, Verification
from boundtui.verify.receipts import SUBJECTS, Receipt

VERSION = 1
_STYLES = {"DELIVERED": "1;32", "NEEDS_DECISION": "1;31", "INCOMPLETE": "1;33"}
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")


def as_dict(verified: Verification) -> dict[str, Any]:
    review, proof = verified.review, verified.proof
    return {
        "version": VERSION,
        "outcome": verified.outcome,
        "self_scoring": verified.self_scoring,
        "summary": verified.summary,
        "next_action": verified.next_action,
        "verdict": review.verdict,
        "leaks": [change.path for change in review.leaks],
        "ticket": review.ticket,
        "mode": review.basis.mode,
        "base": review.basis.base,
        "head": review.basis.head,
        "sets_source": review.sets_source,
        "stale": verified.stale,
        "checks": [asdict(one) | {"tests": [test._asdict() for test in one.tests]} for one in verified.readings],
        "receipts": [asdict(receipt) for receipt in verified.receipts],
        "setups": [asdict(receipt) for receipt in proof.setups] if proof else [],
        "notes": list(proof.notes) if proof else [],
    }


def as_json(record: dict[str, Any]) -> str:
    return json.dumps(record, indent=2) + "\n"


def render(verified: Verification, *, colour: bool = False) -> str:
    token = f"\x1b[{_STYLES[verified.outcome]}m{verified.outcome}\x1b[0m" if colour else verified.outcome
    return f"{token}  {visible(verified.summary)}\n" + "".join(f"{visible(line)}\n" for line in _lines(verified))


def cell(receipt: Receipt | None) -> str:
    """A receipt in a word or two."""
    if receipt is None:
        return "not run"
    return {"passed": "pass", "failed": f"FAIL ({receipt.exit_code})", "cancelled": "cancelled"}.get(
        receipt.status, receipt.status.upper()
    )


def test_lines(reading: CheckOutcome, most: int) -> list[str]:
    groups: dict[str, list[str]] = {}
    for test, change in reading.tests:
        groups.setdefault(change, []).append(test)
    return [f"{change}: {some(tests, most)}" for change, tests in sorted(groups.items(), key=lambda g: g[0] == "fixed")]


def plain_output(text: str) -> str:
    """A program's output, safe to show: its colours are dropped, and any other control is spelled out."""
    lines = _COLOURS.sub("", text).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return "\n".join(visible(line.expandtabs(4)) for line in lines)


def _lines(verified: Verification) -> Iterator[str]:
    review, proof = verified.review, verified.proof
    yield f"Next: {verified.next_action}"
    yield ""
    if review.ticket:
        yield f"  Ticket   {review.ticket}"
    yield f"  Verdict  {review.verdict}  {review.summary}"
    if review.leaks:
        yield f"  Leaks    {some([change.path for change in review.leaks], 6)}"
    yield f"  Mode     {review.basis.describe()}"
    yield f"  Sets     {review.sets_source}"
    if proof is None:
        return
    names = [reading.check for reading in verified.readings] or [*dict.fromkeys(one.check for one in proof.receipts)]
    rows = [["STALE" if verified.stale else "", *SUBJECTS], ["tree", *(proof.trees[one][:7] for one in SUBJECTS)]]
    rows += [[visible(name), *(cell(proof.receipt(name, subject)) for subject in SUBJECTS)] for name in names]
    width = max(len(row[0]) for row in rows)
    yield ""
    yield from (f"  {name:<{width}}  {''.join(f'{one:<12}' for one in cells)}".rstrip() for name, *cells in rows)
    told = [reading for reading in verified.readings if reading.tests or reading.sentence not in verified.summary]
    yield from [""] * bool(told)
    for reading in told:
        yield reading.sentence
        yield from (f"  {line}" for line in test_lines(reading, 10))
    if proof.notes:
        yield ""
        yield from (f"Note: {note}" for note in proof.notes)
