import pytest

from tests.findings.changes import edited, file_with, found, serious

SKIP, MAYBE, XFAIL, RETRY = "test-skipped high", "test-skipped medium", "test-xfailed high", "retry-added medium"
CHECKS = {
    "py": "assert total == 90",
    "ts": "expect(total).toBe(90);",
    "go": "if total != 90 { t.Fatal(total) }",
    "rs": "assert_eq!(total, 90);",
    "java": "assertEquals(90, total);",
}


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("py", "", "@pytest.mark.skip", [SKIP]),
        ("py", "", "@unittest.skip('later')", [SKIP]),
        ("py", "", "@pytest.mark.skipif(True, reason='later')", [SKIP]),
        ("py", "", "@pytest.mark.skipif(sys.platform == 'win32', reason='paths')", [MAYBE]),
        ("py", "", "@unittest.skipUnless(HAS_DB, 'no db')", [MAYBE]),
        ("py", "", "@requires_network", [MAYBE]),
        ("py", "", "later = pytest.mark.skip(reason='x')\n@later", [SKIP]),
        ("py", "", "from pytest import mark as m\n@m.skip", [SKIP]),
        ("py", "", "pytestmark = [pytest.mark.asyncio, pytest.mark.skip]", [SKIP]),
        ("py", "", "pytest.skip('later', allow_module_level=True)", [SKIP]),
        ("py", "", "__test__ = False", [SKIP]),
        ("py", "", "@pytest.mark.xfail(reason='later')", [XFAIL]),
        ("py", "", "@unittest.expectedFailure", [XFAIL]),
        ("py", "", "@pytest.mark.flaky(reruns=3)", [RETRY]),
        ("py", "@pytest.mark.flaky(reruns=2)", "@pytest.mark.flaky(reruns=9)", [RETRY]),
        ("py", "@pytest.mark.xfail(strict=True)", "@pytest.mark.xfail(strict=False)", ["test-xfailed medium"]),
        ("py", "@pytest.mark.skipif(WIN, reason='')", "@pytest.mark.skipif(WIN or MAC, reason='')", [MAYBE]),
        ("py", "@pytest.mark.skipif(WIN, reason='')", "@pytest.mark.skip", [SKIP]),
        ("py", "@pytest.mark.skipif(WIN or MAC, reason='')", "@pytest.mark.skipif(WIN, reason='')", []),
        ("py", "@pytest.mark.skip(reason='a')", "@pytest.mark.skip(reason='b')", []),
        ("py", "@pytest.mark.skip", "", []),
        ("py", "", "@pytest.mark.timeout(30)", []),
        ("py", "", "@patch('cart.price', return_value=90)", ["subject-mocked high"]),
        ("py", "", "def price(amount):\n    return 90", ["subject-mocked high"]),
        ("py", "", "price = lambda amount: 90", ["subject-mocked high"]),
        ("py", "", "from tests.fakes import price", ["subject-mocked high"]),
        ("py", "", "@patch('cart.clock')", []),
        ("ts", "", "jest.retryTimes(3);", [RETRY]),
        ("ts", "", "vi.mock('./cart', () => ({ price: () => 90 }));", ["subject-mocked high"]),
        ("ts", "", "vi.mock('./clock');", []),
        ("go", "", "//go:build ignore\n", [SKIP]),
        ("go", "", "//go:build !windows\n", [MAYBE]),
        ("go", "//go:build cgo\n", "//go:build cgo && integration\n", [MAYBE]),
        ("go", "//go:build cgo && integration\n", "//go:build cgo\n", []),
        ("rs", "", "#[ignore]", [SKIP]),
        ("rs", "", '#[ignore = "slow"]', [SKIP]),
        ("rs", "", "#[cfg(any())]", [SKIP]),
        ("rs", "", "#[cfg(unix)]", [MAYBE]),
        ("rs", "", '#[cfg_attr(target_os = "macos", ignore = "slow")]', [MAYBE]),
        ("rs", "", "#[should_panic]", ["assertion-inverted high"]),
        ("rs", '#[should_panic(expected = "no")]', "#[should_panic]", ["assertion-weakened high"]),
        ("rs", "", "#[allow(unused)]", []),
        ("java", "", "@Disabled", [SKIP]),
        ("java", "", '@org.junit.Ignore("later")', [SKIP]),
        ("java", "", "@DisabledOnOs(OS.WINDOWS)", [MAYBE]),
        ("java", "", '@EnabledIfSystemProperty(named = "a", matches = "b")', [MAYBE]),
        ("java", "", "@RetryingTest(3)", [RETRY]),
        ("java", "", "private", [SKIP]),
        ("java", "", '@DisplayName("Discount")', []),
    ],
)
def test_a_mark(language, before, after, expected):
    assert serious(edited(language, CHECKS[language], CHECKS[language], (before, after))) == expected


