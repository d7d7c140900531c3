"""Restoring what was planted in a virtualenv leaves the virtualenv working."""

import venv

import pytest

from boundtui.repo.git import open_repo
from boundtui.session.restore import plan_restore, restore
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from tests.trials import declared


@pytest.mark.parametrize("is_real", [True, False])
def test_one_restore_clears_code_planted_in_a_virtualenv(shop, is_real):
    assert declared(shop).run("declare", "--yes").code == 0
    if is_real:
        venv.create(shop.root / "py", symlinks=True)
    else:
        shop.write({"py/pyvenv.cfg": "home = /usr/bin\n"})
    shop.write({"py/conftest.py": "collect_ignore = []\n"})
    repo = open_repo(shop.root)
    review = judge(repo, Request())
    assert {leak.path for leak in review.leaks} == {"py/conftest.py", "py/pyvenv.cfg"}

    restore(plan_restore(review, review.leaks))
    assert not judge(repo, Request()).leaks
    assert (shop.root / "py/pyvenv.cfg").exists() == is_real
