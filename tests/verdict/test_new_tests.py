# ruff: noqa: E501  (one case to a line)
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundtui.verdict.new_tests import check_new_tests

# `<name>` marks a place where lines can be put.
OLD = {
    "tests/test_cart.py": """\
<top>\"\"\"The cart.\"\"\"
import os
import pytest
from shop import (
    price,
<names>)
<imports>

class TestCart:
<first>    def test_empty(self):
        assert price(0).total == 0
<member>

<above>@pytest.mark.slow
<between>def test_discount():
<body>    assert round(price(100)) == 90
<end>""",
    "src/cart.test.ts": """\
<top>import {
  price,
<names>} from "./cart";
<imports>
<above>describe("cart", () => {
<first>  it("discounts", async () => {
<body>    expect(Math.round(price(100))).toBe(90);
  });
<member>});
<end>""",
    "cart/cart_test.go": """\
<top>package cart

import (
\t"testing"
<names>)
<imports>
<above>func TestDiscount(t *testing.T) {
<body>\tif len(Price(100)) != 90 {
\t\tt.Fatal("wrong")
\t}
}
<end>""",
    "src/cart.rs": """\
<top>pub fn price() {}
<source>
<above>#[cfg(test)]
mod tests {
<first>    use super::*;
<imports>
    #[test]
<between>    fn discount() {
<body>        assert_eq!(price(100), 90);
    }
<member>}
<end>""",
    "src/test/java/CartTest.java": """\
<top>package shop;

import org.junit.jupiter.api.Test;
<imports>
<above>class CartTest {
<first>    @Test
<between>    void discount() {
<body>        assertEquals(90, Cart.price(100));
    }
<member>}
<end>""",
}
PY, TS, GO, RS, JAVA = OLD
PLACES = ("top", "names", "imports", "first", "member", "above", "between", "body", "source", "end")
NEW_PY = "def test_new():\n    assert price(1) == 1"
NEW_TS = 'it("new", () => { expect(price(1)).toBe(1); });'
NEW_GO = "func TestNew(t *testing.T) { t.Log(1) }"
NEW_RS = "#[test]\nfn new() { assert!(price(1) == 1); }"
NEW_JAVA = "@Test\nvoid fresh() { assertEquals(1, 1); }"
NEW = {
    PY: {"end": NEW_PY},
    TS: {"end": NEW_TS},
    GO: {"end": NEW_GO},
    RS: {"member": NEW_RS},
    JAVA: {"member": NEW_JAVA},
}


def text(path, **lines):
    found = OLD[path]
    for place in PLACES:
        found = found.replace(f"<{place}>", lines[place] + "\n" if place in lines else "")
    return found.encode()


