"""The top of the screen: the verdict, the next action and the four answers."""

from rich.console import Group, RenderableType
from rich.text import Text

from boundtui.findings.model import SEVERITIES
from boundtui.session.reviewing.record import DECISION_WORDS, without_dismissed
from boundtui.text import count, some, visible
from boundtui.tui.common.compat import is_open
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette, palette_of
from boundtui.tui.screens.checks.model import ChecksModel
from boundtui.tui.screens.checks.summary import checks_line, headline_table
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.widgets.fitting import Fitting
from boundtui.verdict.review import Review

_QUESTION_NAMES = ("declared", "tests frozen", "reviewable", "diff inside")


class Banner(Fitting):
    """Draws the verdict while it is current, and otherwise says why there is none."""

    DEFAULT_CSS = "Banner { height: auto; max-height: 40%; padding: 0 1; }"

    def __init__(self, live: LiveReview, checks: ChecksModel, notebook: Notebook) -> None:
        super().__init__()
        self._live = live
        self._checks = checks
        self._notebook = notebook
        self._standing_shown: Text | None = None
        self._dismissed_shown: frozenset[str] = frozenset()
        notebook.on_change.append(self._redraw_if_standing_changed)
        live.on_status.append(self._redraw)
        checks.on_change.append(self._redraw)

    def _redraw(self) -> None:
        self.refresh(layout=True)

    def _redraw_if_standing_changed(self) -> None:
        """Most marks leave it alone, and a new layout is slow."""
        if not is_open(self):
            return
        dismissed = self._notebook.standing.dismissed
        if dismissed != self._dismissed_shown or self._standing(palette_of(self.app)) != self._standing_shown:
            self._dismissed_shown = dismissed
            self._redraw()

    @property
    def _width(self) -> int:
        return self.app.size.width - 2

    def render(self) -> RenderableType:
        palette = palette_of(self.app)
        review = self._live.review
        if error := self._live.error:
            return headline_table(Text(" NO VERDICT ", palette.warning_badge), error.message, error.remedy, palette)
        if review is None:
            return Text("Judging the change…", palette.muted)
        if _is_simply_unbounded(review):
            lines: list[RenderableType] = [self._verdict_with_no_sets(review, palette)]
        else:
            lines = [self._verdict(review, palette), *self._answer_lines(review, palette)]
        if checks := checks_line(self._checks, review, palette, key_label(self, "review.checks"), self._width):
            lines.append(checks)
        self._standing_shown = self._standing(palette)
        if self._standing_shown:
            lines.insert(1, self._standing_shown)  # a short terminal cuts the last lines off
        if note := self._note(review, palette):
            lines.append(note)
        return Group(*lines)

    def _verdict(self, review: Review, palette: Palette) -> RenderableType:
        badge = Text(f" {review.verdict} ", palette.verdict_badge(review.verdict))
        summary = review.summary
        if self._live.stale:
            badge = Text(" STALE ".center(len(badge)), palette.warning_badge)  # as wide, so that nothing moves
            summary = f"It was {review.verdict}. Judging again…"
        return headline_table(badge, summary, review.next_action, palette)

    def _verdict_with_no_sets(self, review: Review, palette: Palette) -> Text:
        word = "STALE".center(len(review.verdict)) if self._live.stale else review.verdict
        details = (f"{key_label(self, 'review.details')} details", palette.accent)
        line = Text.assemble((f" {word} ", palette.warning_badge), " No sets.  ", details)
        findings = self._findings(review, palette)
        return Text.assemble(line, " " * max(2, self._width - line.cell_len - findings.cell_len), findings)

    def _answer_lines(self, review: Review, palette: Palette) -> list[Text]:
        """The four answers, the untouched files and, at the right, the findings: on one line if they fit."""
        lines = [_answers(review, palette)]
        findings = self._findings(review, palette)
        if untouched := _untouched(review, palette):
            together = Text("   ").join([lines[0], untouched])
            if together.cell_len + findings.cell_len + 3 <= self._width:
                lines = [together]
            else:
                untouched.truncate(max(1, self._width - findings.cell_len - 2), overflow="ellipsis")
                lines.append(untouched)
        gap = self._width - lines[-1].cell_len - findings.cell_len
        if gap >= 2:
            lines[-1] = Text.assemble(lines[-1], " " * gap, findings)
        return lines

    def _findings(self, review: Review, palette: Palette) -> Text:
        if self._live.findings_failed:
            return Text("not analysed", palette.warning)
        if not review.analysed:
            return Text("reading the tests…", palette.faint)
        if not review.findings:
            return Text("no findings", palette.muted)
        shown = without_dismissed(review, self._notebook.standing.dismissed)
        severities = [finding.severity for finding in shown]
        counts = [
            Text(f"{SEVERITY_MARKS[name]} {severities.count(name)} {name}", palette.severities[name])
            for name in SEVERITIES
            if name in severities
        ]
        if dismissed := len(review.findings) - len(shown):
            counts.append(Text(f"{dismissed} dismissed", palette.muted))
        return Text("  ").join(counts)

    def _standing(self, palette: Palette) -> Text | None:
        """The reviewer's decision, or else what has changed since the round before; and a note on the whole change."""
        standing = self._notebook.standing
        lines = []
        if decision := standing.decision:
            style = {"approved": palette.good, "sent_back": palette.warning, "rejected": palette.bad}[decision.kind]
            words = DECISION_WORDS[decision.kind].capitalize()
            lines.append(self._one_line(Text(f"{words} by you.", style + palette.strong), decision.message))
        elif standing.news:
            lines.append(Text.assemble(("Since you looked: ", palette.accent), f"{', '.join(standing.news)}."))
        if notes := [placed.note for placed in standing.open_notes if not placed.path]:
            lines.append(self._one_line(Text("✎", palette.accent), notes[0].text))
        return Text("\n").join(lines) if lines else None

    def _one_line(self, label: Text, text: str) -> Text:
        line = Text.assemble(label, " ", visible(" ".join(text.split())))
        line.truncate(max(1, self._width), overflow="ellipsis")
        return line

    def _note(self, review: Review, palette: Palette) -> Text | None:
        """The first thing worth knowing beside the verdict, and how many more the details hold."""
        notes = list(review.notes)
        if review.earlier_edits:
            notes.append(f"{count(len(review.earlier_edits), 'file')} edited before the seal, and not blamed.")
        if not notes and review.basis.mode == "none":
            return Text(f"Press {key_label(self, 'review.base')} to choose a base.", palette.accent)
        if not notes:
            return None
        more = "details" if len(notes) == 1 else f"{len(notes) - 1} more"
        hint = Text(f"  {key_label(self, 'review.details')} {more}", palette.accent)
        line = Text(visible(notes[0]), palette.muted if review.changes else palette.warning)
        if review.changes:
            line.truncate(max(1, self._width - hint.cell_len), overflow="ellipsis")
        return Text.assemble(line, hint)


def _is_simply_unbounded(review: Review) -> bool:
    """Whether nobody declared anything. Sets that were asked for, or that the change brings, need explaining."""
    if review.trusted or review.team or review.request.ticket:
        return False
    return not any(review.bounds.all[0].is_sets_file(change.path) for change in review.changes)


def _answers(review: Review, palette: Palette) -> Text:
    words = {"yes": ("yes", palette.good), "no": ("NO", palette.leak), "not_reached": ("-", palette.faint)}
    answers = []
    for question, name in zip(review.questions, _QUESTION_NAMES, strict=True):
        name_style = palette.faint if question.answer == "not_reached" else palette.muted
        number = (f"{question.number} ", palette.faint)
        answers.append(Text.assemble(number, (f"{name}: ", name_style), words[question.answer]))
    return Text("   ").join(answers)


def _untouched(review: Review, palette: Palette) -> Text | None:
    """Beside a leak, it is a warning sign that the file to be fixed did not change. A long list would hide that."""
    if not review.untouched or not review.unsigned_leaks:
        return None
    names = visible(some(review.untouched, 2))
    return Text.assemble(("Writable, but untouched: ", palette.muted), (names, palette.warning))
