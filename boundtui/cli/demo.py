"""`boundtui demo`."""

import os
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from boundtui.cli.output import has_terminal, result


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "The repository and its seal live in a temporary folder, removed when you quit.\nV runs its checks."


def run(args: Namespace) -> int:
    from boundtui.demo import build_cart_story
    from boundtui.reports.text import render
    from boundtui.verdict.findings import with_findings
    from boundtui.verdict.judge import judge
    from boundtui.verdict.request import Request

    with tempfile.TemporaryDirectory(prefix="boundtui-demo-", ignore_cleanup_errors=True) as scratch:
        os.environ["XDG_STATE_HOME"] = os.path.join(scratch, "state")
        os.environ["XDG_CACHE_HOME"] = os.path.join(scratch, "cache")
        repo = build_cart_story(Path(scratch, "shop"))
        if not has_terminal():
            review = with_findings(judge(repo, Request()))
            result(render(review) + "\nIn a terminal, this opens in the app.\n")
            return 0
        from boundtui.tui.launch import open_review
        from boundtui.verify.consent import agree_to_all

        agree_to_all(repo.root)
        return open_review(repo, Request())