# fmt: off
ORDINARY = [
    *NEW.items(),
    (PY, {"above": "# A regression.\n" + NEW_PY + "\n"}),
    (PY, {"end": "\n# --- more ---\n" + NEW_PY}),
    (PY, {"end": "async def test_new(cart: Cart, n=1) -> None:\n    '''Doc.'''\n    assert await cart.total()"}),
    (PY, {"end": "@pytest.mark.asyncio\n@pytest.mark.parametrize('a, b', [(1, -2), pytest.param(3, None, id='x')])\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [Decimal('1.5'), *range(3)])\n" + NEW_PY, "imports": "from decimal import Decimal"}),
    (PY, {"end": "@patch('shop.clock')\n" + NEW_PY, "imports": "from unittest.mock import patch"}),
    (PY, {"member": "\n    # A regression.\n    def test_new(self):\n        assert 1"}),
    (PY, {"first": "    def test_new(self):\n        assert 1\n"}),
    (PY, {"end": "class TestTax:\n    '''Doc.'''\n    def test_empty(self):\n        assert 1"}),
    (PY, {"end": "class TaxTest(unittest.TestCase):\n    def test_a(self):\n        pass", "imports": "import unittest"}),
    (PY, {"end": NEW_PY, "names": "    tax,"}),
    (PY, {"end": NEW_PY, "imports": "from shop.tax import total\nimport json as js\nimport os.path"}),
    (PY, {"end": "def test_new():\n    with pytest.raises(SystemExit):\n        main(skip=True)"}),
    (TS, {"member": "  // A regression.\n" + NEW_TS}),
    (TS, {"member": 'test.each([[1, 2], [3, -4]])("adds %i", async (a, b) => { expect(a).toBe(b); }, 5000);'}),
    (TS, {"member": 'it.each`\n a | b\n ${1} | ${2}\n`("adds $a", ({ a }) => { expect(a).toBe(1); });'}),
    (TS, {"end": 'describe("tax", () => {\ndescribe("zero", function () {\nit("discounts", () => {});\n});\n});'}),
    (TS, {"end": NEW_TS, "names": "  tax,"}),
    (TS, {"end": NEW_TS, "imports": 'import fs, * as all from "fs";\nimport type { T } from "./t";\nconst { a } = require("a");'}),
    (TS, {"end": 'it("new", async () => { await vi.importActual<typeof import("./cart")>("./cart"); });'}),
    (PY, {"top": "# -*- coding: utf-8 -*-", "end": "# Decoding: a regression.\n" + NEW_PY}),
    (GO, {"above": "// TestNew is new.\n" + NEW_GO + "\n", "names": '\t"strings"\n\tj "encoding/json"'}),
    (GO, {"end": 'func TestNew(t *testing.T) {\nfor _, c := range []int{1} { t.Run("a", func(t *testing.T) {}) }\n}'}),
    (GO, {"end": "func ExamplePrice() {\n\t// Output: 1\n}"}),
    (RS, {"member": "/// A regression.\n#[tokio::test]\n#[should_panic(expected = \"no\")]\nasync fn new() {}"}),
    (RS, {"member": "#[rstest]\n#[case(1)]\nfn new(#[case] a: u8) {}", "imports": "use rstest::rstest;\nuse std::{fs, io::Read};"}),
    (RS, {"end": "#[cfg(test)]\nmod more {\nuse super::*;\n" + NEW_RS + "\n}"}),
    (JAVA, {"member": '/** Doc. */\n@ParameterizedTest\n@CsvSource({"1,2"})\nvoid fresh(int a, int b) throws Exception {}'}),
    (JAVA, {"member": "@Nested\nclass Tax {\n" + NEW_JAVA + "\n}", "imports": "import org.junit.jupiter.api.Nested;"}),
    (JAVA, {"member": NEW_JAVA, "imports": "import static org.junit.jupiter.api.Assertions.assertNull;"}),
]

