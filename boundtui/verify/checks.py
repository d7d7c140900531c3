"""Running the trusted checks on the three subjects. This runs the change's code."""

import re
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

from boundtui.repo.export.tree import altered_files, export_tree, fill_submodules, worktree_roots
from boundtui.repo.git import GitError
from boundtui.repo.objects import Tree
from boundtui.text import some
from boundtui.verdict.judge import judge
from boundtui.verdict.review import Review
from boundtui.verify import junit
from boundtui.verify.outcome import Verification, conclude
from boundtui.verify.receipts import (
    SUBJECTS,
    Proof,
    Receipt,
    Status,
    Subject,
    find_proof,
    has_proofs,
    identity,
    save_proof,
)
from boundtui.verify.subjects import Subjects, checks_of, sets_digest, setups_of, subjects_of, work_id
from boundtui.workspace.dependencies import CopyPool, SharedDependency, find_dependencies
from boundtui.workspace.prepare import Workspace, prepare_workspace, wrong_code_reason
from boundtui.workspace.process import execute
from boundtui.workspace.sandbox import Sandbox, find_sandbox, sandbox_arguments
from boundtui.workspace.scratch import ScratchFolder, remove_folder, require_workspace_support, scratch_for_checks

SETUP = "setup"
_NAME_DEPENDENCIES = ("package.json", "pyproject.toml", "setup.py", "setup.cfg", ".lock", "-lock.json", "-lock.yaml")


@dataclass(frozen=True)
class VerifyStep:
    """What is about to happen: a command, or with none, the making of a workspace."""

    subject: Subject
    check: str
    command: str
    done: int
    total: int
    setup: bool = False


@dataclass(frozen=True)
class VerifyListener:
    """Its functions are called on the thread that verifies; `cancel` may be set from any."""

    step: Callable[[VerifyStep], None] = lambda step: None
    output: Callable[[str], None] = lambda text: None
    receipt: Callable[[Receipt], None] = lambda receipt: None
    cancel: Event = field(default_factory=Event)
    setup: Callable[[Receipt], None] = lambda receipt: None


def verify(
    review: Review, watcher: VerifyListener | None = None, *, seconds: float | None = None, earlier: Proof | None = None
) -> Verification:
    """Run the checks, keep the receipts, and say what they show.

    Each command has `seconds`, or else the budget's minutes. The base is not run again if `earlier` holds it.
    """
    if not review.sets or not checks_of(review):
        return conclude(review, None)
    require_workspace_support(review.repo)
    watcher, limit = watcher or VerifyListener(), seconds or review.sets.budget.minutes * 60
    try:
        with scratch_for_checks(review.repo) as scratch:
            subjects = subjects_of(review, scratch.folder / "objects")
            proof = _Trial(review, subjects, scratch, find_sandbox(), watcher, limit).prove(earlier)
    except GitError:
        if not watcher.cancel.is_set():
            raise
        return conclude(review, None)  # Ctrl-C reached a git of ours as well
    if not proof.cancelled:  # or it would take the place of whole receipts for the same trees
        save_proof(review.repo.root, work_id(review), proof)
    if review.basis.head is None and not proof.cancelled:
        now = judge(review.repo, review.request)
        if set(now.changes) != set(review.changes) or now.trusted != review.trusted:
            return conclude(now, proof, stale=True)
    return conclude(review, proof)


def earlier_verification(review: Review) -> Verification | None:
    """What was proved earlier about this review, or about an older state of it. Nothing is run."""
    if not checks_of(review) or not has_proofs(review.repo.root):
        return None
    with tempfile.TemporaryDirectory(prefix="boundtui-") as objects:
        wanted = identity(sets_digest(review), subjects_of(review, Path(objects)).trees)
    proof = find_proof(review.repo.root, work_id(review), wanted)
    return conclude(review, proof, stale=proof.identity != wanted) if proof else None


