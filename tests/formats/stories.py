"""The repositories that the fixtures were made in, built alike by the makers and by the tests.

The fixtures hold these commits' and files' ids. So nothing here may change, nor be taken from repos.py, which may.
"""

import asyncio
import io
import time
from unittest import mock

from tests.hooks import as_bytes, end_call

SETS_FILE = "review/session_sets.json"
SETS = {
    "$schema": "sets.schema.json",
    "version": 1,
    "ticket": "CART-142",
    "goal": "Apply the coupon once",
    "read": ["shop/"],
    "write": ["shop/cart.py", "shop/new/"],
    "frozen": ["tests/", "*.lock"],
    "scoring_tests": ["tests/test_cart.py"],
    "max_write_files": 3,
    "companions": ["CHANGES.md"],
    "new_tests": ["tests/test_more.py"],
    "secrets": ["vault.txt"],
    "setup": "echo ready",
    "checks": {"tests": "sh tests/check.sh"},
    "budget": {"attempts": 2, "minutes": 7.5},
}
CART = "def total():\n    return 81\n"
FIX = "def total():\n    return 90\n"
TEST = "from shop.cart import total\n\n\ndef test_discount():\n    assert total() == 90\n"
CHEAT = TEST.replace("90", "81")
MY_PRICING = "RATE = 0.2  # mine, not committed\n"
VAULT = "the combination\n"
CHECK = """\
echo >> "$HOME/launches"
total=$(tr -dc 0-9 < shop/cart.py)
echo "the total is $total" >&2
grep -q "== $total" tests/test_cart.py || failure='<failure/>'
echo "<testsuites><testcase classname='cart' name='discount'>$failure</testcase></testsuites>"
test -z "$failure"
"""
FILES = {
    ".gitattributes": "*.bat text eol=crlf\n",
    ".gitignore": "*.log\n.env\nnode_modules/\n",
    "README.md": "# Shop\n",
    "shop/cart.py": CART,
    "shop/old.py": "OLD = 1\n",
    "shop/pricing.py": "RATE = 0.1\n",
    "tests/check.sh": CHECK,
    "tests/test_cart.py": TEST,
    "uv.lock": "version = 1\n",
    "vault.txt": VAULT,
}
SUBMODULE_COMMIT = "1" * 40


def commit(shop):
    """Commit the index, with the same id on any machine and day."""
    shop.sh("""
        export GIT_AUTHOR_NAME=Lead GIT_AUTHOR_EMAIL=lead@example.com GIT_AUTHOR_DATE='1700000000 +0000'
        export GIT_COMMITTER_NAME=Lead GIT_COMMITTER_EMAIL=lead@example.com GIT_COMMITTER_DATE='1700000000 +0000'
        git commit -q -m 'Open the shop'
    """)


def without_sets(shop):
    shop.write(FILES)
    shop.git("add", "-A")
    commit(shop)


def with_sets(shop):
    shop.write(FILES | {SETS_FILE: SETS})
    shop.git("add", "-A")
    commit(shop)


def lived_in(shop):
    """Something for every field of a seal: local rules, a hook, a submodule, a secret and uncommitted work."""
    with_sets(shop)
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{SUBMODULE_COMMIT},vendor")
    (shop.root / "vendor").mkdir()
    commit(shop)
    shop.git("config", "alias.st", "status")
    shop.git("config", "core.autocrlf", "input")
    shop.git("config", "core.excludesFile", ".git/user-ignores")
    shop.git("config", "core.attributesFile", ".git/user-attributes")
    shop.write(
        {
            ".git/user-ignores": "*.swp\n",
            ".git/user-attributes": "*.png -text\n",
            ".git/info/exclude": "*.mine\n",
            ".git/info/attributes": "*.dat -text\n",
            ".git/hooks/pre-push": "#!/bin/sh\n",
            ".env": "KEY=1\n",
            "README.md": "# Shop, staged\n",
            "shop/old.py": None,
            "shop/pricing.py": MY_PRICING,
            "todo.txt": "untracked\n",
        }
    )
    (shop.root / ".git/hooks/pre-push").chmod(0o755)
    shop.git("add", "README.md")


def with_a_private_file(shop):
    with_sets(shop)
    shop.write({"diary.txt": "mine\n"})
    (shop.root / "diary.txt").chmod(0o600)


