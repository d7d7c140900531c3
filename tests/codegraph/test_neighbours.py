import pytest

from boundtui.codegraph.callers import untouched_callers
from boundtui.codegraph.neighbours import ReachingTest, consumers_of, neighbours_of, with_further_tests
from tests.codebases import codebase

SHOP = {
    "shop/__init__.py": "",
    "shop/money.py": "def cents(x): ...",
    "shop/report.py": "from shop.money import cents\ndef report():\n    return 1\ndef other(): ...",
    "shop/export.py": "from shop.report import report as make\n\ndef export():\n    return make()",
    "shop/mail.py": "from shop.report import other\nother()\n# report()",
    "shop/cart.py": "class Cart:\n    def apply_discount(self): ...",
    "shop/coupons.py": "",
    "tests/test_report.py": "import subprocess",
    "tests/test_export.py": "from shop import export\nexport.export()",
    "tests/test_total.py": "from shop.cart import Cart",
    "web/src/pages/Basket.tsx": "",
    "src/main/java/shop/Till.java": "",
    "src/main/java/bank/Till.java": "",
    "cmd/serve/main.go": "",
    "src/git/url.rs": "",
}


def test_consumers_dependencies_and_tests_of_a_file():
    base = codebase(SHOP)
    near = with_further_tests(neighbours_of("shop/report.py", base), base)
    assert [(use.user, set(use.names)) for use in near.consumers] == [
        ("shop/export.py", {"report"}),
        ("shop/mail.py", {"other"}),
    ]
    assert [use.used for use in near.dependencies] == ["shop/money.py"]
    assert near.tests == (ReachingTest("tests/test_report.py"), ReachingTest("tests/test_export.py", "shop/export.py"))


def test_the_consumers_of_a_write_set_leave_out_itself_and_tests():
    found = consumers_of(["shop/report.py", "shop/export.py", "shop/cart.py"], codebase(SHOP))
    assert found == {"shop/report.py": ["shop/mail.py"]}


def callers(files, path, after, touched=()):
    found = untouched_callers(path, codebase(files), codebase({path: after}).files.outline(path), {path, *touched})
    places = {}
    for function in found:
        label = f"{function.name} gone" if function.removed else function.name
        places[label] = [(caller.path, caller.line) for caller in function.callers]
    return places


def test_only_untouched_callers_of_the_changed_function_are_listed():
    edited = SHOP["shop/report.py"].replace("return 1", "return [1]")
    assert callers(SHOP, "shop/report.py", edited) == {"report": [("shop/export.py", 4)]}
    assert callers(SHOP, "shop/report.py", edited, touched=["shop/export.py"]) == {}
    assert callers(SHOP, "shop/report.py", "\n\n" + SHOP["shop/report.py"].replace("return 1", "return  1")) == {}
    assert callers(SHOP, "shop/report.py", edited.replace("def other(): ...", ""))["other gone"] == [
        ("shop/mail.py", 2)
    ]


@pytest.mark.parametrize(
    ("path", "text", "others", "expected"),
    [
        ("a.ts", "export default function sum() { return 1 }", {"b.ts": "import add from './a'\nadd()"}, "sum"),
        ("a.js", "exports.sum = () => 1", {"b.js": "const a = require('./a')\na.sum()"}, "sum"),
        ("a.go", "package p\nfunc Sum() int { return 1 }", {"b.go": "package p\nvar x = Sum()"}, "Sum"),
        (
            "a.go",
            "package p\nfunc (c *Cart) AddLine() { f(1) }",
            {"b.go": "package p\nvar x = c.AddLine()"},
            "Cart.AddLine",
        ),
        ("src/a.rs", "pub fn sum() { 1; }", {"src/lib.rs": "mod a;\nfn f() { a::sum(); }"}, "sum"),
        (
            "p/A.java",
            "package p; class A { int sum() { return 1; } }",
            {"p/B.java": "package p;\nclass B { int x = new A().sum(); }"},
            "A.sum",
        ),
        ("a.py", "class A:\n  def __init__(self): f(1)", {"b.py": "from a import A\nA()"}, "A.__init__"),
    ],
)
def test_callers_in_each_language(path, text, others, expected):
    assert callers({path: text, **others}, path, text.replace("1", "2")) == {expected: [(next(iter(others)), 2)]}
