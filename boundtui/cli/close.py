"""`boundtui close`."""

from argparse import ArgumentParser, Namespace

from boundtui.cli.output import explain_lines, result
from boundtui.text import some


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "It prints the session's last verdict, and exits 0 whatever that was. No file is changed."


def run(args: Namespace) -> int:
    from boundtui.repo.git import open_repo
    from boundtui.session.close import close

    closed = close(open_repo())
    review = closed.review
    if review is None:
        explain_lines(closed.notes)
        return 0
    lines = [f"The session is closed. {review.summary}"]
    uncommitted = [leak.path for leak in review.unsigned_leaks if not leak.committed]
    if uncommitted:
        lines.append(f"Before the next `declare`, put back or commit: {some(uncommitted, 8)}.")
    explain_lines(lines + closed.notes)
    result(f"{review.verdict}\n")
    return 0
