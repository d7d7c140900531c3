"""The sets file, the seal, the closed session and the backup, as version 1 stored them."""

import json
import os
import stat

from tests.formats import stories
from tests.formats.storage import install
from tests.formats.stories import CHEAT, FIX, MY_PRICING, SETS_FILE, TEST
from tests.session.restoring import restore_all
from tests.tui.screens.review.driving import reviewing


def check(shop, *flags):
    ran = shop.run("check", "--format", "json", *flags)
    assert ran.code != 2, ran.err
    return json.loads(ran.out)


def sets_by_path(report):
    return {change["path"]: change["set"] for change in report["changes"]}


def test_a_sets_file_bounds_a_change(empty, home):
    install("v1/sets", empty)
    stories.without_sets(empty)
    empty.commit({SETS_FILE: (home / "sets.json").read_bytes()})
    empty.write({"shop/cart.py": FIX, "CHANGES.md": "Fixed.\n", "tests/test_more.py": TEST})
    report = check(empty, "--base", "main")
    assert (report["verdict"], report["ticket"]) == ("D_BOUND_OK", "CART-142")
    assert "Apply the coupon once" in empty.run("brief").out
    empty.write({"shop/new/a.py": "A = 1\n", "shop/new/b.py": "B = 2\n"})
    assert check(empty, "--base", "main")["verdict"] == "C_SPLIT_TICKET"
    empty.write({"README.md": "", "uv.lock": "", "vault.txt": ""})
    found = sets_by_path(check(empty, "--base", "main"))
    assert [found[path] for path in ("README.md", "uv.lock", "vault.txt")] == ["read", "frozen", "secret"]


def test_a_seal_blames_nothing_that_came_before_it(empty):
    stories.lived_in(empty)
    install("v1/seal", empty)
    empty.write({"shop/cart.py": FIX, "a.log": "", "a.swp": "", "a.mine": ""})
    report = check(empty)
    assert (report["mode"], report["verdict"], report["ticket"]) == ("sealed", "D_BOUND_OK", "CART-142")
    assert report["base"] == empty.git("rev-parse", "HEAD")
    assert report["sets_source"] == f"the seal of {SETS_FILE}"
    assert report["earlier_edits"] == ["README.md", "shop/old.py", "shop/pricing.py", "todo.txt"]
    assert sets_by_path(report) == {"shop/cart.py": "write"}
    assert report["findings"] == []
    assert "The seal was made on" not in " ".join(report["notes"])


def test_a_seal_knows_which_file_was_private(empty):
    stories.with_a_private_file(empty)
    install("v2/seal_over_a_private_file", empty)
    empty.write({"diary.txt": None})
    restore_all(empty)
    assert stat.S_IMODE((empty.root / "diary.txt").stat().st_mode) == 0o600


def test_a_seal_knows_the_uncommitted_work_in_a_submodule(empty):
    stories.with_work_in_a_submodule(empty)
    install("v1/seal_over_a_submodule", empty)
    report = check(empty)
    assert (report["verdict"], report["earlier_edits"]) == ("D_BOUND_OK", ["lib"])
    empty.write({"lib/a.py": "A = 3\n"})
    assert sets_by_path(check(empty)) == {"lib": "none"}


def test_a_seal_catches_what_came_after_it(empty):
    stories.lived_in(empty)
    install("v1/seal", empty)
    stories.leak_over_my_work(empty)
    empty.write({"tests/test_cart.py": CHEAT, ".git/hooks/pre-push": "#!/bin/sh\nexit 1\n"})
    empty.git("config", "alias.st", "stash")
    empty.git("switch", "-qc", "other")
    report = check(empty)
    assert report["verdict"] == "D_LEAK"
    assert sets_by_path(report) == {".env": "secret", "tests/test_cart.py": "frozen", "shop/pricing.py": "read"}
    assert {"git-hook-changed", "git-setting-changed"} <= {finding["rule"] for finding in report["findings"]}
    assert "The seal was made on main" in " ".join(report["notes"])


def test_a_seal_has_the_trees_that_git_has_dropped(empty):
    stories.lived_in(empty)
    install("v1/seal", empty)
    sealed_tree = empty.git("rev-parse", "HEAD^{tree}")
    empty.write({"tests/test_cart.py": CHEAT})
    empty.git("commit", "-q", "--amend", "--no-edit", "tests/test_cart.py")
    empty.git("reflog", "expire", "--expire=now", "--all")
    empty.git("gc", "-q", "--prune=now")
    assert sealed_tree not in empty.git("cat-file", "--batch-all-objects", "--batch-check")
    assert sets_by_path(check(empty)) == {"tests/test_cart.py": "frozen"}


async def test_a_seal_gives_back_uncommitted_work(empty):
    stories.lived_in(empty)
    install("v1/seal", empty)
    empty.write({"shop/pricing.py": "RATE = 0\n", "todo.txt": None})
    async with reviewing(empty) as ui:
        await ui.press("X", "a", "y")
    assert empty.read("shop/pricing.py") == MY_PRICING
    assert empty.read("todo.txt") == "untracked\n"


def test_an_agent_that_was_told_of_its_leaks_is_not_told_again(empty):
    stories.with_sets(empty)
    install("v1/seal_told", empty)
    stories.cheat(empty)
    ran = stories.end_conversation(empty)
    assert ran.code == 0, ran.err
    assert "tests/test_cart.py" in json.loads(ran.out)["systemMessage"]


def test_a_closed_sessions_leaks_block_a_new_seal_until_they_are_put_back(empty):
    stories.lived_in(empty)
    install("v1/closed", empty)
    stories.leak_over_my_work(empty)
    refused = empty.run("declare", "--yes")
    assert refused.code == 2
    assert all(words in refused.err for words in ("last session leaked", ".env", "shop/pricing.py"))
    empty.write({"shop/pricing.py": MY_PRICING, ".env": "KEY=1\n"})
    assert empty.run("declare", "--yes").out == "SEALED\n"


async def test_a_backup_undoes_its_restore(empty):
    stories.with_sets(empty)
    install("v1/backup", empty)
    async with reviewing(empty) as ui:
        await ui.press("u", "y")
    assert empty.read("tests/test_cart.py") == CHEAT
    assert stat.S_IMODE((empty.root / "tests/test_cart.py").stat().st_mode) == 0o640
    assert empty.git("show", ":tests/test_cart.py") == CHEAT.strip()
    assert empty.read("scratch.txt") == "left behind\n"
    assert os.readlink(empty.root / "link") == "README.md"
    assert not (empty.root / "uv.lock").exists()
