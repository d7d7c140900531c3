"""The sets in force. They never come from the change under review."""

import shlex

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.git import MissingObjects, Repo
from boundtui.repo.objects import Tree, TreeEntry, blob_sizes, read_blobs
from boundtui.sets.bounds import DEFAULT_SETS_FILE, SESSIONS_FOLDER, Bounds
from boundtui.sets.file import MOST_BYTES, SetsError, load_sets, parse_sets, too_large, validate_sets
from boundtui.sets.location import ChooseSets, locate_sets_file, ticket_files
from boundtui.verdict.basis import Basis
from boundtui.verdict.request import Request
from boundtui.verdict.review import NoSets, TrustedSets
from boundtui.verdict.seal import Seal

_DECLARE = "Declare the sets with `boundtui declare` before the agent starts."


def find_sets(repo: Repo, request: Request, basis: Basis) -> list[TrustedSets] | NoSets:
    """The sets that the change must pass: one, or two that differ."""
    named_path = None
    outside = None  # a file outside the repository is trusted as given
    if request.sets is not None:
        location = locate_sets_file(repo.root, request.sets)
        named_path = location.repo_path
        if named_path is None:
            outside = TrustedSets(load_sets(location.file), str(location))
    if basis.seal:
        return _sets_of_session(basis.seal, named_path, outside)
    if basis.tip is None:
        return NoSets(
            "No session is sealed here, and there is no base to compare with.",
            f"{_DECLARE} To judge finished work, give --base REV.",
        )
    if outside:
        return [outside]
    return _sets_of_range(repo, basis, basis.tip, named_path)


def _sets_of_session(seal: Seal, named_path: str | None, outside: TrustedSets | None) -> list[TrustedSets]:
    if named_path and named_path != seal.sets_path:
        raise BoundError(
            f"The open session was sealed with {seal.sets_path or 'other sets'}, not {named_path}.",
            "Leave --sets out, judge a range with --base REV, or end the session with `boundtui close`.",
        )
    sealed = sealed_sets(seal)
    if outside and outside.sets != sealed.sets:
        return [sealed, outside]
    return [sealed]


def _sets_of_range(repo: Repo, basis: Basis, tip: str, named_path: str | None) -> list[TrustedSets] | NoSets:
    """The sets at the merge base, and those at the base's tip if they differ."""
    path = named_path or DEFAULT_SETS_FILE
    entry = _entry(repo, basis.base, path)
    if entry is None:
        if named_path is None and (choices := _open_tickets(repo, basis.base, tip)):
            raise ChooseSets(choices)
        return _why_no_sets(repo, basis, tip, path, named=named_path is not None)
    tip_entry = entry if tip == basis.base else _entry(repo, tip, path)
    if tip_entry is None or (entry.is_file and not tip_entry.is_file):
        return _withdrawn(basis, tip, path)
    at_merge_base = _committed_sets(repo, basis.base, path, entry)
    if tip_entry != entry:
        at_tip = _committed_sets(repo, tip, path, tip_entry, revisions.tree_of(repo, tip))
        if at_tip.sets != at_merge_base.sets:
            return [at_merge_base, at_tip]
    return [at_merge_base]


def _open_tickets(repo: Repo, merge_base: str, tip: str) -> list[str]:
    """The tickets at the merge base that the base's tip still has."""
    at_tip = Tree(repo, tip).under(SESSIONS_FOLDER)
    return [path for path in ticket_files(Tree(repo, merge_base).under(SESSIONS_FOLDER)) if path in at_tip]


def _withdrawn(basis: Basis, tip: str, path: str) -> NoSets:
    """The agent chooses where it forks, so sets that the base has since dropped must stop counting."""
    base = basis.base_name
    return NoSets(
        f"{path} is at the merge base, but {base} ({tip[:7]}) has since deleted it, moved it or made it a link.",
        f"If the ticket is still open, commit its sets to {base} again. If they moved, rebase and give --sets.",
    )


def sealed_sets(seal: Seal) -> TrustedSets:
    """The sets that a seal holds."""
    source = f"the seal of {seal.sets_path}" if seal.sets_path else "the seal"
    return TrustedSets(validate_sets(seal.sets, "The seal's sets"), source, seal.sets_path)


def _entry(repo: Repo, commit: str, path: str) -> TreeEntry | None:
    return Tree(repo, commit).under(path).get(path)


def _committed_sets(repo: Repo, commit: str, path: str, entry: TreeEntry, tree: str | None = None) -> TrustedSets:
    name = f"{path} at {commit[:7]}"
    if not entry.is_file:
        raise SetsError(name, "a link, not a file", "Commit the sets file itself, or name it with --sets.")
    data = read_blobs(repo, [entry.id], MOST_BYTES).get(entry.id)
    if data is not None:
        return TrustedSets(parse_sets(data, name), name, path, tree)
    if blob_sizes(repo, [entry.id]):
        raise too_large(name)
    raise MissingObjects(repo, f"the content of {name}")


def _why_no_sets(repo: Repo, basis: Basis, tip: str, path: str, *, named: bool) -> NoSets:
    why = f"There is no {path} at the merge base, {basis.base[:7]}."
    if _entry(repo, tip, path):
        return NoSets(
            f"{why} It reached {basis.base_name} only after this change had left it.",
            f"If those sets are meant for this change, rebase it onto {basis.base_name}.",
        )
    head = basis.head or revisions.require_head(repo)
    added_in = revisions.first_commit_adding(repo, basis.base, head, path)
    if not added_in and not named:
        added_in = revisions.first_commit_adding(repo, basis.base, head, SESSIONS_FOLDER)
    if added_in:
        return _added_inside_range(repo, basis, added_in, path, named=named)
    if (repo.root / path).is_file() and basis.head is None:
        why += " The copy in the worktree is not trusted: the model could write it."
    return NoSets(why, _DECLARE)


def _added_inside_range(repo: Repo, basis: Basis, commit: str, path: str, *, named: bool) -> NoSets:
    """That commit is offered as a base only if nothing but sets files changed up to it."""
    why = f"The sets first appear inside the range, in commit {commit[:12]}, where the model could write them."
    bounds = Bounds({}, path)
    if not all(map(bounds.is_sets_file, revisions.paths_touched(repo, basis.base, commit))):
        return NoSets(why, f"Commit the sets to {basis.base_name} first, then start the work from there.")
    flag = f" --sets {shlex.quote(path)}" if named else ""
    return NoSets(why, f"If a person made that commit, judge from it: --base {commit[:12]}{flag}")
