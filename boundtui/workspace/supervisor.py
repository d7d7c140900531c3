"""Runs one command, and outlives it only to end whatever it started. A script: it imports nothing of boundtui.

Arguments: a pipe's descriptor, "sandboxed" or "bare", then the command. When the pipe closes, because boundtui wants
the command ended or is itself dead, everything is asked to stop, and then killed.
"""

import errno
import os
import select
import signal
import sys
import time

_GRACE_SECONDS = 2.0  # between SIGTERM and SIGKILL
_GIVE_UP_SECONDS = 6.0
_PR_SET_CHILD_SUBREAPER = 36


def main(stop_pipe: int, sandboxed: bool, command: list[str]) -> int:
    """Returns the command's exit code, as a shell would give it."""
    _adopt_orphans()
    _keep_descriptors_private()
    signal_pipe = _pipe_for_signals()
    try:
        child = _spawn(command)
    except OSError as error:
        print(f"boundtui: cannot start {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    exit_code = _wait_for(child, stop_pipe, signal_pipe)
    _end_descendants(child, sandboxed)
    if exit_code is None:  # it was told to stop, so even a clean exit is no success
        return 128 + signal.SIGTERM
    return exit_code


def _adopt_orphans() -> None:
    """On Linux, a process that leaves its group or loses its parent stays our descendant."""
    try:
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    except (ImportError, OSError, AttributeError):
        return


def _keep_descriptors_private() -> None:
    """The command inherits only stdin, stdout and stderr."""
    for name in os.listdir("/dev/fd"):
        if int(name) > 2:
            try:
                os.set_inheritable(int(name), False)
            except OSError:
                continue


def _pipe_for_signals() -> int:
    """Catch signals, and return a descriptor from which their numbers can be read."""
    read_end, write_end = os.pipe()
    os.set_blocking(write_end, False)
    signal.set_wakeup_fd(write_end, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, frame: None)
    return read_end


def _spawn(command: list[str]) -> int:
    """Start the command in a process group of its own."""
    try:
        return os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=(signal.SIGPIPE, signal.SIGXFSZ))
    except OSError as error:
        if error.errno != errno.ENOEXEC or command[0] == "/bin/sh":
            raise
        return _spawn(["/bin/sh", *command])  # a script with no #! line, as a shell would run it


def _wait_for(child: int, stop_pipe: int, signal_pipe: int) -> int | None:
    """The child's exit code, or None if the pipe or a signal says to stop first."""
    while True:
        readable, _, _ = select.select([stop_pipe, signal_pipe], [], [])
        if stop_pipe in readable:
            return None
        signals = os.read(signal_pipe, 4096)
        if any(number != signal.SIGCHLD for number in signals):
            return None
        exit_codes = _reap()
        if child in exit_codes:
            return exit_codes[child]


def _reap() -> dict[int, int]:
    """Collect the children that have ended, and return their exit codes by process id."""
    exit_codes: dict[int, int] = {}
    while True:
        try:
            pid, status = os.waitpid(-1, os.WNOHANG)
        except ChildProcessError:
            return exit_codes
        if not pid:
            return exit_codes
        code = os.waitstatus_to_exitcode(status)
        exit_codes[pid] = code if code >= 0 else 128 - code


def _end_descendants(child: int, sandboxed: bool) -> None:
    """Ask them to stop, and kill those that have not after the grace period."""
    process_group = -child
    targets = _descendants()
    if not targets:
        targets = [process_group]
    elif sandboxed:
        # A sandbox kills all inside it the moment that it is signalled, which leaves them no time to finish writing.
        targets = [pid for pid in targets if pid != child]
    _send(targets, signal.SIGTERM)

    began = time.monotonic()
    while time.monotonic() < began + _GIVE_UP_SECONDS:
        _reap()
        overdue = time.monotonic() > began + _GRACE_SECONDS
        number = signal.SIGKILL if overdue else 0  # signal 0 only asks whether a process exists
        if not _send([process_group, *_descendants()], number):
            return
        time.sleep(0.02)


def _descendants() -> list[int]:
    """Empty on a system with no /proc."""
    if not os.path.exists("/proc/self/stat"):
        return []
    children: dict[int, list[int]] = {}
    for name in os.listdir("/proc"):
        try:
            with open(f"/proc/{int(name)}/stat", "rb") as file:
                fields_after_name = file.read().rpartition(b")")[2].split()
            parent = int(fields_after_name[1])
        except (OSError, ValueError, IndexError):
            continue
        children.setdefault(parent, []).append(int(name))
    found = list(children.get(os.getpid(), ()))
    for pid in found:  # the list grows as it is read
        found += children.pop(pid, ())
    return found


def _send(targets: list[int], number: int) -> bool:
    """Send a signal, and say whether any target was still there. A negative target is a process group."""
    reached = False
    for target in targets:
        try:
            os.kill(target, number)
            reached = True
        except OSError:
            continue
    return reached


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2] == "sandboxed", sys.argv[3:]))
