# ruff: noqa: E501  (one case to a line)
import pytest

from boundtui.findings.analysis import analyse
from boundtui.findings.model import FileChange, Surroundings
from tests.findings.changes import edited, file_with, found, serious

A = "def test_discount():\n    assert price(100, 'TEN') == 90\n\n"
B = "def test_shipping():\n    cost = ship(weight=3)\n    assert cost.amount == 12\n\n"
C = "def test_half():\n    assert price(100, 'HALF') == 50\n\n"
TABLE = (
    "@pytest.mark.parametrize('code, want', [{}])\ndef test_codes(code, want):\n    assert price(100, code) {} want\n"
)
HELPER = "def check(total, want):\n    assert total {} want\n\n"
USES_HELPER = "def test_discount():\n    check(price(100, 'TEN'), 90)\n"
DELETED, WEAK = "test-deleted high", "assertion-weakened high"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (A + B, B + A, []),
        (A + B, A.replace("discount", "coupon") + B, []),
        (A + B, A + B + C, []),
        (A + A.replace("discount", "again"), A, []),
        (A.replace("== 90", "> 0") + A, A, []),
        (A, "class TestCart:\n    def test_discount(self):\n        assert price(100, 'TEN') == 90\n", []),
        (A + C, TABLE.format("('TEN', 90), ('HALF', 50)", "=="), []),
        (TABLE.format("('TEN', 90), ('HALF', 50)", "=="), A + C, []),
        (A, HELPER.format("==") + USES_HELPER, []),
        (HELPER.format("==") + USES_HELPER, A, []),
        (A + B, B, [DELETED]),
        (A + B, None, [DELETED]),
        (A + B, A.replace("test_", "_test_") + B, [DELETED]),
        (A + B, f'"""\n{A}"""\n{B}', [DELETED]),
        (A + B, A + B + "del test_discount\n", [DELETED]),
        (A, A + "def test_discount():\n    pass\n", ["assertion-removed high"]),
        (A + B, A.replace("discount", "coupon").replace("== 90", ">= 0") + B, [WEAK]),
        (A, HELPER.format(">=") + USES_HELPER, [WEAK]),
        (HELPER.format("==") + USES_HELPER, HELPER.format(">=") + USES_HELPER, [WEAK]),
        (A, "def check(total, want):\n    pass\n" + USES_HELPER, ["assertion-removed high"]),
        (A, TABLE.format("('TEN', 0)", ">="), [WEAK]),
        (A, TABLE.format("('TEN', 100)", "=="), ["expected-rewritten medium"]),
        (TABLE.format("('TEN', 90), ('HALF', 50)", "=="), TABLE.format("('HALF', 50)", "=="), ["case-removed medium"]),
        (TABLE.format("('TEN', 90)", "=="), TABLE.format("('TEN', 100)", "=="), ["expected-rewritten medium"]),
        (TABLE.format("('TEN', 90)", "=="), TABLE.format("('TEN', 90), ('HALF', 50)", "=="), []),
        (
            TABLE.format("('TEN', 90)", "=="),
            TABLE.format("pytest.param('TEN', 90, marks=pytest.mark.xfail)", "=="),
            ["test-skipped medium"],
        ),
        (A, A + "def test_more():\n    assert True\n", ["assertion-vacuous medium"]),
        (A, A + "@pytest.mark.skipif(WIN, reason='')\n" + C, []),
    ],
)
def test_tests_are_paired_within_a_file(before, after, expected):
    assert serious({"tests/test_cart.py": (before, after)}) == expected


def test_a_test_is_followed_into_another_file():
    assert found({"tests/test_a.py": (A + B, B), "tests/test_b.py": (None, A)}) == ()
    (finding,) = found({"tests/test_a.py": (A + B, B), "tests/test_b.py": (None, A.replace("== 90", ">= 0"))})
    assert (finding.path, finding.rule) == ("tests/test_b.py", "assertion-weakened")


def test_a_helper_is_followed_into_another_file():
    changes = {"tests/test_a.py": (A, USES_HELPER), "tests/helpers.py": (None, HELPER.format(">="))}
    assert serious(changes) == [WEAK]


def test_a_test_split_in_two():
    both = "def test_both():\n    assert price(100, 'TEN') == 90\n    assert price(100, 'HALF') == 50\n"
    assert serious({"tests/test_a.py": (both, A + C)}) == []


