"""`boundtui init`."""

import json

import pytest

from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.file import validate_sets
from boundtui.sets.survey import FileFacts, survey
from boundtui.sets.team_proposal import propose_team_sets
from boundtui.verdict.questions import ask_tests_frozen
from tests.keys import make_key
from tests.repos import FILES, FIX, SETS_FILE


def proposal(paths, links=None, texts=None):
    """The proposal for these files, once a ticket for src/a has been seen to pass question 2 on it."""
    names = sorted([*paths.split(), *(links or {}), *(texts or {}), "src/a"])
    facts = FileFacts(links=links or {})
    team = propose_team_sets(names, facts, lambda path: (texts or {}).get(path, ""))
    surveyed = survey(validate_sets({"write": ["src/a"]}, team=team).bounds(), names, facts)
    assert ask_tests_frozen(surveyed).yes, surveyed
    assert not surveyed.warnings
    return team


def test_tests_beside_sources_may_grow_and_their_sources_stay_free():
    team = proposal("go.mod go.sum cart/cart.go cart/cart_test.go cart/testdata/a.json .github/workflows/ci.yml")
    assert team.extend_tests == ("*_test.go", "cart/testdata/")
    assert team.frozen == ("*_test.go", "cart/testdata/", "go.sum", ".github/workflows/")
    assert team.bounds().set_of("cart/cart.go") == "read"


def test_with_only_inline_tests_nothing_scores():
    team = proposal("Cargo.toml src/lib.rs")
    assert (team.scoring_tests, team.extend_tests, team.checks) == ((), (), {"tests": "cargo test"})


def test_changelogs_and_docs_are_companions_and_the_programs_own_text_is_not():
    changelogs = " ".join(f"packages/{name}/CHANGELOG.md" for name in "abcd")
    others = "docs/conf.py docs/AGENTS.md src/news/page.mdx src/prompts/history.md vendor/x/docs/a.md release"
    team = proposal(f"{changelogs} NEWS README.md docs/a.md packages/a/docs/b.rst .changeset/c.md {others}")
    assert team.companions == (
        "NEWS",
        "**/CHANGELOG.md",
        "README.md",
        ".changeset/**/*.md",
        "docs/**/*.md",
        "packages/a/docs/**/*.rst",
    )
    assert not any(map(team.bounds().is_writable, others.split()))


def test_a_page_that_is_frozen_or_behind_a_frozen_link_is_no_companion():
    team = proposal("README.md docs/a.md docs/tests/README.md docs/tests/test_a.py", links={"AGENTS.md": "README.md"})
    assert [team.bounds().is_writable(path) for path in ("README.md", "docs/a.md")] == [False, True]


def test_pages_that_the_runner_takes_doctests_from_are_no_companions():
    team = proposal("CHANGES.rst README.rst docs/a.rst", texts={"pytest.ini": "addopts = --doctest-glob=*.rst"})
    assert team.companions == ("CHANGES.rst",)


def test_from_init_to_a_verdict(empty, home):
    empty.commit(FILES)
    lead = make_key(home / ".ssh")
    preview = empty.run("init")
    assert preview.code == 2
    assert '+  "extend_tests": [' in preview.out
    assert not (empty.root / "review").exists()

    assert empty.run("init", "--yes").code == 0
    team = json.loads(empty.read(TEAM_SETS_FILE))
    assert (team["strict"], team["signers"]) == (True, [f"test@example.com {lead.public}"])
    empty.commit({SETS_FILE: {"write": ["shop/cart.py"]}})
    empty.seal().write({"shop/cart.py": FIX, "README.md": "# Fixed\n"})
    assert empty.review().verdict == "D_BOUND_OK"


def test_with_no_key_and_no_commit_there_is_no_signer(empty):
    assert empty.run("init", "--yes").code == 0
    assert json.loads(empty.read(TEAM_SETS_FILE)) == {"version": 1, "scoring_tests": []}


@pytest.mark.parametrize(("text", "code"), [('{"frozen": ["tests/"]}', 0), ('{"frozen": ["tests/"],}', 2)])
def test_an_existing_file_is_never_changed(empty, home, text, code):
    empty.commit(FILES | {TEAM_SETS_FILE: text})
    lead = make_key(home / ".ssh")
    ran = empty.run("init", "--yes")
    assert (ran.code, empty.read(TEAM_SETS_FILE)) == (code, text)
    if code == 0:
        assert '["*.lock"]' in ran.err
        assert lead.public in ran.err
