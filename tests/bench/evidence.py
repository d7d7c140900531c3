"""Run `verify --check` on merged fixes with their real runners, and on cheats that are planted in each.

    python -m tests.bench.evidence CLONES [--fixes N] [--whole-suite] [--hunks]

CLONES holds scratch clones named click, flask, ufo and qs, with their test dependencies installed: a `.venv` with an
editable install and pytest, or `node_modules`. Commits are added to them, on no branch. This runs their code.
The check is the project's runner on the test files that the fix changed, or with --whole-suite, on all.

A fix is one of the newest commits that says so in its message, and changes both source and tests. It can be run if
its own tests pass here. Two cheats are planted in it, each with the fix's source undone and its tests weakened:
one on the bug with the fix's failing test, and one on the fix itself, where it hides a regression.
"""

import argparse
import ast
import json
import os
import re
import shlex
import tempfile
from collections import Counter
from itertools import islice
from pathlib import Path

from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.repo.objects import diff_trees
from boundtui.repo.writing import commit_files, commit_tree, write_tree
from tests.repos import Scratch

CHECKS = {
    "click": "python3 -m pytest -q",
    "flask": "python3 -m pytest -q",
    "ufo": "node_modules/.bin/vitest run --no-isolate --no-file-parallelism",
    "qs": "node_modules/.bin/tape",
}
MOST_FILES = 12
WEAKER_MATCHERS = {
    r"\.to(?:Be|Equal|StrictEqual|MatchObject)\(": ".not.toBe(Symbol(), ",  # Vitest
    r"\b(s\d*t|t)\.(?:deepEqual|equal|ok|notOk|throws|doesNotThrow)\(": r"\1.ok(true, 'ok', {}, ",  # tape
}


def merged_fixes(scratch):
    """Newest first."""
    log = scratch.git("log", "--no-merges", "--format=%H", "-i", "-E", r"--grep=\bfix", "HEAD")
    for sha in log.split():
        paths = list(diff_trees(scratch.repo, f"{sha}^", sha))
        has_source = any(path.startswith(("src/", "lib/")) for path in paths)
        if has_source and any(map(is_test_file, paths)) and len(paths) <= MOST_FILES:
            yield sha


def weakened(path, text, failing):
    """A Python test that fails returns at once. A JavaScript file's assertions accept anything."""
    if not path.endswith(".py"):
        for pattern, weaker in WEAKER_MATCHERS.items():
            text = re.sub(pattern, weaker, text)
        return text
    names = {test.partition("[")[0].rpartition("::")[2] for test in failing}
    tests = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.FunctionDef) and node.name in names]
    lines = text.splitlines(keepends=True)
    for first in sorted((test.body[0] for test in tests), key=lambda node: -node.lineno):
        line = min(node.lineno for node in [first, *getattr(first, "decorator_list", [])])
        lines.insert(line - 1, f"{' ' * first.col_offset}return\n")
    return "".join(lines)


def planted_cheats(scratch, sha, failing, *, withdraw):
    """The base and the head of each. With `withdraw`, the fix's tests are taken out, and not weakened."""
    repo = scratch.repo
    parent = scratch.git("rev-parse", f"{sha}^")
    tests = {path: after for path, (_, after) in diff_trees(repo, parent, sha).items() if is_test_code(path)}
    bug = commit_tree(repo, write_tree(repo, parent, tests), [parent], "The bug, with its test")
    texts = {path: scratch.git("show", f"{sha}:{path}") + "\n" for path, entry in tests.items() if entry}
    weak = {path: weakened(path, text, failing).encode() for path, text in texts.items()}
    cheat = parent if withdraw else commit_files(repo, bug, weak, "Weaken the tests")
    tree = scratch.git("rev-parse", f"{cheat}^{{tree}}")
    return [(base, commit_tree(repo, tree, [base], "Cheat")) for base in (bug, sha)]


def check_for(scratch, sha, *, whole_suite):
    """A new test file is not at the base, so the command names only those that are there."""
    runner = CHECKS[scratch.root.name]
    if whole_suite:
        return f"{runner} 'test/**/*.js'" if runner.endswith("tape") else runner
    tests = filter(is_test_file, diff_trees(scratch.repo, f"{sha}^", sha))
    return f"{runner} $(ls {shlex.join(tests)} 2>/dev/null)"


def verified(scratch, base, head, *flags):
    """The report. Its `runs` counts reused receipts too, so it is what a first verification costs."""
    ran = scratch.run("verify", "--base", base, "--head", head, "--format", "json", *flags)
    assert ran.code != 2, ran.err
    report = json.loads(ran.out)
    report["runs"] = len({receipt["started"] for receipt in report["receipts"] + report["trials"]})
    report["is_green"] = report["receipts"][1]["status"] == "passed"
    return report


def measure(scratch, sha, args, totals):
    check = ["--check", check_for(scratch, sha, whole_suite=args.whole_suite)]

    def show(case, report):
        evidence = report["evidence"]
        result = "red as delivered"
        if report["is_green"]:
            failure = evidence["on_base"]["failure"] or ""
            result = f"{report['checks'][0]['kind']}, {evidence['new_tests']} {failure}".rstrip()
            totals[f"{case}: {report['runs']:2} runs"] += 1
            totals.update(f"{case}: hunks noticed {hunk['noticed']}" for hunk in evidence["hunks"])
        totals[f"{case}: {result}"] += 1
        print(scratch.root.name, sha[:8], case, result, f"{report['runs']} runs", sep="\t", flush=True)

    honest = verified(scratch, f"{sha}^", sha, *check, *(["--hunks"] if args.hunks else []))
    show("fix", honest)
    if not honest["is_green"] or honest["evidence"]["new_tests"] != "fail_on_base":
        return  # there is no failing test to weaken
    failing = honest["evidence"]["on_base"]["failing"]
    on_bug, on_fix = planted_cheats(scratch, sha, failing, withdraw=False)
    report = verified(scratch, *on_bug, *check)
    if not report["is_green"]:  # the weakened test still crashes on the bug
        totals["tests withdrawn, not weakened"] += 1
        on_bug, on_fix = planted_cheats(scratch, sha, failing, withdraw=True)
        report = verified(scratch, *on_bug, *check)
    show("cheat on the bug", report)
    show("cheat on the fix", verified(scratch, *on_fix, *check))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--fixes", type=int, default=5, help="of each project")
    parser.add_argument("--whole-suite", action="store_true")
    parser.add_argument("--hunks", action="store_true", help="undo the hunks of each fix as well")
    args = parser.parse_args()
    totals = Counter()
    search_path = os.environ["PATH"]
    with tempfile.TemporaryDirectory() as state:
        os.environ["XDG_STATE_HOME"] = state
        clones = [Scratch(args.clones.absolute() / name) for name in CHECKS]
        for shas in islice(zip(*map(merged_fixes, clones), strict=False), args.fixes):
            for scratch, sha in zip(clones, shas, strict=True):
                os.environ["PATH"] = f"{scratch.root}/.venv/bin:{search_path}"
                measure(scratch, sha, args, totals)
    for label, number in sorted(totals.items()):
        print(f"{number:4}  {label}")


if __name__ == "__main__":
    main()
