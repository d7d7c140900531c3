"""A review for GitHub Actions: annotations on stdout, and the job summary."""

from pathlib import Path

from boundtui.errors import BoundError
from boundtui.reports import markdown
from boundtui.reports.annotations import annotations, headline, remarks
from boundtui.text import visible
from boundtui.verdict.review import Review

MOST_SUMMARY_BYTES = 1_000_000  # GitHub drops a step's summary whole above 1 MiB
_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_IN_TEXT = str.maketrans({"%": "%25"})
_IN_PROPERTY = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(review: Review) -> str:
    """Every line is a command of ours: the runner would look for commands in any other line, even in its middle.

    The verdict comes first, since GitHub draws only the first ten annotations of each level.
    """
    lines = [_command("notice" if review.ok else "error", headline(review), title=f"boundtui {review.verdict}")]
    lines += [
        _command(_COMMANDS[one.level], one.text, file=one.path, line=str(one.line), title=f"boundtui {one.rule}")
        for one in annotations(review)
    ]
    lines += [_command("notice", remark, title="boundtui") for remark in remarks(review)]
    return "".join(lines)


def _command(name: str, text: str, **properties: str) -> str:
    listed = ",".join(f"{key}={visible(value).translate(_IN_PROPERTY)}" for key, value in properties.items())
    return f"::{name} {listed}::{visible(text).translate(_IN_TEXT)}\n"


def append_summary(review: Review, file: Path) -> None:
    data = markdown.render(review).encode()
    if len(data) > MOST_SUMMARY_BYTES:  # cut between lines, so that no code span is left open
        data = data[:MOST_SUMMARY_BYTES].rpartition(b"\n")[0] + b"\n\nThe rest is cut: `boundtui check` lists it all.\n"
    try:
        with file.open("ab") as summary:
            summary.write(b"\n" * bool(summary.tell()) + data)
    except OSError as error:
        raise BoundError(
            f"Cannot write the job summary, {file}: {error.strerror}.", "Mend or unset GITHUB_STEP_SUMMARY."
        ) from error
