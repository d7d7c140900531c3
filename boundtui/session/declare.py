"""Opening a session: ask questions 1-3, write the sets file, and seal."""

import os
import shlex
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.attributes.rules import ignored_under
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.snapshot import preserve, snapshot
from boundtui.repo.changes.start import Start
from boundtui.repo.export.left_out import ignored_files
from boundtui.repo.git import Repo
from boundtui.repo.programs import fingerprints
from boundtui.session.last_session import forget_leaks, lingering_leaks
from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.file import MOST_BYTES, dump_sets, load_sets, too_large
from boundtui.sets.location import SetsLocation
from boundtui.sets.model import Sets, TeamSets
from boundtui.sets.scoring import is_frozen_test
from boundtui.sets.survey import FileFacts, Survey, survey
from boundtui.storage.files import remedy_for, write_atomically, writing_state
from boundtui.storage.locations import is_state_inside, state_home
from boundtui.storage.lock import worktree_lock
from boundtui.text import count, some
from boundtui.verdict.file_facts import facts_at_start
from boundtui.verdict.judge import judge
from boundtui.verdict.questions import Answers, QuestionReply, answers_in_order, ask_tests_frozen, ask_within_cap
from boundtui.verdict.request import Request
from boundtui.verdict.seal import Seal, load_seal, save_seal, store_folder
from boundtui.verdict.sealed_start import save_start
from boundtui.verdict.watch_list import watch_list_for

STEPS = ("Reading the worktree", "Asking the questions", "Sealing")


@dataclass(frozen=True)
class DeclareResult:
    """The answers to questions 1-3, and the seal if one was made."""

    answers: Answers
    survey: Survey
    seal: Seal | None = None  # None when a question said no, and nothing was written
    earlier_edits: tuple[str, ...] = ()
    advice: str = ""  # how to bind an agent that works elsewhere
    unwatched: tuple[str, ...] = ()  # named in the write set, but ignored by git

    def remarks(self) -> list[str]:
        """What the seal leaves out of the change."""
        lines = []
        if self.earlier_edits:
            lines.append(f"Edited before the seal, and not blamed: {some(self.earlier_edits, 8)}.")
        if self.unwatched:
            ignored = some(self.unwatched, 8)
            lines.append(f"Git ignores {ignored}, so a change there is not shown, and no copy is kept.")
        return lines


def ask_first_questions(
    sets: Sets,
    sets_path: str | None,
    paths: Sequence[str],
    facts: FileFacts | None = None,
    *,
    first_reply: str = "Once sealed.",
) -> DeclareResult:
    """Ask questions 1-3 about these sorted paths. `sets_path` is None for a file outside the repository."""
    found = survey(sets.bounds(sets_path), paths, facts)
    cap = sets.merged.max_write_files
    replies = [QuestionReply(first_reply), ask_tests_frozen(found), ask_within_cap(found, cap)]
    return DeclareResult(answers_in_order(replies), found)


def saved_sets(location: SetsLocation, team: TeamSets | None = None) -> Sets | None:
    """The sets file as it is on disk. None if there is none."""
    return load_sets(location.file, team) if os.path.lexists(location.file) else None


def require_fresh_start(repo: Repo) -> None:
    """Refuse while there is work to review: a new seal must not turn a change, or a leak, into an earlier edit."""
    if load_seal(repo.root):
        review = judge(repo, Request())
        paths = [change.path for change in review.changes] + [finding.path for finding in review.findings]
        changed = list(dict.fromkeys(paths))
        if changed:
            raise BoundError(
                f"The open session has {count(len(changed), 'change')}: {some(changed)}.",
                "Review it with `boundtui`, end it with `boundtui close`, then declare again.",
            )
    if leaks := lingering_leaks(repo):
        raise BoundError(
            f"The last session leaked, and that is still here, uncommitted: {some(leaks)}.",
            "Put it back as it was, or commit it as your own (an ignored file: check it and edit it), then declare.",
        )


def require_usable_state_folder(repo: Repo) -> None:
    """Refuse unless the state folder is writable, and outside the repository."""
    if is_state_inside(repo.root):
        raise BoundError(
            f"The state folder, {state_home()}, lies inside the repository, where the model could edit the seal.",
            "Set XDG_STATE_HOME to a folder outside it.",
        )
    with writing_state():  # which makes the folder, or says why it cannot
        pass


