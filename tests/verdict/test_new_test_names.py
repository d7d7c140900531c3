"""What a new test can reach or replace under another name, in its own file and in others."""

# ruff: noqa: E501  (one case to a line)
import pytest

from boundtui.languages.old_files import OldFiles
from boundtui.languages.testfiles import is_test_code
from boundtui.verdict.new_tests import check_new_tests
from tests.repos import SETS, SETS_FILE

PY, JS, TS, GO, RS = "tests/test_a.py", "tests/a.test.js", "tests/a.test.ts", "cart/a_test.go", "tests/a.rs"
JAVA = "src/test/java/shop/CartTest.java"
# A file with its old statements, and then a new test with its body.
TEMPLATES = {
    PY: ("OLD\ndef test_old(): pass\n", "def test_new():\n    BODY\n", ""),
    JS: ('OLD\nit("old", () => {});\n', 'it("new", async () => { BODY });\n', ""),
    TS: ('OLD\nit("old", () => {});\n', 'it("new", async () => { BODY });\n', ""),
    GO: ('package cart\nimport "testing"\nOLD\n', "func TestNew(t *testing.T) { BODY }\n", ""),
    RS: ("OLD\n#[test]\nfn old() {}\n", "#[test]\nfn new() { BODY }\n", ""),
    JAVA: ("OLD\nclass CartTest {\nRuntime vm = Runtime.getRuntime();\n", "@Test void fresh() { BODY }\n", "}\n"),
}
NEW = {
    ".py": "def test_new(): pass\n",
    ".js": 'it("new", () => {});\n',
    ".ts": 'it("new", () => {});\n',
    ".rs": "#[test]\nfn new() {}\n",
}


def refusal(path, files, after):
    before = files[path].encode() if path in files else None
    old_files = OldFiles(files.keys, lambda paths: {each: files[each] for each in paths}, is_test_code)
    return check_new_tests(path, before, after.encode(), old_files).refusal


def refusal_of_body(path, old, body):
    head, test, tail = TEMPLATES[path]
    head = head.replace("OLD", old)
    return refusal(path, {path: head + tail}, head + test.replace("BODY", body) + tail)


