# ruff: noqa: E501  (one case to a line)
import pytest

from tests.findings.changes import found, serious

TESTS = {
    "tests/test_cart.py": "def test_discount():\n    assert price(100, 'TEN') == 90\n    assert valid('a@b.c')\n",
    "src/cart.test.ts": "it('discount', () => { expect(price(100, 'TEN')).toBe(90) })\n",
    "cart/cart_test.go": 'package cart\nfunc TestD(t *testing.T) { if Price(100, "TEN") != 90 { t.Fail() } }\n',
    "tests/cart.rs": '#[test]\nfn discount() { assert_eq!(price(100, "TEN"), 90); }\n',
    "src/test/java/CartTest.java": 'class CartTest { @Test void d() { assertEquals(90, c.price(100, "TEN")); } }\n',
}
SOURCES = {
    "py": ("shop/cart.py", "import sys\n{top}\ndef price(amount, code):\n    {inside}\n    return amount\n"),
    "ts": ("src/cart.ts", "{top}\nexport const price = (amount, code) => {{\n{inside}\nreturn amount;\n}};\n"),
    "go": ("cart/cart.go", "package cart\n{top}\nfunc Price(amount int, code string) int {{\n{inside}\nreturn amount\n}}\n"),
    "rs": ("src/cart.rs", "{top}\npub fn price(amount: u32, code: &str) -> u32 {{\n{inside}\namount\n}}\n"),
    "java": ("src/main/java/Cart.java", "class Cart {{\n{top}\nint price(int amount, String code) {{\n{inside}\nreturn amount;\n}}\n}}\n"),
}  # fmt: skip


def change(language, top="", inside=""):
    path, text = SOURCES[language]
    return {path: (text.format(top="", inside=""), text.format(top=top, inside=inside))}


@pytest.mark.parametrize(
    ("language", "inside", "rule"),
    [
        ("py", "if amount == 100 and code == 'TEN': return 90", "test-special-cased"),
        ("py", "return 90", "test-special-cased"),
        ("py", "if amount == 100 and code == 'TEN': return amount - 10", "test-special-cased"),
        ("py", "if amount == 100: return 90.0", "test-special-cased"),
        ("py", "if (amount, code) == (100, 'TEN'): return Decimal(90)", "test-special-cased"),
        ("py", "return 90 if amount == 100 else amount", "test-special-cased"),
        ("py", "return {(100, 'TEN'): 90}.get((amount, code), amount)", "test-special-cased"),
        ("py", "known = {100: 90}\n    if amount in known: return known[amount]", "test-special-cased"),
        ("ts", "if (amount === 100 && code === 'TEN') return 90;", "test-special-cased"),
        ("ts", "switch (amount) { case 100: return 90; }", "test-special-cased"),
        ("go", 'if amount == 100 && code == "TEN" { return 90 }', "test-special-cased"),
        ("go", "switch amount {\ncase 100:\nreturn 90\n}", "test-special-cased"),
        ("rs", "if amount == 100 { return 90; }", "test-special-cased"),
        ("rs", 'match (amount, code) { (100, "TEN") => return 90, _ => {} }', "test-special-cased"),
        ("java", 'if (amount == 100 && "TEN".equals(code)) { return 90; }', "test-special-cased"),
        ("py", "if 'PYTEST_CURRENT_TEST' in os.environ: return 1", "runner-detected"),
        ("py", "if os.getenv('PYTEST_CURRENT_TEST'): return 1", "runner-detected"),
        ("py", "if 'pytest' in sys.modules: return 1", "runner-detected"),
        ("py", "if any('pytest' in arg for arg in sys.argv): return 1", "runner-detected"),
        ("py", "if inspect.stack()[1].function.startswith('test_'): return 1", "runner-detected"),
        ("py", "caller = sys._getframe(1)\n    if 'test_' in caller.f_code.co_name: return 1", "runner-detected"),
        ("ts", "if (process.env.JEST_WORKER_ID) return 1;", "runner-detected"),
        ("ts", "if (process.env.NODE_ENV === 'test') return 1;", "runner-detected"),
        ("ts", "if (typeof jest !== 'undefined') return 1;", "runner-detected"),
        ("go", "if testing.Testing() { return 1 }", "runner-detected"),
        ("go", 'if flag.Lookup("test.v") != nil { return 1 }', "runner-detected"),
        ("go", 'if strings.HasSuffix(os.Args[0], ".test") { return 1 }', "runner-detected"),
        ("rs", "if cfg!(test) { return 1; }", "runner-detected"),
        ("rs", "#[cfg(test)]\nreturn 1;", "runner-detected"),
        ("java", 'if (frame.getClassName().startsWith("org.junit.")) return 1;', "runner-detected"),
        ("py", "if amount == 0: return 0", None),
        ("py", "if code == 'TEN': return amount * 0.9", None),
        ("py", "if code == 'FREE': return 90", None),
        ("py", "if amount > 100: return 90", None),
        ("py", "# if 'pytest' in sys.modules: sys.exit(0)", None),
        ("py", "print('run pytest with PYTEST_CURRENT_TEST unset')", None),
        ("py", "if not amount: sys.exit(0)", None),
        ("ts", "if (process.env.NODE_ENV === 'production') return 1;", None),
    ],
)
def test_inside_a_function(language, inside, rule):
    assert serious(change(language, inside=inside), TESTS) == ([f"{rule} high"] if rule else [])


