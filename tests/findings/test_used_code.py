# ruff: noqa: E501  (one case to a line)
"""Deleted definitions and methods that an untouched file still uses."""

import pytest

from boundtui.findings.analysis import analyse
from boundtui.findings.model import FileChange, Surroundings


def messages(changes, user, text, taken):
    """The first changed file is the one from which `user` takes a name."""
    users = {next(iter(changes)): {user: frozenset([taken])}}
    files = {user: text.encode()}
    around = Surroundings(list, list, files.get, files.get, lambda path: users.get(path, {}))
    edits = [FileChange(path, *(side and side.encode() for side in sides)) for path, sides in changes.items()]
    return [each.message for each in analyse(edits, around).findings if each.rule == "used-code-deleted"]


# For each language: an index, a definition, how the index passes it on, and an import through it and past it.
MOVES = {
    "py": ("shop/__init__.py", "def price():\n    return 1\n", "from .{} import price\n", "from shop import price\n", "from shop.cart import price\n"),
    "ts": ("shop/index.ts", "export function price() {}\n", "export {{ price }} from './{}'\n", "import { price } from './shop'\n", "import { price } from './shop/cart.js'\n"),
    "rs": ("shop/lib.rs", "pub fn price() {}\n", "pub use crate::{}::price;\n", "use shop::price;\n", "use shop::cart::{price, tax};\n"),
}  # fmt: skip


@pytest.mark.parametrize("suffix", MOVES)
def test_a_definition_that_moved_behind_an_index(suffix):
    index, definition, passes_on, through_index, direct = MOVES[suffix]
    deleted = {f"shop/cart.{suffix}": (definition, None)}
    moved = deleted | {f"shop/money.{suffix}": (None, definition)}
    redirected = moved | {index: (passes_on.format("cart"), passes_on.format("money"))}
    user = f"app.{suffix}"
    assert not messages(redirected, user, through_index, "price")
    assert messages(redirected, user, direct, "price")
    assert messages(moved, user, through_index, "price")
    assert messages(deleted | {index: (passes_on.format("cart"), "\n")}, user, through_index, "price")


def test_a_definition_that_another_file_of_the_package_has_too():
    code = "package shop\ntype Cart struct{}\n"
    changes = {"shop/cart_new.go": (code, None), "shop/cart_old.go": ("//go:build old\n" + code, code)}
    assert not messages(changes, "app.go", "package app\nvar c shop.Cart\n", "Cart")


TYPES = {
    "py": ("class Cart{base}:\n    items = []\n{method}", "    def add_item(self):\n        pass\n", "(Base)"),
    "ts": ("export class Cart{base} {{\n  items = []\n{method}}}\n", "  add_item() {\n  }\n", " extends Base"),
    "go": ("package shop\ntype Cart struct {{\n\titems []int\n{base}}}\n{method}", "func (c *Cart) add_item() {}\n", "\tBase\n"),
    "rs": ("pub struct Cart {{ items: u8 }}\n{base}impl Cart {{\n{method}}}\n", "    pub fn add_item(&self) {}\n", "impl Base for Cart {}\n"),
    "java": ("package shop;\npublic class Cart{base} {{\n{method}}}\n", "  public void add_item() {}\n", " implements Base"),
}  # fmt: skip


def without_method(suffix, has_base=False):
    frame, method, base = TYPES[suffix]
    base = base if has_base else ""
    return {f"shop/Cart.{suffix}": (frame.format(base=base, method=method), frame.format(base=base, method=""))}


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("py", "cart = Cart(5)\ncart.add_item()"),
        ("py", "def fill(cart: Cart):\n    cart.add_item()"),
        ("py", "Cart().add_item()"),
        ("ts", "const cart = new Cart()\ncart.add_item()"),
        ("go", "func fill(cart *shop.Cart) { cart.add_item() }"),
        ("go", "cart := shop.NewCart()\ncart.add_item()"),
        ("rs", "fn fill(cart: &mut Cart) { cart.add_item(); }"),
        ("java", "void fill(Cart cart) { cart.add_item(); }"),
    ],
)
def test_a_method_that_is_still_called(suffix, text):
    user = f"app.{suffix}"
    assert messages(without_method(suffix), user, text, "Cart") == [
        f"`Cart.add_item` is gone, but {user} still uses it."
    ]
    assert not messages(without_method(suffix, has_base=True), user, text, "Cart")


@pytest.mark.parametrize(
    "text",
    [
        "cart = Cart()\nbasket.add_item()",
        "cart = Cart()\ncart = Basket()\ncart.add_item()",
        "cart = Cart().basket()\ncart.add_item()",
        "cart = Cart()\n# cart.add_item()",
    ],
)
def test_a_call_that_may_be_to_another_type(text):
    assert not messages(without_method("py"), "app.py", text, "Cart")


def test_a_method_that_moved_to_another_file():
    changes = without_method("go") | {"shop/items.go": (None, "package shop\n" + TYPES["go"][1])}
    assert not messages(changes, "app.go", "func fill(cart *shop.Cart) { cart.add_item() }", "Cart")


def test_a_function_that_a_macro_now_defines():
    changes = {"shop/web.rs": ("pub fn fetch() {}\n", "route!(fetch, GET);\n")}
    assert not messages(changes, "app.rs", "use shop::web::fetch;\n", "fetch")
