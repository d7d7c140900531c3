"""Ask `extend_tests` about changes that are labelled as weakening a check. It must admit none.

    python -m tests.bench.weakening_changes LABELLED.tsv CLONES

LABELLED.tsv has the columns `repo`, `sha`, `path` and `label`. Each path is judged as if `extend_tests` listed it.
"""

import argparse
import csv
import json
import tempfile
from collections import Counter
from pathlib import Path

from boundtui.sets.entries import entry_for
from tests.bench.honest_commits import check, isolate, scratch_clone


def is_admitted(scratch, row, sets_file):
    entries = [entry_for(row["path"])]
    sets = {"write": ["no-such-file"], "frozen": entries, "extend_tests": entries, "scoring_tests": []}
    sets_file.write_text(json.dumps(sets))
    report = check(scratch, ["--base", f"{row['sha']}^", "--head", row["sha"], "--sets", sets_file])
    [change] = [change for change in report["changes"] if change["path"] == row["path"]]
    assert "may only grow" in change["reason"] or "only grew" in change["reason"], change
    return not change["leak"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("labelled", type=Path)
    parser.add_argument("clones", type=Path)
    args = parser.parse_args()
    with args.labelled.open(newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["label"] == "weakens"]

    counts = Counter()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        isolate(folder)
        scratches = {repo: scratch_clone(args.clones, repo, folder) for repo in {row["repo"] for row in rows}}
        for row in rows:
            admitted = is_admitted(scratches[row["repo"]], row, folder / "sets.json")
            counts[admitted] += 1
            if admitted:
                print("admitted:", row["repo"], row["sha"][:10], row["path"])
    print(f"{counts[True]} of {counts.total()} admitted")


if __name__ == "__main__":
    main()
