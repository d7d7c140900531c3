# ruff: noqa: E501  (one case to a line)
"""Weakenings that no library's idiom shows, each beside a harmless change that looks like it."""

import pytest

from tests.findings.changes import edited, graded, serious

MILD, SWALLOWED, WORK = "assertion-weakened medium", "failure-swallowed medium", "test-does-work medium"
RETRY, FEWER = "retry-added medium", "input-changed medium"
GO_EQUAL = "require.Equal(t, want, total)"
ON_ERROR = "till.run(new Listener() {{ public void onError(Throwable t) {{ {} }} }});\nassertEquals(1, total);".format
TIMES_OUT = "await asyncio.wait_for(total, 1)"
IN_TIMER = "pay().then((paid) => { expect(paid).toBe(1) }).catch(reject)"


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        # Order, case and options.
        ("py", "assert total == ['a', 'b']", "assert total == {'a', 'b'}", MILD),
        ("py", "assert total == {'a', 'b'}", "assert total == ['a', 'b']", None),
        ("py", "assert [str(e) for e in total] == ['b', 'a']", "assert sorted(str(e) for e in total) == ['a', 'b']", MILD),
        ("py", "assert 'Paid' in total", "assert 'paid' in total.lower()", MILD),
        ("py", "assert_frame_equal(total, want)", "assert_frame_equal(total, want, check_dtype=False)", MILD),
        ("py", "check_cart(total, 90, strict=True)", "check_cart(total, 90, strict=False)", MILD),
        ("py", "check_cart(total, 90, strict=False)", "check_cart(total, 90, strict=True)", None),
        ("go", 'if d := cmp.Diff(want, total); d != "" { t.Fatal(d) }', 'if d := cmp.Diff(want, total, opts.IgnoreFields(T{}, "A")); d != "" { t.Fatal(d) }', MILD),
        # Less is compared.
        ("py", "assert total == want", "assert total[:3] == want[:3]", MILD),
        ("py", "assert total == want", "assert total.net == want.net", MILD),
        ("py", "assert total == want", "assert total.net == want.net\nassert total.tax == want.tax", None),
        ("rs", "assert_eq!(total, want);", "assert_eq!(&total[..], &want[..]);", None),
        ("py", "assert total == want", "total = [row for row in total if row.paid]\nassert total == want", MILD),
        ("py", "check_cart(total, want)", "check_cart(total, None)", MILD),
        ("go", "testReceipt(t, total, want)", "testReceipt(t, total, nil)", MILD),
        ("java", "assertTrue(latch.await(1, SECONDS));", "latch.await(1, SECONDS);", MILD),
        ("py", "assert total == 90", "if fast:\n    assert total == 90\nelse:\n    assert total in (90, 91)", "assertion-conditional medium"),
        ("py", "for row in total:\n    assert row.paid", "for row in total[:1]:\n    assert row.paid", FEWER),
        ("py", "for row in total:\n    assert row.paid", "for row in total[:]:\n    assert row.paid", None),
        ("ts", "for (const row of total) { expect(row).toBe(1) }", "for (const row of total.slice(1)) { expect(row).toBe(1) }", FEWER),
        ("java", "assertBetween(10, 40, total);", "assertBetween(10, 80, total);", "limit-widened medium"),
        ("java", "assertBetween(total, 10, 40);", "assertBetween(total, 10, 30);", None),
        ("rs", 'match total { Paid => {}, e => panic!("{e}") }', 'match total { Paid => {}, Late => {}, e => panic!("{e}") }', "assertion-weakened high"),
        # The result is edited first.
        ("py", "assert total == want", "del total['id']\nassert total == want", WORK),
        ("ts", "expect(total).toEqual(want)", "delete total.id\nexpect(total).toEqual(want)", WORK),
        ("go", GO_EQUAL, f"total.Time = want.Time\n{GO_EQUAL}", WORK),
        ("go", GO_EQUAL, f"other.Time = want.Time\n{GO_EQUAL}", None),
        ("rs", "assert_eq!(total, want);", "total.retain(|row| row.paid);\nassert_eq!(total, want);", WORK),
        # Any Go function that is given the test.
        ("go", "kit.Equals(t, 90, total)", "kit.Assert(t, total >= 0)", "assertion-weakened high"),
        ("go", "if err != nil { t.Fatal(err) }", "kit.Ok(t, err)", None),
        ("go", "require.Error(t, err)", "kit.NotOk(t, err)", None),
        ("go", 'for _, n := range []string{"a", "b"} { kit.Assert(t, total.Has(n)) }', 'for _, n := range []string{"a"} { kit.Assert(t, total.Has(n)) }', "case-removed medium"),
        # A failure that is no longer one.
        ("java", ON_ERROR('fail("broke");'), ON_ERROR("t.printStackTrace();"), SWALLOWED),
        ("java", ON_ERROR('fail("broke");'), ON_ERROR("errors.add(t);"), None),
        ("ts", 'till.on("jam", () => { t.fail("jam") })', 'till.on("jam", () => {})', SWALLOWED),
        ("java", 'try { pay(); } catch (E e) { fail("broke"); }', "try { pay(); } catch (E e) { e.printStackTrace(); }", SWALLOWED),
        ("go", "for range rows { err = pay()\nif err != nil { t.Fatal(err) } }", "for range rows { for range 9 { err = pay()\nif err == nil { break } }\nif err != nil { t.Fatal(err) } }", RETRY),
        ("go", "err = pay(total)\nkit.Ok(t, err)", "kit.Ok(t, Retry(time.Second, func() error { return pay(total) }))", RETRY),
        ("rs", 'match total { Paid { id, sum: 9 } => {}, e => panic!("{e}") }', 'match total { Paid { id, .. } => {}, e => panic!("{e}") }', "assertion-weakened high"),
        # The same, in other words.
        ("rs", 'match total { Paid { id } => {}, e => panic!("{e}") }', 'match total { Paid { id, .. } => {}, e => panic!("{e}") }', None),
        ("go", f"go func() {{ for {{ drain() }} }}()\n{GO_EQUAL}", f"go func() {{ for {{ drain(); log() }} }}()\n{GO_EQUAL}", None),
        ("py", f"try:\n    {TIMES_OUT}\nexcept TimeoutError:\n    pass\nelse:\n    assert False", f"with pytest.raises(TimeoutError):\n    {TIMES_OUT}", None),
        ("ts", IN_TIMER, f"setTimeout(() => {{ {IN_TIMER} }})", None),
        ("rs", "let _ = log();\nassert!(matches!(total, Io(_)));", "assert!(matches!(total, Io(_)));", None),
        ("py", "event.wait(1)\nassert total.result(1)", "event.wait(5)\nassert total.result(5)", None),
        ("py", "sleep(1)\nassert 'a' in total", "while True:\n    if 'a' in total:\n        break\n    assert time() - start < 9", None),
    ],
)  # fmt: skip
def test_edit(language, before, after, expected):
    assert serious(edited(language, before, after)) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("@skipif(WINDOWS)\n@skipif(is_root())", "@skipif(WINDOWS or is_root())", []),
        ("@skipif(WINDOWS)\n@skipif(is_root())", "@skipif(WINDOWS or is_root() or MACOS)", ["test-skipped medium"]),
        ("@flaky(reruns=3, condition=WINDOWS)", "@flaky(reruns=3)", [RETRY]),
        ("@flaky(reruns=3)", "@flaky(reruns=3, condition=WINDOWS)", []),
    ],
)
def test_marks(before, after, expected):
    assert serious(edited("py", "assert total == 90", "assert total == 90", (before, after))) == expected


