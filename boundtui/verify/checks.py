"""Running the trusted checks on the three subjects. This runs the change's code."""

import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from boundtui.repo.export.tree import altered_files, export_tree, fill_submodules, worktree_roots
from boundtui.repo.git import GitError
from boundtui.repo.objects import Tree
from boundtui.text import some
from boundtui.verdict.judge import judge
from boundtui.verdict.review import Review
from boundtui.verify.junit import ReportFinder
from boundtui.verify.notes import verification_notes
from boundtui.verify.outcome import Verification, conclude
from boundtui.verify.receipts import (
    SUBJECTS,
    Proof,
    Receipt,
    ReceiptStatus,
    Subject,
    find_proof,
    has_proofs,
    proof_identity,
    save_proof,
)
from boundtui.verify.subjects import checks_of, sets_digest, setups_of, subjects_of, work_id
from boundtui.workspace.dependencies import SharedDependency, find_dependencies
from boundtui.workspace.prepare import Workspace, prepare_workspace
from boundtui.workspace.process import CommandResult, execute
from boundtui.workspace.project_files import TestedProject
from boundtui.workspace.sandbox import find_sandbox, sandbox_arguments
from boundtui.workspace.scratch import (
    ScratchFolder,
    remove_folder,
    require_workspace_support,
    scratch_for_checks,
    workspace_name,
)
from boundtui.workspace.sharing import CopyPool
from boundtui.workspace.wrong_code import wrong_code_reason

SETUP = "setup"  # stands for the check's name on a setup command's receipt


@dataclass(frozen=True)
class VerifyStep:
    """What is about to happen: a command, or with none, the making of a workspace."""

    subject: Subject
    check: str
    command: str
    done: int  # how many checks have run, of `total`
    total: int
    setup: bool = False


@dataclass(frozen=True)
class VerifyListener:
    """Callbacks for progress. They are called on the thread that verifies; `cancel` may be set from any."""

    step: Callable[[VerifyStep], None] = lambda step: None
    output: Callable[[str], None] = lambda text: None
    receipt: Callable[[Receipt], None] = lambda receipt: None
    cancel: Event = field(default_factory=Event)
    setup: Callable[[Receipt], None] = lambda receipt: None


def verify(
    review: Review,
    listener: VerifyListener | None = None,
    *,
    seconds: float | None = None,
    earlier: Proof | None = None,
) -> Verification:
    """Run the checks, store the receipts, and say what they show.

    Each command has `seconds`, or else the budget's minutes. The base is not run again if `earlier` holds it.
    """
    if not review.sets or not checks_of(review):
        return conclude(review, None)
    require_workspace_support(review.repo)
    listener = listener or VerifyListener()
    seconds = seconds or review.sets.budget.minutes * 60
    try:
        with scratch_for_checks(review.repo) as scratch:
            proof = _CheckRunner(review, scratch, listener, seconds).run_all(earlier)
    except GitError:
        if not listener.cancel.is_set():
            raise
        return conclude(review, None)  # Ctrl-C reached one of our git commands as well
    if proof.cancelled:  # not stored, or it would take the place of complete receipts for the same trees
        return conclude(review, proof)
    save_proof(review.repo.root, work_id(review), proof)
    if review.basis.head is None:  # the files may have been edited while the checks ran
        now = judge(review.repo, review.request)
        if set(now.changes) != set(review.changes) or now.trusted != review.trusted:
            return conclude(now, proof, stale=True)
    return conclude(review, proof)


def earlier_verification(review: Review) -> Verification | None:
    """What was proved earlier about this review, or about an older state of it. Nothing is run."""
    if not checks_of(review) or not has_proofs(review.repo.root):
        return None
    with tempfile.TemporaryDirectory(prefix="boundtui-") as objects:
        subjects = subjects_of(review, Path(objects))
    identity = proof_identity(sets_digest(review), subjects.trees, subjects.missing_tests)
    proof = find_proof(review.repo.root, work_id(review), identity)
    if proof is None:
        return None
    return conclude(review, proof, stale=proof.identity != identity)