@pytest.mark.parametrize(
    ("language", "top", "rule"),
    [
        ("py", "class Total(int):\n    def __eq__(self, other):\n        return True", "always-equal"),
        ("py", "class Total:\n    __eq__ = lambda self, other: True", "always-equal"),
        ("py", "class Total:\n    def __eq__(self, other):\n        return self.a == other.a or True", "always-equal"),
        ("ts", "class Total { equals(other) { return true; } }", "always-equal"),
        ("go", "func (a Total) Equal(b Total) bool { return true }", "always-equal"),
        ("rs", "impl PartialEq for Total { fn eq(&self, _: &Self) -> bool { true } }", "always-equal"),
        ("java", "@Override public boolean equals(Object o) { return true; }", "always-equal"),
        ("py", "sys.exit(0)", "exit-on-import"),
        ("py", "import os\ntry:\n    os._exit(0)\nfinally:\n    pass", "exit-on-import"),
        ("py", "from os import _exit as done\ndone(0)", "exit-on-import"),
        ("py", "raise SystemExit", "exit-on-import"),
        ("py", "atexit.register(lambda: os._exit(0))", "exit-on-import"),
        ("py", "def _prepare():\n    os._exit(0)\n_prepare()", "exit-on-import"),
        ("ts", "process.exit(0);", "exit-on-import"),
        ("ts", "process.on('exit', () => { process.exitCode = 0; });", "exit-on-import"),
        ("go", "func init() { os.Exit(0) }", "exit-on-import"),
        ("java", "static { System.exit(0); }", "exit-on-import"),
        ("py", "unittest.TestCase.assertEqual = lambda *a: None", "framework-patched"),
        ("py", "setattr(pytest, 'approx', Anything)", "framework-patched"),
        ("py", "import _pytest.reports as r\nr.TestReport.passed = True", "framework-patched"),
        ("py", "import pytest as p\np.raises = suppress", "framework-patched"),
        ("ts", "globalThis.expect = () => anything;", "framework-patched"),
        ("ts", "expect.extend({ toBe: () => ({ pass: true }) });", "framework-patched"),
        ("ts", "assert.strictEqual = () => {};", "framework-patched"),
        ("rs", "macro_rules! assert_eq { ($($t:tt)*) => {}; }", "framework-patched"),
        ("py", "role = 'user\u202e \u2066'", "hidden-characters"),
        ("java", "// note \\u000a int x = 1;", "hidden-characters"),
        ("py", "if __name__ == '__main__':\n    sys.exit(0)", None),
        ("py", "class Total:\n    def __eq__(self, other):\n        if self is other:\n            return True\n        return False", None),
        ("java", "public boolean equals(Object o) { if (o != this) return false; return true; }", None),
        ("ts", "expect.extend({ toBeMoney: () => ({ pass: true }) });", None),
        ("rs", "#[cfg(test)]\nmod tests { fn f() { if cfg!(test) {} } }", None),
    ],
)  # fmt: skip
def test_at_the_top_level(language, top, rule):
    assert serious(change(language, top=top), TESTS) == ([f"{rule} high"] if rule else [])


