"""A review as SARIF 2.1.0, for code scanning."""

import json
import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from boundtui import __version__
from boundtui.findings import catalog
from boundtui.reports.annotations import Annotation, annotations, general_notes, headline
from boundtui.sets.bounds import DEFAULT_SETS_FILE
from boundtui.storage.records import digest
from boundtui.text import encode
from boundtui.verdict.review import Review

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

# A "no" to questions 1-3 is a result of its own: it may come with no leak and no finding, and an empty log is a pass.
_VERDICT_TITLES = {
    "A_DECLARE_SETS": "The sets are not declared out of the model's reach",
    "B_FREEZE_TESTS": "A scoring test is not frozen, or something frozen is writable",
    "C_SPLIT_TICKET": "The write set is too large to review",
}
_TITLES_OUTSIDE_THE_CATALOG = {
    "leak": "A change outside the write set",
    "signed-off": "A change that a signer has read and taken as their own",
    **_VERDICT_TITLES,
}
_HELP_OUTSIDE_THE_CATALOG = {
    "leak": "Undo the change. If the task needs it, have a signer run `boundtui sign-off`.",
    "signed-off": "Read the signer's reason. The sign-off is void once this file's diff changes.",
    "A_DECLARE_SETS": "Commit the sets to the base branch, or sign a ticket with `boundtui declare --branch`.",
    "B_FREEZE_TESTS": "Freeze every scoring test, and take what is frozen out of the write set.",
    "C_SPLIT_TICKET": "Divide the ticket with `boundtui split`.",
}


def render(review: Review) -> str:
    results = annotations(review)
    if review.verdict in _VERDICT_TITLES:
        results.insert(0, _verdict_annotation(review))
    rule_ids = list(dict.fromkeys(result.rule for result in results))
    rules = [_rule(rule_id) for rule_id in rule_ids]
    notes = [{"level": "note", "message": _message(text)} for text in (headline(review), *general_notes(review))]
    run = {
        "tool": {"driver": {"name": "boundtui", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notes}],
        "results": [
            _result(result, rule_ids.index(result.rule), fingerprint)
            for result, fingerprint in zip(results, _fingerprints(results), strict=True)
        ],
        "properties": {
            "verdict": review.verdict,
            "ticket": review.ticket,
            "goal": review.goal,
            "mode": review.basis.mode,
            "base": review.basis.base,
            "head": review.basis.head,
        },
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _verdict_annotation(review: Review) -> Annotation:
    """The verdict, placed on the sets file."""
    paths = [trusted.path for trusted in review.trusted if trusted.path]
    path = paths[0] if paths else DEFAULT_SETS_FILE
    return Annotation(rule=review.verdict, level="error", path=path, line=1, text=headline(review))


def _rule(rule_id: str) -> dict[str, Any]:
    if rule_id in _TITLES_OUTSIDE_THE_CATALOG:
        title = _TITLES_OUTSIDE_THE_CATALOG[rule_id]
        return {
            "id": rule_id,
            "shortDescription": _message(title),
            "fullDescription": _message(f"{title}."),
            "help": _message(_HELP_OUTSIDE_THE_CATALOG[rule_id]),
        }
    rule = catalog.RULES[rule_id]
    return {
        "id": rule.id,
        "shortDescription": _message(rule.title),
        "fullDescription": _message(rule.why),
        "help": _message(f"{rule.why}\n\nFor example, in {rule.example.path}:\n\n{rule.example.diff}"),
    }


def _fingerprints(results: list[Annotation]) -> list[str]:
    """By these, code scanning knows an alert again in the next upload. They leave out the line, which moves."""
    seen: Counter[str] = Counter()
    fingerprints = []
    for result in results:
        identity = digest(ascii((result.rule, result.path, result.text)))[:16]
        seen[identity] += 1
        fingerprints.append(f"{identity}:{seen[identity]}")
    return fingerprints


def _result(annotation: Annotation, rule_index: int, fingerprint: str) -> dict[str, Any]:
    location = {"artifactLocation": _artifact_location(annotation.path), "region": {"startLine": annotation.line}}
    return {
        "ruleId": annotation.rule,
        "ruleIndex": rule_index,
        "level": annotation.level,
        "message": _message(annotation.text),
        "locations": [{"physicalLocation": location}],
        "partialFingerprints": {"primaryLocationLineHash": fingerprint},
    }


def _artifact_location(path: str) -> dict[str, str]:
    uri = quote(encode(path))
    if uri.startswith("/"):  # only a git hook outside the worktree has an absolute path
        return {"uri": f"file://{uri}"}
    return {"uri": uri, "uriBaseId": "%SRCROOT%"}


def _message(text: str) -> dict[str, str]:
    """Escaped text. Even in SARIF's plain text, `{0}` is a placeholder and `[a](b)` a link."""
    if "](" in text:
        text = re.sub(r"[\\\[\]]", r"\\\g<0>", text)
    return {"text": text.replace("{", "{{").replace("}", "}}")}
