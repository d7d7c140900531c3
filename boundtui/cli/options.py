"""Flags that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.output import explain_lines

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


def branch_with_the_work(name: str, base: str | None) -> str:
    """`origin/NAME` if only that holds the work, which the user is told; otherwise `name`.

    `declare --branch` leaves a local branch with nothing but its ticket, and an agent elsewhere never moves it.
    """
    from boundtui.repo import revisions
    from boundtui.repo.git import open_repo

    repo = open_repo()
    pushed = f"origin/{name}"
    if not revisions.has_commit(repo, f"refs/remotes/{pushed}"):
        return name
    if not revisions.has_commit(repo, name):
        explain_lines([f"There is no local {name}, so this is about {pushed}."])
        return pushed
    if revisions.local_branch_ref(repo, name) != f"refs/heads/{name}":
        return name
    local = revisions.resolve(repo, name)
    if not revisions.is_origin_ahead(repo, name, local) or not revisions.is_ancestor(repo, local, pushed):
        return name
    from boundtui.sets.bounds import is_in_signed_folder
    from boundtui.verdict.basis import trunk_of

    base = base or trunk_of(repo, name, local)
    if base is None:
        return name
    touched = revisions.paths_touched(repo, revisions.resolve(repo, base), local)
    if not touched or not all(map(is_in_signed_folder, touched)):
        return name
    explain_lines([f"The local {name} holds no work, so this is about {pushed}."])
    return pushed


def positive(text: str) -> int:
    if not (text.isascii() and text.isdigit() and int(text) > 0):
        raise ArgumentTypeError("it must be a whole number, 1 or more")
    return int(text)
