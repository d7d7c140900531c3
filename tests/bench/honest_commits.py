"""Replay merged fixes and features under the sets that `init` proposes, and count the verdicts.

    python -m tests.bench.honest_commits COMMITS.tsv CLONES [--only OWNER/NAME] [--no-sign-off]

COMMITS.tsv has the columns `repo` (OWNER/NAME) and `sha`. CLONES holds a clone of each, bare or not, as OWNER+NAME or
OWNER+NAME/repo. Nothing is written to the clones, and the signing key is made for the run.

The team sets are proposed for each commit's parent, with a signer and so with `strict`. The write set is the changed
files that are neither frozen nor secret. A commit that does not pass gets one `sign-off --all`, and is judged again.
"""

import argparse
import csv
import json
import os
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

from boundtui.repo.objects import Tree, diff_trees
from boundtui.repo.writing import commit_files, commit_tree, write_tree
from boundtui.sets.bounds import TEAM_SETS_FILE, Bounds
from boundtui.sets.editing import sorted_names
from boundtui.sets.entries import entry_for
from boundtui.sets.file import dump_sets
from boundtui.sets.team_proposal import propose_team_sets
from boundtui.verdict.file_facts import facts_of_tree
from boundtui.verify.suggested_checks import manifest_text
from tests.keys import make_key
from tests.repos import Scratch


def isolate(folder):
    """Keep the run away from the user's settings and state."""
    (folder / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.com\n")
    os.environ.update(HOME=str(folder), XDG_STATE_HOME=f"{folder}/state", XDG_CACHE_HOME=f"{folder}/cache")


def clone_of(clones, name):
    source = clones / name.replace("/", "+")
    return source / "repo" if (source / "repo").is_dir() else source


def scratch_clone(clones, name, folder):
    """A repository with no files checked out, which borrows the clone's objects."""
    source = clone_of(clones, name)
    Scratch(folder).git("clone", "-q", "--shared", "--no-checkout", "--template=", source.absolute(), name)
    scratch = Scratch(folder / name)
    # The clone may lack its largest files, as a partial clone does.
    Path(folder, name, ".git/objects/pack/borrowed.promisor").touch()
    return scratch


def replay(scratch, sha, signer, sets_file):
    """Put the commit on a branch, above its parent plus the team sets. Return the flags that judge it."""
    repo = scratch.repo
    parent = scratch.git("rev-parse", f"{sha}^")
    tree = Tree(repo, parent)
    facts = facts_of_tree(tree, Bounds({}))
    team = propose_team_sets(sorted_names(tree.paths), facts, partial(manifest_text, tree), signer)
    base = commit_files(repo, parent, {TEAM_SETS_FILE: dump_sets(team)}, "Add the team sets")
    team_file = Tree(repo, base).under(TEAM_SETS_FILE)
    head = commit_tree(repo, write_tree(repo, sha, team_file, missing_ok=True), [base], "Replay")
    scratch.git("update-ref", f"refs/heads/replay-{sha}", head)

    bounds = team.bounds()
    changed = diff_trees(repo, base, head)
    write = [entry_for(path) for path in changed if bounds.set_of(path) not in ("frozen", "secret")]
    sets_file.write_text(json.dumps({"ticket": sha[:10], "write": write}))
    return ["--base", base, "--head", f"replay-{sha}", "--sets", sets_file]


def check(scratch, flags):
    ran = scratch.run("check", *flags, "--format", "json")
    assert ran.code < 2, ran.err
    return json.loads(ran.out)


def causes(report):
    """Why a commit did not pass by itself."""
    found = [f"{change['path']}: {change['reason']}" for change in report["changes"] if change["leak"]]
    found += [f"{high['path']}: {high['rule']}" for high in report["findings"] if high["severity"] == "high"]
    return found or [report["summary"]]


def outcome_after_sign_off(scratch, flags, first, key):
    if any(change["set"] == "secret" for change in first["changes"]):
        return "touches a secret"
    if first["verdict"] == "C_SPLIT_TICKET":
        return "over the cap"
    signing = scratch.run("sign-off", "--all", "--reason", "Read it", *flags, "--key", key.file, "--yes")
    report = check(scratch, flags)
    if report["verdict"] == "C_SPLIT_TICKET":
        return "over the cap"
    if report["verdict"] != "D_SIGNED_OFF":
        print("   ", signing.err.strip())
    return report["verdict"]


def measure(rows, clones, folder, sign_off):
    key = make_key(folder / "keys")
    scratches = {name: scratch_clone(clones, name, folder) for name in dict.fromkeys(row["repo"] for row in rows)}
    counts = {name: Counter() for name in scratches}
    for row in rows:
        scratch = scratches[row["repo"]]
        flags = replay(scratch, row["sha"], key.signer, folder / "sets.json")
        report = check(scratch, flags)
        outcome = report["verdict"]
        if outcome != "D_BOUND_OK" and sign_off:
            outcome = outcome_after_sign_off(scratch, flags, report, key)
        counts[row["repo"]][outcome] += 1
        print(row["repo"], row["sha"][:10], outcome, flush=True)
        if outcome != "D_BOUND_OK":
            print(*(f"    {cause}" for cause in causes(report)), sep="\n", flush=True)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commits", type=Path)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--only", metavar="OWNER/NAME", action="append", help="only this repository's commits")
    parser.add_argument("--no-sign-off", action="store_true", help="stop at the first verdict")
    args = parser.parse_args()
    with args.commits.open(newline="") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if not args.only or row["repo"] in args.only]

    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder))
        counts = measure(rows, args.clones, Path(folder), sign_off=not args.no_sign_off)
    counts["all"] = sum(counts.values(), Counter())
    for name, outcomes in counts.items():
        shares = (f"{outcome} {n} ({n / outcomes.total():.0%})" for outcome, n in outcomes.most_common())
        print(f"{name:<32}", ", ".join(shares))


if __name__ == "__main__":
    main()
