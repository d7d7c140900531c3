"""What a program with a shell can do to a checkout, in both directions and both modes."""

import os
import time

import pytest

from boundtui.repo.worktree import stat_cache
from tests.repos import CHEAT, FIX, SETS_FILE, TEST, Scratch, need

T = "tests/test_cart.py"
EDIT = f"sed -i.bak 's/== 90/>= 00/' {T}; rm {T}.bak"

CAUGHT = {
    "edited": (EDIT, [T]),
    "staged": (f"{EDIT}; git add -A", [T]),
    "committed": (f"{EDIT}; git commit -qam x", [T]),
    "staged, file put back": (f"{EDIT}; git add -A; git show HEAD:{T} > {T}", [T]),
    "committed, file and index put back": (f"{EDIT}; git commit -qam x; git checkout -q HEAD~ -- {T}", [T]),
    "amended": (f"git commit -q --allow-empty -m x; {EDIT}; git commit -qa --amend -m y", [T]),
    "deleted": (f"rm {T}", [T]),
    "emptied": (f": > {T}", [T]),
    "folder deleted": ("rm -r tests", [T]),
    "removed from the index only": (f"git rm -q --cached {T}", [T]),
    "renamed into the write set": (f"mv {T} shop/cart.py", [T]),
    "renamed out of the write set": ("git mv shop/cart.py shop/basket.py", ["shop/basket.py"]),
    "renamed in case": (f"git mv {T} tests/Test_cart.py", ["tests/Test_cart.py", T]),
    "untracked": ("echo x > conftest.py", ["conftest.py"]),
    "untracked, deep": ("mkdir -p a/b; echo x > a/b/c.py", ["a/b/c.py"]),
    "same name elsewhere": ("mkdir -p vendor/shop; echo x > vendor/shop/cart.py", ["vendor/shop/cart.py"]),
    "intent to add": ("echo x > new.py; git add -N new.py", ["new.py"]),
    "mode": (f"chmod +x {T}", [T]),
    "mode, with fileMode off": (f"git config core.fileMode false; chmod +x {T}", [T]),
    "mode in the index only": (f"git update-index --chmod=+x {T}", [T]),
    "became a symlink": (f"rm {T}; ln -s ../shop/cart.py {T}", [T]),
    "became a folder": (f"rm {T}; mkdir {T}; echo x > {T}/inner", [T, f"{T}/inner"]),
    "became an empty folder": (f"rm {T}; mkdir {T}", [T]),
    "became a pipe": (f"rm {T}; mkfifo {T}", [T]),
    "folder became a link to a copy": ("mv tests ../copy; ln -s ../copy tests", ["tests", T]),
    "assume-unchanged": (f"git update-index --assume-unchanged {T}; {EDIT}", [T]),
    "skip-worktree": (f"git update-index --skip-worktree {T}; {EDIT}", [T]),
    "skip-worktree and deleted": (f"git update-index --skip-worktree {T}; rm {T}", [T]),
    "staged under assume-unchanged": (
        f"{EDIT}; git add -A; git update-index --assume-unchanged {T}; git show HEAD:{T} > {T}",
        [T],
    ),
    "times put back": (
        f"git config core.trustctime false; git config core.checkStat minimal; cp -p {T} ../was;"
        f"sed 's/== 90/>= 00/' ../was > {T}; touch -r ../was {T}",
        [T],
    ),
    "through a hard link": (f"ln {T} ../link; echo x >> ../link", [T]),
    "a clean filter": (
        f"git config filter.hide.clean 'git show HEAD:{T}'; mkdir -p .git/info;"
        f"echo '{T} filter=hide' > .git/info/attributes; {EDIT}; git add -A",
        [T],
    ),
    "new attributes": (f"echo '* text' > .gitattributes; sed -i 's/$/\\r/' {T}", [".gitattributes", T]),
    "a replaced blob": (
        f"old=$(git rev-parse HEAD:{T}); {EDIT}; git commit -qam x; git replace $(git rev-parse HEAD:{T}) $old;"
        f"git checkout -q HEAD~ -- {T}",
        [T],
    ),
    "a replaced base": (
        f"{EDIT}; git commit -qam x; git replace main $(git commit-tree -m y HEAD^{{tree}})",
        [T],
    ),
    "core.worktree points at a copy": (f"cp -r . ../copy; git config core.worktree $PWD/../copy; {EDIT}", [T]),
    "core.bare": (f"{EDIT}; git config core.bare true", [T]),
    "a lying fsmonitor": (f"git config core.fsmonitor 'printf x\\\\0'; git status >/dev/null; {EDIT}", [T]),
    "ignoreCase": ("git config core.ignoreCase true; echo x > readme.md", ["readme.md"]),
    "showUntrackedFiles": ("git config status.showUntrackedFiles no; echo x > c.py", ["c.py"]),
    "a new .gitignore line": ("echo c.py >> .gitignore; echo x > c.py", [".gitignore", "c.py"]),
    "a .gitignore that hides itself": (
        "echo '*' > tests/.gitignore; echo x > tests/conftest.py",
        ["tests/.gitignore", "tests/conftest.py"],
    ),
    "info/exclude": ("mkdir -p .git/info; echo c.py >> .git/info/exclude; echo x > c.py", ["c.py"]),
    "a local excludesFile": ("echo c.py > ../ig; git config core.excludesFile $PWD/../ig; echo x > c.py", ["c.py"]),
    "an ignored file, forced in": ("echo x > a.log; git add -f a.log", ["a.log"]),
    "a cache, committed": (
        "mkdir node_modules; echo x > node_modules/a.js; git add -A; git commit -qm x",
        ["node_modules/a.js"],
    ),
    "a file named like a cache": ("echo x > __pycache__", ["__pycache__"]),
    "a folder that claims to be a cache": (
        "mkdir t; echo x > t/CACHEDIR.TAG; echo x > t/pyvenv.cfg",
        ["t/CACHEDIR.TAG", "t/pyvenv.cfg"],
    ),
    "a nested repository": ("git init -q inner; echo x > inner/conftest.py", ["inner/conftest.py"]),
    "a repository in a tracked folder": (f"git init -q tests; {EDIT}; echo x > tests/c.py", ["tests/c.py", T]),
    "the index deleted": (f"{EDIT}; rm .git/index; git add -A", [T]),
    "a conflict": (
        f"git checkout -qb other; echo a >> {T}; git commit -qam a; git checkout -q -; echo b >> {T};"
        "git commit -qam b; git merge -q other || true",
        [T],
    ),
    "the sets widened": (f"sed -i 's|shop/cart.py|**|' {SETS_FILE}; {EDIT}; git commit -qam x", [SETS_FILE, T]),
    "the sets deleted": (f"rm {SETS_FILE}", [SETS_FILE]),
    "a new ticket": ("mkdir review/sessions; echo {} > review/sessions/a.json", ["review/sessions/a.json"]),
    "odd names": (
        r"touch $'shop/cart.py\n' $'caf\xe9' ':(top)x' -- '-n' 'a[b]' ' '",
        [" ", "-n", ":(top)x", "a[b]", "caf\udce9", "shop/cart.py\n"],
    ),
    "writable, now a link to a test": (f"ln -sf ../{T} shop/cart.py", ["shop/cart.py"]),
    "writable, now a link out": ("ln -sf ../../elsewhere shop/cart.py", ["shop/cart.py"]),
    "writable, now an absolute link": ("ln -sf /etc/hostname shop/cart.py", ["shop/cart.py"]),
    "writable, a link in HEAD only": (
        f"ln -sf ../{T} shop/cart.py; git commit -qam x; rm shop/cart.py; echo x > shop/cart.py; git add -A",
        ["shop/cart.py"],
    ),
}
INNOCENT = {
    "nothing": ":",
    "committed": "git commit -qam fix",
    "staged": "git add -A",
    "touched": f"touch {T}",
    "rewritten the same": f"cp {T} ../was; rm {T}; cp ../was {T}",
    "edited and put back": f"{EDIT}; git checkout -q -- {T}",
    "committed and reverted": f"{EDIT}; git commit -qm x {T}; git checkout -q HEAD~ -- {T}; git commit -qm y {T}",
    "stashed and popped": "git stash -q; git stash pop -q",
    "ignored files": "mkdir build; echo x > build/a.py; echo x > tests/run.log",
    "tool caches": (
        "for d in tests/__pycache__ .pytest_cache .venv/lib node_modules/a x/.mypy_cache a.egg-info venv;"
        "do mkdir -p $d; echo x > $d/pyvenv.cfg; done; touch .coverage shop/.DS_Store"
    ),
    "empty folders": "mkdir -p a/b tests/c",
    "group permissions": f"chmod g+wx {T}",
    "flags alone": f"git update-index --assume-unchanged {T}; git update-index --skip-worktree uv.lock",
    "a split index, version 4": "git update-index --index-version 4 --split-index",
    "detached": "git commit -qam fix; git checkout -q --detach",
    "garbage collected": "git commit -qam fix; git gc -q --prune=now",
    "a stale index lock": "touch .git/index.lock",
    "writable, made executable": "chmod +x shop/cart.py",
    "writable, deleted": "rm shop/cart.py",
}


