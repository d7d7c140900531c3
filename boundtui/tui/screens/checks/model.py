"""What is known of a review's checks, and running them. It holds no widgets.

Review makes it before its first frame, so `verify` and `run` are imported only later.
"""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

from boundtui.errors import BoundError
from boundtui.storage.locations import worktree_folder
from boundtui.tui.common.jobs import Jobs, current_job
from boundtui.verdict.review import Change, Review

if TYPE_CHECKING:
    from boundtui.run.records import RunRecord
    from boundtui.verify.explanations import LeakRole
    from boundtui.verify.outcome import Verification
    from boundtui.verify.receipts import Receipt
    from boundtui.verify.runner import VerifyStep

SetTimer = Callable[[float, Callable[[], None]], object]  # calls back once, after so many seconds

_AFTER_FIRST_FRAME = 0.15  # seconds
_TICK_SECONDS = 0.1
_MOST_LIVE_CHARACTERS = 60_000  # laid out again at each tick; the receipt keeps more


class VerdictSource(Protocol):
    """What the checks need from whoever keeps the review up to date."""

    review: Review | None
    stale: bool
    error: BoundError | None
    on_status: list[Callable[[], object]]

    @property
    def current(self) -> Review | None: ...

    def judge_again(self, *, stale: bool = False) -> None: ...


class CheckResults(NamedTuple):
    """What was found in the state folder for a review, or what running its checks gave."""

    verification: "Verification | None" = None
    agent_run: "RunRecord | None" = None  # if `boundtui run` made the change
    agreed: bool = False  # the user has agreed to run these checks
    error: BoundError | None = None


class CheckProgress:
    """How far running checks have got. The job appends to `events`, and the screen's thread takes them."""

    def __init__(self) -> None:
        self.events: deque[VerifyStep | Receipt | str] = deque()
        self.step: VerifyStep | None = None
        self.output = ""  # of the command that is running
        self.receipts: list[Receipt] = []
        self.setups: list[Receipt] = []

    def take_events(self) -> None:
        from boundtui.verify.runner import VerifyStep

        while self.events:
            event = self.events.popleft()
            if isinstance(event, str):
                self.output = (self.output + event)[-_MOST_LIVE_CHARACTERS:]
            elif isinstance(event, VerifyStep):
                self.step = event
                self.output = ""
            elif self.step and self.step.setup and not event.same_as:
                self.setups.append(event)
            else:
                self.receipts.append(event)


