"""Live progress on stderr, and Ctrl-C as a request to stop, for the commands that launch programs."""

import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from boundtui.cli.output import explain, wants_colour
from boundtui.reports.ci_log import split_unfinished
from boundtui.reports.outcome import plain_output, receipt_label
from boundtui.text import visible
from boundtui.verify.receipts import Receipt
from boundtui.verify.runner import VerifyListener, VerifyStep


class ProgressPrinter:
    """Prints each step in bold, between the output of the programs that run."""

    def __init__(self) -> None:
        self._began = time.time()
        self._mid_line = False
        self._held = ""  # the end of the output so far, if more could make it a command to a CI system
        self.listener = VerifyListener(self._step, self._output, self._receipt)

    def say(self, line: str) -> None:
        """Print a line of boundtui's own."""
        self.end_line()
        if wants_colour():
            self._write(f"\x1b[1m{visible(line)}\x1b[0m\n")
        else:
            self._write(f"{visible(line)}\n")

    def end_line(self) -> None:
        """Finish the line that a program left open."""
        if self._mid_line or self._held:
            self._write(f"{self._held}\n")
            self._held = ""

    def _step(self, step: VerifyStep) -> None:
        if step.command:
            self.say(f"[{step.progress}] {step.check} on {step.where}: {step.command}")

    def _output(self, text: str) -> None:
        ready, self._held = split_unfinished(self._held + plain_output(text))
        self._write(ready)

    def _receipt(self, receipt: Receipt) -> None:
        how = f" in {receipt.seconds:.1f} s"
        if receipt.same_as:
            how = f", the same tree as {receipt.same_as}"
        elif receipt.started < self._began:
            how = ", by an earlier receipt for the same tree"
        self.say(f"      {receipt.check} on {receipt.purpose or receipt.subject}: {receipt_label(receipt)}{how}")

    def _write(self, text: str) -> None:
        if text:
            self._mid_line = not text.endswith("\n")
            with suppress(OSError):  # a terminal that was closed must not cost the work
                explain(text)


@contextmanager
def progress() -> Iterator[ProgressPrinter]:
    """A printer for the time that programs run. Meanwhile, a signal cancels the work and does not end boundtui."""
    printer = ProgressPrinter()
    old_handlers = {}
    for number in _stop_signals():
        old_handlers[number] = signal.signal(number, lambda number, frame: printer.listener.cancel.set())
    try:
        yield printer
    finally:
        printer.end_line()
        for number, handler in old_handlers.items():
            signal.signal(number, handler)


def _stop_signals() -> list[signal.Signals]:
    if threading.current_thread() is not threading.main_thread():
        return []  # only the main thread may set a handler
    numbers = [signal.SIGINT]
    for name in ("SIGTERM", "SIGHUP"):
        number = getattr(signal, name, None)  # Windows has no SIGHUP
        if number is not None and signal.getsignal(number) != signal.SIG_IGN:  # ignored, as under nohup, it stays so
            numbers.append(number)
    return numbers
