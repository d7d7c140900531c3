"""What the diff pane shows for one item: read and compared away from the screen, and kept within a budget."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from boundtui.errors import BoundError
from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.changes.content import Content
from boundtui.repo.objects import EXECUTABLE, FILE, SUBMODULE, SYMLINK, TreeEntry
from boundtui.tui.screens.review.items import Item
from boundtui.tui.widgets.diff.colours import SyntaxColours
from boundtui.tui.widgets.diff.model import MAX_BYTES, Diff, compare, ignoring_spaces, size
from boundtui.verdict.review import Change, Review

Key = tuple[object, ...]

_BATCH = 20
_SMALL = 150_000
_COUNTED = 1_500_000  # a larger file has its lines counted only once it is opened
_BUDGET = 6_000_000
_KINDS = {FILE: "a file", EXECUTABLE: "an executable file", SYMLINK: "a symbolic link", SUBMODULE: "a submodule"}
_PLACES = {"file": "on disk", "index": "in the index", "commit": "in HEAD"}
_SECRET = "A secret, or a copy of one: its content is never shown."


@dataclass(frozen=True)
class Page:
    diff: Diff
    colours: SyntaxColours
    counts: tuple[int, int] | str
    weight: int = 0
    whole: bool = True  # False when it was passed over as too large to read ahead


def key_of(item: Item) -> Key:
    change = item.change
    return (item.path, item.outside) if change is None else (change.difference, change.old_path, change.withheld)


class PageCache:
    """The pages seen last, and the line counts of all that were ever read."""

    def __init__(self, ignore_spaces: bool = False) -> None:
        self.ignore_spaces = ignore_spaces
        self._pages: dict[Key, Page] = {}
        self._weight = 0
        self.counts: dict[Key, tuple[int, int] | str] = {}

    def read(self, review: Review, item: Item) -> Page:
        """Slow, and keeps nothing: it runs in a thread."""
        return self._as_wanted(read_page(review, item))

    def read_ahead(self, review: Review, changes: Sequence[Change]) -> list[Page]:
        return list(map(self._as_wanted, read_ahead(review, changes)))

    def _as_wanted(self, page: Page) -> Page:
        return replace(page, diff=ignoring_spaces(page.diff)) if self.ignore_spaces else page

    def get(self, item: Item) -> Page | None:
        page = self._pages.pop(key := key_of(item), None)
        if page:
            self._pages[key] = page
        return page

    def put(self, item: Item, page: Page) -> None:
        self.counts[key := key_of(item)] = page.counts
        if page.whole and key not in self._pages:
            self._pages[key] = page
            self._weight += page.weight
        while len(self._pages) > 1 and (self._weight > _BUDGET or len(self._pages) > 300):
            self._weight -= self._pages.pop(next(iter(self._pages))).weight


def notice(text: str, counts: str = "") -> Page:
    diff = Diff(remarks=(text,) if text else ())
    return Page(diff, SyntaxColours("", diff), counts)


def failure(error: BoundError) -> Page:
    """Never kept, so that opening the file again tries again."""
    return replace(notice(f"It could not be read. {error}", "unread"), whole=False)


def read_page(review: Review, item: Item) -> Page:
    if item.change is None:
        return notice("") if item.outside else _unchanged(review, item.path)
    [sides] = review.sides([_new_end(review, item.change)], MAX_BYTES)
    return _page(review, item.change, *sides)


def read_undoing(review: Review, change: Change) -> Page:
    """From the file as it is to the file as it was. Each end of a rename is undone by itself."""
    [(before, after)] = review.sides([replace(change, old_path=None)], MAX_BYTES)
    if unread := before.unread or after.unread:
        return notice(f"Not drawn: it is {unread}.")
    was, now = change.difference.before, change.difference.after
    diff = compare(_as_lines(after, now), _as_lines(before, was))
    if was and now and was.mode != now.mode:
        diff = replace(diff, remarks=(f"The mode goes back from {now.mode} to {was.mode}.", *diff.remarks))
    return Page(diff, SyntaxColours(change.path, diff), "")


def read_ahead(review: Review, changes: Sequence[Change]) -> list[Page]:
    pages = []
    ends = [_new_end(review, change) for change in changes]
    for change, end, sides in zip(changes, ends, review.sides(ends, _SMALL), strict=True):
        largest = max(side.size for side in sides)
        if _SMALL < largest <= _COUNTED:
            [sides] = review.sides([end], _COUNTED)
        page = _page(review, change, *sides)
        pages.append(page if largest <= _SMALL else replace(notice(""), counts=page.counts, whole=False))
    return pages


def first_holding(review: Review, changes: Sequence[Change], query: str) -> Change | None:
    for start in range(0, len(changes), _BATCH):
        batch = changes[start : start + _BATCH]
        for change, page in zip(batch, read_ahead(review, batch), strict=True):
            if (page if page.whole else read_page(review, Item(change.path, change))).diff.find(query):
                return change
    return None


def other_versions(change: Change) -> list[PathVersion]:
    """What the index or HEAD holds, where that is neither the start nor what is shown."""
    seen: dict[TreeEntry | None, PathVersion] = {}
    for version in change.difference.versions:
        seen.setdefault(version.entry, version)
    return list(seen.values())[1:]


def next_version(change: Change) -> Change:
    shown = change.difference.versions[0]
    return replace(change, difference=replace(change.difference, versions=(*other_versions(change), shown)))


def where(version: PathVersion) -> str:
    return _PLACES[version.where]


def _new_end(review: Review, change: Change) -> Change:
    """Both ends of a rename show the same diff."""
    return next((one for one in review.changes if one.path == change.new_path), change) if change.new_path else change


def _page(review: Review, change: Change, before: Content, after: Content) -> Page:
    new = _new_end(review, change).difference.after
    old = next((one for one in review.changes if one.path == change.old_path), change) if change.old_path else change
    remarks = _remarks(change, old.difference.before, new)
    counts: tuple[int, int] | str
    if change.withheld:
        diff, counts = Diff(remarks=(_SECRET,)), "secret"
    elif unread := before.unread or after.unread:
        sizes = " → ".join(size(side.size) for side in (before, after) if side.size)
        diff = Diff(remarks=(f"Not drawn: it is {unread}{f' ({sizes})' if sizes else ''}.",))
        counts = size(after.size or before.size) if sizes else ""
    else:
        diff = compare(*map(_as_lines, (before, after), (old.difference.before, new)))
        counts = diff.counts
        if before.data == after.data:
            remarks.append("The content is the same.")
            diff, counts = replace(diff, remarks=()), "moved" if change.old_path else "mode"
        elif not diff.old and not diff.new:
            counts = size(after.size or before.size)
    diff = replace(diff, remarks=(*remarks, *diff.remarks))
    weight = before.size + after.size if diff.old or diff.new else 0
    return Page(diff, SyntaxColours(change.path, diff), "moved" if change.new_path else counts, weight)


def _as_lines(content: Content, entry: TreeEntry | None) -> bytes | None:
    return b"link to %b\n" % content.data if content.data and entry and entry.mode == SYMLINK else content.data


def _remarks(change: Change, old: TreeEntry | None, new: TreeEntry | None) -> list[str]:
    was, now = (entry and _KINDS.get(entry.mode, "something that git cannot hold") for entry in (old, new))
    remarks = [f"Renamed from {change.old_path}."] if change.old_path else []
    remarks += [f"Renamed to {change.new_path}."] if change.new_path else []
    if old and new and old.mode != new.mode:
        remarks.append(f"Was {was} ({old.mode}), now {now} ({new.mode}).")
    elif not old or not new:
        remarks.append(f"Added as {now}." if new and new.mode != FILE else "A new file." if new else "Deleted.")
    elif not new.is_file:
        remarks.append(f"This is {now}.")
    if new and new.is_dirty_submodule:
        remarks.append("It holds changes that are not committed in it.")
    return remarks


def _unchanged(review: Review, path: str) -> Page:
    if review.judges.is_secret(path):
        return notice(_SECRET)
    contents = review.contents
    entry = contents.entry_at_start(path)
    if entry is None:
        return notice("Planned as a new file, and never created.")
    [content] = contents.read([(path, PathVersion("commit", entry))], MAX_BYTES)
    if content.unread:
        return notice(f"Not drawn: it is {content.unread}.")
    text = compare(None, _as_lines(content, entry))
    diff = Diff(text.new, text.new, (), text.remarks)
    return Page(diff, SyntaxColours(path, diff), "", content.size)
