"""What the Split screen shows in place of the board while a job runs."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import ProgressBar

from boundtui.text import visible
from boundtui.tui.widgets.fitting import Static


class ProgressPanel(Vertical):
    """The step that a job is at, over a bar."""

    def compose(self) -> ComposeResult:
        yield Static()
        yield ProgressBar(show_eta=False, show_percentage=False)

    def show_step(self, step: str, done: int = 0, total: int = 0) -> None:
        """With no total, the bar only shows that something is going on."""
        words = f"{step}: {done:,} of {total:,}" if total else step
        self.query_one(Static).update(Text(visible(words)))
        self.query_one(ProgressBar).update(total=total or None, progress=done)
