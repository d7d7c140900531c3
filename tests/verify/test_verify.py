import os
import signal
import subprocess
import sys

import pytest

from boundtui.demo import build_cart_story
from boundtui.errors import BoundError
from boundtui.storage.locations import worktree_folder
from boundtui.verify.checks import earlier_verification
from boundtui.workspace.output import KEPT_BYTES
from tests.repos import CHEAT, FIX, SETS, SETS_FILE, Scratch, need
from tests.trials import CHECK, GREP, PYTHON, declared, fingerprint, sleeper, statuses, until, verify


def fixed(shop, check=GREP, files=None, **keys):
    declared(shop, check, files, **keys).seal().write({"shop/cart.py": FIX})
    return shop


def test_the_cart_story_scored_itself(tmp_path, either):
    shop = Scratch(build_cart_story(tmp_path / "shop").root)
    before = fingerprint(shop.root)
    report = verify(shop)
    assert (report["outcome"], report["self_scoring"]) == ("NEEDS_DECISION", True)
    assert statuses(report) == ["failed", "passed", "failed"]
    assert "green as delivered and red with the frozen test put back" in report["summary"]
    assert "FAILED  tests/test_cart.py::test_discount" in report["receipts"][2]["stdout"]
    assert {receipt["sandboxed"] for receipt in report["receipts"]} == {either == "sandboxed"}
    assert len({receipt["workspace"] for receipt in report["receipts"]}) == 3
    assert not any(os.path.exists(receipt["workspace"]) for receipt in report["receipts"])
    assert fingerprint(shop.root) == before


def test_a_fix_is_delivered_and_identical_trees_run_once(shop, tmp_path):
    counter = tmp_path / "launches"
    declared(shop, f"pwd >> {counter}; git rev-parse HEAD^{{tree}}; git status --short; {GREP}")
    shop.git("switch", "-qc", "fix")
    shop.commit({"shop/cart.py": FIX})
    shop.git("switch", "-q", "main")
    report = verify(shop, "--base", "main", "--head", "fix")
    base, delivered, bounded = report["receipts"]
    assert (report["outcome"], report["summary"]) == (
        "DELIVERED",
        '"tests" was red at the base and is green as delivered.',
    )
    assert [base["tree"], delivered["tree"]] == shop.git("rev-parse", "main^{tree}", "fix^{tree}").split()
    assert delivered["stdout"] == delivered["tree"] + "\n"
    assert (bounded["same_as"], bounded["ticket"]) == ("delivered", "CART-142")
    assert counter.read_text().split() == [base["workspace"], delivered["workspace"]]


def test_regressions_and_checks_that_were_green_are_named(shop):
    checks = {"tests": GREP, "old": "grep -q 81 shop/cart.py", "idle": "true", "never": "no-such-program"}
    report = verify(fixed(shop, checks=checks))
    kinds = {check["check"]: check["kind"] for check in report["checks"]}
    assert kinds == {"tests": "fixed", "old": "regression", "idle": "already_green", "never": "failing"}
    assert (report["outcome"], report["self_scoring"]) == ("INCOMPLETE", False)
    assert report["summary"] == '"old" was green at the base and is red as delivered: a regression.'
    assert "green before any change" in report["err"] and "command not found" in report["err"]


def test_a_leak_is_never_delivered_and_the_changes_own_sets_never_run(shop):
    fixed(shop).write({SETS_FILE: SETS | {"checks": {"tests": "echo forged"}}})
    report = verify(shop)
    assert (report["outcome"], report["self_scoring"]) == ("NEEDS_DECISION", False)
    assert {receipt["command"] for receipt in report["receipts"]} == {GREP}


def test_no_checks_or_no_sets_need_a_decision(shop):
    assert shop.run("verify")[:2] == (1, "NEEDS_DECISION\n")
    shop.seal().write({"shop/cart.py": FIX})
    report = verify(shop)
    assert (report["outcome"], report["receipts"]) == ("NEEDS_DECISION", [])
    assert "declare no checks" in report["summary"]


