"""The commands that push a stack and open its pull requests. They are only printed, never run."""

import shlex
from collections.abc import Sequence

from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.split.change import FinishedChange
from boundtui.split.stack import StackedBranch


def how_to_publish(change: FinishedChange, stack: Sequence[StackedBranch]) -> list[str]:
    """Each pull request is based on the branch below it, so that it shows only its own part."""
    remote, base = _target(change.repo, change.review.basis.base_name)
    names = [stacked.branch for stacked in stack]
    commands = [["git", "push", "-u", remote, *names]]
    for below, name in zip([base, *names], names, strict=False):
        commands.append(["gh", "pr", "create", "--base", below, "--head", name, "--fill"])
    lines = ["To push the stack and open its pull requests:", *(f"  {shlex.join(words)}" for words in commands)]
    if change.carries_signed_files and len(stack) > 1:
        lines.append("The first part carries the signed ticket, and spends it: each later one needs its own.")
    return lines


def _target(repo: Repo, base_name: str | None) -> tuple[str, str]:
    """The remote, and the branch there that the stack is to be merged into. For a bare commit, the default branch."""
    refs = {branch.name: branch.ref for branch in revisions.branches(repo)}
    ref = refs.get(base_name or "") or revisions.default_base(repo) or "refs/heads/BASE"
    name = revisions.short_ref(ref)
    if ref.startswith("refs/remotes/"):
        remote, _, branch = name.partition("/")
        return remote, branch
    settings = {setting.key: setting.value for setting in revisions.settings(repo)}
    tracked = settings.get(f"branch.{name}.remote", ".")
    return ("origin" if tracked == "." else tracked), name
