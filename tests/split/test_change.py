import json
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundtui.errors import BoundError
from boundtui.split.change import finished_change
from boundtui.verdict.request import Request
from tests.codebases import layered
from tests.repos import SETS_FILE, Scratch

SETS = {"ticket": "CART-150", "write": ["*.py", "!tests/", "data"], "frozen": ["tests/"], "companions": ["CHANGES.md"]}
OLD = "".join(f"def old{n}(): ...\n" for n in range(9))


@pytest.fixture
def work(empty):
    """On a branch, with nothing changed yet."""
    files = {"a_old.py": OLD, "gone.py": "", "z.py": "import gone, a_old\n", "tests/test_z.py": "", "README.md": ""}
    empty.commit(files | {SETS_FILE: SETS})
    empty.git("switch", "-qc", "agent/big")
    return empty


def code(files=19):
    return {path: text for path, text in layered(files).items() if not path.startswith("tests/")}


def split(scratch, *flags):
    ran = scratch.run("split", "--base", "main", "--format", "json", *flags)
    assert ran.code == 0, ran.err
    return json.loads(ran.out)["parts"]


def state(scratch):
    index = (scratch.root / ".git/index").read_bytes()
    return (
        index,
        scratch.git("rev-parse", "HEAD"),
        scratch.git("branch", "--show-current"),
        scratch.git("ls-files", "-om"),
    )


def assert_stacked(scratch, parts, tree):
    parent = scratch.git("rev-parse", "main")
    for part in parts:
        assert scratch.git("rev-parse", f"{part['branch']}^") == parent
        changed = scratch.git("diff", "--name-only", "--no-renames", "-z", parent, part["branch"])
        assert sorted(changed.split("\0")[:-1]) == part["write"]
        parent = scratch.git("rev-parse", part["branch"])
    assert scratch.git("rev-parse", f"{parent}^{{tree}}") == tree


def test_stacked_branches_each_import_and_end_at_the_original(work, tmp_path):
    work.commit(
        code() | {"gone.py": None, "a_old.py": None, "kept.py": OLD, "z.py": "import kept\n", "CHANGES.md": "x"}
    )
    before = state(work)
    parts = split(work, "--yes")
    assert state(work) == before
    assert_stacked(work, parts, work.git("rev-parse", "HEAD^{tree}"))
    assert len(parts) == 3
    assert any({"a_old.py", "kept.py"} <= set(part["write"]) for part in parts)
    for number, part in enumerate(parts):
        copy = tmp_path / f"part{number}"
        work.git("worktree", "add", "-q", "--detach", copy, part["branch"])
        modules = [".".join(path.relative_to(copy).with_suffix("").parts) for path in copy.rglob("*.py")]
        subprocess.run([sys.executable, "-Sc", f"import {', '.join(modules)}"], cwd=copy, check=True)


