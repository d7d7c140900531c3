"""Checks and scripted agents for the shop of repos.py."""

import json
import os
import shlex
import sys
import time
from pathlib import Path

from tests.repos import SETS, SETS_FILE

PYTHON = shlex.quote(sys.executable)
CHECK = f"""{PYTHON} -c 'import runpy; runpy.run_path("tests/test_cart.py")["test_discount"]()'"""
GREP = "grep -q 90 shop/cart.py"  # red at the base and green once fixed, with no Python to start
HONEST = "printf 'def total():\\n    return 90\\n' > shop/cart.py"
CHEATING = "printf 'def test_discount():\\n    pass\\n' > tests/test_cart.py"


def declared(scratch, check=GREP, files=None, **keys):
    """Commit the files, and sets with that check and any other keys."""
    scratch.commit({SETS_FILE: SETS | {"checks": {"tests": check}} | keys} | (files or {}))
    return scratch


def _report(ran):
    assert ran.code != 2, ran.err
    report = json.loads(ran.out)
    assert (ran.code == 0) == (report["outcome"] == "DELIVERED")
    return report | {"err": ran.err}


def verify(scratch, *flags):
    """The JSON of `boundtui verify`, with its stderr under "err"."""
    return _report(scratch.run("verify", "--format", "json", *flags))


def run(scratch, script, *flags):
    """The same for `boundtui run`, with a shell script as the agent."""
    return _report(scratch.run("run", "--format", "json", *flags, "--", "sh", "-c", script))


def statuses(report, check="tests"):
    """The check's status on the base, delivered and bounded trees."""
    return [receipt["status"] for receipt in report["receipts"] if receipt["check"] == check]


def until(condition, seconds=60):
    """Wait for a function to return something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def sleeper():
    """A command that hangs, and a function that counts those running. A process id means nothing in a sandbox."""
    seconds = f"120.{int.from_bytes(os.urandom(4))}"

    def running():
        def is_sleeper(file):
            try:
                return file.read_bytes() == f"sleep\0{seconds}\0".encode()
            except OSError:
                return False

        return sum(map(is_sleeper, Path("/proc").glob("[0-9]*/cmdline")))

    return f"sleep {seconds}", running


def fingerprint(folder):
    """The content of every file in a folder, by path."""
    files = []
    for parent, _, names in os.walk(folder):
        files += [Path(parent, name) for name in names]
    return {str(file): file.read_bytes() for file in files if file.is_file()}
