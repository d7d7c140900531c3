"""Running a command: live and bounded output, a time limit, cancelling, and nothing left running."""

import os
import selectors
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from threading import Event
from typing import Literal

from boundtui.workspace.output import ClippedOutput, LiveOutput

_SUPERVISOR = Path(__file__).with_name("supervisor.py")
_POLL_SECONDS = 0.05
# Once the supervisor has ended, only a process that it could not find can still hold a pipe open.
_DRAIN_SECONDS = 0.5

Ending = Literal["exited", "timeout", "cancelled"]


@dataclass(frozen=True)
class CommandResult:
    """How a command ended, and the start and end of its output."""

    ending: Ending
    exit_code: int  # 128 + N for signal N
    stdout: str
    stderr: str
    seconds: float


def execute(
    command: Sequence[str],
    folder: Path,
    env: Mapping[str, str],
    *,
    seconds: float,
    cancel: Event,
    show: Callable[[str], None],
    sandbox: Sequence[str] = (),
    stdin: Path | None = None,
    keep_open: Sequence[int] = (),
) -> CommandResult:
    """Run a command under `supervisor.py`, which ends all that it started.

    `sandbox` goes before the command. The descriptors in `keep_open`, such as locks, stay open until all has ended.
    """
    read_end, write_end = os.pipe()
    began = time.monotonic()
    with open(write_end, "wb") as stop_pipe:
        with open(read_end, "rb"), open(stdin or os.devnull, "rb") as input_file, _SUPERVISOR.open("rb") as script:
            # Started by descriptor, so that killing all that is named boundtui leaves the supervisor to clean up.
            python = [os.path.realpath(sys.executable), "-I", "-S", f"/dev/fd/{script.fileno()}"]
            supervisor = subprocess.Popen(
                [*python, str(read_end), "sandboxed" if sandbox else "bare", *sandbox, *command],
                cwd=folder,
                env=env,
                stdin=input_file,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=(read_end, script.fileno(), *keep_open),
                start_new_session=True,  # so that Ctrl-C reaches only boundtui, and nothing can type into its terminal
            )
        # On an error, the pipe must close before the supervisor is waited for.
        with supervisor, stop_pipe, selectors.DefaultSelector() as selector:
            output = _OutputReader(supervisor, selector, show)
            ending = _wait(supervisor, output, deadline=began + seconds, cancel=cancel, stop=stop_pipe.close)
            output.live.flush()
    code = supervisor.returncode
    return CommandResult(
        ending=ending,
        exit_code=code if code >= 0 else 128 - code,
        stdout=output.stdout.text(),
        stderr=output.stderr.text(),
        seconds=time.monotonic() - began,
    )


class _OutputReader:
    """Reads a process's stdout and stderr, to keep them and to show them."""

    def __init__(
        self, process: subprocess.Popen[bytes], selector: selectors.BaseSelector, show: Callable[[str], None]
    ) -> None:
        self.stdout = ClippedOutput()
        self.stderr = ClippedOutput()
        self.live = LiveOutput(show)
        self._selector = selector
        assert process.stdout and process.stderr
        selector.register(process.stdout, selectors.EVENT_READ, self.stdout)
        selector.register(process.stderr, selectors.EVENT_READ, self.stderr)

    @property
    def is_open(self) -> bool:
        return bool(self._selector.get_map())

    def read(self) -> None:
        """Take what has arrived, waiting only briefly."""
        for stream, _ in self._selector.select(_POLL_SECONDS):
            if data := os.read(stream.fd, 65536):
                kept: ClippedOutput = stream.data
                kept.add(data)
                self.live.add(stream.fd, data)
            else:
                self._selector.unregister(stream.fileobj)


def _wait(
    supervisor: subprocess.Popen[bytes],
    output: _OutputReader,
    *,
    deadline: float,
    cancel: Event,
    stop: Callable[[], None],
) -> Ending:
    """Read the output to its end, and call `stop` on a cancel or at the deadline."""
    ending: Ending = "exited"
    while output.is_open and supervisor.poll() is None:
        if ending == "exited" and (cancel.is_set() or time.monotonic() > deadline):
            ending = "cancelled" if cancel.is_set() else "timeout"
            stop()
        output.read()
    drained_by = time.monotonic() + _DRAIN_SECONDS
    while output.is_open and time.monotonic() < drained_by:
        output.read()
    return ending
