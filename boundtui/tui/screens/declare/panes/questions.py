"""The pane with the four questions, their answers and the next step."""

from rich.console import Group
from rich.table import Table
from rich.text import Text

from boundtui.sets.editing import describe_fix
from boundtui.sets.ticket_edits import lets_tests_grow
from boundtui.text import some, visible
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.declare.model.answers import AnsweredDraft
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.screens.declare.panes.panel import TextPanel
from boundtui.verdict.questions import Answers

_QUESTIONS = (
    "Sets out of the model's reach?",
    "Tests frozen, none writable?",
    "Write set reviewable?",
    "Diff inside the write set?",
)
_LONGEST_DETAIL = 150  # so that the next step stays in sight on 24 rows


class QuestionsPane(TextPanel):
    """The latest answers. After an edit they stay until the new ones arrive."""

    BORDER_TITLE = "Four questions"

    def __init__(self, model: DeclareModel) -> None:
        super().__init__(id="questions")
        self._model = model

    def redraw(self) -> None:
        palette = palette_of(self.app)
        answered = self._model.last_answered
        if answered is None:
            self.show(_questions_table(None, palette))
            return
        steps = [self._next_step(answered)]
        sets = self._model.sets
        may_grow = lets_tests_grow(sets, "new_tests") or lets_tests_grow(sets, "extend_tests")
        may_allow_new_tests = answered.survey.scoring and not may_grow
        if any(map(self._model.bounds.is_writable, answered.survey.unfrozen)):
            steps.append(self._step("declare.change_test", "if the test must change", lead="  or"))
        is_ready = answered.write_count and not answered.answers.verdict
        if is_ready and self._model.may_seal and self._model.may_sign:
            steps.append(self._step("declare.sign", "to sign it onto a branch", lead="  or"))
        warnings = self._write_set_warnings()
        if is_ready and may_allow_new_tests and not warnings:  # on 24 rows there is no room for both
            steps.append(self._step("declare.new_tests", "to let it add test cases", lead="  or"))
        steps += warnings
        steps += _warning_lines(answered.survey.warnings, palette)
        self.show(Group(_questions_table(answered.answers, palette), *steps))

    def _write_set_warnings(self) -> list[Text]:
        """The first of each kind. The preview lists them all."""
        warning = palette_of(self.app).warning
        lines = []
        if partners := self._model.partners:
            key = key_label(self, "declare.partner")
            lines.append(Text(visible(f"! {partners[0]}: {key} adds it"), warning))
        if overlaps := self._model.overlaps(sealing=self._model.may_seal):
            names = some([overlap.ticket.name for overlap in overlaps], 2)
            lines.append(Text(visible(f"! Overlaps {names}: {some(overlaps[0].paths, 1)}"), warning))
        return lines

    def _next_step(self, answered: AnsweredDraft) -> Text:
        if answered.answers.verdict == "B_FREEZE_TESTS":
            return self._step("declare.next", f"to {describe_fix(answered.survey)}")
        if answered.answers.verdict:
            return self._step("declare.next", "to split this ticket")
        if not answered.write_count:
            return self._step("declare.write", "on each file to change")
        if not self._model.may_seal:
            return self._step("declare.sign_branch", "to preview and sign")
        return self._step("declare.seal", "to preview and seal")

    def _step(self, binding_id: str, purpose: str, lead: str = "NEXT") -> Text:
        palette = palette_of(self.app)
        key = key_label(self, binding_id)
        return Text.assemble((f"{lead} ", palette.strong), (key, palette.accent + palette.strong), f" {purpose}")


def _warning_lines(warnings: list[str], palette: Palette) -> list[Text]:
    """The first warning, and how many follow. The preview lists them."""
    lines = [Text(visible(warning), palette.warning) for warning in warnings[:1]]
    if len(warnings) > 1:
        lines.append(Text(f"And {len(warnings) - 1:,} more, shown before sealing.", palette.warning))
    return lines


def _questions_table(answers: Answers | None, palette: Palette) -> Table:
    table = Table.grid(padding=(0, 1))
    table.add_column(width=1)
    table.add_column(overflow="fold")
    for index, title in enumerate(_QUESTIONS):
        number = str(index + 1)
        question = answers.questions[index] if answers else None
        if question and question.answer != "not_reached":
            table.add_row(Text(number, palette.accent), Text(title))
            table.add_row("", _answer_line(question.answer == "yes", question.detail, palette))
            continue
        table.add_row(Text(number, palette.faint), Text(title, palette.faint))
        if answers and not answers.verdict:
            table.add_row("", Text("asked after generation", palette.faint))
    return table


def _answer_line(is_yes: bool, sentence: str, palette: Palette) -> Text:
    detail = visible(sentence.removesuffix("."))
    if len(detail) > _LONGEST_DETAIL:
        detail = detail[:_LONGEST_DETAIL] + "…"
    detail = detail[0].lower() + detail[1:]
    if is_yes:
        return Text.assemble(("yes: ", palette.good + palette.strong), (detail, palette.muted))
    return Text.assemble(("NO: ", palette.leak), detail)
