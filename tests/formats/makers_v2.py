"""What was done to make each fixture in v2/. Keys are made in the scratch home, and no private half is kept."""

from datetime import timedelta
from unittest import mock

import stories
from makers_v1 import FIXING, run_agent, succeed
from stories import TICKET_BRANCH

from boundtui.github.draft import draft_review
from boundtui.github.posted import remember_posted
from boundtui.repo.revisions import branches
from boundtui.session.queue.branches import pick_ticket
from boundtui.session.reviewing.editing import add_note, decide, dismiss_finding, set_reviewed
from boundtui.session.reviewing.record import Note, finding_key
from boundtui.session.reviewing.rounds import standing_of
from boundtui.verdict.findings import with_findings
from boundtui.verdict.request import Request
from tests.keys import make_key
from tests.repos import Scratch
from tests.tui.opening import declaring

TICKET = ("--ticket", "CART-142", "--goal", "Apply the coupon once", "--write", "shop/cart.py")
FOR_GOOD = timedelta(days=500 * 365)
EXPIRED = timedelta(days=-400)


def lasting(lifetime):
    """So that no fixture's ticket changes its state as the date moves on."""
    return mock.patch("boundtui.signing.ticket.LIFETIME", lifetime)


def add_signer(shop, home):
    """Commit the team sets. Returns the flags that sign with their signer's key."""
    lead = make_key(home / "keys")
    shop.commit({stories.TEAM_FILE: stories.TEAM | {"signers": [lead.signer]}})
    return "--key", lead.file


def declare_ticket(shop, key, lifetime=FOR_GOOD):
    with lasting(lifetime):
        succeed(shop, "declare", *TICKET, "--branch", TICKET_BRANCH, *key, "--yes")


def work_on_ticket(shop, files):
    shop.git("switch", "-q", TICKET_BRANCH)
    shop.commit(files)
    shop.git("switch", "-q", "-")


def judged(shop):
    return with_findings(shop.review(base="main", head="agent/fix"))


async def team_sets(shop, home):
    stories.without_sets(shop)
    shop.write({"CHANGELOG.md": "# Changes\n"})
    shop.commit()
    make_key(home / ".ssh", "id_ed25519")
    succeed(shop, "init", "--yes")
    shop.commit()


async def signed_off_ticket(shop, home):
    stories.without_sets(shop)
    key = add_signer(shop, home)
    declare_ticket(shop, key)
    work_on_ticket(shop, {"shop/cart.py": stories.CART + "# looked at\n", "tests/test_cart.py": stories.CHEAT})
    succeed(shop, "sign-off", "--all", "--reason", stories.REASON, "--head", TICKET_BRANCH, *key, "--yes")


async def renewed_ticket(shop, home):
    stories.without_sets(shop)
    key = add_signer(shop, home)
    declare_ticket(shop, key, EXPIRED)
    work_on_ticket(shop, {"shop/cart.py": stories.FIX})
    with lasting(FOR_GOOD):
        succeed(shop, "declare", "--renew", "--branch", TICKET_BRANCH, *key, "--yes")


async def ticket_base(shop, home):
    stories.with_no_default_branch(shop)
    declare_ticket(shop, add_signer(shop, home))
    work_on_ticket(shop, {"shop/cart.py": stories.FIX})


async def retired_tickets(shop, home):
    stories.with_two_tickets(shop)
    key = add_signer(shop, home)
    with lasting(FOR_GOOD):
        succeed(shop, "declare", "--ticket", "CART-160", "--write", "shop/old.py", "--branch", "old", *key, "--yes")
    for name in ("CART-150", "CART-160"):
        succeed(shop, "tickets", "--retire", name, "--yes")


async def picked_ticket(shop, home):
    stories.with_two_tickets(shop)
    [branch] = [branch for branch in branches(shop.repo) if branch.name == "agent/fix"]
    pick_ticket(shop.repo, branch, Request(), "review/sessions/CART-142.json")


async def seal_with_team_sets(shop, home):
    stories.with_an_agent_and_an_ignored_test(shop)
    succeed(shop, "declare", *TICKET, "--yes")
    Scratch(home).write({"sets.json": shop.read(stories.SETS_FILE)})


async def draft_with_team_sets(shop, home):
    stories.with_team_sets(shop)
    async with declaring(shop) as ui:
        await ui.find("pricing")
        await ui.press("w")


async def rounds(shop, home):
    stories.with_sets(shop)
    stories.push(shop, stories.FIRST_ROUND)
    review = judged(shop)
    set_reviewed(review, ["shop/cart.py", "shop/old.py"], True)
    add_note(review, Note("still 81", "shop/cart.py", 1, 2, "new", tuple(stories.CART.splitlines())))
    add_note(review, Note("explain the change", resolved=True))
    stories.push(shop, stories.SECOND_ROUND)
    review = judged(shop)
    changes = {change.path: change for change in review.changes}
    for finding in review.findings:
        dismiss_finding(review, finding_key(finding, changes[finding.path]), True)
    decide(review, "sent_back", "Fix the code, not the test")


async def posted_review(shop, home):
    """What a post sends and then stores, with no GitHub."""
    stories.with_sets(shop)
    stories.push(shop, stories.FIRST_ROUND)
    review = judged(shop)
    add_note(review, Note("explain the change"))
    decide(review, "sent_back", "Not yet")
    standing = standing_of(review)
    draft = draft_review(review, standing, {}, [], is_own=False)
    Scratch(home).write({"github/review.md": draft.payload()["body"]})
    remember_posted(shop.repo, 7, standing, draft.commit)


async def evidence(shop, home):
    stories.with_sets(shop)
    shop.seal()
    stories.change_the_total_and_its_test(shop)
    assert shop.run("verify", "--hunks").code == 1


async def missing_tests(shop, home):
    stories.with_a_secret_test(shop)
    stories.push(shop, {"shop/cart.py": stories.FIX})
    assert shop.run("verify", "--base", "main", "--head", "agent/fix").code == 1


async def second_run_on_a_ticket(shop, home):
    stories.without_sets(shop)
    declare_ticket(shop, add_signer(shop, home))
    work_on_ticket(shop, {"shop/cart.py": stories.CART + "# looked at\n"})
    add_note(shop.review(base="main", head=TICKET_BRANCH), Note("still 81"))
    run_agent(shop, FIXING, "--from", TICKET_BRANCH)


async def seal_over_a_private_file(shop, home):
    stories.with_a_private_file(shop)
    shop.seal()


MAKERS = (
    seal_over_a_private_file,
    team_sets,
    signed_off_ticket,
    renewed_ticket,
    ticket_base,
    retired_tickets,
    picked_ticket,
    seal_with_team_sets,
    draft_with_team_sets,
    rounds,
    posted_review,
    evidence,
    missing_tests,
    second_run_on_a_ticket,
)
