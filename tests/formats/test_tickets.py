"""Team sets, signed tickets, renewals, sign-offs and the lists of tickets, as they are stored in v2."""

import json

import pytest

from boundtui.signing.key_places import key_places
from tests.formats import stories
from tests.formats.storage import install
from tests.formats.stories import FIX, REASON, SETS_FILE, TEAM_FILE, TEST, TICKET_BRANCH
from tests.formats.test_sessions import check, sets_by_path
from tests.keys import make_key
from tests.repos import need
from tests.tui.opening import declaring

NEW_TEST = TEST + "\n\ndef test_positive():\n    assert total() > 0\n"


@pytest.fixture
def signed(empty):
    """The commit that the signed fixtures start from."""
    need("ssh-keygen")
    stories.without_sets(empty)
    return empty


def ticket_states(shop):
    listed = json.loads(shop.run("tickets", "--format", "json").out)
    return {ticket["ticket"]: ticket["state"] for ticket in listed["tickets"]}


def test_the_team_sets_that_init_wrote_bound_a_new_ticket(empty):
    stories.without_sets(empty)
    install("v2/team_sets", empty)
    assert empty.run("declare", "--write", "shop/cart.py", "--yes").out == "SEALED\n"
    empty.write({"shop/cart.py": FIX, "CHANGELOG.md": "Fixed.\n", "tests/test_cart.py": NEW_TEST})
    assert check(empty)["verdict"] == "D_BOUND_OK"
    assert "python3 -m pytest -q" in empty.run("brief").out
    empty.write({"uv.lock": "", "shop/old.py": ""})
    found = sets_by_path(check(empty))
    assert (found["uv.lock"], found["shop/old.py"]) == ("frozen", "read")


def test_a_signed_ticket_bounds_its_branch_until_it_is_merged(signed):
    install("v2/signed_off_ticket", signed)
    report = check(signed, "--base", "main", "--head", f"{TICKET_BRANCH}~")
    assert (report["verdict"], report["ticket"], report["goal"]) == ("D_LEAK", "CART-142", "Apply the coupon once")
    found = sets_by_path(report)
    assert (found["shop/cart.py"], found["tests/test_cart.py"]) == ("write", "frozen")
    assert ticket_states(signed) == {"CART-142": "signed"}
    signed.git("merge", "-q", "--squash", TICKET_BRANCH)
    signed.commit()
    assert ticket_states(signed) == {"CART-142": "spent"}


def test_a_sign_off_settles_its_leak_until_the_change_moves(signed):
    install("v2/signed_off_ticket", signed)
    review = signed.review(base="main", head=TICKET_BRANCH)
    assert review.verdict == "D_SIGNED_OFF"
    [leak] = review.leaks
    assert (leak.path, leak.signed_off.by, leak.signed_off.reason) == ("tests/test_cart.py", "lead", REASON)
    signed.git("switch", "-q", TICKET_BRANCH)
    signed.commit({"shop/cart.py": FIX})
    assert check(signed, "--base", "main")["verdict"] == "D_LEAK"


def test_a_key_that_has_signed_is_still_hidden_from_agents(signed, home):
    key = make_key(home / "keys").file
    assert key not in key_places(signed.repo)
    install("v2/signed_off_ticket", signed)
    assert key in key_places(signed.repo)


def test_a_renewal_counts_where_the_ticket_had_expired(signed):
    install("v2/renewed_ticket", signed)
    before = check(signed, "--base", "main", "--head", f"{TICKET_BRANCH}~")
    assert before["verdict"] == "A_DECLARE_SETS"
    assert "expired" in before["summary"]
    after = check(signed, "--base", "main", "--head", TICKET_BRANCH)
    assert (after["verdict"], after["ticket"]) == ("D_BOUND_OK", "CART-142")


def test_an_expired_ticket_is_renewed_by_a_later_signer(signed, home):
    install("v2/renewed_ticket", signed)
    signed.git("branch", "expired", f"{TICKET_BRANCH}~")
    team = json.loads(signed.read(TEAM_FILE))
    team["signers"].append(make_key(home / ".ssh", "deputy").signer)
    signed.commit({TEAM_FILE: team})
    ran = signed.run("declare", "--renew", "--branch", "expired", "--yes")
    assert ran.code == 0, ran.err
    assert check(signed, "--head", "expired")["verdict"] == "D_BOUND_OK"


def test_a_ticket_is_compared_with_the_branch_that_it_was_declared_on(empty):
    need("ssh-keygen")
    stories.with_no_default_branch(empty)
    install("v2/ticket_base", empty)
    report = check(empty, "--head", TICKET_BRANCH)
    assert (report["verdict"], report["base"]) == ("D_BOUND_OK", empty.git("rev-parse", "shop-2"))


def test_retired_tickets_stay_off_the_list(empty, home):
    need("ssh-keygen")
    stories.with_two_tickets(empty)
    install("v2/retired_tickets", empty)
    assert ticket_states(empty) == {"CART-142": "committed"}
    next(home.rglob("retired-tickets.json")).unlink()
    assert ticket_states(empty) == {"CART-142": "committed", "CART-150": "committed", "CART-160": "signed"}


def test_the_queue_judges_a_branch_by_the_ticket_that_was_picked(empty):
    stories.with_two_tickets(empty)
    install("v2/picked_ticket", empty)
    [row] = json.loads(empty.run("review", "--branches", "agent/*", "--format", "json").out)["branches"]
    assert (row["ticket"], row["verdict"]) == ("CART-142", "D_BOUND_OK")


def test_a_seal_keeps_the_team_sets_and_watches_an_agents_hooks(empty, home):
    stories.with_an_agent_and_an_ignored_test(empty)
    install("v2/seal_with_team_sets", empty)
    empty.write({SETS_FILE: (home / "sets.json").read_bytes(), "shop/cart.py": FIX, "tests/test_cart.py": NEW_TEST})
    report = check(empty)
    assert (report["mode"], report["verdict"]) == ("sealed", "D_BOUND_OK")
    empty.write({".claude/settings.local.json": {"hooks": {"Stop": [{"hooks": [{"command": "false"}]}]}}})
    report = check(empty)
    assert report["verdict"] == "D_SUSPECT"
    assert ".claude/settings.local.json" in [finding["path"] for finding in report["findings"]]
    empty.write({TEAM_FILE: {"version": 1}, "uv.lock": ""})
    assert sets_by_path(check(empty))["uv.lock"] == "frozen"


def test_a_seal_remembers_an_ignored_test_that_was_deleted_since(empty, home):
    stories.with_an_agent_and_an_ignored_test(empty)
    install("v2/seal_with_team_sets", empty)
    empty.write({SETS_FILE: (home / "sets.json").read_bytes(), "shop/cart.py": FIX, "tests/test_mine.py": None})
    report = json.loads(empty.run("verify", "--format", "json").out)
    assert report["outcome"] == "INCOMPLETE"
    assert "tests/test_mine.py is ignored by git" in report["summary"]


async def test_a_draft_is_resumed_on_top_of_the_team_sets(empty):
    stories.with_team_sets(empty)
    install("v2/draft_with_team_sets", empty)
    async with declaring(empty) as ui:
        assert "Your last draft is back" in ui.words
        await ui.press("ctrl+s", "enter")
        assert "SEALED" in ui.text
    assert json.loads(empty.read(SETS_FILE)) == {"version": 1, "write": ["shop/pricing.py"]}
