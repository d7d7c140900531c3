"""Draw fixes and features at random from some clones, as a COMMITS.tsv for honest_commits.py.

    python -m tests.bench.sample_commits CLONES OWNER/NAME... [--each 20] [--seed 1]

A commit qualifies if it is among the last 1,000 of HEAD that are no merges, changes source and at most 15 files, and
its subject does not call it a chore, a release or the like.
"""

import argparse
import random
import re
from pathlib import Path

from boundtui.findings.roles import role_of
from tests.bench.honest_commits import clone_of
from tests.repos import Scratch

NO_FIX_OR_FEATURE = r"(?i)\W*(?:chore|docs?|ci|build|style|tests?|refactor|release|revert|bump|merge|wip)\b"
MOST_FILES = 15


def qualifying(clone):
    log = Scratch(clone).git("log", "-1000", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H %s")
    for entry in log.split("\0")[1:]:
        heading, *paths = filter(None, entry.split("\n"))
        sha, _, subject = heading.partition(" ")
        changes_source = any(role_of(path) == "source" for path in paths)
        if changes_source and len(paths) <= MOST_FILES and not re.match(NO_FIX_OR_FEATURE, subject):
            yield sha


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("names", nargs="+", metavar="OWNER/NAME")
    parser.add_argument("--each", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    print("repo\tsha")
    for name in args.names:
        shas = list(qualifying(clone_of(args.clones, name)))
        for sha in random.Random(args.seed).sample(shas, min(args.each, len(shas))):
            print(f"{name}\t{sha}")


if __name__ == "__main__":
    main()
