"""What one source file imports, defines and mentions. It depends on the content alone, so it can be cached.

Raise `VERSION` in codegraph/cache.py when these types change, or when the same text gets another outline.
"""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from boundtui.languages.syntax import line_of, without_whitespace

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# "lazy" is inside a function or for types only; "mod" is Rust's declaration of a child module.
ImportKind = Literal["import", "lazy", "mod"]
# Every plain dotted name `a.b.c` in a file, as {"a": {"b.c": its first line}}.
DottedNames = dict[str, dict[str, int]]


class Import(NamedTuple):
    """One imported name."""

    module: str
    name: str  # empty for the module itself, and `*` for all that it holds
    line: int
    binds: str = ""  # what it is called in the importing file
    kind: ImportKind = "import"
    reexports: bool = False  # other files can import it from the importing file


class Symbol(NamedTuple):
    """A definition."""

    name: str
    owner: str  # a method's type
    line: int
    end: int
    digest: int  # changes with its text, but not with its whitespace
    callable: bool

    @property
    def qualified_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name


@dataclass(frozen=True)
class Outline:
    """All that the import graph needs to know of one file."""

    imports: tuple[Import, ...] = ()
    symbols: tuple[Symbol, ...] = ()
    names: frozenset[str] = frozenset()  # every name that it mentions
    members: frozenset[str] = frozenset()  # the names that it mentions after a dot
    package: str = ""  # the package that it declares itself to be in
    default_export: str = ""

    @cached_property
    def defines(self) -> frozenset[str]:
        """The names of its top-level definitions."""
        return frozenset(symbol.name for symbol in self.symbols if not symbol.owner)

    @cached_property
    def methods(self) -> frozenset[str]:
        """The names of the definitions inside its types."""
        return frozenset(symbol.name for symbol in self.symbols if symbol.owner)


def changed_symbols(before: Outline, after: Outline) -> list[Symbol]:
    """Definitions that were edited or removed, as they stood before."""
    kept = {(symbol.qualified_name, symbol.digest) for symbol in after.symbols}
    return [symbol for symbol in before.symbols if (symbol.qualified_name, symbol.digest) not in kept]


def dotted_names(root: "SgNode", *kinds: str) -> DottedNames:
    """The plain dotted names among the nodes of these kinds."""
    names: DottedNames = {}
    seen: set[str] = set()
    for node in root.find_all(any=[{"kind": kind} for kind in kinds], regex=r"^[\w$]+(\.[\w$]+){1,12}$"):
        text = node.text()
        if text not in seen:
            seen.add(text)
            head, _, rest = text.partition(".")
            names.setdefault(head, {})[rest] = line_of(node)
    return names


def members_used(dotted: DottedNames, name: str) -> list[str]:
    """What is taken from a name with a dot: `b` for `name.b.c`."""
    return sorted({rest.partition(".")[0] for rest in dotted.get(name, ())})


def symbol_of(node: "SgNode", name: str, *, owner: str = "", callable: bool = False) -> Symbol:
    """The symbol that a node defines."""
    span = node.range()
    digest = zlib.crc32(without_whitespace(node.text()).encode())
    return Symbol(name, owner, line=span.start.line + 1, end=span.end.line + 1, digest=digest, callable=callable)
