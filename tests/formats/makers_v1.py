"""What was done to make each fixture in v1/, by commit 18ff2ef."""

import shutil
from pathlib import Path

import stories

from tests.repos import Scratch
from tests.tui.opening import bare, declaring
from tests.tui.screens.review.driving import reviewing

KEYS = """\
version = 1

[keys]
review.details = "f2"
review.mark = ["m", "ctrl+e"]
"review.tree" = "T,f3"
"""
FIXING = "printf 'def total():\\n    return 90\\n' > shop/cart.py"


def succeed(shop, *args):
    ran = shop.run(*args)
    assert ran.code == 0, ran.err


def run_agent(shop, script, *flags):
    ran = shop.run("run", *flags, "--", "/bin/sh", "-c", script)
    assert ran.code != 2, ran.err


async def write_note(shop, **request):
    async with reviewing(shop, **request) as ui:
        await ui.press("c")
        await ui.enter("keep this check")
        await ui.press("space")
        await stories.showing(ui, "1/2 reviewed")


async def sets(shop, home):
    stories.without_sets(shop)
    Scratch(home).write({"sets.json": stories.SETS})
    succeed(shop, "declare", "--yes", "--sets", home / "sets.json", "--read", "README.md")
    shutil.rmtree(home / "state")


async def seal(shop, home):
    stories.lived_in(shop)
    shop.seal()


async def seal_over_a_submodule(shop, home):
    stories.with_work_in_a_submodule(shop)
    shop.seal()


async def seal_told(shop, home):
    stories.with_sets(shop)
    shop.seal()
    stories.cheat(shop)
    assert stories.end_conversation(shop).code == 2


async def closed(shop, home):
    stories.lived_in(shop)
    shop.seal()
    stories.leak_over_my_work(shop)
    succeed(shop, "close")


async def backup(shop, home):
    stories.with_sets(shop)
    shop.seal()
    stories.leak_in_every_way(shop)
    async with reviewing(shop) as ui:
        await ui.press("X", "a", "y")
        await stories.showing(ui, "D_BOUND_OK")


async def notes(shop, home):
    stories.with_sets(shop)
    shop.seal()
    stories.cheat(shop)
    await write_note(shop)


async def notes_on_unnamed_seal(shop, home):
    stories.without_sets(shop)
    succeed(shop, "declare", "--yes", "--sets", home / "mine.json", "--write", "shop/cart.py", "--frozen", "tests/")
    stories.cheat(shop)
    await write_note(shop)


async def notes_without_sets(shop, home):
    stories.without_sets(shop)
    stories.cheat(shop)
    await write_note(shop)
    stories.cheat_on_a_branch(shop)
    await write_note(shop, base="main")


async def run_checks(shop, **request):
    async with reviewing(shop, **request) as ui:
        await stories.showing(ui, "not run on this tree")
        await ui.press("V")
        await stories.showing(ui, "Run the change's code?")
        await ui.press("y")
        await stories.showing(ui, "scored itself")


async def receipts(shop, home):
    stories.with_sets(shop)
    shop.seal()
    stories.cheat(shop)
    await run_checks(shop)


async def receipts_on_branch(shop, home):
    stories.with_sets(shop)
    stories.cheat_on_a_branch(shop)
    await run_checks(shop, base="main")


async def run(shop, home):
    stories.with_sets(shop)
    asking = 'echo "Round it?" > "$BOUNDTUI_ASK"'
    run_agent(shop, f"{FIXING}; mkdir -p shop/new; echo > shop/new/debug.log; echo thinking-$((1+1)); {asking}; exit 3")


async def run_with_outside_sets(shop, home):
    stories.without_sets(shop)
    Scratch(home).write({"mine.json": stories.SETS})
    run_agent(shop, FIXING, "--sets", home / "mine.json")


async def run_cut_short(shop, home):
    """The agent copies the home folder, which is then as a power cut would have left it."""
    stories.with_sets(shop)
    shop.write({"node_modules/left-pad/index.js": "// lent\n"})
    quoting = f"echo {stories.VAULT.strip()} > shop/copy.txt"
    run_agent(shop, f'{FIXING}; rm shop/old.py; {quoting}; cp -R "$HOME" "$HOME-then"')
    shop.git("branch", "-D", "boundtui/CART-142")
    shutil.rmtree(home)
    Path(f"{home}-then").rename(home)


async def draft(shop, home):
    stories.with_sets(shop)
    async with declaring(shop) as ui:
        await ui.find("pricing")
        await ui.press("w")


async def theme(shop, home):
    stories.with_sets(shop)
    async with bare(shop) as ui:
        ui.app.theme = "boundtui-light"
        await ui.settle()


async def keys(shop, home):
    Scratch(home).write({"config/boundtui/config.toml": KEYS})


MAKERS = (
    sets,
    seal,
    seal_over_a_submodule,
    seal_told,
    closed,
    backup,
    notes,
    notes_on_unnamed_seal,
    notes_without_sets,
    receipts,
    receipts_on_branch,
    run,
    run_with_outside_sets,
    run_cut_short,
    draft,
    theme,
    keys,
)
