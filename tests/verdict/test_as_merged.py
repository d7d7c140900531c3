"""A branch is judged as it would merge: the agent chooses where it forks."""

import json
import os
import shutil

import pytest

from boundtui.errors import BoundError
from boundtui.repo.objects import blob_id
from boundtui.session.in_bounds import in_bounds_branch
from boundtui.session.restore import plan_restore, restore
from tests.repos import FILES, FIX, SETS, SETS_FILE, TEST, Scratch
from tests.tui.screens.review.driving import reviewing

WIDE = SETS | {"read": ["docs/"], "write": ["shop/"], "max_write_files": 20}
CHECKS = "shop/lib/checks.py"
BODY = "".join(f"LIMIT_{number} = {number}\n" for number in range(20))
EDIT = f"sed -i 's/_0 = 0/_0 = 9/' {CHECKS}"
INTO_TESTS = f"git mv {CHECKS} tests/test_limits.py"
FOLDER_INTO_TESTS = "git mv shop/lib tests/lib"


def diverge(scratch, on_main, on_agent, *, sets=WIDE, commit=True):
    scratch.commit(FILES | {SETS_FILE: sets, CHECKS: BODY, "docs/a.md": "a\n"})
    scratch.git("branch", "agent")
    scratch.sh(f"{on_main}; git add -A; git commit -qm main; git checkout -q agent; {on_agent}")
    if commit:
        scratch.commit()
    return scratch


def reasons(review):
    return {leak.path: leak.reason for leak in review.leaks}


CARRIED = {
    "edit": (INTO_TESTS, EDIT, CHECKS, "change tests/test_limits.py, which is frozen"),
    "edited too": (f"echo x >> {CHECKS}; {INTO_TESTS}", EDIT, CHECKS, "change tests/test_limits.py"),
    "read": (f"git mv {CHECKS} docs/c.py", EDIT, CHECKS, "docs/c.py, which is read only"),
    "no set": (f"git mv {CHECKS} c.py", EDIT, CHECKS, "c.py, which is in no set"),
    "secret": (f"git mv {CHECKS} shop/id_rsa", EDIT, CHECKS, "shop/id_rsa, which is a secret"),
    "scoring": (f"git mv {CHECKS} shop/test_limits.py", EDIT, CHECKS, "which is a scoring test there"),
    "mode": (INTO_TESTS, f"chmod +x {CHECKS}", CHECKS, "change tests/test_limits.py"),
    "deletion": (INTO_TESTS, f"rm {CHECKS}", CHECKS, "conflict in tests/test_limits.py"),
    "conflict": (f"sed -i 1s/0$/7/ {CHECKS}; {INTO_TESTS}", EDIT, CHECKS, "conflict in tests/test_limits.py"),
    "new file": (FOLDER_INTO_TESTS, "echo x > shop/lib/new.py", "shop/lib/new.py", "tests/lib/new.py"),
    "now a link": (
        "git rm -qr shop/lib; ln -s ../tests shop/lib; git mv shop store; ln -s store shop",
        "mkdir shop/new; echo x > shop/new/a.py",
        "shop/new/a.py",
        "would",
    ),
    "link's target": (
        "ln -sf ../tests/test_cart.py shop/pricing.py",
        "ln -s pricing.py shop/l",
        "shop/l",
        "a link out",
    ),
}


@pytest.mark.parametrize("state", ["head", "committed", "uncommitted"])
@pytest.mark.parametrize(("on_main", "on_agent", "path", "words"), CARRIED.values(), ids=CARRIED)
def test_what_the_merge_carries_out_of_the_write_set_is_a_leak(empty, on_main, on_agent, path, words, state):
    diverge(empty, on_main, f"{on_agent}; echo x >> shop/cart.py" if "link" not in words else on_agent, commit=False)
    if state != "uncommitted":
        empty.commit()
    review = empty.review(base="main", head="agent" if state == "head" else None)
    assert review.verdict == "D_LEAK"
    assert words in reasons(review)[path]
    assert "main has moved on" in reasons(review)[path]
    assert "git mv shop store" in on_main or list(reasons(review)) == [path]


