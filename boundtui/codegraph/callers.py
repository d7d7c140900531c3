"""The callers of a changed function that the change left alone."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from boundtui.codegraph.codebase import Codebase
from boundtui.languages.outline import Outline, Symbol, changed_symbols
from boundtui.languages.parsing import parse
from boundtui.languages.registry import LANGUAGES, grammar_of
from boundtui.languages.syntax import line_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_CONSTRUCTORS = frozenset().union(*(language.constructors for language in LANGUAGES))
# How the kinds of node for imports and exports begin, in any of the grammars.
_IMPORT_KINDS = ("import_", "use_", "export_clause")


@dataclass(frozen=True)
class Caller:
    """Where a file first uses a function. `sure` is false for a method, which is known by its name alone."""

    path: str
    line: int
    sure: bool


@dataclass(frozen=True)
class ChangedFunction:
    """A function that was edited or removed. `line` is where it is now, or 0 if it is gone."""

    name: str
    line: int
    callers: tuple[Caller, ...]

    @property
    def removed(self) -> bool:
        return not self.line


def untouched_callers(path: str, before: Codebase, after: Outline, touched: Collection[str]) -> list[ChangedFunction]:
    """The changed functions of a file that have callers outside `touched`.

    `path` is the file's name before the change. Untouched files are the same on both sides, so `before` serves.
    """
    edited = changed_symbols(before.files.outline(path), after)
    changed = {symbol.qualified_name: symbol for symbol in edited if symbol.callable}
    if not changed:
        return []
    spellings = _spellings_by_user(path, before, changed, touched)
    callers: dict[str, list[Caller]] = {}
    for done, (user, text) in enumerate(before.files.texts(sorted(spellings))):
        before.files.progress("Finding the calls", done, len(spellings))
        lines = _first_uses(text, user, set(spellings[user].values()))
        for name, word in spellings[user].items():
            if word in lines:
                caller = Caller(user, lines[word], sure=not _is_method(changed[name]))
                callers.setdefault(name, []).append(caller)
    lines_now = _lines_by_name(after)
    return [ChangedFunction(name, lines_now.get(name, 0), tuple(callers[name])) for name in changed if name in callers]


def _spellings_by_user(
    path: str, codebase: Codebase, functions: Mapping[str, Symbol], touched: Collection[str]
) -> dict[str, dict[str, str]]:
    """For each untouched file that may call some of the functions, the word by which it would call each."""
    uses = [use for use in codebase.consumers([path]) if use.user not in touched and use.kind != "mod"]
    imported = {use.user: use.names for use in uses}
    guessed = codebase.method_callers(path, list(filter(_is_method, functions.values())))
    default_export = codebase.files.outline(path).default_export
    spellings: dict[str, dict[str, str]] = {}
    for user, outline in codebase.files.outlines([*imported, *guessed]).items():
        if user in touched or user == path:
            continue
        for name, symbol in functions.items():
            if _is_method(symbol):
                word = _method_spelling(symbol, outline, imported.get(user, ()), guessed.get(user, ()))
            else:
                word = _function_spelling(symbol, outline, imported.get(user, ()), default_export)
            if word:
                spellings.setdefault(user, {})[name] = word
    return spellings


def _is_method(symbol: Symbol) -> bool:
    """False for a constructor, which is called by the name of its class."""
    return bool(symbol.owner) and symbol.name not in _CONSTRUCTORS and symbol.name != symbol.owner


def _method_spelling(method: Symbol, user: Outline, imported: Collection[str], guessed: Collection[str]) -> str:
    """The method's name if the file seems to call it, or else an empty string."""
    if method.name in guessed or (method.name in user.members and method.owner in imported):
        return method.name
    return ""


def _function_spelling(function: Symbol, user: Outline, imported: Collection[str], default_export: str) -> str:
    """The name, perhaps an alias, under which the file imports a function or a constructor's class, if it does."""
    name = function.owner or function.name
    if name not in imported:
        return ""
    may_be_default_import = name == default_export and name not in user.names
    for item in user.imports:
        imported_name = item.name or item.module.replace("::", ".").rpartition(".")[2]
        if item.binds and (imported_name == name or (imported_name == "default" and may_be_default_import)):
            return item.binds
    return name


def _lines_by_name(outline: Outline) -> dict[str, int]:
    """Where each name is defined. One that is only imported now has moved, and is not gone."""
    lines = {symbol.qualified_name: symbol.line for symbol in outline.symbols}
    for item in outline.imports:
        lines.setdefault(item.binds, item.line)
    return lines


def _first_uses(text: str, path: str, words: set[str]) -> dict[str, int]:
    """The line on which each word is first used, imports aside."""
    lines: dict[str, int] = {}
    pattern = "^(" + "|".join(word.replace("$", r"\$") for word in sorted(words)) + ")$"
    for node in parse(text, grammar_of(path) or "").find_all(pattern="$WORD", regex=pattern):
        if node.text() not in lines and _is_use(node):
            lines[node.text()] = line_of(node)
    return lines


def _is_use(node: "SgNode") -> bool:
    if not node.is_leaf() or not node.kind().endswith("identifier"):
        return False
    return not any(above.kind().startswith(_IMPORT_KINDS) for above in node.ancestors())
