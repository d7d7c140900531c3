"""Random edits in random repositories, against a plain model of the rules."""

import os
import shutil
import tempfile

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
