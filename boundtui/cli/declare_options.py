"""The flags of `boundtui declare` that edit the ticket."""

import sys
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING, Any

from boundtui.cli.options import positive
from boundtui.errors import BoundError
from boundtui.text import decode_file

if TYPE_CHECKING:
    from boundtui.session.declare_flags import DeclareFlags

# Each flag, the list that it adds to, and what that list holds.
_LIST_FLAGS = (
    ("--write", "write", "what the model may change"),
    ("--read", "read", "what the model may see"),
    ("--frozen", "frozen", "what the model may see and never change"),
    ("--companion", "companions", "files that may change and are not counted"),
    ("--scoring-test", "scoring_tests", "the tests that score, in place of every test file"),
    ("--secret", "secrets", "what the model may never read"),
)
_GROWTH_FLAGS = (("--new-tests", "gain whole test cases"), ("--extend-tests", "grow, but never alter"))


def add_ticket_flags(parser: ArgumentParser) -> None:
    ticket = parser.add_argument_group("the ticket")
    ticket.add_argument("--ticket", metavar="NAME", help="the ticket's name")
    ticket.add_argument("--goal", metavar="TEXT", help="what the agent is to do; - reads it from stdin")
    ticket.add_argument("--new", action="store_true", help="drop the last ticket's name, goal and write set")
    ticket.add_argument("--max-write-files", type=int, metavar="N", help="the cap on writable files")
    ticket.add_argument("--setup", metavar="COMMAND", help="a command to run before the checks")
    ticket.add_argument(
        "--check", action="append", default=[], metavar="COMMAND", help="add a check, as 'tests: pytest -q'; repeatable"
    )
    lists = parser.add_argument_group("the sets (each flag adds to a list, and may be repeated)")
    for flag, key, meaning in _LIST_FLAGS:
        lists.add_argument(flag, dest=key, action="extend", nargs="+", default=[], metavar="ENTRY", help=meaning)
    for flag, meaning in _GROWTH_FLAGS:
        meaning = f"let frozen tests {meaning}; with no ENTRY, all of them"
        lists.add_argument(flag, action="append", nargs="?", const="", default=[], metavar="ENTRY", help=meaning)
    lists.add_argument(
        "--change-test",
        action="append",
        default=[],
        metavar="PATH",
        help="a test that must change: it becomes writable, and does not score",
    )
    lists.add_argument("--no-scoring-tests", action="store_true", help="say that no test scores the change")
    lists.add_argument(
        "--drop",
        action="append",
        nargs=2,
        default=[],
        metavar=("LIST", "ENTRY"),
        help="take an entry out of a list, as in --drop write shop/cart.py",
    )
    suggested = parser.add_argument_group("suggestions")
    suggested.add_argument("--suggest", action="store_true", help="add the suggested frozen and read entries")
    suggested.add_argument(
        "--suggest-write",
        nargs="?",
        type=positive,
        const=1,
        default=0,
        metavar="N",
        help="make the N files that the goal points to writable; 1 by default",
    )
    suggested.add_argument(
        "--read-neighbours", action="store_true", help="add the write set's consumers and dependencies to read"
    )
    suggested.add_argument(
        "--score-neighbours", action="store_true", help="freeze the tests that reach the write set, and let them score"
    )


def add_branch_flags(parser: ArgumentParser) -> None:
    signed = parser.add_argument_group("a signed ticket (no seal, and the checkout is left alone)")
    signed.add_argument("--branch", metavar="NAME", help="sign the ticket, and put it on this new branch")
    signed.add_argument("--base", metavar="REV", help="the commit that the branch starts from; HEAD by default")
    signed.add_argument("--key", metavar="FILE", help="the SSH key, if not git's user.signingkey or your signer's key")
    signed.add_argument("--renew", action="store_true", help="give the ticket on that branch 30 days from now")


def flags_from(args: Namespace) -> "DeclareFlags":
    from boundtui.session.declare_flags import DeclareFlags
    from boundtui.sets.ticket_edits import FLAG_OF_LIST

    lists: dict[str, Any] = {key: tuple(getattr(args, key)) for key in FLAG_OF_LIST}
    return DeclareFlags(
        **lists,
        ticket=args.ticket,
        goal=None if args.goal is None else goal_text(args.goal),
        max_write_files=args.max_write_files,
        setup=args.setup,
        checks=tuple(args.check),
        changing_tests=tuple(args.change_test),
        dropped=tuple((key, text) for key, text in args.drop),
        new=args.new,
        no_scoring_tests=args.no_scoring_tests,
        suggest=args.suggest,
        suggest_write=args.suggest_write,
        read_neighbours=args.read_neighbours,
        score_neighbours=args.score_neighbours,
    )


def goal_text(given: str) -> str:
    """The value of --goal, or for `-` what stdin holds."""
    if given != "-":
        return given
    if sys.stdin is None:
        raise BoundError("--goal - reads stdin, which is closed.", "Pipe the text in, or give it after --goal.")
    text, _ = decode_file(sys.stdin.buffer.read())
    return text.replace("\r\n", "\n").strip()
