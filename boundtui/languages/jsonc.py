"""JSON with comments and trailing commas, as in `tsconfig.json` and `.mocharc.jsonc`."""

import json
import re
from typing import Any

# An unclosed string or comment runs to its end, so that no text is scanned twice.
_STRING = r'("(?:[^"\\]|\\.)*"?)'
_COMMENT = re.compile(_STRING + r"|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])", re.DOTALL)


def parse_jsonc(text: str) -> Any:
    """Raises as `json.loads` does.

    A JSON5 library would not do: the fast one rejects some plain JSON, such as `"\\ud800"`, which could hide a finding.
    """
    without_comments = _COMMENT.sub(r"\1 ", text)
    return json.loads(_TRAILING_COMMA.sub(r"\1", without_comments))
