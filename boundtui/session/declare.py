"""Opening a session: questions 1-3, the sets file, the seal."""

import os
import shlex
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.changes.snapshot import preserve, snapshot
from boundtui.repo.changes.start import Start
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.repo.programs import fingerprints
from boundtui.session.close import forget_leaks, lingering_leaks
from boundtui.sets.file import MOST_BYTES, dump_sets, load_sets, too_large, validate_sets
from boundtui.sets.location import SetsLocation
from boundtui.sets.model import Sets
from boundtui.sets.survey import Survey, survey
from boundtui.storage.files import write_atomically, writing_state
from boundtui.storage.locations import state_home
from boundtui.storage.lock import worktree_lock
from boundtui.text import count, some
from boundtui.verdict.judge import judge, watch_list_for
from boundtui.verdict.questions import Answers, QuestionReply, answers_in_order, ask_tests_frozen, ask_within_cap
from boundtui.verdict.request import Request
from boundtui.verdict.seal import Seal, load_seal, save_seal, store_folder
from boundtui.verdict.sealed_start import save_start

STEPS = ("Reading the worktree", "Asking the questions", "Sealing")


@dataclass(frozen=True)
class DeclareFlags:
    """What the command line adds to a sets file."""

    write: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    frozen: tuple[str, ...] = ()
    ticket: str | None = None

    def added_to(self, sets: Sets | None) -> Sets:
        plain = sets.plain() if sets else {"write": [], "frozen": []}
        for key, added in (("write", self.write), ("read", self.read), ("frozen", self.frozen)):
            if added:  # last, since the last matching entry wins
                plain[key] = [*(entry for entry in plain.get(key, ()) if entry not in added), *dict.fromkeys(added)]
        return validate_sets(plain if self.ticket is None else plain | {"ticket": self.ticket})


@dataclass(frozen=True)
class DeclareResult:
    answers: Answers
    facts: Survey
    seal: Seal | None = None  # None when a question said no, and nothing was written
    earlier_edits: tuple[str, ...] = ()
    advice: str = ""  # how to bind an agent that works elsewhere


def ask_first_questions(sets: Sets, sets_path: str | None, paths: Sequence[str]) -> DeclareResult:
    """Questions 1-3 over sorted paths. `sets_path` is None for a file outside the repository."""
    facts = survey(sets.bounds(sets_path), paths)
    return DeclareResult(
        answers_in_order(
            [QuestionReply("Once sealed."), ask_tests_frozen(facts), ask_within_cap(facts, sets.max_write_files)]
        ),
        facts,
    )


def saved_sets(place: SetsLocation) -> Sets | None:
    """The file on disk, as a starting point."""
    return load_sets(place.file) if os.path.lexists(place.file) else None


def require_fresh_start(repo: Repo) -> None:
    """Declaring again must not turn a change, or a leak, into an edit made before the seal."""
    if load_seal(repo.root):
        review = judge(repo, Request())
        if changed := [change.path for change in review.changes] + [finding.path for finding in review.findings]:
            raise BoundError(
                f"The open session has {count(len(set(changed)), 'change')}: {some([*dict.fromkeys(changed)])}.",
                "Review it with `boundtui`, end it with `boundtui close`, then declare again.",
            )
    if leaks := lingering_leaks(repo):
        raise BoundError(
            f"The last session leaked, and that is still here, uncommitted: {some(leaks)}.",
            "Put it back as it was, or commit it as your own (an ignored file: check it and edit it), then declare.",
        )


def require_place_for_seal(repo: Repo) -> None:
    if Path(os.path.realpath(state_home())).is_relative_to(repo.root):
        raise BoundError(
            f"The state folder, {state_home()}, lies inside the repository, where the model could edit the seal.",
            "Set XDG_STATE_HOME to a folder outside it.",
        )
    with writing_state():  # which makes the folder, or says why it cannot
        pass


def declare(
    repo: Repo, sets: Sets, place: SetsLocation, progress: Callable[[str], None] = lambda step: None
) -> DeclareResult:
    """Write the file and seal, or do neither. `progress` hears each of the STEPS."""
    require_place_for_seal(repo)
    revisions.require_head(repo)
    bounds = sets.bounds(place.repo_path)
    with worktree_lock(repo.root, "session", "declaring or closing"):
        progress(STEPS[0])
        require_fresh_start(repo)
        start = snapshot(repo, watch_list_for(bounds))
        progress(STEPS[1])
        asked = ask_first_questions(sets, place.repo_path, start.paths(Tree(repo, start.tree)))
        if asked.answers.verdict:
            return asked
        progress(STEPS[2])
        with _sets_written(repo, sets, place) as wrote:
            start = snapshot(repo, watch_list_for(bounds)) if wrote else start
            seal = _seal(repo, start, sets, place)
        forget_leaks(repo)
    edits = tuple(path for path in start.edits() if not bounds.is_sets_file(path))
    return DeclareResult(asked.answers, asked.facts, seal, edits, _advice(start, place))


@contextmanager
def _sets_written(repo: Repo, sets: Sets, place: SetsLocation) -> Iterator[bool]:
    """Write the file unless it already says the same, and put the old one back if sealing fails."""
    file = place.file
    if place.repo_path and (Path(os.path.realpath(file)) != file or ".git" in place.repo_path.split("/")):
        raise BoundError(f"{place} is not a plain path in the worktree.", "Remove the link, or give another --sets.")
    old = file.read_bytes() if file.exists() else None
    if old is not None and load_sets(file).plain() == sets.plain():
        yield False
        return
    data = dump_sets(sets)
    if len(data) > MOST_BYTES:
        raise too_large(str(place))
    made = [folder for folder in file.parents if not folder.exists()]
    try:
        write_atomically(file, data)
    except OSError as error:
        raise BoundError(f"Cannot write {place}: {error.strerror}.", "Make its folder writable.") from error
    try:
        yield True
    except BaseException:
        if old is None:
            file.unlink()
        else:
            write_atomically(file, old)
        for folder in made:
            with suppress(OSError):
                folder.rmdir()
        raise


def _seal(repo: Repo, start: Start, sets: Sets, place: SetsLocation) -> Seal:
    id = os.urandom(8).hex()
    store = store_folder(repo.root, id)
    try:
        start = preserve(repo, start, store, sets.bounds().secrets_among)
        branch, programs = revisions.current_branch(repo), fingerprints(repo)
        seal = Seal(
            id, time.time(), start.commit, branch, sets.plain(), place.repo_path, programs, save_start(start, store)
        )
        save_seal(repo.root, seal)
    except BaseException:
        shutil.rmtree(store, ignore_errors=True)
        raise
    for old in store.parent.glob("seal-*"):
        if old != store:
            shutil.rmtree(old, ignore_errors=True)
    return seal


def _advice(start: Start, place: SetsLocation) -> str:
    lead = "The seal binds this worktree only. For an agent that works elsewhere, and for CI,"
    if place.repo_path is None:
        return f"{lead} commit a copy of the sets to the base branch before it starts."
    if place.repo_path not in start.earlier:
        return f"{lead} the commit that holds {place} must be on the base branch before it starts."
    name = shlex.quote(place.repo_path)
    command = f"git add {name} && git commit -m 'Declare the sets' {name}"
    return f"{lead} commit the sets to the base branch before it starts:\n  {command}"
