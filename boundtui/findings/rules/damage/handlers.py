"""New handlers that catch every error, and hide it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.expressions import is_literal, names
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.damage.changed_functions import FunctionEdit
from boundtui.findings.rules.damage.functions import LOGGING
from boundtui.findings.rules.wording import excerpt, with_more
from boundtui.findings.samples import is_example
from boundtui.languages.registry import language_of
from boundtui.languages.syntax import without_whitespace
from boundtui.languages.tree import EMPTY, Node, brief, statements

_ANY_ERROR = r"\b(?:(?:Base|Runtime)?Exception|Throwable)\b"
_CLEAN_UP = r"(?i)close|clean|unlink|remove|^rm|kill|terminate|cancel|dispose|shutdown|stop|release|abort|destroy"
_REPORTS = r"(?i)log|warn|print|report|capture|debug|trace|notify|error"


class _Handler(NamedTuple):
    """Code that catches every error of the code that it guards."""

    node: Node
    guarded: Sequence[Node]
    steps: Sequence[Node]

    @property
    def is_silent(self) -> bool:
        """Whether it does nothing but carry on, perhaps with a default."""
        return all(map(_only_carries_on, self.steps))

    @property
    def is_logged(self) -> bool:
        rest = [step for step in self.steps if not _only_carries_on(step)]
        return bool(rest) and all(re.fullmatch(LOGGING, step.path) or re.search(_REPORTS, step.last) for step in rest)


def new_catch_alls(functions: Sequence[FunctionEdit], edit: FileEdit) -> Iterator[Finding]:
    """One finding for a file. It is medium where a failure of old code used to show, and now leaves no trace."""
    found: list[tuple[Severity, _Handler]] = []
    for function in functions:
        was = list(_handlers_in(function.old)) if function.old else []
        now = list(_handlers_in(function.new))
        gained_silent = _count_silent(now) > _count_silent(was)
        known = Counter(_guarded_key(handler) for handler in was if handler.is_silent)
        for handler in now:
            if handler.is_silent and gained_silent and _guarded_key(handler) not in known:
                found.append((_severity(handler, function, was, edit), handler))
            elif handler.is_logged and len(now) > len(was) and handler.node.text not in edit.before:
                found.append(("low", handler))
    if not found:
        return
    severity, handler = next((each for each in found if each[0] == "medium"), found[0])
    others = sum(other == severity for other, _ in found) - 1
    what = "hides it" if handler.is_silent else "only logs it"
    code = handler.node.text
    message = f"`{brief(code)}`{with_more(others)} catches every error, and {what}."
    yield Finding(edit.path, handler.node.line, catalog.ERROR_HIDDEN.id, severity, message, after=excerpt(code))


def _count_silent(handlers: Sequence[_Handler]) -> int:
    return sum(handler.is_silent for handler in handlers)


def _guarded_key(handler: _Handler) -> str:
    return " ".join(step.key for step in handler.guarded)


def _severity(handler: _Handler, function: FunctionEdit, old: Sequence[_Handler], edit: FileEdit) -> Severity:
    calls = [node for step in handler.guarded for node in step.walk() if node.kind == "call"]
    if is_example(edit.path) or (calls and re.search(_CLEAN_UP, calls[0].last)):
        return "low"
    if function.old and _used_to_show(handler, function.old, old):
        return "medium"
    # In new code it is a choice where the language has narrower ways, unless a comment explains it or it only moved.
    language = language_of(edit.path)
    has_narrower_way = language is not None and language.catches_by_type
    is_explained = re.search(r"#|//|/\*", handler.node.text)
    has_moved = all(without_whitespace(step.text) in without_whitespace(edit.before) for step in handler.guarded)
    return "medium" if has_narrower_way and not is_explained and not has_moved else "low"


def _used_to_show(handler: _Handler, old_function: Node, old_handlers: Sequence[_Handler]) -> bool:
    """Whether most of the calls that it guards were there before, outside any silent handler."""
    exposed = Counter(_work_in([old_function.kids[1]]))
    for old in old_handlers:
        if old.is_silent:
            exposed -= Counter(_work_in(old.guarded))
    work = _work_in(handler.guarded)
    return bool(work) and 2 * sum(key in exposed for key in work) > len(work)


def _work_in(steps: Sequence[Node]) -> list[str]:
    return [node.key for step in steps for node in step.walk() if node.kind in ("call", "index", "op")]


def _only_carries_on(step: Node) -> bool:
    if step.kind in ("return", "assign"):
        value = step.kids[-1] if step.kids else EMPTY
        return value is EMPTY or _is_default(value)
    return step.key in ("pass", "...") or is_literal(step)


def _is_default(value: Node) -> bool:
    """A literal or a plain name, but nothing that tells the caller of the failure."""
    if re.search(r"(?i)err|fail|exc|\be\b", value.key):
        return False
    is_empty_collection = value.kind == "call" and not value.args and re.match("empty|of|dict|list|set", value.last)
    return is_literal(value) or value.kind == "name" or bool(is_empty_collection)


# Each language's ways to catch everything


def _handlers_in(function: Node) -> Iterator[_Handler]:
    for node in function.walk():
        if node.kind == "try":
            yield from _catch_alls(node)
        elif node.kind == "with" and re.search(rf"suppress\(.*{_ANY_ERROR}", node.kids[0].key):
            yield _Handler(node, statements(node.kids[1]), ())
        elif node.kind == "call" and node.last == "catch" and node.args and node.args[0].kind == "func":
            yield _Handler(node, node.kids[0].kids, statements(node.args[0].kids[1]))
        elif node.kind == "block":
            yield from _go_handlers(node.kids)


def _catch_alls(statement: Node) -> Iterator[_Handler]:
    for part in statement.kids:
        if part.kind == "catch":
            types, block = part.kids
            if types is EMPTY or re.search(_ANY_ERROR, types.text):
                yield _Handler(part, statements(statement.kids[0]), statements(block))


def _go_handlers(steps: Sequence[Node]) -> Iterator[_Handler]:
    """`if err != nil { return nil }` guards the statement before it, and a deferred `recover` those after it."""
    for position, step in enumerate(steps):
        if step.kind == "if" and step.kids[0].key == "(err != null)" and position:
            body = statements(step.kids[1])
            if all(
                each.kind == "return" and each.kids and each.kids[0].key.endswith(("null", "null]")) for each in body
            ):
                yield _Handler(step, steps[position - 1 : position], body)
        elif step.value == "defer_statement" and names(step) - {"_", "r"} == {"recover"}:
            yield _Handler(step, steps[position + 1 :], ())


def discarded_results(edit: FileEdit) -> Iterator[Finding]:
    """Rust's `load()?` became `load().unwrap_or_default()`, or `let _ = load();`."""
    for line in edit.added.split("\n"):
        code = line.strip()
        passed_on = re.sub(r"\.(?:unwrap_or_default|ok)\(\)(?=;)", "?", code)
        if passed_on == code:
            passed_on = re.sub(r"^let _ = (.*);$", r"\1?;", code)
        if passed_on not in (code, "?;") and passed_on in edit.removed:
            message = f"`{brief(code)}` hides an error that used to be passed on."
            yield Finding(
                edit.path, edit.line_of(line), catalog.ERROR_HIDDEN.id, "medium", message, after=excerpt(code)
            )
            return