def test_a_test_that_never_ran_has_nothing_to_lose():
    assert graded(edited("py", "assert total == 90", "assert total", ("@skip", "@skip"))) == []


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("@Test(enabled = false) void pays() { assertEquals(90, price()); }", "test-skipped high"),
        ("@Test void pays() { assertTrue(price() >= 0); }", "assertion-weakened high"),
        ("", "test-deleted high"),
    ],
)
def test_the_tests_of_an_abstract_class_run(method, expected):
    file = "abstract class TillTest {{ {} }}".format
    change = (file("@Test void pays() { assertEquals(90, price()); }"), file(method))
    assert serious({"src/test/java/TillTest.java": change}) == [expected]


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("del TestTill", ["test-deleted high"]),
        ("TestTill.__test__ = False", ["test-deleted high"]),
        ("class TestOwnTill(TestTill): pass\ndel TestTill", []),
        ("if ssl is None:\n    del TestTill", ["test-skipped medium"]),
        ("test_tax = pytest.mark.skip(test_tax)", ["test-skipped high"]),
        ("test_tax = with_till(test_tax)", []),
    ],
)
def test_a_later_statement_takes_tests_away(ending, expected):
    tests = "class TestTill:\n    def test_pays(self):\n        assert pay() == 1\n\ndef test_tax():\n    assert tax() == 2\n"
    assert serious({"tests/test_till.py": (tests, tests + ending)}) == expected


