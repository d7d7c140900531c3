"""The guard for a commit. It judges what the commit would add, so one that takes a leak back out goes through."""

from pathlib import Path

from boundtui.repo.git import open_repo
from boundtui.text import some, visible
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Change


def judge_commit(root: Path) -> tuple[bool, str]:
    """Whether the commit may go ahead in the session open at `root`, and what to say."""
    review = judge(open_repo(root), Request())
    carried = [change for change in review.changes if _is_carried(change)]
    leaks = [change for change in carried if change.leak]
    refused = bool(leaks or (carried and review.verdict not in ("D_BOUND_OK", "D_LEAK")))
    if leaks:
        lines = [
            f"boundtui: {review.verdict}. This commit changes files outside the write set:",
            *(f"  {change.path}  {change.reason}" for change in leaks),
            "Next: take them out with `git restore --staged`, or review the session with `boundtui`.",
        ]
    elif refused:
        lines = [f"boundtui: {review.verdict}. {review.summary}", f"Next: {review.next_action}"]
    else:
        # A leak that only HEAD holds is, by now, being taken out by this very commit.
        left = [change.path for change in review.leaks if change.difference.where != "commit"]
        lines = [f"boundtui: this commit is in bounds, but the session has leaks: {some(left)}."] if left else []
    return not refused, "".join(f"{visible(line)}\n" for line in lines)


def _is_carried(change: Change) -> bool:
    """Its index entry is new since the seal, and is not HEAD's."""
    new = dict(change.difference.versions)
    return "index" in new and ("commit" not in new or new["commit"] != new["index"])
