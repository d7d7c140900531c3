import pytest

from boundtui.errors import BoundError
from boundtui.github.client import GitHub
from boundtui.github.draft import EarlierReview, draft_review
from boundtui.github.posting import post_review, prepare_post
from boundtui.github.pulls import fetch_open_pulls, fetch_pull
from boundtui.session.reviewing.editing import add_note, decide
from boundtui.session.reviewing.record import Note
from boundtui.session.reviewing.rounds import standing_of
from boundtui.tui import routes
from boundtui.tui.screens.queue.pulls import PullQueueScreen
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from tests.repos import FIX, SETS, SETS_FILE
from tests.tui.opening import opening
from tests.tui.screens.review.driving import driving

LINES = [f"line {number}" for number in range(1, 41)]
EDITED = [*LINES[:4], "five", *LINES[5:29], "thirty", *LINES[30:]]


def opened(hub, number=1):
    github = GitHub(hub.clone.root)
    pull = fetch_pull(hub.clone.repo, github, number)
    return github, judge(hub.clone.repo, pull.request(Request()))


def note(review, text, first, last, side="new"):
    quote = (EDITED if side == "new" else LINES)[first - 1 : last]
    add_note(review, Note(text, "long.txt", first, last, side, tuple(quote)))


def test_one_review_holds_every_note_and_a_retry_posts_nothing_twice(hub):
    hub.origin.commit({"long.txt": "\n".join(LINES) + "\n"})
    hub.push(1, {"long.txt": "\n".join(EDITED) + "\n"})
    github, review = opened(hub)
    note(review, "spans", 4, 6)
    note(review, "removed", 30, 30, "old")
    note(review, "outside the diff", 18, 18)
    note(review, "two hunks", 5, 30)
    add_note(review, Note("overall"))
    decide(review, "sent_back", "Not yet")
    draft = prepare_post(github, 1, review)
    assert {method for method, _ in hub.requests} == {"GET"}

    for hub.post_fails in ("before", "after"):
        with pytest.raises(BoundError, match=r"502.*are kept"):
            post_review(github, 1, review, draft)
    assert post_review(github, 1, review, draft) is None
    [posted] = hub.reviews
    assert (posted["event"], posted["commit_id"]) == ("REQUEST_CHANGES", review.basis.head)
    assert posted["comments"] == [
        {"path": "long.txt", "start_line": 4, "start_side": "RIGHT", "line": 6, "side": "RIGHT", "body": "spans"},
        {"path": "long.txt", "line": 30, "side": "LEFT", "body": "removed"},
    ]
    for words in ("Not yet", "overall", "two hunks", "On `long.txt:18`:\n\n```\nline 18\n```\n\noutside the diff"):
        assert words in posted["body"]
    assert len(standing_of(review).open_notes) == 5


def test_only_what_github_lacks_is_drafted(shop):
    shop.sh("git switch -qc fix; echo more >> shop/cart.py; git commit -qam fix")
    review = shop.review(base="main", head="fix")
    add_note(review, Note("first"))

    def drafted(*earlier):
        return draft_review(review, standing_of(review), {}, earlier, is_own=False)

    def on_github(draft, state):
        return EarlierReview(draft.payload()["body"], state)

    decide(review, "approved")
    approval = on_github(drafted(), "APPROVED")
    decide(review, "approved")
    assert drafted(approval) is None
    assert drafted(approval._replace(state="DISMISSED")).event == "APPROVE"
    assert drafted(approval, EarlierReview("by hand", "CHANGES_REQUESTED")).event == "APPROVE"
    add_note(review, Note("second"))
    more = drafted(approval)
    assert (more.event, more.posted_before, "first" in more.body, "second" in more.body) == ("COMMENT", 1, False, True)
    assert drafted(approval, on_github(more, "COMMENTED")) is None
    add_note(review, Note("x" * 70_000))
    with pytest.raises(BoundError, match="limit"):
        drafted()


def test_nothing_is_posted_beside_a_pending_review_or_other_than_previewed(hub):
    hub.push(1, {"shop/cart.py": FIX})
    github, review = opened(hub)
    decide(review, "rejected")
    draft = prepare_post(github, 1, review)
    hub.reviews.append({"number": 1, "user": {"login": "agent"}, "state": "COMMENTED", "body": draft.marker})
    decide(review, "approved")
    with pytest.raises(BoundError, match="changed since its preview"):
        post_review(github, 1, review, draft)
    decide(review, "rejected")
    hub.reviews.append({"number": 1, "user": {"login": "me"}, "state": "PENDING", "body": ""})
    with pytest.raises(BoundError, match="only one at a time"):
        post_review(github, 1, review, draft)
    assert len(hub.reviews) == 2


async def test_a_moved_head_is_read_first_and_ones_own_pull_request_gets_a_comment(hub):
    hub.push(7, {"shop/cart.py": FIX}, author="me")
    repo = hub.clone.repo
    github = GitHub(repo.root)
    async with driving(repo.root, PullQueueScreen(repo, Request(), github, fetch_open_pulls(repo, github))) as ui:
        assert "#7" in ui.text and "Title [b]7" in ui.text
        await ui.press("enter", "C")
        assert "and how" in ui.text
        await ui.press("escape")
        assert "#7 Title [b]7" in ui.text
        screen = ui.app.screen
        screen.model.notebook.decide(screen.review, "approved", "")
        hub.push(7, {"README.md": "more\n"})
        await ui.press("P")
        assert "#7 has moved to" in ui.words
        await ui.press("escape", "F", "P")
        assert "There is nothing to post" in ui.words  # the approval was of the earlier commit
        screen.model.notebook.decide(screen.review, "sent_back", "Leave the README")
        await ui.press("escape", "escape", "r")
        assert "sent back, unposted" in ui.text
        await ui.press("enter", "P")
        assert "only as a comment" in ui.words and "Leave the README" in ui.words and not hub.reviews
        await ui.press("y")
        assert "Posted" in ui.said
        await ui.press("escape")
        assert "sent back" in ui.text and "unposted" not in ui.text
    assert [(posted["event"], posted["commit_id"]) for posted in hub.reviews] == [
        ("COMMENT", hub.pulls[7]["head"]["sha"])
    ]


async def test_one_pull_request_opens_under_the_ticket_that_the_reviewer_confirms(hub):
    tickets = {f"review/sessions/{name}.json": SETS | {"ticket": name} for name in ("6", "7")}
    hub.origin.commit({SETS_FILE: None, **tickets})
    hub.push(7, {"shop/cart.py": FIX})
    repo = hub.clone.repo
    github = GitHub(repo.root)
    pull = fetch_pull(repo, github, 7)
    async with opening(repo, routes.pull_review, request=Request(), github=github, pull=pull) as ui:
        assert "named like the branch" in ui.text
        await ui.press("enter")
        assert "D_BOUND_OK" in ui.text and ui.app.screen.review.ticket == "7"
