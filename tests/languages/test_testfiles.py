import pytest

from boundtui.languages.testfiles import is_test_code, is_test_file
from tests.repos import SETS, SETS_FILE


@pytest.mark.parametrize(
    "path",
    [
        "test_cart.py",
        "shop/cart_test.py",
        "shop/tests.py",
        "cart/cart_test.go",
        "src/cart.test.ts",
        "src/Cart.spec.tsx",
        "src/__tests__/cart.js",
        "test/cart.mjs",
        "tests/cart.rs",
        "src/cart/tests.rs",
        "src/test/java/shop/CartTest.java",
        "src/test/java/shop/CartIT.java",
        "src/integrationTest/kotlin/CartSpec.kt",
        "spec/cart_spec.rb",
        "Shop.Tests/CartTests.cs",
        "tests/[id]/test_a\nb.py",
    ],
)
def test_a_file_that_a_runner_collects(path):
    assert is_test_file(path)
    assert is_test_code(path)


@pytest.mark.parametrize(
    "path",
    ["conftest.py", "tests/helpers.py", "tests/fixtures/test_sample.py", "src/test/java/Fake.java", "tests/data.json"],
)
def test_a_file_that_only_serves_tests(path):
    assert not is_test_file(path)
    assert is_test_code(path)


@pytest.mark.parametrize(
    "path",
    [
        "shop/contest.py",
        "shop/latest.go",
        "shop/testing.py",
        "src/cart.rs",
        "src/main/java/shop/AbTest.java",
        "src/Contest.java",
        "docs/test_plan.md",
        "node_modules/a/a.test.js",
        "parser/testdata/a_test.go",
    ],
)
def test_any_other_file(path):
    assert not is_test_code(path)


@pytest.mark.parametrize(
    "path",
    [
        "src/main/java/shop/spec/Rule.java",
        "app/src/main/java/shop/test/TestClock.java",
        "src/commonMain/kotlin/shop/tests/KeySpec.kt",
        "pkg/spec/parse.go",
        "shop/spec/model.py",
    ],
)
def test_a_package_that_is_named_like_a_folder_of_tests(path):
    assert not is_test_code(path)


@pytest.mark.parametrize(
    "path", ["src/main/test/menu.js", "src/test/java/shop/spec/RuleTest.java", "pkg/spec/parse_test.go"]
)
def test_a_real_test_in_such_a_place(path):
    assert is_test_file(path)


HELPER = '''"""Helpers.

def test_example(): ...
"""
import pytest
from unittest import mock

LIMIT = 3


class FakeAuth(Auth):
    def login(self):
        assert self.user
'''


@pytest.mark.parametrize(
    ("files", "verdict"),
    [
        ({"lib/tests.py": HELPER}, "D_BOUND_OK"),
        ({"lib/test_utils.py": HELPER}, "D_BOUND_OK"),
        ({"lib/tests.py": HELPER, "lib/apps.py": ""}, "B_FREEZE_TESTS"),
        ({"lib/tests.py": HELPER + "def test_a(): ...\n"}, "B_FREEZE_TESTS"),
        ({"lib/tests.py": "class A(Base):\n    def test_a(self): ...\n"}, "B_FREEZE_TESTS"),
        ({"lib/tests.py": "class A(unittest.TestCase, Shared): ...\n"}, "B_FREEZE_TESTS"),
        ({"lib/tests.py": "from .cases import Shared\nclass A(Shared):\n    size = 1\n"}, "B_FREEZE_TESTS"),
        ({"lib/tests.py": "from .cases import *\n"}, "B_FREEZE_TESTS"),
        ({"lib/tests.py": "from . import cases\n"}, "B_FREEZE_TESTS"),
        ({"lib/tests.py": "def load_tests(loader, tests, pattern): ...\n"}, "B_FREEZE_TESTS"),
        ({"lib/test.py": "assert total() == 90\n"}, "B_FREEZE_TESTS"),
        ({"lib/tests.py": "def broken(:\n"}, "B_FREEZE_TESTS"),
    ],
)
def test_a_module_named_tests_scores_unless_it_holds_none(shop, files, verdict):
    shop.write(files | {SETS_FILE: SETS | {"write": ["lib/"]}})
    assert shop.run("declare", "--yes").out == verdict.replace("D_BOUND_OK", "SEALED") + "\n"
    assert verdict != "D_BOUND_OK" or shop.review().ok
    shop.commit()
    shop.write(dict.fromkeys(files, HELPER + "# edited\n"))
    review = shop.review(base="HEAD")
    assert review.verdict == verdict
    if review.ok:
        assert not review.changes[0].scoring
        assert "no test is defined there" in review.notes[-1]
