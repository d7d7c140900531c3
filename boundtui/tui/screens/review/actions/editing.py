"""Opening the file under review in the user's editor."""

import os
import subprocess
from contextlib import nullcontext

from boundtui.errors import BoundError
from boundtui.tui.common.external import editor_command
from boundtui.tui.common.messages import say, show_error
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.screens.review.panes.diff_pane import DiffPane


def edit_file(pane: DiffPane, file: ReviewFile | None, live: LiveReview) -> None:
    """Hand the terminal to the editor, at the line under the cursor, and judge again when it returns."""
    if live.review is None or file is None:
        say(pane, "Open a file to edit it.")
        return
    basis = live.review.basis
    path = live.repo.root / file.path
    if basis.head and basis.head_name not in ("HEAD", basis.branch):
        say(pane, f"{basis.head_name} is not checked out, so its files are not on disk.")
        return
    if os.path.islink(path) or not os.path.isfile(path):
        say(pane, "There is no plain file of that name on disk.")
        return
    line = pane.diff.order(pane.place)[0] + 1 if pane.place and not pane.diff.is_rendered else 1
    try:
        command = editor_command(path, line)
    except BoundError as error:
        show_error(pane, error)
        return
    with nullcontext() if pane.app.is_headless else pane.app.suspend():
        failure = _run_editor(command)
    if failure:
        say(pane, failure, "warning")
    live.judge_again(stale=not basis.head)


def _run_editor(command: list[str]) -> str:
    """What went wrong, if anything. It must not raise while the editor has the terminal."""
    try:
        code = subprocess.run(command, check=False).returncode
    except OSError as error:
        return f"The editor did not start: {error}."
    return f"The editor ended with exit code {code}." if code else ""
