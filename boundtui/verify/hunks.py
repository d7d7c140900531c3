"""Undoing each hunk of the source, to see whether any check notices."""

import io
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from boundtui.repo.git import Repo
from boundtui.repo.hunks import LineEdit, line_edits
from boundtui.repo.objects import TreeEntry, read_blobs
from boundtui.repo.writing import write_blob
from boundtui.verify.changed_files import ChangedFile
from boundtui.verify.evidence import HunkResult
from boundtui.verify.trials import Trials


class _Hunk(NamedTuple):
    file: ChangedFile
    edit: LineEdit | None  # None for a file that was added or deleted, or that has no lines to tell apart


def try_hunks(trials: Trials, objects: Repo, files: Iterable[ChangedFile]) -> tuple[HunkResult, ...]:
    """Each is undone alone. Two that are undone together can hide each other, as a function and its caller do."""
    results = []
    for file, edit in _source_hunks(objects, list(files)):
        line = edit.new.start + 1 if edit else 1
        undone = _without_edit(objects, file, edit) if edit else file.before
        is_green = trials.stays_green(
            trials.delivered_with({file.path: undone}), f"the change without {file.path}:{line}"
        )
        noticed = None
        if is_green is False or (is_green and trials.all_are_green):
            noticed = not is_green
        results.append(HunkResult(file.path, line, noticed))
    return tuple(results)


def _source_hunks(objects: Repo, files: list[ChangedFile]) -> Iterator[_Hunk]:
    renamed = {file.old_path for file in files if file.old_path != file.path}
    for file in files:
        if file.kind != "source" or file.path in renamed:
            continue
        old = _old_code(file)
        if old and old.is_file and file.after and file.after.is_file:
            edits = line_edits(objects, old.id, file.after.id)
            yield from (_Hunk(file, edit) for edit in edits)
            if edits or file.old_path != file.path:
                continue
        yield _Hunk(file, None)


def _old_code(file: ChangedFile) -> TreeEntry | None:
    """With the new inline tests, so that those are in no hunk."""
    return file.with_old_code or file.original


def _without_edit(objects: Repo, file: ChangedFile, edit: LineEdit) -> TreeEntry:
    old = _old_code(file)
    assert old and file.after
    blobs = read_blobs(objects, [old.id, file.after.id])
    old_lines = io.BytesIO(blobs[old.id]).readlines()
    lines = io.BytesIO(blobs[file.after.id]).readlines()
    lines[edit.new.start : edit.new.stop] = old_lines[edit.old.start : edit.old.stop]
    return TreeEntry(file.after.mode, write_blob(objects, b"".join(lines)))
