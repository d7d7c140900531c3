"""A review for GitHub Actions: annotations on stdout, and the job summary."""

from pathlib import Path

from boundtui.errors import BoundError
from boundtui.reports import markdown
from boundtui.reports.annotations import Annotation, annotations, general_notes, headline
from boundtui.reports.ci_log import inert, inert_beyond_github
from boundtui.text import visible
from boundtui.verdict.review import Review

MOST_SUMMARY_BYTES = 1_000_000  # GitHub drops a step's summary whole above 1 MiB
_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}
_TEXT_ESCAPES = str.maketrans({"%": "%25"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(review: Review) -> str:
    """The review as workflow commands, the verdict first: GitHub draws only the first ten annotations of each level.

    Every line is a command of ours. The runner would look for commands in any other line, even in its middle.
    """
    verdict = _command("notice" if review.passed else "error", headline(review), title=f"boundtui {review.verdict}")
    on_files = [_file_command(annotation) for annotation in annotations(review)]
    notes = [_command("notice", note, title="boundtui") for note in general_notes(review)]
    return "".join([verdict, *on_files, *notes])


def _file_command(annotation: Annotation) -> str:
    return _command(
        _COMMANDS[annotation.level],
        annotation.text,
        file=annotation.path,
        line=str(annotation.line),
        title=f"boundtui {annotation.rule}",
    )


def _command(name: str, text: str, **properties: str) -> str:
    listed = ",".join(f"{key}={_property(value)}" for key, value in properties.items())
    return f"::{name} {listed}::{inert(visible(text)).translate(_TEXT_ESCAPES)}\n"


def _property(value: str) -> str:
    return inert_beyond_github(visible(value)).translate(_PROPERTY_ESCAPES)


def append_summary(review: Review, file: Path) -> None:
    """Add the Markdown report to the job's summary file."""
    data = markdown.render(review).encode()
    if len(data) > MOST_SUMMARY_BYTES:
        whole_lines = data[:MOST_SUMMARY_BYTES].rpartition(b"\n")[0]  # so that no code span is left open
        data = whole_lines + b"\n\nThe rest is cut: `boundtui check` lists it all.\n"
    try:
        with file.open("ab") as summary:
            if summary.tell() > 0:
                summary.write(b"\n")
            summary.write(data)
    except OSError as error:
        raise BoundError(
            f"Cannot write the job summary, {file}: {error.strerror}.", "Fix or unset GITHUB_STEP_SUMMARY."
        ) from error