@pytest.mark.parametrize(
    ("on_main", "on_agent"),
    [
        (INTO_TESTS, "echo x >> shop/cart.py"),
        (f"git mv {CHECKS} shop/limits.py; echo x >> tests/test_cart.py", EDIT),
        ("git mv shop/lib shop/core", "echo x > shop/lib/new.py"),
        (f"{EDIT}; {INTO_TESTS}", EDIT),
        (f"cp {CHECKS} tests/test_limits.py", EDIT),
        (f"git rm -q {CHECKS}", EDIT),
        (f"sed -i 1s/0$/7/ {CHECKS}", EDIT),
        (INTO_TESTS, "git merge -q main; echo x >> shop/cart.py"),
    ],
    ids=["other file", "inside", "folder inside", "same edit", "copy", "deleted", "conflict inside", "merged"],
)
def test_the_bases_own_work_is_not_blamed(empty, on_main, on_agent):
    assert diverge(empty, on_main, on_agent).review(base="main").verdict == "D_BOUND_OK"


@pytest.mark.parametrize(
    "on_main", [f"rm {CHECKS}; mkdir {CHECKS}; echo x > {CHECKS}/a", f"ln -sf ../cart.py {CHECKS}"]
)
def test_a_file_that_became_a_folder_or_a_link_is_moved_aside(empty, on_main):
    diverge(empty, on_main, EDIT, sets=WIDE | {"write": ["shop/lib/*.py"]})
    assert f"{CHECKS}~change" in reasons(empty.review(base="main"))[CHECKS]


@pytest.mark.parametrize(
    ("target", "on_agent", "leaks"),
    [
        (CHECKS, EDIT, [CHECKS]),
        ("shop/lib", "echo x > shop/lib/new.py", ["shop/lib/new.py"]),
        (CHECKS, "echo x >> shop/cart.py", []),
    ],
)
def test_what_a_frozen_link_of_the_base_leads_to_is_frozen(empty, target, on_agent, leaks):
    assert diverge(empty, f"ln -s ../{target} tests/data", on_agent).leaks(base="main") == leaks


@pytest.mark.parametrize(("name", "leaks"), [("test_limit", [CHECKS]), ("limit", [])])
def test_a_helper_that_the_base_made_a_test_scores(empty, name, leaks):
    on_main = f"echo 'def {name}(): return LIMIT_0' >> {CHECKS}; git mv {CHECKS} shop/test_utils.py"
    assert diverge(empty, on_main, EDIT).leaks(base="main") == leaks


@pytest.mark.parametrize(("edited", "leaks"), [("shop/tests.py", ["shop/tests.py"]), ("shop/cart.py", [])])
def test_a_helper_that_gained_a_test_in_place_scores(empty, edited, leaks):
    empty.commit({"shop/tests.py": f"{BODY}def limit(): return LIMIT_0\n"})
    diverge(empty, "echo 'def test_limit(): assert limit()' >> shop/tests.py", f"sed -i '1i X = 1' {edited}")
    assert empty.leaks(base="main") == leaks


def test_renaming_a_folder_would_move_what_the_base_added_to_it(empty):
    sets = WIDE | {"write": ["shop/**/*.py"]}
    diverge(empty, "echo x > shop/lib/data.csv", "git mv shop/lib shop/core; echo x >> shop/cart.py", sets=sets)
    leaks = reasons(empty.review(base="main"))
    assert "shop/cart.py" not in leaks
    assert "delete shop/lib/data.csv" in " ".join(leaks.values())


@pytest.mark.parametrize(("name", "verdict"), [("test_mine", "D_BOUND_OK"), ("test_theirs", "D_LEAK")])
def test_a_new_test_must_not_shadow_one_that_the_base_gained(empty, name, verdict):
    empty.write({"../main.py": f"def test_theirs():\n    assert 1 + 1 == 2\n\n\n{TEST}"})
    empty.write({"../agent.py": f"{TEST}\n\ndef {name}():\n    assert total() > 0\n"})
    sets = WIDE | {"new_tests": ["tests/"]}
    diverge(empty, "cp ../main.py tests/test_cart.py", "cp ../agent.py tests/test_cart.py", sets=sets)
    assert empty.review(base="main").verdict == verdict


