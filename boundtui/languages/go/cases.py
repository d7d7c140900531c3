"""Finds the tests and helpers in a Go file: plain test functions, methods of suites, and Ginkgo's specs."""

import re
from collections.abc import Iterator

from boundtui.languages.syntax import text_of
from boundtui.languages.testing import Case, Marks, Scope, call_mark
from boundtui.languages.tree import Node, statements

TEST_NAME = r"(?!TestMain$)(?:Test|Fuzz|Example|Benchmark)(?![a-z])\w*"
_SETUP_NAMES = ("TestMain", "init", "SetupTest", "SetupSuite")
_BUILD_CONSTRAINT = r"(?m)^//(?:go:build| \+build) (.{1,300})"
_TAGS_NEVER_SET = r"ignore|never|skip\w*|disabled?|false"
_GINKGO_FUNCTION = r"([XPF]?)(It|Specify|Describe|Context|When|(?:Just)?BeforeEach)"
# What the first letter of `XIt`, or an argument such as `Pending`, means.
_GINKGO_MARKS = {"X": "skip", "P": "skip", "Pending": "skip", "F": "only", "Focus": "only", "FlakeAttempts": "retry"}


def find_cases(root: Node, text: str) -> Iterator[Case]:
    marks = _build_marks(text)
    for node in root.kids:
        if node.kind == "func" and not node.value.startswith("Benchmark"):
            yield _function_case(node, marks)
        for statement in statements(node):
            if statement.kind == "assign" and statement.kids[0].key == "_":  # `var _ = Describe(...)`
                yield from _ginkgo_cases(statement.kids[1], scope=(), marks=marks)


def _build_marks(text: str) -> Marks:
    """The file's `//go:build` line, as a mark."""
    heading = text.partition("\npackage ")[0]
    constraint = re.search(_BUILD_CONSTRAINT, heading)
    if not constraint:
        return ()
    is_never_built = re.fullmatch(_TAGS_NEVER_SET, constraint[1].strip())
    condition = Node("const", "false") if is_never_built else _build_condition(constraint[1])
    mark = call_mark("go:build", condition, at=None)
    mark.offset = text.count("\n", 0, constraint.start())
    return (mark,)


def _build_condition(text: str) -> Node:
    """In the older `+build` line, a space means "or" and a comma "and"."""
    for sign, operator in (("||", "or"), ("&&", "and"), (" ", "or"), (",", "and")):
        left, found, right = text.strip().partition(sign)
        if found and left.count("(") == left.count(")"):
            return Node("op", operator, [_build_condition(left), _build_condition(right)])
    return Node("name", text.strip())


def _function_case(function: Node, marks: Marks) -> Case:
    name = function.value
    receiver = text_of(function.raw, "receiver") if function.raw else ""
    scope = tuple(re.findall(r"\w+", receiver)[-1:])  # a method's type
    if re.fullmatch(TEST_NAME, name):
        return Case(name, scope, function, function, marks)
    return Case(name, scope, function, function, is_test=False, is_setup=name in _SETUP_NAMES)


def _ginkgo_cases(call: Node, scope: Scope, marks: Marks) -> Iterator[Case]:
    callee = re.fullmatch(_GINKGO_FUNCTION, call.last)
    callback = next((argument for argument in call.args if argument.kind == "func"), None)
    if not callee or not callback:
        return
    first_letter, function = callee.groups()
    for label in (first_letter, *(argument.last for argument in call.args)):
        if label in _GINKGO_MARKS:
            marks += (Node("name", _GINKGO_MARKS[label], at=call.kids[0]),)
    title = call.args[0].value
    if function in ("It", "Specify"):
        yield Case(title, scope, call, callback, marks)
    elif function.endswith("Each"):
        yield Case(function, scope, call, callback, is_test=False, is_setup=True)
    else:
        for statement in statements(callback.kids[1]):
            yield from _ginkgo_cases_in(statement, (*scope, title), marks)


def _ginkgo_cases_in(statement: Node, scope: Scope, marks: Marks) -> Iterator[Case]:
    """Specs may be declared in a loop, or under a condition."""
    if statement.kind == "if":
        condition, then, otherwise = statement.kids
        yield from _ginkgo_cases_in(then, scope, (*marks, call_mark("runIf", condition, at=condition)))
        yield from _ginkgo_cases_in(otherwise, scope, marks)
    elif statement.kind == "loop":
        yield from _ginkgo_cases_in(statement.kids[-1], scope, marks)
    elif statement.kind == "block":
        for inner in statement.kids:
            yield from _ginkgo_cases_in(inner, scope, marks)
    else:
        yield from _ginkgo_cases(statement, scope, marks)
