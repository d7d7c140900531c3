"""`extend_tests` in a repository: the verdict, the cap, the findings and `verify`."""

import subprocess
import sys

import pytest

from boundtui.verdict.extension.rule import check_extended_tests
from tests.repos import FIX, TEST
from tests.trials import declared, verify
from tests.verdict.test_new_tests import ORDINARY, text

GROWN = {
    "shop/cart.py": FIX,
    "tests/test_cart.py": f"{TEST}    assert total() > LEAST\n\n\nLEAST = 0\n",
    "tests/data/prices.json": "[90]\n",
}


def test_what_arrives_is_in_bounds_and_a_low_finding(shop):
    shop.seal(extend_tests=["tests/"]).write(GROWN)
    review = shop.review()
    assert review.verdict == "D_BOUND_OK"
    assert sorted((each.path, each.line, each.rule, each.severity) for each in review.findings) == [
        ("tests/data/prices.json", 1, "test-extended", "low"),
        ("tests/test_cart.py", 6, "test-extended", "low"),
        ("tests/test_cart.py", 9, "test-extended", "low"),
    ]


def test_new_tests_alone_admits_none_of_it(shop):
    shop.seal(new_tests=["tests/"]).write(GROWN)
    assert shop.leaks() == ["tests/data/prices.json", "tests/test_cart.py"]


def test_what_arrives_counts_to_the_cap(shop):
    shop.seal(extend_tests=["tests/"], max_write_files=2).write(GROWN)
    assert shop.review().verdict == "C_SPLIT_TICKET"


def test_a_fixture_that_the_fix_brings_along_cannot_be_imported(shop):
    source = f"import pytest\n\n\n@pytest.fixture(autouse=True)\ndef tax():\n    pass\n\n\n{FIX}"
    test = TEST.replace("import total", "import tax, total")
    shop.seal(extend_tests=["tests/"]).write({"shop/cart.py": source, "tests/test_cart.py": test})
    assert shop.leaks() == ["tests/test_cart.py"]


def test_what_arrives_never_scores(shop):
    declared(shop, "grep -rq 90 tests/data", {"tests/data/old.json": "[]\n"}, extend_tests=["tests/"])
    shop.seal().write(GROWN)
    report = verify(shop)
    assert report["verdict"] == "D_BOUND_OK"
    assert report["self_scoring"] and report["outcome"] != "DELIVERED"


def test_check_loads_the_rule_only_for_a_file_that_needs_it(shop):
    shop.seal(extend_tests=["tests/"]).write({"shop/cart.py": FIX})
    script = "import boundtui, sys; assert boundtui.check('.').ok; print([m for m in sys.modules if '.extension' in m])"
    ran = subprocess.run([sys.executable, "-c", script], cwd=shop.root, capture_output=True, text=True, check=True)
    assert "boundtui" not in ran.stdout


@pytest.mark.parametrize(("path", "lines"), [case for case in ORDINARY if "coding" not in str(case)])
def test_it_admits_the_new_tests_that_new_tests_does(path, lines):
    result = check_extended_tests(path, text(path), text(path, **lines))
    assert "test-added" in [finding.rule for finding in result.findings], result.refusal
