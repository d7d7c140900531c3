"""Narrowing the list, by kind of file or by name."""

from functools import partial

from textual.widget import Widget

from boundtui.text import count
from boundtui.tui.common.compat import is_open
from boundtui.tui.common.palette import SET_NAMES
from boundtui.tui.screens.review.actions.prompting import prompt
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.screens.review.model.rows import FileTest, ReviewFile
from boundtui.tui.screens.review.model.selection import FileSelection

_EVERYTHING = "Everything"


def ask_for_kind(node: Widget, files: FileSelection, notebook: Notebook) -> None:
    """Offer the kinds of file that the review has."""
    from boundtui.tui.widgets.dialogs import Choice, Picker

    def chosen(name: str | None) -> None:
        if name:
            files.use_filter(files.filter._replace(kind="" if name == _EVERYTHING else name, is_of_kind=kinds[name]))

    kinds = _kinds(files, notebook)
    all_files = files.all_files()
    choices = []
    for name, is_of_kind in kinds.items():
        if number := sum(map(is_of_kind, all_files)):
            choices.append(Choice(name, name, count(number, "file")))
    node.app.push_screen(Picker("Show", choices), chosen)


def ask_for_name(node: Widget, files: FileSelection) -> None:
    """Narrow the list as a name is typed."""

    def narrow(typed: str | None) -> None:
        if is_open(node):
            files.use_filter(files.filter._replace(typed=typed or ""))

    prompt(node, "Find file", files.filter.typed, narrow, narrow)


def _kinds(files: FileSelection, notebook: Notebook) -> dict[str, FileTest]:
    def is_in_set(name: str, file: ReviewFile) -> bool:
        return not file.outside and files.set_of(file) == name

    kinds: dict[str, FileTest] = {
        _EVERYTHING: lambda file: True,
        "Leaks": lambda file: file.is_leak,
        "With findings": lambda file: file.path in files.findings,
        "Not reviewed": notebook.awaits_review,
        "With notes": lambda file: bool(notebook.notes_on(file.path)),
    }
    for name, words in SET_NAMES.items():
        kinds[f"Set: {words}"] = partial(is_in_set, name)
    return kinds
