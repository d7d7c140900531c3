"""Running boundtui in a process that is really killed, or whose writes really fail."""

import itertools
import signal
import subprocess
import sys

# Python tells an audit hook of each of these just before it happens.
_KILLER = """
import os, sys
def count_down(event, args, left=[{steps}]):
    if event in ("os.rename", "os.link", "os.chmod") and any(str(arg).startswith({root!r}) for arg in args):
        left[0] -= 1
        if left[0] < 0:
            os.kill(os.getpid(), 9)
sys.addaudithook(count_down)
"""


def command(*args):
    return f"from boundtui.cli import main; raise SystemExit(main({list(args)!r}))"


def run_python(scratch, code):
    return subprocess.run([sys.executable, "-Bc", code], cwd=scratch.root, capture_output=True, text=True)


def killed_at(scratch, code, steps):
    """Whether the code was killed, after that many renames, links and changes of mode in the repository."""
    done = run_python(scratch, _KILLER.format(steps=steps, root=str(scratch.root)) + code)
    assert done.returncode in (0, -signal.SIGKILL), done.stderr
    return done.returncode != 0


def each_kill(scratch, code):
    """Yields after a kill at each step in turn, until the code gets through."""
    for steps in itertools.count():
        if not killed_at(scratch, code, steps):
            assert steps > 0
            return
        yield


def with_size_limit(size):
    """Code after which a write past that size fails as on a full disk: with an error that names no file."""
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))\n"
