"""JUnit XML in the shapes that each runner writes."""

from types import SimpleNamespace

import pytest

from boundtui.verify.changed_tests import changed_tests
from boundtui.verify.junit import ReportFinder

XFAIL = '<skipped type="pytest.xfail"/>'
JEST_FAILURE = ("Test suite failed to run", "t/a.test.js", "<error/>")


def changes(tmp_path, before, after):
    def receipt(cases):
        xml = "".join(f'<testcase classname="{owner}" name="{name}">{body}</testcase>' for owner, name, body in cases)
        printed = f'<testsuites><testsuite name="x/shop">{xml}</testsuite></testsuites>'
        tests = ReportFinder(tmp_path, "", ()).results(printed)
        return SimpleNamespace(tests=tests, void="", has_result=True, failed=False, passed=True)

    return dict(changed_tests(receipt(before), receipt(after), None))


@pytest.mark.parametrize(
    ("stand_in", "test"),
    [
        (("", "tests.test_cart", "<error/>"), ("tests.test_cart", "test_a", "")),
        (("", "tests.test_cart", "<skipped/>"), ("tests.test_cart.TestCart", "test_a", "")),
        (JEST_FAILURE, ("cart adds", "cart adds", "")),
        (("t/b.spec.mjs", "t/b.spec.mjs", "<failure/>"), ("t/b.spec.mjs", "cart &gt; adds", "")),
        (("", "TestMain", "<failure/>"), ("x/shop", "TestAdds", "")),
        (("shop.CartTest", "", "<error/>"), ("shop.CartTest$Empty", "adds", "")),
        (("shop.CartTest", "initializationError", "<error/>"), ("shop.CartTest", "adds", "")),
    ],
    ids=["pytest", "importorskip", "jest-junit", "vitest", "gotestsum", "surefire", "newer-surefire"],
)
def test_a_load_failure_vanishes_only_if_no_test_takes_its_place(tmp_path, stand_in, test):
    other = ("other", "stays", "")
    assert changes(tmp_path, [stand_in, other], [test, other]) == {}
    assert list(changes(tmp_path, [stand_in, other], [other]).values()) == ["vanished"]


@pytest.mark.parametrize(
    ("before", "after", "change"),
    [
        ("", XFAIL, "broke"),
        ("<failure/>", XFAIL, "became skipped"),
        (XFAIL, XFAIL, None),
        (XFAIL, "", None),
        ("", "<flakyFailure/>", None),  # nextest and Surefire: it passed when it was tried again
    ],
)
def test_expected_failures_and_retries(tmp_path, before, after, change):
    assert changes(tmp_path, [("t", "a", before)], [("t", "a", after)]).get("t::a") == change


def test_a_jest_title_is_given_once(tmp_path):
    assert changes(tmp_path, [(" top", " top", "<failure/>")], [(" top", " top", "")]) == {"top": "fixed"}
