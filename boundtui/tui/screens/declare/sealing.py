"""ctrl+s: what will be written and what the agent will be told; then the seal, and what to do next."""

import threading
from contextlib import suppress
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import ProgressBar

from boundtui.errors import BoundError
from boundtui.session.brief import brief
from boundtui.session.declare import STEPS, DeclareResult, declare, saved_sets
from boundtui.sets.file import dump_sets
from boundtui.text import count, decode, some, visible, visible_lines
from boundtui.tui.app import BoundApp
from boundtui.tui.common.external import copy_with_tool
from boundtui.tui.common.jobs import Working
from boundtui.tui.common.keys import MOVES
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.declare.board import Board, Outcome
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.hints import Hints
from boundtui.tui.widgets.title import TitleBar


def next_steps(declared: DeclareResult, place: object) -> list[str]:
    """For the screen, and for the terminal that it leaves behind."""
    files = [*declared.facts.writable, *declared.facts.planned]
    lines = [f"Sealed with {place}. Writable: {some(files, 8) or 'nothing'}."]
    if declared.earlier_edits:
        lines.append(f"Edited before the seal, and not blamed: {some(declared.earlier_edits, 8)}.")
    lines.append("Next: give the agent the output of `boundtui brief`. When it is done, run `boundtui`.")
    return [*map(visible, lines), visible_lines(declared.advice)]


