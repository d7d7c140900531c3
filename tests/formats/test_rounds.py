"""Rounds, posted reviews, evidence and a run's next round, as they are stored in v2."""

import json

import pytest

from boundtui.github.draft import EarlierReview, draft_review, keys_of
from boundtui.github.posted import posted_keys
from boundtui.run.records import delivered_runs, request_for
from boundtui.session.reviewing.editing import add_note
from boundtui.session.reviewing.record import Note
from boundtui.session.reviewing.rounds import sides_since, standing_of
from boundtui.verdict.findings import with_findings
from boundtui.verdict.judge import judge
from boundtui.verify.checks import earlier_verification
from tests.formats import stories
from tests.formats.storage import install
from tests.formats.stories import FIRST_ROUND, SECOND_ROUND, TICKET_BRANCH
from tests.repos import need


def pushed(shop, files):
    stories.push(shop, files)
    return with_findings(shop.review(base="main", head="agent/fix"))


def test_a_second_round_shows_what_is_new_though_git_never_had_the_first(empty):
    stories.with_sets(empty)
    install("v2/rounds", empty)
    review = pushed(empty, SECOND_ROUND)
    standing = standing_of(review)
    assert (standing.round, standing.decision.kind) == (2, "sent_back")
    assert standing.news == ("1 leak gone", "1 file changed", "1 file withdrawn", "1 of 1 note untouched")
    assert list(standing.withdrawn) == ["shop/old.py"]
    seen, now = sides_since(review, "shop/cart.py", standing.marks.changed["shop/cart.py"])
    assert (seen.decode(), now.decode()) == (FIRST_ROUND["shop/cart.py"], SECOND_ROUND["shop/cart.py"])


def test_feedback_holds_the_decision_and_the_open_note_but_no_dismissed_finding(empty):
    stories.with_sets(empty)
    install("v2/rounds", empty)
    [finding] = pushed(empty, SECOND_ROUND).findings
    prompt = empty.run("feedback", "--head", "agent/fix").out
    assert all(words in prompt for words in ("Fix the code, not the test", "shop/cart.py:2-3", "still 81"))
    assert "explain the change" not in prompt
    assert finding.rule not in prompt
    assert finding.message not in prompt


def test_notes_from_before_a_finding_could_be_dismissed_open_too(empty, home):
    stories.with_sets(empty)
    install("v2/rounds", empty)
    [file] = home.rglob("notes/*.json")
    stored = json.loads(file.read_text())
    del stored["dismissed"]
    file.write_text(json.dumps(stored))
    standing = standing_of(pushed(empty, SECOND_ROUND))
    assert (len(standing.notes), standing.dismissed) == (2, frozenset())


def test_new_work_ends_the_stored_round_and_its_decision(empty):
    stories.with_sets(empty)
    install("v2/rounds", empty)
    standing = standing_of(pushed(empty, {"shop/cart.py": stories.FIX}))
    assert (standing.round, standing.decision, standing.was_decided) == (3, None, True)
    assert standing.news[:3] == ("was D_LEAK", "1 leak gone", "1 finding gone")


@pytest.mark.parametrize("version", ["version=1 ", ""])
def test_what_was_posted_is_not_posted_again(empty, home, version):
    stories.with_sets(empty)
    install("v2/posted_review", empty)
    review = pushed(empty, FIRST_ROUND)
    body = (home / "github/review.md").read_text().replace("version=1 ", version)
    on_github = [EarlierReview(body, "CHANGES_REQUESTED")]
    assert draft_review(review, standing_of(review), {}, on_github, is_own=False) is None
    assert keys_of(standing_of(review), review.basis.head) == posted_keys(empty.repo, 7) != frozenset()
    add_note(review, Note("one more"))
    draft = draft_review(review, standing_of(review), {}, on_github, is_own=False)
    assert (draft.event, draft.posted_before) == ("COMMENT", 1)
    assert "one more" in draft.body


def test_evidence_is_recalled_and_nothing_is_run(empty, home):
    stories.with_sets(empty)
    install("v2/evidence", empty)
    stories.change_the_total_and_its_test(empty)
    verification = earlier_verification(empty.review())
    assert (verification.outcome, verification.stale) == ("NEEDS_DECISION", False)
    roles = {leak.path: leak.role for leak in verification.leaks}
    assert roles == {"tests/test_cart.py": "scoring", "shop/pricing.py": "unneeded"}
    evidence = verification.evidence
    assert (evidence.new_tests.result, evidence.old_failures) == ("pass_on_base", ("cart::discount",))
    assert evidence.hunks == (("shop/cart.py", 2, True), ("shop/new/note.py", 1, False), ("shop/pricing.py", 1, False))
    assert verification.proof.trials[-1].purpose == "the change without shop/new/note.py:1"
    assert verification.proof.runs == 9
    assert "the total is 85" in empty.run("feedback").out
    assert not (home / "launches").exists()


def test_receipts_recall_a_scoring_test_that_was_in_no_workspace(empty):
    stories.with_a_secret_test(empty)
    install("v2/missing_tests", empty)
    verification = earlier_verification(pushed(empty, {"shop/cart.py": stories.FIX}))
    assert (verification.outcome, verification.stale) == ("INCOMPLETE", False)
    assert "tests/test_cart.py is secret" in verification.summary


def test_a_second_run_on_a_signed_ticket_is_judged_whole_with_its_notes_and_receipts(empty, home):
    need("ssh-keygen")
    stories.without_sets(empty)
    install("v2/second_run_on_a_ticket", empty)
    [run] = delivered_runs(empty.root)
    assert run.launched_from == empty.git("rev-parse", TICKET_BRANCH)
    assert run.trusted.sets.bounds(None).set_of("uv.lock") == "frozen"
    review = judge(empty.repo, request_for(empty.root, run))
    assert (review.verdict, review.basis.base) == ("D_BOUND_OK", empty.git("rev-parse", "main"))
    assert earlier_verification(review).outcome == "DELIVERED"
    ran = empty.run("run", "--format", "json", "--from", run.branch, "--", "sh", "-c", 'cat > "$HOME/prompt"')
    assert json.loads(ran.out)["ticket"] == "CART-142"
    assert "still 81" in (home / "prompt").read_text()
