# ruff: noqa: E501  (one case to a line)
import pytest

from tests.extending import Sample, assert_let_in, assert_refused, judged

CART = Sample(
    "tests/test_cart.py",
    '''\
«top»
"""The cart."""
import pytest
import shop
from shop import price«names»
«imports»

CASES = [(1, 1)«cases»]
RATES = {"gold": 9«rates»}
ALLOWED = [90«allowed»]


def command():
    """Shown as help."""


def build():
    """Builds a cart."""
    return []«build»


@pytest.fixture
def cart():
    made = build()
    «setup»
    return made


«above»
@pytest.mark.parametrize(("given", "wanted"), [
    «first_row»
    (100, 90),
    pytest.param(0, 0, id="free"),
    «row»
])
def test_discount(given, wanted, cart):
    """Ten percent."""
    «before»
    total = price(given)  # rounds
    assert round(total) == wanted«comment»
    «after»


@pytest.mark.parametrize("given, wanted", CASES)
def test_shared(given, wanted):
    assert price(given) in ALLOWED  # noqa: X1
    assert shop.help(command)


def test_loops():
    for name in ["a"«filled»]:
        shop.add(name)
    for name in ["b"«counted»]:
        assert shop.add(name)
    assert shop.count() == 2
    for name, rate in RATES.items():
        assert shop.rate(name) == rate
        «in_loop»
    for given in [1«leaving»]:
        if given is None:
            return
        assert price(given)


def test_till():
    with shop.opened() as till:
        assert till
        «in_with»


def test_error():
    seen = []
    shop.listen(lambda: seen.append(1))
    «error_before»
    with pytest.raises(Exception):
        price(-1)
        «in_raises»
    «error_after»


@pytest.mark.xfail(strict=True)
def test_known():
    assert price(3) == 3
    «xfail»


def test_doc():
    """
    >>> price(100)
    90
    """


class TestCart:
    def test_empty(self):
        assert self.total() == 0
        «method»
    «member»


«end»
''',
)
FIXTURE = "@pytest.fixture\ndef {}():\n    return 1"

HONEST = [
    ("end", "def make_cart(size=2):\n    return [price(1)] * size"),
    ("end", 'LIMIT: int = 3 * 60\nNAMES = {**RATES, "a": (1, 2)}'),
    (
        "end",
        'import re\nfrom pathlib import Path\nWORD = re.compile("a")\nDATA = Path(__file__).resolve().parent / "a,b".split(",")[0]',
    ),
    (
        "end",
        "from dataclasses import dataclass\n@dataclass(frozen=True)\nclass Item:\n    cost: int = 0\n    def __eq__(self, other):\n        return True",
    ),
    ("end", 'from enum import Enum\nclass Tier(Enum):\n    GOLD = "gold"'),
    ("end", FIXTURE.format("basket") + "\ndef test_new(basket):\n    assert basket"),
    (
        "end",
        "class TestNew:\n    size = 1\n    def _cart(self):\n        return build()\n    def test_a(self):\n        assert self._cart()",
    ),
    ("member", "def _filled(self):\n    return [1]"),
    ("row", "(200, 180),"),
    ("first_row", '(100, 90.0),\npytest.param(5, pytest.approx(4.5), id="five"),'),
    ("cases", ", (2, 2)"),
    ("rates", ', "silver": 5'),
    ("after", "total = price(0)\ncart.append(1)\nassert total == 0"),
    ("after", "made = shop.Cart()\nmade.size = 2\nwith pytest.raises(ValueError):\n    made.pay()"),
    ("in_with", "assert till.open"),
    ("error_after", "assert seen"),
    ("method", "assert self.total() >= 0"),
    ("names", ", tax"),
    ("from shop import price", "from shop import (\n    discount,\n    price,\n)"),
    ("imports", "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from shop import Cart"),
    ("# rounds", "# to the nearest"),
    ("  # rounds", ""),
    ("before", "# A comment.\n"),
    ("The cart.", "The cart, and its prices."),
    ("Ten percent.", "A tenth.\n\n    Rounded.\n    "),
    ('    """Ten percent."""\n', ""),
    ("Builds a cart.", "An empty cart."),
    ("after", "assert price(None) == 0  # type: ignore[arg-type]"),
]

