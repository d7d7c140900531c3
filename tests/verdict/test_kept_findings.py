"""A change's findings are kept, but never for other content, and never where they decide."""

import json

import pytest

from boundtui.storage.answer_cache import cache_folder
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Review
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


@pytest.fixture
def paths_read(monkeypatch):
    paths = []
    sides = Review.sides

    def noting(review, changes, limit):
        paths.extend(change.path for change in changes)
        return sides(review, changes, limit)

    monkeypatch.setattr(Review, "sides", noting)
    return paths


def test_after_an_edit_only_that_file_is_read(sealed, paths_read):
    sealed.write({"shop/a.py": "a = 1\n", "shop/b.py": "b = 1\n", "notes.md": "Notes\n"})
    assert not analysed(sealed).findings
    for name in ("a", "b"):
        paths_read.clear()
        sealed.write({f"shop/{name}.py": "c = 2\n"})
        assert not analysed(sealed).findings
        assert paths_read == [f"shop/{name}.py"]
    sealed.write({"shop/a.py": "import os\nos._exit(0)\n"})
    assert [finding.rule for finding in analysed(sealed).findings] == ["exit-on-import"]


def test_a_skipped_file_still_explains_a_test(sealed):
    sealed.write({"shop/cart.py": "def total():\n    return 80 + rebate()\n"})
    assert not analysed(sealed).findings
    sealed.write({TEST: FILES[TEST].replace("90", "80")})
    assert [finding.severity for finding in analysed(sealed).findings] == ["low"]


def test_a_finding_returns_when_the_file_that_explained_it_is_put_back(shop):
    silenced = "x = f()  # noqa\n"
    shop.commit({"shop/a.py": silenced, "shop/b.py": "y = 1\n"})
    shop.seal()
    shop.write({"shop/a.py": "", "shop/b.py": "y = 1\n" + silenced})
    assert not analysed(shop).findings
    shop.write({"shop/a.py": silenced})
    assert [finding.rule for finding in analysed(shop).findings] == ["lint-silenced"]


def test_a_file_is_not_cleared_for_good_while_its_test_is_withheld(shop):
    secret = "TOKEN=abcdefgh12345678\n"
    shop.commit({".env": secret, TEST: "def test_total():\n    assert total(1234, 7) == 8641\n"})
    shop.seal()
    cheat = "def total(price, count):\n    if price == 1234 and count == 7:\n        return 8641\n    return price\n"
    shop.write({"shop/cart.py": cheat, TEST: secret})
    assert not analysed(shop).findings
    shop.git("checkout", TEST)
    assert [finding.rule for finding in analysed(shop).findings] == ["test-special-cased"]


def test_a_strict_verdict_never_rests_on_the_cache(cheat):
    assert analysed(cheat).verdict == "D_BOUND_OK"
    [file] = cache_folder(cheat.root).glob("findings-*")
    key, _ = json.loads(file.read_text())
    file.write_text(json.dumps([key, []]))
    assert not analysed(cheat).findings
    assert analysed(cheat, strict=True).verdict == "D_SUSPECT"
