from boundtui.tui.common.history import History, HistoryStep


def test_undo_and_redo_retrace_the_edits_with_their_descriptions():
    history = History()
    history.record("a", "typed b")
    history.record("ab", "typed c")
    assert history.undo("abc") == HistoryStep("ab", "typed c")
    assert history.undo("ab") == HistoryStep("a", "typed b")
    assert (history.undo("a"), history.edits) == (None, 0)
    assert history.redo("a") == HistoryStep("ab", "typed b")
    assert history.redo("ab") == HistoryStep("abc", "typed c")
    assert (history.redo("abc"), history.edits) == (None, 2)


def test_an_edit_ends_redoing_and_an_amendment_is_undone_with_the_last_edit():
    history = History()
    history.record("a", "typed b")
    history.record("ab", "typed c")
    history.undo("abc")
    history.record("ab", "typed d", amend=True)
    assert history.redo("abd") is None
    assert history.undo("abd") == HistoryStep("a", "typed b")
