"""The command line: parse the arguments, run a command, and choose the exit code.

Each command is a module with `configure(parser)` and `run(args) -> int`, imported only when it is the one asked for.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import NoReturn

from boundtui import __version__
from boundtui.cli.output import explain_lines, prepare_streams, result
from boundtui.errors import BoundError
from boundtui.reports.ci_log import inert
from boundtui.storage.locations import state_home
from boundtui.text import visible

COMMANDS = {
    "review": "open the verdict and the diff, worst leak first",
    "init": "propose the team's sets, which every ticket then inherits",
    "declare": "choose the read, write and frozen sets, and seal them",
    "suggest": "print the files that a goal or a traceback points to",
    "tickets": "list the sealed, committed and signed tickets, and their overlaps",
    "check": "print the verdict, with no screen",
    "verify": "run the checks on the base, the change and its bounded part",
    "run": "run an agent inside the bounds, and get its work as a branch",
    "feedback": "print what the agent must act on, as a prompt for its next round",
    "sign-off": "take a leak, or a file with a high finding, as your own",
    "close": "end the open session and record its verdict",
    "split": "split an oversized ticket, or with --base a finished change",
    "brief": "print the bounds as a prompt for the agent",
    "install": "set up the CI gate, the commit hook or an agent's guard",
    "doctor": "say what is set up and working, and how to fix what is not",
    "hook": "the guard that an agent, or git, calls",
    "schema": "print the JSON Schema of the sets file",
    "completion": "print a shell's completion script",
    "demo": "review the cart story in a scratch repository",
}
_EXAMPLES = """\
With no command, the app opens: on the review if there is one, else on declare.

examples:
  boundtui demo                          see a self-scoring patch caught
  boundtui init                          give this repository its team sets
  boundtui declare                       pick the write set on a screen, and seal
  boundtui declare --write shop/cart.py --frozen tests/ --yes
  boundtui check                         the verdict of the sealed session
  boundtui check --base origin/main      the verdict of this branch, as in CI

exit codes: 0 yes, 1 a "no", 2 could not check"""


class _Parser(argparse.ArgumentParser):
    """Its errors quote the arguments, which in CI may be a branch's name or a label."""

    def error(self, message: str) -> NoReturn:
        super().error(inert(visible(message)))


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line, and return its exit code. Every failure is exit 2, with a message."""
    prepare_streams()
    try:
        return _dispatch(list(sys.argv[1:] if argv is None else argv))
    except BoundError as error:
        explain_lines([f"boundtui: {error.message}", error.remedy])
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        explain_lines(_about_system_error(error))
    except SystemExit:
        raise
    except BaseException as error:  # a crash, even a Rust library's panic, must never read as a verdict
        if os.environ.get("BOUNDTUI_DEBUG"):
            raise
        message = f"boundtui: internal error, so there is no verdict: {error!r}"
        explain_lines([message, "Run it again with BOUNDTUI_DEBUG=1, and report what that prints."])
    return 2


def build_parser(configured: Sequence[str] = tuple(COMMANDS)) -> argparse.ArgumentParser:
    """The whole command line; only the `configured` commands are imported and given their flags."""
    style = argparse.RawDescriptionHelpFormatter
    parser = _Parser(
        prog="boundtui",
        description="Declare what a coding agent may change, then review what it did.",
        epilog=_EXAMPLES,
        formatter_class=style,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"boundtui {__version__}")
    parser.add_argument("-C", dest="folder", metavar="DIR", help="run as if started in DIR")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(
            name, help=summary, description=description, formatter_class=style, allow_abbrev=False
        )
        if name in configured:
            command.add_argument(
                "-C", dest="folder", metavar="DIR", default=argparse.SUPPRESS, help="run as if started in DIR"
            )
            _command_module(name).configure(command)
    parser.set_defaults(build_parser=build_parser, summaries=COMMANDS)  # for `completion`, which describes them all
    return parser


def _about_system_error(error: OSError) -> list[str]:
    """A failed write names no file. Those to the user's files and the state folder are named where they happen."""
    if error.filename is not None:
        return [f"boundtui: {error}.", "Check that path's permissions and the free disk space."]
    temporary = os.environ.get("TMPDIR") or "/tmp"
    return [f"boundtui: {error.strerror or error}.", f"Check the free disk space in {temporary} and in {state_home()}."]


def _dispatch(argv: list[str]) -> int:
    if len(argv) == 2 and argv[0] == "hook":  # it runs on every edit, and building the parser is a tenth of its time
        from boundtui.cli import hook

        if argv[1] in hook.CALLERS:
            return hook.run(argparse.Namespace(agent=argv[1]))
    args = _parse(argv)
    if args.folder is not None:
        _enter(args.folder)
    if getattr(args, "head", None):
        from boundtui.cli.options import branch_with_the_work

        args.head = branch_with_the_work(args.head, args.base)
    code: int = _command_module(args.command).run(args)
    return code


def _parse(argv: list[str]) -> argparse.Namespace:
    """With no command, the command is `review`. `args.bare` says that there were no flags for it either."""
    position = _command_position(argv)
    bare = position == len(argv)
    first_word = argv[position] if position < len(argv) else ""
    is_flag_of_review = first_word.startswith("--") and first_word not in ("--help", "--version")
    if bare or is_flag_of_review:
        argv = [*argv[:position], "review", *argv[position:]]
    try:
        parser = build_parser(configured=argv[position : position + 1])
        args, unknown = parser.parse_known_args(argv, argparse.Namespace(bare=bare))
        if unknown:
            parser.error(f"unrecognized arguments: {' '.join(unknown)}. {_way_on(args, unknown[0])}")
        return args
    finally:
        result("")  # flushes the help, which would otherwise meet a closed pipe at exit


def _way_on(args: argparse.Namespace, unknown: str) -> str:
    """A stray word is most often a branch, given as git would take it."""
    if hasattr(args, "head") and args.head is None and not unknown.startswith("-"):
        return f"For a branch, give --head {unknown}"
    command = f"boundtui {args.command}" if args.command else "boundtui"
    return f"`{command} --help` lists the flags."


def _command_position(argv: Sequence[str]) -> int:
    """The index of the first word after any `-C DIR` or `-CDIR`."""
    position = 0
    while position < len(argv) and argv[position].startswith("-C"):
        position += 2 if argv[position] == "-C" else 1
    return position


def _enter(folder: str) -> None:
    try:
        os.chdir(folder)
    except OSError as error:
        raise BoundError(
            f"Cannot enter {folder}: {error.strerror}.", "Give -C a folder inside the repository."
        ) from error


def _command_module(name: str) -> ModuleType:
    """Each of the COMMANDS is the module of that name in this package."""
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}")
