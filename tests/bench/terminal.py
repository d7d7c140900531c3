"""A program in a 170x50 pane of tmux, which answers the questions that programs ask of a terminal.

The pane's output is read as tmux receives it, through a control client, so that no polling takes a core.
"""

import os
import select
import shlex
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

COLUMNS, LINES = 170, 50
_LONGEST_WAIT = 120
_SAME_FRAME = 0.002  # a frame is written at once, so a longer silence ends it


class Terminal(ExitStack):
    """Entering it starts the program, and the clock."""

    def __init__(self, root, command):
        super().__init__()
        self._root = root
        self._command = shlex.join(map(str, command))
        self._unfinished_line = b""

    def __enter__(self):
        folder = Path(self.enter_context(tempfile.TemporaryDirectory()))
        tmux = ["tmux", "-S", folder / "socket", "-f", os.devnull, "-u"]
        script = f"echo $$ $PPID > {folder}/pid; echo waiting; read go; COLORTERM=truecolor exec {self._command}"
        session = ["new-session", "-x", str(COLUMNS), "-y", str(LINES), "-c", self._root, "sh", "-c", script]
        self._tmux = self.enter_context(
            subprocess.Popen([*tmux, "-C", *session], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        )
        self.callback(self._tmux.kill)
        self.wait_for("waiting")
        self._pid, self._server_pid = map(int, (folder / "pid").read_text().split())
        self.callback(self._kill)
        self.began = time.perf_counter()
        self.press("Enter")
        return self

    def _kill(self):
        """`kill-server` can wait for ever on a control client."""
        with suppress(ProcessLookupError):
            os.kill(self._server_pid, signal.SIGKILL)
            os.killpg(self._pid, signal.SIGKILL)

    def press(self, key):
        """By tmux's name for it."""
        self._tmux.stdin.write(f"send-keys {key}\n".encode())

    def read(self, seconds):
        """What the program wrote next, with control characters as octal escapes. Empty after that long a silence."""
        while select.select([self._tmux.stdout], [], [], seconds)[0]:
            data = self._tmux.stdout.read(1 << 20)
            assert data, "the program ended"
            *lines, self._unfinished_line = (self._unfinished_line + data).split(b"\n")
            if written := b"".join(line.split(b" ", 2)[2] for line in lines if line.startswith(b"%output ")):
                return written
        return b""

    def wait_for(self, *words):
        """Until all the words have been written."""
        shown = b""
        deadline = time.monotonic() + _LONGEST_WAIT
        while not all(word.encode() in shown for word in words):
            assert time.monotonic() < deadline, f"{words} never appeared: {shown[-2000:]}"
            shown += self.read(1)

    def wait_for_silence(self, seconds):
        while self.read(seconds):
            pass

    def time_key(self, key):
        """The milliseconds from a key to the end of the next frame, and that frame."""
        began = time.perf_counter()
        self.press(key)
        frame = self.read(10)
        assert frame, f"{key} drew nothing"
        ended = time.perf_counter()
        while more := self.read(_SAME_FRAME):
            frame += more
            ended = time.perf_counter()
        return (ended - began) * 1000, frame

    def peak_megabytes(self):
        """The most that the program's own process has held."""
        status = Path(f"/proc/{self._pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def on_screen(root, command, words):
    """Seconds from the start of a program until it has shown all the words."""
    with Terminal(root, command) as terminal:
        terminal.wait_for(*words)
        return time.perf_counter() - terminal.began
