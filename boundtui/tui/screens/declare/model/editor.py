"""What each editing key does to the draft, and what the status line then says."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from boundtui.sets import editing
from boundtui.sets.editing import Target
from boundtui.sets.entries import SetEntry, entry_for, normalise_path
from boundtui.sets.file import edited
from boundtui.sets.model import Sets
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
        self._model.edit(partial(edited, write=[]), "The write set is empty.")

    def add_suggestions(self) -> None:
        """Add the suggested entries in front of the user's own, so that the user's exceptions still decide."""
        sets = self._model.sets
        suggested = self._model.files.suggested_sets()
        frozen = [text for text in suggested.frozen if text not in sets.frozen]
        read = [text for text in suggested.read if text not in sets.read]
        if frozen or read:
            description = f"Added {count(len(frozen) + len(read), 'suggested entry', 'suggested entries')}."
        else:
            description = "The sets already have every suggested entry."
        self._model.edit(partial(edited, frozen=[*frozen, *sets.frozen], read=[*read, *sets.read]), description)

    def toggle_new_tests(self) -> None:
        if self._model.sets.new_tests:
            self._model.edit(partial(edited, new_tests=[]), "Frozen tests may not gain test cases.")
        else:
            description = "Frozen tests may gain whole test cases; every existing line must stay."
            self._model.edit(partial(editing.with_new_tests, names=self._names), description)

    def freeze_tests(self, survey: Survey) -> None:
        """Fix the first reason for a "no" to question 2."""
        change = partial(editing.with_tests_frozen, survey=survey, names=self._names)
        self._model.edit(change, f"Done: {editing.describe_fix(survey)}.")

    def edit_ticket(self, before: Sets, changes: Mapping[str, object]) -> None:
        """Apply all that has been typed since the form opened on `before`, as one step of undo."""
        has_begun = self._model.sets is not before
        if changes or has_begun:
            self._model.edit(lambda _: edited(before, **changes), "Edited the ticket.", amend=has_begun)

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
        added = dict.fromkeys(map(entry_for, unreadable))
        kept = [text for text in self._model.sets.read if text not in added]
        self._model.edit(partial(edited, read=[*kept, *added]), f"Now readable: {some(unreadable)}.")

    def make_tests_score(self, neighbours: "Neighbours") -> None:
        """Freeze the tests that reach a file, and name them as scoring tests."""
        bounds = self._model.bounds
        tests = [reach.test for reach in neighbours.tests if bounds.set_of(reach.test) in ("frozen", "read", "none")]
        if not tests:
            self._model.warn(f"No test outside the write set reaches {neighbours.path}.")
            return
        description = f"Frozen and scoring: {some(tests)}."
        if self._model.sets.scoring_tests is None:
            description += " Only named tests score now."
        self._model.edit(lambda sets: self._with_scoring(sets, tests), description)

    def _with_scoring(self, sets: Sets, tests: Sequence[str]) -> Sets:
        bounds = self._model.bounds
        unfrozen = [test for test in tests if bounds.set_of(test) != "frozen"]
        unnamed = [test for test in tests if sets.scoring_tests is None or not bounds.scores(test)]
        scoring = [*(sets.scoring_tests or ()), *map(entry_for, unnamed)]
        return edited(self._with_assigned(sets, unfrozen, "frozen"), scoring_tests=scoring)
