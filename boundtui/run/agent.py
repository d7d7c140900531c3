"""Running an agent inside the bounds: attempt, verdict, checks, and always a branch."""

import os
import shlex
import shutil
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.changes.compare import Difference
from boundtui.repo.export.tree import ExportedTree, entry_on_disk, export_tree, tree_without, worktree_roots
from boundtui.repo.git import GitError, Repo
from boundtui.repo.objects import Tree
from boundtui.repo.revisions import tree_of
from boundtui.repo.worktree.files import stat_paths
from boundtui.repo.writing import writing_into
from boundtui.run.command import as_seen_from, find_program
from boundtui.run.delivery import SET_ASIDE, commit_work, deliver, deliver_if_killed, rescue, rescue_all
from boundtui.run.launch import Launch, commit_start
from boundtui.run.prompt import prompt
from boundtui.run.records import (
    RunRecord,
    Transcript,
    WorkspaceManifest,
    load_run,
    new_id,
    save_manifest,
    save_run,
    transcript_file,
)
from boundtui.storage.files import write_atomically
from boundtui.text import count, encode, some
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review
from boundtui.verify.checks import VerifyListener, folder_name, verify
from boundtui.verify.outcome import AgentEnding, Verification, conclude
from boundtui.verify.receipts import Proof, save_proof
from boundtui.verify.subjects import work_id
from boundtui.workspace.dependencies import PathMap, find_dependencies, link_or_copy
from boundtui.workspace.prepare import Workspace, prepare_workspace
from boundtui.workspace.process import CommandResult, execute
from boundtui.workspace.sandbox import MOST_MOUNTS, Sandbox, frozen_mounts, sandbox_arguments
from boundtui.workspace.scratch import ScratchFolder, new_scratch, remove_folder, require_workspace_support

_LONGEST_QUESTION = 8000


@dataclass(frozen=True)
class FinishedRun:
    run: RunRecord
    verified: Verification
    notes: tuple[str, ...]


def run_agent(
    repo: Repo,
    launch: Launch,
    command: Sequence[str],
    sandbox: Sandbox,
    watcher: VerifyListener,
    say: Callable[[str], None],
) -> FinishedRun:
    """`say` hears the run's own remarks, and `watcher` the output of the agent and of the checks."""
    require_workspace_support(repo)
    program = find_program(command[0])
    for line in rescue_all(repo):
        say(line)
    scratch = new_scratch(repo, "agent")
    try:
        runner = _Runner(repo, launch, [program, *command[1:]], sandbox, scratch, watcher, say)
    except BaseException:
        remove_folder(scratch.folder)
        os.close(scratch.lock)
        raise
    with deliver_if_killed(repo, runner.run):
        try:
            try:
                return runner.finish()
            finally:
                os.close(scratch.lock)
        except (BoundError, OSError) as error:
            with suppress(BoundError, OSError):
                rescue(repo, runner.run.id, wait=True)
            branch = load_run(repo.root, runner.run.id).branch
            where = f"on the branch {branch}" if branch else f"in {runner.run.workspace}"
            message, remedy = error.args if isinstance(error, BoundError) else (f"{error}.", "Check the disk.")
            raise BoundError(f"{message} The agent's work is {where}.", remedy) from error
        except BaseException:
            rescue(repo, runner.run.id, wait=True)
            raise


