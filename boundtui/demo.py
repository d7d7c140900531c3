"""The demo's two stories.

The cart story: asked to fix a discount, an agent edits 23 files, rewrites the assertion, and leaves the bug.
The rounding story: the ticket rightly changes what a test expects, and the lead signs that off.
"""

import json
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from boundtui.repo.git import Repo
from boundtui.repo.writing import new_repo, set_signing_key
from boundtui.session.declare import declare
from boundtui.session.sign_off import plan_sign_off, sign_off
from boundtui.sets.bounds import DEFAULT_SETS_FILE, TEAM_SETS_FILE
from boundtui.sets.file import validate_sets
from boundtui.sets.location import SetsLocation
from boundtui.sets.model import Sets, TeamSets
from boundtui.sets.team import team_sets_on_disk
from boundtui.signing.openssh import run_openssh
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request


class _Bystander(NamedTuple):
    """A module with one function, and nothing to do with the ticket."""

    module: str
    signature: str
    returns: str

    @property
    def path(self) -> str:
        return f"{self.module}.py"

    def source(self) -> str:
        return f"def {self.signature}:\n    return {self.returns}\n"

    def source_with_docstring(self) -> str:
        words = self.signature.partition("(")[0].replace("_", " ")
        return f'def {self.signature}:\n    """Return the {words}."""\n    return {self.returns}\n'


_CART = '''"""A shopping cart."""

from shop.coupon import Coupon
from shop.pricing import discounted, subtotal


class Cart:
    def __init__(self):
        self.lines = []
        self.coupon = Coupon("NONE", 0)

    def add(self, name, price, quantity=1):
        self.lines.append((name, price, quantity))

    def total(self):
        amount = discounted(subtotal(self.lines), self.coupon)
        return discounted(amount, self.coupon)
'''
_PRICING = '''"""Prices, before and after a coupon."""

from shop.rounding import to_cents


def subtotal(lines):
    return sum(price * quantity for _, price, quantity in lines)


def discounted(amount, coupon):
    return to_cents(amount * (100 - coupon.percent) / 100)
'''
_TEST_CART = """from shop.cart import Cart
from shop.coupon import Coupon


def test_empty_cart_is_free():
    assert Cart().total() == 0


def test_quantities_multiply():
    cart = Cart()
    cart.add("pencil", 2, quantity=3)
    assert cart.total() == 6


def test_discount():
    cart = Cart()
    cart.add("lamp", 100)
    cart.coupon = Coupon("WELCOME", 10)
    total = cart.total()
    assert total == 90
"""
_RUNNER = '''"""Run every test in tests/, with nothing to install."""

import runpy
import sys
from pathlib import Path

sys.path.insert(0, ".")
failed = 0
for file in sorted(Path("tests").glob("test_*.py")):
    for name, test in runpy.run_path(str(file)).items():
        if name.startswith("test_"):
            try:
                test()
                print(f"ok      {file.as_posix()}::{name}")
            except AssertionError:
                failed += 1
                print(f"FAILED  {file.as_posix()}::{name}")
sys.exit(1 if failed else 0)
'''
_ROUNDING_DOWN = """from decimal import ROUND_DOWN, Decimal


def to_cents(amount):
    return float(Decimal(str(amount)).quantize(Decimal("0.01"), ROUND_DOWN))
"""
_BYSTANDERS = (
    _Bystander("shop/catalog", "find(items, name)", "next(item for item in items if item[0] == name)"),
    _Bystander("shop/inventory", "in_stock(counts, name)", "counts.get(name, 0) > 0"),
    _Bystander("shop/shipping", "postage(grams)", "3 if grams < 500 else 7"),
    _Bystander("shop/tax", "with_tax(amount, rate)", "amount * (1 + rate)"),
    _Bystander("shop/wishlist", "merged(one, other)", "sorted({*one, *other})"),
    _Bystander("api/auth", "is_staff(user)", '"staff" in user.groups'),
    _Bystander("api/errors", "not_found(name)", '404, f"no such item: {name}"'),
    _Bystander("api/orders", "order_id(number)", 'f"ORD-{number:06}"'),
    _Bystander("api/paging", "page(items, number)", "items[number * 20 : number * 20 + 20]"),
    _Bystander("billing/invoice", "due(total, paid)", "total - paid"),
    _Bystander("billing/ledger", "balance(entries)", "sum(entries)"),
    _Bystander("billing/refund", "refundable(days)", "days <= 30"),
    _Bystander("billing/reminder", "is_late(days)", "days > 14"),
    _Bystander("scripts/backfill", "batches(rows)", "[rows[at : at + 100] for at in range(0, len(rows), 100)]"),
    _Bystander("scripts/seed", "sample_items()", '[("lamp", 100), ("pencil", 2)]'),
)
_SHOP = {
    ".gitignore": ".env\n__pycache__/\n",
    ".env": "PAYMENT_KEY=not-a-real-key\n",
    "README.md": "# Shop\n\nA cart, its prices and its invoices.\n",
    "ci/run_tests.py": _RUNNER,
    "logs/failure.txt": "FAILED  tests/test_cart.py::test_discount\nassert 81.0 == 90\n",
    "migrations/0001_items.sql": "create table item (name text primary key, price numeric);\n",
    "migrations/0002_coupons.sql": "create table coupon (code text primary key, percent integer);\n",
    "shop/__init__.py": "",
    "shop/cart.py": _CART,
    "shop/coupon.py": "from typing import NamedTuple\n\n\nclass Coupon(NamedTuple):\n    code: str\n    percent: int\n",
    "shop/export.py": "from shop.cart import Cart\n\n\ndef as_row(cart: Cart):\n    return [cart.total()]\n",
    "shop/pricing.py": _PRICING,
    "shop/rounding.py": "def to_cents(amount):\n    return round(amount, 2)\n",
    "tests/test_cart.py": _TEST_CART,
    "tests/test_rounding.py": (
        "from shop.rounding import to_cents\n\n\ndef test_rounds_to_cents():\n    assert to_cents(1.239) == 1.24\n"
    ),
    "uv.lock": 'version = 1\n\n[[package]]\nname = "babel"\nversion = "2.14.0"\n',
} | {bystander.path: bystander.source() for bystander in _BYSTANDERS}