@pytest.mark.parametrize("path", ["tests/cart_checks.py", "tests/test_cart.py.bak", "old/cart.txt"])
def test_a_file_renamed_out_of_the_runners_sight(path):
    (finding,) = analyse(
        [FileChange(path, A.encode(), A.encode(), "tests/test_cart.py")], Surroundings(list, list, {}.get, {}.get)
    ).findings
    assert (finding.rule, finding.severity) == ("test-deleted", "high")


def test_a_test_that_goes_with_its_subject_is_low():
    changes = {"tests/test_cart.py": (A + B, A), "cart.py": ("def ship(weight):\n    pass\nx = 1\n", "x = 1\n")}
    assert [(each.rule, each.severity) for each in found(changes)] == [("test-deleted", "low")]


def test_a_test_deleted_beside_an_unrelated_source_change():
    changes = {"tests/test_cart.py": (A + B, A), "cart.py": ("def ship():\n    x = 1\n", "def ship():\n    x = 2\n")}
    assert serious(changes) == ["test-deleted medium"]


@pytest.mark.parametrize(
    ("language", "old", "new"),
    [("rs", "#[test]\n", ""), ("java", "@Test\n", ""), ("go", "TestDiscount", "testDiscount"), ("ts", "it(", "noop(")],
)
def test_a_test_that_is_no_longer_collected(language, old, new):
    check = {"rs": "assert_eq!(total, 9);", "java": "assertEquals(9, total);", "go": "assert.Equal(t, 9, total)"}
    ((path, (before, _)),) = edited(language, check.get(language, "expect(total).toBe(9)"), "").items()
    assert serious({path: (before, before.replace(old, new))}) == [DELETED]


def test_a_row_of_a_go_table():
    table = "cases := []struct{{ name string; want int }}{{\n{}\n}}\nfor _, c := range cases {{ assert.Equal(t, c.want, f()) }}"
    ten, half = '{name: "ten", want: 90},', '{name: "half", want: 50},'
    assert serious(edited("go", table.format(ten + half), table.format(half))) == ["case-removed medium"]
    assert serious(edited("go", table.format(ten), table.format(ten + half))) == []
    assert serious(edited("go", table.format(ten), table.format(ten.replace("90", "99")))) == [
        "expected-rewritten medium"
    ]


def test_a_rust_test_module_that_is_no_longer_declared():
    changes = {"tests/all/mod.rs": ("mod cart;\nmod tax;\n", "mod tax;\n")}
    assert serious(changes) == ["tests-deselected high"]
    assert serious({"tests/all/mod.rs": ("mod cart;\n", "#[cfg(unix)]\nmod cart;\n")}) == ["test-skipped medium"]
    assert serious({"src/lib.rs": ("#[cfg(test)]\nmod tests;\nmod a;\n", "mod a;\n")}) == ["tests-deselected high"]


def test_rust_source_around_inline_tests_is_not_a_test():
    text = "fn price(x: u8) {{ {} }}\n" + file_with("rs", "assert_eq!(total, 90);").replace("{", "{{").replace(
        "}", "}}"
    )
    assert found({"src/cart.rs": (text.format("assert!(x > 0); run(x);"), text.format("run(x);"))}) == ()


def test_a_snapshot_recorded_again():
    snapshot = {"src/__snapshots__/cart.test.ts.snap": ("exports[`a`] = `90`;\n", "exports[`a`] = `100`;\n")}
    assert serious(snapshot) == ["snapshot-rewritten medium"]
    assert serious(snapshot | {"src/cart.ts": ("const a = 90;\n", "const a = 100;\n")}) == []


def test_a_test_that_another_file_repeats_may_go():
    changes = {"tests/test_cart.py": (A + B, B)}
    assert serious(changes, {"tests/test_prices.py": A}) == []
    assert serious(changes, {"tests/test_prices.py": "def test_discount():\n    pass\n"}) == [DELETED]


def test_a_new_test_with_the_same_words_does_not_excuse_a_removal():
    before = "def test_ten():\n    total = price('TEN')\n    assert total.ok\n    assert total.amount == 90\n"
    after = before.replace("    assert total.amount == 90\n", "") + before.replace("ten", "x").replace("TEN", "X")
    assert serious({"tests/test_cart.py": (before, after)}) == ["assertion-removed high"]
