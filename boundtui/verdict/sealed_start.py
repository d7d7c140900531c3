"""The bulky half of a seal: the state of HEAD, the index and the files."""

import json
from dataclasses import asdict
from pathlib import Path

from boundtui.repo.attributes.rules import GitRules
from boundtui.repo.changes.start import PathLayers, Start
from boundtui.repo.objects import TreeEntry
from boundtui.repo.worktree.files import FileIdentity
from boundtui.storage.files import write_state
from boundtui.verdict.seal import DamagedSeal, Seal, checksum, store_folder


def save_start(start: Start, store: Path) -> str:
    """Returns the checksum that the seal must hold. The seal's version covers this format."""
    record = {
        "tree": start.tree,
        "rules": asdict(start.rules),
        "submodules": start.submodules,
        "absent": sorted(start.absent),
        "earlier": start.earlier,
        "ignored": sorted(start.ignored),
    }
    data = json.dumps(record).encode()
    write_state(store / "start.json", data)
    return checksum(data)


def load_start(root: Path, seal: Seal) -> Start:
    store = store_folder(root, seal.id)
    try:
        data = (store / "start.json").read_bytes()
    except OSError as error:
        raise DamagedSeal(store / "start.json") from error
    if checksum(data) != seal.start_checksum:
        raise DamagedSeal(store / "start.json")
    record = json.loads(data)
    earlier = {
        path: PathLayers(head and TreeEntry(*head), staged and TreeEntry(*staged), file and FileIdentity(*file))
        for path, (head, staged, file) in record["earlier"].items()
    }
    return Start(
        seal.commit,
        record["tree"],
        GitRules(**record["rules"]),
        record["submodules"],
        frozenset(record["absent"]),
        earlier,
        frozenset(record["ignored"]),
        store,
    )
