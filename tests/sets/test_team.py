"""The team's sets as a value: what they take, and how a ticket's follow them."""

import json

import pytest

from boundtui.errors import BoundError
from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.file import dump_sets, edited, parse_team_sets, validate_sets, validate_team_sets
from boundtui.sets.team import team_sets_on_disk

KEY = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl"
TEAM = validate_team_sets(
    {"frozen": ["tests/", "*.lock"], "checks": {"tests": "pytest"}, "max_write_files": 3, "strict": True}
)


def test_a_tickets_lists_follow_the_teams_and_its_other_keys_override():
    own = {"write": ["uv.lock", "review/"], "frozen": ["!uv.lock", "!review/"], "checks": {"lint": "ruff"}}
    sets = validate_sets(own, team=TEAM)
    assert sets.merged.frozen == ("tests/", "*.lock", "!uv.lock", "!review/")
    assert (sets.merged.checks, sets.merged.max_write_files) == ({"lint": "ruff"}, 3)
    assert [sets.bounds().set_of(path) for path in ("uv.lock", "a.lock", TEAM_SETS_FILE)] == ["write", *["frozen"] * 2]


def test_only_the_tickets_own_keys_are_edited_and_saved():
    sets = edited(validate_sets({"write": []}, team=TEAM), write=["a.py"])
    assert json.loads(dump_sets(sets)) == {"version": 1, "write": ["a.py"]}
    assert sets.bounds().set_of("tests/test_a.py") == "frozen"


def test_a_ticket_cannot_name_what_the_team_calls_a_secret():
    with pytest.raises(BoundError, match="which is a secret"):
        validate_sets({"write": ["prod.cfg"]}, team=validate_team_sets({"secrets": ["prod.cfg"]}))


@pytest.mark.parametrize("key", ["strict", "signers"])
def test_a_ticket_cannot_set_the_teams_own_keys(key):
    with pytest.raises(BoundError) as refusal:
        validate_sets({"write": [], key: False}, team=TEAM)
    assert TEAM_SETS_FILE in refusal.value.remedy


@pytest.mark.parametrize("line", [f"lead {KEY}", f'a@b.example namespaces="x",valid-before="20300101" {KEY} laptop'])
def test_signers_are_allowed_signers_lines(line):
    assert validate_team_sets({"signers": line}).signers == (line,)


@pytest.mark.parametrize("line", [KEY, "lead", f"# lead {KEY}", f"lead {KEY}\nother {KEY}", "-----BEGIN PRIVATE"])
def test_any_other_line_is_refused_and_not_quoted(line):
    with pytest.raises(BoundError, match="number 1, that is no signer") as refusal:
        validate_team_sets({"signers": [line]})
    assert line not in refusal.value.message


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(encoding):
    text = dump_sets(TEAM).decode().replace("\n", "\r\n")
    assert parse_team_sets(text.encode(encoding), "").plain() == TEAM.plain()


def test_a_link_is_never_read(tmp_path):
    (tmp_path / "review").mkdir()
    (tmp_path / "other.json").write_bytes(dump_sets(TEAM))
    (tmp_path / TEAM_SETS_FILE).symlink_to("../other.json")
    with pytest.raises(BoundError, match="a link"):
        team_sets_on_disk(tmp_path)