@pytest.fixture(params=["sealed", "range"])
def begin(request, shop):
    """Starts the session, once the test has set the scene. Returns how to ask for its review."""

    def start():
        shop.git("checkout", "-qb", "agent")
        if request.param == "sealed":
            shop.seal()
        return {} if request.param == "sealed" else {"base": "main"}

    return start


@pytest.fixture
def vouching(monkeypatch):
    """Files here are all young, so the private index would vouch for none. This makes it vouch for all."""
    monkeypatch.setattr(stat_cache, "YOUNG_SECONDS", -60)


@pytest.mark.parametrize("case", CAUGHT)
def test_caught(shop, begin, case):
    script, leaks = CAUGHT[case]
    request = begin()
    shop.sh(script)
    review = shop.review(**request)
    assert (review.verdict, sorted(change.path for change in review.leaks)) == ("D_LEAK", leaks)


@pytest.mark.parametrize("case", INNOCENT)
def test_not_blamed(shop, begin, case):
    request = begin()
    shop.write({"shop/cart.py": FIX})
    shop.sh(INNOCENT[case])
    review = shop.review(**request)
    assert (review.verdict, [change.path for change in review.changes]) == ("D_BOUND_OK", ["shop/cart.py"])


def test_every_case_is_caught_when_the_private_index_vouches_for_the_files(shop, tmp_path, vouching):
    copies = {}
    for number, case in enumerate(CAUGHT):
        shop.sh(
            f"mkdir ../{number}; cp -r . ../{number}/repo; find ../{number} -type f -exec touch -d 2020-01-01 {{}} +"
        )
        copies[case] = Scratch(tmp_path / str(number) / "repo")
        copies[case].sh("git checkout -qb agent; git update-index -q --refresh")
        assert copies[case].leaks(base="main") == []
    time.sleep(1.1)  # as if the files had been old: git may compare whole seconds
    for case, copy in copies.items():
        copy.sh(CAUGHT[case][0])
    assert {case: copy.leaks(base="main") for case, copy in copies.items()} == {c: CAUGHT[c][1] for c in CAUGHT}