class _Trial:
    def __init__(
        self,
        review: Review,
        subjects: Subjects,
        scratch: ScratchFolder,
        sandbox: Sandbox,
        watcher: VerifyListener,
        seconds: float,
    ) -> None:
        self.review, self.subjects, self.scratch = review, subjects, scratch
        self.sandbox, self.watcher, self.seconds = sandbox, watcher, seconds
        self.checks, self.setup = checks_of(review), setups_of(review)
        paths = {path for tree in set(subjects.trees.values()) for path in Tree(subjects.objects, tree).paths}
        commands = [*self.setup, *self.checks.values()]
        self.loans = find_dependencies(worktree_roots(review.repo), paths, commands, fresh=bool(self.setup))
        self.pool = CopyPool(scratch.folder / "pool")
        self.setups: list[Receipt] = []
        self.gaps: list[str] = []
        self.made, self.done, self.total = 0, 0, 0

    def prove(self, earlier: Proof | None) -> Proof:
        trees, sets = self.subjects.trees, sets_digest(self.review)
        ran: dict[str, list[Receipt]] = {}
        if earlier and (earlier.sets, earlier.trees["base"]) == (sets, trees["base"]):
            ran[trees["base"]] = [one for one in earlier.receipts if one.subject == "base"]
            self.setups += [one for one in earlier.setups if one.subject == "base"]
        self.total = len(set(trees.values()) - ran.keys()) * len(self.checks)
        receipts = []
        for subject in SUBJECTS:
            known = ran.get(trees[subject])
            fresh = ran.setdefault(trees[subject], [])
            for receipt in self._on(subject) if known is None else known:
                if known is None:
                    fresh.append(receipt)
                receipts.append(receipt.for_subject(subject))
                self.watcher.receipt(receipts[-1])
        whole = len(receipts) == len(SUBJECTS) * len(self.checks) and all(r.status != "cancelled" for r in receipts)
        notes = (*_remarks(self.review, self.subjects, self.loans, self.setup), *dict.fromkeys(self.gaps))
        cancelled = self.watcher.cancel.is_set() and not whole
        return Proof(sets, trees, tuple(receipts), tuple(self.setups), notes, cancelled, time.time())

    def _on(self, subject: Subject) -> Iterator[Receipt]:
        workspace = None
        for name, command in self.checks.items():
            if self.watcher.cancel.is_set() or (workspace := workspace or self._ready(subject)) is None:
                return
            receipt = self._launch(workspace, subject, name, command)
            self.done += 1
            yield receipt
            if receipt.void:  # the next check needs the tree as it was
                workspace = None
        if workspace:
            remove_folder(workspace.root.parent)

    def _ready(self, subject: Subject) -> Workspace | None:
        """None when the setup did not succeed, or all was cancelled."""
        self.watcher.step(VerifyStep(subject, "", "", self.done, self.total))
        review, objects = self.review, self.subjects.objects
        self.made += 1
        folder = self.scratch.folder / f"{self.made}" / folder_name(review.repo.root)
        laid = export_tree(objects, self.subjects.trees[subject], folder, review.basis.start.rules)
        fill_submodules(review.repo, laid, review.judges.is_secret, objects)
        self.gaps += laid.gaps
        workspace = prepare_workspace(review.repo, laid, self.loans, review.judges.all[0], self.pool.share)
        if self.watcher.cancel.is_set():
            return None
        for command in self.setup:
            self.setups.append(self._launch(workspace, subject, SETUP, command, setup=True))
            self.watcher.setup(self.setups[-1])
            if not self.setups[-1].passed:
                return None
        return workspace

    def _launch(self, workspace: Workspace, subject: Subject, name: str, command: str, setup: bool = False) -> Receipt:
        self.watcher.step(VerifyStep(subject, name, command, self.done, self.total, setup))
        repo, root, shell = self.review.repo, workspace.root, workspace.shell(command)
        sandbox = sandbox_arguments(self.sandbox, repo, self.scratch.folder.parent, root, stand_in=True)
        before, started = junit.reports_in(root, shell[-1], workspace.laid.files), time.time()
        ended = execute(
            shell,
            root,
            workspace.env,
            seconds=self.seconds,
            cancel=self.watcher.cancel,
            show=self.watcher.output,
            sandbox=sandbox,
            holding=[self.scratch.lock],
        )
        void = wrong_code_reason(workspace, command, stood_in=bool(sandbox), setup=setup)
        if changed := altered_files(repo, workspace.laid):
            void = (
                f"It altered {some(changed)} in its workspace, so it did not run on this tree. "
                "Use a form of the command that only reads, such as --check, --locked or `npm ci`."
            )
        status: Status = "void" if void else "failed" if ended.exit_code else "passed"
        return Receipt(
            check=name,
            subject=subject,
            ticket=self.review.ticket,
            sets=sets_digest(self.review),
            command=command,
            workspace=str(root),
            tree=self.subjects.trees[subject],
            status=status if ended.ending == "exited" or (void and ended.ending == "timeout") else ended.ending,
            exit_code=ended.exit_code,
            stdout=ended.stdout,
            stderr=ended.stderr,
            started=started,
            seconds=round(ended.seconds, 3),
            sandboxed=bool(sandbox),
            void=void,
            tests=junit.results(root, before, junit.reports_in(root, shell[-1], workspace.laid.files), ended.stdout),
        )


def folder_name(root: Path) -> str:
    """The checkout's own name, which some tools go by, if a shell can take it unquoted."""
    plain = root.name.replace("-", "").replace("_", "").replace(".", "")
    return root.name if plain.isascii() and plain.isalnum() and not root.name.startswith(("python", "env-")) else "repo"


def _remarks(
    review: Review, subjects: Subjects, loans: Sequence[SharedDependency], setup: Sequence[str]
) -> Iterator[str]:
    if subjects.secrets:
        yield (
            f"Left out of every workspace as secrets: {some(subjects.secrets)}. "
            'If one is no secret and a check needs it, add "!PATH" to "secrets".'
        )
    if lent := [loan.place or str(loan.source) for loan in loans if not setup]:
        yield f"Dependencies were lent as they are installed now, not installed afresh: {some(lent)}."
        if manifests := [change.path for change in review.changes if change.path.endswith(_NAME_DEPENDENCIES)]:
            yield f'The change touches {some(manifests)}: declare a "setup" to give each tree its own dependencies.'
    if not loans and any(re.search(r"\bpip3? install\b", one) and not re.search(r"venv|\buv\b", one) for one in setup):
        yield (
            "The setup runs pip outside any virtual environment, so any package that it installs outlasts the "
            "workspace. Activate an environment, and it installs into a copy of that."
        )
    mixed = [change.path for change in review.changes if len({v.entry for v in change.difference.versions}) > 1]
    if mixed:
        yield f"The checks ran on the files. HEAD or the index holds another version of {some(mixed)}."
