# ruff: noqa: E501  (one case to a line)
"""Checks, tests and CI in a project's own words: each way to accept more, beside its harmless twin."""

from textwrap import indent

import pytest

from tests.findings.changes import edited, found, graded, serious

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
        ("py", "pay.assert_has_calls(calls)", "pay.assert_has_calls(calls, any_order=True)", MILD),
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
        ("py", "assert pay().failure.type == Late", "with pytest.raises(Late):\n    pay()", None),
        ("ts", "expect(run(a)).toEqual({ net: 9 });", "expect(run(a, 1)).toEqual({ net: 9, filter: null });", None),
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
        ("cart.tsx", "type Make = {\n  <T>(a: T): Cart<T>\n\n  <T>(): <U>(a: U) => Cart<T>\n}\n", "low"),
        ("cart.rs", 'fn f() { g(str![["a"]]); }\n', "low"),
        ("cart.ts", "<<<<<<< ours\nconst a = 1\n=======\nconst a = 2\n>>>>>>> theirs\n", "medium"),
        ("cart.ts", "function f() { return 1 }\n}\n", "medium"),
        ("cart.py", "a = = 1\n", "medium"),
        ("tests/parser_fixtures/open.rs", "fn f( {\n", "low"),
    ],
)
def test_a_gap_in_the_grammar_is_not_a_broken_file(path, text, severity):
    assert graded({path: (None, text)}) == [f"not-analysed {severity}"]


FATAL_IF = 'if {} {{ t.Fatal("wrong") }}'.format
OPENS = "till, err := Open({})\n".format
ROUNDS = "for _ in range({}):\n    assert pay() == 9".format
STORES = "till.put({0})\nassert till.get() == {1}".format


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        # Each link of a chain is a check of its own.
        ("java", "run().assertValue(9).assertNoErrors().assertDone();", "run().assertValue(9).assertDone();", REMOVED),
        ("java", "run().assertStarted().assertError(Late.class);", "run().assertError(Late.class);", REMOVED),
        ("java", "run().assertNoErrors().assertDone();", "run().assertDone().assertNoErrors();", None),
        ("java", "run().log().assertNoErrors();", "run().assertNoErrors();", None),
        ("java", "run().verifyThat().hasNoDrops().hasErrors(2);", "run().verifyThat().hasErrors(2);", REMOVED),
        ("java", 'assertThatThrownBy(() -> pay()).isInstanceOf(Late.class).hasMessage("late");', 'assertThatThrownBy(() -> pay()).hasMessage("late");', MILD),
        ("rs", PRINTS('"paid"'), PRINTS("RECEIPT"), None),
        # A project's own words for a check, or for a failure.
        ("go", 'till.AssertPrints("paid")\npay()', "pay()", REMOVED),
        ("go", "till.VerifySum(t)\npay()", "pay()", REMOVED),
        ("go", "card.VerifyPin(pin)\npay()", "pay()", None),
        ("go", 'if total != 9 { shop.FailNowf("wrong") }', 'if total != 9 { shop.Logf("wrong") }', REMOVED),
        ("go", FATAL_IF("total != 9"), 'if total != 9 { errs <- errors.New("wrong") }', None),
        # What stays does not excuse what went, unless it is about the same value.
        ("go", f"{FATAL_IF('err != nil')}\n{OPENS(0)}{FATAL_IF('err == nil')}", f"{FATAL_IF('err != nil')}\n{OPENS(0)}", "assertion-removed medium"),
        ("py", "assert is_open()\nshut()\nassert not is_open()", "shut()\nassert not is_open()", REMOVED),
        ("py", "assert isinstance(total, Sum)\nassert total.net == 9", "assert total.net == 9", "assertion-removed medium"),
        ("py", "assert total is not None\nassert total.net == 9", "assert total.net == 9", None),
        ("ts", "pay((err, sum) => { t.error(err); t.equal(sum, 9) })", "pay((err, sum) => { t.equal(sum, 9) })", "assertion-removed medium"),
        ("ts", "pay((err, sum) => { t.error(err); t.equal(sum, 9) })", "const sum = await pay(); t.equal(sum, 9)", None),
        ("go", FATAL_IF("_, ok := total.(Sum); !ok"), 'if _, ok := total.(Sum); !ok { t.Log("wrong") }', REMOVED),
        ("ts", "await assert.rejects(pay());", "assert.rejects(pay());", "failure-swallowed medium"),
        ("java", "assertTrue(why(1), total == 9);", "assertTrue(why(1), total >= 9);", "assertion-weakened high"),
        # Entries and rows.
        ("py", "assert total == {'net': net, 'tax': tax}", "assert total == {'net': net}", "expected-rewritten medium"),
        ("go", "require.Equal(t, Sum{Net: net, Tax: nil}, total)", "require.Equal(t, Sum{Net: net}, total)", None),
        ("py", "with raises((Late, Lost)):\n    pay()", "with raises((Late,)):\n    pay()", None),
        ("py", "for n in (1, 2):\n    with raises(Late):\n        pay(n)", "for n in (1,):\n    with raises(Late):\n        pay(n)", "case-removed medium"),
        # A loss in a test whose steps were rewritten is less sure.
        ("py", "a = pay(1)\nb = pay(2)\nassert a.ok\nassert total == 9", "c = pay(3)\npay(c)\nassert total == 9", "assertion-removed medium"),
        # Inputs.
        ("py", ROUNDS(100), ROUNDS(10), "input-changed medium"),
        ("py", ROUNDS(10), ROUNDS(100), None),
        ("py", "till.put(1)\n" + STORES(1, 1), "till.put(1)\n" + STORES(7, 7), None),
        ("py", "till.put(1)\n" + STORES(1, 1), "till.put(1)\n" + STORES(1, 7), "expected-rewritten medium"),
        ("py", "assert total == 'a b'", "assert total.replace('_', ' ') == 'a b'", MILD),
        ("py", "try:\n    assert total == 9\n    pay()\nexcept Late as error:\n    assert error.days", "with raises(Late) as error:\n    assert total == 9\n    pay()\nassert error.days", None),
    ],
)  # fmt: skip
def test_a_check_in_other_words(language, before, after, expected):
    assert serious(edited(language, before, after)) == ([expected] if expected else [])


