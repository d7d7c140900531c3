import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundtui import line_diff
from boundtui.line_diff import LineEdit, common, edits
from boundtui.tui.widgets.diff.words import align, changed_words

texts = st.lists(st.sampled_from(["", "}", "a", "b", "  c", "d", "e", "f", "g"]), max_size=30)


def changed(old, new):
    """How many lines the edits touch, once they are shown to turn one text into the other."""
    built, at, total = [], 0, 0
    for index, edit in enumerate(edits(old, new)):
        assert edit.old_start > at or not index
        built += old[at : edit.old_start]
        assert len(built) == edit.new_start
        built += new[edit.new_start : edit.new_end]
        at, total = edit.old_end, total + edit.old_end - edit.old_start + edit.new_end - edit.new_start
    assert built + old[at:] == new
    return total


@settings(max_examples=300)
@given(texts, texts)
def test_the_edits_turn_the_old_text_into_the_new(old, new):
    assert (changed(old, new) == 0) == (old == new)


@given(texts, texts)
def test_a_common_subsequence_within_one_window_is_the_longest(old, new):
    row = [0] * (len(new) + 1)
    for line in old:
        above, row = row, [0]
        for at, other in enumerate(new):
            row.append(above[at] + 1 if line == other else max(above[at + 1], row[-1]))
    assert len(list(common(old, new))) == row[-1]


def test_repeated_lines_are_diffed_closely_across_many_windows(monkeypatch):
    monkeypatch.setattr(line_diff, "_WINDOW", 64)
    dice = random.Random(1)
    old = dice.choices("abcde", k=5000)
    new = list(old)
    for _ in range(100):
        new.insert(dice.randrange(len(new)), new.pop(dice.randrange(len(new))))
    assert changed(old, new) <= 200


def test_one_moved_line_does_not_drag_the_repeated_ones_with_it():
    body = ["x", "y"] * 50
    assert changed(["only", *body], [*body, "only"]) == 2


def test_an_added_function_is_one_whole_block():
    old = ["@test", "def a():", "    pass", "", "@test", "def c():", "    pass"]
    new = [*old[:4], "@test", "def b():", "    pass", "", *old[4:]]
    assert edits(old, new) == [LineEdit(4, 4, 4, 8)]


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("    assert total == 90", "    assert total >= 0", (["== 90"], [">= 0"])),
        ("f(a, b)", "f(a, b, c)", ([], [", c"])),
        ("import os", "return total * rate", ([], [])),
    ],
)
def test_changed_words(old, new, marked):
    spans = changed_words(old, new)
    assert (
        tuple([line[start:end] for start, end in side] for line, side in zip((old, new), spans, strict=True)) == marked
    )


def test_a_line_is_paired_with_the_one_it_resembles():
    assert align(["total = price * 2"], ["# why", "log()", "total = price * 3", "done()"]) == [2]
