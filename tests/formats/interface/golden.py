"""The files beside this one hold the public interface of 0.1.0, one fact to a line, as that release showed it.

A program written against 0.1.0 keeps working, so a line may be added, and none removed or changed. When one goes
missing, mend the product and not the file.
"""

from pathlib import Path

FOLDER = Path(__file__).parent


def pinned(name):
    lines = (FOLDER / name).read_text().splitlines()
    assert lines, f"{name} is empty"
    return lines


def missing(name, facts):
    """The lines of that golden which are not among today's facts."""
    today = set(facts)
    return [line for line in pinned(name) if line not in today]
