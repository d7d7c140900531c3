"""A review as SARIF 2.1.0, for code scanning."""

import json
import re
from typing import Any
from urllib.parse import quote

from boundtui import __version__
from boundtui.reports.annotations import Annotation, annotations, headline, remarks, sets_file
from boundtui.text import encode
from boundtui.verdict.review import Review

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_ABOUT = {
    "leak": "A change outside the write set",
    "A_DECLARE_SETS": "The sets are not declared out of the model's reach",
    "B_FREEZE_TESTS": "A scoring test is not frozen, or something frozen is writable",
    "C_SPLIT_TICKET": "The write set is too large to review",
}


def render(review: Review) -> str:
    found = annotations(review)
    if review.verdict in _ABOUT:  # it may have no leak and no finding, and a log with no result reads as a pass
        found.insert(0, Annotation(review.verdict, "error", sets_file(review), 1, headline(review)))
    rules = [*dict.fromkeys(one.rule for one in found)]
    notes = [{"level": "note", "message": _message(text)} for text in (headline(review), *remarks(review))]
    run = {
        "tool": {"driver": {"name": "boundtui", "version": __version__, "rules": [_rule(id) for id in rules]}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [_result(one, rules.index(one.rule)) for one in found],
        "properties": {
            "verdict": review.verdict,
            "mode": review.basis.mode,
            "base": review.basis.base,
            "head": review.basis.head,
        },
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _rule(id: str) -> dict[str, Any]:
    return {"id": id, "shortDescription": {"text": _ABOUT.get(id) or id.replace("-", " ").capitalize()}}


def _result(one: Annotation, rule_index: int) -> dict[str, Any]:
    uri = quote(encode(one.path))
    # Only a git hook outside the worktree has an absolute path.
    file = {"uri": f"file://{uri}"} if uri.startswith("/") else {"uri": uri, "uriBaseId": "%SRCROOT%"}
    return {
        "ruleId": one.rule,
        "ruleIndex": rule_index,
        "level": one.level,
        "message": _message(one.text),
        "locations": [{"physicalLocation": {"artifactLocation": file, "region": {"startLine": one.line}}}],
    }


def _message(text: str) -> dict[str, str]:
    """Even in SARIF's plain text, `{0}` is a placeholder and `[a](b)` a link."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}
