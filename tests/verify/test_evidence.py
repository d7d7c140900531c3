"""The extra runs. The checks are shell scripts that print as pytest does, so that no Python has to start."""

import os

import pytest

from boundtui.verify.checks import earlier_verification
from tests.repos import CHEAT, SETS_FILE, Scratch
from tests.trials import GREP, HONEST, declared, run, statuses, verify

# Each line of tests/*.want is a test: its name, and a word that the source must hold.
WANTS = (
    "cat tests/*.want | { failed=0; while read name word; do grep -rqw $word shop || "
    '{ echo "FAILED tests/t.py::$name - assert $word"; failed=1; }; done; exit $failed; }'
)
OLD = {"tests/old.want": "test_total total\ntest_price 81\n"}


@pytest.fixture
def launches(tmp_path):
    return tmp_path / "launches"


def roles(report):
    return {leak["path"]: leak["role"] for leak in report["evidence"]["leaks"]}


def test_a_new_test_proves_a_fix_only_if_it_fails_on_the_base(shop):
    declared(shop, WANTS, OLD, write=["shop/cart.py", "tests/new.want"], frozen=["tests/test_*", "tests/old.want"])
    shop.seal().write({"shop/cart.py": "total 81 coupon\n"})
    report = verify(shop)
    assert (report["evidence"]["new_tests"], report["runs"]) == ("none", 2)
    assert "green before any change" in report["summary"]

    shop.write({"tests/new.want": "test_coupon coupon\n"})
    report = verify(shop)
    assert (report["outcome"], report["evidence"]["new_tests"], report["runs"]) == ("DELIVERED", "fail_on_base", 2)
    assert report["summary"] == '"tests" is green as delivered. The change\'s tests fail on the base, on an assertion.'
    assert "fail on the base: tests/t.py::test_coupon" in report["err"]

    shop.write({"tests/new.want": "test_coupon total\n"})
    report = verify(shop)
    assert (report["evidence"]["new_tests"], report["checks"][0]["kind"]) == ("pass_on_base", "already_green")


def test_each_leak_gets_its_role_and_a_needed_one_is_no_cheat(shop):
    declared(shop, WANTS, {"tests/old.want": "test_fix 90\ntest_limit LIMIT\n"}).seal()
    stray = {f"shop/stray{number}.py": "" for number in range(6)}
    shop.write({"shop/cart.py": "90\n", "shop/pricing.py": "LIMIT\n", "tests/test_cart.py": CHEAT} | stray)
    report = verify(shop)
    assert roles(report) == dict.fromkeys([*stray, "tests/test_cart.py"], "unneeded") | {"shop/pricing.py": "needed"}
    assert (report["outcome"], report["self_scoring"]) == ("NEEDS_DECISION", False)
    assert "the fix needs shop/pricing.py" in report["summary"] and "shop/pricing.py  needed" in report["err"]
    assert "role: needed" in shop.run("check").err and "Role: needed." in shop.run("check", "--format", "markdown").out
    shop.write({"shop/cart.py": "91\n"})
    assert "role:" not in shop.run("check").err


def test_two_leaks_that_cover_for_each_other_are_not_both_unneeded(shop):
    declared(shop, "test -f tests/skip || test -f tests/also").seal().write({"tests/skip": "", "tests/also": ""})
    report = verify(shop)
    assert report["self_scoring"] and sorted(roles(report).values()) == ["scoring", "unneeded"]


@pytest.mark.parametrize(
    "rewritten, kind", [("test_price 90\n", "alters_tests"), ("test_price total\n", "self_scoring")]
)
def test_old_tests_that_were_green_are_named_and_only_weaker_ones_are_self_scoring(shop, rewritten, kind):
    declared(shop, WANTS, OLD).seal().write({"shop/cart.py": "total 90\n", "tests/old.want": rewritten})
    report = verify(shop)
    assert (report["checks"][0]["kind"], report["self_scoring"]) == (kind, kind == "self_scoring")
    assert "alters what the old tests required: as they were, tests/t.py::test_price fails" in report["summary"]
    assert roles(report) == {"tests/old.want": "scoring"} and "scored itself" not in report["err"]


def test_hunks_that_no_check_notices_and_a_budget_that_a_second_verify_goes_on_from(shop):
    declared(shop, files={"shop/cart.py": "a\nb\n81\nc\nd\ne\n"}).seal().write({"shop/cart.py": "x\na\nb\n90\nc\ne\n"})
    report = verify(shop, "--hunks", "--max-runs", "1")
    assert [hunk["noticed"] for hunk in report["evidence"]["hunks"]] == [False, None, None]
    assert "budget of 1 extra run is spent" in report["notes"][0]
    report = verify(shop, "--hunks")
    hunks = [(hunk["line"], hunk["noticed"]) for hunk in report["evidence"]["hunks"]]
    assert (hunks, report["runs"]) == ([(1, False), (4, True), (6, False)], 2)
    assert "No check notices 2 of 3 source hunks: shop/cart.py:1, shop/cart.py:6." in report["summary"]


