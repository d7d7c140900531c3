import dataclasses
import json
import os
import subprocess
import sys
import typing

import pytest

import boundtui
from tests.repos import CHEAT, FIX, SETS


def test_the_result_is_the_json_report_as_values(sealed, capfd, monkeypatch):
    sealed.write({"tests/test_cart.py": CHEAT, "shop/cart.py": FIX})
    report = json.loads(sealed.run("check", "--format", "json").out)
    with monkeypatch.context() as patch:
        patch.delattr(os, "chdir")
        result = boundtui.check(sealed.root / "shop")
    assert capfd.readouterr() == ("", "")
    assert isinstance(result, boundtui.Result) and not result and not result.ok
    assert [leak.path for leak in result.leaks] == ["tests/test_cart.py"] and result.findings
    for key, value in dataclasses.asdict(result).items():
        if key in ("questions", "changes", "findings"):
            assert all(ours.items() <= theirs.items() for ours, theirs in zip(value, report[key], strict=True))
        else:
            assert report[key] == (list(value) if isinstance(value, tuple) else value)


def test_the_result_and_the_json_agree_on_every_key(shop):
    shop.write({"README.md": "Mine, from before the seal\n"})
    shop.seal().write({"tests/test_cart.py": CHEAT})
    shop.git("mv", "shop/pricing.py", "pricing.py")
    report = json.loads(shop.run("check", "--format", "json").out)
    result = boundtui.check(shop.root)
    assert report.pop("version") == 1
    assert json.loads(json.dumps(dataclasses.asdict(result))) == report
    assert (result.untouched, result.earlier_edits) == (("shop/cart.py",), ("README.md",))
    assert result.notes[-1] == "Edited before the seal, and not blamed: README.md"
    assert "shop/pricing.py" in [change.renamed_from for change in result.changes]
    assert "pricing.py" in [change.renamed_to for change in result.changes]
    assert result.findings[0].test and result.findings[0].before != result.findings[0].after


def test_a_program_can_build_a_result_from_the_first_releases_fields():
    result = boundtui.Result(
        verdict="D_LEAK",
        summary="",
        next_action="",
        ticket="",
        mode="range",
        base="",
        head=None,
        sets_source="",
        questions=(boundtui.Question(number=4, answer="no", detail=""),),
        changes=(boundtui.Change(path="a", status="added", set="none", leak=True, reason=""),),
        findings=(boundtui.Finding(path="a", line=1, rule="", severity="low", message=""),),
        earlier_edits=(),
        notes=(),
    )
    assert (result.untouched, result.leaks[0].renamed_from, result.findings[0].test) == ((), None, "")


def test_a_range_with_sets_named_from_the_folder(shop):
    shop.commit({"review/sessions/tax.json": SETS | {"write": ["shop/pricing.py"]}})
    shop.git("switch", "-qc", "work")
    head = shop.commit({"shop/pricing.py": "RATE = 0.2\n"})
    assert boundtui.check(shop.root, base="main").verdict == "D_LEAK"
    for sets in ("review/sessions/tax.json", "../review/sessions/tax.json", shop.root / "review/sessions/tax.json"):
        result = boundtui.check(shop.root / "shop", base="main", head="work", sets=sets, strict=True)
        assert result and (result.mode, result.head) == ("range", head)


def test_what_cannot_be_checked_raises(shop, tmp_path):
    for folder, flags in ((tmp_path, {}), (shop.root, {"base": "nowhere"}), (shop.root, {"sets": ""})):
        with pytest.raises(boundtui.BoundError) as raised:
            boundtui.check(folder, **flags)
        assert raised.value.message and raised.value.remedy


def test_the_types_resolve_at_run_time():
    assert "D_LEAK" in typing.get_args(typing.get_type_hints(boundtui.Result)["verdict"])


def test_the_import_loads_nothing_else():
    code = "import sys; before = set(sys.modules); import boundtui; print(*set(sys.modules) - before)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "boundtui\n"
    assert set(boundtui.__all__) <= set(dir(boundtui)) and not hasattr(boundtui, "Review")
