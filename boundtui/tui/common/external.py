"""The user's editor and clipboard."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

from boundtui.errors import BoundError

# Editors, by how they are told the line. Any other gets `+LINE FILE`.
_GOTO_FLAG_EDITORS = {"code", "code-insiders", "codium", "cursor", "windsurf"}
_COLON_EDITORS = {"subl", "zed", "hx", "helix", "micro"}
_LINE_FLAG_EDITORS = {"idea", "pycharm", "goland", "webstorm", "rubymine", "kate"}
# Each clipboard tool, after the environment variable that must be set for it to work.
_CLIPBOARD_TOOLS = (
    ("", ["pbcopy"]),
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
)


def editor_command(file: Path, line: int) -> list[str]:
    """The command that opens a file at a line in the user's editor.

    No shell sees the file's name, and since it is absolute no editor takes it for an option.
    """
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ""
    try:
        words = shlex.split(setting, posix=os.name == "posix")
    except ValueError:
        words = [setting]
    if not words:
        raise BoundError("No editor is set.", "Set $EDITOR, for example to vim or to 'code --wait'.")
    editor, *options = words
    program = shutil.which(editor)
    if not program:
        raise BoundError(f"The editor {editor} was not found.", "Set $EDITOR to a program on the PATH.")
    return [program, *options, *_position_arguments(Path(editor).stem, str(file.absolute()), line)]


def _position_arguments(editor: str, path: str, line: int) -> list[str]:
    if editor in _GOTO_FLAG_EDITORS:
        return ["--goto", f"{path}:{line}"]
    if editor in _COLON_EDITORS:
        return [f"{path}:{line}"]
    if editor in _LINE_FLAG_EDITORS:
        return ["--line", str(line), path]
    return [f"+{line}", path]


def copy_with_tool(text: str) -> bool:
    """Copy with the desktop's clipboard tool, and say whether one worked. Some terminals ignore the code to copy."""
    data = text.encode("utf-8", "replace")
    for variable, command in _CLIPBOARD_TOOLS:
        if (variable and not os.environ.get(variable)) or not shutil.which(command[0]):
            continue
        try:
            subprocess.run(
                command, input=data, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=3, check=True
            )
        except (OSError, subprocess.SubprocessError):
            continue
        return True
    return False
