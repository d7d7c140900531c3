"""Telling a scoring test from the logs and data that may lie beside it, for files that git does not track."""

from boundtui.languages.testfiles import is_test_file
from boundtui.paths import name_of
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import normalise_path


def is_frozen_test(bounds: Bounds, path: str) -> bool:
    return is_surely_a_test(bounds, path) and bounds.set_of(path) in ("frozen", "secret")


def is_surely_a_test(bounds: Bounds, path: str) -> bool:
    """Whether it scores by its own name, and not only by its folder, which may hold logs and data too."""
    if not bounds.scores(path):
        return False
    entry = bounds.scoring_tests.holder(normalise_path(path)) if bounds.scoring_tests else None
    if entry is None or is_test_file(path):
        return True
    if entry.literal:
        return entry.path == normalise_path(path)
    return not entry.folder and bool(name_of(entry.path).strip("*")) and entry.clue in normalise_path(path)
