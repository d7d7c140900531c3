"""Listing pull requests, and fetching their commits. No branch is made, and nothing is checked out."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

from boundtui.errors import BoundError
from boundtui.github.client import REPOSITORY, GitHub, unexpected_answer
from boundtui.repo.fetching import commits_of_refs, fetch_refs, remote_for
from boundtui.repo.git import Repo
from boundtui.repo.revisions import Branch, has_commit
from boundtui.verdict.request import Request


@dataclass(frozen=True)
class PullRequest(Branch):
    """A pull request. Its `subject` is its title, and its `ref` is the same here as on GitHub, for a fork too."""

    number: int
    description: str
    author: str
    url: str
    source: str  # its branch; for a fork, OWNER:BRANCH
    target: str  # the branch that it asks to be merged into
    default_branch: str
    repository: str  # OWNER/NAME of the repository that it is in
    is_draft: bool
    is_open: bool
    merged_from: str | None  # for one that is merged: the target's commit before that
    remote: str = "origin"
    unfetched: BoundError | None = None  # why its commits are not here

    @property
    def name(self) -> str:
        return f"#{self.number}"

    @property
    def label(self) -> str:
        return " ".join([self.name, self.source, *self.remarks])

    @property
    def remarks(self) -> list[str]:
        """What sets it apart from an ordinary one. Its target matters, since it is what it is judged against."""
        remarks = []
        if self.target != self.default_branch:
            remarks.append(f"(into {self.target})")
        if not self.is_open:
            remarks.append("(merged)" if self.merged_from else "(closed)")
        elif self.is_draft:
            remarks.append("(draft)")
        return remarks

    @property
    def title(self) -> str:
        return self.subject

    @property
    def is_known_merged(self) -> bool:
        return self.merged_from is not None

    def tracking_ref(self, branch: str) -> str:
        return f"refs/remotes/{self.remote}/{branch}"

    def request(self, flags: Request) -> Request:
        """Its author chooses its target, so the team's sets come from the default branch, as they do in CI."""
        if self.unfetched:
            raise self.unfetched
        return replace(
            flags,
            base=flags.base or self.merged_from or self.tracking_ref(self.target),
            head=self.ref,
            team_from=flags.team_from or (None if self.merged_from else self.tracking_ref(self.default_branch)),
        )


def json_fields(pull: Branch) -> dict[str, object]:
    """What a pull request adds to its row in the queue's JSON."""
    if not isinstance(pull, PullRequest):
        return {}
    return {
        "branch": pull.source,
        "number": pull.number,
        "description": pull.description,
        "author": pull.author,
        "url": pull.url,
        "target": pull.target,
        "draft": pull.is_draft,
    }


def read_pull(github: GitHub, number: int) -> PullRequest:
    """As GitHub has it now. Nothing is fetched."""
    return _pull_in(github.get(f"{REPOSITORY}/pulls/{number}"))


def fetch_pull(repo: Repo, github: GitHub, number: int, *, may_prompt: bool = False) -> PullRequest:
    [pull] = _with_commits(repo, github, [read_pull(github, number)], may_prompt)
    if pull.unfetched:
        raise pull.unfetched
    return pull


def fetch_open_pulls(repo: Repo, github: GitHub, *, may_prompt: bool = False) -> list[PullRequest]:
    """Newest first. One whose commits cannot be had says why, and stops no other."""
    listed = map(_pull_in, github.get_all(f"{REPOSITORY}/pulls", "state=open"))
    distinct = {pull.number: pull for pull in listed}  # one that is opened meanwhile shifts the pages
    return _with_commits(repo, github, list(distinct.values()), may_prompt) if distinct else []


def _pull_in(answer: Any) -> PullRequest:
    try:
        number = int(answer["number"])
        head, base = answer["head"], answer["base"]
        repository = base.get("repo") or {}
        head_repository = head.get("repo") or {}  # there is none once a fork is deleted
        is_fork = head_repository.get("full_name") != repository.get("full_name")
        updated = answer.get("updated_at")
        return PullRequest(
            ref=f"refs/pull/{number}/head",
            commit=head["sha"],
            time=int(datetime.fromisoformat(updated).timestamp() if updated else time.time()),
            subject=answer["title"],
            number=number,
            description=(answer.get("body") or "").replace("\r\n", "\n"),
            author=(answer.get("user") or {}).get("login", ""),
            url=answer.get("html_url", ""),
            source=(is_fork and head.get("label")) or head["ref"],
            target=base["ref"],
            default_branch=repository.get("default_branch") or base["ref"],
            repository=repository.get("full_name", ""),
            is_draft=bool(answer.get("draft")),
            is_open=answer.get("state", "open") == "open",
            merged_from=base["sha"] if answer.get("merged_at") else None,
        )
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise unexpected_answer() from error


def _with_commits(repo: Repo, github: GitHub, pulls: Sequence[PullRequest], may_prompt: bool) -> list[PullRequest]:
    remote = remote_for(repo, pulls[0].repository)
    pulls = [replace(pull, remote=remote) for pull in pulls]
    here = commits_of_refs(repo, "refs/pull")
    wanted: dict[str, str] = {}
    for pull in pulls:
        wanted |= {f"refs/heads/{name}": pull.tracking_ref(name) for name in (pull.default_branch, pull.target)}
        if here.get(pull.ref) != pull.commit:
            wanted[pull.ref] = pull.ref
    missing = fetch_refs(repo, remote, wanted, may_prompt=may_prompt)
    here = commits_of_refs(repo, "refs/pull")
    return [_checked(repo, github, pull, here.get(pull.ref), missing) for pull in pulls]


def _checked(repo: Repo, github: GitHub, pull: PullRequest, fetched: str | None, missing: set[str]) -> PullRequest:
    """A verdict on an older commit, or against an older target, must not pass for this pull request's."""
    needed = [pull.ref]
    if not (pull.merged_from and has_commit(repo, pull.merged_from)):
        needed += [f"refs/heads/{pull.target}", f"refs/heads/{pull.default_branch}"]
    if absent := [ref for ref in needed if ref in missing]:
        why = BoundError(
            f"The remote {pull.remote} has no {absent[0]}.",
            f"Check that it is {pull.repository}. If the pull request has just changed, try again.",
        )
        return replace(pull, unfetched=why)
    if fetched != pull.commit and fetched != read_pull(github, pull.number).commit:
        why = BoundError(
            f"The commit that {pull.remote} has for {pull.name} is not the one that GitHub names.",
            f"If it is being pushed to, try again. Otherwise check that {pull.remote} is {pull.repository}.",
        )
        return replace(pull, unfetched=why)
    return replace(pull, commit=fetched or pull.commit)
