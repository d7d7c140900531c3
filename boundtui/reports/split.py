"""A proposed split, as text and as JSON."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from boundtui.split.briefs import part_brief
from boundtui.split.cycles import Cycle
from boundtui.split.plan import SplitPlan
from boundtui.text import count, some, visible

VERSION = 1


def summary(plan: SplitPlan) -> str:
    """The numbers of files and parts, in one line."""
    files = count(len(plan.part_of), "changed file" if plan.facts.finished else "writable file")
    return f"{files}, cap {plan.facts.cap}: {count(len(plan.parts), 'part')}"


def cautions(plan: SplitPlan) -> list[str]:
    """What nobody should miss, whichever format they asked for."""
    cycles = [f"{plan.cycle_report(cycle)} Its files: {', '.join(cycle.files)}" for cycle in plan.cycles]
    leaks = [f"LEAK: {some(part.files, 8)}. {plan.reason(index)}" for index, part in enumerate(plan.parts) if part.leak]
    return [*leaks, *cycles, *plan.warnings(), *plan.facts.notes]


def as_text(plan: SplitPlan, name: str) -> str:
    lines = [f"{name}  {summary(plan)}"]
    for index in range(len(plan.parts)):
        lines += ["", *_part_lines(plan, index)]
    return "".join(f"{visible(line)}\n" for line in lines)


def as_json(plan: SplitPlan, extra_keys: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The public JSON. `extra_keys` has an item for each part, which says what was saved or verified of it."""
    return {
        "version": VERSION,
        "cap": plan.facts.cap,
        "parts": [{**_part_as_dict(plan, index), **extra_keys[index]} for index in range(len(plan.parts))],
        "cycles": [_cycle_as_dict(plan, cycle) for cycle in plan.cycles],
        "notes": [*plan.warnings(), *plan.facts.notes],
    }


def _part_lines(plan: SplitPlan, index: int) -> Iterator[str]:
    part = plan.parts[index]
    size = f"LEAK, {count(len(part.files), 'file')}" if part.leak else f"{plan.size(index)}/{plan.facts.cap}"
    yield f"{index + 1} {part.name}  {size}"
    yield f"  {plan.reason(index)}"
    width = min(50, max(len(visible(path)) for path in part.files))
    for path in part.files:
        yield f"    {visible(path):<{width}}  {plan.about(path)}"
    for other, link in plan.needs(index).items():
        needed = f"the later {other + 1}" if other > index else str(other + 1)
        yield f"  needs {needed}: {link.then} {link.why}"
    if tests := plan.tests(index):
        verb = "tested" if plan.facts.finished else "scored"
        yield f"  {verb} by {some(tests, 5)}"


def _part_as_dict(plan: SplitPlan, index: int) -> dict[str, Any]:
    part = plan.parts[index]
    keys = {
        "name": part.name,
        "write": plan.paths(index),
        "reason": plan.reason(index),
        "why": {path: plan.why(path) for path in part.files},
        "needs": [other + 1 for other in plan.needs(index)],
        "tests": plan.tests(index),
        "leak": part.leak,
    }
    if not plan.facts.finished:
        keys["brief"] = part_brief(plan, index)
    return keys


def _cycle_as_dict(plan: SplitPlan, cycle: Cycle) -> dict[str, Any]:
    return {
        "files": list(cycle.files),
        "cut": [list(pair) for pair in plan.cuts(cycle)],
        "message": plan.cycle_report(cycle),
    }
