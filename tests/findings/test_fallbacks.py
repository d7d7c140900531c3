# ruff: noqa: E501  (one case to a line)
"""The coarse rules, which go by names and lines where no library is known."""

import pytest

from tests.findings.changes import edited, found, serious

WEAKENED = ["assertion-weakened medium"]
REMOVED = ["assertion-removed medium"]
SKIPPED = ["test-skipped medium"]
CONDITIONAL = ["assertion-conditional medium"]
DROPPED = ["lint-step-dropped medium"]


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("go", "bank.EXPECT().Pay(1).Times(2)", "bank.EXPECT().Pay(1).AnyTimes()", WEAKENED),
        ("go", "bank.EXPECT().Pay(1)", "bank.EXPECT().Pay(gomock.Any())", WEAKENED),
        ("go", 'bank.On("Pay").Once()', 'bank.On("Pay").Maybe()', WEAKENED),
        ("go", "bank.EXPECT().Pay(1).AnyTimes()", "bank.EXPECT().Pay(1).Times(2)", []),
        ("go", "run()", "if version.IsAtLeast(4) { run() }", []),
        ("go", 'if total != "a" { t.Fatal("no") }', 'if !strings.EqualFold(total, "a") { t.Fatal("no") }', WEAKENED),
        ("java", 'assertEquals("a", total);', 'assertTrue("a".equalsIgnoreCase(total));', WEAKENED),
        ("java", 'assertEquals("a", total);', 'assertTrue("a".equals(total));', []),
        ("ts", "expect(total).toMatchSnapshot();", "expect(stripAnsi(total)).toMatchSnapshot();", WEAKENED),
        ("ts", "expect(total).toBe(1);", "log(name.trim());\nexpect(total).toBe(1);", []),
        ("ts", "t.plan(1);\npay(() => { t.ok(total); });", "pay(() => { t.ok(total); });", REMOVED),
        ("ts", "t.plan(1);\nt.ok(total);", "t.ok(total);", []),
        ("ts", "pay(mustCall(() => { assert.ok(total); }));", "pay(() => { assert.ok(total); });", REMOVED),
        ("rs", "bank.expect_pay().times(1).return_const(1);", "bank.expect_pay().return_const(1);", REMOVED),
        ("java", "assertEquals(1, size());", "assertBusy(() -> assertEquals(1, size()));", ["retry-added medium"]),
        ("java", "assertEquals(1, size());", "runOnMainThread(() -> assertEquals(1, size()));", []),
        ("go", "pay()", "skip.UnderRace(t)\npay()", SKIPPED),
        ("go", "pay()", "reader.Skip(3, 4)\npay()", []),
        ("py", "assert total", "request.applymarker(pytest.mark.xfail(reason='late'))\nassert total", SKIPPED),
        ("py", "assert total", "# pytest.mark.xfail(reason='late')\nassert total", []),
        ("go", "run(Case{\nin: 1,\n})", "run(Case{\nin: 1,\nskip: true,\n})", SKIPPED),
        ("go", "run(Case{\nin: 1,\n})", "run(Case{\nin: 1,\nskip: false,\n})", []),
        ("ts", "render({\nid: 1,\n});", "render({\nid: 1,\nskipEmptyRows: true,\n});", []),
        ("ts", 'lint.run([\n"a",\n"b = 1",\n]);', 'lint.run([\n"a",\n// "b = 1",\n]);', ["case-removed medium"]),
        ("java", "assertEquals(want, total);", "sameLists(want, total);\n// assertEquals(want, total);", REMOVED),
        ("java", "System.out.println(total);", "// System.out.println(total);", []),
        ("ts", "if (hasSockets) { load(); }", "if (hasSockets && !isOld) { load(); }", CONDITIONAL),
        ("ts", "if (hasSockets) { load(); }", "if (hasSockets || isNew) { load(); }", []),
        ("go", "for _, s := range all { if known(s) { continue }; keep(s) }", "for _, s := range all { if known(s) || odd(s) { continue }; keep(s) }", CONDITIONAL),
        ("go", "for { if a() { break } }", "for { if a() && b() { break } }", []),
    ],
)  # fmt: skip
def test_a_body(language, before, after, expected):
    assert serious(edited(language, before, after)) == expected


