"""The top of the screen: the verdict, the next action and the four answers."""

from collections.abc import Callable

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from boundtui.errors import BoundError
from boundtui.findings.model import SEVERITIES
from boundtui.text import count, some, visible
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette, palette_of
from boundtui.tui.widgets.fitting import Fitting
from boundtui.verdict.review import Review

_SHORT = ("declared", "tests frozen", "reviewable", "diff inside")


class Banner(Fitting):
    """With no review, or with an `error`, it shows no verdict: an old "yes" must not outlive its evidence."""

    DEFAULT_CSS = "Banner { height: auto; max-height: 40%; padding: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.review: Review | None = None
        self.error: BoundError | None = None
        self.unanalysed: Review | None = None  # the review whose findings failed to load
        self.stale = False
        self.keys = "", ""  # for the details, and for the base
        self.more: Callable[[Review, Palette], list[Text]] = lambda review, palette: []

    def render(self) -> RenderableType:
        palette, review = palette_of(self.app), self.review
        if self.error:
            badge = Text(" NO VERDICT ", palette.warning_badge)
            return _beside(badge, self.error.message, self.error.remedy, palette)
        if review is None:
            return Text("Judging the change…", palette.muted)
        badge = Text(f" {review.verdict} ", palette.verdict_badge(review.verdict))
        if self.stale:
            badge = Text(" STALE ".center(len(badge)), palette.warning_badge)
        summary = f"It was {review.verdict}. Judging again…" if self.stale else review.summary
        width = self.app.size.width - 2
        answers, extras = self._answers(review, palette), self._extras(review, palette)
        last = Text("   ").join([answers, untouched]) if (untouched := self._untouched(review, palette)) else answers
        lines: list[RenderableType] = [_beside(badge, summary, review.next_action, palette)]
        if untouched and last.cell_len + extras.cell_len + 3 > width:
            lines.append(answers)
            last = untouched
            last.truncate(max(1, width - extras.cell_len - 2), overflow="ellipsis")
        if (gap := width - last.cell_len - extras.cell_len) >= 2:
            last = Text.assemble(last, " " * gap, extras)
        return Group(*lines, last, *self.more(review, palette), *self._note(review, palette))

    def _untouched(self, review: Review, palette: Palette) -> Text:
        """Often the tell: the file that was to be fixed is not in the change. In a long list it is out of sight."""
        if not review.untouched or not review.leaks:
            return Text()
        names = visible(some(review.untouched, 2))
        return Text.assemble(("Writable, but untouched: ", palette.muted), (names, palette.warning))

    def _answers(self, review: Review, palette: Palette) -> Text:
        words = {"yes": ("yes", palette.good), "no": ("NO", palette.leak), "not_reached": ("-", palette.faint)}
        return Text("   ").join(
            Text.assemble(
                (f"{question.number} ", palette.faint),
                (f"{name}: ", palette.faint if question.answer == "not_reached" else palette.muted),
                words[question.answer],
            )
            for question, name in zip(review.questions, _SHORT, strict=True)
        )

    def _extras(self, review: Review, palette: Palette) -> Text:
        if review is self.unanalysed:
            return Text("not analysed", palette.warning)
        if not review.analysed:
            return Text("reading the tests…", palette.faint)
        return tally([finding.severity for finding in review.findings], palette) or Text("no findings", palette.muted)

    def _note(self, review: Review, palette: Palette) -> list[Text]:
        """The first thing worth knowing beside the verdict, and how many more the details hold."""
        notes = list(review.notes)
        if review.earlier_edits:
            notes.append(f"{count(len(review.earlier_edits), 'file')} edited before the seal, and not blamed.")
        if not notes:
            pick = Text(f"Press {self.keys[1]} to choose a base.", palette.accent)
            return [pick] if review.basis.mode == "none" else []
        more = Text(f"  {self.keys[0]} {'details' if len(notes) == 1 else f'{len(notes) - 1} more'}", palette.accent)
        line = Text(visible(notes[0]), palette.warning if not review.changes else palette.muted)
        if review.changes:
            line.truncate(max(1, self.app.size.width - 2 - more.cell_len), overflow="ellipsis")
        return [Text.assemble(line, more)]


def tally(severities: list[str], palette: Palette) -> Text:
    return Text("  ").join(
        Text(f"{SEVERITY_MARKS[name]} {severities.count(name)} {name}", palette.severities[name])
        for name in SEVERITIES
        if name in severities
    )


def _beside(badge: Text, summary: str, action: str, palette: Palette) -> Table:
    grid = Table.grid(padding=(0, 1))
    grid.add_column(no_wrap=True, justify="right", width=badge.cell_len)
    grid.add_column(overflow="fold")
    grid.add_row(Text.assemble(badge, justify="left"), Text(visible(summary), palette.strong))
    grid.add_row(Text("Next", palette.accent), Text(visible(action)))
    return grid
