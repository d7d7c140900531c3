"""What new code inside an old test may do. It runs after the old checks, but before their result is reported."""

import re
from collections.abc import Iterator, Mapping, Set
from typing import TYPE_CHECKING

from boundtui.languages.declarations import quoted
from boundtui.languages.extension import ChangedFile, evaluated_parts, occurrences
from boundtui.languages.syntax import nodes_of, parts
from boundtui.verdict.extension.growth import Gain

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_MUTATORS = (
    r"clear|pop\w*|remove\w*|append|extend|insert|update|setdefault|discard|sort|reverse|add(?:All)?|put(?:All)?"
    r"|push|shift|unshift|splice|fill|delete|__(?:set|del)\w+__"
)
_PATTERN_KINDS = re.compile(r"\w*pattern\w*|expression_list|tuple|list|parenthesized_expression")
_ANOTHER_NAME = re.compile(
    r"[&*(\s]*(?:mut )?[\w$.:]+\)*|(?:await )?(?:require|import|__import__|\S*import_module)\(.*"
)
_VALUE_FIELDS = ("right", "value")


def statement_objection(gain: Gain, old_test: "SgNode", file: ChangedFile) -> str:
    """Why a later statement may not arrive, as the end of "Line 3 adds ..., which ...", or an empty string."""
    syntax = file.rules.bodies
    [statement] = gain.nodes
    if ending := syntax.open_ending(old_test):
        return f"could make the test pass through {quoted(ending)}"
    if part := syntax.reaches_back(statement):
        return f"changes what the old lines do, through {quoted(part.text())}"
    if names := syntax.captured_names(old_test, statement):
        return f"gives another meaning to `{min(names)}` in the old lines"
    for raw in evaluated_parts(statement, file.rules.values):
        callee = file.rules.values.callee(raw) or ""
        if raw.kind() in syntax.clean_up_kinds or re.fullmatch(syntax.clean_up_calls, callee):
            return "holds a clean-up that could undo a failure"
        if (
            callee
            and syntax.is_subtest(statement)
            and not gain.is_last
            and not _starts_a_subtest(callee, old_test, file)
        ):
            return f"runs {quoted(raw.text())} before the old subtests"
    return _closure_objection(statement, old_test, file)


def _closure_objection(statement: "SgNode", old_test: "SgNode", file: ChangedFile) -> str:
    """An old closure may run after the statement, and would then see what it assigned."""
    syntax = file.rules.bodies
    assigning_declares = not syntax.declares.keys().isdisjoint(syntax.writes)  # as in Python
    own = set() if assigning_declares else _declared(statement, file)
    closures = list(_closures_in(old_test, file))
    for name in map(_root_name, _targets(statement, syntax.writes)):
        if name not in own and any(_uses_from_outside(closure, name, file) for closure in closures):
            return f"changes `{name}`, which an old closure may still read"
    return ""


def _starts_a_subtest(callee: str, old_test: "SgNode", file: ChangedFile) -> bool:
    """Whether a call is the one that starts the old subtests, or only builds a name or a row for it."""
    return file.is_pure(callee) or (callee.endswith(".Run") and f"{callee}(" in old_test.text())


def owner_of(code: "SgNode", test: "SgNode", file: ChangedFile, *, is_row: bool) -> "SgNode":
    """The code whose locals a row or a statement may change. What runs before old checks has only its own."""
    if is_row or file.rules.bodies.is_subtest(code):
        return code
    return next((raw for raw in code.ancestors() if raw.kind() in file.rules.values.closure_kinds), test)


def _closures_in(test: "SgNode", file: ChangedFile) -> Iterator["SgNode"]:
    """The functions in a test that are neither the test nor one of its subtests."""
    syntax = file.rules.bodies
    for closure in nodes_of(test, *file.rules.values.closure_kinds):
        body = closure.field("body")
        blocks = [body, *parts(body)] if body else []
        is_test = any(raw.kind() in syntax.block_kinds and syntax.holds_checks(raw) for raw in blocks)
        if not is_test or ".Parallel()" in closure.text():
            yield closure


