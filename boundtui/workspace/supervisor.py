"""Runs one command, and outlives it only to end whatever it started. A script: it imports nothing of boundtui.

Arguments: a pipe's descriptor, "wrapped" or "bare", then the command. When the pipe closes, because boundtui wants the
command ended or is itself dead, everything is asked to stop, and then killed.
"""

import errno
import os
import select
import signal
import sys
import time

GRACE_SECONDS = 2.0
_SET_CHILD_SUBREAPER = 36


def _adopt_orphans() -> None:
    """On Linux, a process that leaves its group or loses its parent stays our descendant."""
    try:
        import ctypes

        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    except (ImportError, OSError, AttributeError):
        return


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for name in os.listdir("/proc") if os.path.exists("/proc/self/stat") else ():
        try:
            with open(f"/proc/{int(name)}/stat", "rb") as file:
                parent = int(file.read().rpartition(b")")[2].split()[1])
        except (OSError, ValueError, IndexError):
            continue
        children.setdefault(parent, []).append(int(name))
    found = list(children.get(os.getpid(), ()))
    for pid in found:
        found += children.pop(pid, ())
    return found


def _send(targets: list[int], number: int) -> bool:
    """A negative target is a process group. True when any was still there."""
    reached = False
    for target in targets:
        try:
            os.kill(target, number)
            reached = True
        except OSError:
            continue
    return reached


def _reap(codes: dict[int, int]) -> None:
    while True:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return
        if not pid:
            return
        code = os.waitstatus_to_exitcode(status)
        codes[pid] = code if code >= 0 else 128 - code


def _end_all(child: int, wrapped: bool, codes: dict[int, int]) -> None:
    # A sandbox kills all inside it the moment that it is signalled, which would leave them no time to finish writing.
    found = _descendants()
    _send([pid for pid in found if not (wrapped and pid == child)] if found else [-child], signal.SIGTERM)
    began = time.monotonic()
    while time.monotonic() < began + 3 * GRACE_SECONDS:
        _reap(codes)
        late = time.monotonic() > began + GRACE_SECONDS
        if not _send([-child, *_descendants()], signal.SIGKILL if late else 0):
            return
        time.sleep(0.02)


def _spawn(command: list[str]) -> int:
    try:
        return os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))
    except OSError as error:
        if error.errno != errno.ENOEXEC or command[0] == "/bin/sh":
            raise
        return _spawn(["/bin/sh", *command])  # a script with no #! line, as a shell would run it


def main(lifeline: int, wrapped: bool, command: list[str]) -> int:
    _adopt_orphans()
    for name in os.listdir("/dev/fd"):
        if int(name) > 2:
            try:
                os.set_inheritable(int(name), False)
            except OSError:
                continue
    woken, waker = os.pipe()
    os.set_blocking(waker, False)
    signal.set_wakeup_fd(waker, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, frame: None)
    try:
        child = _spawn(command)
    except OSError as error:
        print(f"boundtui: cannot start {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    codes: dict[int, int] = {}
    while child not in codes:
        ready = select.select([lifeline, woken], [], [])[0]
        if lifeline in ready or set(os.read(woken, 4096)) - {signal.SIGCHLD}:
            break
        _reap(codes)
    finished = child in codes
    _end_all(child, wrapped, codes)
    return codes[child] if finished else 128 + signal.SIGTERM  # told to stop: even a clean exit is no success


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2] == "wrapped", sys.argv[3:]))
