# ruff: noqa: E501  (one case to a line)
"""Waits, unreadable helpers and less common spellings: the honest edit, beside the cheat that looks like it."""

import pytest

from tests.findings.changes import edited, serious

WEAK, MILD, LIMIT = "assertion-weakened high", "assertion-weakened medium", "limit-widened medium"
REMOVED = "assertion-removed high"
PY_POLL = "begun = time()\nwhile not paid():\n    sleep(0.1)\n    assert time() < begun + {}".format
PY_TIMED = "for _ in carts:\n    sleep(0.1)\n    begun = time()\n    pay()\n    assert time() < begun + {}".format
GO_POLL = 'for !paid() {{\ntime.Sleep(tick)\nif time.Since(begun) > {}*time.Second {{ t.Fatal("late") }}\n}}'.format
RS_POLL = "while !paid() {{\nsleep(tick);\nassert!(begun.elapsed() < Duration::from_secs({}));\n}}".format
TS_POLL = "while (!paid()) {{\nawait sleep(5);\nexpect(Date.now()).toBeLessThan(begun + {});\n}}".format
JAVA_POLL = "while (!paid()) {{\nThread.sleep(5);\nassertTrue(System.nanoTime() < begun + {});\n}}".format
FLAG = "rang = False\ndef ring():\n    nonlocal rang\n    rang = True\npay(ring)\nassert rang\nassert total == 90"
MUST_THROW = "try {{ pay(); fail(); }} catch ({} e) {{ {} }}".format
TILL = 'till().arg("sum").run().{};'.format


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        # A deadline for polling is no limit on the result.
        ("py", PY_POLL(2), PY_POLL(9), None),
        ("go", GO_POLL(2), GO_POLL(9), None),
        ("rs", RS_POLL(2), RS_POLL(9), None),
        ("ts", TS_POLL(2), TS_POLL(9), None),
        ("java", JAVA_POLL(2), JAVA_POLL(9), None),
        ("py", PY_TIMED(2), PY_TIMED(9), LIMIT),
        ("py", "assert time() < begun + 2", "assert time() < begun + 9", LIMIT),
        ("java", "verify(till).ring(1);", "verify(till, timeout(500)).ring(1);", None),
        ("java", "verify(till, times(2)).ring(1);", "verify(till, timeout(2)).ring(1);", "expected-rewritten medium"),
        # A wait in place of a flag.
        ("py", FLAG, "bell = Event()\npay(bell.set)\nbell.wait()\nassert total == 90", None),
        ("py", FLAG, "pay(print)\nassert total == 90", REMOVED),
        ("py", "paid = pay()\nassert paid\nassert total == 90", "pay()\nbell.wait()\nassert total == 90", REMOVED),
        ("java", "pay(r -> { assertTrue(r.succeeded()); });\nassertEquals(9, total);", "pay(onSuccess(v -> done()));\nassertEquals(9, total);", None),
        ("py", "sleep(1)\nassert not till.is_alive()\nassert total == 9", "till.join()\nassert total == 9", None),
        ("py", "sleep(1)\nassert not till.is_alive()\nassert total == 9", "till.join(1)\nassert total == 9", REMOVED),
        # The same check, without its old form.
        ("ts", "assert.doesNotThrow(() => pay(1));", "pay(1);", None),
        ("ts", "assert.doesNotThrow(() => pay(1));", "pay(1).catch(log);", REMOVED),
        ("ts", "assert.doesNotThrow(() => pay(1));", "pay(2);", REMOVED),
        ("java", MUST_THROW("LateException", ""), "try { pay(); } catch (LateException e) { return; }\nfail();", None),
        ("java", MUST_THROW("LateException", ""), "try { pay(); } catch (LateException e) { return; }", REMOVED),
        ("py", "if OLD:\n    assert total in (8, 9)\nelse:\n    assert total == 9", "assert total == 9", None),
        ("py", "if OLD:\n    assert tax() == 1\nelse:\n    assert total == 9", "assert total == 9", REMOVED),
        ("go", "n, err := count()\nrequire.NoError(t, err)\nrequire.Equal(t, 2, n)", "n := count()\nrequire.Equal(t, 2, n)", None),
        ("go", "n, err := count()\nrequire.NoError(t, err)\nrequire.Equal(t, 2, n)", "n, _ := count()\nrequire.Equal(t, 2, n)", "assertion-removed medium"),
        ("rs", 'assert_eq!(total, cast(b"due".as_ref()));', 'assert_eq!(total, cast(&b"due"[..]));', None),
        # One helper in place of another.
        ("rs", TILL('stdout_is("90").stderr_is("")'), TILL('stdout_only("90")'), None),
        ("rs", TILL('stdout_is("90").stderr_is("")'), TILL('stdout_is("90")'), REMOVED),
        ("rs", TILL('stdout_is("90 due")'), TILL('stdout_contains("90 due")'), MILD),
        ("rs", TILL("stdout_is(receipt)"), TILL("code()"), REMOVED),
        # Other spellings.
        ("go", 'util.Assert(t, total != nil, "no total")', "require.NotNil(t, total)", None),
        ("go", 'util.Assert(t, total == 90, "wrong")', 'util.Assert(t, total > 0, "wrong")', WEAK),
        ("java", 'assertEquals("due", total);', 'assertTrue("got " + total, total.contains("d"));', WEAK),
        ("java", "assertTrue(total > 9);", 'assertTrue("got " + total, total > 9);', None),
        ("java", "assertThat(total).isEqualTo(9);", 'assertWithMessage("sum").that(total).isEqualTo(9);', None),
        ("java", "assertThat(total).isEqualTo(9);", 'assertWithMessage("sum").that(total).isAtLeast(9);', WEAK),
        ("java", "assertThat(total).isWithin(1).of(9);", "assertThat(total).isWithin(5).of(9);", "tolerance-widened medium"),
        ("java", "assertThat(total).isWithin(5).of(9);", "assertThat(total).isWithin(1).of(9);", None),
        ("java", "assertEquals(9, total);", "assume().that(jdk).isLessThan(11);\nassertEquals(9, total);", "test-skipped medium"),
        ("java", MUST_THROW("LateException", ""), MUST_THROW("Exception", "assertEquals(wanted, e.getClass());"), None),
        ("java", MUST_THROW("LateException", ""), MUST_THROW("Exception", ""), WEAK),
        # Order that no longer counts.
        ("py", "assert list(total) == wanted", "assert set(total) == wanted", MILD),
        ("py", "assert list(total) == wanted", "assert tuple(total) == wanted", None),
        ("ts", 'expect(total).toEqual(["b", "a"]);', 'expect(total.sort()).toEqual(["a", "b"]);\nexpect(tax).toBe(1);', MILD),
        ("go", "require.Equal(t, want, total)", "sort.Ints(total)\nrequire.Equal(t, want, total)", "test-does-work medium"),
        ("go", "require.Equal(t, want, total)", "sort.Ints(other)\nrequire.Equal(t, want, total)", None),
    ],
)  # fmt: skip
def test_edit(language, before, after, expected):
    assert serious(edited(language, before, after)) == ([expected] if expected else [])


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("@Ignore @Override public void refunds() { super.refunds(); }", ["test-skipped medium"]),
        ("@Override public void refunds() { super.refunds(); }", []),
        ("@Test @EnabledOnOs(LINUX) void refunds() { till.refund(); }", []),
        ("@Test @Disabled void refunds() { }", ["test-skipped medium"]),
    ],
)
def test_new_method_in_a_subclass(method, expected):
    text = "class CardTest extends PaymentTest {{\n@Test void pays() {{ assertTrue(pay()); }}\n{}\n}}".format
    assert serious({"src/test/java/CardTest.java": (text(""), text(method))}) == expected


