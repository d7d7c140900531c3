"""`boundtui declare`."""

import shlex
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.options import add_sets
from boundtui.cli.output import explain, require_terminal, result, wants_colour
from boundtui.text import some, visible, visible_lines

if TYPE_CHECKING:
    from boundtui.repo.git import Repo
    from boundtui.session.declare import DeclareFlags, DeclareResult
    from boundtui.sets.location import SetsLocation
    from boundtui.sets.model import Sets


def configure(parser: ArgumentParser) -> None:
    for name, meaning in (("write", "may change"), ("read", "may see"), ("frozen", "may see and never change")):
        parser.add_argument(
            f"--{name}", action="append", default=[], metavar="ENTRY", help=f"add what the model {meaning}; repeatable"
        )
    parser.add_argument("--ticket", metavar="NAME", help="the ticket's name")
    add_sets(parser)
    parser.add_argument("--yes", action="store_true", help="no screen: ask questions 1-3, write the file and seal")
    parser.epilog = """\
Flags add to the lists of an existing sets file.

examples:
  boundtui declare
  boundtui declare --write shop/cart.py --read shop/ --frozen tests/ --ticket CART-142 --yes"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.repo.revisions import require_head
    from boundtui.session.declare import DeclareFlags

    repo = open_repo()
    require_head(repo)
    flags = DeclareFlags(tuple(args.write), tuple(args.read), tuple(args.frozen), args.ticket)
    if args.yes:
        return _headless(repo, args.sets, flags)
    require_terminal("`boundtui declare --yes` and `boundtui check` work without one.")
    from boundtui.tui.launch import open_declare

    return open_declare(repo, args.sets, flags)


def _headless(repo: "Repo", given: str | None, flags: "DeclareFlags") -> int:
    from boundtui.session.declare import saved_sets
    from boundtui.sets.location import sets_file_on_disk

    place = sets_file_on_disk(repo.root, given)
    saved = saved_sets(place)
    if saved is None and not flags.write:
        explain(f"There is no {visible(str(place))}, and no --write was given.\nNext: give --write and --frozen.\n")
        result("A_DECLARE_SETS\n")
        return 1
    return _seal(repo, flags.added_to(saved), place)


def _seal(repo: "Repo", sets: "Sets", place: "SetsLocation") -> int:
    from boundtui.reports.text import question_lines
    from boundtui.session.declare import STEPS, declare

    def progress(step: str) -> None:
        done = STEPS.index(step)
        if wants_colour():
            explain(f"\r\x1b[K[{'####' * done}{'....' * (len(STEPS) - done)}] {step}")

    try:
        declared = declare(repo, sets, place, progress)
    finally:
        explain("\r\x1b[K" * wants_colour())
    lines = question_lines(declared.answers.questions) + [f"Note: {note}" for note in declared.facts.notes]
    if no := declared.answers.first_no:
        lines.append(f"Nothing was written. Next: {_way_on(repo, sets, place, declared) or no.action}")
    else:
        lines.append(f"Writable: {some([*declared.facts.writable, *declared.facts.planned], 12) or 'nothing'}.")
        if declared.earlier_edits:
            lines.append(f"Edited before the seal, and not blamed: {some(declared.earlier_edits, 8)}.")
        lines.append(f"Sealed with {place}. Give the agent `boundtui brief`; afterwards, run `boundtui`.")
    explain(
        "".join(f"{visible(line)}\n" for line in lines) + (declared.advice and visible_lines(declared.advice) + "\n")
    )
    result(f"{declared.answers.verdict or 'SEALED'}\n")
    return 0 if declared.seal else 1


def _way_on(repo: "Repo", sets: "Sets", place: "SetsLocation", declared: "DeclareResult") -> str:
    """The next action in this command's own terms, since the sets that it refused are in no file."""
    from boundtui.repo.changes.snapshot import list_files
    from boundtui.session.declare import saved_sets
    from boundtui.sets.editing import sorted_names
    from boundtui.sets.suggest import entries_for_tests

    if unfrozen := declared.facts.unfrozen:
        entries = entries_for_tests(sorted_names(unfrozen), sorted_names(list_files(repo)[0]))
        return "Freeze the scoring tests: add " + shlex.join(word for entry in entries for word in ("--frozen", entry))
    if declared.answers.verdict == "C_SPLIT_TICKET" and saved_sets(place) != sets:
        return "Split the ticket: run this again without --yes, where one key proposes the parts."
    return ""
