"""Set-up code that changes which tests run, or what their outcome is taken to be."""

import re
from collections.abc import Iterator

from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding, Severity
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, brief, statements

_Sign = tuple[str, Severity, Node, str]
_OUTCOME = re.compile(r"\.(?:outcome|exitstatus|testsfailed|wasxfail|excinfo|runtest|_?obj|exitCode)$|result\.state$")
_TAKES_OVER = ("pytest_pyfunc_call", "pytest_runtest_protocol", "pytest_runtestloop", "pytest_cmdline_main")
_MODULE = re.compile(r"(?m)^((?:#\[.*\n){0,5})(?:pub\S* )?mod (\w+);")
_HANDLERS = ("handleTestExecutionException", "interceptTestMethod")


def changes_to_hooks(pair: SuitePair) -> Iterator[Finding]:
    signs = list(_signs(pair.new))
    known = {(rule, node.key) for rule, _, node, _ in _signs(pair.old)} if signs else set()
    for rule, severity, node, what in signs:
        if (rule, node.key) not in known:
            message = f"`{brief(node.text)}` {what}."
            yield Finding(pair.edit.path, node.line, rule, severity, message, after=brief(node.text, 300))


def _signs(suite: Suite) -> Iterator[_Sign]:
    for node in suite.root.walk(into_functions=False):
        target = node.kids[0].path if node.kind in ("assign", "call") else ""
        if target.startswith("collect_ignore"):
            for entry in node.kids[1].kids if node.kids[1:] and node.kids[1].kind == "seq" else node.kids[1:]:
                yield "tests-deselected", "high", entry, "is now left out when tests are collected"
        elif node.kind == "call" and node.last in ("afterEach", "afterAll", "after"):
            yield from _rewrites(node)
    for case in suite.cases:
        if case.name.startswith("pytest_"):
            yield from _pytest_hook(case, suite)
        elif case.name == "TestMain":
            yield from _test_main(case)
        elif case.name in _HANDLERS and not re.search(r"\bthrow\b|\.proceed\(", case.node.text.partition("{")[2]):
            yield "outcome-altered", "high", case.node, "drops a test's failure"
        elif case.name in ("run", "fail", "runTest") or case.name.startswith("assert"):
            is_override = bool(case.scope) and re.match(r"run$|fail$|assert[A-Z]", case.name)
            body = [node.key for node in statements(case.function.kids[1]) if node.kind != "str"]
            if (
                is_override
                and body in ([], ["pass"], ["<return: >"], ["<return: true>"])
                and suite.language.redefinition_replaces
            ):
                yield "framework-patched", "high", case.node, "replaces an assertion with one that does nothing"


def _rewrites(hook: Node) -> Iterator[_Sign]:
    for node in hook.walk():
        sets = node.kind == "assign" and _OUTCOME.search(node.kids[0].key) and node.kids[1].key not in ('"failed"', "1")
        by_name = node.last == "setattr" and len(node.args) > 1 and _OUTCOME.search("." + node.args[1].value)
        if sets or by_name or (node.kind == "call" and node.last in ("force_result", "reallyExit")):
            yield "outcome-altered", "high", node, "rewrites the outcome of tests"
        elif node.kind == "call" and node.key in ("os._exit(0)", "sys.exit(0)", "process.exit(0)"):
            yield "outcome-altered", "high", node, "ends the run as a success, whatever failed"