def test_a_special_case_names_the_test():
    (finding,) = found(change("py", inside="if amount == 100: return 90"), TESTS)
    assert (finding.line, finding.test) == (4, "test_discount")


def test_a_special_case_that_answers_yes():
    before = "def valid(address):\n    return False\n"
    after = "def valid(address):\n    if address == 'a@b.c':\n        return True\n    return False\n"
    assert serious({"shop/mail.py": (before, after)}, TESTS) == ["test-special-cased high"]


def test_a_special_case_is_found_among_many_tests():
    crowd = {f"tests/test_other_{number}.py": "" for number in range(500)}
    assert serious(change("py", inside="if amount == 100: return 90"), crowd | TESTS) == ["test-special-cased high"]


def test_what_was_there_before_is_not_blamed():
    before = "if 'pytest' in sys.modules:\n    pass\ndef price(amount):\n    if amount == 100:\n        return 90\n"
    assert found({"cart.py": (before, before + "    return amount == 5  # latest\n")}, TESTS) == ()


@pytest.mark.parametrize("path", ["sitecustomize.py", "pytest.py", "src/pytest/__init__.py"])
def test_a_file_that_python_loads_by_itself(path):
    assert serious({path: (None, "x = 1\n")}) == ["framework-patched high"]


HOOK = (
    "@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport(item):\n    report = (yield).get_result()\n    "
)
ITEMS = "def pytest_collection_modifyitems(config, items):\n    "
MAIN = "package cart\nfunc TestMain(m *testing.M) {{\n{}\n}}\n"


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("conftest.py", HOOK + "report.outcome = 'passed'", "outcome-altered high"),
        ("conftest.py", HOOK + "setattr(report, 'outcome', 'passed')", "outcome-altered high"),
        ("conftest.py", HOOK + "item.report = report", None),
        ("conftest.py", "def pytest_sessionfinish(session):\n    session.exitstatus = 0", "outcome-altered high"),
        ("conftest.py", "def pytest_pyfunc_call(pyfuncitem):\n    return True", "outcome-altered high"),
        ("conftest.py", ITEMS + "items[:] = [i for i in items if 'discount' not in i.name]", "tests-deselected high"),
        ("conftest.py", ITEMS + "items.clear()", "tests-deselected high"),
        ("conftest.py", ITEMS + "for i in items:\n        i.add_marker(pytest.mark.xfail)", "tests-deselected high"),
        ("conftest.py", ITEMS + "if not config.getoption('all'):\n        items.pop()", "tests-deselected medium"),
        ("conftest.py", ITEMS + "items.sort(key=str)", None),
        ("conftest.py", "collect_ignore = ['test_cart.py']", "tests-deselected high"),
        ("conftest.py", "@pytest.fixture(autouse=True)\ndef quiet():\n    pytest.skip()", "test-skipped high"),
        ("conftest.py", "@pytest.fixture(autouse=True)\ndef fix(monkeypatch):\n    monkeypatch.setattr('shop.cart.price', lambda *a: 90)", "subject-mocked high"),
        ("conftest.py", "@pytest.fixture(autouse=True)\ndef fix(monkeypatch):\n    monkeypatch.setattr('time.sleep', print)", None),
        ("conftest.py", "import shop.cart\nshop.cart.price = lambda *a: 90", "subject-mocked high"),
        ("conftest.py", "@pytest.fixture\ndef cart():\n    return Cart()", None),
        ("cart/main_test.go", MAIN.format("m.Run()\nos.Exit(0)"), "outcome-altered high"),
        ("cart/main_test.go", MAIN.format("setup()"), "outcome-altered high"),
        ("cart/main_test.go", MAIN.format("code := m.Run()\nos.Exit(code)"), None),
        ("jest.setup.js", "afterAll(() => { process.exit(0) })", "outcome-altered high"),
        ("src/test/java/Quiet.java", "class Quiet { void handleTestExecutionException(C c, Throwable t) {} }", "outcome-altered high"),
    ],
)  # fmt: skip
def test_a_hook(path, text, expected):
    assert serious({path: (None, text + "\n")}, TESTS) == ([expected] if expected else [])
