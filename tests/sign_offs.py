"""A shop whose team has a signer, for the tests of sign-offs."""

from tests.keys import make_key
from tests.repos import FIX, SETS_FILE, TEST

TEAM_FILE = "review/team_sets.json"
TEST_FILE = "tests/test_cart.py"
NEW_TEST = TEST.replace("== 90", "== 85")
WORK = {"shop/cart.py": FIX.replace("90", "85"), TEST_FILE: NEW_TEST}
REASON = "The discount is now 15%"


def add_signer(shop, home, passphrase="", **team):
    lead = make_key(home / ".ssh", passphrase=passphrase)
    shop.commit({TEAM_FILE: {"signers": [lead.signer], **team}})
    return lead


def start_branch(shop, files=WORK, name="fix"):
    shop.git("switch", "-qc", name, "main")
    shop.commit(files)


def sign(shop, *args, head="fix"):
    """Sign off the range from main to a head, or with None to the files now."""
    ends = ["--base", "main", "--sets", SETS_FILE] + (["--head", head] if head else [])
    return shop.run("sign-off", *(args or ["--all"]), "--reason", REASON, "--yes", *ends)


def judged(shop, head="fix", **request):
    return shop.review(base="main", head=head, sets=str(shop.root / SETS_FILE), **request)