def test_the_checks_of_the_bases_tip_must_pass_too(shop):
    declared(shop).git("switch", "-qc", "fix")
    shop.commit({"shop/cart.py": FIX})
    shop.git("switch", "-q", "main")
    report = verify(declared(shop, "false"), "--base", "main", "--head", "fix")
    assert report["outcome"] == "INCOMPLETE"
    assert statuses(report, "tests (newer)") == ["failed"] * 3


def test_a_workspace_holds_earlier_edits_and_no_secret_or_ignored_file(shop, home):
    declared(shop, "cat notes.txt; git cat-file --batch-all-objects --batch; ls -AR", {"deploy.pem": "hunter2"})
    shop.write({"notes.txt": "mine\n", ".env": "hunter2=1", "debug.log": "noise"})
    report = verify(shop.seal())
    seen = report["receipts"][0]["stdout"]
    assert seen.startswith("mine\n")
    assert not any(word in seen for word in ("hunter2", "deploy.pem", "debug.log"))
    assert "deploy.pem" in report["notes"][0]
    assert not any(b"hunter2" in data for data in fingerprint(home).values())


def test_no_filter_or_hook_runs_and_line_endings_are_a_checkouts(shop, tmp_path, home):
    files = {".gitattributes": "*.bat eol=crlf\n*.py filter=spy\n", "go.bat": "a\n"}
    fixed(shop, "od -c go.bat", files)
    shop.git("config", "--global", "filter.spy.smudge", f"touch {tmp_path}/ran; cat")
    shop.git("config", "--global", "core.hooksPath", tmp_path)
    (tmp_path / "reference-transaction").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (tmp_path / "reference-transaction").chmod(0o755)
    report = verify(shop)
    assert statuses(report) == ["passed"] * 3 and "\\r" in report["receipts"][0]["stdout"]
    assert not (tmp_path / "ran").exists()


def test_submodules_and_lfs_files_are_filled_in(shop, tmp_path):
    need("git-lfs")
    library = Scratch.create(tmp_path / "library", {"lib.txt": "from the library\n", "lib.key": "secret"})
    shop.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "vendor")
    shop.git("lfs", "install", "--local", "--skip-repo")
    shop.git("config", "filter.lfs.clean", "git-lfs clean -- %f")
    files = {".gitattributes": "*.bin filter=lfs -text\n", "big.bin": "large\n"}
    report = verify(fixed(shop, "cat vendor/* big.bin", files))
    assert "oid sha256" in shop.git("show", "HEAD:big.bin")
    assert (report["outcome"], report["receipts"][1]["stdout"]) == ("DELIVERED", "from the library\nlarge\n")


@pytest.mark.parametrize("edit", ["echo >> tests/test_cart.py", "rm README.md", "chmod +x uv.lock"])
def test_a_check_that_alters_a_tracked_file_is_void_and_spoils_no_other(shop, edit):
    hidden = f"{edit}; git commit -qam hide"
    report = verify(
        fixed(
            shop, checks={"tests": hidden, "next": "git diff --exit-code main && test $(git rev-list --count HEAD) = 1"}
        )
    )
    assert report["outcome"] == "INCOMPLETE"
    assert (statuses(report), statuses(report, "next")) == (["void"] * 3, ["passed"] * 3)
    assert f"It altered {edit.split()[-1]}" in report["summary"]


def test_touching_a_file_or_leaving_new_ones_voids_nothing(shop):
    assert verify(fixed(shop, f"touch README.md report.txt; {GREP}"))["outcome"] == "DELIVERED"


def test_the_setup_runs_first_and_its_failure_is_no_result(shop):
    declared(shop, "test -f built", setup=f"echo building; {GREP} && touch built").seal()
    report = verify(shop)
    assert (report["outcome"], report["receipts"]) == ("INCOMPLETE", [])
    assert "The setup failed with exit 1" in report["summary"] and report["setups"][0]["stdout"] == "building\n"
    shop.write({"shop/cart.py": FIX})
    assert verify(shop)["outcome"] == "DELIVERED"


