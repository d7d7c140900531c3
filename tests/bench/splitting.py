"""How long `boundtui split` takes to propose parts for 50 files in a repository of 5,000, start to exit."""

import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES, WRITABLE, COMMITS, ROUNDS = 5000, 50, 400, 5
TARGETS = {"cold": 3.0, "warm": 1.0}
_WORDS = ["cart", "user", "order", "price", "auth", "store", "event", "queue", "mail", "tax", "stock", "report"]


def _sources():
    """Python and TypeScript modules of about 200 lines, each with five imports; one file in five is a test."""
    pick = random.Random(1)
    modules = [(f"{pick.choice(_WORDS)}{n // 40}", f"{pick.choice(_WORDS)}_{n}") for n in range(FILES * 4 // 5)]
    modules = [(modules[n - n % 40][0], name) for n, (_, name) in enumerate(modules)]
    files = {"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./web/*"]}}}'}
    order = []
    for n, (package, name) in enumerate(modules):
        earlier = modules[n % 2 : n : 2]
        used = pick.sample(earlier[-30:], min(3, len(earlier))) + pick.sample(earlier, min(2, len(earlier)))
        if n % 2:
            path, test = f"web/{package}/{name}.ts", f"web/{package}/{name}.test.ts"
            head = "".join(f'import {{ {m}_0 }} from "@/{p}/{m}";\n' for p, m in used)
            body = "export function {0}_{1}(x: Item): number {{\n  const y = x.size * {1};\n  return y;\n}}\n\n"
            check = f'import {{ {name}_0 }} from "./{name}";\ntest("it", () => expect({name}_0(a)).toBe(0));\n'
        else:
            path, test = f"src/app/{package}/{name}.py", f"tests/{package}/test_{name}.py"
            head = "".join(f"from app.{p}.{m} import {m}_0\n" for p, m in used)
            body = "def {0}_{1}(x):\n    y = x.size * {1}\n    return y\n\n\n"
            check = f"from app.{package}.{name} import {name}_0\n\ndef test_it():\n    assert {name}_0(a) == 0\n"
        files[path] = head + "".join(body.format(name, k) for k in range(40))
        if n % 8 < 2 and len(files) < FILES:
            files[test] = check
        order.append(path)
    return files, order


def build(folder):
    files, order = _sources()
    write = order[2000 : 2000 + WRITABLE]
    sets = {"ticket": "BIG-1", "write": write, "frozen": ["tests/", "*.test.ts"]}
    pick = random.Random(2)
    commits = [files | {"review/session_sets.json": json.dumps(sets)}]
    for number in range(COMMITS):
        at = pick.randrange(len(order) - 4)
        commits.append({path: files[path] + "\n" * (number + 1) for path in order[at : at + 4]})
    stream = []
    for commit in commits:
        stream.append("commit refs/heads/main\ncommitter t <t@example.com> 1700000000 +0000\ndata 1\nc\n")
        stream += [f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in commit.items()]
    for args, stdin in (("init -q -b main", ""), ("fast-import --quiet", "".join(stream)), ("reset -q --hard", "")):
        subprocess.run(["git", "-C", folder, *args.split()], input=stdin, text=True, check=True)


def timed(command, state):
    # With compiled bytecode, as an installed copy has.
    env = {
        "XDG_STATE_HOME": str(state),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(state.parent / "pyc"),
    }
    began = time.perf_counter()
    done = subprocess.run(command, env=os.environ | env, capture_output=True, check=True)
    return time.perf_counter() - began, done.stdout


def run():
    """Prints the medians beside their targets, and returns them in seconds."""
    times = {"cold": [], "warm": [], "imports alone": []}
    with tempfile.TemporaryDirectory() as scratch:
        repo = Path(scratch, "repo")
        repo.mkdir()
        build(repo)
        split = [sys.executable, "-m", "boundtui", "split", "-C", str(repo), "--format", "json"]
        libraries = [sys.executable, "-c", "import git, networkx, boundtui.sets.file"]
        timed(split, Path(scratch, "compiling"))
        for number in range(ROUNDS):
            for kind, command in (("cold", split), ("warm", split), ("imports alone", libraries)):
                seconds, output = timed(command, Path(scratch, f"state{number}"))
                times[kind].append(seconds)
                if command is split:
                    assert sum(len(part["write"]) for part in json.loads(output)["parts"]) == WRITABLE
    medians = {kind: statistics.median(seconds) for kind, seconds in times.items()}
    print(f"split: {WRITABLE} files among {FILES:,}, whole process, median of {ROUNDS}")
    for kind, seconds in medians.items():
        ratio = (
            f"{seconds / medians['imports alone']:.1f}x the imports, target {TARGETS[kind]:g} s"
            if kind in TARGETS
            else ""
        )
        print(f"  {kind:<14}{seconds:6.2f} s  {ratio}")
    return medians


if __name__ == "__main__":
    run()
