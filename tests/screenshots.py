"""`make screenshots`: the running app on the demo's scenarios, saved in screenshots/ (or in the folder given)."""

import asyncio
import html
import os
import re
import sys
import tempfile
import time
from pathlib import Path

from rich.cells import cell_len

from boundtui.demo import build_cart_story, build_shop, cart_sets
from boundtui.session.declare_flags import DeclareFlags
from boundtui.session.reviewing.editing import add_note, decide, set_reviewed
from boundtui.session.reviewing.record import Note
from boundtui.tui import routes
from boundtui.tui.themes import LIGHT
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from tests.keys import make_key
from tests.repos import SETS_FILE, Scratch
from tests.tickets import TEAM_FILE, open_ticket
from tests.tui.opening import opening

SIZE = (112, 32)
LEAD_KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIF9IRynLgz6jFiCMyC6tfS4VriEygMqzeTyDNo+ez6rM"  # nothing is signed
FONTS = '"DejaVu Sans Mono", Menlo, Consolas, "Liberation Mono", monospace'
CELL = 12.2  # pixels; the first two fonts advance by that at 20.26px
_RUN = r'<text class="([^"]+)" x="([\d.]+)" y="([\d.]+)" textLength="[^>]*>([^<]*)</text>'


def word_by_word(run):
    """Each word at its own cell, since viewers disagree about spaces."""
    style, x, y, text = run.groups()
    text = html.unescape(text)
    return "".join(
        f'<text class="{style}" x="{float(x) + CELL * cell_len(text[: word.start()]):.1f}" y="{y}" '
        f'textLength="{CELL * cell_len(word[0]):.1f}">{html.escape(word[0])}</text>'
        for word in re.finditer(r"\S+", text)
    )


def picture(ui):
    """Rich's SVG, without the font that it would fetch, and with ids that do not depend on the run."""
    svg = re.sub(r"\s*@font-face \{.*?\}", "", ui.app.export_screenshot(simplify=True), flags=re.DOTALL)
    svg = re.sub(r"<!--.*?-->", "", re.sub(r"terminal-\d+", "t", svg)).replace("Fira Code, monospace", FONTS)
    svg = re.sub(_RUN, word_by_word, svg).replace("font-size: 20px", "font-size: 20.26px")
    return "".join(f"{line.strip()}\n" for line in svg.splitlines() if line.strip())


def date_commits(seconds):
    os.environ["GIT_AUTHOR_DATE"] = os.environ["GIT_COMMITTER_DATE"] = f"{int(seconds)} +0000"


async def declare(folder):
    sets = cart_sets()
    async with opening(build_shop(folder), routes.declare, SIZE) as ui:
        await ui.press("e")
        ui.screen.query_one("#ticket").value, ui.screen.query_one("#goal").value = sets.ticket, sets.goal
        ui.screen.query_one("#checks").text = "tests: python3 ci/run_tests.py"
        await ui.press("escape")
        for letters in ("rounding", "coupon", "pricing", "cart"):
            await ui.find(letters)
            await ui.press("w")
        await rested(ui)
        yield "declare", picture(ui)
        await ui.press("ctrl+s")
        yield "seal", picture(ui)


async def review(folder):
    key = folder.with_name("lead.pub")
    key.write_text(LEAD_KEY)
    async with opening(build_cart_story(folder, key), routes.review, SIZE, request=Request()) as ui:
        await rested(ui)
        yield "review", picture(ui)
        await ui.press("O")
        yield "sign-off", picture(ui)
        await ui.press("escape")
        ui.app.theme = LIGHT.name
        await ui.press("t")
        await rested(ui)
        yield "review-tree", picture(ui)


async def second_round(folder):
    key = folder.with_name("lead.pub")
    key.write_text(LEAD_KEY)
    repo = build_cart_story(folder, key)
    first = with_findings(judge(repo, Request()))
    set_reviewed(first, [change.path for change in first.changes], True)
    leak = first.leaks[0].path
    add_note(first, Note("Fix the cart, and leave its test alone.", leak))
    Scratch(repo.root).git("checkout", "--", leak)
    cart = repo.root / "shop/cart.py"
    cart.write_text(cart.read_text() + "\n\nMOST_COUPONS = 1\n")
    async with opening(repo, routes.review, SIZE, request=Request()) as ui:
        await rested(ui)
        yield "round", picture(ui)


async def checks(folder):
    async with opening(build_cart_story(folder), routes.review, (112, 20), request=Request()) as ui:
        await rested(ui)
        await ui.press("V", "y")
        await rested(ui)
        yield "checks", picture(ui)


