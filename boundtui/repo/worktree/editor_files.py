"""The swap, backup, lock and autosave files that editors leave beside a file."""

import os
import re
import stat
from pathlib import Path

from boundtui.paths import folder_of, join, name_of
from boundtui.repo.worktree.files import first_bytes
from boundtui.repo.worktree.loadable import is_code, is_loaded_unasked

# Each alternative has one group: the name of the file that is being edited.
_EDITOR_FILE = re.compile(
    r"""
      \.(.+)\.(?:sw[a-p]|kate-swp|un~)        # vim, nano, Kate
    | \.(sw[a-p]|goutputstream-\w{6})         # vim with no file, GNOME's editors
    | \.~lock\.(.+)\#                         # LibreOffice
    | ~\$(.+\.(?:doc|xls|ppt)[xm]?)           # Microsoft Office
    | \#(.+)\# | \.\#(.+) | (.+)\.~\d+~       # Emacs
    | (.+)~                                   # most editors
    | (.+)\.save(?:\.\d+)?                    # nano
    | (.+)___jb_(?:tmp|old|bak)___            # JetBrains
    | (.+)\.crswap                            # editors in a browser
    """,
    re.VERBOSE,
)
_ENDINGS_OF_NO_EDITOR = (".py", ".js", ".ts", ".go", ".rs", ".java", ".json", ".md")
_EMACS_LOCK = re.compile(rb"[\w.-]+@[\w.-]+\.\d+(?::\d+)?\n?")


def edited_file(path: str) -> str | None:
    """The file that an editor would have made this one for. None if it is not named as an editor's."""
    name = name_of(path)
    if name.endswith(_ENDINGS_OF_NO_EDITOR) and not name.startswith(".#"):  # spares most paths the pattern
        return None
    match = _EDITOR_FILE.fullmatch(name)
    if not match:
        return None
    return join(folder_of(path), next(filter(None, match.groups())))


def is_editor_file(root: Path, path: str) -> bool:
    """Whether the file is named as an editor's, and is not something else under that name."""
    edited = edited_file(path)
    if edited is None:
        return False
    try:
        status = os.lstat(root / path)
        if name_of(path).startswith(".#"):
            return _is_emacs_lock(root, path, status)
    except OSError:
        return False
    if not stat.S_ISREG(status.st_mode):  # a link could lead to a folder of tests
        return False
    return name_of(path).startswith(".") or _is_plain_backup(root, path, edited)


def _is_emacs_lock(root: Path, path: str, status: os.stat_result) -> bool:
    """A lock keeps the file's suffix, so `.#cart_test.py` would be collected. A true one only names its holder."""
    if stat.S_ISLNK(status.st_mode):
        return "/" not in os.readlink(root / path) and not os.path.exists(root / path)
    return not is_code(path) or _EMACS_LOCK.fullmatch(first_bytes(root, path, status.st_size + 1)) is not None


def _is_plain_backup(root: Path, path: str, edited: str) -> bool:
    """A glob such as `tests/*` takes a backup too, so one of a test that does not exist is not believed."""
    if os.path.isfile(root / edited):
        return True
    is_ambiguous = ".save" in name_of(path)  # other programs use that suffix for real data
    return not is_ambiguous and not is_loaded_unasked(edited)
