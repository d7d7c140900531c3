import pytest

from boundtui.errors import BoundError
from boundtui.session.reviewing.editing import add_note
from boundtui.session.reviewing.record import Note
from boundtui.session.reviewing.store import load_record
from boundtui.session.sign_off import plan_sign_off, sign_off
from tests.keys import make_key
from tests.repos import SETS_FILE, Scratch
from tests.sign_offs import REASON, TEAM_FILE, TEST_FILE, WORK, add_signer, judged, sign, start_branch


@pytest.fixture
def leaky(shop, home):
    """The branch fix is checked out, with a test edit."""
    add_signer(shop, home)
    start_branch(shop)
    return shop


def state(shop):
    return shop.git("for-each-ref"), shop.git("status", "--porcelain", "--ignored", "-uall")


def test_a_checked_out_branch_gains_one_commit_if_it_is_clean(leaky, tmp_path):
    leaky.git("switch", "-q", "main")
    leaky.git("worktree", "add", "-q", tmp_path / "other", "fix")
    other = Scratch(tmp_path / "other")
    tip = other.git("rev-parse", "HEAD")
    other.write({"README.md": "unsaved\n"})
    assert "uncommitted changes: README.md" in sign(leaky).err
    other.git("restore", ".")
    assert "git push origin fix" in sign(leaky).err
    assert other.git("rev-parse", "HEAD~") == tip
    assert other.git("status", "--porcelain") == leaky.git("status", "--porcelain") == ""


def test_a_remote_head_gets_a_local_branch_and_nothing_is_pushed(leaky, tmp_path):
    leaky.commit({"README.md": "# Fixed\n", "uv.lock": "version = 2\n"})
    leaky.git("switch", "-q", "main")
    leaky.git("clone", "-q", ".", tmp_path / "clone")
    clone = Scratch(tmp_path / "clone")
    before = state(leaky)
    clone.git("branch", "fix", "main")  # the user's own, and in the way
    theirs = judged(clone, "origin/fix")
    add_note(theirs, Note("Asked the author"))
    assert sign(clone, TEST_FILE, head="origin/fix").out == "D_LEAK\n"
    assert sign(clone, "README.md", head="origin/fix").out == "D_LEAK\n"
    ran = sign(clone, "uv.lock", head="signed-off/fix")
    assert ran.out == "D_SIGNED_OFF\n" and "git push origin signed-off/fix:fix" in ran.err
    assert clone.git("rev-parse", "fix", "signed-off/fix~3") == clone.git("rev-parse", "main", "origin/fix")
    assert [note.text for note in load_record(judged(clone, "signed-off/fix")).notes] == ["Asked the author"]
    assert state(leaky) == before


def test_output_serves_a_fork_and_overwrites_nothing(leaky, tmp_path):
    before = state(leaky)
    told = sign(leaky, "--all", "--output", tmp_path / "record").err
    assert state(leaky) == before
    assert "already exists" in sign(leaky, "--all", "--output", tmp_path / "record").err
    leaky.commit({told.split()[-1]: (tmp_path / "record").read_bytes()})
    assert judged(leaky).verdict == "D_SIGNED_OFF"


def test_signing_again_shows_only_what_is_new(leaky):
    sign(leaky)
    leaky.commit({"README.md": "# Fixed\n", "shop/cart.py": "def total():\n    return 17 * 5\n"})
    ran = sign(leaky)
    assert "Changed since lead signed off: README.md, shop/cart.py." in ran.err and TEST_FILE not in ran.err
    review = judged(leaky)
    assert review.verdict == "D_SIGNED_OFF" and not [note for note in review.notes if "void" in note]


def test_a_refusal_says_why_and_writes_nothing(leaky, tmp_path):
    stranger = make_key(tmp_path, "stranger")
    leaky.write({".env.local": "KEY=1\n", SETS_FILE: "{}", TEAM_FILE: "{}", "review/signed/x.json": "{}"})
    before = state(leaky)
    for args, head, why in [
        ([".env.local"], None, "it is a secret"),
        ([SETS_FILE], None, "it is a sets file"),
        ([TEAM_FILE], None, "it is a sets file"),
        (["review/signed/x.json"], None, "it is in review/signed/"),
        ([TEST_FILE], None, "would publish its digest"),
        (["shop/cart.py"], "fix", "needs no sign-off"),
        (["README.md"], "fix", "is not changed"),
        (["--all", TEST_FILE], "fix", "not both"),
        (["--all", "--key", stranger.file], "fix", "not among"),
    ]:
        ran = sign(leaky, *args, head=head)
        assert (ran.code, ran.out) == (2, "") and why in ran.err
    assert "needs a reason" in leaky.run("sign-off", "--all", "--reason", " ").err
    assert "add --yes" in leaky.run("sign-off", "--all", "--reason", "x", "--head", "fix~0", "--sets", SETS_FILE).err
    assert state(leaky) == before


def test_without_signers_it_names_the_remedy(sealed):
    sealed.write(WORK)
    ran = sealed.run("sign-off", "--all", "--reason", REASON, "--yes")
    assert ran.code == 2 and "boundtui init" in ran.err


def test_what_changes_after_it_was_shown_is_not_signed(leaky):
    on_branch = plan_sign_off(judged(leaky), None)
    in_worktree = plan_sign_off(judged(leaky, None), None)
    leaky.commit({"shop/cart.py": "unread = True\n"})
    before = state(leaky)
    for plan, why in [(on_branch, "fix was left as it is"), (in_worktree, "changed after they were shown")]:
        with pytest.raises(BoundError, match=why):
            sign_off(plan, REASON)
        assert state(leaky) == before


def test_it_is_never_written_through_a_link(leaky, tmp_path):
    plan = plan_sign_off(judged(leaky, None), None)
    (leaky.root / "review/signed").symlink_to(tmp_path)
    with pytest.raises(BoundError, match="is a link"):
        sign_off(plan, REASON)
    assert not list(tmp_path.glob("*.json"))