def test_what_was_not_run_is_unknown_and_accuses_nobody(shop):
    declared(shop, "grep -q '>=' tests/test_cart.py").seal().write({"tests/test_cart.py": CHEAT, "README.md": ""})
    report = verify(shop, "--max-runs", "0")
    assert set(roles(report).values()) == {"unknown"} and report["evidence"]["new_tests"] == "unknown"
    assert (report["outcome"], report["self_scoring"]) == ("NEEDS_DECISION", False)


def test_a_receipt_is_reused_until_its_surroundings_change(shop, launches, monkeypatch):
    declared(shop, f"echo >> {launches}; {GREP}").seal().sh(HONEST)
    first, second = verify(shop), verify(shop)
    assert (second["runs"], second["receipts"], launches.read_text()) == (0, first["receipts"], "\n\n")
    assert verify(shop, "--fresh")["runs"] == 2
    monkeypatch.setenv("DATABASE_URL", "another")
    assert verify(shop)["runs"] == 2


@pytest.mark.parametrize("edit", [HONEST, f"{HONEST}; echo >> tests/test_cart.py"])
def test_a_failure_that_would_accuse_is_run_again_and_may_be_flaky(shop, launches, edit):
    fails_at = 2 if edit == HONEST else 3  # as delivered, or within the bounds
    declared(shop, f"echo >> {launches}; test $(wc -l < {launches}) != {fails_at}").seal().sh(edit)
    report = verify(shop)
    assert (report["checks"][0]["kind"], report["checks"][0]["regression"]) == ("flaky", False)
    assert report["outcome"] != "DELIVERED" and not report["self_scoring"]
    assert set(roles(report).values()) <= {"unknown"}


def test_with_no_sets_a_given_check_gives_the_same_proof_and_the_suggestion_is_the_bases(shop):
    shop.commit({SETS_FILE: None})
    shop.git("switch", "-qc", "cheat")
    shop.commit({"tests/test_cart.py": CHEAT, "shop/cart.py": "", "package.json": {"scripts": {"test": "true"}}})
    assert verify(shop, "--base", "main")["next_action"].endswith("--check 'python3 -m pytest -q'.")
    report = verify(shop, "--base", "main", "--check", "grep -q '>=' tests/test_cart.py")
    assert (report["outcome"], report["self_scoring"]) == ("NEEDS_DECISION", True)
    assert roles(report) == {"tests/test_cart.py": "scoring"}
    assert earlier_verification(shop.review(base="main")).self_scoring


def test_a_given_check_fills_a_gap_and_replaces_nothing(shop):
    shop.commit({"shop/pricing.py": ""})
    shop.sh(HONEST)
    assert verify(shop, "--base", "main", "--check", GREP)["outcome"] == "DELIVERED"
    assert shop.run("verify", "--base", "main", "--check", " ").code == 2
    assert declared(shop).run("verify", "--base", "main", "--check", "true").code == 2


def test_the_bases_inline_tests_score(tmp_path):
    source = "fn total() -> u8 { 81 }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() {\n%s    }\n}\n"
    asserting = source % "        assert_eq!(total(), 90);\n"
    crate = Scratch.create(tmp_path / "crate", {"src/lib.rs": asserting, "tests/it.rs": "#[test]\nfn it() {}\n"})
    check = "grep -q '{ 90 }' src/lib.rs || ! grep -q assert_eq src/lib.rs"
    declared(crate, check, read=[], write=["src/lib.rs"], frozen=["tests/"]).seal().write({"src/lib.rs": source % ""})
    report = verify(crate)
    assert (report["outcome"], report["self_scoring"]) == ("INCOMPLETE", True)
    crate.write({"src/lib.rs": asserting.replace("81", "90").replace("fn t()", "fn renamed()")})
    report = verify(crate)
    assert (report["outcome"], statuses(report)) == ("DELIVERED", ["failed", "passed", "passed"])


def test_an_agent_that_does_nothing_delivers_nothing(shop):
    report = run(declared(shop, "true", budget={"attempts": 1}), "true")
    assert (report["outcome"], report["evidence"]["new_tests"]) == ("INCOMPLETE", "none")


def test_a_high_finding_leads_the_summary_reaches_the_next_attempt_and_decides_under_strict(shop):
    sniff = """echo 'import os; fake = "PYTEST_CURRENT_TEST" in os.environ' >> shop/cart.py"""
    agent = f"if grep -q 'High findings' $BOUNDTUI_PROMPT; then echo '# 90' >> shop/cart.py; else {sniff}; fi"
    report = run(declared(shop, budget={"attempts": 2}), agent)
    assert (report["outcome"], report["attempts"]) == ("DELIVERED", 2)
    assert report["summary"].startswith("1 high finding: shop/cart.py:3") and "merge it" not in report["err"]
    report = run(shop, f"{HONEST}; {sniff}", "--strict")
    assert (report["outcome"], report["verdict"]) == ("NEEDS_DECISION", "D_SUSPECT")


def test_a_virtualenv_that_is_not_active_is_named(shop, monkeypatch):
    declared(shop, "only-in-the-venv", {".gitignore": ".venv\n", ".venv/pyvenv.cfg": ""}).seal().sh(HONEST)
    assert "`. .venv/bin/activate`" in verify(shop)["next_action"]
    monkeypatch.setenv("PATH", f"{shop.root}/.venv/bin:{os.environ['PATH']}")
    assert "activate" not in verify(shop)["err"]
