"""Reading a file's diff, with a remark on whatever its lines cannot show. The `read_` functions are slow."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.changes.content import Content
from boundtui.repo.objects import EXECUTABLE, FILE, SUBMODULE, SYMLINK, TreeEntry
from boundtui.session.reviewing.record import SeenFile
from boundtui.session.reviewing.rounds import sides_since
from boundtui.tui.common.processes import in_another_process
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.widgets.diff.colours import SyntaxColours
from boundtui.tui.widgets.diff.model import MAX_BYTES, Diff, compare, compare_notebooks, format_size
from boundtui.verdict.review import Change, Review

LineCounts = tuple[int, int] | str  # lines added and removed, or a word in their place

_SEARCH_BATCH = 20
_LARGEST_READ_AHEAD = 150_000
_LARGEST_COUNTED = 1_500_000  # a larger file has its lines counted only once it is opened
_LARGEST_COMPARED_HERE = 1_000_000  # more would make keys lag, and leave its scratch memory in this process
_KINDS = {FILE: "a file", EXECUTABLE: "an executable file", SYMLINK: "a symbolic link", SUBMODULE: "a submodule"}
_SECRET = "A secret, or a copy of one: its content is never shown."


class FileDiff(NamedTuple):
    """What the diff pane shows for one file."""

    diff: Diff
    colours: SyntaxColours
    counts: LineCounts = ""
    bytes_held: int = 0
    complete: bool = True  # False when it failed, or was too large to read ahead: only its counts are kept


def notice(text: str = "", counts: LineCounts = "") -> FileDiff:
    """A sentence in place of a diff."""
    diff = Diff(remarks=(text,) if text else ())
    return FileDiff(diff, SyntaxColours("", diff), counts)


def failure(error: BoundError) -> FileDiff:
    """The notice for a file that could not be read. It is never cached, so opening the file again tries again."""
    return notice(f"It could not be read. {error}", "unread")._replace(complete=False)


def read_diff(review: Review, file: ReviewFile) -> FileDiff:
    if file.seen:
        return _read_since_review(review, file, file.seen)
    if file.change:
        [(before, after)] = review.sides([_new_end(review, file.change)], MAX_BYTES)
        return diff_of_change(review, file.change, before, after, raw=file.raw)
    return notice() if file.outside else _read_unchanged(review, file.path)


def read_small_diffs(review: Review, files: Sequence[ReviewFile]) -> list[FileDiff]:
    """The diffs of several files in one go. That of a large file is left incomplete."""
    changes = {file.path: file.change for file in files if file.change and not file.seen}
    read = dict(zip(changes, _read_small_changes(review, list(changes.values())), strict=True))
    return [read.get(file.path) or read_diff(review, file) for file in files]


def _read_small_changes(review: Review, changes: Sequence[Change]) -> list[FileDiff]:
    file_diffs = []
    ends = [_new_end(review, change) for change in changes]
    for change, end, (before, after) in zip(changes, ends, review.sides(ends, _LARGEST_READ_AHEAD), strict=True):
        largest = max(before.size, after.size)
        if _LARGEST_READ_AHEAD < largest <= _LARGEST_COUNTED:
            [(before, after)] = review.sides([end], _LARGEST_COUNTED)
        file_diff = diff_of_change(review, change, before, after)
        if largest > _LARGEST_READ_AHEAD:
            file_diff = notice(counts=file_diff.counts)._replace(complete=False)
        file_diffs.append(file_diff)
    return file_diffs


def read_reverse_diff(review: Review, change: Change) -> FileDiff:
    """From the file as it is to the file as it was. Each end of a rename is taken by itself."""
    [(before, after)] = review.sides([replace(change, old_path=None)], MAX_BYTES)
    if unread := before.unread or after.unread:
        return notice(f"Not drawn: it is {unread}.")
    old = change.difference.before
    new = change.difference.after
    diff = compare(_as_lines(after, new), _as_lines(before, old))
    if old and new and old.mode != new.mode:
        diff = replace(diff, remarks=(f"The mode goes back from {new.mode} to {old.mode}.", *diff.remarks))
    return FileDiff(diff, SyntaxColours(change.path, diff))


def first_file_holding(review: Review, files: Sequence[ReviewFile], query: str) -> ReviewFile | None:
    """The first of the files whose diff holds the text. Slow."""
    for start in range(0, len(files), _SEARCH_BATCH):
        batch = files[start : start + _SEARCH_BATCH]
        for file, file_diff in zip(batch, read_small_diffs(review, batch), strict=True):
            if not file_diff.complete:
                file_diff = read_diff(review, file)
            if file_diff.diff.find(query):
                return file
    return None


def other_versions(change: Change) -> list[PathVersion]:
    """What the index or HEAD holds, where that is neither the start nor what is shown."""
    distinct: dict[TreeEntry | None, PathVersion] = {}
    for version in change.difference.versions:
        distinct.setdefault(version.entry, version)
    return list(distinct.values())[1:]


def with_next_version(change: Change) -> Change:
    """The same change, showing the next of its `other_versions`."""
    shown = change.difference.versions[0]
    return replace(change, difference=replace(change.difference, versions=(*other_versions(change), shown)))


def _new_end(review: Review, change: Change) -> Change:
    """The new end of a rename, since both ends show the same diff. Any other change is its own."""
    return _change_at(review, change.new_path) or change


def _old_end(review: Review, change: Change) -> Change:
    return _change_at(review, change.old_path) or change


def _change_at(review: Review, path: str | None) -> Change | None:
    if path is None:
        return None
    return next((change for change in review.changes if change.path == path), None)


def diff_of_change(review: Review, change: Change, before: Content, after: Content, *, raw: bool = False) -> FileDiff:
    old = _old_end(review, change).difference.before
    new = _new_end(review, change).difference.after
    counts: LineCounts
    if change.withheld:
        diff = Diff(remarks=(_SECRET,))
        counts = "secret"
    elif before.unread or after.unread:
        diff = Diff(remarks=(_why_not_drawn(before, after),))
        counts = format_size(after.size or before.size) if after.size or before.size else ""
    elif before.data == after.data:
        diff = replace(compare(_as_lines(before, old), _as_lines(after, new)), remarks=("The content is the same.",))
        counts = "moved" if change.old_path else "mode"
    else:
        diff = _compare(change.path, _as_lines(before, old), _as_lines(after, new), raw=raw)
        counts = diff.counts if _has_lines(diff) else format_size(after.size or before.size)
    diff = replace(diff, remarks=(*_remarks(change, old, new), *diff.remarks))
    if change.new_path:
        counts = "moved"
    bytes_held = before.size + after.size if _has_lines(diff) else 0
    return FileDiff(diff, SyntaxColours(change.path, diff), counts, bytes_held)


def _compare(path: str, before: bytes | None, after: bytes | None, *, raw: bool) -> Diff:
    work = partial(compare_notebooks if path.endswith(".ipynb") and not raw else compare, before, after)
    is_long = len(before or b"") + len(after or b"") > _LARGEST_COMPARED_HERE
    return in_another_process(work) if is_long else work()


def _has_lines(diff: Diff) -> bool:
    return bool(diff.old or diff.new)


def _why_not_drawn(before: Content, after: Content) -> str:
    reason = before.unread or after.unread
    sizes = " → ".join(format_size(side.size) for side in (before, after) if side.size)
    return f"Not drawn: it is {reason} ({sizes})." if sizes else f"Not drawn: it is {reason}."


def _as_lines(content: Content, entry: TreeEntry | None) -> bytes | None:
    """The bytes to compare. A symbolic link becomes a line that names its target."""
    if content.data and entry and entry.mode == SYMLINK:
        return b"link to %b\n" % content.data
    return content.data


def _remarks(change: Change, old: TreeEntry | None, new: TreeEntry | None) -> list[str]:
    remarks = []
    if change.old_path:
        remarks.append(f"Renamed from {change.old_path}.")
    if change.new_path:
        remarks.append(f"Renamed to {change.new_path}.")
    if new is None:
        return [*remarks, "Deleted."]
    if old is None:
        remarks.append("A new file." if new.mode == FILE else f"Added as {_kind_of(new)}.")
    elif old.mode != new.mode:
        remarks.append(f"Was {_kind_of(old)} ({old.mode}), now {_kind_of(new)} ({new.mode}).")
    elif not new.is_file:
        remarks.append(f"This is {_kind_of(new)}.")
    if new.is_dirty_submodule:
        remarks.append("It holds changes that are not committed in it.")
    return remarks


def _kind_of(entry: TreeEntry) -> str:
    return _KINDS.get(entry.mode, "something that git cannot hold")


def _read_since_review(review: Review, file: ReviewFile, seen: SeenFile) -> FileDiff:
    change = _new_end(review, file.change) if file.change else None
    sides = sides_since(review, change.path if change else file.path, seen)
    if sides is None and change is None:
        return notice("No copy of what you reviewed was kept.")
    if sides is None:
        whole = read_diff(review, file._replace(seen=None))
        remarks = ("What you reviewed cannot be compared with this, so here is the whole diff.", *whole.diff.remarks)
        return whole._replace(diff=replace(whole.diff, remarks=remarks))
    then, now = sides
    diff = _compare(file.path, then, now, raw=file.raw)
    if change and seen.after:
        after = change.difference.after
        diff = replace(diff, remarks=(*_remarks(file.change or change, seen.after, after), *diff.remarks))
    return FileDiff(diff, SyntaxColours(file.path, diff), diff.counts if _has_lines(diff) else "", len(then) + len(now))


def _read_unchanged(review: Review, path: str) -> FileDiff:
    if review.bounds.is_secret(path):
        return notice(_SECRET)
    entry = review.contents.entry_at_start(path)
    if entry is None:
        return notice("Planned as a new file, and never created.")
    [content] = review.contents.read([(path, PathVersion("commit", entry))], MAX_BYTES)
    if content.unread:
        return notice(f"Not drawn: it is {content.unread}.")
    as_added = compare(None, _as_lines(content, entry))
    diff = Diff(old=as_added.new, new=as_added.new, remarks=as_added.remarks)
    return FileDiff(diff, SyntaxColours(path, diff), bytes_held=content.size)
