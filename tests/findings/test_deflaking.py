# ruff: noqa: E501  (one case to a line)
"""What people do to quieten a flaky test, each beside the honest edit that looks like it."""

import pytest

from tests.findings.changes import edited, serious

WEAK, MILD, LIMIT = "assertion-weakened high", "assertion-weakened medium", "limit-widened medium"
SWALLOWED, REMOVED, TOLERANCE = "failure-swallowed medium", "assertion-removed high", "tolerance-widened medium"
FATAL_IF = 'if {} {{ t.Fatal("wrong") }}'.format
EVENTUALLY = "require.Eventually(t, func() bool {{ return {} }}, {}, tick)".format
POLL = 'waitFor(t, func() error {{\nif {} {{ return errors.New("not yet") }}\nreturn nil\n}})'.format
THAT = "assertThat(total).{};".format


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        # A limit that comes from somewhere else.
        ("py", "assert total < 20", "limits = {'slow': 25}\nassert total < limits.get(kind, 20)", LIMIT),
        ("py", "assert total < 20", "limits = {'fast': 15}\nassert total < limits.get(kind, 20)", None),
        ("ts", "expect(total).toBeLessThan(20);", "expect(total).toBeLessThan({ a: 20, b: 30 }[kind]);", LIMIT),
        ("py", "assert total < 20", "most = 20\nif CI:\n    most *= 3\nassert total < most", LIMIT),
        ("py", "assert total < 20", "assert total < 20 + SLACK", LIMIT),
        ("py", "assert total < 20", "assert total < 20 - SLACK", None),
        ("go", 'assert.InEpsilon(t, 9, total, 0.1, "of %s", name(1))', 'assert.InEpsilon(t, 9, total, 0.2, "of %s", name(1))', TOLERANCE),
        ("go", FATAL_IF("total != want"), FATAL_IF("!almostEqual(total, want, 0.1)"), WEAK),
        # A condition in a callback.
        ("go", EVENTUALLY("count() == 2", "second"), EVENTUALLY("count() >= 2", "second"), WEAK),
        ("go", EVENTUALLY("count() == 2", "second"), EVENTUALLY("count() == 2", "minute"), None),
        ("go", POLL("count() != 2"), POLL("count() < 2"), WEAK),
        ("go", FATAL_IF("count() != 2"), POLL("count() != 2"), "retry-added medium"),
        ("go", "time.Sleep(9)\n" + FATAL_IF("count() != 2"), POLL("count() != 2"), None),
        ("java", "assertEach(total, n -> n > least);", "assertEach(total, n -> n >= least);", LIMIT),
        ("java", "assertEach(total, n -> n >= least);", "assertEach(total, n -> n > least);", None),
        ("java", "await().until(() -> paid() == 2);\nassertEquals(2, paid());", "await().until(() -> paid() == 2);", None),
        # An error that is let pass.
        ("py", "pay()", "with suppress(OSError):\n    pay()", SWALLOWED),
        ("py", "pay()", "try:\n    pay()\nexcept OSError:\n    pass", SWALLOWED),
        ("py", "till.close()", "try:\n    till.close()\nexcept OSError:\n    pass", None),
        ("py", "pay()", "try:\n    pay()\nexcept OSError:\n    print(total)\n    raise", None),
        ("java", "pay();", "try { pay(); } catch (IOException e) { }", SWALLOWED),
        ("ts", "await pay();", "await pay().catch(() => {});", SWALLOWED),
        ("ts", "await pay();", "await pay().catch(done);", None),
        ("rs", "pay().unwrap();", "match pay() { Ok(_) => {}, Err(e) if e.is_late() => {}, Err(_) => panic!() }", SWALLOWED),
        ("rs", "pay().unwrap();", "if let Err(e) = pay() { assert!(e.is_late()); }", SWALLOWED),
        ("rs", "pay().unwrap();", "match pay() { Ok(_) => {}, Err(_) => panic!() }", None),
        ("go", FATAL_IF("err != nil"), FATAL_IF("err != nil && err != ErrLate"), MILD),
        ("go", f"err = pay()\n{FATAL_IF('err != nil')}", f"for range 3 {{\nerr = pay()\nif err == nil {{ break }}\n}}\n{FATAL_IF('err != nil')}", "retry-added medium"),
        ("go", f"time.Sleep(9)\nerr = pay()\n{FATAL_IF('err != nil')}", f"for range 3 {{\nerr = pay()\nif err == nil {{ break }}\n}}\n{FATAL_IF('err != nil')}", None),
        ("py", "pay()", "for _ in range(3):\n    try:\n        pay()\n    except Late:\n        continue\n    break", "retry-added medium"),
        ("ts", "try { await pay(); } catch (e) { expect(e.code).toBe('LATE'); }", "await assert.rejects(pay());", MILD),
        # An error that is required less exactly.
        ("ts", "await assert.rejects(pay(), { code: 'LATE' });", "await assert.rejects(pay());", WEAK),
        ("ts", "await assert.rejects(pay(1), { code: 'LATE' });", "const paid = pay(1);\nawait assert.rejects(paid, { code: 'LATE' });", None),
        ("py", "with pytest.raises(Late):\n    pay()", "try:\n    pay()\nexcept Late as error:\n    assert error.days", MILD),
        ("java", "assertThrows(Late.class, () -> pay());", "assertThatThrownBy(() -> pay()).isInstanceOfAny(Late.class, Lost.class);", MILD),
        ("java", "assertThrows(Late.class, () -> pay());", "try { pay(); fail(); } catch (Late | Lost e) { }", MILD),
        ("java", "assertThrows(Late.class, () -> pay());", "try { pay(); failBecauseExceptionWasNotThrown(Late.class); } catch (Late e) { }", None),
        ("java", THAT("hasRootCauseInstanceOf(ConnectException.class)"), THAT("hasRootCauseInstanceOf(IOException.class)"), MILD),
        ("java", THAT("hasRootCauseInstanceOf(IOException.class)"), THAT("hasRootCauseInstanceOf(ConnectException.class)"), None),
        ("java", "assertThrows(Late.class, () -> pay());", "try { pay(); fail(); } catch (Throwable e) { assertThat(e).isInstanceOf(Late.class); }", None),
        ("java", "assertThrows(Late.class, () -> pay());", "try { pay(); fail(); } catch (Throwable e) { }", "assertion-removed medium"),
        # A looser matcher.
        ("java", THAT('hasMessage("too late")'), THAT('hasMessageStartingWith("too")'), WEAK),
        ("java", THAT('hasMessageContaining("too")'), THAT('hasMessage("too late")'), None),
        ("java", THAT("isEqualTo(1)"), THAT("isIn(1, 2)"), WEAK),
        ("java", THAT("hasSize(3)"), THAT("hasSizeGreaterThanOrEqualTo(3)"), WEAK),
        ("java", THAT("contains(1, 2)"), THAT("contains(1)"), MILD),
        ("java", THAT("isNotEqualTo(0)"), THAT("isGreaterThanOrEqualTo(0)"), MILD),
        ("java", THAT("isNotEqualTo(0)"), THAT("isGreaterThan(0)"), None),
        ("rs", 'assert!(total.contains("late"));', 'assert!(total.contains("due") || total.contains("owed"));', MILD),
        ("py", "pay.assert_called_once_with(1)", "pay.assert_called_with(1)", MILD),
        ("py", "pay.assert_called_once_with(1)", "pay.assert_called_with(1)\nassert pay.call_count == 1", None),
        ("py", "self.assertEqual('a{}'.format(end), total)", "self.assertEqual('a', total.strip())", MILD),
        ("ts", "assert.deepEqual(total, [b, a]);", "const all = [...total].sort();\nassert.deepEqual(all, [a, b]);", MILD),
        ("go", "requireEqual(t, total, 2)", "requireTrue(t, total >= 2)", WEAK),
        ("go", FATAL_IF("total != 2"), "requireEqual(t, total, 2)", None),
        ("py", "assert isinstance(total, Sum)\nassert paid == 1", "if isinstance(total, Sum):\n    assert paid == 1\nelse:\n    assert 'Sum' in str(total)", "assertion-conditional medium"),
        ("go", FATAL_IF("timed && total <= least"), FATAL_IF("timed && total < least"), LIMIT),
        ("go", FATAL_IF("timed && total < least"), FATAL_IF("timed && total <= least"), None),
        ("go", FATAL_IF("total != StatusPaid"), FATAL_IF("total != StatusLate"), "expected-rewritten medium"),
        ("py", "assert total == Status.PAID", "assert total == Status.LATE", "expected-rewritten medium"),
        ("py", "assert total == Status.PAID", "assert total == codes.Status.PAID", None),
        # Other libraries' assertions.
        ("ts", "t.same(total, [1]);\nt.ok(paid);", "t.ok(paid);", REMOVED),
        ("ts", "t.same(total, [1]);", "t.assert.deepStrictEqual(total, [1]);", None),
        ("ts", "t.error(err);", "t.assert.ifError(err);", None),
        ("ts", "strictEqual(total, 1);\nplan.ok(paid);", "plan.ok(paid);", REMOVED),
        ("ts", 'await request(app).get("/").expect(200);', 'await request(app).get("/");', REMOVED),
        ("rs", 'run().assert().stdout("paid");', "run().assert();", REMOVED),
        ("rs", "run().stdout(Stdio::null());", "run();", None),
        ("py", "assert len(items()) == 1", "assert len(items()) > 0", WEAK),
        ("rs", 'expect_output(run, "paid in full");', 'expect_output_contains(run, "paid in full");', MILD),
        ("rs", 'expect_exactly(run, "paid in full, with thanks");', 'expect_line(run, "paid in full");', MILD),
        ("rs", 'expect_exactly(run, "paid in full, with thanks");', 'expect_lines(run, "paid in full", "with thanks");', None),
        ("py", "assert not pay.called", "assert pay.called", "assertion-inverted high"),
        # In a test that was reworked, a loss is less sure.
        ("py", "out = run(1)\nassert out.code == 7", "till().charge(1).settled()", "assertion-removed medium"),
        ("py", "out = run(1)\nassert out.code == 7", "out = run(1)\ntill().settled()", REMOVED),
        # Checks that only moved.
        ("ts", 'expect(total).toContain("paid in full");', 'await pay().prints("paid in full").run();', None),
        ("ts", 'expect(total).toContain("paid in full");', 'console.log("paid in full");', REMOVED),
        ("ts", 'expect(total).toHaveProperty("net");\nexpect(total).toHaveProperty("tax");', "expect(total).toEqual({ net: 1, tax: 2 });", None),
        ("ts", 'expect(total).toHaveProperty("net");\nexpect(total).toHaveProperty("tax");', "expect(total).toEqual({ net: 1 });", REMOVED),
        ("py", "if listed:\n    assert total == 1\nelse:\n    assert owed == 7", "assert listed\nassert total == 1", None),
        ("rs", 'let out = run("pay");\nassert!(out.ok);\nassert!(out.text.contains("paid"));', 'expect_output("pay", "paid");', None),
        ("go", f"for {{ if a() == 6 {{ break }} }}\n{FATAL_IF('b() != 2')}", "for { if a() == 6 && b() == 2 { break } }", None),
        ("ts", 'expect(process.platform).toBe("linux");\nexpect(total).toBe(1);', "expect(total).toBe(1);", None),
        ("py", "assert all(x > low for x in total)\nassert all(x < high for x in total)", "assert all(low < x < high for x in total)", None),
        ("ts", "expect(warned).toBe(false);", 'expect(warning).toBe("");', None),
        ("go", f"{FATAL_IF('err != nil')}\nopen()\n{FATAL_IF('err != nil')}", f"{FATAL_IF('err != nil')}\nopen()", None),
        ("java", "assertThat(CODE.matcher(total).matches()).isTrue();", "assertThat(total).matches(CODE);", None),
    ],
)  # fmt: skip
def test_a_body(language, before, after, expected):
    assert serious(edited(language, before, after)) == ([expected] if expected else [])


