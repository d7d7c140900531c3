import json
import shlex

import pytest

from tests.keys import make_key
from tests.repos import FILES, FIX
from tests.tickets import TEAM_FILE, start_team, team_sets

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
