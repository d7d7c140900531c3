"""Reads the marks on a test, such as decorators and annotations, that skip it, retry it or let it fail."""

import re
from collections.abc import Mapping

from boundtui.findings.expressions import negation, substitute, truth, words_in_name
from boundtui.findings.testmodel.checks import Escape
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node

# What a mark does, by its name in lower case and without underscores. The first match wins.
_KINDS = {
    "skip unless": r"skipunless\w*|runif|go:build|enabled(?:if|on|for|in)\w*",
    "skip": "skip|ignore|disabled|todo|fixme|pending|nottest",
    "skip if": (
        r"skipif\w*|disabled(?:if|on|for|in)\w*|(?:skip|requires?|needs?|only(?=.))\w+|\w+only|quarantined?"
        r"|\w+skip(?:if|on|unless)\w*|not(?:on|for|under|windows|mac|linux|pypy)\w*|(?:since|min|max)\w*version"
    ),
    "xfail": r"xfail\w*|expectedfailure|fails?|failing",
    "only": "only",
    "retry": r"flaky|retry\w*|retries|rerun\w*|repeatedifexceptionstest",
}
# A project's own mark, by the words in its name. `ignore_warnings` and `disable_socket` switch off something else.
_OWN_SKIP = (
    r"(?<!\bno )(?<!\bnot )(?<!\bnever )\b(?:skip(?:ped)?|xfail|broken|quarantined?|flaky|fails (?:if|on|with)"
    r"|known (?:error|fail|issue|bug)\w*|expected? (?:to )?fail\w*|(?:run|enabled) (?:only|if|when|unless)"
    r"|(?:ignored?|disabled?)(?:$| (?:if|on|for|in|when|unless|under|until|with|test|windows|mac|macos|linux|ci)))\b"
)
_ABOUT_DATA = r"(?i)json|xml|yaml|bson"  # `@JsonIgnore` hides a property
_LABELS = ("tag", "tags", "category")
_LEFT_OUT_BY_LABEL = r"(?i)flak|quarantin|unstable|broken|manual|ignore|disabled|skip"
_MARKS_THAT_TAKE_A_CONDITION = ("skipif", "skipunless", "runif", "go:build")


def escapes_in_marks(case: Case, constants: Mapping[str, Node]) -> list[Escape]:
    """The escapes that a test's marks stand for. A mark may be a constant that holds one."""
    escapes = []
    for written in case.marks:
        escapes += _escapes_in_mark(written, substitute(written, constants))
    return escapes


def _escapes_in_mark(written: Node, mark: Node) -> list[Escape]:
    """`mark` is `written` with its constants replaced by their values."""
    name = mark.last.replace("_", "").lower()
    kind = next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, name)), None)
    match kind:
        case None if name in _LABELS and re.search(_LEFT_OUT_BY_LABEL, mark.key):
            return [Escape("skip", (mark,), written)]
        case None if _is_named_like_a_skip(mark.last) or _picks_compilers(mark):
            return [Escape("skip", (mark,), written)]
        case None if name.endswith("test"):
            return [Escape("skip", (option,), written) for option in mark.args if _is_skipping_option(option)]
        case None:
            return _escapes_in_table(name, written, mark)
        case "skip if":
            return [Escape("skip", (_skip_condition(name, mark),), written)]
        case "skip unless":
            return [Escape("skip", (negation(_skip_condition(name, mark)),), written)]
        case "xfail":
            return [_expected_failure(written, mark)]
        case "retry":
            retries = next((float(node.value) for node in mark.walk() if node.kind == "num"), 0)
            condition = mark.keyword("condition")
            return [Escape("retry", (condition,) if condition else (), written, leeway=retries)]
    return [Escape(kind, (), written)]


def _is_named_like_a_skip(name: str) -> bool:
    return bool(re.search(_OWN_SKIP, " ".join(words_in_name(name)))) and not re.search(_ABOUT_DATA, name)


def _picks_compilers(mark: Node) -> bool:
    return mark.path.startswith("rustversion.") and mark.last != "attr"


def _is_skipping_option(option: Node) -> bool:
    """For an argument of the mark that makes a test: `#[db_test(ignore_windows = "slow")]`, `groups = "broken"`."""
    if option.kind != "kw" or option.kids[0].key == "false":
        return False
    if option.value == "groups":
        return bool(re.search(_LEFT_OUT_BY_LABEL, option.key))
    return _is_named_like_a_skip(option.value) or option.value.startswith("requires")


def _escapes_in_table(name: str, written: Node, mark: Node) -> list[Escape]:
    """A table with no rows never runs, and pytest can skip a single row with `marks=`."""
    if name in ("parametrize", "each") and any(arg.key == "[]" for arg in written.args[:2]):
        return [Escape("skip", (), written)]
    if name != "parametrize":
        return []
    row_marks = [node for node in mark.walk() if node.kind == "kw" and node.value == "marks"]
    return [Escape("skip", (node,), node) for node in row_marks if re.search("skip|xfail", node.key)]


def _skip_condition(name: str, mark: Node) -> Node:
    """The mark's condition. Where that cannot be read, as in `@requires_network`, the whole mark stands for it."""
    condition = _condition_argument(mark)
    if name in _MARKS_THAT_TAKE_A_CONDITION and condition and condition.kind != "str":
        return condition
    return mark


def _expected_failure(written: Node, mark: Node) -> Escape:
    condition = _condition_argument(mark)
    guards = (condition,) if condition else ()
    strict = mark.keyword("strict")
    is_strict = strict is not None and truth(strict)
    return Escape("xfail", guards, written, leeway=0 if is_strict else 1)


def _condition_argument(mark: Node) -> Node | None:
    first_positional = next((arg for arg in mark.args if arg.kind != "kw"), None)
    return mark.keyword("condition") or first_positional
