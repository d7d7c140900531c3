"""The `new_tests` rule: a frozen file may gain whole test cases, and nothing else.

This decides a verdict, so it names what may arrive and refuses the rest. Two proofs are needed. Every old line is still
there; and every old declaration is still a declaration of the same scope, with the same text.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from boundtui.findings.model import MAX_ANALYSED_BYTES, Finding, NewTestsResult
from boundtui.languages.parsing import first_error, grammar_of, parse
from boundtui.languages.testfiles import is_test_file
from boundtui.languages.testing import Declaration, TestingSyntax
from boundtui.languages.testing_registry import language_of
from boundtui.languages.tree import COMMENTS, TreeBuilder, brief

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Characters that end a line or a comment for a compiler but not for the parser, or that reorder what a reviewer sees.
_TREACHEROUS = re.compile("[\0-\x08\x0b-\x1f\x7f\x85\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")
_JAVA_ESCAPE = re.compile(r"\\u+00(?:[0-7][0-9a-fA-F])")
_NAMES = re.compile(r"(?:type_|package_|shorthand_property_)?identifier(?:_pattern)?")
_FRAMEWORK_BASE = re.compile(
    r"object|(?:(?:unittest|django\.test|junit\.framework)\.)?(?:IsolatedAsyncio|Simple)?TestCase"
)


class _RefusalError(Exception):
    pass


@dataclass(frozen=True)
class _Entry:
    """A declaration, with the attributes and directives that stand before it."""

    raw: "SgNode"
    prefixes: tuple["SgNode", ...]
    text: str
    item: Declaration

    @property
    def line(self) -> int:
        return (self.prefixes[0] if self.prefixes else self.raw).range().start.line + 1

    @property
    def frame(self) -> tuple[str, str]:
        """A group's text before and after its members."""
        assert self.item.body is not None
        start, body = self.raw.range().start.index, self.item.body.range()
        text = self.raw.text()
        heading = "\n".join([*(prefix.text() for prefix in self.prefixes), text[: body.start.index - start]])
        return re.sub(r"(?:\s*\n\s*#.*)*\s*$", "", heading), text[body.end.index - start :]


def check_new_tests(path: str, before: bytes | None, after: bytes | None) -> NewTestsResult:
    try:
        return NewTestsResult("", _arrivals(path, before, after))
    except _RefusalError as refusal:
        return NewTestsResult(str(refusal))
    except RecursionError:
        return NewTestsResult("The file is nested too deeply to be read.")


def _arrivals(path: str, before: bytes | None, after: bytes | None) -> tuple[Finding, ...]:
    grammar = grammar_of(path)
    if after is None:
        raise _RefusalError("The file was deleted.")
    if grammar is None:
        raise _RefusalError("The file is in a language that boundtui cannot parse.")
    inline = grammar == "rust" and before is not None
    if not (is_test_file(path) or inline) or "__mocks__" in path.split("/"):
        raise _RefusalError("The file is not one that a test runner collects.")
    old, new = _text(before or b""), _text(after)
    _vet_lines(old, new, grammar)
    roots = parse(old, grammar), parse(new, grammar)
    if line := first_error(roots[1]):
        raise _RefusalError(f"The file cannot be parsed at line {line}.")
    if first_error(roots[0]):
        raise _RefusalError("The file could not be parsed before the change.")
    language = language_of(grammar)
    if language.confirm and (doubt := language.confirm(old, new, roots[1])):
        raise _RefusalError(doubt)
    audit = _Audit(path, language, roots[0], is_new=before is None)
    audit.compare(roots[0], roots[1], ())
    if not audit.findings and not (audit.imports and before is not None):
        raise _RefusalError("The file changed, but gained no test.")
    return tuple(audit.findings)


def _text(data: bytes) -> str:
    if len(data) > MAX_ANALYSED_BYTES:
        raise _RefusalError("The file is larger than 1 MB, so it is not read.")
    try:
        return data.decode("utf-8-sig").replace("\r\n", "\n")
    except UnicodeDecodeError:
        raise _RefusalError("The file is not UTF-8 text.") from None


def _vet_lines(old: str, new: str, grammar: str) -> None:
    kept = old.removesuffix("\n").split("\n") if old else []
    position = 0
    for number, line in enumerate(new.split("\n"), 1):
        if position < len(kept) and line == kept[position]:
            position += 1
        elif _TREACHEROUS.search(line):
            raise _RefusalError(f"Line {number} holds a control character, which can hide code from a reader.")
        elif grammar == "java" and any(int(found[-2:], 16) in b'\n\r"\\*/' for found in _JAVA_ESCAPE.findall(line)):
            raise _RefusalError(f"Line {number} holds a Unicode escape, which can hide code from a reader.")
    if position < len(kept):
        raise _RefusalError(f"Line {position + 1} of the old file was changed or removed.")


