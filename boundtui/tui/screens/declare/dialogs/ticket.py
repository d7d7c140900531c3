"""The form for the ticket's name, goal, cap, setup and checks."""

from collections.abc import Callable
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.widgets import Input, TextArea

from boundtui.sets.model import Sets
from boundtui.sets.ticket_edits import checks_text, parse_checks
from boundtui.text import visible_lines
from boundtui.tui.common.keys import bind
from boundtui.tui.widgets.dialogs import DIALOG_CSS, Dialog
from boundtui.tui.widgets.fitting import Static


class _FormField(NamedTuple):
    """The words around one field."""

    label: str
    placeholder: str


# By their keys in the sets file.
_FIELDS = {
    "ticket": _FormField("Ticket", "such as CART-142"),
    "goal": _FormField("Goal", "what the agent is to do, in a sentence"),
    "max_write_files": _FormField("Cap", "the most files that the change may write"),
    "setup": _FormField("Setup", "a command to run before the checks, such as uv sync"),
    "checks": _FormField("Checks", "one a line, such as  tests: pytest -q"),
}


class TicketForm(Dialog[None]):
    """A form that reports every keystroke, so that no way of leaving it loses what was typed.

    `on_typed` gets the keys and values of the fields that differ from `sets`. A field left alone keeps its exact value,
    even if it holds characters that cannot be shown, or stays inherited from the team.
    """

    CSS_PATH = [DIALOG_CSS, "ticket.tcss"]  # noqa: RUF012 - Textual declares it so
    AUTO_FOCUS = "#ticket"
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("ticket.done", "escape,ctrl+s", "dismiss", "Done", "Keep what was typed, and go back"),
        bind("ticket.next", "down", "app.focus_next", "Next field", "Go to the next field"),
        bind("ticket.previous", "up", "app.focus_previous", "Previous field", "Go to the field above"),
    ]
    HINTS = "tab next field   {ticket.done} done"

    def __init__(self, sets: Sets, on_typed: Callable[[dict[str, object]], object]) -> None:
        super().__init__("Ticket", VerticalScroll(can_focus=False))
        self._sets = sets.merged
        self._on_typed = on_typed
        self._initial = {key: visible_lines(_field_text(sets.merged, key)) for key in _FIELDS}
        self._fields = {key: _field_widget(key, text) for key, text in self._initial.items()}
        self._problem = Static(id="problem")

    def compose_body(self) -> ComposeResult:
        for key, widget in self._fields.items():
            yield Horizontal(Static(_FIELDS[key].label), widget, classes="field")
        yield self._problem

    def on_input_changed(self) -> None:
        self._report_changes()

    def on_text_area_changed(self) -> None:
        self._report_changes()

    def on_input_submitted(self) -> None:
        self.dismiss()

    def _report_changes(self) -> None:
        changes: dict[str, object] = {}
        problem = ""
        for key, text in self._changed_texts().items():
            if key == "checks":
                changes[key] = parse_checks(text, self._sets.checks)
            elif key != "max_write_files":
                changes[key] = text.strip()
            elif text and int(text) > 0:
                changes[key] = int(text)
            else:
                changes[key] = self._sets.max_write_files
                problem = f"The cap must be 1 or more; until then it stays {self._sets.max_write_files}."
        self._problem.update(Text(problem))
        self._on_typed(changes)

    def _changed_texts(self) -> dict[str, str]:
        changed = {}
        for key, widget in self._fields.items():
            text = widget.value if isinstance(widget, Input) else widget.text
            if text != self._initial[key]:
                changed[key] = text
        return changed


def _field_text(sets: Sets, key: str) -> str:
    return checks_text(sets.checks) if key == "checks" else str(getattr(sets, key))


def _field_widget(key: str, text: str) -> Input | TextArea:
    placeholder = _FIELDS[key].placeholder
    if key == "checks" or "\n" in text:
        return TextArea(text, id=key, placeholder=placeholder, compact=True, highlight_cursor_line=False)
    allowed = r"[0-9]{0,6}" if key == "max_write_files" else None
    return Input(text, placeholder, id=key, restrict=allowed, compact=True)
