"""Live progress on stderr, and Ctrl-C as a request to stop, for the commands that launch programs."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from boundtui.cli.output import explain, wants_colour
from boundtui.reports.outcome import cell, plain_output
from boundtui.text import visible
from boundtui.verify.checks import VerifyListener, VerifyStep
from boundtui.verify.receipts import Receipt


class ProgressPrinter:
    def __init__(self) -> None:
        self._mid_line = False
        self.watcher = VerifyListener(self._step, self._output, self._receipt)

    def say(self, line: str) -> None:
        shown = f"\x1b[1m{visible(line)}\x1b[0m" if wants_colour() else visible(line)
        self._write("\n" * self._mid_line + shown + "\n")

    def _step(self, step: VerifyStep) -> None:
        if step.command:
            self.say(f"[{step.done + 1}/{step.total}] {step.check} on {step.subject}: {step.command}")

    def _output(self, text: str) -> None:
        self._write(plain_output(text))

    def _receipt(self, receipt: Receipt) -> None:
        how = f", the same tree as {receipt.same_as}" if receipt.same_as else f" in {receipt.seconds:.1f} s"
        self.say(f"      {receipt.check} on {receipt.subject}: {cell(receipt)}{how}")

    def _write(self, text: str) -> None:
        if text:
            self._mid_line = not text.endswith("\n")
            with suppress(OSError):  # a terminal that was closed must not cost the work
                explain(text)


@contextmanager
def progress() -> Iterator[ProgressPrinter]:
    shown = ProgressPrinter()
    names = ("SIGINT", "SIGTERM", "SIGHUP") if threading.current_thread() is threading.main_thread() else ()
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    before = {
        number: signal.signal(number, lambda number, frame: shown.watcher.cancel.set())
        for number in numbers
        if number == signal.SIGINT or signal.getsignal(number) != signal.SIG_IGN  # as under nohup
    }
    try:
        yield shown
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
