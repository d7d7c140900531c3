"""`boundtui check`."""

import importlib
import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from boundtui.cli.options import add_judging, request_from
from boundtui.cli.output import explain, result, wants_colour

FORMATS = ("text", "json", "markdown", "sarif", "github")


def configure(parser: ArgumentParser) -> None:
    add_judging(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="put a report on stdout, not just the token")
    parser.epilog = """\
examples:
  [ "$(boundtui check)" = D_BOUND_OK ]
  boundtui check --base origin/main --head agent/fix --format json"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.verdict.findings import with_findings
    from boundtui.verdict.judge import judge

    review = with_findings(judge(open_repo(), request_from(args)))
    report = importlib.import_module(f"boundtui.reports.{args.format}")
    if args.format == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        report.append_summary(review, Path(summary))
    if args.format == "text":
        explain(report.render(review, colour=wants_colour()))
        result(f"{review.verdict}\n")
    else:
        result(report.render(review))
    return 0 if review.ok else 1
