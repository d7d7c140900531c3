"""Which sets, and which change, with no seal."""

import json
import sys

import pytest

from boundtui.errors import BoundError
from tests.repos import CHEAT, FILES, FIX, SETS, SETS_FILE, Scratch

T = "tests/test_cart.py"
WIDE = SETS | {"write": ["shop/"]}


@pytest.fixture
def agent(shop):
    shop.git("checkout", "-qb", "agent")
    shop.commit({"shop/cart.py": FIX})
    return shop


def on_main(scratch, files):
    scratch.git("checkout", "-q", "main")
    scratch.commit(files)
    scratch.git("checkout", "-q", "-")


def test_on_the_default_branch_with_no_seal_there_are_no_sets(shop):
    shop.write({T: CHEAT})
    review = shop.review()
    assert (review.verdict, [change.path for change in review.changes]) == ("A_DECLARE_SETS", [T])


def test_the_default_base_is_the_remotes(agent, tmp_path):
    agent.git("checkout", "-q", "main")
    agent.git("clone", "-q", agent.root, tmp_path / "clone")
    clone = Scratch(tmp_path / "clone")
    assert clone.review().verdict == "A_DECLARE_SETS"
    clone.commit({T: CHEAT})
    clone.git("checkout", "-q", "--detach")
    assert clone.leaks() == [T]


def test_a_tag_cannot_choose_the_base(agent):
    agent.commit({T: CHEAT})
    agent.git("tag", "main")
    agent.git("branch", "origin/main")
    assert agent.leaks() == [T]
    ran = agent.run("check", "--base", "main")
    assert (ran.code, ran.out, "ambiguous" in ran.err) == (2, "", True)


def test_a_graft_cannot_move_the_merge_base(agent):
    cheat = agent.commit({T: CHEAT})
    agent.write({".git/info/grafts": f"{agent.git('rev-parse', 'main')} {cheat}\n{cheat}\n"})
    assert agent.leaks(base="main") == [T]


def test_head_judges_commits_alone_and_what_main_gained_is_not_blamed(agent):
    on_main(agent, {"README.md": "newer"})
    agent.write({T: CHEAT})
    assert [change.path for change in agent.review(base="main", head="agent").changes] == ["shop/cart.py"]


@pytest.mark.parametrize(("older", "newer"), [(SETS, WIDE), (WIDE, SETS)])
def test_when_the_base_has_other_sets_the_change_must_pass_both(shop, older, newer):
    shop.commit({SETS_FILE: older})
    shop.git("checkout", "-qb", "agent")
    shop.commit({"shop/cart.py": FIX})
    on_main(shop, {SETS_FILE: newer})
    assert shop.review().verdict == "D_BOUND_OK"
    shop.write({"shop/pricing.py": "x"})
    assert shop.leaks() == ["shop/pricing.py"]


@pytest.mark.parametrize(("beside", "offered"), [({}, True), ({T: CHEAT}, False)])
def test_sets_that_first_appear_inside_the_range(empty, beside, offered):
    empty.commit(FILES)
    empty.git("checkout", "-qb", "agent")
    added = empty.commit({SETS_FILE: SETS} | beside)
    empty.commit({"shop/cart.py": FIX})
    review = empty.review()
    assert review.verdict == "A_DECLARE_SETS"
    assert added[:12] in review.summary
    assert (f"--base {added[:12]}" in review.next_action) == offered


def test_tickets_side_by_side(shop):
    shop.commit({SETS_FILE: None, "review/sessions/a.json": SETS, "review/sessions/b.json": WIDE})
    shop.git("checkout", "-qb", "b")
    shop.commit({"shop/pricing.py": "x", SETS_FILE: WIDE})
    ran = shop.run("check")
    assert (ran.code, ran.out) == (2, "")
    assert "review/sessions/a.json, review/sessions/b.json" in ran.err
    shop.commit({SETS_FILE: None})
    assert shop.run("check", "--sets", "review/sessions/a.json").out == "D_LEAK\n"
    assert shop.run("-C", "shop", "check", "--sets", "../review/sessions/b.json").out == "D_BOUND_OK\n"
    assert shop.run("check", "-C", "shop", "--sets", "review/sessions/b.json").out == "D_BOUND_OK\n"


def test_sets_outside_are_trusted_but_a_link_to_them_is_not(agent, tmp_path):
    (tmp_path / "wide.json").write_text(json.dumps(WIDE))
    agent.write({"shop/pricing.py": "x"})
    assert agent.review(sets=str(tmp_path / "wide.json")).verdict == "D_BOUND_OK"
    agent.sh(f"ln -sf {tmp_path}/wide.json {SETS_FILE}; ln -s repo ../alias")
    for path in (agent.root / SETS_FILE, tmp_path / "alias" / SETS_FILE):
        assert agent.leaks(sets=str(path)) == [SETS_FILE, "shop/pricing.py"]


def test_crossed_histories_are_refused(agent):
    on_main(agent, {"README.md": "newer"})
    old_main = agent.git("rev-parse", "main")
    agent.sh(f"git checkout -q main; git merge -q agent; git checkout -q agent; git merge -q {old_main}")
    with pytest.raises(BoundError, match="2 merge bases"):
        agent.review(base="main")


def test_a_rewritten_object_is_not_believed(agent):
    def file_of(id):
        return agent.root / ".git/objects" / id[:2] / id[2:]

    honest = agent.git("rev-parse", f"main:{SETS_FILE}")
    agent.write({"../wide.json": WIDE})
    file_of(agent.git("hash-object", "-w", "../wide.json")).replace(file_of(honest))
    with pytest.raises(BoundError, match="does not hold what its id says"):
        agent.review(base="main", head="agent")


def test_a_filter_is_never_run_and_a_note_says_so(shop):
    shop.sh("git config filter.up.clean 'tr a-z A-Z'; echo '*.txt filter=up' > .gitattributes; echo abc > a.txt")
    shop.commit()
    assert "--head HEAD" in " ".join(shop.review(base="main").notes)
    assert shop.review(base="main", head="HEAD").verdict == "D_BOUND_OK"
    shop.sh("echo def > a.txt")
    shop.seal().commit()
    assert shop.review().changes == ()


def test_a_warning_from_git_is_not_an_unknown_revision(agent, monkeypatch):
    agent.git("config", "core.fsyncObjectFiles", "true")
    monkeypatch.setenv("GIT_TRACE2", "1")
    assert agent.review(base="main").verdict == "D_BOUND_OK"


def test_sets_can_come_through_a_pipe(agent):
    agent.write({"shop/pricing.py": "x", "../wide.json": WIDE})
    agent.sh(f'[ "$({sys.executable} -m boundtui check --sets <(cat ../wide.json))" = D_BOUND_OK ]')
    assert agent.review().verdict == "D_LEAK"
