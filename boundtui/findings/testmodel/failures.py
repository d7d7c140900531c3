"""The code that fails a test outright, and the code that swallows a failure."""

import re
from dataclasses import replace

from boundtui.findings.testmodel.checks import RunContext
from boundtui.findings.testmodel.parts import handlers_of
from boundtui.findings.testmodel.polling import MAKES_ERROR
from boundtui.languages.testing import TestingSyntax
from boundtui.languages.tree import Node, only_or, statements

_CATCHES_ASSERTIONS = re.compile(r"Assertion|Throwable|\bError\b|BaseException|^<empty")
_HANDS_ERROR_ON = (
    r"done|reject\w*|(?!Promise\.)(?:.*\.)?(?:reject|fail|failNow|completeExceptionally|set_?[eE]xception)"
)


def failing_statement(block: Node, language: TestingSyntax, in_callback: bool) -> Node | None:
    """The statement with which a block fails the test outright, unless the block returns or skips first."""
    for statement in statements(block):
        if statement.kind == "return" and statement.kids:
            statement = statement.kids[0]
        if _fails(statement, language, in_callback):
            return statement
        if statement.kind == "return" or (statement.kind == "call" and re.fullmatch(language.skips, statement.path)):
            return None
    return None


def fails_unless_caught(statement: Node, following: Node, language: TestingSyntax) -> bool:
    """Whether these are `try { act(); } catch (Error) { return; }` and then `fail()`."""
    if statement.kind != "try" or not _fails(following, language, in_callback=True):
        return False
    leaves = [any(step.kind == "return" for step in statements(part.kids[-1])) for part in handlers_of(statement)]
    return bool(leaves) and all(leaves) and all(node.kind != "return" for node in statement.kids[0].walk())


def raises_skip(statement: Node, language: TestingSyntax) -> bool:
    """Whether a `raise` statement skips the test, as `raise SkipTest` does."""
    return bool(statement.kids and re.fullmatch(language.skips, statement.kids[0].path))


def _fails(statement: Node, language: TestingSyntax, in_callback: bool) -> bool:
    if statement.kind == "call" and re.fullmatch(language.fails, statement.path):
        return True
    if statement.kind == "raise" and not raises_skip(statement, language):
        # A callback may raise on purpose, to see how the code under test copes.
        return not in_callback or "Assertion" in statement.key
    if statement.path == "done" and _is_given_an_error(statement):  # Mocha's and Jest's callback
        return True
    return _asserts_false(statement) or _sends_new_error(statement) or _exits_with_error(statement, language)


def _exits_with_error(statement: Node, language: TestingSyntax) -> bool:
    """As Go's `TestMain` does when something leaked."""
    return [code.key for code in statement.args] == ["1"] and bool(re.fullmatch(language.exits, statement.path))


def _sends_new_error(statement: Node) -> bool:
    """A goroutine may not stop the test, so it fails it by `errs <- fmt.Errorf(...)`."""
    return statement.value == "send_statement" and bool(re.fullmatch(MAKES_ERROR, statement.kids[-1].path))


def _asserts_false(statement: Node) -> bool:
    """Whether this is `assert False`, in any library's words."""
    if statement.kind == "assert":
        arguments = statement.kids
    elif statement.last in ("assert_", "assertTrue", "assert!"):
        arguments = statement.args
    else:
        return False
    return bool(arguments) and arguments[0].key in ("false", "0")


def caught_by(handler: Node, language: TestingSyntax, context: RunContext) -> RunContext:
    """The context inside a `try` block that has this handler. A handler that can fail the test swallows nothing."""
    types, block = handler.kids
    if any(failing_statement(node, language, in_callback=False) for node in block.walk() if node.kids):
        return context
    if hands_error_on(block):
        return context
    if _CATCHES_ASSERTIONS.search(types.key) or re.search(language.catches_assertions, types.key):
        return replace(context, swallowed="all")
    return replace(context, swallowed=context.swallowed or "errors")