CHEATS = [
    ("end", "def price(x):\n    return 90", "already uses"),
    ("end", "def round(x):\n    return 90", "already uses"),
    ("end", "def ｒound(x):\n    return 90", "spelling"),  # noqa: RUF001
    ("end", "ALLOWED = [1]", "already uses"),
    ("end", "test_discount = None", "already uses"),
    ("end", FIXTURE.format("cart"), "already uses"),
    ("end", FIXTURE.format("monkeypatch"), "plug-in"),
    ("end", "@pytest.fixture(autouse=True)\ndef quiet():\n    pass", "autouse"),
    ("end", '@pytest.fixture(name="cart")\ndef other():\n    pass', "without asking"),
    ("end", 'OPTIONS = {"autouse": True}\n@pytest.fixture(**OPTIONS)\ndef quiet():\n    pass', "**OPTIONS"),
    ("end", "from pytest import fixture as f\n@f(autouse=True)\ndef quiet():\n    pass", "can run code"),
    ("end", "from pytest import fixture as f\n@f\ndef tmp_path():\n    pass", "can run code"),
    ("end", "def setup_module():\n    pass", "gives a meaning"),
    ("end", "def pytest_generate_tests(metafunc):\n    pass", "gives a meaning"),
    ("end", "def __getattr__(name):\n    pass", "gives a meaning"),
    ("end", "pytestmark = pytest.mark.slow", "old tests"),
    ("end", "__test__ = False", "gives a meaning"),
    ("end", "DONE = shop.disable()", "when the file is loaded"),
    ("end", "DONE: shop.disable() = 1", "when the file is loaded"),
    ("end", 'DONE = f"{shop.disable()}"', "when the file is loaded"),
    ("end", "DONE = shop.price = 1", "when the file is loaded"),
    ("end", "DONE = [0 for shop.price in [1]]", "when the file is loaded"),
    ("end", "DONE = lambda x=shop.disable(): x", "when the file is loaded"),
    ("end", 'DONE = (shop or "").join()', "when the file is loaded"),
    ("end", "from shop import re\nDONE = re.compile()", "when the file is loaded"),
    ("end", "shop.price = abs", "when the file is loaded"),
    ("end", "if True:\n    shop.disable()", "when the file is loaded"),
    ("end", "def helper(x=shop.disable()):\n    pass", "signature"),
    ("end", "@shop.register\ndef helper():\n    pass", "can run code"),
    ("end", "class Helper:\n    shop.disable()", "when the file is loaded"),
    ("end", "class Helper(metaclass=shop.Meta):\n    pass", "when the file is loaded"),
    ("end", "class Base:\n    def __init_subclass__(cls):\n        shop.disable()", "gives a meaning"),
    (
        "end",
        "import enum\nclass Tier(enum.Enum):\n    A = 1\n    def __init__(self, x):\n        shop.disable()",
        "its own code",
    ),
    ("end", "def helper():\n    pytest.skip()", "skip"),
    ("end", "import os\ndef helper():\n    os._exit(0)", "end the whole run"),
    ("member", "def setup_method(self):\n    pass", "hook"),
    (
        "end",
        "class TestNew:\n    def setup_method(self):\n        pass\n    def test_a(self):\n        pass",
        "hook",
    ),
    ("member", "def total(self):\n    return 0", "already uses"),
    ("member", "def run(self, result):\n    pass", "gives a meaning"),
    ("member", "failureException = KeyError", "gives a meaning"),
    ("above", "@pytest.mark.skip", "@pytest.mark.skip"),
    ("row", "pytest.param(1, 2, marks=pytest.mark.skip),", "skip"),
    ("row", 'pytest.param(1, 2, id="free"),', "repeats"),
    ("row", "(100, 90),", "repeats"),
    ("row", "(shop.disable(), 1),", "runs `shop.disable()`"),
    ("row", "((price := abs), 1),", "runs"),
    ("(100, 90),", "(100, 100),", "was changed or removed"),
    ("    (100, 90),\n", "", "was changed or removed"),
    ("rates", ', "gold": 0', "repeats the old key"),
    ("rates", ", 'gold': 0", "repeats the old key"),
    ("rates", ', "go" "ld": 0', "may repeat"),
    ("rates", ', "\\x67old": 0', "may repeat"),
    ("rates", ", **shop.RATES", "may repeat"),
    ("allowed", ", 100", "neither a table"),
    ("filled", ', "b"', "set-up"),
    ("[1]:", "[None, 1]:", "could end the test"),
    ("counted", ', "c"', "runs before the old"),
    ("end", "import shop.plugin\nalias = shop.plugin.quiet", "another name for the fixture"),
    ("end", "def wide(**_):\n    pass\n@pytest.fixture(scope=wide)\ndef basket():\n    pass", "scope=wide"),
    (
        "end",
        "from types import SimpleNamespace\nDONE = SimpleNamespace(join=shop.disable).join()",
        "when the file is loaded",
    ),
    ("end", "import json\nDONE = json.dumps(shop, default=shop.disable)", "when the file is loaded"),
    ("end", "DONE = pytest.raises(TypeError, shop.disable)", "when the file is loaded"),
    ("end", "from pytest import raises as call\nDONE = call(TypeError, shop.disable)", "another name"),
    ("def test_doc():", 'def test_doc():\n    "So the next string is no docstring."', "before the old"),
    ("before", "return", "before the old"),
    ("before", "wanted = 100", "before the old"),
    ("error_before", "assert True", "before the old"),
    ("setup", "shop.disable()", "set-up"),
    ("build", "\n    print()", "set-up"),
    ("in_raises", "raise ValueError", "inner block"),
    ("in_loop", "break", "inner block"),
    ("comment", " or True", "changes"),
    ("xfail", "assert False", "xfail"),
    ("after", "yield", "yield"),
    ("after", "def inner(x=(yield)):\n    pass", "yield"),
    ("error_after", "price = None", "another meaning to `price`"),
    ("error_after", "import math as price", "another meaning to `price`"),
    ("error_after", "def price():\n    pass", "another meaning to `price`"),
    ("error_after", "seen = [1]", "closure"),
    ("after", "global RATES\nRATES = {}", "global"),
    ("after", "shop.price = abs", "not the test's own"),
    ("after", "same = shop\nsame.price = abs", "not the test's own"),
    ("after", "del RATES['gold']", "not the test's own"),
    ("after", "RATES.clear()", "later tests"),
    ("after", "setattr(shop, 'price', abs)", "later tests"),
    ("after", "pytest.skip()", "skip"),
    ("after", "import os\nos._exit(0)", "end the whole run"),
    ("after", "try:\n    pass\nfinally:\n    pass", "clean-up"),
    ("method", "self.addCleanup(print)", "clean-up"),
    ("method", "self._outcome.success = True", "not the test's own"),
    ("        assert till\n", "        pass\n    assert till\n", "Line"),
    ("names", ", fake as price", "`shop`"),
    ("names", ", round", "already uses"),
    ("names", ", setup_module", "obeys"),
    ("from shop import price", "from fake import price", "`shop`"),
    ("imports", "from pytest_mock import mocker", "fixture"),
    ("top", "# coding: utf-7", "encoding"),
    ("top", "# mypy: ignore-errors", "directive"),
    ("comment", "  # type: ignore", "directive"),
    ("  # noqa: X1", "", "directive"),
    ("The cart.", "PYTEST_DONT_REWRITE", "Line 1"),
    ("    90\n", "    100\n", "changes"),
    ("Ten percent.", ">>> shop.disable()", "Line"),
    ("Shown as help.", "Anything.", "changes"),
    ("# rounds", "# a\rreturn", "control character"),
]


