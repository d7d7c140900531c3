"""Before an agent starts: the sets in force, questions 1-3, and the commit that its work is measured from."""

import stat
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from boundtui.repo import revisions
from boundtui.repo.attributes.rules import conversions_under
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.snapshot import snapshot
from boundtui.repo.changes.start import Start
from boundtui.repo.export.changes import ignored_among
from boundtui.repo.git import Repo
from boundtui.repo.objects import FILE, Tree, TreeEntry, read_blobs
from boundtui.repo.worktree.files import stat_paths
from boundtui.repo.writing import commit_tree, write_blob, write_tree
from boundtui.session.brief import NothingDeclared, sets_for_agent
from boundtui.session.declare import ask_first_questions, require_fresh_start
from boundtui.sets.bounds import Bounds
from boundtui.sets.file import MOST_BYTES, SetsError, dump_sets, parse_sets
from boundtui.text import some
from boundtui.verdict.judge import judge, watch_list_for
from boundtui.verdict.questions import Answers, QuestionReply, answers_in_order
from boundtui.verdict.request import Request
from boundtui.verdict.review import TrustedSets
from boundtui.verdict.seal import load_seal
from boundtui.verdict.trees import tree_with
from boundtui.verdict.trusted_sets import sealed_sets


@dataclass(frozen=True)
class Launch:
    trusted: TrustedSets
    start: Start  # with only the uncommitted edits that the agent is given
    secret_ids: frozenset[str]  # of the secrets' content, to know a copy by
    notes: tuple[str, ...]
    ignored: tuple[str, ...]  # files that the sets name, such as an error log: handed over though git ignores them
    consumers: Mapping[str, Sequence[str]] | None = None  # of the writable files, for the brief

    @property
    def bounds(self) -> Bounds:
        return self.trusted.sets.bounds(self.trusted.path)


def plan_launch(repo: Repo, given: str | None) -> Launch | Answers:
    """The answers, when one of questions 1-3 is "no". Nothing is written to the repository."""
    revisions.require_head(repo)
    try:
        trusted = sets_for_agent(repo, given)
    except NothingDeclared as error:
        return answers_in_order([QuestionReply(error.message, error.remedy)])
    bounds = trusted.sets.bounds(trusted.path)
    start, notes = _start(repo, trusted, bounds)
    secrets = {was.file.raw for path, was in start.earlier.items() if was.file and bounds.is_secret(path)}
    tree = Tree(start.reading(repo), start.tree)
    secrets |= {entry.id for path, entry in tree.entries.items() if bounds.is_secret(path)}
    edits = start.edits()
    conversions = conversions_under(repo, start.rules, edits)
    taken = {
        path: start.earlier[path]
        for path in edits
        if bounds.set_of(path) not in ("none", "secret")
        and path != trusted.path
        and not conversions[path].filter  # it would be committed unfiltered: unencrypted, it may be
        and not ((file := start.earlier[path].file) and file.raw in secrets and path not in tree.entries)
    }
    if taken:
        notes.append(f"Your uncommitted edits are the branch's first commit, and not the agent's: {some([*taken])}.")
    if left := [path for path in edits if path not in taken and path != trusted.path and not bounds.is_secret(path)]:
        notes.append(f"Neither the agent nor the checks see your uncommitted edits to {some(left)}.")
    start = replace(start, earlier=taken, ignored=frozenset())
    paths = sorted({*start.paths(tree), *filter(None, [trusted.path])})
    ignored = sorted(_named_but_ignored(repo, bounds, start).difference(paths))
    asked = ask_first_questions(trusted.sets, trusted.path, sorted([*paths, *ignored]))
    if asked.answers.verdict:
        return asked.answers
    return Launch(trusted, start, frozenset(secrets), (*asked.facts.notes, *notes), tuple(ignored))


def commit_start(repo: Repo, launch: Launch) -> str:
    """A commit that holds the start and the sets in force, so that any later review of the range finds both."""
    start, trusted = launch.start, launch.trusted
    tree = start.tree
    if start.earlier:
        empty = judge(repo, Request(start.commit, start.commit), given=trusted)
        review = replace(empty, basis=replace(empty.basis, start=start), contents=ContentReader(repo, start))
        tree = tree_with(review, (), repo)
    if trusted.path and not _holds_sets(repo, tree, trusted.path, trusted):
        on_disk = repo.root / trusted.path
        data = on_disk.read_bytes() if on_disk.is_file() else b""
        data = data if _says_the_same(data, trusted) else dump_sets(trusted.sets)
        tree = write_tree(repo, tree, {trusted.path: TreeEntry(FILE, write_blob(repo, data))})
    if tree == start.tree:
        return start.commit
    message = "Record the start of a run\n\nThe sets in force and the uncommitted edits at launch: not the agent's.\n"
    return commit_tree(repo, tree, [start.commit], message)


def _start(repo: Repo, trusted: TrustedSets, bounds: Bounds) -> tuple[Start, list[str]]:
    """The files as they are, unless that would pass off an open session's leak as part of the start."""
    seal = load_seal(repo.root)
    if not seal or trusted != sealed_sets(seal):
        require_fresh_start(repo)
    elif leaks := (review := judge(repo, Request())).leaks:
        names = some([change.path for change in leaks])
        return review.basis.start, [
            f"The run starts from the seal, at {seal.commit[:7]}, not from the files now: since then {names} changed "
            "outside the write set. If that was you, run `boundtui close` and start again."
        ]
    return snapshot(repo, watch_list_for(bounds)), []


def _named_but_ignored(repo: Repo, bounds: Bounds, start: Start) -> set[str]:
    named = [entry.path for entries in (bounds.read, bounds.frozen) for entry in entries.literals()]
    there = stat_paths(repo.root, [path for path in named if bounds.set_of(path) in ("read", "frozen")])
    return ignored_among(repo, start.rules, [path for path, status in there.items() if stat.S_ISREG(status.st_mode)])


def _holds_sets(repo: Repo, tree: str, path: str, trusted: TrustedSets) -> bool:
    entry = Tree(repo, tree).under(path).get(path)
    if not entry or not entry.is_file:
        return False
    return _says_the_same(read_blobs(repo, [entry.id], MOST_BYTES).get(entry.id, b""), trusted)


def _says_the_same(data: bytes, trusted: TrustedSets) -> bool:
    try:
        return parse_sets(data, "").plain() == trusted.sets.plain()
    except SetsError:
        return False
