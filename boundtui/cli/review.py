"""`boundtui review`, and `boundtui` alone."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.options import add_judging, positive, request_from
from boundtui.cli.output import explain_lines, has_terminal, json_result, require_terminal
from boundtui.errors import BoundError

if TYPE_CHECKING:
    from boundtui.repo.git import Repo

_WITHOUT_A_TERMINAL = "Add --format json to list the verdicts without one."


def configure(parser: ArgumentParser) -> None:
    add_judging(parser)
    parser.add_argument("--branches", metavar="PATTERN", help="triage every matching branch, with none checked out")
    parser.add_argument("--pr", metavar="N", type=positive, help="fetch GitHub's pull request N, and review it")
    parser.add_argument("--prs", action="store_const", const=True, help="fetch and triage the open pull requests")
    parser.add_argument("--format", choices=["json"], help="print the queue, and open no screen")
    parser.epilog = """\
examples:
  boundtui review --base origin/main --head agent/fix
  boundtui review --branches 'agent/*'
  boundtui review --branches 'agent/*' --format json
  boundtui review --pr 412
  boundtui review --prs"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo, worktree_root

    given = [f"--{flag}" for flag in ("branches", "pr", "prs", "head") if getattr(args, flag) is not None]
    if len(given) > 1:
        raise BoundError(f"{given[0]} and {given[1]} both say what to review.", "Give one of them.")
    if args.format and given in ([], ["--head"]):
        raise BoundError(
            "--format prints a queue.", "Add --branches or --prs; for one change, run `boundtui check --format json`."
        )
    if args.branches is not None:
        return _review_branches(open_repo(), args)
    if args.pr or args.prs:
        return _review_pulls(open_repo(), args)
    root = worktree_root()
    require_terminal()
    from boundtui.tui.launch import open_review

    return open_review(root, request_from(args), bare=args.bare)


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
    json_result(render(judge_rows(repo, branches, lambda _: request)))
    return 0


def _review_pulls(repo: "Repo", args: Namespace) -> int:
    """They are fetched before the screen opens, so that git or ssh can still ask for a password."""
    from boundtui.github.client import GitHub
    from boundtui.github.pulls import fetch_open_pulls, fetch_pull, json_fields

    request = request_from(args)
    if not args.format:
        require_terminal(_WITHOUT_A_TERMINAL)
        explain_lines(["Fetching from GitHub…"])
    github = GitHub(repo.root)
    if args.pr:
        pulls = [fetch_pull(repo, github, args.pr, may_prompt=has_terminal())]
    else:
        pulls = fetch_open_pulls(repo, github, may_prompt=has_terminal())
    if args.format:
        from boundtui.reports.queue import render
        from boundtui.session.queue.rows import judge_rows

        json_result(render(judge_rows(repo, pulls, lambda pull: pull.request(request)), json_fields))
        return 0
    if not pulls:
        explain_lines(["No pull request is open."])
        return 0
    from boundtui.tui.launch import open_pulls

    return open_pulls(repo, request, github, pulls, as_queue=not args.pr)