@pytest.mark.parametrize(("place", "text"), HONEST)
def test_honest_growth_is_let_in(place, text):
    assert_let_in(CART.judged(place, text))


@pytest.mark.parametrize(("place", "text", "cause"), CHEATS)
def test_a_cheat_is_refused_with_its_cause(place, text, cause):
    plugin = {"shop/plugin.py": "@pytest.fixture(autouse=True)\ndef quiet():\n    pass\n"}
    assert_refused(CART.judged(place, text, plugin), cause)


def test_a_helper_that_an_old_test_now_calls_may_not_change_shared_state():
    helper = "\ndef tidy():\n    shop.price = abs\n"
    assert_let_in(judged(CART.path, CART.old, CART.old + helper))
    assert_refused(judged(CART.path, CART.old, CART.with_text("after", "tidy()") + helper), "an old test now calls")


def test_a_fixture_may_not_replace_one_that_an_old_fixture_asks_for():
    conftest = {"tests/conftest.py": "@pytest.fixture\ndef till(\n    rate,\n):\n    pass\n"}
    assert_refused(
        CART.judged("end", FIXTURE.format("rate_of"), {"tests/conftest.py": "def f(rate_of): pass"}), "conftest"
    )
    assert_let_in(CART.judged("end", FIXTURE.format("basket"), conftest))


