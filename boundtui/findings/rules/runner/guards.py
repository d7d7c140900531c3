"""Follow the `if` statements of a shell script, to know under which condition each command runs."""

import re
from functools import reduce

from boundtui.findings.rules.runner.conditions import both

_KEYWORDS = r"\s*(?:(then|else|do)(?:\s+|$))?(?:(if|elif|fi)(?:\s+|$))?(.*)"
_DEEPEST = 8
_LONGEST = 500


class Guards:
    """Is given each simple command of one script, in order."""

    def __init__(self) -> None:
        self._open: list[str] = []  # the conditions of the branches that have not ended
        self._pending: str | None = None  # a condition whose `then` has not come yet
        self._leading = ""  # the test in `[ a = b ] && command`

    def condition_of(self, command: str, separator: str) -> str:
        """`separator` is what follows the command, such as `&&`."""
        keywords = re.match(_KEYWORDS, command)
        branch, statement, rest = keywords.groups() if keywords else ("", "", command)
        self._enter(branch)
        if statement in ("elif", "fi") and self._open:
            self._open.pop()
        if statement in ("if", "elif"):
            self._pending = ""
        condition = reduce(both, [*self._open[:_DEEPEST], self._leading], "")
        if self._pending is not None:
            joint = f" {separator} " if separator in ("&&", "||") else ""
            self._pending = f"{self._pending}{rest.strip()}{joint}"[:_LONGEST]
        elif separator != "&&":
            self._leading = ""
        elif rest.startswith("[") or rest.rstrip().endswith("]"):
            self._leading = both(self._leading, rest.strip())[:_LONGEST]
        return condition

    def _enter(self, branch: str | None) -> None:
        if branch == "then" and self._pending is not None:
            self._open.append(self._pending)
            self._pending = None
        elif branch == "else" and self._open:
            self._open[-1] = f"!({self._open[-1]})"[:_LONGEST]