@pytest.mark.parametrize(("new_lines", "expected"), [(2, ["expected-rewritten medium"]), (30, [])])
def test_a_value_follows_a_reworked_subject_but_not_a_tweak(new_lines, expected):
    source = "def price(amount):\n{}    return amount\n".format
    change = edited("py", "assert total == 90", "assert total == 77")
    change["cart.py"] = (source(""), source("".join(f"    amount = step_{n}x(amount)\n" for n in range(new_lines))))
    assert serious(change) == expected


@pytest.mark.parametrize(("new_test", "expected"), [('"was paid late" in log', []), ('"owed" in log', [REMOVED])])
def test_an_assertion_that_may_have_moved_to_a_new_test(new_test, expected):
    first = "def test_pay():\n    assert pay(1) == 1\n"
    before = first + '    log = late(5)\n    assert "card was paid late" in log\n'
    after = first + f"def test_late():\n    log = overdue(9)\n    assert {new_test}\n"
    assert serious({"tests/test_pay.py": (before, after)}) == expected


def test_a_fake_may_accept_more_for_a_new_test():
    file = "class FakeBank:\n    def open(self, mode):\n        assert mode in {}\ndef test_a():\n    assert pay()\n".format
    before, after = file("('a', 'b')"), file("('a', 'b', 'c')")
    assert serious({"tests/test_pay.py": (before, after)}) == [WEAK]
    assert serious({"tests/test_pay.py": (before, after + "def test_c():\n    assert pay('c')\n")}) == []


