import hashlib
import os

import pytest

from boundtui.errors import BoundError
from boundtui.session.declare import declare
from boundtui.session.signed_ticket import plan_ticket, sign_ticket
from boundtui.sets.file import load_sets
from boundtui.sets.location import SetsLocation
from boundtui.sets.team import team_sets_on_disk
from tests.keys import make_key
from tests.repos import CHEAT, FIX, SETS, SETS_FILE, Scratch
from tests.tickets import LONG_AGO, TEAM_FILE, TICKET, open_ticket, start_team, team_sets, ticket_file


@pytest.fixture
def lead(empty, home):
    return start_team(empty, home)


@pytest.fixture
def team(empty, lead):
    return empty


def refusal(scratch, **request):
    review = scratch.review(**request)
    assert review.verdict == "A_DECLARE_SETS"
    return review.summary


def seal(scratch):
    location = SetsLocation.inside(scratch.root, SETS_FILE)
    assert declare(scratch.repo, load_sets(location.file, team_sets_on_disk(scratch.root)), location).seal


def carry(scratch, file, branch="fix"):
    scratch.git("switch", "-q", "-C", branch, "main")
    scratch.commit({file.path: file.data, "shop/cart.py": FIX})


def test_a_ticket_travels_on_its_branch(team):
    team.write({"shop/pricing.py": "mine\n"})
    main = team.git("rev-parse", "HEAD")
    signed = sign_ticket(team.repo, plan_ticket(team.repo, TICKET | {"max_write_files": 1}, "fix"))
    assert (team.git("status", "--short"), team.git("rev-parse", "fix^")) == ("M shop/pricing.py", main)
    assert team.git("diff", "--name-only", "main", "fix") == signed.path

    team.git("switch", "-q", "--discard-changes", "fix")
    assert team.review().work == ()
    team.commit({"shop/cart.py": FIX})
    for request in ({}, {"base": "main", "head": "fix"}, {"ticket": "CART-142"}):
        review = team.review(**request)
        assert (review.verdict, review.ticket, review.signed_ticket.signer) == ("D_BOUND_OK", "CART-142", "lead")
    assert "under the ticket CART-142, not CART-7" in refusal(team, ticket="CART-7")
    team.write({"tests/test_cart.py": CHEAT})
    assert team.leaks() == ["tests/test_cart.py"]


def test_what_cannot_be_signed_leaves_no_branch(team, lead):
    for branch, problem in {"main": "exists", "main/a": "in its way", "a..b": "cannot be", "-f": "cannot be"}.items():
        with pytest.raises(BoundError, match=problem):
            plan_ticket(team.repo, TICKET, branch)
    with pytest.raises(BoundError, match="needs a name"):
        plan_ticket(team.repo, TICKET | {"ticket": " "}, "fix")
    plan = plan_ticket(team.repo, TICKET | {"frozen": ["!tests/"]}, "fix")
    assert plan.answers.verdict == "B_FREEZE_TESTS"
    with pytest.raises(BoundError, match="Nothing was signed"):
        sign_ticket(team.repo, plan)
    team.write({TEAM_FILE: team_sets()})
    with pytest.raises(BoundError, match="not committed"):
        plan_ticket(team.repo, TICKET, "fix")
    team.commit()
    with pytest.raises(BoundError, match='no "signers"'):
        plan_ticket(team.repo, TICKET, "fix")
    assert team.git("branch") == "* main"


def test_a_forged_ticket_and_a_branch_that_adds_its_own_signer(team, lead, tmp_path):
    agent = make_key(tmp_path, "lead")
    forged = ticket_file(team, agent)
    carry(team, forged)
    assert "not among the team's" in refusal(team)
    team.commit({TEAM_FILE: team_sets(lead, agent)})
    assert "not among the team's" in refusal(team)
    assert team.leaks() == [forged.path, TEAM_FILE]

    team.git("switch", "-q", "-c", "on-top")
    second = ticket_file(team, agent, declared_on="fix")
    team.commit({second.path: second.data})
    assert "not among the team's" in refusal(team, base="fix", team_from="main")


def test_an_altered_ticket(team, lead):
    file = ticket_file(team, lead)
    wider = file.data.replace(b"shop/cart.py", b"shop/")
    for path in (file.path, f"review/signed/{hashlib.sha256(wider).hexdigest()}.json"):
        team.git("switch", "-q", "-C", "fix", "main")
        team.commit({path: wider})
        assert "altered" in refusal(team)
        assert team.leaks() == [path]


