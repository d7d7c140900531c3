"""Timing whole processes, in turns, so that a slow minute falls on all of them."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

BOUNDTUI = str(Path(sys.executable).with_name("boundtui"))


def finished(root, *command, exits=1):
    """Seconds from start to exit."""
    began = time.perf_counter()
    done = subprocess.run(command, cwd=root, capture_output=True)
    took = time.perf_counter() - began
    assert done.returncode == exits, done.stderr
    return took


def medians(measures, rounds):
    """Each measure once to warm up, then all in turns."""
    times = {name: [] for name in measures}
    for _ in range(rounds + 1):
        for name, measure in measures.items():
            times[name].append(measure())
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}