class ChecksModel:
    """The checks of the review on the screen. They go on running while the user reads the diff."""

    def __init__(self, source: VerdictSource, jobs: Jobs, set_timer: SetTimer) -> None:
        self.source = source
        self.results: CheckResults | None = None  # None while the receipts are being looked for
        self.on_change: list[Callable[[], object]] = []
        self.on_evidence: list[Callable[[], object]] = []  # only when `verification` is another
        self.on_tick: list[Callable[[], object]] = []  # often, while the checks run
        self.given_check: str | None = None  # the user's, where the sets have none
        self._jobs = jobs
        self._set_timer = set_timer
        self._progress: CheckProgress | None = None
        self._results_key: object = None
        self._announced: Verification | None = None
        source.on_status.append(self._changed)

    @property
    def progress(self) -> CheckProgress | None:
        """None unless the checks are running."""
        return self._progress if self._jobs.is_running("checks") else None

    @property
    def is_cancelling(self) -> bool:
        return self._jobs.is_cancelling("checks")

    @property
    def verification(self) -> "Verification | None":
        """None while the verdict itself is in doubt: an old pass must not outlive its evidence."""
        if self.results is None or self.source.current is None or self.progress:
            return None
        return self.results.verification

    @property
    def roles(self) -> Mapping[str, "LeakRole"]:
        """By path, for the leaks whose role a current receipt shows."""
        return self.verification.known_roles if self.verification else {}

    @property
    def unneeded_leaks(self) -> list[Change]:
        """The unsigned ones that can all be put back with every check still green."""
        roles = self.roles
        if not roles or not self.source.current:
            return []
        leaks = self.source.current.unsigned_leaks
        return [leak for leak in leaks if leak.path in roles and roles[leak.path].can_be_dropped]

    @property
    def agent_run(self) -> "RunRecord | None":
        return self.results.agent_run if self.results else None

    def use_review(self, review: Review) -> None:
        """Forget the results unless they are for the same change, and look for stored ones."""
        key = _results_key(review)
        if key == self._results_key:
            return
        self._results_key = key
        self.results = None
        state = worktree_folder(review.repo.root)
        if has_checks(review) or (state / "receipts").is_dir() or (state / "runs").is_dir():
            self._set_timer(_AFTER_FIRST_FRAME, partial(self._look_for_results, review, key))
        else:
            self.results = CheckResults()

    def with_given_check(self, review: Review) -> Review:
        if self.given_check is None or has_checks(review):
            return review
        return replace(review, request=replace(review.request, check=self.given_check))

    def run(self, review: Review, *, hunks: bool = False) -> None:
        """Record that the user agrees, and run the checks. Receipts are reused, unless nothing is left to learn."""
        evidence = self.verification.evidence if self.verification else None
        fresh = bool(evidence and evidence.is_complete and (evidence.hunks or not hunks))
        self.given_check = review.request.check
        progress = self._progress = CheckProgress()
        done = partial(self._ran, review)

        def failed(error: BoundError) -> None:
            done(CheckResults(agreed=True, error=error))

        self._jobs.start(partial(_run_checks, review, progress, fresh=fresh, hunks=hunks), done, failed, kind="checks")
        self._set_timer(_TICK_SECONDS, partial(self._tick, progress))
        self._changed()

    def cancel(self) -> None:
        self._jobs.cancel("checks")

    def _look_for_results(self, review: Review, key: object) -> None:
        def found(results: CheckResults) -> None:
            if key is self._results_key and self.results is None:
                self.results = results
                if results.verification:
                    self.given_check = results.verification.review.request.check
                self._changed()

        def failed(error: BoundError) -> None:
            found(CheckResults(error=error))

        if key is self._results_key:
            self._jobs.start(partial(_load_results, self.with_given_check(review)), found, failed, droppable=True)

    def _tick(self, progress: CheckProgress) -> None:
        if progress is not self.progress:
            self._changed()  # a job that was cancelled before it began ends with no callback
            return
        step = progress.step
        progress.take_events()
        if progress.step is not step:
            self._changed()
        else:
            for callback in self.on_tick:
                callback()
        self._set_timer(_TICK_SECONDS, partial(self._tick, progress))

    def _ran(self, review: Review, results: CheckResults) -> None:
        self.results = results
        latest = self.source.review
        if latest and _results_key(latest) != _results_key(review):  # it was judged again meanwhile
            self._results_key = None
            self.use_review(latest)
        if results.verification and results.verification.stale:
            self.source.judge_again(stale=True)
        self._changed()

    def _changed(self) -> None:
        for callback in self.on_change:
            callback()
        if self.verification is not self._announced:
            self._announced = self.verification
            for callback in self.on_evidence:
                callback()


def has_checks(review: Review) -> bool:
    """Whether the sets declare any, or the user has given one."""
    if review.request.check:
        return True
    if not review.trusted and review.team:
        return bool(review.team.sets.checks)
    return any(trusted.sets.checks for trusted in review.trusted)


def _results_key(review: Review) -> object:
    """Equal for two reviews that the same results describe."""
    return review.basis, review.trusted, review.team, review.verdict, frozenset(review.changes)


def _run_checks(review: Review, progress: CheckProgress, *, fresh: bool, hunks: bool) -> CheckResults:
    from boundtui.verify.checks import VerifyOptions, verify
    from boundtui.verify.consent import agree
    from boundtui.verify.runner import VerifyListener

    agree(review)
    post = progress.events.append
    listener = VerifyListener(step=post, output=post, receipt=post, setup=post, cancel=current_job().cancelled)
    return _load_results(review, verify(review, listener, VerifyOptions(fresh=fresh, hunks=hunks)))


def _load_results(review: Review, fresh: "Verification | None" = None) -> CheckResults:
    """The `fresh` verification, or else the stored one, joined with how the agent's run ended."""
    from boundtui.run.records import run_for_review
    from boundtui.verify.checks import earlier_verification
    from boundtui.verify.consent import is_agreed
    from boundtui.verify.outcome import conclude

    agent_run = run_for_review(review)
    verification = fresh or earlier_verification(review)
    if verification:  # it may be for a check that the user gave earlier
        review = replace(review, request=verification.review.request)
    # Receipts for the work of an agent that was cut short were made later, by the user, and speak for themselves.
    if agent_run and not (verification and (verification.stale or agent_run.ending.stopped)):
        verification = conclude(review, verification.proof if verification else None, ending=agent_run.ending)
    return CheckResults(verification, agent_run, is_agreed(review))