def hands_error_on(block: Node) -> bool:
    """Whether a handler fails the test through a promise, a future or a callback."""
    if any(step.kind == "return" and step.kids and step.kids[0].last == "reject" for step in statements(block)):
        return True
    return any(_is_given_an_error(node) and re.fullmatch(_HANDS_ERROR_ON, node.path) for node in block.walk())


def _is_given_an_error(call: Node) -> bool:
    return any(argument.kind != "const" for argument in call.args[:1])


def caught_types(handler: Node) -> Node:
    """What a handler catches, without the variable that it gives the error."""
    types = handler.kids[0]
    if types.value == "catch_formal_parameter":  # Java's `A | B e`
        listed = next((part for part in types.kids if part.value == "catch_type"), types)
        return only_or("seq", listed.kids)
    return types.kids[1] if types.kind == "assign" else types


def inside_with(items: Node, context: RunContext) -> RunContext:
    """The context inside a `with` block, which may suppress an error or expect one."""
    for item in items.walk(into_functions=False):
        if item.kind != "call":
            continue
        if item.last == "suppress":
            catches_assertions = re.search(r"Assertion|\b(Base)?Exception", item.key)
            context = replace(context, swallowed="all" if catches_assertions else "errors")
        elif item.last in ("raises", "assertRaises", "assertRaisesRegex"):
            context = replace(context, must_raise=True)
    return context


def inside_call(call: Node, context: RunContext) -> RunContext:
    """The context inside a call's callbacks: `.catch()` can swallow a failure, and a timer can outlive the test."""
    if call.last == "catch_unwind" or ignores_rejection(call):
        return replace(context, swallowed="all")
    if call.path in ("setTimeout", "setImmediate") and not re.search(r"done|resolve|reject|\bend\(", call.text):
        return replace(context, swallowed=context.swallowed or "unawaited")
    return context


def ignores_rejection(call: Node) -> bool:
    """Whether this is a promise's `.catch()`, with a handler that does not pass the failure on."""
    if call.last != "catch" or not call.args:
        return False
    handler = call.args[0]
    return handler.kind == "func" and not re.search("throw|done|fail", handler.text)


def is_unawaited(assertion: Node) -> bool:
    """Whether an assertion on a promise stands alone, with no `await` or `return` to make the test wait for it."""
    if not assertion.raw or not re.search(r"\.re(?:solves|jects)\.|assert\.rejects$|hrowsAsync$", assertion.path):
        return False
    parent = assertion.raw.parent()
    return parent is not None and parent.kind() == "expression_statement"


def recovers_silently(statement: Node) -> bool:
    """Whether this is a Go `defer` that recovers from a panic, and does not fail the test."""
    if statement.value != "defer_statement":
        return False
    return "recover()" in statement.text and not re.search(r"\bt\.|panic|assert|require", statement.text)


def result_let_pass(node: Node, language: TestingSyntax) -> Node | None:
    """The Rust result of which some error is accepted by a `match`, an `if let Err(...)` or a `drop`."""
    if node.kind == "call":
        return node.args[0] if node.path == "drop" and node.args else None
    if node.kind == "if":
        condition, then, _ = node.kids
        is_on_error = condition.value == "let_condition" and condition.text.startswith("let Err")
        return condition.kids[-1] if is_on_error and not _passes_error_on(then, language) else None
    for case in node.kids[1:]:
        is_on_error = case.kind == "case" and case.kids[0].text.startswith("Err")
        if is_on_error and not _passes_error_on(case.kids[1], language):
            return node.kids[0]
    return None


def results_that_end(loop: Node) -> list[str]:
    """The keys of the Rust results whose error only ends a `while let Ok(...)`: what is matched, and what is bound."""
    condition = next((part for part in loop.kids[:-1] if part.value == "let_condition"), None)
    bound = re.match(r"let [\w(]*\bOk\((?:mut )?(\w+)\)", condition.text) if condition else None
    return [bound[1], condition.kids[-1].key] if condition and bound else []


def _passes_error_on(block: Node, language: TestingSyntax) -> bool:
    return "return Err" in block.text or failing_statement(block, language, in_callback=False) is not None
