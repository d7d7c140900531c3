"""`boundtui review`, and `boundtui` alone."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.options import add_judging, request_from
from boundtui.cli.output import json_result, require_terminal
from boundtui.errors import BoundError

if TYPE_CHECKING:
    from boundtui.repo.git import Repo

_WITHOUT_A_TERMINAL = "Add --format json to list the verdicts without one."


def configure(parser: ArgumentParser) -> None:
    add_judging(parser)
    parser.add_argument("--branches", metavar="PATTERN", help="triage every matching branch, with none checked out")
    parser.add_argument("--format", choices=["json"], help="print the queue, and open no screen")
    parser.epilog = """\
examples:
  boundtui review --base origin/main --head agent/fix
  boundtui review --branches 'agent/*'
  boundtui review --branches 'agent/*' --format json"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo

    given = [f"--{flag}" for flag in ("branches", "head") if getattr(args, flag) is not None]
    if len(given) > 1:
        raise BoundError(f"{given[0]} and {given[1]} both say what to review.", "Give one of them.")
    if args.format and given in ([], ["--head"]):
        raise BoundError(
            "--format prints a queue.", "Add --branches PATTERN; for one change, run `boundtui check --format json`."
        )
    repo = open_repo()
    if args.branches is not None:
        return _review_branches(repo, args)
    require_terminal()
    from boundtui.tui.launch import open_review

    return open_review(repo, request_from(args), bare=args.bare)


def _review_branches(repo: "Repo", args: Namespace) -> int:
    request = request_from(args)
    if not args.format:
        require_terminal(_WITHOUT_A_TERMINAL)
        from boundtui.tui.launch import open_queue

        return open_queue(repo, request, args.branches)

    from boundtui.reports.queue import render
    from boundtui.session.queue.branches import matching_branches
    from boundtui.session.queue.rows import judge_rows

    branches = matching_branches(repo, args.branches, request)
    json_result(render(judge_rows(repo, [(branch, request) for branch in branches])))
    return 0
