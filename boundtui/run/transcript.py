"""The transcript of a run: the prompts, the agent's output, and boundtui's own remarks."""

from pathlib import Path

from boundtui.storage.files import writing_state
from boundtui.workspace.output import ClippedOutput

TRANSCRIPT_BYTES = 2**20  # from its start, and as much again from the rest


class Transcript:
    """Writes a transcript of bounded size.

    Its start goes to disk as it comes, so that a kill leaves it there. The end of a long one follows on `flush`.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._room = TRANSCRIPT_BYTES
        self._rest = ClippedOutput(TRANSCRIPT_BYTES)

    def add(self, text: str) -> None:
        data = text.encode(errors="replace")
        self._append(data[: self._room])
        self._rest.add(data[self._room :])
        self._room = max(self._room - len(data), 0)

    def flush(self) -> None:
        self._append(self._rest.text().encode())
        self._rest = ClippedOutput(TRANSCRIPT_BYTES)

    def _append(self, data: bytes) -> None:
        if data:
            with writing_state(), self._path.open("ab") as file:
                file.write(data)
