"""The previews that stand between a key and the user's files. Another key confirms."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, VerticalScroll
from textual.screen import ModalScreen

from boundtui.errors import BoundError
from boundtui.session.restore import RestorePlan, in_bounds_changes, plan_restore
from boundtui.text import count, visible, visible_lines
from boundtui.tui.common.jobs import Working
from boundtui.tui.common.palette import Palette, palette_of
from boundtui.tui.screens.review import pages
from boundtui.tui.widgets.diff.model import LineAnnotation
from boundtui.tui.widgets.diff.view import DiffView
from boundtui.tui.widgets.fitting import Static
from boundtui.tui.widgets.hints import Hints, key_for
from boundtui.tui.widgets.listing import Listing, Parts, spread, tail
from boundtui.tui.widgets.title import TitleBar
from boundtui.verdict.review import Change, Review

Decision = RestorePlan | Literal["branch"] | None


@dataclass(frozen=True)
class Step:
    change: Change
    verb: str
    why_not: str = ""


class Steps(Listing[Step]):
    def draw(self, item: Step, width: int, palette: Palette) -> Parts:
        path = tail(visible(item.change.path), width - len(item.verb) - 2)
        verb = (item.verb + " ", palette.warning if item.why_not else palette.accent)
        return spread([(path, palette.muted if item.why_not else None)], [verb], width)


class RestoreScreen(Working[Decision]):
    """Closes with the plan that was confirmed, or with the wish for a branch. It changes nothing itself."""

    CSS_PATH = "review.tcss"
    AUTO_FOCUS = "#files"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "confirm", "Restore", id="restore.confirm", tooltip="Restore what is listed, keeping a backup"),
        Binding("a", "scope", "All or one", id="restore.scope", tooltip="Switch between this leak and every leak"),
        Binding("b", "branch", "In-bounds branch", id="restore.branch", tooltip="Make a branch without the leaks"),
        Binding("escape", "dismiss", "Cancel", id="restore.cancel", tooltip="Leave everything as it is"),
    ]

    def __init__(self, review: Review, leak: Change | None) -> None:
        super().__init__()
        self._review, self._leak = review, leak
        self._all = leak is None
        self._reading = False
        self.plan: RestorePlan | None = None
        self.steps, self.view, self.words = Steps(id="files"), DiffView(id="diff"), Static(id="words")

    def compose(self) -> ComposeResult:
        bar = TitleBar("restore")
        bar.describe(self._review.ticket, "a preview: nothing has been changed")
        yield bar
        yield self.words
        yield Horizontal(self.steps, self.view, id="panes")
        yield Hints()

    def on_mount(self) -> None:
        self._make_plan()

    def _make_plan(self) -> None:
        self.plan = None
        self.words.update("Working out what would change…")
        asked = self._review.leaks if self._all or self._leak is None else [self._leak]
        self.aside(partial(plan_restore, self._review, asked), partial(self._planned, self._all), self._failed)

    def _failed(self, error: BoundError) -> None:
        self.words.update(Text(visible(str(error)), palette_of(self.app).bad))

    def _planned(self, for_all: bool, plan: RestorePlan) -> None:
        if for_all != self._all:
            return
        self.plan = plan
        changes = {change.path: change for change in self._review.leaks}
        steps = [Step(changes[path], verb) for path, verb in plan.steps.items()]
        steps += [Step(changes[path], "stays", f"Not restored: {why}.") for path, why in plan.refused.items()]
        steps += [Step(changes[path], "committed", "Not restored: it is in a commit.") for path in plan.committed]
        self.steps.fill(steps)
        self.steps.border_title = "Every leak" if self._all else "This leak"
        self.words.update(self._explain(plan, palette_of(self.app)))
        self._preview()

    def _explain(self, plan: RestorePlan, palette: Palette) -> Text:
        def offer(action: str, words: str) -> Text:
            return Text.assemble((f" {key_for(self, action)} ", palette.warning_badge), " ", words)

        lines = []
        if plan.steps:
            lines.append(offer("confirm", f"restores {count(len(plan.steps), 'leak')}; a backup can undo it."))
        if plan.committed:
            lines.append(
                Text(f"{count(len(plan.committed), 'leak is', 'leaks are')} committed: no commit is rewritten.")
            )
            if kept := len(in_bounds_changes(self._review)):
                lines.append(offer("branch", f"makes a new branch with only the {count(kept, 'in-bounds change')}."))
        if plan.refused:
            lines.append(Text(f"{count(len(plan.refused), 'leak')} cannot be restored here.", palette.warning))
        if not self._all and len(self._review.leaks) > len(self.steps.items):
            lines.append(
                Text(f" {key_for(self, 'scope')}  lists all {len(self._review.leaks):,} leaks.", palette.muted)
            )
        return Text("\n").join(lines)

    def on_listing_highlighted(self) -> None:
        self._preview()

    def _preview(self) -> None:
        if (step := self.steps.current) and not self._reading:
            self._reading = True
            work, done = partial(pages.read_undoing, self._review, step.change), partial(self._previewed, step)
            self.aside(work, done, lambda error: done(pages.failure(error)), droppable=True)

    def _previewed(self, step: Step, page: pages.Page) -> None:
        self._reading = False
        if step != self.steps.current:
            self._preview()
            return
        self.view.border_title = Text(tail(visible(step.change.path), max(20, self.view.size.width - 5)))
        page = pages.notice("") if step.why_not else page
        about = LineAnnotation(None, "", step.why_not or "What restoring would do:", "orange" if step.why_not else "")
        self.view.show(page.diff, page.colours, [about])

    def action_scope(self) -> None:
        if self._leak is None:
            self.say("Every leak is listed. To restore one, open it before you come here.")
        else:
            self._all = not self._all
            self._make_plan()

    def action_confirm(self) -> None:
        if self.plan and self.plan.steps:
            self.dismiss(self.plan)
        else:
            self.say("Nothing listed can be restored." if self.plan else "The preview is not ready yet.")

    def action_branch(self) -> None:
        if in_bounds_changes(self._review):
            self.dismiss("branch")
        else:
            self.say("No change is in bounds, so the branch would be empty.")


class Confirm(ModalScreen[bool]):
    CSS_PATH = "../../dialogs.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "dismiss(True)", "Yes", id="confirm.yes", tooltip="Go ahead"),
        Binding("escape,n", "dismiss(False)", "Cancel", id="confirm.no", tooltip="Leave everything as it is"),
    ]

    def __init__(self, title: str, text: str) -> None:
        super().__init__(classes="dialog")
        self._heading, self._text = title, text

    def compose(self) -> ComposeResult:
        with VerticalScroll() as box:
            box.border_title = self._heading
            yield Static(Text(visible_lines(self._text)))

    def on_mount(self) -> None:
        keys = f"{key_for(self, 'dismiss(True)')} yes   {key_for(self, 'dismiss(False)')} cancel"
        self.query_one(VerticalScroll).border_subtitle = Text(keys)
