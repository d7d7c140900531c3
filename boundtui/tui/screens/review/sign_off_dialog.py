"""The dialog of a sign-off: what would be signed, with its findings; a reason; then a key to sign."""

from collections.abc import Mapping
from typing import ClassVar, NamedTuple

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input

from boundtui.errors import BoundError
from boundtui.session.sign_off import SignOffPlan, clean_reason, in_brief
from boundtui.text import visible
from boundtui.tui.common.keys import bind, key_label
from boundtui.tui.common.messages import show_error
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette, palette_of
from boundtui.tui.widgets.dialogs import DIALOG_CSS, Dialog
from boundtui.tui.widgets.fitting import Static
from boundtui.verdict.review import Change
from boundtui.verify.explanations import LeakRole


class SignOffAnswer(NamedTuple):
    """What was typed, and whether to sign with it."""

    reason: str
    confirmed: bool


class SignOffDialog(Dialog[SignOffAnswer]):
    """It signs nothing itself. `evidence` is what the checks showed, if they have run on this change."""

    CSS_PATH = [DIALOG_CSS, "sign_off_dialog.tcss"]  # noqa: RUF012 - Textual's own attribute
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("sign_off.sign", "y", "sign", "Sign", "Sign, once a reason is given"),
        bind("sign_off.down", "down", "move(1)", "Down", "Scroll the files down"),
        bind("sign_off.up", "up", "move(-1)", "Up", "Scroll the files up"),
        bind("sign_off.page_down", "pagedown", "move(10)", "Page down", "Scroll the files down by ten lines"),
        bind("sign_off.page_up", "pageup", "move(-10)", "Page up", "Scroll the files up by ten lines"),
        bind("sign_off.cancel", "escape", "back", "Cancel", "Go back to the reason, and then sign nothing"),
    ]
    HINTS = "{sign_off.up} {sign_off.down} scroll   enter go on   {sign_off.cancel} cancel"

    def __init__(self, plan: SignOffPlan, evidence: str, roles: Mapping[str, LeakRole], reason: str) -> None:
        super().__init__(plan.title, VerticalScroll(can_focus=False))
        self._plan = plan
        self._evidence = evidence
        self._roles = roles
        self._reason = Input(reason, placeholder="Why is it right? Every report will quote this.", compact=True)
        self._question = Static(id="question")

    def compose_body(self) -> ComposeResult:
        palette = palette_of(self.app)
        for line in self._plan.about_earlier():
            yield Static(Text(visible(line), palette.accent))
        yield Static(self._table(palette))
        with Vertical(id="answer"):
            if self._evidence:
                yield Static(Text.assemble(("Checks: ", palette.muted), visible(self._evidence)))
            for warning in self._plan.warnings():
                yield Static(Text(visible(warning), palette.warning))
            yield Static(Text(visible(self._plan.place.describe()), palette.muted))
            yield self._reason
            yield self._question

    def _table(self, palette: Palette) -> Table:
        table = Table.grid(padding=(0, 1))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold")
        for change in self._plan.changes_to_read:
            self._add_file(table, change, palette)
        return table

    def _add_file(self, table: Table, change: Change, palette: Palette) -> None:
        name = Text.assemble((visible(change.path), palette.strong), "  ", (visible(in_brief(change)), palette.muted))
        table.add_row(Text(change.status, palette.leak if change.leak else palette.warning), name)
        if leak := self._roles.get(change.path):
            table.add_row("", Text.assemble((f"{leak.role} ", palette.accent), visible(leak.sentence)))
        for finding in self._plan.findings_on(change):
            mark = f"{SEVERITY_MARKS[finding.severity]} {finding.severity} "
            message = visible(f"line {finding.line}: {finding.message}")
            table.add_row("", Text.assemble((mark, palette.severities[finding.severity]), message))

    def on_input_submitted(self) -> None:
        try:
            clean_reason(self._reason.value)
        except BoundError as error:
            show_error(self, error)
            return
        self._reason.disabled = True
        self.set_focus(None)
        question = f"Take this as your own, and sign it with {self._plan.key}?"
        self._question.update(Text(visible(question), palette_of(self.app).strong))
        hints = f"{key_label(self, 'sign_off.sign')} sign   {key_label(self, 'sign_off.cancel')} back"
        self.box.border_subtitle = Content(hints)

    def action_sign(self) -> None:
        if self._reason.disabled:
            self.dismiss(SignOffAnswer(self._reason.value, confirmed=True))

    def action_back(self) -> None:
        if not self._reason.disabled:
            self.dismiss(SignOffAnswer(self._reason.value, confirmed=False))
            return
        self._reason.disabled = False
        self._reason.focus()
        self._question.update("")
        self.box.border_subtitle = self.key_hints()

    def action_move(self, lines: int) -> None:
        self.box.scroll_relative(y=lines, animate=False)
