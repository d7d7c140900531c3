"""`boundtui install`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.output import explain, has_terminal, result
from boundtui.errors import BoundError
from boundtui.guards.protocols import AGENTS
from boundtui.text import visible

if TYPE_CHECKING:
    from boundtui.installers.plan import InstallPlan
    from boundtui.repo.git import Repo

_WORKFLOW_FLAGS = ("source", "sets", "label", "strict", "event")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", choices=["github", "git-hook", *AGENTS], help="where the verdict is to appear")
    parser.add_argument("--remove", action="store_true", help="take out what install put in")
    parser.add_argument("--dry-run", action="store_true", help="show the change, and write nothing")
    parser.add_argument("--yes", action="store_true", help="in a terminal, do not ask first")
    github = parser.add_argument_group("for github")
    github.add_argument("--source", metavar="URL", help="where the workflow installs boundtui from")
    github.add_argument("--sets", metavar="PATH", help="the sets file, if not review/session_sets.json")
    github.add_argument("--label", metavar="PREFIX", help="let a label PREFIXNAME choose review/sessions/NAME.json")
    github.add_argument("--strict", action=BooleanOptionalAction, help="fail on a high finding too")
    github.add_argument(
        "--event",
        choices=["pull_request_target", "pull_request"],
        help="the trigger; only with the first, the default, can a pull request not edit the workflow",
    )
    parser.epilog = """\
Install before `declare`: during a session, an installed file is a change like any other.

examples:
  boundtui install claude
  boundtui install git-hook --remove
  boundtui install github --source git+https://github.com/OWNER/boundtui@COMMIT"""


def run(args: Namespace) -> int:
    from boundtui.installers.plan import apply, as_diff
    from boundtui.repo.git import open_repo

    repo = open_repo()
    plan = _plan(repo, args)
    if not plan.steps:
        explain(f"Nothing to change: {args.target} is {'not' if args.remove else 'already'} set up here.\n")
        return 0
    result(as_diff(plan, repo.root))
    explain("".join(f"Note: {visible(note)}\n" for note in (*plan.notes, *_about_the_session(repo, args.target))))
    if args.dry_run or not (args.yes or not has_terminal() or _agreed()):
        explain("Nothing was written.\n")
        return 0 if args.dry_run else 1
    apply(plan)
    explain("Removed.\n" if args.remove else f"Installed. To undo: boundtui install {args.target} --remove\n")
    return 0


def _plan(repo: "Repo", args: Namespace) -> "InstallPlan":
    from boundtui.installers import agent, git_hook, github

    given = {flag: getattr(args, flag) for flag in _WORKFLOW_FLAGS if getattr(args, flag) is not None}
    if given and (args.target != "github" or args.remove):
        raise BoundError(f"--{next(iter(given))} is only for installing the github workflow.", "Leave it out.")
    if args.target == "github":
        return github.remove(repo.root) if args.remove else github.install(repo.root, github.WorkflowOptions(**given))
    if args.target == "git-hook":
        return (git_hook.remove if args.remove else git_hook.install)(repo)
    known = AGENTS[args.target]
    target = agent.AgentSettings(known.name, known.settings, known.groups, known.to_enable)
    return (agent.remove if args.remove else agent.install)(repo.root, target)


def _about_the_session(repo: "Repo", target: str) -> list[str]:
    from boundtui.verdict.seal import seal_file

    if not seal_file(repo.root).exists():
        return []
    shows = "a changed git hook is a high finding" if target == "git-hook" else "it is a leak, unless git ignores it"
    return [
        f"A session is open here, and this is a change like any other: {shows}. To keep it out of the verdict, "
        "leave things as they were at the seal, run `boundtui close`, do this, and declare again."
    ]


def _agreed() -> bool:
    explain("Make this change? [y/N] ")
    try:
        return input().strip().lower() in ("y", "yes")
    except EOFError:
        return False
