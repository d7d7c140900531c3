"""`boundtui hook`."""

import json
import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from boundtui.cli.output import explain, explain_lines, json_result
from boundtui.errors import BoundError
from boundtui.guards.protocols import AGENTS, AgentProtocol
from boundtui.text import visible

CALLERS = (*AGENTS, "git")
_CANNOT_DECIDE = "boundtui cannot decide, so it refuses. Do not fix this yourself; stop, and tell the user:"


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("agent", choices=CALLERS, help="who calls: an agent, with JSON on stdin, or git")
    parser.epilog = """\
`boundtui install` sets this up. With no session open, and no signed ticket checked out, it allows everything.

exit codes for an agent: 0 go ahead, 2 refused or could not decide; never 1, on which agents would go ahead"""


def run(args: Namespace) -> int:
    if args.agent == "git":
        return _answer_git()
    if sys.stdin is None or sys.stdin.isatty():
        raise BoundError(
            "This command reads an agent's hook call on stdin.", f"Set it up with `boundtui install {args.agent}`."
        )
    return _answer_agent(AGENTS[args.agent])


def _answer_agent(agent: AgentProtocol) -> int:
    from boundtui.guards.hook import HookCall, HookReply, answer_call, is_repeat, parse_call
    from boundtui.guards.hosts import denial, from_cursor, host_of, sending_back

    call: HookCall = {}
    host = None
    try:
        call = parse_call(sys.stdin.buffer.read())
        host = host_of(agent.name, call)
        if host == "cursor":
            call = from_cursor(call)
        reply = answer_call(agent, call)
    except Exception as error:  # noqa: BLE001 (a traceback would exit 1, and the edit would go through)
        problem = visible(str(error) if isinstance(error, BoundError) else f"Internal error: {error!r}.")
        if is_repeat(call):
            reply = HookReply(message_for_user=f"boundtui could not check the session. {problem}")
        else:
            reply = HookReply(refusal=f"{_CANNOT_DECIDE} {problem}\n")
    if reply.refusal and host and call.get("hook_event_name") == agent.end_of_turn_event:
        json_result(json.dumps(sending_back(host, reply.refusal)) + "\n")
        return 0
    if reply.refusal:
        if host:
            json_result(json.dumps(denial(host, reply.refusal)) + "\n")
        explain(reply.refusal)
        return 2
    # There is no "allow" decision in this, since one would skip the agent's own permission prompts.
    output = {"systemMessage": reply.message_for_user} if reply.message_for_user else {}
    json_result(json.dumps(output) + "\n")
    return 0


def _answer_git() -> int:
    from boundtui.guards.sessions import session_at, worktrees_around

    roots = worktrees_around(Path(os.path.realpath(".")))
    session = session_at(roots[0]) if roots else None
    if session is None:
        return 0
    from boundtui.guards.commits import judge_commit  # slow to import, so only in a session

    decision = judge_commit(session)
    explain_lines(decision.lines)
    return 0 if decision.allowed else 1
