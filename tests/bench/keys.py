"""How long a key takes in the real program, from sending it to the last byte of its frame; and the memory held."""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from tests.bench import monorepo
from tests.bench.terminal import Terminal
from tests.bench.timing import BOUNDTUI, finished

ROWS = 100_000
_FOLDERS = 100
_SMALL = "def size():\n    return 1\n"
_BETWEEN_KEYS = 0.12  # of silence, so that a late frame of one key is not taken for the next key's
_HELD_KEY = 0.04  # between the repeats of a key that is held down
_MOVES = ["j"] * 70 + ["C-d"] * 5 + ["G"] + ["k"] * 20 + ["C-u"] * 3 + ["g"]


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
    stream = [f"blob\nmark :1\ndata {len(_SMALL)}\n{_SMALL}\n", commit("main"), put("review/session_sets.json", sets)]
    stream += [put("big.py", module(1)), put("README.md", "Bench\n")]
    for folder in folders:
        stream += [f"M 100644 :1 {folder}/file{at:04}.py\n" for at in range(ROWS // _FOLDERS)]
    stream += [commit("work", "from refs/heads/main\n"), put("big.py", module(2))]
    stream += [put(f"{folder}/file0000.py", _SMALL.replace("1", "2")) for folder in folders]
    subprocess.run(["git", "init", "-q", root], check=True)
    subprocess.run(["git", "-C", root, "fast-import", "--quiet"], input="".join(stream).encode(), check=True)


def report(name, times):
    p95 = statistics.quantiles(times, n=20)[-1]
    figures = f"median {statistics.median(times):5.1f} ms   p95 {p95:5.1f} ms   worst {max(times):5.1f} ms"
    print(f"{name:<44} {figures}   ({len(times)} keys)", flush=True)


def time_keys(terminal, keys):
    times = []
    for key in keys:
        times.append(terminal.time_key(key)[0])
        terminal.wait_for_silence(_BETWEEN_KEYS)
    return times


def in_long_panes(root):
    build(root)
    with Terminal(root, [BOUNDTUI, "review", "--base", "main", "--head", "work"]) as terminal:
        terminal.wait_for("D_LEAK", "price_1", "finding")
        terminal.wait_for_silence(1)
        time_keys(terminal, ["Tab"])
        report("A key in a 100,000-line diff, side by side", time_keys(terminal, _MOVES))
        time_keys(terminal, ["v"])
        report("A key in a 100,000-line diff, unified", time_keys(terminal, _MOVES))
        print(f"Peak memory, with 100,000 files and that diff: {terminal.peak_megabytes():.0f} MB")
        terminal.press("t")
        terminal.wait_for("file0999.py")
        terminal.wait_for_silence(1)
        time_keys(terminal, ["g"])
        report("A key in a 100,000-row tree", time_keys(terminal, _MOVES))
        terminal.press("t n")  # the callers of the next leak's function are looked for in every file
        terminal.wait_for("size")
        time.sleep(5)
        print(f"Peak memory, with the tree and the import graph as well: {terminal.peak_megabytes():.0f} MB")


def while_findings_load(root):
    """The cursor goes down the list from the first frame until the findings are in. Each launch has a new change."""
    targets = monorepo.build(root, 20_000, 5000)
    finished(root, BOUNDTUI, "declare", "--yes", exits=0)
    times = []
    for _ in range(5):
        monorepo.change(root, targets)
        with Terminal(root, [BOUNDTUI]) as terminal:
            terminal.wait_for("D_LEAK", "@@")
            shown = b""
            while b"no findings" not in shown:
                milliseconds, frame = terminal.time_key("j")
                times.append(milliseconds)
                shown = frame
                rested = time.perf_counter() + _HELD_KEY
                while time.perf_counter() < rested:
                    shown += terminal.read(0.005)
    report("A key while 5,000 files' findings load", times)


def run():
    with tempfile.TemporaryDirectory() as scratch:
        in_long_panes(Path(scratch, "long"))
        while_findings_load(Path(scratch, "wide"))
