"""A workspace: a folder that holds one tree, and an environment in which that tree is the code that runs."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.export.tree import ExportedTree, worktree_roots
from boundtui.repo.git import Repo
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import normalise_path
from boundtui.text import encode
from boundtui.workspace.dependencies import SharedDependency
from boundtui.workspace.import_watcher_files import install_watcher, watcher_folder
from boundtui.workspace.path_map import PathMap
from boundtui.workspace.sharing import CopyFunction, share_dependencies

# Variables that would lead git or a shell back to where boundtui was started.
_DROPPED_VARIABLES = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|\w*OBJECT_DIRECTOR\w+|SHALLOW_FILE)|OLDPWD|_"
)
_SEARCH_PATH_VARIABLES = re.compile(
    r"(PYTHON|NODE_|GO|CLASS|LD_LIBRARY_)?PATH|VIRTUAL_ENV|CONDA_PREFIX|RUBYLIB|PERL5LIB"
)
# Where a command starts, after any other assignments; and only with a value, as an empty entry is the current folder.
_SETS_PYTHONPATH = re.compile(r"""(?:^|[;&|(\n]|\b(?:env|export) )\s*(?:\w+=\S*\s+)*?PYTHONPATH=(?=["']?[^\s"';&|])""")


@dataclass(frozen=True)
class Workspace:
    """An exported tree that is ready for commands to run in."""

    tree: ExportedTree
    env: Mapping[str, str]
    path_map: PathMap
    dependency_folders: Sequence[Path]  # the copies that were made for it, in the tree or beside it
    checkouts: Sequence[Path]

    @property
    def root(self) -> Path:
        return self.tree.root

    @property
    def dependency_paths(self) -> list[str]:
        """The dependency folders that lie in the tree, as paths from its root."""
        inside = [folder for folder in self.dependency_folders if folder.is_relative_to(self.root)]
        return [folder.relative_to(self.root).as_posix() for folder in inside]

    def redirect_command(self, command: str) -> str:
        """A shell command from the sets, with the workspace in place of any path to the checkout."""
        redirected = self.path_map.redirect_command(command)
        needs_quoting = shlex.quote(str(self.root)) != str(self.root)
        if redirected != command and needs_quoting:
            raise BoundError(
                f"A command names the checkout, and {self.root} cannot stand in for that in a shell: {command}.",
                "Write the path from the repository root, or set XDG_CACHE_HOME to a path with plain characters.",
            )
        if needs_quoting:
            return redirected
        # A command that sets its own PYTHONPATH would drop the watcher, which notices an installed copy.
        return _SETS_PYTHONPATH.sub(lambda match: f"{match[0]}{watcher_folder(self.root)}:", redirected)


def prepare_workspace(
    repo: Repo,
    tree: ExportedTree,
    dependencies: Sequence[SharedDependency],
    bounds: Bounds,
    *,
    copy_file: CopyFunction,
    for_agent: bool = False,
) -> Workspace:
    """Give an exported tree its dependencies and its environment.

    The tree's parent folder belongs to the workspace too, and takes what does not belong in the tree.
    """
    checkouts = [checkout for checkout in worktree_roots(repo) if not tree.root.is_relative_to(checkout)]
    # Only secrets that are named literally: packages are full of innocent files such as cacert.pem.
    secrets = tuple(f"{entry.path}/" for entry in bounds.secrets.literals())

    def is_secret(path: str) -> bool:
        return f"{normalise_path(path)}/".startswith(secrets)

    path_map, folders = share_dependencies(dependencies, checkouts, tree.root, is_secret=is_secret, copy_file=copy_file)
    env = _redirected_environment(path_map, for_agent)
    watcher = install_watcher(tree, path_map)
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(watcher), env.get("PYTHONPATH")]))
    env["PWD"] = str(tree.root)
    env["GIT_CEILING_DIRECTORIES"] = str(tree.root.parent)

    workspace = Workspace(tree, env, path_map, folders, checkouts)
    excluded = "".join(f"/{path}/\n" for path in workspace.dependency_paths)
    (tree.root / ".git" / "info" / "exclude").write_bytes(encode(excluded))
    return workspace


def _redirected_environment(path_map: PathMap, for_agent: bool) -> dict[str, str]:
    env = {}
    for name, value in os.environ.items():
        if _DROPPED_VARIABLES.fullmatch(name):
            continue
        # For a check, any variable could choose the code. An agent's own settings are left as they were given.
        redirect = bool(_SEARCH_PATH_VARIABLES.fullmatch(name)) if for_agent else name != "HOME"
        env[name] = path_map.redirect_variable(value) if redirect else value
    return env
