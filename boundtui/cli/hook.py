"""`boundtui hook`."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from boundtui.cli.output import explain, result
from boundtui.errors import BoundError
from boundtui.guards.protocols import AGENTS, AgentProtocol
from boundtui.text import visible

CALLERS = (*AGENTS, "git")


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", choices=CALLERS, help="who calls: an agent, with JSON on stdin, or git")
    parser.epilog = """\
`boundtui install` sets this up. With no session open it allows everything.

exit codes for an agent: 0 go ahead, 2 refused or could not decide; never 1, which agents take as leave to go ahead"""


def run(args: Namespace) -> int:
    if args.agent == "git":
        return _before_commit()
    if sys.stdin is None or sys.stdin.isatty():
        raise BoundError(
            "This command reads an agent's hook call on stdin.", f"Set it up with `boundtui install {args.agent}`."
        )
    return _for_agent(AGENTS[args.agent])


def _for_agent(agent: AgentProtocol) -> int:
    from boundtui.guards.hook import answer_call, is_repeat, parse_call

    call: dict[str, Any] = {}
    try:
        call = parse_call(sys.stdin.buffer.read())
        refusal, remark = answer_call(agent, call)
    except Exception as error:  # noqa: BLE001 (this is the guard's top: a traceback exits 1, and the edit goes through)
        problem = visible(str(error) if isinstance(error, BoundError) else f"Internal error: {error!r}.")
        remark = f"boundtui could not check the session. {problem}"
        told = f"boundtui cannot decide, so it refuses. Do not mend this yourself; stop, and tell the user: {problem}\n"
        refusal = "" if is_repeat(call) else told
    if refusal:
        explain(refusal)
        return 2
    # No "allow" decision, which would skip the agent's own permission prompts.
    result(json.dumps({"systemMessage": remark} if remark else {}) + "\n")
    return 0


def _before_commit() -> int:
    from boundtui.guards.sessions import worktrees_around
    from boundtui.verdict.seal import load_seal

    roots = worktrees_around(Path(os.path.realpath(".")))
    if not roots or not load_seal(roots[0]):
        return 0
    from boundtui.guards.commits import judge_commit

    allowed, said = judge_commit(roots[0])
    explain(said)
    return 0 if allowed else 1
