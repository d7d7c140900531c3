"""The keys that move about a review and change how it is drawn."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.text import count
from boundtui.tui.common.palette import SET_NAMES
from boundtui.tui.screens.review import pages
from boundtui.tui.screens.review.items import Item
from boundtui.tui.screens.review.panes import Panes
from boundtui.tui.widgets.diff.model import Diff, LinePosition
from boundtui.tui.widgets.diff.view import CONTEXTS
from boundtui.verdict.request import Request
from boundtui.verdict.review import Change, Review

Keep = Callable[[Item], bool]


class Reading(Panes):
    def __init__(self, repo: Repo, request: Request, review: Review | None = None) -> None:
        super().__init__(repo, request, review)
        self._filter = self._name_part = ""
        self._searching = False
        self._hits: tuple[Diff, str, list[LinePosition]] | None = None

    def ask(
        self, label: str, text: str, done: Callable[[str | None], object], typed: Callable[[str], object] | None = None
    ) -> None:
        from boundtui.tui.widgets.prompt import Prompt

        self.mount(Prompt(label, text, done, typed))

    def following(self, step: int, wanted: Keep, *, wrap: bool = True) -> Item | None:
        return next(filter(wanted, self._around(step, wrap=wrap)), None)

    def _around(self, step: int, *, wrap: bool = True) -> list[Item]:
        """The listed items that way from the open one, which itself comes last."""
        rows = [row for row in self.files.items if isinstance(row, Item)][::step]
        here = next((at + 1 for at, row in enumerate(rows) if self.item and row.path == self.item.path), 0)
        return rows[here:] + (rows[:here] if wrap else [])

    def action_next(self, step: int) -> None:
        if self.view.query_text:
            self._next_match(step)
        elif leak := self.following(step, lambda item: bool(item.change and item.change.leak)):
            if self.item and leak.path == self.item.path:
                self.say("This is the only leak listed.")
            self.select(leak.path)
        elif self.review and self.review.leaks:
            self.say("The filter hides every leak.")
        else:
            self.say("There are no leaks." if self.review and self.review.sets else "With no sets, nothing is a leak.")

    def action_hunk(self, step: int) -> None:
        if self.view.jump_hunk(step):
            return
        if item := self.following(step, lambda item: item.change is not None, wrap=False):
            self.select(item.path, partial(self.view.jump_to_end_hunk, -step))
        else:
            self.say(f"This is the {'last' if step > 0 else 'first'} hunk of the change.")

    def action_finding(self) -> None:
        here, diff = self.view.place, self.diff
        later = [place for place in self._finding_places() if diff and here and diff.order(place) > diff.order(here)]
        if later:
            self.view.go_to(later[0])
        elif item := self.following(1, lambda item: item.path in self.findings):
            self.select(item.path, self._first_finding)
        elif self.review and not self.review.analysed:
            self.say("The findings are not loaded yet.")
        else:
            self.say("The filter hides every finding." if self.findings else "There are no findings.")

    def _finding_places(self) -> list[LinePosition]:
        if self.item is None or (diff := self.diff) is None:
            return []
        places = (diff.settle(self.place_of(finding)) for finding in self.findings.get(self.item.path, ()))
        return sorted(filter(None, places), key=diff.order)

    def _first_finding(self) -> None:
        for place in self._finding_places()[:1]:
            self.view.go_to(place)

    def action_slide(self, lines: int) -> None:
        self.view.slide(lines)

    def action_split(self) -> None:
        view = self.view
        view.split = not view.wants_split
        view.restyle()
        if view.split and not view.rows.split:
            self.say("Side by side from now on, but this file has only one side to show.")

    def action_wrap(self) -> None:
        self.view.wrap = not self.view.wrap
        self.view.restyle()
        self.say("Long lines wrap." if self.view.wrap else "Long lines scroll sideways, in the diff pane.")

    def action_context(self, step: int) -> None:
        at = CONTEXTS.index(self.view.context) + step
        if not 0 <= at < len(CONTEXTS):
            self.say("The whole file is shown already." if step > 0 else "Only changed lines are shown already.")
            return
        self.view.set_context(CONTEXTS[at])
        self.say("Context: " + ("the whole file." if at == len(CONTEXTS) - 1 else f"{CONTEXTS[at]} lines."))

    def action_zoom(self) -> None:
        self.toggle_class("zoomed")
        self.view.focus()

    def action_other_pane(self) -> None:
        self.remove_class("zoomed")
        self.set_focus(self.left_pane if self.view.has_focus else self.view)

    def action_version(self) -> None:
        if self.item and self.item.change and pages.other_versions(self.item.change):
            self.open(Item(self.item.path, pages.next_version(self.item.change)))
        else:
            self.say("Neither the index nor HEAD holds another version of this change.")

    def action_find(self) -> None:
        if self.view.has_focus:
            self.ask("Search", "", self._search_done, self.view.highlight)
        else:
            self.ask("Find file", self._name_part, self._narrow_by_name, self._narrow_by_name)

    def _search_done(self, query: str | None) -> None:
        if not self.is_open:
            return
        self.view.highlight(query or "")
        self.match = ""
        self.label_panes()
        if query:
            self._next_match(0)

    def _next_match(self, step: int, *, entering: bool = False) -> None:
        """With no step, the match under the cursor will do. `entering` a file, its nearest end's is taken."""
        diff, query = self.diff, self.view.query_text
        if diff is None:
            return
        found = partial(self._go_to_match, step, entering, diff, query)
        if self._hits and self._hits[:2] == (diff, query):
            found(self._hits[2])
        else:
            self.aside(partial(diff.find, query), found, droppable=True)

    def _go_to_match(self, step: int, entering: bool, diff: Diff, query: str, hits: list[LinePosition]) -> None:
        self._hits, view = (diff, query, hits), self.view
        if (diff, query) != (self.diff, view.query_text):
            return
        row, at = view.rows[view.cursor], len(hits) - 1 if step < 0 else 0
        if view.place and not entering:
            ends = [diff.order(place) for place in row.places or [view.place]]
            if step > 0 and row.places:
                at = bisect_right(hits, max(ends), key=diff.order)
            else:
                at = bisect_left(hits, ends[0] if step < 0 else min(ends), key=diff.order) - (step < 0)
                at -= step < 0 and at >= 0 and hits[at] in row.places
        if hits and not step:
            at %= len(hits)
        if 0 <= at < len(hits):
            view.go_to(hits[at])
            self.match = f"{at + 1:,}/{len(hits):,}"
            self.label_panes()
        elif not entering:
            self._search_other_files(step or 1, query, bool(hits))

    def _search_other_files(self, step: int, query: str, any_here: bool) -> None:
        def found(change: Change | None) -> None:
            self._searching = False
            if self.item is not item or self.view.query_text != query:
                return
            if change:
                self.select(change.path, partial(self._next_match, step, entering=True))
            elif any_here:
                self._next_match(step, entering=True)
            else:
                self.say(f"No changed file that is listed holds {query}.")

        def failed(error: BoundError) -> None:
            self._searching = False
            self.complain(error)

        item = self.item
        if self.review and item and not self._searching:
            self._searching = True
            others = [other.change for other in self._around(step) if other.change and other.path != item.path]
            self.aside(partial(pages.first_holding, self.review, others, query), found, failed, droppable=True)

    def filters(self) -> dict[str, Keep]:
        def in_set(name: str, item: Item) -> bool:
            return not item.outside and self.facts(item).set == name

        return {
            "Everything": lambda item: True,
            "Leaks": lambda item: bool(item.change and item.change.leak),
            "With findings": lambda item: item.path in self.findings,
            "Not reviewed": lambda item: item.change is not None and not self.facts(item).reviewed,
            "With notes": lambda item: self.facts(item).noted,
            **{f"Set: {words}": partial(in_set, name) for name, words in SET_NAMES.items()},
        }

    def action_filter(self) -> None:
        from boundtui.tui.dialogs import Choice, Picker

        items = [
            *map(self.item_at, self.changes | self.findings),
            *map(Item, self.review.untouched if self.review else ()),
        ]
        sizes = {name: sum(map(keep, items)) for name, keep in self.filters().items()}
        choices = [Choice(name, name, count(size, "file")) for name, size in sizes.items() if size]
        self.app.push_screen(Picker("Show", choices), self._filter_chosen)

    def _filter_chosen(self, name: str | None) -> None:
        if name:
            self._narrow("" if name == "Everything" else name, self._name_part)

    def _narrow_by_name(self, part: str | None) -> None:
        self._narrow(self._filter, part or "")

    def _narrow(self, name: str, part: str) -> None:
        self._filter, self._name_part = name, part
        keep, words = self.filters()[name or "Everything"], part.lower().split()
        self.keep = lambda item: keep(item) and all(word in item.path.lower() for word in words)
        self.narrowed = "  ".join(filter(None, (name, part and f"/{part}")))
        if self.is_open:
            self.relist()

    def action_back(self) -> None:
        if self.view.query_text:
            self._search_done(None)
        elif self.view.has_focus:
            self.action_other_pane()
        elif self.narrowed:
            self._narrow("", "")
        elif len(self.app.screen_stack) > 2:
            self.dismiss(self.review)
        else:
            self.say("There is nothing to go back to.")
