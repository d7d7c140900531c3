"""The state of the checks in a line, for Review's banner; and the pieces that the Checks headline shares with it."""

from typing import TYPE_CHECKING

from rich.style import Style
from rich.table import Table
from rich.text import Text

from boundtui.text import visible
from boundtui.tui.common.palette import Palette
from boundtui.tui.screens.checks.model import ChecksModel, has_checks
from boundtui.verdict.review import Review

if TYPE_CHECKING:
    from boundtui.verify.outcome import Verification
    from boundtui.verify.runner import VerifyStep


def checks_line(checks: ChecksModel, review: Review, palette: Palette, key: str, width: int) -> Text | None:
    """Such as "Checks: not run on this tree  V run them". None when there are no checks and no transcript."""
    if not has_checks(checks.with_given_check(review)) and not checks.agent_run:
        return None
    state, key_does = _state_and_offer(checks, review, palette)
    hint = Text.assemble("  ", (key, palette.strong), f" {key_does}", style=palette.accent)
    line = Text.assemble(("Checks: ", palette.muted), state)
    line.truncate(max(1, width - hint.cell_len), overflow="ellipsis")
    return Text.assemble(line, hint)


def _state_and_offer(checks: ChecksModel, review: Review, palette: Palette) -> tuple[Text, str]:
    if progress := checks.progress:
        return Text(describe_step(progress.step), palette.warning), "watch"
    if checks.results and checks.results.error:
        return Text(visible(checks.results.error.message), palette.warning), "checks"
    if verification := checks.verification:
        return _outcome(verification, review, palette), "receipts and transcript" if checks.agent_run else "receipts"
    is_settled = checks.results is not None and not checks.source.stale
    return Text("not run on this tree" if is_settled else "…", palette.muted), "run them"


def _outcome(verification: "Verification", review: Review, palette: Palette) -> Text:
    if verification.stale:
        return Text.assemble((" STALE ", palette.warning_badge), " The only receipts are for an older tree.")
    sentence = verification.summary if review.passed else _what_the_checks_show(verification)
    token = "SELF-SCORED" if verification.self_scoring else verification.outcome
    return Text.assemble((f" {token} ", badge_style(verification, palette)), " ", visible(sentence))


def _what_the_checks_show(verification: "Verification") -> str:
    """The line is cut short, so its point comes first."""
    from boundtui.verify.explanations import describe_new_tests

    if not verification.checks:
        return verification.summary
    if verification.checks[0].kind == "proved":
        return f"Green. {describe_new_tests(verification.evidence.new_tests)}"
    return verification.checks[0].sentence


def badge_style(verification: "Verification", palette: Palette) -> Style:
    if verification.outcome == "DELIVERED" and not verification.doubtful:
        return palette.good_badge
    return palette.warning_badge if verification.review.passed else palette.bad_badge


def describe_step(step: "VerifyStep | None") -> str:
    if step is None:
        return "building the trees…"
    doing = f"{step.check} on {step.where}" if step.command else f"making the workspace of {step.where}"
    return f"{step.progress}: {visible(doing)}…"


def headline_table(badge: Text, summary: str, action: str, palette: Palette, label: str = "Next") -> Table:
    """A badge beside a summary, and under them the next action."""
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True, justify="right", width=badge.cell_len)
    table.add_column(overflow="fold")
    table.add_row(Text.assemble(badge, justify="left"), Text(visible(summary), palette.strong))
    table.add_row(Text(label, palette.accent), Text(visible(action)))
    return table
