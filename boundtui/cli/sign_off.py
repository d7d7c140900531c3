"""`boundtui sign-off`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from boundtui.cli.options import add_judging, request_from
from boundtui.cli.output import explain_lines, has_terminal, result
from boundtui.cli.plans import user_agrees
from boundtui.errors import BoundError

if TYPE_CHECKING:
    from boundtui.session.sign_off import SignOffPlan
    from boundtui.verdict.review import Review


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="*", metavar="PATH", help="a leak, a file with a high finding, or their folder")
    parser.add_argument("--all", action="store_true", help="every leak, and every file with a high finding")
    parser.add_argument("--reason", metavar="TEXT", required=True, help="why it is right; every report quotes it")
    add_judging(parser)
    parser.add_argument("--key", metavar="FILE", help="the SSH key, if not git's user.signingkey or your signer's key")
    parser.add_argument("--output", metavar="FILE", help="write the sign-off there and change no branch, as for a fork")
    parser.add_argument("--yes", action="store_true", help="sign without asking")
    parser.epilog = """\
With --head it adds one commit to that branch. Without, it writes into the worktree. It never pushes.
Any later change to the diff voids the sign-off.

examples:
  boundtui sign-off tests/test_cart.py --reason "The discount is now 15%"
  boundtui sign-off --all --reason "Agreed in CART-142" --base origin/main --head origin/agent/fix"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.session.sign_off import clean_reason, plan_sign_off, sign_off
    from boundtui.verdict.judge import judge

    if args.all == bool(args.paths):
        raise BoundError("Name the paths to sign off or give --all, not both.", "`boundtui check` lists the leaks.")
    reason = clean_reason(args.reason)
    review = judge(open_repo(), request_from(args))
    paths = None if args.all else [_path_in_repository(review, typed) for typed in args.paths]
    plan = plan_sign_off(review, paths, key=args.key, output=args.output)
    explain_lines(_preview(plan, reason))
    if not args.yes:
        if not has_terminal():
            raise BoundError("Nothing was signed: there is no terminal to ask on.", "To sign this, add --yes.")
        if not user_agrees("Sign it off?"):
            explain_lines(["Nothing was signed."])
            return 1
    explain_lines(sign_off(plan, reason))
    _print_new_verdict(plan)
    return 0


def _path_in_repository(review: "Review", typed: str) -> str:
    """From the working directory; or from the repository's root, as reports print it, if only that is changed."""
    root = review.repo.root
    if not typed:
        raise BoundError("One of the paths is empty.", "Name a changed file, or give --all.")
    here = Path(os.path.relpath(os.path.abspath(typed), root)).as_posix()
    changed = {change.path for change in review.changes}
    return typed if here not in changed and typed in changed else here


def _preview(plan: "SignOffPlan", reason: str) -> list[str]:
    from boundtui.session.sign_off import in_brief
    from boundtui.verify.stored_roles import stored_roles

    roles = stored_roles(plan.review)
    lines = [f"{plan.title}: {plan.review.basis.describe()}", *plan.about_earlier(), ""]
    for change in plan.changes_to_read:
        lines.append(f"  {change.status:<8}  {change.path}  {in_brief(change)}")
        if leak := roles.get(change.path):
            lines.append(f"      {leak.describe()}")
        for finding in plan.findings_on(change):
            lines.append(f"      {finding.severity:<6}  line {finding.line}: {finding.message} [{finding.rule}]")
    lines += ["", f"  Reason  {reason}", f"  Key     {plan.key}", ""]
    return [*lines, plan.place.describe(), *plan.warnings()]


def _print_new_verdict(plan: "SignOffPlan") -> None:
    """A file from --output is on no branch yet, so it changes no verdict."""
    from boundtui.session.sign_off_places import InFile
    from boundtui.verdict.judge import judge

    if isinstance(plan.place, InFile):
        return
    review = judge(plan.review.repo, plan.request_afterwards)
    explain_lines([f"{review.verdict}  {review.summary}"])
    result(f"{review.verdict}\n")