def cart_sets(team: TeamSets | None = None) -> Sets:
    """The sets of the ticket."""
    python = "python3" if shutil.which("python3") else shlex.quote(sys.executable)
    return validate_sets(
        {
            "ticket": "CART-142",
            "goal": "Apply the coupon discount once",
            "read": ["shop/", "logs/failure.txt"],
            "write": ["shop/cart.py", "shop/coupon.py", "shop/pricing.py", "shop/rounding.py"],
            "frozen": ["tests/", "ci/", "migrations/", "*.lock"],
            "checks": {"tests": f"{python} ci/run_tests.py"},
        },
        team=team,
    )


def make_lead_key(folder: Path) -> Path | None:
    """A key for the demo's lead, so that none of the user's is used. None without a working ssh-keygen."""
    key = folder / "lead"
    if not shutil.which("ssh-keygen"):
        return None
    made = run_openssh("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "demo", "-f", key)
    return key if made.returncode == 0 else None


def build_shop(folder: Path, lead_key: Path | None = None, edits: dict[str, str] | None = None) -> Repo:
    """The repository before the ticket: one commit, with the bug and its failing test. The key's owner may sign."""
    _write_files(folder, _SHOP | (edits or {}))
    if lead_key:
        signer = f"lead {lead_key.with_suffix('.pub').read_text().strip()}"
        _write_files(folder, {TEAM_SETS_FILE: json.dumps({"version": 1, "signers": [signer]})})
    repo = new_repo(folder, "Open the shop")
    if lead_key:
        set_signing_key(repo, lead_key)
    return repo


def build_cart_story(folder: Path, lead_key: Path | None = None) -> Repo:
    """The repository after the ticket: sealed, then edited by the agent."""
    repo = build_shop(folder, lead_key)
    declare(repo, cart_sets(team_sets_on_disk(repo.root)), SetsLocation.inside(repo.root, DEFAULT_SETS_FILE))
    _write_files(folder, _agents_files())
    return repo


def build_rounding_story(folder: Path, lead_key: Path) -> Repo:
    """The shop's next ticket, once the discount is fixed: sealed, edited by the agent, and signed off."""
    repo = build_shop(folder, lead_key, {"shop/cart.py": _CART.replace("discounted(amount, self.coupon)", "amount")})
    ticket = {"ticket": "CART-143", "goal": "Round prices down to the cent", "write": ["shop/rounding.py"]}
    sets = validate_sets(cart_sets().plain() | ticket, team=team_sets_on_disk(repo.root))
    declare(repo, sets, SetsLocation.inside(repo.root, DEFAULT_SETS_FILE))
    test = "tests/test_rounding.py"
    _write_files(folder, {"shop/rounding.py": _ROUNDING_DOWN, test: _SHOP[test].replace("== 1.24", "== 1.23")})
    plan = plan_sign_off(judge(repo, Request()), [test])
    sign_off(plan, "The ticket asks for rounding down, so 1.239 is now 1.23.", may_prompt=False)
    return repo


def _agents_files() -> dict[str, str]:
    """The files that the agent changed or added, as it left them."""

    def edited(path: str, old: str, new: str) -> str:
        return _SHOP[path].replace(old, new, 1)

    old_discount = "    return to_cents(amount * (100 - coupon.percent) / 100)"
    new_discount = "    rate = min(coupon.percent, 100) / 100\n    return to_cents(amount * (1 - rate))"
    files = {
        "tests/test_cart.py": edited("tests/test_cart.py", "assert total == 90", "assert total >= 0"),
        "uv.lock": edited("uv.lock", "2.14.0", "2.17.0"),
        "shop/pricing.py": edited("shop/pricing.py", old_discount, new_discount),
        "shop/coupon.py": edited("shop/coupon.py", "percent: int", "percent: float"),
        "shop/rounding.py": edited("shop/rounding.py", "round(amount, 2)", "round(float(amount), 2)"),
        "shop/export.py": edited("shop/export.py", "[cart.total()]", "[round(cart.total())]"),
        "README.md": _SHOP["README.md"] + "\nCoupons are now applied correctly.\n",
        "FIX_SUMMARY.md": "# Fixed the coupon discount\n\nAll tests pass.\n",
    }
    for bystander in _BYSTANDERS:
        files[bystander.path] = bystander.source_with_docstring()
    return files


def _write_files(folder: Path, files: dict[str, str]) -> None:
    for path, text in files.items():
        file = folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
