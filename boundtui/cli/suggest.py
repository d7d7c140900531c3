"""`boundtui suggest`."""

import json
import time
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.declare_options import goal_text
from boundtui.cli.output import explain, json_result, result, wants_colour
from boundtui.errors import BoundError
from boundtui.text import visible

if TYPE_CHECKING:
    from boundtui.codegraph.suggest import SuggestedFile

_CLEAR_LINE = "\r\x1b[K"


class _ProgressLine:
    """On stderr, once the work has taken a while. A terminal gets one changing line; a log, one now and then."""

    def __init__(self) -> None:
        self._in_place = wants_colour()
        self._pause = 0.2 if self._in_place else 3.0
        self._next_time = time.monotonic() + (0.5 if self._in_place else self._pause)
        self._is_drawn = False

    def show(self, step: str, done: int, total: int) -> None:
        if time.monotonic() < self._next_time:
            return
        self._next_time = time.monotonic() + self._pause
        words = f"{step}: {done:,} of {total:,}" if total else step
        explain(f"{_CLEAR_LINE}{words} (Ctrl-C cancels)" if self._in_place else f"{words}\n")
        self._is_drawn = self._in_place

    def clear(self) -> None:
        if self._is_drawn:
            explain(_CLEAR_LINE)


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--goal", required=True, metavar="TEXT", help="a ticket or a traceback; - reads it from stdin")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.epilog = """\
It prints eight files, likeliest first, and changes nothing in the repository.
Tests, secrets and frozen files are left out.

examples:
  boundtui suggest --goal "Apply the coupon once"
  pytest -x 2>&1 | boundtui suggest --goal - --format json"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.session.goal_files import files_for_goal

    repo = open_repo()
    goal = goal_text(args.goal)
    if not goal.strip():
        raise BoundError("The goal is empty.", "Give --goal the ticket's text, or - to read it from stdin.")
    progress = _ProgressLine()
    try:
        files = files_for_goal(repo, goal, progress.show)
    finally:
        progress.clear()
    if args.format == "json":
        rows = [{"path": file.path, "reason": file.reason} for file in files]
        json_result(json.dumps({"version": 1, "files": rows}, indent=2) + "\n")
    elif files:
        result(_as_text(files))
    else:
        explain("There is no source file that could be made writable.\n")
    return 0


def _as_text(files: "list[SuggestedFile]") -> str:
    width = min(50, max(len(visible(file.path)) for file in files))
    return "".join(f"{visible(file.path):<{width}}  {visible(file.reason)}\n" for file in files)
