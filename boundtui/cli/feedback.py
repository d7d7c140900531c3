"""`boundtui feedback`."""

from argparse import ArgumentParser, Namespace

from boundtui.cli.options import add_judging, request_from
from boundtui.cli.output import explain_lines, result


def configure(parser: ArgumentParser) -> None:
    add_judging(parser)
    parser.epilog = """\
The prompt holds your open notes with the code that they quote, the leaks that are
not signed off, the findings, and the checks that failed when they last ran.

examples:
  boundtui feedback | my-agent
  boundtui feedback --base origin/main --head agent/fix > /tmp/round-2.md
  boundtui run --from agent/fix -- my-agent    the same, inside the bounds"""


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.run.feedback import feedback
    from boundtui.session.queue.branches import judge_as_picked

    prompt = feedback(judge_as_picked(open_repo(), request_from(args)))
    if prompt:
        result(prompt)
    else:
        explain_lines(["There is nothing to act on: no open note, leak, finding or failed check."])
    return 0
