"""The Declare screen's model: the draft, and all that is worked out from it."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from boundtui.errors import BoundError
from boundtui.session.declare_flags import BranchFlags
from boundtui.session.repo_files import RepoFiles
from boundtui.sets.model import Sets
from boundtui.text import some
from boundtui.tui.screens.declare.model.answers import AnsweredDraft, answer_questions
from boundtui.tui.screens.declare.model.draft import Draft
from boundtui.tui.screens.declare.model.neighbours import NeighbourIndex
from boundtui.tui.screens.declare.model.path_sets import PathSets, classify_paths

if TYPE_CHECKING:
    from boundtui.codegraph.neighbours import Neighbours
    from boundtui.codegraph.partners import Partner
    from boundtui.session.tickets.overlaps import Overlap
    from boundtui.session.write_set_warnings import WriteSetAdviser, WriteSetWarnings
    from boundtui.tui.common.jobs import Jobs

_ANSWERS_JOB = "answers"
_PATH_SETS_JOB = "path sets"
_WARNINGS_JOB = "warnings"


class ModelChange(Enum):
    """The part of the model that has changed."""

    STATUS = auto()
    SETS = auto()
    ANSWERS = auto()
    PATH_SETS = auto()
    NEIGHBOURS = auto()
    WARNINGS = auto()


class StatusMessage(NamedTuple):
    """What the status line says."""

    text: str
    is_warning: bool = False


class DeclareModel:
    """The draft, its bounds, its answers, the set of each path, and the neighbours of its files.

    `edit`, `undo` and `redo` are the only ways to change the sets. The bounds follow at once. The rest is worked out in
    jobs, and trails the draft until they end.

    on_change: Called after each change, on the screen's thread.
    key_label: Gives the key of a binding id as the user has mapped it, for messages.
    """

    def __init__(
        self,
        files: RepoFiles,
        draft: Draft,
        jobs: "Jobs",
        *,
        on_change: Callable[[ModelChange], object],
        key_label: Callable[[str], str],
        greeting: str = "",
        signing: BranchFlags | None = None,
    ) -> None:
        self.files = files
        self.draft = draft
        self.key_label = key_label
        self.signing = signing or BranchFlags()
        self.status = StatusMessage(greeting)
        self.bounds = files.bounds(draft.sets)
        self.planned = files.planned_files(self.bounds)
        self.last_answered: AnsweredDraft | None = None
        self.path_sets: PathSets | None = None
        self.neighbours = NeighbourIndex(
            files,
            draft.sets,
            jobs,
            on_found=partial(on_change, ModelChange.NEIGHBOURS),
            on_error=lambda error: self.warn(f"The imports could not be read. {error}"),
        )
        self.warnings: WriteSetWarnings | None = None
        self._adviser: WriteSetAdviser | None = None
        self._team_bounds = files.team.bounds() if files.team else None
        self._jobs = jobs
        self._on_change = on_change
        self._waiting_for_answers: Callable[[AnsweredDraft], object] | None = None

    @property
    def sets(self) -> Sets:
        return self.draft.sets

    @property
    def may_seal(self) -> bool:
        """With --branch the files are those of a commit, and the ticket can only be signed."""
        return self.signing.branch is None

    @property
    def may_sign(self) -> bool:
        return bool(self.files.team and self.files.team.signers)

    @property
    def answered(self) -> AnsweredDraft | None:
        """The answers, if they are those of the draft as it is now."""
        if self.last_answered and self.last_answered.sets is self.sets:
            return self.last_answered
        return None

    @property
    def partners(self) -> "list[Partner]":
        """What history says that the write set lacks. The warnings trail the draft, so it is checked against that."""
        if self.warnings is None:
            return []
        is_writable = self.bounds.is_writable
        return [one for one in self.warnings.partners if is_writable(one.writable) and not is_writable(one.path)]

    def overlaps(self, *, sealing: bool) -> "Sequence[Overlap]":
        """The other open tickets that may write the same files."""
        if self.warnings is None:
            return ()
        return (self.warnings.for_seal_in(self.files.repo.root) if sealing else self.warnings).overlaps

    def reason_for(self, path: str, counts: Mapping[str, int]) -> str:
        """Why a path is suggested for the set that it is in. For a folder, `counts` has its files in each set."""
        if not path.endswith("/"):
            return self.files.reason_for_path(path, self.bounds.set_of(path))
        if len(counts) == 1:
            return self.files.reason_for_path(path, next(iter(counts)))
        return ""

    def is_inherited(self, path: str) -> bool:
        """Whether a file is in its set by an entry of the team's."""
        if self._team_bounds is None or self.bounds.is_sets_file(path):
            return False
        placement = self.bounds.place(path)
        return placement.set not in ("none", "secret") and placement == self._team_bounds.place(path)

    def out_of_scope(self, paths: Sequence[str]) -> list[str]:
        """Those of the paths that are in no set."""
        return [path for path in paths if self.bounds.set_of(path) == "none"]

    def consumers_out_of_scope(self, path: str) -> list[str]:
        """The files that use a writable file, and that the agent may not even read."""
        return self.out_of_scope(self.neighbours.consumers.get(path, ()))

    def say(self, text: str) -> None:
        """Put a message on the status line."""
        self.status = StatusMessage(text)
        self._on_change(ModelChange.STATUS)

    def warn(self, text: str) -> None:
        """Put a warning on the status line."""
        self.status = StatusMessage(text, is_warning=True)
        self._on_change(ModelChange.STATUS)

    def edit(self, change: Callable[[Sets], Sets], description: str, *, amend: bool = False) -> bool:
        """Apply `change` to the sets, and return whether they differ. If it raises a BoundError, that is shown.

        `description` goes on the status line, now and when the edit is undone. `amend` is as in `Draft.change`.
        """
        try:
            changed = self.draft.change(change(self.sets), description, amend=amend)
        except BoundError as error:
            self.warn(str(error))
            return False
        self.say(description)
        if changed:
            self._sets_changed()
        return changed

    def undo(self) -> None:
        self._after_history_step(self.draft.undo(), done="Undone", nothing="Nothing to undo.")

    def redo(self) -> None:
        self._after_history_step(self.draft.redo(), done="Redone", nothing="Nothing to redo.")

    def _after_history_step(self, description: str | None, *, done: str, nothing: str) -> None:
        if description is None:
            self.warn(nothing)
        else:
            self.say(f"{done}: {description}")
            self._sets_changed()

    def ask_questions(self) -> None:
        """Start answering the questions for the draft as it is now. All the other jobs follow from the answers."""
        work = partial(answer_questions, self.files, self.sets, is_signed=not self.may_seal)
        self._jobs.start(work, self._answers_arrived, kind=_ANSWERS_JOB, newest_only=True, droppable=True)

    def with_answers(self, then: Callable[[AnsweredDraft], object]) -> None:
        """Call `then` with the draft's answers, now or when they arrive. An edit made meanwhile cancels the call."""
        if self.answered:
            then(self.answered)
        else:
            self._waiting_for_answers = then

    def with_neighbours(self, path: str | None, then: "Callable[[Neighbours], object]") -> None:
        """Call `then` with all the neighbours of a file, now or when they are found; or say why it has none."""
        if path is None or path.endswith("/"):
            self.warn("Put the cursor on a file.")
        elif self.bounds.is_secret(path):
            self.warn("A secret is never read.")
        elif neighbours := self.neighbours.complete(path):
            then(neighbours)
        else:
            self.say(f"Reading the imports around {path}…")
            self.neighbours.find_complete(path, then)

    def _sets_changed(self) -> None:
        self._waiting_for_answers = None
        self.bounds = self.files.bounds(self.sets)
        self.planned = self.files.planned_files(self.bounds)
        self.neighbours.follow_secrets(self.sets)
        self._on_change(ModelChange.SETS)
        try:
            self.draft.save()
        except BoundError as error:
            self.warn(f"This draft will be lost on quit. {error}")
        self.ask_questions()

    def _answers_arrived(self, answered: AnsweredDraft) -> None:
        self.last_answered = answered
        self._on_change(ModelChange.ANSWERS)
        if answered.sets is not self.sets:
            return  # the job for the newer draft is on its way
        self._classify_paths()
        self.neighbours.follow_write_set(answered.survey.writable, self._warn_of_consumers)
        self._look_for_warnings(answered)
        if self.sets.goal and not self.sets.write:
            self.say(f"Press {self.key_label('declare.suggest')} for the files that the goal points to.")
        waiting = self._waiting_for_answers
        self._waiting_for_answers = None
        if waiting:
            waiting(answered)

    def look_for_tickets_again(self) -> None:
        """After signing, there is one more."""
        self._adviser = None

    def _look_for_warnings(self, answered: AnsweredDraft) -> None:
        def look() -> "WriteSetWarnings":
            from boundtui.session.write_set_warnings import WriteSetAdviser  # slow to import

            adviser = self._adviser or WriteSetAdviser(self.files, self.signing.base)
            self._adviser = adviser
            return adviser.warnings(answered.sets, answered.survey.writable)

        def arrived(warnings: "WriteSetWarnings") -> None:
            if warnings != self.warnings:
                self.warnings = warnings
                self._on_change(ModelChange.WARNINGS)

        if answered.sets.write or self.warnings:
            self._jobs.start(look, arrived, kind=_WARNINGS_JOB, newest_only=True, droppable=True)

    def _classify_paths(self) -> None:
        # Each job builds on the result of the last, so the next is started only when that has arrived.
        if not self._jobs.is_running(_PATH_SETS_JOB):
            work = partial(classify_paths, self.files, self.sets, self.path_sets)
            self._jobs.start(work, self._path_sets_arrived, kind=_PATH_SETS_JOB, droppable=True)

    def _path_sets_arrived(self, path_sets: PathSets) -> None:
        self.path_sets = path_sets
        self._on_change(ModelChange.PATH_SETS)
        if path_sets.sets is not self.sets:
            self._classify_paths()

    def _warn_of_consumers(self, new_consumers: Sequence[str]) -> None:
        if unreadable := self.out_of_scope(new_consumers):
            verb = "uses" if len(unreadable) == 1 else "use"
            key = self.key_label("declare.read_neighbours")
            self.warn(f"{some(unreadable, 2)} {verb} the write set, out of the model's sight. {key} adds to read.")
