"""`boundtui declare`."""

import shlex
from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.options import add_sets
from boundtui.cli.output import explain, explain_lines, require_terminal, result, wants_colour
from boundtui.text import some, visible_lines

if TYPE_CHECKING:
    from boundtui.repo.git import Repo
    from boundtui.session.declare import DeclareFlags, DeclareResult
    from boundtui.sets.location import SetsLocation
    from boundtui.sets.model import Sets

_CLEAR_LINE = "\r\x1b[K"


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
    flags = DeclareFlags(write=tuple(args.write), read=tuple(args.read), frozen=tuple(args.frozen), ticket=args.ticket)
    if args.yes:
        return _declare_without_screen(repo, args.sets, flags)
    require_terminal("`boundtui declare --yes` and `boundtui check` work without one.")
    from boundtui.tui.launch import open_declare

    return open_declare(repo, args.sets, flags)


def _declare_without_screen(repo: "Repo", given: str | None, flags: "DeclareFlags") -> int:
    from boundtui.reports.text import question_lines
    from boundtui.session.declare import saved_sets
    from boundtui.sets.location import sets_file_on_disk

    location = sets_file_on_disk(repo.root, given)
    saved = saved_sets(location)
    if saved is None and not flags.write:
        explain_lines([f"There is no {location}, and no --write was given.", "Next: give --write and --frozen."])
        result("A_DECLARE_SETS\n")
        return 1

    sets = flags.added_to(saved)
    declared = _declare_with_progress(repo, sets, location)
    explain_lines(question_lines(declared.answers.questions))
    explain_lines(f"Note: {note}" for note in declared.survey.notes)
    if no := declared.answers.first_no:
        action = _action_for_flags(repo, declared, sets_are_saved=saved == sets) or no.action
        explain_lines([f"Nothing was written. Next: {action}"])
        result(f"{declared.answers.verdict}\n")
        return 1
    _explain_seal(declared, location)
    result("SEALED\n")
    return 0


def _declare_with_progress(repo: "Repo", sets: "Sets", location: "SetsLocation") -> "DeclareResult":
    """On a terminal, a progress bar shows meanwhile."""
    from boundtui.session.declare import STEPS, declare

    def draw_bar(step: str) -> None:
        done = STEPS.index(step)
        bar = "####" * done + "...." * (len(STEPS) - done)
        explain(f"{_CLEAR_LINE}[{bar}] {step}")

    if not wants_colour():
        return declare(repo, sets, location)
    try:
        return declare(repo, sets, location, draw_bar)
    finally:
        explain(_CLEAR_LINE)


def _explain_seal(declared: "DeclareResult", location: "SetsLocation") -> None:
    writable = [*declared.survey.writable, *declared.survey.planned]
    lines = [f"Writable: {some(writable, 12) or 'nothing'}."]
    if declared.earlier_edits:
        lines.append(f"Edited before the seal, and not blamed: {some(declared.earlier_edits, 8)}.")
    lines.append(f"Sealed with {location}. Give the agent `boundtui brief`; afterwards, run `boundtui`.")
    explain_lines(lines)
    explain(f"{visible_lines(declared.advice)}\n")


def _action_for_flags(repo: "Repo", declared: "DeclareResult", *, sets_are_saved: bool) -> str | None:
    """The next action in this command's own terms, since the sets that it refused may be in no file."""
    from boundtui.repo.changes.snapshot import list_files
    from boundtui.sets.editing import sorted_names
    from boundtui.sets.suggest import entries_for_tests

    if declared.survey.unfrozen:
        all_files = list_files(repo)[0]
        entries = entries_for_tests(sorted_names(declared.survey.unfrozen), sorted_names(all_files))
        return "Freeze the scoring tests: add " + " ".join(shlex.join(["--frozen", entry]) for entry in entries)
    if declared.answers.verdict == "C_SPLIT_TICKET" and not sets_are_saved:
        return "Split the ticket: run this again without --yes, where one key proposes the parts."
    return None
