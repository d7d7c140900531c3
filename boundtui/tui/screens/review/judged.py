"""Keeping a review true: judged away from the screen, then analysed, then judged again when the files move."""

import os
import time
from functools import partial

from textual.app import ComposeResult

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.tui.common.jobs import Working
from boundtui.tui.screens.review.banner import Banner
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge, rejudge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review

PULSE_SECONDS = 1.0
_SHORTEST_REST = 2.0
_REST_RATIO = 8  # the rest after a whole judgement, in multiples of the time that it took
_MOST_WATCHED = 300

_Pulse = list[tuple[int, int] | None]


class Judged(Working[Review | None]):
    """Subclasses draw the review in `show_review`."""

    def __init__(self, repo: Repo, request: Request, review: Review | None = None) -> None:
        super().__init__()
        self.repo, self.request, self.review = repo, request, review
        self.title_bar, self.banner = TitleBar("review"), Banner()
        self._judging = self._again = self._analysing = self._expected = False
        self._pulse: _Pulse | None = None
        self._due = time.monotonic() + _SHORTEST_REST

    def compose(self) -> ComposeResult:
        yield self.title_bar
        yield self.banner

    def show_review(self, review: Review) -> None:
        raise NotImplementedError

    def judging_failed(self, error: BoundError) -> None:
        """For a subclass that can offer a way out."""

    def start(self) -> None:
        if self.review:
            self._adopt(self.review)
        else:
            self.judge_again()
        self.set_interval(PULSE_SECONDS, self.take_pulse)
        self.watch(self.app, "app_focus", self._refocused, init=False)

    def _refocused(self, focused: bool) -> None:
        """Whoever comes back from another window has probably changed something there."""
        if focused and self.review:
            self.judge_again()

    def judge_anew(self, request: Request) -> None:
        self.request = request
        self.judge_again(stale=True)

    def judge_again(self, *, stale: bool = False, expected: bool = False) -> None:
        """A change that the user just asked for is `expected`, and is not announced."""
        self._expected |= expected
        if stale:
            self._set_banner(stale=True, error=self.banner.error)
        if self._judging:
            self._again |= stale
            return
        self._judging = True
        routine = not (self.banner.stale or self.banner.error)
        self.aside(partial(_look, self.repo, self.request, self.review, routine), self._looked, self._failed)

    def take_pulse(self) -> None:
        """The files of the change are watched closely; the rest, which costs a whole judgement, now and then."""
        if not self.is_active or self._judging or self.review is None:
            return
        if time.monotonic() > self._due:
            self.judge_again()
        if not self.review.basis.head:
            self.aside(partial(_pulse_of, self.review), partial(self._pulse_taken, self.review), droppable=True)

    def _pulse_taken(self, review: Review, pulse: _Pulse) -> None:
        if review is self.review and not self._judging:
            before, self._pulse = self._pulse, pulse
            if before not in (None, pulse):
                self.judge_again(stale=True)

    def _looked(self, result: tuple[Review | None, _Pulse, float]) -> None:
        fresh, pulse, seconds = result
        previous = self.review
        if self._settle(seconds):
            return
        self._pulse = pulse
        self._set_banner(stale=False, error=None)
        if fresh:
            self._adopt(fresh)
            if previous and previous.request == fresh.request and not self._expected:
                was = "still" if previous.verdict == fresh.verdict else f"{previous.verdict} became"
                self.say(f"The files changed and were judged again: {was} {fresh.verdict}.")
        self._expected = False

    def _failed(self, error: BoundError) -> None:
        if not self._settle(0):
            known = str(self.banner.error) == str(error)
            self._set_banner(stale=False, error=error)
            if not known:
                self.judging_failed(error)

    def _settle(self, seconds: float) -> bool:
        """True when what was just judged is already out of date."""
        self._due = time.monotonic() + max(_SHORTEST_REST, _REST_RATIO * seconds)
        again, self._again, self._judging = self._again, False, False
        if again:
            self.judge_again()
        return again

    def _set_banner(self, *, stale: bool, error: BoundError | None) -> None:
        if (stale, error) != (self.banner.stale, self.banner.error):
            self.banner.stale, self.banner.error = stale, error
            self.banner.refresh(layout=True)

    def _adopt(self, review: Review) -> None:
        self.review = self.banner.review = review
        self.title_bar.describe(review.ticket, review.basis.describe())
        self.banner.refresh(layout=True)
        self.show_review(review)

    def analyse(self) -> None:
        """Load the findings. Called once the first page is drawn, so that they never delay it."""
        if self.review and not self.review.analysed and not self._analysing:
            self._analysing = True
            done = partial(self._analysed, self.review)
            self.aside(
                partial(with_findings, self.review), done, partial(self._not_analysed, self.review), droppable=True
            )

    def _analysed(self, asked: Review, review: Review) -> None:
        self._analysing = False
        if asked is self.review:
            self._adopt(review)
        else:
            self.analyse()

    def _not_analysed(self, asked: Review, error: BoundError) -> None:
        self._analysing = False
        if asked is self.review:
            self.banner.unanalysed = asked
            self.banner.refresh(layout=True)
            self.say(f"The findings could not be loaded. {error}", "error")


def _look(repo: Repo, request: Request, known: Review | None, routine: bool) -> tuple[Review | None, _Pulse, float]:
    began = time.monotonic()
    if known and routine and _same_commits(known):
        return None, [], 0
    fresh = rejudge(known) if known and known.request == request else judge(repo, request)
    review = fresh or known
    return fresh, _pulse_of(review) if review else [], time.monotonic() - began


def _same_commits(review: Review) -> bool:
    """A range of commits, judged by sets that are committed too, can change only when one of its ends moves."""
    repo, request, basis = review.repo, review.request, review.basis
    if not request.head or request.upstream or any(one.path is None for one in review.trusted):
        return False
    base = request.base or revisions.default_base(repo)
    return (base and revisions.resolve(repo, base), revisions.resolve(repo, request.head)) == (basis.tip, basis.head)


def _pulse_of(review: Review) -> _Pulse:
    def stamp(path: str) -> tuple[int, int] | None:
        try:
            status = os.lstat(review.repo.root / path)
        except OSError:
            return None
        return status.st_ctime_ns, status.st_size

    paths = sorted([*review.untouched, *(change.path for change in review.changes)])
    return [stamp(path) for path in paths[:_MOST_WATCHED]]
