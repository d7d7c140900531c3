"""`boundtui doctor`."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boundtui.cli.output import result
from boundtui.errors import BoundError
from boundtui.text import count, visible

if TYPE_CHECKING:
    from boundtui.doctor.diagnosis import Diagnosis

_INDENT = 22
_NARROWEST = 60


def configure(parser: ArgumentParser) -> None:
    parser.epilog = """\
Run it in the folder where you start your agent. It changes nothing.

exit codes: 0 no problem (what is only off is none), 1 a problem"""


def run(args: Namespace) -> int:
    problems = 0
    for diagnosis in _diagnoses():
        result(_render(diagnosis))
        if diagnosis.health == "problem":
            problems += 1
    result(f"\n{count(problems, 'problem')}.\n" if problems else "\nNo problems.\n")
    return 1 if problems else 0


def _diagnoses() -> Iterator["Diagnosis"]:
    from boundtui.doctor import guards, machine, repository
    from boundtui.doctor.diagnosis import Diagnosis
    from boundtui.guards.protocols import AGENTS
    from boundtui.repo.git import open_repo

    yield machine.diagnose_git()
    yield machine.diagnose_sandbox()
    yield machine.diagnose_ssh_keygen()
    try:
        repo = open_repo()
        yield repository.diagnose_team_sets(repo)
        yield repository.diagnose_workflow(repo)
        yield guards.diagnose_commit_hook(repo)
        for agent in AGENTS.values():
            yield guards.diagnose_guard(repo, agent)
    except BoundError as error:
        yield Diagnosis("repository", "problem", error.message, error.remedy)


def _render(diagnosis: "Diagnosis") -> str:
    """Wrapped only for a terminal, so that a script or a log gets whole sentences."""
    import shutil
    import sys
    import textwrap

    width = max(shutil.get_terminal_size().columns, _NARROWEST) if sys.stdout.isatty() else sys.maxsize
    lines = []
    for text in (diagnosis.detail, diagnosis.remedy):
        lines += textwrap.wrap(visible(text), width - _INDENT, break_long_words=False, break_on_hyphens=False)
    heading = f"{diagnosis.health:<8}{diagnosis.subject}".ljust(_INDENT)
    return heading + f"\n{' ' * _INDENT}".join(lines) + "\n"
