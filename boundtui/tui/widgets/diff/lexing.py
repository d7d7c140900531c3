"""Working out a diff pane's syntax colours in the background."""

from collections.abc import Callable
from functools import partial

from textual.widget import Widget

from boundtui.tui.common.jobs import Jobs
from boundtui.tui.widgets.diff.colours import Coloured, Stretch, SyntaxColours
from boundtui.tui.widgets.diff.model import Diff
from boundtui.tui.widgets.diff.rows import DiffRow

_LEXING = "lexing"


class BackgroundLexer:
    """Lexes what the diff on show wants, and then what the one likely to follow it wants.

    It calls `repaint` when colours arrive for lines that were painted without them.
    """

    def __init__(self, pane: Widget, shown: SyntaxColours, repaint: Callable[[], object]) -> None:
        self.shown = shown
        self.upcoming = shown
        self._pane = pane
        self._repaint = repaint
        self._jobs = Jobs(pane)

    def follow(self, top: DiffRow, height: int) -> None:
        """Lex a page above and a page below the `height` lines in sight."""
        for side, line in (("old", top.old), ("new", top.new)):
            if line is not None:
                self.shown.expect(side, line - height)
                self.shown.expect(side, line + 2 * height)
        self.catch_up()

    def prepare(self, diff: Diff, colours: SyntaxColours, context: int) -> None:
        """Lex around the first edits of the diff that is likely to be shown next."""
        for edit in diff.edits[:3]:
            colours.expect("old", edit.old_start)
            colours.expect("new", max(0, edit.new_start - context))
            colours.expect("new", edit.new_end)
        self.upcoming = colours
        self.catch_up()

    def catch_up(self) -> None:
        """Lex whatever is wanted, once the frame that is being drawn is out."""
        if self._next_to_lex():
            self._pane.call_after_refresh(self._start)

    def _next_to_lex(self) -> SyntaxColours | None:
        if self._jobs.is_running(_LEXING):
            return None
        return next((colours for colours in (self.shown, self.upcoming) if colours.wanted), None)

    def _start(self) -> None:
        if colours := self._next_to_lex():
            work = partial(_lex, colours, list(colours.wanted))
            self._jobs.start(work, partial(self._lexed, colours), kind=_LEXING, droppable=True)

    def _lexed(self, colours: SyntaxColours, stretches: dict[Stretch, list[Coloured]]) -> None:
        for stretch, lines in stretches.items():
            colours.keep(stretch, lines)
        if colours is self.shown and colours.missed:
            colours.missed = False
            self._repaint()
        else:
            self.catch_up()


def _lex(colours: SyntaxColours, wanted: list[Stretch]) -> dict[Stretch, list[Coloured]]:
    return {stretch: colours.lex(stretch) for stretch in wanted}
