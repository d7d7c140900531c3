"""Declare: the lead picks the write set, the questions are answered as they go, and one key seals."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from boundtui.session.declare import DeclareResult
from boundtui.sets import editing
from boundtui.sets.editing import Target
from boundtui.sets.entries import entry_for, normalise_path
from boundtui.sets.file import edited
from boundtui.sets.model import Sets
from boundtui.text import count, visible
from boundtui.tui.screens.declare.board import Board, Outcome
from boundtui.tui.screens.declare.draft import Draft
from boundtui.tui.screens.declare.neighbours import Neighbourhood
from boundtui.tui.screens.declare.repo_files import RepoFiles
from boundtui.tui.widgets.tree.model import span

_IS_NOW: dict[Target, str] = {
    "write": "is writable",
    "companion": "is a companion: writable, and not counted",
    "read": "is read only",
    "frozen": "is frozen",
    "none": "is out of scope",
}


def _key(keys: str, action: str, name: str, label: str, tooltip: str, *, show: bool = False) -> Binding:
    return Binding(keys, action, label, show, id=f"declare.{name}", tooltip=tooltip)


class DeclareScreen(Board):
    CSS_PATH = "declare.tcss"
    AUTO_FOCUS = "#tree"
    # Those that are shown stand in the order in which they deserve the bottom line.
    BINDINGS: ClassVar[list[BindingType]] = [
        _key("w", "assign('write')", "write", "Write", "Let the model change this file or folder", show=True),
        _key("r", "assign('read')", "read", "Read", "Let the model read it, and not change it", show=True),
        _key("f", "assign('frozen')", "frozen", "Frozen", "Freeze it: readable, never writable", show=True),
        _key("x", "assign('none')", "clear", "Clear", "Take it out of every set", show=True),
        Binding("slash", "find", "Find", priority=True, id="tree.find", tooltip="Find a path by a few letters"),
        _key("ctrl+s", "seal", "seal", "Seal", "Preview the file and the brief, then seal", show=True),
        _key("a", "add", "add", "Add", "Add a pattern, or plan a new file", show=True),
        _key("e", "details", "ticket", "Ticket", "Edit the ticket, goal, cap, setup and checks", show=True),
        _key("s", "suggest", "suggest", "Suggest", "Suggest a write set from the goal or a traceback", show=True),
        _key("u", "undo", "undo", "Undo", "Take back the last edit", show=True),
        _key("t", "new_tests", "new_tests", "New tests", "Let frozen tests gain test cases, or stop that", show=True),
        _key("p", "entries", "entries", "Patterns", "List every entry, with its reason; remove any", show=True),
        _key("c", "assign('companion')", "companion", "Companion", "Make a file writable, and not counted"),
        _key("d", "neighbours", "neighbours", "Who uses it", "List the file's consumers, dependencies and tests"),
        _key("R", "read_neighbours", "read_neighbours", "Read around", "Add its consumers and dependencies to read"),
        _key("T", "score_neighbours", "score_neighbours", "Score", "Freeze its tests, and let them score"),
        _key("n", "next", "next", "Next step", 'Do what the first "no" asks for'),
        _key("right_square_bracket", "hop(1)", "next_writable", "Next writable", "Go to the next writable file"),
        _key("left_square_bracket", "hop(-1)", "previous_writable", "Previous writable", "Go to the one before"),
        _key("X", "empty", "empty", "Empty the write set", "Empty the write set, for a new ticket"),
        _key("A", "suggested", "suggested", "Add suggestions", "Add the suggested frozen and read entries"),
        _key("U,ctrl+r", "redo", "redo", "Redo", "Make the undone edit again"),
        _key("tab", "app.focus_next", "other_pane", "Other pane", "Move between the panes, to scroll them"),
    ]

    _spared: tuple[str, Target, Sets] | None = None  # the folder whose frozen files the last key left alone

    def __init__(self, ground: RepoFiles, draft: Draft, greeting: str = "") -> None:
        super().__init__(ground, draft, greeting)
        self.neighbourhood = Neighbourhood(self)

    def action_neighbours(self) -> None:
        self.neighbourhood.show()

    def action_read_neighbours(self) -> None:
        self.neighbourhood.add_to_read()

    def action_score_neighbours(self) -> None:
        self.neighbourhood.add_to_scoring()

    def action_suggest(self) -> None:
        from boundtui.tui.screens.declare.from_goal import FromGoal

        self.app.push_screen(FromGoal(self, self.neighbourhood))

    def action_find(self) -> None:
        self.view.focus()
        self.view.action_find()

    def action_assign(self, target: Target) -> None:
        path = self.view.path
        if path is None:
            self.tell(f"There is no file here. Plan one with {self.key('add')}.", alarming=True)
        elif self.bounds.is_sets_file(path):
            self.tell("A sets file is always frozen.", alarming=True)
        elif self.bounds.is_secret(path):
            self.tell(f'{path} is a secret, in no set. If it is none, add "!{path}" to secrets.', alarming=True)
        elif not path.endswith("/"):
            self._assign(path, target, f"{path} {_IS_NOW[target]}.")
        elif target == "companion":
            self.tell("Only a file can be a companion, since companions are not counted.", alarming=True)
        else:
            self._assign_folder(path, target)

    def _assign(self, path: str, target: Target, what: str, *, unfreeze: bool = True) -> None:
        self.edit(
            partial(editing.assign_path, path=path, target=target, names=self.ground.names, unfreeze=unfreeze), what
        )

    def _assign_folder(self, folder: str, target: Target) -> None:
        """Frozen files inside a mixed folder are seldom meant, so they take a second press."""
        below = span(self.ground.names, normalise_path(folder))
        frozen = len(self.bounds.frozen.among(self.ground.names[below.start : below.stop]))
        what = f"{folder} {_IS_NOW[target]}"
        if target == "frozen" or frozen in (0, len(below)) or self._spared == (folder, target, self.sets):
            self._assign(folder, target, f"{what}.")
        else:
            key = self.key(f"assign({target!r})")
            self._assign(
                folder, target, f"{what}, but for {frozen:,} frozen: {key} again takes those too.", unfreeze=False
            )
            self._spared = folder, target, self.sets

    def action_add(self) -> None:
        from boundtui.tui.screens.declare.entries import AddEntry

        def add(answer: tuple[str, str] | None) -> None:
            if answer:
                self._add(*answer)

        path = self.view.path or ""
        folder = entry_for(path[: path.rfind("/") + 1])
        self.app.push_screen(AddEntry(folder if visible(folder) == folder else "", self.ground.names), add)

    def _add(self, key: str, text: str) -> None:
        target = next((target for target in _IS_NOW if editing.LIST_OF.get(target) == key), None)
        entry = editing.parse_entry(text)
        change: Callable[[Sets], Sets] = partial(editing.add_entry, key=key, text=text)
        if target and not entry.negated:
            files = list(entry.among(self.ground.names))
            meant = len(self.bounds.frozen.among(files)) == len(files)  # as on a folder: only a mixed one is spared
            change = partial(editing.assign, text=text, target=target, names=self.ground.names, unfreeze=meant)
        if self.edit(change, f'Added "{text}" to {key}.') and entry.literal:
            _ = self.view.reveal(entry.path) or self.view.reveal(entry.path + "/")
            self.redraw()

    def action_entries(self) -> None:
        from boundtui.tui.screens.declare.entries import Entries

        self.app.push_screen(Entries(self))

    def action_details(self) -> None:
        from boundtui.tui.screens.declare.ticket import TicketForm

        def typed(keys: dict[str, object]) -> None:
            if keys or self.sets is not before:
                self.edit(lambda _: edited(before, **keys), "Edited the ticket.", amend=self.sets is not before)

        before = self.sets
        self.app.push_screen(TicketForm(before, typed))

    def action_new_tests(self) -> None:
        if self.sets.new_tests:
            self.edit(partial(edited, new_tests=[]), "Frozen tests may not gain test cases.")
        else:
            what = "Frozen tests may gain whole test cases; every existing line must stay."
            self.edit(partial(editing.with_new_tests, names=self.ground.names), what)

    def action_empty(self) -> None:
        self.edit(partial(edited, write=[]), "The write set is empty.")

    def action_suggested(self) -> None:
        """In front, so that the lead's own exceptions still decide."""
        offered = self.ground.suggested()
        lists = {
            key: [*(text for text in getattr(offered, key) if text not in own), *own]
            for key, own in (("frozen", self.sets.frozen), ("read", self.sets.read))
        }
        added = sum(map(len, lists.values())) - len(self.sets.frozen) - len(self.sets.read)
        what = f"Added {count(added, 'suggested entry', 'suggested entries')}." if added else "All are there already."
        self.edit(lambda sets: edited(sets, **lists), what)

    def action_hop(self, step: int) -> None:
        def hop(asked: DeclareResult) -> None:
            files, here = sorted([*asked.facts.writable, *asked.facts.planned]), self.view.path or ""
            at = bisect_right(files, here) if step > 0 else bisect_left(files, here) - 1
            if any(self.view.reveal(files[(at + step * more) % len(files)]) for more in range(len(files))):
                self.redraw()
            else:
                self.tell("No file is writable yet.", alarming=True)

        self.once_answered(hop)

    def action_undo(self) -> None:
        self._travelled(self.draft.undo(), "Undone", "Nothing to undo.")

    def action_redo(self) -> None:
        self._travelled(self.draft.redo(), "Redone", "Nothing to redo.")

    def _travelled(self, what: str | None, done: str, nothing: str) -> None:
        self.tell(nothing if what is None else f"{done}: {what}", alarming=what is None)
        if what is not None:
            self.draft_changed()

    def action_next(self) -> None:
        def act(asked: DeclareResult) -> None:
            if asked.answers.verdict == "B_FREEZE_TESTS":
                mend = partial(editing.with_tests_frozen, facts=asked.facts, names=self.ground.names)
                self.edit(mend, f"Done: {editing.describe_fix(asked.facts)}.")
            elif asked.answers.verdict:
                self._split()
            elif asked.facts.writable or asked.facts.planned:
                self.action_seal()
            else:
                self.tell("The write set is empty: pick the files that the ticket must change.", alarming=True)

        self.once_answered(act)

    def _split(self) -> None:
        from boundtui.split.ticket import OversizedTicket
        from boundtui.tui.screens.split.saving import Saved
        from boundtui.tui.screens.split.screen import SplitScreen

        def back(saved: Saved | None) -> None:
            if saved:
                self.dismiss(list(saved.made))

        ticket = OversizedTicket(self.ground.repo, self.sets, self.ground.paths, self.ground.sets_path)
        self.app.push_screen(SplitScreen(lambda: ticket), back)

    def action_seal(self) -> None:
        from boundtui.tui.screens.declare.sealing import Preview

        def closed(outcome: Outcome | None) -> None:
            if outcome:
                self.dismiss(outcome)

        if self.answered and (no := self.answered.answers.first_no):
            self.tell(f"{self.answered.answers.verdict}: {no.detail} Press {self.key('next')}.", alarming=True)
        else:
            self.app.push_screen(Preview(self), closed)
