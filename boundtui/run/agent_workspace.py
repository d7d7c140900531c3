"""An agent's workspace, which holds only the files that the sets let it read."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from boundtui.paths import folder_of, folders_above
from boundtui.repo.export.tree import ExportedTree, entry_on_disk, export_tree, tree_without, worktree_roots
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.repo.revisions import tree_of
from boundtui.repo.worktree.files import stat_paths
from boundtui.repo.writing import writing_into
from boundtui.run.launch import Launch, is_hidden_from_agent
from boundtui.sets.bounds import Bounds
from boundtui.workspace.dependencies import SharedDependency, find_dependencies
from boundtui.workspace.prepare import Workspace, prepare_workspace
from boundtui.workspace.scratch import remove_folder, workspace_name
from boundtui.workspace.sharing import link_or_copy


def make_agent_workspace(
    repo: Repo, launch: Launch, base: str, *, parent: Path, program: str, sandboxed: bool
) -> Workspace:
    """Make the workspace in the folder `parent`, from the commit `base`, for the agent `program`."""
    tree = _export_visible_files(repo, launch, base, parent)
    _add_ignored_files(repo, launch, tree)
    _make_folders_for_new_files(launch.bounds, tree)
    commands = [program, *launch.trusted.sets.checks.values()]
    dependencies = find_dependencies(worktree_roots(repo), Tree(repo, base).paths, commands, has_setup=False)
    visible_dependencies = _beside_visible_code(dependencies, tree)
    # A hard link is the user's own file, so it is safe only where a sandbox makes it read-only.
    copy_file = link_or_copy if sandboxed else shutil.copy2
    return prepare_workspace(repo, tree, visible_dependencies, launch.bounds, copy_file=copy_file, for_agent=True)


def _export_visible_files(repo: Repo, launch: Launch, base: str, parent: Path) -> ExportedTree:
    bounds = launch.bounds
    object_dir = parent / "objects"
    objects = writing_into(repo, object_dir)
    visible, _ = tree_without(objects, tree_of(repo, base), lambda path: is_hidden_from_agent(bounds, path))
    tree = export_tree(objects, visible, parent / workspace_name(repo.root), launch.start.rules)
    remove_folder(object_dir)
    return tree


def _add_ignored_files(repo: Repo, launch: Launch, tree: ExportedTree) -> None:
    for path, status in stat_paths(repo.root, launch.ignored).items():
        entry = entry_on_disk(repo, repo.root, path, status)
        target = tree.root / path
        if entry.is_file and not _is_behind_symlink(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repo.root / path, target)
            tree.files[path] = entry


def _make_folders_for_new_files(bounds: Bounds, tree: ExportedTree) -> None:
    """The folder of a planned file may hold nothing else that the agent sees, and so be missing."""
    for entry in (*bounds.write.literals(), *bounds.companions.literals()):
        folder = (tree.root / entry.path).parent
        if not _is_behind_symlink(folder):
            with suppress(OSError):  # a file is in the way, as it is in the checkout
                folder.mkdir(parents=True, exist_ok=True)


def _beside_visible_code(dependencies: list[SharedDependency], tree: ExportedTree) -> list[SharedDependency]:
    """Package metadata, and dependencies beside code that the agent may not see, would tell it of that code."""
    visible_folders = {""}
    for path in tree.files:
        visible_folders.update(folders_above(path))
    return [
        dependency
        for dependency in dependencies
        if folder_of(dependency.path or "") in visible_folders and dependency.source.suffix != ".egg-info"
    ]


def _is_behind_symlink(path: Path) -> bool:
    return Path(os.path.realpath(path)) != path
