"""What the Split screen says about a plan."""

from rich.text import Text

from boundtui.paths import name_of
from boundtui.split.plan import SplitPlan
from boundtui.text import some, visible
from boundtui.tui.common.palette import Palette

_MOST_LINKS = 12


def needs_line(plan: SplitPlan, index: int, palette: Palette) -> Text:
    needs = plan.needs(index)
    if not needs:
        return Text("needs no other part", palette.muted)
    later = [other for other in needs if other > index]
    numbers = ", ".join(str(other + 1) for other in later or needs)
    why = f": {visible(needs[(later or list(needs))[0]].why)}" if len(later or needs) == 1 else ""
    return (
        Text(f"! needs later {numbers}{why}", palette.warning)
        if later
        else Text(f"needs {numbers}{why}", palette.muted)
    )


def tests_line(plan: SplitPlan, index: int, palette: Palette) -> Text:
    if plan.parts[index].leak:
        return Text("not acceptable", palette.bad)
    verb = "tested" if plan.facts.finished else "scored"
    if tests := plan.tests(index):
        return Text(f"{verb} by {visible(some([name_of(test) for test in tests], 2))}", palette.sets["frozen"])
    return Text("no test changed with it" if plan.facts.finished else "no test of its own", palette.muted)


def alerts(plan: SplitPlan, palette: Palette) -> list[Text]:
    """The most pressing first."""
    over = (index for index in range(len(plan.parts)) if plan.over(index))
    found = [
        Text(f"Part {i + 1} is over the cap by {plan.over(i)}. Move a file, or add a part.", palette.bad) for i in over
    ]
    found += [Text(visible(warning), palette.warning) for warning in plan.warnings()]
    found += [Text(plan.cycle_report(cycle), palette.warning) for cycle in plan.cycles]
    if not found:
        leaks = any(part.leak for part in plan.parts)
        fine = Text("Every part is within the cap, and none needs a later one.", palette.good)
        found = [Text("The leaks are set apart, and are still leaks.", palette.bad) if leaks else fine]
    return found + [Text(visible(note), palette.muted) for note in plan.facts.notes]


def under_cursor(plan: SplitPlan, index: int, path: str | None, palette: Palette) -> list[Text]:
    part = Text.assemble((f"{index + 1} {visible(plan.parts[index].name)}", palette.strong), "  ")
    part.append(visible(plan.reason(index)), palette.muted)
    if path is None:
        return [Text(), part]
    return [Text.assemble((visible(path), palette.strong), "  ", visible(plan.about(path))), part]


def details(plan: SplitPlan, index: int, path: str | None, palette: Palette) -> Text:
    """All that the small panel has no room for."""
    lines: list[Text] = []

    def section(title: str, rows: list[Text]) -> None:
        if rows:
            lines.extend([Text(visible(title), palette.accent + palette.strong), *rows, Text()])

    if path is not None:
        links = plan.facts.links_of.get(path, [])
        said = [(link.why, link.first) if link.then == path else (link.back, link.then) for link in links[:_MOST_LINKS]]
        rows = [
            Text.assemble(visible(why), (f"  part {plan.part_of[other] + 1}", palette.muted)) for why, other in said
        ]
        more = [Text(f"and {len(links) - _MOST_LINKS} more", palette.muted)] if len(links) > _MOST_LINKS else []
        section(path, rows + more or [Text(plan.why(path))])
    needs = [Text(visible(f"Needs part {n + 1}: {link.then} {link.why}.")) for n, link in plan.needs(index).items()]
    tests = [Text(visible(f"Tests: {some(plan.tests(index), 10)}"))] if plan.tests(index) else []
    section(f"Part {index + 1}, {plan.parts[index].name}", [Text(visible(plan.reason(index))), *needs, *tests])
    section("To know", alerts(plan, palette))
    for cycle in plan.cycles:
        section("In one cycle", [Text(visible(f"{file}  part {plan.part_of[file] + 1}")) for file in cycle.files])
    return Text("\n").join(lines[:-1])
