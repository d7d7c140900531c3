import json

from tests.repos import CHEAT, SETS_FILE


def test_each_kind_of_leak_is_told_its_own_ways_out_in_every_report(sealed):
    sealed.write({"tests/test_cart.py": CHEAT, "tests/test_bug.py": "def test_bug():\n    assert 1\n"})
    sealed.write({"README.md": "# Mine\n", "uv.lock": None, ".env": "KEY=1\n", SETS_FILE: "{}", "shop/cart.py": ""})
    report = json.loads(sealed.run("check", "--format", "json").out)
    advice = {change["path"]: change["ways_out"] for change in report["changes"]}

    assert advice["shop/cart.py"] == ""
    assert advice["README.md"] == advice["uv.lock"] == "Put it back; or, if it is right, a signer signs it off."
    assert "keep any new test" in advice["tests/test_cart.py"] and "extend_tests" in advice["tests/test_cart.py"]
    assert advice["tests/test_bug.py"].startswith("If it is right, keep it, and a signer signs it off.")
    assert "cannot be signed off: it is a secret" in advice[".env"]
    assert "cannot be signed off: it is a sets file" in advice[SETS_FILE]
    assert "`boundtui sign-off`" in report["next_action"] and "`boundtui init`" in report["next_action"]
    for format in ("text", "markdown", "sarif", "github"):
        ran = sealed.run("check", "--format", format)
        assert "keep any new test" in ran.out + ran.err


def test_nobody_is_told_to_remove_a_new_regression_test(sealed):
    sealed.write({"tests/test_bug.py": "def test_bug():\n    assert 1\n"})
    told = sealed.run("check").err.lower()
    assert "keep them" in told and "extend_tests" in told
    assert not [word for word in ("put ", "restore", "delete", "remove") if word in told]
