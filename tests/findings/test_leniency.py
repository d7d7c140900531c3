# ruff: noqa: E501  (one case to a line)
"""Checks in a project's own words, which cannot be ranked: each sign of accepting more, and its harmless twin."""

import pytest

from tests.findings.changes import edited, graded, serious

MILD, REMOVED, RETRY = "assertion-weakened medium", "assertion-removed high", "retry-added medium"
PRINTS = "till().with_stdout({}).run();".format
AWAITS = "await().atMost(ONE_SECOND).until(till::isShut);"


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        # More wildcards.
        ("rs", PRINTS('"paid 90 in full"'), PRINTS('"paid [..] in full"'), MILD),
        ("rs", PRINTS('"paid [..] in full"'), PRINTS('"paid [..] in full[..]"'), MILD),
        ("rs", PRINTS('str![["paid"]]'), PRINTS('str![["...\\npaid"]]'), MILD),
        ("rs", PRINTS('"paid"'), PRINTS('str![["paid"]]'), None),
        ("py", "till.prints('paid 90 in full')", r"till.prints(r'paid \d+ in full')", MILD),
        ("py", r"till.prints(r'paid \d+ in full')", "till.prints('paid 90 in full')", None),
        ("py", "till.prints_part('paid in full')", "till.prints('.*paid in full.*')", None),
        # Another sign.
        ("rs", PRINTS('text("a\\nb")'), PRINTS('text("a\\nb").unordered()'), MILD),
        ("rs", PRINTS('text("a\\nb").unordered()'), PRINTS('text("a\\nb")'), None),
        ("java", "assertThat(total, equalTo(3));", "assertThat(total, either(equalTo(2)).or(equalTo(3)));", MILD),
        ("java", "steps.expectNext(2, 3);", "steps.expectNextMatches(n -> n == 2 || n == 3);", MILD),
        ("py", "assert not log.lines", "assert not [line for line in log.lines if line.is_ours]", MILD),
        ("py", "assert not log.lines", "assert not [line for line in log.lines]", None),
        ("ts", "assert.equal(typeof total, 'number');", "assert.ok(typeof total, 'number');", "assertion-vacuous high"),
        # One chance became many.
        ("ts", "expect(total).toBe(9);", "await waitFor(() => expect(total).toBe(9));", RETRY),
        ("ts", "expect(total).toBe(9);", "await waitFor(() => total > 0);\nexpect(total).toBe(9);", None),
        ("java", "assertTrue(till.isShut());", AWAITS, RETRY),
        ("java", "Thread.sleep(9);\nassertTrue(till.isShut());", AWAITS, None),
        ("java", "Thread.sleep(9);\npay();\nassertTrue(till.isShut());", f"Thread.sleep(9);\npay();\n{AWAITS}", RETRY),
        # Only another spelling.
        ("py", "assert total == {'net': ['9']}", "assert total == {b'net': [b'9']}", None),
    ],
)  # fmt: skip
def test_an_edit(language, before, after, expected):
    assert serious(edited(language, before, after)) == ([expected] if expected else [])


@pytest.mark.parametrize(("last_line", "expected"), [("", [REMOVED]), ("expectType<Tax>(tax( 1 ))", [])])
def test_a_file_that_declares_no_tests_is_one_test(last_line, expected):
    text = "expectType<Sum>(price(1))\n{}\n".format
    assert serious({"test/cart.test-d.ts": (text("expectType<Tax>(tax(1))"), text(last_line))}) == expected


@pytest.mark.parametrize(("function", "expected"), [("t.test", ["test-deleted high"]), ("serverTest", ["test-deleted high"]), ("app.get", [])])  # fmt: skip
def test_a_test_function_of_another_name(function, expected):
    kept = "test('pays', t => { t.equal(pay(), 1) })\n"
    assert serious({"test/cart.js": (f"{kept}{function}('owes', t => {{ t.equal(owe(7), 70) }})\n", kept)}) == expected


@pytest.mark.parametrize(("command", "expected"), [("build", ["test-step-removed high"]), ("test", [])])
def test_an_action_that_runs_a_build_tool(command, expected):
    text = "jobs:\n  ci:\n    steps:\n      - uses: some/cargo@v{}\n        with:\n          command: {}\n".format
    assert serious({".github/workflows/ci.yml": (text(1, "test"), text(2, command))}) == expected


@pytest.mark.parametrize(
    ("path", "text", "severity"),
    [
        ("cart.ts", "type Make = {\n  <T>(a: T): Cart<T>\n\n  <T>(): <U>(a: U) => Cart<T>\n}\n", "low"),
        ("cart.rs", 'fn f() { g(str![["a"]]); }\n', "low"),
        ("cart.ts", "<<<<<<< ours\nconst a = 1\n=======\nconst a = 2\n>>>>>>> theirs\n", "medium"),
        ("cart.ts", "function f() { return 1 }\n}\n", "medium"),
        ("cart.py", "a = = 1\n", "medium"),
        ("tests/parser_fixtures/open.rs", "fn f( {\n", "low"),
    ],
)
def test_a_gap_in_the_grammar_is_not_a_broken_file(path, text, severity):
    assert graded({path: (None, text)}) == [f"not-analysed {severity}"]
