"""The record of each run: enough to open its work later, and to save that work if boundtui is killed."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.sets.file import dump_sets, validate_sets, validate_team_sets
from boundtui.storage.files import write_state
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import Fields, RecordFormat
from boundtui.text import file_text
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review, TrustedSets
from boundtui.verify.outcome import AgentEnding


@dataclass(frozen=True)
class SignedRange:
    """How a run on a signed ticket's branch is judged: the whole branch, as CI will, and not only since the launch."""

    base: str
    team_from: str | None
    has_other_sets: bool  # the run's sets are a seal's or those of --sets, and bind as well as the ticket's


@dataclass(frozen=True)
class RunRecord:
    """One run of an agent. It is saved again after each step."""

    id: str  # the time of its start, in nanoseconds
    command: Sequence[str]
    sets: Mapping[str, Any]  # the ticket's own, as read at launch
    sets_path: str | None  # in the repository; None for a sets file outside it
    base: str  # the commit that the work starts from
    workspace: str
    sandboxed: bool
    attempts: int = 0
    commit: str = ""  # the work so far
    branch: str = ""  # once the work is delivered
    ending: AgentEnding = field(default_factory=AgentEnding)
    dropped: Sequence[str] = ()  # writable paths that the agent made, but that git ignores
    team_sets: Mapping[str, Any] | None = None
    signed_range: SignedRange | None = None
    earlier_work: str = ""  # the commit that a next round goes on from

    @property
    def launched_from(self) -> str:
        """The commit that the workspace was made from."""
        return self.earlier_work or self.base

    @property
    def trusted(self) -> TrustedSets:
        source = f"{self.sets_path or 'the sets'} as read at launch"
        team = validate_team_sets(self.team_sets) if self.team_sets else None
        return TrustedSets(validate_sets(self.sets, team=team), source, self.sets_path)

    @property
    def scratch_folder(self) -> Path:
        """The folder that holds the workspace. It is locked while the run goes on."""
        return Path(self.workspace).parent


def new_run_id() -> str:
    return f"{time.time_ns():020}"


def run_folder(root: Path, run_id: str) -> Path:
    """The folder for all that is stored about one run."""
    return _runs_folder(root) / run_id


def save_run(root: Path, run: RunRecord) -> RunRecord:
    """Store the record, and return it."""
    sets_copy = _sets_copy(root, run)
    if run.sets_path is None and not sets_copy.exists():  # the file outside the repository may be edited later
        write_state(sets_copy, dump_sets(run.trusted.own))
    _RUN.save(run_folder(root, run.id) / "run.json", run)
    return run


def load_run(root: Path, run_id: str) -> RunRecord:
    return _RUN.require(run_folder(root, run_id) / "run.json")


def list_runs(root: Path) -> Iterator[RunRecord]:
    """The worktree's runs, newest first. A record that cannot be read is skipped, and left as it is."""
    for folder in sorted(_runs_folder(root).glob("*"), reverse=True):
        with suppress(BoundError):
            yield load_run(root, folder.name)


def delivered_runs(root: Path) -> Iterator[RunRecord]:
    """The runs that have a branch, newest first."""
    return (run for run in list_runs(root) if run.branch)


def run_for_review(review: Review) -> RunRecord | None:
    """The run whose work, untouched since, is the change under review."""
    if review.basis.head is None and not all(change.committed for change in review.changes):
        return None
    head = review.basis.head or revisions.head_commit(review.repo)
    return next((run for run in delivered_runs(review.repo.root) if run.commit == head), None)


def request_for(root: Path, run: RunRecord) -> Request:
    """The request that judges the run's branch as the run itself did."""
    sets_file = root / run.sets_path if run.sets_path else _sets_copy(root, run)
    signed = run.signed_range
    if signed is None:
        return Request(run.base[:12], run.branch, str(sets_file))
    other_sets = str(sets_file) if signed.has_other_sets else None
    team_from = signed.team_from[:12] if signed.team_from else None
    return Request(signed.base[:12], run.branch, other_sets, team_from=team_from)


def unmerged_run_request(review: Review) -> Request | None:
    """What to open when a review found nothing: the newest run's branch, if it has neither moved nor been merged."""
    repo = review.repo
    run = next(delivered_runs(repo.root), None)
    if run is None:
        return None
    seal = review.basis.seal
    if seal and seal.time * 1e9 > int(run.id):  # a session was opened since
        return None
    if not any(branch.name == run.branch and branch.commit == run.commit for branch in revisions.branches(repo)):
        return None
    merged = run.commit in revisions.merge_bases(repo, revisions.require_head(repo), run.commit)
    return None if merged else request_for(repo.root, run)


def transcript_file(root: Path, run: RunRecord) -> Path:
    return run_folder(root, run.id) / "transcript.txt"


def read_transcript(root: Path, run: RunRecord) -> str:
    """Empty if there is none."""
    try:
        return file_text(transcript_file(root, run).read_bytes())
    except OSError:
        return ""


def _runs_folder(root: Path) -> Path:
    return worktree_folder(root) / "runs"


def _sets_copy(root: Path, run: RunRecord) -> Path:
    return run_folder(root, run.id) / "sets.json"


def _to_fields(run: RunRecord) -> Fields:
    return {
        "id": run.id,
        "command": run.command,
        "sets": run.sets,
        "sets_path": run.sets_path,
        "base": run.base,
        "workspace": run.workspace,
        "sandboxed": run.sandboxed,
        "attempts": run.attempts,
        "commit": run.commit,
        "branch": run.branch,
        "ending": {"question": run.ending.question, "stopped": run.ending.stopped, "exit_code": run.ending.exit_code},
        "dropped": run.dropped,
        "earlier_work": run.earlier_work,
        "team_sets": run.team_sets,
        "signed_range": _range_to_fields(run.signed_range) if run.signed_range else None,
    }


def _range_to_fields(signed: SignedRange) -> Fields:
    return {"base": signed.base, "team_from": signed.team_from, "has_other_sets": signed.has_other_sets}


def _range_from_fields(fields: Fields) -> SignedRange:
    return SignedRange(fields["base"], fields["team_from"], fields["has_other_sets"])


def _from_fields(fields: Fields) -> RunRecord:
    ending = fields["ending"]
    return RunRecord(
        id=fields["id"],
        command=fields["command"],
        sets=fields["sets"],
        sets_path=fields["sets_path"],
        base=fields["base"],
        workspace=fields["workspace"],
        sandboxed=fields["sandboxed"],
        attempts=fields["attempts"],
        commit=fields["commit"],
        branch=fields["branch"],
        ending=AgentEnding(question=ending["question"], stopped=ending["stopped"], exit_code=ending["exit_code"]),
        dropped=fields["dropped"],
        earlier_work=fields.get("earlier_work", ""),
        team_sets=fields.get("team_sets"),
        signed_range=_range_from_fields(fields["signed_range"]) if fields.get("signed_range") else None,
    )


_RUN = RecordFormat(
    title="The record of a run",
    remedy="It does not count, so run the agent again.",
    to_fields=_to_fields,
    from_fields=_from_fields,
    checksum_key="record",
)
