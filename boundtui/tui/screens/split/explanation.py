"""The panel under the board: the file and the part under the cursor, and the warnings."""

from rich.text import Text

from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import palette_of
from boundtui.tui.widgets.fitting import Static

_MOST_ALERTS = 5


class ExplanationPanel(Static):
    """Its height follows the terminal's size alone, so that the board stays still as the cursor moves."""

    def show(self, under_cursor: list[Text], alerts: list[Text]) -> None:
        """`under_cursor` is two lines. Alerts that do not fit end in the key that shows them all."""
        size = self.screen.size
        rows_per_line = 2 if size.width < 140 and size.height >= 24 else 1
        width = max(10, size.width - 2)
        cursor_height = 2 * rows_per_line
        alerts_height = rows_per_line + 1

        cursor_rows = self._wrapped(under_cursor, width, rows_per_line)
        cursor_rows += [Text()] * (cursor_height - len(cursor_rows))
        alert_rows = self._wrapped(alerts[:_MOST_ALERTS], width, rows_per_line)
        if len(alert_rows) > alerts_height:
            alert_rows = alert_rows[:alerts_height]
            more = f" {key_label(self, 'split.why')} shows all"
            alert_rows[-1].truncate(width - len(more), overflow="ellipsis")
            alert_rows[-1].append(more, palette_of(self.app).accent)
        self.styles.height = cursor_height + alerts_height
        self.update(Text("\n").join(cursor_rows + alert_rows))

    def _wrapped(self, lines: list[Text], width: int, most_rows: int) -> list[Text]:
        """Each line in at most so many rows. Its last row holds all the rest, and is cut off when drawn."""
        all_rows = []
        for line in lines:
            rows = list(line.wrap(self.app.console, width)) or [Text()]
            if len(rows) > most_rows:
                rows[most_rows - 1 :] = [Text(" ").join(rows[most_rows - 1 :])]
            all_rows += rows
        return all_rows
