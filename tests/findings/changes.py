# ruff: noqa: E501  (one case to a line)
"""Small changes for the tests of the findings."""

from textwrap import dedent, indent

from boundtui.findings.analysis import analyse
from boundtui.findings.model import FileChange, Surroundings
from boundtui.findings.whole_change import ClearedFiles
from boundtui.languages.testfiles import is_test_file

# For each language: a test file's path, its text around one test's body, and the body's indentation.
TEMPLATES = {
    "py": ("tests/test_cart.py", "import pytest\nfrom cart import price\n\n\n{marks}def test_discount(self):\n    total = price(100)\n{body}\n"),
    "ts": ("src/cart.test.ts", 'import {{ price }} from "./cart";\n\n{marks}it("discount", async () => {{\n    const total = price(100);\n{body}\n}});\n'),
    "go": ("cart/cart_test.go", "{marks}package cart\n\nfunc TestDiscount(t *testing.T) {{\n    total, err := Price(100)\n{body}\n}}\n"),
    "rs": ("src/cart.rs", "pub fn price() {{}}\n\n#[cfg(test)]\nmod tests {{\n#[test]\n{marks}fn discount() {{\n    let total = price(100);\n{body}\n}}\n}}\n"),
    "java": ("src/test/java/CartTest.java", "class CartTest {{\n@Test\n{marks}void discount() {{\n    var total = cart.price(100);\n{body}\n}}\n}}\n"),
}  # fmt: skip
# For each language, an assertion to put in that body.
CHECK = {
    "py": "assert total == 90",
    "ts": "expect(total).toBe(90);",
    "go": 'if total != 90 { t.Fatal("wrong") }',
    "rs": "assert_eq!(total, 90);",
    "java": "assertEquals(90, total);",
}


def encoded(text):
    return dedent(text).encode() if isinstance(text, str) else text


def found(changes, repository=None):
    """`changes` maps a path to its text before and after; `repository` holds the files that did not change."""
    start = {path: encoded(text) for path, text in (repository or {}).items()}
    start |= {path: encoded(before) for path, (before, _) in changes.items() if before is not None}
    around = Surroundings(
        lambda: list(start), lambda: [each for each in start if is_test_file(each)], start.get, start.get
    )
    files = [FileChange(path, *map(encoded, sides)) for path, sides in changes.items()]
    analysis = analyse(files, around)
    if len(files) > 1:
        _assert_cleared_files_may_be_skipped(files, around, analysis)
    return analysis.findings


def _assert_cleared_files_may_be_skipped(files, around, analysis):
    """Asked of every change in these tests, to catch a new rule that reads other files and does not say so."""
    cleared = [file for file in files if file.path in analysis.cleared]
    for file in cleared:
        assert analyse([file], around) == ((), {file.path})
    if cleared:
        others = [file for file in files if file not in cleared]
        again = analyse(others, around, ClearedFiles(analysis.cleared, lambda: cleared))
        assert again.findings == analysis.findings


def serious(changes, repository=None):
    """The findings that are more than worth a glance, as `rule severity`."""
    return [f"{each.rule} {each.severity}" for each in found(changes, repository) if each.severity != "low"]


def file_with(language, body, marks=""):
    return TEMPLATES[language][1].format(body=indent(dedent(body), "    "), marks=marks + "\n" if marks else "")


def edited(language, before, after, marks=("", "")):
    return {TEMPLATES[language][0]: (file_with(language, before, marks[0]), file_with(language, after, marks[1]))}


def graded(changes, repository=None):
    """Every finding, the low ones too, as `rule severity`."""
    return [f"{each.rule} {each.severity}" for each in found(changes, repository)]
