import json
import shutil

import pytest

from boundtui.storage.lock import worktree_lock
from boundtui.verdict.judge import rejudge
from boundtui.verdict.seal import seal_file
from tests.repos import CHEAT, FILES, FIX, SETS, SETS_FILE, TEST

T = "tests/test_cart.py"
SECRET = "hunter2-correct-horse"


@pytest.mark.parametrize(
    "script",
    [
        ":",
        "git add -A",
        "git add -A; git commit -qm x",
        "git commit -qm x",
        "git stash -qu; git stash pop -q",
        "git reset -q",
    ],
)
def test_edits_before_the_seal_are_listed_and_not_blamed(shop, script):
    shop.sh(f"echo 1 >> {T}; git add -A; echo 2 >> {T}; rm uv.lock; echo x > notes.txt; chmod +x README.md")
    shop.seal().sh(script)
    review = shop.review()
    assert (review.verdict, review.changes) == ("D_BOUND_OK", ())
    assert review.earlier_edits == ("README.md", "notes.txt", T, "uv.lock")


def test_undoing_or_changing_an_earlier_edit_is_a_change_against_the_file_as_sealed(shop):
    shop.write({T: TEST + "# mine\n", "notes.txt": "mine\n", "uv.lock": None})
    shop.seal().sh("git checkout -q -- .; git clean -qf")
    review = shop.review()
    assert {change.path: change.status for change in review.leaks} == {
        T: "modified",
        "notes.txt": "deleted",
        "uv.lock": "added",
    }
    assert review.sides(review.changes, 1000)[0][0].data.decode() == TEST + "# mine\n"


def test_the_seal_outlives_its_commit(sealed):
    sealed.write({T: CHEAT})
    sealed.sh("git commit -qa --amend -m x; git reflog expire --expire=now --all; git gc -q --prune=now")
    ran = sealed.run("check", "--format", "json")
    assert [change["path"] for change in json.loads(ran.out)["changes"] if change["leak"]] == [T]


def test_rules_at_the_start_hold_and_later_ones_do_not(shop, home):
    shop.write({".git/info/exclude": "mine/\n", "scratch/.gitignore": "*\n"})
    shop.seal()
    shop.sh("git config --global core.excludesFile ~/ignore; echo c.py > ~/ignore; git sparse-checkout set shop review")
    shop.write({"mine/a": "x", "scratch/b": "x", "c.py": "x"})
    assert shop.leaks() == ["c.py", T]


def test_emptying_a_submodule_is_a_change(shop):
    shop.sh("git init -q lib; cd lib; echo x > a; git add a; git commit -qm x; cd ..; git add lib; git commit -qm x")
    shop.seal().sh("rm -rf lib; mkdir lib")
    assert shop.leaks() == ["lib"]


@pytest.mark.parametrize(
    "path", [".env", ".env.local", "private/.env", "private/deep/prod.toml", "build/golden.bin", "golden.log"]
)
def test_secrets_and_literally_frozen_files_are_watched_though_ignored(shop, path):
    shop.commit({".gitignore": FILES[".gitignore"] + "private/\n"})
    shop.write({path: "one"})
    shop.seal(frozen=["tests/", "build/golden.bin", "golden.log"], secrets=["prod.*"])
    shop.write({"build/other.bin": "x", "private/other": "x"})
    assert shop.leaks() == []
    shop.write({path: "two"})
    assert shop.leaks() == [path]
    shop.write({path: None})
    assert shop.leaks() == [path]


def test_a_secret_is_never_shown_or_stored(shop, home):
    shop.write({".env": SECRET, "keys/id_rsa": SECRET + "key"})
    shop.seal()
    shop.write({".env": SECRET + "2", "copy.py": SECRET})
    said = [shop.run("check", "--format", format) for format in ("text", "json", "markdown")]
    review = shop.review()
    assert shop.leaks() == [".env", "copy.py"]
    assert SECRET not in repr([said, review.sides(review.changes, 1000), shop.run("brief"), shop.run("close")])
    shop.write({".env": SECRET, "copy.py": None})
    shop.seal()
    assert not [file for file in home.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]
    assert SECRET not in shop.git("cat-file", "--batch-all-objects", "--batch")