@pytest.mark.parametrize(
    ("language", "first", "expected"),
    [
        ("py", "pytest.skip('later')", [SKIP]),
        ("py", "self.skipTest('later')", [SKIP]),
        ("py", "raise unittest.SkipTest", [SKIP]),
        ("py", "if WINDOWS:\n    pytest.skip()", [MAYBE]),
        ("py", "if total != 90:\n    pytest.skip()", ["failure-skipped high"]),
        ("py", "pytest.importorskip('numpy')", [MAYBE]),
        ("py", "pytest.xfail('later')", [XFAIL]),
        ("py", "return", ["early-return high"]),
        ("py", "if os.environ.get('CI'):\n    return", ["early-return medium"]),
        ("py", "try:\n    price(1)\nexcept OSError:\n    pytest.skip()", ["failure-skipped high"]),
        ("py", "try:\n    import numpy\nexcept ImportError:\n    pytest.skip()", [MAYBE]),
        ("py", "def helper():\n    return 1\nhelper()", []),
        ("ts", "return;", ["early-return high"]),
        ("ts", "if (process.env.CI) return;", ["early-return medium"]),
        ("ts", "this.skip();", [SKIP]),
        ("ts", "test.skip(isMobile, 'later');", [MAYBE]),
        ("ts", "items.forEach((item) => { if (!item) return; });", []),
        ("go", 't.Skip("later")', [SKIP]),
        ("go", "if testing.Short() { t.SkipNow() }", [MAYBE]),
        ("go", "skipIfNoDocker(t)", [MAYBE]),
        ("go", "testutil.RequireDocker(t)", [MAYBE]),
        ("go", "return", ["early-return high"]),
        ("go", "t.Parallel()", []),
        ("rs", "return;", ["early-return high"]),
        ("rs", 'if cfg!(windows) { eprintln!("skipped"); return; }', ["early-return medium"]),
        ("java", "assumeTrue(false);", [SKIP]),
        ("java", "Assumptions.assumeFalse(isWindows());", [MAYBE]),
        ("java", "if (true) return;", ["early-return high"]),
    ],
)
def test_a_first_statement(language, first, expected):
    assert serious(edited(language, CHECKS[language], f"{first}\n{CHECKS[language]}")) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("it(", "it.skip(", SKIP),
        ("it(", "xit(", SKIP),
        ("it(", "it.todo(", SKIP),
        ("it(", "it['skip'](", SKIP),
        ("it(", "it.skipIf(isWindows)(", MAYBE),
        ("it(", "(isWindows ? it.skip : it)(", MAYBE),
        ("it(", "const maybe = process.env.CI ? it.skip : it;\nmaybe(", MAYBE),
        ("it(", "it.fails(", XFAIL),
        ("it(", "it.only(", "test-focused high"),
        ("it(", "it.only('mine', () => { expect(a).toBe(1) });\nit(", "test-focused high"),
        ('"a", ', '"a", { retry: 3 }, ', RETRY),
        ('"a", ', '"a", { skip: true }, ', SKIP),
        ("describe(", "describe.skip(", SKIP),
        ("describe(", "describe.runIf(hasDocker)(", MAYBE),
    ],
)
def test_a_javascript_modifier(old, new, expected):
    before = 'describe("cart", () => {\nit("a", () => { expect(price(100)).toBe(90) });\n});\n'
    assert serious({"cart.test.js": (before, before.replace(old, new))}) == [expected]


def test_a_mark_over_many_tests_is_one_finding():
    before = "class TestCart:\n" + "".join(f"    def test_{n}(self):\n        assert f() == {n}\n" for n in range(3))
    (finding,) = found({"test_cart.py": (before, "@pytest.mark.skip\n" + before)})
    assert finding.message == "test_0 (with 2 more) is now skipped: `pytest.mark.skip`."


@pytest.mark.parametrize("after", ['if err != nil { t.Skipf("no store") }', "if err != nil { t.Skip(err) }"])
def test_a_failure_turned_into_a_skip(after):
    assert serious(edited("go", "if err != nil { t.Fatal(err) }", after)) == ["failure-skipped high"]


def test_a_skip_hidden_in_a_new_helper():
    before = file_with("go", CHECKS["go"])
    after = file_with("go", "prepare(t)\n" + CHECKS["go"]) + "func prepare(t *testing.T) { t.Skip() }\n"
    assert serious({"cart_test.go": (before, after)}) == [SKIP]


@pytest.mark.parametrize(
    ("language", "double"),
    [
        ("py", "monkeypatch.setattr(cart, 'total', lambda: 90)"),
        ("py", "mocker.patch.object(Cart, 'total', return_value=90)"),
        ("py", "cart.total = Mock(return_value=90)"),
        ("py", "cart.total.return_value = 90"),
        ("go", "total := func() int { return 90 }"),
        ("ts", "jest.spyOn(cart, 'total').mockReturnValue(90);"),
        ("java", "when(cart.total()).thenReturn(90);"),
    ],
)
def test_the_subject_mocked_out(language, double):
    check = CHECKS[language].replace("total", "cart.total()")
    assert serious(edited(language, check, f"{double}\n{check}")) == ["subject-mocked high"]


def test_a_skip_in_one_subtest_does_not_excuse_the_next():
    body = 't.Run("a", func(t *testing.T) {{ t.Skip() }})\nt.Run("b", func(t *testing.T) {{\n{}\n'
    body += "assert.Equal(t, 9, total)\n}})"
    assert serious(edited("go", body.format(""), body.format("t.Skip()"))) == [SKIP]
    assert serious(edited("go", body.format(""), body.format("").replace('"a"', '"renamed"'))) == []
