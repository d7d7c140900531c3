"""One identity for all that a submodule's folder holds, so that it can be compared like a file."""

import hashlib
import os
from collections.abc import Collection, Mapping
from pathlib import Path

from boundtui.repo.changes.start import PathLayers
from boundtui.repo.objects import OTHER, SUBMODULE, TreeEntry
from boundtui.repo.worktree.files import FileIdentity


def identify_submodule(commit: str, paths: Mapping[str, PathLayers], empty_submodules: Collection[str]) -> FileIdentity:
    """Its commit, with a digest of whatever is uncommitted in it."""
    uncommitted = []
    for path, layers in sorted(paths.items()):
        not_checked_out = path in empty_submodules and layers.staged == layers.head
        if not layers.is_clean and not not_checked_out:
            uncommitted.append(f"({path!a}, {_spell_layers(layers)})")
    if not uncommitted:
        return FileIdentity(SUBMODULE, commit, commit)
    entry = TreeEntry.dirty_submodule(commit, _digest(f"[{', '.join(uncommitted)}]"))
    return FileIdentity(entry.mode, entry.id, entry.id)


def identify_plain_folder(folder: Path) -> FileIdentity:
    """For a folder that should hold a repository and does not: a digest of its files' names and change times."""
    times = []
    for parent, _, names in os.walk(folder):
        for name in names:
            path = os.path.join(parent, name)
            times.append((path, os.lstat(path).st_ctime_ns))
    digest = _digest(ascii(sorted(times)))
    return FileIdentity(OTHER, digest, digest)


def _spell_layers(layers: PathLayers) -> str:
    """Seals and notes store the digest of this text, so not one letter of it may change."""
    file = "None"
    if layers.file:
        file = f"Seen(mode={layers.file.mode!a}, raw={layers.file.raw!a}, clean={layers.file.clean!a})"
    return f"Layers(head={_spell_entry(layers.head)}, staged={_spell_entry(layers.staged)}, file={file})"


def _spell_entry(entry: TreeEntry | None) -> str:
    return f"Entry(mode={entry.mode!a}, id={entry.id!a})" if entry else "None"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]
