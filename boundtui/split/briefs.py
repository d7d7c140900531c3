"""What the agent of one part must know of the others. It becomes the end of that part's goal."""

from boundtui.split.plan import SplitPlan
from boundtui.text import count, some

# So that a goal stays readable, and a sets file small, however large the ticket is.
_MOST_FILES = 12
_MOST_PARTS = 8
_MOST_NAMES = 5


def part_brief(plan: SplitPlan, index: int) -> str:
    """Its files, what earlier parts provide, and what to leave for later."""
    sections = [
        ("Do only the share of the goal that lies in these files:", _own_files(plan, index)),
        ("Earlier parts provide these. Build on them, and do not redo their work:", _earlier_parts(plan, index)),
        ("Leave these for later parts. Until then, they must work as they are:", _later_parts(plan, index)),
    ]
    paragraphs = [f"Part {index + 1} of {len(plan.parts)}: {plan.parts[index].name}."]
    for title, items in sections:
        if items:
            paragraphs.append("\n".join([title, *(f"- {item}" for item in items)]))
    return "\n\n".join(paragraphs)


def _own_files(plan: SplitPlan, index: int) -> list[str]:
    files = plan.parts[index].files
    items = [f"{path} (new)" if plan.facts.status.get(path) == "planned" else path for path in files[:_MOST_FILES]]
    if len(files) > _MOST_FILES:
        items.append(f"and {count(len(files) - _MOST_FILES, 'more file')}, in the write set")
    return items


def _earlier_parts(plan: SplitPlan, index: int) -> list[str]:
    taken: dict[str, set[str]] = {}  # for each file that this part needs, the names that it takes
    for path in plan.parts[index].files:
        for link in plan.facts.links_of.get(path, ()):
            if link.is_need and link.then == path:
                taken.setdefault(link.first, set()).update(link.names)
    return _other_parts(plan, range(index), taken, "this part uses")


def _later_parts(plan: SplitPlan, index: int) -> list[str]:
    taking: dict[str, set[str]] = {}  # for each file that needs this part, the names that it takes
    for path in plan.parts[index].files:
        for link in plan.facts.links_of.get(path, ()):
            if link.is_need and link.first == path:
                taking.setdefault(link.then, set()).update(link.names)
    return _other_parts(plan, range(index + 1, len(plan.parts)), taking, "it uses this part's")


def _other_parts(plan: SplitPlan, indexes: range, tied: dict[str, set[str]], verb: str) -> list[str]:
    """A line for each part. If there are too many, those with a file in `tied` are the ones kept."""
    tied_parts = {plan.part_of[path] for path in tied}
    kept = sorted(sorted(indexes, key=lambda other: other not in tied_parts)[:_MOST_PARTS])
    items = []
    for other in kept:
        files = []
        for path in sorted(plan.parts[other].files, key=lambda path: path not in tied):
            names = some(sorted(tied.get(path, ())), _MOST_NAMES)
            files.append(f"{path} ({verb} {names})" if names else path)
        items.append(f"Part {other + 1}, {plan.parts[other].name}: {some(files, _MOST_FILES)}")
    if len(indexes) > len(kept):
        items.append(f"and {count(len(indexes) - len(kept), 'more part')}")
    return items
