"""Stacked branches for a plan, through plumbing: the checkout, the index and HEAD are never touched."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from boundtui.codegraph.files import ProgressCallback, no_progress
from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry, diff_trees
from boundtui.repo.revisions import tree_of
from boundtui.repo.writing import commit_tree, create_branches, free_branch_name, write_tree
from boundtui.split.naming import slug
from boundtui.split.plan import SplitPlan
from boundtui.text import count, some, visible


@dataclass(frozen=True)
class StackedBranch:
    """The branch of one part, with its commit and that commit's parent."""

    branch: str
    commit: str
    parent: str


def branch_names(repo: Repo, name: str, plan: SplitPlan) -> list[str]:
    """A branch name for each part, under a prefix that is not in use, so that an earlier split is never moved."""
    folder = free_branch_name(repo, f"split/{slug(name) or 'change'}")
    digits = len(str(len(plan.parts)))
    return [f"{folder}/{number:0{digits}}-{part.name}" for number, part in enumerate(plan.parts, 1)]


def make_stack(
    repo: Repo,
    plan: SplitPlan,
    *,
    name: str,
    base: str,
    edits: Mapping[str, TreeEntry | None],
    original: str,
    signed_files: Sequence[str] = (),
    progress: ProgressCallback = no_progress,
) -> list[StackedBranch]:
    """Make a commit and a branch for each part. No branch appears until every commit is checked.

    `edits` lead from the commit `base` to the tree `original`. The `signed_files` among them go into the first part,
    so that every branch carries its ticket.
    """
    plan.require_within_cap()
    stack: list[StackedBranch] = []
    parent = base
    tree = tree_of(repo, base)
    for index, branch in enumerate(branch_names(repo, name, plan)):
        progress("Making the commits", index, len(plan.parts))
        paths = list(plan.paths(index))
        if index == 0:
            paths += signed_files
        parent_tree = tree
        tree = write_tree(repo, parent_tree, {path: edits[path] for path in paths}, missing_ok=True)
        # Git silently drops a file that stands where a folder arrives.
        if dropped := sorted(diff_trees(repo, parent_tree, tree).keys() - set(paths)):
            raise BoundError(
                f"No branch was made: part {index + 1} would also remove {some(dropped)}, which is in its way.",
                "Put them in the same part, with a larger --max if need be.",
            )
        commit = commit_tree(repo, tree, [parent], _commit_message(plan, index, name))
        stack.append(StackedBranch(branch, commit, parent))
        parent = commit
    if tree != original:
        differing = some(sorted(diff_trees(repo, tree, original))) or "how its tree is stored"
        raise BoundError(
            f"No branch was made: the last would differ from the original in {differing}.",
            "Commit the change, and split it with --head.",
        )
    progress("Making the branches", 0, 0)
    create_branches(repo, {stacked.branch: stacked.commit for stacked in stack})
    return stack


def _commit_message(plan: SplitPlan, index: int, name: str) -> str:
    part = plan.parts[index]
    title = f"LEAK: {count(len(part.files), 'file')} outside the write set" if part.leak else part.name
    lines = [f"{name} {index + 1}/{len(plan.parts)}: {title}", "", plan.reason(index)]
    for other, link in plan.needs(index).items():
        lines.append(f"Needs part {other + 1}: {link.then} {link.why}.")
    return "".join(f"{visible(line)}\n" for line in lines)