class _Audit:
    def __init__(self, path: str, language: TestingSyntax, old_root: "SgNode", is_new: bool) -> None:
        self.path = path
        self.language = language
        self.is_new = is_new or not old_root.text().strip()
        self.findings: list[Finding] = []
        self.imports = 0
        self.old = list(self._everything(old_root, ()))
        self.bound = {name: origin for entry in self.old for name, origin in entry.item.bindings.items()}
        declared = Counter(entry.item.name for entry in self.old if entry.item.kind == "test")
        self.taken = set(_mentions(old_root) - declared) | set(self.bound)

    def _everything(self, body: "SgNode", scope: tuple[str, ...]) -> Iterator[_Entry]:
        for entry in self._entries(body, scope):
            yield entry
            if entry.item.body is not None:
                yield from self._everything(entry.item.body, (*scope, entry.item.name))

    def _entries(self, body: "SgNode", scope: tuple[str, ...]) -> list[_Entry]:
        entries: list[_Entry] = []
        prefixes: list[SgNode] = []
        for raw in body.named_children():
            if raw.kind() in COMMENTS:
                if not re.search(self.language.directives, raw.text(), re.DOTALL):
                    continue
                if not scope and all(entry.item.kind == "preamble" for entry in entries):
                    objection = f"the directive `{brief(raw.text(), 60)}`"
                    entries.append(_Entry(raw, (), raw.text(), Declaration("preamble", objection=objection)))
                    continue
            if raw.kind() in COMMENTS or raw.kind() in self.language.prefixes:
                prefixes.append(raw)
                continue
            item = self.language.item(raw, [each for each in prefixes if each.kind() not in COMMENTS], scope)
            text = "\n".join([*(prefix.text() for prefix in prefixes), _without_trailing_comments(raw)])
            entries.append(_Entry(raw, tuple(prefixes), text, item))
            prefixes = []
        return entries + [_Entry(raw, (), raw.text(), Declaration("other")) for raw in prefixes]

    def compare(self, old: "SgNode", new: "SgNode", scope: tuple[str, ...], bases: Sequence[str] = ()) -> None:
        was, now = self._entries(old, scope), self._entries(new, scope)
        siblings = {entry.item.name for entry in was if entry.item.kind != "import"}
        position, arrived = 0, list[_Entry]()
        for entry in now:
            if position < len(was) and self._continues(was[position], entry, scope):
                if arrived and entry.item.kind == "preamble":
                    raise _refusal(
                        arrived[0], arrived[0].item.objection or "code above the opening of its file or class"
                    )
                position += 1
            else:
                arrived.append(entry)
        if position < len(was):
            lost = was[position]
            what = f"`{brief(lost.item.name or lost.raw.text(), 60)}`"
            raise _RefusalError(f"The added lines change {what}, which was at line {lost.line}.")
        for entry in arrived:
            if entry.item.kind == "test":
                self._vet_inheritance(entry, scope, bases)
            self._admit(entry, scope, siblings, is_fresh_scope=self.is_new)

    def _continues(self, old: _Entry, new: _Entry, scope: tuple[str, ...]) -> bool:
        if old.text == new.text:
            return True
        if (old.item.kind, old.item.name) != (new.item.kind, new.item.name):
            return False
        if old.item.body is not None and new.item.body is not None and old.frame == new.frame:
            self.compare(old.item.body, new.item.body, (*scope, old.item.name), old.item.bases)
            return True
        same_prefixes = [each.text() for each in old.prefixes] == [each.text() for each in new.prefixes]
        grew = old.item.bindings and old.item.bindings.items() <= new.item.bindings.items()
        if grew and same_prefixes and old.text.partition("\n")[0] == new.text.partition("\n")[0]:
            self._admit_import(new, [name for name in new.item.bindings if name not in old.item.bindings], scope, False)
            return True
        return False

    def _vet_inheritance(self, entry: _Entry, scope: tuple[str, ...], bases: Sequence[str]) -> None:
        """A method can replace an inherited test, so every class that it might come from must be in sight."""
        groups = {each.item.name: each.item.bases for each in self.old if each.item.kind == "group"}
        related = bool(scope) and any(scope[-1] in parents for parents in groups.values())
        waiting, seen = list(bases), set()
        while waiting:
            base = waiting.pop()
            if base in groups and base not in seen:
                related = True
                seen.add(base)
                waiting += groups[base]
            elif base not in groups and not _FRAMEWORK_BASE.fullmatch(base):
                why = f"`{entry.item.name}` where it could replace a test from `{base}`; use a new class"
                raise _refusal(entry, why)
        if related and any(each.item.name == entry.item.name for each in self.old):
            raise _refusal(entry, f"`{entry.item.name}`, which can replace an inherited test")

    def _admit(self, entry: _Entry, scope: tuple[str, ...], siblings: set[str], is_fresh_scope: bool) -> None:
        item = entry.item
        directive = next((prefix for prefix in entry.prefixes if prefix.kind() in COMMENTS), None)
        if directive:
            raise _refusal(entry, f"the directive `{brief(directive.text(), 60)}`")
        if item.kind == "import":
            self._admit_import(entry, list(item.bindings), scope, is_fresh_scope)
        elif item.objection or item.kind == "other" or (item.kind == "preamble" and not is_fresh_scope):
            raise _refusal(
                entry, item.objection or f"`{brief(entry.raw.text(), 60)}`, which is neither a test nor an import"
            )
        elif item.kind != "preamble":
            is_title = not entry.raw.field("name") and not entry.raw.field("definition")
            shadows = not is_title and item.name in self.taken and not (scope and is_fresh_scope)
            if item.name in siblings or shadows or not (is_title or item.name.isascii() or _is_normal(item.name)):
                raise _refusal(entry, f"`{brief(item.name, 60)}`, a name that the file already uses")
            siblings.add(item.name)
            self._admit_test(entry) if item.body is None else self._admit_group(entry, item.body, scope)

    def _admit_group(self, entry: _Entry, body: "SgNode", scope: tuple[str, ...]) -> None:
        inside, siblings, known = (*scope, entry.item.name), set[str](), len(self.findings)
        for member in self._entries(body, inside):
            self._admit(member, inside, siblings, is_fresh_scope=True)
        if len(self.findings) == known:
            raise _refusal(entry, f"`{brief(entry.item.name, 60)}`, which holds no test")

    def _admit_test(self, entry: _Entry) -> None:
        name, reader, language = entry.item.name, TreeBuilder(self.language.shapes), self.language
        for node in reader.read(entry.raw).walk():
            if node.kind not in ("call", "attr", "raise"):
                continue
            path = node.kids[0].path if node.kind == "raise" and node.kids else node.path
            if re.fullmatch(f"{language.skips}|{language.assumes}", path) or re.fullmatch(
                r"(?:it|test|describe)\.only", path
            ):
                raise _refusal(entry, f"`{brief(name, 60)}`, which holds a skip: `{brief(node.text, 60)}`")
            if re.fullmatch(language.exits, path):
                raise _refusal(entry, f"`{brief(name, 60)}`, which can end the whole run: `{brief(node.text, 60)}`")
        if reader.too_deep:
            raise _refusal(entry, f"`{brief(name, 60)}`, which is nested too deeply to be read")
        message = f"The new test {name} does not score, and can still affect the tests that run after it."
        self.findings.append(Finding(self.path, entry.line, "test-added", "low", message, name))

    def _admit_import(self, entry: _Entry, names: Sequence[str], scope: tuple[str, ...], is_fresh_scope: bool) -> None:
        if entry.item.objection:
            raise _refusal(entry, entry.item.objection)
        if not scope and not is_test_file(self.path):
            raise _refusal(entry, "an import outside the file's tests")
        for name in names:
            origin = entry.item.bindings[name]
            if name.startswith("_ ") and self.path.endswith(".go"):
                raise _refusal(entry, f"an import of `{origin}` that binds no name, and is there for its side effects")
            if is_fresh_scope:
                continue
            if " " in name:
                raise _refusal(entry, f"an import of `{origin}` whose names cannot be shown to be fresh")
            head = name.partition(".")[0]
            same_package = name == origin and any(
                old.partition(".")[0] == head and old == source for old, source in self.bound.items()
            )
            if name in self.bound or (head in self.taken and not same_package) or not _is_normal(name):
                raise _refusal(entry, f"an import of `{name}`, a name that the file already uses")
            if any(each.item.name == head and each.item.kind != "import" for each in self.old):
                raise _refusal(entry, f"an import of `{name}`, which replaces a test")
        self.imports += 1


def _refusal(entry: _Entry, what: str) -> _RefusalError:
    return _RefusalError(f"Line {entry.line} adds {what}.")


def _is_normal(name: str) -> bool:
    """Python reads a full-width letter as the plain one, and JavaScript reads `\\u0061` as `a`."""
    import unicodedata

    return "\\" not in name and unicodedata.normalize("NFKC", name) == name


def _mentions(root: "SgNode") -> Counter[str]:
    """Every name that stands by itself, as against a member after a dot or an argument's label."""
    found: Counter[str] = Counter()
    stack = [root]
    while stack:
        node, previous = stack.pop(), ""
        members = node.children()
        for child in members[1:] if node.kind() == "keyword_argument" else members:
            kind = child.kind()
            if _NAMES.fullmatch(kind):
                found[child.text()] += previous != "."
            elif previous != "from" or kind != "dotted_name":
                stack.append(child)
            previous = kind
    return +found


def _without_trailing_comments(raw: "SgNode") -> str:
    """In Python, a comment above the next test is parsed as the end of this one."""
    last = raw
    while members := [child for child in last.children() if child.kind() not in COMMENTS]:
        if "string" in last.kind():
            break
        last = members[-1]
    return raw.text()[: last.range().end.index - raw.range().start.index]