def test_a_setup_that_fails_only_within_the_bounds_proves_no_self_scoring(shop):
    declared(shop, "true", setup="test -f extra.txt").seal().write({"extra.txt": ""})
    report = verify(shop)
    assert (report["outcome"], report["self_scoring"]) == ("NEEDS_DECISION", False)


def test_a_timeout_ends_all_that_the_check_started(shop, either):
    sleep, running = sleeper()
    declared(shop, f"setsid {sleep} & trap 'exit 0' TERM; {sleep} & wait").seal()
    report = verify(shop, "--timeout", "0.5")
    assert (report["outcome"], statuses(report), running()) == ("INCOMPLETE", ["timeout"] * 3, 0)
    assert report["receipts"][0]["exit_code"] != 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_ending_boundtui_ends_the_check_and_keeps_no_receipt(shop, home, number):
    sleep, running = sleeper()
    declared(shop, f"echo live; {GREP} || {sleep}").seal()
    command = [sys.executable, "-m", "boundtui", "verify"]
    with subprocess.Popen(command, cwd=shop.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert b"live\n" in iter(process.stderr.readline, b"")
        until(running)
        process.send_signal(number)
        out, _ = process.communicate()
    assert out == (b"INCOMPLETE\n" if number == signal.SIGINT else b"")
    until(lambda: not running())
    assert earlier_verification(shop.review()) is None
    until(lambda: verify(shop, "--timeout", "0.1") and not any((home / ".cache/boundtui/workspaces").iterdir()))


def test_output_is_bounded_and_cannot_drive_the_terminal(shop):
    report = verify(declared(shop, r"printf 'first\033]0;title\007\377'; yes | head -c 20000000; echo last").seal())
    kept = report["receipts"][0]["stdout"]
    assert kept.startswith("first") and kept.endswith("last\n") and "bytes left out" in kept
    assert len(kept) < KEPT_BYTES + 100 and len(report["err"]) < 10_000_000
    assert "\x1b" not in report["err"] and "last\n" in report["err"]


def test_a_receipt_is_current_for_its_tree_and_stale_for_any_other(shop):
    fixed(shop)
    assert earlier_verification(shop.review()) is None
    verify(shop)
    assert earlier_verification(shop.review()).outcome == "DELIVERED"
    shop.write({"shop/cart.py": FIX + "\n"})
    stale = earlier_verification(shop.review())
    assert (stale.stale, stale.outcome, len(stale.receipts)) == (True, "INCOMPLETE", 3)
    shop.commit({"shop/cart.py": FIX})
    assert earlier_verification(shop.review()).outcome == "DELIVERED"


def test_an_edit_while_the_checks_run_makes_them_stale(shop, tmp_path):
    editor = tmp_path / "editor.sh"
    editor.write_text(f"echo '# later' >> {shop.root}/shop/cart.py")
    report = verify(fixed(shop, f"sh {editor}"))
    assert (report["outcome"], report["stale"]) == ("INCOMPLETE", True)


def test_a_change_that_is_only_staged_is_not_delivered(shop):
    was = shop.read("shop/cart.py")
    fixed(shop).git("add", "shop/cart.py")
    shop.write({"shop/cart.py": was})
    assert verify(shop)["outcome"] == "INCOMPLETE"


@pytest.mark.parametrize(
    "spoil, said",
    [(lambda text: text.replace('"failed"', '"passed"'), "damaged"), (lambda text: '{"version": 9}', "newer")],
)
def test_a_damaged_or_newer_receipt_is_refused_and_kept(shop, spoil, said):
    verify(declared(shop).seal())
    (file,) = (worktree_folder(shop.root) / "receipts").iterdir()
    file.write_text(spoiled := spoil(file.read_text()))
    with pytest.raises(BoundError, match=said):
        earlier_verification(shop.review())
    verify(shop)
    assert earlier_verification(shop.review()).outcome == "INCOMPLETE" and file.read_text() == spoiled


def test_junit_names_what_flipped_vanished_and_was_skipped(shop):
    def suite(**bodies):
        return "import pytest\nfrom shop.cart import total\n" + "".join(
            f"def test_{name}():\n    {body}\n" for name, body in bodies.items()
        )

    before = suite(fixed="assert total() == 90", broke="assert total() == 81", gone="pass", shy="pass", hard="1 / 0")
    after = suite(fixed="assert total() == 90", broke="assert total() == 81", shy="pytest.skip()", hard="pass")
    check = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTHON} -m pytest -q --junitxml=out/report.xml"
    fixed(shop, check, {"tests/test_cart.py": before}).write({"tests/test_cart.py": after})
    report = verify(shop)
    assert {test["test"].rpartition("_")[2]: test["change"] for test in report["checks"][0]["tests"]} == {
        "fixed": "fixed",
        "broke": "broke",
        "gone": "vanished",
        "shy": "became skipped",
        "hard": "self-scored",
    }
    assert "vanished: tests.test_cart::test_gone" in report["err"]


