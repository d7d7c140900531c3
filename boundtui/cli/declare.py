"""`boundtui declare`."""

from argparse import ArgumentParser, Namespace
from functools import cache, partial
from typing import TYPE_CHECKING

from boundtui.cli.declare_options import add_branch_flags, add_ticket_flags, flags_from
from boundtui.cli.options import add_sets
from boundtui.cli.output import explain, explain_lines, require_terminal, result
from boundtui.errors import BoundError
from boundtui.text import some, visible_lines

if TYPE_CHECKING:
    from boundtui.repo.git import Repo
    from boundtui.session.declare import DeclareResult
    from boundtui.session.declare_flags import DeclareFlags
    from boundtui.sets.location import SetsLocation
    from boundtui.sets.model import Sets


def configure(parser: ArgumentParser) -> None:
    add_sets(parser)
    parser.add_argument("--yes", action="store_true", help="no screen: ask questions 1-3, then seal or sign")
    add_ticket_flags(parser)
    add_branch_flags(parser)
    parser.epilog = """\
Flags add to the lists of an existing sets file, and the ticket inherits review/team_sets.json.
With --branch the ticket starts empty, unless --sets names a file.

examples:
  boundtui declare
  boundtui declare --new --ticket CART-142 --goal "Apply the coupon once" --write shop/cart.py --yes
  boundtui declare --write shop/cart.py --read shop/ --frozen tests/ --ticket CART-142 --yes
  boundtui declare --ticket CART-142 --write shop/cart.py --branch agent/cart-142 --yes
  boundtui declare --renew --branch agent/cart-142"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.repo.revisions import require_head
    from boundtui.session.declare_flags import BranchFlags

    repo = open_repo()
    require_head(repo)
    flags = flags_from(args)
    if args.renew or args.branch is not None:
        from boundtui.cli.declare_branch import declare_branch, renew_ticket

        return renew_ticket(repo, args, flags) if args.renew else declare_branch(repo, args, flags)
    if args.base is not None or (args.yes and args.key is not None):
        raise BoundError("--base and --key are for a signed ticket.", "Add --branch NAME, or leave them out to seal.")
    if args.yes:
        return _declare_without_screen(repo, args.sets, flags)
    require_terminal("`boundtui declare --yes` and `boundtui check` work without one.")
    from boundtui.tui.launch import open_declare

    return open_declare(repo, args.sets, flags, BranchFlags(key=args.key))


def _declare_without_screen(repo: "Repo", given: str | None, flags: "DeclareFlags") -> int:
    from boundtui.reports.declare import explain_answers, kept_lines, warning_lines
    from boundtui.reports.declare_advice import next_action_in_flags
    from boundtui.session.declare import saved_sets
    from boundtui.session.declare_flags import empty_ticket
    from boundtui.session.repo_files import load_repo_files
    from boundtui.session.write_set_warnings import WriteSetAdviser
    from boundtui.sets.location import sets_file_on_disk
    from boundtui.sets.team import team_sets_on_disk

    location = sets_file_on_disk(repo.root, given)
    team = team_sets_on_disk(repo.root)
    saved = saved_sets(location, team)
    files = cache(partial(load_repo_files, repo, location, team))
    sets = flags.added_to(saved or empty_ticket(team), files)
    if not sets.write and (saved is None or flags.new):
        problem = f"There is no {location}, and no --write was given."
        if saved or flags.write:
            problem = "The ticket has no write set."
        remedy = "give --write." if team or saved else "give --write, and --frozen or --suggest."
        explain_lines([problem, f"Next: {remedy}"])
        result("A_DECLARE_SETS\n")
        return 1

    declared = _declare_with_progress(repo, sets, location)
    explain_lines(explain_answers(sets, declared.answers, declared.survey))
    if declared.answers.verdict:
        saved_in = str(location) if saved == sets else None
        action = next_action_in_flags(sets, declared.answers, declared.survey, files().names, saved_in=saved_in)
        explain_lines([f"Nothing was written. Next: {action}"])
        explain_lines(kept_lines(saved, sets, flags))
        result(f"{declared.answers.verdict}\n")
        return 1
    _explain_seal(declared, location)
    warnings = WriteSetAdviser(files()).warnings(sets, declared.survey.writable)
    explain_lines(warning_lines(warnings.for_seal_in(repo.root)))
    explain_lines(kept_lines(saved, sets, flags))
    result("SEALED\n")
    return 0


def _declare_with_progress(repo: "Repo", sets: "Sets", location: "SetsLocation") -> "DeclareResult":
    from boundtui.cli.progress_line import ticking
    from boundtui.session.declare import STEPS, declare

    begun = [STEPS[0]]
    with ticking(lambda: begun[-1]):
        return declare(repo, sets, location, begun.append)


def _explain_seal(declared: "DeclareResult", location: "SetsLocation") -> None:
    writable = [*declared.survey.writable, *declared.survey.planned]
    lines = [f"Writable: {some(writable, 12) or 'nothing'}."]
    lines += declared.remarks()
    lines.append(f"Sealed with {location}. Give the agent `boundtui brief`; afterwards, run `boundtui`.")
    explain_lines(lines)
    explain(f"{visible_lines(declared.advice)}\n")