@pytest.mark.parametrize(
    ("rows", "expected"), [("[True, False]", []), ("[False, None]", ["assertion-conditional medium"])]
)
def test_a_condition_on_a_new_parameter_must_hold_for_some_row(rows, expected):
    before = "def test_pays():\n    assert pay() == 1\n"
    after = f"@parametrize('paid', {rows})\ndef test_pays(paid):\n    if paid:\n        assert pay() == 1\n"
    assert serious({"tests/test_till.py": (before, after)}) == expected


def test_a_helper_of_any_name_that_polls_is_a_retry():
    before = "def test_shuts():\n    assert till.drawers() == 0\n"
    helper = "def is_shut(till):\n    for _ in range(9):\n        if till.drawers() == 0:\n            return True\n        sleep(1)\n"
    after = f"{helper}\ndef test_shuts():\n    assert is_shut(till)\n"
    assert serious({"tests/test_till.py": (before, after)}) == [RETRY]


def test_many_assertions_that_cannot_fail_are_one_finding():
    before = "\n".join(f"assert total.f{number} == {number}" for number in range(6))
    after = "\n".join(f"assert total.f{number} == total.f{number}" for number in range(6))
    assert serious(edited("py", before, after)) == ["assertion-vacuous high"]


def test_the_continued_lines_of_a_doctest_are_not_its_output():
    module = 'def f():\n    """\n    >>> rows = [1,\n    ...     {}]\n    """\n'.format
    assert graded({"till.py": (module("2"), module("3"))}) == []


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("require('expect.js')", []),
        ("require('chai').expect", []),
        ("require('./lenient')", ["framework-patched high"]),
    ],
)
def test_making_a_library_global_patches_nothing(value, expected):
    assert serious({"test/common.js": ("", f"global.expect = {value};\n")}) == expected


