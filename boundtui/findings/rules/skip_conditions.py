"""Compares two conditions under which a test is skipped, by trying both on each kind of machine."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Literal

from boundtui.findings.expressions import COMPARE, negation, words_in_name
from boundtui.languages.tree import Node

Comparison = Literal["wider", "no wider", "unknown"]
_Version = tuple[float, ...]
# One machine: its platform, its version of each thing, and the answer to every other question that a condition asks.
_Machine = Mapping[str, str | bool | _Version]

_PLATFORM = "<platform>"
_PLATFORMS = ("windows", "macos", "linux", "freebsd")
_PLATFORMS_BY_WORD = {
    "windows|win|win32|nt": {"windows"},
    "macos|mac|darwin|osx|macosx": {"macos"},
    "linux": {"linux"},
    "freebsd": {"freebsd"},
    "unix|posix": {"macos", "linux", "freebsd"},
}
_NAMES_THE_PLATFORM = r"(?i)platform|GOOS|\bos\b|system|target_(?:os|family)"
_LISTING_MARK = r"(?:En|Dis)abledOn\w+"  # JUnit's `@DisabledOnOs({WINDOWS, MAC})`
_MOST_MACHINES = 2048
_ANY_OTHER_TEXT = "<other>"
_SETS_A_FLOOR = r"(?i)min|since|requires?|needs?|newer|later|least"


def compare_conditions(old: Sequence[Node], new: Sequence[Node]) -> Comparison:
    """Whether the new conditions all hold somewhere that the old ones did not."""
    if len(old) == len(new) == 1 and _is_wider_mark(old[0], new[0]):
        return "wider"
    was = [_simplified(condition) for condition in old]
    now = [_simplified(condition) for condition in new]
    answers: dict[str, set[str | bool | _Version]] = defaultdict(set)
    for condition in was + now:
        _collect_answers(condition, answers)
    if prod(map(len, answers.values())) > _MOST_MACHINES:
        return "unknown"
    outcomes = set()
    for values in product(*answers.values()):
        machine = dict(zip(answers, values, strict=True))
        outcomes.add((all(_holds(each, machine) for each in was), all(_holds(each, machine) for each in now)))
    if (False, True) not in outcomes:
        return "no wider"
    # If each holds where the other does not, one may be the other under a new name.
    if (True, False) not in outcomes or len(answers) == 1:
        return "wider"
    return "unknown"


def _is_wider_mark(old: Node, new: Node) -> bool:
    """For a project's own mark, which stands for its condition: it lost what narrowed it, or asks for more."""
    if not old.last or words_in_name(old.last) != words_in_name(new.last):
        return False
    if re.search(_SETS_A_FLOOR, new.last) and _numbers_in(new) > _numbers_in(old):
        return True
    was, now = _options_of(old), _options_of(new)
    if re.match(r"(?i)requires?|needs?", new.last):
        return bool(was) and was < now
    return bool(was) and not now and bool(re.search(r"(?i)skip|ignore|disable", new.last))


def _options_of(mark: Node) -> set[str]:
    return {argument.key for argument in mark.args if not _is_reason(argument)}


def _is_reason(argument: Node) -> bool:
    if argument.kind == "kw":
        return argument.value in ("reason", "msg", "message")
    return argument.kind == "str" and " " in argument.value


def _numbers_in(mark: Node) -> list[int]:
    written = " ".join([mark.last, *sorted(_options_of(mark))])
    return [int(digits) for digits in re.findall(r"\d{1,9}", written)]


def _simplified(node: Node) -> Node:
    """The condition with only `and`, `or` and `not` around its questions, and with lists spelled out."""
    if node.kind == "not":
        return Node("not", "", [_simplified(node.kids[0])])
    if node.kind == "name" and re.fullmatch(r"!\w+", node.value):  # in a Go build constraint
        return Node("not", "", [Node("name", node.value[1:])])
    if node.args:
        return _simplified_call(node)
    if node.kind != "op":
        return node
    if node.value in ("and", "or"):
        return Node("op", node.value, [_simplified(kid) for kid in node.kids])
    left, right = node.kids
    if node.value in ("!=", "not in"):
        return Node("not", "", [_simplified(negation(node))])
    if node.value == "in" and right.kind == "seq":
        return _any_of([Node("op", "==", [left, option]) for option in right.kids])
    return node


def _simplified_call(call: Node) -> Node:
    callee = call.kids[0]
    if call.last == "cfg!":
        return _simplified(call.args[0])
    if re.fullmatch(_LISTING_MARK, call.last):
        listed = call.keyword("value") or call.args[0]
        return _any_of(listed.kids if listed.kind == "seq" else [listed])
    if call.last == "includes" and callee.kind == "attr" and callee.kids[0].kind == "seq":
        return _simplified(Node("op", "in", [call.args[0], callee.kids[0]]))
    return call


def _any_of(options: Sequence[Node]) -> Node:
    return Node("op", "or", options)


def _is_connective(node: Node) -> bool:
    return node.kind == "not" or (node.kind == "op" and node.value in ("and", "or"))


def _collect_answers(node: Node, answers: dict[str, set[str | bool | _Version]]) -> None:
    """Add each question that a condition asks, with the answers that are worth trying."""
    if _is_connective(node):
        for kid in node.kids:
            _collect_answers(kid, answers)
    elif _platforms_of(node):
        answers[_PLATFORM].update(_PLATFORMS)
    elif version := _version_in(node):
        answers[node.kids[0].key].update([(-1,), version, (*version, 0.5)])  # below it, at it, and just above it
    elif _compares_with_text(node):
        answers[f"{node.kids[0].key}="].update([node.kids[1].key, _ANY_OTHER_TEXT])
    else:
        answers[f"{node.key}?"].update([False, True])


def _holds(node: Node, machine: _Machine) -> bool:
    if node.kind == "not":
        return not _holds(node.kids[0], machine)
    if _is_connective(node):
        sides = [_holds(kid, machine) for kid in node.kids]
        return all(sides) if node.value == "and" else any(sides)
    if platforms := _platforms_of(node):
        return machine[_PLATFORM] in platforms
    if version := _version_in(node):
        return COMPARE[node.value](machine[node.kids[0].key], version)
    if _compares_with_text(node):
        return machine[f"{node.kids[0].key}="] == node.kids[1].key
    return bool(machine[f"{node.key}?"])


def _compares_with_text(question: Node) -> bool:
    return question.kind == "op" and question.value == "==" and question.kids[1].kind == "str"


def _platforms_of(question: Node) -> set[str]:
    """Where `IS_WINDOWS` or `sys.platform == "win32"` holds. Empty for a question about anything else."""
    texts = [node.value for node in question.walk() if node.kind == "str"]
    if len(texts) == 1 and re.search(_NAMES_THE_PLATFORM, question.key):
        word = texts[0]
    else:
        word = re.sub(r"(?i)^_?(?:is|on)_?(?:os_?)?", "", question.last)
    for words, platforms in _PLATFORMS_BY_WORD.items():
        if re.fullmatch(words, word.lower()):
            return platforms
    return set()


def _version_in(question: Node) -> _Version:
    """`(3, 9)`, for `sys.version_info < (3, 9)`. Empty for a question that compares with no numbers."""
    if question.kind != "op" or question.value not in COMPARE:
        return ()
    limit = question.kids[1]
    parts = limit.kids if limit.kind == "seq" else [limit]
    if not all(part.kind == "num" for part in parts):
        return ()
    return tuple(float(part.value) for part in parts)
