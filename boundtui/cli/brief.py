"""`boundtui brief`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from boundtui.cli.options import add_sets
from boundtui.cli.output import exact_result, explain_lines, result
from boundtui.reports.ci_log import inert_shell
from boundtui.text import some


def configure(parser: ArgumentParser) -> None:
    add_sets(parser)
    parser.add_argument("--for", dest="agent", choices=["aider"], help="print that agent's arguments instead")
    parser.epilog = """\
examples:
  boundtui brief > /tmp/prompt.md
  eval "aider $(boundtui brief --for aider)\""""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.session.agent_sets import sets_for_agent
    from boundtui.session.brief import brief

    repo = open_repo()
    trusted = sets_for_agent(repo, args.sets)
    if args.agent:
        from boundtui.guards.aider import aider_arguments

        arguments = aider_arguments(repo, trusted, Path.cwd())
        if arguments.left_out:
            explain_lines([f"Left out, for the control characters in their names: {some(arguments.left_out)}."])
        exact_result(f"{inert_shell(arguments.line)}\n")
    else:
        from boundtui.verdict.code_graph import consumers_for_brief

        consumers = consumers_for_brief(repo, trusted.sets.bounds(trusted.path))
        result(brief(trusted.sets, consumers))
    return 0