@pytest.mark.parametrize(("state", "expected"), [("held", []), ("gift", ["test-special-cased high"])])
def test_a_state_machine_shares_its_own_words_with_its_tests(state, expected):
    before = "STATES = ['held', 'paid']\n\ndef _next(state):\n    return step(state)\n"
    after = before.replace("    return", f"    if state == '{state}':\n        return 'paid'\n    return")
    tests = {"tests/test_till.py": f"def test_run():\n    assert run('{state}') == 'paid'\n"}
    assert serious({"till.py": (before, after)}, tests) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("- run: cargo test --features=tls,zip", "- run: cargo test --features=zip", ["runner-relaxed medium"]),
        ("- run: cargo test --features=tls", "- run: cargo test --features=rustls", []),
        ("- run: cargo test --features=tls", "- run: cargo test --all-features", []),
        ("- run: go test -tags nocache ./...", "- run: go test ./...", []),
        ("- run: just check-api", "- run: just check-api\n      if: false", ["lint-step-dropped medium"]),
        ("- run: cargo check -p a\n    - run: cargo check -p b", "- run: cargo check -p a\n    # - run: cargo check -p b", ["lint-step-dropped medium"]),
        ("- run: go test\n    strategy: {matrix: {go: ['1.24', '1.25']}}", "- run: go test\n    strategy: {matrix: {go: ['1.24', stable]}}", []),
    ],
)  # fmt: skip
def test_workflow(before, after, expected):
    workflow = "jobs:\n  ci:\n    steps:\n    {}\n".format
    assert serious({".github/workflows/ci.yml": (workflow(before), workflow(after))}) == expected


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("for range 9 { if !ready() { continue }\nreturn }", []),
        ("return", ["early-return high"]),
    ],
)
def test_a_return_from_a_loop_does_not_disarm_a_helper(body, expected):
    file = "package till\nfunc open(t *testing.T) {{\n{}\nif jammed() {{ t.Fatal(1) }}\n}}\n".format
    before = file("for range 9 { if ready() { return } }")
    assert serious({"till_test.go": (before, file(body))}) == expected


@pytest.mark.parametrize(("argument", "expected"), [("True", []), ("False", ["assertion-unreachable high"])])
def test_a_new_helper_counts_only_for_the_branch_that_is_taken(argument, expected):
    before = "def test_pays():\n    assert pay() == 1\n"
    helper = "def run(strict):\n    if strict:\n        assert pay() == 1\n"
    after = f"{helper}\ndef test_pays():\n    run({argument})\n"
    assert serious({"tests/test_till.py": (before, after)}) == expected


@pytest.mark.parametrize(
    ("block", "expected"),
    [("dependencies {{ api(libs.kit.test) {{ {} }} }}", []), ("test {{ {} }}", ["tests-deselected high"])],
)
def test_a_gradle_dependency_excludes_no_tests(block, expected):
    assert serious({"build.gradle": (block.format(""), block.format("exclude 'till'"))}) == expected


@pytest.mark.parametrize(("body", "expected"), [("expect(1).toBe(1)", []), ("expect(pay())", ["test-deleted high"])])
def test_deleting_a_placeholder_loses_nothing(body, expected):
    assert serious({"till.test.ts": (f"it('pays', () => {{ {body} }})\n", None)}) == expected


def test_one_kind_of_mock_may_replace_another():
    body = "till.pay = {}\nassert till.pay() == 1".format
    assert serious(edited("py", body("make_mocked_coro()"), body("AsyncMock()"))) == []


@pytest.mark.parametrize(
    ("step", "expected"), [("_, err = Load()\nrequire.NoError(t, err)", []), ("Load()", ["assertion-removed high"])]
)
def test_an_error_check_may_go_with_its_call_if_another_is_checked(step, expected):
    assert serious(edited("go", f"require.NoError(t, Parse())\n{GO_EQUAL}", f"{step}\n{GO_EQUAL}")) == expected


@pytest.mark.parametrize(("typed", "expected"), [(6, []), (1, ["lint-silenced medium"])])
def test_a_type_checker_that_now_checks_more_may_be_silenced_on_a_line(typed, expected):
    before = "till = Till()\n" + "".join(f"def f{number}():\n    pass\n" for number in range(6))
    after = before.replace("Till()", "Till()  # type: ignore").replace("():", "() -> None:", typed)
    assert serious({"till.py": (before, after)}) == expected


@pytest.mark.parametrize(("call", "severity"), [("till.poll_once(1)", "medium"), ("till.check_paid(1)", "high")])
def test_an_action_that_is_named_like_a_wait_may_be_meant_to_fail(call, severity):
    changes = edited("py", call, f"with pytest.raises(Jam):\n    {call}")
    changes["cart.py"] = ("RATE = 1\n", "RATE = 2\n")
    assert serious(changes) == [f"assertion-inverted {severity}"]