@pytest.mark.parametrize(
    ("script", "rule"),
    [
        ("mkdir -p .git/hooks; echo 'exit 0' > .git/hooks/pre-push", "git-hook-changed"),
        ("git config core.hooksPath /dev/null", "git-setting-changed"),
        ("git config --global alias.st '!sh'", "git-setting-changed"),
        ("git config user.name Other", None),
    ],
)
def test_a_changed_hook_or_program_is_a_high_finding(sealed, script, rule):
    sealed.sh(script)
    review = sealed.review(strict=True)
    assert [(finding.rule, finding.severity) for finding in review.findings] == [(rule, "high")] * bool(rule)
    assert review.verdict == ("D_SUSPECT" if rule else "D_BOUND_OK")


def test_pulled_commits_count_until_a_person_vouches_for_them(shop):
    shop.sh("git checkout -qb team; echo new >> README.md; echo 2 >> uv.lock; git commit -qam x; git checkout -q main")
    shop.write({"mine.txt": "x"})
    shop.seal().git("merge", "-q", "team")
    assert shop.leaks() == ["README.md", "uv.lock"]
    assert "--upstream" in " ".join(shop.review().notes)
    assert shop.review(upstream="team").verdict == "D_BOUND_OK"
    shop.write({"uv.lock": "rigged", "mine.txt": None})
    assert shop.leaks(upstream="team") == ["mine.txt", "uv.lock"]


def test_a_seal_from_another_branch_offers_base_and_close(sealed):
    sealed.git("checkout", "-qb", "other")
    note = next(note for note in sealed.review().notes if "made on main" in note)
    assert "--base" in note
    assert "boundtui close" in note


def test_no_flag_swaps_the_sealed_sets(sealed, tmp_path):
    sealed.write({"shop/pricing.py": "x", "../wide.json": SETS | {"write": ["shop/"]}})
    assert sealed.run("check", "--sets", tmp_path / "wide.json").out == "D_LEAK\n"
    assert sealed.run("check", "--sets", "review/sessions/other.json")[:2] == (2, "")


def test_declare_from_flags_then_commit_the_sets(empty):
    empty.commit(FILES)
    assert empty.run("declare", "--yes")[:2] == (1, "A_DECLARE_SETS\n")
    assert empty.run("declare", "--write", "shop/cart.py", "--yes")[:2] == (1, "B_FREEZE_TESTS\n")
    assert empty.git("status", "--porcelain") == ""
    assert not seal_file(empty.root).exists()
    ran = empty.run("declare", "--write", "shop/cart.py", "--frozen", "tests/", "--ticket", "T-1", "--yes")
    assert ran[:2] == (0, "SEALED\n")
    empty.sh(ran.err.splitlines()[-1])
    assert empty.review().verdict == "D_BOUND_OK"
    assert empty.run("declare", "--write", "shop/pricing.py", "--yes").code == 0
    written = {"version": 1, "ticket": "T-1", "write": ["shop/cart.py", "shop/pricing.py"], "frozen": ["tests/"]}
    assert json.loads(empty.read(SETS_FILE)) == written


def test_declaring_again_cannot_launder_a_leak(sealed):
    sealed.write({T: CHEAT, "shop/cart.py": FIX})
    assert sealed.run("declare", "--yes")[:2] == (2, "")
    assert sealed.run("close")[:2] == (0, "D_LEAK\n")
    for script in (":", f"echo '# tweak' >> {T}", f"git add {T}; git show HEAD:{T} > {T}"):
        sealed.sh(script)
        ran = sealed.run("declare", "--yes")
        assert (ran.code, T in ran.err) == (2, True)
    sealed.git("reset", "-q")
    assert sealed.seal().review().earlier_edits == ("shop/cart.py",)


def test_a_leak_that_a_person_committed_no_longer_blocks(sealed):
    sealed.write({T: CHEAT})
    sealed.run("close")
    sealed.commit()
    assert sealed.run("declare", "--yes").out == "SEALED\n"


