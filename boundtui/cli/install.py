"""`boundtui install`."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from typing import TYPE_CHECKING

from boundtui.cli.output import explain, explain_lines, has_terminal
from boundtui.cli.plans import show_plan, user_agrees
from boundtui.errors import BoundError
from boundtui.guards.protocols import AGENTS

if TYPE_CHECKING:
    from boundtui.installers.plan import InstallPlan
    from boundtui.repo.git import Repo

_WORKFLOW_FLAGS = ("source", "sets", "label", "strict", "event", "author")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", choices=["github", "git-hook", *AGENTS], help="where the verdict is to appear")
    parser.add_argument("--user", action="store_true", help="for an agent: in your own settings, for every repository")
    parser.add_argument("--remove", action="store_true", help="take out what install put in")
    parser.add_argument("--dry-run", action="store_true", help="show the change, and write nothing")
    parser.add_argument("--yes", action="store_true", help="in a terminal, do not ask first")
    github = parser.add_argument_group("for github")
    github.add_argument("--source", metavar="URL", help="where the workflow installs boundtui from")
    github.add_argument("--sets", metavar="PATH", help="the sets file, if not review/session_sets.json")
    github.add_argument("--label", metavar="PREFIX", help="let a label PREFIXNAME choose the ticket NAME")
    github.add_argument(
        "--author",
        action="append",
        metavar="LOGIN",
        help="an agent's account; others' pull requests are then judged only if they carry a signed ticket",
    )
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
  boundtui install gemini --user
  boundtui install git-hook --remove
  boundtui install github --source git+https://github.com/OWNER/boundtui@COMMIT"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo

    repo = None if args.user else open_repo()
    _refuse_misplaced_flags(args)
    if repo is None:
        plan = _plan_for_user(args)
    else:
        plan = _plan_removal(repo, args.target) if args.remove else _plan_install(repo, args)
    if not plan.steps:
        explain(f"Nothing to change: {args.target} is {'not' if args.remove else 'already'} set up here.\n")
        explain_lines(f"Note: {note}" for note in plan.notes)
        return 0

    show_plan(repo, plan, is_git_hook=args.target == "git-hook")
    if args.dry_run:
        explain("Nothing was written.\n")
        return 0
    must_ask = has_terminal() and not args.yes
    if must_ask and not user_agrees():
        explain("Nothing was written.\n")
        return 1

    plan.apply()
    target = f"{args.target} --user" if args.user else args.target
    explain("Removed.\n" if args.remove else f"Installed. To undo: boundtui install {target} --remove\n")
    return 0


def _refuse_misplaced_flags(args: Namespace) -> None:
    if args.target == "github" and not args.remove:
        return
    for flag in _WORKFLOW_FLAGS:
        if getattr(args, flag) is not None:
            raise BoundError(f"--{flag} is only for installing the github workflow.", "Leave it out.")


def _plan_for_user(args: Namespace) -> "InstallPlan":
    from boundtui.installers import agent

    if args.target not in AGENTS:
        raise BoundError(f"--user is only for an agent's guard, not for {args.target}.", "Leave it out.")
    protocol = AGENTS[args.target]
    return agent.remove_for_user(protocol) if args.remove else agent.install_for_user(protocol)


def _plan_install(repo: "Repo", args: Namespace) -> "InstallPlan":
    from boundtui.installers import agent, git_hook, github

    if args.target == "github":
        options = github.WorkflowOptions(
            source=args.source,
            sets=args.sets,
            label=args.label,
            strict=args.strict,
            event=args.event,
            authors=args.author,
        )
        return github.install(repo.root, options)
    if args.target == "git-hook":
        return git_hook.install(repo)
    return agent.install(repo, AGENTS[args.target])


def _plan_removal(repo: "Repo", target: str) -> "InstallPlan":
    from boundtui.installers import agent, git_hook, github

    if target == "github":
        return github.remove(repo.root)
    if target == "git-hook":
        return git_hook.remove(repo)
    return agent.remove(repo, AGENTS[target])
