"""A new branch that holds a change without its leaks. The checkout is left alone, and no commit is rewritten."""

import re
from collections.abc import Sequence

from boundtui.errors import BoundError
from boundtui.repo.attributes.rules import conversions_under
from boundtui.repo.commits import Commit, with_author_of
from boundtui.repo.worktree.editing import file_folder_clashes
from boundtui.repo.writing import commit_tree, create_branches, free_branch_name
from boundtui.session.commits import commits_of, commits_of_work
from boundtui.text import count, some, visible
from boundtui.verdict.review import Change, Review
from boundtui.verdict.trees import tree_with

_MOST_NAMED = 100  # files that were left out


def in_bounds_changes(review: Review) -> list[Change]:
    """The changes that go on the branch. A rename is kept or left out whole: half of one would lose a file."""
    left_out = {change.path for change in review.changes if change.is_unsigned_leak}
    while True:
        kept = [change for change in review.changes if _can_keep(change, left_out)]
        clashes = _clashes(review, kept)
        if not clashes:
            return kept
        left_out.update(clashes)


def _can_keep(change: Change, left_out: set[str]) -> bool:
    return not change.withheld and left_out.isdisjoint((change.path, change.old_path, change.new_path))


def _clashes(review: Review, kept: Sequence[Change]) -> set[str]:
    """The new files for which git would drop a file that must stay, as it would `a` for `a/k`."""
    kept_paths = {change.path for change in kept}
    staying = [change.path for change in review.changes if change.difference.before and change.path not in kept_paths]
    added = [change.path for change in kept if change.difference.after]
    return set(file_folder_clashes(added, staying))


def in_bounds_branch(review: Review) -> str:
    """Make a branch from the start, with one commit that holds only the in-bounds changes. Returns its name.

    The commit has the author and the messages of the change's own commits, and names what it leaves out.
    """
    kept = in_bounds_changes(review)
    if not review.trusted or not kept:
        raise BoundError("No change is inside a write set.", "There is nothing to put on a branch.")
    _require_no_filter(review, kept)

    source = review.basis.head_name or review.basis.branch or "HEAD"
    commits = commits_of_work(review, commits_of(review))
    message = _message(commits) if commits else f"Keep the in-bounds part of {visible(review.ticket or source)}"
    trailers = _other_authors(commits, message) + _left_out(review, kept)
    tree = tree_with(review, kept, review.repo, earlier_edits=False)
    writer = with_author_of(review.repo, commits[0]) if commits else review.repo
    commit = commit_tree(writer, tree, [review.basis.base], _with_trailers(message, trailers))

    name = free_branch_name(review.repo, "in-bounds/" + re.sub(r"[^\w-]", "-", source))
    create_branches(review.repo, {name: commit})
    return name


def _message(commits: Sequence[Commit]) -> str:
    """Every message, oldest first, as in a squash."""
    return "\n\n".join(commit.message.strip() for commit in commits)


def _other_authors(commits: Sequence[Commit], message: str) -> list[str]:
    authors = dict.fromkeys(f"{commit.author} <{commit.email}>" for commit in commits)
    return [f"Co-authored-by: {author}" for author in list(authors)[1:] if author not in message]


def _left_out(review: Review, kept: Sequence[Change]) -> list[str]:
    kept_paths = {change.path for change in kept}
    names = [visible(change.path) for change in review.changes if change.path not in kept_paths]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED:] = [count(len(names) - _MOST_NAMED, "more file")]
    return [f"Left-out: {name}" for name in names]


def _with_trailers(message: str, trailers: Sequence[str]) -> str:
    """They join any that the message ends with, since git reads trailers from the last paragraph alone."""
    _, has_body, last_paragraph = message.rpartition("\n\n")
    ends_with_trailers = has_body and all(re.match(r"[\w-]+: ", line) for line in last_paragraph.split("\n"))
    gap = [] if ends_with_trailers or not trailers else [""]
    return "\n".join([message, *gap, *trailers]) + "\n"


def _require_no_filter(review: Review, changes: Sequence[Change]) -> None:
    """A file that is only on disk has to become a blob, which is not possible if git would filter it."""
    on_disk = [change.path for change in changes if change.difference.where == "file" and change.difference.after]
    conversions = conversions_under(review.contents.repo, review.basis.start.rules, on_disk)
    filtered = [path for path in on_disk if conversions[path].filter]
    if filtered:
        raise BoundError(
            f"Git stores {some(filtered)} through a filter, which boundtui never runs.",
            "Commit the change, then review it with --head.",
        )
