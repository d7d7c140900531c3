"""A scoring test that never ran proves nothing: it is brought into the workspaces, or nothing is delivered."""

import pytest

from boundtui.verify.checks import earlier_verification
from tests.repos import FIX, SETS, SETS_FILE, Scratch
from tests.trials import HONEST, declared, run, statuses, verify

EVERY_TEST = "for test in $(find tests -name '*.sh'); do sh $test || exit 1; done"
BUG_TEST = "tests/test_bug.sh"
WANTS_FIX = "grep -q 90 shop/cart.py\n"
NO_FIX = "# no fix\ndef total():\n    return 81\n"
RANGE = ("--base", "main", "--head", "fix")


@pytest.fixture
def scored(shop):
    return declared(shop, EVERY_TEST, {"tests/test_old.sh": "true\n"}, scoring_tests=["tests/"])


def fork(shop, work, on_main):
    shop.git("switch", "-qc", "fix")
    shop.commit({"shop/cart.py": work})
    shop.git("switch", "-q", "main")
    shop.commit(on_main)
    return shop


@pytest.mark.parametrize("work, outcome", [(NO_FIX, "INCOMPLETE"), (FIX, "DELIVERED")])
@pytest.mark.parametrize(
    "on_main",
    [
        {BUG_TEST: WANTS_FIX},
        {"tests/test_old.sh": WANTS_FIX},
        {BUG_TEST: "sh shop/needed.sh\n", "shop/needed.sh": WANTS_FIX},
        {BUG_TEST: WANTS_FIX, SETS_FILE: SETS | {"checks": {"tests": EVERY_TEST}, "scoring_tests": [BUG_TEST]}},
    ],
    ids=["added", "changed", "with its code", "named"],
)
def test_the_bases_newer_tests_are_brought_in(scored, on_main, work, outcome):
    report = verify(fork(scored, work, on_main), *RANGE)
    assert (report["outcome"], statuses(report)[0]) == (outcome, "failed")
    assert next(iter(on_main)) in report["notes"][0]


def test_they_are_brought_to_the_files_now_and_from_a_sessions_upstream(scored):
    fork(scored, NO_FIX, {BUG_TEST: WANTS_FIX}).git("switch", "-q", "fix")
    assert statuses(verify(scored, "--base", "main")) == ["failed"] * 3
    scored.seal().write({"shop/cart.py": FIX})
    assert statuses(verify(scored, "--upstream", "main")) == ["failed", "passed", "passed"]


def test_edits_to_one_file_are_merged_and_a_conflict_is_not_delivered(scored):
    middle = "#\n" * 9
    scored.commit({"shop/cart.py": f"top\n{middle}81\n"})
    fork(scored, f"top\n{middle}90\n", {BUG_TEST: WANTS_FIX, "shop/cart.py": f"new top\n{middle}81\n"})
    objects = scored.git("count-objects")
    assert verify(scored, *RANGE)["outcome"] == "DELIVERED" and scored.git("count-objects") == objects
    scored.commit({"shop/cart.py": f"top\n{middle}82\n"})
    report = verify(scored, *RANGE)
    assert report["outcome"] == "INCOMPLETE" and BUG_TEST in report["summary"] and "rebase" in report["next_action"]
    assert earlier_verification(scored.review(base="main", head="fix")).summary == report["summary"]


@pytest.mark.parametrize("conflict", [{}, {"shop/cart.py": "theirs\n"}])
def test_a_receipt_goes_stale_when_the_base_gains_a_test_and_not_when_it_only_moves(scored, conflict):
    verify(fork(scored, NO_FIX, {"README.md": "moved\n"}), *RANGE)
    scored.commit({"README.md": "again\n"} | conflict)
    assert earlier_verification(scored.review(base="main", head="fix")).outcome == "DELIVERED"
    scored.commit({BUG_TEST: WANTS_FIX})
    assert earlier_verification(scored.review(base="main", head="fix")).stale


@pytest.mark.parametrize("work, outcome", [(NO_FIX, "INCOMPLETE"), (FIX, "DELIVERED")])
@pytest.mark.parametrize("test", [BUG_TEST, "tests/test_old.sh"])
def test_a_test_that_was_uncommitted_at_the_seal_runs_on_a_branch_and_in_a_run(scored, test, work, outcome):
    fork(scored, work, {}).write({test: WANTS_FIX})
    assert verify(scored.seal(), "--head", "fix")["outcome"] == outcome
    assert run(scored, f"printf '{work}' > shop/cart.py")["outcome"] == outcome


def test_a_test_outside_a_sparse_checkout_runs(scored):
    scored.commit({"tests/deep/test_bug.sh": WANTS_FIX})
    scored.git("sparse-checkout", "set", "shop", "review")
    assert statuses(verify(scored.seal())) == statuses(run(scored, "true")) == ["failed"] * 3


