"""Reading and writing a sets file, a ticket's or the team's."""

import difflib
import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from boundtui.errors import BoundError
from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.model import VERSION, Budget, Sets, SharedKeys, TeamSets

if TYPE_CHECKING:
    from pydantic_core import ErrorDetails

MOST_BYTES = 1_000_000
_EXPECTED = {
    "tuple_type": 'a list of entries, such as ["src/cart.py"]',
    "string_type": "text in double quotes",
    "bool_type": "true or false, without quotes",
    "int_type": "a whole number, with no quotes and no point",
    "float_type": "a number, without quotes",
    "dict_type": 'an object, such as {"tests": "pytest -q"}',
    "model_type": 'an object, such as {"attempts": 1, "minutes": 30}',
}
_TICKET_EXAMPLE = '{"write": ["src/cart.py"], "frozen": ["tests/"]}'
_TEAM_EXAMPLE = '{"frozen": ["tests/"]}'

_Model = TypeVar("_Model", Sets, TeamSets)


class SetsError(BoundError):
    """A sets file that cannot be used. `name` says where it came from."""

    def __init__(self, name: str, problem: str, remedy: str) -> None:
        super().__init__(f"{name}: {problem}.", remedy)


def too_large(name: str) -> SetsError:
    return SetsError(name, "larger than 1 MB", "Name folders or patterns instead of listing every file.")


def load_sets(path: Path, team: TeamSets | None = None) -> Sets:
    try:
        with path.open("rb") as file:
            return parse_sets(file.read(MOST_BYTES + 1), str(path), team)
    except OSError as error:
        raise SetsError(str(path), f"cannot be read ({error.strerror})", "Check the path given to --sets.") from error


def parse_sets(data: bytes, name: str, team: TeamSets | None = None) -> Sets:
    """The sets in a file's bytes. `name` says in errors where the bytes came from."""
    return validate_sets(_parse_object(data, name, _TICKET_EXAMPLE), name, team)


def parse_team_sets(data: bytes, name: str) -> TeamSets:
    return validate_team_sets(_parse_object(data, name, _TEAM_EXAMPLE), name)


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


def validate_sets(plain: Mapping[str, Any], name: str = "The sets", team: TeamSets | None = None) -> Sets:
    """A ticket's sets in parsed JSON, on top of the team's if there are any."""
    return _validate(Sets, plain, name, team)


def validate_team_sets(plain: Mapping[str, Any], name: str = "The team sets") -> TeamSets:
    return _validate(TeamSets, plain, name)


def _validate(model: type[_Model], plain: Mapping[str, Any], name: str, team: TeamSets | None = None) -> _Model:
    version = plain.get("version")
    if type(version) is int and version > VERSION:
        raise SetsError(name, f'"version" is {version}, and this boundtui reads up to {VERSION}', "Upgrade boundtui.")
    try:
        return model.model_validate(plain, context=team)
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the useful half.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise SetsError(name, *_explain(first, model)) from error


def edited(sets: Sets, **keys: object) -> Sets:
    """A validated copy with some of the ticket's own keys replaced."""
    return validate_sets(sets.plain() | keys, team=sets.team)


def dump_sets(sets: SharedKeys) -> bytes:
    return (json.dumps(sets.plain(), indent=2, ensure_ascii=False) + "\n").encode("utf-8", "backslashreplace")


def _explain(error: "ErrorDetails", model: type[SharedKeys]) -> tuple[str, str]:
    """The problem and its remedy, for one of pydantic's errors."""
    key = ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "extra_forbidden":
        return f'unknown key "{key}"', _remedy_for_unknown_key(error["loc"], model)
    if error["type"] == "missing":
        return f'the key "{key}" is missing', f'Add "{key}": [...].'
    if error["type"] == "value_error":
        problem, remedy = _split_own_message(error["msg"].removeprefix("Value error, "))
        if key:
            problem = f'"{key}" {problem}'
        return problem, remedy
    expected = _EXPECTED.get(error["type"]) or error["msg"].removeprefix("Input should be ")
    given = json.dumps(error["input"], default=str)[:60]
    return f'"{key}" has a wrong value, {given}', f"It must be {expected}."


def _remedy_for_unknown_key(location: tuple[int | str, ...], model: type[SharedKeys]) -> str:
    fields = model.model_fields
    if len(location) > 1:
        fields = Budget.model_fields
    elif location[0] in Sets.model_fields.keys() - fields.keys():
        return "It belongs in a ticket's sets, not in the team's."
    elif location[0] in TeamSets.model_fields.keys() - fields.keys():
        return f"It belongs in the team's sets, {TEAM_SETS_FILE}."
    known = [field.alias or name for name, field in fields.items()]
    if close := difflib.get_close_matches(str(location[-1]).lower(), known, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"The keys are {', '.join(known)}."


def _split_own_message(message: str) -> tuple[str, str]:
    """The validators in model.py put the remedy, if they know one, after a last semicolon."""
    problem, _, remedy = message.rpartition("; ")
    if not problem:
        return message, "Correct or remove it."
    return problem, f"{remedy[0].upper()}{remedy[1:]}."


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