async def split(folder):
    flags = DeclareFlags(write=("shop/", "billing/", "api/"), ticket="CART-150")
    shop = Scratch(build_shop(folder).root)
    uses = {
        "billing/invoice": "shop.cart import Cart",
        "billing/ledger": "billing.invoice import due",
        "billing/refund": "billing.ledger import balance",
        "billing/reminder": "billing.invoice import due",
        "shop/shipping": "shop.cart import Cart",
        "api/orders": "billing.refund import refundable",
        "api/paging": "api.errors import not_found",
        "api/errors": "api.orders import order_id",
        "api/auth": "api.errors import not_found",
    }
    shop.commit({f"{module}.py": f"from {used}\n" + shop.read(f"{module}.py") for module, used in uses.items()})
    async with opening(shop.repo, routes.declare, (112, 22), flags=flags) as ui:
        await ui.press("n")
        await ui.press("l")
        yield "split", picture(ui)


async def queue(folder):
    shop = Scratch(build_shop(folder).root)
    shop.commit({SETS_FILE: cart_sets().plain()})
    fix = ("shop/cart.py", "return discounted(amount, self.coupon)", "return amount")
    nights = {
        "Loosen the discount test": [("tests/test_cart.py", "== 90", ">= 0"), ("shop/coupon.py", "int", "float")],
        "Apply the coupon once": [fix],
        "Fix the total, and bump the lock": [fix, ("uv.lock", "2.14", "2.17"), ("api/paging.py", "20", "50")],
        "Explain coupons": [fix, ("README.md", "prices", "coupons")],
        "Round the total as a float": [fix, ("shop/rounding.py", "amount, 2", "float(amount), 2")],
        "Take fractional percentages": [("shop/coupon.py", "int", "float")],
    }
    for index, (subject, edits) in enumerate(nights.items()):
        date_commits(time.time() - (index + 4) * 3600)
        shop.git("switch", "-qc", f"agent/cart-{'abcdef'[index]}", "main")
        shop.commit({path: shop.read(path).replace(old, new) for path, old, new in edits}, subject)
    for letter, kind in (("c", "sent_back"), ("d", "sent_back"), ("b", "approved")):
        review = shop.review(base="main", head=f"agent/cart-{letter}")
        if letter == "c":
            add_note(review, Note("Leave the lock file alone."))
        decide(review, kind)
    shop.sh("git switch -q agent/cart-d; echo 'One to a cart.' >> README.md; git commit -qam 'Say how many'")
    shop.sh("git switch -q main; git merge -q --squash agent/cart-f; git commit -qm Squash")
    async with opening(shop.repo, routes.queue, (112, 19), request=Request(), pattern="agent/*") as ui:
        await rested(ui)
        yield "queue", picture(ui)


async def tickets(folder):
    shop = Scratch(build_shop(folder).root)
    team = {"frozen": ["tests/"], "signers": [make_key(folder.with_name(".ssh")).signer]}
    paging = {"ticket": "API-31", "goal": "Page the orders by 50", "write": ["api/paging.py", "api/orders.py"]}
    shop.commit({TEAM_FILE: team, "review/sessions/api-31.json": paging})
    signed = {
        "CART-139": ("Round half-even in invoices", ["shop/rounding.py"]),
        "CART-142": ("Apply the coupon once", ["shop/cart.py", "shop/coupon.py"]),
        "CART-150": ("Expire coupons at midnight", ["shop/coupon.py"]),
    }
    for name, (goal, write) in signed.items():
        open_ticket(shop, f"agent/{name.lower()}", "main", ticket=name, goal=goal, write=write)
    shop.sh("git switch -q main && git merge -q agent/cart-139")
    async with opening(shop.repo, routes.tickets, (112, 20)) as ui:
        await ui.press("j")
        yield "tickets", picture(ui)


async def rested(ui):
    """Some things are looked up only once the cursor has stayed put."""
    for _ in range(2):
        await ui.pilot.pause(0.5)
        await ui.settle()


async def main(target):
    target.mkdir(exist_ok=True)
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_")) or "COLOR" in name]:
        del os.environ[name]
    for scenario in (declare, review, second_round, checks, split, queue, tickets):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(HOME=scratch, GIT_CONFIG_NOSYSTEM="1")
            Path(scratch, ".gitconfig").write_text("[user]\nname = Shop\nemail = shop@example.com\n")
            date_commits(1_700_000_000)
            async for name, svg in scenario(Path(scratch, "shop")):
                assert Path(scratch).name not in svg, f"{name} shows a path of this machine"
                (target / f"{name}.svg").write_text(svg, encoding="utf-8")
                print(f"{name}.svg")


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1] / "screenshots"))
