"""A finding's rule, with why it matters and an example; and dismissing the finding from the reviewer's own view."""

from collections.abc import Sequence

from rich.text import Text

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.session.reviewing.record import finding_key
from boundtui.text import visible
from boundtui.tui.common.keys import key_label
from boundtui.tui.common.messages import say
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette, palette_of
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.screens.review.panes.diff_pane import DiffPane
from boundtui.tui.widgets.dialogs import Notice
from boundtui.verdict.review import Review


def explain_finding(pane: DiffPane, files: FileSelection, notebook: Notebook, review: Review | None) -> None:
    """Open the finding that is nearest to the cursor, in the open file."""
    path = files.open_file.path if files.open_file else ""
    findings = sorted([*files.findings.get(path, ()), *files.dismissed.get(path, ())], key=lambda each: each.line)
    if review is None or not findings:
        say(pane, f"This file has no finding. Press {key_label(pane, 'review.next_finding')} to go to the next.")
        return
    _show(pane, files, notebook, review, findings, findings.index(_nearest(findings, pane, files)))


def _nearest(findings: Sequence[Finding], pane: DiffPane, files: FileSelection) -> Finding:
    here = pane.diff.order(pane.place)[0] if pane.place else 0

    def distance(finding: Finding) -> int:
        place = pane.diff.settle(files.place_of(finding))
        return abs(pane.diff.order(place)[0] - here) if place else 0

    return min(findings, key=distance)


def _show(
    pane: DiffPane, files: FileSelection, notebook: Notebook, review: Review, findings: Sequence[Finding], position: int
) -> None:
    finding = findings[position]
    change = files.changes.get(finding.path)
    is_dismissed = finding in files.dismissed.get(finding.path, ())
    title = catalog.RULES[finding.rule].title
    answers = {}
    if change:  # a hook or a setting outside the diff would leave no row from which to bring it back
        answers["x"] = "bring back" if is_dismissed else "dismiss from my view"
    if len(findings) > 1:
        answers["n"] = "next"
        title += f" ({position + 1}/{len(findings)})"

    def answered(key: str | None) -> None:
        if key == "n":
            _show(pane, files, notebook, review, findings, (position + 1) % len(findings))
        elif key == "x" and change:
            notebook.dismiss(review, finding_key(finding, change), dismissed=not is_dismissed)
            if not is_dismissed and review.strict and finding in review.unsigned_high_findings:
                say(pane, "It still counts for the verdict. Only a fix or a sign-off changes that.")

    pane.app.push_screen(Notice(title, _explanation(finding, palette_of(pane.app)), answers), answered)


def _explanation(finding: Finding, palette: Palette) -> Text:
    rule = catalog.RULES[finding.rule]
    text = Text()
    text.append(f"{SEVERITY_MARKS[finding.severity]} {finding.severity}", palette.severities[finding.severity])
    text.append(f"  {rule.id}, line {finding.line}\n", palette.muted)
    text.append(f"{visible(finding.message)}\n\n")
    text.append("Why it matters\n", palette.accent)
    text.append(f"{rule.why}\n\n")
    text.append("Example", palette.accent)
    text.append(f"  {rule.example.path}", palette.muted)
    styles = {"-": palette.bad, "+": palette.good, " ": palette.muted}
    for line in rule.example.diff.split("\n"):
        text.append(f"\n{line[0]} {line[1:].expandtabs(4)}", styles[line[0]])
    return text
