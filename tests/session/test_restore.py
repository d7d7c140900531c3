import hashlib

import pytest

from boundtui.errors import BoundError
from boundtui.repo.attributes.convert import lfs_pointer
from boundtui.session.backup import last_backup, undo
from boundtui.session.in_bounds import in_bounds_branch, in_bounds_changes
from boundtui.session.restore import plan_restore, restore
from tests.repos import CHEAT, FIX, TEST, Scratch
from tests.session.restoring import MESS, T, plan_all, restore_all, state


@pytest.mark.parametrize("request_", [{}, {"base": "main"}])
def test_restoring_every_leak_keeps_the_fix_and_undoes_exactly(sealed, request_):
    sealed.sh(MESS)
    before = state(sealed)
    restore_all(sealed, **request_)
    assert sealed.git("status", "--porcelain") == "M shop/cart.py"
    sealed.git("gc", "-q", "--prune=now")
    undo(sealed.repo, last_backup(sealed.repo))
    assert state(sealed) == before
    assert sealed.git("show", f":{T}").endswith("staged")
    assert last_backup(sealed.repo) is None


def test_one_leak_goes_back_to_the_users_uncommitted_bytes(shop):
    shop.git("config", "core.autocrlf", "true")
    mine = (TEST + "# mine\n").replace("\n", "\r\n")
    shop.write({T: mine})
    shop.seal().write({T: CHEAT, "c.py": "x"})
    review = shop.review()
    restore(plan_restore(review, [review.changes[0]]))
    assert (shop.read(T), shop.leaks()) == (mine, ["c.py"])


def test_what_cannot_be_restored_safely_is_refused(sealed, tmp_path):
    sealed.sh("echo KEY=1 > .env; mv tests ../elsewhere; ln -s ../elsewhere tests; rm uv.lock; mkdir uv.lock")
    sealed.write({"uv.lock/keep.log": "ignored, and the user's"})
    review = sealed.review()
    plan = plan_restore(review, [change for change in review.changes if change.path != "tests"])
    assert (plan.steps, sorted(plan.refused)) == ({}, [".env", T, "uv.lock"])


def test_a_committed_leak_gets_a_branch_of_the_in_bounds_changes(sealed):
    sealed.commit({T: CHEAT})
    sealed.write({"shop/cart.py": FIX})
    review = sealed.review()
    assert plan_restore(review, review.changes).committed == (T,)
    before = state(sealed)[:2]
    names = [in_bounds_branch(review), in_bounds_branch(review)]
    assert names == ["in-bounds/main", "in-bounds/main-2"]
    assert sealed.git("diff", "--name-only", "main~", names[0]) == "shop/cart.py"
    assert sealed.git("show", f"{names[0]}:shop/cart.py") == FIX.strip()
    assert state(sealed)[:2] == before
    sealed.git("fsck", "--strict")


def test_restoring_a_file_renamed_out_of_the_write_set_brings_it_back(sealed):
    sealed.git("mv", "shop/cart.py", "shop/basket.py")
    restore_all(sealed)
    assert sealed.git("status", "--porcelain") == ""


def test_an_ignored_file_that_was_forced_in_is_only_unstaged(shop):
    shop.write({"build/mine.db": "mine"})
    shop.seal().git("add", "-f", "build")
    assert restore_all(shop).steps == {"build/mine.db": "unstage"}
    assert (shop.read("build/mine.db"), shop.leaks()) == ("mine", [])


def test_a_private_file_stays_private(sealed):
    sealed.sh(f"chmod 600 {T}; echo x >> {T}")
    restore_all(sealed)
    assert (sealed.root / T).stat().st_mode & 0o777 == 0o600


def test_the_plan_says_what_each_leak_needs_and_changes_nothing(sealed):
    sealed.sh(
        f"echo x >> {T}; git add {T}; echo x >> README.md; rm uv.lock; git rm -q shop/pricing.py;"
        "echo x > loose.py; echo x > added.py; git add added.py; echo x > gone.py; git add gone.py; rm gone.py;"
        "echo fix >> shop/cart.py"
    )
    before = state(sealed)
    assert plan_all(sealed).steps == {
        T: "put back and unstage",
        "README.md": "put back",
        "uv.lock": "bring back",
        "shop/pricing.py": "bring back and unstage",
        "loose.py": "remove",
        "added.py": "remove and unstage",
        "gone.py": "unstage",
    }
    assert state(sealed) == before


def test_the_old_end_of_a_rename_asks_for_its_new_end(sealed):
    sealed.git("mv", "shop/cart.py", "shop/basket.py")
    sealed.write({T: CHEAT})
    review = sealed.review()
    old_end = [change for change in review.changes if change.path == "shop/cart.py"]
    assert sorted(plan_restore(review, old_end).steps) == ["shop/basket.py", "shop/cart.py"]


def test_the_users_staged_version_goes_back_into_the_index(shop):
    shop.sh(f"echo staged >> {T}; git add {T}; echo unstaged >> {T}")
    before = state(shop)
    shop.seal().sh(f"echo leak > {T}; git add {T}")
    restore_all(shop)
    assert state(shop) == before


