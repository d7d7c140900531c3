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


def checksum(record):
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()


def placeholders(home, root):
    return {"@ROOT@": str(root), "@HOME@": str(home), "WORKTREE": worktree_key(root)}


def as_fixture(data, places):
    """A record that holds a path loses its checksum too."""
    portable = data
    for placeholder, value in places.items():
        portable = portable.replace(value.encode(), placeholder.encode())
    if portable != data and b'"checksum"' in data:
        stored = json.loads(data)
        assert stored["checksum"] == checksum(stored["record"]), "this release has a new rule for checksums"
        portable = portable.replace(stored["checksum"].encode(), CHECKSUM.encode())
    return portable


def as_stored(data, places):
    for placeholder, value in places.items():
        data = data.replace(placeholder.encode(), value.encode())
    if CHECKSUM.encode() in data:
        record = json.loads(data)["record"]
        data = data.replace(CHECKSUM.encode(), checksum(record).encode())
    return data


def install(name, shop):
    """Put a fixture, such as "v1/seal", in the test's home, as if it had been made for this repository."""
    fixture, home = FOLDER / name, Path.home()
    places = placeholders(home, shop.root)
    files = [file for file in fixture.rglob("*") if file.is_file() and file.name != BRANCHES]
    assert files, f"there is no fixture {name}"
    for file in files:
        path = file.relative_to(fixture).as_posix().removesuffix(SUFFIX)
        target = home / path.replace("WORKTREE", places["WORKTREE"])
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(as_stored(file.read_bytes(), places))
    if (fixture / BRANCHES).exists():
        shop.sh(f"git fast-import --quiet < {shlex.quote(str(fixture / BRANCHES))}")
