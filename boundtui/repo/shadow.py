"""A throwaway git folder, so that git can be asked about a worktree with none of the repository's settings."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from boundtui.repo.git import Repo

NO_CONVERSION = "* -text -eol -crlf -filter -ident !working-tree-encoding\n"


@contextmanager
def shadow_repo(repo: Repo, *, modes: bool = True) -> Iterator[Repo]:
    """The same worktree and objects, with no filter, hook, ref, ignore rule or setting, and an empty index."""
    with tempfile.TemporaryDirectory(prefix="boundtui-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch)
        for name in ("refs", "objects", "info"):
            (folder / name).mkdir()
        (folder / "HEAD").write_text("ref: refs/heads/none\n")
        (folder / "info" / "attributes").write_text(NO_CONVERSION)
        (folder / "config").write_text(
            f"[core]\nrepositoryFormatVersion = 1\nfileMode = {modes}\nprotectNTFS = {os.name == 'nt'}\n"
            f"ignoreCase = {_ignores_case(repo.root)}\nprecomposeUnicode = true\n"
            f"excludesFile = {os.devnull}\nattributesFile = {os.devnull}\n"
            f"[extensions]\nobjectFormat = {repo.object_format}\n"
        )
        shadow = replace(repo, git_dir=folder, common_dir=folder, index_file=folder / "index", shadowed=repo)
        yield shadow.with_env(
            GIT_CONFIG_NOSYSTEM="1",
            GIT_CONFIG_GLOBAL=os.devnull,
            GIT_ATTR_NOSYSTEM="1",
            HOME=scratch,
            GIT_OBJECT_DIRECTORY=repo.env.get("GIT_OBJECT_DIRECTORY", str(repo.common_dir / "objects")),
        )


def _ignores_case(root: Path) -> bool:
    """Whether the file system ignores case. Git's setting is not asked, because the model could change it."""
    try:
        return os.path.samestat(os.lstat(root / ".git"), os.lstat(root / ".GIT")) and ".GIT" not in os.listdir(root)
    except OSError:
        return False
