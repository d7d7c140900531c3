import json
import time

import pytest

from boundtui.errors import BoundError
from boundtui.github.client import GitHub
from boundtui.repo.fetching import remote_for
from tests.repos import CHEAT, FIX
from tests.tickets import TEAM_FILE


def listed(hub, *flags):
    ran = hub.clone.run("review", *flags, "--format", "json")
    assert ran.code == 0, ran.err
    return {row["number"]: row for row in json.loads(ran.out)["branches"]}


def test_every_page_is_fetched_and_judged_with_nothing_checked_out(hub):
    hub.push(1, {"shop/cart.py": FIX})
    hub.push(2, {"tests/test_cart.py": CHEAT}, fork=True)
    hub.push(3, {"shop/cart.py": FIX})
    hub.push(4, {"shop/cart.py": FIX})
    hub.push(5, {"shop/cart.py": "other\n"})
    hub.origin.git("update-ref", "-d", "refs/pull/3/head")
    hub.origin.git("update-ref", "refs/pull/4/head", "main")  # it lags behind the API
    hub.origin.commit({"shop/cart.py": FIX})
    rows = listed(hub, "--prs")
    assert {number: (row["verdict"], row["state"]) for number, row in rows.items()} == {
        1: ("D_BOUND_OK", "merged"),
        2: ("D_LEAK", "open"),
        3: (None, "open"),
        4: (None, "open"),
        5: ("D_BOUND_OK", "conflicts"),
    }
    assert [rows[2][key] for key in ("branch", "subject", "description")] == [
        "stranger:main",
        "Title [b]2",
        "Why\nand how",
    ]
    assert "has no refs/pull/3/head" in rows[3]["error"] and "not the one that GitHub names" in rows[4]["error"]
    assert (hub.clone.git("branch"), hub.clone.git("status", "--short")) == ("* main", "")


def test_a_stacked_pull_request_cannot_bring_its_own_team_sets(hub):
    hub.origin.git("switch", "-qc", "below")
    hub.origin.commit()
    hub.origin.git("switch", "-q", "main")
    hub.origin.commit({TEAM_FILE: {"frozen": ["shop/cart.py"]}})
    hub.push(1, {"shop/cart.py": FIX}, target="below")
    assert listed(hub, "--pr", 1)[1].items() >= {"target": "below", "leaks": ["shop/cart.py"]}.items()


def test_a_merged_pull_request_still_shows_its_change(hub):
    hub.push(1, {"README.md": "more\n"})
    hub.origin.git("merge", "-q", "refs/pull/1/head")
    hub.pulls[1] |= {"state": "closed", "merged_at": "2026-01-02T00:00:00Z"}
    assert listed(hub, "--pr", 1)[1].items() >= {"verdict": "D_LEAK", "state": "merged"}.items()
    assert listed(hub, "--prs") == {}
    ran = hub.clone.run("review", "--pr", 9, "--format", "json")
    assert ran.code == 2 and "404: Not Found" in ran.err


def test_no_request_is_sent_while_a_rate_limit_lasts(hub):
    limits = [
        (403, {"message": "API rate limit exceeded"}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 2**32}),
        (429, {}, {"Retry-After": 300}),
        (403, {"message": "You have exceeded a secondary rate limit"}, {}),
    ]
    for hub.refusal in limits:
        github = GitHub(hub.clone.root)
        for _ in range(2):
            with pytest.raises(BoundError, match="rate limit is reached"):
                github.get("user")
    assert len(hub.requests) == len(limits)
    hub.refusal = (403, {"message": "Resource not accessible"}, {"X-RateLimit-Reset": int(time.time())})
    with pytest.raises(BoundError, match="403: Resource not accessible"):
        GitHub(hub.clone.root).get("user")


def test_without_gh_the_remedy_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BoundError, match="gh auth login"):
        GitHub(tmp_path).get("user")


def test_the_remote_is_the_one_that_leads_to_the_repository(empty):
    with pytest.raises(BoundError, match="No remote"):
        remote_for(empty.repo, "acme/shop")
    empty.git("remote", "add", "origin", "git@example.invalid:me/shop.git")
    empty.git("remote", "add", "up.stream", "https://example.invalid/Acme/shop.git")
    assert [remote_for(empty.repo, name) for name in ("acme/shop", "acme/renamed")] == ["up.stream", "origin"]