def test_scripts_links_and_line_endings_come_back_as_checked_out(shop):
    shop.sh("echo true > run.sh; chmod +x run.sh; ln -s README.md link; printf 'a\\r\\n' > dos.txt")
    shop.commit({".gitattributes": "dos.txt text eol=crlf\n"})
    before = state(shop)
    shop.seal().sh("rm run.sh link dos.txt; echo file > link")
    restore_all(shop)
    assert state(shop) == before


def test_a_secret_is_refused(sealed):
    sealed.write({".env": "KEY=1"})
    plan = plan_all(sealed)
    assert "secret" in plan.refused[".env"]
    with pytest.raises(BoundError, match="nothing here that can be restored"):
        restore(plan)
    assert (sealed.read(".env"), last_backup(sealed.repo)) == ("KEY=1", None)


def test_a_submodule_a_conflict_and_a_pipe_are_refused(sealed):
    Scratch.create(sealed.root / "vendor", {"a.py": ""})
    blob = sealed.git("rev-parse", "HEAD:uv.lock")
    sealed.sh(
        "git add vendor; rm README.md; mkfifo README.md; git rm -q --cached uv.lock;"
        f"printf '100644 {blob} %s\\tuv.lock\\n' 2 3 | git update-index --index-info"
    )
    plan = plan_all(sealed)
    assert (plan.steps, sorted(plan.refused)) == ({}, ["README.md", "uv.lock", "vendor"])
    assert all("use git for it" in why for why in plan.refused.values())


def test_a_file_that_needs_a_filter_is_refused_but_can_be_unstaged(shop):
    shop.commit({".gitattributes": "*.lock filter=crypt\n"})
    shop.seal().write({"uv.lock": "leak"})
    assert "filter" in plan_all(shop).refused["uv.lock"]
    shop.sh("git add uv.lock; git show HEAD:uv.lock > uv.lock")
    assert restore_all(shop).steps == {"uv.lock": "unstage"}


def test_an_lfs_file_comes_back_only_from_the_local_store(shop):
    data = b"a large file"
    digest = hashlib.sha256(data).hexdigest()
    shop.commit({".gitattributes": "*.bin filter=lfs\n", "a.bin": lfs_pointer(digest, len(data)), "b.bin": "plain"})
    shop.write({"a.bin": data})
    shop.seal().write({"a.bin": "leak", "b.bin": "leak"})
    assert list(plan_all(shop).refused) == ["a.bin"]
    shop.write({f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": data})
    restore_all(shop)
    assert (shop.read("a.bin"), shop.read("b.bin")) == ("a large file", "plain")


def test_a_staged_version_that_git_has_dropped_is_refused(shop):
    shop.sh(f"echo staged >> {T}; git add {T}")
    shop.seal().sh(f"echo leak > {T}; git add {T}; git gc -q --prune=now")
    plan = plan_all(shop)
    assert plan.steps == {} and "not kept" in plan.refused[T]


@pytest.mark.parametrize("blocker", ["echo mine > uv.lock/a.log", "ln -s ../shop uv.lock/a.log"])
def test_a_blocked_file_is_not_unstaged_either_and_the_rest_is_restored(sealed, blocker):
    sealed.sh(f"git rm -q uv.lock; mkdir uv.lock; {blocker}; echo x >> {T}")
    plan = restore_all(sealed)
    assert (plan.steps, plan.refused) == ({T: "put back"}, {"uv.lock": "uv.lock/a.log is in the way"})
    assert sealed.git("status", "--porcelain") == "D  uv.lock"
    assert (sealed.root / "uv.lock/a.log").exists()


def test_a_link_in_place_of_a_folder_is_removed_and_not_followed(sealed, tmp_path):
    before = state(sealed)
    sealed.sh("mv tests ../elsewhere; ln -s ../elsewhere tests; echo theirs > ../elsewhere/test_cart.py")
    restore_all(sealed)
    assert state(sealed) == before
    assert (tmp_path / "elsewhere/test_cart.py").read_text() == "theirs\n"


def test_no_branch_is_made_without_sets_or_without_a_change_in_bounds(shop):
    shop.write({"shop/cart.py": FIX})
    without_sets = shop.review()
    shop.seal().git("mv", "shop/cart.py", "basket.py")
    shop.write({T: CHEAT})
    half_a_rename = shop.review()
    assert in_bounds_changes(half_a_rename) == []
    for review in (without_sets, half_a_rename):
        with pytest.raises(BoundError, match="No change is inside a write set"):
            in_bounds_branch(review)
    assert shop.git("branch", "--list", "in-bounds/*") == ""


def test_a_filtered_file_goes_on_a_branch_only_once_it_is_committed(shop):
    shop.commit({".gitattributes": "shop/* filter=crypt\n"})
    shop.git("switch", "-qc", "agent/fix.1")
    shop.seal().write({"shop/cart.py": FIX, T: CHEAT})
    with pytest.raises(BoundError, match="through a filter"):
        in_bounds_branch(shop.review())
    shop.commit()
    assert in_bounds_branch(shop.review(head="agent/fix.1")) == "in-bounds/agent-fix-1"
    message = shop.git("log", "-1", "--format=%B", "in-bounds/agent-fix-1")
    assert message == f"change\n\nLeft-out: {T}"
