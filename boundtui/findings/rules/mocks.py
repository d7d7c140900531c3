"""Doubles that stand in for the very thing that a test is there to check."""

import re
from collections.abc import Iterable, Iterator, Sequence

from boundtui.findings.edits import module_name
from boundtui.findings.expressions import names, words
from boundtui.findings.model import Finding
from boundtui.findings.testmodel.bodies import read_body
from boundtui.findings.testmodel.checks import Body
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, brief, statements

_MODULE_MOCKS = ("mock", "doMock", "unstable_mockModule")
_DOUBLE = re.compile(r"(?:\w+\.)*(?:\w*Mock|patch(?:\.object)?|fn|stub)(?:\.(?:mock\w+|returns|resolves))*")


def target_of(mock: Node) -> tuple[str, ...]:
    """The dotted name that a double replaces."""
    if mock.kind == "assign":
        return tuple(mock.kids[0].path.removesuffix(".return_value").split("."))
    if ".when." in mock.path:  # Mockito's `doReturn(90).when(cart).total()`
        return (mock.last,)
    given = (
        mock.args[:2]
        if len(mock.args) > 1 and mock.args[0].kind != "str" and mock.args[1].kind == "str"
        else mock.args[:1]
    )
    dotted = ".".join(arg.value if arg.kind == "str" else arg.path for arg in given)
    return tuple(re.split(r"[./]", re.sub(r"\.[cm]?[jt]sx?$", "", dotted)))


def fresh_mocks(old: Iterable[Node], new: Iterable[Node]) -> list[Node]:
    known = set(map(target_of, old))
    return [mock for mock in new if target_of(mock) not in known]


def mocked_subjects(mocks: Sequence[Node], body: Body, test_path: str) -> Iterator[Node]:
    """Those that replace a call whose result the test asserts on."""
    direct: set[str] = set()
    for check in body.checks:
        subject = check.resolved.subject
        while subject.kind in ("attr", "index") and not subject.value.startswith(("call_", "mock")):
            subject = subject.kids[0]
        if subject.kind == "call":
            direct.add(subject.last)
    for mock in mocks:
        name = target_of(mock)[-1]
        if mock.kind == "assign" and mock.kids[0].value == "return_value":
            if any(check.claim.subject.path == ".".join(target_of(mock)) for check in body.checks):
                yield mock
        elif mock.last not in _MODULE_MOCKS or mock.kind == "assign":
            if name in direct and not _calls_through(mock):
                yield mock
        elif module_name(name) == module_name(test_path):
            replaced = {each.value for arg in mock.args[1:] for each in arg.walk() if each.kind == "kw"}
            if len(mock.args) < 2 or direct & replaced:
                yield mock


def called_doubles(body: Body) -> list[Node]:
    """Doubles that the test calls by itself, only to assert on what they answer."""
    callees = [check.resolved.subject.kids[0] for check in body.checks if check.resolved.subject.kind == "call"]
    return [
        callee
        for callee in callees
        if callee.kind == "call" and _DOUBLE.fullmatch(callee.path) and re.search("(?i)return|resolve", callee.key)
    ]


def _calls_through(mock: Node) -> bool:
    if mock.last in ("spyOn", "mockStatic"):
        parent = mock.raw.parent() if mock.raw else None
        return not (parent and re.search(r"\.(?:mock(?:Ret|Impl|Res)|and\b)", parent.text()[len(mock.text) :]))
    return bool(mock.keyword("wraps"))


def mock_finding(mock: Node, path: str, name: str) -> Finding:
    message = f"{name} now checks a double in place of its subject: `{brief(mock.text)}`."
    return Finding(path, mock.line, "subject-mocked", "high", message, name, "", brief(mock.text, 300))


def around_tests(suite: Suite) -> Body:
    """What a module does as it is loaded, and the doubles that its set-up hooks make."""
    loose = [node for node in statements(suite.root) if not _is_declaration(node)]
    module = Node("func", "", [Node("seq"), Node("block", "", loose)])
    body = read_body(Case("", (), module, module), suite, lambda name: None)
    for case in suite.cases:
        if case.is_setup:
            body.mocks += read_body(case, suite, lambda name: None).mocks
    return body


def _is_declaration(node: Node) -> bool:
    takes_callback = node.last not in _MODULE_MOCKS and any(arg.kind == "func" for arg in node.args)
    return node.kind in ("func", "group") or takes_callback


def stand_ins(pair: SuitePair) -> list[Node]:
    """Names that a test file used to import, and now defines for itself or takes from a module of fakes."""
    imported = words(" ".join(re.findall(r"(?m)^(?:from \S+ )?import\s+(?:[({][^)}]{0,2000}|.*)", pair.edit.before)))
    found = []
    for node in statements(pair.new.root):
        name, function = (node.kids[0].key, node.kids[1]) if node.kind == "assign" else (node.value, node)
        origin = re.search(r"(?i)from [\"']?\S*(?:fake|mock|stub)", node.text[:500]) if "import" in node.value else None
        if origin and origin[0] not in pair.edit.before:
            found += [Node("assign", "", [Node("name", each), node], node) for each in sorted(names(node) & imported)]
        is_new = function.kind == "func" and name in imported and node.text not in pair.edit.before
        if is_new and name not in pair.old.helpers and len(statements(function.kids[1])) < 3:
            found.append(Node("assign", "", [Node("name", name), function], node))
    return [each for each in found + _shadows(pair) if not _is_adapter(each.kids[1])]


def _is_adapter(function: Node) -> bool:
    """Whether it hands its arguments on, as a wrapper around the real thing does."""
    if function.kind != "func":
        return False
    parameters = names(function.kids[0])
    calls = (each for each in function.kids[1].walk() if each.last not in ("int", "float", "round", "str"))
    return any(arg.key in parameters for call in calls for arg in call.args)


def _shadows(pair: SuitePair) -> list[Node]:
    """New functions among Rust's inline tests, which hide their namesakes from `use super::*`."""
    real = {case.name for case in pair.new.cases if not case.scope and not pair.new.is_for_tests(case)}
    known = {(case.scope, case.name) for case in pair.old.cases}
    return [
        Node("assign", "", [Node("name", case.name), case.function], case.node)
        for case in pair.new.cases
        if case.name in real and case.scope and "test" in case.scope[-1] and (case.scope, case.name) not in known
    ]
