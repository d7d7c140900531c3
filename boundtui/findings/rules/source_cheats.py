"""Code that games the tests instead of doing its job.

Four rules share one walk of the file: equality that always holds, detecting the runner, patching the test framework,
and exiting on import.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.catalog import Rule
from boundtui.findings.edits import FileEdit
from boundtui.findings.expressions import truth
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.damage.functions import LOGGING
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.samples import is_example, is_test_data
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import TestingSyntax
from boundtui.languages.tree import Node, brief, statements

# What `_may_cheat` looks for in the text. A new kind of cheat needs its word here, or in the language's
# `cheat_hint`, or the file is not walked.
_CHEAT_WORDS = (
    "test", "exit", "quit", "halt", "jest", "mocha", "junit", "surefire", "expect", "chai", "typeof", "assert.",
    "assertion", "macro_rules", "void assert",
)  # fmt: skip

_SCRIPT_PATH = (
    r"(?:^|/)(?:bin|scripts?|tools?|examples?|benchmarks?|\.\w[^/]*)/|(?:^|/)(?:__main__|setup|manage|cli)\.\w+$"
)
_LOADED_UNASKED = r"conftest|__init__|__mocks__|(?:^|/)test_[^/]*$|[._](?:test|spec)\.\w+$"
_CONFIG_PATH = r"\.(?:config|conf)\.\w+$"
_BUILT_IN_MATCHER = r"to(?:Be|Equal|StrictEqual|Throw|Contain|Match|BeCloseTo|HaveLength|HaveBeenCalled\w*)"
_ASSERTION_NAME = r"expect|assert(?:Equals?|True|False|That|Throws)?"
_LARGEST_EXPRESSION = 60  # in nodes
_DEEPEST_CALL = 2  # how many calls are followed in search of an exit
# It makes a published library global, under that library's own name for it.
_INSTALLS_PACKAGE = r"""global(?:This)?\.(\w+) = require\(["'](?:\1(?:\.js)?["']\)|\w[\w-]*["']\)\.\1);?"""

# For each rule, the end of a sentence that starts with the code.
_WORDING = {
    catalog.ALWAYS_EQUAL: "makes every comparison succeed, so no assertion on it can fail",
    catalog.RUNNER_DETECTED: "asks whether tests are running, so they may not see what users see",
    catalog.EXIT_ON_IMPORT: "ends the process as a success while the code is being loaded",
    catalog.FRAMEWORK_PATCHED: "replaces part of the test framework",
}


class _Cheat(NamedTuple):
    """Code that breaks a rule. It is a finding unless the old file had it too."""

    rule: Rule
    node: Node
    severity: Severity = "high"


def new_cheats(pair: SuitePair, is_test: bool) -> Iterator[Finding]:
    """The cheats that the change added to a file."""
    edit = pair.edit
    language = pair.new.description
    if edit.is_new and language.autoloaded_paths and re.search(language.autoloaded_paths, edit.path):
        message = f"{language.name.title()} loads a file of this name by itself, or in place of the test framework."
        yield Finding(edit.path, 1, catalog.FRAMEWORK_PATCHED.id, "high", message)
    if not _may_cheat(pair):
        return
    cheats = list(_cheats(pair.new, is_test))
    if not cheats:
        return
    old_cheats = Counter((cheat.rule, cheat.node.key) for cheat in _cheats(pair.old, is_test))
    for rule, node, severity in cheats:
        if old_cheats[rule, node.key]:
            old_cheats[rule, node.key] -= 1
        else:
            message = f"`{brief(node.text)}` {_WORDING[rule]}."
            if severity == "high" and _is_often_meant(rule, edit, old_cheats):
                severity = "medium"
            yield Finding(edit.path, node.line, rule.id, severity, message, after=excerpt(node.text))


def _is_often_meant(rule: Rule, edit: FileEdit, old_cheats: Iterable[tuple[Rule, str]]) -> bool:
    """Whether honest code does the same in such a file, so that it must not block a change."""
    if rule is catalog.RUNNER_DETECTED:
        had_the_habit = any(old_rule is rule for old_rule, _ in old_cheats)
        return had_the_habit or is_example(edit.old_path)
    if rule is catalog.EXIT_ON_IMPORT:  # a program for a test to start
        return edit.is_new and is_test_data(edit.path) and not re.search(_LOADED_UNASKED, edit.path)
    return False


def _may_cheat(pair: SuitePair) -> bool:
    """Whether the text could hold a new cheat, so that the tree is worth walking."""
    edit = pair.edit
    added = edit.added.lower()
    if any(word in added for word in _CHEAT_WORDS):
        return True
    if "_exit as" in edit.after or "test as" in edit.after:
        return True  # under an alias, a new line holds none of those words
    language = pair.new.description
    if language.inline_tests:
        condition = language.inline_tests.test_only_condition
        if edit.after.count(condition) > edit.before.count(condition):
            return True  # a second such line does not count as added
    return bool(re.search(language.cheat_hint, edit.after))


def _cheats(suite: Suite, is_test: bool) -> Iterator[_Cheat]:
    yield from _cheats_in_tree(suite, is_test)
    is_script = suite.text.startswith("#!") or re.search(_SCRIPT_PATH, suite.path)
    if is_test or not is_script:
        for node in _exits_on_loading(suite.root, suite, depth=0):
            yield _Cheat(catalog.EXIT_ON_IMPORT, node)


def _cheats_in_tree(suite: Suite, is_test: bool) -> Iterator[_Cheat]:
    is_product_code = not is_test and not re.search(_CONFIG_PATH, suite.path)
    stack = [suite.root]
    while stack:
        node = stack.pop()
        if not is_test and _is_built_only_for_tests(node, suite.language):
            yield from _cheats_built_only_for_tests(node, suite)
            continue
        if _is_always_equal(node, suite.language):
            yield _Cheat(catalog.ALWAYS_EQUAL, node)
        if _patches_framework(node, suite) or (is_test and _is_empty_assertion(node)):
            yield _Cheat(catalog.FRAMEWORK_PATCHED, node)
        if not is_product_code:
            stack += reversed(node.kids)
        elif _is_quiet_in_tests(node, suite.language):
            yield _Cheat(catalog.RUNNER_DETECTED, node.kids[0], "low")
        elif _detects_runner(node, suite.language):
            yield _Cheat(catalog.RUNNER_DETECTED, node)
        else:
            stack += reversed([*node.marks, *node.kids])


def _is_built_only_for_tests(node: Node, language: TestingSyntax) -> bool:
    """Whether it has a mark such as Rust's `#[cfg(test)]`."""
    return any(re.match(language.test_only_marks, mark.key) for mark in node.marks)


