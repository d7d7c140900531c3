"""Changing how the diff is drawn."""

from boundtui.tui.common.messages import say
from boundtui.tui.screens.review.model.diff_store import DiffStore
from boundtui.tui.screens.review.model.diffs import other_versions, with_next_version
from boundtui.tui.screens.review.model.round_view import RoundView
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.screens.review.panes.diff_pane import DiffPane
from boundtui.tui.widgets.diff.view import CONTEXTS


def toggle_side_by_side(pane: DiffPane) -> None:
    pane.split = not pane.wants_split
    pane.restyle()
    if pane.split and not pane.rows.split:
        say(pane, "Side by side from now on, but this file has only one side to show.")


def toggle_wrap(pane: DiffPane) -> None:
    pane.wrap = not pane.wrap
    pane.restyle()
    say(pane, "Long lines wrap." if pane.wrap else "Long lines scroll sideways, in the diff pane.")


def toggle_whitespace(pane: DiffPane, diffs: DiffStore) -> None:
    pane.toggle_whitespace()
    say(pane, f"Changes of whitespace alone are {'hidden' if diffs.ignore_whitespace else 'shown'}.")


def change_context(pane: DiffPane, step: int) -> None:
    index = CONTEXTS.index(pane.context) + step
    if index < 0:
        say(pane, "Only changed lines are shown already.")
    elif index >= len(CONTEXTS):
        say(pane, "The whole file is shown already.")
    else:
        pane.set_context(CONTEXTS[index])
        say(pane, "Context: the whole file." if pane.context == CONTEXTS[-1] else f"Context: {pane.context} lines.")


def show_other_version(pane: DiffPane, files: FileSelection) -> None:
    change = files.open_file.change if files.open_file else None
    if change and other_versions(change):
        files.open(ReviewFile(change.path, with_next_version(change)))
    else:
        say(pane, "Neither the index nor HEAD holds another version of this change.")


def toggle_raw(pane: DiffPane, files: FileSelection) -> None:
    file = files.open_file
    if file and (file.raw or pane.diff.is_rendered):
        files.open(file._replace(raw=not file.raw))
    else:
        say(pane, "This file is shown as it is stored. Only a notebook is not.")


def toggle_round(pane: DiffPane, rounds: RoundView) -> None:
    if rounds.new:
        rounds.toggle()
    else:
        say(pane, "This is the whole change. Once files that you marked have changed, this key shows what is new.")