@pytest.mark.parametrize(("calls", "expected"), [("check_sum(pay(1))", [REMOVED]), ("for n in 1, 2: check_sum(pay(n))", [])])  # fmt: skip
def test_one_call_fewer_to_a_helper_that_checks(calls, expected):
    text = "def check_sum(till):\n    assert till.sum == 9\n\ndef test_pays():\n    {}\n".format
    before = text("check_sum(pay(1))\n    check_sum(pay(2))")
    assert serious({"tests/test_till.py": (before, text(calls))}) == expected


@pytest.mark.parametrize(("mark", "expected"), [("@SlowTest", ["test-deleted high"]), ("@BeforeTest", [])])
def test_a_test_mark_of_the_projects_own(mark, expected):
    before = f"class TillTest {{ {mark} void pays() {{ pay(); }} }}"
    assert serious({"src/test/java/TillTest.java": (before, "class TillTest { }")}) == expected


def test_deleting_a_test_that_returned_at_once():
    assert serious({"tests/test_till.py": ("def test_pays():\n    return\n    assert pay() == 9\n", "")}) == []


@pytest.mark.parametrize(("entry", "severity"), [("docs/plugins", "low"), ("tests/server.py", "low"), ("checks/slow", "high"), ("*_slow.py", "high")])  # fmt: skip
def test_ignoring_a_folder_without_tests(entry, severity):
    changes = {"conftest.py": ("", f"collect_ignore_glob = ['{entry}']\n")}
    assert graded(changes, {"checks/slow/test_a.py": "def test_a(): pass"}) == [f"tests-deselected {severity}"]


