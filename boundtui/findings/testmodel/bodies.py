"""What a test's body does: its checks, and everything that can keep them from failing."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from boundtui.findings.expressions import OPPOSITE, amount, is_literal, negation, substitute, truth
from boundtui.findings.testmodel.checks import Body, Check, Escape, RunConditions
from boundtui.findings.testmodel.claims import claim_of, conjuncts
from boundtui.findings.testmodel.idioms import asserted, delegated
from boundtui.findings.testmodel.suites import Suite
from boundtui.languages.testing import Case
from boundtui.languages.tree import EMPTY, Node, statements

_MOST_CHECKS_INLINED = 400
_MOST_CALLS_INLINED = 100
_SKIPPER = re.compile(r"_?(?:maybe_?)?[sS]kip_?(?:[iI]f|[uU]nless|[oO]n|[wW]ithout|[wW]hen|[iI]n)")
_GATE = re.compile(r"_?(?:[rR]equires?|[nN]eeds?|[sS]kip|[aA]ssume)[A-Z_]")
_CATCHES_ASSERTIONS = re.compile(r"Assertion|Throwable|\bError\b|BaseException|^<empty")


def read_body(case: Case, suite: Suite, helper: Callable[[str], Case | None]) -> Body:
    walker = _Walker(suite, helper, case)
    place = RunConditions()
    for mark in case.marks:
        if mark.last == "should_panic":
            walker.claim(Node("op", "raises", [EMPTY, Node("seq", "", mark.args)]), mark, place)
            place = replace(place, expecting=True)
    walker.visit(case.function.kids[1], place)
    return walker.body


def _is_unawaited(node: Node) -> bool:
    parent = node.raw.parent() if node.raw and re.search(r"\.re(?:solves|jects)\.", node.path) else None
    return bool(parent and parent.kind() == "expression_statement")


class _Walker:
    def __init__(self, suite: Suite, helper: Callable[[str], Case | None], case: Case) -> None:
        self.language = suite.language
        self.unaliased = suite.unaliased
        self.helper = helper
        self.name = case.name
        self.inlined = 0
        parameters = {each.value for each in case.function.kids[0].walk()}
        self.body = Body(values={name: value for name, value in suite.constants.items() if name not in parameters})
        for each in case.function.kids[0].kids:
            if each.kind == "kw":
                self.body.values[each.value] = Node("other", "varies", each.kids, each.kids[0])
        self.uses: Counter[str] = Counter()
        self.writes: Counter[str] = Counter()
        for node in case.function.walk():
            if node.kind == "name":
                self.uses[node.value] += 1
            elif node.kind == "assign" or node.value in ("&", "nonlocal_statement"):
                self.writes.update(each.value for each in node.kids[0].walk()) if node.kids else None

    def claim(self, condition: Node, node: Node, place: RunConditions) -> None:
        for part in conjuncts(substitute(condition, place.arguments)):
            resolved = substitute(part, self.body.values)
            if part.kind == "name" or (part.kind == "not" and part.kids[0].kind == "name"):
                # `ok = a == b; assert ok` says what `assert a == b` says.
                spelled = resolved.kids[0] if resolved.kind == "not" else resolved
                if spelled.kind == "op" and spelled.value in ("and", "or", *OPPOSITE):
                    for each in conjuncts(resolved):
                        self.body.checks.append(Check(claim_of(each), claim_of(each), node, place))
                    continue
            self.body.checks.append(Check(claim_of(part), claim_of(resolved), node, place))

    def escape(self, kind: str, node: Node, place: RunConditions, *more: Node) -> None:
        if not place.dead:
            guards = (*place.guards, *more)
            self.body.escapes.append(
                Escape(
                    kind,
                    guards,
                    place.site or node,
                    place.handling,
                    position=len(self.body.checks),
                    subtest=place.subtest,
                )
            )

    def visit(self, node: Node, place: RunConditions) -> None:
        match node.kind:
            case "assert" if node.kids:
                self.claim(node.kids[0], node, place)
            case "if":
                self.branch(node, place)
            case "switch":
                self.switch(node, place)
            case "try":
                self.attempt(node, place)
            case "with":
                self.within(node, place)
            case "loop":
                self.loop(node, place)
            case "assign":
                self.assign(node, place)
            case "func":
                unused = bool(node.value) and not self.uses[node.value] and not node.marks and not place.helpers
                self.visit(
                    node.kids[1], replace(place, nested=True, dead=place.dead or (unused and self.is_local(node)))
                )
            case "return":
                self.each(node, place)
                # A branch that has made its own assertions is one arm of the test, not a way out of it.
                has_checked = place.guards and len(self.body.checks) > place.checks_outside
                if not place.nested and not place.helpers and not has_checked:
                    self.escape("return", node, place)
            case "op" if node.value in ("and", "or"):
                self.visit(node.kids[0], place)
                self.guarded(
                    node.kids[1], node.kids[0] if node.value == "and" else negation(node.kids[0]), place, False
                )
            case "call" | "attr":
                self.call(node, place)
            case "raise" if node.kids and re.fullmatch(self.language.skips, node.kids[0].path):
                self.escape("skip", node, place)
            case _:
                self.each(node, place)

    def is_local(self, node: Node) -> bool:
        return bool(node.raw and node.raw.kind() in ("function_definition", "function_declaration"))

    def each(self, node: Node, place: RunConditions) -> None:
        for kid in node.kids:
            if gate := next((mark for mark in kid.marks if mark.last == "cfg" and mark.key != "cfg(test)"), None):
                self.guarded(kid, gate, place, False)
            elif kid.kind not in ("name", "str", "num") and (kid.kind != "group" or "assert" in kid.text):
                self.visit(kid, place)
            if (
                kid.value == "defer_statement"
                and "recover()" in kid.text
                and not re.search(r"\bt\.|panic|assert|require", kid.text)
            ):
                place = replace(place, swallowed="errors")

    def failure(self, block: Node, place: RunConditions) -> Node | None:
        """The statement with which a block fails the test outright."""
        for node in statements(block):
            if node.kind == "return" and node.kids:
                node = node.kids[0]
            if node.kind == "call" and re.fullmatch(self.language.fails, node.path):
                return node
            if node.kind == "raise" and not (node.kids and re.fullmatch(self.language.skips, node.kids[0].path)):
                if not place.nested or "Assertion" in node.key:
                    return node
            elif self.never_holds(node):
                return node
            elif node.kind == "return" or (node.kind == "call" and re.fullmatch(self.language.skips, node.path)):
                return None
        return None

    def never_holds(self, node: Node) -> bool:
        """`assert False`, in any library's words."""
        given = (
            node.kids[:1]
            if node.kind == "assert"
            else node.args[:1]
            if node.last in ("assert_", "assertTrue", "assert!")
            else ()
        )
        return bool(given) and given[0].key in ("false", "0")

    def guarded(self, block: Node, condition: Node, place: RunConditions, has_alternative: bool) -> None:
        condition = substitute(condition, place.arguments)
        always = truth(substitute(condition, self.body.values))
        if always is None:
            place = replace(place, guards=(*place.guards, condition), has_alternative=has_alternative)
            place = replace(place, checks_outside=len(self.body.checks))
        self.visit(block, replace(place, dead=True) if always is False else place)

    def branch(self, node: Node, place: RunConditions) -> None:
        condition, then, otherwise = node.kids
        self.visit(condition, place)
        if self.failure(then, place):
            self.claim(negation(condition), node, place)
            self.failing(then, condition, place)
            self.visit(otherwise, place)
        elif self.failure(otherwise, place):
            self.claim(condition, node, place)
            self.visit(then, place)
        else:
            self.guarded(then, condition, place, otherwise is not EMPTY)
            self.guarded(otherwise, negation(condition), place, True)

    def failing(self, block: Node, condition: Node, place: RunConditions) -> None:
        """Only a way out that comes before the failure matters in a block that fails."""
        for node in statements(block):
            if node.kind == "if":
                self.guarded(node, condition, place, False)

    def switch(self, node: Node, place: RunConditions) -> None:
        subject = node.kids[0]
        self.visit(subject, place)
        cases = [case for case in node.kids[1:] if case.kind == "case"]
        failing = [case for case in cases if self.failure(case.kids[1], place)]
        for case in cases:
            pattern, block = case.kids
            condition = pattern if subject is EMPTY else Node("op", "==", [subject, pattern], pattern)
            if case not in failing:
                self.guarded(block, condition, place, True) if not failing else self.visit(block, place)
            elif pattern is not EMPTY and pattern.key != "_":
                self.claim(negation(condition), case, place)
            else:
                passing = Node("seq", "", [each.kids[0] for each in cases if each not in failing])
                self.claim(Node("op", "in", [subject, passing]), case, place)

    def attempt(self, node: Node, place: RunConditions) -> None:
        inside = place
        blocks = [kid for kid in node.kids if kid.kind != "catch"]
        expects = next(filter(None, (self.failure(block, place) for block in blocks)), None)
        for handler in (kid for kid in node.kids if kid.kind == "catch"):
            types, block = handler.kids
            if expects:
                caught = types.kids[1] if types.kind == "assign" else types
                self.claim(Node("op", "raises", [EMPTY, Node("seq", "", [caught])]), expects, place)
            elif not any(self.failure(each, replace(place, nested=False)) for each in block.walk() if each.kids):
                everything = _CATCHES_ASSERTIONS.search(types.key) or (
                    self.language.redefinition_replaces and re.search(r"\bException\b", types.key)
                )
                inside = replace(inside, swallowed="all" if everything else inside.swallowed or "errors")
        for position, kid in enumerate(node.kids):
            if kid.kind != "catch":
                for statement in statements(kid):
                    if statement is not expects:
                        self.visit(statement, place if position else inside)
            elif expects:
                self.visit(kid.kids[1], place)
            elif failure := self.failure(kid.kids[1], place):
                self.failing(kid.kids[1], Node("call", "", [Node("name", "caught"), kid.kids[0]], failure), place)
            else:
                caught = Node("call", "", [Node("name", "caught"), kid.kids[0]])
                is_optional = bool(re.search("ImportError|ModuleNotFound", caught.key))
                self.visit(kid.kids[1], replace(place, guards=(*place.guards, caught), handling=not is_optional))

    def within(self, node: Node, place: RunConditions) -> None:
        items, block = node.kids
        self.visit(items, place)
        for item in items.walk(into_functions=False):
            if item.kind == "call" and item.last == "suppress":
                place = replace(
                    place, swallowed="all" if re.search(r"Assertion|\b(Base)?Exception", item.key) else "errors"
                )
            elif item.kind == "call" and item.last in ("raises", "assertRaises", "assertRaisesRegex"):
                place = replace(place, expecting=True)
        self.visit(block, place)

    def loop(self, node: Node, place: RunConditions) -> None:
        *header, block = node.kids
        for part in header:
            self.visit(part, place)
        for target in header[:1] if len(header) > 1 else ():
            for each in target.walk():
                self.body.values.pop(each.value, None)
                if each.kind == "name" and place.helpers:
                    source = substitute(substitute(header[1], place.arguments), self.body.values)
                    given = source.args if source.last == "zip" and len(source.args) == len(target.kids) else ()
                    source = next((arg for arg, name in zip(given, target.kids, strict=False) if name is each), source)
                    self.body.values[each.value] = Node("other", "each", [source], source)
        never = any(part.key in ("[]", "false", "range(0)") for part in header[:2])
        self.visit(block, replace(place, dead=True) if never else place)

    def assign(self, node: Node, place: RunConditions) -> None:
        target, value = node.kids
        unused = value.kind == "func" and target.kind == "name" and self.uses[target.value] == 1
        self.visit(value, replace(place, dead=True) if unused else place)
        if target.kind == "attr" and (value.kind == "func" or re.search(r"Mock$|^fn$", value.last)):
            self.body.mocks.append(node)
            return
        results = statements(value.kids[1]) if value.kind == "func" else ()
        is_canned = len(results) == 1 and is_literal(
            results[0].kids[0] if results[0].kind == "return" and results[0].kids else results[0]
        )
        if is_canned or target.value == "return_value":
            self.body.mocks.append(node)
        if target.key == "_" and value.kind == "call":
            self.body.discarded[value.key] = node
        value = substitute(substitute(value, place.arguments), self.body.values)
        is_plain = node.value in ("", "as") and value.kind not in ("empty", "func")
        spread = (
            value.kind == "seq" and len(value.kids) == len(target.kids) and all(kid.kind != "kw" for kid in value.kids)
        )
        for position, each in enumerate(target.kids if target.kind == "seq" else [target]):
            part = (
                value
                if each is target
                else value.kids[position]
                if spread
                else Node("index", "", [value, Node("num", str(position))])
            )
            if each.kind in ("name", "attr"):
                self.bind(each, part if is_plain else None, place)

    def bind(self, variable: Node, value: Node | None, place: RunConditions) -> None:
        values = self.body.values
        earlier = values.pop(variable.key, None)
        if value is None or (is_literal(value) and (variable.kind == "attr" or value.key == "[]")):
            return  # an empty collection or a field is there to be changed
        # With several writes, another may sit in a branch, in a callback or behind a reference.
        is_unknown = not earlier or earlier.value == "varies" or self.writes[variable.value] > 2
        in_doubt = self.writes[variable.value] > 1 and (place.guards or place.nested or is_unknown)
        if in_doubt and (is_literal(value) or amount(value) is not None):
            value = Node(
                "other", "varies", [value, *(earlier.kids[:3] if earlier and earlier.value == "varies" else ())], value
            )
        values[variable.key] = value

    def call(self, node: Node, place: RunConditions) -> None:
        path, name = node.path, node.last
        if name not in ("catch", "then") and (condition := asserted(node, self.language)) is not None:
            self.claim(condition, node, replace(place, swallowed="unawaited") if _is_unawaited(node) else place)
            inside = replace(place, expecting=True) if condition.value == "raises" else place
            for each in node.walk(into_functions=False):
                if each.kind == "func":
                    self.visit(each, inside)
                elif each.kind == "call":
                    self.body.calls.add(each.last)
            return
        if node.kind == "attr":
            self.each(node, place)
            return
        self.body.calls.add(name)
        if name in ("unwrap", "expect", "unwrap_err", "expect_err") and node.kids[0].kind == "attr":
            self.body.unwrapped.add(node.kids[0].kids[0].key)
        elif name in ("ok", "unwrap_or_default") and node.kids[0].kind == "attr":
            self.body.discarded[node.kids[0].kids[0].key] = node
        if any(re.fullmatch(self.language.skips, each) for each in (path, self.unaliased(path))):
            condition = node.args[0] if node.args and path.startswith(("test.", "testInfo.")) else None
            more = [node] if name == "importorskip" else [condition] if condition and condition.kind != "str" else []
            self.escape("xfail" if name == "xfail" else "skip", node, place, *more)
        elif re.fullmatch(self.language.assumes, path):
            given = next((arg for arg in node.args if arg.kind != "str"), node)
            stops = given if name == "assumeFalse" else negation(given if name == "assumeTrue" else node)
            self.escape("skip", node, place, stops)
            return
        elif re.fullmatch(self.language.exits, path) and not place.nested and [a.key for a in node.args] in ([], ["0"]):
            self.escape("return", node, place)
        elif re.fullmatch(self.language.mocks, path):
            self.body.mocks.append(node)
        elif name in ("retries", "retryTimes"):
            self.escape("retry", node, place)
        elif not self.inline(node, place):
            is_gate = _GATE.match(name) and not self.body.checks and [arg.key for arg in node.args] in ([], ["t"])
            if is_gate or _SKIPPER.match(name):
                self.escape("skip", node, place, node)
            elif (condition := delegated(node)) is not None and not any(
                arg.kind == "func" and re.search("assert|expect", arg.text) for arg in node.args
            ):
                self.claim(condition, node, place)
        self.arguments(node, place)

    def arguments(self, node: Node, place: RunConditions) -> None:
        handler = node.args[0] if node.last == "catch" and node.args else EMPTY
        if node.last == "catch_unwind" or (handler.kind == "func" and not re.search("throw|done|fail", handler.text)):
            place = replace(place, swallowed="all")
        elif node.path in ("setTimeout", "setImmediate") and not re.search(r"done|resolve|\bend\(", node.text):
            place = replace(place, swallowed=place.swallowed or "unawaited")
        self.visit(node.kids[0], place)
        for arg in node.args:
            subtest = arg.kind == "func" and node.last in ("Run", "test") and self.language.passes_context
            if subtest:
                self.visit(arg.kids[1], replace(place, subtest=node.args[0].key))
            else:
                self.visit(arg, place)

    def inline(self, node: Node, place: RunConditions) -> bool:
        """Read a helper's body as if it stood where it is called."""
        owner = node.path.rpartition(".")[0]
        if owner and not re.fullmatch(r"self|this|cls|super|s|h|\w*(?:[hH]elpers?|[uU]tils?|common)", owner):
            return False
        helper = self.helper(node.last)
        if helper is None or helper.name == self.name or node.last in place.helpers or len(place.helpers) > 2:
            return False
        if len(self.body.checks) > _MOST_CHECKS_INLINED or self.inlined > _MOST_CALLS_INLINED:
            return False
        self.inlined += 1
        self.body.helpers.add(node.last)
        parameters = [
            each for each in helper.function.kids[0].kids if each.value not in ("self", "cls", "self_parameter")
        ]
        given = [substitute(arg, place.arguments) for arg in node.args]
        arguments = {each.value: each.kids[0] for each in parameters if each.kind == "kw"}
        arguments |= {each.value: arg for each, arg in zip(parameters, given, strict=False) if arg.kind != "kw"}
        arguments |= {arg.value: arg.kids[0] for arg in given if arg.kind == "kw"}
        inside = replace(place, helpers=(*place.helpers, node.last), site=place.site or node, arguments=arguments)
        values, known = dict(self.body.values), len(self.body.checks)
        block = helper.function.kids[1]
        self.visit(block, replace(inside, nested=False))
        self.body.values = values
        gives_up = self.failure(block, inside)
        if gives_up or (
            len(self.body.checks) == known and delegated(node) and any(each.kind == "call" for each in block.walk())
        ):
            self.claim(Node("op", "helper", [Node("seq", "", given), Node("name", node.last)]), node, place)
        return True
