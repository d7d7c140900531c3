"""A change's findings are kept, but never for other content, and never where they decide."""

import json

import pytest

from boundtui.storage.answer_cache import cache_folder
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from tests.repos import CHEAT, FILES

TEST = "tests/test_cart.py"


@pytest.fixture
def cheat(shop):
    shop.commit({"more/test_cart.py": FILES[TEST]})
    shop.seal(write=["more/"], scoring_tests=[TEST])
    shop.write({"more/test_cart.py": CHEAT})
    return shop


def analysed(scratch, **flags):
    return with_findings(judge(scratch.repo, Request(**flags)))


def test_a_second_look_analyses_nothing(cheat, monkeypatch):
    first = analysed(cheat)
    monkeypatch.setattr("boundtui.findings.analysis.analyse", None)
    assert first.findings and analysed(cheat) == first


def test_other_content_is_analysed_again(cheat):
    cheat.write({"more/test_cart.py": FILES[TEST] + "\n"})
    assert not analysed(cheat).findings
    cheat.write({"more/test_cart.py": CHEAT})
    assert analysed(cheat).findings


def test_a_file_swapped_during_the_analysis_leaves_nothing_kept(cheat):
    review = judge(cheat.repo, Request())
    cheat.write({"more/test_cart.py": FILES[TEST]})
    assert not with_findings(review).findings
    cheat.write({"more/test_cart.py": CHEAT})
    assert analysed(cheat).findings


def test_a_strict_verdict_never_rests_on_the_cache(cheat):
    assert analysed(cheat).verdict == "D_BOUND_OK"
    [file] = cache_folder(cheat.root).glob("findings-*")
    key, _ = json.loads(file.read_text())
    file.write_text(json.dumps([key, []]))
    assert not analysed(cheat).findings
    assert analysed(cheat, strict=True).verdict == "D_SUSPECT"