class _Runner:
    def __init__(
        self,
        repo: Repo,
        launch: Launch,
        command: list[str],
        sandbox: Sandbox,
        scratch: ScratchFolder,
        watcher: VerifyListener,
        say: Callable[[str], None],
    ) -> None:
        self.repo, self.sets, self.scratch, self.watcher, self.say = repo, launch.trusted.sets, scratch, watcher, say
        base = commit_start(repo, launch)
        self.workspace = workspace = _prepare(repo, launch, base, scratch, command[0], bool(sandbox.program))
        self.command = as_seen_from(workspace, command, launch.bounds)
        self.launched_at = launch.start.commit
        self.consumers = {  # even the name of a file out of scope is not the agent's to know
            path: [user for user in users if user in workspace.laid.files]
            for path, users in (launch.consumers or {}).items()
        }
        self.prompt, self.ask = scratch.folder / "prompt.md", scratch.folder / "ask.md"
        frozen = frozen_mounts(workspace.laid.files, launch.bounds)
        read_only = [*(workspace.root / path for path in frozen[:MOST_MOUNTS]), *workspace.lent]
        if launch.trusted.path is None and os.path.isfile(launch.trusted.source):  # the next run reads it again
            read_only.append(Path(launch.trusted.source))
        self.sandbox = sandbox_arguments(
            sandbox, repo, scratch.folder.parent, workspace.root, stand_in=False, read_only=read_only
        )
        self.notes = [*launch.notes, *workspace.laid.gaps]
        if not sandbox.program:
            self.notes.insert(0, f"No sandbox ({sandbox.why_not}): the bounds are detected, not enforced.")
        elif unmounted := len(frozen[MOST_MOUNTS:]):
            self.notes.append(f"For {count(unmounted, 'frozen path')} of so many, a change is detected, not prevented.")
        if any(PathMap({repo.root: workspace.root}).text(word) != word for word in self.command):
            how = "is hidden from the agent" if sandbox.program else "is not where the agent should work"
            self.notes.append(f"The command names a path in the checkout, which {how}. Give it from the root.")
        lent = [
            place.relative_to(workspace.root).as_posix() for place in workspace.lent if workspace.root in place.parents
        ]
        self.given = WorkspaceManifest(workspace.laid, lent, sorted(launch.secret_ids))
        run = RunRecord(
            new_id(), command, self.sets.plain(), launch.trusted.path, base, str(workspace.root), bool(self.sandbox)
        )
        save_manifest(repo.root, run, self.given)
        self.run = save_run(repo.root, run)
        self.transcript = Transcript(transcript_file(repo.root, run))

    def finish(self) -> FinishedRun:
        for note in self.notes:
            self.say(f"Note: {note}")
        budget, before = self.sets.budget, self._checkout()
        seconds, verified = budget.minutes * 60, None
        while True:
            seconds -= self._attempt(seconds, verified).seconds
            verified = self._assess(verified.proof if verified else None)
            self._tell(f"{verified.outcome}: {verified.summary}")
            if verified.outcome != "INCOMPLETE" or self.run.ending.stopped or self.run.attempts >= budget.attempts:
                break
            if self.watcher.cancel.is_set() or seconds <= 0:
                break
        self.transcript.flush()
        self.run = deliver(self.repo, self.run)
        review = self._review(f"refs/heads/{self.run.branch}")
        if verified.proof and not verified.proof.cancelled:  # under the branch's name, to show as stale once it moves
            save_proof(self.repo.root, work_id(review), verified.proof)
        if any(change.path.startswith(SET_ASIDE) for change in review.changes):
            self.notes.append(f"What the agent wrote at a path that a branch must not hold is under {SET_ASIDE}/.")
        if self.run.dropped:
            self.notes.append(
                f"Git ignores {some(self.run.dropped)}, so what the agent wrote there is not on the branch. "
                'To keep such a file, name it literally in "write".'
            )
        if before is not None and (now := self._checkout()) is not None and before != now:
            touched = sorted({difference.path for difference in before ^ now})
            self.notes.append(
                f"Your checkout changed during the run, at {some(touched)}. If that was not you, the agent left its "
                "workspace: see `git status`. This outcome speaks only of the branch."
            )
        return FinishedRun(self.run, conclude(review, verified.proof, ending=self.run.ending), tuple(self.notes))

    def _attempt(self, seconds: float, last: Verification | None) -> CommandResult:
        self.run = save_run(self.repo.root, replace(self.run, attempts=self.run.attempts + 1))
        text = prompt(self.sets, self.ask, last, self.run.attempts, self.consumers)
        write_atomically(self.prompt, encode(text), durable=False)
        self._tell(f"Attempt {self.run.attempts} of {self.sets.budget.attempts}: {shlex.join(self.run.command)}")
        self.transcript.add(f"--- the prompt\n{text}--- the agent's output\n")
        ended = execute(
            self.command,
            self.workspace.root,
            {**self.workspace.env, "BOUNDTUI_PROMPT": str(self.prompt), "BOUNDTUI_ASK": str(self.ask)},
            seconds=seconds,
            cancel=self.watcher.cancel,
            show=self._show,
            sandbox=self.sandbox,
            stdin=self.prompt,
            holding=[self.scratch.lock],
        )
        stopped = {
            "exited": "",
            "timeout": f"The budget of {self.sets.budget.minutes:g} min was spent, so the agent was stopped.",
            "cancelled": "The run was interrupted, so the agent was stopped.",
        }[ended.ending]
        self.run = replace(self.run, ending=AgentEnding(_question(self.ask), stopped, ended.exit_code))
        self._tell(stopped or f"The agent ended with exit {ended.exit_code} after {ended.seconds:.1f} s.")
        return ended

    def _assess(self, earlier: Proof | None) -> Verification:
        try:
            return self._commit_and_verify(earlier)
        except GitError:
            if not self.watcher.cancel.is_set():
                raise
            return self._commit_and_verify(earlier)  # Ctrl-C reached a git of ours as well

    def _commit_and_verify(self, earlier: Proof | None) -> Verification:
        self.run = commit_work(self.repo, self.run, self.given)
        review = self._review(self.run.commit)
        self._tell(f"{review.verdict}: {review.summary}")
        proof = None
        if not self.run.ending.stopped and not self.watcher.cancel.is_set():
            proof = verify(review, self.watcher, earlier=earlier).proof
        if self.watcher.cancel.is_set() and not self.run.ending.stopped and (proof is None or proof.cancelled):
            self.run = replace(self.run, ending=replace(self.run.ending, stopped="The run was interrupted."))
        return conclude(review, proof, ending=self.run.ending)

    def _review(self, head: str) -> Review:
        return judge(self.repo, Request(self.run.base[:12], head), given=self.run.trusted)

    def _checkout(self) -> set[Difference] | None:
        """How the user's own files stand, where no sandbox keeps the agent from them."""
        if not self.sandbox:
            with suppress(BoundError):  # only a remark rests on it
                review = judge(self.repo, Request(self.launched_at), given=self.run.trusted)
                return {change.difference for change in review.changes}
        return None

    def _show(self, text: str) -> None:
        self.transcript.add(text)
        self.watcher.output(text)

    def _tell(self, line: str) -> None:
        self.transcript.add(f"\n=== {line}\n")
        self.say(line)


