"""What saving a plan will do, and what it did. All of it runs off the screen's thread."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from threading import Event
from typing import Generic, TypeVar

from rich.text import Text

from boundtui.codegraph.files import ProgressCallback
from boundtui.split.change import FinishedChange
from boundtui.split.plan import SplitPlan
from boundtui.split.stack import StackedBranch, branch_names
from boundtui.split.ticket import OversizedTicket
from boundtui.text import count, visible
from boundtui.tui.common.palette import Palette

Job = OversizedTicket | FinishedChange
T = TypeVar("T")


@dataclass(frozen=True)
class Saved:
    """`made` holds the sets files, from the repository's root, or the branches."""

    title: str
    body: Text
    made: Sequence[str]
    verify: "Callable[[Event, ProgressCallback], Saved] | None" = None


@dataclass(frozen=True)
class Offer(Generic[T]):
    title: str
    body: Text
    key: str
    verb: str
    accept: Callable[[ProgressCallback], T]


def offer_for(job: Job, plan: SplitPlan, palette: Palette, progress: ProgressCallback) -> Offer[Saved]:
    return (
        _sets_files(job, plan, palette, progress) if isinstance(job, OversizedTicket) else _branches(job, plan, palette)
    )


def _sets_files(ticket: OversizedTicket, plan: SplitPlan, palette: Palette, progress: ProgressCallback) -> Offer[Saved]:
    files = ticket.part_files(plan, progress)
    paths, taken = [file.path for file in files], ticket.in_the_way(files)

    def accept(progress: ProgressCallback) -> Saved:
        ticket.save(files, replacing=taken)
        return Saved("Saved", _lines([*_rows(plan, paths, palette), "", *ticket.advice(files)]), paths)

    rows = _rows(plan, paths, palette)
    for path, row in zip(paths, rows, strict=True):
        row.append("  REPLACES the file there" if path in taken else "", palette.bad)
    body = _lines(
        [*rows, "", "Each passes questions 1 to 3, and may read the others' files.", *_warnings(plan, palette)]
    )
    # Another key than enter, so that a habit cannot overwrite anything.
    key, verb = ("o", f"overwrite {count(len(taken), 'file')}") if taken else ("enter", "write")
    return Offer(f"Write {count(len(files), 'sets file')}", body, key, verb, accept)


def _branches(change: FinishedChange, plan: SplitPlan, palette: Palette) -> Offer[Saved]:
    def accept(progress: ProgressCallback) -> Saved:
        made = change.make_branches(plan, progress)
        names = [one.branch for one in made]
        checked = Text("The last branch's tree equals the original's.", palette.good)
        lines: list[Text | str] = [*_rows(plan, names, palette), "", checked]
        if not change.has_checks:
            return Saved("Branches made", _lines(lines), names)
        lines.append("Verifying runs each branch's code, with your rights, in workspaces outside the checkout.")
        return Saved("Branches made", _lines(lines), names, partial(_verified, change, plan, made, palette))

    plan.require_within_cap()
    rows = _rows(plan, branch_names(change.repo, change.name, plan), palette)
    how = f"Stacked on {change.review.basis.base[:7]}. Your checkout, index and branch stay as they are."
    body = _lines([*rows, "", how, *_warnings(plan, palette)])
    return Offer(f"Make {count(len(rows), 'branch', 'branches')}", body, "enter", "make them", accept)


def _verified(
    change: FinishedChange,
    plan: SplitPlan,
    made: list[StackedBranch],
    palette: Palette,
    cancel: Event,
    progress: ProgressCallback,
) -> Saved:
    from boundtui.verify.checks import VerifyListener, VerifyStep
    from boundtui.verify.stacks import describe_result, is_green, verify_each

    def step(about: VerifyStep) -> None:
        progress(f"{about.check or 'Making a workspace'} on {made[len(results)].branch}", len(results), len(made))

    results: list[Text] = []
    for verified in verify_each(map(change.review_up_to, made), VerifyListener(step, cancel=cancel)):
        state = ("green", palette.good) if is_green(verified) else ("NOT GREEN", palette.bad)
        results.append(Text.assemble("  ", state, "  ", visible(describe_result(verified))))
    names = [one.branch for one in made]
    lines = [line for pair in zip(_rows(plan, names, palette), results, strict=False) for line in pair]
    return Saved("Checks on each part", _lines(lines), names)


def _rows(plan: SplitPlan, places: Sequence[str], palette: Palette) -> list[Text]:
    width = max(len(visible(place)) for place in places)
    return [
        Text.assemble(
            visible(place).ljust(width + 2),
            (count(len(part.files), "file"), palette.muted),
            ("  LEAK", palette.leak) if part.leak else ("" if plan.facts.finished else f"  {visible(part.name)}"),
        )
        for place, part in zip(places, plan.parts, strict=True)
    ]


def _warnings(plan: SplitPlan, palette: Palette) -> list[Text]:
    return [Text(visible(line), palette.warning) for line in [*plan.warnings(), *map(plan.cycle_report, plan.cycles)]]


def _lines(lines: Sequence[Text | str]) -> Text:
    return Text("\n").join(line if isinstance(line, Text) else Text(visible(line)) for line in lines)