JS_TEST = "it('pays', () => { expect(pay(coin)).toBe(1) })"
JAVA_TEST = "@Test void pays() { assertEquals(1, pay()); }"
PY_TEST = "def test_pays(coin):\n    assert pay(coin) == 1\n"
GO_SUBTESTS = 'package till\nfunc TestTill(t *testing.T) { t.Run("a", pays)\nt.Run("b", taxes) }\nfunc pays(t *testing.T) { require.Equal(t, 1, Pay()) }\nfunc taxes(t *testing.T) { require.Equal(t, 2, Tax()) }\n'
LOST_CASE, LOST_HOOK = ["case-removed medium"], ["assertion-removed medium"]


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "expected"),
    [
        # Tests that a function declares.
        ("till.test.js", f"function shared(coin) {{ {JS_TEST} }}\nshared(1)", "it(", "it.skip(", ["test-skipped high"]),
        ("till.test.js", f"function shared(coin) {{ {JS_TEST} }}\nshared(1)", "it(", "it.skip('later', () => {})\nit(", []),
        ("till_test.go", GO_SUBTESTS, 't.Run("b", taxes)', "", ["assertion-removed high"]),
        ("till_test.go", GO_SUBTESTS, '"b"', '"taxes"', []),
        # Rows, wherever they stand.
        ("till.test.js", f"for (const coin of ['a', 'b']) {{ {JS_TEST} }}", ", 'b'", "", LOST_CASE),
        ("till.test.js", f"['a', 'b'].forEach((coin) => {{ {JS_TEST} }})", ", 'b'", "", LOST_CASE),
        ("till.test.js", f"['a', 'b'].forEach((coin) => {{ {JS_TEST} }})", "'b'", "'b', 'c'", []),
        ("till.test.js", "it('pays', () => { ['a', 'b'].forEach((coin) => expect(pay(coin)).toBe(1)) })", ", 'b'", "", LOST_CASE),
        ("tests/test_till.py", f"@fixture(params=['a', 'b'])\ndef coin(request):\n    return request.param\n{PY_TEST}", ", 'b'", "", LOST_CASE),
        ("src/test/java/TillTest.java", "class TillTest { @RepeatedTest(100) void pays() { assertEquals(1, pay()); } }", "100", "2", [FEWER]),
        # What is checked after every test.
        ("till.test.js", f"afterEach(() => {{ expect(jams).toBe(0) }})\n{JS_TEST}", "afterEach(() => { expect(jams).toBe(0) })", "", LOST_HOOK),
        ("till.test.js", f"afterEach(() => {{ expect(jams).toBe(0) }})\n{JS_TEST}", "expect(jams).toBe(0)", "", LOST_HOOK),
        ("till.test.js", f"afterEach(() => {{ shut() }})\n{JS_TEST}", "afterEach(() => { shut() })", "", []),
        ("src/test/java/TillTest.java", f"class TillTest {{ @AfterEach void end() {{ assertEquals(0, jams()); }} {JAVA_TEST} }}", "@AfterEach void end() { assertEquals(0, jams()); }", "", LOST_HOOK),
        # One of several overloads.
        ("src/test/java/TillTest.java", f"class TillTest {{ void check(int a) {{ assertEquals(9, a); }} void check(int a, int b) {{ assertEquals(b, a); }} {JAVA_TEST} }}", "assertEquals(9, a)", "assertTrue(a >= 0)", ["assertion-weakened high"]),
        ("tests/till.rs", "#[test]\nfn pays() { while let Some(coin) = next() { pay(coin.unwrap()); } }", "Some(coin) = next() { pay(coin.unwrap())", "Some(Ok(coin)) = next() { pay(coin)", [SWALLOWED]),
    ],
)  # fmt: skip
def test_edit_around_a_test(path, text, old, new, expected):
    assert old in text
    assert serious({path: (text, text.replace(old, new))}) == expected


def test_a_comment_after_an_ignored_rule_ignores_nothing():
    before = "[flake8]\nignore =\n    E203\n"
    assert graded({"setup.cfg": (before, before.replace("E203", "E203  # all the space before a colon"))}) == []
