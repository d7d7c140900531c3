"""Objects that git lacks get their cause, and a remedy that works: never git's own error, or a wrong verdict."""

import pytest

from tests.repos import CHEAT, FIX, SETS, SETS_FILE, TEST, Scratch

T = "tests/test_cart.py"
CHECKED = SETS | {"write": ["shop/"], "checks": {"t": "true"}}
RANGE = ("--base", "origin/main", "--head", "origin/agent")
LONG = "".join(f"LIMIT_{number} = {number}\n" for number in range(20))


def lose(scratch, name):
    id = scratch.git("rev-parse", name)
    (scratch.root / ".git/objects" / id[:2] / id[2:]).unlink()


def assert_explained(ran, words):
    assert (ran.code, words in ran.err, " failed: " in ran.err) == (2, True, False), ran.err


@pytest.mark.parametrize("filter", ["blob:none", "tree:0"])
@pytest.mark.parametrize("command", [("check", "--strict"), ("verify",), ("split", "--yes", "--verify")], ids=" ".join)
def test_a_partial_clone_is_told_to_fetch_and_that_works(shop, tmp_path, filter, command):
    shop.commit({SETS_FILE: CHECKED | {"max_write_files": 2}})
    shop.git("checkout", "-qb", "agent")
    shop.commit({"shop/cart.py": FIX, "shop/a.py": "A = 1\n", "shop/b.py": "B = 1\n"})
    if command[0] != "split":
        shop.commit({"shop/b.py": None})
    shop.git("checkout", "-q", "main")
    shop.commit({"README.md": "newer\n"})
    shop.git("config", "uploadpack.allowFilter", "true")
    shop.git("clone", "-q", f"--filter={filter}", shop.root.as_uri(), tmp_path / "clone")
    clone = Scratch(tmp_path / "clone")
    ran = clone.run(*command, *RANGE)
    assert_explained(ran, "partial clone")
    clone.sh(ran.err.partition("Run `")[2].partition("`")[0])
    assert clone.run(*command, *RANGE).code == 0


@pytest.mark.parametrize("command", [("verify",), ("run", "--", "true"), ("check", "--upstream", "HEAD")], ids=" ".join)
def test_after_amend_and_gc_the_cause_is_named_and_both_remedies_work(shop, command):
    first = shop.commit({SETS_FILE: CHECKED})
    shop.commit({"shop/cart.py": "draft = 1\n"})
    shop.seal().write({"shop/cart.py": FIX})
    shop.sh("git commit -qa --amend -m fix; git reflog expire --expire=now --all; git gc -q --prune=now")
    assert shop.run("check").out == "D_BOUND_OK\n"
    shop.write({T: CHEAT})  # with a leak in the files, `run` starts from the seal
    assert_explained(shop.run(*command), "`git gc` ran after an amend")
    shop.write({T: TEST})
    assert shop.run("verify", "--base", first).code == 0
    shop.run("close")
    assert shop.seal().run(*command).code != 2


@pytest.mark.parametrize(
    ("script", "lost", "flags"),
    [
        (f"cp ../gained.py {T}", f"main:{T}", ()),
        ("ln -s cart.py shop/link", "HEAD:shop/link", ()),
        ("echo 'import sys' >> shop/cart.py", "HEAD:shop/cart.py", ("--strict",)),
        ("mv shop/long.py shop/moved.py; echo x >> shop/moved.py; echo x | tee shop/{a,b}.py", "main:shop/long.py", ()),
        ("echo x >> shop/cart.py", "main^{tree}", ()),
    ],
    ids=["new tests", "link", "strict", "rename under the cap", "tree"],
)
def test_a_verdict_never_rests_on_content_that_is_not_there(shop, script, lost, flags):
    sets = CHECKED | {"new_tests": ["tests/"], "max_write_files": 3}
    shop.commit({SETS_FILE: sets, "shop/long.py": LONG})
    shop.write({"../gained.py": f"{TEST}\n\ndef test_more():\n    assert total() > 0\n"})
    shop.sh(f"git checkout -qb agent; {script}")
    shop.commit()
    command = ("check", "--base", "main", "--head", "agent", *flags)
    assert shop.run(*command).out == "D_BOUND_OK\n"
    lose(shop, lost)
    assert_explained(shop.run(*command), "no longer has")


def test_a_leak_that_needs_no_content_is_still_reported(shop):
    shop.git("checkout", "-qb", "agent")
    shop.commit({T: CHEAT})
    lose(shop, f"main:{T}")
    assert shop.run("check", "--base", "main", "--head", "agent", "--strict").out == "D_LEAK\n"


def test_a_lost_commit_is_not_taken_for_a_shallow_clone(shop):
    shop.git("checkout", "-qb", "agent")
    lost = shop.commit({"shop/cart.py": FIX})
    shop.commit()
    lose(shop, lost)
    assert_explained(shop.run("check", "--base", "main"), "no longer has")
    assert_explained(shop.run("check", "--base", lost), "`git gc` dropped it")