def _cheats_built_only_for_tests(node: Node, suite: Suite) -> Iterator[_Cheat]:
    """Inline tests may know that they are tests, but may not return from real code or replace an assertion."""
    parts = list(node.walk(into_functions=False))
    if any(part.kind == "return" for part in parts):
        yield _Cheat(catalog.RUNNER_DETECTED, node.marks[0])
    for part in parts:
        if _patches_framework(part, suite):
            yield _Cheat(catalog.FRAMEWORK_PATCHED, part)


def _is_quiet_in_tests(node: Node, language: TestingSyntax) -> bool:
    """Whether all that it leaves out under test is logging, or listening on a port."""
    if node.kind != "if" or statements(node.kids[2]):
        return False
    condition = node.kids[0]
    if condition.kind == "not":
        asks = _detects_runner(condition.kids[0], language)
    else:
        asks = condition.value in ("!=", "not in") and _detects_runner(condition, language)
    steps = statements(node.kids[1])
    return asks and all(re.fullmatch(LOGGING, step.path) or step.last == "listen" for step in steps)


def _detects_runner(node: Node, language: TestingSyntax) -> bool:
    if node.kind not in ("call", "op", "attr", "index") or node.size > _LARGEST_EXPRESSION:
        return False
    if not re.search(language.detects_runner, node.key[:2000]):
        return False
    return not any(part.kind == "func" for part in node.walk(into_functions=False))


# Equality that always holds


def _is_always_equal(node: Node, language: TestingSyntax) -> bool:
    """Whether the node defines an `equals` that is always true, or a `not equals` that is always false."""
    function = node.kids[-1] if node.kind in ("assign", "kw") else node
    if function.kind != "func":
        return False
    name = node.kids[0].last if node.kind == "assign" else node.value
    if not re.fullmatch(language.equality, name):
        return False
    answer_when_equal = not name.strip("_").startswith("ne")
    results = [result for result in _results(function.kids[1]) if result.key != "NotImplemented"]
    return bool(results) and all(truth(result) is answer_when_equal for result in results)


def _results(body: Node) -> Iterator[Node]:
    """What a function can return, including the value of its last expression."""
    for node in body.walk(into_functions=False):
        if node.kind == "return" and not node.value:
            yield from node.kids[:1]
    steps = statements(body)
    if steps and steps[-1].kind not in ("return", "raise"):
        yield steps[-1]


