"""What saving a plan will do, and what it did. All of it runs in background jobs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from rich.text import Text

from boundtui.codegraph.files import ProgressCallback
from boundtui.split.change import FinishedChange
from boundtui.split.plan import SplitPlan
from boundtui.split.publishing import how_to_publish
from boundtui.split.stack import StackedBranch, branch_names
from boundtui.split.ticket import OversizedTicket
from boundtui.text import count, visible
from boundtui.tui.common.jobs import current_job
from boundtui.tui.common.palette import Palette

if TYPE_CHECKING:
    from boundtui.session.signed_ticket import SignedBranch

Splittable = OversizedTicket | FinishedChange


@dataclass(frozen=True)
class SavedSplit:
    """The report on a saved plan."""

    title: str
    body: Text
    made: Sequence[str]  # the sets files, from the repository root, or the branches
    verify: "Callable[[ProgressCallback], SavedSplit] | None" = None  # runs the checks on each branch, if there are any
    advice: Sequence[str] = ()  # printed after quitting too, where its commands can be copied
    are_sets_files: bool = False


@dataclass(frozen=True)
class SaveOffer:
    """What saving would do, for the user to confirm with `key`. Nothing is written until `save` is called."""

    title: str
    body: Text
    key: str
    verb: str
    save: Callable[[ProgressCallback], SavedSplit]


def offer_for(subject: Splittable, plan: SplitPlan, palette: Palette, progress: ProgressCallback) -> SaveOffer:
    """Sets files for a ticket, or branches for a change. Raises if the plan cannot be saved."""
    if isinstance(subject, OversizedTicket):
        return _offer_sets_files(subject, plan, palette, progress)
    return _offer_branches(subject, plan, palette)


def _offer_sets_files(
    ticket: OversizedTicket, plan: SplitPlan, palette: Palette, progress: ProgressCallback
) -> SaveOffer:
    files = ticket.part_files(plan, progress)
    paths = [file.path for file in files]
    existing = ticket.would_overwrite(files)

    def save(progress: ProgressCallback) -> SavedSplit:
        ticket.save(files, replacing=existing)
        body = _joined([*_part_rows(plan, paths, palette), "", *ticket.advice(files)])
        return SavedSplit("Saved", body, paths, are_sets_files=True)

    rows = _part_rows(plan, paths, palette)
    for path, row in zip(paths, rows, strict=True):
        if path in existing:
            row.append("  REPLACES the file there", palette.bad)
    promise = "Each passes questions 1 to 3, and may read the others' files."
    title = f"Write {count(len(files), 'sets file')}"
    body = _joined([*rows, "", promise, *_warnings(plan, palette)])
    if existing:  # another key than enter, so that a habit cannot overwrite anything
        return SaveOffer(title, body, key="o", verb=f"overwrite {count(len(existing), 'file')}", save=save)
    return SaveOffer(title, body, key="enter", verb="write", save=save)


def signing_offer(plan: SplitPlan, branches: Sequence[str], overlaps: Sequence[str], palette: Palette) -> Text:
    """What signing the parts onto these branches will do."""
    promise = "Each is a new branch with one commit, its ticket. Your checkout stays as it is."
    warnings = [*_warnings(plan, palette), *(Text(visible(line), palette.warning) for line in overlaps)]
    return _joined([*_part_rows(plan, branches, palette), "", promise, *warnings])


def signed_report(plan: SplitPlan, signed: "Sequence[SignedBranch]") -> SavedSplit:
    from boundtui.split.signed_parts import advice_for_signed

    advice = advice_for_signed(plan, signed)
    return SavedSplit("Signed", _joined(advice), [made.branch for made in signed], advice=advice[1:])


def _offer_branches(change: FinishedChange, plan: SplitPlan, palette: Palette) -> SaveOffer:
    plan.require_within_cap()
    rows = _part_rows(plan, branch_names(change.repo, change.name, plan), palette)
    promise = f"Stacked on {change.review.basis.base[:7]}. Your checkout, index and branch stay as they are."
    return SaveOffer(
        title=f"Make {count(len(rows), 'branch', 'branches')}",
        body=_joined([*rows, "", promise, *_warnings(plan, palette)]),
        key="enter",
        verb="make them",
        save=partial(_make_branches, change, plan, palette),
    )


def _make_branches(change: FinishedChange, plan: SplitPlan, palette: Palette, progress: ProgressCallback) -> SavedSplit:
    branches = change.make_branches(plan, progress)
    names = [stacked.branch for stacked in branches]
    checked = Text("The last branch's tree equals the original's.", palette.good)
    lines: list[Text | str] = [*_part_rows(plan, names, palette), "", checked]
    publishing = how_to_publish(change, branches)
    verify = None
    if change.has_checks:
        lines.append("Verifying runs each branch's code, with your rights, in workspaces outside the checkout.")
        verify = partial(_verify_branches, change, plan, branches, palette)
    return SavedSplit("Branches made", _joined([*lines, "", *publishing]), names, verify, publishing)


def _verify_branches(
    change: FinishedChange, plan: SplitPlan, branches: list[StackedBranch], palette: Palette, progress: ProgressCallback
) -> SavedSplit:
    from boundtui.verify.runner import VerifyListener, VerifyStep
    from boundtui.verify.stacks import describe_result, is_green, verify_each

    names = [stacked.branch for stacked in branches]
    results: list[Text] = []

    def show_step(step: VerifyStep) -> None:
        done = len(results)
        progress(f"{step.check or 'Making a workspace'} on {names[done]}", done, len(names))

    listener = VerifyListener(show_step, cancel=current_job().cancelled)
    for verified in verify_each(map(change.review_up_to, branches), listener):
        state = ("green", palette.good) if is_green(verified) else ("NOT GREEN", palette.bad)
        results.append(Text.assemble("  ", state, "  ", visible(describe_result(verified))))
    lines = []
    for row, result in zip(_part_rows(plan, names, palette), results, strict=False):
        lines += [row, result]
    return SavedSplit("Checks on each part", _joined(lines), names)


def _part_rows(plan: SplitPlan, targets: Sequence[str], palette: Palette) -> list[Text]:
    """A row for each part, after its target: the sets file or the branch that it is saved as."""
    width = max(len(visible(target)) for target in targets)
    rows = []
    for target, part in zip(targets, plan.parts, strict=True):
        row = Text(visible(target).ljust(width + 2))
        row.append(count(len(part.files), "file"), palette.muted)
        if part.leak:
            row.append("  LEAK", palette.leak)
        elif not plan.facts.finished:  # a branch's name holds the part's already
            row.append(f"  {visible(part.name)}")
        rows.append(row)
    return rows


def _warnings(plan: SplitPlan, palette: Palette) -> list[Text]:
    lines = [*plan.warnings(), *map(plan.cycle_report, plan.cycles)]
    return [Text(visible(line), palette.warning) for line in lines]


def _joined(lines: Sequence[Text | str]) -> Text:
    """One text of several lines. Plain strings are sanitised here."""
    return Text("\n").join(line if isinstance(line, Text) else Text(visible(line)) for line in lines)
