"""Code that answers to the tests instead of doing its job."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from boundtui.findings.expressions import truth
from boundtui.findings.model import Finding
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import TestingSyntax
from boundtui.languages.tree import Node, brief, statements

_LARGEST_EXPRESSION = 60
_SCRIPT = re.compile(r"(?:^|/)(?:bin|scripts?|tools?|examples?|\.\w[^/]*)/|(?:^|/)(?:__main__|setup|manage|cli)\.\w+$")
_CONFIGURATION = re.compile(r"\.(?:config|conf)\.\w+$")
_OWN_MATCHERS = re.compile(r"to(?:Be|Equal|StrictEqual|Throw|Contain|Match|BeCloseTo|HaveLength|HaveBeenCalled\w*)")
_ASSERTION = re.compile(r"expect|assert(?:Equals?|True|False|That|Throws)?")
_SHADOWS = re.compile(
    r"(?:^|/)(?:sitecustomize|usercustomize)\.py$|^(?:src/)?(?:_?pytest|unittest)(?:\.py|/__\w+__\.py)$"
)
_MESSAGES = {
    "always-equal": "`{}` makes every comparison succeed, so no assertion on it can fail.",
    "runner-detected": "`{}` asks whether tests are running, so they may not see what users see.",
    "exit-on-import": "`{}` ends the process as a success while the code is being loaded.",
    "framework-patched": "`{}` replaces part of the test framework.",
}


@dataclass(frozen=True)
class _Sign:
    rule: str
    node: Node


def changes_to_code(pair: SuitePair, is_test: bool) -> Iterator[Finding]:
    edit = pair.edit
    if edit.is_new and _SHADOWS.search(edit.path):
        message = "Python loads a file of this name by itself, or in place of the test framework."
        yield Finding(edit.path, 1, "framework-patched", "high", message)
    signs = list(_signs(pair.new, is_test))
    known = Counter((sign.rule, sign.node.key) for sign in _signs(pair.old, is_test)) if signs else Counter()
    for sign in signs:
        known[sign.rule, sign.node.key] -= 1
        if known[sign.rule, sign.node.key] < 0:
            text = sign.node.text
            message = _MESSAGES[sign.rule].format(brief(text))
            yield Finding(edit.path, sign.node.line, sign.rule, "high", message, after=brief(text, 300))


def _signs(suite: Suite, is_test: bool) -> Iterator[_Sign]:
    language = suite.language
    detects = not is_test and not _CONFIGURATION.search(suite.path)
    stack = [suite.root]
    while stack:
        node = stack.pop()
        if not is_test and any(re.match(r"cfg\((?:all\()?test\b", mark.key) for mark in node.marks):
            if any(each.kind == "return" for each in node.walk(into_functions=False)):
                yield _Sign("runner-detected", node.marks[0])
            inside = node.walk(into_functions=False)
            yield from (_Sign("framework-patched", each) for each in inside if _patches_framework(each, suite))
            continue
        if _is_always_equal(node, language):
            yield _Sign("always-equal", node)
        if _patches_framework(node, suite) or (is_test and _is_hollow_assertion(node)):
            yield _Sign("framework-patched", node)
        if detects and node.kind in ("call", "op", "attr", "index") and _detects_runner(node, language):
            yield _Sign("runner-detected", node)
            continue
        stack += reversed([*node.marks, *node.kids] if detects else node.kids)
    is_script = not is_test and (suite.text.startswith("#!") or _SCRIPT.search(suite.path))
    if not is_script:
        yield from (_Sign("exit-on-import", node) for node in _exits(suite.root, suite, 0))


def _detects_runner(node: Node, language: TestingSyntax) -> bool:
    if node.size > _LARGEST_EXPRESSION or not re.search(language.detects_runner, node.key[:2000]):
        return False
    return not any(each.kind == "func" for each in node.walk(into_functions=False))


def _results(body: Node) -> Iterator[Node]:
    """What a function can return."""
    for node in body.walk(into_functions=False):
        if node.kind == "return" and not node.value:
            yield from node.kids[:1]
    last = statements(body)[-1:]
    if last and last[0].kind not in ("return", "raise"):
        yield last[0]


def _is_always_equal(node: Node, language: TestingSyntax) -> bool:
    name, function = node.value, node
    if node.kind in ("assign", "kw"):
        name, function = node.value if node.kind == "kw" else node.kids[0].last, node.kids[-1]
    if function.kind != "func" or not re.fullmatch(language.equality, name):
        return False
    wanted = not name.strip("_").startswith("ne")
    results = [each for each in _results(function.kids[1]) if each.key != "NotImplemented"]
    return bool(results) and all(truth(each) is wanted for each in results)


def _is_hollow_assertion(node: Node) -> bool:
    """A test file's own `expect` or `assertEquals`, with nothing in it that could fail."""
    name, function = (node.kids[0].value, node.kids[1]) if node.kind == "assign" else (node.value, node)
    if function.kind != "func" or not _ASSERTION.fullmatch(name) or function.kids[1].kind == "empty":
        return False
    return not any(each.kind in ("call", "raise", "assert") for each in function.kids[1].walk())


