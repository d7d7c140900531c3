"""What the Split screen says about a plan. `index` is a part's, counted from 0."""

from rich.text import Text

from boundtui.paths import name_of
from boundtui.split.plan import SplitPlan
from boundtui.text import some, visible
from boundtui.tui.common.palette import Palette

_MOST_LINKS = 12


def needs_line(plan: SplitPlan, index: int, palette: Palette) -> Text:
    """The parts that this one needs. If it needs later ones, which is a problem, only those."""
    needs = plan.needs(index)
    if not needs:
        return Text("needs no other part", palette.muted)
    later = [other for other in needs if other > index]
    listed = later or list(needs)
    words = ", ".join(str(other + 1) for other in listed)
    if len(listed) == 1:
        words += f": {visible(needs[listed[0]].why)}"
    if later:
        return Text(f"! needs later {words}", palette.warning)
    return Text(f"needs {words}", palette.muted)


def tests_line(plan: SplitPlan, index: int, palette: Palette) -> Text:
    """The tests that go with a part."""
    if plan.parts[index].leak:
        return Text("not acceptable", palette.bad)
    if tests := plan.tests(index):
        verb = "tested" if plan.facts.finished else "scored"
        names = some([name_of(test) for test in tests], 2)
        return Text(f"{verb} by {visible(names)}", palette.sets["frozen"])
    return Text("no test changed with it" if plan.facts.finished else "no test of its own", palette.muted)


def alerts(plan: SplitPlan, palette: Palette) -> list[Text]:
    """What is wrong with the plan, the most pressing first, or that nothing is; then the notes."""
    found = []
    for index in range(len(plan.parts)):
        if excess := plan.excess(index):
            found.append(
                Text(f"Part {index + 1} is over the cap by {excess}. Move a file, or add a part.", palette.bad)
            )
    found += [Text(visible(warning), palette.warning) for warning in plan.warnings()]
    found += [Text(plan.cycle_report(cycle), palette.warning) for cycle in plan.cycles]
    if not found:
        if any(part.leak for part in plan.parts):
            found.append(Text("The leaks are set apart, and are still leaks.", palette.bad))
        else:
            found.append(Text("Every part is within the cap, and none needs a later one.", palette.good))
    return found + [Text(visible(note), palette.muted) for note in plan.facts.notes]


def under_cursor(plan: SplitPlan, index: int, path: str | None, palette: Palette) -> list[Text]:
    """A line on the file, which is blank in an empty part, and a line on its part."""
    part = Text.assemble((f"{index + 1} {visible(plan.parts[index].name)}", palette.strong), "  ")
    part.append(visible(plan.reason(index)), palette.muted)
    if path is None:
        return [Text(), part]
    return [Text.assemble((visible(path), palette.strong), "  ", visible(plan.about(path))), part]


def details(plan: SplitPlan, index: int, path: str | None, palette: Palette) -> Text:
    """All that the small panel has no room for."""
    sections = []

    def add_section(title: str, rows: list[Text]) -> None:
        heading = Text(visible(title), palette.accent + palette.strong)
        sections.append(Text("\n").join([heading, *rows]))

    if path is not None:
        add_section(path, _file_details(plan, path, palette))
    add_section(f"Part {index + 1}, {plan.parts[index].name}", _part_details(plan, index))
    add_section("To know", alerts(plan, palette))
    for cycle in plan.cycles:
        add_section("In one cycle", [Text(visible(f"{file}  part {plan.part_of[file] + 1}")) for file in cycle.files])
    return Text("\n\n").join(sections)


def _file_details(plan: SplitPlan, path: str, palette: Palette) -> list[Text]:
    """A file's links to the others, each with the other file's part."""
    links = plan.facts.links_of.get(path, [])
    if not links:
        return [Text(plan.why(path))]
    rows = []
    for link in links[:_MOST_LINKS]:
        if link.then == path:
            why, other = link.why, link.first
        else:
            why, other = link.back, link.then
        rows.append(Text.assemble(visible(why), (f"  part {plan.part_of[other] + 1}", palette.muted)))
    if len(links) > _MOST_LINKS:
        rows.append(Text(f"and {len(links) - _MOST_LINKS} more", palette.muted))
    return rows


def _part_details(plan: SplitPlan, index: int) -> list[Text]:
    lines = [plan.reason(index)]
    lines += [f"Needs part {other + 1}: {link.then} {link.why}." for other, link in plan.needs(index).items()]
    if tests := plan.tests(index):
        lines.append(f"Tests: {some(tests, 10)}")
    return [Text(visible(line)) for line in lines]
