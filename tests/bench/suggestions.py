"""How good the suggested write sets are, and how often the warning from history is right.

    python -m tests.bench.suggestions TICKETS CLONES

TICKETS is either a .tsv of commits, with the columns `repo` (OWNER/NAME) and `sha`, whose messages are the goals; or a
.jsonl of issue reports with SWE-bench's keys: `repo`, `base_commit`, `problem_statement` and `patch`. CLONES is as for
tests.bench.honest_commits. Each goal is asked of the files and the history from before its fix.

The files to find are the changed source files that existed, tests aside. For the warning, each of them in turn is the
whole write set, and a warning is right if the file that it names changed too.
"""

import argparse
import csv
import json
import os
import re
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from boundtui.codegraph.partners import usual_partners
from boundtui.codegraph.sources import codebase_of_tree
from boundtui.codegraph.suggest import suggest_write_set
from boundtui.codegraph.text_index import index_file
from boundtui.languages.registry import language_of
from boundtui.languages.testfiles import is_test_code
from boundtui.repo.history import recent_commits
from boundtui.repo.objects import Tree, diff_trees
from boundtui.session.write_set_warnings import would_leak
from boundtui.sets.bounds import Bounds
from boundtui.sets.editing import sorted_names
from boundtui.sets.suggest import suggest
from tests.bench.honest_commits import scratch_clone


class Fix(NamedTuple):
    base: str
    goal: str
    changed: set[str]


def rows_of(file):
    with file.open(newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t") if file.suffix == ".tsv" else map(json.loads, lines))


def fix_of(row, scratch):
    if "sha" not in row:
        changed = set(re.findall(r"^diff --git a/(\S+)", row["patch"], re.MULTILINE))
        return Fix(row["base_commit"], row["problem_statement"], changed)
    base = scratch.git("rev-parse", f"{row['sha']}^")
    message = scratch.git("log", "-1", "--format=%B", row["sha"])
    return Fix(base, message, set(diff_trees(scratch.repo, base, row["sha"])))


def measure(repo, fix, with_warnings):
    tree = Tree(repo, fix.base)
    codebase = codebase_of_tree(tree, Bounds({}).is_secret)
    sources = {path for path in fix.changed if language_of(path) and not is_test_code(path)}
    wanted = sources & tree.entries.keys()
    counts = Counter({"new source files": len(sources - wanted)})
    if not wanted:
        return counts
    history = recent_commits(repo, fix.base)
    counts.update({"tickets": 1, "files": len(wanted)})
    for name, goal in (("text", fix.goal), ("title", fix.goal.strip().partition("\n")[0])):
        files = suggest_write_set(goal, codebase, history=history, index_file=index_file(repo.root), fill=True)
        ticked = {file.path for file in files if file.is_near_certain}
        counts[f"{name}: among eight"] = sum(file.path in wanted for file in files)
        counts[f"{name}: first"] = files[0].path in wanted
        counts[f"{name}: ticked"] = len(ticked)
        counts[f"{name}: ticked, right"] = len(ticked & wanted)
    if with_warnings:
        counts.update(measure_warnings(tree, history, wanted, fix.changed))
    return counts


def measure_warnings(tree, history, wanted, changed):
    names = sorted_names(tree.entries)
    bounds = Bounds({"frozen": [entry.entry for entry in suggest(names, frozenset()) if entry.set == "frozen"]})

    def warned(write):
        return usual_partners(write, history, lambda path: would_leak(bounds, tree.entries, path))

    partners = [partner.path for path in wanted for partner in warned([path])]
    return {
        "warnings": len(partners),
        "warnings, right": sum(path in changed for path in partners),
        "warned though complete": bool(warned([path for path in changed if bounds.set_of(path) != "frozen"])),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tickets", type=Path)
    parser.add_argument("clones", type=Path)
    args = parser.parse_args()
    rows = rows_of(args.tickets)
    total = Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(XDG_STATE_HOME=f"{folder}/state")
        for name in dict.fromkeys(row["repo"] for row in rows):
            scratch = scratch_clone(args.clones, name, Path(folder))
            counts = Counter()
            for row in rows:
                if row["repo"] == name:
                    counts.update(measure(scratch.repo, fix_of(row, scratch), with_warnings="sha" in row))
            print(f"{name}: {counts['text: among eight']} of {counts['files']} among eight", flush=True)
            total.update(counts)
    for key, number in total.items():
        print(f"{key:<26}{number:>5}")


if __name__ == "__main__":
    main()
