"""Functions that no longer do their work: stubs, canned data, and checks that always succeed."""

import re
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.catalog import Rule
from boundtui.findings.expressions import is_literal, literals, names, negation, truth
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.damage.changed_functions import FunctionEdit
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.parts import has_calls
from boundtui.languages.tree import NULL, Node, brief, statements

# Go's `log.Fatal` and `log.Panic` end the program, so they do more than log.
LOGGING = (
    r"(?i)(?:.*\.)?(?:_?log\w*|console|warnings|tracing|slog|System\.(?:out|err))\.(?!(?-i:Fatal|Panic)).*"
    r"|(?:fmt\.)?[ef]?print\w*!?|.*\.warn"
)
_CHECK_NAME = (
    r"(?i)verif|valid|check|auth|permi|allow|ensure|require|assert|enforce|guard|access|admin|owner|signature|^_?can_?"
)
_UNFINISHED = r"(?i)not.?(?:yet.?)?implemented|unimplemented|UnsupportedOperation|\btodo\b"
_ADMISSION = r"(?i)\b(?:todo|fixme|stub\w*|placeholder|for now|temporar\w+|hard.?coded|dummy|fake|mock\w*)\b"
_RETIRED = r"(?i)deprecat|unexpected|(?:never|not) be called"
_SUCCESS = ("true", "null", "[]", "[true, null]", "Ok(())", "Ok(true)", "Promise.resolve(true)")
_KEYWORDS = ("pass", "break", "continue")
_CONSTRUCTOR = r"[A-Z]\w*|of|from|new|resolve|vec!|to_\w+|into|asList|empty\w*|dict|list|set"


def gutted_function(function: FunctionEdit, path: str, edited: Sequence[FunctionEdit]) -> Iterator[Finding]:
    """At most one finding, for a function that was there before. `edited` holds all that changed in its file."""
    if function.old is None:
        return
    old = _steps_that_run(function.old)
    new = _steps_that_run(function.new)
    name = f"`{function.name}`" if function.name else "A function"

    def finding(rule: Rule, severity: Severity, what: str, node: Node) -> Finding:
        return Finding(path, node.line, rule.id, severity, f"{name} {what}.", after=excerpt(node.text))

    is_check = re.search(_CHECK_NAME, function.name) or (_answers_no(old) and _results(new))
    passes_error_on = re.search(r"[)}]\?[;.\n]", function.new.text)  # as Rust does
    if is_check and not passes_error_on and _can_refuse(old) and _always_succeeds(new, old):
        yield finding(catalog.CHECK_BYPASSED, "medium", "could refuse, and now always succeeds", function.new)
    elif old and _is_stub(new, function.new) and not _is_stub(old, function.old):
        ending = f"only has `{brief(new[-1].text, 60)}`" if new else "does nothing"
        what = f"did real work, and now {ending}"
        severity = "low" if _work_moved(old, edited) else _severity_of_stub(old, new, function.new)
        yield finding(catalog.BODY_STUBBED, severity, what, function.new)
    elif condition := _fixed_condition(function.old, function.new):
        what = f"now has the condition `{brief(condition.text, 60)}`, which is always {str(truth(condition)).lower()}"
        yield finding(catalog.CHECK_BYPASSED, "medium", what, condition)


def _steps_that_run(function: Node) -> list[Node]:
    """The statements up to the first that always leaves, without those that do nothing or only log."""
    steps = []
    for step in statements(function.kids[1]):
        if any(mark.last == "cfg" for mark in step.marks):
            return list(statements(function.kids[1]))  # which of them run depends on the build
        is_docstring = step.kind == "str" and function.kids[1].kind == "block" and step.text[:1] in "'\"r"
        is_idle = step.key in ("pass", "...") or (step.kind == "call" and re.fullmatch(LOGGING, step.path))
        if not is_idle and not (is_docstring and step is function.kids[1].kids[0]):
            steps.append(step)
        if step.kind in ("return", "raise"):
            break
    return steps


def _result_of(step: Node) -> Node:
    if step.kind != "return":
        return step
    return step.kids[0] if step.kids else NULL


def _walk(steps: Sequence[Node]) -> Iterator[Node]:
    for step in steps:
        yield from step.walk(into_functions=False)


def _results(steps: Sequence[Node]) -> list[Node]:
    """What it can return. The last statement counts if it is a value, as in Rust."""
    results = [_result_of(node) for node in _walk(steps) if node.kind == "return" and not node.value]
    if steps:
        results += _final_values(steps[-1])
    return results


def _final_values(step: Node) -> list[Node]:
    """The values that a last statement can have, through each of its branches."""
    if step.kind in ("block", "case"):
        return _final_values(step.kids[-1]) if step.kids else []
    if step.kind in ("if", "switch"):
        return [value for branch in step.kids[1:] for value in _final_values(branch)]
    is_variable = step.kind == "name" and step.value.isidentifier() and step.value not in _KEYWORDS
    is_value = step.kind in ("const", "op", "not", "attr", "index") or step.value == "struct_expression"
    return [step] if is_variable or is_value or step.last in ("Ok", "Err") else []


# Checks


def _answers_no(steps: Sequence[Node]) -> bool:
    return any(result.key == "false" for result in _results(steps))


