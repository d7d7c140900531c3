"""Keeping the verdict up to date while the files change. The first frame needs none of the code that judges."""

import os
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.tui.common.jobs import Jobs
from boundtui.tui.common.processes import in_another_process
from boundtui.verdict.basis import choose_basis
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

T = TypeVar("T")

POLL_SECONDS = 1.0
_SHORTEST_REST = 2.0
_REST_RATIO = 8  # the rest after a whole judgement, in multiples of the time that it took
_WIDE = 25  # changed files; so many take longer to analyse than a process takes to start
_MOST_WATCHED = 300

_FileStamps = list[tuple[int, int] | None]  # each watched file's change time and size, or None if it is missing


class _Judgement(NamedTuple):
    review: Review | None  # None when nothing has changed
    stamps: _FileStamps
    seconds: float


class LiveReview:
    """The latest review, and whether it can still be trusted.

    An old "yes" must never outlive its evidence: use `current`, not `review`, to act on a verdict.
    """

    def __init__(self, repo: Repo, request: Request, review: Review | None, jobs: Jobs) -> None:
        self.repo = repo
        self.request = request
        self.review = review  # kept while it is stale, and after an error, so that its diff can still be read
        self.stale = False  # something has changed, and the next judgement is not in yet
        self.error: BoundError | None = None  # why the last judgement failed

        self.on_review: list[Callable[[Review], object]] = []  # a new review, or the same one with its findings
        self.on_status: list[Callable[[], object]] = []  # after `on_review`, and at any other change of state
        self.on_files_changed: list[Callable[[Review, Review], object]] = []  # the reviews before and after
        self.on_error: list[Callable[[BoundError], object]] = []  # not called for the same error twice running
        self.on_findings_error: list[Callable[[BoundError], object]] = []

        self._jobs = jobs
        self._change_is_expected = False
        self._without_findings: Review | None = None
        self._stamps: _FileStamps | None = None
        self._next_judgement = time.monotonic() + _SHORTEST_REST

    @property
    def current(self) -> Review | None:
        """The review, while there is no reason to doubt its verdict."""
        return None if self.stale or self.error else self.review

    @property
    def findings_failed(self) -> bool:
        return self.review is not None and self.review is self._without_findings

    def start(self) -> None:
        """Publish the review that was given, or make the first."""
        if self.review:
            self._publish(self.review)
        else:
            self.judge_again()

    def stop(self) -> None:
        """Drop any judgement that has not started, so that quitting does not wait for it."""
        self._jobs.cancel("judge")

    def change_request(self, request: Request) -> None:
        self.request = request
        self.judge_again(stale=True)

    def judge_again(self, *, stale: bool = False, expected: bool = False) -> None:
        """Judge in the background.

        stale: Something is known to have changed. A judgement that is under way may have missed it, and is ignored.
        expected: The user asked for the change, so `on_files_changed` is not called.
        """
        self._change_is_expected |= expected
        if stale and not self.stale:
            self.stale = True
            self._status_changed()
        if stale or not self._jobs.is_running("judge"):
            work = partial(_judge, self.repo, self.request, self.review, routine=self.current is not None)
            self._jobs.start(work, self._judged, self._judging_failed, kind="judge", newest_only=True)

    def poll(self) -> None:
        """Look for changes: every time in the files of the review, and now and then by a whole judgement."""
        review = self.review
        if review is None or self._jobs.is_running("judge"):
            return
        # Two jobs at once would leave no processor for the keys. Only a "yes" cannot wait.
        can_wait = not review.passed and self._jobs.is_running("findings")
        if time.monotonic() > self._next_judgement and not can_wait:
            self.judge_again()
        if not review.basis.head:
            self._jobs.start(partial(_stamps_of, review), partial(self._compare_stamps, review), droppable=True)

    def load_findings(self) -> None:
        """Analyse the review in the background, unless that is done, is under way, or has failed."""
        review = self.review
        if review is None or review.analysed or self.findings_failed or self._jobs.is_running("findings"):
            return
        done = partial(self._findings_loaded, review)
        failed = partial(self._findings_not_loaded, review)
        self._jobs.start(partial(_analyse, review), done, failed, kind="findings", droppable=True)

    def _compare_stamps(self, review: Review, stamps: _FileStamps) -> None:
        if review is not self.review or self._jobs.is_running("judge"):
            return
        before = self._stamps
        self._stamps = stamps
        if before is not None and before != stamps:
            self.judge_again(stale=True)

    def _judged(self, judgement: _Judgement) -> None:
        self._next_judgement = time.monotonic() + max(_SHORTEST_REST, _REST_RATIO * judgement.seconds)
        if self._jobs.is_running("judge"):  # a newer one is coming
            return
        previous = self.review
        was_current = self.current is not None
        self._stamps = judgement.stamps
        self.stale = False
        self.error = None
        if judgement.review:
            self._publish(judgement.review)
            if previous and previous.request == judgement.review.request and not self._change_is_expected:
                for callback in self.on_files_changed:
                    callback(previous, judgement.review)
        elif not was_current:
            self._status_changed()
        self._change_is_expected = False

    def _judging_failed(self, error: BoundError) -> None:
        self._next_judgement = time.monotonic() + _SHORTEST_REST
        if self._jobs.is_running("judge"):  # a newer one is coming
            return
        is_new = str(self.error) != str(error)
        self.stale = False
        self.error = error
        self._status_changed()
        if is_new:
            for callback in self.on_error:
                callback(error)

    def _findings_loaded(self, asked: Review, analysed: Review) -> None:
        if asked is self.review:
            self._publish(analysed)
        else:
            self.load_findings()

    def _findings_not_loaded(self, asked: Review, error: BoundError) -> None:
        if asked is self.review:
            self._without_findings = asked
            self._status_changed()
            for callback in self.on_findings_error:
                callback(error)

    def _publish(self, review: Review) -> None:
        self.review = review
        for callback in self.on_review:
            callback(review)
        self._status_changed()

    def _status_changed(self) -> None:
        for callback in self.on_status:
            callback()


