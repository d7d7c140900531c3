"""Review's model, with no app. Jobs end when a test says so, which makes the races repeatable."""

import pytest

from boundtui.errors import BoundError
from boundtui.session.reviewing.record import Note
from boundtui.session.reviewing.store import load_record
from boundtui.tui.screens.review.model.live import LiveReview
from boundtui.tui.screens.review.model.selection import ListFilter
from boundtui.tui.screens.review.model.state import ReviewModel
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from tests.repos import CHEAT, FIX
from tests.trials import declared, verify


class SteppedJobs:
    """Does each job's work at once, and holds its result back until `deliver`."""

    def __init__(self):
        self.held = []

    def start(self, work, done, failed=None, *, kind="", **options):
        try:
            self.held.append((kind, done, work()))
        except BoundError as error:
            self.held.append((kind, failed, error))

    def is_running(self, kind):
        return any(job[0] == kind for job in self.held)

    def deliver(self, kind):
        index = [job[0] for job in self.held].index(kind)
        _, callback, result = self.held.pop(index)
        callback(result)

    def deliver_all(self):
        while self.held:
            self.deliver(self.held[0][0])


@pytest.fixture
def jobs():
    return SteppedJobs()


def started(scratch, jobs, **flags):
    model = ReviewModel(scratch.repo, Request(**flags), None, jobs, lambda seconds, callback: callback())
    model.live.start()
    jobs.deliver_all()
    return model


def verdict_after_a_routine_look(live, jobs):
    live.judge_again()
    jobs.deliver_all()
    return live.current.verdict


def test_a_range_is_judged_again_when_the_teams_branch_moves(shop, jobs):
    shop.sh("git branch lower && git switch -c fix")
    shop.commit({"shop/cart.py": FIX})
    live = started(shop, jobs, base="lower", head="fix", team_from="main").live
    assert live.current.ok
    shop.git("switch", "main")
    shop.commit({"review/team_sets.json": {"frozen": ["shop/cart.py"]}})
    assert verdict_after_a_routine_look(live, jobs) == "B_FREEZE_TESTS"


def test_a_commit_is_judged_again_when_a_session_is_sealed(shop, jobs):
    shop.git("switch", "-c", "fix")
    shop.commit({"shop/cart.py": FIX})
    shop.git("switch", "main")
    live = started(shop, jobs, head="fix").live
    assert verdict_after_a_routine_look(live, jobs) == "D_BOUND_OK"
    shop.seal(write=["shop/pricing.py"])
    assert verdict_after_a_routine_look(live, jobs) == "D_LEAK"


def test_a_yes_that_was_overtaken_by_an_edit_never_becomes_current(sealed, jobs):
    sealed.write({"shop/cart.py": FIX})
    live = started(sealed, jobs).live
    live.judge_again()
    sealed.write({"tests/test_cart.py": CHEAT})
    live.judge_again(stale=True)
    jobs.deliver("judge")
    assert live.stale and live.current is None
    jobs.deliver("judge")
    assert live.current.verdict == "D_LEAK"


def test_findings_that_arrive_late_neither_revive_nor_replace_a_review(sealed, jobs):
    sealed.write({"shop/cart.py": FIX})
    live = started(sealed, jobs).live
    live.load_findings()
    sealed.write({"tests/test_cart.py": CHEAT})
    live.judge_again(stale=True)
    jobs.deliver("judge")
    jobs.deliver("findings")
    assert (live.current.verdict, live.current.analysed) == ("D_LEAK", False)
    live.judge_again(stale=True)
    jobs.deliver("findings")
    assert live.review.analysed and live.current is None


def test_an_error_is_reported_once_and_withholds_the_verdict_and_the_pass(shop, jobs):
    declared(shop).seal().write({"shop/cart.py": FIX})
    verify(shop)
    model = started(shop, jobs)
    errors = []
    model.live.on_error.append(errors.append)
    assert model.checks.verification.outcome == "DELIVERED"
    (shop.root / ".git").rename(shop.root / "moved")
    for _ in range(2):
        model.live.judge_again(stale=True)
        assert model.checks.verification is None
        jobs.deliver_all()
        assert model.live.current is None and model.checks.verification is None
    assert len(errors) == 1


def test_findings_that_fail_to_load_are_not_asked_for_again(leaky, jobs, monkeypatch):
    def fail(review):
        raise BoundError("An object is missing.", "Fetch it.")

    monkeypatch.setattr("boundtui.verdict.findings.all_findings", fail)
    live = started(leaky, jobs).live
    live.load_findings()
    jobs.deliver_all()
    live.load_findings()
    assert live.findings_failed and not jobs.held


@pytest.mark.parametrize(("path", "waits"), [("shop/cart.py", False), ("notes.txt", True)])
def test_only_a_failed_verdict_waits_for_its_findings_before_it_is_judged_again(sealed, jobs, monkeypatch, path, waits):
    monkeypatch.setattr("boundtui.tui.screens.review.model.live._SHORTEST_REST", -1)
    sealed.write({path: FIX})
    live = LiveReview(sealed.repo, Request(), judge(sealed.repo, Request()), jobs)
    live.load_findings()
    live.poll()
    assert jobs.is_running("judge") != waits
    jobs.deliver("findings")
    live.poll()
    assert jobs.is_running("judge")


def test_the_cursor_follows_the_worst_file_until_the_user_acts(leaky, jobs):
    files = started(leaky, jobs).files
    files.jump_to("notes.txt")
    files.relist()
    assert files.open_file.path == "tests/test_cart.py"
    files.follows_worst = False
    files.jump_to("shop/cart.py")
    files.relist()
    assert files.open_file.path == "shop/cart.py"
    files.use_filter(ListFilter("Leaks", lambda file: file.is_leak))
    assert files.open_file.path == "notes.txt"
    files.use_filter(ListFilter(typed="nothing"))
    assert files.open_file is None and not files.rows


def test_an_edit_to_the_notes_shows_at_once_and_an_older_answer_does_not_hide_it(leaky, jobs):
    model = started(leaky, jobs)
    review = model.live.review
    model.notebook.mark(review, ["notes.txt"], reviewed=True)
    model.notebook.add_note(review, Note("why?", "notes.txt", 1, 1))
    jobs.deliver("notes")
    assert model.notebook.progress() == "1/3 reviewed"
    assert [placed.note.text for placed in model.notebook.notes_on("notes.txt")] == ["why?"]
    assert [note.text for note in load_record(review).notes] == ["why?"]