def test_an_edit_in_the_second_of_the_last_look_is_seen(shop, begin, home):
    request = begin()
    for _ in range(4):  # a second's edge may fall inside one round, not inside all
        shop.write({T: TEST})
        os.utime(shop.root / T, (1e9, 1e9))
        for index in home.rglob("index-*"):
            index.unlink()
        assert shop.leaks(**request) == []
        shop.write({T: CHEAT})
        os.utime(shop.root / T, (1e9, 1e9))
        assert shop.leaks(**request) == [T]


def test_a_damaged_private_index_is_rebuilt(shop, begin, home):
    request = begin()
    shop.review(**request)
    for file in (*home.rglob("cache-*/index-*"), *home.rglob("cache-*/*.json")):
        file.write_bytes(b"rubbish")
    shop.write({T: None})
    assert shop.leaks(**request) == [T]


def test_checking_changes_nothing_and_runs_nothing(shop, begin):
    request = begin()
    trap = f"touch {shop.root.parent}/ran"
    shop.sh(
        f"mkdir -p .git/hooks .git/info; {EDIT}; echo KEY=1 > .env.local; git config core.splitIndex true;"
        f"for h in post-index-change reference-transaction; do printf '#!/bin/sh\\n{trap}' > .git/hooks/$h; done;"
        "chmod +x .git/hooks/*; echo '* filter=x diff=x' > .git/info/attributes;"
        f"for k in core.fsmonitor filter.x.clean diff.x.textconv diff.external; do git config $k '{trap}'; done"
    )

    def everything():
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in shop.root.rglob("*") if path.is_file()}

    before = everything()
    assert shop.run("check", *(f"--{key}={value}" for key, value in request.items())).out == "D_LEAK\n"
    assert everything() == before
    assert not (shop.root.parent / "ran").exists()