def _judge(repo: Repo, request: Request, known: Review | None, *, routine: bool) -> _Judgement:
    """A `routine` judgement has no reason to doubt the `known` review, and may take a short cut."""
    from boundtui.verdict.judge import judge, rejudge

    began = time.monotonic()
    if known and routine and _has_same_commits(known):
        return _Judgement(None, [], 0)
    fresh = _off_the_screen(rejudge, known) if known and known.request == request else judge(repo, request)
    latest = fresh or known
    stamps = _stamps_of(latest) if latest else []
    return _Judgement(fresh, stamps, time.monotonic() - began)


def _analyse(review: Review) -> Review:
    from boundtui.verdict.findings import all_findings, with_these_findings

    # Only the findings come back, since unpickling a wide review would make keys lag.
    return with_these_findings(review, _off_the_screen(all_findings, review))


def _off_the_screen(work: Callable[[Review], T], review: Review) -> T:
    """In a thread, the work on a wide change would make keys lag."""
    return in_another_process(partial(work, review)) if len(review.changes) >= _WIDE else work(review)


def _has_same_commits(review: Review) -> bool:
    """A range of commits, judged by sets that are committed too, can change only when one of its ends moves."""
    request = review.request
    if not request.head or request.upstream or request.team_from:
        return False
    if any(trusted.path is None for trusted in review.trusted):
        return False
    return choose_basis(review.repo, request) == review.basis


def _stamps_of(review: Review) -> _FileStamps:
    paths = sorted([*review.untouched, *(change.path for change in review.changes)])
    stamps: _FileStamps = []
    for path in paths[:_MOST_WATCHED]:
        try:
            status = os.lstat(review.repo.root / path)
        except OSError:
            stamps.append(None)
        else:
            stamps.append((status.st_ctime_ns, status.st_size))
    return stamps
