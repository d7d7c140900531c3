import pytest

from boundtui.languages.testfiles import is_test_code, is_test_file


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
