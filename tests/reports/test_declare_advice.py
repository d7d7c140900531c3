"""Every way out that `declare --yes` names must end the "no"."""

import re
import shlex
from argparse import ArgumentParser
from pathlib import Path

import pytest

from boundtui.cli.declare_options import add_ticket_flags, flags_from
from boundtui.reports.declare_advice import next_action_in_flags
from boundtui.session.declare import ask_first_questions
from boundtui.session.declare_flags import empty_ticket
from boundtui.session.repo_files import RepoFiles
from boundtui.sets.editing import with_tests_frozen
from boundtui.sets.file import validate_team_sets
from boundtui.sets.survey import FileFacts

SOURCE = ["README.md", "shop/cart.py", "shop/rates.json", "shop/id_rsa", "uv.lock"]
TESTS = ["shop/test_inline.py", "tests/conftest.py", "tests/test_cart.py", "tests/test_other.py"]
FROZEN = {"frozen": ["tests/", "test_*.py", "*.lock"]}
TEAMS = {
    "no team": None,
    "frozen": FROZEN,
    "growing": FROZEN | {"extend_tests": ["tests/"]},
    "named scoring": FROZEN | {"scoring_tests": ["tests/"]},
}


def ticket_from(flags, team, paths, facts):
    parser = ArgumentParser()
    add_ticket_flags(parser)
    team = team and validate_team_sets(team, "team")
    files = RepoFiles(None, None, paths, frozenset(), paths, facts, [], team)
    return flags_from(parser.parse_args(shlex.split(flags))).added_to(empty_ticket(team), lambda: files)


def answer(flags, team, paths, links):
    """The verdict, and each way out as the flags to add."""
    paths = sorted([*paths, *links])
    facts = FileFacts(Path("/repo"), links)
    sets = ticket_from(flags, team, paths, facts)
    asked = ask_first_questions(sets, None, paths, facts)
    if not asked.answers.verdict:
        return None, []
    advice = next_action_in_flags(sets, asked.answers, asked.survey, paths)
    return asked.answers.verdict, re.findall(r"add (--.*?)(?=, |\. If |$)", advice)


def follow(flags, team, paths=SOURCE + TESTS, links=None, rounds=2):
    """A second round is for another reason, such as other tests that are not frozen either."""
    verdict, ways = answer(flags, team, paths, links or {})
    if verdict:
        assert ways and rounds, flags
    for way in ways:
        follow(f"{flags} {way}", team, paths, links, rounds - 1)
    return verdict


@pytest.mark.parametrize("team", TEAMS.values(), ids=TEAMS)
@pytest.mark.parametrize(
    "flags",
    [
        "--write tests/test_cart.py",
        "--write tests/test_cart.py --frozen !tests/test_cart.py",
        "--write tests/test_cart.py tests/test_other.py uv.lock",
        "--write tests/test_new.py --frozen tests/",
        "--write tests/unit/ --frozen tests/",
        "--write tests/conftest.py --frozen tests/",
        "--write tests/",
        "--write shop/",
        "--write '*.py'",
        "--write uv.lock --frozen '*.lock'",
        "--write review/team_sets.json",
        "--write shop/cart.py --frozen !tests/ '!test_*.py'",
        "--write shop/cart.py --companion tests/test_cart.py",
        "--write shop/cart.py --companion README.md --frozen README.md",
        "--write docs/ --frozen docs/plan.md",
        "--write shop/cart.py --scoring-test tests/test_crat.py",
        "--write shop/cart.py --scoring-test shop/cart.py",
    ],
)
def test_each_way_out_of_question_2_leads_to_a_yes(flags, team):
    assert follow(flags, team) == "B_FREEZE_TESTS"
    paths = sorted(SOURCE + TESTS)
    sets = ticket_from(flags, team, paths, FileFacts())
    for _ in range(3):  # the screen's key for the next step
        asked = ask_first_questions(sets, None, paths)
        if not asked.answers.verdict:
            break
        sets = with_tests_frozen(sets, asked.survey, paths)
    assert not asked.answers.verdict


@pytest.mark.parametrize("team", [None, FROZEN])
def test_with_no_tests_or_a_frozen_link(team):
    assert follow("--write shop/cart.py", team, SOURCE)
    links = {"tests/rates.json": "../shop/rates.json"}
    assert follow("--write shop/cart.py shop/rates.json --frozen tests/ 'test_*.py'", team, links=links)
