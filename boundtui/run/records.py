"""The record of each run: enough to open its work later, and to save that work if boundtui is killed."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.export.tree import ExportedTree
from boundtui.repo.objects import TreeEntry
from boundtui.sets.file import dump_sets, validate_sets
from boundtui.storage.files import write_state, writing_state
from boundtui.storage.locations import worktree_folder
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review, TrustedSets
from boundtui.verify.outcome import AgentEnding
from boundtui.verify.receipts import store, stored
from boundtui.workspace.process import ClippedOutput

TRANSCRIPT_BYTES = 2**20  # from its start, and as much again from its end


@dataclass(frozen=True)
class RunRecord:
    id: str
    command: Sequence[str]
    sets: Mapping[str, Any]  # as read at launch
    sets_path: str | None  # in the repository
    base: str  # the commit at launch
    workspace: str
    sandboxed: bool
    attempts: int = 0
    commit: str = ""  # the work so far
    branch: str = ""  # once the work has arrived
    ending: AgentEnding = field(default_factory=AgentEnding)
    dropped: Sequence[str] = ()  # writable paths that the agent made, but that git ignores

    @property
    def trusted(self) -> TrustedSets:
        return TrustedSets(
            validate_sets(self.sets), f"{self.sets_path or 'the sets'} as read at launch", self.sets_path
        )


def new_id() -> str:
    return f"{time.time_ns():020}"


def run_folder(root: Path, id: str) -> Path:
    return worktree_folder(root) / "runs" / id


def save_run(root: Path, run: RunRecord) -> RunRecord:
    copy = run_folder(root, run.id) / "sets.json"
    if run.sets_path is None and not copy.exists():  # the file outside the repository may be edited later
        write_state(copy, dump_sets(run.trusted.sets))
    store(run_folder(root, run.id) / "run.json", asdict(run))
    return run


def load_run(root: Path, id: str) -> RunRecord:
    def build(record: dict[str, Any]) -> RunRecord:
        record["ending"] = AgentEnding(**record["ending"])
        return RunRecord(**record)

    return stored(run_folder(root, id) / "run.json", "The record of a run", build)


def list_runs(root: Path) -> Iterator[RunRecord]:
    """Newest first. A record that cannot be read is left as it is."""
    for folder in sorted((worktree_folder(root) / "runs").glob("*"), reverse=True):
        with suppress(BoundError):
            yield load_run(root, folder.name)


def run_for_review(review: Review) -> RunRecord | None:
    """The run whose work, untouched since, is the change under review."""
    head = review.basis.head or revisions.head_commit(review.repo)
    if review.basis.head is None and not all(change.committed for change in review.changes):
        return None
    return next((run for run in list_runs(review.repo.root) if run.branch and run.commit == head), None)


def request_for(root: Path, run: RunRecord) -> Request:
    """What judges the branch as the run itself did."""
    sets = root / run.sets_path if run.sets_path else run_folder(root, run.id) / "sets.json"
    return Request(run.base[:12], run.branch, str(sets))


def waiting_request(review: Review) -> Request | None:
    """For a review that found nothing: the newest run's, while its branch is as it arrived and not merged."""
    repo, seal = review.repo, review.basis.seal
    run = next((run for run in list_runs(repo.root) if run.branch), None)
    if run is None or (seal and seal.time * 1e9 > int(run.id)):
        return None
    if not any(one.name == run.branch and one.commit == run.commit for one in revisions.branches(repo)):
        return None
    merged = run.commit in revisions.merge_bases(repo, revisions.require_head(repo), run.commit)
    return None if merged else request_for(repo.root, run)


@dataclass(frozen=True)
class WorkspaceManifest:
    """What the agent was handed, kept where it cannot reach."""

    laid: ExportedTree
    lent: Sequence[str]
    secret_ids: Sequence[str]


def save_manifest(root: Path, run: RunRecord, given: WorkspaceManifest) -> None:
    record = {"files": given.laid.files, "lent": given.lent, "secret_ids": given.secret_ids}
    store(run_folder(root, run.id) / "given.json", record)


def load_manifest(root: Path, run: RunRecord) -> WorkspaceManifest:
    def build(record: dict[str, Any]) -> WorkspaceManifest:
        files = {path: TreeEntry(*entry) for path, entry in record["files"].items()}
        return WorkspaceManifest(ExportedTree(Path(run.workspace), files), record["lent"], record["secret_ids"])

    return stored(run_folder(root, run.id) / "given.json", f"The list of what {run.workspace} was given", build)


def transcript_file(root: Path, run: RunRecord) -> Path:
    return run_folder(root, run.id) / "transcript.txt"


def read_transcript(root: Path, run: RunRecord) -> str:
    try:
        return transcript_file(root, run).read_bytes().decode(errors="replace")
    except OSError:
        return ""


class Transcript:
    """Its start is on disk as it comes, so that a kill leaves it there; the end of a long one follows on `flush`."""

    def __init__(self, path: Path) -> None:
        self._path, self._room, self._rest = path, TRANSCRIPT_BYTES, ClippedOutput(TRANSCRIPT_BYTES)

    def add(self, text: str) -> None:
        data = text.encode(errors="replace")
        self._append(data[: self._room])
        self._rest.add(data[self._room :])
        self._room = max(self._room - len(data), 0)

    def flush(self) -> None:
        self._append(self._rest.text().encode())
        self._rest = ClippedOutput(TRANSCRIPT_BYTES)

    def _append(self, data: bytes) -> None:
        if data:
            with writing_state(), self._path.open("ab") as file:
                file.write(data)
