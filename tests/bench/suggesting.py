"""How long `boundtui suggest` takes in a repository of 5,000 files, start to exit."""

import json
import statistics
import sys
import tempfile
from pathlib import Path

from tests.bench.splitting import FILES, build, timed

ROUNDS = 5
TARGETS = {"cold": 5.0, "warm": 1.0}
GOAL = "The cart's price ignores the tax\n\nAn order from the store is reported at the wrong size once stock runs out."


def run():
    """Prints the medians beside their targets, and returns them in seconds."""
    times = {kind: [] for kind in TARGETS}
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch, "repo")
        repo.mkdir()
        build(repo)
        suggest = [sys.executable, "-m", "boundtui", "suggest", "-C", str(repo), "--goal", GOAL, "--format", "json"]
        timed(suggest, Path(scratch, "compiling"))
        for number in range(ROUNDS):
            for seconds in times.values():
                taken, output = timed(suggest, Path(scratch, f"state{number}"))
                seconds.append(taken)
                assert len(json.loads(output)["files"]) == 8
    medians = {kind: statistics.median(seconds) for kind, seconds in times.items()}
    print(f"suggest: among {FILES:,} files, whole process, median of {ROUNDS}")
    for kind, seconds in medians.items():
        print(f"  {kind:<14}{seconds:6.2f} s  target {TARGETS[kind]:g} s")
    return medians


if __name__ == "__main__":
    run()
