"""Delivering an agent's work as a branch, however the run ends.

The workspace is removed only once the branch exists, so an undelivered run can always be rescued: by the same process
after an error, by this module as a script after a kill, or by the next run after the machine went down.
"""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import boundtui
from boundtui.errors import BoundError
from boundtui.repo.git import Repo, open_repo
from boundtui.repo.writing import create_branches, free_branch_name
from boundtui.run.commit import commit_work
from boundtui.run.manifest import load_manifest, remove_manifest
from boundtui.run.records import RunRecord, delivered_runs, list_runs, load_run, run_folder, save_run
from boundtui.verify.outcome import AgentEnding
from boundtui.workspace.scratch import lock_folder, remove_folder

_MOST_RUNS = 100  # of the delivered ones, kept for each worktree
_BRANCH_RETRIES = 2
_RESCUED = AgentEnding(stopped="boundtui itself was ended during the run; the work so far was kept.")


def deliver(repo: Repo, run: RunRecord) -> RunRecord:
    """Put a new branch on the run's commit, and only then remove its workspace."""
    branch = _create_branch(repo, run)
    run = save_run(repo.root, replace(run, branch=branch))
    remove_manifest(repo.root, run)
    remove_folder(run.scratch_folder)
    _remove_old_runs(repo.root)
    return run


def rescue(repo: Repo, run_id: str, *, wait: bool) -> RunRecord | None:
    """Commit and deliver the work of a run that was cut short.

    Returns None when there is nothing to deliver. A run that is still going is waited for, or else left alone.
    """
    run = load_run(repo.root, run_id)
    if run.branch:
        return None
    try:
        lock = lock_folder(run.scratch_folder, wait=wait)
    except FileNotFoundError:
        return _deliver_last_commit(repo, run_id)
    if lock is None:
        return None
    try:
        return _deliver_workspace(repo, run_id)
    finally:
        os.close(lock)


def rescue_all(repo: Repo) -> Iterator[str]:
    """Rescue every earlier run that has no branch. Yields what to tell the user."""
    undelivered = [run for run in list_runs(repo.root) if not run.branch]
    for run in undelivered:
        try:
            rescued = rescue(repo, run.id, wait=False)
        except (BoundError, OSError) as error:
            yield f"An earlier run's work is still in {run.workspace}: {error}"
            continue
        if rescued:
            yield f"An earlier run was cut short. Its work is now on the branch {rescued.branch}."


@contextmanager
def deliver_if_killed(repo: Repo, run: RunRecord) -> Iterator[None]:
    """Have the run rescued if boundtui is killed inside the block.

    A shell waits for a line on a pipe. If the pipe closes without one, the shell runs this module as a script.
    """
    rescue_command = [sys.executable, "-P", "-m", __name__, str(repo.root), run.id]
    shell = subprocess.Popen(
        ["/bin/sh", "-c", 'read -r line || exec "$@"', "sh", *rescue_command],
        cwd="/",
        env=os.environ | {"PYTHONPATH": str(Path(boundtui.__file__).parent.parent)},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    try:
        yield
    finally:
        with suppress(BrokenPipeError):
            shell.communicate(b"done\n")


def _deliver_workspace(repo: Repo, run_id: str) -> RunRecord | None:
    """Rescue a run whose workspace the caller has locked."""
    run = load_run(repo.root, run_id)  # again: whoever held the lock may have delivered it
    if run.branch:
        return None
    manifest = load_manifest(repo.root, run)
    run = commit_work(repo, replace(run, ending=_RESCUED), manifest)
    return deliver(repo, run)


def _deliver_last_commit(repo: Repo, run_id: str) -> RunRecord | None:
    """Rescue what was committed of a run whose workspace is gone."""
    run = load_run(repo.root, run_id)  # again: it may be gone because the run has just been delivered
    if run.branch or not run.commit:
        return None
    return deliver(repo, run)


def _create_branch(repo: Repo, run: RunRecord) -> str:
    """Create `boundtui/TICKET`, with a number added if that is taken, and return its name."""
    ticket = str(run.sets.get("ticket", ""))
    slug = re.sub(r"[^A-Za-z0-9_]+", "-", ticket)[:60].strip("-") or "run"
    retries = _BRANCH_RETRIES
    while True:
        name = free_branch_name(repo, f"boundtui/{slug}")
        try:
            create_branches(repo, {name: run.commit})
            return name
        except BoundError:  # another run may have taken the name first
            if retries == 0:
                raise
            retries -= 1


def _remove_old_runs(root: Path) -> None:
    for run in list(delivered_runs(root))[_MOST_RUNS:]:
        remove_folder(run_folder(root, run.id))


if __name__ == "__main__":
    rescue(open_repo(sys.argv[1]), sys.argv[2], wait=True)
