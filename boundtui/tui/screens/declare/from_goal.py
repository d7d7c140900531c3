"""A write set suggested from the goal, or from a pasted traceback."""

from collections.abc import Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.timer import Timer
from textual.widgets import OptionList, TextArea

from boundtui.codegraph.suggest import SuggestedFile, suggest_write_set
from boundtui.sets import editing
from boundtui.sets.file import edited
from boundtui.sets.model import Sets
from boundtui.text import some, visible, visible_lines
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.declare.board import Board
from boundtui.tui.screens.declare.neighbours import Neighbourhood
from boundtui.tui.widgets.fitting import Static

PAUSE_SECONDS = 0.3


class Ticks(OptionList):
    """Ticked with a letter: the built-in list tells its ticks by colour alone."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "screen.accept", "Accept", id="suggest.take", tooltip="Make the ticked files writable"),
        Binding("space,w", "select", "Tick", id="suggest.tick", tooltip="Tick the file, or untick it"),
        Binding("j", "cursor_down", "Down", id="suggest.down", tooltip="The next suggestion"),
        Binding("k", "cursor_up", "Up", id="suggest.up", tooltip="The previous suggestion"),
    ]

    def __init__(self) -> None:
        super().__init__(compact=True)
        self._found: Sequence[SuggestedFile] = ()
        self._ticked: set[str] = set()

    @property
    def ticked(self) -> list[str]:
        return [one.path for one in self._found if one.path in self._ticked]

    def fill(self, found: Sequence[SuggestedFile], ticked: set[str]) -> None:
        self._found, self._ticked = found, ticked
        self.set_options(map(self._row, found))
        self.highlighted = 0 if found else None

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        one = self._found[event.option_index]
        self._ticked ^= {one.path}
        self.replace_option_prompt_at_index(event.option_index, self._row(one))

    def _row(self, one: SuggestedFile) -> Text:
        palette = palette_of(self.app)
        tick = ("[W]", palette.sets["write"] + palette.strong) if one.path in self._ticked else "[ ]"
        return Text.assemble(tick, " ", visible(one.path), "  ", (visible(one.reason), palette.muted))


class FromGoal(ModalScreen[None]):
    CSS_PATH = "../../dialogs.tcss"
    DEFAULT_CSS = """
    FromGoal TextArea { height: 6; margin-bottom: 1; }
    FromGoal Ticks { height: 8; background: $background; text-wrap: nowrap; text-overflow: ellipsis; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "accept", "Accept", id="suggest.accept", tooltip="Make the ticked files writable"),
        Binding("escape", "back", "Back", id="suggest.back", tooltip="Leave the write set as it is"),
    ]

    def __init__(self, board: Board, neighbourhood: Neighbourhood) -> None:
        super().__init__(classes="dialog")
        self._board, self._neighbourhood = board, neighbourhood
        self._timer: Timer | None = None
        self.typed = TextArea(
            visible_lines(board.sets.goal), placeholder="Type the goal, or paste a traceback", compact=True
        )
        self.ticks, self._state = Ticks(), Static()

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = "Suggest a write set"
            box.border_subtitle = "tab text or list   space tick   ctrl+s make writable   esc back"
            yield self.typed
            yield self._state
            yield self.ticks

    def on_mount(self) -> None:
        (self.ticks if self.typed.text else self.typed).focus()
        self._search()

    def on_text_area_changed(self) -> None:
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(PAUSE_SECONDS, self._search)

    def _search(self) -> None:
        text, bounds = self.typed.text, self._board.bounds
        self._state.update(Text("Searching paths and symbols…" if text.strip() else "", palette_of(self.app).muted))
        search = partial(
            suggest_write_set, text, eligible=lambda path: bounds.set_of(path) in ("none", "read", "write")
        )
        self._neighbourhood.ask("suggest", search, partial(self._found, text))

    def _found(self, text: str, found: Sequence[SuggestedFile]) -> None:
        if not self.is_attached or text != self.typed.text:
            return
        palette, bounds = palette_of(self.app), self._board.bounds
        words = "Likeliest first. A guess from names: check each." if found else "No path or symbol matches."
        self._state.update(Text(words if text.strip() else "", palette.muted))
        self.ticks.fill(found, {one.path for at, one in enumerate(found) if at == 0 or bounds.is_writable(one.path)})

    def action_accept(self) -> None:
        def writable(sets: Sets) -> Sets:
            for path in paths:
                sets = editing.assign_path(sets, path, "write", board.ground.names)
            return sets

        board, paths = self._board, self.ticks.ticked
        if not paths:
            self._state.update(Text("Nothing is ticked.", palette_of(self.app).warning))
            return
        self.action_back()
        board.edit(writable, f"Now writable: {some(paths)}.")
        board.view.open_around(paths)
        board.view.reveal(paths[0])
        board.redraw()

    def action_back(self) -> None:
        if (text := self.typed.text.strip()) and not self._board.sets.goal:
            self._board.edit(lambda sets: edited(sets, goal=text), "That text is now the goal.")
        self.dismiss()
