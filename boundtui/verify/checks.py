"""Verifying a review: the checks on its three subjects, then the extra runs. This runs the change's code."""

import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path

from boundtui.repo.git import GitError
from boundtui.text import count
from boundtui.verdict.judge import judge
from boundtui.verdict.review import Review
from boundtui.verify.changed_files import changed_files
from boundtui.verify.commands import (
    GIVEN_CHECK,
    budget_seconds,
    checks_of,
    sets_digest,
    with_check,
    work_id,
)
from boundtui.verify.evidence import Evidence
from boundtui.verify.hunks import try_hunks
from boundtui.verify.leaks import leaks_of
from boundtui.verify.new_tests import try_new_tests
from boundtui.verify.notes import verification_notes
from boundtui.verify.old_tests import try_old_tests
from boundtui.verify.outcome import Verification, conclude
from boundtui.verify.receipts import (
    SUBJECTS,
    Proof,
    Receipt,
    Subject,
    find_proof,
    has_proofs,
    proof_identity,
    recent_proofs,
    save_proof,
)
from boundtui.verify.reuse import KnownResults, environment_digest, reusable_receipts, steady_receipts
from boundtui.verify.roles import find_roles
from boundtui.verify.runner import CheckRunner, TimeLimit, VerifyListener, VerifyStep
from boundtui.verify.subjects import subjects_of
from boundtui.verify.trials import Trials
from boundtui.workspace.scratch import ScratchFolder, require_workspace_support, scratch_for_checks

MOST_EXTRA_RUNS = 40


@dataclass(frozen=True)
class VerifyOptions:
    """How much to run."""

    seconds: float | None = None  # for each command; by default, the budget's minutes
    most_extra_runs: int = MOST_EXTRA_RUNS
    hunks: bool = False
    evidence: bool = True  # without it, only what decides the outcome is run
    fresh: bool = False  # reuse no stored receipt


def verify(
    review: Review,
    listener: VerifyListener | None = None,
    options: VerifyOptions | None = None,
    *,
    earlier: Proof | None = None,
) -> Verification:
    """Run the checks, store the receipts, and say what they show.

    `earlier` is a proof that this process has just made. No tree that it holds is run again.
    """
    if not checks_of(review):
        return conclude(review, None)
    require_workspace_support(review.repo)
    listener = listener or VerifyListener()
    try:
        with scratch_for_checks(review.repo) as scratch:
            proof = _Prover(review, scratch, listener, options or VerifyOptions()).prove(earlier)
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
    if not has_proofs(review.repo.root):
        return None
    if not checks_of(review):
        command = _last_given_check(review)
        if command is None:
            return None
        review = with_check(review, command)
    with tempfile.TemporaryDirectory(prefix="boundtui-") as objects:
        subjects = subjects_of(review, Path(objects))
    identity = proof_identity(sets_digest(review), subjects.trees, subjects.missing_tests)
    proof = find_proof(review.repo.root, work_id(review), identity)
    if proof is None:
        return None
    return conclude(review, proof, stale=proof.identity != identity)


def _last_given_check(review: Review) -> str | None:
    """The command that the user last gave for this piece of work."""
    for proof in recent_proofs(review.repo.root, work_id(review)):
        receipt = proof.receipt(GIVEN_CHECK, "delivered")
        if receipt and proof.sets_digest == sets_digest(with_check(review, receipt.command)):
            return receipt.command
    return None