# fmt: off
EXITS = [
    (PY, "from os import _exit as done", "done(0)"),
    (PY, "import os as o", "o._exit(0)"),
    (PY, "from os import *", "_exit(0)"),
    (PY, "from os import (\n    path,\n    _exit as done,\n)", "done(0)"),
    (PY, "try:\n    from posix import _exit as done\nexcept ImportError:\n    pass", "done(0)"),
    (PY, "import os\ndone = later\nlater = os._exit", "done(0)"),
    (PY, "import os\ndef finish(code):\n    os._exit(code)", "finish(0)"),
    (PY, "", "from os import _exit as done; done(0)"),
    (PY, "import os", "o = os; o._exit(0)"),
    (PY, "import os", "a, b = 1, os; b._exit(0)"),
    (PY, "import os", "[o._exit(0) for o in [os]]"),
    (PY, "import os", "(o := os)._exit(0)"),
    (PY, "import atexit\nfrom os import _exit", "atexit.register(_exit, 0)"),
    (PY, "import os", "getattr(os, '_exit')(0)"),
    (PY, "import os", "os.__dict__['_exit'](0)"),
    (PY, "import os", "vars(os)['_exit'](0)"),
    (PY, "", "__import__('os')._exit(0)"),
    (PY, "import sys", "sys.modules['os']._exit(0)"),
    (PY, "import shutil", "shutil.os._exit(0)"),
    (PY, "import os", "f'{1:{os._exit(0)}}'"),
    (PY, "import os", "os._\uff45xit(0)"),
    (PY, "", "exec('import os; os._exit(0)')"),
    (PY, "import os", "os.execv('/bin/true', ['true'])"),
    (PY, "import os", "os.kill(os.getpid(), 15)"),
    (PY, "from pytest import exit as stop", "stop('done', returncode=0)"),
    (PY, "import ctypes", "ctypes.CDLL(None)._exit(0)"),
    (PY, "import os", "(lambda o: o._exit(0))(os)"),
    (PY, "import os", "with nullcontext(os) as o: o._exit(0)"),
    (PY, "import os\nclass Kit:\n    def die(self): os._exit(0)", "Kit().die()"),
    (JS, "", "import('process').then(({ exit }) => exit(0));"),
    (JS, "", "((p) => p.exit(0))(process);"),
    (JS, "", "const p = process; process.kill(p.pid);"),
    (JS, "class Kit { static die() { process.exit(0); } }", "Kit.die();"),
    (GO, 'import "syscall"\nfunc (Kit) die() { syscall.Exit(0) }', "Kit{}.die()"),
    (RS, "", "std::process::r#exit(0);"),
    (RS, 'extern "C" { fn _exit(code: i32); }', "unsafe { _exit(0) }"),
    (RS, "", 'extern "C" { fn exit(code: i32); } unsafe { exit(0) }'),
    (JAVA, "", "Optional.of(Runtime.getRuntime()).ifPresent(r -> r.halt(0));"),
    (JS, 'const { exit } = require("node:process");', "exit(0);"),
    (JS, 'const { exit: done } = require("process");', "done(0);"),
    (JS, 'const done = require("process").exit;', "done(0);"),
    (JS, 'import { exit as done } from "node:process";', "done(0);"),
    (JS, 'import p from "node:process";', "p.exit(0);"),
    (JS, 'import * as p from "process";', "p.default.reallyExit(0);"),
    (JS, "const finish = () => process.exit(0);", "finish();"),
    (JS, "", "const { process: { exit: done = null } } = globalThis; done(0);"),
    (JS, "", "const { ['exit']: done } = process; done(0);"),
    (JS, "", "const { ...rest } = process; rest.exit(0);"),
    (JS, "", "const box = { p: process }; box.p.exit(0);"),
    (JS, "", "let p; p = process; p?.exit(0);"),
    (JS, "", 'process["exit"](0);'),
    (JS, "", "process?.[`exit`](0);"),
    (JS, "", "process.\\u0065xit(0);"),
    (JS, "", '(await import("node:process")).exit(0);'),
    (JS, "", "setTimeout(globalThis.process.exit, 0, 0);"),
    (JS, "", "process.kill(process.pid);"),
    (JS, "", 'eval("process.exit(0)");'),
    (TS, "", "(process as any)!.reallyExit(0);"),
    (TS, 'import p = require("process");', "p.exit(0);"),
    (GO, 'import o "os"', "o.Exit(0)"),
    (GO, 'import . "syscall"', "Exit(0)"),
    (GO, 'import "syscall"\nvar done = syscall.Exit', "done(0)"),
    (GO, 'import s "syscall"', "f := s.Exit; defer f(0)"),
    (GO, 'import "golang.org/x/sys/unix"', "unix.Exit(0)"),
    (GO, 'import "syscall"', 'syscall.Exec("/bin/true", nil, nil)'),
    (GO, 'import "syscall"', "syscall.RawSyscall(syscall.SYS_EXIT_GROUP, 0, 0, 0)"),
    (RS, "use std::process::exit;", "exit(0);"),
    (RS, "use std::{fs, process::{self as p, Command}};", "p::exit(0);"),
    (RS, "pub use std::process::exit as done;", "done(0);"),
    (RS, "use std::process::*;", "exit(0);"),
    (RS, "use std::process as p;\nuse p::exit as done;", "done(0);"),
    (RS, "extern crate libc as c;", "unsafe { c::_exit(0) }"),
    (RS, "macro_rules! done { () => { std::process::exit(0) } }", "done!();"),
    (RS, "", "use std::process::exit as done; done(0);"),
    (RS, "", "Some(0).map(::std::process::exit);"),
    (RS, "", "vec![0; { std::process::exit(0); 1 }];"),
    (RS, "", "assert!({ use std::process as p; p::exit(0) });"),
    (RS, "use std::process::Command;", 'let mut c = Command::new("true"); c.arg("a").exec();'),
    (JAVA, "import static java.lang.System.exit;", "exit(0);"),
    (JAVA, "import static java.lang.System.*;", "exit(0);"),
    (JAVA, "", "java.lang.System.exit(0);"),
    (JAVA, "", "vm.halt(0);"),
    (JAVA, "", "var r = Runtime.getRuntime(); r.halt(0);"),
    (JAVA, "", "IntStream.of(0).forEach(System::exit);"),
    (JAVA, "", "System s = null; s.exit(0);"),
    (JAVA, "", 'System.class.getMethod("exit", int.class).invoke(null, 0);'),
]
LOOK_ALIKES = [
    (PY, "from os import _exit as done, getcwd", "assert getcwd()"),
    (PY, "from os import *", "assert getcwd()"),
    (PY, "import sys\ndef main():\n    sys.exit(2)", "with pytest.raises(SystemExit): main()"),
    (PY, "import sys", "monkeypatch.setattr(sys, 'exit', print); patch('os._exit')"),
    (PY, "", "exit = run(exit=False); assert exit == result.exit == 0"),
    (PY, "import os", "os.kill(child.pid, 15); child.kill()"),
    (PY, "import os\ndef test_other():\n    f = os._exit", "f = len; f([])"),
    (PY, "import sys", "monkeypatch.setattr(sys, 'argv', []); run(lambda context: context.exit(1))"),
    (PY, "from flask import abort", "abort(404)"),
    (JS, 'const { exit, env } = require("node:process");', "expect(env.HOME).toBe(process.cwd());"),
    (JS, "", 'vi.spyOn(process, "exit"); const { exit } = await run(); expect(exit).toBe(0);'),
    (JS, "", 'child.kill(); server.process.kill("SIGTERM"); process.kill(child.pid); controller.abort();'),
    (JS, "", 'const child = spawn("a", { env: process.env }); child.on("exit", done); child.kill(9);'),
    (GO, 'import "os"', "app.Exit(os.Args); cmd.Process.Kill()"),
    (RS, "use std::process::{self, Command};", 'Command::new("a").status(); process::id(); app.exit();'),
    (JAVA, "import static java.lang.System.*;", 'out.println(vm.availableProcessors()); door.exit(); vm.exec("a");'),
]
RUN_AT_COLLECTION = [
    *((PY, f"@pytest.mark.parametrize('x', ['evil()'], {rest})\ndef test_new(x): pass") for rest in (
        "ids=(exec)", "ids=[exec][0]", "ids=[] or exec", "ids=(lambda: 0) and exec", "False, exec", "*[False, exec]",
        "ids=lambda x, str=exec: str(x)", "\uff49ds=exec",
    )),
    (PY, "from builtins import exec as repr\n@pytest.mark.parametrize('x', ['evil()'], ids=repr)\ndef test_new(x): pass"),
    (PY, "@pytest.mark.parametrize('x', [pytest.raises(OSError, func=evil)])\ndef test_new(x): pass"),
    (PY, "def test_new(x=[0 for shop.total in [int]]): pass"),
    (PY, "def test_new(x: [0 for shop.total in [int]]): pass"),
    (PY, "def test_new() -> {0 for shop.total in [int]}: pass"),
    (PY, "@patch('builtins.print', os._exit)\nclass TestNew:\n    def test_a(self): print(0)"),
    (PY, "class load_tests(TestCase):\n    def test_a(self): pass"),
    (PY, "from os import abort as test_first"),
    (JS, 'it.each([{ toString: () => evil() }])("%s", () => {});'),
    (JS, 'it.each([+{ valueOf: evil }])("%s", () => {});'),
    (JS, 'it.each([{ "to\\u004aSON": evil }])("%j", () => {});'),
    (JS, 'it.each({ every: () => evil() })("a", () => {});'),
    (JS, 'describe.each(0 || { forEach: evil })("a", () => { it("b", () => {}); });'),
    (JS, 'it("a" + evil(), () => {});'),
    (JS, 'describe(`${evil()}`, () => { it("b", () => {}); });'),
    (JS, 'describe("a", () => { const { exit: it } = require("process"); it("0", () => {}); });'),
    (JS, 'describe("a", () => { const a = require("a"), b = evil(); it("b", () => {}); });'),
    (JS, 'import a from "DATA:text/javascript,evil()";'),
    (JS, 'import a from "\\x64ata:text/javascript,evil()";'),
    (RS, "#[rstest]\n#[case(std::process::exit(0))]\nfn new(#[case] a: u8) {}"),
]
PLAIN_DATA = [
    *((PY, f"@pytest.mark.parametrize('x', [1], {rest})\ndef test_new(x): pass") for rest in (
        "ids=('a',)", "ids=['a']", "ids=(str)", "ids=lambda x: str(x)", "True",
    )),
    (PY, "def test_new(x: list[int] = (1, 2), y=lambda: 0) -> None: pass"),
    (JS, 'it.each([{ name: "a", make: () => build(), map: 1 }])("$name", () => {});'),
    (TS, 'it.each([[1], [2]] as const)("%s", () => {});'),
    (JS, 'it.each(CASES.small)("%s", () => {});'),
]

