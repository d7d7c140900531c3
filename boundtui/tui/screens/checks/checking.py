"""What a Review screen knows of its checks. They go on running while the user reads the diff.

It is made before the first frame, so the harness is imported only on other threads, or at a key.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import TYPE_CHECKING

from rich.style import Style
from rich.text import Text

from boundtui.errors import BoundError
from boundtui.storage.locations import worktree_folder
from boundtui.text import visible
from boundtui.tui.common.palette import Palette
from boundtui.tui.screens.review.panes import Panes
from boundtui.tui.widgets.hints import key_for
from boundtui.verdict.review import Review

if TYPE_CHECKING:
    from boundtui.run.records import RunRecord
    from boundtui.verify.checks import VerifyStep
    from boundtui.verify.outcome import Verification
    from boundtui.verify.receipts import Receipt

_AFTER_FIRST_FRAME = 0.15
_TICK = 0.1
_MOST_LIVE_CHARACTERS = 60_000  # laid out again at each tick; the receipt keeps more


@dataclass(frozen=True)
class Known:
    verified: "Verification | None" = None
    run: "RunRecord | None" = None
    agreed: bool = False
    error: BoundError | None = None


class Checking:
    def __init__(self, screen: Panes) -> None:
        self.screen = screen
        self.known: Known | None = None  # None while the receipts are being looked for
        self.cancel: Event | None = None  # while the checks run
        self.step: VerifyStep | None = None
        self.receipts: list[Receipt] = []  # so far
        self.setups: list[Receipt] = []
        self.live = ""  # the output of the command that is running
        self.on_change: Callable[[], object] = lambda: None
        self._about: object = None
        self._news: deque[VerifyStep | Receipt | str] = deque()
        screen.listeners.append(self._new_review)
        screen.banner.more = self._line

    @property
    def running(self) -> bool:
        return self.cancel is not None

    @property
    def verified(self) -> "Verification | None":
        """Nothing while the verdict itself is in doubt: an old pass must not outlive its evidence."""
        banner = self.screen.banner
        return self.known.verified if self.known and not (banner.stale or banner.error or self.running) else None

    def open(self) -> None:
        from boundtui.tui.screens.checks.screen import ChecksScreen

        review = self.screen.review
        if review is None or self.screen.banner.error:
            self.screen.say("The checks come after the verdict.")
        elif not has_checks(review) and not (self.known and self.known.run):
            why = "The sets declare no checks" if review.sets else "With no sets there are no checks"
            self.screen.say(f'{why}. Declare them before the work, as "checks": {{"tests": "pytest -q"}}.', seconds=8)
        else:
            self.screen.app.push_screen(ChecksScreen(self))

    def start(self, review: Review) -> None:
        cancel = self.cancel = Event()
        self.step, self.receipts, self.setups, self.live = None, [], [], ""
        timer = self.screen.set_interval(_TICK, self._take_news)

        def work() -> Known:
            from boundtui.verify.checks import VerifyListener, verify
            from boundtui.verify.consent import agree

            agree(review)
            news = self._news.append
            return _known(review, verify(review, VerifyListener(news, news, news, cancel, news)))

        def ended(known: Known) -> None:
            timer.stop()
            self._news.clear()
            self.cancel, self.known = None, known
            now = self.screen.review
            if known.verified and known.verified.stale:
                self.screen.judge_again(stale=True)
            if now and _essence(now) != _essence(review):
                self._about = None
                self._new_review(now)
            self._changed()

        self.screen.aside(work, ended, lambda error: ended(Known(agreed=True, error=error)))
        self._changed()

    def stop(self) -> None:
        if self.cancel:
            self.cancel.set()

    def _new_review(self, review: Review) -> None:
        if (about := _essence(review)) != self._about:
            self._about, self.known = about, None
            if has_checks(review) or (review.sets and (worktree_folder(review.repo.root) / "runs").is_dir()):
                self.screen.set_timer(_AFTER_FIRST_FRAME, partial(self._look, review, about))
        self._changed()

    def _look(self, review: Review, about: object) -> None:
        def found(known: Known) -> None:
            if about is self._about and self.known is None:
                self.known = known
                self._changed()

        if about is self._about:
            self.screen.aside(partial(_known, review), found, lambda error: found(Known(error=error)), droppable=True)

    def _take_news(self) -> None:
        from boundtui.verify.checks import VerifyStep

        while self._news:
            news = self._news.popleft()
            if isinstance(news, str):
                self.live = (self.live + news)[-_MOST_LIVE_CHARACTERS:]
            elif isinstance(news, VerifyStep):
                self.step, self.live = news, ""
                self.screen.banner.refresh()
            else:
                (self.setups if self.step and self.step.setup and not news.same_as else self.receipts).append(news)
        self.on_change()

    def _changed(self) -> None:
        self.screen.banner.refresh(layout=True)
        self.on_change()

    def _line(self, review: Review, palette: Palette) -> list[Text]:
        known, verified = self.known, self.verified
        if not has_checks(review) and not (known and known.run):
            return []
        does = "receipts and transcript" if known and known.run else "receipts"
        if self.running:
            words, does = Text(progress_in_words(self.step), palette.warning), "watch"
        elif known and known.error:
            words, does = Text(visible(known.error.message), palette.warning), "checks"
        elif verified and verified.stale:
            words = Text.assemble((" STALE ", palette.warning_badge), " The only receipts are for an older tree.")
        elif verified:
            told = verified.readings[0].sentence if verified.readings and not review.ok else verified.summary
            token = "SELF-SCORED" if verified.self_scoring else verified.outcome
            words = Text.assemble((f" {token} ", badge_of(verified, palette)), " ", visible(told))
        else:
            settled = known and not self.screen.banner.stale
            words, does = Text("not run on this tree" if settled else "…", palette.muted), "run them"
        key = Text.assemble("  ", (key_for(self.screen, "checks"), palette.strong), f" {does}", style=palette.accent)
        line = Text.assemble(("Checks: ", palette.muted), words)
        line.truncate(max(1, self.screen.app.size.width - 2 - key.cell_len), overflow="ellipsis")
        return [Text.assemble(line, key)]


def has_checks(review: Review) -> bool:
    return any(trusted.sets.checks for trusted in review.trusted)


def badge_of(verified: "Verification", palette: Palette) -> Style:
    if verified.outcome == "DELIVERED" and not verified.doubtful:
        return palette.good_badge
    return palette.warning_badge if verified.review.ok else palette.bad_badge


def progress_in_words(step: "VerifyStep | None") -> str:
    if step is None:
        return "building the trees…"
    doing = f"{visible(step.check)} on {step.subject}" if step.command else f"making the workspace of {step.subject}"
    return f"{step.done + 1} of {step.total}: {doing}…"


def _essence(review: Review) -> object:
    return review.basis, review.trusted, review.verdict, frozenset(review.changes)


def _known(review: Review, verified: "Verification | None" = None) -> Known:
    from boundtui.run.records import run_for_review
    from boundtui.verify.checks import earlier_verification
    from boundtui.verify.consent import is_agreed
    from boundtui.verify.outcome import conclude

    run, verified = run_for_review(review), verified or earlier_verification(review)
    # Receipts for the work of an agent that was cut short were made later, by the user, and speak for themselves.
    if run and not (verified and (verified.stale or run.ending.stopped)):
        verified = conclude(review, verified.proof if verified else None, ending=run.ending)
    return Known(verified, run, is_agreed(review))
