"""Before an agent starts: the sets in force, questions 1-3, and the commit that its work is measured from."""

import stat
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from boundtui.repo import revisions
from boundtui.repo.attributes.rules import conversions_under, ignored_under
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.secret_copies import identifying_ids
from boundtui.repo.changes.snapshot import snapshot
from boundtui.repo.changes.start import Start
from boundtui.repo.git import Repo
from boundtui.repo.objects import FILE, Tree, TreeEntry, read_blobs
from boundtui.repo.worktree.files import stat_paths
from boundtui.repo.writing import commit_tree, write_blob, write_tree
from boundtui.run.records import SignedRange
from boundtui.session.agent_sets import NothingDeclared, sets_for_agent
from boundtui.session.declare import ask_first_questions, require_fresh_start
from boundtui.sets.bounds import TEAM_SETS_FILE, Bounds
from boundtui.sets.errors import SetsError
from boundtui.sets.file import MOST_BYTES, dump_sets, parse_sets
from boundtui.text import some
from boundtui.verdict.checked_out_ticket import UnusableTicket, checked_out_ticket
from boundtui.verdict.file_facts import facts_at_start
from boundtui.verdict.judge import judge
from boundtui.verdict.questions import Answers, QuestionReply, answers_in_order
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review, TrustedSets
from boundtui.verdict.seal import load_seal
from boundtui.verdict.trees import tree_with
from boundtui.verdict.trusted_sets import sealed_sets
from boundtui.verdict.watch_list import watch_list_for
from boundtui.verify.missing_tests import find_missing_tests, name_tests
from boundtui.verify.receipts import MissingTests

_START_MESSAGE = (
    "Record the start of a run\n\nThe sets in force and the uncommitted edits at launch: not the agent's.\n"
)


@dataclass(frozen=True)
class NextRound:
    """The reviewed work that an agent goes on from."""

    review: Review
    commit: str  # what the workspace holds
    feedback: str


@dataclass(frozen=True)
class Launch:
    """All that is settled before an agent starts."""

    trusted: TrustedSets
    start: Start  # with only the uncommitted edits that the agent is given
    secret_ids: frozenset[str]  # the blob ids of the user's secrets, by which a copy is recognised
    notes: tuple[str, ...]
    ignored: tuple[str, ...]  # files that the sets name, such as an error log: handed over though git ignores them
    signed_range: SignedRange | None = None
    strict: bool = False  # asked for on the command line; the team's choice counts as well
    consumers: Mapping[str, Sequence[str]] | None = None  # of the writable files, for the brief
    next_round: NextRound | None = None

    @property
    def bounds(self) -> Bounds:
        return self.trusted.sets.bounds(self.trusted.path)


def is_hidden_from_agent(bounds: Bounds, path: str) -> bool:
    return bounds.set_of(path) in ("none", "secret")


def plan_launch(repo: Repo, sets_file: str | None) -> Launch | Answers:
    """The launch, or the answers if one of questions 1-3 is "no". Nothing is written to the repository."""
    revisions.require_head(repo)
    try:
        trusted = sets_for_agent(repo, sets_file)
        ticket = checked_out_ticket(repo)
    except (NothingDeclared, UnusableTicket) as error:
        return answers_in_order([QuestionReply(error.message, error.remedy)])
    bounds = trusted.sets.bounds(trusted.path)
    start, notes = _choose_start(repo, trusted, bounds)
    tree = Tree(start.with_objects(repo), start.tree)
    secret_ids = secret_ids_of(repo, start, tree, bounds)

    edits = [path for path in start.edits() if path != trusted.path and not bounds.is_secret(path)]
    if ticket:  # the whole branch is judged, and a sets file on it would be a leak
        edits = [path for path in edits if not bounds.is_sets_file(path)]
    given_edits = _edits_to_give(repo, start, edits, bounds, tree=tree, secret_ids=secret_ids)
    notes += _edit_notes(edits, given_edits)
    on_disk = start
    start = replace(start, earlier={path: start.earlier[path] for path in given_edits}, ignored=frozenset())

    paths = set(start.paths(tree))
    if trusted.path:
        paths.add(trusted.path)
    ignored = named_but_ignored(repo, bounds, start) - paths
    facts = facts_at_start(ContentReader(repo, start), bounds)
    facts = replace(facts, ignored=facts.ignored | on_disk.ignored)
    asked = ask_first_questions(trusted.sets, trusted.path, sorted(paths | ignored), facts)
    if asked.answers.verdict:
        return asked.answers
    if trusted.sets.checks and (missing := _missing_tests(repo, on_disk, start, tree, bounds)):
        return answers_in_order([QuestionReply("Once launched."), QuestionReply(missing.sentence, missing.remedy)])
    return Launch(
        trusted=replace(trusted, path=None) if ticket else trusted,
        signed_range=SignedRange(ticket.base, ticket.team_from, has_other_sets=not trusted.signed) if ticket else None,
        start=start,
        secret_ids=secret_ids,
        notes=(*asked.survey.notes, *notes),
        ignored=tuple(sorted(ignored)),
    )


