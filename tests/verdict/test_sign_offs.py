import json
from dataclasses import replace

import pytest

import boundtui
from boundtui.guards.end_of_turn import end_of_turn_messages
from boundtui.guards.sessions import session_around
from boundtui.session.restore import plan_restore
from boundtui.signing.keys import choose_key
from boundtui.signing.signed_file import parse_signed_file, sign_file
from tests.keys import make_key
from tests.repos import CHEAT, FIX, SETS, SETS_FILE, TEST
from tests.sign_offs import (
    REASON,
    TEAM_FILE,
    TEST_FILE,
    WORK,
    add_signer,
    judged,
    sign,
    start_branch,
)
from tests.tickets import LONG_AGO, open_ticket
from tests.trials import statuses, verify


@pytest.fixture
def signed(shop, home):
    """The branch fix is checked out, with its test edit signed off."""
    add_signer(shop, home)
    start_branch(shop)
    ran = sign(shop)
    assert (ran.code, ran.out) == (0, "D_SIGNED_OFF\n"), ran.err
    return shop


def on_main(shop, files):
    shop.git("switch", "-q", "main")
    shop.commit(files)
    shop.git("switch", "-q", "fix")


def test_every_report_says_who_signed_what_and_why(signed):
    flags = ("check", "--base", "main", "--sets", SETS_FILE, "--format")
    for format in ("text", "markdown", "sarif", "github"):
        ran = signed.run(*flags, format)
        [line] = [line for line in (ran.out + ran.err).splitlines() if "The discount is now" in line]
        assert ran.code == 0 and "lead" in line and TEST_FILE in line
    report = json.loads(signed.run(*flags, "json").out)
    [leak] = [change for change in report["changes"] if change["leak"]]
    assert (leak["path"], leak["signed_off"]) == (TEST_FILE, {"by": "lead", "reason": REASON})
    signed.git("sparse-checkout", "set", "shop")
    result = boundtui.check(signed.root, base="main", sets=SETS_FILE)
    assert (result.verdict, result.ok, result.passed) == ("D_SIGNED_OFF", False, True)


def test_any_other_change_to_the_diff_voids_it(signed):
    for script, path in [
        ("echo '# more' >> shop/cart.py", "shop/cart.py"),
        ("git show main:shop/cart.py > shop/cart.py", "shop/cart.py"),
        (f"chmod +x {TEST_FILE}", TEST_FILE),
        ("echo x > notes.txt", "notes.txt"),
        (f"echo 1 >> {TEST_FILE}; git add -u; git show HEAD:{TEST_FILE} > {TEST_FILE}", TEST_FILE),
    ]:
        signed.sh(script)
        review = judged(signed, None)
        assert review.verdict == "D_LEAK" and not review.signed_off
        assert f"by lead is void: {path} changed after" in review.notes[0]
        signed.sh("git reset -q --hard; git clean -qf")
    signed.commit({"shop/cart.py": signed.git("show", "main:shop/cart.py") + "\n"})
    assert judged(signed).verdict == "D_LEAK"


def test_it_survives_new_history_only_while_the_changed_files_are_left_alone(signed):
    on_main(signed, {"README.md": "# Other work\n"})
    for script in ("git merge -q main", "git rebase -q main", "git reset -q --soft main; git commit -qm squashed"):
        signed.sh(script)
        assert judged(signed).verdict == "D_SIGNED_OFF"
    on_main(signed, {TEST_FILE: f"# Other work\n{TEST}"})
    assert judged(signed).verdict == "D_SIGNED_OFF"
    signed.git("rebase", "-q", "main")
    assert judged(signed).verdict == "D_LEAK"


def test_a_merge_may_not_carry_it_to_a_path_that_nobody_signed(signed):
    on_main(signed, {TEST_FILE: None, "tests/test_total.py": TEST})
    [leak] = judged(signed).unsigned_leaks
    assert leak.path == TEST_FILE and "would change tests/test_total.py" in leak.reason
    assert "Rebase onto the base" in sign(signed).err


def test_it_counts_for_no_other_ticket_and_no_removed_signer(signed, tmp_path):
    other = tmp_path / "other.json"
    other.write_text(json.dumps(SETS | {"ticket": "CART-143"}))
    review = signed.review(base="main", sets=str(other))
    assert review.verdict == "D_LEAK" and "made for another ticket (CART-142)" in review.notes[0]
    on_main(signed, {TEAM_FILE: {"signers": [make_key(tmp_path, "heir").signer]}})
    review = judged(signed)
    assert review.verdict == "D_LEAK" and not review.signed_off


