"""`boundtui demo`."""

import os
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from boundtui.cli.output import explain_lines, has_terminal, result

if TYPE_CHECKING:
    from boundtui.repo.git import Repo

_NO_SIGN_OFF = "The demo's second story, a sign-off, needs OpenSSH's ssh-keygen (on Debian and Ubuntu, openssh-client)."


def configure(parser: ArgumentParser) -> None:
    parser.epilog = """\
Its repositories, seals and signing key live in a temporary folder, removed when you quit.
V runs the checks, and ctrl+n switches between the cheat and the sign-off."""


def run(args: Namespace) -> int:
    from boundtui.demo import build_cart_story, build_rounding_story, make_lead_key

    with tempfile.TemporaryDirectory(prefix="boundtui-demo-", ignore_cleanup_errors=True) as scratch:
        os.environ["XDG_STATE_HOME"] = os.path.join(scratch, "state")
        os.environ["XDG_CACHE_HOME"] = os.path.join(scratch, "cache")
        os.environ.pop("SSH_AUTH_SOCK", None)  # the demo has its own key, and no business with the user's
        key = make_lead_key(Path(scratch))
        cheat = build_cart_story(Path(scratch, "shop"), key)
        signed_off = build_rounding_story(Path(scratch, "next", "shop"), key) if key else None
        if has_terminal():
            _open(cheat, signed_off)
        else:
            _print(cheat, signed_off)
    if signed_off is None:
        explain_lines([_NO_SIGN_OFF])
    return 0


def _print(cheat: "Repo", signed_off: "Repo | None") -> None:
    from boundtui.reports.text import render
    from boundtui.verdict.findings import with_findings
    from boundtui.verdict.judge import judge
    from boundtui.verdict.request import Request

    result(render(with_findings(judge(cheat, Request()))))
    if signed_off:
        result("\n--- The next ticket rightly changes a test, and the lead signs that off. ---\n\n")
        result(render(with_findings(judge(signed_off, Request()))))
    result("\nIn a terminal, this opens in the app.\n")


def _open(cheat: "Repo", signed_off: "Repo | None") -> None:
    from boundtui.tui.demo import open_demo
    from boundtui.tui.launch import open_review
    from boundtui.verdict.request import Request
    from boundtui.verify.consent import agree_to_all

    agree_to_all(cheat.root)
    if signed_off:
        agree_to_all(signed_off.root)
        open_demo(cheat, signed_off)
    else:
        open_review(cheat.root, Request())
