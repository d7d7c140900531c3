"""`boundtui check`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from boundtui.cli.options import add_judging, request_from
from boundtui.cli.output import exact_result, explain, json_result, result, wants_colour
from boundtui.cli.progress_line import first_reading_progress

if TYPE_CHECKING:
    from boundtui.verdict.review import Review


def configure(parser: ArgumentParser) -> None:
    add_judging(parser)
    parser.add_argument(
        "--format", choices=list(_PRINTERS), default="text", help="put a report on stdout, not just the token"
    )
    parser.epilog = """\
examples:
  [ "$(boundtui check)" = D_BOUND_OK ]
  boundtui check --base origin/main --head agent/fix --format json"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.verdict.judge import judge

    repo = open_repo()
    with first_reading_progress(repo, args.head):
        review = judge(repo, request_from(args))
    from boundtui.verdict.findings import with_findings  # not sooner: git starts before it is imported

    review = with_findings(review)
    print_report = _PRINTERS[args.format]
    print_report(review)
    return 0 if review.passed else 1


def _print_text(review: "Review") -> None:
    from boundtui.reports import text

    explain(text.render(review, colour=wants_colour()))
    result(f"{review.verdict}\n")


def _print_json(review: "Review") -> None:
    from boundtui.reports import json

    json_result(json.render(review))


def _print_markdown(review: "Review") -> None:
    from boundtui.reports import markdown

    result(markdown.render(review))


def _print_sarif(review: "Review") -> None:
    from boundtui.reports import sarif

    json_result(sarif.render(review))


def _print_github(review: "Review") -> None:
    from boundtui.reports import github

    if summary_file := os.environ.get("GITHUB_STEP_SUMMARY"):
        github.append_summary(review, Path(summary_file))
    exact_result(github.render(review))


# Each imports its own report, so that no format pays for another's imports.
_PRINTERS = {
    "text": _print_text,
    "json": _print_json,
    "markdown": _print_markdown,
    "sarif": _print_sarif,
    "github": _print_github,
}
