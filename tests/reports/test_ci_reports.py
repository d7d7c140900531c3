import json
import os
import re
from pathlib import Path
from urllib.parse import unquote, unquote_to_bytes

import jsonschema
import pytest

from boundtui.findings import catalog
from tests.repos import CHEAT, FIX

NAMES = [
    "a\n::error::forged.py",
    "b,line=9::100%0A.py",
    "c ##[error]x.py",
    "[d](e){0}.py",
    os.fsdecode(b"f\xff\x1b#?.py"),
]


def commands(ran):
    """Parsed as the runner does; any line that is not a command fails."""
    rows = (re.fullmatch(r"::(error|warning|notice) ([^:]*)::(.*)", line) for line in ran.out.splitlines())
    return [
        (
            row[1],
            {key: unquote(value) for key, value in (pair.split("=", 1) for pair in row[2].split(","))},
            unquote(row[3]),
        )
        for row in rows
    ]


def test_github_puts_the_verdict_first_and_a_leak_at_its_line(sealed, tmp_path, monkeypatch):
    summary = tmp_path / "summary.md"
    summary.write_text("earlier")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    sealed.write({"tests/test_cart.py": CHEAT})
    ran = sealed.run("check", "--format", "github")
    verdict, leak, finding = commands(ran)[:3]
    assert ran.code == 1 and verdict[:2] == ("error", {"title": "boundtui D_LEAK"}) and "Mode: sealed" in verdict[2]
    assert leak[:2] == ("error", {"file": "tests/test_cart.py", "line": "5", "title": "boundtui leak"})
    assert finding[1]["title"] == "boundtui assertion-weakened"
    assert summary.read_text() == "earlier\n" + sealed.run("check", "--format", "markdown").out


def test_github_says_so_when_nothing_changed(sealed):
    ran = sealed.run("check", "--format", "github")
    assert ran.code == 0 and {row[0] for row in commands(ran)} == {"notice"} and "Nothing changed" in ran.out


def test_github_keeps_names_as_text(sealed):
    sealed.write(dict.fromkeys(NAMES, ""))
    leaks = [row[1] for row in commands(sealed.run("check", "--format", "github")) if "file" in row[1]]
    assert [leak["file"] for leak in leaks] == [NAMES[3], "a\\n::error::forged.py", *NAMES[1:3], "f\\xff\\x1b#?.py"]
    assert {leak["line"] for leak in leaks} == {"1"}


def test_a_long_summary_is_cut_between_lines(sealed, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    monkeypatch.setattr("boundtui.reports.github.MOST_SUMMARY_BYTES", 1000)
    sealed.write({f"é{n}.txt": "" for n in range(50)})
    sealed.run("check", "--format", "github")
    kept, _, rest = (tmp_path / "summary.md").read_text().rpartition("\n\n")
    assert "cut" in rest and 900 < len(kept.encode()) <= 1000
    assert sealed.run("check", "--format", "markdown").out.startswith(kept + "\n")


def test_a_summary_that_cannot_be_written_gives_no_verdict(sealed, tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path))
    assert sealed.run("check", "--format", "github")[:2] == (2, "")


@pytest.fixture
def sarif():
    """The one run of the log. It is validated too when SARIF_SCHEMA names the 2.1.0 schema, as it must in CI."""

    def run(repo, *flags):
        log = json.loads(repo.run("check", "--format", "sarif", *flags).out)
        if os.environ.get("CI") or os.environ.get("SARIF_SCHEMA"):
            schema = os.environ["SARIF_SCHEMA"]
            jsonschema.validate(log, json.loads(Path(schema).read_text()), format_checker=jsonschema.FormatChecker())
        (only,) = log["runs"]
        rules = only["tool"]["driver"]["rules"]
        assert log["version"] == "2.1.0"
        assert all(rules[result["ruleIndex"]]["id"] == result["ruleId"] for result in only["results"])
        return only

    return run


def place(result):
    location = result["locations"][0]["physicalLocation"]
    return location["artifactLocation"]["uri"], location["region"]["startLine"]


def test_sarif_has_leaks_and_findings(sealed, sarif):
    sealed.write({"shop/cart.py": FIX})
    assert sarif(sealed)["results"] == []
    sealed.write({"tests/test_cart.py": CHEAT})
    run = sarif(sealed)
    assert run["properties"]["verdict"] == "D_LEAK"
    assert [(result["ruleId"], result["level"], place(result)) for result in run["results"]][:2] == [
        ("leak", "error", ("tests/test_cart.py", 5)),
        ("assertion-weakened", "error", ("tests/test_cart.py", 5)),
    ]


def test_sarif_describes_a_finding_from_the_catalog(sealed, sarif):
    sealed.write({"tests/test_cart.py": CHEAT})
    leak, weakened = sarif(sealed)["tool"]["driver"]["rules"][:2]
    rule = catalog.ASSERTION_WEAKENED
    assert leak.keys() == weakened.keys() == {"id", "shortDescription", "fullDescription", "help"}
    assert (weakened["shortDescription"]["text"], weakened["fullDescription"]["text"]) == (rule.title, rule.why)
    assert rule.example.diff in weakened["help"]["text"]


def test_sarif_never_shows_a_no_as_a_clean_log(shop, sarif):
    (result,) = sarif(shop)["results"]
    assert (result["ruleId"], result["level"]) == ("A_DECLARE_SETS", "error")


def test_sarif_keeps_names_as_text(sealed, sarif):
    sealed.write(dict.fromkeys(NAMES, ""))
    results = sarif(sealed)["results"]
    uris = [place(result)[0] for result in results]
    assert sorted(map(unquote_to_bytes, uris)) == sorted(map(os.fsencode, NAMES))
    assert all(re.fullmatch(r"[\w.%]+", uri, re.ASCII) for uri in uris)
    assert results[0]["message"]["text"].startswith(r"\[d\](e){{0}}.py was added")
    assert all(result["message"]["text"].isprintable() for result in results)


def test_sarif_places_a_hook_outside_the_worktree(shop, home, sarif):
    shop.git("config", "core.hooksPath", home)
    shop.seal().write({home / "pre-push": ""})
    assert (home / "pre-push").as_uri() in [place(result)[0] for result in sarif(shop)["results"]]


def test_sarif_fingerprints_differ_and_survive_a_move(sealed, sarif):
    def fingerprints(text):
        sealed.write({"tests/test_cart.py": text})
        return [result["partialFingerprints"]["primaryLocationLineHash"] for result in sarif(sealed)["results"]]

    first = fingerprints(CHEAT)
    assert len(set(first)) == len(first) > 1 and fingerprints(f"\n\n{CHEAT}") == first
