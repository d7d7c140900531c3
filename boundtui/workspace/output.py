"""Keeping and showing a command's output, however much of it there is."""

import codecs
import time
from collections.abc import Callable

KEPT_BYTES = 128 * 1024  # of each stream
_LIVE_BYTES_A_SECOND = 256 * 1024  # more than anyone reads, and little enough not to stall a screen
_SKIPPED_TAIL_BYTES = 4096


class ClippedOutput:
    """Keeps `limit` bytes of a stream: a quarter from its start, and the rest from its end."""

    def __init__(self, limit: int = KEPT_BYTES) -> None:
        self._head_size = limit // 4
        self._tail_size = limit - self._head_size
        self._head = b""
        self._tail = b""
        self._total = 0

    def add(self, data: bytes) -> None:
        self._total += len(data)
        room = self._head_size - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-self._tail_size :]

    def text(self) -> str:
        lost = self._total - len(self._head) - len(self._tail)
        gap = f"\n[boundtui: {lost:,} bytes left out]\n".encode() if lost else b""
        return (self._head + gap + self._tail).decode(errors="replace")


class LiveOutput:
    """Shows output as it comes, and skips what comes too fast.

    The end of what was skipped is shown all the same, since that is where a program says how it ended.
    """

    def __init__(self, show: Callable[[str], None]) -> None:
        self._show = show
        self._second = 0
        self._room = 0  # the bytes that may still be shown in this second
        self._skipped = 0
        self._skipped_tail = b""
        self._decoders: dict[int, codecs.IncrementalDecoder] = {}

    def add(self, stream: int, data: bytes) -> None:
        """`stream` is a descriptor. A character may be cut in two between reads, so each has its own decoder."""
        second = int(time.monotonic())
        if second != self._second:
            self._second = second
            self._room = _LIVE_BYTES_A_SECOND
            self.flush()
        shown = data[: self._room]
        skipped = data[self._room :]
        self._room -= len(shown)
        self._skipped += len(skipped)
        self._skipped_tail = (self._skipped_tail + skipped)[-_SKIPPED_TAIL_BYTES:]
        if shown:
            if stream not in self._decoders:
                self._decoders[stream] = codecs.getincrementaldecoder("utf-8")("replace")
            self._show(self._decoders[stream].decode(shown))

    def flush(self) -> None:
        """Say how much was skipped, and show its end."""
        if not self._skipped:
            return
        lost = self._skipped - len(self._skipped_tail)
        gap = f"\n[boundtui: {lost:,} bytes not shown]\n" if lost else ""
        self._show(gap + self._skipped_tail.decode(errors="replace"))
        self._skipped = 0
        self._skipped_tail = b""
