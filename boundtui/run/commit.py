"""Turning what an agent left in its workspace into a commit in the user's repository."""

import os
import re
from dataclasses import replace
from pathlib import Path

from boundtui.repo.attributes.rules import ignored_under
from boundtui.repo.changes.secret_copies import identifying_ids
from boundtui.repo.changes.start import start_at
from boundtui.repo.export.changes import changes_in_export, store_files
from boundtui.repo.git import Repo
from boundtui.repo.objects import FILE, Tree, TreeEntry
from boundtui.repo.revisions import tree_of
from boundtui.repo.worktree.untracked import counting_files_below, is_cache
from boundtui.repo.writing import commit_tree, write_blob, write_tree
from boundtui.run.manifest import WorkspaceManifest
from boundtui.run.records import RunRecord, save_run
from boundtui.session.ticket_title import ticket_title
from boundtui.sets.bounds import SESSIONS_FOLDER, is_in_signed_folder
from boundtui.sets.entries import normalise_path
from boundtui.text import visible
from boundtui.workspace.scratch import make_folders_accessible

# Where a change goes that cannot be committed at its own path.
# The folder is always frozen, so whatever lands here is a leak in any later review, on any machine.
SET_ASIDE = f"{SESSIONS_FOLDER}/set-aside"
_SECRET_PLACEHOLDER = b"The agent wrote a secret, or a copy of one, at this path. Its content was not kept.\n"
_DELETION_PLACEHOLDER = b"The agent deleted this file.\n"
# A name in a path that some file system would take for `.git`.
_DOT_GIT = re.compile(r"(?i)(?:^|[/\\])(?:\.git|git~1)[. ]*(?:$|[/\\:])")


def commit_work(repo: Repo, run: RunRecord, manifest: WorkspaceManifest) -> RunRecord:
    """Commit the whole tree of the launch with the agent's changes, and save the record.

    The commit follows any earlier attempt's. A later attempt that changed nothing adds none.
    """
    workspace = manifest.tree.root
    parent = run.commit or run.launched_from
    make_folders_accessible(workspace.parent)
    if workspace.is_dir() and not workspace.is_symlink():
        changes = _AgentChanges(repo, run, manifest)
        tree = write_tree(repo, run.launched_from, changes.tree_edits())
        run = replace(run, dropped=changes.dropped_paths())
    else:
        tree = tree_of(repo, parent)
        run = replace(run, ending=replace(run.ending, stopped="The agent removed its own workspace."))
    if not run.commit or tree != tree_of(repo, run.commit):
        run = replace(run, commit=commit_tree(repo, tree, [parent], _commit_message(run)))
    return save_run(repo.root, run)


