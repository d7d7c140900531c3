"""The ticket, goal, cap, setup and checks. Each keystroke goes into the draft, so no way of leaving loses it."""

import re
from collections.abc import Callable, Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen
from textual.widgets import Input, TextArea

from boundtui.sets.model import Sets
from boundtui.text import visible_lines
from boundtui.tui.widgets.fitting import Static

_LABELS = {"ticket": "Ticket", "goal": "Goal", "max_write_files": "Cap", "setup": "Setup", "checks": "Checks"}
_EXAMPLES = {
    "ticket": "such as CART-142",
    "goal": "what the agent is to do, in a sentence",
    "max_write_files": "the most files that the change may write",
    "setup": "a command to run before the checks, such as uv sync",
    "checks": "one a line, such as  tests: pytest -q",
}


def checks_text(checks: Mapping[str, str]) -> str:
    return "\n".join(f"{name}: " + command.replace("\n", "\n  ") for name, command in checks.items())


def parse_checks(text: str, known: Mapping[str, str]) -> dict[str, str]:
    """`name: command` on each line. An indented line goes on the one above, and a bare command is given a name."""
    named = re.compile("(" + "|".join([*map(re.escape, known), r"[\w.-]+"]) + r"):(?:\s+|$)")
    checks: dict[str, str] = {}
    for block in re.split(r"\n(?!  )", text):
        block = block.replace("\n  ", "\n").strip()
        match = named.match(block)
        name, command = (match[1], block[match.end() :]) if match else ("check" if checks else "tests", block)
        free = (name if number == 1 else f"{name}-{number}" for number in range(1, len(checks) + 2))
        if command:
            checks[next(one for one in free if one not in checks)] = command
    return checks


class TicketForm(ModalScreen[None]):
    """`typed` gets the keys of the fields that differ from `sets`. A field left alone keeps its exact value."""

    CSS_PATH = ["../../dialogs.tcss", "declare.tcss"]  # noqa: RUF012 - Textual declares it so
    AUTO_FOCUS = "#ticket"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,ctrl+s", "dismiss", "Done", id="ticket.done", tooltip="Keep what was typed, and go back"),
        Binding("down", "app.focus_next", "Next field", id="ticket.next", tooltip="Go to the next field"),
        Binding("up", "app.focus_previous", "Previous field", id="ticket.previous", tooltip="Go to the field above"),
    ]

    def __init__(self, sets: Sets, typed: Callable[[dict[str, object]], object]) -> None:
        super().__init__(classes="dialog")
        self._sets, self._typed = sets, typed
        self._shown = {key: visible_lines(str(getattr(sets, key))) for key in _LABELS}
        self._shown["checks"] = visible_lines(checks_text(sets.checks))

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False) as box:
            box.border_title = "Ticket"
            box.border_subtitle = "tab next field   esc done"
            for key, text in self._shown.items():
                with Horizontal(classes="field"):
                    yield Static(_LABELS[key])
                    if key == "checks" or "\n" in text:
                        yield TextArea(
                            text, id=key, placeholder=_EXAMPLES[key], compact=True, highlight_cursor_line=False
                        )
                    else:
                        digits = r"[0-9]{0,6}" if key == "max_write_files" else None
                        yield Input(text, _EXAMPLES[key], id=key, restrict=digits, compact=True)
            yield Static(id="problem")

    def on_input_changed(self) -> None:
        texts = {box.id: box.value for box in self.query(Input)} | {box.id: box.text for box in self.query(TextArea)}
        changed = {key: texts[key] for key, shown in self._shown.items() if texts.get(key, shown) != shown}
        keys: dict[str, object] = {key: text.strip() for key, text in changed.items()}
        problem = ""
        if "checks" in changed:
            keys["checks"] = parse_checks(changed["checks"], self._sets.checks)
        if "max_write_files" in changed:
            keys["max_write_files"] = int(changed["max_write_files"] or 0) or self._sets.max_write_files
            if not changed["max_write_files"].strip("0"):
                problem = f"The cap must be 1 or more; until then it stays {self._sets.max_write_files}."
        self.query_one("#problem", Static).update(Text(problem))
        self._typed(keys)

    def on_text_area_changed(self) -> None:
        self.on_input_changed()

    def on_input_submitted(self) -> None:
        self.dismiss()
