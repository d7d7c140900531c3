from boundtui.session.queue import judge_branch, matching_branches
from boundtui.verdict.request import Request
from tests.repos import CHEAT, FIX


def test_branches_sort_worst_first_and_one_in_trouble_stops_nothing(shop):
    work = {
        "agent/fine": {"shop/cart.py": FIX},
        "agent/stray": {"a": "x"},
        "agent/cheat": {"tests/test_cart.py": CHEAT},
    }
    for name, files in work.items():
        shop.git("checkout", "-qb", name, "main")
        shop.commit(files)
    shop.sh("git checkout -q --orphan agent/lost; git commit -qm x; git checkout -q main")
    shop.git("update-ref", "refs/remotes/origin/agent/fine", "agent/fine")
    shop.git("update-ref", "refs/remotes/origin/agent/remote", "agent/fine")
    shop.seal(write=["a"])  # a session in this worktree is no branch's
    rows = [judge_branch(shop.repo, one, Request()) for one in matching_branches(shop.repo, "agent/*", Request())]
    assert [(row.branch.name, row.review and row.review.verdict) for row in sorted(rows, key=lambda r: r.rank)] == [
        ("agent/cheat", "D_LEAK"),
        ("agent/stray", "D_LEAK"),
        ("agent/lost", None),
        ("agent/fine", "D_BOUND_OK"),
        ("origin/agent/remote", "D_BOUND_OK"),
    ]
