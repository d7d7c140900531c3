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
        explain_lines(
            [f"The seal was damaged, so the session ends with no verdict. It is kept in {closed.kept_folder}."]
        )
        return 0
    lines = [f"The session is closed. {review.summary}"]
    uncommitted = [leak.path for leak in review.unsigned_leaks if not leak.committed]
    if uncommitted:
        lines.append(f"Before the next `declare`, put back or commit: {some(uncommitted, 8)}.")
    if closed.kept_folder:
        lines.append(
            f"The session changed files that you had not committed. Your versions are in {closed.kept_folder}."
        )
    explain_lines(lines)
    result(f"{review.verdict}\n")
    return 0
