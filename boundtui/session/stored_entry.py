"""A tree entry in a stored record: `[mode, id]`, or null where there was none."""

from collections.abc import Sequence

from boundtui.repo.objects import TreeEntry


def entry_to_json(entry: TreeEntry | None) -> list[str] | None:
    if entry is None:
        return None
    return [entry.mode, entry.id]


def entry_from_json(stored: Sequence[str] | None) -> TreeEntry | None:
    if stored is None:
        return None
    mode, object_id = stored
    return TreeEntry(mode, object_id)