def declare(
    repo: Repo, sets: Sets, location: SetsLocation, progress: Callable[[str], None] = lambda step: None
) -> DeclareResult:
    """Write the file and seal, or do neither. `progress` is called with each of the STEPS."""
    require_usable_state_folder(repo)
    revisions.require_head(repo)
    bounds = sets.bounds(location.repo_path)
    with worktree_lock(repo.root, "session", "declaring or closing"):
        progress(STEPS[0])
        require_fresh_start(repo)
        start = snapshot(repo, watch_list_for(bounds))
        progress(STEPS[1])
        contents = ContentReader(repo, start)
        asked = ask_first_questions(sets, location.repo_path, contents.paths, facts_at_start(contents, bounds))
        if asked.answers.verdict:
            return asked
        unwatched = tuple(sorted(ignored_under(repo, start.rules, asked.survey.planned)))
        progress(STEPS[2])
        with _sets_written(sets, location) as wrote:
            if wrote:
                start = snapshot(repo, watch_list_for(bounds))
            ignored_tests = ignored_files(repo, partial(is_frozen_test, bounds))
            seal = _seal(repo, replace(start, ignored_tests=frozenset(ignored_tests)), sets, location)
        forget_leaks(repo)
    edits = tuple(path for path in start.edits() if not bounds.is_sets_file(path))
    advice = _advice(start, location, sets.team)
    return replace(asked, seal=seal, earlier_edits=edits, advice=advice, unwatched=unwatched)


@contextmanager
def _sets_written(sets: Sets, location: SetsLocation) -> Iterator[bool]:
    """Write the file unless it already says the same, and yield whether it was written. An error undoes the write."""
    _require_plain_path(location)
    file = location.file
    old = file.read_bytes() if file.exists() else None
    if old is not None and load_sets(file, sets.team).plain() == sets.plain():
        yield False
        return
    data = dump_sets(sets)
    if len(data) > MOST_BYTES:
        raise too_large(str(location))
    new_folders = [folder for folder in file.parents if not folder.exists()]
    try:
        write_atomically(file, data)
    except OSError as error:
        remedy = remedy_for(error, "Make its folder writable.")
        raise BoundError(f"Cannot write {location}: {error.strerror}.", remedy) from error
    try:
        yield True
    except BaseException:
        _undo_write(file, old, new_folders)
        raise


def _require_plain_path(location: SetsLocation) -> None:
    """A sets file in the repository is never written through a symlink, nor into `.git`."""
    if not location.repo_path:
        return
    through_link = Path(os.path.realpath(location.file)) != location.file
    if through_link or ".git" in location.repo_path.split("/"):
        raise BoundError(f"{location} is not a plain path in the worktree.", "Remove the link, or give another --sets.")


def _undo_write(file: Path, old: bytes | None, new_folders: Sequence[Path]) -> None:
    if old is None:
        file.unlink()
    else:
        write_atomically(file, old)
    for folder in new_folders:
        with suppress(OSError):
            folder.rmdir()


def _seal(repo: Repo, start: Start, sets: Sets, location: SetsLocation) -> Seal:
    """Store the start and the seal, then remove the stores of earlier seals."""
    seal_id = os.urandom(8).hex()
    store = store_folder(repo.root, seal_id)
    try:
        start = preserve(repo, start, store, sets.bounds().secrets_among)
        seal = Seal(
            id=seal_id,
            time=time.time(),
            commit=start.commit,
            branch=revisions.current_branch(repo),
            sets=sets.merged.plain(),
            sets_path=location.repo_path,
            programs=fingerprints(repo),
            start_checksum=save_start(start, store),
        )
        if sets.team:
            seal = seal._replace(team_sets=sets.team.plain(), own_sets=sets.plain())
        save_seal(repo.root, seal)
    except BaseException:
        shutil.rmtree(store, ignore_errors=True)
        raise
    for old in store.parent.glob("seal-*"):
        if old != store:
            shutil.rmtree(old, ignore_errors=True)
    return seal


def _advice(start: Start, location: SetsLocation, team: TeamSets | None) -> str:
    """How to make the sets hold outside this worktree."""
    lead = "The seal binds this worktree only. For an agent that works elsewhere, and for CI,"
    if team and team.signers:
        command = shlex.join(["boundtui", "declare", "--sets", str(location), "--branch", "NAME"])
        return f"{lead} sign the ticket onto a branch:\n  {command}"
    if location.repo_path is None:
        return f"{lead} commit a copy of the sets to the base branch before it starts."
    if location.repo_path not in start.earlier:
        return f"{lead} the commit that holds {location} must be on the base branch before it starts."
    uncommitted = [path for path in (TEAM_SETS_FILE, location.repo_path) if path in start.earlier]
    files = shlex.join(uncommitted)
    command = f"git add {files} && git commit -m 'Declare the sets' {files}"
    return f"{lead} commit the sets to the base branch before it starts:\n  {command}"
