"""The callers of a changed function that the change left alone."""

from collections.abc import Collection
from dataclasses import dataclass

from boundtui.codegraph.codebase import Codebase
from boundtui.languages.outline import Outline, Symbol, changed_symbols
from boundtui.languages.parsing import parse
from boundtui.languages.registry import LANGUAGES, grammar_of
from boundtui.languages.syntax import line_of

_CONSTRUCTORS = frozenset(name for language in LANGUAGES for name in language.constructors)


@dataclass(frozen=True)
class Caller:
    """`sure` is false for a method, which is known by its name alone."""

    path: str
    line: int
    sure: bool


@dataclass(frozen=True)
class ChangedFunction:
    """`line` is where it is now, or 0 if it is gone."""

    name: str
    line: int
    callers: tuple[Caller, ...]

    @property
    def removed(self) -> bool:
        return not self.line


def untouched_callers(path: str, before: Codebase, after: Outline, touched: Collection[str]) -> list[ChangedFunction]:
    """`path` is the file's name before the change. Untouched files are the same on both sides, so `before` serves."""
    old = before.files.outline(path)
    changed = {symbol.title: symbol for symbol in changed_symbols(old, after) if symbol.callable}
    if not changed:
        return []
    taken = {use.user: use.names for use in before.consumers([path]) if use.user not in touched and use.kind != "mod"}
    guessed = before.method_callers(path, list(filter(_is_method, changed.values())))
    outlines = before.files.outlines([*taken, *guessed])
    # For each file, the word to look for under each function's title.
    wanted: dict[str, dict[str, str]] = {}
    for user, outline in outlines.items():
        for title, symbol in changed.items() if user not in touched and user != path else ():
            if word := _spelling(symbol, outline, taken.get(user, frozenset()), guessed.get(user, ()), old.default):
                wanted.setdefault(user, {})[title] = word
    callers: dict[str, list[Caller]] = {}
    for done, (user, text) in enumerate(before.files.texts(sorted(wanted))):
        before.files.progress("Finding the calls", done, len(wanted))
        lines = _first_uses(text, user, set(wanted[user].values()))
        for title, word in wanted[user].items():
            if word in lines:
                callers.setdefault(title, []).append(Caller(user, lines[word], not _is_method(changed[title])))
    now = {symbol.title: symbol.line for symbol in after.symbols}
    now.update((item.binds, item.line) for item in after.imports if item.binds not in now)
    return [ChangedFunction(title, now.get(title, 0), tuple(callers[title])) for title in changed if title in callers]


def _is_method(symbol: Symbol) -> bool:
    return bool(symbol.owner) and symbol.name not in (*_CONSTRUCTORS, symbol.owner)


def _spelling(symbol: Symbol, user: Outline, taken: frozenset[str], guessed: Collection[str], default: str) -> str:
    """The word by which a file would call the symbol, if it can."""
    if _is_method(symbol):
        called = symbol.name in guessed or (symbol.name in user.members and symbol.owner in taken)
        return symbol.name if called else ""
    name = symbol.owner or symbol.name
    if name not in taken:
        return ""
    for item in user.imports:
        last = item.name or item.module.replace("::", ".").rpartition(".")[2]
        if item.binds and (last == name or (last == "default" and name == default and name not in user.names)):
            return item.binds
    return name


def _first_uses(text: str, path: str, words: set[str]) -> dict[str, int]:
    """Where each word is first used, imports aside."""
    lines: dict[str, int] = {}
    pattern = "^(" + "|".join(word.replace("$", r"\$") for word in sorted(words)) + ")$"
    for node in parse(text, grammar_of(path) or "").find_all(pattern="$WORD", regex=pattern):
        if node.text() not in lines and node.is_leaf() and node.kind().endswith("identifier"):
            kinds = [above.kind() for above in node.ancestors()]
            if not any(kind.startswith(("import_", "use_", "export_clause")) for kind in kinds):
                lines[node.text()] = line_of(node)
    return lines