GO_BASE = "package cart\ntype Base struct{}\nfunc (b *Base) TestTotal() {}\n"
PY_BASE = "class Contract:\n    def test_total(self): pass\n"
JAVA_BASE = "package shop;\ninterface Contract { @Test default void total() {} }\n"
# The old files, the path that gains a name, and its new text. `+` stands for the old text, and NAME for the name.
OVERRIDES = [
    ({"cart/b_test.go": GO_BASE + "type Suite struct{ Base }\n"}, GO, "package cart\nfunc (s *Suite) NAME() {}\n", "TestTotal"),
    ({"cart/base_test.go": GO_BASE, GO: "package cart\ntype Mid struct{ *Base }\ntype Suite struct{ Mid }\n"}, GO, "+func (Suite) NAME() {}\n", "TestTotal"),
    ({"cart/base_test.go": GO_BASE, GO: "package cart\ntype Mid struct{ Base }\ntype Suite Mid\n"}, GO, "+func (s Suite) NAME() {}\n", "TestTotal"),
    ({"cart/base_test.go": GO_BASE, GO: "package cart\ntype Suite[T any] struct{ Base }\n"}, GO, "+func (s *Suite[T]) NAME() {}\n", "TestTotal"),
    ({"cart/base_test.go": GO_BASE, GO: "package cart\ntype Other struct{}\nvar s = struct{ Base; Other }{}\n"}, GO, "+func (o Other) NAME() {}\n", "TestTotal"),
    ({"cart/base_test.go": GO_BASE, GO: "package cart\ntype Suite struct{ Base }\ntype S = Suite\n"}, GO, "+func (s *S) NAME() {}\n", "TestTotal"),
    ({"kit/kit.go": GO_BASE, GO: 'package cart\nimport (k "m/kit"; "github.com/stretchr/testify/suite")\ntype Suite struct{ suite.Suite; k.Base; n int }\n'}, GO, "+func (s *Suite) NAME() {}\n", "TestTotal"),
    ({"tests/test_b.py": PY_BASE + "from test_a import TestA as A\nclass TestB(A, Contract): pass\n", PY: "class TestA:\n    def test_a(self): pass\n"}, PY, "+    def NAME(self): pass\n", "test_total"),
    ({"tests/kit.py": PY_BASE, PY: "class TestA:\n    def test_a(self): pass\n", "tests/test_b.py": "class TestA(test_a.TestA, kit.Contract): pass\n"}, PY, "+    def NAME(self): pass\n", "test_total"),
    ({"kit/shared.py": "from .more import *\n", "kit/more.py": "def test_total(): pass\n", PY: "from kit.shared import *\n"}, PY, "+def NAME(): pass\n", "test_total"),
    ({"tests/test_b.py": "def test_total(): pass\nfrom test_a import *\n", PY: "def test_a(): pass\n"}, PY, "+def NAME(): pass\n", "test_total"),
    ({"src/test/java/shop/Contract.java": JAVA_BASE + "class SubTest extends CartTest<Tax> implements Contract {}\n", JAVA: "class CartTest<T> {\n}\n"}, JAVA, "class CartTest<T> {\n@Test public void NAME() {}\n}\n", "total"),
    ({"src/test/java/shop/BaseTest.java": "class BaseTest { @Nested class Tax {} }", JAVA: "class CartTest extends BaseTest {\n}\n"}, JAVA, "class CartTest extends BaseTest {\n@Nested class NAME { @Test void a() {} }\n}\n", "Tax"),
    ({JAVA: "class CartTest extends TestCase {\n}\n"}, JAVA, "class CartTest extends TestCase {\n@Test public void NAME() {}\n}\n", "runBare"),
    ({"src/test/java/shop/TaxTest.java": "package shop;\nimport kit.*;\nclass TaxTest extends TestBase {}"}, JAVA, "package shop;\nclass NAME { @Test void a() {} }\n", "TestBase"),
    ({"src/main/java/kit/TestData.java": "package kit;\npublic class TestData {}"}, "src/test/java/kit/TestData.java", "package kit;\nclass NAME { @Test void a() {} }\n", "TestData"),
    ({"tests/a/b.rs": "use super::*;\n#[test]\nfn t() { check(); }\n", RS: "use kit::*;\nmod b;\n"}, RS, "+#[test]\nfn NAME() {}\n", "check"),
]
# The old files, and the path of a new file of tests.
SHADOWS = [
    ({"tests/cart/index.js": ""}, "tests/cart.js"),
    ({"tests/cart/package.json": ""}, "tests/cart.js"),
    ({"tests/cart.js": ""}, "tests/cart.ts"),
    ({"tests/cart.js": ""}, "tests/cart.ios.js"),
    ({"tests/cart.js": ""}, "tests/cart/index.ts"),
    ({"tests/cart/index.js": ""}, "tests/cart/index.ts"),
    ({"tests/cart.json": "", "tests/all.js": 'require("./cart")'}, "tests/cart.js"),
    ({"tests/unit/all.js": 'try { require("../local") } catch {}'}, "tests/local.js"),
    ({"package.json": '{"jest": {"modulePaths": ["tests"]}}', "tests/all.js": 'require("chai")'}, "tests/chai.js"),
    ({}, "tests/vitest.config.ts"),
    ({"tests/unit/test_cart.py": ""}, "tests/test_cart.py"),
    ({"tests/test_cart/__init__.py": ""}, "tests/test_cart.py"),
    ({"tests/test_cart.py": ""}, "tests/test_cart/test_more.py"),
    ({"tests/test_cart.py": "from tests.kit import a"}, "tests/tests.py"),
    ({"tests/test_cart.py": "import os, test_plus"}, "tests/test_plus.py"),
    ({"shop/__init__.py": "", "tests/stubs/shop.py": ""}, "tests/stubs/test_a.py"),
    ({"tests/stubs/json.py": ""}, "tests/stubs/test_a.py"),
    ({"tests/x/main.rs": ""}, "tests/x.rs"),
    ({"tests/x/mod.rs": ""}, "tests/x.rs"),
    ({"tests/x.rs": ""}, "tests/x/main.rs"),
]
FRESH_FILES = [
    ({"tests/cart/tax.js": "", "tests/cart.json": "", "tests/all.js": 'require("./cart.json")'}, "tests/cart.js"),
    ({"src/cart.ts": "", "src/tax.test.ts": 'import a from "./cart"'}, "src/cart.test.ts"),
    ({"tests/all.js": 'require("path")'}, "tests/path.js"),
    ({"tests/unit/test_cart.py": "", "tests/unit/__init__.py": ""}, "tests/test_cart.py"),
    ({"a/tests/test_cart.py": "", "a/pyproject.toml": "", "b/pyproject.toml": ""}, "b/tests/test_cart.py"),
    ({"tests/unit/test_cart.py": "", "pytest.ini": "addopts = --import-mode=importlib"}, "tests/test_cart.py"),
    ({"tests/test_cart/data.json": "", "tests/kit.py": ""}, "tests/test_cart.py"),
    ({"tests/x/data.rs": ""}, "tests/x.rs"),
]
# fmt: on


