"""Running an agent inside the bounds: its attempts, the verdict and the checks after each, and always a branch."""

import os
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.changes.compare import Difference
from boundtui.repo.git import GitError, Repo
from boundtui.repo.objects import diff_trees
from boundtui.run.agent_output import question_in_output, read_question
from boundtui.run.agent_process import AgentProcess
from boundtui.run.command import find_program
from boundtui.run.commit import SET_ASIDE, commit_work
from boundtui.run.delivery import deliver, deliver_if_killed, rescue, rescue_all
from boundtui.run.launch import Launch
from boundtui.run.manifest import WorkspaceManifest, save_manifest
from boundtui.run.prompt import prompt
from boundtui.run.records import RunRecord, load_run, new_run_id, request_for, save_run, transcript_file
from boundtui.run.transcript import Transcript
from boundtui.session.reviewing.editing import copy_record_to_branch
from boundtui.text import some
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review
from boundtui.verify.checks import verify
from boundtui.verify.commands import work_id
from boundtui.verify.moved_base import moved_between
from boundtui.verify.outcome import AgentEnding, Verification, conclude
from boundtui.verify.receipts import Proof, save_proof
from boundtui.verify.runner import VerifyListener
from boundtui.workspace.process import CommandResult
from boundtui.workspace.sandbox import Sandbox
from boundtui.workspace.scratch import new_scratch, require_workspace_support
from boundtui.workspace.start_up_files import start_up_versions


@dataclass(frozen=True)
class FinishedRun:
    """A run whose work is on a branch, with its outcome."""

    run: RunRecord
    verification: Verification
    notes: tuple[str, ...]


def run_agent(
    repo: Repo,
    launch: Launch,
    command: Sequence[str],
    sandbox: Sandbox,
    listener: VerifyListener,
    say: Callable[[str], None],
) -> FinishedRun:
    """Run an agent until it is done or its budget is spent, and deliver its work.

    `say` gets the run's own remarks, and `listener` the output of the agent and of the checks.
    """
    require_workspace_support(repo)
    command = [find_program(command[0]), *command[1:]]
    for line in rescue_all(repo):
        say(line)
    scratch = new_scratch(repo, "agent")
    try:
        agent = AgentProcess(repo, launch, command, sandbox, scratch)
        runner = _AgentRunner(repo, launch, agent, listener, say)
    except BaseException:
        scratch.remove()
        raise
    with deliver_if_killed(repo, runner.run):
        try:
            try:
                return runner.run_and_deliver()
            finally:
                os.close(scratch.lock)  # before any rescue, which waits for it
        except (BoundError, OSError) as error:
            with suppress(BoundError, OSError):
                rescue(repo, runner.run.id, wait=True)
            raise _saying_where_the_work_is(error, load_run(repo.root, runner.run.id)) from error
        except BaseException:
            rescue(repo, runner.run.id, wait=True)
            raise


def _saying_where_the_work_is(error: BoundError | OSError, run: RunRecord) -> BoundError:
    where = f"on the branch {run.branch}" if run.branch else f"in {run.workspace}"
    if isinstance(error, BoundError):
        return BoundError(f"{error.message} The agent's work is {where}.", error.remedy)
    return BoundError(f"{error}. The agent's work is {where}.", "Check the disk.")