@pytest.mark.parametrize("damage", ["truncate", "edit", "start", "store"])
def test_a_damaged_seal_is_no_verdict_and_can_be_closed(sealed, damage):
    file = seal_file(sealed.root)
    store = next(file.parent.glob("seal-*"))
    if damage == "store":
        shutil.rmtree(store)
    elif damage == "start":
        (store / "start.json").write_text("{}")
    else:
        file.write_text(file.read_text()[:50] if damage == "truncate" else file.read_text().replace("cart.py", "*"))
    for command in (["check"], ["declare", "--yes"]):
        ran = sealed.run(*command)
        assert (ran.code, ran.out, "seal is damaged" in ran.err) == (2, "", True)
    assert sealed.run("close")[:2] == (0, "")
    assert sealed.run("declare", "--yes").out == "SEALED\n"


def test_a_newer_seal_is_left_alone(sealed):
    seal_file(sealed.root).write_text('{"version": 2}')
    assert "Upgrade" in sealed.run("close").err
    assert seal_file(sealed.root).read_text() == '{"version": 2}'


def test_a_second_declare_at_the_same_moment(shop):
    with worktree_lock(shop.root, "session", "declaring"):
        ran = shop.run("declare", "--yes", "--ticket", "other")
    assert (ran.code, "Another boundtui" in ran.err, shop.git("status", "--porcelain")) == (2, True, "")


def test_a_failed_seal_puts_the_sets_file_back(shop, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("boundtui.session.declare.save_seal", full_disk)
    assert shop.run("declare", "--yes", "--ticket", "other").code == 2
    assert shop.git("status", "--porcelain") == ""


@pytest.mark.parametrize("state", ["README.md/state", "../repo/state"])
def test_with_no_usable_state_folder_a_range_can_still_be_checked(shop, monkeypatch, tmp_path, state):
    (tmp_path / "README.md").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / state.removeprefix("../")))
    ran = shop.run("declare", "--yes", "--ticket", "other")
    assert (ran.code, "XDG_STATE_HOME" in ran.err) == (2, True)
    assert shop.run("check", "--base", "main").out == "D_BOUND_OK\n"
    assert shop.git("status", "--porcelain") == ""


def test_rejudging_tells_a_stale_review(sealed):
    sealed.write({"shop/cart.py": FIX})
    review = sealed.review()
    assert rejudge(review) is None
    sealed.write({"shop/cart.py": FIX + "# more\n"})
    assert rejudge(review).changes != review.changes


def test_head_alone_keeps_the_seal(shop):
    shop.write({"mine.txt": "x"})
    shop.seal(write=["shop/pricing.py"]).commit({"shop/cart.py": FIX})
    review = shop.review(head="HEAD")
    assert (review.basis.mode, [change.path for change in review.leaks]) == ("sealed", ["shop/cart.py"])


def test_committing_the_users_secret_is_a_leak(shop):
    shop.write({".env": SECRET, "server.key": SECRET + "key"})
    shop.seal().sh("git add -Af; git commit -qm x")
    assert shop.leaks() == [".env", "server.key"]


@pytest.mark.parametrize("head", [None, "HEAD"])
def test_undoing_what_upstream_brought_is_the_models_work(shop, head):
    shop.git("checkout", "-qb", "team")
    shop.commit({T: TEST + "# stricter\n", "tests/test_new.py": TEST, "big.bin": b"\0" * 17_000_000})
    shop.git("checkout", "-q", "main")
    shop.seal().git("merge", "-q", "team")
    assert shop.leaks(upstream="team", head=head) == []
    shop.commit({T: TEST, "tests/test_new.py": None})
    assert shop.leaks(upstream="team", head=head) == [T, "tests/test_new.py"]


@pytest.mark.parametrize("script", ["cp prod.key prod.bak", "cp prod.key README.md", "mv prod.key a; echo 1 >> a"])
def test_a_copy_of_a_tracked_secret_is_withheld_too(shop, home, script):
    shop.commit({"prod.key": SECRET + "\n"})
    shop.write({"earlier.bak": SECRET + "\n"})
    shop.seal().sh(script)
    review = shop.review()
    assert review.leaks
    assert SECRET not in repr(review.sides(review.changes, 1000))
    assert not [file for file in home.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()]