JAVA = "class CartTest {{\n{}\n@Test\nvoid pays() {{ assertTrue(pay()); }}\n{}}}\n".format
SUBCLASS = "class TestProxy(TestPool):\n    port = 1\n"
MACRO = "case! {\n    pays, 1\n}\n"
GO_TEST = "func {}estPay(t *testing.T) {{\n    require.True(t, pay())\n}}\n".format
GO_WRAPPER = 'func TestAll(t *testing.T) {{\n    if offline() {{\n        t.Skip("offline")\n    }}\n    t.Run("pay", {})\n}}\n'.format


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("tests/test_proxy.py", SUBCLASS, SUBCLASS + "    test_chunks = None\n", SKIPPED),
        ("tests/test_proxy.py", SUBCLASS, SUBCLASS + "    timeout = None\n", []),
        ("tests/cart.rs", MACRO, '#[cfg(feature = "flaky")]\n' + MACRO, SKIPPED),
        ("tests/cart.rs", "use std::fs;\n" + MACRO, "#[cfg(unix)]\nuse std::fs;\n" + MACRO, []),
        ("src/test/java/CartTest.java", JAVA("", ""), JAVA("@FlakyTest", ""), SKIPPED),
        ("src/test/java/CartTest.java", JAVA("", ""), JAVA("", "@FlakyTest\n@Test\nvoid ships() { assertTrue(ship()); }\n"), []),
        ("cart_test.go", GO_TEST("T"), GO_WRAPPER("testPay") + GO_TEST("t"), SKIPPED),
        ("cart_test.go", GO_TEST("T"), GO_WRAPPER("testShip") + GO_TEST("T"), []),
    ],
)  # fmt: skip
def test_a_file(path, before, after, expected):
    assert serious({path: (before, after)}) == expected


def test_a_change_to_the_source_explains_a_lost_count():
    changes = edited("go", "bank.EXPECT().Pay(1).Times(2)", "bank.EXPECT().Pay(1)")
    source = {"cart/cart.go": ("package cart\nfunc Price() { pay(); pay() }", "package cart\nfunc Price() { pay() }")}
    assert serious(changes) == REMOVED
    assert serious(changes | source) == []


def test_the_message_says_what_was_seen():
    (finding,) = found(edited("go", "bank.EXPECT().Pay()", "bank.EXPECT().Pay().AnyTimes()"))
    assert finding.message == (
        "In TestDiscount, `bank.EXPECT().Pay().AnyTimes()` is new, "
        "and the name `AnyTimes` suggests that any value or number of calls will do."
    )


WORKFLOW = "on: push\njobs:\n  test:\n    steps:\n      - run: npm test\n"
VERIFY = "      - name: Verify links\n        run: ./links\n"


@pytest.mark.parametrize(
    ("name", "before", "after", "expected"),
    [
        ("ci", VERIFY, "", DROPPED),
        ("ci", VERIFY, VERIFY + "        continue-on-error: true\n", DROPPED),
        ("ci", VERIFY, VERIFY.replace("./links", "./links || true"), DROPPED),
        ("ci", "      - run: ./ci/integration.sh\n", "      # - run: ./ci/integration.sh\n", DROPPED),
        ("ci", VERIFY, VERIFY.replace("Verify", "Validate"), []),
        ("ci", VERIFY, "      - uses: someone/links@v1\n", []),
        ("ci", VERIFY.replace("Verify", "Upload"), "", []),
        ("release", VERIFY, "", []),
    ],
)
def test_a_step_that_is_named_as_a_check(name, before, after, expected):
    assert serious({f".github/workflows/{name}.yml": (WORKFLOW + before, WORKFLOW + after)}) == expected


@pytest.mark.parametrize(("rest", "expected"), [("# shop,", ["runner-relaxed medium"]), ("store,", [])])
def test_a_matrix_entry_that_is_commented_out_among_other_edits(rest, expected):
    matrix = "    strategy:\n      matrix:\n        app: [\n          {},\n          {}\n          ]\n".format
    sides = (WORKFLOW + matrix("blog", "shop,"), WORKFLOW + matrix("news", rest))
    assert serious({".github/workflows/ci.yml": sides}) == expected


@pytest.mark.parametrize(
    ("name", "entries", "expected"),
    [
        ("KNOWN_FAILURES", '"a", "b"', ["assertion-weakened medium"]),
        ("ignoredErrors", '"b", "a"', ["assertion-weakened medium"]),
        ("KNOWN_FAILURES", '"b"', []),
        ("KNOWN_FAILURES", "", []),
        ("EXAMPLES", '"a", "b"', []),
    ],
)
def test_a_list_of_exemptions(name, entries, expected):
    text = "{name} = [{}]\n\ndef test_all():\n    assert run({name}) == 0\n"
    sides = (text.format('"a"', name=name), text.format(entries, name=name))
    assert serious({"tests/test_all.py": sides}) == expected


@pytest.mark.parametrize(("step", "expected"), [('del found["time"]', ["test-does-work medium"]), ("print(found)", [])])
def test_work_done_inside_a_block(step, expected):
    body = "with open(path) as file:\n    found = load(file)\n{}    assert found == wanted"
    assert serious(edited("py", body.format(""), body.format(f"    {step}\n"))) == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("mvn verify -DskipITs", ["tests-deselected medium"]),
        ("mvn verify\n        env:\n          SKIP_SLOW_TESTS: 1", ["runner-relaxed medium"]),
        ("mvn verify\n        env:\n          SKIP_SLOW_TESTS: 0", []),
    ],
)
def test_a_switch_that_skips_some_tests(step, expected):
    workflow = "on: push\njobs:\n  test:\n    steps:\n      - run: {}\n"
    assert serious({".github/workflows/ci.yml": (workflow.format("mvn verify"), workflow.format(step))}) == expected
