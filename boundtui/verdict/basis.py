"""Which change is under review: the mode, where it starts and where it ends."""

from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from boundtui.repo import revisions
from boundtui.repo.changes.start import Start, start_at
from boundtui.repo.git import Repo
from boundtui.repo.objects import EntryPairs, diff_trees
from boundtui.verdict.request import Request
from boundtui.verdict.seal import Seal, load_seal
from boundtui.verdict.sealed_start import load_start
from boundtui.verdict.ticket_bases import load_ticket_bases


@dataclass(frozen=True)
class Basis:
    """The two ends of the change."""

    mode: Literal["sealed", "range", "none"]  # with none, there is no seal and no base: only uncommitted changes
    start: Start = field(compare=False)
    base: str  # the commit that the change starts from
    base_name: str | None = None  # in range mode, as the user calls it
    tip: str | None = None  # the commit that `base_name` names
    head: str | None = None  # None is now: HEAD, the index and the files
    head_name: str | None = None
    branch: str | None = None  # checked out now
    seal: Seal | None = None

    @property
    def judged_branch(self) -> str | None:
        """The name that the change goes by: `--head`, or else the branch checked out."""
        return self.branch if self.head_name in (None, "HEAD") else self.head_name

    @property
    def has_base_moved(self) -> bool:
        """Whether the base has gained commits since the change left it."""
        return self.tip not in (None, self.base)

    def describe(self) -> str:
        end = f"{self.head_name} ({self.head[:7]})" if self.head else "the files now"
        if self.mode == "range":
            return f"range from {self.base_name} (merge base {self.base[:7]}) to {end}"
        if self.mode == "sealed":
            return f"sealed at {self.base[:7]}, against {end}"
        return f"no seal and no base: {self.base[:7]} against {end}"


def choose_basis(repo: Repo, request: Request) -> Basis:
    """The seal, unless a base is given; or else the range from that base or the default branch, if there is one."""
    branch = revisions.current_branch(repo)
    given_head = None
    head_name = None
    if request.head is not None:
        given_head = revisions.resolve(repo, request.head)
        head_name = revisions.short_ref(request.head)
    basis_from = partial(Basis, head=given_head, head_name=head_name, branch=branch)

    seal = load_seal(repo.root) if request.base is None else None
    if seal:
        return basis_from("sealed", load_start(repo.root, seal), seal.commit, seal=seal)

    head = given_head or revisions.require_head(repo)
    base = implied_base(repo, request, branch, head) if request.base is None else request.base
    if base is None:
        return basis_from("none", start_at(repo, head), head)

    tip = revisions.resolve(repo, base)
    base_name = revisions.short_ref(base)
    merge_base = revisions.merge_base(repo, tip, head, base_name)
    return basis_from("range", start_at(repo, merge_base), merge_base, base_name=base_name, tip=tip)


def trunk_of(repo: Repo, branch: str | None, head: str) -> str | None:
    """The ref that a branch is to be merged into.

    It is the default branch, unless the branch's ticket was declared here, on a commit that no default branch has.
    """
    default = revisions.default_base(repo)
    declared = load_ticket_bases(repo).get(branch or "")
    if not declared or (default and revisions.is_ancestor(repo, declared.commit, default)):
        return default
    is_same_branch = revisions.is_ancestor(repo, declared.commit, head)
    return declared.ref if is_same_branch and revisions.has_commit(repo, declared.ref) else default


def implied_base(repo: Repo, request: Request, branch: str | None, head: str) -> str | None:
    """The trunk, unless its own worktree is what is being judged."""
    if request.head is not None:
        return trunk_of(repo, branch if request.head == "HEAD" else revisions.short_ref(request.head), head)
    trunk = trunk_of(repo, branch, head)
    if trunk and branch == revisions.local_name(trunk):
        return None
    return trunk


def pulled_entries(repo: Repo, basis: Basis, upstream: str | None) -> EntryPairs:
    """What came from `upstream` since the start. A path that upstream left alone is not excused."""
    if upstream is None:
        return {}
    head = basis.head or revisions.require_head(repo)
    pulled = revisions.merge_base(repo, revisions.resolve(repo, upstream), head, upstream)
    shared = revisions.merge_base(repo, basis.base, pulled, upstream)
    changed_upstream = diff_trees(repo, shared, pulled)
    return {path: pair for path, pair in diff_trees(repo, basis.start.tree, pulled).items() if path in changed_upstream}
