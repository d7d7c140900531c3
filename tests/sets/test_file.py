import json

import pytest

from boundtui.sets.errors import SetsError
from boundtui.sets.file import dump_sets, parse_sets

CLEAN = json.dumps({"goal": "Caf\u00e9", "write": ["shop/cart.py"], "frozen": ["tests/"]}, indent=2, ensure_ascii=False)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        json.dumps(json.loads(CLEAN) | {"write": "shop/cart.py"}).encode(),
    ],
)
def test_a_file_as_editors_save_it_reads_as_the_clean_one(saved):
    assert parse_sets(saved, "f") == parse_sets(CLEAN.encode(), "f")


def having(**keys):
    return json.dumps({"write": [], "frozen": []} | keys)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "The file is empty"),
        ('{\n"write": ["a",],\n"frozen": []}', "line 2.*Remove the comma"),
        ('{\n// why\n"write": []}', "line 2.*Remove the comment"),
        ("{'write': []}", "straight double quotes"),
        ('{"write": ["shop\\cart.py"]}', "Write paths with /"),
        ("[]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"write": [], "frozen": [], "write": ["**"]}', '"write" is repeated'),
        ('{"write": [], "frozn": []}', 'unknown key "frozn".*Did you mean "frozen"'),
        ('{"write": []}', '"frozen" is missing'),
        (having(budget={"minute": 1}), 'Did you mean "minutes"'),
        (having(version=2, future=1), "Upgrade boundtui"),
        (having(version=True), '"version"'),
        (having(max_write_files="8"), "whole number"),
        (having(max_write_files=True), "whole number"),
        (having(max_write_files=0), "greater than or equal to 1"),
        (having(budget={"minutes": float("inf")}), "finite"),
        (having(write=[1]), '"write" has a wrong value'),
        (having(write=None), "a list of entries"),
        (having(write=["../other"]), "outside the repository"),
        (having(write=["*a" * 9]), "too many wildcards"),
        (having(read=["a"] * 5001), "more than 5,000 entries"),
        (having(read=["*a"] * 501), "more than 500 patterns"),
        (having(read=[".env"]), "is a secret"),
        (having(write=["prod.toml"], secrets=["prod.toml"]), "is a secret"),
        (having(companions=["src/*.py"]), "only literal files"),
        (having(companions=["docs/"]), "only literal files"),
        (having(checks={"tests": " "}), "would always pass"),
        (having(goal="x" * 1_000_000), "larger than 1 MB"),
    ],
    ids=lambda text: text[:40],
)
def test_a_broken_file_names_the_place_and_the_mend(text, said):
    with pytest.raises(SetsError, match=said):
        parse_sets(text.encode(), "f")


def test_a_legacy_encoding_is_not_guessed():
    with pytest.raises(SetsError, match="line 2 is not UTF-8"):
        parse_sets(CLEAN.encode("cp1252"), "f")


def test_writing_keeps_what_was_given_and_adds_only_the_version():
    given = {"$schema": "s.json", "write": ["a"], "frozen": [], "scoring_tests": [], "budget": {"minutes": 0.5}}
    assert json.loads(dump_sets(parse_sets(json.dumps(given).encode(), "f"))) == given | {"version": 1}
