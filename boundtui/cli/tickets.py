"""`boundtui tickets`."""

import json
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.output import explain_lines, has_terminal, json_result, result
from boundtui.cli.plans import user_agrees
from boundtui.errors import BoundError

if TYPE_CHECKING:
    from boundtui.repo.git import Repo


def configure(parser: ArgumentParser) -> None:
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--format", choices=("text", "json"), help="no screen: print the list")
    action.add_argument("--retire", metavar="NAME", help="take a finished ticket off the list; a sealed one is closed")
    parser.add_argument("--yes", action="store_true", help="with --retire: do not ask")
    parser.epilog = """\
It looks at the seal of every worktree, at the committed sets files, and at every local and remote branch.

examples:
  boundtui tickets
  boundtui tickets --format json
  boundtui tickets --retire CART-142"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.repo.revisions import require_head

    if args.yes and args.retire is None:
        raise BoundError("--yes is for retiring a ticket.", "Add --retire NAME, or leave it out.")
    repo = open_repo()
    require_head(repo)
    if args.retire is not None:
        return _retire(repo, args.retire, yes=args.yes)
    if args.format is None and has_terminal():
        from boundtui.tui.launch import open_tickets

        return open_tickets(repo)
    return _print_list(repo, args.format)


def _print_list(repo: "Repo", output_format: str | None) -> int:
    from boundtui.reports.tickets import tickets_as_json, tickets_as_text
    from boundtui.session.tickets.overview import ticket_overview

    overview = ticket_overview(repo)
    if output_format == "json":
        json_result(json.dumps(tickets_as_json(overview.rows), indent=2) + "\n")
    elif overview.rows:
        result(tickets_as_text(overview.rows))
    else:
        explain_lines(["No ticket is sealed, committed or signed. Start one with `boundtui declare`."])
    explain_lines(f"Not listed: {problem}" for problem in overview.problems)
    return 0


def _retire(repo: "Repo", name: str, *, yes: bool) -> int:
    from boundtui.session.tickets.listing import list_tickets
    from boundtui.session.tickets.retiring import retire, ticket_named, what_retiring_does

    ticket = ticket_named(list_tickets(repo).tickets, name)
    if not yes:
        explain_lines(what_retiring_does(ticket))
        if not has_terminal():
            raise BoundError("Nothing was retired: there is no terminal to ask on.", "To retire it, add --yes.")
        if not user_agrees("Retire it?"):
            explain_lines(["Nothing was retired."])
            return 1
    explain_lines(retire(repo, ticket))
    result("RETIRED\n")
    return 0
