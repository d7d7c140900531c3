import os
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


def test_the_work_runs_elsewhere():
    assert in_another_process(os.getpid) != os.getpid()


def test_no_module_of_the_repository_under_review_is_imported(tmp_path, monkeypatch):
    for name in ("pickle", "gc", "subprocess", "boundtui", "sitecustomize"):
        (tmp_path / f"{name}.py").write_text("open('ran', 'w').close()\n")
    monkeypatch.chdir(tmp_path)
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
