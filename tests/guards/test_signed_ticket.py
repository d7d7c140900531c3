import subprocess
import sys

import pytest

from boundtui.session.restore import plan_restore
from boundtui.verdict.remarks import FINISH_THE_MERGE
from tests.hooks import as_bytes, end_call, write_call
from tests.repos import CHEAT, FIX
from tests.tickets import LONG_AGO, open_ticket, start_team, ticket_file


@pytest.fixture
def lead(empty, home):
    return start_team(empty, home)


@pytest.fixture
def team(empty, lead):
    return empty


def may_write(hook, scratch, path):
    return hook("claude", write_call("claude", scratch.root, path)).code == 0


def test_the_guards_follow_the_branch(team, hook):
    assert may_write(hook, team, "tests/test_cart.py")
    signed = open_ticket(team)
    assert may_write(hook, team, "shop/cart.py")
    for path in ("tests/test_cart.py", "shop/pricing.py", signed.path, "review/team_sets.json"):
        assert not may_write(hook, team, path), path
    assert "shop/cart.py" in team.run("brief").out

    team.write({"shop/cart.py": FIX, "tests/test_cart.py": CHEAT})
    assert "- tests/test_cart.py (modified)" in hook("claude", end_call("claude", team.root)).err
    team.git("add", "shop")
    assert team.run("hook", "git").code == 0
    team.git("add", "tests")
    assert team.run("hook", "git").code == 1

    team.git("commit", "-qm", "work")
    team.git("switch", "-q", "main")
    team.git("merge", "-q", "fix")
    team.git("switch", "-qc", "a-persons-own")
    assert may_write(hook, team, "tests/test_cart.py")
    assert team.run("hook", "git") == (0, "", "")


def test_removing_the_ticket_from_the_disk_does_not_lift_the_guard(team, hook):
    open_ticket(team)
    team.sh("rm -r review/signed")
    assert not may_write(hook, team, "tests/test_cart.py")


@pytest.mark.parametrize("declared_on", ["lower", "main"])
def test_in_a_stack_the_top_ticket_guards(team, hook, declared_on):
    open_ticket(team, "lower")
    team.commit({"shop/cart.py": FIX})
    open_ticket(team, "upper", declared_on, ticket="TAX-7", write=["shop/pricing.py"])
    team.git("merge", "-q", "--no-edit", "lower")
    assert may_write(hook, team, "shop/pricing.py") and not may_write(hook, team, "shop/cart.py")
    team.write({"shop/pricing.py": "RATE = 0.2\n"})
    assert hook("claude", end_call("claude", team.root)).code == 0


def test_an_expired_ticket_stops_the_agent_with_the_remedy(team, lead, hook):
    expired = ticket_file(team, lead, expires=LONG_AGO)
    team.git("switch", "-qc", "fix")
    team.commit({expired.path: expired.data})
    ran = hook("claude", write_call("claude", team.root, "shop/cart.py"))
    assert ran.code == 2 and "declare --renew --branch fix" in ran.err


def test_a_merge_of_the_base_is_committed_before_anything_is_put_back_or_signed(team, hook):
    open_ticket(team)
    team.git("switch", "-q", "main")
    team.commit({"tests/test_tax.py": "def test_tax():\n    assert True\n"})
    team.git("switch", "-q", "fix")
    team.git("merge", "-q", "--no-commit", "main")
    assert team.run("hook", "git").code == 0
    review = team.review()
    assert (review.verdict, review.next_action) == ("D_LEAK", FINISH_THE_MERGE)
    assert FINISH_THE_MERGE in hook("claude", end_call("claude", team.root)).err
    assert list(plan_restore(review, review.leaks).refused) == ["tests/test_tax.py"]
    assert "A merge is in progress" in team.run("sign-off", "--all", "--reason", "Fine", "--yes").err


def test_the_commit_hook_says_when_a_sign_off_is_void(team):
    open_ticket(team)
    team.commit({"tests/test_cart.py": CHEAT})
    assert team.run("sign-off", "--all", "--reason", "Fine", "--head", "HEAD", "--yes").code == 0
    team.write({"shop/cart.py": FIX})
    team.git("add", "shop")
    assert "Their sign-off is void" in team.run("hook", "git").err


def test_only_the_first_edit_pays_for_finding_the_ticket(team, hook):
    open_ticket(team)
    call = write_call("claude", team.root, "tests/test_cart.py")
    hook("claude", call)
    command = [sys.executable, "-X", "importtime", "-m", "boundtui", "hook", "claude"]
    done = subprocess.run(command, input=as_bytes(call), capture_output=True)
    assert done.returncode == 2 and b"boundtui refuses" in done.stderr
    assert b"pydantic" not in done.stderr and b"subprocess" not in done.stderr
