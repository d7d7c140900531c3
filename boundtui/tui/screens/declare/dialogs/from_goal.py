"""The dialog that suggests a write set from the goal, or from a pasted traceback."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.timer import Timer
from textual.widgets import OptionList, TextArea

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.files import no_progress
from boundtui.codegraph.suggest import SuggestedFile, suggest_write_set
from boundtui.codegraph.text_index import index_file
from boundtui.repo.history import recent_commits
from boundtui.session.goal_files import could_be_writable
from boundtui.text import visible, visible_lines
from boundtui.tui.common.keys import bind, key_label
from boundtui.tui.common.palette import palette_of
from boundtui.tui.common.progress import progress_of_current_job
from boundtui.tui.screens.declare.model.editor import DraftEditor
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.widgets.dialogs import Dialog
from boundtui.tui.widgets.fitting import Static

PAUSE_SECONDS = 0.3  # in the typing, before a search starts
_JOB = "suggest"
_WORTH_COUNTING = 500  # files; fewer take no time


class SuggestedFileList(OptionList):
    """Files to tick. A tick is a letter, because Textual's own SelectionList shows it by colour alone."""

    BINDINGS: ClassVar[list[BindingType]] = [
        bind("suggest.take", "enter", "screen.accept", "Accept", "Make the ticked files writable"),
        bind("suggest.tick", "space,w", "select", "Tick", "Tick the file, or untick it"),
        bind("suggest.down", "j", "cursor_down", "Down", "The next suggestion"),
        bind("suggest.up", "k", "cursor_up", "Up", "The previous suggestion"),
    ]

    def __init__(self) -> None:
        super().__init__(compact=True)
        self._files: Sequence[SuggestedFile] = ()
        self._ticked: set[str] = set()
        self._by_hand: set[str] = set()  # ticked or unticked by the user

    @property
    def ticked(self) -> list[str]:
        """The ticked paths, in the order of the list."""
        return [file.path for file in self._files if file.path in self._ticked]

    def fill(self, files: Sequence[SuggestedFile], ticked: set[str]) -> None:
        """What the user ticked or unticked stays so. A file that they ticked stays listed too."""
        chosen = self._ticked & self._by_hand
        missing = chosen - {file.path for file in files}
        self._files = [*files, *(file for file in self._files if file.path in missing)]
        self._ticked = (ticked - self._by_hand) | chosen
        self.set_options(map(self._row, self._files))
        self.highlighted = 0 if self._files else None

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        file = self._files[event.option_index]
        self._ticked ^= {file.path}
        self._by_hand.add(file.path)
        self.replace_option_prompt_at_index(event.option_index, self._row(file))

    def _row(self, file: SuggestedFile) -> Text:
        palette = palette_of(self.app)
        tick = ("[W]", palette.sets["write"] + palette.strong) if file.path in self._ticked else "[ ]"
        return Text.assemble(tick, " ", visible(file.path), "  ", (visible(file.reason), palette.muted))


class FromGoalDialog(Dialog[list[str] | None]):
    """Search as the user types, and close with the ticked paths.

    If the draft has no goal, the text becomes its goal however the dialog ends, even by quitting.
    """

    DEFAULT_CSS = """
    FromGoalDialog TextArea { height: 6; margin-bottom: 1; }
    FromGoalDialog SuggestedFileList { height: 8; background: $background; text-wrap: nowrap; text-overflow: ellipsis; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("suggest.accept", "ctrl+s", "accept", "Accept", "Make the ticked files writable"),
        bind("suggest.back", "escape", "back", "Back", "Leave the write set as it is"),
    ]
    HINTS = "tab text or list   {suggest.tick} tick   {suggest.accept} make writable   {suggest.back} back"

    def __init__(self, model: DeclareModel, editor: DraftEditor) -> None:
        super().__init__("Suggest a write set")
        self._model = model
        self._editor = editor
        self._pause: Timer | None = None
        self._history: list[list[str]] | None = None
        self._note = Static()
        goal = visible_lines(model.sets.goal)
        self.text_area = TextArea(goal, placeholder="Type the goal, or paste a traceback", compact=True)
        self.suggestions = SuggestedFileList()

    def compose_body(self) -> ComposeResult:
        yield self.text_area
        yield self._note
        yield self.suggestions

    def on_mount(self) -> None:
        if self.text_area.text:
            self.suggestions.focus()
        else:
            self.text_area.focus()
        self._search()

    def on_unmount(self) -> None:
        self._model.neighbours.cancel(_JOB)
        if not self.app.is_running:  # quitting, so neither key has closed the dialog
            self._keep_text()

    def on_text_area_changed(self) -> None:
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(PAUSE_SECONDS, self._search)

    def _search(self) -> None:
        text = self.text_area.text
        bounds = self._model.bounds
        self._show_note("Searching the source…")
        work = partial(self._suggest, text, partial(could_be_writable, bounds))
        self._model.neighbours.search(_JOB, work, partial(self._show_suggestions, text))

    def _suggest(self, text: str, eligible: Callable[[str], bool], codebase: Codebase) -> list[SuggestedFile]:
        """The job. Other jobs share the codebase, so it has this one's progress only meanwhile."""
        repo = self._model.files.repo
        if self._history is None:
            self._history = recent_commits(repo, "HEAD")
        codebase.files.progress = progress_of_current_job(self._show_progress)
        try:
            return suggest_write_set(text, codebase, eligible, history=self._history, index_file=index_file(repo.root))
        finally:
            codebase.files.progress = no_progress

    def _show_progress(self, step: str, done: int, total: int) -> None:
        if self.is_attached and total >= _WORTH_COUNTING:
            self._show_note(f"{step}: {done:,} of {total:,}. {key_label(self, 'suggest.back')} cancels.")

    def _show_suggestions(self, text: str, files: Sequence[SuggestedFile]) -> None:
        if not self.is_attached or text != self.text_area.text:
            return
        ticked = {file.path for file in files if self._model.bounds.is_writable(file.path)}
        if files:
            ticked.update(file.path for file in files if file.is_near_certain)
            self._show_note("Likeliest first. A guess from the source: tick each file to change.")
        else:
            self._show_note("No path or symbol matches.")
        self.suggestions.fill(files, ticked)

    def _show_note(self, note: str) -> None:
        """Say how the search is going, if there is anything to search for."""
        self._note.update(Text(note if self.text_area.text.strip() else "", palette_of(self.app).muted))

    def action_accept(self) -> None:
        if paths := self.suggestions.ticked:
            self._keep_text()
            self.dismiss(paths)
        else:
            self._note.update(
                Text(
                    f"Nothing is ticked. {key_label(self, 'suggest.tick')} ticks a file.", palette_of(self.app).warning
                )
            )

    def action_back(self) -> None:
        self._keep_text()
        self.dismiss(None)

    def _keep_text(self) -> None:
        self._editor.offer_goal(self.text_area.text.strip())