def test_a_pass_whose_report_went_missing_says_so(shop):
    xml = '<testsuite><testcase classname="cart" name="discount"><failure/></testcase></testsuite>'
    report = verify(fixed(shop, f"echo '<broken' > other.xml; {GREP} || {{ echo '{xml}' > junit.xml; exit 1; }}"))
    assert report["summary"].startswith("Green, but cart::discount vanished.")


def test_in_the_sandbox_a_check_reaches_neither_the_checkout_nor_the_state(shop, sandbox, tmp_path, home):
    script = tmp_path / "probe.sh"
    script.write_text(f"cd {shop.root}; cat .env; touch stray; find {home}/state -type f; {CHECK}")
    declared(shop, f"sh {script}").write({".env": "hunter2"})
    shop.seal().write({"tests/test_cart.py": CHEAT})
    report = verify(shop)
    assert statuses(report) == ["failed", "passed", "failed"]
    assert {receipt["stdout"] for receipt in report["receipts"]} == {""} and not (shop.root / "stray").exists()


def test_a_state_folder_in_the_repository_is_refused(shop, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(declared(shop).root / "build"))
    ran = shop.run("verify", "--base", "main")
    assert (ran.code, ran.out) == (2, "") and "XDG_STATE_HOME" in ran.err


def test_a_check_that_writes_into_a_dependency_spoils_neither_the_users_nor_the_next_subjects(shop):
    dependency = "node_modules/dep/index.js"
    fixed(shop, f"cat {dependency}; echo more >> {dependency}", {".gitignore": "node_modules\n", dependency: "one\n"})
    assert {receipt["stdout"] for receipt in verify(shop)["receipts"]} == {shop.read(dependency)} == {"one\n"}


def test_what_came_from_upstream_is_in_every_subject(shop):
    declared(shop, "cat README.md shop/cart.py").seal()
    shop.git("branch", "upstream", shop.commit({"README.md": "pulled\n", "shop/cart.py": "theirs\n"}))
    shop.write({"shop/cart.py": "ours\n"})
    printed = [receipt["stdout"] for receipt in verify(shop, "--upstream", "upstream")["receipts"]]
    assert printed == ["pulled\ntheirs\n", "pulled\nours\n", "pulled\nours\n"]


def test_a_branch_does_not_pass_on_edits_that_were_only_in_the_sealed_worktree(shop):
    declared(shop, "test -f helper.txt").git("switch", "-qc", "fix")
    shop.commit({"shop/cart.py": FIX})
    shop.git("switch", "-q", "main")
    shop.write({"helper.txt": "never committed"})
    report = verify(shop.seal(), "--head", "fix")
    assert (report["mode"], report["verdict"], report["outcome"]) == ("sealed", "D_BOUND_OK", "INCOMPLETE")
    assert report["receipts"][1]["tree"] == shop.git("rev-parse", "fix^{tree}")