class Preview(Working[Outcome | None]):
    CSS_PATH = "declare.tcss"
    AUTO_FOCUS = "#file"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "seal", "Write and seal", id="seal.confirm", tooltip="Write the sets file and seal it"),
        Binding("enter", "leave('sealed')", "Done", id="seal.done", tooltip="Once sealed, leave boundtui"),
        Binding("y", "copy", "Copy the brief", id="seal.copy", tooltip="Copy the brief for the agent"),
        Binding("v", "leave('review')", "Watch", id="seal.watch", tooltip="Once sealed, watch the agent's change"),
        Binding("tab", "app.focus_next", "Other pane", id="seal.other_pane", tooltip="Scroll the other pane"),
        Binding("escape", "back", "Back", id="seal.back", tooltip="Back to the tree, with nothing written"),
        *MOVES,
    ]

    def __init__(self, board: Board) -> None:
        super().__init__()
        self._board, self._sets = board, board.sets
        self.brief = brief(self._sets, board.consumers)
        self.declared: DeclareResult | None = None
        self._sealing = False
        self._idle = threading.Event()
        self._idle.set()
        self.title_bar = TitleBar("declare")

    def compose(self) -> ComposeResult:
        palette = palette_of(self.app)
        yield self.title_bar
        yield Static(self._summary(palette), id="summary")
        yield ProgressBar(len(STEPS), show_eta=False, show_percentage=False)
        with Horizontal(id="panes"):
            with VerticalScroll(id="file") as pane:
                pane.border_title = Text(visible(str(self._board.ground.place)))
                text = Text(visible_lines(decode(dump_sets(self._sets)).rstrip()))
                text.highlight_regex(r'(?m)^ +"[^"]*":', palette.accent)
                yield Static(text)
            with VerticalScroll(id="brief") as pane:
                pane.border_title = "The brief for the agent"
                yield Static(self._brief_text(palette))
        yield Hints()

    def on_mount(self) -> None:
        self.title_bar.describe(self._sets.ticket, "preview, not sealed")
        self._board.consumers_signal.subscribe(self, self._consumers_arrived)

    def _consumers_arrived(self, _: None) -> None:
        self.brief = brief(self._sets, self._board.consumers)
        self.query_one("#brief > Static", Static).update(self._brief_text(palette_of(self.app)))

    def _brief_text(self, palette: Palette) -> Text:
        text = Text(visible_lines(self.brief.rstrip()))
        text.highlight_regex(r"(?m)^# .*", palette.strong)
        text.highlight_regex(r"(?m)^- .*", palette.accent)
        return text

    def on_unmount(self) -> None:
        self._idle.wait()  # so that the exit code and the last words tell how a seal under way ended

    def _summary(self, palette: Palette) -> Text:
        asked, base = self._board.answered, self._board.draft.base
        verb = "writes" if base is None else "keeps" if base.plain() == self._sets.plain() else "rewrites"
        lines = [Text(f"Sealing {verb} the sets file, and records every file as it is now.")]
        if not self._sets.write:
            lines.append(Text("The write set is empty: any change at all will be a leak.", palette.warning))
        notes = asked.facts.notes if asked else []
        lines += [Text(visible(note), palette.warning) for note in notes[:3]]
        return Text("\n").join([*lines, *[Text(f"And {count(len(notes) - 3, 'more note')}.")] * (len(notes) > 3)])

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("seal", "back"):
            return not self._sealing and not self.declared
        return bool(self.declared) if action == "leave" else True

    def action_move(self, step: int) -> None:
        if self.focused:
            self.focused.scroll_relative(y=step, animate=False)

    def action_page(self, pages: float) -> None:
        self.action_move(int(self.query_one("#file").size.height * pages))

    def action_end(self, step: int) -> None:
        self.action_move(step * 10**6)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.brief)
        self.aside(partial(copy_with_tool, self.brief), self._copied)

    def _copied(self, surely: bool) -> None:
        self.say("Copied the brief." if surely else "Sent to the terminal's clipboard. `boundtui brief` prints it too.")

    def action_back(self) -> None:
        self.dismiss(None)

    def action_leave(self, outcome: Outcome) -> None:
        self.dismiss(outcome)

    def action_seal(self) -> None:
        self._set_sealing(True)
        self._show_step(STEPS[0])
        self.aside(partial(self._seal, self.app), self._sealed, self._failed)

    def _seal(self, app: object) -> DeclareResult:
        ground, draft = self._board.ground, self._board.draft

        def step(name: str) -> None:
            self.post_message(events.Callback(partial(self._show_step, name)))

        self._idle.clear()
        try:
            on_disk = saved_sets(ground.place)
            if on_disk not in (None, draft.base, self._sets):
                draft.base = on_disk
                raise ChangedOnDisk(
                    f"{ground.place} changed on disk while this screen was open.",
                    "Press enter to replace it; or go back and press u to take its sets.",
                )
            declared = declare(ground.repo, self._sets, ground.place, step)
            if declared.seal and isinstance(app, BoundApp):
                app.sealed = True
                app.parting += next_steps(declared, ground.place)
                with suppress(OSError):  # a draft left behind equals the file, and is never offered
                    draft.discard()
            return declared
        finally:
            self._idle.set()

    def _set_sealing(self, sealing: bool) -> None:
        self._sealing = self.query_one(ProgressBar).display = sealing
        self.refresh_bindings()

    def _show_step(self, step: str) -> None:
        if self._sealing:
            self.query_one("#summary", Static).update(f"{step}…")
            self.query_one(ProgressBar).update(progress=STEPS.index(step) + 0.5)

    def _sealed(self, declared: DeclareResult) -> None:
        if no := declared.answers.first_no:
            self._failed(BoundError(f"{declared.answers.verdict}: {no.detail}", no.action))
            return
        self.declared, palette = declared, palette_of(self.app)
        self._set_sealing(False)
        first, *rest = next_steps(declared, self._board.ground.place)
        words = Text("\n").join(Text(line, palette.muted if line is rest[-1] else "") for line in rest)
        badge = Text.assemble((" SEALED ", palette.good_badge), " ", (first.removeprefix("Sealed "), palette.strong))
        self.query_one("#summary", Static).update(Text.assemble(badge, "\n", words))
        self.title_bar.describe(self._sets.ticket, "sealed")

    def _failed(self, error: BoundError) -> None:
        palette, draft = palette_of(self.app), self._board.draft
        if isinstance(error, ChangedOnDisk) and draft.base:
            draft.change(draft.base, "Took the file as it is on disk.")
            draft.change(self._sets, "Your draft, in place of the file on disk.")
        self._set_sealing(False)
        words = Text.assemble((" NOT SEALED ", palette.bad_badge), " ", (visible(error.message), palette.strong))
        self.query_one("#summary", Static).update(words.append(f"\n{visible(error.remedy)}"))


class ChangedOnDisk(BoundError):
    pass