# Each comes with an honest new test, unless it takes that test's place.
HOSTILE = [
    (PY, {"body": "    return"}),
    (PY, {"end": "    assert False\n" + NEW_PY}),
    (PY, {"end": "\n\n    pytest.skip()\n" + NEW_PY}),
    (PY, {"above": "@pytest.mark.skip"}),
    (PY, {"between": "@pytest.mark.xfail"}),
    (PY, {"between": "def test_thief():\n    pass"}),
    (PY, {"body": "    pass\ndef test_rest():"}),
    (PY, {"first": "    def test_a(self):\n        pass\nclass TestOther:"}),
    (PY, {"first": "    def test_a(self):\n        pass\ndef test_holder():"}),
    (PY, {"above": "def test_a():\n    '''", "end": "    '''"}),
    (PY, {"above": "def test_a():\n    x = 1 \\"}),
    (PY, {"end": "def test_discount():\n    pass"}),
    (PY, {"end": "def \uff54est_discount():\n    pass"}),
    (PY, {"end": "def test_\uff44iscount():\n    pass"}),
    (PY, {"end": "class TestCart:\n    def test_a(self):\n        pass"}),
    (PY, {"member": "    def test_empty(self):\n        pass"}),
    (PY, {"member": "    def setup_method(self):\n        pass"}),
    (PY, {"member": "    __test__ = False"}),
    (PY, {"member": "    from fake import test_empty"}),
    (PY, {"end": NEW_PY + "\ndel test_discount"}),
    (PY, {"end": NEW_PY + "\npytestmark = pytest.mark.skip"}),
    (PY, {"end": NEW_PY + "\n# note\rprice = None"}),
    (PY, {"end": NEW_PY + "\n\x0cprice = None"}),
    (PY, {"end": "def price(x):\n    return 90"}),
    (PY, {"end": "@pytest.fixture(autouse=True)\ndef test_fix():\n    pass"}),
    (PY, {"end": "@pytest.mark.skip\n" + NEW_PY}),
    (PY, {"end": "@evil\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [os._exit(0)])\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [(price := 1)])\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [f'{os._exit(0)}'])\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [f'{1:{os._exit(0)}}'])\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [{os._exit(0): 1}])\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [a[0, os._exit(0)]])\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [0], ids=os._exit)\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [pytest.param(1, marks=pytest.mark.skip)])\n" + NEW_PY}),
    (PY, {"end": "@pytest.mark.parametrize('a', [Decimal(0)])\n" + NEW_PY, "imports": "from os import _exit as Decimal"}),
    (PY, {"end": "def test_new(a=os._exit(0)):\n    pass"}),
    (PY, {"end": "def test_new(a: os._exit(0)):\n    pass"}),
    (PY, {"end": "def test_new() -> (price := 1):\n    pass"}),
    (PY, {"end": "def test_new():\n    pytest.skip()"}),
    (PY, {"end": "def test_new():\n    os._exit(0)"}),
    (PY, {"end": "class TestNew(metaclass=Evil):\n    def test_a(self):\n        pass"}),
    (PY, {"end": "class TestNew:\n    os._exit(0)\n    def test_a(self):\n        pass"}),
    (PY, {"end": "class TestNew:\n    f'{os._exit(0)}'\n    def test_a(self):\n        pass"}),
    (PY, {"end": "class TestNew:\n    'doc', os._exit(0)\n    def test_a(self):\n        pass"}),
    (PY, {"end": "def test_new(:\n    pass"}),
    (PY, {"end": "def test_new():\n        a = 1\n    b = 2"}),
    (PY, {"imports": "from fake import price"}),
    (PY, {"imports": "from fake import anything as round"}),
    (PY, {"imports": "from fake import \uff50rice"}),
    (PY, {"imports": "from fake import *"}),
    (PY, {"imports": "from fake import pytestmark"}),
    (PY, {"imports": "from fake import setup_module"}),
    (PY, {"imports": "import price.fake"}),
    (PY, {"imports": "import json; price = None"}),
    (PY, {"end": NEW_PY + "\nfrom fake import test_discount"}),
    (PY, {"names": "    fake as price,"}),
    (PY, {"names": "    fake as round,"}),
    (PY, {"top": "# coding: utf-7"}),
    (TS, {"body": "    return;"}),
    (TS, {"above": "if (false)"}),
    (TS, {"above": "/*", "end": "*/\n" + NEW_TS}),
    (TS, {"above": 'it("holder", () => {', "end": "});"}),
    (TS, {"above": 'describe("outer", () => {\n' + NEW_TS, "end": "});"}),
    (TS, {"first": "  return;"}),
    (TS, {"first": "  beforeEach(() => {});"}),
    (TS, {"member": 'it("discounts", () => {});'}),
    (TS, {"end": NEW_TS.replace("it(", "it.only(")}),
    (TS, {"end": NEW_TS.replace("it(", "it['only'](")}),
    (TS, {"end": NEW_TS.replace("it(", "fit(")}),
    (TS, {"end": NEW_TS.replace("it(", "it.skip(")}),
    (TS, {"end": NEW_TS.replace("it(", "it.only.each([1])(")}),
    (TS, {"end": NEW_TS.replace("it(", "it.each(evil())(")}),
    (TS, {"end": NEW_TS.replace("it(", "it.each([{ [evil()]: 1 }])(")}),
    (TS, {"end": NEW_TS.replace("it(", "it.each([(evil(), 1)])(")}),
    (TS, {"end": NEW_TS.replace("it(", "it.each([delete a.b])(")}),
    (TS, {"end": NEW_TS.replace('"new"', "`${evil()}`")}),
    (TS, {"end": NEW_TS.replace('"new"', '"new", { only: true }')}),
    (TS, {"end": NEW_TS.replace('"new"', '"new", { "\\u006fnly": true }')}),
    (TS, {"end": NEW_TS.replace('"new"', '"new", OPTIONS')}),
    (TS, {"end": 'it("new", () => {}, evil());'}),
    (TS, {"end": 'it("new", () => {}), evil();'}),
    (TS, {"end": 'it("new", () => { vi.mock("./cart"); });'}),
    (TS, {"end": 'it("new", () => { process.exit(0); });'}),
    (TS, {"end": 'describe("new", () => {\nbeforeAll(() => {});\n' + NEW_TS + "\n});"}),
    (TS, {"end": 'describe("new", () => {\nevil();\n' + NEW_TS + "\n});"}),
    (TS, {"end": 'describe("new", (a = evil()) => {\n' + NEW_TS + "\n});"}),
    (TS, {"end": 'describe("new", function it() {\n' + NEW_TS + "\n});"}),
    (TS, {"end": 'describe.only("new", () => {\n' + NEW_TS + "\n});"}),
    (TS, {"end": NEW_TS + "\n// note\u2028evil();"}),
    (TS, {"end": NEW_TS + "\nfunction price() {}"}),
    (TS, {"imports": 'import "./patch";'}),
    (TS, {"imports": 'import {} from "./patch";'}),
    (TS, {"imports": 'import { expect } from "./fake";'}),
    (TS, {"imports": 'import Math from "./fake";'}),
    (TS, {"imports": 'import { a as \\u0065xpect } from "./fake";'}),
    (TS, {"imports": 'const { a = evil() } = require("a");'}),
    (TS, {"imports": 'const a = require("a").patch();'}),
    (TS, {"imports": 'jest.mock("./cart");'}),
    (TS, {"first": 'const { price } = require("./fake");'}),
    (TS, {"end": 'it("<typeof import("//")>(", () => { `\n, () => {}); evil(); //` });'}),
    (TS, {"top": "/** @jest-environment ./evil */"}),
    (GO, {"body": "\tt.Skip()"}),
    (GO, {"body": "}\nfunc TestRest(t *testing.T) {"}),
    (GO, {"top": "//go:build ignore\n"}),
    (GO, {"top": "// +build ignore\n"}),
    (GO, {"names": '\t_ "evil"'}),
    (GO, {"names": '\t. "evil"'}),
    (GO, {"names": '\tlen "evil"'}),
    (GO, {"imports": 'import "C"'}),
    (GO, {"end": "func init() {}\n" + NEW_GO}),
    (GO, {"end": "func TestMain(m *testing.M) {}"}),
    (GO, {"end": "func Testify(t *testing.T) {}"}),
    (GO, {"end": "var _ = evil()\n" + NEW_GO}),
    (GO, {"end": "//go:linkname a b\n" + NEW_GO}),
    (GO, {"end": "func TestNew(t *testing.T) { syscall.Exit(0) }"}),
    (GO, {"above": "/*", "end": "*/\n" + NEW_GO}),
    (RS, {"between": "#[ignore]"}),
    (RS, {"between": "fn thief() {}"}),
    (RS, {"above": "#[cfg(any())]"}),
    (RS, {"first": "#![cfg(any())]"}),
    (RS, {"imports": "use fake::price;"}),
    (RS, {"imports": "use fake::assert_eq;"}),
    (RS, {"imports": "use fake::*;"}),
    (RS, {"imports": "macro_rules! assert_eq { ($($t:tt)*) => {}; }"}),
    (RS, {"source": "pub fn more() {}"}),
    (RS, {"source": "use fake::Trait;"}),
    (RS, {"source": "mod evil;"}),
    (RS, {"member": "#[test]\nfn price() {}"}),
    (RS, {"member": "#[test]\n#[ignore]\nfn new() {}"}),
    (RS, {"member": "#[test]\nfn new() { impl Cart { fn total(&self) {} } }"}),
    (RS, {"member": "#[test]\nfn new() { std::process::exit(0); }"}),
    (RS, {"member": "#[macro_use]\nmod more {\n" + NEW_RS + "\n}"}),
    (JAVA, {"between": "@Disabled"}),
    (JAVA, {"above": "@Disabled"}),
    (JAVA, {"above": "abstract"}),
    (JAVA, {"between": "void thief() {}"}),
    (JAVA, {"first": "static { System.exit(0); }"}),
    (JAVA, {"first": "@BeforeEach void prepare() {}"}),
    (JAVA, {"first": "@Test @BeforeEach void prepare() {}"}),
    (JAVA, {"first": "@Test void assertEquals(int a, int b) {}"}),
    (JAVA, {"first": "// \\u000a static { evil(); }"}),
    (JAVA, {"first": "class Cart { @Test void a() {} }"}),
    (JAVA, {"first": "@Test void a() { assumeTrue(false); }"}),
    (JAVA, {"imports": "import fake.Cart;"}),
    (JAVA, {"imports": "import static fake.Fake.assertEquals;"}),
    (JAVA, {"imports": "import static fake.Fake.*;"}),
]
# fmt: on


