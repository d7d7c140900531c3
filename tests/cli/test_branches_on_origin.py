"""A lead declares a ticket, and an agent elsewhere pushes the work."""

import json

import pytest

from boundtui.session.queue.tickets import picked_ticket, save_picked_ticket
from boundtui.session.reviewing.editing import add_note, decide
from boundtui.session.reviewing.record import Note
from tests.repos import CHEAT, FIX
from tests.tickets import open_ticket, start_team


def push_from_elsewhere(lead, files):
    """Move origin/fix, and leave the local branch where it is."""
    lead.git("switch", "-q", "--detach", "origin/fix")
    lead.commit(files)
    lead.git("update-ref", "refs/remotes/origin/fix", "HEAD")
    lead.git("switch", "-q", "main")


def queue(lead):
    rows = json.loads(lead.run("review", "--branches", "fix", "--format", "json").out)["branches"]
    return {row["branch"]: row for row in rows}


@pytest.fixture
def lead(shop, home):
    start_team(shop, home)
    open_ticket(shop)
    shop.git("switch", "-q", "main")
    shop.git("update-ref", "refs/remotes/origin/fix", "fix")
    return shop


@pytest.mark.parametrize("has_local_branch", [True, False])
def test_a_branch_that_holds_no_work_stands_for_origins(lead, has_local_branch):
    push_from_elsewhere(lead, {"tests/test_cart.py": CHEAT})
    if not has_local_branch:
        lead.git("branch", "-qD", "fix")
    ran = lead.run("check", "--head", "fix")
    assert ran.out == "D_LEAK\n" and "this is about origin/fix" in ran.err
    assert "tests/test_cart.py" in lead.run("feedback", "--head", "fix").out
    assert list(queue(lead)) == ["origin/fix"]


def test_a_branch_with_work_is_judged_as_it_is_and_origins_newer_commits_are_named(lead):
    push_from_elsewhere(lead, {"tests/test_cart.py": CHEAT})
    lead.git("branch", "-f", "fix", "origin/fix")
    assert "not judged" not in lead.run("check", "--head", "fix").err
    push_from_elsewhere(lead, {"tests/test_cart.py": lead.read("tests/test_cart.py")})
    ran = lead.run("check", "--head", "fix")
    assert ran.out == "D_LEAK\n" and "origin/fix has commits that were not judged" in ran.err
    lead.git("switch", "-q", "fix")
    assert "origin/fix has commits that were not judged" in lead.run("check").err


def test_no_other_revision_is_taken_for_origins(lead):
    push_from_elsewhere(lead, {"tests/test_cart.py": CHEAT})
    lead.git("update-ref", "refs/remotes/origin/tagged", "origin/fix")
    lead.git("tag", "tagged", "fix")
    for head in ("refs/heads/fix", "fix~0", "tagged"):
        assert lead.run("check", "--head", head).out == "D_BOUND_OK\n"


def test_branches_that_have_parted_are_both_in_the_queue(lead):
    push_from_elsewhere(lead, {"shop/cart.py": FIX})
    lead.git("switch", "-q", "fix")
    lead.commit({"stray": "x"})
    assert set(queue(lead)) == {"fix", "origin/fix"}


def test_notes_and_rounds_outlive_checking_the_branch_out(lead):
    push_from_elsewhere(lead, {"shop/cart.py": FIX})
    review = lead.review(base="main", head="origin/fix")
    add_note(review, Note("Round the total"))
    decide(review, "sent_back")
    lead.git("branch", "-f", "fix", "origin/fix")
    assert queue(lead)["fix"].items() >= {"decision": "sent_back", "notes": 1}.items()
    add_note(lead.review(base="main", head="fix"), Note("And the tax"))
    push_from_elsewhere(lead, {"shop/cart.py": FIX + "# rounded\n"})
    assert queue(lead)["origin/fix"].items() >= {"round": 2, "notes": 2}.items()


def test_a_picked_ticket_holds_for_both_names(shop):
    save_picked_ticket(shop.repo, "refs/remotes/origin/fix", "review/sessions/A.json")
    assert picked_ticket(shop.repo, "refs/heads/fix") == "review/sessions/A.json"
    save_picked_ticket(shop.repo, "refs/heads/fix", None)
    assert picked_ticket(shop.repo, "refs/remotes/origin/fix") is None


def test_a_branch_given_without_its_flag_is_told_the_flag(shop):
    ran = shop.run("check", "agent/fix")
    assert ran.code == 2 and "give --head agent/fix" in ran.err
    assert "`boundtui check --help`" in shop.run("check", "--hed").err


def test_a_merged_branch_is_said_to_be_in_the_base(lead):
    lead.git("merge", "-q", "--no-ff", "--no-edit", "fix")
    assert "main already has every commit of fix" in lead.run("check", "--head", "fix").err


def test_a_base_copied_from_the_docs_is_told_the_default_branch(shop):
    shop.git("branch", "-m", "master")
    ran = shop.run("check", "--base", "origin/main")
    assert ran.code == 2 and "The default branch here is master." in ran.err