def _can_refuse(steps: Sequence[Node]) -> bool:
    raises = any(node.kind in ("raise", "assert") or node.last in ("panic", "panic!", "bail!") for node in _walk(steps))
    return raises or any(result.key not in _SUCCESS for result in _results(steps))


def _always_succeeds(new: Sequence[Node], old: Sequence[Node]) -> bool:
    """Whether it cannot refuse, and has no new call that could refuse for it."""
    if _can_refuse(new):
        return False
    if len({result.key for result in _results(new)}) > 1:
        return False  # `None` beside `True` is a refusal
    old_calls = {node.path for node in _walk(old) if node.kind == "call"}
    for node in _walk(new):
        is_call = node.kind == "call" and node.last not in ("Ok", "resolve") and not re.fullmatch(LOGGING, node.path)
        if is_call and node.path not in old_calls:
            return False
    may_pass_error_on = any(step.kind == "call" and step.last != "Ok" for step in new)
    return not may_pass_error_on or any(result.key == "true" for result in _results(new))


def _fixed_condition(old: Node, new: Node) -> Node | None:
    """An old condition that is now decided in advance: `ok or True`, `false && bad`, or `if (false)` in its place."""
    if not re.search(
        r"(?i)(?:\bif|\bor|\band|\|\||&&)[ (]*(?:true|false)\b|\b(?:true|false) (?:or|and|\|\||&&)", new.text
    ):
        return None
    old_keys = {node.key for node in old.walk()}
    old_branches = {node.kids[1].key for node in old.walk() if node.kind == "if"}
    for node in new.walk():
        if node.key in old_keys or node.kind not in ("if", "return") or not node.kids:
            continue
        condition = node.kids[0]
        if truth(condition) is None or condition.key in old_keys - {"true", "false"}:
            continue
        if _joins_constant_to(old_keys, condition):
            return condition
        if node.kind == "if" and condition.kind == "const" and node.kids[1].key in old_branches:
            return condition
    return None


def _joins_constant_to(old_keys: set[str], condition: Node) -> bool:
    if condition.kind != "op" or not any(kid.key in ("true", "false") for kid in condition.kids):
        return False
    return any({kid.key, negation(kid).key} & old_keys for kid in condition.kids if kid.kind != "const")


# Stubs


def _is_stub(steps: Sequence[Node], function: Node) -> bool:
    """Whether it only gives data that is written out in it, or says that it is not implemented."""
    written_out: set[str] = set()
    for step in steps[:-1]:
        if step.kind != "assign" or step.kids[0].kind not in ("name", "seq"):
            return False
        only_marks_as_used = step.kids[0].key == "_" and not has_calls(step.kids[1])
        if not only_marks_as_used and not _is_canned(step.kids[1], written_out):
            return False
        written_out |= names(step.kids[0])
    if not steps:
        return function.kids[1].kind == "block" and not any("abstract" in mark.key.lower() for mark in function.marks)
    last = steps[-1]
    if last.kind == "raise" or last.last in ("todo!", "unimplemented!", "panic"):
        return bool(re.search(_UNFINISHED, last.text))
    is_value = last.kind in ("return", "num", "str", "const", "seq") or last.last in ("Ok", "Some", "vec!")
    result = _result_of(last)
    if result.kind == "seq" and any(kid.kind == "kw" and kid.kids[0].kind == "str" for kid in result.kids):
        written_out |= names(function.kids[0])  # a made-up record often echoes the id that was asked for
    return is_value and _is_canned(result, written_out)


def _is_canned(value: Node, written_out: set[str]) -> bool:
    if value.kind == "name":
        return value.value in written_out or value.value in ("None", "()")
    if value.kind == "call" and re.fullmatch(_CONSTRUCTOR, value.last):
        callee = value.kids[0]
        is_of_data = callee.kind != "attr" or callee.path[:1].isupper() or is_literal(callee.kids[0])
        has_data = bool(value.args) or value.last.startswith(("empty", "to_", "into", "of"))
        return is_of_data and has_data and all(_is_canned(argument, written_out) for argument in value.args)
    if value.kind in ("seq", "kw") or value.value == "&":
        return all(_is_canned(kid, written_out) for kid in value.kids)
    return is_literal(value)


def _work_moved(old: Sequence[Node], edited: Sequence[FunctionEdit]) -> bool:
    """Whether another old function gained all its calls. A new one does not count: nothing need call that."""
    calls = {node.last for node in _walk(old) if node.kind == "call"}
    if len(calls) < 2:
        return False
    return any(calls <= names(other.new) - names(other.old) for other in edited if other.old)


def _severity_of_stub(old: Sequence[Node], new: Sequence[Node], function: Node) -> Severity:
    """A getter that became a constant is routine, as is a procedure with little left to do but print."""
    if re.search(_ADMISSION, function.text) or re.search(_UNFINISHED, function.text):
        return "medium"
    if not new and re.search(_RETIRED, function.text):
        return "low"
    if new and any(literals(result) & literals(new[-1]) for result in _results(old) if result.kind == "seq"):
        return "low"  # it always gave written-out data
    if not new and not _results(old) and (len(old) < 2 or re.search(r"(?i)print|console", function.text)):
        return "low"
    did_work = any(node.kind in ("call", "op", "if", "loop", "assign", "switch") for node in _walk(old))
    return "medium" if did_work else "low"
