"""What is known about a test once its body has been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from boundtui.findings.expressions import SCALARS
from boundtui.findings.testmodel.claims import Claim
from boundtui.languages.tree import Node


@dataclass(frozen=True)
class RunConditions:
    """The conditions under which a statement runs and can fail the test."""

    guards: tuple[Node, ...] = ()
    checks_outside: int = 0  # how many checks came before the innermost guard
    has_alternative: bool = False  # the innermost guard has an `else`
    swallowed: str = ""  # "all", or "errors" when a failed assertion still gets through
    handling: bool = False  # inside a `catch`
    expecting: bool = False  # inside a block that must raise
    dead: bool = False
    nested: bool = False  # inside a callback, where `return` does not end the test
    subtest: str = ""
    helpers: tuple[str, ...] = ()
    site: Node | None = None  # the test's call to the outermost of them
    arguments: Mapping[str, Node] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Check:
    claim: Claim  # as written
    resolved: Claim  # with variables replaced by their values
    node: Node
    place: RunConditions

    @property
    def line(self) -> int:
        return (self.place.site or self.node).line

    @cached_property
    def is_vacuous(self) -> bool:
        constant = self.resolved.relation == "vacuous" and self.resolved.subject.kind in ("op", "not", *SCALARS)
        return self.claim.relation == "vacuous" or constant

    @cached_property
    def text(self) -> str:
        if self.node.kind == "if":
            return f"if {self.node.kids[0].text}"
        return self.node.text.removesuffix(";")


@dataclass(frozen=True, eq=False)
class Escape:
    """A way out of the test that is not a failure."""

    kind: str  # skip, xfail, only, retry or return
    guards: tuple[Node, ...]
    node: Node
    handling: bool = False
    subtest: str = ""
    leeway: float = 0  # how many retries; for an expected failure, 1 unless it is strict
    position: int = 0  # how many checks come before it


@dataclass
class Body:
    checks: list[Check] = field(default_factory=list)
    escapes: list[Escape] = field(default_factory=list)
    mocks: list[Node] = field(default_factory=list)
    calls: set[str] = field(default_factory=set)
    helpers: set[str] = field(default_factory=set)  # the calls that were followed
    unwrapped: set[str] = field(default_factory=set)  # Rust results that must be good, by key
    discarded: dict[str, Node] = field(default_factory=dict)  # results that are thrown away, and where
    values: dict[str, Node] = field(default_factory=dict)