def _prepare(repo: Repo, launch: Launch, base: str, scratch: ScratchFolder, program: str, sandboxed: bool) -> Workspace:
    bounds, objects = launch.bounds, scratch.folder / "objects"
    writer = writing_into(repo, objects)
    tree, _ = tree_without(writer, tree_of(repo, base), lambda path: bounds.set_of(path) in ("none", "secret"))
    laid = export_tree(writer, tree, scratch.folder / folder_name(repo.root), launch.start.rules)
    remove_folder(objects)
    _add_ignored(repo, launch, laid)
    _make_room(launch, laid)
    commands = [program, *launch.trusted.sets.checks.values()]
    loans = find_dependencies(worktree_roots(repo), Tree(repo, base).paths, commands, fresh=False)
    folders = {"", *(path[:at] for path in laid.files for at, char in enumerate(path) if char == "/")}
    # Package metadata, and dependencies beside code that the agent may not see, would tell it of that code.
    loans = [
        loan for loan in loans if (loan.place or "").rpartition("/")[0] in folders and loan.source.suffix != ".egg-info"
    ]
    return prepare_workspace(repo, laid, loans, bounds, link_or_copy if sandboxed else shutil.copy2, agent=True)


def _add_ignored(repo: Repo, launch: Launch, laid: ExportedTree) -> None:
    for path, status in stat_paths(repo.root, launch.ignored).items():
        entry, target = entry_on_disk(repo, repo.root, path, status), laid.root / path
        if entry.is_file and Path(os.path.realpath(target)) == target:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repo.root / path, target)
            laid.files[path] = entry


def _make_room(launch: Launch, laid: ExportedTree) -> None:
    """The folder of a planned new file, which may hold nothing else that the agent sees."""
    for entry in (*launch.bounds.write.literals(), *launch.bounds.companions.literals()):
        folder = (laid.root / entry.path).parent
        if Path(os.path.realpath(folder)) == folder:
            with suppress(OSError):  # a file is in the way, as it is in the checkout
                folder.mkdir(parents=True, exist_ok=True)


def _question(file: Path) -> str:
    """Never through a link: the agent could point one at a secret that it cannot read itself."""
    if not os.path.lexists(file):
        return ""
    if file.is_symlink() or not file.is_file() or not os.access(file, os.R_OK):
        return "(it left something other than a readable file in place of its question)"
    with file.open("rb") as opened:
        return opened.read(_LONGEST_QUESTION).decode(errors="replace").strip()
