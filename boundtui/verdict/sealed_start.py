"""The large half of a seal: HEAD, the index and the files as they were. A guard never needs it."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

from boundtui.repo.attributes.rules import GitRules
from boundtui.repo.changes.start import PathLayers, Start
from boundtui.repo.objects import TreeEntry
from boundtui.repo.worktree.files import FileIdentity
from boundtui.storage.records import Fields, RecordFormat
from boundtui.verdict.seal import DAMAGED_SEAL_REMEDY, DamagedSeal, Seal, checksum, store_folder

_FILE_NAME = "start.json"


def save_start(start: Start, store: Path) -> str:
    """Store the start, and return the checksum that the seal must hold."""
    _FORMAT.save(store / _FILE_NAME, start)
    return checksum((store / _FILE_NAME).read_bytes())


def load_start(root: Path, seal: Seal) -> Start:
    store = store_folder(root, seal.id)
    path = store / _FILE_NAME
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DamagedSeal(path) from error
    if checksum(data) != seal.start_checksum:
        raise DamagedSeal(path)
    stored = {"version": 1, **json.loads(data)}  # boundtui 0.1 wrote no version in this half
    return replace(_FORMAT.from_stored(stored, path), commit=seal.commit, store=store)


def _to_fields(start: Start) -> Fields:
    rules = start.rules
    return {
        "tree": start.tree,
        "rules": {
            "files": rules.files,
            "user_ignores": rules.user_ignores,
            "local_ignores": rules.local_ignores,
            "user_attributes": rules.user_attributes,
            "local_attributes": rules.local_attributes,
            "autocrlf": rules.autocrlf,
            "modes": rules.modes,
            "symlinks": rules.symlinks,
        },
        "submodules": start.submodules,
        "absent": sorted(start.absent),
        "earlier": {path: _layers_to_list(layers) for path, layers in start.earlier.items()},
        "ignored": sorted(start.ignored),
        "ignored_tests": sorted(start.ignored_tests),
        "private": sorted(start.private),
    }


def _from_fields(fields: Fields) -> Start:
    rules = fields["rules"]
    return Start(
        commit="",  # the seal holds it
        tree=fields["tree"],
        rules=GitRules(
            files=rules["files"],
            user_ignores=rules["user_ignores"],
            local_ignores=rules["local_ignores"],
            user_attributes=rules["user_attributes"],
            local_attributes=rules["local_attributes"],
            autocrlf=rules["autocrlf"],
            modes=rules["modes"],
            symlinks=rules["symlinks"],
        ),
        submodules=fields["submodules"],
        absent=frozenset(fields["absent"]),
        earlier={path: _layers_from_list(stored) for path, stored in fields["earlier"].items()},
        ignored=frozenset(fields["ignored"]),
        ignored_tests=frozenset(fields["ignored_tests"]),
        private=frozenset(fields["private"]),
    )


def _layers_to_list(layers: PathLayers) -> list[Any]:
    head, staged, file = layers.head, layers.staged, layers.file
    return [
        [head.mode, head.id] if head else None,
        [staged.mode, staged.id] if staged else None,
        [file.mode, file.raw, file.clean] if file else None,
    ]


def _layers_from_list(stored: list[Any]) -> PathLayers:
    head, staged, file = stored
    return PathLayers(
        head=TreeEntry(mode=head[0], id=head[1]) if head else None,
        staged=TreeEntry(mode=staged[0], id=staged[1]) if staged else None,
        file=FileIdentity(mode=file[0], raw=file[1], clean=file[2]) if file else None,
    )


def _add_ignored_tests(fields: Fields) -> Fields:
    return {**fields, "ignored_tests": []}


def _add_private(fields: Fields) -> Fields:
    return {**fields, "private": []}


_FORMAT = RecordFormat(
    title="The seal",
    remedy=DAMAGED_SEAL_REMEDY,
    to_fields=_to_fields,
    from_fields=_from_fields,
    migrations=[_add_ignored_tests, _add_private],
)
