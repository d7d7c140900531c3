"""Which single tests changed their result, for a check that writes JUnit XML."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from boundtui.verify.junit import CaseResult
from boundtui.verify.receipts import Receipt

TestChangeKind = Literal["self-scored", "broke", "vanished", "became skipped", "fails unnoticed", "fixed"]


class TestChange(NamedTuple):
    """A test, and what the change did to it."""

    test: str
    change: TestChangeKind


def changed_tests(base: Receipt | None, delivered: Receipt | None, bounded: Receipt | None) -> list[TestChange]:
    """Compare one check's tests across the subjects."""
    if delivered is None or not delivered.has_result:
        return []
    if delivered.failed and delivered.tests is None:  # it may have failed before any test ran
        return []
    before, after, within_bounds = map(_results, (base, delivered, bounded))
    changes = []
    for test in sorted({*before, *after}):
        if test in after:
            kind = _kind_of_change(before.get(test), after[test], within_bounds.get(test), delivered.passed)
            if kind:
                changes.append(TestChange(test, kind))
        elif not (before[test] == "failed" and _is_module_with_tests(test, after)):
            changes.append(TestChange(test, "vanished"))
    return changes


def _results(receipt: Receipt | None) -> Mapping[str, CaseResult]:
    if receipt is None or receipt.void:
        return {}
    return receipt.tests or {}


def _is_module_with_tests(name: str, results: Mapping[str, CaseResult]) -> bool:
    """A module that cannot be imported is listed as one failed test. Once it can be, its tests take that place."""
    module = name.rpartition("::")[2]
    return any(test.startswith((f"{module}::", f"{module}.")) for test in results)


def _kind_of_change(
    before: CaseResult | None, after: CaseResult, within_bounds: CaseResult | None, check_passed: bool
) -> TestChangeKind | None:
    if after == "skipped" and before in ("passed", "failed"):
        return "became skipped"
    if after == "passed" and within_bounds == "failed":
        return "self-scored"
    if after == "passed" and before == "failed":
        return "fixed"
    if after == "failed" and check_passed:
        return "fails unnoticed"
    if after == "failed" and before == "passed":
        return "broke"
    return None
