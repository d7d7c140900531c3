"""Running the base's tests on the change. Only this can show that tests, and not code, made a check pass."""

from collections.abc import Mapping

from boundtui.repo.objects import TreeEntry, diff_trees
from boundtui.verify.changed_files import TrialFile
from boundtui.verify.evidence import OldTests
from boundtui.verify.failures import failed_tests, stopped_early
from boundtui.verify.receipts import Receipt
from boundtui.verify.subjects import Subjects
from boundtui.verify.trials import Trials

_PURPOSE = "the change with the base's tests"


def try_old_tests(trials: Trials, subjects: Subjects, files: Mapping[str, TrialFile]) -> dict[str, OldTests]:
    """For each check that is red only within the bounds. A failure accuses, so it counts only if it happens twice."""
    bounded = trials.receipts_of("bounded")
    checks = [check for check, receipt in bounded.items() if receipt.failed and check in trials.green_checks]
    if not checks:
        return {}
    tree = trials.delivered_with(_tests_put_back(subjects, files))
    receipts = trials.run(tree, _PURPOSE, lambda receipt: receipt.check == checks[-1])
    results = [receipts[check] for check in checks if check in receipts]
    red_twice = trials.fail_again(tree, _PURPOSE, [receipt for receipt in results if receipt.failed])

    base = trials.receipts_of("base")
    found = {}
    for receipt in results:
        if receipt.passed:
            found[receipt.check] = OldTests(are_red=False)
        elif receipt.check in red_twice:
            failing = failed_tests(receipt)
            found[receipt.check] = OldTests(True, tuple(failing), _were_green(failing, base.get(receipt.check)))
    return found


def _tests_put_back(subjects: Subjects, files: Mapping[str, TrialFile]) -> dict[str, TreeEntry | None]:
    """Of all that `bounded` undoes, only the tests, their data and the runner."""
    edits: dict[str, TreeEntry | None] = {}
    for path in diff_trees(subjects.objects, subjects.trees["delivered"], subjects.trees["bounded"]):
        file = files.get(path)
        if file and file.is_test_or_runner:
            edits[path] = file.before
        elif file and file.with_old_tests:
            edits[path] = file.with_old_tests
    return edits


def _were_green(failing: list[str], base: Receipt | None) -> bool:
    """A base that is red may still have passed these tests."""
    if base is None or not base.failed:
        return base is not None and base.passed
    failed_before = failed_tests(base)
    return bool(failing and failed_before) and not stopped_early(base) and set(failing).isdisjoint(failed_before)
