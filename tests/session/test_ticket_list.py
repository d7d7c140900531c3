import json

import pytest

from boundtui.session.tickets.model import ListedTicket
from boundtui.session.tickets.overlaps import OverlapFinder
from boundtui.sets.file import validate_sets
from boundtui.verdict.seal import load_seal
from tests.keys import make_key
from tests.repos import FIX, Scratch
from tests.tickets import LONG_AGO, open_ticket, start_team, ticket_file


def listed(scratch):
    ran = scratch.run("tickets", "--format", "json")
    assert ran.code == 0, ran.err
    return {row["ticket"]: (row["state"], row["overlaps"]) for row in json.loads(ran.out)["tickets"]}


def declare(scratch, name, *flags):
    ran = scratch.run("declare", "--new", "--ticket", name, "--yes", "--write", *flags)
    assert ran.code == 0, ran.err
    return ran.err


@pytest.mark.parametrize(
    ("one", "other", "shared"),
    [
        (["a/x.py"], ["a/"], ["a/x.py"]),
        (["a/x.py"], ["a/", "!a/x.py"], []),
        (["*.py"], ["b/y.py"], ["b/y.py"]),
        (["a/new.py"], ["a/*.py"], ["a/new.py"]),
        (["new/"], ["new/z.py"], ["new/z.py"]),
        (["*.go"], ["*.go"], ["*.go"]),
        (["a/x.py", "NEWS.md"], ["b/y.py"], []),
    ],
)
def test_write_sets_overlap_by_their_files(one, other, shared):
    def sets(name, write):
        return validate_sets({"ticket": name, "write": write, "frozen": [], "companions": ["NEWS.md"]})

    ticket = ListedTicket("1", "signed", "signed", sets("T-1", one), "branch", "")
    overlaps = OverlapFinder([ticket], ["NEWS.md", "a/x.py", "b/y.py"]).of_draft(sets("T-2", other), None)
    assert [path for overlap in overlaps for path in overlap.paths] == shared


def test_every_kind_is_listed_and_declare_warns_across_worktrees(empty, home, tmp_path_factory):
    start_team(empty, home)
    committed = {"ticket": "C-1", "write": ["README.md"]}
    empty.commit({"review/sessions/c.json": committed, "review/sessions/bad.json": "{"})
    assert "WARNING" not in declare(empty, "S-1", "shop/cart.py", "--branch", "agent/s-1")
    other = Scratch(tmp_path_factory.mktemp("linked") / "other")
    empty.git("worktree", "add", "-q", "-b", "other", other.root)
    said = declare(other, "W-1", "shop/", "--sets", "review/sessions/w.json")
    assert "S-1 may also write shop/cart.py (signed: agent/s-1)" in said and "C-1" not in said
    assert f"W-1 may also write shop/new.py (sealed: {other.root})" in declare(
        empty, "S-2", "shop/new.py", "--branch", "agent/s-2"
    )
    assert listed(empty) == {
        "C-1": ("committed", []),
        "S-1": ("signed", ["W-1"]),
        "S-2": ("signed", ["W-1"]),
        "W-1": ("sealed", ["S-1", "S-2"]),
    }
    assert "Not listed: review/sessions/bad.json" in empty.run("tickets").err

    assert empty.run("tickets", "--retire", "W-1").code == 2 and load_seal(other.root)
    other.write({"stray.py": ""})
    assert "it leaks stray.py" in empty.run("tickets", "--retire", "W-1", "--yes").err
    other.write({"stray.py": None})
    for name in ("W-1", "C-1"):
        assert empty.run("tickets", "--retire", name, "--yes").out == "RETIRED\n"
    assert listed(other) == {"S-1": ("signed", []), "S-2": ("signed", [])}
    assert load_seal(other.root) is None and empty.git("status", "--porcelain") == ""


def test_a_signed_ticket_that_authorises_nothing_is_not_open(empty, home):
    lead = start_team(empty, home)
    files = {
        "old": ticket_file(empty, lead, ticket="OLD", expires=LONG_AGO),
        "forged": ticket_file(empty, make_key(home / "elsewhere"), ticket="FORGED"),
    }
    for branch, file in files.items():
        empty.git("switch", "-qc", branch, "main")
        empty.commit({file.path: file.data})
    empty.git("switch", "-q", "main")
    done = open_ticket(empty, ticket="DONE")
    empty.commit({"shop/cart.py": FIX})
    empty.sh(f"git switch -q main && git merge -q --squash fix && git commit -qm Done && git rm -q {done.path}")
    empty.commit()
    assert "WARNING" not in declare(empty, "NEW", "shop/cart.py")
    states = {"NEW": "sealed", "DONE": "spent", "OLD": "expired", "FORGED": "invalid"}
    assert listed(empty) == {name: (state, []) for name, state in states.items()}


def test_a_committed_ticket_is_listed_once_while_sealed_and_then_as_closed(empty, home):
    start_team(empty, home)
    empty.commit({"review/session_sets.json": {"ticket": "C-1", "write": ["shop/cart.py"]}})
    assert "WARNING" not in empty.run("declare", "--yes").err
    assert empty.run("tickets").out.count("C-1") == 1
    empty.run("close")
    assert listed(empty) == {"C-1": ("closed", [])}
