"""The sets in force. They never come from the change under review."""

import shlex
from dataclasses import dataclass

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.changes.start import missing_content
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree, TreeEntry, blob_sizes, read_blobs
from boundtui.sets.bounds import DEFAULT_SETS_FILE, SESSIONS_FOLDER, Bounds
from boundtui.sets.file import MOST_BYTES, SetsError, load_sets, parse_sets, too_large, validate_sets
from boundtui.sets.location import ChooseSets, locate_sets_file, ticket_files
from boundtui.verdict.basis import Basis
from boundtui.verdict.request import Request
from boundtui.verdict.review import TrustedSets
from boundtui.verdict.seal import Seal

_DECLARE = "Declare the sets with `boundtui declare` before the agent starts."


@dataclass(frozen=True)
class NoSets:
    why: str
    action: str = _DECLARE


def find_sets(repo: Repo, request: Request, basis: Basis) -> list[TrustedSets] | NoSets:
    place = None if request.sets is None else locate_sets_file(repo.root, request.sets)
    outside = [TrustedSets(load_sets(place.file), str(place))] if place and not place.repo_path else []
    if basis.seal:
        if place and place.repo_path and place.repo_path != basis.seal.sets_path:
            raise BoundError(
                f"The open session was sealed with {basis.seal.sets_path or 'other sets'}, not {place}.",
                "Leave --sets out, judge a range with --base REV, or end the session with `boundtui close`.",
            )
        sealed = sealed_sets(basis.seal)
        return [sealed, *(other for other in outside if other.sets != sealed.sets)]
    if basis.tip is None:
        return NoSets(
            "No session is sealed here, and there is no base to compare with.",
            f"{_DECLARE} To judge finished work, give --base REV.",
        )
    if outside:
        return outside
    path = str(place) if place else DEFAULT_SETS_FILE
    entry = _entry(repo, basis.base, path)
    if entry is None:
        if place is None and (choices := ticket_files(Tree(repo, basis.base).under(SESSIONS_FOLDER))):
            raise ChooseSets(choices)
        return _why_none(repo, basis, basis.tip, path, named=place is not None)
    found = [_committed(repo, basis.base, path, entry)]
    if basis.tip != basis.base and (newer := _entry(repo, basis.tip, path)) and newer != entry:
        at_tip = _committed(repo, basis.tip, path, newer, revisions.tree_of(repo, basis.tip))
        found += [at_tip] if at_tip.sets != found[0].sets else []
    return found


def sealed_sets(seal: Seal) -> TrustedSets:
    source = f"the seal of {seal.sets_path}" if seal.sets_path else "the seal"
    return TrustedSets(validate_sets(seal.sets, "The seal's sets"), source, seal.sets_path)


def _entry(repo: Repo, commit: str, path: str) -> TreeEntry | None:
    return Tree(repo, commit).under(path).get(path)


def _committed(repo: Repo, commit: str, path: str, entry: TreeEntry, tree: str | None = None) -> TrustedSets:
    name = f"{path} at {commit[:7]}"
    if not entry.is_file:
        raise SetsError(name, "a link, not a file", "Commit the sets file itself, or name it with --sets.")
    data = read_blobs(repo, [entry.id], MOST_BYTES).get(entry.id)
    if data is None:
        raise too_large(name) if blob_sizes(repo, [entry.id]) else missing_content(path, commit)
    return TrustedSets(parse_sets(data, name), name, path, tree)


def _why_none(repo: Repo, basis: Basis, tip: str, path: str, *, named: bool) -> NoSets:
    why = f"There is no {path} at the merge base, {basis.base[:7]}."
    if _entry(repo, tip, path):
        return NoSets(
            f"{why} It reached {basis.base_name} only after this change had left it.",
            f"If those sets are meant for this change, rebase it onto {basis.base_name}.",
        )
    head = basis.head or revisions.require_head(repo)
    for place in (path,) if named else (path, SESSIONS_FOLDER):
        if added := revisions.first_commit_adding(repo, basis.base, head, place):
            why = f"The sets first appear inside the range, in commit {added[:12]}, where the model could write them."
            if not all(map(Bounds({}, path).is_sets_file, revisions.paths_touched(repo, basis.base, added))):
                return NoSets(why, f"Commit the sets to {basis.base_name} first, then start the work from there.")
            flag = f" --sets {shlex.quote(path)}" if named else ""
            return NoSets(why, f"If a person made that commit, judge from it: --base {added[:12]}{flag}")
    if (repo.root / path).is_file() and basis.head is None:
        why += " The copy in the worktree is not trusted: the model could write it."
    return NoSets(why)
