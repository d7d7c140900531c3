"""A folder that holds one tree, and an environment in which that tree is the code that runs."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.export.tree import ExportedTree, worktree_roots
from boundtui.repo.git import Repo
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import normalise_path
from boundtui.text import encode
from boundtui.workspace.dependencies import PathMap, Share, SharedDependency, share_dependencies

_GIT_PLACES = re.compile(
    r"GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|\w*OBJECT_DIRECTOR\w+|SHALLOW_FILE)"
)
# For a check, any variable could choose the code. An agent's own settings are left as they were given.
_FINDS_CODE = re.compile(r"(PYTHON|NODE_|GO|CLASS|LD_LIBRARY_)?PATH|VIRTUAL_ENV|CONDA_PREFIX|RUBYLIB|PERL5LIB")
_STARTS_NO_PYTHON = re.compile(
    r"(ruff|node|tsc|eslint|biome|go|gofmt|shellcheck|grep|test|diff|true|false)( [^;&|`$\n]*)?"
)
_INSTALL = 'Give the sets a "setup" command that installs the project in the workspace'


@dataclass(frozen=True)
class Workspace:
    laid: ExportedTree
    env: Mapping[str, str]
    moves: PathMap
    lent: Sequence[Path]
    roots: Sequence[Path]  # the checkouts

    @property
    def root(self) -> Path:
        return self.laid.root

    def shell(self, command: str) -> list[str]:
        """A command of the sets. One that names the checkout gets the workspace in its place."""
        moved = self.moves.command(command)
        if moved != command and shlex.quote(str(self.root)) != str(self.root):
            raise BoundError(
                f"A command names the checkout, and {self.root} cannot stand in for that in a shell: {command}.",
                "Write the path from the repository's root, or set XDG_CACHE_HOME to a path with plain characters.",
            )
        return ["/bin/sh", "-c", moved]


def prepare_workspace(
    repo: Repo,
    laid: ExportedTree,
    loans: Sequence[SharedDependency],
    bounds: Bounds,
    share: Share,
    *,
    agent: bool = False,
) -> Workspace:
    """The workspace's parent folder is its own too, and takes what does not belong in the tree."""
    root = laid.root
    roots = [checkout for checkout in worktree_roots(repo) if not root.is_relative_to(checkout)]
    # Only secrets named one by one: packages are full of innocent files such as cacert.pem.
    named = tuple(f"{entry.path}/" for entry in bounds.secrets.literals())
    moves, lent = share_dependencies(
        loans, roots, root, lambda path: f"{normalise_path(path)}/".startswith(named), share
    )
    inside = [place.relative_to(root).as_posix() for place in lent if place.is_relative_to(root)]
    (root / ".git" / "info" / "exclude").write_bytes(encode("".join(f"/{place}/\n" for place in inside)))
    env = {
        name: _moved_value(value, moves) if (_FINDS_CODE.fullmatch(name) if agent else name != "HOME") else value
        for name, value in os.environ.items()
        if not _GIT_PLACES.fullmatch(name) and name not in ("OLDPWD", "_")
    }
    guard = _install_guard(laid, moves)
    env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(guard), env.get("PYTHONPATH")]))
    env |= {"PWD": str(root), "GIT_CEILING_DIRECTORIES": str(root.parent)}
    return Workspace(laid, env, moves, lent, roots)


def wrong_code_reason(workspace: Workspace, command: str, *, stood_in: bool, setup: bool) -> str:
    """Why the command that has just run may have tested other code than the workspace's, and the remedy.

    `stood_in` says that a sandbox showed the workspace in place of the checkouts.
    """
    reports = _take_reports(workspace)
    if "pip" in reports:
        return (
            f"Its `pip install` would have pointed {reports['pip']} at a workspace that is then deleted, so it was "
            "stopped before it installed anything. Activate a virtual environment first, or make one in the setup "
            "(`python3 -m venv .venv && .venv/bin/pip install -e .`) and run the checks with .venv/bin/python."
        )
    if setup:  # an installer may well import an older copy of what it installs
        return ""
    if "checkout" in reports:
        return f"It imported {reports['checkout']} from the checkout, not from its workspace. {_INSTALL}."
    if "copy" in reports:
        return (
            f"It imported {reports['copy']}, a copy of the project that differs from this tree. "
            f"Install the project with `pip install -e .`. Or: {_INSTALL[0].lower()}{_INSTALL[1:]}."
        )
    if copy := next(_copied_packages(workspace), None):
        return (
            f"{copy} is a copy of a package of this repository, made from the checkout. {_INSTALL}, such as `npm ci`."
        )
    if stood_in:
        return ""
    if link := next(_links_out(workspace), None):
        return f"{link} is a link into the checkout. Make the link relative, or install bubblewrap."
    unguarded = "PYTHONPATH" in command or not ("started" in reports or _STARTS_NO_PYTHON.fullmatch(command))
    if unguarded and (path := _unguarded_install(workspace, command)):
        return (
            f"Its Python has an editable install of {path}, and the command may have kept that from being turned "
            "to the workspace. Use a virtual environment, keep $PYTHONPATH when you add to it, or install bubblewrap."
        )
    return ""


