"""`boundtui init`."""

from argparse import ArgumentParser, Namespace

from boundtui.cli.output import explain, explain_lines, has_terminal
from boundtui.cli.plans import show_plan, user_agrees
from boundtui.errors import BoundError
from boundtui.sets.bounds import TEAM_SETS_FILE


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("--yes", action="store_true", help="write the file without asking")
    parser.add_argument("--dry-run", action="store_true", help="show the file, and write nothing")
    parser.epilog = f"""\
It proposes {TEAM_SETS_FILE} from the repository's files: what is frozen, which tests may grow,
the changelog and docs, the check command, and your SSH key as a signer. A file that exists is never changed."""


def run(args: Namespace) -> int:
    from boundtui.installers.team_sets import next_steps, plan_team_sets
    from boundtui.repo.git import open_repo

    repo = open_repo()
    plan = plan_team_sets(repo)
    if not plan.steps:
        explain(f"{TEAM_SETS_FILE} exists already, and was left as it is.\n")
        explain_lines(f"Note: {note}" for note in plan.notes)
        return 0

    show_plan(repo, plan)
    if args.dry_run:
        explain("Nothing was written.\n")
        return 0
    if not args.yes and not has_terminal():
        raise BoundError("Nothing was written: there is no terminal to ask on.", "To accept it, add --yes.")
    if not args.yes and not user_agrees(f"Write {TEAM_SETS_FILE}?"):
        explain("Nothing was written.\n")
        return 1

    plan.apply()
    explain_lines([f"Wrote {TEAM_SETS_FILE}. Next:", *next_steps(repo)])
    return 0
