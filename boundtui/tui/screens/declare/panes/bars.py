"""The lines above and below the panes: the title, the meter and the status line."""

import math
from collections.abc import Mapping

from rich.text import Text

from boundtui.text import visible
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.screens.declare.panes.panel import TextPanel
from boundtui.tui.widgets.title import TitleBar

_LONGEST_BAR = 12
_LABELS = {"read": "READ", "frozen": "FROZEN", "none": "OUT OF SCOPE", "companion": "COMPANION", "secret": "SECRET"}
_SHOWN_WHEN_EMPTY = ("read", "frozen")


class DraftTitle(TitleBar):
    """The ticket's name, and that nothing is sealed yet."""

    def __init__(self, model: DeclareModel) -> None:
        super().__init__("declare")
        self._model = model

    def redraw(self) -> None:
        state = "draft, not sealed" if self._model.may_seal else "draft, not signed"
        if ticket := self._model.sets.ticket:
            self.describe(ticket, state)
        else:
            self.describe("", f"no ticket yet ({key_label(self, 'declare.ticket')})  {state}")


class Meter(TextPanel):
    """How much of the cap is used, and the sizes of the other sets, as far as they fit."""

    def __init__(self, model: DeclareModel) -> None:
        super().__init__(id="meter")
        self._model = model

    def redraw(self, counts: Mapping[str, int]) -> None:
        """`counts` has the number of files in each set, and is empty until they have been counted."""
        palette = palette_of(self.app)
        answered = self._model.last_answered
        line = _cap_bar(answered.write_count if answered else 0, self._model.sets.merged.max_write_files, palette)
        width = self.screen.size.width - 2
        for name, label in _LABELS.items():
            part = f"   {label} {counts.get(name, 0):,}"
            is_wanted = name in counts or name in _SHOWN_WHEN_EMPTY
            if counts and is_wanted and len(line) + len(part) <= width:
                line.append(part, palette.sets[name])
        self.show(line)


def _cap_bar(used: int, cap: int, palette: Palette) -> Text:
    style = palette.leak if used > cap else palette.sets["write"] + palette.strong
    length = min(cap, _LONGEST_BAR)
    filled = min(length, math.ceil(used * length / cap))
    return Text.assemble(
        (f"WRITE {used:,}/{cap:,} ", style), ("■" * filled, style), ("·" * (length - filled), palette.faint)
    )


class StatusLine(TextPanel):
    """What the last key did, or why it did nothing."""

    def __init__(self, model: DeclareModel) -> None:
        super().__init__(id="status")
        self._model = model

    def redraw(self) -> None:
        palette = palette_of(self.app)
        status = self._model.status
        self.show(Text(visible(status.text), palette.warning if status.is_warning else palette.muted))
