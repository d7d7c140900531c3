"""The user's editor and clipboard."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from boundtui.errors import BoundError

_GOTO = {"code", "code-insiders", "codium", "cursor", "windsurf"}
_COLON = {"subl", "zed", "hx", "helix", "micro"}
_LINE_FLAG = {"idea", "pycharm", "goland", "webstorm", "rubymine", "kate"}
_CLIPBOARDS = (
    ("", ["pbcopy"]),
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
)


def editor_command(file: Path, line: int) -> list[str]:
    """No shell sees the name, and since it is absolute no editor takes it for an option."""
    given = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""
    try:
        words = shlex.split(given, posix=os.name == "posix")
    except ValueError:
        words = [given]
    if not words:
        raise BoundError("No editor is set.", "Set $EDITOR, for example to vim or to 'code --wait'.")
    if not (program := shutil.which(words[0])):
        raise BoundError(f"The editor {words[0]} was not found.", "Set $EDITOR to a program on the PATH.")
    name, path = Path(words[0]).stem, str(file.absolute())
    words[0] = program
    if name in _GOTO:
        return [*words, "--goto", f"{path}:{line}"]
    if name in _COLON:
        return [*words, f"{path}:{line}"]
    if name in _LINE_FLAG:
        return [*words, "--line", str(line), path]
    return [*words, f"+{line}", path]


def copy_with_tool(text: str) -> bool:
    """Whether the desktop's own clipboard took it. Not every terminal honours the escape code for copying."""
    for needed, command in _CLIPBOARDS:
        if (not needed or os.environ.get(needed)) and shutil.which(command[0]):
            data, nowhere = text.encode("utf-8", "replace"), subprocess.DEVNULL
            try:
                subprocess.run(command, input=data, stdout=nowhere, stderr=nowhere, timeout=3, check=True)
            except (OSError, subprocess.SubprocessError):
                continue
            return True
    return False
