"""Reading and writing a sets file, a ticket's or the team's.

Importing pydantic is a third of a small repository's `check`. A function that takes a `root` notes in that worktree's
cache that the sets were valid, and the next time does without it. The sets themselves never come from the cache.
"""

import hashlib
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from boundtui.sets.errors import SetsError
from boundtui.sets.model import Sets, SharedKeys, TeamSets
from boundtui.storage.answer_cache import cache_answer, cached_answer, code_version

MOST_BYTES = 1_000_000
_TICKET_EXAMPLE = '{"write": ["src/cart.py"], "frozen": ["tests/"]}'
_TEAM_EXAMPLE = '{"frozen": ["tests/"]}'


def too_large(name: str) -> SetsError:
    return SetsError(name, "larger than 1 MB", "Name folders or patterns instead of listing every file.")


def load_sets(path: Path, team: TeamSets | None = None, *, root: Path | None = None) -> Sets:
    try:
        with path.open("rb") as file:
            return parse_sets(file.read(MOST_BYTES + 1), str(path), team, root=root)
    except OSError as error:
        raise SetsError(str(path), f"cannot be read ({error.strerror})", "Check the path given to --sets.") from error


def parse_sets(data: bytes, name: str, team: TeamSets | None = None, *, root: Path | None = None) -> Sets:
    """The sets in a file's bytes. `name` says in errors where the bytes came from."""
    return validate_sets(_parse_object(data, name, _TICKET_EXAMPLE), name, team, root=root)


def parse_team_sets(data: bytes, name: str, *, root: Path | None = None) -> TeamSets:
    return validate_team_sets(_parse_object(data, name, _TEAM_EXAMPLE), name, root=root)


def _parse_object(data: bytes, name: str, example: str) -> dict[str, Any]:
    if len(data) > MOST_BYTES:
        raise too_large(name)

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise SetsError(name, f'the key "{key}" is repeated', "Merge the two into one.")
            found[key] = value
        return found

    try:
        plain = json.loads(data, object_pairs_hook=without_repeats)  # tells UTF-8 from UTF-16, and drops a BOM
    except json.JSONDecodeError as error:
        problem = f"broken JSON at line {error.lineno}, column {error.colno} ({error.msg})"
        raise SetsError(name, problem, _likely_fix(error, example)) from error
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise SetsError(name, f"line {line} is not UTF-8", "Save the file as UTF-8.") from error
    except (RecursionError, ValueError) as error:
        raise SetsError(name, "nested too deeply, or a number is too long", "Simplify the file.") from error
    if not isinstance(plain, dict):
        raise SetsError(name, "not a JSON object", f"Start from {example}.")
    return plain


def validate_sets(
    plain: Mapping[str, Any], name: str = "The sets", team: TeamSets | None = None, *, root: Path | None = None
) -> Sets:
    """A ticket's sets in parsed JSON, on top of the team's if there are any."""

    def validate() -> dict[str, Any]:
        from boundtui.sets.validation import valid_ticket

        return valid_ticket(plain, name, team)

    setting = ["ticket", team.plain() if team else None]
    return Sets.from_valid(_validated_once(root, plain, setting, validate), team)


def validate_team_sets(plain: Mapping[str, Any], name: str = "The team sets", *, root: Path | None = None) -> TeamSets:
    def validate() -> dict[str, Any]:
        from boundtui.sets.validation import valid_team

        return valid_team(plain, name)

    return TeamSets.from_valid(_validated_once(root, plain, ["team"], validate))


def _validated_once(
    root: Path | None, plain: Mapping[str, Any], setting: object, validate: Callable[[], dict[str, Any]]
) -> Mapping[str, Any]:
    """`validate()`, unless it is known to give `plain` back as it is. `setting` is all else that it depends on."""
    if root is None:
        return validate()
    key = hashlib.sha256(ascii((plain, setting, code_version("sets"))).encode()).hexdigest()
    if cached_answer(root, "valid-sets", key):
        return plain
    valid = validate()
    if json.dumps(valid, sort_keys=True) == json.dumps(plain, sort_keys=True):
        cache_answer(root, "valid-sets", key, True)
    return valid


def edited(sets: Sets, **keys: object) -> Sets:
    """A validated copy with some of the ticket's own keys replaced."""
    return validate_sets(sets.plain() | keys, team=sets.team)


def dump_sets(sets: SharedKeys) -> bytes:
    return (json.dumps(sets.plain(), indent=2, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")


def _likely_fix(error: json.JSONDecodeError, example: str) -> str:
    before = error.doc[: error.pos].rstrip()
    rest = error.doc[error.pos :]
    if not error.doc.strip():
        return f"The file is empty; start from {example}."
    if (before.endswith(",") and rest.startswith(("]", "}"))) or re.match(r",\s*[\]}]", rest):
        return "Remove the comma before the closing bracket."
    if rest.startswith(("//", "/*", "#")):
        return "Remove the comment: JSON has none."
    if rest.startswith(("'", "\u201c", "\u201d", "\u2018")):
        return 'Use straight double quotes (").'
    if rest.startswith("```"):
        return "Remove the Markdown fence around it."
    if rest.startswith(("<<<<<<<", "=======")):
        return "Resolve the merge conflict."
    if "escape" in error.msg:
        return "Write paths with /, or double each backslash."
    return "Look for a missing comma, quote or bracket there."