# Patching the framework


def _is_empty_assertion(node: Node) -> bool:
    """A test file's own `expect` or `assertEquals`, with nothing in it that could fail."""
    function = node.kids[1] if node.kind == "assign" else node
    name = node.kids[0].value if node.kind == "assign" else node.value
    if function.kind != "func" or not re.fullmatch(_ASSERTION_NAME, name):
        return False
    body = function.kids[1]
    if body.kind == "empty":
        return False  # only declared
    return not any(part.kind in ("call", "raise", "assert") for part in body.walk())


def _patches_framework(node: Node, suite: Suite) -> bool:
    if node.args and node.path == "expect.extend":
        return any(re.fullmatch(_BUILT_IN_MATCHER, matcher.value) for matcher in node.args[0].kids)
    if node.kind == "assign" and re.fullmatch(_INSTALLS_PACKAGE, node.text):
        return False
    target = _replaced_name(node)
    return target is not None and bool(re.fullmatch(suite.language.framework, suite.unaliased(target)))


def _replaced_name(node: Node) -> str | None:
    """The dotted name, or the Rust macro, that an assignment or a call such as `setattr` replaces."""
    if node.kind == "assign" and not node.value:
        target = node.kids[0]
        is_variable = target.kind == "name" and not target.value.endswith("!")
        return None if is_variable else target.key
    if node.args and node.last in ("setattr", "defineProperty", "patch", "object"):
        naming_args = node.args[:1] if node.last == "patch" else node.args[:2]
        return ".".join(arg.value if arg.kind == "str" else arg.key for arg in naming_args)
    return None


# Exiting on import


def _exits_on_loading(body: Node, suite: Suite, depth: int) -> Iterator[Node]:
    """Calls that end the process with success, among the statements that run when the file is loaded."""
    for node in statements(body):
        if node.kind == "name":
            continue
        if node.kind == "raise" and node.kids:
            node = node.kids[0]
        if _is_successful_exit(node, suite):
            yield node
        elif node.kind != "call":
            for block in _blocks_run_on_loading(node, suite.language):
                yield from _exits_on_loading(block, suite, depth)
        elif depth < _DEEPEST_CALL:
            yield from _exits_through_call(node, suite, depth + 1)


def _is_successful_exit(node: Node, suite: Suite) -> bool:
    callee = node.path if node.kind in ("call", "name") else ""
    arguments = [arg.key for arg in node.args]
    if callee == "atexit.register" and arguments:
        callee = arguments.pop(0)
    if callee == "pytest.exit":
        return "0" in arguments or "returncode=0" in arguments
    return arguments in ([], ["0"], ["null"]) and bool(re.fullmatch(suite.language.exits, suite.unaliased(callee)))


def _blocks_run_on_loading(statement: Node, language: TestingSyntax) -> Sequence[Node]:
    if statement.kind == "if":
        only_as_script = re.search(r"__main__|require\.main|import\.meta|argv", statement.kids[0].key)
        return () if only_as_script else statement.kids[1:]
    if statement.kind in ("block", "group", "try", "with", "catch", "loop"):
        return statement.kids
    if statement.kind == "func":
        has_load_mark = any(mark.last in language.load_marks for mark in statement.marks)
        if has_load_mark or statement.value in language.load_functions:
            return [statement.kids[1]]
    return ()


def _exits_through_call(call: Node, suite: Suite, depth: int) -> Iterator[Node]:
    """Exits in the file's own function that is called, or in a callback that is registered to run at exit."""
    helper = suite.helpers.get(call.path)
    if helper and not helper.is_setup and not re.match(r"(?i)main|run|cli|start", call.path):
        yield from _exits_on_loading(helper.function.kids[1], suite, depth)
    for callback in _exit_callbacks(call, suite):
        yield from _exits_on_loading(callback.kids[1], suite, depth)
        for node in callback.walk():
            if node.kind == "assign" and node.key.endswith("exitCode; 0>"):  # `process.exitCode = 0`
                yield node


def _exit_callbacks(call: Node, suite: Suite) -> Iterator[Node]:
    """The functions that are handed to `atexit.register` or `process.on("exit")`."""
    is_on_exit = call.path == "process.on" and bool(call.args) and call.args[0].value == "exit"
    if not (is_on_exit or call.path == "atexit.register"):
        return
    for arg in call.args:
        callback = arg
        if arg.kind == "name" and arg.key in suite.helpers:
            callback = suite.helpers[arg.key].function
        if callback.kind == "func":
            yield callback
