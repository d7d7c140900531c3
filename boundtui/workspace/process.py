"""Launching a command: live and bounded output, a time limit, cancelling, and nothing left running."""

import codecs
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

KEPT_BYTES = 128 * 1024  # of each stream: its first quarter, and the rest from its end
LIVE_BYTES_A_SECOND = 256 * 1024  # more than anyone reads, and little enough not to stall a screen
_LAST_WORDS = 4096  # the end of a flood is shown, since that is where a program says how it ended
_SUPERVISOR = Path(__file__).with_name("supervisor.py")

Ending = Literal["exited", "timeout", "cancelled"]


@dataclass(frozen=True)
class CommandResult:
    ending: Ending
    exit_code: int  # 128 + N for signal N
    stdout: str
    stderr: str
    seconds: float


class ClippedOutput:
    """The start and the end of a stream of any length."""

    def __init__(self, most: int = KEPT_BYTES) -> None:
        self._head_size, self._tail_size = most // 4, most - most // 4
        self._head, self._tail, self._total = b"", b"", 0

    def add(self, data: bytes) -> None:
        self._total += len(data)
        room = self._head_size - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-self._tail_size :]

    def text(self) -> str:
        lost = self._total - len(self._head) - len(self._tail)
        gap = f"\n[boundtui: {lost:,} bytes left out]\n".encode() if lost else b""
        return (self._head + gap + self._tail).decode(errors="replace")


class _Live:
    """Passes output on as it comes, and skips what comes faster than LIVE_BYTES_A_SECOND."""

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show, self._second, self._room, self._skipped = show, 0, 0, 0
        self._last = b""
        self._decoders: dict[int, codecs.IncrementalDecoder] = {}

    def add(self, stream: int, data: bytes) -> None:
        if (second := int(time.monotonic())) != self._second:
            self._second, self._room = second, LIVE_BYTES_A_SECOND
            self.flush()
        shown = data[: self._room]
        self._room -= len(shown)
        self._skipped += len(data) - len(shown)
        self._last = (self._last + data[len(shown) :][-_LAST_WORDS:])[-_LAST_WORDS:]
        if shown:
            self._show(
                self._decoders.setdefault(stream, codecs.getincrementaldecoder("utf-8")("replace")).decode(shown)
            )

    def flush(self) -> None:
        if self._skipped:
            gap = f"\n[boundtui: {lost:,} bytes not shown]\n" if (lost := self._skipped - len(self._last)) else ""
            self._show(gap + self._last.decode(errors="replace"))
            self._skipped, self._last = 0, b""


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
    holding: Sequence[int] = (),
) -> CommandResult:
    """`sandbox` goes before the command. The descriptors in `holding`, such as locks, stay open until all has ended."""
    listen, lifeline = os.pipe()
    began = time.monotonic()
    with open(lifeline, "wb") as line:
        with open(listen, "rb"), open(stdin or os.devnull, "rb") as given, _SUPERVISOR.open("rb") as script:
            # Started by descriptor, so that whoever kills all that is named boundtui leaves the keeper to tidy up.
            python = [os.path.realpath(sys.executable), "-I", "-S", f"/dev/fd/{script.fileno()}"]
            process = subprocess.Popen(
                [*python, str(listen), "wrapped" if sandbox else "bare", *sandbox, *command],
                cwd=folder,
                env=env,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=(listen, script.fileno(), *holding),
                start_new_session=True,  # so that Ctrl-C reaches only boundtui, and nothing can type into its terminal
            )
        with process, line, selectors.DefaultSelector() as selector:
            ending: Ending = "exited"
            out, err, live = ClippedOutput(), ClippedOutput(), _Live(show)
            for stream, clip in ((process.stdout, out), (process.stderr, err)):
                assert stream
                selector.register(stream, selectors.EVENT_READ, clip)
            gone = None
            # Once the keeper is gone, only a process that it could not find can still hold a pipe open.
            while selector.get_map() and (gone is None or time.monotonic() < gone + 0.5):
                if process.poll() is not None:
                    gone = gone or time.monotonic()
                elif ending == "exited" and (cancel.is_set() or time.monotonic() > began + seconds):
                    ending = "cancelled" if cancel.is_set() else "timeout"
                    line.close()
                for key, _ in selector.select(0.05):
                    if data := os.read(key.fd, 65536):
                        key.data.add(data)
                        live.add(key.fd, data)
                    else:
                        selector.unregister(key.fileobj)
            live.flush()
    code = process.returncode if process.returncode >= 0 else 128 - process.returncode
    return CommandResult(ending, code, out.text(), err.text(), time.monotonic() - began)
