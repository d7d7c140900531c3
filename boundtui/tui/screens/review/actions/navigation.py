"""Going to the next leak, hunk or finding, on into other files."""

from functools import partial

from boundtui.tui.common.messages import say
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.screens.review.panes.diff_pane import DiffPane
from boundtui.tui.widgets.diff.model import LinePosition
from boundtui.verdict.review import Review


def next_leak(pane: DiffPane, files: FileSelection, review: Review | None, step: int) -> None:
    if leak := files.next_file(step, lambda file: file.is_leak):
        if files.open_file and leak.path == files.open_file.path:
            say(pane, "This is the only leak listed.")
        files.jump_to(leak.path)
    elif review and review.unsigned_leaks:
        say(pane, "The filter hides every leak.")
    elif review and review.sets:
        say(pane, "There are no leaks.")
    else:
        say(pane, "With no sets, nothing is a leak.")


def next_hunk(pane: DiffPane, files: FileSelection, step: int) -> None:
    if pane.jump_hunk(step):
        return
    if changed := files.next_file(step, lambda file: file.has_diff, wrap=False):
        files.jump_to(changed.path)
        pane.when_shown(partial(pane.jump_to_end_hunk, -step))
    else:
        say(pane, f"This is the {'last' if step > 0 else 'first'} hunk of the change.")


def next_finding(pane: DiffPane, files: FileSelection, review: Review | None) -> None:
    if place := _finding_below_cursor(pane, files):
        pane.go_to(place)
    elif flagged := files.next_file(1, lambda file: file.path in files.findings):
        files.jump_to(flagged.path)
        pane.when_shown(partial(_go_to_first_finding, pane, files))
    elif review and not review.analysed:
        say(pane, "The findings are not loaded yet.")
    elif files.findings:
        say(pane, "The filter hides every finding.")
    elif files.dismissed:
        say(pane, "You have dismissed every finding.")
    else:
        say(pane, "There are no findings.")


def _finding_below_cursor(pane: DiffPane, files: FileSelection) -> LinePosition | None:
    if pane.place is None:
        return None
    here = pane.diff.order(pane.place)
    return next((place for place in _finding_places(pane, files) if pane.diff.order(place) > here), None)


def _go_to_first_finding(pane: DiffPane, files: FileSelection) -> None:
    if places := _finding_places(pane, files):
        pane.go_to(places[0])


def _finding_places(pane: DiffPane, files: FileSelection) -> list[LinePosition]:
    """The lines of the open file that have findings, from the top."""
    diff = pane.open_diff
    if files.open_file is None or diff is None:
        return []
    places = (diff.settle(files.place_of(finding)) for finding in files.findings.get(files.open_file.path, ()))
    return sorted(filter(None, places), key=diff.order)
