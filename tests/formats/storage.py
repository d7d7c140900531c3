"""Fixtures on disk, and version 1's rules for what depends on a path. They are spelled out, never imported.

A fixture is a copy of a home folder, with placeholders for what would differ on another machine.
"""

import hashlib
import json
import os
import shlex
from pathlib import Path

FOLDER = Path(__file__).parent
SUFFIX = ".stored"  # on all but JSON, so that git, pytest and ruff take no file for one of theirs
BRANCHES = "branches.fast-export"
CHECKSUM = "@CHECKSUM@"


def worktree_key(root):
    return hashlib.sha256(os.fsencode(os.path.realpath(root))).hexdigest()[:24]


def checksum(stored):
    [record] = [fields for key, fields in stored.items() if key not in ("version", "checksum")]
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def placeholders(home, root):
    return {
        "@ROOT@": str(root),
        "@HOME@": str(home),
        "WORKTREE": worktree_key(root),
        "COMMON_DIR": worktree_key(root / ".git"),  # for what all the worktrees of a clone share
    }


def as_fixture(data, places):
    """A record that holds a path loses its checksum too."""
    portable = data
    for placeholder, value in places.items():
        portable = portable.replace(value.encode(), placeholder.encode())
    if portable != data and b'"checksum"' in data:
        stored = json.loads(data)
        assert stored["checksum"] == checksum(stored), "this release has a new rule for checksums"
        portable = portable.replace(stored["checksum"].encode(), CHECKSUM.encode())
    return portable


def as_stored(data, places):
    for placeholder, value in places.items():
        data = data.replace(placeholder.encode(), value.encode())
    if CHECKSUM.encode() in data:
        data = data.replace(CHECKSUM.encode(), checksum(json.loads(data)).encode())
    return data


def install(name, shop):
    """Put a fixture, such as "v1/seal", in the test's home, as if it had been made for this repository."""
    fixture, home = FOLDER / name, Path.home()
    places = placeholders(home, shop.root)
    assert fixture.is_dir(), f"there is no fixture {name}"
    files = [file for file in fixture.rglob("*") if file.is_file() and file.name != BRANCHES]
    for file in files:
        path = file.relative_to(fixture).as_posix().removesuffix(SUFFIX)
        target = home / as_stored(path.encode(), places).decode()
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(as_stored(file.read_bytes(), places))
    if (fixture / BRANCHES).exists():
        shop.sh(f"git fast-import --quiet < {shlex.quote(str(fixture / BRANCHES))}")
        shop.git("reset", "-q", "--hard")  # the branch that is checked out may have moved
