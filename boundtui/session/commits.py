"""The commits of a change, and each one's own changes."""

from dataclasses import replace

from boundtui.repo import revisions
from boundtui.repo.changes.compare import Baseline, differences_to_commit
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.start import start_at
from boundtui.repo.commits import Commit, commits_between
from boundtui.sets.bounds import is_in_signed_folder
from boundtui.verdict.leaks import classify_changes
from boundtui.verdict.review import Review
from boundtui.verdict.start_facts import secret_ids_at_start


def commits_of(review: Review) -> list[Commit]:
    """Oldest first."""
    head = review.basis.head or revisions.require_head(review.repo)
    return commits_between(review.repo, review.basis.base, head)


def commits_of_work(review: Review, commits: list[Commit]) -> list[Commit]:
    """Without merges, and without the commits that only carry a signed ticket or a sign-off."""
    plain = [commit for commit in commits if not commit.is_merge]
    if len(review.work) == len(review.changes):
        return plain
    return [one for one in plain if not all(map(is_in_signed_folder, revisions.paths_of_commit(review.repo, one.id)))]


def changes_of_commit(review: Review, commit: Commit) -> Review:
    """The review with only this commit's changes, to read them by. Its verdict is still that of the whole change.

    The secrets are those of the whole change too: a commit of the agent's does not get to name them.
    """
    repo = review.repo
    start = start_at(repo, commit.parents[0])
    contents = ContentReader(repo, start)
    secret_ids = {
        change.difference.after.id for change in review.changes if change.withheld and change.difference.after
    }
    for bounds in review.bounds.all:
        secret_ids.update(secret_ids_at_start(repo, review.contents, bounds))
        secret_ids.update(secret_ids_at_start(repo, contents, bounds))
    differences = differences_to_commit(repo, Baseline(start, {}, review.bounds.is_secret), commit.id)
    changes, _ = classify_changes(differences, contents, review.bounds, secret_ids, declared=False, to_now=False)
    withheld = {change.path for change in review.changes if change.withheld}
    changes = [replace(change, withheld=True) if change.path in withheld else change for change in changes]
    return replace(review, changes=tuple(changes), contents=contents)
