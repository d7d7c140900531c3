"""What each editing key does to the draft, and what the status line then says."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from boundtui.languages.testfiles import is_test_file
from boundtui.session.declare_flags import empty_ticket, kept_from, settings_kept
from boundtui.sets import editing, ticket_edits
from boundtui.sets.editing import Target
from boundtui.sets.entries import SetEntry, normalise_path
from boundtui.sets.file import edited
from boundtui.sets.model import Sets
from boundtui.sets.prose import is_prose
from boundtui.sets.survey import Survey
from boundtui.text import count, some
from boundtui.tui.screens.declare.model.state import DeclareModel
from boundtui.tui.widgets.tree.model import span

if TYPE_CHECKING:
    from boundtui.codegraph.neighbours import Neighbours

_IS_NOW: dict[Target, str] = {
    "write": "is writable",
    "companion": "is a companion: writable, and not counted",
    "read": "is read only",
    "frozen": "is frozen",
    "none": "is out of scope",
}
_TARGET_OF_LIST = {key: target for target, key in editing.LIST_OF.items()}
# The bindings that leave a folder's frozen files alone on their first press.
_BINDING_IDS: dict[Target, str] = {"write": "declare.write", "read": "declare.read", "none": "declare.clear"}


class _FirstPress(NamedTuple):
    """A key that left the frozen files of a folder alone, and the sets that it resulted in."""

    folder: str
    target: Target
    sets: Sets


class DraftEditor:
    """The edits that the user can make. Each is one step of undo."""

    def __init__(self, model: DeclareModel) -> None:
        self._model = model
        self._names = model.files.names
        self._not_tests = model.files.facts.not_tests
        self._first_press: _FirstPress | None = None

    def assign(self, path: str | None, target: Target) -> None:
        """Put a file or folder in a set, or say why it cannot go there."""
        model = self._model
        if path is None:
            model.warn(f"There is no file here. Plan one with {model.key_label('declare.add')}.")
        elif model.bounds.is_sets_file(path):
            model.warn("A sets file is always frozen.")
        elif model.bounds.is_secret(path):
            model.warn(f'{path} is a secret, in no set. If it is not one, add "!{path}" to secrets.')
        elif target == "frozen" and ticket_edits.is_changing_test(model.bounds, path):
            self.toggle_changing_test(path)
        elif not path.endswith("/"):
            self._assign_path(path, target, f"{path} {_IS_NOW[target]}.")
        elif target == "companion":
            model.warn("Only a file can be a companion, since companions are not counted.")
        else:
            self._assign_folder(path, target)

    def _assign_folder(self, folder: str, target: Target) -> None:
        """The frozen files in a folder that also holds others are seldom meant, so they take a second press."""
        model = self._model
        below = span(self._names, normalise_path(folder))
        frozen = len(model.bounds.frozen.among(self._names[below.start : below.stop]))
        is_mixed = 0 < frozen < len(below)
        is_second_press = self._first_press == _FirstPress(folder, target, model.sets)
        if target == "frozen" or not is_mixed or is_second_press:
            self._assign_path(folder, target, f"{folder} {_IS_NOW[target]}.")
            return
        key = model.key_label(_BINDING_IDS[target])
        description = f"{folder} {_IS_NOW[target]}, except {frozen:,} frozen: {key} again takes those too."
        self._assign_path(folder, target, description, unfreeze=False)
        self._first_press = _FirstPress(folder, target, model.sets)

    def _assign_path(self, path: str, target: Target, description: str, *, unfreeze: bool = True) -> None:
        change = partial(editing.assign_path, path=path, target=target, names=self._names, unfreeze=unfreeze)
        self._model.edit(change, description)

    def make_writable(self, paths: Sequence[str]) -> None:
        self._model.edit(lambda sets: self._with_assigned(sets, paths, "write"), f"Now writable: {some(paths)}.")

    def add_partner(self) -> None:
        """Add the file that the warning from history names. Prose becomes a companion, and so costs nothing."""
        partners = self._model.partners
        if not partners:
            self._model.warn("History shows no other file that usually changes with the write set.")
        else:
            self.assign(partners[0].path, "companion" if is_prose(partners[0].path) else "write")

    def _with_assigned(self, sets: Sets, paths: Iterable[str], target: Target) -> Sets:
        for path in paths:
            sets = editing.assign_path(sets, path, target, self._names)
        return sets

    def add_entry(self, key: str, entry: SetEntry) -> bool:
        """Add an entry to the list with this key, and return whether that changed the sets."""
        target = _TARGET_OF_LIST.get(key)
        if target is None or entry.negated:
            change = partial(editing.add_entry, key=key, text=entry.text)
        else:
            # As with a folder, frozen files are taken to be meant only if the entry matches nothing else.
            matches = list(entry.among(self._names))
            all_frozen = len(self._model.bounds.frozen.among(matches)) == len(matches)
            change = partial(editing.assign, text=entry.text, target=target, names=self._names, unfreeze=all_frozen)
        return self._model.edit(change, f'Added "{entry.text}" to {key}.')

    def remove_entry(self, key: str, index: int) -> None:
        text = getattr(self._model.sets, key)[index]
        self._model.edit(partial(editing.remove_entry, key=key, index=index), f'Removed "{text}" from {key}.')

    def empty_write_set(self) -> None:
        self._model.edit(
            lambda sets: ticket_edits.without_write_set(sets, self._names, self._not_tests), "The write set is empty."
        )

    def start_new_ticket(self) -> None:
        change = partial(ticket_edits.next_ticket, names=self._names, not_tests=self._not_tests)
        earlier = self._model.sets
        description = "A new ticket, with no name, goal or write set."
        if self._model.edit(change, description) and (kept := settings_kept(earlier, self._model.sets)):
            self._model.warn(f"{description} It keeps {kept}.")

    def start_after_signing(self) -> None:
        """The next ticket inherits nothing from the one just signed."""
        self._model.edit(lambda sets: empty_ticket(sets.team), "A new ticket, with only what the team sets give.")
        with suppress(OSError):
            self._model.draft.discard()

    def name_ticket(self, name: str) -> None:
        self._model.edit(partial(edited, ticket=name), f"The ticket is {name}.")

    def add_suggestions(self) -> None:
        sets = self._model.sets
        suggested = self._model.files.with_suggestions(sets)
        if added := len(suggested.frozen + suggested.read) - len(sets.frozen + sets.read):
            description = f"Added {count(added, 'suggested entry', 'suggested entries')}."
        else:
            description = "The sets already have every suggested entry."
        self._model.edit(lambda _: suggested, description)

    def toggle_new_tests(self) -> None:
        """`extend_tests` admits new cases too, so it is turned off with them, and back on if it is the team's."""
        sets = self._model.sets
        if ticket_edits.lets_tests_grow(sets, "new_tests") or ticket_edits.lets_tests_grow(sets, "extend_tests"):
            closed = ticket_edits.without_growing_tests(sets, "new_tests")
            change = partial(ticket_edits.without_growing_tests, closed, "extend_tests")
            self._model.edit(lambda _: change(), "Frozen tests may not gain test cases.")
        elif editing.inherited(sets, "extend_tests"):
            self.toggle_extend_tests()
        else:
            description = "Frozen tests may gain whole test cases; every existing line must stay."
            self._model.edit(partial(ticket_edits.with_growing_tests, key="new_tests", names=self._names), description)

    def toggle_extend_tests(self) -> None:
        if ticket_edits.lets_tests_grow(self._model.sets, "extend_tests"):
            change = partial(ticket_edits.without_growing_tests, key="extend_tests")
            self._model.edit(change, "Frozen tests may not gain helpers, rows or assertions.")
        else:
            change = partial(ticket_edits.with_growing_tests, key="extend_tests", names=self._names)
            self._model.edit(
                change, "Frozen tests may gain cases, helpers, rows and assertions; nothing old may change."
            )

    def toggle_changing_test(self, path: str | None) -> None:
        """Say that one test must change, or take that back."""
        model = self._model
        if path is None or path.endswith("/"):
            model.warn("Put the cursor on the test file that must change.")
        elif ticket_edits.is_changing_test(model.bounds, path):
            change = partial(
                ticket_edits.without_changing_test, path=path, names=self._names, not_tests=self._not_tests
            )
            model.edit(change, f"{path} is frozen again.")
        elif model.bounds.scores(path) or is_test_file(path):
            change = partial(ticket_edits.with_changing_test, path=path, names=self._names, not_tests=self._not_tests)
            model.edit(change, f"{path} may change, and so does not score.")
        else:
            model.warn(f"{path} is no scoring test. {model.key_label('declare.write')} makes it writable.")

    def freeze_tests(self, survey: Survey) -> None:
        """Fix the first reason for a "no" to question 2."""
        change = partial(editing.with_tests_frozen, survey=survey, names=self._names)
        self._model.edit(change, f"Done: {editing.describe_fix(survey)}.")

    def edit_ticket(self, before: Sets, changes: Mapping[str, object]) -> None:
        """Apply all that has been typed since the form opened on `before`, as one step of undo."""
        has_begun = self._model.sets is not before
        if changes or has_begun:
            self._model.edit(lambda _: edited(before, **changes), "Edited the ticket.", amend=has_begun)
        is_saved_ticket = self._model.draft.base and self._model.draft.base.ticket == before.ticket
        is_renamed = before.ticket and self._model.sets.ticket != before.ticket
        if is_saved_ticket and is_renamed and (kept := kept_from(before, self._model.sets)):
            self._model.warn(f"Kept {kept}. {self._model.key_label('declare.new')} starts a new ticket without.")

    def offer_goal(self, text: str) -> None:
        """Make the text the goal, unless there is one."""
        if text and not self._model.sets.goal:
            self._model.edit(partial(edited, goal=text), "That text is now the goal.")

    def read_neighbours(self, neighbours: "Neighbours") -> None:
        """Add a file's consumers and dependencies to the read set."""
        consumers = [use.user for use in neighbours.consumers]
        dependencies = [use.used for use in neighbours.dependencies]
        self._make_readable(consumers + dependencies)

    def read_all_consumers(self) -> None:
        """Add the consumers of the whole write set to the read set."""
        self._make_readable(self._model.neighbours.writable_used_by)

    def _make_readable(self, paths: Iterable[str]) -> None:
        unreadable = self._model.out_of_scope(sorted(set(paths)))
        if not unreadable:
            self._model.say("No consumer or dependency is out of scope.")
            return
        self._model.edit(partial(ticket_edits.with_readable, paths=unreadable), f"Now readable: {some(unreadable)}.")

    def make_tests_score(self, neighbours: "Neighbours") -> None:
        """Freeze the tests that reach a file, and name them as scoring tests."""
        reaching = [reach.test for reach in neighbours.tests]
        tests = ticket_edits.tests_that_may_score(self._model.bounds, reaching, self._not_tests)
        if not tests:
            self._model.warn(f"No test outside the write set reaches {neighbours.path}.")
            return
        description = f"Frozen and scoring: {some(tests)}."
        if self._model.sets.merged.scoring_tests is None:
            description += " Only named tests score now."
        self._model.edit(partial(ticket_edits.with_scoring, tests=tests, names=self._names), description)
