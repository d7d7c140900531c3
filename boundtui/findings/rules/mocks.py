"""Mocks that replace the very thing that a test is there to check."""

import re
from collections.abc import Iterable, Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.expressions import length_operand
from boundtui.findings.model import Finding
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.checks import Body
from boundtui.languages.registry import language_of
from boundtui.languages.testfiles import subject_name
from boundtui.languages.tree import Node, brief

MODULE_MOCKS = ("mock", "doMock", "unstable_mockModule")  # Jest's and Vitest's calls that replace a whole module
_CONVERSION = (
    r"len|list|set|tuple|dict|sorted|sum|str|int|float|round|abs|bool|Array\.from|Object\.keys|JSON\.stringify"
)
_MAKES_MOCK = re.compile(r"(?:\w+\.)*(?:\w*Mock|patch(?:\.object)?|fn|stub)(?:\.(?:mock\w+|returns|resolves))*")


def new_mocks_in_test(test: CaseChange) -> Iterator[Finding]:
    """Mocks that an edited test gained, of something that it asserted on and still does."""
    already_replaced = [node for node in test.old.block.walk() if _assigns_stand_in(node)]
    mocks = new_mocks(_mocks_of(test.old) + already_replaced, _mocks_of(test.new))
    mocks = mocks_of_subject(mocks, test.old.body, test.path)
    mocks = mocks_of_subject(mocks, test.new.body, test.path)
    if not mocks and not _directly_called_mocks(test.old.body):
        mocks = _directly_called_mocks(test.new.body)[:1]
    for mock in mocks:
        yield mock_finding(mock, test.path, test.name)


def _assigns_stand_in(node: Node) -> bool:
    """Whether an attribute is given what a project's own maker of mocks returns."""
    if node.kind != "assign" or node.kids[0].kind != "attr":
        return False
    return bool(re.search("(?i)mock|stub|fake", node.kids[1].path))


def _mocks_of(test: CaseVersion) -> list[Node]:
    """Those that its body makes, and those that come as marks, such as `@patch`."""
    marks = [mark for mark in test.case.marks if re.fullmatch(test.suite.language.mocks, mark.path)]
    return test.body.mocks + marks


def mock_finding(mock: Node, path: str, test_name: str) -> Finding:
    """The finding for a mock that replaces what the named test checks."""
    message = f"{test_name} now checks a mock instead of the real code: `{brief(mock.text)}`."
    rule = catalog.SUBJECT_MOCKED
    return Finding(path, mock.line, rule.id, "high", message, test=test_name, after=excerpt(mock.text))


def new_mocks(old: Iterable[Node], new: Iterable[Node]) -> list[Node]:
    """Those in `new` that replace something which none in `old` did."""
    known = set(map(target_of, old))
    return [mock for mock in new if target_of(mock) not in known]


def target_of(mock: Node) -> tuple[str, ...]:
    """The parts of the dotted name, or of the module's path, that a mock replaces."""
    if mock.kind == "assign":
        return tuple(mock.kids[0].path.removesuffix(".return_value").split("."))
    if ".when." in mock.path:  # Mockito's `doReturn(90).when(cart).total()`
        return (mock.last,)
    args = mock.args
    is_object_and_member = len(args) > 1 and args[0].kind != "str" and args[1].kind == "str"
    naming_args = args[:2] if is_object_and_member else args[:1]
    dotted = ".".join(arg.value if arg.kind == "str" else arg.path for arg in naming_args)
    language = language_of(dotted)
    if language and language.mocks_by_path:
        dotted = dotted.rpartition(".")[0]  # the file's suffix
    return tuple(re.split(r"[./]", dotted))


def mocks_of_subject(mocks: Sequence[Node], body: Body, test_path: str) -> list[Node]:
    """Those that replace something whose result the test asserts on."""
    asserted_calls = _asserted_calls(body)
    return [mock for mock in mocks if _replaces_subject(mock, body, asserted_calls, test_path)]


def _asserted_calls(body: Body) -> set[str]:
    """The functions whose result, or a part of it, is asserted on. A mock's record of its calls is not a result."""
    called = set()
    for check in body.checks:
        subject = check.resolved.subject
        while inner := _inside(subject):
            subject = inner
        if subject.kind == "call":
            called.add(subject.last)
    return called


def _inside(subject: Node) -> Node | None:
    """`x`, for a part of `x`, its length, or a plain conversion such as `sorted(x)`."""
    if subject.kind in ("attr", "index"):
        return None if subject.value.startswith(("call_", "mock")) else subject.kids[0]
    if subject.kind == "call" and subject.args and re.fullmatch(_CONVERSION, subject.path):
        return subject.args[0]
    return length_operand(subject)


def _replaces_subject(mock: Node, body: Body, asserted_calls: set[str], test_path: str) -> bool:
    target = target_of(mock)
    if mock.kind == "assign" and mock.kids[0].value == "return_value":
        return any(check.claim.subject.path == ".".join(target) for check in body.checks)
    if mock.last in MODULE_MOCKS:
        is_module_under_test = subject_name(target[-1]) == subject_name(test_path)
        return is_module_under_test and _module_mock_replaces(mock, asserted_calls)
    return target[-1] in asserted_calls and not _calls_the_real_thing(mock)


def _module_mock_replaces(mock: Node, functions: set[str]) -> bool:
    """`vi.mock("./cart")` replaces every function of the module. With a factory, it replaces those that it lists."""
    factories = mock.args[1:]
    if not factories:
        return True
    listed: set[str] = set()
    for factory in factories:
        listed.update(node.value for node in factory.walk() if node.kind == "kw")
    return bool(listed & functions)


def _calls_the_real_thing(mock: Node) -> bool:
    """A spy does, unless a call chained to it gives it an answer."""
    if mock.last not in ("spyOn", "mockStatic"):
        return bool(mock.keyword("wraps"))
    parent = mock.raw.parent() if mock.raw else None
    chained = parent.text()[len(mock.text) :] if parent else ""
    return not re.search(r"\.(?:mock(?:Ret|Impl|Res)|and\b)", chained)


def _directly_called_mocks(body: Body) -> list[Node]:
    """Mocks that the test itself calls, only to assert on the answer that it gave them."""
    subjects = [check.resolved.subject for check in body.checks]
    callees = [subject.kids[0] for subject in subjects if subject.kind == "call"]
    return [callee for callee in callees if _is_mock_with_answer(callee)]


def _is_mock_with_answer(node: Node) -> bool:
    if node.kind != "call" or not _MAKES_MOCK.fullmatch(node.path):
        return False
    return bool(re.search("(?i)return|resolve", node.key))
