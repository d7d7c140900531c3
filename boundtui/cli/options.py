"""Flags that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from boundtui.verdict.request import Request


def add_sets(parser: ArgumentParser) -> None:
    parser.add_argument("--sets", metavar="PATH", help="the sets file, if not review/session_sets.json")


def add_range(parser: ArgumentParser) -> None:
    """The flags that say which change, and which sets."""
    parser.add_argument("--base", metavar="REV", help="take the change, and the sets, from the merge base with REV")
    parser.add_argument("--head", metavar="REV", help="end the change at REV, not at the files now")
    parser.add_argument("--team-from", metavar="REV", help="take the team sets from REV, not from the base's tip")
    add_sets(parser)


def add_judging(parser: ArgumentParser) -> None:
    """Every flag that bears on the verdict."""
    add_range(parser)
    parser.add_argument("--upstream", metavar="REV", help="what equals the merge base with REV is not the model's")
    parser.add_argument("--strict", action="store_true", help="in bounds with a high finding is D_SUSPECT")
    parser.add_argument("--ticket", metavar="NAME", help="insist that the change is under this ticket")


def request_from(args: Namespace) -> "Request":
    """The request that the flags of `add_range` or `add_judging` make."""
    from boundtui.verdict.request import Request

    return Request(
        base=args.base,
        head=args.head,
        sets=args.sets,
        upstream=getattr(args, "upstream", None),
        strict=getattr(args, "strict", False),
        team_from=args.team_from,
        ticket=getattr(args, "ticket", None),
    )


def positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) > 0):
        raise ArgumentTypeError("it must be a whole number, 1 or more")
    return int(text)