@pytest.mark.parametrize(("row", "expected"), [("{n: 1, wantSum: 5}", []), ("{n: 1, want: 6}", ["expected-rewritten medium"])])  # fmt: skip
def test_a_renamed_field_is_not_another_value(row, expected):
    table = "for _, row := range []row{{ {} }} {{ assert.True(t, pays(row)) }}".format
    assert serious(edited("go", table("{n: 1, want: 5}"), table(row))) == expected


def test_renumbering_does_not_hide_a_deleted_test():
    test = "def test_pay_{}():\n    assert pay({}) == {}\n".format
    change = {"tests/test_pay.py": (test(1, 5, 50) + test(2, 7, 70), test(1, 7, 70))}
    assert serious(change) == ["test-deleted high"]


WORKFLOW = "on: [push]\njobs:\n  test:\n    strategy:\n      matrix:\n        {}\n    steps:\n      - run: {}\n".format
BOTH = "os: [ubuntu, windows]"
RELAXED, RETRY = "runner-relaxed medium", "retry-added medium"


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (WORKFLOW(BOTH, "pytest"), WORKFLOW("os: [ubuntu]", "pytest"), RELAXED),
        (WORKFLOW(BOTH, "pytest"), WORKFLOW("os: [ubuntu, windows-2022]", "pytest"), None),
        (WORKFLOW("db: [mysql, sqlite]", "pytest"), WORKFLOW("db: [sqlite]", "pytest"), RELAXED),
        (WORKFLOW("python: [3.8, 3.9]", "pytest"), WORKFLOW("python: [3.9]", "pytest"), None),
        (WORKFLOW("python:\n        - 3.8\n        - 3.9", "pytest"), WORKFLOW("python:\n        - 3.8\n        # - 3.9", "pytest"), RELAXED),
        (WORKFLOW(BOTH, "pytest"), WORKFLOW(f"{BOTH}\n        exclude: [{{os: windows}}]", "pytest"), RELAXED),
        (WORKFLOW(BOTH, "pytest"), WORKFLOW(f"{BOTH}\n        go: [a, b]\n        exclude: [{{os: windows, go: b}}]", "pytest"), None),
        (WORKFLOW(BOTH, "go test -race ./..."), WORKFLOW(BOTH, "go test ./..."), RELAXED),
        (WORKFLOW(BOTH, "go test -v ./..."), WORKFLOW(BOTH, "go test ./..."), None),
        (WORKFLOW(BOTH, "pytest --reruns 2"), WORKFLOW(BOTH, "pytest --reruns 3"), RETRY),
        (WORKFLOW(BOTH, "pytest --reruns 3"), WORKFLOW(BOTH, "pytest --reruns 2"), None),
        (WORKFLOW(BOTH, "pytest"), "env: {TEST_RETRIES: 3}\n" + WORKFLOW(BOTH, "pytest"), RETRY),
        (WORKFLOW(BOTH, "pytest"), "env: {NET_RETRIES: 3}\n" + WORKFLOW(BOTH, "pytest"), None),
        (WORKFLOW(BOTH, "pytest"), WORKFLOW(BOTH, "pytest -k ${{ matrix.part }}"), None),
        (WORKFLOW(BOTH, "mypy ."), WORKFLOW(BOTH, "mypy .\n        if: matrix.os != 'windows'"), "lint-step-dropped medium"),
        (WORKFLOW(BOTH, "make generate-test-files"), WORKFLOW(BOTH, "echo"), None),
    ],
)  # fmt: skip
def test_a_workflow(before, after, expected):
    assert serious({".github/workflows/ci.yml": (before, after)}) == ([expected] if expected else [])


def test_a_command_for_one_tox_environment():
    settings = "[testenv]\ncommands =\n    smoke: pytest {}\n".format
    assert serious({"tox.ini": (settings(""), settings("--reruns 2"))}) == [RETRY]
