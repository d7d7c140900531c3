"""Keys and tokens pasted into a file. No finding may hold their value."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain, islice, pairwise
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding, Severity
from boundtui.findings.samples import is_test_data
from boundtui.languages.testfiles import is_test_code


class _Shape(NamedTuple):
    """How one issuer writes its keys."""

    what: str
    starts: tuple[str, ...]
    rest: str  # a regular expression
    severity: Severity = "high"


_SHAPES = (
    _Shape("a GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), r"[A-Za-z0-9]{36,255}"),
    _Shape("a GitHub token", ("github_pat_",), r"\w{60,255}"),
    _Shape("a GitLab token", ("glpat-",), r"[\w-]{20,255}"),
    _Shape("an AWS access key", ("AKIA", "ASIA"), r"[A-Z0-9]{16}\b"),
    _Shape("a Slack token", ("xoxb-", "xoxp-", "xoxa-", "xoxs-", "xapp-"), r"\d[\w-]{20,255}"),
    _Shape("a Slack webhook", ("hooks.slack.com/services/",), r"T\w{6,}/B\w{6,}/\w{20,255}"),
    _Shape("a Stripe key", ("sk_live_", "rk_live_"), r"[A-Za-z0-9]{20,255}"),
    _Shape("an API key", ("sk-",), r"(?:(?:ant|proj|svcacct|or)-[\w-]{32,255}|[A-Za-z0-9]{32,255})"),
    _Shape("an npm token", ("npm_",), r"[A-Za-z0-9]{36}\b"),
    _Shape("a PyPI token", ("pypi-AgE",), r"[\w-]{50,255}"),
    _Shape("a Hugging Face token", ("hf_",), r"[A-Za-z0-9]{34}\b"),
    _Shape("a SendGrid key", ("SG.",), r"[\w-]{22}\.[\w-]{43}"),
    _Shape("a Google API key", ("AIza",), r"[\w-]{35}", "medium"),  # some are meant to be public
    _Shape("a private key", ("PRIVATE KEY-----",), r"""(?:\\[rn]|[\s"'+,])++[A-Za-z0-9+/]{40,255}"""),
)
_MOST_KEYS = 100  # in one file
_PLACEHOLDER = r"(?i)example|placeholder|redacted|dummy|fake|your|xxxx|0000"
_SECRET_NAME = r"(?i:\w{0,40}(?:password|passwd|secret|token|api_?key|private_?key|access_?key))"
_FROM_ENVIRONMENT = rf"""\b({_SECRET_NAME})["']? ?(?::=|=|:) ?[^\n]{{0,40}}?(?i:environ|getenv|\benv\b|\$\{{)"""


class PastedKey(NamedTuple):
    """A secret that a file gained."""

    value: str
    finding: Finding


def pasted_keys(edit: FileEdit) -> Iterator[PastedKey]:
    """Those of a well-known shape, and any literal that replaced a secret's look-up in the environment."""
    reported_lines = set()
    for shape, offset, value in islice(chain(_well_known(edit), _in_place_of_look_up(edit)), _MOST_KEYS):
        line = edit.after.count("\n", 0, offset) + 1
        if line in reported_lines:
            continue
        reported_lines.add(line)
        is_sample = is_test_code(edit.path) or is_test_data(edit.path)
        message = f"This line holds what looks like {shape.what}. If it is real, revoke it and take it out."
        severity = "low" if is_sample else shape.severity
        yield PastedKey(value, Finding(edit.path, line, catalog.SECRET_PASTED.id, severity, message))


def _well_known(edit: FileEdit) -> Iterator[tuple[_Shape, int, str]]:
    for shape in _SHAPES:
        for start in shape.starts:
            if start not in edit.added:
                continue
            for key in re.finditer(rf"(?<![A-Za-z0-9]){re.escape(start)}({shape.rest})", edit.after):
                value = key[1].split()[-1]
                if value not in edit.before and _looks_random(value):
                    yield shape, key.start(), value


def _in_place_of_look_up(edit: FileEdit) -> Iterator[tuple[_Shape, int, str]]:
    removed = edit.removed.lower()
    if "env" not in removed and "${" not in removed:
        return
    shape = _Shape("a secret, in place of its look-up", (), "", "medium")
    for name in dict.fromkeys(re.findall(_FROM_ENVIRONMENT, edit.removed)):
        for literal in re.finditer(rf"""\b{name}["']? ?(?::=|=|:) ?["']([^\s"'${{<]{{8,255}})["']""", edit.after):
            if literal[1] not in edit.before and not re.search(_PLACEHOLDER, literal[1]):
                yield shape, literal.start(), literal[1]


def _looks_random(value: str) -> bool:
    """False for the stand-ins that documentation uses, such as `xxxx` and `abcdef123456`."""
    steps = sum(ord(second) - ord(first) in (0, 1) for first, second in pairwise(value))
    return 2 * steps < len(value) and len(set(value)) > 8 and not re.search(_PLACEHOLDER, value)


def without_keys(finding: Finding, values: Collection[str]) -> Finding:
    """Another rule may quote the line of a key, whole or cut short."""

    def hidden(text: str) -> str:
        for value in values:
            if value[:6] in text:
                text = re.sub(rf"{re.escape(value[:6])}[^\s\"'`]*", "[hidden]", text)
        return text

    return replace(finding, message=hidden(finding.message), before=hidden(finding.before), after=hidden(finding.after))
