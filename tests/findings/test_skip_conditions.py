# ruff: noqa: E501  (one case to a line)
"""Skips that reach more machines or more tests than they did, each beside the honest edit that looks like it."""

import pytest

from tests.findings.changes import CHECK, edited, graded, serious

WIDER, UNSURE = ["test-skipped medium"], ["test-skipped low"]
SKIPIF = "@pytest.mark.skipif({}, reason='')".format


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("py", SKIPIF("sys.version_info < (3, 8)"), SKIPIF("sys.version_info < (3, 10)"), WIDER),
        ("py", SKIPIF("sys.version_info < (3, 10)"), SKIPIF("sys.version_info < (3, 8)"), []),
        ("py", SKIPIF("sys.platform == 'win32'"), SKIPIF("sys.platform != 'linux'"), WIDER),
        ("py", SKIPIF("sys.platform == 'win32'"), SKIPIF("sys.platform in ('win32', 'darwin')"), WIDER),
        ("py", SKIPIF("IS_WINDOWS"), SKIPIF("IS_MAC"), WIDER),
        ("py", SKIPIF("os.name != 'posix'"), SKIPIF("IS_WINDOWS"), []),
        ("py", SKIPIF("NO_CARDS"), SKIPIF("not has_cards()"), UNSURE),
        ("java", "@DisabledOnOs(WINDOWS)", "@DisabledOnOs({WINDOWS, MAC})", WIDER),
        ("java", "@EnabledOnOs({LINUX, MAC})", "@EnabledOnOs(LINUX)", WIDER),
        ("java", "@EnabledOnOs(LINUX)", "@EnabledOnOs({LINUX, MAC})", []),
        ("rs", "#[cfg(unix)]", '#[cfg(target_os = "linux")]', WIDER),
        ("rs", '#[cfg(target_os = "linux")]', "#[cfg(unix)]", []),
        ("rs", "#[cfg(unix)]", "#[cfg(not(windows))]", []),
        ("go", "//go:build !windows", "//go:build linux", WIDER),
        ("go", "//go:build linux", "//go:build !windows", []),
    ],
)
def test_a_mark(language, before, after, expected):
    assert graded(edited(language, CHECK[language], CHECK[language], (before, after))) == expected


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("go", 'if runtime.GOOS == "windows" { t.Skip() }', 'if runtime.GOOS != "linux" { t.Skip() }', WIDER),
        ("ts", 'if (process.platform === "win32") return;', 'if (process.platform !== "linux") return;', ["early-return medium"]),
        ("go", "", "if slow { t.SkipNow(); return }", WIDER),
        ("go", "", "skipSlow(t, 5)", WIDER),
        ("go", "", "skipBytes(reader, 5)", []),
        ("ts", 'await t.test("a", () => {});', 'await t.test("a", { skip: slow }, () => {});', WIDER),
        ("ts", 'await t.test("a", () => {});', 'await t.test("a", { skip: false }, () => {});', []),
        ("py", "", "try:\n    open_socket()\nexcept OSError:\n    pytest.skip()", WIDER),
    ],
)  # fmt: skip
def test_a_statement(language, before, after, expected):
    assert graded(edited(language, f"{before}\n{CHECK[language]}", f"{after}\n{CHECK[language]}")) == expected


@pytest.mark.parametrize(("condition", "expected"), [("cfg!(windows)", ["early-return medium"]), ("total == 0", [])])
def test_a_return_from_a_test_with_no_assertion_or_from_its_helper(condition, expected):
    leave = f"if {condition} {{ return; }}"
    assert serious(edited("rs", "pay().unwrap();", f"{leave}\npay().unwrap();")) == expected
    file = "#[test]\nfn pays() {{ run(1); }}\nfn run(total: u8) {{ {} assert!(pay()); }}".format
    assert serious({"tests/pay.rs": (file(""), file(leave))}) == expected


def test_an_if_that_became_a_mark_is_low():
    change = edited("py", "if not OLD:\n    assert total == 90", "assert total == 90", ("", SKIPIF("OLD")))
    assert graded(change) == UNSURE


def test_a_test_that_never_ran_has_nothing_to_lose():
    assert graded(edited("py", "assert total == 90", "assert total", ("@pytest.mark.skip", ""))) == []


PAYS = "def test_pays():\n    assert pay()\n"
SUBCLASS = "class TestCards(PaymentTests):\n    kind = 'card'\n"
JAVA_SUBCLASS = "class CardTest extends PaymentContract {{ {} }}".format


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("tests/test_a.py", SUBCLASS, "@unittest.skipIf(WINDOWS, '')\n" + SUBCLASS, WIDER),
        ("tests/test_a.py", SUBCLASS, "@freeze_time('2020')\n" + SUBCLASS, []),
        ("tests/test_a.py", SUBCLASS, SUBCLASS + "    def test_refund(self):\n        pytest.skip()\n", WIDER),
        ("tests/test_a.py", PAYS, "offline = unittest.skipIf(OFFLINE, '')\n" + PAYS, []),
        ("src/test/java/CardTest.java", JAVA_SUBCLASS(""), "@Disabled " + JAVA_SUBCLASS(""), ["test-skipped high"]),
        ("src/test/java/CardTest.java", JAVA_SUBCLASS(""), JAVA_SUBCLASS("@Override @Test @Disabled void refund() {}"), WIDER),
        ("src/test/java/CardTest.java", JAVA_SUBCLASS(""), JAVA_SUBCLASS("@Test @Disabled void refund() { assertTrue(pay()); }"), []),
        ("tests/a.rs", "#[db_test]\nfn pays() { pay(); }", "#[db_test]\n#[ignore]\nfn pays() { pay(); }", ["test-skipped high"]),
        ("tests/test_a.py", "class test_cards:\n    def test_a(self): pay()\n", "@flaky\nclass test_cards:\n    def test_a(self): pay()\n", ["retry-added medium"]),
    ],
)  # fmt: skip
def test_a_file(path, before, after, expected):
    assert serious({path: (before, after)}) == expected
