"""`boundtui run`."""

from argparse import REMAINDER, ArgumentParser, Namespace
from dataclasses import replace
from typing import TYPE_CHECKING

from boundtui.cli.options import add_sets, branch_with_the_work
from boundtui.cli.output import explain, json_result, result, wants_colour
from boundtui.errors import BoundError

if TYPE_CHECKING:
    from boundtui.repo.git import Repo
    from boundtui.run.launch import Launch
    from boundtui.workspace.sandbox import Sandbox


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--agent",
        dest="known_agent",
        choices=("claude", "codex", "gemini", "aider"),
        help="supply that agent's command line; words after -- are added to it",
    )
    add_sets(parser)
    parser.add_argument("--from", dest="earlier", metavar="BRANCH", help="go on from that branch, with its feedback")
    parser.add_argument("--base", metavar="REV", help="with --from: what the branch is compared with")
    parser.add_argument("--require-sandbox", action="store_true", help="refuse to launch unless bubblewrap works")
    parser.add_argument("--strict", action="store_true", help="in bounds with a high finding is not DELIVERED")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="json puts the receipts on stdout")
    parser.add_argument("agent", nargs=REMAINDER, metavar="-- COMMAND", help="the agent, with its arguments")
    parser.epilog = """\
The agent works in a folder that holds only the read, write and frozen files. Its
prompt is on stdin and in the file $BOUNDTUI_PROMPT; it can ask a question by
writing to $BOUNDTUI_ASK. Its work arrives as a new branch, whatever the outcome.

examples:
  boundtui run --agent claude
  boundtui run --agent codex -- --model MODEL
  boundtui run --from boundtui/CART-142 -- my-agent
  boundtui run --require-sandbox --format json -- ~/bin/my-agent"""


def run(args: Namespace) -> int:
    from boundtui.cli.progress import progress
    from boundtui.repo.git import open_repo
    from boundtui.reports import run as report
    from boundtui.reports.outcome import as_json
    from boundtui.run.agent import run_agent
    from boundtui.run.launch import Launch, plan_launch
    from boundtui.run.next_round import plan_next_round
    from boundtui.verdict.code_graph import consumers_for_brief
    from boundtui.workspace.sandbox import find_sandbox

    command = args.agent[1:] if args.agent[:1] == ["--"] else args.agent
    if not command and not args.known_agent:
        raise BoundError(
            "There is no command to run.",
            "Name one with --agent, or give it after --, as in `boundtui run -- my-agent`.",
        )
    if args.base is not None and args.earlier is None:
        raise BoundError("--base goes with --from: a first round starts from the files now.", "Leave it out.")
    wants_json = args.format == "json"
    print_result = json_result if wants_json else result
    repo = open_repo()
    if args.earlier is None:
        launch = plan_launch(repo, args.sets)
    else:
        earlier = branch_with_the_work(args.earlier, args.base)
        launch = plan_next_round(repo, earlier, args.base, args.sets)
    if not isinstance(launch, Launch):
        explain(report.render_refusal(launch))
        print_result(as_json(report.refusal_as_dict(launch)) if wants_json else "NEEDS_DECISION\n")
        return 1
    sandbox = find_sandbox()
    if args.require_sandbox and not sandbox.program:
        raise BoundError(
            f"Nothing was launched: there is no sandbox, since {sandbox.why_not}.",
            "Install bubblewrap and allow it user namespaces, or leave out --require-sandbox to only detect leaks.",
        )
    launch = replace(launch, strict=args.strict, consumers=consumers_for_brief(repo, launch.bounds))
    if args.known_agent:
        command = _known_command(args.known_agent, command, repo, launch, sandbox)
    with progress() as printer:
        finished = run_agent(repo, launch, command, sandbox, printer.listener, printer.say)
    outcome = finished.verification.outcome
    explain("\n" + report.render(finished, colour=wants_colour()))
    print_result(as_json(report.as_dict(finished)) if wants_json else f"{outcome}\n")
    return 0 if outcome == "DELIVERED" else 1


def _known_command(name: str, extra: list[str], repo: "Repo", launch: "Launch", sandbox: "Sandbox") -> list[str]:
    import shlex

    from boundtui.guards.aider import aider_arguments
    from boundtui.run import known_agents

    if extra and not extra[0].startswith("-"):
        raise BoundError(
            f"--agent supplies the command, so {extra[0]} has no place, and nothing was launched.",
            f"After --, give only more flags for {name}; or leave out --agent.",
        )
    if name == "claude":
        return known_agents.claude_command(launch.trusted.sets.checks.values(), extra)
    if name == "gemini":
        return known_agents.gemini_command(extra)
    if name == "aider":
        files = aider_arguments(repo, launch.trusted, repo.root, planned=False)
        return known_agents.aider_command(shlex.split(files.line), extra)
    command = known_agents.codex_command(sandbox, extra)
    if "danger-full-access" in command and "danger-full-access" not in extra:
        explain(
            "Note: Codex's own sandbox cannot start inside boundtui's here, so only boundtui's applies: "
            "Codex's commands can use the network, and write in your home folder.\n"
        )
    return command