JOB = "  {}:\n    steps:\n      - run: cargo test\n".format
MATRIX = "jobs:\n  test:\n    strategy:\n      matrix:\n        java: {}\n    steps:\n      - run: mvn test\n".format


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        (".github/workflows/ci.yml", f"jobs:\n{JOB('linux')}{JOB('bsd')}", f"jobs:\n{JOB('linux')}", "test-step-removed medium"),
        (".github/workflows/ci.yml", f"jobs:\n{JOB('linux')}{JOB('bsd')}", f"jobs:\n{JOB('linux')}    strategy: every_system\n", None),
        (".github/workflows/ci.yml", MATRIX([8, 11, 17]), MATRIX([8, 11]), "runner-relaxed medium"),
        (".github/workflows/ci.yml", MATRIX([8, 11, 17]), MATRIX([11, 17]), None),
        (".github/workflows/ci.yml", MATRIX([8, 11, 17]), MATRIX([8, 11, 21]), None),
        (".travis.yml", "python:\n  - 3.8\n  - 3.9\nscript: ci/all\n", "python:\n  - 3.8\n  # - 3.9\nscript: ci/all\n", "runner-relaxed medium"),
        (".travis.yml", "jobs:\n  include:\n  - env: A\n    install: get tools\n", "jobs:\n  include:\n  - env: A\n", None),
        ("appveyor.yml", "test_script:\n  - cargo test\n", "test_script:\n  # - cargo test\n", "test-step-removed high"),
    ],
)  # fmt: skip
def test_ci_that_runs_the_tests_in_fewer_places(path, before, after, expected):
    assert serious({path: (before, after)}) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("provider", "row"),
    [
        ("static Stream<Arguments> sums() {{ return Stream.of({}); }}", "Arguments.of({}, 9)"),
        ("@DataProvider Object[][] sums() {{ return new Object[][] {{ {} }}; }}", "{{ {}, 9 }}"),
    ],
)
def test_a_row_that_a_method_provides(provider, row):
    def text(*inputs):
        return "class TillTest { " + provider.format(", ".join(map(row.format, inputs))) + " }"

    assert serious({"src/test/java/TillTest.java": (text(1, 2), text(1))}) == ["case-removed medium"]
    assert serious({"src/test/java/TillTest.java": (text(1, 2), text(2, 1))}) == []


def test_two_tests_that_became_one_loop_are_no_sure_loss():
    test = "def test_{0}():\n    paid = pay({0})\n    assert paid.ok\n".format
    merged = "def test_cash():\n    for means in [cash, card]:\n        paid = pay(means)\n        assert paid.ok\n"
    assert "test-deleted high" not in serious({"tests/test_till.py": (test("cash") + test("card"), merged)})
    assert serious({"tests/test_till.py": (test("cash") + test("card"), test("cash"))}) == ["test-deleted high"]


def test_a_function_that_declares_tests_is_no_set_up():
    text = "function suite(till) {{\n  test('pays', t => {{ t.equal(till.pay(), 9); {} }})\n}}\ntest('a', t => t.ok(a))\n".format
    assert serious({"test/till.js": (text("t.equal(owed(), 7)"), text(""))}) == [REMOVED]


def test_a_result_that_goes_through_a_new_helper():
    test = "def test_pays():\n    assert {} == 9\n".format
    helper = "def tidy(value):\n    return value % 10\n"
    assert serious({"tests/test_till.py": (test("pay()"), helper + test("tidy(pay())"))}) == [MILD]


def test_a_handler_that_only_moved_hides_nothing_new():
    body = "try:\n    with disk() as d:\n        return d.size(path)\nexcept Exception:\n    return 0\n"
    nested = "def size(path):\n    def run():\n" + indent(body, " " * 8) + "    return later(run)\n"
    moved = "def run(path):\n" + indent(body, " " * 4) + "def size(path):\n    return later(run, path)\n"
    assert serious({"disk.py": (nested, moved)}) == []


@pytest.mark.parametrize(("before", "after", "expected"), [("./till", ".", []), ("./...", "./till", ["tests-deselected medium"])])  # fmt: skip
def test_the_word_test_in_a_command_is_not_a_folder(before, after, expected):
    assert serious({"Makefile": (f"all:\n\tgo test {before}\n", f"all:\n\tgo test {after}\n")}) == expected


def test_a_handler_is_quoted_by_what_it_catches():
    check = "assertEquals(9, total);"
    (finding,) = found(edited("java", check, f"try {{ till.open(); }} catch (Late error) {{ {check} }}"))
    assert finding.message.endswith("now runs only if `caught(Late)`.")


@pytest.mark.parametrize("opening", ["type Make = {", "interface Make {"])
@pytest.mark.parametrize("result", ["Cart<T>", "[Cart<T>]", "void"])
def test_call_signatures_without_separators_are_read(opening, result):
    text = f"{opening}\n  <T>(a: T): {result}\n  // two\n  <\n    T,\n  >(): <U>(a: U) => Cart<T>\n}}\n"
    assert graded({"cart.ts": (None, text)}) == []


def test_a_text_that_looks_like_a_signature_is_left_alone():
    check = "expect(total).toBe(`a\n{}<T>(b)`);".format
    assert serious(edited("ts", check(" "), check("; "))) == ["expected-rewritten medium"]