def test_an_expired_ticket_authorises_nothing_even_beside_other_sets(team, lead, tmp_path):
    carry(team, ticket_file(team, lead, expires=LONG_AGO))
    assert "expired on 2020-01-01" in refusal(team)
    Scratch(tmp_path).write({"sets.json": SETS})
    assert "expired" in refusal(team, sets=str(tmp_path / "sets.json"))


def test_a_removed_signer_stops_counting_at_once(team, tmp_path):
    open_ticket(team)
    team.git("switch", "-q", "main")
    team.commit({TEAM_FILE: team_sets(make_key(tmp_path, "successor"))})
    assert "not among the team's" in refusal(team, head="fix")


def test_a_ticket_declared_on_finished_work(team):
    team.git("switch", "-q", "-c", "finished")
    team.commit({"shop/cart.py": FIX})
    assert "main lacks" in open_ticket(team).notes[0]
    assert "which is not in main" in refusal(team)


@pytest.mark.parametrize("merge", ["--squash", "--no-ff"])
def test_a_merged_ticket_is_spent_even_once_reverted(team, merge):
    signed = open_ticket(team)
    data = team.read(signed.path)
    team.commit({"shop/cart.py": FIX})
    team.sh(f"git switch main && git merge --no-commit {merge} fix && git commit -m Merge && git switch fix")
    team.commit({"shop/cart.py": FIX + "# more\n"})
    assert not team.review().passed

    team.sh("git switch main && git revert --no-edit -m 1 HEAD && git switch -c replay")
    team.commit({signed.path: data, "shop/cart.py": FIX})
    assert "CART-142 is spent" in refusal(team)
    team.sh("git switch -c old-fork main~2 && git checkout replay -- . && git commit -m Replay")
    assert "CART-142 is spent" in refusal(team)
    assert "CART-142 is spent" in refusal(team, base="main~2", team_from="main")


def test_a_stack_is_judged_part_by_part(team):
    open_ticket(team, "one")
    team.commit({"shop/cart.py": FIX})
    open_ticket(team, "two", base="main", ticket="RATE-1", write=["shop/pricing.py"])
    team.commit({"shop/pricing.py": "RATE = 0.2\n"})
    team.git("rebase", "-q", "one")
    review = team.review(base="one", team_from="main")
    assert (review.verdict, review.ticket) == ("D_BOUND_OK", "RATE-1")
    with pytest.raises(BoundError, match=r"2 unspent signed tickets: CART-142 .*RATE-1"):
        team.review(ticket="RATE-1")
    team.sh("git switch main && git merge --squash one && git commit -m One && git rebase --onto main one two")
    assert team.review().ok


def test_only_spent_files_may_be_deleted_and_nothing_else_may_come(team, lead):
    spent, altered = ticket_file(team, lead), ticket_file(team, lead)
    team.commit({spent.path: spent.data, altered.path: altered.data, "review/signed/README": "Records\n"})
    signed = open_ticket(team, write=["review/"])
    team.commit({spent.path: None})
    review = team.review()
    assert review.ok
    assert not any(change.old_path for change in review.changes)

    team.write({altered.path: altered.data + b"\n", "review/signed/README": None, "review/signed/a/b.json": "{}"})
    assert set(team.leaks()) == {altered.path, "review/signed/README", "review/signed/a/b.json"}
    team.sh("git checkout . && git clean -fdq")
    team.git("rm", "-q", signed.path)
    assert team.leaks() == [signed.path]


def test_a_link_to_a_ticket_is_none(team, lead):
    file = ticket_file(team, lead)
    team.git("switch", "-q", "-c", "fix")
    team.write({"review/signed/keep": "", "shop/cart.py": file.data})
    os.symlink("../../shop/cart.py", team.root / file.path)
    team.commit({"review/signed/keep": None})
    assert "not a regular file" in refusal(team)


def test_dropping_the_ticket_does_not_fall_back_on_the_bases_sets(team):
    team.commit({SETS_FILE: SETS | {"write": ["shop/"]}})
    signed = open_ticket(team)
    team.commit({"shop/pricing.py": "RATE = 1\n"})
    assert team.leaks(sets=str(team.root / SETS_FILE)) == ["shop/pricing.py"]
    team.commit({signed.path: None})
    assert "no signed ticket" in refusal(team)


