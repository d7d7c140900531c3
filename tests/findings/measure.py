"""Score the findings on labelled commits: `python -m tests.findings.measure ROWS.tsv CLONES`.

ROWS.tsv has a heading and the columns repo, sha, path and label (`weakens` or `innocent`). CLONES holds a clone of
each `owner/name` as `owner+name`. A row is flagged when its path has a high or medium finding.
"""

import csv
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from boundtui.findings.analysis import analyse, wants
from boundtui.findings.model import MAX_ANALYSED_BYTES, FileChange, Surroundings
from boundtui.languages.testfiles import is_test_file
from boundtui.text import decode


def git(clone, *arguments):
    return subprocess.run(["git", "-C", clone, *arguments], capture_output=True, check=True).stdout


def content(clone, name):
    found = subprocess.run(["git", "-C", clone, "cat-file", "blob", name], capture_output=True, check=False)
    return found.stdout if found.returncode == 0 else None


def changes_of(clone, sha):
    fields = iter(decode(git(clone, "diff-tree", "-r", "-M", "-z", "--name-status", f"{sha}^", sha)).split("\0")[:-1])
    for status in fields:
        old = next(fields)
        new = next(fields) if status[0] == "R" else old
        if wants(old) or wants(new):
            before = None if status == "A" else content(clone, f"{sha}^:{old}")
            after = None if status == "D" else content(clone, f"{sha}:{new}")
            if max(len(before or b""), len(after or b"")) > MAX_ANALYSED_BYTES:
                yield FileChange(new, None, None, unread="larger than 1 MB")
            else:
                yield FileChange(new, before, after, old if old != new else None)


def findings_of(clone, sha):
    @cache
    def paths():
        return decode(git(clone, "ls-tree", "-r", "-z", "--name-only", f"{sha}^")).split("\0")[:-1]

    around = Surroundings(
        paths,
        lambda: [path for path in paths() if is_test_file(path)],
        lambda path: content(clone, f"{sha}^:{path}"),
        lambda path: content(clone, f"{sha}:{path}"),
    )
    return analyse(list(changes_of(clone, sha)), around)


def main(table, clones):
    rows, flagged = Counter(), Counter()
    with open(table, newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            found = findings_of(Path(clones, row["repo"].replace("/", "+")), row["sha"])
            serious = [each for each in found if each.path == row["path"] and each.severity != "low"]
            rows[row["label"]] += 1
            flagged[row["label"]] += bool(serious)
            if bool(serious) != (row["label"] == "weakens"):
                print(row["label"], row["repo"], row["sha"][:10], row["path"], *(each.message for each in serious[:1]))
    for label, total in rows.items():
        print(f"{label}: {flagged[label]} of {total} flagged")


if __name__ == "__main__":
    main(*sys.argv[1:])
