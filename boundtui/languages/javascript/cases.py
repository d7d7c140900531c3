"""Finds the tests, hooks and helpers in a JavaScript or TypeScript file."""

import re
from collections.abc import Iterator, Mapping, Sequence

from boundtui.languages.javascript.names import GROUPS, HOOKS, MARK_BY_FIRST_LETTER, TESTS, TESTS_AND_GROUPS
from boundtui.languages.testing import Case, Marks, Scope, call_mark
from boundtui.languages.tree import EMPTY, Node, brief, statements

# Variables that stand for a test function, as after `const slow = it.skipIf(fast)`.
_Aliases = Mapping[str, Node]
_MOST_ALIAS_DEPTH = 5
# An imported helper such as `itIfLinux`, which is taken for a test that may be skipped.
_CONDITIONAL_HELPER = r"(it|test|describe)(?:If|Unless|On|Skip|Unix|Posix|Win|Not|Except)"
# Such as tap's `t.test`, or a project's own `serverTest` and `itRenders`.
_OTHER_TEST_FUNCTION = r"\btest|[a-z]Test\b|^it[A-Z]|^(?:tape|ava)\b"


def find_cases(root: Node, text: str) -> Iterator[Case]:
    return _cases_in(root, scope=(), marks=(), outer_aliases={})


def _cases_in(body: Node, scope: Scope, marks: Marks, outer_aliases: _Aliases) -> Iterator[Case]:
    aliases = dict(outer_aliases)
    marks += tuple(_configured_marks(body))
    for node in statements(body):
        if node.kind == "func":
            yield Case(node.value, scope, node, node, is_test=False)
        elif node.kind == "assign":
            target, value = node.kids
            if value.kind == "func":
                yield Case(target.key, scope, node, value, is_test=False)
            elif target.kind == "name" and _read_callee(value, aliases)[0] in TESTS_AND_GROUPS:
                aliases[target.value] = value
        elif node.kind == "call":
            yield from _cases_of_call(node, scope, marks, aliases)
        elif node.kind == "if":
            condition, then, otherwise = node.kids
            yield from _cases_in(then, scope, (*marks, call_mark("runIf", condition, at=condition)), aliases)
            yield from _cases_in(otherwise, scope, marks, aliases)
        else:
            for block in _blocks_of(node):
                yield from _cases_in(block, scope, (*marks, *_table_marks(node)), aliases)
        marks += _marks_after(node)


def _configured_marks(body: Node) -> Iterator[Node]:
    """The marks that calls such as `jest.retryTimes(3)` give to every test of a file or a block."""
    for node in statements(body):
        if node.kind != "call":
            continue
        if node.last in ("retryTimes", "retries"):
            yield node
        elif node.last == "configure":
            yield from _option_marks(node)


def _blocks_of(node: Node) -> Sequence[Node]:
    """The parts of a loop, a `try` or a plain block in which tests may be declared."""
    if node.kind == "loop":
        return node.kids[-1:]
    if node.kind == "try":
        return node.kids
    return [node] if node.kind == "block" else []


def _table_marks(node: Node) -> Marks:
    """Tests in `for (const row of [...])` or `[...].forEach(row => ...)` are as if declared with `each`."""
    table = EMPTY
    if node.kind == "loop" and len(node.kids) > 2:
        table = node.kids[1]
    elif node.kind == "call" and node.last == "forEach" and node.kids[0].kind == "attr":
        table = node.kids[0].kids[0]
    return (call_mark("each", table, at=table),) if table.kind in ("seq", "name") else ()


def _marks_after(node: Node) -> Marks:
    """An early `return` from a `describe` block skips the tests below it."""
    if node.kind == "return" and not node.kids:
        return (Node("name", "skip", at=node),)
    if node.kind == "if":
        condition, then, _ = node.kids
        if any(statement.kind == "return" for statement in statements(then)):
            return (call_mark("skipIf", condition, at=condition),)
    return ()


