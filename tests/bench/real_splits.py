"""Split real commits, and set the result against alphabetical chunks of the same size.

    python -m tests.bench.real_splits CLONE[@REV] ...

From each clone it takes the newest commits that change 15 to 80 files, ten or more of them source. Nothing is written
to the clone.
"""

import sys
from collections import Counter

from boundtui.languages.registry import has_readable_imports
from boundtui.repo.git import open_repo
from boundtui.repo.objects import diff_trees
from boundtui.split.change import finished_change
from boundtui.verdict.request import Request

PER_CLONE = 8


def commits(repo, revision):
    found = 0
    for commit in repo.line("rev-list", "--min-parents=1", "--max-parents=1", revision).split():
        paths = diff_trees(repo, f"{commit}^", commit)
        if 15 <= len(paths) <= 80 and sum(map(has_readable_imports, paths)) >= 10:
            yield commit
            if (found := found + 1) == PER_CLONE:
                return


def measure(repo, commit):
    plan = finished_change(repo, Request(f"{commit}^", commit)).propose()
    chunk_of = {path: number // plan.facts.cap for number, path in enumerate(sorted(plan.part_of))}
    needs = {(link.then, link.first): plan.in_cycle(link) for link in plan.facts.links if link.is_need}
    tests = [link for link in plan.facts.links if link.kind == "test"]
    row = Counter({"commits": 1, "files": len(chunk_of), "needs": len(needs), "cycles": len(plan.cycles)})
    row["test pairs"] = len(tests)
    for name, where in (("split", plan.part_of), ("chunks", chunk_of)):
        late = [in_cycle for (then, first), in_cycle in needs.items() if where[first] > where[then]]
        row[f"{name}: parts"] = len(set(where.values()))
        row[f"{name}: later, outside cycles"] = late.count(False)
        row[f"{name}: later, in cycles"] = late.count(True)
        row[f"{name}: tests parted"] = sum(where[link.then] != where[link.first] for link in tests)
    return row


def main(clones):
    columns = {}
    for clone in clones:
        folder, _, revision = clone.partition("@")
        repo = open_repo(folder)
        columns[repo.root.name] = Counter()
        for commit in commits(repo, revision or "HEAD"):
            columns[repo.root.name].update(measure(repo, commit))
    total = Counter()
    for column in columns.values():
        total.update(column)
    columns["all"] = total
    print(" " * 30, *(f"{name:>18}" for name in columns))
    for key in total:
        print(f"{key:<30}", *(f"{column[key]:>18}" for column in columns.values()))


if __name__ == "__main__":
    main(sys.argv[1:])