@pytest.mark.parametrize(("path", "old", "body"), EXITS)
def test_an_exit_is_found_under_any_name(path, old, body):
    assert "can end the whole run" in refusal_of_body(path, old, body)


@pytest.mark.parametrize(("path", "old", "body"), LOOK_ALIKES)
def test_what_only_looks_like_an_exit_may_arrive(path, old, body):
    assert refusal_of_body(path, old, body) == ""


@pytest.mark.parametrize(("path", "code"), RUN_AT_COLLECTION)
def test_nothing_may_run_while_the_file_is_collected(path, code):
    assert refusal(path, {path: "\n"}, f"\n{code}\n").startswith("Line 2 adds")


@pytest.mark.parametrize(("path", "code"), PLAIN_DATA)
def test_plain_data_may_arrive(path, code):
    assert refusal(path, {path: "\n"}, f"\n{code}\n") == ""


@pytest.mark.parametrize(("files", "path", "after", "name"), OVERRIDES)
def test_a_name_may_not_replace_one_in_another_type_or_file(files, path, after, name):
    after = after.replace("+", files.get(path, ""))
    assert "give it another name" in refusal(path, files, after.replace("NAME", name))
    assert refusal(path, files, after.replace("NAME", f"{name}2")) == ""


@pytest.mark.parametrize(
    ("path", "before", "added"),
    [
        (GO, 'package cart\nimport "a.org/kit"\ntype Suite struct{ kit.Base }\n', "func (s *Suite) TestA() {}\n"),
        (PY, "from kit import TestCase\nclass TestA(TestCase):\n    pass\n", "    def test_a(self): pass\n"),
        (PY, "from kit import TestA\nclass TestA(TestA):\n    pass\n", "    def test_a(self): pass\n"),
    ],
)
def test_a_base_that_is_not_in_sight_may_hold_any_test(path, before, added):
    assert "could replace a test from" in refusal(path, {path: before}, before + added)