def commit_start(repo: Repo, launch: Launch) -> str:
    """A commit that holds the start and the sets in force, so that any later review of the range finds both."""
    start = launch.start
    if launch.next_round:
        return start.commit
    trusted = launch.trusted
    tree = _tree_with_edits(repo, launch) if start.earlier else start.tree
    if trusted.path and not _tree_holds_sets(repo, tree, trusted.path, trusted):
        sets_blob = write_blob(repo, _sets_file_content(repo.root / trusted.path, trusted))
        tree = write_tree(repo, tree, {trusted.path: TreeEntry(FILE, sets_blob)})
    team = trusted.own.team
    is_team_file_ignored = TEAM_SETS_FILE not in Tree(repo, tree).under(TEAM_SETS_FILE)
    if team and is_team_file_ignored and not launch.signed_range:
        tree = write_tree(repo, tree, {TEAM_SETS_FILE: TreeEntry(FILE, write_blob(repo, dump_sets(team)))})
    if tree == start.tree:
        return start.commit
    return commit_tree(repo, tree, [start.commit], _START_MESSAGE)


def _choose_start(repo: Repo, trusted: TrustedSets, bounds: Bounds) -> tuple[Start, list[str]]:
    """The files as they are, unless that would pass off an open session's leak as part of the start; and any note."""
    seal = load_seal(repo.root)
    if seal and trusted == sealed_sets(seal):
        review = judge(repo, Request())
        if review.unsigned_leaks:
            leaks = some([change.path for change in review.unsigned_leaks])
            note = (
                f"The run starts from the seal, at {seal.commit[:7]}, not from the files now: since then {leaks} "
                "changed outside the write set. If that was you, run `boundtui close` and start again."
            )
            return review.basis.start, [note]
    else:
        require_fresh_start(repo)
    return snapshot(repo, watch_list_for(bounds)), []


def secret_ids_of(repo: Repo, start: Start, tree: Tree, bounds: Bounds) -> frozenset[str]:
    uncommitted = {state.file.raw for path, state in start.earlier.items() if state.file and bounds.is_secret(path)}
    committed = {entry.id for path, entry in tree.entries.items() if bounds.is_secret(path)}
    return frozenset(identifying_ids(repo, uncommitted | committed))


def _edits_to_give(
    repo: Repo, start: Start, edits: list[str], bounds: Bounds, *, tree: Tree, secret_ids: frozenset[str]
) -> list[str]:
    """The uncommitted edits that the agent may see, and that are safe to commit."""
    conversions = conversions_under(repo, start.rules, edits)
    given = []
    for path in edits:
        file = start.earlier[path].file
        is_copy_of_secret = file is not None and file.raw in secret_ids and path not in tree.entries
        needs_filter = conversions[path].filter  # it would be committed without it: unencrypted, perhaps
        if not (is_hidden_from_agent(bounds, path) or is_copy_of_secret or needs_filter):
            given.append(path)
    return given


def _missing_tests(repo: Repo, on_disk: Start, given: Start, tree: Tree, bounds: Bounds) -> MissingTests | None:
    """Scoring tests that the run's checks would lack, so that no attempt could be delivered."""
    secrets = bounds.secrets_among(tree.paths)
    found = find_missing_tests(repo, on_disk, tree, [bounds], secrets=secrets, from_disk=True, changed=given.earlier)
    if found:
        return found[0]
    left_out = [path for path in on_disk.edits() if path not in given.earlier and on_disk.earlier[path].file]
    if tests := [path for path in left_out if bounds.scores(path) and bounds.set_of(path) == "frozen"]:
        return MissingTests(
            f"{name_tests(tests)} uncommitted, and under a git filter or the same as a secret, so in no workspace.",
            "Commit it, then run again.",
        )
    return None


def _edit_notes(edits: list[str], given: list[str]) -> Iterator[str]:
    if given:
        yield f"Your uncommitted edits are the branch's first commit, and not the agent's: {some(given)}."
    given_paths = set(given)
    if left_out := [path for path in edits if path not in given_paths]:
        yield f"Neither the agent nor the checks see your uncommitted edits to {some(left_out)}."


def named_but_ignored(repo: Repo, bounds: Bounds, start: Start) -> set[str]:
    """The files that git ignores, but that `read` or `frozen` names literally."""
    named = [entry.path for entry in (*bounds.read.literals(), *bounds.frozen.literals())]
    on_disk = stat_paths(repo.root, [path for path in named if bounds.set_of(path) in ("read", "frozen")])
    files = [path for path, status in on_disk.items() if stat.S_ISREG(status.st_mode)]
    return ignored_under(repo, start.rules, files)


def _tree_with_edits(repo: Repo, launch: Launch) -> str:
    """The start's tree with its uncommitted edits: the tree of a review that has this start and no changes."""
    start = launch.start
    unchanged = judge(repo, Request(start.commit, start.commit), given=launch.trusted)
    review = replace(unchanged, basis=replace(unchanged.basis, start=start), contents=ContentReader(repo, start))
    return tree_with(review, (), repo)


def _sets_file_content(file: Path, trusted: TrustedSets) -> bytes:
    """The user's own file, with its layout, if it still says what the trusted sets do."""
    data = file.read_bytes() if file.is_file() else b""
    return data if _holds_sets(data, trusted) else dump_sets(trusted.own)


def _tree_holds_sets(repo: Repo, tree: str, path: str, trusted: TrustedSets) -> bool:
    entry = Tree(repo, tree).under(path).get(path)
    if not entry or not entry.is_file:
        return False
    return _holds_sets(read_blobs(repo, [entry.id], MOST_BYTES).get(entry.id, b""), trusted)


def _holds_sets(data: bytes, trusted: TrustedSets) -> bool:
    try:
        return parse_sets(data, "", trusted.own.team).plain() == trusted.own.plain()
    except SetsError:
        return False
