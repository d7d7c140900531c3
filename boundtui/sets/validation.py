"""Checking sets against the schema, and saying what is wrong in a user's words."""

import difflib
import json
from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.errors import SetsError
from boundtui.sets.model import VERSION, TeamSets
from boundtui.sets.schema import Budget, SharedSchema, TeamSchema, TicketSchema

_EXPECTED = {
    "tuple_type": 'a list of entries, such as ["src/cart.py"]',
    "string_type": "text in double quotes",
    "bool_type": "true or false, without quotes",
    "int_type": "a whole number, with no quotes and no point",
    "float_type": "a number, without quotes",
    "dict_type": 'an object, such as {"tests": "pytest -q"}',
    "model_type": 'an object, such as {"attempts": 1, "minutes": 30}',
}


def valid_ticket(plain: Mapping[str, Any], name: str, team: TeamSets | None) -> dict[str, Any]:
    """The same sets in their usual form, in which a lone entry is a list of one."""
    return _valid(TicketSchema, plain, name, team)


def valid_team(plain: Mapping[str, Any], name: str) -> dict[str, Any]:
    return _valid(TeamSchema, plain, name, None)


def _valid(model: type[SharedSchema], plain: Mapping[str, Any], name: str, team: TeamSets | None) -> dict[str, Any]:
    version = plain.get("version")
    if type(version) is int and version > VERSION:
        raise SetsError(name, f'"version" is {version}, and this boundtui reads up to {VERSION}', "Upgrade boundtui.")
    try:
        return model.model_validate(plain, context=team).plain()
    except ValidationError as error:
        # A misspelt key also shows as a missing one; the misspelling is the useful half.
        first = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        raise SetsError(name, *_explain(first, model)) from error


def _explain(error: ErrorDetails, model: type[SharedSchema]) -> tuple[str, str]:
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


def _remedy_for_unknown_key(location: tuple[int | str, ...], model: type[SharedSchema]) -> str:
    fields = model.model_fields
    if len(location) > 1:
        fields = Budget.model_fields
    elif location[0] in TicketSchema.model_fields.keys() - fields.keys():
        return "It belongs in a ticket's sets, not in the team's."
    elif location[0] in TeamSchema.model_fields.keys() - fields.keys():
        return f"It belongs in the team's sets, {TEAM_SETS_FILE}."
    known = [field.alias or name for name, field in fields.items()]
    if close := difflib.get_close_matches(str(location[-1]).lower(), known, n=1):
        return f'Did you mean "{close[0]}"?'
    return f"The keys are {', '.join(known)}."


def _split_own_message(message: str) -> tuple[str, str]:
    """The validators in schema.py put the remedy, if they know one, after a last semicolon."""
    problem, _, remedy = message.rpartition("; ")
    if not problem:
        return message, "Correct or remove it."
    return problem, f"{remedy[0].upper()}{remedy[1:]}."