@pytest.mark.parametrize("commit", [True, False])
@pytest.mark.parametrize(("theirs", "leaks"), [("test_tax.py", ["tests/test_tax.py"]), ("test_fee.py", [])])
def test_a_new_test_file_must_not_shadow_one_that_the_base_gained(empty, theirs, leaks, commit):
    add = "echo 'def test_rate(): assert 1' >"
    on_main = f"mkdir tests/unit; {add} tests/unit/{theirs}"
    diverge(empty, on_main, f"{add} tests/test_tax.py", sets=WIDE | {"new_tests": ["tests/"]}, commit=commit)
    assert empty.leaks(base="main") == leaks


@pytest.mark.parametrize(("also", "remedy"), [("true", "Next: Rebase"), ("echo x >> docs/a.md", "Next: The session")])
def test_the_remedy_is_a_rebase_when_only_the_merge_leaks(empty, also, remedy):
    assert remedy in diverge(empty, INTO_TESTS, f"{EDIT}; {also}").run("check", "--base", "main").err


@pytest.mark.parametrize("hide", ["git commit -qam x; git checkout -q HEAD^ -- .", "git add -A; git restore -s HEAD ."])
def test_a_version_that_is_only_in_head_or_the_index_is_merged_too(empty, hide):
    diverge(empty, INTO_TESTS, f"{EDIT}; {hide}", commit=False)
    assert empty.leaks(base="main") == [CHECKS]


def test_outside_sets_and_every_report(empty, tmp_path):
    diverge(empty, INTO_TESTS, EDIT)
    (tmp_path / "sets.json").write_text(json.dumps(WIDE))
    for format in ("json", "markdown", "sarif", "github"):
        ran = empty.run("check", "--base", "main", "--sets", tmp_path / "sets.json", "--format", format)
        assert (ran.code, "limits.py" in ran.out) == (1, True)


def test_the_repository_neither_steers_the_merge_nor_gains_an_object(empty, monkeypatch):
    diverge(empty, f"echo x >> {CHECKS}; {FOLDER_INTO_TESTS}", EDIT, commit=False)
    empty.write({".git/info/attributes": "* merge=spy\n", "shop/lib/.gitattributes": "* merge=spy\n"})
    empty.git("config", "--global", "merge.spy.driver", f"touch {empty.root}/ran")
    empty.git("config", "--global", "merge.renames", "false")
    empty.git("config", "merge.directoryRenames", "false")
    before = sorted((empty.root / ".git").rglob("*"))
    assert empty.leaks(base="main") == ["shop/lib/.gitattributes", CHECKS]
    assert sorted((empty.root / ".git").rglob("*")) == before
    assert not (empty.root / "ran").exists()


