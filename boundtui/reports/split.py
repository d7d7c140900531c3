"""A plan as text and as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any

from boundtui.split.plan import SplitPlan
from boundtui.text import count, some, visible

VERSION = 1


def summary(plan: SplitPlan) -> str:
    files = count(len(plan.part_of), "changed file" if plan.facts.finished else "writable file")
    return f"{files}, cap {plan.facts.cap}: {count(len(plan.parts), 'part')}"


def cautions(plan: SplitPlan) -> list[str]:
    """What nobody should miss, whichever format they asked for."""
    cycles = [f"{plan.cycle_report(cycle)} Its files: {', '.join(cycle.files)}" for cycle in plan.cycles]
    leaks = [f"LEAK: {some(part.files, 8)}. {plan.reason(index)}" for index, part in enumerate(plan.parts) if part.leak]
    return [*leaks, *cycles, *plan.warnings(), *plan.facts.notes]


def as_text(plan: SplitPlan, name: str) -> str:
    lines = [f"{name}  {summary(plan)}"]
    for index, part in enumerate(plan.parts):
        size = f"LEAK, {count(len(part.files), 'file')}" if part.leak else f"{plan.size(index)}/{plan.facts.cap}"
        lines += ["", f"{index + 1} {part.name}  {size}", f"  {plan.reason(index)}"]
        width = min(50, max(len(visible(path)) for path in part.files))
        lines += [f"    {visible(path):<{width}}  {plan.about(path)}" for path in part.files]
        for other, link in plan.needs(index).items():
            lines.append(f"  needs {'the later ' * (other > index)}{other + 1}: {link.then} {link.why}")
        if tests := plan.tests(index):
            lines.append(f"  {'tested' if plan.facts.finished else 'scored'} by {some(tests, 5)}")
    return "".join(f"{visible(line)}\n" for line in lines)


def as_json(plan: SplitPlan, more: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """`more` holds further keys for each part."""
    parts = [
        {
            "name": part.name,
            "write": plan.paths(index),
            "reason": plan.reason(index),
            "why": {path: plan.why(path) for path in part.files},
            "needs": [other + 1 for other in plan.needs(index)],
            "tests": plan.tests(index),
            "leak": part.leak,
            **more[index],
        }
        for index, part in enumerate(plan.parts)
    ]
    cycles = [
        {
            "files": list(cycle.files),
            "cut": [list(pair) for pair in plan.cuts(cycle)],
            "message": plan.cycle_report(cycle),
        }
        for cycle in plan.cycles
    ]
    notes = [*plan.warnings(), *plan.facts.notes]
    return {"version": VERSION, "cap": plan.facts.cap, "parts": parts, "cycles": cycles, "notes": notes}
