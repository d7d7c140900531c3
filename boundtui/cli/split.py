"""`boundtui split`."""

import json
import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, Any, NamedTuple

from boundtui.cli.declare_options import add_ticket_flags, flags_from
from boundtui.cli.options import add_range, positive, request_from
from boundtui.cli.output import explain_lines, has_terminal, json_result, result
from boundtui.errors import BoundError
from boundtui.text import count, some

if TYPE_CHECKING:
    from boundtui.repo.git import Repo
    from boundtui.session.declare_flags import DeclareFlags
    from boundtui.split.change import FinishedChange
    from boundtui.split.plan import SplitPlan
    from boundtui.split.stack import StackedBranch
    from boundtui.split.ticket import OversizedTicket


class _CheckedBranch(NamedTuple):
    """How the checks went on one branch of a split."""

    branch: str
    green: bool
    summary: str

    def line(self) -> str:
        status = "green" if self.green else "NOT GREEN"
        return f"{status:<10}{self.branch}: {self.summary}"


def configure(parser: ArgumentParser) -> None:
    add_range(parser)
    parser.add_argument("--max", type=positive, metavar="N", help="at most N files in a part; default: the cap")
    parser.add_argument("--yes", action="store_true", help="no screen: write the sets files, or make the branches")
    parser.add_argument("--verify", action="store_true", help="with --base and --yes: run the checks on each branch")
    parser.add_argument("--branch", metavar="NAME", help="sign a ticket's parts onto the branches NAME-1, NAME-2...")
    parser.add_argument("--key", metavar="FILE", help="with --branch: the SSH key to sign with")
    parser.add_argument("--format", choices=("text", "json"), help="no screen: print the proposal")
    add_ticket_flags(parser)
    parser.epilog = """\
With no --base, splits the ticket's write set into review/sessions/TICKET-N.json, or with --branch into signed tickets.
The flags of `declare` edit that ticket first, and no file has to hold it.
With --base, splits a finished change into stacked branches, and leaves the checkout alone.

examples:
  boundtui split
  boundtui split --max 5 --format json
  boundtui split --branch agent/cart-150 --yes
  boundtui split --ticket CART-150 --goal "Bill once" --write shop/ billing/ --branch agent/cart-150 --yes
  boundtui split --base origin/main --head agent/big --yes"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.session.declare_flags import DeclareFlags

    if args.verify and not (args.yes and (args.base or args.head)):
        raise BoundError("--verify runs the checks on the branches of a split.", "Give it with --base REV and --yes.")
    is_finished_change = args.base is not None or args.head is not None
    if is_finished_change and (args.branch is not None or args.key is not None):
        raise BoundError(
            "Only a ticket's parts can be signed, not a finished change's.", "Leave out --branch and --key."
        )
    if args.yes and args.key is not None and args.branch is None:
        raise BoundError("--key is for signed tickets.", "Add --branch NAME, or leave it out to write sets files.")
    flags = flags_from(args)
    if is_finished_change and flags != DeclareFlags():
        raise BoundError(
            "A finished change keeps the sets that were declared for it.",
            "Leave out the flags that edit a ticket; or, to split a ticket, --base and --head.",
        )
    repo = open_repo()
    if has_terminal() and not args.yes and args.format is None:
        from boundtui.tui.launch import open_split

        if is_finished_change:
            return open_split(repo, lambda: _load_change(repo, args))
        return open_split(repo, lambda: _load_ticket(repo, args, flags)[0])
    if is_finished_change:
        return _split_change(_load_change(repo, args), args)
    ticket, warnings = _load_ticket(repo, args, flags)
    code = _split_ticket(ticket, args)
    explain_lines(warnings)
    return code


def _load_change(repo: "Repo", args: Namespace) -> "FinishedChange":
    from boundtui.split.change import finished_change

    return finished_change(repo, request_from(args), args.max)


def _load_ticket(repo: "Repo", args: Namespace, flags: "DeclareFlags") -> "tuple[OversizedTicket, list[str]]":
    """The ticket with the flags applied, and any warning of what it kept from the last one."""
    from boundtui.repo.changes.snapshot import list_files
    from boundtui.reports.declare import kept_lines
    from boundtui.session.declare import saved_sets
    from boundtui.session.declare_flags import BranchFlags, empty_ticket
    from boundtui.session.repo_files import load_repo_files
    from boundtui.sets.bounds import DEFAULT_SETS_FILE
    from boundtui.sets.location import SetsLocation, sets_file_on_disk
    from boundtui.sets.team import team_sets_on_disk
    from boundtui.split.ticket import OversizedTicket
    from boundtui.verdict.checked_out_ticket import checked_out_ticket

    location = SetsLocation.inside(repo.root, DEFAULT_SETS_FILE)
    team = team_sets_on_disk(repo.root)
    saved = None
    sets_path = None
    base = None
    if args.sets is None and not flags.write and (signed := checked_out_ticket(repo)):
        saved = signed.trusted.own
        # Declared on HEAD, each part would carry the whole ticket too.
        base = signed.trusted.signed.declared_on if signed.trusted.signed else None
    elif args.sets is not None or args.branch is None or not flags.write:  # else it starts empty, as in `declare`
        location = sets_file_on_disk(repo.root, args.sets)
        saved = saved_sets(location, team)
        sets_path = location.repo_path
    if saved is None and not (flags.write or flags.suggest_write):
        raise BoundError(
            f"There is no {location}, so there is no ticket to split.",
            "Give --write, pick a write set in `boundtui declare`, or give --base REV to split a finished change.",
        )
    sets = flags.added_to(saved or empty_ticket(team), cache(partial(load_repo_files, repo, location, team)))
    signing = BranchFlags(args.branch, base, args.key)
    ticket = OversizedTicket(repo, sets, list_files(repo)[0], sets_path, args.max, signing)
    return ticket, kept_lines(saved, sets, flags)


def _split_ticket(ticket: "OversizedTicket", args: Namespace) -> int:
    from boundtui.reports.declare_advice import flags_to_freeze_tests
    from boundtui.sets.editing import sorted_names
    from boundtui.split.ticket import TestsNotFrozen

    try:
        plan = ticket.propose()
    except TestsNotFrozen as refusal:
        action = flags_to_freeze_tests(ticket.sets, ticket.survey, sorted_names(ticket.paths))
        explain_lines([refusal.message, f"Nothing was written. Next: {action}"])
        if args.format == "json":
            json_result(json.dumps({"version": 1, "verdict": "B_FREEZE_TESTS", "parts": []}) + "\n")
        else:
            result("B_FREEZE_TESTS\n")
        return 1

    part_keys: list[dict[str, Any]] = []
    if len(plan.parts) == 1:
        closing = ["The write set fits the cap, so there is nothing to split."]
        if args.yes:
            closing.append("Nothing was written or signed. `boundtui declare` takes the ticket whole.")
    elif args.branch is not None:
        closing, part_keys = _sign_parts(ticket, plan, args)
    elif args.yes:
        files = ticket.part_files(plan)
        ticket.save(files)
        part_keys = [{"sets": file.path} for file in files]
        closing = [f"Wrote {some([file.path for file in files], 6)}.", *ticket.advice(files)]
    else:
        closing = [f"Nothing was written. With --yes: {count(len(plan.parts), 'sets file')} in review/sessions/."]
    _print_plan(plan, ticket.name, args.format, closing=closing, part_keys=part_keys)
    return 0


def _sign_parts(
    ticket: "OversizedTicket", plan: "SplitPlan", args: Namespace
) -> tuple[list[str], list[dict[str, Any]]]:
    """The closing lines, and what each part gains in the JSON. Without --yes, nothing is signed."""
    from boundtui.reports.declare import warning_lines
    from boundtui.session.signed_ticket import sign_tickets
    from boundtui.split.signed_parts import advice_for_signed, overlaps_of, plan_signed_parts

    plans = plan_signed_parts(ticket, plan, args.branch)
    warnings = warning_lines(overlaps_of(ticket, plans))
    if not args.yes:
        branches = some([part.branch for part in plans], 6)
        offer = f"Nothing was signed. With --yes: {count(len(plans), 'signed ticket')}, on {branches}."
        return [*warnings, offer], []
    signed = sign_tickets(ticket.repo, plans)
    part_keys = [{"branch": made.branch, "commit": made.commit} for made in signed]
    return [*warnings, *advice_for_signed(plan, signed)], part_keys


def _split_change(change: "FinishedChange", args: Namespace) -> int:
    from boundtui.split.publishing import how_to_publish

    if args.verify and not change.has_checks:
        raise BoundError("The sets declare no checks, so there is nothing to verify.", "Leave --verify out.")
    plan = change.propose()
    if not args.yes:
        closing = [f"Nothing was made. With --yes: {count(len(plan.parts), 'stacked branch', 'stacked branches')}."]
        if change.has_checks:
            closing.append("Add --verify to run the declared checks on each.")
        _print_plan(plan, change.name, args.format, closing=closing)
        return 0

    branches = change.make_branches(plan)
    part_keys: list[dict[str, Any]] = [{"branch": made.branch, "commit": made.commit} for made in branches]
    closing = ["Made these branches, each on the one before. The last has the original's tree."]
    closing += [f"  {made.branch}" for made in branches]
    publishing = how_to_publish(change, branches)
    if not args.verify:
        if change.has_checks:
            closing.append(f"To run the checks on one: {_verify_command(change, args.sets)}")
        _print_plan(plan, change.name, args.format, closing=[*closing, *publishing], part_keys=part_keys)
        return 0

    explain_lines(closing)
    checked = _check_branches(change, branches)
    for keys, check in zip(part_keys, checked, strict=True):
        keys.update(green=check.green, checks=check.summary)
    closing = [*publishing, *(check.line() for check in checked)]
    _print_plan(plan, change.name, args.format, closing=closing, part_keys=part_keys)
    return 0 if all(check.green for check in checked) else 1


def _verify_command(change: "FinishedChange", sets: str | None) -> str:
    """It names the base itself: against the merge base, what only a merge would leak could not be seen."""
    basis = change.review.basis
    words = ["boundtui", "verify", "--base", basis.base_name or basis.base[:12]]
    if sets:
        words += ["--sets", sets]
    if team_from := change.review.request.team_from:
        words += ["--team-from", team_from]
    return shlex.join([*words, "--head", "BRANCH"])


def _check_branches(change: "FinishedChange", branches: "Sequence[StackedBranch]") -> list[_CheckedBranch]:
    from boundtui.cli.progress import progress
    from boundtui.verify.stacks import describe_result, is_green, verify_each

    checked = []
    with progress() as printer:
        printer.say("Running each branch's code, in workspaces outside the checkout. Ctrl-C cancels.")
        results = verify_each(map(change.review_up_to, branches), printer.listener)
        for made, verification in zip(branches, results, strict=False):  # the results stop early on Ctrl-C
            checked.append(
                _CheckedBranch(made.branch, green=is_green(verification), summary=describe_result(verification))
            )
    for made in branches[len(checked) :]:
        checked.append(_CheckedBranch(made.branch, green=False, summary="Cancelled before it ran."))
    return checked


def _print_plan(
    plan: "SplitPlan",
    name: str,
    output_format: str | None,
    *,
    closing: Sequence[str],
    part_keys: Sequence[Mapping[str, Any]] = (),
) -> None:
    """The plan goes to stdout and the `closing` lines to stderr. `part_keys` adds to each part in the JSON."""
    from boundtui.reports.split import as_json, as_text, cautions

    if output_format == "json":
        report = as_json(plan, part_keys or [{} for _ in plan.parts])
        json_result(json.dumps(report, indent=2) + "\n")
    else:
        result(as_text(plan, name))
    explain_lines(["", *cautions(plan), *closing])
