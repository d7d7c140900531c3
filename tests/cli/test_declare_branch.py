import json
import shlex

import pytest

from tests.keys import make_key
from tests.repos import FILES, FIX
from tests.tickets import LONG_AGO, TEAM_FILE, start_team, team_sets, ticket_file

TICKET = "--ticket T-1 --write shop/cart.py --branch fix"


@pytest.fixture
def lead(empty, home):
    return start_team(empty, home)


def declare(scratch, flags):
    return scratch.run("declare", "--yes", *shlex.split(flags))


def ticket_on(scratch, branch):
    [path] = scratch.git("ls-tree", "-r", "--name-only", branch, "review/signed").split()
    return json.loads(scratch.git("show", f"{branch}:{path}"))


def everything(scratch):
    return scratch.git("status", "--porcelain", "--branch"), scratch.git("for-each-ref")


def test_a_signed_ticket_holds_only_its_flags_and_leaves_the_checkout_alone(empty, lead):
    declare(empty, "--ticket T-0 --goal Earlier --write README.md")
    empty.run("close")
    empty.write({"shop/draft.py": "x = 1\n", "shop/test_draft.py": "def test_it():\n    assert 1\n"})
    status = everything(empty)[0]
    done = declare(empty, TICKET)
    assert (done.code, done.out) == (0, "SIGNED\n") and "git switch fix" in done.err
    assert everything(empty)[0] == status and empty.git("rev-parse", "fix^") == empty.git("rev-parse", "HEAD")
    assert ticket_on(empty, "fix")["content"]["sets"] == {"version": 1, "ticket": "T-1", "write": ["shop/cart.py"]}
    empty.git("clean", "-fdq")
    empty.git("switch", "-q", "fix")
    empty.write({"shop/cart.py": FIX})
    assert empty.run("check").code == 0


def test_the_questions_and_the_flags_are_about_the_base(empty, lead):
    empty.git("switch", "-qc", "later")
    empty.commit({"shop/test_late.py": "def test_it():\n    assert 1\n"})
    refused = declare(empty, TICKET)
    assert (refused.code, refused.out) == (1, "B_FREEZE_TESTS\n") and "--frozen" in refused.err
    assert declare(empty, f"{TICKET} --base main --suggest --change-test tests/test_cart.py").code == 0
    assert "late" not in str(ticket_on(empty, "fix"))


def test_what_cannot_be_signed_gets_a_remedy_and_writes_nothing(empty, lead, tmp_path, monkeypatch):
    def refuses(flags, words):
        before = everything(empty)
        done = declare(empty, flags)
        assert (done.code, done.out) == (2, "") and words in done.err and everything(empty) == before

    stranger = make_key(tmp_path, "stranger")
    locked = make_key(tmp_path, "locked", passphrase="open sesame")
    refuses("--write shop/cart.py --branch fix", "--ticket NAME")
    refuses("--ticket T --write shop/cart.py --branch main", "main-2")
    refuses("--ticket T --write shop/cart.py --base main", "--branch NAME")
    refuses(f"{TICKET} --key {stranger.file}", "not among")
    empty.git("branch", "old")
    empty.commit({TEAM_FILE: team_sets(locked)})
    refuses(f"{TICKET} --key {locked.file}", "ssh-add")
    empty.write({TEAM_FILE: team_sets()})
    refuses(TICKET, "not committed")
    refuses(f"{TICKET} --base old", "not committed")
    empty.commit(FILES)
    refuses(TICKET, 'public key to "signers"')


def test_renewing_changes_only_the_expiry(empty, lead):
    expired = ticket_file(empty, lead, expires=LONG_AGO)
    empty.git("switch", "-qc", "fix")
    empty.commit({expired.path: expired.data, "shop/cart.py": FIX})
    before = ticket_on(empty, "fix")
    assert "declare --renew --branch fix" in empty.run("check").err
    assert "changes nothing else" in declare(empty, "--renew --write README.md").err
    assert "is CART-142, not T-1" in declare(empty, "--renew --ticket T-1").err
    assert declare(empty, "--renew --branch fix --ticket CART-142 --write shop/cart.py").out == "RENEWED\n"
    after = ticket_on(empty, "fix")
    assert {key for key in before if before[key] != after[key]} == {"expires", "signature"}
    assert empty.git("status", "--porcelain") == "" and empty.run("check").code == 0
    empty.git("switch", "-q", "main")
    empty.git("merge", "--squash", "fix")
    empty.git("commit", "-qm", "Squashed")
    assert "is spent" in declare(empty, "--renew --branch fix").err


def test_renewing_never_signs_what_no_signer_signed(empty, lead, tmp_path):
    agent = make_key(tmp_path, "agent")
    empty.git("switch", "-qc", "below")
    empty.commit({TEAM_FILE: team_sets(lead, agent)})
    forged = ticket_file(empty, agent, declared_on="below", expires=LONG_AGO)
    empty.git("switch", "-qc", "fix")
    empty.commit({forged.path: forged.data})
    done = declare(empty, "--renew --base below")
    assert done.code == 2 and "not among" in done.err and ticket_on(empty, "fix")["expires"].startswith("2020")
