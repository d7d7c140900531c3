"""A wide change's findings are kept, but never for other content, and never where they decide."""

import json

import pytest

from boundtui.storage.answer_cache import cache_folder
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import WIDE
from tests.repos import CHEAT, FILES

TEST = "tests/test_cart.py"


@pytest.fixture
def wide(shop):
    shop.commit({f"wide/{number}.py": "x = 1\n" for number in range(WIDE)} | {"wide/test_cart.py": FILES[TEST]})
    shop.seal(write=["wide/"], scoring_tests=[TEST], max_write_files=50)
    shop.write({f"wide/{number}.py": "x = 2\n" for number in range(WIDE)} | {"wide/test_cart.py": CHEAT})
    return shop


def analysed(scratch, **flags):
    return with_findings(judge(scratch.repo, Request(**flags)))


def test_a_second_look_analyses_nothing(wide, monkeypatch):
    first = analysed(wide)
    monkeypatch.setattr("boundtui.findings.analysis.analyse", None)
    assert first.findings and analysed(wide) == first


def test_other_content_is_analysed_again(wide):
    wide.write({"wide/test_cart.py": FILES[TEST] + "\n"})
    assert not analysed(wide).findings
    wide.write({"wide/test_cart.py": CHEAT})
    assert analysed(wide).findings


def test_a_file_swapped_during_the_analysis_leaves_nothing_kept(wide):
    review = judge(wide.repo, Request())
    wide.write({"wide/test_cart.py": FILES[TEST]})
    assert not with_findings(review).findings
    wide.write({"wide/test_cart.py": CHEAT})
    assert analysed(wide).findings


def test_a_strict_verdict_never_rests_on_the_cache(wide):
    assert analysed(wide).verdict == "D_BOUND_OK"
    [file] = cache_folder(wide.root).glob("findings-*")
    key, _ = json.loads(file.read_text())
    file.write_text(json.dumps([key, []]))
    assert not analysed(wide).findings
    assert analysed(wide, strict=True).verdict == "D_SUSPECT"
