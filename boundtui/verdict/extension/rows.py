"""What a new row of an old table may be."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from boundtui.languages.declarations import quoted
from boundtui.languages.extension import ASSERTS, ChangedFile, evaluated_parts, parent_of
from boundtui.languages.syntax import parts
from boundtui.verdict.extension.growth import Gain, Row, rows_of, statements_after
from boundtui.verdict.extension.tokens import tokens_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_SKIPPING_WORD = (
    r"(?:should_?|is_?)?(?:skip\w*|only|todo|x?fails?ing|xfail|focus(?:ed)?|pending|disabled?|ignored?|marks)"
)
_SKIPPING_FIELD = re.compile(rf"""(?i)["']?{_SKIPPING_WORD}["']?""")
_LABEL_FIELD = re.compile(r"""(?i)["']?(?:id|name|test_?name|title|desc|description)["']?""")
_PLAIN_KEY = re.compile(r"""(["'`])(?P<text>[^\\"'`$]*)\1|(?P<number>0|[1-9]\d{0,14})""")
_ENTRY_KINDS = ("pair", "keyed_element")


def row_objection(gain: Gain, file: ChangedFile) -> str:
    """Why the row may not arrive, as the end of "Line 3 adds the row ..., which ...", or an empty string."""
    old_rows = rows_of(gain.old_place)
    return (
        _skip_objection(gain.nodes, file)
        or _order_objection(gain, file)
        or _key_objection(gain.nodes, old_rows, file)
        or _code_objection(gain, old_rows, file)
        or _loop_objection(gain, file)
    )


def may_number_snapshots(file: ChangedFile) -> bool:
    """Snapshots are often matched to rows by position, so that a row in front takes an old row's."""
    return bool(re.search(r"(?i)snapshot|\bsnaps\.|_regression\b", file.old_root.text()))


def _order_objection(gain: Gain, file: ChangedFile) -> str:
    if gain.table.row_kind not in ("", gain.nodes[0].kind()):
        return "is not shaped like the old rows, and so changes how they are passed"
    if not gain.is_last and may_number_snapshots(file):
        return "could take an old row's snapshot; put it last"
    return ""


def _tokens(row: Row, file: ChangedFile) -> list[str]:
    return [token for raw in row for token in tokens_of(raw, file.rules)]


def _skip_objection(row: Row, file: ChangedFile) -> str:
    for name, value in _fields(row, file):
        if _SKIPPING_FIELD.fullmatch(name) and value not in ("false", "False"):
            return f"sets `{name}`, and so may skip or single out tests"
    return ""


def _fields(row: Row, file: ChangedFile) -> Iterator[tuple[str, str]]:
    """The name of each of the row's own fields, with the first token of its value."""
    tokens = _tokens(row, file)
    depth = 0
    for before, token, after, value in zip(["", *tokens], tokens, tokens[1:], [*tokens[2:], ""], strict=False):
        depth += (token in ("(", "[", "{")) - (token in (")", "]", "}"))
        is_shorthand = before in ("{", ",") and after in (",", "}") and token.isidentifier() and tokens[0] == "{"
        if depth == 1 and (after in (":", "=") or is_shorthand):
            yield token, "" if is_shorthand else value


def _key_objection(row: Row, old_rows: list[Row], file: ChangedFile) -> str:
    """In a map, the later of two entries replaces the earlier. In a list, two rows of one name cannot be told apart."""
    if any(_tokens(row, file) == _tokens(old, file) for old in old_rows):
        return "repeats an old row"
    if row[0].kind() in _ENTRY_KINDS or any(old and old[0].kind() in _ENTRY_KINDS for old in old_rows):
        keys = [_key_of(each) for each in (row, *old_rows)]
        if None in keys:
            return "may repeat an old key, since not every key is a plain string or number"
        if keys[0] in keys[1:]:
            return f"repeats the old key `{keys[0]}`"
    old_labels = [_labels(old, file) for old in old_rows]
    labels = _labels(row, file)
    if labels and old_labels.count(labels) == 1:  # a name that old rows share is data
        return f"repeats the old name `{min(labels)}`"
    return ""


def _key_of(row: Row) -> str | None:
    if len(row) != 1 or row[0].kind() not in _ENTRY_KINDS:
        return None
    key = parts(row[0])[0]
    if key.kind() == "property_identifier" and key.text().isascii() and "\\" not in key.text():
        return key.text()
    plain = _PLAIN_KEY.fullmatch(key.text())
    return plain and (plain["number"] or plain["text"])


def _labels(row: Row, file: ChangedFile) -> set[str]:
    named = (value for name, value in _fields(row, file) if _LABEL_FIELD.fullmatch(name))
    return {value[1:-1] for value in named if value.startswith(("'", '"', "`"))}


def _code_objection(gain: Gain, old_rows: list[Row], file: ChangedFile) -> str:
    """The whole table is built before any row is tested. So a row may call only what the old rows call."""
    usual_calls = {name for old in old_rows for raw in old for name in file.calls_in(raw)}
    for raw in gain.nodes:
        if raw.is_named() and (code := file.running_code(raw, usual_calls)):
            return f"runs {quoted(code.text())} before the old rows are tested"
    return ""


def _loop_objection(gain: Gain, file: ChangedFile) -> str:
    """A loop inside a test must be its checks and not its set-up, and no row may be able to end it."""
    loop = gain.table.loop
    if loop is None:
        return ""
    syntax = file.rules.bodies
    body = loop.field("body") or loop
    block = next((raw for raw in loop.ancestors() if raw.kind() in syntax.block_kinds), parent_of(loop))
    if not syntax.holds_checks(block) or not ASSERTS.search(body.text()):
        return "is set-up or an expected value, and not a case of its own"
    test = next(raw for raw in (*reversed(block.ancestors()), block) if _is_test_block(raw, file))
    if ending := syntax.open_ending(parent_of(test)):
        return f"could make the test pass through {quoted(ending)}"
    statement = next(raw for raw in (loop, *loop.ancestors()) if raw.parent() == block)
    return _later_checks_objection(gain, statement, body, file)


def _later_checks_objection(gain: Gain, statement: "SgNode", body: "SgNode", file: ChangedFile) -> str:
    """A row that runs before old checks must have no hold on them. `statement` holds the loop with that `body`."""
    syntax = file.rules.bodies
    later = [raw for raw in statements_after(statement, file.rules) if ASSERTS.search(raw.text())]
    if gain.is_last and not later:
        return ""
    for check in later:
        is_apart = check.text().startswith("for ") or syntax.is_subtest(check) or syntax.is_subtest(statement)
        if not is_apart or may_number_snapshots(file):
            return f"runs before the old {quoted(check.text())}"
    if way_out := _way_out_of_loop(body, file):
        return f"could end the test before old checks, through {quoted(way_out.text())}"
    return ""


def _way_out_of_loop(body: "SgNode", file: ChangedFile) -> "SgNode | None":
    """A jump or a skip in a loop's body, which a new row could reach."""
    for raw in evaluated_parts(body, file.rules.values):
        callee = file.rules.values.callee(raw) or ""
        if re.fullmatch(file.rules.bodies.leaves_loop, raw.kind()) or re.search(r"(?i)skip|assum|xfail", callee):
            return raw
    return None


def _is_test_block(raw: "SgNode", file: ChangedFile) -> bool:
    syntax = file.rules.bodies
    return raw.kind() in syntax.block_kinds and syntax.holds_checks(raw)
