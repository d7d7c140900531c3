"""Where a sign-off goes: on a branch, as a renewal does, into the worktree, or into a file that the signer names."""

import os
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.repo.moving import add_file_to_branch, clean_checkout_of, new_file, set_upstream, write_new_file
from boundtui.repo.worktree.editing import remove_file
from boundtui.repo.writing import commit_files, create_branches, free_branch_name
from boundtui.sets.bounds import SIGNED_FOLDER, is_in_signed_folder
from boundtui.signing.signed_file import SignedFile
from boundtui.storage.files import write_atomically
from boundtui.verdict.judge import judge
from boundtui.verdict.review import Review

_OWN_PREFIX = "signed-off/"  # of a branch that cannot have the name of the head that it signs


class PushTarget(NamedTuple):
    """Where a local branch is to be pushed."""

    remote: str
    branch: str


@dataclass(frozen=True)
class OnBranch:
    """One commit on top of the head that was read."""

    repo: Repo
    branch: str
    head: str
    target: PushTarget
    is_new: bool = False
    upstream: str | None = None  # the ref that a new branch is to track

    def describe(self) -> str:
        if self.is_new:
            return f"It makes the local branch {self.branch}, with one more commit."
        return f"It adds one commit to {self.branch}."

    def remote_ahead(self) -> str | None:
        """The remote branch, if it has commits that would stop the push. Forcing that would lose them."""
        name = f"{self.target.remote}/{self.target.branch}"
        return name if revisions.has_commits_beyond(self.repo, f"refs/remotes/{name}", self.head) else None

    def put(self, file: SignedFile, message: str, replaces: str | None = None) -> list[str]:
        if self.is_new:
            commit = commit_files(self.repo, self.head, new_file(file.path, file.data, replaces), message)
            create_branches(self.repo, {self.branch: commit})
            if self.upstream:
                set_upstream(self.repo, self.branch, self.upstream)
        else:
            commit = add_file_to_branch(self.repo, self.branch, self.head, file.path, file.data, message, replaces)
        refspec = self.branch if self.branch == self.target.branch else f"{self.branch}:{self.target.branch}"
        push = shlex.join(["git", "push", self.target.remote, refspec])
        return [f"The {file.kind} is commit {commit[:7]} on {self.branch}.", f"Nothing was pushed. To push it: {push}"]


@dataclass(frozen=True)
class InWorktree:
    """A new file beside the uncommitted work."""

    review: Review

    def describe(self) -> str:
        return f"It writes one file in {SIGNED_FOLDER}/, to be committed with the work."

    def put(self, file: SignedFile, message: str) -> list[str]:
        root = self.review.repo.root
        write_new_file(root, file.path, file.data)
        try:
            self._require_it_counts(file.path)
        except BaseException:
            remove_file(root, file.path)
            raise
        return [f"Wrote {file.path}.", f"Commit it with the work, and push as usual: git add :/{SIGNED_FOLDER}"]

    def _require_it_counts(self, path: str) -> None:
        now = judge(self.review.repo, self.review.request)
        if all(change.path != path for change in now.changes):
            raise BoundError(
                f"Git ignores {SIGNED_FOLDER}/, so a sign-off there would not count. Nothing was written.",
                "Stop ignoring it on the base; or commit the work, and sign that with --head HEAD.",
            )
        if not any(sign_off.path == path and not sign_off.is_void for sign_off in now.sign_offs):
            raise BoundError(
                "The files changed after they were shown. Nothing was written.", "Read them again, then sign."
            )


@dataclass(frozen=True)
class InFile:
    """A file to send to whoever can push to the branch. A folder gets it under its proper name."""

    output: Path

    def describe(self) -> str:
        return f"It writes to {self.output}, and changes no branch."

    def put(self, file: SignedFile, message: str) -> list[str]:
        target = self.output / Path(file.path).name if self.output.is_dir() else self.output
        write_atomically(target, file.data)
        return [f"Wrote {target}.", f"It counts once it is committed to the branch, unchanged, as {file.path}"]


SignOffPlace = OnBranch | InWorktree | InFile


def choose_place(review: Review, output: str | None = None) -> SignOffPlace:
    """Whatever would stop the writing is raised here, before anyone is asked for a passphrase."""
    if output is not None:
        return InFile(_free_output(output))
    if review.basis.head is None:
        return InWorktree(review)
    place = branch_for(review.repo, review.request.head or "", review.basis.head)
    if not place.is_new:
        remedy = "Commit or stash them first; or, in that folder, leave out --head to sign the files as they are now."
        clean_checkout_of(review.repo, place.branch, remedy)
    return place


def _free_output(output: str) -> Path:
    if not output:
        raise BoundError("--output was given an empty path.", "Name a new file, or a folder.")
    path = Path(output).absolute()
    if path.is_dir():
        return path
    folder = path if output.endswith("/") else path.parent
    if not folder.is_dir():
        raise BoundError(f"There is no folder {folder}.", "Make it first, or give --output another place.")
    if path.is_symlink() or (os.path.lexists(path) and not (path.is_file() and path.stat().st_size == 0)):
        raise BoundError(f"{path} already exists.", "Give --output a new file, or a folder.")
    return path


def branch_for(repo: Repo, revision: str, head: str) -> OnBranch:
    """The local branch that is to gain a commit on top of `head`, which the user calls `revision`."""
    ref = repo.line("rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", revision)
    name = revisions.short_ref(ref)
    if ref.startswith("refs/heads/"):
        return OnBranch(repo, name, head, _push_target_of(repo, name))
    if ref.startswith("refs/remotes/"):
        return _local_branch_for(repo, ref, head)
    name = free_branch_name(repo, f"{_OWN_PREFIX}{head[:7]}")  # a commit, a tag or a detached HEAD
    return OnBranch(repo, name, head, PushTarget("origin", name), is_new=True)


def _local_branch_for(repo: Repo, ref: str, head: str) -> OnBranch:
    """A remote branch's namesake, or one of our own where that holds other work."""
    remote, _, name = revisions.short_ref(ref).partition("/")
    target = PushTarget(remote, name)
    for branch in revisions.branches(repo):
        local = branch.ref.removeprefix("refs/heads/")
        is_ours = local.startswith(_OWN_PREFIX) and _push_target_of(repo, local) == target
        if (local == name or is_ours) and _adds_only_signed_files(repo, head, branch.commit):
            return OnBranch(repo, local, branch.commit, target)
    if free_branch_name(repo, name) != name:
        name = free_branch_name(repo, f"{_OWN_PREFIX}{name}")
    return OnBranch(repo, name, head, target, is_new=True, upstream=ref)


def _adds_only_signed_files(repo: Repo, head: str, tip: str) -> bool:
    if not revisions.is_ancestor(repo, head, tip):
        return False
    return all(map(is_in_signed_folder, revisions.paths_touched(repo, head, tip)))


def _push_target_of(repo: Repo, branch: str) -> PushTarget:
    """Only our own branches go to what they track: any other may track its base."""
    fields = "%(push:remotename)%00%(upstream:remotename)%00%(upstream:remoteref)"
    push_remote, remote, ref = repo.line("for-each-ref", f"--format={fields}", f"refs/heads/{branch}").split("\0")
    if ref and branch.startswith(_OWN_PREFIX):
        return PushTarget(remote, revisions.short_ref(ref))
    return PushTarget("origin" if push_remote in ("", ".") else push_remote, branch)
