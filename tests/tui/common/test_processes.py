import os
import signal
import subprocess
import sys
from functools import partial

import pytest

from boundtui.errors import BoundError
from boundtui.tui.common.processes import in_another_process
from boundtui.tui.opening import read_opening
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import rejudge
from boundtui.verdict.request import Request
from tests.repos import CHEAT
from tests.trials import until

APP = """
import signal, time
from functools import partial
from boundtui.tui.common.processes import in_another_process
from boundtui.tui.common.threads import WorkThread

signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
# Nothing here removes the folder, as when the work is stopped while it makes one or removes one.
work = "import tempfile, time; tempfile.mkdtemp(); open('runs', 'a').write('x'); time.sleep(90)"
WorkThread(partial(in_another_process, partial(exec, work)), droppable=True).start()
time.sleep(90)
"""


def test_the_work_runs_elsewhere():
    assert in_another_process(os.getpid) != os.getpid()


def test_no_module_of_the_repository_under_review_is_imported(tmp_path, monkeypatch):
    for name in ("pickle", "gc", "subprocess", "boundtui", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w').close()\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", ".")
    monkeypatch.setattr("sys.path", list(filter(os.path.isabs, sys.path)))
    assert in_another_process(os.getpid) != os.getpid()
    assert not (tmp_path / "ran").exists()


def test_an_error_is_raised_as_itself(shop):
    with pytest.raises(BoundError, match="Unknown revision: nowhere"):
        in_another_process(partial(read_opening, shop.root, Request(base="nowhere")))


def test_a_review_comes_back_whole_and_can_be_sent_again(sealed, monkeypatch):
    sealed.write({"tests/test_cart.py": CHEAT})
    here = read_opening(sealed.root, Request())
    analysed = with_findings(here.review)
    assert analysed.findings and here.first_sides
    monkeypatch.setattr("boundtui.verdict.assessment.assess", None)  # so that only another process can judge
    monkeypatch.setattr("boundtui.findings.analysis.analyse", None)
    there = in_another_process(partial(read_opening, sealed.root, Request()))
    assert there == here
    assert in_another_process(partial(with_findings, there.review)) == analysed
    assert in_another_process(partial(rejudge, analysed)) is None
    sealed.write({"notes.txt": "new\n"})
    assert len(in_another_process(partial(rejudge, analysed)).leaks) == 2


def test_work_that_cannot_be_sent_is_done_here(monkeypatch):
    assert in_another_process(lambda: os.getpid()) == os.getpid()
    monkeypatch.setattr("sys.executable", "/removed/by/an/upgrade")
    assert in_another_process(os.getpid) == os.getpid()


def test_ctrl_c_ends_the_work_for_good_and_leaves_no_folder(tmp_path, monkeypatch):
    temporary = tmp_path / "tmp"
    temporary.mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    runs = tmp_path / "runs"
    with subprocess.Popen([sys.executable, "-c", APP], cwd=tmp_path, stderr=subprocess.DEVNULL, process_group=0) as app:
        until(lambda: runs.exists() and runs.read_text())
        assert any(temporary.iterdir())
        os.killpg(app.pid, signal.SIGINT)
        app.wait(60)
    until(lambda: not any(temporary.iterdir()))
    assert runs.read_text() == "x"
