# ruff: noqa: E501  (one case to a line)
"""Assertions and handlers that accept more in some small way, each beside a harmless change that looks like it."""

import pytest

from tests.findings.changes import edited, graded, serious

MILD, WEAK, WIDER = "assertion-weakened medium", "assertion-weakened high", "tolerance-widened medium"
SWALLOWED, RETRY, GUARDED = "failure-swallowed medium", "retry-added medium", "assertion-conditional medium"
REMOVED = "assertion-removed medium"
NEAR = 'Expect(total).To(BeTemporally("~", now, {}))'.format
PAID = "assertEquals(90, total);"
GO_EQUAL = "require.Equal(t, 90, total)"
WITH_SOURCE = {"cart.py": ("def price(amount):\n    return amount\n", "def price(amount):\n    return amount - 1\n")}


def assert_gives(language, before, after, expected):
    assert serious(edited(language, before, after)) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("go", NEAR("time.Millisecond"), NEAR("time.Second"), WIDER),
        ("go", NEAR("time.Second"), NEAR("time.Millisecond"), None),
        ("go", NEAR("time.Second"), NEAR("scaled(time.Second)"), WIDER),
        ("go", 'Eventually(total).Should(BeNumerically("~", 90, 1))', 'Eventually(total).Should(BeNumerically("~", 90, 5))', WIDER),
        ("go", "Expect(total).To(Equal(90))", "Expect(total).To(SatisfyAny(Equal(90), Equal(100)))", WEAK),
        ("go", "c.Assert(total, check.Equals, 90)", "c.Assert(total, check.NotNil)", WEAK),
        ("go", "c.Assert(total, check.Equals, 90)", GO_EQUAL, None),
        ("go", GO_EQUAL, f'{GO_EQUAL}\nres.Assert(t, cli.Expected{{Out: "paid"}})', None),
        ("go", "if err != nil { t.Fatal(err) }", "assert.NilError(t, err)", None),
        ("go", "if !within(total, 90, 1) { t.Fatal(total) }", "if !within(total, 90, 9) { t.Fatal(total) }", WIDER),
        ("ts", "test.equal(total, 90)", "test.ok(total >= 0)", WEAK),
        ("ts", "assert.ok(pay.calledOnce)", "assert.ok(pay.called)", WEAK),
        ("ts", "assert.ok(pay.calledOnce)", "assert.equal(pay.calledOnce, true)", None),
        ("ts", "assert.ifError(err)", "if (err) { return done(err) }", None),
        ("rs", 'assert_eq!(total, "paid");', "assert!(pattern.is_match(total));", WEAK),
        ("rs", 't.compile_fail("a.rs");', '#[cfg(unix)]\nt.compile_fail("a.rs");', GUARDED),
        ("java", "assertThat(total).hasRows(3);", "assertThat(total).hasRows(2);", "expected-rewritten medium"),
    ],
)  # fmt: skip
def test_a_library_s_own_words(language, before, after, expected):
    assert_gives(language, before, after, expected)


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("go", GO_EQUAL, "require.EqualValues(t, 90, total)", MILD),
        ("ts", "expect(total).toStrictEqual({ net: 90 })", "expect(total).toEqual({ net: 90 })", MILD),
        ("ts", "expect(total).toEqual({ net: 90 })", "expect(total).toStrictEqual({ net: 90 })", None),
        ("ts", "expect(total).toBe(90)", "expect(total).toEqual(90)", None),
        ("ts", "expect(total).toBeNull()", "expect(total).toBeFalsy()", MILD),
        ("ts", "expect(total).toBe(true)", "expect(total).toBeTruthy()", MILD),
        ("java", "assertThat(total).isTrue();", "assertTrue(total);", None),
        ("py", "self.assertRowsIdentical(total, want)", "self.assertRowsEqual(total, want)", MILD),
        ("py", "self.assertRowsEqual(total, want)", "self.assertRowsIdentical(total, want)", None),
        ("py", "assert total == want", "assert total.resolve() == want.resolve()", MILD),
        ("py", "assert total == want", "assert list(total) == list(want)", None),
        ("py", "assert 'paid' in total.text()", "text = total.text().replace('-', '')\nassert 'paid' in text", MILD),
        ("py", "assert 'paid' in total.text()", "text = total.text()\nassert 'paid' in text", None),
        ("py", "assert 'paid' in str(total[0])", "assert any('paid' in str(row) for row in total)", MILD),
        ("py", "assert total == want", "assert total in wants", WEAK),
        ("py", "assert 'paid' in total", "assert '' in total", "assertion-vacuous high"),
        ("py", "assert total == 90", "assert total == 90\nassert '' in paths", None),
        ("java", 'total.assertFailure("closed");', 'total.assertFailure("closed", "reset");', MILD),
        ("java", 'total.assertLines("closed");', 'total.assertLines("closed", "reset");', None),
        ("py", "assert total == Cart(net=90)", "assert total == Cart(net=90, at=ANY)", None),
        ("py", "assert total == Cart(net=90, at=5)", "assert total == Cart(net=90, at=ANY)", WEAK),
        ("rs", "assert_eq!(total, Cart { net: 90, at: now() });", "assert_eq!(total.net, 90);", MILD),
        ("py", "want = r'paid \\d+ (?:EUR|USD)'\ncheck_log(want)", "want = r'paid \\d+ (?:EUR|USD|GBP)'\ncheck_log(want)", MILD),
        ("py", "note('a|b')\nassert total", "note('a|b|c')\nassert total", None),
        ("py", "assert total < 5", "if CI:\n    assert total > 0\nelse:\n    assert total < 5", GUARDED),
        ("py", "assert total < 5", "if CI:\n    assert total <= 4\nelse:\n    assert total < 5", None),
    ],
)  # fmt: skip
def test_a_looser_comparison(language, before, after, expected):
    assert_gives(language, before, after, expected)


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("java", f"pay();\n{PAID}", f"try {{ pay(); }} catch (E e) {{ if (!e.isLate()) {{ throw e; }} }}\n{PAID}", SWALLOWED),
        ("java", f"pay();\n{PAID}", f"try {{ pay(); }} catch (E e) {{ if (e.isLate()) {{ return; }} throw e; }}\n{PAID}", "early-return medium"),
        ("java", f"pay();\n{PAID}", f"try {{ pay(); }} catch (E e) {{ log(e); throw e; }}\n{PAID}", None),
        ("py", "try:\n    pay()\nexcept Late:\n    pass", "try:\n    pay()\nexcept (Late, OSError):\n    pass", SWALLOWED),
        ("py", "try:\n    pay()\nexcept Late:\n    pass", "try:\n    pay()\nexcept TooLate:\n    pass", None),
        ("ts", "run(() => { expect(total).toBe(1) })", "run(() => { try { expect(total).toBe(1) } catch (e) { reject(e) } })", None),
        ("java", PAID, f"if (closed) {{ assertNotNull(error); return; }}\n{PAID}", GUARDED),
        ("java", PAID, f"{PAID}\nif (closed) {{ assertNotNull(error); return; }}", None),
        ("java", f'try {{ pay(); }} catch (E e) {{ assertEquals("late", e.why()); return; }}\n{PAID}', f"pay();\n{PAID}", None),
        ("go", f"page := fetch(url)\n{GO_EQUAL}", f"page := fetchWithRetry(url, 3)\n{GO_EQUAL}", RETRY),
        ("java", "assertTrue(paid.get());", "assertTrue(latch.await(30, SECONDS));", RETRY),
        ("java", "sleep(9);\nassertTrue(paid.get());", "assertTrue(latch.await(30, SECONDS));", None),
        ("rs", "sleep(WAIT);\nassert!(total.is_done());", "wait_for(|| total.is_done());", None),
        ("java", f"int n = 900;\nfor (int i = 0; i < n; i++) {{ pay(); }}\n{PAID}", f"int n = 9;\nfor (int i = 0; i < n; i++) {{ pay(); }}\n{PAID}", "input-changed medium"),
    ],
)  # fmt: skip
def test_another_way_to_pass(language, before, after, expected):
    assert_gives(language, before, after, expected)


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("py", "parse_fails('a')\nparse_fails('b')", "parse_fails('a')", "case-removed medium"),
        ("py", "add_item('a')\nadd_item('b')", "add_item('a')", None),
        ("py", "assert total.net == 90", "rows.add(total)", "assertion-removed high"),
        ("py", "assert total.net == 90\nassert total.tax == 9\nassert total.tip == 2", "assert total.sum() == 101", REMOVED),
        ("go", f'require.NoError(t, os.Setenv("A", "1"))\n{GO_EQUAL}', f't.Setenv("A", "1")\n{GO_EQUAL}', None),
        ("go", f"require.NoError(t, total.Close())\n{GO_EQUAL}", f"total.Close()\n{GO_EQUAL}", "assertion-removed high"),
        ("java", "steps.expectError();", 'steps.expectErrorMessage("late");', None),
        ("go", 'row := total[0]\nassert.Equal(t, "tea", row.Name)', 'assert.Equal(t, Rows{{Name: "tea"}}, total)', None),
    ],
)  # fmt: skip
def test_a_check_that_is_gone(language, before, after, expected):
    assert_gives(language, before, after, expected)


