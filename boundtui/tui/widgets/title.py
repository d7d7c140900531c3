"""The top line: the screen's name on the left, and what it is about on the right."""

from rich.cells import cell_len
from rich.text import Text
from textual.widget import Widget

from boundtui.text import visible
from boundtui.tui.common.palette import palette_of


class TitleBar(Widget):
    """The top line of a screen."""

    DEFAULT_CSS = "TitleBar { height: 1; padding: 0 1; background: $panel; }"

    def __init__(self, screen_name: str) -> None:
        super().__init__()
        self._screen_name = screen_name
        self._subject = ""
        self._abouts = [""]

    def describe(self, subject: str, *abouts: str) -> None:
        """Set the right side: a subject in bold, such as the ticket, and a few words about it.

        Of several `abouts` the first that fits is shown, and before the last the subject is cut.
        """
        described = visible(subject), [visible(about) for about in abouts]
        if described != (self._subject, self._abouts):
            self._subject, self._abouts = described
            self.refresh()

    def render(self) -> Text:
        palette = palette_of(self.app)
        left = Text.assemble(("boundtui", palette.accent + palette.strong), f"  {self._screen_name}  ", no_wrap=True)
        room = max(1, self.size.width - left.cell_len)
        subject = Text(self._subject, palette.strong)
        fitting = (about for about in self._abouts if subject.cell_len + 2 + cell_len(about) <= room)
        about = Text(next(fitting, self._abouts[-1]), palette.muted)
        if about and len(self._abouts) > 1:
            subject.truncate(max(1, room - about.cell_len - 2), overflow="ellipsis")
        right = Text("  ").join(part for part in (subject, about) if part)
        right.truncate(room, overflow="ellipsis")
        return left + " " * (self.size.width - left.cell_len - right.cell_len) + right