class _Prover:
    """One verification in progress. It decides what to run, and collects the receipts."""

    def __init__(
        self, review: Review, scratch: ScratchFolder, listener: VerifyListener, options: VerifyOptions
    ) -> None:
        self._review = review
        self._listener = listener
        self._options = options
        self._seconds = options.seconds or budget_seconds(review)
        self._sets_digest = sets_digest(review)
        self._subjects = subjects_of(review, scratch.folder / "objects")
        self._runner = CheckRunner(review, self._subjects, scratch, listener)
        self._environment = environment_digest(self._runner.dependencies, sandboxed=bool(self._runner.sandbox.program))
        self._known = KnownResults(self._runner.checks)
        self._began = time.time()
        self._receipts: list[Receipt] = []
        self._reused_setups: list[Receipt] = []

    def prove(self, earlier: Proof | None) -> Proof:
        self._recall(earlier)
        self._run_subjects()
        trials = Trials(
            self._runner,
            self._known,
            self._subjects,
            self._receipts,
            self._listener.cancel,
            most_runs=self._options.most_extra_runs,
            seconds=budget_seconds(self._review),
            seconds_each=self._seconds,
        )
        finished = [receipt for receipt in self._receipts if receipt.status != "cancelled"]
        is_complete = len(finished) == len(SUBJECTS) * len(self._runner.checks)
        cancelled = self._listener.cancel.is_set() and not is_complete
        evidence = Evidence() if cancelled else self._gather_evidence(trials)
        setups = [setup for setup in self._runner.setup_receipts if setup.subject != "trial"]
        return Proof(
            sets_digest=self._sets_digest,
            trees=self._subjects.trees,
            receipts=tuple(self._receipts),
            setups=(*self._reused_setups, *setups),
            notes=self._notes(trials),
            cancelled=cancelled,
            time=time.time(),
            missing_tests=self._subjects.missing_tests,
            trials=tuple(trials.receipts),
            evidence=evidence,
            runs=self._runner.runs,
            environment="" if self._runner.gaps else self._environment,  # a gap may be filled at any time
        )

    def _recall(self, earlier: Proof | None) -> None:
        if earlier and earlier.sets_digest == self._sets_digest:
            self._known.add_proof(earlier, steady_receipts(earlier))
        if self._options.fresh:
            return
        superseded: set[tuple[str, str]] = set()
        for proof in recent_proofs(self._review.repo.root):
            if (proof.sets_digest, proof.environment) == (self._sets_digest, self._environment):
                receipts = reusable_receipts(proof, self._seconds)
                self._known.add_proof(proof, [one for one in receipts if (one.tree, one.check) not in superseded])
            superseded.update((receipt.tree, receipt.check) for receipt in (*proof.receipts, *proof.trials))

    def _run_subjects(self) -> None:
        """Run every check on every subject. Subjects with the same tree share their receipts."""
        trees = self._subjects.trees
        recalled = {tree: self._known.find(tree, lambda receipt: False) for tree in trees.values()}
        total = len(self._runner.checks) * sum(receipts is None for receipts in recalled.values())
        by_tree: dict[str, list[Receipt]] = {}
        for subject in SUBJECTS:
            tree = trees[subject]
            if tree in by_tree:
                receipts = self._announce([receipt.for_subject(subject) for receipt in by_tree[tree]])
            elif known := recalled[tree]:
                self._reused_setups += _as_those_of(subject, self._known.setups(tree))
                receipts = self._announce(_as_those_of(subject, known))
            else:
                step = VerifyStep(subject, done=self._runner.runs, total=total)
                receipts = self._runner.run(tree, step, lambda receipt: False, TimeLimit(self._seconds))
                self._known.replace(tree, receipts)
            by_tree.setdefault(tree, receipts)
            self._receipts += receipts

    def _announce(self, receipts: list[Receipt]) -> list[Receipt]:
        for receipt in receipts:
            self._listener.receipt(receipt)
        return receipts

    def _gather_evidence(self, trials: Trials) -> Evidence:
        """The questions, in the order in which they get the budget."""
        subjects = self._subjects
        self._rerun_regressions(trials)
        files = changed_files(self._review, subjects.objects, subjects.trees["base"], subjects.trees["delivered"])
        old_tests = try_old_tests(trials, subjects, files)
        if not self._options.evidence:
            return Evidence(old_tests=old_tests)
        new_tests = try_new_tests(trials, subjects.objects, files.values())
        roles = find_roles(trials, leaks_of(self._review), files)
        hunks = try_hunks(trials, subjects.objects, files.values()) if self._options.hunks else ()
        return Evidence(new_tests, roles, old_tests, hunks, is_complete=not trials.was_cut_short)

    def _rerun_regressions(self, trials: Trials) -> None:
        """The check may be flaky."""
        green = {check for check, receipt in trials.receipts_of("base").items() if receipt.passed}
        failures = [one for one in trials.receipts_of("delivered").values() if one.failed and one.check in green]
        trials.fail_again(self._subjects.trees["delivered"], "delivered", failures)

    def _notes(self, trials: Trials) -> tuple[str, ...]:
        notes = list(verification_notes(self._review, self._subjects, self._runner.dependencies))
        notes += dict.fromkeys(self._runner.gaps)
        if trials.note:
            notes.append(trials.note)
        started = {receipt.started for receipt in (*self._receipts, *trials.receipts)}
        reused = sum(moment < self._began for moment in started)
        if reused and not self._options.fresh:
            notes.append(f"Reused {count(reused, 'receipt')} for identical trees. `verify --fresh` runs them again.")
        return tuple(notes)


def _as_those_of(subject: Subject, receipts: list[Receipt]) -> list[Receipt]:
    """Earlier receipts, for the subject that has their tree now."""
    return [replace(receipt, subject=subject, same_as=None, purpose="") for receipt in receipts]
