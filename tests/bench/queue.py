"""The time until a queue of 30 branches, in a repository of 2,000 files, has all of its verdicts."""

import json
import os
import resource
import subprocess
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from tests.bench import monorepo
from tests.bench.terminal import on_screen
from tests.bench.timing import BOUNDTUI, finished, medians
from tests.keys import make_key
from tests.repos import SETS_FILE, Scratch
from tests.tickets import TEAM_FILE, open_ticket

FILES = 2000
BRANCHES = 30
ROUNDS = 5
QUEUE = [BOUNDTUI, "review", "--branches", "agent/*"]


def build(root, *, signed):
    """Each branch edits three source files, and every fifth a test too. The base gains a commit after every sixth."""
    monorepo.build(root, FILES, 0)
    scratch = Scratch(root)
    paths = [path for path in scratch.git("ls-files").split() if path.endswith(".py")]
    sources = [path for path in paths if "/src/" in path]
    tests = [path for path in paths if "/tests/" in path]
    sets = json.loads(scratch.read(SETS_FILE))
    if signed:
        del sets["write"]
        key = make_key(Path.home() / ".ssh", "bench")
        scratch.commit({SETS_FILE: None, TEAM_FILE: sets | {"signers": [key.signer]}})
    else:
        scratch.commit({SETS_FILE: sets | {"write": sources[:3]}})
    for number in range(BRANCHES):
        edited = sources[3 * number : 3 * number + 3] if signed else sources[:3]
        if signed:
            open_ticket(scratch, f"agent/{number}", ticket=f"T-{number}", write=edited)
        else:
            scratch.git("switch", "-qc", f"agent/{number}")
        if number % 5 == 0:
            edited = [*edited, tests[number]]
        scratch.commit({path: scratch.read(path).replace("* 7", f"+ {number}") for path in edited}, f"Fix {number}")
        scratch.git("switch", "-q", "main")
        if number % 6 == 5:
            scratch.commit({sources[-number]: "LATER = 1\n"})


def first_run(measure):
    """With nothing cached, as on the morning after a fetch."""
    with tempfile.TemporaryDirectory() as state:
        return measure(["env", f"XDG_STATE_HOME={state}", *QUEUE])


def cost(root):
    """The verdicts, and the CPU seconds of boundtui and all that it starts."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    rows = json.loads(subprocess.check_output([*QUEUE, "--format", "json"], cwd=root))["branches"]
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Counter(row["verdict"] for row in rows), seconds


def measure(root, title):
    def as_json(command):
        return finished(root, *command, "--format", "json", exits=0)

    def in_app(command):
        return on_screen(root, command, ["24 D_BOUND_OK"])  # the totals appear with the last verdict

    verdicts, cpu = cost(root)
    assert verdicts == {"D_BOUND_OK": 24, "D_LEAK": 6}, verdicts
    measures = {
        "as JSON, first run": partial(first_run, as_json),
        "as JSON, again": partial(as_json, QUEUE),
        "app, first run": partial(first_run, in_app),
        "app, again": partial(in_app, QUEUE),
    }
    print(f"{BRANCHES} branches, {FILES:,} files, {title}: to the last verdict (median of {ROUNDS})")
    for name, took in medians(measures, ROUNDS).items():
        print(f"  {name:<34}{took:6.2f} s")
    print(f"  {f'CPU of one first run, on {os.cpu_count()} cores':<34}{cpu:6.2f} s", flush=True)


def run():
    for title, signed in (("one sets file", False), ("a signed ticket each", True)):
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch, "repo")
            build(root, signed=signed)
            measure(root, title)