def _uses_from_outside(closure: "SgNode", name: str, file: ChangedFile) -> bool:
    parameters = closure.field("parameters")
    if name == "_" or name in _declared(closure, file) or (parameters and occurrences(name, parameters)):
        return False
    return any(raw.kind() == "identifier" for raw in occurrences(name, closure))


def state_objection(code: "SgNode", owner: "SgNode", file: ChangedFile) -> str:
    """How code changes what other tests share. It may change only the locals of `owner`, the function around it."""
    syntax = file.rules.bodies
    shared = {*file.defined_names, *(name.partition(".")[0] for name in file.bindings)}
    parameters = syntax.own_parameters(owner, file)
    declared = _declared(owner, file) | {"_", *parameters}
    owned = (declared - (shared - parameters)) - _aliases(owner, file)
    for target in _targets(code, syntax.writes):
        name = _root_name(target)
        if name not in (declared if target.is_leaf() else owned):
            return f"changes {quoted(target.text())}, which is not the test's own"
    for raw, callee in _calls(code, file):
        receiver = re.fullmatch(rf"([\w$]+)[^()]*\.(?:{_MUTATORS})", callee)
        changes_shared = (
            receiver and receiver[1] in shared and receiver[1] not in declared and _holds_data(callee, file)
        )
        if changes_shared or re.fullmatch(syntax.lasting_calls, callee):
            return f"changes what later tests see, through {quoted(raw.text())}"
    return ""


def _holds_data(callee: str, file: ChangedFile) -> bool:
    """`CASES.clear()` and `shop.RATES.pop()` change shared data, but `os.remove(path)` is a module's function."""
    owner, *members = callee.split(".")
    return len(members) > 1 or owner not in file.bindings or owner.isupper()


def _calls(code: "SgNode", file: ChangedFile) -> Iterator[tuple["SgNode", str]]:
    for raw in _all_nodes(code):
        if callee := file.rules.values.callee(raw):
            yield raw, "".join(callee.split())


def _all_nodes(code: "SgNode") -> Iterator["SgNode"]:
    stack = [code]
    while stack:
        raw = stack.pop()
        yield raw
        stack += reversed(raw.named_children())


def _targets(code: "SgNode", fields: Mapping[str, str]) -> Iterator["SgNode"]:
    """Each single name or member that nodes of these kinds bind."""
    for raw in _all_nodes(code):
        if raw.kind() in fields and (raw.kind() != "unary_expression" or raw.text().startswith("delete")):
            yield from _targets_of(raw, fields[raw.kind()])


def _targets_of(binding: "SgNode", field: str) -> Iterator["SgNode"]:
    waiting = binding.field_children(field) if field else parts(binding)
    while waiting:
        target = waiting.pop()
        if _PATTERN_KINDS.fullmatch(target.kind()) and not target.is_leaf():
            waiting += parts(target)
        elif target.is_named():
            yield target


def _root_name(target: "SgNode") -> str:
    """`a` for `a.b[c]` and `*a`. Empty where a call decides what is changed."""
    root = re.match(r"[*(\s]*([\w$]+)", target.text())
    return root[1] if root and "(" not in target.text().partition("[")[0].lstrip("(") else ""


def _declared(code: "SgNode", file: ChangedFile) -> set[str]:
    return {target.text() for target in _targets(code, file.rules.bodies.declares) if target.is_leaf()}


def _aliases(code: "SgNode", file: ChangedFile) -> Set[str]:
    """The locals that are only another name for something, as after `module = shop`."""
    syntax = file.rules.bodies
    fields = {**syntax.declares, **syntax.writes}
    aliases = set()
    for raw in _all_nodes(code):
        value = next(filter(None, map(raw.field, _VALUE_FIELDS)), None) if raw.kind() in fields else None
        if value and _ANOTHER_NAME.fullmatch(value.text()):
            aliases |= {target.text() for target in _targets_of(raw, fields[raw.kind()])}
    return aliases
