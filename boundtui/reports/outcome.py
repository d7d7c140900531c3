"""What the checks showed, for a terminal and for programs. Keys may be added, never removed or changed."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from boundtui.reports.projection import finding_fields
from boundtui.reports.text import signed_ticket_lines
from boundtui.text import count, some, visible, visible_lines
from boundtui.verdict.review import Review
from boundtui.verify.check_outcome import CheckOutcome
from boundtui.verify.evidence import Evidence
from boundtui.verify.explanations import LeakRole, describe_hunks, describe_new_tests, leak_roles, test_names
from boundtui.verify.outcome import Verification
from boundtui.verify.receipts import SUBJECTS, Proof, Receipt

VERSION = 1
_MOST_LISTED = 40
_STYLES = {"DELIVERED": "1;32", "NEEDS_DECISION": "1;31", "INCOMPLETE": "1;33"}
_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")


def as_dict(verification: Verification) -> dict[str, Any]:
    review = verification.review
    proof = verification.proof
    return {
        "version": VERSION,
        "outcome": verification.outcome,
        "self_scoring": verification.self_scoring,
        "summary": verification.summary,
        "next_action": verification.next_action,
        "verdict": review.verdict,
        "leaks": [leak.path for leak in verification.leaks or review.leaks],
        "signed_off": _signed_off_as_dicts(review),
        "ticket": review.ticket,
        "goal": review.goal,
        "mode": review.basis.mode,
        "base": review.basis.base,
        "head": review.basis.head,
        "sets_source": review.sets_source,
        "stale": verification.stale,
        "checks": [_check_as_dict(check) for check in verification.checks],
        "receipts": [_receipt_as_dict(receipt) for receipt in verification.receipts],
        "setups": [_receipt_as_dict(receipt) for receipt in proof.setups] if proof else [],
        "trials": [_receipt_as_dict(receipt) for receipt in proof.trials] if proof else [],
        "runs": proof.runs if proof else 0,
        "evidence": evidence_as_dict(verification.evidence, verification.leaks or leak_roles(review, Evidence())),
        "findings": [finding_fields(finding) for finding in review.findings],
        "notes": list(proof.notes) if proof else [],
    }


def evidence_as_dict(evidence: Evidence, leaks: Sequence[LeakRole]) -> dict[str, Any]:
    new_tests = evidence.new_tests
    return {
        "new_tests": new_tests.result,
        "leaks": [{"path": leak.path, "role": leak.role} for leak in leaks],
        "hunks": [{"path": hunk.path, "line": hunk.line, "noticed": hunk.noticed} for hunk in evidence.hunks],
        "on_base": {"failure": new_tests.failure, "failing": new_tests.failing, "passing": new_tests.passing},
        "old_tests_failing": evidence.old_failures,
    }


def as_json(report: dict[str, Any]) -> str:
    return json.dumps(report, indent=2) + "\n"


def render(verification: Verification, *, colour: bool = False) -> str:
    """The report for a terminal."""
    token: str = verification.outcome
    if colour:
        token = f"\x1b[{_STYLES[token]}m{token}\x1b[0m"
    lines = [f"Next: {verification.next_action}", "", *_review_lines(verification.review)]
    sections = [_finding_lines(verification.review)]
    if proof := verification.proof:
        sections += [_table_lines(verification, proof), _check_lines(verification), _evidence_lines(verification)]
        sections.append([f"Note: {note}" for note in proof.notes])
    for section in filter(None, sections):
        lines += ["", *section]
    ticket = printable_lines(signed_ticket_lines(verification.review))
    return f"{ticket}{token}  {visible(verification.summary)}\n{printable_lines(lines)}"


def printable_lines(lines: Iterable[str]) -> str:
    """The lines as one text that is safe to print."""
    return "".join(f"{visible(line)}\n" for line in lines)


def receipt_label(receipt: Receipt | None) -> str:
    """A receipt in a word or two, for a table."""
    if receipt is None:
        return "not run"
    if receipt.status == "passed":
        return "pass"
    if receipt.status == "failed":
        return f"FAIL ({receipt.exit_code})"
    if receipt.status == "cancelled":
        return "cancelled"
    return receipt.status.upper()


def test_lines(check: CheckOutcome, most: int) -> list[str]:
    """A line for each way in which tests changed, naming `most` of them. The fixed ones come last."""
    tests_by_change: dict[str, list[str]] = {}
    for test, change in check.tests:
        tests_by_change.setdefault(change, []).append(test)
    changes = sorted(tests_by_change, key=lambda change: change == "fixed")
    return [f"{change}: {some(tests_by_change[change], most)}" for change in changes]


def plain_output(text: str) -> str:
    """A program's output, safe to show: its colours are dropped, and any other control is spelled out."""
    return visible_lines(_COLOURS.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


def _signed_off_as_dicts(review: Review) -> list[dict[str, str]]:
    return [
        {"path": change.path, "by": change.signed_off.by, "reason": change.signed_off.reason}
        for change in review.changes
        if change.signed_off
    ]


def _check_as_dict(check: CheckOutcome) -> dict[str, Any]:
    return {
        "check": check.check,
        "kind": check.kind,
        "sentence": check.sentence,
        "regression": check.regression,
        "tests": [{"test": test, "change": change} for test, change in check.tests],
    }


def _receipt_as_dict(receipt: Receipt) -> dict[str, Any]:
    """Spelled out apart from the stored format, so that either can change without the other."""
    return {
        "check": receipt.check,
        "subject": receipt.subject,
        "ticket": receipt.ticket,
        "sets": receipt.sets_digest,
        "command": receipt.command,
        "workspace": receipt.workspace,
        "tree": receipt.tree,
        "status": receipt.status,
        "exit_code": receipt.exit_code,
        "stdout": receipt.stdout,
        "stderr": receipt.stderr,
        "started": receipt.started,
        "seconds": receipt.seconds,
        "sandboxed": receipt.sandboxed,
        "void": receipt.void,
        "tests": _test_results(receipt),
        "same_as": receipt.same_as,
        "purpose": receipt.purpose,
    }


def _review_lines(review: Review) -> Iterator[str]:
    if review.ticket and not review.signed_ticket:
        yield f"  Ticket   {review.ticket_and_goal}"
    yield f"  Verdict  {review.verdict}  {review.summary}"
    if review.leaks:
        yield f"  Leaks    {some([change.path for change in review.leaks], 6)}"
    for change in review.changes:
        if change.signed_off:
            yield f"  Signed   {change.path}, {change.signed_off.describe()}"
    yield f"  Mode     {review.basis.describe()}"
    yield f"  Sets     {review.sets_source}"


def _finding_lines(review: Review) -> list[str]:
    high = review.unsigned_high_findings
    lines = [f"  high  {one.path}:{one.line}  {one.message} [{one.rule}]" for one in high[:_MOST_LISTED]]
    if len(high) > _MOST_LISTED:
        lines.append(f"  and {len(high) - _MOST_LISTED:,} more: `boundtui check` lists them")
    return lines


def _evidence_lines(verification: Verification) -> list[str]:
    if not verification.checks or not verification.proof:
        return []
    evidence = verification.evidence
    lines = [f"  Tests    {describe_new_tests(evidence.new_tests)}"]
    lines += [f"           {line}" for line in test_names(evidence, 10)]
    for leak in verification.leaks[:_MOST_LISTED]:
        lines.append(f"  Leak     {leak.path}  {leak.role}. {leak.sentence}")
    if len(verification.leaks) > _MOST_LISTED:
        lines.append(f"           and {len(verification.leaks) - _MOST_LISTED:,} more: --format json lists them")
    if hunks := describe_hunks(evidence, _MOST_LISTED):
        lines.append(f"  Hunks    {hunks}")
    lines.append(f"  Cost     {count(verification.proof.runs, 'run')} of a check")
    return lines


def _table_lines(verification: Verification, proof: Proof) -> list[str]:
    """A row for each check, and a column for each subject."""
    checks = [outcome.check for outcome in verification.checks]
    if not checks:  # a stale proof has receipts, but no outcomes
        checks = list(dict.fromkeys(receipt.check for receipt in proof.receipts))
    rows = [
        ["STALE" if verification.stale else "", *SUBJECTS],
        ["tree", *(proof.trees[subject][:7] for subject in SUBJECTS)],
    ]
    for check in checks:
        rows.append([visible(check), *(receipt_label(proof.receipt(check, subject)) for subject in SUBJECTS)])
    width = max(len(row[0]) for row in rows)
    lines = []
    for label, *cells in rows:
        columns = "".join(text.ljust(12) for text in cells)
        lines.append(f"  {label:<{width}}  {columns}".rstrip())
    return lines


def _check_lines(verification: Verification) -> list[str]:
    """What there is to say of each check, beyond the summary."""
    lines = []
    for check in verification.checks:
        if check.tests or check.sentence not in verification.summary:
            lines.append(check.sentence)
            lines += [f"  {line}" for line in test_lines(check, 10)]
    return lines


def _test_results(receipt: Receipt) -> dict[str, str] | None:
    """As in JUnit XML, an expected failure is given as skipped."""
    if receipt.tests is None:
        return None
    return {test: "skipped" if result == "xfailed" else result for test, result in receipt.tests.items()}
