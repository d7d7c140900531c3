"""The diffs of a review: read in the background, ahead of the cursor too, and cached within a budget."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial

from boundtui.errors import BoundError
from boundtui.repo.changes.content import Content
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.screens.review.model.diffs import (
    FileDiff,
    LineCounts,
    diff_of_change,
    failure,
    read_diff,
    read_small_diffs,
)
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.widgets.diff.model import ignoring_whitespace
from boundtui.verdict.review import Change, Review

_READ_AHEAD_BATCH = 40
_MOST_BYTES = 6_000_000
_MOST_DIFFS = 300


def diff_key(file: ReviewFile) -> Hashable:
    """Equal for two files exactly when they show the same diff, even in different reviews."""
    if file.change is None:
        return file.path, file.outside, file.seen, file.raw
    return file.change.difference, file.change.old_path, file.change.withheld, file.seen, file.raw


class _DiffCache:
    """The diffs seen last, and the line counts of all that were ever read."""

    def __init__(self, ignore_whitespace: bool) -> None:
        self.ignore_whitespace = ignore_whitespace
        self.counts: dict[Hashable, LineCounts] = {}
        self._diffs: dict[Hashable, FileDiff] = {}  # the least recently used first
        self._bytes_held = 0

    def get(self, file: ReviewFile) -> FileDiff | None:
        key = diff_key(file)
        file_diff = self._diffs.pop(key, None)
        if file_diff:
            self._diffs[key] = file_diff
        return file_diff

    def put(self, file: ReviewFile, file_diff: FileDiff) -> None:
        key = diff_key(file)
        self.counts[key] = file_diff.counts
        if file_diff.complete and key not in self._diffs:
            self._diffs[key] = file_diff
            self._bytes_held += file_diff.bytes_held
        while len(self._diffs) > 1 and (self._bytes_held > _MOST_BYTES or len(self._diffs) > _MOST_DIFFS):
            oldest = next(iter(self._diffs))
            self._bytes_held -= self._diffs.pop(oldest).bytes_held

    def adjust(self, file_diff: FileDiff) -> FileDiff:
        """A diff as this cache keeps it. Slow."""
        return file_diff._replace(diff=ignoring_whitespace(file_diff.diff)) if self.ignore_whitespace else file_diff


class DiffStore:
    """Hands out the diffs that it has, and reads the others on request."""

    def __init__(self, jobs: Jobs) -> None:
        self.on_new_base: list[Callable[[], object]] = []  # every diff read so far is void
        self.on_read: list[Callable[[ReviewFile, FileDiff], object]] = []  # what `read` was asked for
        self.on_idle: list[Callable[[], object]] = []  # `read` can be called again
        self.on_read_ahead: list[Callable[[], object]] = []  # `read_ahead` has ended, and can be called again
        self._jobs = jobs
        self._review: Review | None = None
        self._cache = _DiffCache(ignore_whitespace=False)

    @property
    def ignore_whitespace(self) -> bool:
        return self._cache.ignore_whitespace

    def toggle_whitespace(self) -> None:
        self._cache = _DiffCache(not self.ignore_whitespace)

    def use_review(self, review: Review) -> None:
        previous = self._review
        self._review = review
        if previous and previous.basis.base != review.basis.base:  # an unchanged file is read from the base
            self._cache = _DiffCache(self.ignore_whitespace)
            for callback in self.on_new_base:
                callback()

    def use_sides(self, review: Review, change: Change, before: Content, after: Content) -> None:
        """Take a change that has been read already."""
        self._cache.put(ReviewFile(change.path, change), diff_of_change(review, change, before, after))

    def cached(self, file: ReviewFile) -> FileDiff | None:
        return self._cache.get(file)

    def counts_of(self, file: ReviewFile) -> LineCounts:
        """Empty until the file has been read."""
        return self._cache.counts.get(diff_key(file), "")

    def read(self, file: ReviewFile) -> None:
        """Read one diff, unless another is being read: a held key must not start git for every file that it passes."""
        review = self._review
        cache = self._cache
        if review is None or self._jobs.is_running("diff"):
            return
        done = partial(self._was_read, cache, file)
        self._jobs.start(
            lambda: cache.adjust(read_diff(review, file)),
            done,
            lambda error: done(failure(error)),
            kind="diff",
            droppable=True,
        )

    def read_ahead(self, files: Sequence[ReviewFile]) -> None:
        """Read a batch of the changed files that have never been read, unless a batch is being read."""
        review = self._review
        cache = self._cache
        if review is None or self._jobs.is_running("read ahead"):
            return
        unread = [file for file in files if file.has_diff and diff_key(file) not in cache.counts]
        batch = unread[:_READ_AHEAD_BATCH]
        if not batch:
            return
        done = partial(self._was_read_ahead, cache, batch)

        def work() -> list[FileDiff]:
            return [cache.adjust(file_diff) for file_diff in read_small_diffs(review, batch)]

        def failed(error: BoundError) -> None:
            done([failure(error)] * len(batch))

        self._jobs.start(work, done, failed, kind="read ahead", droppable=True)

    def _was_read(self, cache: _DiffCache, file: ReviewFile, file_diff: FileDiff) -> None:
        cache.put(file, file_diff)
        if cache is self._cache:
            for on_read in self.on_read:
                on_read(file, file_diff)
        for on_idle in self.on_idle:
            on_idle()

    def _was_read_ahead(self, cache: _DiffCache, files: list[ReviewFile], file_diffs: list[FileDiff]) -> None:
        for file, file_diff in zip(files, file_diffs, strict=True):
            cache.put(file, file_diff)
        for callback in self.on_read_ahead:
            callback()