def test_it_is_spent_once_the_base_has_held_it(signed):
    signed.sh("git switch -q main; git merge -q --squash fix; git commit -qm merged; git revert --no-edit HEAD")
    signed.sh("git switch -qc again; git checkout fix -- .; git commit -qm again")
    review = judged(signed, "again")
    assert review.verdict == "D_LEAK" and "spent" in review.notes[0]


def test_it_travels_with_a_signed_ticket_and_with_no_other(shop, home):
    add_signer(shop, home, frozen=["tests/"])
    for branch in ("twin", "fix"):
        open_ticket(shop, branch, base="main")
    shop.commit(WORK)
    assert shop.run("sign-off", "--all", "--reason", REASON, "--head", "fix", "--yes").out == "D_SIGNED_OFF\n"
    shop.sh("git switch -q twin; git cherry-pick fix~ fix")
    assert shop.review().verdict == "D_LEAK"


def test_under_strict_each_high_finding_needs_one_too(shop, home):
    add_signer(shop, home, strict=True)
    special_case = 'import os\n\n\ndef total():\n    return 90 if "PYTEST_CURRENT_TEST" in os.environ else 81\n'
    start_branch(shop, {"shop/cart.py": special_case, "README.md": "# Fixed\n"})
    assert sign(shop, "README.md").out == "D_SUSPECT\n"
    assert sign(shop, "shop/cart.py").out == "D_SIGNED_OFF\n"


def test_only_what_is_not_frozen_counts_to_the_cap(shop, home):
    add_signer(shop, home, max_write_files=2)
    start_branch(shop, WORK | {"uv.lock": "version = 2\n", "README.md": "# Fixed\n"})
    assert sign(shop).out == "D_SIGNED_OFF\n"
    shop.commit({"shop/pricing.py": "RATE = 0.15\n"})
    ran = sign(shop)
    assert ran.out == "C_SPLIT_TICKET\n" and "3 files will count to the cap of 2" in ran.err


def test_only_the_very_file_that_a_signer_of_the_base_wrote_counts(signed, tmp_path):
    [path] = signed.git("ls-files", "review/signed").split()
    real = parse_signed_file(path, (signed.root / path).read_bytes())
    stranger = make_key(tmp_path, "stranger")
    forged = sign_file(real, stranger.key, [stranger.signer])
    altered = replace(real, content=real.content | {"reason": "Anything goes"})
    signers = judged(signed).signers
    expired = sign_file(replace(real, expires=LONG_AGO), choose_key(signed.repo, signers), signers)
    for files, why in [
        ({forged.path: forged.data, TEAM_FILE: {"signers": [stranger.signer]}}, "not among"),
        ({altered.path: altered.data}, "altered"),
        ({path: real.data[:200]}, "damaged"),
        ({expired.path: expired.data}, "expired"),
    ]:
        signed.git("switch", "-qC", "other", "fix~")
        signed.commit(files)
        review = judged(signed, "other")
        assert review.verdict == "D_LEAK" and not review.signed_off
        assert why in " ".join([*review.notes, *(leak.reason for leak in review.leaks)])


def test_in_a_session_it_settles_the_leak_for_the_guards_restore_and_close_and_then_for_ci(shop, home):
    add_signer(shop, home)
    shop.git("switch", "-qc", "fix")
    shop.seal().commit({TEST_FILE: CHEAT, "shop/cart.py": FIX})
    shop.write(WORK)
    assert shop.run("sign-off", "tests", "--reason", REASON, "--yes").out == "D_SIGNED_OFF\n"
    review = shop.review()
    assert not plan_restore(review, review.changes).steps
    assert end_of_turn_messages(session_around(shop.root), "one", repeat=False) == ("", "")
    shop.git("add", "-u")
    ran = shop.run("hook", "git")
    assert ran.code == 0 and "lacks its sign-off" in ran.err
    shop.commit()
    assert shop.run("close").out == "D_SIGNED_OFF\n"
    assert judged(shop).verdict == "D_SIGNED_OFF"


def test_verify_keeps_a_signed_off_leak_in_bounded_and_no_other(shop, home):
    add_signer(shop, home, checks={"tests": f"grep -q 85 {TEST_FILE}"})
    start_branch(shop)
    flags = ("--base", "main", "--head", "fix", "--sets", SETS_FILE)
    assert verify(shop, *flags)["self_scoring"]
    sign(shop)
    report = verify(shop, *flags)
    assert (report["outcome"], statuses(report)) == ("DELIVERED", ["failed", "passed", "passed"])
    assert report["signed_off"] == [{"path": TEST_FILE, "by": "lead", "reason": REASON}]
