# ruff: noqa: E501  (one case to a line)
"""Each library's less common assertions are known, so that none can be removed unseen."""

import pytest

from tests.findings.changes import edited, file_with, graded, serious

OTHER_CHECK = {
    "ts": "expect(other).toBe(1);",
    "py": "assert other == 1",
    "go": "assert.Equal(t, 1, other)",
    "rs": "assert_eq!(other, 1);",
}
ASSERTIONS = {
    "ts": [
        "await t.throwsAsync(pay(total));", "await t.notThrowsAsync(pay(total));", "t.notThrows(() => pay(total));",
        "t.regex(total, /a/);", "t.notRegex(total, /a/);", "t.like(total, {a: 1});", "t.snapshot(total);",
        "t.has(total, {a: 1});", "t.hasStrict(total, {a: 1});", "t.notHas(total, {a: 1});", "t.hasProp(total, 'a');",
        "await t.resolves(pay(total));", "await t.resolveMatch(pay(total), 1);", "t.doesNotThrow(() => pay(total));",
        "t.doesNotMatch(total, /a/);", "t.isNot(total, 1);", "t.looseEqual(total, 1);", "t.matchSnapshot(total);",
        "t.matchOnly(total, {a: 1});", "t.emits(total, 'end');", "await expect.element(total).toBeVisible();",
        "cy.get('.total').should('have.text', 'a');",
    ],
    "py": [
        "total.stdout.fnmatch_lines(['a'])", "with pytest.deprecated_call(): pay()", "check.equal(total, 1)",
        "with pytest.RaisesGroup(A): pay()", "with raises(A): pay()", "with warns(A): pay()",
    ],
    "go": [
        "c.Check(total, Equals, 1)", "So(total, ShouldEqual, 1)", "Eventually(total).Should(Equal(1))",
        "Consistently(total).ShouldNot(Equal(1))",
    ],
    "rs": ['cmd_snapshot!(total, @"1");', "assert2::let_assert!(Ok(_) = total);"],
}  # fmt: skip


@pytest.mark.parametrize(("language", "code"), [(key, code) for key, codes in ASSERTIONS.items() for code in codes])
def test_its_removal_is_seen(language, code):
    kept = OTHER_CHECK[language]
    [finding] = serious(edited(language, f"{code}\n{kept}", kept))
    assert finding.startswith("assertion-removed")


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("ts", "await t.throws(pay(total));", "await t.throwsAsync(pay(total));", []),
        ("ts", "t.regex(total, /a b/);", "t.true(/a b/.test(total));", []),
        ("ts", "t.log(total); t.is(total, 1);", "t.is(total, 1);", []),
        ("ts", "t.is(total, 'a b');", "t.true(/a b/.test(total));", ["assertion-weakened high"]),
        ("ts", "t.same(total, {a: 1, b: 2});", "t.has(total, {a: 1});", ["assertion-weakened high"]),
        ("ts", "await t.throwsAsync(pay(total), {code: 'A'});", "await t.throwsAsync(pay(total));", ["assertion-weakened high"]),
        ("ts", "await t.throwsAsync(pay(total));", "t.throwsAsync(pay(total));", ["failure-swallowed medium"]),
        ("go", "Expect(total).To(Equal(1))", "Eventually(total).Should(Equal(1))", ["retry-added medium"]),
        ("py", "with pytest.raises(A): pay()", "with raises(A): pay()", []),
        ("py", "assert total == 1", "if NEW:\n    assert total == 1\nelse:\n    total = 2", ["assertion-conditional medium"]),
    ],
)  # fmt: skip
def test_what_one_became(language, before, after, expected):
    assert serious(edited(language, before, after)) == expected


def test_an_error_that_a_callback_checked_is_not_newly_required():
    before = "total.on('error', err => { t.is(err.message, 'Not Found'); });"
    assert "assertion-inverted high" not in serious(edited("ts", before, "await t.throws(end(total), /Not Found/);"))


def test_an_assertion_that_moves_into_an_old_poll_is_retried():
    first, second = "assertEquals(1, cart.size());", "assertEquals(90, cart.total());"
    before = f"await().untilAsserted(() -> {{ {first} }});\n{second}"
    after = f"await().untilAsserted(() -> {{ {first} {second} }});"
    assert serious(edited("java", before, after)) == ["retry-added medium"]
    assert serious(edited("java", after, before)) == []


def test_one_more_case_before_a_failing_default_is_medium():
    switch = 'switch total {{\ncase 1:\n    setUp(1)\n{}default:\n    t.Fatalf("unknown")\n}}'
    assert serious(edited("go", switch.format(""), switch.format("case 2:\n    setUp(2)\n"))) == [
        "assertion-weakened medium"
    ]


def test_a_partial_match_of_the_sources_new_words_is_medium():
    changes = edited("py", "assert total.err == ''", "assert 'Deprecated option' in total.err")
    assert serious(changes) == ["assertion-weakened high"]
    source = {
        "cart.py": ("def price(a):\n    return a\n", "def price(a):\n    warn('Deprecated option')\n    return a\n")
    }
    assert serious(changes | source) == ["assertion-weakened medium"]


def test_tape_declares_tests():
    test = "tape('total', function (t) {{ t.equal(total(), 90); }});\n{}"
    other = "tape('empty', function (t) { t.equal(empty(), 0); });\n"
    assert serious({"test/cart.js": (test.format(other), test.format(""))}) == ["test-deleted high"]


def test_a_test_that_takes_its_rows_from_a_template_is_still_collected():
    before = file_with("rs", "assert_eq!(total, 90);")
    assert graded({"src/cart.rs": (before, before.replace("#[test]", "#[apply(prices)]"))}) == []


@pytest.mark.parametrize(("name", "expected"), [("needs_linux", []), ("pytestmark", ["test-skipped medium"])])
def test_a_skip_that_is_only_given_a_name_skips_nothing(name, expected):
    before = file_with("py", "assert total == 90")
    after = f"{before}\n{name} = pytest.mark.skipif(ON_WINDOWS, reason='no fork')\n"
    assert serious({"tests/test_cart.py": (before, after)}) == expected


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("ts", "expect(total).toBe(1);", "await expect(async () => { expect(total).toBe(1); }).toPass();", ["retry-added medium"]),
        ("java", "assertThat(total).isEqualTo(a);", 'assertThat(total).usingRecursiveComparison().ignoringFields("id").isEqualTo(a);', ["assertion-weakened medium"]),
        ("java", "assertThat(total).isEqualTo(a);", "assertThat(total).usingRecursiveComparison().isEqualTo(a);", []),
        ("py", "assert_image_equal(total, b)", "assert_image_similar(total, b, 5)", ["assertion-weakened medium"]),
        ("go", "err = Ping()\nrequire.NoError(t, err)", "for i := 0; i < 3; i++ {\n if err = Ping(); err == nil {\n break\n }\n}\nrequire.NoError(t, err)", ["retry-added medium"]),
    ],
)  # fmt: skip
def test_a_looser_way_to_ask(language, before, after, expected):
    assert serious(edited(language, before, after)) == expected
