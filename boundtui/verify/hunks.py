"""Undoing each hunk of the source, to see whether any check notices."""

import io
from collections.abc import Iterable, Iterator

from boundtui.line_diff import edits
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry, read_blobs
from boundtui.repo.writing import write_blob
from boundtui.verify.changed_files import TrialFile
from boundtui.verify.evidence import HunkResult
from boundtui.verify.trials import Trials

_MOST_BYTES = 2_000_000  # a larger file is undone as a whole


def try_hunks(trials: Trials, objects: Repo, files: Iterable[TrialFile]) -> tuple[HunkResult, ...]:
    """Each is undone alone. Two that are undone together can hide each other, as a function and its caller do."""
    results = []
    for file in _source_files(list(files)):
        for line, undone in _versions_without_a_hunk(objects, file):
            noticed = _is_noticed(trials, {file.path: undone}, f"the change without {file.path}:{line}")
            results.append(HunkResult(file.path, line, noticed))
    return tuple(results)


def _is_noticed(trials: Trials, undoing: dict[str, TreeEntry | None], purpose: str) -> bool | None:
    """A check that is red anyway might have noticed."""
    is_green = trials.stays_green(trials.delivered_with(undoing), purpose)
    if is_green is None or (is_green and not trials.all_are_green):
        return None
    return not is_green


def _source_files(files: list[TrialFile]) -> list[TrialFile]:
    """The old end of a rename is read with the new one."""
    renamed = {file.old_path for file in files if file.old_path != file.path}
    return [file for file in files if file.kind == "source" and file.path not in renamed]


def _versions_without_a_hunk(objects: Repo, file: TrialFile) -> Iterator[tuple[int, TreeEntry | None]]:
    """Each hunk's line, and the file without it. One that was added or deleted, or is not text, is a single hunk."""
    old = _lines(objects, file.with_old_code or file.original)  # with the new inline tests, so those are in no hunk
    new = _lines(objects, file.after)
    if old is None or new is None or file.after is None or (old == new and file.old_path == file.path):
        yield 1, file.before
        return
    for edit in edits(old, new):
        lines = [*new[: edit.new_start], *old[edit.old_start : edit.old_end], *new[edit.new_end :]]
        blob = write_blob(objects, "".join(lines).encode("latin-1"))
        yield max(1, min(edit.new_start + 1, len(new))), TreeEntry(file.after.mode, blob)


def _lines(objects: Repo, entry: TreeEntry | None) -> list[str] | None:
    """With their endings, and in Latin-1, which gives back the same bytes. None for anything but a text file."""
    if entry is None or not entry.is_file:
        return None
    data = read_blobs(objects, [entry.id], _MOST_BYTES).get(entry.id)
    if data is None or b"\0" in data:
        return None
    return [line.decode("latin-1") for line in io.BytesIO(data)]