class _AgentChanges:
    """How a workspace differs from what it held at launch. Nothing in the workspace's own `.git` is trusted."""

    def __init__(self, repo: Repo, run: RunRecord, manifest: WorkspaceManifest) -> None:
        self._repo = repo
        self._manifest = manifest
        self._bounds = run.trusted.sets.bounds(run.sets_path)
        self._rules = start_at(repo, run.base).rules
        self._base_files = Tree(repo, run.launched_from).entries  # all of them, not only those that the agent saw
        literals = [
            *self._bounds.write.literals(),
            *self._bounds.companions.literals(),
            *self._bounds.frozen.literals(),
        ]
        self._named_paths = {entry.path for entry in literals}
        self._changed, self._ignored = changes_in_export(
            repo,
            manifest.tree,
            self._rules,
            dependencies=manifest.dependency_paths,
            counts=self._counts_even_if_ignored,
            asked_for_in=self._asked_for_in,
        )

    def tree_edits(self) -> dict[str, TreeEntry | None]:
        """Store the changed files, and return the edits to make to the base's tree. None deletes a file."""
        secrets = self._secret_paths()
        files = {path: entry for path, entry in self._changed.items() if entry and path not in secrets}
        stored = store_files(self._repo, self._manifest.tree.root, files, self._rules)
        users_files = self._users_ignored_files()

        edits: dict[str, TreeEntry | None] = {}
        for path in self._changed:
            entry = stored.get(path)
            if path in secrets:
                edits[_set_aside_path(path)] = self._placeholder(_SECRET_PLACEHOLDER)
            elif path in users_files or self._must_not_hold(path, entry):
                edits[_set_aside_path(path)] = self._as_plain_file(entry)
            else:
                edits[path] = entry
        return edits

    def dropped_paths(self) -> list[str]:
        """The writable paths that are not committed because git ignores them, apart from caches."""
        root = self._manifest.tree.root
        return sorted(path for path in self._ignored if self._bounds.is_writable(path) and not is_cache(root, path))

    def _counts_even_if_ignored(self, path: str) -> bool:
        return (
            path in self._base_files
            or self._bounds.is_secret(path)
            or self._bounds.is_sets_file(path)
            or normalise_path(path) in self._named_paths
        )

    def _asked_for_in(self, litter: str) -> list[str]:
        """The writable files in a folder of litter, if an entry names that folder or something in it."""
        entries = [*self._bounds.write.entries, *self._bounds.companions.entries]
        folder = normalise_path(litter)
        if not any(f"{entry.path}/".startswith(folder) for entry in entries if not entry.negated):
            return []
        return list(filter(self._bounds.is_writable, counting_files_below(self._manifest.tree.root, litter)))

    def _secret_paths(self) -> set[str]:
        """The changes whose content git must never hold: secrets by their path, and copies of the user's secrets."""
        # Content such as `{}` gives nothing away, and nor does content that the agent was given.
        secret_ids = identifying_ids(self._repo, self._manifest.secret_ids)
        secret_ids -= {entry.id for entry in self._manifest.tree.files.values()}
        by_path = {path for path in self._changed if self._bounds.is_secret(path)}
        by_content = {path for path, entry in self._changed.items() if entry and entry.id in secret_ids}
        return by_path | by_content

    def _users_ignored_files(self) -> set[str]:
        """The leaks at a path where the user has an ignored file. Checking them out would overwrite it silently."""
        new_paths = [path for path in self._changed if path not in self._base_files and not _DOT_GIT.search(path)]
        ignored = ignored_under(self._repo, self._rules, new_paths)
        on_disk = [path for path in ignored if os.path.lexists(self._repo.root / path)]
        return {path for path in on_disk if not self._bounds.is_writable(path)}

    def _must_not_hold(self, path: str, entry: TreeEntry | None) -> bool:
        """The signed files stay as they were at launch, so the agent can neither drop its ticket nor take another."""
        return is_in_signed_folder(path) or _git_refuses(path, entry) or self._recreates_hidden_file(path, entry)

    def _recreates_hidden_file(self, path: str, entry: TreeEntry | None) -> bool:
        """Whether the agent wrote exactly a file that was hidden from it. At its own path, that leak would not show."""
        was_hidden = path in self._base_files and path not in self._manifest.tree.files
        return was_hidden and entry == self._base_files[path]

    def _as_plain_file(self, entry: TreeEntry | None) -> TreeEntry:
        if entry is None:
            return self._placeholder(_DELETION_PLACEHOLDER)
        return TreeEntry(FILE, entry.id)

    def _placeholder(self, text: bytes) -> TreeEntry:
        return TreeEntry(FILE, write_blob(self._repo, text))


def _git_refuses(path: str, entry: TreeEntry | None) -> bool:
    """Git holds no path through `.git`, and no `.gitmodules` that is not a plain file."""
    if _DOT_GIT.search(path):
        return True
    return entry is not None and not entry.is_file and path.lower().endswith(".gitmodules")


def _set_aside_path(path: str) -> str:
    """A path under SET_ASIDE that git accepts: a folder such as `.git` becomes `.git_`."""
    return re.sub(r"(?i)(git)(?=~1|[. ]*[/\\:])", r"\1_", f"{SET_ASIDE}/{path}.aside")


def _commit_message(run: RunRecord) -> str:
    subject = ticket_title(run.trusted.sets) or "Work of an agent"
    agent = visible(Path(run.command[0]).name)
    return f"{subject}\n\nAttempt {max(run.attempts, 1)} by {agent}, under boundtui run.\n"