def _moved_value(value: str, moves: PathMap) -> str:
    return moves.text(os.pathsep.join(map(moves.path, value.split(os.pathsep)))) if "/" in value else value


def _guard_folder(root: Path) -> Path:
    return root.parent / "python"


def _install_guard(laid: ExportedTree, moves: PathMap) -> Path:
    folder = _guard_folder(laid.root)
    folder.mkdir()
    shutil.copyfile(Path(__file__).with_name("python_guard.py"), folder / "sitecustomize.py")
    tables = {
        "moves": [path for pair in moves.pairs.items() for path in pair],
        "packages": [str(laid.root), *(part for pair in _python_packages(laid.files) for part in pair)],
    }
    for name, fields in tables.items():
        (folder / name).write_bytes(encode("".join(f"{field}\0" for field in fields)))
    return folder


def _python_packages(paths: Collection[str]) -> set[tuple[str, str]]:
    """Each name that the tree's own code is imported by, with the folder that it is imported from."""
    markers = ("pyproject.toml", "setup.py", "setup.cfg")
    projects = {"", *(path.rpartition("/")[0] for path in paths if path.rpartition("/")[2] in markers)}
    homes = {f"{project}/{below}".strip("/") for project in projects for below in ("", "src", "lib", "python")}
    found: set[tuple[str, str]] = set()
    for path in paths:
        if path.endswith(".py"):
            names = path.removesuffix(".py").split("/")
            found.update((name, home) for at, name in enumerate(names) if (home := "/".join(names[:at])) in homes)
    return {(name, home) for name, home in found if name.isidentifier() and name not in ("setup", "__main__")}


def _take_reports(workspace: Workspace) -> dict[str, str]:
    file = _guard_folder(workspace.root) / "reports"
    if not file.is_file():
        return {}
    fields = os.fsdecode(file.read_bytes()).split("\0")
    file.unlink()
    return dict(zip(fields[::2], fields[1::2], strict=False))


def _unguarded_install(workspace: Workspace, command: str) -> str:
    """Start each Python that the command could use, and see whether the guard has anything to turn."""
    words = [word for word in re.split(r"[\s;&|()'\"]+", workspace.moves.command(command)) if "/" in word]
    named = [word for word in words if os.path.isabs(word) and os.path.basename(word).startswith("python")]
    found = (shutil.which(name, path=workspace.env.get("PATH")) for name in named or ("python3", "python"))
    for python in filter(None, found) if _python_packages(workspace.laid.files) else ():
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run([python, "-c", ""], env=workspace.env, cwd="/", input=b"", capture_output=True, timeout=30)
        if turned := _take_reports(workspace).get("turned"):
            return turned
    return ""


def _links_out(workspace: Workspace) -> Iterator[str]:
    stack = [str(workspace.root)]
    while stack:
        with suppress(OSError), os.scandir(stack.pop()) as entries:
            for entry in entries:
                if entry.is_symlink():
                    if any(Path(os.path.realpath(entry.path)).is_relative_to(root) for root in workspace.roots):
                        yield os.path.relpath(entry.path, workspace.root)
                elif entry.is_dir():
                    stack.append(entry.path)


def _copied_packages(workspace: Workspace) -> Iterator[str]:
    """Some package managers copy a `file:` dependency, where npm links it."""
    root = workspace.root
    for path in workspace.laid.files if workspace.lent else ():
        if path.rpartition("/")[2] == "package.json":
            folder = (root / path).parent
            for name, source in _local_dependencies(root / path):
                places = (place / "node_modules" / name for place in (folder, *folder.parents))
                installed = next((place for place in places if place.is_relative_to(root) and place.exists()), None)
                real = Path(os.path.realpath(installed or root))
                if any(real.is_relative_to(lent) for lent in workspace.lent) and _differs(real, folder / source):
                    yield os.path.relpath(installed or root, root)


def _local_dependencies(manifest: Path) -> list[tuple[str, str]]:
    try:
        plain = json.loads(manifest.read_bytes()) if manifest.is_file() else {}
        wanted = {**plain.get("devDependencies", {}), **plain.get("dependencies", {})}
        return [(name, how.removeprefix("file:")) for name, how in wanted.items() if how.startswith(("file:", "."))]
    except (OSError, ValueError, TypeError, AttributeError):  # the package manager will say what is wrong with it
        return []


def _differs(copy: Path, source: Path) -> bool:
    if not source.is_dir():
        return False
    files = (file.relative_to(copy) for file in copy.rglob("*") if file.is_file())
    return any(
        "node_modules" not in file.parts
        and (not (source / file).is_file() or (source / file).read_bytes() != (copy / file).read_bytes())
        for file in files
    )