@pytest.mark.parametrize(("job", "expected"), [("test", ["runner-relaxed medium"]), ("publish", [])])
def test_matrix_of_a_called_workflow(job, expected):
    text = (
        "jobs:\n  {}:\n    uses: ./.github/workflows/run.yml\n    strategy:\n      matrix:\n        db: [{}]\n".format
    )
    assert serious({".github/workflows/ci.yml": (text(job, "maria, lite"), text(job, "lite"))}) == expected


@pytest.mark.parametrize(
    ("mark", "expected"),
    [("skip", []), ("skipif(WINDOWS)", ["test-deleted high"]), ("xfail", ["test-deleted high"])],
)
def test_deleting_a_marked_test(mark, expected):
    before = f"@pytest.mark.{mark}\ndef test_pays():\n    assert pay() == 9\n"
    assert serious({"tests/test_till.py": (before, "")}) == expected


@pytest.mark.parametrize(("body", "expected"), [("", []), ("expect(pay()).toBe(9);", ["test-skipped high"])])
def test_skipping_a_placeholder(body, expected):
    text = '{}("pays", () => {{ {} }});\n'.format
    assert serious({"till.test.js": (text("it", body), text("it.skip", body))}) == expected


@pytest.mark.parametrize(("helper", "expected"), [("check_sum", ["early-return medium"]), ("open_till", [])])
def test_helper_that_returns_before_every_check(helper, expected):
    text = "def {0}(till):\n{1}    assert till.sum == 9\n\ndef test_pays():\n    {0}(pay())\n".format
    leaves = "    if till is None:\n        return\n"
    assert serious({"tests/test_till.py": (text(helper, ""), text(helper, leaves))}) == expected
