"""Random edits against a plain model of the rules, and random histories against git's own merge."""

import os
import random
import shutil
import subprocess
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.repos import SETS_FILE, Scratch

PATHS = ["w/a.py", "w/b.py", "w/sub/[c].py", "f/a.py", "f/é b.py", "r/a.py", "top.py", "w/x.log", "f/x.log"]
SETS = {"read": ["r/"], "write": ["w/", "!w/b.py"], "frozen": ["f/"], "scoring_tests": [], "max_write_files": 3}
FILE = st.tuples(st.sampled_from(["one\n", "two\n", "six\n"]), st.booleans())
STEP = st.one_of(
    st.tuples(st.just("write"), st.sampled_from(PATHS), FILE),
    st.tuples(st.sampled_from(["delete", "stage", "stage", "flag"]), st.sampled_from(PATHS)),
    st.just(("commit",)),
)


class World:
    """The repository, and beside it three dicts."""

    def __init__(self, root, files):
        self.scratch = Scratch.create(root, {".gitignore": "*.log\n", SETS_FILE: SETS})
        self.head, self.index, self.files = {}, {}, {}
        for path, file in files.items():
            self.write(path, file)
            self.stage(path)
        self.commit()

    def write(self, path, file):
        self.scratch.write({path: file[0]})
        os.chmod(self.scratch.root / path, 0o755 if file[1] else 0o644)
        self.files[path] = file

    def delete(self, path):
        if self.files.pop(path, None):
            self.scratch.write({path: None})

    def stage(self, path):
        self.scratch.git("update-index", "--force-remove", "--", path)
        self.index.pop(path, None)
        if path in self.files:
            self.scratch.git("update-index", "--add", "--", path)
            self.index[path] = self.files[path]

    def flag(self, path):
        if path in self.index:
            self.scratch.git("update-index", "--skip-worktree", "--", path)

    def commit(self):
        self.scratch.git("commit", "-q", "--allow-empty", "-m", "x")
        self.head = dict(self.index)

    def play(self, steps):
        for name, *args in steps:
            getattr(self, name)(*args)

    def state(self):
        return {path: (self.head.get(path), self.index.get(path), self.files.get(path)) for path in PATHS}


def changed(path, start, now):
    if path.endswith(".log") and not any(start[:2]):  # ignored and untracked at the start: only git's copies count
        return any(now[:2])
    return now[2] != start[2] or now[0] not in start or now[1] not in start


@settings(max_examples=60)
@given(
    st.dictionaries(st.sampled_from(PATHS), FILE, min_size=3),
    st.one_of(st.none(), st.lists(STEP, max_size=5)),
    st.lists(STEP, min_size=1, max_size=8),
)
def test_the_verdict_follows_the_rules(tmp_path, home, files, before_the_seal, steps):
    world = World(tempfile.mkdtemp(dir=tmp_path), files)
    request = {"base": world.scratch.git("rev-parse", "HEAD")}
    if before_the_seal is not None:
        world.play(before_the_seal)
        world.scratch.seal()
        request = {}
    start = world.state()
    world.play(steps)
    now = world.state()
    review = world.scratch.review(**request)
    expected = {p: not p.startswith("w/") or p == "w/b.py" for p in PATHS if changed(p, start[p], now[p])}
    assert {change.path: change.leak for change in review.changes} == expected
    assert review.verdict == ("D_LEAK" if any(expected.values()) else "D_BOUND_OK")
    shutil.rmtree(world.scratch.root)


FOLDERS = ["w/a", "w/b", "w/c", "f/a", "f/b", "r/a", "none"]
HISTORY_SETS = {"read": ["r/"], "write": ["w/"], "frozen": ["f/"], "scoring_tests": [], "max_write_files": 40}
EDITS = ["edit", "edit", "add", "add", "delete", "chmod", "rename", "rename_folder"]
BASE_WORK = [*EDITS, "rename", "rename", "rename", "rename_folder", "rename_folder", "to_folder", "to_link"]


