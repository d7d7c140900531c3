"""Where each note's code is now."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from boundtui.line_diff import LineEdit, edits
from boundtui.repo.changes.compare import PathVersion
from boundtui.session.reviewing.copies import LARGEST_COPY, read_copies
from boundtui.session.reviewing.record import Note, Side, seen_files
from boundtui.text import decode, decode_as_declared, decode_file
from boundtui.verdict.review import Review

_SHORTEST_DISTINCT_QUOTE = 12  # characters; a shorter line, found elsewhere, is likely to be another
_MOST_FILES_SEARCHED = 50

Lines = Sequence[str]


class PlacedNote(NamedTuple):
    """A note, in the change as it is now. `path` is empty for a note on the whole change."""

    note: Note
    path: str
    side: Side
    line: int  # from 1; 0 when it is on no line, or its file is gone
    last_line: int
    quote: tuple[str, ...]  # the code as it was when the note was written
    code_changed: bool = False  # its lines were edited or removed since, or put back if they had been removed

    @classmethod
    def as_written(cls, note: Note) -> "PlacedNote":
        return cls(note, note.path, note.side, note.line, note.last_line, note.quote)

    @property
    def where(self) -> str:
        """Such as `shop/cart.py:4-6`. Empty for a note on the whole change."""
        if not self.line:
            return self.path
        return f"{self.path}:{self.line}" + (f"-{self.last_line}" if self.last_line > self.line else "")

    @property
    def caveats(self) -> list[str]:
        """What a reader must know to find the code."""
        caveats = []
        if self.side == "old":
            caveats.append("removed lines" if len(self.quote) > 1 else "removed line")
        if self.code_changed:
            caveats.append("the code has changed since" if self.quote and self.line else "the file has changed since")
        return caveats


def place_notes(review: Review, notes: Sequence[Note]) -> list[PlacedNote]:
    """Those on the whole change first, and then by path and line. It reads files, unless there are no notes."""
    if not notes:
        return []
    files = _Files(review)
    return in_order([_place(note, files) for note in notes])


def in_order(notes: Sequence[PlacedNote]) -> list[PlacedNote]:
    return sorted(notes, key=lambda placed: (placed.path, placed.line))


def lines_of(data: bytes) -> list[str]:
    try:
        text, _ = decode_file(data, errors="strict")
    except UnicodeDecodeError:
        text, _ = decode_as_declared(data) or (decode(data), "")
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")] if text else []


def find_quote(quote: Lines, lines: Lines) -> list[int]:
    """The index of each place where the lines hold the quote, however it is indented."""
    wanted = [line.strip() for line in quote]
    stripped = [line.strip() for line in lines]
    if not any(wanted):
        return []
    return [at for at, line in enumerate(stripped) if line == wanted[0] and stripped[at : at + len(wanted)] == wanted]


class _Files:
    """The lines of the files of a review, each read once. A secret, and a file that is not there, has none."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self.changes = {change.path: change for change in review.changes}
        self.sides = cache(self._read_sides)
        self._seen = seen_files(review)

    def lines_when_written(self, note: Note, path: str) -> Lines | None:
        seen = self._seen.get(path)
        if not note.blob or self.review.bounds.is_secret(path) or (seen and seen.withheld):
            return None
        for side, entry in enumerate((seen.before, seen.after) if seen else ()):
            if entry and entry.id == note.blob:
                return self.sides(path)[side] or None
        if not seen and not note.quote:  # an old note does not say whether its file was a copy of a secret
            return None
        data = read_copies(self.review, [note.blob]).get(note.blob)
        return None if data is None else lines_of(data)

    def _read_sides(self, path: str) -> tuple[Lines, Lines]:
        if change := self.changes.get(path):
            [(before, after)] = self.review.sides([change], LARGEST_COPY)
            return lines_of(before.data or b""), lines_of(after.data or b"")
        if self.review.bounds.is_secret(path):
            return [], []
        version = PathVersion("commit", self.review.contents.entry_at_start(path))
        [content] = self.review.contents.read([(path, version)], LARGEST_COPY)
        lines = lines_of(content.data or b"")
        return lines, lines


def _place(note: Note, files: _Files) -> PlacedNote:
    placed = PlacedNote.as_written(note)
    if not note.path:
        return placed
    change = files.changes.get(note.path)
    is_same = note.signature == (change.signature if change else "")
    if change and change.new_path:
        placed = placed._replace(path=change.new_path)
    if is_same and change and (note.quote or not note.line):
        return placed
    then = files.lines_when_written(note, placed.path) if note.line else None
    if then is None:
        return placed._replace(code_changed=not is_same)
    placed = placed._replace(quote=note.quote or tuple(then[note.line - 1 : note.last_line]))
    if is_same and change:
        return placed
    before, after = files.sides(placed.path)
    if note.side == "old":
        return _still_removed(_followed(placed, then, before), before, after)
    followed = _followed(placed, then, after)
    if followed.code_changed:
        return _moved(placed, then, files) or followed
    return followed


def _followed(placed: PlacedNote, then: Lines, now: Lines) -> PlacedNote:
    """On the same lines, or on those that took their place."""
    if not now:
        return placed._replace(line=0, last_line=0, code_changed=True)
    found = edits(then, now)
    start, _ = _span_now(found, placed.line - 1)
    _, end = _span_now(found, placed.last_line - 1)
    code_changed = list(now[start:end]) != list(then[placed.line - 1 : placed.last_line])
    line = min(start + 1, len(now))
    return placed._replace(line=line, last_line=max(line, min(end, len(now))), code_changed=code_changed)


def _span_now(found: Sequence[LineEdit], line: int) -> tuple[int, int]:
    """The new lines that stand for an old one."""
    shift = 0
    for edit in found:
        if line < edit.old_start:
            break
        if line < edit.old_end:
            return edit.new_start, edit.new_end
        shift = edit.new_end - edit.old_end
    return line + shift, line + shift + 1


def _still_removed(placed: PlacedNote, before: Lines, after: Lines) -> PlacedNote:
    """A note on removed lines goes over to the new side once they are back."""
    if not placed.line:
        return placed
    if any(edit.old_start < placed.last_line and placed.line <= edit.old_end for edit in edits(before, after)):
        return placed
    return _followed(placed, before, after)._replace(side="new", code_changed=True)


def _moved(placed: PlacedNote, then: Lines, files: _Files) -> PlacedNote | None:
    """At the one place that holds its code now, in its own file or among the lines that another has gained."""
    is_distinct = len("".join(placed.quote).strip()) >= _SHORTEST_DISTINCT_QUOTE
    if not is_distinct or len(find_quote(placed.quote, then)) != 1:
        return None
    _, after = files.sides(placed.path)
    places = [(placed.path, at) for at in find_quote(placed.quote, after)] or list(_in_other_files(placed, files))
    if len(places) != 1:
        return None
    [(path, at)] = places
    is_same = list(files.sides(path)[1][at : at + len(placed.quote)]) == list(placed.quote)
    return placed._replace(path=path, line=at + 1, last_line=at + len(placed.quote), code_changed=not is_same)


def _in_other_files(placed: PlacedNote, files: _Files) -> Iterator[tuple[str, int]]:
    for path in list(files.changes)[:_MOST_FILES_SEARCHED]:
        before, after = files.sides(path)
        if not find_quote(placed.quote, before):
            yield from ((path, at) for at in find_quote(placed.quote, after))
