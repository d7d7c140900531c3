"""Marking files as reviewed."""

from textual.widget import Widget

from boundtui.text import count
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.messages import say
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.verdict.review import Review


def toggle_mark(node: Widget, files: FileSelection, notebook: Notebook, review: Review | None) -> None:
    """Mark the open file and go on to the next unmarked one, or take its mark off."""
    file = files.open_file
    if fold := files.open_fold:
        if toggle_marks(node, notebook, review, [file.path for file in fold.folded], "this group"):
            _go_on(node, files, notebook)
        return
    if review is None or file is None or not file.has_diff:
        say(node, "Only a changed file can be marked as reviewed.")
        return
    paths = [file.path]
    if file.change:  # both ends of a rename show one diff
        paths.extend(filter(None, (file.change.old_path, file.change.new_path)))
    if notebook.is_reviewed(file.path):
        notebook.mark(review, paths, reviewed=False)
    else:
        notebook.mark(review, paths, reviewed=True)
        _go_on(node, files, notebook)


def toggle_marks(node: Widget, notebook: Notebook, review: Review | None, paths: list[str], place: str) -> bool:
    """Mark all of these files; or, if all are marked, unmark them. Returns whether they are marked."""
    if review is None or not paths:
        say(node, f"Nothing changed in {place}.")
        return False
    reviewed = not all(map(notebook.is_reviewed, paths))
    notebook.mark(review, paths, reviewed=reviewed)
    say(node, f"{'Marked' if reviewed else 'Unmarked'} {count(len(paths), 'file')} in {place}.")
    return reviewed


def _go_on(node: Widget, files: FileSelection, notebook: Notebook) -> None:
    if unmarked := files.next_file(1, notebook.awaits_review):
        files.jump_to(unmarked.path)
    elif folds := [fold for fold in files.folds if any(map(notebook.awaits_review, fold.folded))]:
        files.jump_to_fold(folds[0])
    else:
        say(node, f"Every file listed is reviewed. Press {key_label(node, 'review.decide')} to decide.")
