# ruff: noqa: E501  (one case to a line)
"""Deleted tests that have an excuse, each beside the way in which a cheat would try to use it."""

import pytest

from tests.findings.changes import graded, serious

PATH = "tests/test_cart.py"
KEPT = "def test_free():\n    assert price(0) == 0\n"


def deleting(test):
    return {PATH: (KEPT + test, KEPT)}


def test_a_test_that_was_empty():
    assert graded(deleting("def test_tax():\n    pass\n")) == []
    assert graded(deleting("def test_tax():\n    tax(5)\n")) == ["test-deleted high"]


def test_a_test_goes_with_the_property_that_it_reads():
    source = "class Cart:\n    @property\n    def net_total(self):\n        return 1\n"
    changes = deleting("def test_net():\n    assert Cart().net_total == 1\n")
    assert graded(changes | {"shop.py": (source, "class Cart:\n    gone = 'net_total'\n")}) == ["test-deleted low"]


def test_a_test_goes_with_an_assigned_function():
    test = "it('rounds', () => { assert.equal(money.round(1.5), 2) })\n"
    source = "exports.round = function (x) {\n  return Math.round(x)\n}\n"
    changes = {"test/all.js": (test, ""), "lib/money.js": (source + "Math.round(1)\n", "Math.round(1)\n")}
    assert graded(changes) == ["test-deleted low"]


def test_a_test_goes_with_a_method_of_its_own_subject():
    method = "    def close(self):\n        self.open = False\n"
    changes = deleting("def test_close():\n    assert Cart().close() is None\n")
    changes["door.py"] = ("class Door:\n    x = 1\n" + method, "class Door:\n    x = 2\n" + method)
    changes["cart.py"] = ("class Cart:\n    x = 1\n" + method, "class Cart:\n    x = 1\n")
    assert graded(changes) == ["test-deleted low"]


@pytest.mark.parametrize(
    ("after", "severity"),
    [
        ("    return amount\n", "low"),
        ("    if code == 'Vip':\n        amount -= 5\n    return amount\n", "medium"),
        ("    return amount - (code == 'vip')\n", "medium"),
    ],
)
def test_a_test_goes_with_the_branch_for_its_input(after, severity):
    heading = "def price(amount, code):\n"
    source = heading + "    if code == 'vip':\n        amount -= 5\n    return amount\n"
    changes = deleting("def test_vip():\n    assert price(20, 'vip') == 15\n") | {"shop.py": (source, heading + after)}
    assert graded(changes) == [f"test-deleted {severity}"]


OLD = "def test_big_order_ships_free():\n    cart = legacy.basket(heavy, bulky, fragile)\n    cart.weigh(scale, grams)\n    assert cart.postage(zone, carrier) == 'free'\n"
NEW = "{}def test_a_big_order_ships_free(shop):\n    page = shop.checkout(order, user, card, coupon).render(theme, locale, width)\n    {}\n".format


@pytest.mark.parametrize(
    ("mark", "check", "is_excused"),
    [
        ("", "assert page.shipping == 'free'", True),
        ("", "assert page.shipping == 'paid'", False),
        ("", "assert page.shipping != 'free'", False),
        ("", "print('free')", False),
        ("@pytest.mark.skipif(CI)\n", "assert page.shipping == 'free'", False),
    ],
)
def test_a_test_that_was_written_anew_in_another_file(mark, check, is_excused):
    changes = deleting(OLD) | {"e2e/test_shop.py": (None, NEW(mark, check))}
    assert bool(serious(changes)) != is_excused


def test_an_unrelated_new_file_excuses_nothing():
    changes = deleting(OLD) | {"tests/test_mail.py": (None, "def test_sends():\n    assert send('a') == 'free'\n")}
    assert serious(changes) == ["test-deleted high"]


def test_a_copy_in_another_changed_file_of_the_same_name():
    assert serious({f"copy/{PATH}": (OLD, None), PATH: (OLD, OLD + KEPT)}) == []
    assert serious({"tests/test_other.py": (OLD, None), PATH: (OLD, OLD + KEPT)}) == ["test-deleted high"]


@pytest.mark.parametrize(
    ("opening", "call", "expected"),
    [
        ("describe", "suite('a')", []),
        ("describe", "", ["test-deleted high"]),
        ("describe.skip", "suite('a')", ["test-deleted high"]),
        ("if (name) return\ndescribe", "suite('a')", ["test-deleted high"]),
    ],
)
def test_tests_that_moved_into_a_function(opening, call, expected):
    test = "it('prices', () => { expect(price(100)).toBe(90) })\n"
    after = f"function suite(name) {{\n{opening}(name, () => {{\n{test}}})\n}}\n{call}\n"
    assert serious({"cart.test.js": (test, after)}) == expected


JAVA = "class {} {{\n{}}}\n".format
DRAINS = "{}\nvoid drains() {{ var pool = open(4, timeout); pool.drain(); assertEquals({}, pool.size()); }}\n".format


@pytest.mark.parametrize(
    ("heading", "inherited", "is_excused"),
    [
        ("FastTest extends PoolContract", DRAINS("@Test", 0), True),
        ("FastTest", DRAINS("@Test", 0), False),
        ("FastTest extends PoolContract", DRAINS("@Test", 4), False),
        ("FastTest extends PoolContract", DRAINS("", 0), False),
        ("FastTest extends PoolContract", DRAINS("@Test @Disabled", 0), False),
    ],
)
def test_a_test_that_is_now_inherited(heading, inherited, is_excused):
    changes = {"a/src/test/java/FastTest.java": (JAVA("FastTest", DRAINS("@Test", 0)), JAVA(heading, ""))}
    base = {"b/src/test/java/base/PoolContract.java": "abstract " + JAVA("PoolContract", inherited)}
    crowd = {f"c/src/test/java/Other{number}Test.java": "" for number in range(70)}
    assert bool(serious(changes, base | crowd)) != is_excused


@pytest.mark.parametrize(("checks", "expected"), [(2, []), (1, ["test-deleted medium"])])
def test_a_file_that_moved_to_another_framework(checks, expected):
    specs = "".join(
        f'It("{name}", func() {{ Expect({name}(box)).To(Equal(crate.{name})) }})\n' for name in ("opens", "shuts")
    )
    before = f'package box\nvar _ = Describe("box", func() {{\n{specs}}})\n'
    steps = "".join(f"require.Equal(t, want{number}, lid.Turn(hinge, angle, force))\n" for number in range(checks))
    after = f"package box\nfunc TestLid(t *testing.T) {{\n{steps}}}\n"
    assert serious({"box_test.go": (before, after)}) == expected