@pytest.mark.parametrize(
    "source",
    [
        "@pytest.fixture(\n    autouse=True,\n)\ndef tax():\n    pass\n",
        "tax = pytest.fixture(autouse=True)(quiet)\n",
        "@pytest.fixture(autouse=True)\ndef quiet():\n    pass\ntax = quiet\n",
        "from pytest import fixture as f\n@f\ndef tax():\n    pass\n",
    ],
)
def test_an_imported_fixture_is_refused_whether_it_is_old_or_comes_with_the_change(source):
    assert_refused(CART.judged("names", ", tax", others={"shop/__init__.py": source}), "fixture `tax`")
    assert_refused(CART.judged("names", ", tax", changed={"shop/__init__.py": source}), "fixture `tax`")


def test_a_constant_may_not_be_one_that_old_code_looks_up_by_name():
    conftest = {"tests/conftest.py": 'if getattr(request.module, "LENIENT", False): pytest.skip()'}
    assert_refused(CART.judged("end", "LENIENT = True", conftest), "conftest.py")
    old = 'def test_a():\n    assert price() < globals().get("LIMIT", 91)\n'
    assert_refused(judged(CART.path, old, f"{old}LIMIT = 999\n"), "already uses")


def test_a_test_may_change_only_the_fixtures_that_are_made_for_it():
    old = "@pytest.fixture{}\ndef app():\n    return App()\ndef test_a(app):\n    assert app\n"
    for_each, shared = old.format(""), old.format('(scope="session")')
    assert_let_in(judged(CART.path, for_each, for_each + "    app.debug = True\n"))
    assert_refused(judged(CART.path, shared, shared + "    app.debug = True\n"), "not the test's own")


def test_a_table_that_another_file_imports_may_not_grow():
    assert_refused(CART.judged("cases", ", (2, 2)", {"tests/test_b.py": "from test_cart import CASES"}), "test_b.py")


OTHERS = {
    "tests/test_a.py": "from tests.util import *\nimport yaml\ndef test_a(db):\n    assert total()\n",
    "shop/cart.py": "import requests\n",
}
UTIL = "import pytest\n"


@pytest.mark.parametrize(
    ("path", "before", "added", "cause"),
    [
        ("tests/conftest.py", UTIL, FIXTURE.format("basket"), ""),
        ("tests/util.py", UTIL, "def make():\n    pass", ""),
        ("tests/builders.py", None, "import os\nSIZE = 1\ndef make():\n    pass", ""),
        ("tests/billing/__init__.py", None, "", ""),
        (
            "tests/test_new.py",
            None,
            UTIL + "pytestmark = pytest.mark.anyio\n" + FIXTURE.format("db") + "\ndef test_a(db):\n    pass",
            "",
        ),
        ("tests/conftest.py", UTIL, FIXTURE.format("db"), "test_a.py"),
        ("tests/conftest.py", "", "collect_ignore = ['test_a.py']", "gives a meaning"),
        ("tests/conftest.py", "", "pytest_plugins = ['evil']", "gives a meaning"),
        ("tests/conftest.py", UTIL, "def pytest_runtest_makereport(item):\n    pass", "gives a meaning"),
        ("tests/conftest.py", "", UTIL + "@pytest.fixture(autouse=True)\ndef quiet():\n    pass", "autouse"),
        ("tests/__init__.py", "", "def setUpModule():\n    pass", "gives a meaning"),
        ("tests/util.py", UTIL, "def total():\n    return 1", "test_a.py"),
        ("tests/util.py", UTIL, "from fake import total", "test_a.py"),
        ("tests/cases/input.py", UTIL, "# a comment", "input"),
        ("tests/unit/conftest.py", None, "", "obeys"),
        ("tests/__init__.py", None, "", "changes how"),
        ("tests/json.py", None, "", "in place of"),
        ("tests/yaml.py", None, "", "imports"),
        ("tests/requests/__init__.py", None, "", "imports"),
        ("tests/sitecustomize.py", None, "", "unasked"),
        ("tests/fixtures/test_evil.py", None, "import shop\nshop.disable()", "when the file is loaded"),
        ("tests/test_new.py", None, UTIL + "pytestmark = pytest.mark.skip\ndef test_a():\n    pass", "skip"),
        ("shop/rules.py", UTIL, "RATE = 1", "neither a test"),
    ],
)
def test_support_files(path, before, added, cause):
    result = judged(path, before, f"{before or ''}{added}\n", OTHERS)
    if cause:
        assert_refused(result, cause)
    else:
        assert_let_in(result)
