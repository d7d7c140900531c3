"""Running the checks on one tree, in a workspace of its own. This runs the change's code."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from threading import Event
from typing import NamedTuple

from boundtui.repo.export.tree import altered_files, export_tree, fill_submodules, worktree_roots
from boundtui.repo.objects import Tree
from boundtui.text import some
from boundtui.verdict.review import Review
from boundtui.verify.commands import checks_of, sets_digest, setups_of
from boundtui.verify.junit import ReportFinder
from boundtui.verify.receipts import Receipt, ReceiptStatus, Subject
from boundtui.verify.subjects import Subjects
from boundtui.workspace.dependencies import SharedDependency, find_dependencies
from boundtui.workspace.prepare import Workspace, prepare_workspace
from boundtui.workspace.process import CommandResult, execute
from boundtui.workspace.project_files import TestedProject
from boundtui.workspace.sandbox import find_sandbox, sandbox_arguments
from boundtui.workspace.scratch import ScratchFolder, remove_folder, workspace_name
from boundtui.workspace.sharing import CopyPool
from boundtui.workspace.wrong_code import wrong_code_reason

SETUP = "setup"  # stands for the check's name on a setup command's receipt


@dataclass(frozen=True)
class VerifyStep:
    """What is about to happen: a command, or with none, the making of a workspace."""

    subject: Subject
    check: str = ""
    command: str = ""
    done: int = 0  # how many checks have run, of `total`; for a trial, how many trials, of the most allowed
    total: int = 0
    setup: bool = False
    purpose: str = ""  # for a trial, which tree it is

    @property
    def where(self) -> str:
        return self.purpose or self.subject

    @property
    def progress(self) -> str:
        if self.subject == "trial":
            return f"extra run {self.done + 1} of at most {self.total}"
        return f"{self.done + 1} of {self.total}"


@dataclass(frozen=True)
class VerifyListener:
    """Callbacks for progress. They are called on the thread that verifies; `cancel` may be set from any."""

    step: Callable[[VerifyStep], None] = lambda step: None
    output: Callable[[str], None] = lambda text: None
    receipt: Callable[[Receipt], None] = lambda receipt: None
    cancel: Event = field(default_factory=Event)
    setup: Callable[[Receipt], None] = lambda receipt: None


class TimeLimit(NamedTuple):
    """A command that outlasts its `seconds` has failed. One that the `deadline` cuts short has no result."""

    seconds: float
    deadline: float = math.inf  # a time of `time.monotonic`


IsLast = Callable[[Receipt], bool]  # whether no check after this one need run


class CheckRunner:
    """Makes the workspaces of one verification, and runs commands in them."""

    def __init__(self, review: Review, subjects: Subjects, scratch: ScratchFolder, listener: VerifyListener) -> None:
        self._review = review
        self._subjects = subjects
        self._scratch = scratch
        self._listener = listener
        self._sets_digest = sets_digest(review)
        self._setups = setups_of(review)
        self._pool = CopyPool(scratch.folder / "pool")
        self._workspaces_made = 0
        self.checks = checks_of(review)
        self.sandbox = find_sandbox()
        self.dependencies = self._find_dependencies()
        self.setup_receipts: list[Receipt] = []
        self.gaps: list[str] = []  # what a workspace lacked
        self.runs = 0  # of checks

    def run(self, tree: str, step: VerifyStep, is_last: IsLast, limit: TimeLimit) -> list[Receipt]:
        """Run the checks in their order, since one may use what another built.

        It stops early on a cancel, when a setup does not pass, and at the deadline.
        """
        receipts: list[Receipt] = []
        workspace = None
        for check, command in self.checks.items():
            if self._listener.cancel.is_set():
                break
            if workspace is None:
                workspace = self._make_workspace(tree, step)
                if self._listener.cancel.is_set() or not self._run_setups(workspace, tree, step, limit):
                    break
            receipt = self._run_command(workspace, tree, replace(step, check=check, command=command), limit)
            self.runs += 1
            self._listener.receipt(receipt)
            receipts.append(receipt)
            if receipt.status == "cancelled" or is_last(receipt):
                break
            if step.subject != "trial":
                step = replace(step, done=step.done + 1)
            if receipt.void:  # the next check needs the tree as it was
                remove_folder(workspace.root.parent)
                workspace = None
        if workspace:
            remove_folder(workspace.root.parent)
        return receipts

    def _find_dependencies(self) -> list[SharedDependency]:
        tracked: set[str] = set()
        for tree in set(self._subjects.trees.values()):
            tracked.update(Tree(self._subjects.objects, tree).paths)
        commands = [*self._setups, *self.checks.values()]
        return find_dependencies(worktree_roots(self._review.repo), tracked, commands, has_setup=bool(self._setups))

    def _make_workspace(self, tree: str, step: VerifyStep) -> Workspace:
        self._listener.step(step)
        review = self._review
        objects = self._subjects.objects
        self._workspaces_made += 1
        folder = self._scratch.folder / str(self._workspaces_made) / workspace_name(review.repo.root)
        exported = export_tree(objects, tree, folder, review.basis.start.rules)
        fill_submodules(review.repo, exported, review.bounds.is_secret, objects)
        self.gaps += exported.gaps
        bounds = review.bounds.all[0]
        return prepare_workspace(review.repo, exported, self.dependencies, bounds, copy_file=self._pool.share)

    def _run_setups(self, workspace: Workspace, tree: str, step: VerifyStep, limit: TimeLimit) -> bool:
        """Returns whether they all passed."""
        for command in self._setups:
            setup = replace(step, check=SETUP, command=command, setup=True)
            receipt = self._run_command(workspace, tree, setup, limit)
            self.setup_receipts.append(receipt)
            self._listener.setup(receipt)
            if not receipt.passed:
                return False
        return True

    def _run_command(self, workspace: Workspace, tree: str, step: VerifyStep, limit: TimeLimit) -> Receipt:
        self._listener.step(step)
        command = workspace.redirect_command(step.command)
        sandbox = sandbox_arguments(
            self.sandbox,
            self._review.repo,
            workspace.root,
            workspaces_home=self._scratch.folder.parent,
            replace_checkouts=True,
            hide_keys=bool(self._review.signers),  # with none, a key signs nothing, and `setup` may need it to fetch
        )
        junit = ReportFinder(workspace.root, command, workspace.tree.files)
        seconds = min(limit.seconds, max(0, limit.deadline - time.monotonic()))
        started = time.time()
        result = execute(
            ["/bin/sh", "-c", command],
            workspace.root,
            workspace.env,
            seconds=seconds,
            cancel=self._listener.cancel,
            show=self._listener.output if step.subject != "trial" else lambda text: None,
            sandbox=sandbox,
            keep_open=[self._scratch.lock],
        )
        void = self._void_reason(workspace, step, sandboxed=bool(sandbox))
        return Receipt(
            check=step.check,
            subject=step.subject,
            ticket=self._review.ticket,
            sets_digest=self._sets_digest,
            command=step.command,
            workspace=str(workspace.root),
            tree=tree,
            status=_status(result, is_void=bool(void), had_full_time=seconds == limit.seconds),
            exit_code=result.exit_code,
            stdout=result.stdout,
            stderr=result.stderr,
            started=started,
            seconds=round(result.seconds, 3),
            sandboxed=bool(sandbox),
            void=void,
            tests=junit.results(result.stdout),
            purpose=step.purpose,
        )

    def _void_reason(self, workspace: Workspace, step: VerifyStep, *, sandboxed: bool) -> str:
        """Why the command that has just run proves nothing about its tree. Empty if it counts."""
        trees = self._subjects.trees
        project = TestedProject(workspace.tree, self._subjects.objects, trees["base"], trees["delivered"])
        wrong_code = wrong_code_reason(workspace, project, step.command, sandboxed=sandboxed, is_setup=step.setup)
        if altered := altered_files(self._review.repo, workspace.tree):
            return (
                f"It altered {some(altered)} in its workspace, so it did not run on this tree. "
                "Use a form of the command that only reads, such as --check, --locked or `npm ci`."
            )
        return wrong_code


def _status(result: CommandResult, *, is_void: bool, had_full_time: bool) -> ReceiptStatus:
    """A command that the budget cut short has not failed."""
    if result.ending == "cancelled" or (result.ending == "timeout" and not had_full_time):
        return "cancelled"
    if is_void:
        return "void"
    if result.ending == "timeout":
        return "timeout"
    return "passed" if result.exit_code == 0 else "failed"