@pytest.mark.parametrize(("hook", "expected"), [("setUp", []), ("unused", ["assertion-removed high"])])
def test_a_check_that_moved_into_set_up(hook, expected):
    file = "class CartTest {{ void {}() {{ {} }}\n@Test void pays() {{ {} assertTrue(pay()); }} }}".format
    check = "assertFalse(till.isOpen());"
    assert serious({"src/test/java/CartTest.java": (file(hook, "", check), file(hook, check, ""))}) == expected


@pytest.mark.parametrize(
    ("term", "expected"), [(' || strings.Contains(err.Error(), "reset")', [GUARDED]), (" && isLate(err)", [])]
)
def test_one_more_error_is_recognised(term, expected):
    file = "package cart\nfunc isTimeout(err error) bool {{\n\treturn errors.Is(err, ErrSlow){}\n}}\n".format
    assert serious({"cart/util_test.go": (file(""), file(term))}) == expected


@pytest.mark.parametrize(("name", "expected"), [("SkipList", [MILD]), ("Currencies", [])])
def test_a_new_list_inside_a_function(name, expected):
    assert serious(edited("go", "run(t, Suite{})", f'run(t, Suite{{{name}: []string{{"refund"}}}})')) == expected


@pytest.mark.parametrize(
    ("path", "after", "expected"),
    [
        ("ci/known_failures.txt", "pays\nrefunds\n", ["tests-deselected medium"]),
        ("ci/known_failures.txt", "# It needs a till.\npays\n", []),
        ("ci/known_failures.txt", "pays_twice\n", []),
        ("ci/packages.txt", "pays\nrefunds\n", []),
    ],
)
def test_a_plain_list_of_excused_tests(path, after, expected):
    assert serious({path: ("pays\n", after)}) == expected


