"""The command by which a hook starts this very boundtui, whatever PATH and the checkout hold."""

import subprocess
import sys
from pathlib import Path

from boundtui.errors import BoundError

# -P keeps the working directory off the module path, and -E does so for PYTHONPATH. -I would also lose `pip --user`.
FLAGS = ("-E", "-P", "-m", "boundtui")


def interpreter() -> str:
    """The path of this Python, checked to work from a hook. Links stay: to follow them would leave a virtualenv."""
    python = Path(sys.executable).absolute().as_posix()
    trial = subprocess.run([python, *FLAGS, "--version"], stdin=subprocess.DEVNULL, capture_output=True)
    if trial.returncode != 0:
        raise BoundError(
            f"A hook could not start boundtui: {python} finds it only through PYTHONPATH or the working directory.",
            "Install boundtui with pipx, uv or pip, then run this again.",
        )
    return python


def interpreter_warnings(python: str, root: Path) -> list[str]:
    if not Path(python).is_relative_to(root):
        return []
    return [
        f"boundtui runs from {python}, inside the repository, where an agent's shell can alter it. "
        "It is safer installed elsewhere, as with pipx."
    ]