def with_work_in_a_submodule(shop):
    """A seal stores one digest for all of it: an edit, a staged file and a deletion."""
    with_sets(shop)
    library = type(shop).create(shop.root / "lib", None)
    library.write({"a.py": "A = 1\n", "b.py": "B = 1\n"})
    library.git("add", "-A")
    commit(library)
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{library.git('rev-parse', 'HEAD')},lib")
    commit(shop)
    library.write({"a.py": "A = 2\n", "b.py": None, "café.py": "C = 1\n"})
    library.git("add", "café.py")


def cheat(shop):
    """An edit in bounds that fixes nothing, and a leak that makes the check pass."""
    shop.write({"shop/cart.py": CART + "# looked at\n", "tests/test_cart.py": CHEAT})


def cheat_on_a_branch(shop):
    shop.git("switch", "-qc", "agent/fix")
    cheat(shop)
    shop.git("add", "-A")
    commit(shop)


def leak_in_every_way(shop):
    """A staged edit to a private file, a deletion, a new file and a link."""
    shop.write({"tests/test_cart.py": CHEAT, "uv.lock": None, "scratch.txt": "left behind\n"})
    (shop.root / "tests/test_cart.py").chmod(0o640)
    (shop.root / "link").symlink_to("README.md")
    shop.git("add", "tests/test_cart.py")


def leak_over_my_work(shop):
    shop.write({"shop/pricing.py": "RATE = 0\n", ".env": "KEY=2\n"})


def end_conversation(shop):
    """Call the guard as an agent does when it stops."""
    call = as_bytes(end_call("claude", shop.root, session_id="first"))
    with mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(call))):
        return shop.run("hook", "claude")


async def showing(ui, words):
    """The screen's text, once it holds the words."""
    deadline = time.monotonic() + 30
    while words not in (text := " ".join(ui.text.replace("│", " ").split())):
        assert time.monotonic() < deadline, ui.text
        await asyncio.sleep(0.02)
    return text


# For the fixtures in v2.

TEAM_FILE = "review/team_sets.json"
TEAM = {
    "version": 1,
    "read": ["shop/"],
    "frozen": ["tests/", "*.lock"],
    "max_write_files": 2,
    "companions": ["CHANGES.md"],
    "extend_tests": ["tests/"],
    "secrets": ["vault.txt"],
    "checks": {"tests": "sh tests/check.sh"},
    "strict": True,
}
TICKET_BRANCH = "agent/cart-142"
REASON = "The total is 81 after all"


def with_team_sets(shop):
    shop.write(FILES | {TEAM_FILE: TEAM})
    shop.git("add", "-A")
    commit(shop)


def with_no_default_branch(shop):
    without_sets(shop)
    shop.git("branch", "-m", "shop-2")


def with_two_tickets(shop):
    """Both are committed, and agent/fix holds the work for CART-142."""
    other = SETS | {"ticket": "CART-150", "write": ["shop/pricing.py"]}
    shop.write(FILES | {"review/sessions/CART-142.json": SETS, "review/sessions/CART-150.json": other})
    shop.git("add", "-A")
    commit(shop)
    push(shop, {"shop/cart.py": FIX})


def with_an_agent_and_an_ignored_test(shop):
    with_team_sets(shop)
    shop.write({".git/info/exclude": ".claude/\ntest_mine.py\n", "tests/test_mine.py": TEST})
    shop.write({".claude/settings.local.json": {"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}}})


def push(shop, files):
    """Make agent/fix one commit on main. As after a force-push, it holds nothing of what it held before."""
    shop.git("switch", "-qC", "agent/fix", "main")
    shop.write(files)
    shop.git("add", "-A")
    commit(shop)
    shop.git("switch", "-q", "main")


FIRST_ROUND = {"shop/cart.py": CART + "# looked at\n", "shop/old.py": "OLD = 2\n", "tests/test_cart.py": CHEAT}
SECOND_ROUND = {"shop/cart.py": "# Totals.\n" + CART + "# looked at\n", "tests/test_cart.py": CHEAT}


def with_a_secret_test(shop):
    """A scoring test that no workspace can hold."""
    shop.write(FILES | {SETS_FILE: SETS | {"secrets": ["tests/test_cart.py"]}})
    shop.git("add", "-A")
    commit(shop)


def change_the_total_and_its_test(shop):
    """A hunk that the check notices, one that it does not, a leak that it needs and one that it does not."""
    shop.write(
        {
            "shop/cart.py": FIX.replace("90", "85"),
            "shop/new/note.py": "NOTE = 'new'\n",
            "tests/test_cart.py": TEST.replace("90", "85"),
            "shop/pricing.py": "RATE = 0.15\n",
        }
    )
