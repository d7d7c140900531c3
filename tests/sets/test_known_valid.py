"""Sets that were valid once are not validated again, and read exactly as they did the first time."""

import dataclasses
import json

import pytest

from boundtui.sets import validation
from boundtui.sets.errors import SetsError
from boundtui.sets.file import dump_sets, parse_sets, validate_sets, validate_team_sets
from boundtui.sets.model import Sets, TeamSets
from boundtui.sets.schema import TeamSchema, TicketSchema
from boundtui.storage.answer_cache import cache_folder
from boundtui.verdict.seal import load_seal, save_seal

SHARED = {
    "$schema": "s.json",
    "version": 1,
    **{key: ["a.md"] for key in ("read", "frozen", "scoring_tests", "companions", "new_tests", "extend_tests")},
    "secrets": ["b"],
    "max_write_files": 3,
    "setup": "make",
    "checks": {"b": "true", "a": "false"},
    "budget": {"attempts": 2, "minutes": 1.5},
}
TICKET = SHARED | {"ticket": "T-1", "goal": "Fix it", "write": ["a.py"]}
TEAM = SHARED | {"strict": True, "signers": ["lead ssh-ed25519 AAAAB"]}


@pytest.mark.parametrize(
    ("values", "schema", "every_key", "fewest"),
    [(Sets, TicketSchema, TICKET, {"write": [], "frozen": []}), (TeamSets, TeamSchema, TEAM, {})],
)
def test_the_values_have_every_key_and_default_of_the_schema(values, schema, every_key, fewest):
    assert every_key.keys() == {field.alias or name for name, field in schema.model_fields.items()}
    assert values.from_valid(every_key).plain() == every_key
    for plain in (every_key, fewest):
        expected = schema.model_validate(plain).model_dump(exclude={"version"})
        sets = values.from_valid(plain)
        read = {field.name: getattr(sets, field.name) for field in dataclasses.fields(sets) if field.name in expected}
        assert read | {"budget": sets.budget._asdict()} == expected


def test_the_second_reading_needs_no_validation(tmp_path, monkeypatch):
    first = validate_sets(TICKET, root=tmp_path)
    monkeypatch.delattr(validation, "valid_ticket")
    assert dump_sets(validate_sets(TICKET, root=tmp_path)) == dump_sets(first)


@pytest.mark.parametrize("keys", [{"write": "a.py"}, {"scoring_tests": None}, {"budget": {"minutes": 5}}])
def test_sets_that_validation_respells_read_the_same_each_time(tmp_path, keys):
    data = json.dumps(TICKET | keys).encode()
    readings = [parse_sets(data, "f", root=root) for root in (None, tmp_path, tmp_path)]
    assert readings[0] == readings[1] == readings[2]
    assert len({dump_sets(sets) for sets in readings}) == 1


def test_valid_under_one_team_is_not_valid_under_another_or_as_a_team(tmp_path):
    ticket = {"write": ["a.py"]}
    validate_sets(ticket, team=validate_team_sets({}), root=tmp_path)
    with pytest.raises(SetsError, match="which is a secret"):
        validate_sets(ticket, team=validate_team_sets({"secrets": ["a.py"]}), root=tmp_path)
    with pytest.raises(SetsError, match='"frozen" is missing'):
        validate_sets(ticket, root=tmp_path)
    with pytest.raises(SetsError, match="unknown key"):
        validate_team_sets(ticket, root=tmp_path)


def test_the_cache_cannot_supply_other_sets(tmp_path):
    validate_sets(TICKET, root=tmp_path)
    [file] = cache_folder(tmp_path).iterdir()
    key, _ = json.loads(file.read_text())
    file.write_text(json.dumps([key, TICKET | {"write": ["/"]}]))
    assert validate_sets(TICKET, root=tmp_path).write == ("a.py",)


@pytest.mark.parametrize("keys", [{"version": 2}, {"a_later_key": []}, {"budget": {"tokens": 5}}])
def test_a_later_releases_sets_in_a_seal_are_refused(sealed, keys):
    seal = load_seal(sealed.root)
    save_seal(sealed.root, seal._replace(sets=seal.sets | keys))
    ran = sealed.run("check")
    assert ran.code == 2 and "from a newer boundtui" in ran.err