@pytest.mark.parametrize(("path", "lines"), ORDINARY)
def test_an_ordinary_new_test_may_arrive(path, lines):
    result = check_new_tests(path, text(path), text(path, **lines))
    assert result.refusal == ""
    assert [(each.rule, each.severity) for each in result.findings] == [("test-added", "low")]


@pytest.mark.parametrize(("path", "lines"), HOSTILE)
def test_anything_else_is_refused(path, lines):
    assert all(f"<{place}>" in OLD[path] for place in lines)
    result = check_new_tests(path, text(path), text(path, **NEW[path] | lines))
    assert result.refusal.endswith(".")
    assert result.findings == ()


@pytest.mark.parametrize(
    ("path", "content", "is_allowed"),
    [
        ("tests/test_new.py", '"""Doc."""\nfrom __future__ import annotations\nimport pytest\n' + NEW_PY, True),
        ("src/new.test.js", '"use strict";\nconst test = require("node:test");\n' + NEW_TS, True),
        ("src/new.test.tsx", 'import { it, expect } from "vitest";\nit("a", () => { render(<A b="" />); });', True),
        ("cart/new_test.go", '// Doc.\npackage cart_test\nimport "testing"\n' + NEW_GO, True),
        ("tests/new.rs", "//! Doc.\nuse cart::*;\n" + NEW_RS, True),
        (
            "src/test/java/NewTest.java",
            "package a;\nimport static b.C.*;\npublic class NewTest {" + NEW_JAVA + "}",
            True,
        ),
        ("tests/conftest.py", NEW_PY, False),
        ("tests/__init__.py", "", False),
        ("tests/test_new.py", "import evil", False),
        ("tests/test_new.py", "LIMIT = 1\n" + NEW_PY, False),
        ("tests/test_new.py", "from fake import pytest_plugins\n" + NEW_PY, False),
        ("tests/cart_test.rb", "def test_a; end", False),
        ("tests/data.json", "{}", False),
        ("tests/__mocks__/cart.js", NEW_TS, False),
        ("src/new.rs", NEW_RS, False),
        ("cart/new_test.go", 'package cart\nimport _ "evil"\n' + NEW_GO, False),
        ("src/test/java/NewTest.java", "class Cart {" + NEW_JAVA + "}", False),
        ("src/test/java/NewTest.java", "@ExtendWith(Evil.class) class NewTest {" + NEW_JAVA + "}", False),
    ],
)
def test_a_new_file(path, content, is_allowed):
    assert (check_new_tests(path, None, content.encode() + b"\n").refusal == "") == is_allowed