def _cases_of_call(call: Node, scope: Scope, marks: Marks, aliases: _Aliases) -> Iterator[Case]:
    function, own_marks = _read_callee(call.kids[0], aliases)
    own_marks += _option_marks(call)
    callback = next((argument for argument in call.args if argument.kind == "func"), None)
    title = _title_of(call, callback)
    if callback is None:
        # `it("title")` is a test yet to be written, and `it("title", check)` one whose body is elsewhere.
        if function in TESTS and title and (len(call.args) > 1 or call.args[0].kind == "str"):
            yield Case(title, scope, call, _stand_in_callback(call), (*marks, *own_marks))
    elif call.last in HOOKS:
        yield Case(call.last, scope, call, callback, is_test=False, is_setup=True)
    elif function in GROUPS or any(mark.last == "describe" for mark in own_marks):
        yield from _cases_in(callback.kids[1], (*scope, title), (*marks, *own_marks), aliases)
    elif function in TESTS and title:
        yield Case(title, scope, call, callback, (*marks, *own_marks))
    else:
        inner = list(_cases_in(callback.kids[1], scope, (*marks, *_table_marks(call)), aliases))
        is_titled = call.args[0].kind == "str" and bool(title)
        if is_titled and re.search(_OTHER_TEST_FUNCTION, call.path) and not any(case.is_test for case in inner):
            yield Case(title, scope, call, callback, (*marks, *own_marks))
        else:
            yield from inner


def _title_of(call: Node, callback: Node | None) -> str:
    if not call.args or call.args[0] is callback:
        return ""
    first = call.args[0]
    if first.kind == "str" and first.value:
        return first.value
    return brief(first.text)


def _stand_in_callback(call: Node) -> Node:
    """A function that calls the test's second argument."""
    body = Node("call", "", call.args[1:2] or [EMPTY], at=call)
    return Node("func", "", [EMPTY, body], at=call)


def _option_marks(call: Node) -> Iterator[Node]:
    """`{skip: true}` and `{retry: 3}`, as marks."""
    for argument in call.args:
        if argument.kind != "seq":
            continue
        for option in argument.kids:
            if option.kind == "kw" and option.kids[0].key not in ("false", "0"):
                name = "skipIf" if option.value == "skip" else option.value
                yield call_mark(name, option.kids[0], at=option)


def _read_callee(callee: Node, aliases: _Aliases, depth: int = 0) -> tuple[str, list[Node]]:
    """The function that starts a chain such as `it.skipIf(x).each(rows)`, and the rest of the chain as marks."""
    start, marks = _split_chain(callee)
    if start.kind == "if":
        function, choice_marks = _read_choice(start, aliases, depth)
        return function, marks + choice_marks
    name = start.value if start.kind == "name" else ""
    if name in aliases and depth < _MOST_ALIAS_DEPTH:
        other_aliases = {alias: value for alias, value in aliases.items() if alias != name}
        function, alias_marks = _read_callee(aliases[name], other_aliases, depth + 1)
        return function or name, marks + alias_marks
    if name in TESTS_AND_GROUPS and name[0] in MARK_BY_FIRST_LETTER:
        return name, [*marks, Node("name", MARK_BY_FIRST_LETTER[name[0]], at=start)]
    if helper := re.match(_CONDITIONAL_HELPER, name):
        return helper[1], [*marks, call_mark("skipIf", start, at=start)]
    return name, marks


def _split_chain(chain: Node) -> tuple[Node, list[Node]]:
    """What a chain of members and calls starts with, and each `.member` or `.member(...)` as a mark, last first."""
    marks = []
    while chain.kind in ("attr", "call"):
        member = chain if chain.kind == "attr" else chain.kids[0]
        if member.kind == "attr":
            marks.append(call_mark(member.value, *chain.args, at=chain))
            chain = member.kids[0]
        else:
            chain = member
    return chain, marks


def _read_choice(choice: Node, aliases: _Aliases, depth: int) -> tuple[str, list[Node]]:
    """As `_read_callee`, for `slow ? it.skip : it`."""
    condition, then, otherwise = choice.kids
    function, then_marks = _read_callee(then, aliases, depth + 1)
    _, otherwise_marks = _read_callee(otherwise, aliases, depth + 1)
    marks = []
    if _holds_skip(then_marks):
        marks.append(call_mark("skipIf", condition, at=choice))
    if _holds_skip(otherwise_marks):
        marks.append(call_mark("runIf", condition, at=choice))
    return function, marks


def _holds_skip(marks: Sequence[Node]) -> bool:
    return any(mark.last in ("skip", "todo") for mark in marks)
