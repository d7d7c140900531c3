"""`boundtui suggest`."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.declare_options import goal_text
from boundtui.cli.output import explain, json_result, result
from boundtui.cli.progress_line import ProgressLine
from boundtui.errors import BoundError
from boundtui.text import visible

if TYPE_CHECKING:
    from boundtui.codegraph.suggest import SuggestedFile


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
    progress = ProgressLine()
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
