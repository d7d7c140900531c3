"""The dialog of a decision: what is still open, a message, and a key for each answer."""

from collections.abc import Iterator
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.widgets import Input

from boundtui.session.reviewing.record import DECISION_WORDS, DecisionKind
from boundtui.session.reviewing.rounds import Standing
from boundtui.text import count, visible
from boundtui.tui.common.keys import bind, bindings_of, key_label
from boundtui.tui.common.palette import palette_of
from boundtui.tui.widgets.dialogs import Dialog
from boundtui.tui.widgets.fitting import Static
from boundtui.verdict.review import Review


class DecisionAnswer(NamedTuple):
    """What was typed, and what was chosen. A confirmed answer of no kind takes the decision back."""

    message: str
    confirmed: bool
    kind: DecisionKind | None = None


class DecisionDialog(Dialog[DecisionAnswer]):
    """It records nothing itself."""

    AUTO_FOCUS = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        bind("decide.approve", "a", "choose('approved')", "Approve", "Approve the change as it is now"),
        bind("decide.send_back", "s", "choose('sent_back')", "Send back", "Ask for another round"),
        bind("decide.reject", "r", "choose('rejected')", "Reject", "Reject the change"),
        bind("decide.undo", "u", "undo", "Take back", "Leave the change undecided again"),
        bind("decide.message", "m,tab", "type", "Message", "Type a message to go with the decision"),
        bind("decide.cancel", "escape", "back", "Cancel", "Leave the message, and then decide nothing"),
    ]
    HINTS = "{decide.message} message   {decide.cancel} cancel"

    def __init__(self, review: Review, standing: Standing, message: str) -> None:
        super().__init__("Decide", VerticalScroll(can_focus=False))
        self._review = review
        self._standing = standing
        self._message = Input(message, placeholder="No message", compact=True, select_on_focus=False)

    def compose_body(self) -> ComposeResult:
        palette = palette_of(self.app)
        review = self._review
        lines = [Text.assemble((f" {review.verdict} ", palette.verdict_badge(review.verdict)), " whatever you decide.")]
        if decision := self._standing.decision:
            lines.append(Text(f"You have {DECISION_WORDS[decision.kind]} this change.", palette.accent))
        if left := ", ".join(self._still_open()):
            lines.append(Text(visible(f"Still open: {left}."), palette.warning))
        yield Static(Text("\n").join(lines), classes="why")
        yield self._message
        answers = {"approve": "approve", "send_back": "send back", "reject": "reject"}
        if decision:
            answers["undo"] = "take back"
        yield Static(Content("    ").join(self._button(f"decide.{id}", words) for id, words in answers.items()))

    def _still_open(self) -> Iterator[str]:
        if leaks := len(self._review.unsigned_leaks):
            yield count(leaks, "leak")
        if findings := len(self._review.unsigned_high_findings):
            yield count(findings, "high finding")
        if notes := len(self._standing.open_notes):
            yield count(notes, "note")
        if unread := sum(change.path not in self._standing.marks.same for change in self._review.work):
            yield f"{count(unread, 'file')} not marked as reviewed"

    def _button(self, key_id: str, words: str) -> Content:
        action = bindings_of(type(self))[key_id].action
        key = Content(f" {key_label(self, key_id)} ").stylize("bold reverse")
        return Content.assemble(key, " ", Content(words).stylize(f"@click=screen.{action}"))

    def on_descendant_focus(self) -> None:
        self.box.border_subtitle = Content("enter done")

    def on_descendant_blur(self) -> None:
        self.box.border_subtitle = self.key_hints()

    def on_input_submitted(self) -> None:
        self.set_focus(None)

    def action_type(self) -> None:
        self.set_focus(None if self._message.has_focus else self._message)

    def action_choose(self, kind: DecisionKind) -> None:
        self.dismiss(DecisionAnswer(self._message.value, True, kind))

    def action_undo(self) -> None:
        self.dismiss(DecisionAnswer(self._message.value, confirmed=self._standing.decision is not None))

    def action_back(self) -> None:
        if self._message.has_focus:
            self.set_focus(None)
        else:
            self.dismiss(DecisionAnswer(self._message.value, confirmed=False))
