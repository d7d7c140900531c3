"""A signed ticket, in the commands beyond `check`."""

import json
import shlex
import socket
from pathlib import Path

import pytest

from boundtui.session.queue.branches import judge_branch, matching_branches
from boundtui.session.signed_ticket import plan_ticket, sign_ticket
from boundtui.verdict.request import Request
from tests.keys import make_key
from tests.repos import CHEAT, FIX, SETS_FILE
from tests.tickets import LONG_AGO, TEAM_FILE, TICKET, open_ticket, start_team, team_sets, ticket_file
from tests.trials import GREP, HONEST, run, verify


@pytest.fixture
def lead(empty, home):
    return start_team(empty, home, checks={"tests": GREP})


@pytest.fixture
def team(empty, lead):
    return empty


def checked_again(scratch, report):
    return scratch.run("check", *shlex.split(report["review"])[2:]).out.strip()


def test_reports_lead_with_the_ticket_and_its_goal(team):
    open_ticket(team)
    lead = "Ticket CART-142: Apply the discount once"
    assert team.run("check").err.startswith(f"{lead}\n")
    assert f"\n{lead}\nINCOMPLETE" in team.run("verify").err
    assert team.run("check", "--format", "github").out.split("::")[2].startswith(lead)
    assert "`CART-142`\n\n**Goal:** Apply the discount once\n" in team.run("check", "--format", "markdown").out
    report = json.loads(team.run("check", "--format", "json").out)
    assert (report["goal"], report["ticket_signed_by"]) == ("Apply the discount once", "lead")


def test_verify_and_the_queue_find_it(team):
    open_ticket(team)
    team.commit({"shop/cart.py": FIX})
    report = verify(team)
    assert (report["outcome"], report["ticket"]) == ("DELIVERED", "CART-142")
    assert report["receipts"][1]["tree"] == report["receipts"][2]["tree"]
    [branch] = matching_branches(team.repo, "fix", Request())
    review = judge_branch(team.repo, branch, Request()).review
    assert (review.verdict, review.ticket) == ("D_BOUND_OK", "CART-142")


def test_a_run_delivers_a_branch_that_carries_the_ticket(team):
    open_ticket(team)
    report = run(team, f'grep -q "discount once" "$BOUNDTUI_PROMPT" && {HONEST}')
    assert report["outcome"] == "DELIVERED" and checked_again(team, report) == "D_BOUND_OK"
    assert team.review(base="main", head=report["branch"]).verdict == "D_BOUND_OK"


def test_a_run_is_judged_on_the_whole_branch(team):
    open_ticket(team)
    team.commit({"tests/test_cart.py": CHEAT})
    report = run(team, HONEST)
    assert (report["outcome"], report["leaks"]) == ("NEEDS_DECISION", ["tests/test_cart.py"])


def test_a_run_must_pass_other_sets_as_well_and_cannot_drop_the_ticket(team):
    open_ticket(team)
    team.write({SETS_FILE: {"write": ["shop/cart.py", "shop/pricing.py"]}})
    assert run(team, HONEST, "--sets", SETS_FILE)["outcome"] == "DELIVERED"
    report = run(team, f"{HONEST}; echo >> shop/pricing.py; rm -r review/signed", "--sets", SETS_FILE)
    assert "shop/pricing.py" in report["leaks"] and checked_again(team, report) == "D_LEAK"


def test_an_expired_ticket_launches_nothing(team, lead):
    expired = ticket_file(team, lead, expires=LONG_AGO)
    team.git("switch", "-qc", "fix")
    team.commit({expired.path: expired.data})
    report = run(team, HONEST)
    assert (report["verdict"], report["branch"]) == ("A_DECLARE_SETS", None) and "expired" in report["summary"]


def test_the_sandbox_hides_keys_and_the_agent_socket(team, lead, sandbox, home, monkeypatch):
    given, configured, linked = (make_key(home / "elsewhere", name) for name in ("given", "configured", "linked"))
    (home / ".ssh/link").symlink_to(linked.file)
    keys = " ".join(str(key.file) for key in (lead, given, configured, linked))
    can_sign = f'grep -qs PRIVATE {keys} || test -S {home}/agent || test -n "$SSH_AUTH_SOCK"'
    team.commit({TEAM_FILE: team_sets(lead, given, checks={"tests": f"{GREP} && ! ({can_sign})"})})
    sign_ticket(team.repo, plan_ticket(team.repo, TICKET, "fix", key=str(given.file)))
    team.git("switch", "-q", "fix")
    team.git("config", "user.signingkey", configured.file)
    monkeypatch.chdir(home)  # a socket's path must be short
    with socket.socket(socket.AF_UNIX) as agent:
        agent.bind("agent")
        monkeypatch.setenv("SSH_AUTH_SOCK", str(home / "agent"))
        team.sh(can_sign)
        report = run(team, f"{can_sign} || {HONEST}")
    assert report["outcome"] == "DELIVERED", Path(report["transcript"]).read_text()


def test_every_branch_of_a_split_carries_the_ticket(team):
    open_ticket(team, write=["shop/cart.py", "shop/pricing.py"])
    assert len(json.loads(team.run("split", "--max", "1", "--format", "json").out)["parts"]) == 2
    team.commit({"shop/cart.py": FIX, "shop/pricing.py": "RATE = 0.2\n"})
    ran = team.run("split", "--base", "main", "--max", "1", "--yes", "--format", "json")
    parts = json.loads(ran.out)["parts"]
    assert len(parts) == 2 and "review/signed" not in json.dumps(parts)
    assert [team.review(base="main", head=part["branch"]).verdict for part in parts] == ["D_BOUND_OK"] * 2