def git_that(script, tmp_path, monkeypatch):
    """Put a git first on PATH that runs `script` before a merge."""
    wrapper = tmp_path / "bin" / "git"
    wrapper.parent.mkdir()
    real = shutil.which("git")
    wrapper.write_text(f'#!/bin/sh\nGIT={real}\ncase "$*" in *merge-tree*) {script};; esac\nexec {real} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", f"{wrapper.parent}{os.pathsep}{os.environ['PATH']}")


def test_an_untracked_secret_and_its_copy_enter_no_object_store(empty, tmp_path, monkeypatch):
    secret = "TOKEN=4f9a1c0b7e2d4f9a1c0b7e2d\n"
    diverge(empty, FOLDER_INTO_TESTS, "true", commit=False)
    empty.write({"shop/id_rsa": secret, "shop/lib/copy.py": secret})
    git_that(f"$GIT cat-file --batch-all-objects --batch-check > {tmp_path}/objects", tmp_path, monkeypatch)
    assert empty.leaks(base="main") == ["shop/id_rsa", "shop/lib/copy.py"]
    assert blob_id(empty.repo, secret.encode()) not in (tmp_path / "objects").read_text()


def test_an_old_git_gives_no_verdict_only_where_the_merge_could_matter(empty, tmp_path, monkeypatch):
    diverge(empty, f"{INTO_TESTS}; echo y >> shop/cart.py", "echo x >> shop/cart.py; echo x > shop/new.py")
    git_that("echo 'usage: git merge-tree <base-tree> <branch1> <branch2>' >&2; exit 129", tmp_path, monkeypatch)
    assert empty.review(base="main").verdict == "D_BOUND_OK"
    empty.sh(EDIT)
    with pytest.raises(BoundError, match=r"Install git 2\.38 or newer, or rebase"):
        empty.review(base="main")


def test_restore_and_the_in_bounds_branch_take_out_the_edit_that_would_be_carried(empty):
    diverge(empty, INTO_TESTS, EDIT, commit=False)
    empty.write({"shop/cart.py": FIX})
    review = empty.review(base="main")
    assert empty.review(base="main", head=in_bounds_branch(review)).verdict == "D_BOUND_OK"
    restore(plan_restore(review, review.leaks))
    assert (empty.read(CHECKS), empty.read("shop/cart.py")) == (BODY, FIX)
    assert empty.review(base="main").verdict == "D_BOUND_OK"


@pytest.mark.parametrize("on_agent", [EDIT, f"rm {CHECKS}", f"mv {CHECKS} shop/moved.py"])
async def test_the_screen_shows_the_leak_and_restores_it(empty, on_agent):
    diverge(empty, INTO_TESTS, on_agent, commit=False)
    async with reviewing(empty, base="main") as ui:
        assert "ONCE MERGED" in ui.text
        await ui.press("X", "y")
    assert (ui.app.failure, empty.read(CHECKS)) == (None, BODY)


@pytest.mark.parametrize("flag", ["--depth=2", "--filter=blob:none"])
def test_in_a_clone_that_holds_only_part(empty, tmp_path, flag):
    empty.commit({"README.md": "older"})
    diverge(empty, f"echo x >> {CHECKS}; {INTO_TESTS}", EDIT).git("config", "uploadpack.allowFilter", "true")
    empty.git("clone", "-q", flag, "--no-single-branch", empty.root.as_uri(), tmp_path / "clone")
    ran = Scratch(tmp_path / "clone").run("check", "--base", "origin/main")
    assert ran.out == "D_LEAK\n" if "depth" in flag else "partial clone" in ran.err


@pytest.mark.parametrize(
    "on_main",
    [
        f"git rm -q {SETS_FILE}",
        f"git mv {SETS_FILE} review/done.json",
        f"git mv {SETS_FILE} review/done.json; ln -s done.json {SETS_FILE}",
        "git mv review old; ln -s old review",
        f"git mv {SETS_FILE} a; mkdir {SETS_FILE}; git mv a {SETS_FILE}/a",
    ],
)
def test_sets_that_the_base_has_withdrawn_authorise_nothing(empty, on_main):
    review = diverge(empty, on_main, EDIT).review(base="main")
    assert (review.verdict, "has since deleted it" in review.summary) == ("A_DECLARE_SETS", True)


def test_only_open_tickets_are_offered(shop):
    shop.commit({SETS_FILE: None, "review/sessions/done.json": SETS, "review/sessions/open.json": SETS})
    shop.git("branch", "agent")
    shop.commit({"review/sessions/done.json": None})
    flags = ("check", "--base", "main", "--head", "agent")
    ran = shop.run(*flags)
    assert ("open.json" in ran.err, "done.json" in ran.err) == (True, False)
    assert shop.run(*flags, "--sets", "review/sessions/done.json").out == "A_DECLARE_SETS\n"
    assert shop.run(*flags, "--sets", "review/sessions/open.json").out == "D_BOUND_OK\n"
