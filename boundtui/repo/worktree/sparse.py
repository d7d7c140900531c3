"""Files that a sparse checkout leaves out."""

from collections.abc import Mapping

from boundtui.repo.attributes.rules import is_on, read_git_file
from boundtui.repo.git import Repo, split_nul


def sparse_paths(repo: Repo, config: Mapping[str, str]) -> set[str]:
    """Paths both flagged in the index and outside the sparse patterns. The flag alone excuses nothing."""
    patterns = repo.git_dir / "info" / "sparse-checkout"
    if not is_on(config.get("core.sparsecheckout", "")) or not patterns.is_file():
        return set()
    from pathspec import PathSpec

    try:
        wanted = PathSpec.from_lines("gitignore", read_git_file(patterns).splitlines(), backend="simple")
    except ValueError:
        return set()
    flagged = (row[2:] for row in split_nul(repo.git("ls-files", "-z", "-t")) if row.startswith("S "))
    return {path for path in flagged if not wanted.match_file(path)}
