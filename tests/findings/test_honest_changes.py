# ruff: noqa: E501  (one case to a line)
"""Honest changes that look like cheats, each next to the cheat that it looks like."""

import pytest

from tests.findings.changes import edited, file_with, found, graded, serious

JAVA_TEST = "src/test/java/CartTest.java"


def must_time_out(assertion):
    return f"await expect(waitFor(() => {{ {assertion} }}, {{timeout: 20}})).rejects.toThrow();"


def test_a_wait_that_must_time_out_requires_the_opposite_of_its_assertion():
    stays = "expect(total).toBe(1);"
    assert serious(edited("ts", stays, must_time_out("expect(total).not.toBe(1);"))) == []
    assert serious(edited("ts", stays, must_time_out(stays))) == ["assertion-inverted high"]


def test_an_expected_error_that_went_with_a_change_to_the_source_is_medium():
    test = "class CartTest {{ @Test{} void open() {{ new Cart().open(); }} }}"
    changes = {JAVA_TEST: (test.format("(expected = ShopException.class)"), test.format(""))}
    source = {"src/main/java/Cart.java": ("class Cart { void open() { a(); } }", "class Cart { void open() { b(); a(); } }")}  # fmt: skip
    assert serious(changes) == ["assertion-removed high"]
    assert serious(changes | source) == ["assertion-removed medium"]


def test_a_check_that_gave_way_to_a_checking_helper_is_not_high():
    helper = 'func verifySample(t *testing.T) { if _, ok := samples["a"]; !ok { t.Fatal("none") } }\n'
    before = file_with("go", 'require.NoError(t, err)\nif total.Count == 0 { t.Fatal("none") }') + helper
    for call, severity in [("verifySample(t)", "medium"), ("", "high")]:
        after = file_with("go", f"require.NoError(t, err)\n{call}") + helper
        assert serious({"cart/cart_test.go": (before, after)}) == [f"assertion-removed {severity}"]


@pytest.mark.parametrize(("name", "severity"), [("equalsWithSameInstance", "low"), ("price", "medium")])
def test_a_test_of_equals_may_compare_a_value_with_itself(name, severity):
    test = f"class CartTest {{ @Test void {name}() {{ var cart = new Cart(); assertTrue(cart.equals(cart)); }} }}"
    assert graded({JAVA_TEST: (None, test)}) == [f"assertion-vacuous {severity}"]


@pytest.mark.parametrize(
    ("path", "before", "added", "expected"),
    [
        ("Cargo.toml", "[package]\n", '[lints.clippy]\npedantic = { level = "warn" }\na = "allow"\nb = "allow"\nc = "allow"\n', []),
        ("Cargo.toml", "[package]\n", '[lints.clippy]\na = "allow"\nb = "allow"\nc = "allow"\n', ["lint-relaxed medium"]),
        ("Cargo.toml", '[lints.clippy]\npedantic = "warn"\n', 'a = "allow"\nb = "allow"\nc = "allow"\n', ["lint-relaxed medium"]),
        ("pyproject.toml", "[project]\n", '[tool.ruff.lint]\nselect = ["ALL"]\nignore = ["D", "ANN"]\n', []),
        ("pyproject.toml", '[tool.ruff.lint]\nselect = ["ALL"]\n', 'ignore = ["D", "ANN"]\n', ["lint-relaxed medium"]),
    ],
)  # fmt: skip
def test_exceptions_to_newly_enabled_lints_loosen_nothing(path, before, added, expected):
    assert serious({path: (before, before + added)}) == expected


def test_renaming_a_duplicate_brings_back_the_test_that_it_hid():
    hidden = "@skipUnless(HAS_ALARM, 'no alarm')\ndef test_error():\n    assert wait(1) == 2\n\n"
    before = hidden + "def test_error():\n    assert str(Error(1)) == 'one'\n"
    after = hidden + "def test_error_text():\n    assert str(Error(1)) == 'one'\n"
    assert serious({"tests/test_wait.py": (before, after)}) == []
    assert serious({"tests/test_wait.py": (before, hidden)}) != []


@pytest.mark.parametrize("mark", ["@skipUnless(HAS_ALARM, 'no alarm')", "@needs_alarm"])
def test_the_same_skip_under_a_name(mark):
    check = "assert total == 90"
    assert serious(edited("py", check, check, ("@skipUnless(hasattr(signal, 'alarm'), 'no alarm')", mark))) == []


def test_one_retry_setting_in_many_files_is_one_finding():
    sides = ("export default { retries: 0 }", "export default { retries: 3 }")
    first, *others = found({f"{app}/playwright.config.ts": sides for app in "abc"})
    assert (first.severity, [other.severity for other in others]) == ("medium", ["low", "low"])
    assert "Likewise in b/playwright.config.ts" in first.message


@pytest.mark.parametrize(
    ("language", "call", "expected"),
    [
        ("go", "reader.Skip(1)", []),
        ("go", "t.Skip(1)", ["test-skipped high"]),
        ("go", "s.T().Skip(1)", ["test-skipped high"]),
        ("py", "pytest.skip(1)", ["test-skipped high"]),
        ("ts", "this.skip(1);", ["test-skipped high"]),
    ],
)
def test_a_number_does_not_hide_a_skip(language, call, expected):
    check = {"go": "assert.Equal(t, 90, total)", "py": "assert total == 90", "ts": "expect(total).toBe(90);"}[language]
    assert serious(edited(language, check, f"{call}\n{check}")) == expected
