import pytest

from boundtui.sets.bounds import Bounds
from boundtui.sets.survey import survey
from tests.repos import SETS, SETS_FILE

PATHS = sorted(["a b.txt", "config/prod.yml", "db/1.sql", "db/2.sql", "odd/{a,b}.py", "odd/x ", "tests/test_a.py"])
LISTS = ["write", "frozen", "read", "secrets", "companions", "new_tests", "scoring_tests"]


@pytest.mark.parametrize("key", LISTS)
@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("*.{sql,yml}", '"*.sql", "*.yml"'),
        ("!{db,config}/", '"!db/", "!config/"'),
        ("*.{sql}", '"*.sql"'),
        ("*.(sql|yml)", '"*.sql", "*.yml"'),
        (" db/", '"db/"'),
        ("*.sql ", '"*.sql"'),
        ("! db/1.sql", '"!db/1.sql"'),
        (" !db/1.sql", '"!db/1.sql"'),
        ("db/\u00a0", '"db/"'),
        ("a\u00a0b.txt", '"a b.txt"'),
        ("\u200bdb/", '"db/"'),
        ("'db/'", '"db/"'),
        ("db/,config/", '"db/", "config/"'),
        ("db/ config/", '"db/", "config/"'),
        ("db/[12].sql", '"db/1.sql", "db/2.sql"'),
        ("db/ # history", '"db/"'),
        (r"^db/.*\.sql$", '"db/*.sql"'),
    ],
)
def test_a_misspelt_entry_gets_its_fix(key, text, fix):
    [warning] = survey(Bounds({key: [text]}), PATHS).warnings
    assert warning.startswith(f'"{text}" in {key} matches nothing.')
    assert warning.endswith(f"write {fix}.")


@pytest.mark.parametrize("text", ["odd/{a,b}.py", "odd/x ", "a b.txt", "app/[id]/new.tsx", "{{name}}/new.py", "c d.py"])
def test_a_file_may_really_have_such_a_name(text):
    found = survey(Bounds({"write": [text]}), PATHS)
    assert found.warnings == []
    assert found.writable + found.planned == [text]


def test_warnings_come_first_and_none_is_left_out():
    lists = {"write": [f"new{n}.py" for n in range(30)], "secrets": [f"gone{n}" for n in range(30)]}
    notes = survey(Bounds(lists), PATHS).notes
    assert all(f'"gone{n}" in secrets' in notes[n] for n in range(30))
    assert len(notes) == 40


def test_a_secret_that_matches_nothing_is_named_by_every_command(shop):
    shop.commit({"config/prod.yml": "pw\n", SETS_FILE: SETS | {"secrets": ["config/prod.yaml"]}})
    warning = '"config/prod.yaml" in secrets matches nothing. The nearest name is config/prod.yml.'
    assert warning in shop.review(base="HEAD", head="HEAD").notes[0]
    for command in (["declare", "--yes"], ["check"], ["run", "--", "true"]):
        assert warning in " ".join(shop.run(*command).err.split())


@pytest.mark.parametrize("text", ["private.log", "*.log", "build/", "build/token"])
def test_a_secret_may_be_an_ignored_file(shop, text):
    shop.write({"private.log": "pw\n", "build/token": "pw\n", SETS_FILE: SETS | {"secrets": [text]}})
    assert "in secrets" not in shop.run("declare", "--yes").err
    assert "in secrets" not in "".join(shop.review().notes)