def assert_never_delivered(shop, name, remedy):
    refused = run(shop, HONEST)
    assert (refused["outcome"], refused["attempts"]) == ("NEEDS_DECISION", 0)
    shop.seal().write({"shop/cart.py": FIX})
    report = verify(shop)
    assert report["outcome"] == "INCOMPLETE"
    for said in (refused, report):
        assert name in said["summary"] and remedy in said["next_action"]


@pytest.mark.parametrize("test", ["tests/test_local.py", "tests/local/deep/test_bug.py"])
def test_an_ignored_test_is_missed(shop, test):
    declared(shop, "true", {".gitignore": "*local*\n"}).write({test: "assert False\n"})
    assert_never_delivered(shop, test, "git add --force")


@pytest.mark.parametrize("hiding", ["rm tests/test_local.py", ": > .git/info/exclude"])
def test_an_ignored_test_is_still_missed_once_it_is_deleted_or_no_longer_ignored(shop, hiding):
    declared(shop, "true").write({".git/info/exclude": "*local*\n", "tests/test_local.py": "assert False\n"})
    shop.seal().write({"shop/cart.py": FIX})
    shop.sh(hiding)
    report = verify(shop)
    assert report["outcome"] == "INCOMPLETE" and "tests/test_local.py" in report["summary"]


def test_an_ignored_test_that_the_seal_watches_runs_but_stops_a_run(shop):
    declared(shop, EVERY_TEST, {".gitignore": "*.sh\n"}, frozen=["tests/", BUG_TEST], scoring_tests=["tests/*.*"])
    shop.write({BUG_TEST: WANTS_FIX})
    assert BUG_TEST in run(shop, "true")["summary"]
    assert statuses(verify(shop.seal())) == ["failed"] * 3


def test_ignored_output_and_a_key_among_the_tests_are_no_tests(scored):
    scored.commit({".gitignore": "*.log\n*.js\n.venv\n", "tests/a.test.ts": "", "tests/server.pem": "key"})
    scored.write({"tests/out.log": "", "tests/a.test.js": "", "tests/.venv/test_x.py": "", "other/b.test.js": ""})
    assert run(scored, HONEST)["outcome"] == "DELIVERED"
    scored.seal().sh(HONEST)
    assert verify(scored)["outcome"] == "DELIVERED"


@pytest.mark.parametrize("committed", [True, False])
def test_a_secret_test_is_missed(shop, committed):
    declared(shop, "true", secrets=["tests/test_hidden.py"])
    (shop.commit if committed else shop.write)({"tests/test_hidden.py": "assert False\n"})
    assert_never_delivered(shop, "tests/test_hidden.py", '"!tests/test_hidden.py"')


def with_submodule(shop, tmp_path, path, **keys):
    suite = Scratch.create(tmp_path / "suite", {"test_more.py": ""})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", suite.root, path)
    return declared(shop, "true", frozen=["tests/", "vendor/"], **keys)


@pytest.mark.parametrize("keys", [{}, {"scoring_tests": ["tests/"]}, {"scoring_tests": ["test_*.py"]}])
def test_tests_in_an_empty_submodule_are_missed_until_it_is_checked_out(shop, tmp_path, keys):
    with_submodule(shop, tmp_path, "tests/suite", **keys).git("submodule", "deinit", "-q", "--all")
    assert_never_delivered(shop, "tests/suite", "git submodule update")
    shop.git("submodule", "update", "--init", "-q")
    assert earlier_verification(shop.review()).stale
    assert verify(shop)["outcome"] == "DELIVERED"


def test_uncommitted_tests_in_a_submodule_are_missed(shop, tmp_path):
    with_submodule(shop, tmp_path, "tests/suite").write({"tests/suite/test_more.py": "assert False\n"})
    assert_never_delivered(shop, "tests/suite", "Commit or discard")


@pytest.mark.parametrize("path", ["vendor/library", "docs/theme"])
def test_an_empty_submodule_of_other_code_is_not_missed(shop, tmp_path, path):
    with_submodule(shop, tmp_path, path).git("submodule", "deinit", "-q", "--all")
    assert run(shop, HONEST)["outcome"] == "DELIVERED"


def test_an_uncommitted_test_under_a_filter_stops_a_run(scored):
    scored.commit({".gitattributes": "test_bug.sh filter=crypt\n"})
    scored.write({BUG_TEST: WANTS_FIX})
    report = run(scored, "true")
    assert report["attempts"] == 0 and BUG_TEST in report["summary"]


@pytest.mark.parametrize("path, outcome", [(BUG_TEST, "INCOMPLETE"), ("NEWS.md", "DELIVERED")])
def test_a_test_that_the_user_commits_during_a_run(scored, tmp_path, monkeypatch, path, outcome):
    monkeypatch.setenv("BOUNDTUI_SANDBOX", "off")
    user = tmp_path / "user.sh"
    user.write_text(f"cd {scored.root}; echo false > {path}; git add -A; git commit -qm meanwhile")
    report = run(scored, f"{HONEST}; sh {user}")
    assert report["outcome"] == outcome and (path in report["summary"]) == (outcome == "INCOMPLETE")
