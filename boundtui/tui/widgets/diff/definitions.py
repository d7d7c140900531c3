"""Finding the function or class around a line, in any language, by its looks alone."""

import re
from collections.abc import Sequence

_DEFINITION = re.compile(
    r"""\s*(?:
        (?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|abstract|final|async|unsafe)\s+)*
        (?:(?:def|class|fn|func|fun|function\*?|impl|trait|struct|enum|interface|module|mod|namespace)[\s<(]
          | type\s+\w+\s+(?:struct|interface)
          | (?:const|let|var)\s+\w+\s*=\s*(?:async\s*)?(?:function|\(.*=>))
      | (?:describe|it|test|context|t\.Run)(?:\.\w+)?[( ]["'`]
      | (?!(?:if|else|for|while|switch|catch|return|match|select|do|try|new|go|defer|synchronized)\b)
        \w[\w<>\[\],.*&:?\ ]*\([^;]*\)[^;=()]*\{\s*$
      | \[\[?[\w."-]+\]\]?\s*$
    )""",
    re.VERBOSE,
)
_FURTHEST_DEFINITION = 1500  # lines


def is_definition(line: str) -> bool:
    """Whether a line looks like the start of a function, class, test or section."""
    return len(line) < 240 and _DEFINITION.match(line) is not None


def enclosing(lines: Sequence[str], at: int) -> str:
    """The first line of the function, class or section that holds line `at`, going by indentation."""
    depth = next((_indent(line) for line in lines[at : at + 20] if line.strip()), 0)
    for line in reversed(lines[max(0, at - _FURTHEST_DEFINITION) : at]):
        text = line[:400].strip()
        if not text or text.startswith((")", "#", "//")):
            continue
        indent = _indent(line)
        if (indent < depth or line.startswith("[")) and is_definition(line):
            return text.rstrip("{: ")
        depth = min(depth, indent)
    return ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