class _AgentRunner:
    """One run in progress. It keeps the run's record on disk up to date, so that the work can be rescued."""

    def __init__(
        self, repo: Repo, launch: Launch, agent: AgentProcess, listener: VerifyListener, say: Callable[[str], None]
    ) -> None:
        self._repo = repo
        self._launch = launch
        self._agent = agent
        self._listener = listener
        self._say = say
        self._budget = launch.trusted.sets.budget
        workspace = agent.workspace
        self._manifest = WorkspaceManifest(workspace.tree, workspace.dependency_paths, sorted(launch.secret_ids))
        own = launch.trusted.own
        self.run = RunRecord(
            id=new_run_id(),
            command=agent.command,
            sets=own.plain(),
            team_sets=own.team.plain() if own.team else None,
            sets_path=launch.trusted.path,
            signed_range=launch.signed_range,
            base=agent.base,
            earlier_work=agent.earlier_work,
            workspace=str(workspace.root),
            sandboxed=agent.sandboxed,
        )
        save_manifest(repo.root, self.run, self._manifest)  # first, since no record can be rescued without it
        save_run(repo.root, self.run)
        self._transcript = Transcript(transcript_file(repo.root, self.run))

    def run_and_deliver(self) -> FinishedRun:
        notes = list(self._agent.notes(self._launch))
        for note in notes:
            self._say(f"Note: {note}")
        checkout_before = self._checkout_changes()
        start_up_before = start_up_versions(self._repo)
        branch = revisions.current_branch(self._repo)
        tip = revisions.require_head(self._repo)
        proof = self._make_attempts().proof
        if branch:
            self._stop_if_tests_moved(branch, tip)
        self._transcript.flush()
        self.run = deliver(self._repo, self.run)

        review = self._review(f"refs/heads/{self.run.branch}")
        if self._launch.next_round:
            copy_record_to_branch(self._launch.next_round.review, self.run.branch)
        if proof and not proof.cancelled:  # under the branch's name, to show as stale once the branch moves
            save_proof(self._repo.root, work_id(review), proof)
        if proof:  # the report gives the proof's notes too
            notes = [note for note in notes if note not in proof.notes]
        notes += self._branch_notes(review)
        notes += self._checkout_notes(checkout_before)
        if written := sorted({path for path, _, _ in start_up_before ^ start_up_versions(self._repo)}):
            notes.append(
                f"Read {some(written)}: a shell, git or an agent loads that as it starts, and it changed in the run."
            )
        return FinishedRun(self.run, conclude(review, proof, ending=self.run.ending), tuple(notes))

    def _stop_if_tests_moved(self, name: str, tip_at_launch: str) -> None:
        """Tests that reached the user's branch meanwhile are not brought in: an agent may have committed them."""
        if self.run.ending.stopped:
            return
        tips = {branch.ref: branch.commit for branch in revisions.branches(self._repo)}
        tip = tips.get(f"refs/heads/{name}", tip_at_launch)
        if tip == tip_at_launch:
            return
        moved = moved_between(self._review(self.run.commit), name, tip_at_launch, tip)
        since_launch = diff_trees(self._repo, self.run.base, tip)  # the user may only have committed what the run has
        if newer := [path for path in (moved.newer if moved else ()) if path in since_launch]:
            stopped = (
                f"During the run {name} gained a newer {some(newer)}, which never ran. "
                f"To run it, give the run's branch to `boundtui verify --base {shlex.quote(name)} --head`."
            )
            self._record_stop(stopped)

    def _record_stop(self, why: str) -> None:
        self.run = replace(self.run, ending=replace(self.run.ending, stopped=why))

    def _make_attempts(self) -> Verification:
        """Returns the result of the last attempt."""
        seconds_left = self._budget.minutes * 60
        last: Verification | None = None
        while True:
            result = self._attempt(seconds_left, last)
            seconds_left -= result.seconds
            last = self._assess(last.proof if last else None)
            is_unexplained = last.outcome == "INCOMPLETE" and not self.run.ending.stopped
            if is_unexplained and (why := self._agent.tool_failure(result)):
                self._record_stop(why)
                last = conclude(last.review, last.proof, ending=self.run.ending)
            self._tell(f"{last.outcome}: {last.summary}")
            was_stopped = self.run.ending.stopped or self._listener.cancel.is_set()
            budget_is_spent = self.run.attempts >= self._budget.attempts or seconds_left <= 0
            if last.outcome != "INCOMPLETE" or was_stopped or budget_is_spent:
                return last

    def _attempt(self, seconds: float, last: Verification | None) -> CommandResult:
        """Start the agent once, and note in the record how it ended."""
        self.run = save_run(self._repo.root, replace(self.run, attempts=self.run.attempts + 1))
        text = prompt(
            self._launch.trusted.sets,
            consumers=self._visible_consumers(),
            question_file=self._agent.question_file,
            feedback=self._launch.next_round.feedback if self._launch.next_round else "",
            attempt=self.run.attempts,
            last=last,
        )
        self._tell(f"Attempt {self.run.attempts} of {self._budget.attempts}: {shlex.join(self.run.command)}")
        self._transcript.add(f"--- the prompt\n{text}--- the agent's output\n")
        result = self._agent.run_once(text, seconds=seconds, cancel=self._listener.cancel, show=self._show)
        question = read_question(self._agent.question_file) or question_in_output(result, self._agent.question_file)
        ending = AgentEnding(question, self._why_stopped(result), result.exit_code)
        self.run = replace(self.run, ending=ending)
        self._tell(ending.stopped or f"The agent ended with exit {result.exit_code} after {result.seconds:.1f} s.")
        return result

    def _visible_consumers(self) -> Mapping[str, Sequence[str]]:
        """Even the name of a file out of scope is not the agent's to know."""
        visible = self._agent.workspace.tree.files
        consumers = self._launch.consumers or {}
        return {path: [user for user in users if user in visible] for path, users in consumers.items()}

    def _why_stopped(self, result: CommandResult) -> str:
        if result.ending == "timeout":
            return f"The budget of {self._budget.minutes:g} min was spent, so the agent was stopped."
        if result.ending == "cancelled":
            return "The run was interrupted, so the agent was stopped."
        return ""

    def _assess(self, earlier: Proof | None) -> Verification:
        """Commit and verify, and do so again if Ctrl-C reached one of our git commands as well."""
        try:
            return self._commit_and_verify(earlier)
        except GitError:
            if not self._listener.cancel.is_set():
                raise
            return self._commit_and_verify(earlier)

    def _commit_and_verify(self, earlier: Proof | None) -> Verification:
        self.run = commit_work(self._repo, self.run, self._manifest)
        review = self._review(self.run.commit)
        self._tell(f"{review.verdict}: {review.summary}")
        if self.run.ending.stopped:
            return conclude(review, None, ending=self.run.ending)
        proof = None
        if not self._listener.cancel.is_set():
            proof = verify(review, self._listener, earlier=earlier).proof
        if self._listener.cancel.is_set() and (proof is None or proof.cancelled):
            self._record_stop("The run was interrupted.")
        return conclude(review, proof, ending=self.run.ending)

    def _review(self, head: str) -> Review:
        strict = self._launch.strict
        if self.run.signed_range:
            return judge(self._repo, replace(request_for(self._repo.root, self.run), head=head, strict=strict))
        return judge(self._repo, Request(self.run.base[:12], head, strict=strict), given=self.run.trusted)

    def _branch_notes(self, review: Review) -> Iterator[str]:
        """Where the branch differs from what the agent left."""
        if any(change.path.startswith(SET_ASIDE) for change in review.changes):
            yield f"What the agent wrote at a path that a branch must not hold is under {SET_ASIDE}/."
        if self.run.dropped:
            yield (
                f"Git ignores {some(self.run.dropped)}, so what the agent wrote there is not on the branch. "
                'To keep such a file, name it literally in "write".'
            )

    def _checkout_changes(self) -> set[Difference] | None:
        """The changes in the user's own files. None if they cannot be read, or a sandbox keeps the agent from them."""
        if self._agent.sandboxed:
            return None
        try:
            review = judge(self._repo, Request(self._launch.start.commit), given=self.run.trusted)
        except BoundError:  # only a note rests on it
            return None
        return {change.difference for change in review.changes}

    def _checkout_notes(self, before: set[Difference] | None) -> Iterator[str]:
        if before is None:
            return
        after = self._checkout_changes()
        if after is not None and after != before:
            paths = sorted({difference.path for difference in before ^ after})
            yield (
                f"Your checkout changed during the run, at {some(paths)}. If that was not you, the agent left its "
                "workspace: see `git status`. This outcome speaks only of the branch."
            )

    def _show(self, output: str) -> None:
        self._transcript.add(output)
        self._listener.output(output)

    def _tell(self, remark: str) -> None:
        self._transcript.add(f"\n=== {remark}\n")
        self._say(remark)
