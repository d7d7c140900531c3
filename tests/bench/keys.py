"""Key latency of the real program on a pseudo-terminal: from writing a key to the last byte of its first frame.

Run it with `python -m tests.bench.keys`.
"""

import json
import os
import select
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROWS = 100_000
COLUMNS, LINES = 170, 50
_FOLDERS = 100
_SAME_FRAME = 0.002  # a frame is written at once, so a longer silence ends it
_BETWEEN_KEYS = 0.12  # of silence, so that a late frame of one key is not taken for the next key's
_HALF_DOWN, _HALF_UP = "\x04", "\x15"


def build(root):
    """100,000 files, with a change in each folder so that all of the tree opens, and a half-rewritten long file."""

    def put(path, text):
        return f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"

    def commit(branch, parent=""):
        return f"commit refs/heads/{branch}\ncommitter Bench <bench@example.com> 0 +0000\ndata 0\n{parent}"

    def module(factor):
        return "".join(
            f'def price_{at}(cart):\n    total = sum(cart["line {at}"]) * {factor}\n    rate = {at} + {factor}\n'
            "    return round(total * rate, 2)\n"
            for at in range(ROWS // 4)
        )

    folders = [f"src/part{number:03}" for number in range(_FOLDERS)]
    sets = json.dumps({"write": ["README.md"], "frozen": ["big.py"], "scoring_tests": []})
    stream = ["blob\nmark :1\ndata 6\nx = 1\n\n", commit("main"), put("review/session_sets.json", sets)]
    stream += [put("big.py", module(1)), put("README.md", "Bench\n")]
    for folder in folders:
        stream += [f"M 100644 :1 {folder}/file{at:04}.py\n" for at in range(ROWS // _FOLDERS)]
    stream += [commit("work", "from refs/heads/main\n"), put("big.py", module(2))]
    stream += [put(f"{folder}/file0000.py", "x = 2\n") for folder in folders]
    subprocess.run(["git", "init", "-q", root], check=True)
    subprocess.run(["git", "-C", root, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)


class Terminal:
    """Review, running on a pseudo-terminal."""

    def __init__(self, root, home):
        import pty
        import termios

        self.fd, child = pty.openpty()
        termios.tcsetwinsize(child, (LINES, COLUMNS))
        env = {name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS", "LINES")}
        env |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "XDG_STATE_HOME": home, "XDG_CONFIG_HOME": home}
        command = [sys.executable, "-m", "boundtui", "review", "--base", "main", "--head", "work"]
        self.process = subprocess.Popen(command, cwd=root, env=env, stdin=child, stdout=child, stderr=child)
        os.close(child)

    def read(self, seconds):
        return os.read(self.fd, 1 << 20) if select.select([self.fd], [], [], seconds)[0] else b""

    def wait_for(self, *words):
        seen, deadline = b"", time.monotonic() + 120
        while not all(word.encode() in seen for word in words):
            assert time.monotonic() < deadline, f"{words} never appeared"
            seen += self.read(1)
        while self.read(1):
            pass

    def latency(self, key):
        """Press a key, and return the milliseconds until its first frame was drawn."""
        began = time.perf_counter()
        os.write(self.fd, key.encode())
        assert self.read(10), f"{key!r} drew nothing"
        ended = time.perf_counter()
        while self.read(_SAME_FRAME):
            ended = time.perf_counter()
        while self.read(_BETWEEN_KEYS):
            pass
        return (ended - began) * 1000

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.fd)


def report(name, keys, terminal):
    times = [terminal.latency(key) for key in keys]
    p95 = statistics.quantiles(times, n=20)[-1]
    print(f"{name:<44} median {statistics.median(times):5.1f} ms   p95 {p95:5.1f} ms   ({len(times)} keys)")
    return p95


def run():
    """Prints, and returns, the 95th percentile in milliseconds for each pane."""
    moves = ["j"] * 70 + [_HALF_DOWN] * 5 + ["G"] + ["k"] * 20 + [_HALF_UP] * 3 + ["g"]
    with tempfile.TemporaryDirectory(prefix="boundtui-keys-") as scratch:
        root = Path(scratch, "repo")
        build(root)
        terminal = Terminal(root, scratch)
        try:
            terminal.wait_for("D_LEAK", "price_1", "finding")
            terminal.latency("\t")
            results = {"split": report("A key in a 100,000-line diff, side by side", moves, terminal)}
            terminal.latency("v")
            results["unified"] = report("A key in a 100,000-line diff, unified", moves, terminal)
            os.write(terminal.fd, b"t")
            terminal.wait_for("file0999.py")
            terminal.latency("g")
            results["tree"] = report("A key in a 100,000-row tree", moves, terminal)
        finally:
            terminal.close()
    return results


if __name__ == "__main__":
    run()