class History:
    """Two branches that take turns. The agent mostly keeps to w/; main goes where it likes."""

    def __init__(self, root, seed):
        self.random = random.Random(seed)
        self.scratch = Scratch.create(root)
        self.serial = 0
        for folder in ["w/a", "w/a", "w/b", "f/a", "r/a"]:
            self.add(None, folder)
        self.scratch.commit({SETS_FILE: HISTORY_SETS})
        self.scratch.git("branch", "agent")

    def fresh(self):
        self.serial += 1
        return f"n{self.serial}"

    def add(self, _, folder):
        name = self.fresh()
        self.scratch.write({f"{folder}/{name}.py": "".join(f"{name} = {line}\n" for line in range(20))})

    def edit(self, file, _):
        lines = file.read_text().splitlines(keepends=True)
        lines[self.random.randrange(len(lines))] = f"{self.fresh()} = 0\n"
        file.write_text("".join(lines))

    def delete(self, file, _):
        file.unlink()

    def chmod(self, file, _):
        file.chmod(file.stat().st_mode ^ 0o111)

    def rename(self, file, folder):
        if self.random.random() < 0.5:
            self.edit(file, None)
        os.renames(file, self.scratch.root / folder / f"{self.fresh()}.py")

    def rename_folder(self, file, folder):
        if file.parent.name not in ("w", "f", "r"):
            target = self.scratch.root / folder.split("/")[0] / self.fresh()
            if not target.is_relative_to(file.parent):
                os.renames(file.parent, target)

    def to_folder(self, file, _):
        file.unlink()
        self.add(None, file.relative_to(self.scratch.root))

    def to_link(self, file, _):
        file.unlink()
        file.symlink_to("elsewhere")

    def work(self, branch, steps):
        self.scratch.git("checkout", "-q", branch)
        for _ in range(self.random.randint(1, 2)):
            anywhere = self.random.random() < (0.3 if branch == "main" else 0.04)
            top = self.scratch.root / ("" if anywhere else "w")
            files = sorted(file for file in top.rglob("*.py") if file.is_file() and not file.is_symlink())
            folder = self.random.choice(FOLDERS if anywhere or branch == "main" else FOLDERS[:3])
            if files:
                getattr(self, self.random.choice(steps))(self.random.choice(files), folder)
        self.scratch.commit()

    def succeeds(self, *args):
        return subprocess.run(["git", *args], cwd=self.scratch.root, capture_output=True).returncode == 0

    def catch_up(self):
        how, onto, other = self.random.choice(
            [("merge", "agent", "main"), ("rebase", "agent", "main"), ("merge", "main", "agent")]
        )
        self.scratch.git("checkout", "-q", onto)
        if not self.succeeds(how, "-q", other):
            self.succeeds(how, "--abort")

    def play(self):
        for at in range(self.random.randint(1, 2)):
            if at and self.random.random() < 0.8:
                self.catch_up()
            self.work("main", BASE_WORK)
            self.work("agent", EDITS)

    def outside(self, *command):
        return {path for path in self.scratch.git(*command).splitlines() if not path.startswith("w/")}

    def outside_once_merged(self, commit):
        """Really merge, and see what differs from main or is left in conflict."""
        self.scratch.git("checkout", "-qf", "--detach", "main")
        self.succeeds("merge", "-q", "--no-commit", "--no-ff", commit)
        conflicts = self.outside("diff", "--name-only", "--diff-filter=U")
        self.scratch.git("add", "-A")
        return conflicts | self.outside("diff", "--cached", "--name-only", "--no-renames", "main")


@pytest.mark.parametrize("seeds", [range(start, start + 20) for start in (0, 20, 40)], ids=str)
def test_the_verdict_follows_the_real_merge(tmp_path, home, seeds):
    seen = set()
    for seed in seeds:
        history = History(tmp_path / str(seed), seed)
        history.play()
        scratch = history.scratch
        own_leaks = history.outside("diff", "--name-only", "--no-renames", "main...agent")
        could_be_merged = ["agent"]
        if seed % 3:
            verdict = scratch.review(base="main", head="agent").verdict
        else:  # the last commit's work is only in the files
            last = scratch.git("rev-parse", "HEAD")
            scratch.git("reset", "-q", "HEAD^")
            own_leaks |= history.outside("diff", "--name-only", "--no-renames", "main...agent")
            verdict = scratch.review(base="main").verdict
            scratch.git("reset", "-q", last)
            could_be_merged.append(f"{last}^")
        merge_leaks = set().union(*map(history.outside_once_merged, could_be_merged))
        assert verdict == ("D_LEAK" if own_leaks or merge_leaks else "D_BOUND_OK"), (seed, own_leaks, merge_leaks)
        seen.add((bool(own_leaks), bool(merge_leaks)))
    assert seen >= {(False, False), (False, True)}  # or these histories would prove nothing
