"""What is known about a test once its body has been read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from boundtui.findings.expressions import SCALARS
from boundtui.findings.testmodel.claims import Claim
from boundtui.languages.tree import Node


@dataclass(frozen=True)
class RunContext:
    """The conditions under which a statement runs and can fail the test."""

    guards: tuple[Node, ...] = ()  # the conditions of the branches around it, outermost first
    checks_before_guard: int = 0  # how many checks came before the innermost guard
    has_alternative: bool = False  # the innermost guard has an `else`
    # What is caught or lost: "all" failures, "errors" but not failed assertions, or an "unawaited" promise.
    swallowed: str = ""
    in_handler: bool = False  # inside a `catch`
    must_raise: bool = False  # inside a block that must raise
    must_time_out: bool = False  # in a wait that must fail, so that what it asserts must never hold
    dead: bool = False  # it never runs
    in_callback: bool = False  # where `return` does not end the test
    is_polled: bool = False  # in a callback that is called until it reports success
    subtest: str = ""  # the name of the Go subtest around it
    helpers: tuple[str, ...] = ()  # the helpers through which the test reaches it, outermost first
    call_site: Node | None = None  # the test's call to the outermost helper
    at_call_site: "RunContext | None" = None  # the conditions under which that call runs
    arguments: Mapping[str, Node] = field(default_factory=dict)  # of the innermost helper, by parameter

    @property
    def needs_caught_error(self) -> bool:
        """Whether it runs only once an error was caught. Unlike `in_handler`, a failed import counts too."""
        return any(guard.last == "caught" for guard in self.guards)


@dataclass(frozen=True, eq=False)
class Check:
    """One claim that a test makes, and where it makes it. `assert a and b` is two checks."""

    claim: Claim  # as written
    resolved: Claim  # with variables replaced by their values
    node: Node
    context: RunContext

    @property
    def line(self) -> int:
        """The line in the test itself, even if the check is in a helper."""
        return (self.context.call_site or self.node).line

    @cached_property
    def is_vacuous(self) -> bool:
        """Whether the check holds whatever the code under test does."""
        if self.claim.relation == "vacuous":
            return True
        return self.resolved.relation == "vacuous" and self.resolved.subject.kind in ("op", "not", *SCALARS)

    @cached_property
    def text(self) -> str:
        """The code to quote in a finding."""
        if self.node.kind == "if":
            return f"if {self.node.kids[0].text}"
        return self.node.text.removesuffix(";")


@dataclass(frozen=True, eq=False)
class Escape:
    """A way out of the test that is not a failure."""

    kind: str  # skip, xfail, only, retry or return
    guards: tuple[Node, ...]  # the conditions under which it is taken
    node: Node
    in_handler: bool = False  # inside a `catch`
    subtest: str = ""
    leeway: float = 0  # how many retries; for an expected failure, 1 unless it is strict
    checks_before: int = 0  # how many checks come before it


@dataclass
class Body:
    """Everything that one test does, with its helpers followed."""

    checks: list[Check] = field(default_factory=list)
    escapes: list[Escape] = field(default_factory=list)
    mocks: list[Node] = field(default_factory=list)  # the calls and assignments that replace something with a mock
    calls: set[str] = field(default_factory=set)  # the last name of everything called
    helpers: set[str] = field(default_factory=set)  # the calls that were followed
    unwrapped: set[str] = field(default_factory=set)  # Rust results that fail the test if they are bad, by key
    discarded: dict[str, Node] = field(default_factory=dict)  # results that are thrown away, by key, and where
    values: dict[str, Node] = field(default_factory=dict)  # the variables' values at the end, where known