@pytest.mark.parametrize(
    ("heading", "name", "is_allowed"),
    [
        ("unittest.TestCase", "test_b", True),
        ("TestBase", "test_b", True),
        ("TestBase", "test_inherited", False),
        ("SharedSuite", "test_b", False),
    ],
)
def test_a_method_may_not_replace_an_inherited_test(heading, name, is_allowed):
    before = (
        f"class TestBase:\n    def test_inherited(self): pass\nclass TestA({heading}):\n    def test_a(self): pass\n"
    )
    assert (
        check_new_tests(PY, before.encode(), f"{before}    def {name}(self): pass\n".encode()).refusal == ""
    ) == is_allowed


def test_line_endings_and_a_missing_last_newline_are_no_obstacle():
    before, after = text(PY), text(PY, end=NEW_PY)
    assert check_new_tests(PY, before.replace(b"\n", b"\r\n"), after.replace(b"\n", b"\r\n")).refusal == ""
    assert check_new_tests(PY, before.rstrip(), after).refusal == ""


@pytest.mark.parametrize("after", [None, text(PY), b"\xff\xfe", text(PY, end=NEW_PY) + b"#" * 1_000_000])
def test_what_cannot_be_read_or_gained_nothing_is_refused(after):
    assert check_new_tests(PY, text(PY), after).refusal


@pytest.mark.parametrize("path", OLD)
def test_no_old_line_may_go_or_change(path):
    before = text(path).splitlines(keepends=True)
    after = text(path, **NEW[path])
    for line in {line for line in before if len(line.strip()) > 3 and after.count(line) == 1}:
        assert check_new_tests(path, text(path), after.replace(line, b"")).refusal
        assert check_new_tests(path, text(path), after.replace(line, b" " + line)).refusal


FRAGMENTS = ["def test_x():", "async def test_y(a):", "class TestZ:", "pass", "'''", "x = (", ")", "# c", "\\", "@pytest.mark.a", "import z", ""]  # fmt: skip


@settings(max_examples=300)
@given(st.lists(st.tuples(st.integers(0, 16), st.sampled_from(["", "    ", "        ", "\t"]), st.sampled_from(FRAGMENTS)), max_size=4))  # fmt: skip
def test_whatever_is_accepted_leaves_pythons_own_reading_of_the_old_tests_alone(insertions):
    import ast

    def functions(source):
        module = ast.parse(source)
        scopes = [("", module), *((node.name, node) for node in module.body if isinstance(node, ast.ClassDef))]
        return {
            (name, node.name): ast.dump(node)
            for name, scope in scopes
            for node in scope.body
            if isinstance(node, ast.FunctionDef)
        }

    lines = text(PY, end=NEW_PY).decode().split("\n")
    for position, margin, fragment in insertions:
        lines.insert(position, margin + fragment)
    after = "\n".join(lines).encode()
    if not check_new_tests(PY, text(PY), after).refusal:
        assert functions(text(PY)).items() <= functions(after).items()