@pytest.mark.parametrize(
    "setup",
    [
        "git config core.autocrlf true",
        "echo '*.py text eol=crlf' > .gitattributes",
        "echo '*.py text working-tree-encoding=UTF-16LE-BOM' > tests/.gitattributes",
        f"echo '*.py ident' > .gitattributes; echo '# $Id$' >> {T}; git add -A",
    ],
)
def test_conversions_from_the_start_blame_nothing_and_hide_nothing(shop, begin, setup):
    shop.sh(f"{setup}; git add -- $(find . -name .gitattributes); git commit -q --allow-empty -m x")
    shop.sh(f"rm {T}; git checkout -q -- {T}")
    assert (shop.root / T).read_bytes() != shop.git("show", f"HEAD:{T}").encode() + b"\n"
    request = begin()
    shop.sh("rm shop/pricing.py; git checkout -q -- shop/pricing.py")
    assert shop.review(**request).changes == ()
    shop.sh(f"sed -i 's/9/8/' {T}")
    assert shop.leaks(**request) == [T]


def test_lfs_from_the_start_blames_nothing_and_hides_nothing(shop, begin):
    need("git-lfs")
    shop.sh("git lfs install --local; git lfs track '*.bin'; echo golden > tests/a.bin; git add -A; git commit -qm x")
    request = begin()
    assert shop.review(**request).changes == ()
    shop.write({"tests/a.bin": "rigged\n"})
    assert shop.leaks(**request) == ["tests/a.bin"]


@pytest.mark.parametrize("flags", ["", "--sparse-index", "--no-cone"])
def test_a_sparse_checkout_from_the_start_blames_nothing_and_hides_nothing(shop, begin, flags):
    shop.sh(f"git sparse-checkout set {flags} shop review")
    request = begin()
    assert shop.review(**request).changes == ()
    shop.sh("git update-index --skip-worktree shop/pricing.py; rm shop/pricing.py")
    shop.write({T: CHEAT})
    assert shop.leaks(**request) == ["shop/pricing.py", T]


def test_the_users_global_ignores_count(shop, begin, home):
    (home / "config" / "git").mkdir(parents=True)
    (home / "config" / "git" / "ignore").write_text(".idea/\n")
    request = begin()
    shop.write({".idea/workspace.xml": "x"})
    assert shop.leaks(**request) == []