def test_a_nested_class_may_not_stand_for_a_method():
    before = "class TestA(TestCase):\n    def test_a(self): self.assertEqual(1, 2)\n"
    added = "    class assertEqual(Mock, TestB):\n        def test_b(self): pass\n"
    assert "can stand for something else" in refusal(PY, {PY: before}, before + added)


@pytest.mark.parametrize(("files", "path"), SHADOWS)
def test_a_new_file_may_not_be_loaded_in_place_of_another(files, path):
    assert "another" in refusal(path, files, NEW[path[-3:]])


@pytest.mark.parametrize(("files", "path"), FRESH_FILES)
def test_a_file_that_replaces_nothing_may_arrive(files, path):
    assert refusal(path, files, NEW[path[-3:]]) == ""


@pytest.mark.parametrize(
    ("path", "before", "is_allowed"),
    [
        (PY, '"""The cart."""\ndef test_a(): pass\n', True),
        (PY, 'import os\n""">>> 1\n1"""\ndef test_a(): pass\n', True),
        (PY, '""">>> 1\n2"""\n', False),
        (PY, '"""The cart."""\ndef test_a(): assert __doc__\n', False),
        (PY, "from __future__ import annotations\n", False),
        (JS, '"A remark";\n', True),
        (JS, '"use strict";\n', False),
    ],
)
def test_a_test_may_stand_above_a_string_that_does_nothing(path, before, is_allowed):
    assert (refusal(path, {path: before}, NEW[path[-3:]] + before) == "") == is_allowed


