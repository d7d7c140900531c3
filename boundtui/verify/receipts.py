"""What a launched process proved, about which tree; and keeping that outside the repository."""

import hashlib
import json
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeVar

from boundtui.errors import BoundError
from boundtui.storage.files import write_state
from boundtui.storage.locations import worktree_folder
from boundtui.verify.junit import CaseResult

VERSION = 1
MOST_KEPT = 100  # verifications, and runs, for each worktree

Subject = Literal["base", "delivered", "bounded"]
SUBJECTS: tuple[Subject, ...] = ("base", "delivered", "bounded")
Status = Literal["passed", "failed", "timeout", "cancelled", "void"]
T = TypeVar("T")


@dataclass(frozen=True)
class Receipt:
    check: str
    subject: Subject
    ticket: str
    sets: str  # a digest of the sets in force
    command: str
    workspace: str
    tree: str
    status: Status
    exit_code: int
    stdout: str
    stderr: str
    started: float
    seconds: float
    sandboxed: bool
    void: str = ""  # why it proves nothing, and the remedy
    tests: Mapping[str, CaseResult] | None = None  # from JUnit XML
    same_as: Subject | None = None  # the subject with the same tree that it really ran on

    def for_subject(self, subject: Subject) -> "Receipt":
        """It stands for any subject with the same tree."""
        return self if subject == self.subject else replace(self, subject=subject, same_as=self.subject)

    @property
    def passed(self) -> bool:
        return self.status == "passed"

    @property
    def failed(self) -> bool:
        """A void or cancelled receipt has neither passed nor failed."""
        return self.status in ("failed", "timeout")


@dataclass(frozen=True)
class Proof:
    """The receipts of one verification."""

    sets: str
    trees: Mapping[Subject, str]
    receipts: tuple[Receipt, ...]
    setups: tuple[Receipt, ...]  # where one failed, no check ran
    notes: tuple[str, ...]
    cancelled: bool
    time: float

    @property
    def identity(self) -> str:
        return identity(self.sets, self.trees)

    def receipt(self, check: str, subject: Subject) -> Receipt | None:
        return next((one for one in self.receipts if (one.check, one.subject) == (check, subject)), None)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def identity(sets: str, trees: Mapping[Subject, str]) -> str:
    return digest([sets, trees])[:32]


def store(path: Path, record: object) -> None:
    write_state(path, json.dumps({"version": VERSION, "checksum": digest(record), "record": record}).encode())


def stored(path: Path, what: str, build: Callable[[Any], T]) -> T:
    try:
        plain = json.loads(path.read_bytes())
        if plain["version"] > VERSION:
            raise BoundError(f"{what} ({path}) was written by a newer boundtui.", "Upgrade boundtui.")
        if plain["checksum"] != digest(plain["record"]):
            raise ValueError("wrong checksum")
        return build(plain["record"])
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise BoundError(f"{what} ({path}) is damaged, and does not count.", "Run the checks again.") from error


def save_proof(root: Path, line: str, proof: Proof) -> Path:
    """`line` names the piece of work, whose receipts turn stale as it is edited. No earlier file is overwritten."""
    path = _folder(root) / f"{time.time_ns():020}-{line}-{proof.identity}.json"
    store(path, asdict(proof))
    for old in _kept(root, "*")[:-MOST_KEPT]:
        old.unlink(missing_ok=True)
    return path


def has_proofs(root: Path) -> bool:
    return bool(_kept(root, "*"))


def find_proof(root: Path, line: str, wanted: str) -> Proof | None:
    """The newest with that identity, or else the newest of that line, which is stale."""
    found = _kept(root, f"*-{wanted}") or _kept(root, f"*-{line}-*")
    return stored(found[-1], "A receipt", _proof) if found else None


def _proof(record: dict[str, Any]) -> Proof:
    for key in ("receipts", "setups"):
        record[key] = tuple(Receipt(**one) for one in record[key])
    record["notes"] = tuple(record["notes"])
    return Proof(**record)


def _folder(root: Path) -> Path:
    return worktree_folder(root) / "receipts"


def _kept(root: Path, pattern: str) -> list[Path]:
    return sorted(_folder(root).glob(f"{pattern}.json"))
