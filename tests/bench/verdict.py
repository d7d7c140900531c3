"""The time to a verdict, as a ratio to an empty Textual app or to `git status`."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from boundtui.storage.answer_cache import cache_folder
from tests.bench import monorepo
from tests.bench.terminal import on_screen
from tests.bench.timing import BOUNDTUI, finished, medians
from tests.keys import make_key
from tests.repos import SETS_FILE, Scratch
from tests.tickets import TEAM_FILE, open_ticket

ROUNDS = 11
_EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    def compose(self):
        yield Static("Ready")

Empty().run()
"""
# The least that any Textual app could do to show one changed file: git works while Textual is imported.
_STATUS_APP = """
import subprocess
git = subprocess.Popen(["git", "status", "--short"], stdout=subprocess.PIPE, text=True)

from textual.app import App
from textual.widgets import Static

class Status(App):
    def compose(self):
        yield Static(git.stdout.read())

Status().run()
"""


def compare(title, measures, rounds=ROUNDS):
    """The first measure is the one that the others are divided by."""
    seconds = medians(measures, rounds)
    unit = next(iter(seconds.values()))
    print(f"{title} (median of {rounds})")
    for name, took in seconds.items():
        print(f"  {name:<40}{took:6.2f} s {took / unit:6.2f}x", flush=True)


def git_status(root):
    return {"git status": partial(finished, root, "git", "status", exits=0)}


def empty_app(root):
    return {"an empty Textual app": partial(on_screen, root, [sys.executable, "-c", _EMPTY_APP], ["Ready"])}


def check_and_launch(root):
    return {
        "launch, to the first leak's diff": partial(
            on_screen, root, [BOUNDTUI], ["D_LEAK", monorepo.CHANGED_NAME, "@@"]
        ),
        "check": partial(finished, root, BOUNDTUI, "check"),
    }


def with_nothing_cached(root, *flags):
    with tempfile.TemporaryDirectory() as state:
        return finished(root, "env", f"XDG_STATE_HOME={state}", BOUNDTUI, "check", "--base", "main", *flags)


def sealed_and_changed(root, size, changed):
    targets = monorepo.build(root, size, changed)
    finished(root, BOUNDTUI, "declare", "--yes", exits=0)
    monorepo.change(root, targets)
    return targets


def move_to_a_signed_ticket(root, targets):
    """The same sets, as the team's and a ticket's, and the same change on the ticket's branch."""
    scratch = Scratch(root)
    scratch.git("checkout", "-q", "--", ".")
    finished(root, BOUNDTUI, "close", exits=0)
    sets = json.loads(scratch.read(SETS_FILE))
    write = sets.pop("write")
    key = make_key(Path.home() / ".ssh", root.name)
    scratch.commit({SETS_FILE: None, TEAM_FILE: sets | {"signers": [key.signer]}})
    open_ticket(scratch, "agent/fix", write=write)
    monorepo.change(root, targets)


def small(root):
    targets = sealed_and_changed(root, 1000, 23)
    compare("1,000 files, 23 changed, sealed", empty_app(root) | check_and_launch(root))
    move_to_a_signed_ticket(root, targets)
    compare("The same, with team sets and a signed ticket", empty_app(root) | check_and_launch(root))


def large(root):
    targets = sealed_and_changed(root, 100_000, 23)
    measures = git_status(root) | check_and_launch(root)
    status_app = [sys.executable, "-c", _STATUS_APP]
    measures["a Textual app of git status alone"] = partial(on_screen, root, status_app, [monorepo.CHANGED_NAME])
    if shutil.which("lazygit"):
        config = root.with_name("lazygit.yml")
        config.write_text("disableStartupPopups: true\nupdate: {method: never}\ngit: {autoFetch: false}\n")
        lazygit = ["lazygit", "--use-config-file", config]
        measures["lazygit, to the first file"] = partial(on_screen, root, lazygit, [monorepo.CHANGED_NAME])
    compare("100,000 files, 23 changed, sealed", measures)

    commit = subprocess.check_output(["git", "stash", "create"], cwd=root, text=True).strip()
    ranges = {
        "check --base": partial(finished, root, BOUNDTUI, "check", "--base", "main"),
        "check --base, nothing cached": partial(with_nothing_cached, root),
        "check --base --head": partial(finished, root, BOUNDTUI, "check", "--base", "main", "--head", commit),
        "check --base --head, nothing cached": partial(with_nothing_cached, root, "--head", commit),
    }
    compare("The same, as a range", git_status(root) | ranges, 5)

    (root / "dump.bin").write_bytes(os.urandom(10**6) * 200)
    (root / "bundle.js").write_text("var a=1;" * 625_000)
    monorepo.settle(root)
    compare("The same, with a new 200 MB file and a 5 MB line", git_status(root) | check_and_launch(root), 5)
    monorepo.git(root, "clean", "-qf")

    move_to_a_signed_ticket(root, targets)
    compare("The same, with team sets and a signed ticket", git_status(root) | check_and_launch(root))


def wide(root):
    targets = sealed_and_changed(root, 20_000, 5000)

    def after_an_edit():
        with (root / targets[0]).open("a") as file:
            file.write("total = 1\n")
        return finished(root, BOUNDTUI, "check")

    def for_the_first_time():
        for kind in ("findings", "cleared"):
            for file in cache_folder(root).glob(f"{kind}-*"):
                file.unlink()
        return finished(root, BOUNDTUI, "check")

    compare("20,000 files, 5,000 changed, sealed", git_status(root) | check_and_launch(root), 7)
    compare("The same, after an edit", git_status(root) | {"check": after_an_edit}, 7)
    compare("The same, with all findings to work out", git_status(root) | {"check": for_the_first_time}, 5)


def run():
    for part in (small, large, wide):
        with tempfile.TemporaryDirectory() as scratch:
            part(Path(scratch, part.__name__))
