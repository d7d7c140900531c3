"""Undo and redo, for any immutable state."""

from dataclasses import dataclass
from typing import Generic, TypeVar

State = TypeVar("State")


@dataclass(frozen=True)
class HistoryStep(Generic[State]):
    """The state to go to, and the description of the edit that this undoes or redoes."""

    state: State
    description: str


class History(Generic[State]):
    """The states before and after the present one, which the caller holds.

    Record the state before each edit, and take the one that `undo` or `redo` returns:

        history.record(self.sets, "Froze tests/.")
        self.sets = edited

        if step := history.undo(self.sets):
            self.sets = step.state
    """

    def __init__(self) -> None:
        self._past: list[HistoryStep[State]] = []
        self._future: list[HistoryStep[State]] = []

    @property
    def edits(self) -> int:
        """How many edits can be undone."""
        return len(self._past)

    def record(self, before: State, description: str = "", *, amend: bool = False) -> None:
        """Note an edit, which ends any redoing. With `amend`, it is undone together with the last one."""
        if not amend:
            self._past.append(HistoryStep(before, description))
        self._future.clear()

    def undo(self, present: State) -> HistoryStep[State] | None:
        """The step back, or None if there is nothing to undo."""
        return _step(present, source=self._past, target=self._future)

    def redo(self, present: State) -> HistoryStep[State] | None:
        """The step forward, or None if there is nothing to redo."""
        return _step(present, source=self._future, target=self._past)


def _step(
    present: State, *, source: list[HistoryStep[State]], target: list[HistoryStep[State]]
) -> HistoryStep[State] | None:
    if not source:
        return None
    step = source.pop()
    target.append(HistoryStep(present, step.description))
    return step
