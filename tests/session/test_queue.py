import json
from types import SimpleNamespace

import pytest

from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch
from boundtui.session.queue.rows import QueueRow
from boundtui.session.queue.tickets import ticket_named_like
from boundtui.session.reviewing.editing import decide
from tests.repos import CHEAT, FIX, SETS, SETS_FILE


def branch(scratch, name, *commits):
    scratch.git("switch", "-qc", name, "main")
    for number, files in enumerate(commits):
        scratch.commit(files, f"Step {number} of {name}")
    scratch.git("switch", "-q", "main")


def queue(scratch, *flags):
    ran = scratch.run("review", "--branches", "agent/*", "--format", "json", *flags)
    assert ran.code == 0, ran.err
    return {row["branch"]: row for row in json.loads(ran.out)["branches"]}


def test_branches_sort_worst_first_and_one_in_trouble_stops_nothing(shop):
    branch(shop, "agent/fine", {"shop/cart.py": FIX})
    branch(shop, "agent/stray", {"a": "x"})
    branch(shop, "agent/cheat", {"tests/test_cart.py": CHEAT})
    shop.sh("git checkout -q --orphan agent/lost; git commit -qm x; git checkout -q main")
    shop.git("update-ref", "refs/remotes/origin/agent/fine", "agent/fine")
    shop.git("update-ref", "refs/remotes/origin/agent/remote", "agent/fine")
    shop.seal(write=["a"])  # a session in this worktree is no branch's
    rows = queue(shop)
    assert [(name, row["verdict"]) for name, row in rows.items()] == [
        ("agent/cheat", "D_LEAK"),
        ("agent/stray", "D_LEAK"),
        ("agent/lost", None),
        ("agent/fine", "D_BOUND_OK"),
        ("origin/agent/remote", "D_BOUND_OK"),
    ]
    assert "no merge base" in rows["agent/lost"]["error"]


def test_a_decision_shows_until_the_branch_moves_and_alters_no_verdict(shop):
    branch(shop, "agent/x", {"README.md": "more\n"}, {"a": "1\n2\n"})
    decide(shop.review(base="main", head="agent/x"), "approved")
    row = queue(shop)["agent/x"]
    expected = {"ticket": "CART-142", "verdict": "D_LEAK", "state": "open", "decision": "approved", "round": 1}
    assert row.items() >= (expected | {"subject": "Step 0 of agent/x", "added": 3, "removed": 1}).items()
    shop.sh("git switch -q agent/x; echo 3 >> a; git commit -qam more; git switch -q main")
    assert queue(shop)["agent/x"].items() >= {"decision": None, "round": 2}.items()


def test_merged_is_seen_through_a_squash_a_rebase_and_later_edits(shop):
    def text(**edits):
        return "".join(f"{edits.get(f'n{number}', number)}\n" for number in range(20))

    states = {"merge": "merged", "squash": "merged", "edited": "merged", "drifted": "merged", "rebase": "merged"}
    states |= {"clash": "conflicts", "beside": "open", "reverted": "open", "more": "open", "indented": "conflicts"}
    shop.commit({name: text() for name in states})
    for name in states:
        branch(shop, f"agent/{name}", {name: text(n1="ours")}, {f"{name}.new": name})
    shop.commit({"drifted": text(n18="base"), "beside": text(n18="base"), "clash": text(n1="base")})
    shop.commit({"indented": text(n1="  ours"), "indented.new": "indented"})
    shop.sh(
        """git merge -q --no-edit agent/merge; git cherry-pick agent/rebase~2..agent/rebase
        for name in squash edited drifted more reverted; do git merge --squash agent/$name; git commit -qm $name; done
        git revert --no-edit HEAD
        git switch -q agent/more; echo more > more.too; git add .; git commit -qm more; git switch -q main"""
    )
    shop.commit({name: text(n1="later") for name in ("edited", "drifted", "rebase")})
    objects = shop.git("count-objects")
    rows = queue(shop)
    assert {name: rows[f"agent/{name}"]["state"] for name in states} == states
    assert [row["state"] for row in rows.values()][-5:] == ["merged"] * 5
    assert shop.git("count-objects") == objects


def test_a_branch_with_no_known_ticket_has_files_and_findings_but_no_pass(shop):
    shop.commit({SETS_FILE: None, "review/sessions/ONE.json": SETS, "review/sessions/TWO.json": SETS})
    branch(shop, "agent/a-one", {"shop/cart.py": FIX})
    branch(shop, "agent/c-cheat", {"tests/test_cart.py": CHEAT})
    rows = queue(shop)
    assert {(row["ticket"], row["verdict"], row["files"]) for row in rows.values()} == {("", "A_DECLARE_SETS", 1)}
    assert rows["agent/a-one"]["suggested_sets"] == "review/sessions/ONE.json"
    assert next(iter(rows.values()))["findings"]["high"] == 1


def test_low_findings_move_no_branch():
    def rank(*severities):
        findings = tuple(SimpleNamespace(severity=severity) for severity in severities)
        return QueueRow(Branch("refs/heads/x", "", 0, ""), verdict="D_BOUND_OK", findings=findings).rank

    assert rank("high") < rank("medium", "medium") < rank("medium") < rank("low", "low") == rank()


@pytest.mark.parametrize(
    ("name", "ticket"),
    [
        ("agent/cart_142-fix", "CART-142"),
        ("origin/CART142", "CART-142"),
        ("agent/cart-14", "CART-14"),
        ("agent/cart-1420", "cart"),
        ("agent/cart-14-and-cart-142", None),
        ("agent/carts", None),
    ],
)
def test_a_ticket_is_named_like_a_branch_by_whole_words(name, ticket):
    paths = [f"review/sessions/{one}.json" for one in ("cart", "CART-14", "CART-142", "--")]
    assert ticket_named_like(name, paths) == (ticket and f"review/sessions/{ticket}.json")


def test_the_branches_of_one_pass_share_what_git_says_about_the_base(shop, monkeypatch):
    for number in range(4):
        branch(shop, f"agent/{number}", {"shop/cart.py": f"{number}\n"})
    commands = []
    start = Repo.start
    monkeypatch.setattr(Repo, "start", lambda repo, *args, **more: commands.append(args) or start(repo, *args, **more))
    queue(shop)
    assert [command[0] for command in commands].count("config") == 1


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (["--format", "json"], "prints a queue"),
        (["--branches", "*", "--head", "main"], "both say what to review"),
        (["--branches", "*", "--format", "json", "--base", "nowhere"], "Unknown revision"),
    ],
)
def test_a_mistake_in_the_flags_is_told_once(shop, flags, said):
    ran = shop.run("review", *flags)
    assert (ran.code, ran.out) == (2, "") and said in ran.err