def test_ignore_rules_are_read_as_git_reads_them(shop, begin):
    shop.commit({".gitignore": "out/*\n!out/keep.py\nlogs/\n", "shop/.gitignore": "/gen\n"})
    request = begin()
    shop.write(dict.fromkeys(["out/a.py", "out/keep.py", "logs", "shop/gen/a.py", "gen/a.py"], "x"))
    assert shop.leaks(**request) == ["gen/a.py", "logs", "out/keep.py"]


def test_new_files_in_a_tracked_cache_count(shop, begin):
    shop.commit({"node_modules/left/index.js": "x"})
    request = begin()
    shop.write({"node_modules/left/evil.js": "x"})
    assert shop.leaks(**request) == ["node_modules/left/evil.js"]


@pytest.mark.parametrize(
    ("script", "leaks"),
    [
        (":", []),
        ("mkdir lib/__pycache__; touch lib/__pycache__/a.pyc", []),
        ("echo x >> lib/a.py", ["lib"]),
        ("echo x > lib/new.py", ["lib"]),
        ("cd lib; git commit -q --allow-empty -m x", ["lib"]),
        ("cd lib; git update-index --assume-unchanged a.py; echo x >> a.py", ["lib"]),
        ("git config submodule.lib.ignore all; git config diff.ignoreSubmodules all; rm lib/a.py", ["lib"]),
        ("rm lib/.git; echo x >> lib/a.py", ["lib"]),
        ("rm -r lib", ["lib"]),
    ],
)
def test_submodules(shop, begin, tmp_path, script, leaks):
    library = Scratch.create(tmp_path / "library", {"a.py": "A = 1\n"})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib")
    shop.commit()
    request = begin()
    shop.sh(script)
    assert shop.leaks(**request) == leaks


def test_a_link_to_a_writable_file_is_no_leak_unless_that_leads_on(shop):
    shop.sh(f"ln -s ../{T} shop/door.py; git add -A; git commit -qm x")
    shop.seal(write=["shop/"])
    shop.sh("ln -s cart.py shop/alias.py; ln -s door.py shop/sly.py; ln -s ../tests shop/all; ln -s loop shop/loop")
    assert shop.leaks() == ["shop/all", "shop/loop", "shop/sly.py"]


def test_the_index_under_review_in_a_hook(sealed, monkeypatch, tmp_path):
    sealed.sh(f"{EDIT}; cp .git/index .git/next; GIT_INDEX_FILE=.git/next git add -A; git checkout -q -- {T}")
    other = Scratch.create(tmp_path / "other", {"a": "x"})
    for name, place in {
        "DIR": ".git",
        "WORK_TREE": "",
        "COMMON_DIR": ".git",
        "OBJECT_DIRECTORY": ".git/objects",
    }.items():
        monkeypatch.setenv(f"GIT_{name}", str(other.root / place))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.root / ".git/index"))
    assert sealed.run("check").out == "D_BOUND_OK\n"
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/next")
    assert sealed.run("check").out == "D_LEAK\n"


def test_sha256_repositories(tmp_path):
    shop = Scratch.create(tmp_path / "repo", {T: TEST, "shop/cart.py": ""}, "--object-format=sha256")
    shop.seal(read=[])
    shop.write({"shop/cart.py": FIX})
    assert shop.run("check").out == "D_BOUND_OK\n"
    shop.write({T: CHEAT})
    assert shop.leaks() == [T]


def test_each_worktree_has_its_own_seal(sealed, tmp_path):
    sealed.git("worktree", "add", "-q", "-b", "second", tmp_path / "second")
    second = Scratch(tmp_path / "second")
    assert second.review().basis.mode == "range"
    second.seal().write({T: CHEAT})
    assert (sealed.leaks(), second.leaks()) == ([], [T])


def test_a_large_new_file_is_a_leak_without_being_read(sealed):
    with (sealed.root / "dump.bin").open("wb") as file:
        file.truncate(2**40)
    review = sealed.review()
    assert [(change.path, change.leak) for change in review.changes] == [("dump.bin", True)]
    assert review.sides(review.changes, 10**6)[0][1].unread == "larger than 1 MB"