def test_a_sealed_session_must_pass_the_ticket_too(team):
    team.commit({SETS_FILE: SETS | {"write": ["shop/pricing.py", "README.md"]}})
    signed = open_ticket(team, write=["shop/cart.py", "README.md"])
    seal(team)
    team.write({"README.md": "# More\n", "shop/cart.py": FIX, "shop/pricing.py": "RATE = 1\n"})
    assert team.leaks() == ["shop/cart.py", "shop/pricing.py"]
    team.commit({signed.path: None})
    assert team.leaks() == [signed.path, "shop/cart.py", "shop/pricing.py"]

    team.sh("git reset --hard HEAD^ && git switch main && git merge fix")
    seal(team)
    team.write({"shop/pricing.py": "RATE = 1\n"})
    assert team.review().ok


def test_a_seal_keeps_the_ticket_of_a_branch_with_another_name(team):
    team.commit({SETS_FILE: SETS | {"write": ["shop/"]}})
    signed = open_ticket(team)
    team.git("switch", "-qc", "the-agents-own-name")
    team.commit({"shop/cart.py": FIX})
    seal(team)
    team.write({"shop/pricing.py": "RATE = 1\n"})
    assert team.leaks() == ["shop/pricing.py"]
    team.commit({signed.path: None})
    assert team.leaks() == [signed.path, "shop/pricing.py"]


@pytest.mark.parametrize("declared_on", ["lower", "main"])
def test_a_seal_on_a_renamed_stack_keeps_the_top_parts_ticket(team, declared_on):
    team.commit({SETS_FILE: SETS | {"write": ["shop/"]}})
    open_ticket(team, "lower")
    team.commit({"shop/cart.py": FIX})
    open_ticket(team, "upper", base=declared_on, ticket="RATE-1", write=["shop/pricing.py"])
    team.git("merge", "-q", "--no-edit", "lower")
    team.commit({"shop/pricing.py": "RATE = 0.2\n"})
    team.git("branch", "-m", "the-agents-own-name")
    seal(team)
    team.write({"shop/pricing.py": "RATE = 1\n", "shop/cart.py": "# Mine too\n"})
    assert team.leaks() == ["shop/cart.py"]


def test_a_seal_on_a_branch_that_gathers_tickets_is_bound_by_none(team):
    team.commit({SETS_FILE: SETS | {"write": ["shop/"]}})
    for branch, path in (("one", "shop/a.py"), ("two", "shop/b.py")):
        open_ticket(team, branch, base="main", ticket=branch, write=[path])
        team.commit({path: "A = 1\n"})
    team.sh("git switch -c develop main && git merge --no-ff --no-edit one && git merge --squash two")
    team.git("commit", "-qm", "Two")
    seal(team)
    team.write({"shop/cart.py": FIX})
    assert team.review().ok


def test_a_base_with_team_sets_of_its_own_is_pointed_out(team, lead, tmp_path):
    open_ticket(team, "lower")
    assert not any("team sets" in note for note in team.review(base="lower").notes)
    team.commit({TEAM_FILE: team_sets(lead, make_key(tmp_path, "agent"))})
    open_ticket(team, "upper")
    assert "give --team-from main" in team.review(base="lower").notes[0]
    assert not any("team sets" in note for note in team.review(base="lower", team_from="main").notes)


def test_an_expired_ticket_names_a_branch_to_renew_when_the_head_is_a_commit(team, lead):
    carry(team, ticket_file(team, lead, expires=LONG_AGO))
    assert "--renew --branch fix`" in team.review(base="main", head=team.git("rev-parse", "HEAD")).next_action


def test_a_shallow_clone_fails_closed(team, tmp_path):
    open_ticket(team)
    team.sh("git switch main && git commit --allow-empty -m Later && git rebase main fix")
    team.git("clone", "-q", "--depth=1", "--branch=main", f"file://{team.root}", tmp_path / "shallow")
    shallow = Scratch(tmp_path / "shallow")
    shallow.git("fetch", "-q", "origin", "fix:fix")
    with pytest.raises(BoundError, match="unshallow"):
        shallow.review(head="fix")
    shallow.git("fetch", "-q", "--unshallow")
    assert shallow.review(head="fix").ok


def test_with_no_default_branch_the_base_is_where_the_ticket_was_declared(team):
    team.git("branch", "-m", "trunk")
    open_ticket(team)
    team.commit({"shop/cart.py": FIX})
    review = team.review()
    assert (review.verdict, review.basis.base_name) == ("D_BOUND_OK", "trunk")
