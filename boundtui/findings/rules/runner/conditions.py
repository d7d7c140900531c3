"""Compare the conditions under which a job, a step or a line of shell runs."""

import re

from boundtui.findings import catalog
from boundtui.findings.model import Severity
from boundtui.findings.rules.runner.effects import Effect
from boundtui.languages.tree import brief

_Alternatives = list[frozenset[str]]  # a condition holds if all the terms of any one alternative do

# These leave a run out only where there is nothing to check: no relevant file changed, a draft, a fork's own copy,
# a repeat of another run, or an earlier step that failed.
_ROUTINE = (
    r"(?i)(?:changes?|changed[\w-]{0,40}|filter|paths?)\.outputs|\.outputs\.[\w-]{0,40}(?:change|skip)|\.draft"
    r"|github\.repository(?:_owner)?[=!]=|repo\.full_name|changesinclude"
    r"|\.(?:result|outcome|conclusion)==(?:success|skipped)|^-[defx]|command-v"
)
# It is routine to leave these runs out, but not to keep only them.
_RARE_RUN = r"\.fork\b|skip.?ci|ci.?skip|\[bot\]|_tag\b|\btag(?:is|!?=)|refs/tags"
_NEGATION = r"^(?:!|not|-z)|![=~]|==(?:false|null)?$|is(?:blank|notpresent)"
_ALWAYS = ("", "true", "always()", "success()", "succeeded()", "!cancelled()", "always", "on_success")
_NEVER = ("false", "0", "never", "manual", "!true")
_TOKEN = r"""'[^']*'|"[^"]*"|&&|\|\||."""
_BRACKETS = r"\$\{\{|\}\}|(?<!\S)\[\[? | \]\]?(?!\S)"
_LONGEST = 1000
_MOST_ALTERNATIVES = 32
_DEEPEST = 8


def both(outer: str, inner: str) -> str:
    """The condition of something that stands inside something else."""
    if not outer or not inner:
        return outer or inner
    return " && ".join(f"({part})" if "||" in part else part for part in (outer, inner))


def never_holds(condition: str) -> bool:
    return all(not terms.isdisjoint(_NEVER) for terms in _alternatives(condition))


def holds_less_often(old: str, new: str) -> bool:
    """Whether the new condition holds only where the old one did, and not everywhere that it did."""
    if old == new:
        return False
    was = _alternatives(old)
    now = _alternatives(new)
    return _implies(now, was) and not _implies(was, now)


def condition_effect(old: str, new: str, may_run_elsewhere: bool) -> Effect:
    """What it means that something now runs only under the new condition."""
    severity: Severity = "low" if may_run_elsewhere or _is_routine(old, new) else "medium"
    return Effect(catalog.RUNNER_RELAXED, severity, f"now runs only if `{brief(new, 60)}`")


def _is_routine(old: str, new: str) -> bool:
    """Whether one way to run still stands that only routine terms were added to."""
    old_terms = frozenset[str]().union(*_alternatives(old))
    gained = [terms - old_terms for terms in _alternatives(new)]
    return any(terms and all(map(_is_routine_term, terms)) for terms in gained)


def _is_routine_term(term: str) -> bool:
    if re.search(_RARE_RUN, term):
        return bool(re.search(_NEGATION, term))
    return bool(re.search(_ROUTINE, term))


def _implies(first: _Alternatives, second: _Alternatives) -> bool:
    return all(any(all(_follows(term, known) for term in terms) for terms in second) for known in first)


def _follows(term: str, known: frozenset[str]) -> bool:
    """`os != mac` follows from itself, and from `os == linux`."""
    name, differs, value = term.partition("!=")
    if term in known or not differs:
        return term in known
    return any(other.startswith(f"{name}==") and other != f"{name}=={value}" for other in known)


def _alternatives(condition: str) -> _Alternatives:
    text = re.sub(_BRACKETS, " ", " ".join(condition[:_LONGEST].split()))
    text = re.sub(r" (?:AND|-a) ", " && ", text)
    text = re.sub(r" (?:OR|-o) ", " || ", text)
    return _parse(text.replace(" = ", " == "), _DEEPEST)


def _parse(text: str, depth: int) -> _Alternatives:
    text = text.strip()
    operator, operands = _operands(text) if depth else ("", [])
    parsed = [_parse(operand, depth - 1) for operand in operands]
    if operator == "||":
        return [terms for each in parsed for terms in each][:_MOST_ALTERNATIVES]
    if operator == "&&":
        combined: _Alternatives = [frozenset()]
        for each in parsed:
            combined = [left | right for left in combined for right in each][:_MOST_ALTERNATIVES]
        return combined
    term = re.sub(r"""[\s"'{}]""", "", text).lower()
    return [frozenset() if term in _ALWAYS else frozenset([term])]


def _operands(text: str) -> tuple[str, list[str]]:
    """The outermost operator and what it joins. Azure Pipelines writes `and(a, b)` and `or(a, b)`."""
    for operator in ("||", "&&"):
        parts = _split(text, operator)
        if len(parts) > 1:
            return operator, parts
    if group := re.fullmatch(r"(and|or|)\((.*)\)", text):
        return "||" if group[1] == "or" else "&&", _split(group[2], ",")
    return "", []


def _split(text: str, separator: str) -> list[str]:
    """Split where the separator stands outside quotes and parentheses."""
    parts = [""]
    depth = 0
    for token in re.findall(_TOKEN, text):
        depth += (token == "(") - (token == ")")
        if token == separator and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return parts