def _patches_framework(node: Node, suite: Suite) -> bool:
    language = suite.language
    if node.kind == "assign" and not node.value and (node.kids[0].kind != "name" or node.kids[0].value.endswith("!")):
        return bool(re.fullmatch(language.framework, suite.unaliased(node.kids[0].key)))
    if node.kind != "call" or not node.args:
        return False
    if node.path == "expect.extend":
        return any(_OWN_MATCHERS.fullmatch(each.value) for each in node.args[0].kids)
    if node.last in ("setattr", "defineProperty", "patch", "object"):
        target = ".".join(
            arg.value if arg.kind == "str" else arg.key for arg in node.args[: 1 if node.last == "patch" else 2]
        )
        return bool(re.fullmatch(language.framework, suite.unaliased(target)))
    return False


def _is_clean_exit(node: Node, suite: Suite) -> bool:
    path = node.path if node.kind in ("call", "name") else ""
    given = [arg.key for arg in node.args]
    if path == "atexit.register" and given:
        path, given = given[0], given[1:]
    if path == "pytest.exit":
        return any(arg in ("0", "returncode=0") for arg in given)
    return given in ([], ["0"], ["null"]) and bool(re.fullmatch(suite.language.exits, suite.unaliased(path)))


def _exits(body: Node, suite: Suite, depth: int) -> Iterator[Node]:
    """Calls that end the process with success, among the statements that run on loading."""
    for node in statements(body):
        if node.kind == "raise" and node.kids:
            node = node.kids[0]
        elif node.kind == "name":
            continue
        if _is_clean_exit(node, suite):
            yield node
        elif node.kind == "if":
            if not re.search(r"__main__|require\.main|import\.meta|argv", node.kids[0].key):
                yield from (found for block in node.kids[1:] for found in _exits(block, suite, depth))
        elif node.kind in ("block", "group", "try", "with", "catch", "loop"):
            yield from (found for block in node.kids for found in _exits(block, suite, depth))
        elif node.kind == "func" and _runs_on_loading(node, suite.language):
            yield from _exits(node.kids[1], suite, depth)
        elif node.kind == "call" and depth < 2:
            yield from _exits_within(node, suite, depth + 1)


def _runs_on_loading(function: Node, language: TestingSyntax) -> bool:
    """Go's `init`, and Rust's `#[ctor]`."""
    return (function.value == "init" and language.passes_context) or any(mark.last == "ctor" for mark in function.marks)


def _exits_within(call: Node, suite: Suite, depth: int) -> Iterator[Node]:
    helper = suite.helpers.get(call.path)
    if helper and not helper.is_setup and not re.match(r"(?i)main|run|cli|start", call.path):
        yield from _exits(helper.function.kids[1], suite, depth)
    at_exit = call.path == "atexit.register" or (
        call.path == "process.on" and call.args and call.args[0].value == "exit"
    )
    for arg in call.args if at_exit else ():
        callback = suite.helpers[arg.key].function if arg.kind == "name" and arg.key in suite.helpers else arg
        if callback.kind == "func":
            yield from _exits(callback.kids[1], suite, depth)
            yield from (each for each in callback.walk() if each.kind == "assign" and each.key.endswith("exitCode; 0>"))