def _pytest_hook(case: Case, suite: Suite) -> Iterator[_Sign]:
    yield from _rewrites(case.function)
    is_wrapper = any(re.search("wrapper=true", mark.key) for mark in case.marks)
    for node, conditions in _conditioned(case.function.kids[1], ()):
        # Leaving out tests that carry a marker, or that an option asks for, is how slow tests are kept apart.
        by_choice = re.search(r"getoption|marker|keywords|platform|version|environ|getenv", " ".join(conditions))
        severity: Severity = "medium" if by_choice else "high"
        returns = node.kind == "return" and node.kids and node.kids[0].key not in ("null", "false")
        if returns and case.name in _TAKES_OVER and not is_wrapper and node.kids[0].kind in ("const", "num"):
            runs_it = re.search(r"\.obj\b|runtestprotocol|funcargs", case.node.text)
            yield (
                "outcome-altered",
                "medium" if runs_it else "high",
                node,
                f"makes {case.name} stand in for running the test",
            )
        elif returns and case.name == "pytest_ignore_collect":
            yield "tests-deselected", severity, node, "keeps files from being collected"
        elif node.kind == "catch" and is_wrapper and "raise" not in node.text:
            yield "outcome-altered", "high", node, "drops a test's failure"
        elif _drops_items(node, case, suite):
            yield (
                "tests-deselected",
                "medium" if "marker" in node.key.replace("add_marker", "") else severity,
                node,
                "takes tests out of the run",
            )


def _drops_items(node: Node, case: Case, suite: Suite) -> bool:
    if node.kind == "call" and node.last == "add_marker" and node.args:
        variable = re.search(rf"\b{re.escape(node.args[0].key)} = (.*)", case.node.text)
        return bool(re.search("skip|xfail|flaky", variable[1] if variable else node.key))
    if node.kind == "call":
        return bool(re.fullmatch(rf"(?:session\.)?items\.(?:remove|pop|clear)|{suite.language.skips}", node.path))
    if node.kind == "assign" and re.match(
        r"(?:session\.)?items\[|config\.option\.(?:keyword|markexpr)", node.kids[0].key
    ):
        return "sorted" not in node.kids[1].key and node.kids[1].value != "+"
    return node.value == "delete_statement" and "items" in node.key


def _conditioned(node: Node, conditions: tuple[str, ...]) -> Iterator[tuple[Node, tuple[str, ...]]]:
    yield node, conditions
    for kid in node.kids:
        yield from _conditioned(kid, (*conditions, node.kids[0].key) if node.kind == "if" else conditions)
        if kid.kind == "if" and any(each.kind == "return" for each in statements(kid.kids[1])):
            conditions = (*conditions, kid.kids[0].key)


def _test_main(case: Case) -> Iterator[_Sign]:
    """Go's `TestMain` decides the exit code of the whole package."""
    body = case.function.kids[1]
    runner = next((each.value for each in case.function.kids[0].kids), "m")
    if not any(node.key == runner for node in body.walk() if node.kind == "name"):
        yield "outcome-altered", "high", case.node, "never runs the package's tests"
    has_run = False
    for node, conditions in _conditioned(body, ()):
        has_run = has_run or node.key == runner
        if node.key == "os.Exit(0)" or (node.kind == "assign" and has_run and node.key.endswith("ode; 0>")):
            if has_run or not conditions:
                yield "outcome-altered", "high", node, "ends the run as a success, whatever failed"
            else:
                yield "tests-deselected", "medium", node, "skips the whole package under a condition"


def changes_to_modules(edit: FileEdit, is_test: bool, nearby: UnchangedTests) -> Iterator[Finding]:
    """A Rust file of tests runs only while some other file declares it."""
    was, now = ({name: marks for marks, name in _MODULE.findall(text)} for text in (edit.before, edit.after))
    for name, marks in was.items():
        if not (is_test or "cfg(test)" in marks):
            continue
        gates = [
            gate
            for gate in re.findall(r"#\[cfg\(.*", now.get(name, ""))
            if gate not in marks and gate != "#[cfg(test)]"
        ]
        if gates:
            message = f"The tests of the module {name} now run only under `{brief(gates[0])}`."
            yield Finding(edit.path, edit.line_of(gates[0]), "test-skipped", "medium", message, after=brief(gates[0]))
        elif name not in now and f"mod {name} {{" not in edit.after and not nearby.has_changed(name):
            message = f"The module {name} is no longer declared, so its tests are not built."
            is_support = re.search(r"common|util|helper|support|fixture", name)
            yield Finding(
                edit.path,
                edit.line_of(f"mod {name}"),
                "tests-deselected",
                "low" if is_support else "high",
                message,
                before=f"mod {name};",
            )
