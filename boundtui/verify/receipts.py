"""Receipts: what a command did on which tree. They are stored outside the repository."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from boundtui.errors import BoundError
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import Fields, RecordFormat, digest
from boundtui.verify.evidence import Evidence, evidence_from_fields, evidence_to_fields
from boundtui.verify.junit import CaseResult

_MOST_PROOFS = 100  # kept for each worktree
_MOST_SEARCHED = 8  # for receipts to reuse

# The trees that the checks run on: before the change, with it, and with only its writable part.
# A trial is any further run: on a tree between those, or on one of them for a second time.
Subject = Literal["base", "delivered", "bounded", "trial"]
SUBJECTS: tuple[Subject, ...] = ("base", "delivered", "bounded")
ReceiptStatus = Literal["passed", "failed", "timeout", "cancelled", "void"]


@dataclass(frozen=True)
class Receipt:
    """The result of one check, or one setup command, on one subject."""

    check: str
    subject: Subject
    ticket: str
    sets_digest: str
    command: str
    workspace: str
    tree: str
    status: ReceiptStatus
    exit_code: int
    stdout: str
    stderr: str
    started: float
    seconds: float
    sandboxed: bool
    void: str = ""  # why it proves nothing, and the remedy
    tests: Mapping[str, CaseResult] | None = None  # from JUnit XML
    same_as: Subject | None = None  # the subject with the same tree that it really ran on
    purpose: str = ""  # for a trial, which tree it is

    def for_subject(self, subject: Subject) -> "Receipt":
        """This receipt, as that of another subject with the same tree."""
        return self if subject == self.subject else replace(self, subject=subject, same_as=self.subject)

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def failed(self) -> bool:
        return self.status in ("failed", "timeout")

    @property
    def has_result(self) -> bool:
        """A void or cancelled receipt has neither passed nor failed."""
        return self.passed or self.failed


class MissingTests(NamedTuple):
    """Scoring tests that were in no workspace."""

    sentence: str  # which, and why
    remedy: str


@dataclass(frozen=True)
class Proof:
    """The receipts of one verification."""

    sets_digest: str
    trees: Mapping[Subject, str]
    receipts: tuple[Receipt, ...]
    setups: tuple[Receipt, ...]  # where one failed, no check ran
    notes: tuple[str, ...]
    cancelled: bool
    time: float
    missing_tests: tuple[MissingTests, ...] = ()
    trials: tuple[Receipt, ...] = ()
    evidence: Evidence | None = None  # None if it was stored before there was any
    runs: int = 0  # how many checks were run for it, and not reused
    environment: str = ""  # a digest of what they ran in; without one, its receipts are never reused

    @property
    def flaky_checks(self) -> set[str]:
        return flaky_checks([*self.receipts, *self.trials])

    @property
    def identity(self) -> str:
        return proof_identity(self.sets_digest, self.trees, self.missing_tests)

    def receipt(self, check: str, subject: Subject) -> Receipt | None:
        for receipt in self.receipts:
            if receipt.check == check and receipt.subject == subject:
                return receipt
        return None


def flaky_checks(receipts: Sequence[Receipt]) -> set[str]:
    """Those that both passed and failed on one tree."""
    passed = {(receipt.check, receipt.tree) for receipt in receipts if receipt.passed}
    return {receipt.check for receipt in receipts if receipt.failed and (receipt.check, receipt.tree) in passed}


def proof_identity(sets_digest: str, trees: Mapping[Subject, str], missing_tests: Sequence[MissingTests]) -> str:
    """A digest of what a proof is about. The proof is current for any review that has the same."""
    return digest([sets_digest, trees, *(missing.sentence for missing in missing_tests)])[:32]


def save_proof(root: Path, work_id: str, proof: Proof) -> None:
    """Store a proof in a new file, and drop the oldest. By `work_id` it is still found, as stale, after an edit."""
    _PROOF.save(_folder(root) / f"{time.time_ns():020}-{work_id}-{proof.identity}.json", proof)
    for old in _proof_files(root, "*")[:-_MOST_PROOFS]:
        old.unlink(missing_ok=True)


def has_proofs(root: Path) -> bool:
    return bool(_proof_files(root, "*"))


def find_proof(root: Path, work_id: str, identity: str) -> Proof | None:
    """The newest proof with that identity, or else the newest of that piece of work, which is stale."""
    files = _proof_files(root, f"*-{identity}") or _proof_files(root, f"*-{work_id}-*")
    return _PROOF.require(files[-1]) if files else None


def recent_proofs(root: Path, work_id: str = "*") -> Iterator[Proof]:
    """The last few, newest first. One that cannot be read is skipped, and left as it is."""
    for file in reversed(_proof_files(root, f"*-{work_id}-*")[-_MOST_SEARCHED:]):
        with suppress(BoundError):
            yield _PROOF.require(file)


def _folder(root: Path) -> Path:
    return worktree_folder(root) / "receipts"


def _proof_files(root: Path, pattern: str) -> list[Path]:
    """Oldest first."""
    return sorted(_folder(root).glob(f"{pattern}.json"))


def _receipt_to_fields(receipt: Receipt) -> Fields:
    return {
        "check": receipt.check,
        "subject": receipt.subject,
        "ticket": receipt.ticket,
        "sets": receipt.sets_digest,
        "command": receipt.command,
        "workspace": receipt.workspace,
        "tree": receipt.tree,
        "status": receipt.status,
        "exit_code": receipt.exit_code,
        "stdout": receipt.stdout,
        "stderr": receipt.stderr,
        "started": receipt.started,
        "seconds": receipt.seconds,
        "sandboxed": receipt.sandboxed,
        "void": receipt.void,
        "tests": receipt.tests,
        "same_as": receipt.same_as,
        "purpose": receipt.purpose,
    }


def _receipt_from_fields(fields: Fields) -> Receipt:
    return Receipt(
        check=fields["check"],
        subject=fields["subject"],
        ticket=fields["ticket"],
        sets_digest=fields["sets"],
        command=fields["command"],
        workspace=fields["workspace"],
        tree=fields["tree"],
        status=fields["status"],
        exit_code=fields["exit_code"],
        stdout=fields["stdout"],
        stderr=fields["stderr"],
        started=fields["started"],
        seconds=fields["seconds"],
        sandboxed=fields["sandboxed"],
        void=fields["void"],
        tests=fields["tests"],
        same_as=fields["same_as"],
        purpose=fields["purpose"],
    )


def _proof_to_fields(proof: Proof) -> Fields:
    return {
        "sets": proof.sets_digest,
        "trees": proof.trees,
        "receipts": [_receipt_to_fields(receipt) for receipt in proof.receipts],
        "setups": [_receipt_to_fields(receipt) for receipt in proof.setups],
        "notes": proof.notes,
        "cancelled": proof.cancelled,
        "time": proof.time,
        "missing_tests": [{"sentence": sentence, "remedy": remedy} for sentence, remedy in proof.missing_tests],
        "trials": [_receipt_to_fields(receipt) for receipt in proof.trials],
        "evidence": evidence_to_fields(proof.evidence) if proof.evidence else None,
        "runs": proof.runs,
        "surroundings": proof.environment,
    }


def _proof_from_fields(fields: Fields) -> Proof:
    return Proof(
        sets_digest=fields["sets"],
        trees=fields["trees"],
        receipts=tuple(map(_receipt_from_fields, fields["receipts"])),
        setups=tuple(map(_receipt_from_fields, fields["setups"])),
        notes=tuple(fields["notes"]),
        cancelled=fields["cancelled"],
        time=fields["time"],
        missing_tests=tuple(MissingTests(one["sentence"], one["remedy"]) for one in fields["missing_tests"]),
        trials=tuple(map(_receipt_from_fields, fields["trials"])),
        evidence=evidence_from_fields(fields["evidence"]) if fields["evidence"] else None,
        runs=fields["runs"],
        environment=fields["surroundings"],
    )


def _add_missing_tests(fields: Fields) -> Fields:
    """Version 1 did not look for them. Where a review has any, its identity differs, so such a proof is stale."""
    return fields | {"missing_tests": []}


def _add_evidence(fields: Fields) -> Fields:
    """Version 2 ran the three subjects and nothing else."""
    for key in ("receipts", "setups"):
        fields = fields | {key: [receipt | {"purpose": ""} for receipt in fields[key]]}
    runs = sum(receipt["same_as"] is None for receipt in fields["receipts"])
    return fields | {"trials": [], "evidence": None, "runs": runs, "surroundings": ""}


_PROOF = RecordFormat(
    title="A receipt",
    remedy="It does not count, so run the checks again.",
    to_fields=_proof_to_fields,
    from_fields=_proof_from_fields,
    migrations=[_add_missing_tests, _add_evidence],
    checksum_key="record",
)
