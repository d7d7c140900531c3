"""Read a test's body: its checks, and everything that can keep them from failing."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from boundtui.findings.expressions import negation, substitute, truth
from boundtui.findings.testmodel import calls, failures, polling
from boundtui.findings.testmodel.checks import Body, Check, Escape, RunContext
from boundtui.findings.testmodel.claims import claim_of, conjuncts
from boundtui.findings.testmodel.delegates import delegated
from boundtui.findings.testmodel.idioms import asserted
from boundtui.findings.testmodel.matchers import call_node, op_node
from boundtui.findings.testmodel.parts import (
    build_condition,
    handlers_of,
    has_calls,
    is_catch_all,
    is_named_condition,
    is_plain_definition,
    is_worth_visiting,
)
from boundtui.findings.testmodel.suites import Suite
from boundtui.findings.testmodel.variables import Variables
from boundtui.languages.testing import Case
from boundtui.languages.tree import EMPTY, Node, only_or, statements

# Past these limits, calls to helpers are no longer followed.
_MOST_CHECKS_INLINED = 400
_MOST_CALLS_INLINED = 100
_DEEPEST_HELPER = 3


def read_body(case: Case, suite: Suite, helper: Callable[[str], Case | None]) -> Body:
    """Read one test. `helper` finds a function by name, so that calls to it can be followed."""
    reader = _BodyReader(case, suite, helper)
    context = RunContext()
    for mark in case.marks:
        if mark.last == "should_panic":
            reader.add_checks(_raises(*mark.args), mark, context)
            context = replace(context, must_raise=True)
    reader.visit(case.function.kids[1], context)
    reader.body.values = reader.variables.values
    return reader.body


class _BodyReader:
    """Walks through a test in the order in which it runs, and fills in a `Body`."""

    def __init__(self, case: Case, suite: Suite, find_helper: Callable[[str], Case | None]) -> None:
        self.test_name = case.name
        self.suite = suite
        self.language = suite.language
        self.find_helper = find_helper
        self.calls_inlined = 0
        self.variables = Variables(case.function, suite.constants)
        self.body = Body()

    def add_checks(self, condition: Node, node: Node, context: RunContext) -> None:
        """Record that `node` fails the test unless the condition holds."""
        if context.must_time_out:
            condition = negation(condition)
        for part in conjuncts(substitute(condition, context.arguments)):
            resolved = substitute(part, self.variables.values)
            if is_named_condition(part, resolved):
                for claim in map(claim_of, conjuncts(resolved)):
                    self.body.checks.append(Check(claim, claim, node, context))
            else:
                self.body.checks.append(Check(claim_of(part), claim_of(resolved), node, context))

    def add_escape(self, kind: str, node: Node, context: RunContext, only_if: Node | None = None) -> None:
        if context.dead:
            return
        guards = (*context.guards, only_if) if only_if else context.guards
        escape = Escape(
            kind,
            guards,
            node=context.call_site or node,
            in_handler=context.in_handler,
            subtest=context.subtest,
            checks_before=len(self.body.checks),
        )
        self.body.escapes.append(escape)

    def failure_in(self, block: Node, context: RunContext) -> Node | None:
        failure = failures.failing_statement(block, self.language, context.in_callback)
        if failure is None and context.is_polled and not context.helpers:
            return polling.refusal_in(block)
        return failure

    # Statements

    def visit(self, node: Node, context: RunContext) -> None:
        if node.kind in ("call", "if", "switch") and (result := failures.result_let_pass(node, self.language)):
            self.body.discarded[result.key] = node
        visitor = _VISITORS.get(node.kind, _BodyReader.visit_children)
        visitor(self, node, context)

    def visit_children(self, node: Node, context: RunContext) -> None:
        for kid, following in pairwise([*node.kids, EMPTY]):
            if condition := build_condition(kid):
                self.visit_guarded(kid, condition, context)
            elif failures.fails_unless_caught(kid, following, self.language):
                self.visit_try_that_must_raise(kid, following, context)
            elif is_worth_visiting(kid):
                self.visit(kid, context)
            if failures.recovers_silently(kid):
                context = replace(context, swallowed="errors")

    def visit_assert(self, node: Node, context: RunContext) -> None:
        if node.kids:
            self.add_checks(node.kids[0], node, context)

    def visit_function(self, node: Node, context: RunContext) -> None:
        is_unused = not context.helpers and is_plain_definition(node) and not self.variables.mentions(node.value)
        self.visit(node.kids[1], replace(context, in_callback=True, dead=context.dead or is_unused))

    def visit_return(self, node: Node, context: RunContext) -> None:
        self.visit_children(node, context)
        # A branch that has made its own assertions is one arm of the test, not a way out of it.
        has_checked = context.guards and len(self.body.checks) > context.checks_before_guard
        if not context.in_callback and not context.helpers and not has_checked:
            self.add_escape("return", node, context)

    def visit_raise(self, node: Node, context: RunContext) -> None:
        if failures.raises_skip(node, self.language):
            self.add_escape("skip", node, context)
        else:
            self.visit_children(node, context)

    def visit_with(self, node: Node, context: RunContext) -> None:
        items, block = node.kids
        self.visit(items, context)
        self.visit(block, failures.inside_with(items, context))

    def visit_loop(self, node: Node, context: RunContext) -> None:
        *header, block = node.kids
        for part in header:
            self.visit(part, context)
        if len(header) > 1 and header[0].kind != "op":  # a condition binds no variable
            self.variables.enter_loop(header[0], header[1], context)
        for result in failures.results_that_end(node):
            self.body.discarded[result] = node
        never_runs = any(part.key in ("[]", "false", "range(0)") for part in header[:2])
        self.visit(block, replace(context, dead=True) if never_runs else context)
        checks = self.body.checks
        self.body.escapes = [escape for escape in self.body.escapes if not polling.is_harmless_break(escape, checks)]

    def visit_assignment(self, node: Node, context: RunContext) -> None:
        target, value = node.kids
        is_never_called = value.kind == "func" and target.kind == "name" and self.variables.mentions(target.value) == 1
        self.visit(value, replace(context, dead=True) if is_never_called else context)
        if calls.replaces_method(node):
            self.body.mocks.append(node)
            return
        if calls.sets_fixed_result(node):
            self.body.mocks.append(node)
        if target.key == "_" and value.kind == "call":
            self.body.discarded[value.key] = node
        self.variables.assign(node, context)

    # Branches

    def visit_guarded(self, block: Node, guard: Node, context: RunContext, has_alternative: bool = False) -> None:
        """Visit a block that runs only if the guard holds."""
        guard = substitute(guard, context.arguments)
        holds = truth(substitute(guard, self.variables.values))
        if holds is None:
            context = replace(
                context,
                guards=(*context.guards, guard),
                has_alternative=has_alternative,
                checks_before_guard=len(self.body.checks),
            )
        elif not holds:
            context = replace(context, dead=True)
        self.visit(block, context)

    def visit_failing_block(self, block: Node, guard: Node, context: RunContext) -> None:
        """Visit only the `if` statements of a block that fails: nothing else can find a way out before the failure."""
        for statement in statements(block):
            if statement.kind == "if":
                self.visit_guarded(statement, guard, context)

    def visit_operation(self, node: Node, context: RunContext) -> None:
        if node.value not in ("and", "or"):
            self.visit_children(node, context)
            return
        left = node.kids[0]
        self.visit(left, context)
        guard = left if node.value == "and" else negation(left)
        self.visit_guarded(node.kids[1], guard, context)

    def visit_if(self, node: Node, context: RunContext) -> None:
        """An `if` with a branch that fails is an assertion. Any other `if` guards its branches."""
        condition, then, otherwise = node.kids
        self.visit(condition, context)
        if self.failure_in(then, context):
            self.add_checks(negation(condition), node, context)
            self.visit_failing_block(then, condition, context)
            self.visit(otherwise, context)
        elif self.failure_in(otherwise, context):
            self.add_checks(condition, node, context)
            self.visit(then, context)
        else:
            self.visit_guarded(then, condition, context, has_alternative=otherwise is not EMPTY)
            self.visit_guarded(otherwise, negation(condition), context, has_alternative=True)

    def visit_switch(self, node: Node, context: RunContext) -> None:
        """A `switch` with a case that fails is an assertion. Any other `switch` guards its cases."""
        subject = node.kids[0]
        self.visit(subject, context)
        cases = [case for case in node.kids[1:] if case.kind == "case"]
        passing = [case for case in cases if not self.failure_in(case.kids[1], context)]
        for case in cases:
            pattern, block = case.kids
            matches = pattern if subject is EMPTY else Node("op", "==", [subject, pattern], at=pattern)
            if len(passing) == len(cases):
                self.visit_guarded(block, matches, context, has_alternative=True)
            elif case in passing:
                self.visit(block, context)
            elif is_catch_all(case, cases):  # it fails, so another case must match
                accepted = Node("seq", "", [other.kids[0] for other in passing])
                self.add_checks(op_node("in", subject, accepted), case, context)
            else:
                self.add_checks(negation(matches), case, context)

    def visit_try(self, node: Node, context: RunContext) -> None:
        for part in node.kids:
            if part.kind == "catch":
                continue
            if failure := self.failure_in(part, context):
                self.visit_try_that_must_raise(node, failure, context)
                return
        protected = context
        for handler in handlers_of(node):
            protected = failures.caught_by(handler, self.language, protected)
        for position, part in enumerate(node.kids):
            if part.kind == "catch":
                self.visit_handler(part, context)
                continue
            for statement in statements(part):  # the handlers cover the first block, but no `else` or `finally`
                self.visit(statement, protected if position == 0 else context)

    def visit_try_that_must_raise(self, node: Node, failure: Node, context: RunContext) -> None:
        """Read `try { act(); fail(); } catch (Error) {}` as the assertion that `act` raises `Error`."""
        accepted = [handler for handler in handlers_of(node) if not self.failure_in(handler.kids[1], context)]
        if caught := [failures.caught_types(handler) for handler in accepted or handlers_of(node)]:
            self.add_checks(_raises(only_or("seq", caught)), failure, context)
        for part in node.kids:
            if part.kind == "catch":
                self.visit(part.kids[1], context)
                continue
            inside = replace(context, must_raise=True) if part is node.kids[0] and caught else context
            for statement in statements(part):
                if statement is not failure:
                    self.visit(statement, inside)

    def visit_handler(self, handler: Node, context: RunContext) -> None:
        types, block = handler.kids
        if failure := self.failure_in(block, context):
            caught = Node("call", "", [Node("name", "caught"), types], at=failure)
            self.visit_failing_block(block, caught, context)
            return
        caught = call_node("caught", failures.caught_types(handler))
        is_optional_import = re.search("ImportError|ModuleNotFound", caught.key)
        self.visit(block, replace(context, guards=(*context.guards, caught), in_handler=not is_optional_import))

    # Calls

    def visit_attribute(self, node: Node, context: RunContext) -> None:
        if not self.read_as_assertion(node, context):
            self.visit_children(node, context)

    def visit_call(self, call: Node, context: RunContext) -> None:
        if call.last == "assert_ok!" and call.args:
            self.body.unwrapped.add(call.args[0].key)
        if not polling.polled_callback(call) and self.read_as_assertion(call, context):
            return
        self.record_call(call)
        match calls.kind_of_call(call, self.suite, context):
            case "assume":
                self.add_escape("skip", call, context, only_if=calls.broken_assumption(call))
                return
            case "skip":
                kind = "xfail" if call.last == "xfail" else "skip"
                self.add_escape(kind, call, context, only_if=calls.skip_condition(call))
            case "exit":
                self.add_escape("return", call, context)
            case "retry":
                self.add_escape("retry", call, context)
            case "mock":
                self.body.mocks.append(call)
            case "other":
                if helper := self.helper_to_inline(call, context):
                    self.inline(helper, call, context)
                else:
                    self.guess_from_name(call, context)
        self.visit_callee_and_arguments(call, failures.inside_call(call, context))

    def read_as_assertion(self, node: Node, context: RunContext) -> bool:
        """Record a library's assertion, and visit its callbacks. Returns whether the node was one."""
        if node.last in ("catch", "then"):
            return False
        condition = asserted(node, self.language)
        if condition is None:
            return False
        if failures.is_unawaited(node):
            self.add_checks(condition, node, replace(context, swallowed="unawaited"))
        else:
            self.add_checks(condition, node, context)
        if condition.value == "raises" and polling.is_polling(condition.kids[0]):
            context = replace(context, must_time_out=True)
        elif condition.value == "raises":
            context = replace(context, must_raise=True)
        for part in node.walk(into_functions=False):
            if part.kind == "func":
                self.visit(part, context)
            elif part.kind == "call":
                self.body.calls.add(part.last)
        return True

    def record_call(self, call: Node) -> None:
        """Note the callee's name, and whether it unwraps or discards a Rust result."""
        self.body.calls.add(call.last)
        callee = call.kids[0]
        if callee.kind != "attr":
            return
        if callee.value in ("unwrap", "expect", "unwrap_err", "expect_err"):
            self.body.unwrapped.add(callee.kids[0].key)
        elif callee.value in ("ok", "unwrap_or_default"):
            self.body.discarded[callee.kids[0].key] = call

    def visit_callee_and_arguments(self, call: Node, context: RunContext) -> None:
        self.visit(call.kids[0], context)
        is_subtest = call.last in self.language.subtests
        if is_subtest and (option := calls.skip_option(call)):
            self.add_escape("skip", option, replace(context, subtest=call.args[0].key), only_if=option.kids[0])
        for argument in call.args:
            if is_subtest and argument.kind == "func":
                self.visit(argument.kids[1], replace(context, subtest=call.args[0].key))
            elif is_subtest and argument.kind == "name" and argument is call.args[-1]:
                self.visit_call(Node("call", "", [argument], at=call), replace(context, subtest=call.args[0].key))
            elif argument is polling.polled_callback(call):
                self.visit_polled(argument, replace(context, is_polled=True))
            else:
                self.visit(argument, context)

    def visit_polled(self, callback: Node, context: RunContext) -> None:
        self.visit(callback, context)
        if condition := polling.final_condition(callback):
            self.add_checks(condition, condition, context)

    def guess_from_name(self, call: Node, context: RunContext) -> None:
        """Record a skip or a check for a function that we cannot read, if its name suggests one."""
        if calls.is_named_like_a_skip(call, is_before_checks=not self.body.checks):
            self.add_escape("skip", call, context, only_if=call)
            return
        condition = delegated(call)
        if condition and not calls.has_asserting_callback(call):
            self.add_checks(condition, call, context)

    def helper_to_inline(self, call: Node, context: RunContext) -> Case | None:
        helper = self.find_helper(call.last) if calls.may_call_helper(call) else None
        if helper is None:
            return None
        is_recursive = helper.name == self.test_name or call.last in context.helpers
        if is_recursive or len(context.helpers) >= _DEEPEST_HELPER:
            return None
        if len(self.body.checks) > _MOST_CHECKS_INLINED or self.calls_inlined > _MOST_CALLS_INLINED:
            return None
        return helper

    def inline(self, helper: Case, call: Node, context: RunContext) -> None:
        """Read a helper's body as if it stood where it is called."""
        self.calls_inlined += 1
        self.body.helpers.add(call.last)
        arguments = [substitute(argument, context.arguments) for argument in call.args]
        inside = replace(
            context,
            helpers=(*context.helpers, call.last),
            call_site=context.call_site or call,
            at_call_site=context.at_call_site or context,
            arguments=calls.bind_arguments(helper.function, arguments),
            in_callback=False,
        )
        block = helper.function.kids[1]
        callers_values = dict(self.variables.values)
        checks_before = len(self.body.checks)
        self.visit(block, inside)
        self.variables.values = callers_values

        # The call is itself a check if the helper ends in a failure, or leaves its checking to code that we cannot see.
        showed_no_checks = len(self.body.checks) == checks_before
        if self.failure_in(block, context) or (showed_no_checks and delegated(call) and has_calls(block)):
            condition = op_node("helper", Node("seq", "", arguments), Node("name", call.last))
            self.add_checks(condition, call, context)


# By the kind of node. For any other kind, the children are visited.
_VISITORS: dict[str, Callable[[_BodyReader, Node, RunContext], None]] = {
    "assert": _BodyReader.visit_assert,
    "assign": _BodyReader.visit_assignment,
    "attr": _BodyReader.visit_attribute,
    "call": _BodyReader.visit_call,
    "func": _BodyReader.visit_function,
    "if": _BodyReader.visit_if,
    "loop": _BodyReader.visit_loop,
    "op": _BodyReader.visit_operation,
    "raise": _BodyReader.visit_raise,
    "return": _BodyReader.visit_return,
    "switch": _BodyReader.visit_switch,
    "try": _BodyReader.visit_try,
    "with": _BodyReader.visit_with,
}


def _raises(*errors: Node) -> Node:
    return op_node("raises", EMPTY, Node("seq", "", [error for error in errors if error is not EMPTY]))
