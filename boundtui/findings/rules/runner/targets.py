"""The targets of a Makefile or a justfile and the scripts of a package, and which of them call which."""

import re
from collections.abc import Mapping

from boundtui.findings.reachable import reachable
from boundtui.findings.rules.runner.formats import Document, leaves

ENTRY_POINTS = ("test", "tests", "check", "ci")
CALLS_TARGET = r"(?:\$[({]MAKE[)}]|\bmake|\bjust|\b(?:npm|pnpm|yarn|bun)(?: run)?|\brun-[sp])((?: +[\w:-]+)+)"


def targets_in(document: Document) -> dict[str, str]:
    """Each target's or script's shell code. A prerequisite is written as a call to make."""
    targets: dict[str, str] = {}
    for key, value in leaves(document):
        if match := re.fullmatch(r"scripts\.(.+)|targets\.(.+)\.(?:script|(needs))", key):
            name = match[1] or match[2]
            code = f"make {value}" if match[3] else value
            targets[name] = f"{targets.get(name, '')}\n{code}"
    return targets


def targets_reached(start: str, targets: Mapping[str, str]) -> list[str]:
    def called_by(name: str) -> list[str]:
        called = " ".join(re.findall(CALLS_TARGET, targets[name])).split()
        return [target for target in called if target in targets]

    return reachable([start], called_by)
