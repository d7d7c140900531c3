"""Showing what a command would write, and asking before it does."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from boundtui.cli.output import explain, explain_lines, result

if TYPE_CHECKING:
    from boundtui.installers.plan import InstallPlan
    from boundtui.repo.git import Repo


def show_plan(repo: "Repo | None", plan: "InstallPlan", *, is_git_hook: bool = False) -> None:
    """The diff on stdout, and the notes on stderr. With no repository, paths are shown whole."""
    from boundtui.verdict.seal import seal_file

    result(plan.as_diff(repo.root if repo else Path(os.devnull)))
    notes = list(plan.notes)
    if repo and seal_file(repo.root).exists():
        effect = "a changed git hook is a high finding" if is_git_hook else "it is a leak, unless git ignores it"
        notes.append(
            f"A session is open here, and this is a change like any other: {effect}. To keep it out of the verdict, "
            "leave things as they were at the seal, run `boundtui close`, do this, and declare again."
        )
    explain_lines(f"Note: {note}" for note in notes)


def user_agrees(question: str = "Make this change?") -> bool:
    explain(f"{question} [y/N] ")
    try:
        return input().strip().lower() in ("y", "yes")
    except EOFError:
        return False