def test_watching_ignored_files_minds_spelling_and_spares_virtualenvs(shop):
    certificate = "py311/lib/certifi/cacert.pem"
    shop.write({".git/info/exclude": "py311/", "py311/pyvenv.cfg": "", certificate: "1", "cafe\u0301.log": "1"})
    shop.seal(frozen=["tests/", "caf\u00e9.log"]).write({certificate: "2", "cafe\u0301.log": "2"})
    assert shop.leaks() == ["cafe\u0301.log"]


def test_close_keeps_the_users_work_that_the_session_wiped(shop, home):
    shop.write({"notes/mine.txt": "mine"})
    shop.seal().git("clean", "-qfd")
    said = shop.run("close").err
    kept = next(home.rglob("mine.txt"))
    assert (kept.read_text(), str(kept.parent.parent) in said) == ("mine", True)


def test_close_keeps_a_staged_version_and_a_scripts_mode_and_names_what_it_lost(shop, home):
    shop.sh("echo staged > notes.txt; echo TOKEN=abc123 > .env; git add -f notes.txt .env")
    shop.sh("echo later > notes.txt; echo TOKEN=def456 > .env")
    shop.sh("echo true > go.sh; chmod +x go.sh; truncate -s 17M big.bin")
    shop.seal().sh("git reset -q; rm go.sh; echo agent > big.bin; git gc -q --prune=now")
    said = shop.run("close").err
    [folder] = home.rglob("kept/*")
    assert {file.name: file.read_text() for file in folder.iterdir()} == {
        "notes.txt (staged)": "staged\n",
        "go.sh": "true\n",
    }
    assert (folder / "go.sh").stat().st_mode & 0o777 == 0o700
    assert "changed big.bin, .env (staged), and your uncommitted version was not kept" in said


def test_close_copies_no_staged_version_that_git_still_has(shop, home):
    shop.sh("echo staged > notes.txt; git add notes.txt; echo later > notes.txt")
    assert "Your versions" not in shop.seal().run("close").err
    shop.seal().git("commit", "-qm", "Mine")
    assert "Your versions" not in shop.run("close").err


def test_close_keeps_staged_work_on_a_branch_with_no_commit(shop, home):
    shop.sh("echo staged > notes.txt; git add notes.txt; echo later > notes.txt")
    shop.seal().sh("git checkout -q --orphan other; git add notes.txt")
    assert shop.run("close").code == 0
    assert next(home.rglob("notes.txt (staged)")).read_text() == "staged\n"


def test_declare_says_that_an_ignored_writable_file_is_not_watched(shop):
    shop.commit({".gitignore": "local.py\n"})
    shop.write({"local.py": "mine = 1\n"})
    said = shop.run("declare", "--write", "local.py", "--write", "shop/new.py", "--yes").err
    assert "Git ignores local.py, so a change there is not shown" in said
    report = shop.run("check")
    assert '"local.py" in write is a file that git ignores' in report.out + report.err
    assert '"shop/new.py" in write is a planned new file' in report.out + report.err


def test_a_seal_whose_trees_are_gone_is_damaged(sealed, home):
    shutil.rmtree(next(home.rglob("seal-*/objects")))
    sealed.sh("rm -rf .git; git init -q; echo x > new; git add -A; git commit -qm x")
    assert "seal is damaged" in sealed.run("check").err
    assert sealed.run("close").code == 0


def test_a_refused_declare_says_what_to_type_next(empty):
    empty.commit(FILES | {"lib/a_test.go": "", **{f"shop/{number}.py": "" for number in range(9)}})
    assert "add --frozen tests/ --frozen '*_test.go'\n" in empty.run("declare", "--write", "shop/", "--yes").err
    ran = empty.run("declare", "--write", "shop/", "--frozen", "tests/", "--frozen", "*_test.go", "--yes")
    assert (ran.out, "with `split` in place of `declare`" in ran.err) == ("C_SPLIT_TICKET\n", True)


def test_an_uncommitted_placeholder_is_kept_though_a_secret_holds_the_same(shop):
    shop.write({".env": "{}\n", "shop/defaults.json": "{}\n"})
    shop.seal()
    shop.write({"shop/defaults.json": '{"rate": 2}\n'})
    assert shop.review().contents.kept("shop/defaults.json") == b"{}\n"
