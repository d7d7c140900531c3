"""Results go to stdout and explanations to stderr. A closed pipe changes no exit code.

Either may be a CI log, so nothing passes here that a CI system would take for a command.
"""

import io
import os
import sys
from collections.abc import Iterable
from typing import TextIO

from boundtui.errors import BoundError
from boundtui.reports.ci_log import inert, inert_json
from boundtui.text import visible


def prepare_streams() -> None:
    """A character that the terminal's encoding lacks is spelled out, and raises no error."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def result(text: str) -> None:
    """Write to stdout."""
    exact_result(inert(text))


def json_result(text: str) -> None:
    """Write JSON to stdout, with every value as it is."""
    exact_result(inert_json(text))


def exact_result(text: str) -> None:
    """Write to stdout what its maker has already made safe for a log."""
    try:
        _write(sys.stdout, text)
    except OSError as error:
        _discard(sys.stdout)
        raise BoundError(
            f"Cannot write to stdout: {error.strerror or error}.", "Free some disk space, or send it elsewhere."
        ) from error


def explain(text: str) -> None:
    """Write to stderr."""
    _write(sys.stderr, inert(text))


def explain_lines(lines: Iterable[str]) -> None:
    """Write lines to stderr, with any control characters in them spelled out."""
    explain("".join(f"{visible(line)}\n" for line in lines))


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except BrokenPipeError:
        _discard(stream)


def _discard(stream: TextIO) -> None:
    """Python would flush again at exit, and complain."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def wants_colour() -> bool:
    return _is_terminal(sys.stderr) and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def has_terminal() -> bool:
    """Whether a full-screen app, or a question, would work here."""
    return _is_terminal(sys.stdin) and _is_terminal(sys.stdout) and os.environ.get("TERM") != "dumb"


def require_terminal(instead: str = "`boundtui check` gives the same verdict without one.") -> None:
    if not has_terminal():
        raise BoundError("The app needs a terminal.", instead)


def _is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()