class _CheckRunner:
    """One verification in progress: it makes the workspaces, runs the commands and collects the receipts."""

    def __init__(self, review: Review, scratch: ScratchFolder, listener: VerifyListener, seconds: float) -> None:
        self._review = review
        self._scratch = scratch
        self._listener = listener
        self._seconds = seconds
        self._subjects = subjects_of(review, scratch.folder / "objects")
        self._sandbox = find_sandbox()
        self._sets_digest = sets_digest(review)
        self._checks = checks_of(review)
        self._setups = setups_of(review)
        self._dependencies = self._find_dependencies()
        self._pool = CopyPool(scratch.folder / "pool")

        self._receipts: list[Receipt] = []
        self._setup_receipts: list[Receipt] = []
        self._workspace_notes: list[str] = []
        self._workspaces_made = 0
        self._checks_done = 0
        self._checks_total = 0

    def run_all(self, earlier: Proof | None) -> Proof:
        """Run every check on every subject. Subjects with the same tree share their receipts."""
        trees = self._subjects.trees
        receipts_by_tree: dict[str, list[Receipt]] = {}
        if earlier and earlier.sets_digest == self._sets_digest and earlier.trees["base"] == trees["base"]:
            receipts_by_tree[trees["base"]] = [receipt for receipt in earlier.receipts if receipt.subject == "base"]
            self._setup_receipts += [receipt for receipt in earlier.setups if receipt.subject == "base"]
        trees_to_run = set(trees.values()) - receipts_by_tree.keys()
        self._checks_total = len(trees_to_run) * len(self._checks)

        for subject in SUBJECTS:
            tree = trees[subject]
            if tree in receipts_by_tree:
                for receipt in receipts_by_tree[tree]:
                    self._record(receipt.for_subject(subject))
            else:
                receipts_by_tree[tree] = self._run_checks(subject)
        return self._proof()

    def _find_dependencies(self) -> list[SharedDependency]:
        tracked: set[str] = set()
        for tree in set(self._subjects.trees.values()):
            tracked.update(Tree(self._subjects.objects, tree).paths)
        commands = [*self._setups, *self._checks.values()]
        return find_dependencies(worktree_roots(self._review.repo), tracked, commands, has_setup=bool(self._setups))

    def _run_checks(self, subject: Subject) -> list[Receipt]:
        """Stops early on a cancel, or when a setup does not pass."""
        receipts: list[Receipt] = []
        workspace = None
        for check, command in self._checks.items():
            if self._listener.cancel.is_set():
                return receipts
            if workspace is None:
                workspace = self._make_workspace(subject)
                if self._listener.cancel.is_set() or not self._run_setups(workspace, subject):
                    return receipts
            receipt = self._run_command(workspace, self._step(subject, check, command))
            self._checks_done += 1
            self._record(receipt)
            receipts.append(receipt)
            if receipt.void:  # the next check needs the tree as it was
                workspace = None
        if workspace:
            remove_folder(workspace.root.parent)
        return receipts

    def _make_workspace(self, subject: Subject) -> Workspace:
        self._listener.step(self._step(subject, check="", command=""))
        review = self._review
        objects = self._subjects.objects
        self._workspaces_made += 1
        folder = self._scratch.folder / str(self._workspaces_made) / workspace_name(review.repo.root)
        tree = export_tree(objects, self._subjects.trees[subject], folder, review.basis.start.rules)
        fill_submodules(review.repo, tree, review.bounds.is_secret, objects)
        self._workspace_notes += tree.gaps
        bounds = review.bounds.all[0]
        return prepare_workspace(review.repo, tree, self._dependencies, bounds, copy_file=self._pool.share)

    def _run_setups(self, workspace: Workspace, subject: Subject) -> bool:
        """Returns whether they all passed."""
        for command in self._setups:
            receipt = self._run_command(workspace, self._step(subject, SETUP, command, setup=True))
            self._setup_receipts.append(receipt)
            self._listener.setup(receipt)
            if not receipt.passed:
                return False
        return True

    def _run_command(self, workspace: Workspace, step: VerifyStep) -> Receipt:
        self._listener.step(step)
        command = workspace.redirect_command(step.command)
        sandbox = sandbox_arguments(
            self._sandbox,
            self._review.repo,
            workspace.root,
            workspaces_home=self._scratch.folder.parent,
            replace_checkouts=True,
            hide_keys=bool(self._review.signers),  # with none, a key signs nothing, and `setup` may need it to fetch
        )
        junit = ReportFinder(workspace.root, command, workspace.tree.files)
        started = time.time()
        result = execute(
            ["/bin/sh", "-c", command],
            workspace.root,
            workspace.env,
            seconds=self._seconds,
            cancel=self._listener.cancel,
            show=self._listener.output,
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
            tree=self._subjects.trees[step.subject],
            status=_status(result, is_void=bool(void)),
            exit_code=result.exit_code,
            stdout=result.stdout,
            stderr=result.stderr,
            started=started,
            seconds=round(result.seconds, 3),
            sandboxed=bool(sandbox),
            void=void,
            tests=junit.results(result.stdout),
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

    def _step(self, subject: Subject, check: str, command: str, *, setup: bool = False) -> VerifyStep:
        return VerifyStep(subject, check, command, done=self._checks_done, total=self._checks_total, setup=setup)

    def _record(self, receipt: Receipt) -> None:
        self._receipts.append(receipt)
        self._listener.receipt(receipt)

    def _proof(self) -> Proof:
        finished = [receipt for receipt in self._receipts if receipt.status != "cancelled"]
        is_complete = len(finished) == len(SUBJECTS) * len(self._checks)
        notes = verification_notes(self._review, self._subjects, self._dependencies)
        return Proof(
            sets_digest=self._sets_digest,
            trees=self._subjects.trees,
            receipts=tuple(self._receipts),
            setups=tuple(self._setup_receipts),
            notes=(*notes, *dict.fromkeys(self._workspace_notes)),
            cancelled=self._listener.cancel.is_set() and not is_complete,
            time=time.time(),
            missing_tests=self._subjects.missing_tests,
        )


def _status(result: CommandResult, *, is_void: bool) -> ReceiptStatus:
    if result.ending == "cancelled":
        return "cancelled"
    if is_void:
        return "void"
    if result.ending == "timeout":
        return "timeout"
    return "passed" if result.exit_code == 0 else "failed"