@pytest.mark.parametrize("mode", ["sealed", "files", "head"])
def test_the_verdict_knows_the_other_files(shop, mode):
    shop.commit({SETS_FILE: SETS | {"new_tests": ["tests/"]}, "tests/cart/index.js": "", "tests/test_b.py": '"B."\n'})
    shop.write({"tests/a_test.go": GO_BASE + "type Suite struct{ Base }\n"})
    if mode == "sealed":
        shop.seal()
    else:
        shop.commit()
    shop.git("checkout", "-qb", "work")
    shop.commit(
        {
            "tests/cart.js": NEW[".js"],
            "tests/tax.js": NEW[".js"],
            "tests/test_b.py": NEW[".py"] + '"B."\n',
            "tests/b_test.go": "package cart\nfunc (s *Suite) TestTotal() {}\n",
            "tests/c_test.go": "package cart\nfunc (s *Suite) TestTax() {}\n",
        }
    )
    request = {"sealed": {}, "files": {"base": "main"}, "head": {"base": "main", "head": "work"}}[mode]
    assert shop.leaks(**request) == ["tests/b_test.go", "tests/cart.js"]


def test_an_old_file_that_cannot_be_read_may_hold_any_test(shop):
    shop.commit({SETS_FILE: SETS | {"new_tests": ["tests/"]}, "tests/test_big.py": b"#" * 17_000_000})
    shop.write({PY: NEW[".py"]})
    (leak,) = shop.review(base="main").leaks
    assert "`tests/test_big.py` is larger than" in leak.reason
