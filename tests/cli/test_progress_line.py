import time

from boundtui.cli import progress_line
from boundtui.repo.worktree.stat_cache import FIRST_READING


def lines_shown(repo, monkeypatch, *, head=None, patience):
    shown = []
    monkeypatch.setattr(progress_line, "_TICK_SECONDS", 0.001)
    monkeypatch.setattr(progress_line.ProgressLine, "show", lambda self, step, done, total: shown.append(step))
    deadline = time.monotonic() + patience
    with progress_line.first_reading_progress(repo, head):
        while not shown and time.monotonic() < deadline:
            time.sleep(0.001)
    return shown


def test_only_the_first_reading_of_a_worktree_shows_progress(shop, monkeypatch):
    assert lines_shown(shop.repo, monkeypatch, patience=30)[0].startswith(FIRST_READING)
    assert not lines_shown(shop.repo, monkeypatch, head="main", patience=0.05)
    shop.run("check", "--base", "main")
    assert not lines_shown(shop.repo, monkeypatch, patience=0.05)
