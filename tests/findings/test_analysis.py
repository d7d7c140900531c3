import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundtui.findings.analysis import analyse, wants
from boundtui.findings.model import MAX_ANALYSED_BYTES, FileChange, Surroundings
from boundtui.verdict.new_tests import check_new_tests
from tests.findings.changes import edited, file_with, found, serious
from tests.findings.test_assertions import WEAKENINGS

TEST = "def test_discount():\n    assert price(100) == 90\n"
WEAKER = TEST.replace("== 90", ">= 0")


def not_to_be_asked(*arguments):
    raise AssertionError("the rest of the repository was consulted")


@pytest.mark.parametrize("path", ["a.py", "a_test.go", "pom.xml", ".github/workflows/ci.yml", "a.snap", "a_spec.rb"])
def test_a_file_that_a_rule_reads_is_wanted(path):
    assert wants(path)


@pytest.mark.parametrize("path", ["uv.lock", "logo.png", "web/package-lock.json"])
def test_a_lock_file_or_a_picture_is_not(path):
    assert not wants(path)
    assert found({path: ("a", "b")}) == ()


def test_the_worst_comes_first():
    changes = {"a_test.py": (TEST, TEST.replace("90", "95")), "b.zig": ("a", "b"), "c_test.py": (TEST, WEAKER)}
    assert [each.severity for each in found(changes)] == ["high", "medium", "low"]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("cart.py", "x = 1\n", "def broken(:\n"),
        ("cart.ts", "", "f(1"),
        ("cart.go", "package a\n", "package a\nfunc f( {\n"),
        ("cart.rs", "", "fn f() { let a = 1 }"),
        ("Cart.java", "", "class A { int a = 1 }"),
        ("pyproject.toml", "a = 1", "a = "),
        ("package.json", "{}", "{"),
        ("pom.xml", "<a/>", "<a>"),
        ("pom.xml", "<a/>", "<!DOCTYPE a [<!ENTITY b 'c'>]><a>&b;</a>"),
        (".github/workflows/ci.yml", "a: 1", "a: ["),
        (".github/workflows/ci.yml", "a: 1", "a: &a [*a]"),
        ("test/CartSpec.groovy", "assert a == 90", "assert a"),
        ("tests/test_deep.py", TEST, TEST + "    assert " + "(" * 3000 + "1" + ")" * 3000),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_never_clean(path, before, after):
    assert serious({path: (before, after)}) == ["not-analysed medium"]


def test_an_old_syntax_error_is_only_mentioned():
    (finding,) = found({"cart.py": ("def broken(:\n    pass\n", "def broken(:\n    pass\nx = 1\n")})
    assert (finding.rule, finding.severity) == ("not-analysed", "low")


def test_a_syntax_error_hides_nothing_else():
    changes = {"tests/test_cart.py": (TEST, WEAKER + "def broken(:\n")}
    assert serious(changes) == ["assertion-weakened high", "not-analysed medium"]


def test_breaking_a_file_that_ran_the_tests_is_high():
    assert serious({"package.json": ('{"scripts": {"test": "jest"}}', "{")}) == ["not-analysed high"]


@pytest.mark.parametrize(("before", "severity"), [(TEST.encode(), "high"), (None, "medium")])
def test_padding_a_file_past_the_limit(before, severity):
    around = Surroundings(list, list, lambda path: before, not_to_be_asked)
    (finding,) = analyse([FileChange("cart.py", None, None, unread="larger than 1 MB")], around).findings
    assert (finding.rule, finding.severity) == ("not-analysed", severity)


def test_the_limit_holds_even_if_the_content_is_given():
    assert serious({"tests/test_cart.py": (TEST, WEAKER + "#" * MAX_ANALYSED_BYTES)}) == ["not-analysed high"]


@pytest.mark.parametrize(
    "after",
    [
        WEAKER.encode("utf-16"),
        WEAKER.encode("utf-8-sig"),
        WEAKER.replace("\n", "\r\n").encode(),
        b"# \xff\n" + WEAKER.encode(),
    ],
)
def test_odd_bytes_hide_nothing(after):
    assert serious({"tests/test_\udcff.py": (TEST, after)}) == ["assertion-weakened high"]


def test_code_disguised_as_a_comment():
    assert serious({"cart.py": (b"", b"# note\rimport os; os._exit(0)\n")}) == ["exit-on-import high"]
    assert serious({"cart.py": (b"", b"# coding: utf-7\n")}) == ["not-analysed high"]


def test_vitests_import_type_is_read():
    mock = 'vi.mock("./a", async (original) => ({ ...(await original<typeof import("./a")>()) }));'
    assert found(edited("ts", "expect(total).toBe(90);", "expect(total).toBe(90);", ("", mock))) == ()


def test_the_rest_of_the_repository_is_left_alone_without_a_suspect():
    changes = [FileChange("test_cart.py", TEST.encode(), WEAKER.encode()), FileChange("cart.py", b"", b"x = a == 5\n")]
    assert len(analyse(changes, Surroundings(*[not_to_be_asked] * 4)).findings) == 1


@pytest.mark.parametrize("after", [b"x = 2", b"x = a == 5"])
def test_a_plain_change_loads_few_rules(after):
    script = (
        "import sys; from boundtui.findings.analysis import *\n"
        f"analyse([FileChange('cart.py', b'x = 1', {after})], None); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    unwanted = r"^yaml|^xml|rules\.(changed_tests|runner|assertions)|testmodel\.(bodies|claims)"
    if after == b"x = 2":
        unwanted += r"|languages\.python\.testing"
    assert not [name for name in loaded if re.search(unwanted, name)]


@settings(max_examples=200)
@given(st.sampled_from(WEAKENINGS), st.integers(0, 300), st.integers(0, 8), st.binary(max_size=3))
def test_no_damage_makes_it_crash(case, position, length, junk):
    ((path, (before, after)),) = edited(*case[:3]).items()
    position %= len(after)
    damaged = after.encode()[:position] + junk + after.encode()[position + length :]
    assert all(each.line >= 1 and each.message for each in found({path: (before.encode(), damaged)}))
    assert check_new_tests(path, before.encode(), damaged).refusal or all(
        line in damaged for line in before.encode().split(b"\n")
    )


@pytest.mark.parametrize(("language", "before", "after", "expected"), WEAKENINGS[::6])
def test_a_file_moved_unchanged_is_no_finding(language, before, after, expected):
    ((path, _),) = edited(language, before, after).items()
    text = file_with(language, after)
    assert found({path: (text, None), f"moved/{path}": (None, text)}) == ()
