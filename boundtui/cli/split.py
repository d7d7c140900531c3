"""`boundtui split`."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING, Any

from boundtui.cli.options import add_range, request_from
from boundtui.cli.output import explain, has_terminal, result
from boundtui.errors import BoundError
from boundtui.text import count, some, visible

if TYPE_CHECKING:
    from boundtui.repo.git import Repo
    from boundtui.split.change import FinishedChange
    from boundtui.split.plan import SplitPlan
    from boundtui.split.stack import StackedBranch
    from boundtui.split.ticket import OversizedTicket


def configure(parser: ArgumentParser) -> None:
    add_range(parser)
    parser.add_argument("--max", type=_positive, metavar="N", help="at most N files in a part; default: the cap")
    parser.add_argument("--yes", action="store_true", help="no screen: write the sets files, or make the branches")
    parser.add_argument("--verify", action="store_true", help="with --base and --yes: run the checks on each branch")
    parser.add_argument("--format", choices=("text", "json"), help="no screen: print the proposal")
    parser.epilog = """\
With no --base, splits the ticket's write set into review/sessions/TICKET-N.json.
With --base, splits a finished change into stacked branches, and leaves the checkout alone.

examples:
  boundtui split
  boundtui split --max 5 --format json
  boundtui split --base origin/main --head agent/big --yes"""


def _positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) > 0):
        raise ArgumentTypeError("it must be a whole number, 1 or more")
    return int(text)


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.split.ticket import OversizedTicket

    if args.verify and not (args.yes and (args.base or args.head)):
        raise BoundError("--verify runs the checks on the branches of a split.", "Give it with --base REV and --yes.")
    repo = open_repo()
    if not args.yes and args.format is None and has_terminal():
        from boundtui.tui.screens.split.launch import open_split

        return open_split(repo, lambda: _job(repo, args))
    job = _job(repo, args)
    return _ticket(job, args) if isinstance(job, OversizedTicket) else _change(job, args)


def _job(repo: "Repo", args: Namespace) -> "OversizedTicket | FinishedChange":
    if args.base is not None or args.head is not None:
        from boundtui.split.change import finished_change

        return finished_change(repo, request_from(args), args.max)
    from boundtui.repo.changes.snapshot import list_files
    from boundtui.sets.file import load_sets
    from boundtui.sets.location import sets_file_on_disk
    from boundtui.split.ticket import OversizedTicket

    place = sets_file_on_disk(repo.root, args.sets)
    if not place.file.exists():
        raise BoundError(
            f"There is no {place}, so there is no ticket to split.",
            "Pick a write set in `boundtui declare`, or give --base REV to split a finished change.",
        )
    sets = load_sets(place.file)
    return OversizedTicket(repo, sets, list_files(repo)[0], place.repo_path, args.max)


def _ticket(ticket: "OversizedTicket", args: Namespace) -> int:
    from boundtui.split.ticket import TestsNotFrozen

    try:
        plan = ticket.propose()
    except TestsNotFrozen as no:
        explain(f"{visible(no.message)}\nNothing was written. Next: {no.remedy}\n")
        verdict = "B_FREEZE_TESTS"
        result(f"{json.dumps({'version': 1, 'verdict': verdict, 'parts': []}) if args.format == 'json' else verdict}\n")
        return 1
    more: list[dict[str, Any]] = [{} for _ in plan.parts]
    if len(plan.parts) == 1:
        closing = ["The write set fits the cap, so there is nothing to split."]
    elif args.yes:
        files = ticket.part_files(plan)
        ticket.save(files)
        more = [{"sets": file.path} for file in files]
        closing = [f"Wrote {some([file.path for file in files], 6)}.", *ticket.advice(files)]
    else:
        closing = [f"Nothing was written. With --yes: {count(len(plan.parts), 'sets file')} in review/sessions/."]
    return _report(plan, ticket.name, more, closing, args)


def _change(change: "FinishedChange", args: Namespace) -> int:
    if args.verify and not change.has_checks:
        raise BoundError("The sets declare no checks, so there is nothing to verify.", "Leave --verify out.")
    plan = change.propose()
    if not args.yes:
        closing = [f"Nothing was made. With --yes: {count(len(plan.parts), 'stacked branch', 'stacked branches')}."]
        closing += ["Add --verify to run the declared checks on each."] * change.has_checks
        return _report(plan, change.name, [{} for _ in plan.parts], closing, args)
    made = change.make_branches(plan)
    more: list[dict[str, Any]] = [{"branch": one.branch, "commit": one.commit} for one in made]
    closing = ["Made these branches, each on the one before. The last has the original's tree."]
    closing += [f"  {one.branch}" for one in made]
    if args.verify:
        explain("".join(f"{visible(line)}\n" for line in closing))
        closing = _verify(change, made, more)
    elif change.has_checks:
        closing.append(
            f"To run the checks on one: boundtui verify --base {change.review.basis.base[:12]} --head BRANCH"
        )
    _report(plan, change.name, more, closing, args)
    return int(args.verify and not all(part["green"] for part in more))


def _verify(change: "FinishedChange", made: "list[StackedBranch]", more: list[dict[str, Any]]) -> list[str]:
    from boundtui.cli.progress import progress
    from boundtui.verify.stacks import describe_result, is_green, verify_each

    for part in more:
        part.update(green=False, checks="Cancelled before it ran.")
    with progress() as shown:
        shown.say("Running each branch's code, in workspaces outside the checkout. Ctrl-C cancels.")
        for part, verified in zip(more, verify_each(map(change.review_up_to, made), shown.watcher), strict=False):
            part.update(green=is_green(verified), checks=describe_result(verified))
    return [f"{'green' if part['green'] else 'NOT GREEN':<10}{part['branch']}: {part['checks']}" for part in more]


def _report(plan: "SplitPlan", name: str, more: list[dict[str, Any]], closing: list[str], args: Namespace) -> int:
    from boundtui.reports.split import as_json, as_text, cautions

    result(json.dumps(as_json(plan, more), indent=2) + "\n" if args.format == "json" else as_text(plan, name))
    explain("".join(f"{visible(line)}\n" for line in ["", *cautions(plan), *closing]))
    return 0
