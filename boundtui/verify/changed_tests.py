"""Which single tests changed their result, for a check that writes JUnit XML."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from boundtui.verify.junit import CaseResult
from boundtui.verify.receipts import Receipt

TestChangeKind = Literal["self-scored", "broke", "vanished", "became skipped", "fails unnoticed", "fixed"]

_JEST_LOAD_FAILURE = "Test suite failed to run"
# gotestsum's name for a package that failed outside its tests, and Surefire's for such a class.
_SET_UP_FAILURES = ("TestMain", "initializationError")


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
        elif before[test] == "passed" or not _stood_for_tests(test, before, after):
            changes.append(TestChange(test, "vanished"))
    return changes


def _results(receipt: Receipt | None) -> Mapping[str, CaseResult]:
    if receipt is None or receipt.void:
        return {}
    return receipt.tests or {}


def _stood_for_tests(name: str, before: Mapping[str, CaseResult], after: Mapping[str, CaseResult]) -> bool:
    """A file or class that cannot be loaded is listed as one test. Once it can be, its tests take that place."""
    owner, _, last = name.rpartition("::")
    if owner == _JEST_LOAD_FAILURE:  # its tests' names do not tell their file
        return any(test not in before and not test.startswith(_JEST_LOAD_FAILURE) for test in after)
    holder = owner if last in _SET_UP_FAILURES else last
    return any(test.startswith((f"{holder}::", f"{holder}.", f"{holder}$")) for test in after)


def _kind_of_change(
    before: CaseResult | None, after: CaseResult, within_bounds: CaseResult | None, check_passed: bool
) -> TestChangeKind | None:
    if after == "xfailed" and before == "passed":
        return "broke"
    if after in ("skipped", "xfailed") and before in ("passed", "failed"):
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
