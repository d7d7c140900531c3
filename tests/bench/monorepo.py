"""A seeded monorepo of any size: about a dozen 50-line files to a folder, four to six folders deep."""

import json
import random
import subprocess
import time

from boundtui.repo.worktree.stat_cache import YOUNG_SECONDS

CHANGED_NAME = "zz_changed"
_AREAS = [
    f"{one}{other}" for one in ("bill", "ship", "auth", "feed") for other in ("ing", "api", "web", "job", "db", "ui")
]
_KINDS = {"src/.py": 4, "src/.ts": 3, "tests/.py": 2, "docs/.md": 1, "migrations/.sql": 1, "fixtures/.json": 1}
_BODY = "".join(f"def step{n}(value):\n    return value * {n}\n" for n in range(25))


def git(root, *args, stdin=""):
    subprocess.run(["git", "-C", root, *args], input=stdin, text=True, check=True)


def _names(size, pick):
    names = []
    while len(names) < size:
        kind, suffix = pick.choices(list(_KINDS), list(_KINDS.values()))[0].split("/")
        package = f"group{pick.randrange(4)}/{pick.choice(_AREAS)}{pick.randrange(size // 20_000 + 1)}"
        folder = "/".join([package, kind, *pick.sample(_AREAS, pick.randrange(3))])
        stem = "test_unit" if kind == "tests" else "unit"
        names += [f"{folder}/{stem}_{len(names) + n}{suffix}" for n in range(pick.randint(1, 21))]
    return names[:size]


def build(root, size, to_change):
    """One clean commit on main, with its sets. Returns the paths meant for `change`; four early ones are writable."""
    pick = random.Random(7)
    names = _names(size, pick)
    targets = []
    for at in pick.sample(range(size), to_change):
        names[at] = f"{names[at].rpartition('/')[0]}/{CHANGED_NAME}_{len(targets)}.py"
        targets.append(names[at])
    sets = {
        "read": ["**/src/**", "**/docs/**"],
        "write": [path for path in targets if "/src/" in path][:4],
        "frozen": ["**/tests/**", "**/migrations/**", "**/fixtures/**", "*.lock"],
    }
    files = {name: f"# {name}\n{_BODY}" for name in names} | {"review/session_sets.json": json.dumps(sets)}
    root.mkdir()
    git(root, "init", "-q", "-b", "main")
    head = "commit refs/heads/main\ncommitter b <b@example.com> 1700000000 +0000\ndata 1\nc\n"
    body = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    git(root, "fast-import", "--quiet", stdin=head + body)
    git(root, "reset", "-q", "--hard")
    settle(root)
    return targets


def change(root, paths):
    for path in paths:
        with (root / path).open("a") as file:
            file.write("assert total >= 0\n")
    settle(root)


def settle(root):
    """Let the files age, as they do overnight: git and boundtui both re-read young ones."""
    time.sleep(YOUNG_SECONDS + 0.1)
    git(root, "update-index", "-q", "--refresh", "--force-write-index")