def test_a_clone_that_lacks_other_files_content_can_still_be_split(work):
    work.commit(code())
    blob = work.git("rev-parse", "HEAD:a_old.py")
    (work.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    last = split(work, "--head", "HEAD", "--yes")[-1]["branch"]
    assert work.git("rev-parse", f"{last}^{{tree}}") == work.git("rev-parse", "HEAD^{tree}")


def test_each_branch_can_be_verified(empty):
    empty.commit({"tests/test_a.py": "", SETS_FILE: SETS | {"checks": {"last": "test -f api/m18.py"}}})
    empty.write(code())
    assert "Add --verify" in empty.run("split", "--base", "main").err
    ran = empty.run("split", "--base", "main", "--yes", "--verify", "--format", "json")
    assert (ran.code, [part["green"] for part in json.loads(ran.out)["parts"]]) == (1, [False, False, True])
    assert ran.err.count("last on base: test") == 1


def test_the_suggested_verify_command_keeps_the_base_and_the_sets(empty):
    ticket = "review/sessions/my ticket.json"
    empty.commit({"tests/test_a.py": "", ticket: SETS | {"checks": {"any": "true"}}})
    empty.write(code())
    ran = empty.run("split", "--base", "main", "--sets", ticket, "--yes")
    assert f"boundtui verify --base main --sets '{ticket}' --head BRANCH" in ran.out + ran.err


def test_without_yes_not_even_an_object_is_written(work):
    work.write(code())
    before = work.git("count-objects"), work.git("for-each-ref"), state(work)
    assert all("branch" not in part for part in split(work))
    assert (work.git("count-objects"), work.git("for-each-ref"), state(work)) == before


def test_uncommitted_work_is_split_as_the_files_are(work):
    work.commit(code(9) | {"z.py": "undone on disk\n"})
    work.write({"new.py": "import shop.m00\n", "shop/m00.py": "edited\n", "api/m08.py": None, "gone.py": None})
    work.sh("git show main:z.py > z.py; chmod +x new.py; ln -s new.py link.py")
    before = state(work)
    parts = split(work, "--yes")
    assert state(work) == before
    work.git("add", "-A")
    assert_stacked(work, parts, work.git("write-tree"))


def test_leaks_come_last_and_are_still_leaks(work):
    work.commit(code(9) | {"tests/test_z.py": "assert True\n", "README.md": "x", "a_old.py": None, "tests/old.py": OLD})
    *clean, leaks = split(work, "--yes", "--max", 3)
    assert (leaks["name"], leaks["leak"]) == ("leaks", True)
    assert leaks["write"] == ["README.md", "a_old.py", "tests/old.py", "tests/test_z.py"]
    assert "LEAK" in work.git("log", "-1", "--format=%s", leaks["branch"])
    assert work.leaks(base="main", head=clean[-1]["branch"]) == []
    assert work.run("check", "--base", "main", "--head", leaks["branch"]).out == "D_LEAK\n"
    for earlier, part in zip([{"branch": "main"}, *clean], clean, strict=False):
        assert work.leaks(base=earlier["branch"], head=part["branch"]) == []


def test_sets_that_were_only_sealed_still_set_leaks_apart(empty):
    empty.commit({"a.py": "", "tests/test_a.py": ""})
    empty.run("declare", "--write", "a.py", "--frozen", "tests/", "--yes")
    empty.write({"a.py": "x", "tests/test_a.py": "y"})
    assert [part["write"] for part in split(empty) if part["leak"]] == [["tests/test_a.py"]]


def test_with_no_sets_it_splits_and_says_that_leaks_are_unknown(empty):
    empty.commit({"README.md": ""})
    empty.write(code())
    ran = empty.run("split", "--base", "main", "--max", 10)
    assert "2 parts" in ran.out and "leaks cannot be told" in ran.err


def test_with_no_ticket_the_teams_cap_and_frozen_files_still_hold(empty):
    empty.commit({"tests/test_a.py": "", "review/team_sets.json": {"frozen": ["tests/"], "max_write_files": 5}})
    empty.write(code() | {"tests/test_a.py": "y"})
    ran = empty.run("split", "--base", "main")
    assert "cap 5" in ran.out
    assert "LEAK: tests/test_a.py" in ran.err and "only what the team sets freeze" in ran.err


def test_max_cannot_raise_a_declared_cap(work):
    work.commit(code())
    assert max(len(part["write"]) for part in split(work, "--max", 50)) <= 8


def test_an_earlier_split_is_never_moved(work):
    work.commit(code())
    first = split(work, "--yes")
    second = split(work, "--yes", "--max", 5)
    assert {part["branch"].rpartition("/")[0] for part in second} == {"split/CART-150-2"}
    assert [work.git("rev-parse", part["branch"]) for part in first] == [part["commit"] for part in first]


def test_the_branches_all_appear_or_none_does(work):
    work.commit(code())
    work.write({".git/refs/heads/split/CART-150/3-api.lock": ""})
    ran = work.run("split", "--base", "main", "--yes")
    assert (ran.code, ran.out) == (2, "") and "No branch was made" in ran.err
    assert work.git("branch", "--list", "split/*") == ""


@pytest.mark.parametrize("flags", [{}, {"head": "HEAD"}])
def test_a_stack_that_does_not_end_at_the_original_is_refused(work, flags):
    work.commit(code())
    change = finished_change(work.repo, Request(base="main", **flags))
    plan = change.propose()
    with pytest.raises(BoundError, match="would differ from the original in api/"):
        change.make_branches(replace(plan, parts=plan.parts[:-1]))
    assert work.git("branch", "--list", "split/*") == ""


@pytest.mark.parametrize("files", [{".env": "KEY=1"}, {".env": "KEY=1", "copy.py": "KEY=1"}])
def test_an_uncommitted_secret_never_reaches_the_objects(work, files):
    work.write(code() | files)
    objects = work.git("count-objects")
    ran = work.run("split", "--base", "main", "--yes")
    assert ran.code == 2 and "is secret" in ran.err
    assert work.git("count-objects") == objects


def test_a_file_that_needs_a_filter_is_not_stored_in_the_clear(empty):
    empty.commit({".gitattributes": "*.yaml filter=crypt\n"})
    empty.write({"prod.yaml": "plain"})
    assert "needs a git filter" in empty.run("split", "--base", "main", "--yes").err


def test_a_file_edited_after_the_proposal_is_noticed(work):
    work.write(code())
    change = finished_change(work.repo, Request(base="main"))
    plan = change.propose()
    work.write({"api/m18.py": "later"})
    with pytest.raises(BoundError, match="changed since the proposal"):
        change.make_branches(plan)


def test_a_file_that_replaces_a_leaked_deletion_goes_with_it(work):
    work.write({"README.md": None})
    work.commit({"README.md/new.py": "x", "z.py": ""})
    assert [part["write"] for part in split(work, "--yes")] == [["z.py"], ["README.md", "README.md/new.py"]]


_NAMES = ["a", "a/b.py", "a/c.py", "d.py", "d.py/e", "f [x].py", "g\n.py", "h.md"]
_TREES = st.dictionaries(st.sampled_from(_NAMES), st.sampled_from(["", "import d", "import a.b", OLD, OLD + "#"]))


@settings(max_examples=12)
@given(before=_TREES, after=_TREES, cap=st.integers(2, 3))
def test_any_change_stacks_up_to_its_own_tree(tmp_path_factory, before, after, cap):
    def possible(files):
        return {path: text for path, text in files.items() if path.rpartition("/")[0] not in files}

    scratch = Scratch.create(tmp_path_factory.mktemp("repo"), possible(before) | {"first": ""})
    scratch.sh("git switch -qc work; git rm -qr .")
    scratch.commit(possible(after))
    assert_stacked(scratch, split(scratch, "--yes", "--max", cap), scratch.git("rev-parse", "HEAD^{tree}"))


def test_the_printed_commands_push_the_stack_and_base_each_pull_request_on_the_last(work, tmp_path_factory):
    remote = tmp_path_factory.mktemp("remote")
    work.git("init", "-q", "--bare", remote)
    work.git("remote", "add", "up", remote)
    work.git("push", "-q", "up", "main")
    work.commit(code(10))
    ran = work.run("split", "--base", "up/main", "--yes", "--format", "json")
    first, second = (part["branch"] for part in json.loads(ran.out)["parts"])
    push, *pulls = (line.strip() for line in ran.err.splitlines()[-3:])
    assert pulls == [
        f"gh pr create --base main --head {first} --fill",
        f"gh pr create --base {first} --head {second} --fill",
    ]
    work.sh(push)
    assert work.git("rev-parse", f"up/{second}") == work.git("rev-parse", second)
