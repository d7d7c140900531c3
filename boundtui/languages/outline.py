"""What one source file imports, defines and mentions. It depends on the content alone, so it can be cached."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from boundtui.languages.syntax import line_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# "lazy" is inside a function or for types only; "mod" is Rust's declaration of a child module.
ImportKind = Literal["import", "lazy", "mod"]


class Import(NamedTuple):
    """One imported name. `name` is empty for the module itself and `*` for all that it holds."""

    module: str
    name: str
    line: int
    binds: str = ""
    kind: ImportKind = "import"
    forwards: bool = False


class Symbol(NamedTuple):
    """A definition. `owner` is a method's type; `digest` changes with its text, but not with its layout."""

    name: str
    owner: str
    line: int
    end: int
    digest: int
    callable: bool

    @property
    def title(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


@dataclass(frozen=True)
class Outline:
    imports: tuple[Import, ...] = ()
    symbols: tuple[Symbol, ...] = ()
    names: frozenset[str] = frozenset()
    members: frozenset[str] = frozenset()
    package: str = ""
    default: str = ""

    @cached_property
    def defines(self) -> frozenset[str]:
        return frozenset(symbol.name for symbol in self.symbols if not symbol.owner)

    @cached_property
    def methods(self) -> frozenset[str]:
        return frozenset(symbol.name for symbol in self.symbols if symbol.owner)


def changed_symbols(before: Outline, after: Outline) -> list[Symbol]:
    """Definitions that were edited or removed, as they stood before."""
    kept = {(symbol.title, symbol.digest) for symbol in after.symbols}
    return [symbol for symbol in before.symbols if (symbol.title, symbol.digest) not in kept]


def pairs_of(root: "SgNode", *kinds: str) -> dict[str, dict[str, int]]:
    """Every plain dotted name `a.b.c`, as {"a": {"b.c": first line}}."""
    found: dict[str, dict[str, int]] = {}
    seen: set[str] = set()
    for node in root.find_all(any=[{"kind": kind} for kind in kinds], regex=r"^[\w$]+(\.[\w$]+){1,12}$"):
        if (text := node.text()) not in seen:
            seen.add(text)
            head, _, rest = text.partition(".")
            found.setdefault(head, {})[rest] = line_of(node)
    return found


def symbol_of(node: "SgNode", name: str, *, owner: str = "", callable: bool = False) -> Symbol:
    span = node.range()
    digest = zlib.crc32("".join(node.text().split()).encode())
    return Symbol(name, owner, span.start.line + 1, span.end.line + 1, digest, callable)
