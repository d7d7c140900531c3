"""Noticing that the project's virtual environment is not the one in which commands would run.

It is never activated unasked: git ignores it, so no verdict would see a program that an agent put there.
"""

import os
import re
import shlex
from collections.abc import Collection
from pathlib import Path

_FINDS_ITS_OWN = re.compile(r"\b(?:uv|poetry|pdm|pipenv|hatch|rye|tox|nox)\b|/bin/")
_NOT_PYTHON = re.compile(r"(?:npm|npx|pnpm|yarn|bun|node|cargo|go|mvn|gradle|bundle|grep|test|true)\b[^;&|]*")


def activation_advice(root: Path, commands: Collection[str]) -> str:
    """What to do, if the commands may need a virtual environment at the root that is not active. Otherwise empty."""
    environments = [config.parent for config in sorted(root.glob("*/pyvenv.cfg"))]
    on_path = {os.path.realpath(folder) for folder in os.get_exec_path()}
    if not environments or any(os.path.realpath(folder / "bin") in on_path for folder in environments):
        return ""
    if all(_FINDS_ITS_OWN.search(command) or _NOT_PYTHON.fullmatch(command) for command in commands):
        return ""
    name = environments[0].name
    return f"The project's virtualenv {name} is not active: activate it with `. {shlex.quote(name)}/bin/activate`."