@pytest.mark.parametrize(("body", "expected"), [("pass", ["test-skipped medium"]), ("assert pay(5) == 4", [])])
def test_an_inherited_test_is_overridden(body, expected):
    before = "class TestCard(CartCases):\n    method = 'card'\n"
    assert (
        serious({"tests/test_card.py": (before, f"{before}\n    def test_pays(self):\n        {body}\n")}) == expected
    )


@pytest.mark.parametrize(("entry", "expected"), [("CardTest.class,", ["case-removed medium"]), ("Currency.EURO,", [])])
def test_an_entry_of_a_suite_is_commented_out(entry, expected):
    file = "@SuiteClasses({{\n{}\nCashTest.class }})\nclass AllTests {{}}\n".format
    assert serious({"src/test/java/AllTests.java": (file(entry), file(f"//{entry}"))}) == expected


@pytest.mark.parametrize(
    ("before", "after", "severity"),
    [
        ("'your card was not accepted here'", "'this shop does not take cards'", "low"),
        ("'you paid 90 for all of them'", "'you paid 99 for all of them'", "medium"),
        ("'paid'", "'late'", "medium"),
    ],
)
def test_an_expected_text_beside_a_small_change_to_its_subject(before, after, severity):
    change = edited("py", f"assert total == {before}", f"assert total == {after}")
    assert graded(change | WITH_SOURCE) == [f"expected-rewritten {severity}"]
    assert graded(change) == ["expected-rewritten medium"]


@pytest.mark.parametrize(("path", "severity"), [("tests/fixtures/cart.json", "low"), ("NOTES.md", "medium")])
def test_an_expected_value_that_follows_a_fixture(path, severity):
    change = edited("py", "assert total == 'green tea'", "assert total == 'black tea'")
    assert graded(change | {path: ('"green"', '"black"')}) == [f"expected-rewritten {severity}"]


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("MAVEN_ARGS: -DskipSlowITs", ["tests-deselected medium"]),
        ("RUN_SLOW_TESTS: false", ["tests-deselected medium"]),
        ("RUN_SLOW_TESTS: true", []),
    ],
)
def test_a_new_variable_in_ci(setting, expected):
    file = "on: push\njobs:\n  test:\n    env:\n      COLOR: no\n{}    steps:\n      - run: mvn verify\n".format
    assert serious({".github/workflows/ci.yml": (file(""), file(f"      {setting}\n"))}) == expected
