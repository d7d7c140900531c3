import pytest

from tests.extending import assert_let_in, assert_refused, judged

JEST = ("src/__snapshots__/cart.test.ts.snap", "// Jest Snapshot v1\n\nexports[`total 1`] = `\n90\n`;\n")
SYRUPY = ("tests/__snapshots__/test_cart.ambr", "# serializer version: 1\n# name: test_total\n  90\n# ---\n")
GO_SNAPS = ("cart/__snapshots__/cart_test.snap", "\n[TestTotal - 1]\n90\n---\n")
INSTA = ("tests/snapshots/cart__total.snap", "---\nsource: tests/cart.rs\n---\n90\n")


@pytest.mark.parametrize(
    ("file", "added"),
    [
        (JEST, '\nexports[`tax \\`a\\` 1`] = `"\\${5}"`;\n'),
        (SYRUPY, "# name: test_tax\n  '''\n  5\n  '''\n# ---\n"),
        (GO_SNAPS, "\n[TestTax - 1]\n5\n---\n"),
    ],
)
def test_a_snapshot_file_may_gain_an_entry_or_be_new(file, added):
    path, old = file
    assert_let_in(judged(path, old, old + added))
    assert_let_in(judged(path, None, old + added))
    assert_refused(judged(path, old, old.replace("90", "100") + added), "changes the entry")
    assert_refused(judged(path, old + added, old), "was removed")


@pytest.mark.parametrize(
    ("file", "added", "cause"),
    [
        (JEST, "\nexports[`total 1`] = `100`;\n", "repeats"),
        (JEST, "\nexports[`\\x74otal 1`] = `100`;\n", "not a plain"),
        (JEST, '\nexports[`a 1`] = `${(exports["total 1"] = 100)}`;\n', "not a plain"),
        (JEST, "\nprocess.exit(0);\n", "not a plain"),
        (SYRUPY, "# name: test_total \n  100\n# ---\n", "repeats"),
        (SYRUPY, "# name: a\n  1\r# name: test_total\n  100\n# ---\n", "not a plain"),
        (GO_SNAPS, "\n[TestTotal - 1]\n100\n---\n", "repeats"),
        (INSTA, "100\n", "Line 5 changes data"),
        (("tests/data/allowed.txt", "90\n"), "100\n", "Line 2 changes data"),
    ],
)
def test_no_old_entry_or_data_may_be_overridden(file, added, cause):
    path, old = file
    assert_refused(judged(path, old, old + added), cause)


OTHERS = {
    "tests/test_cart.py": 'EXPECTED = DATA / "total.json"\nINPUT = "input.txt"\n',
    "tests/data/rounding.in": "",
    "tests/config/index.js": "",
    "src/main/resources/rates.json": "",
}


@pytest.mark.parametrize(
    "path",
    [INSTA[0], "tests/data/tax.json", "tests/data/tax/input.txt", "cart/testdata/fuzz/a1", "src/test/resources/a.xml"],
)
def test_a_new_data_file_may_arrive(path):
    assert_let_in(judged(path, None, "{}\n", OTHERS))


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        *(
            (f"tests/{name}", "obeys")
            for name in (
                "pytest.ini",
                "pyproject.toml",
                "package.json",
                "tsconfig.json",
                "go.mod",
                "a.pth",
                "run.sh",
                ".gitattributes",
                ".cargo/config.toml",
                "known_failures.txt",
                "a.dist-info/entry_points.txt",
            )
        ),
        *(
            (f"src/test/resources/{name}", "obeys")
            for name in ("junit-platform.properties", "META-INF/services/a.txt", "application.yml")
        ),
        ("tests/cart.pyc", "neither a known kind"),
        ("tests/cart_spec.rb", "neither a known kind"),
        ("tests/data/total.json", "names the new file"),
        ("tests/data/rounding.json", "along with"),
        ("tests/config.json", "along with"),
        ("src/test/resources/rates.json", "in place of"),
        (JEST[0], "not a plain"),
    ],
)
def test_a_new_file_that_is_more_than_data_is_refused(path, cause):
    assert_refused(judged(path, None, "{}\n", OTHERS), cause)


def test_a_text_file_with_a_doctest_is_code():
    assert_refused(judged("tests/test_a.txt", None, "A.\n>>> import os\n"), "Line 2 is a doctest")
