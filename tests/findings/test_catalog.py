"""The catalogue agrees with what the rules do, and with the manual."""

import re
from pathlib import Path

import pytest

import boundtui
from boundtui.findings import catalog
from boundtui.verdict.extension.rule import check_extended_tests
from boundtui.verdict.new_tests import check_new_tests
from tests.findings.changes import found

ROOT = Path(__file__).parents[2]
REPOSITORY = {"tests/test_cart.py": "def test_price():\n    assert price(100) == 90\n"}
NEED_A_REPOSITORY = [catalog.USED_CODE_DELETED, catalog.SECRET_COMMITTED]
ABOUT_THE_SESSION = [
    catalog.GIT_HOOK_CHANGED,
    catalog.GIT_SETTING_CHANGED,
    catalog.AGENT_HOOK_CHANGED,
    catalog.AGENT_SETTING_CHANGED,
]
LET_IN = (catalog.TEST_ADDED, catalog.TEST_EXTENDED)
ANALYSED = [rule for rule in catalog.RULES.values() if rule not in (*ABOUT_THE_SESSION, *LET_IN, *NEED_A_REPOSITORY)]


def sides(example):
    """The file's content before and after the example's diff."""
    lines = example.diff.split("\n")
    assert {line[0] for line in lines} <= set("-+ ")
    before = "".join(line[1:] + "\n" for line in lines if not line.startswith("+"))
    after = "".join(line[1:] + "\n" for line in lines if not line.startswith("-"))
    return before.encode(), after.encode()


@pytest.mark.parametrize("rule", ANALYSED, ids=lambda rule: rule.id)
def test_an_example_fires_its_rule_and_no_other(rule):
    findings = found({rule.example.path: sides(rule.example)}, REPOSITORY)
    assert [finding.rule for finding in findings] == [rule.id]


def test_the_example_of_an_extended_test_fires_its_rule():
    example = catalog.TEST_EXTENDED.example
    findings = check_extended_tests(example.path, *sides(example)).findings
    assert [finding.rule for finding in findings] == ["test-extended"]


def test_the_example_of_a_new_test_fires_its_rule():
    example = catalog.TEST_ADDED.example
    findings = check_new_tests(example.path, *sides(example)).findings
    assert [finding.rule for finding in findings] == [catalog.TEST_ADDED.id]


@pytest.mark.parametrize("rule", ABOUT_THE_SESSION, ids=lambda rule: rule.id)
def test_an_example_about_the_session_fires_its_rule(rule, sealed):
    file = sealed.root / rule.example.path
    file.parent.mkdir(parents=True, exist_ok=True)
    _, added = sides(rule.example)
    with file.open("ab") as stream:
        stream.write(added)
    file.chmod(0o755)
    assert [finding.rule for finding in boundtui.check(sealed.root).findings] == [rule.id]


@pytest.mark.parametrize("rule", NEED_A_REPOSITORY, ids=lambda rule: rule.id)
def test_an_example_that_needs_a_repository_fires_its_rule(rule, empty):
    before, after = sides(rule.example)
    empty.commit({"bill.py": "from cart import price\n"} | ({rule.example.path: before} if before else {}))
    empty.commit({rule.example.path: after})
    findings = boundtui.check(empty.root, base="HEAD~", head="HEAD").findings
    assert [finding.rule for finding in findings] == [rule.id]


def test_each_constant_is_named_after_its_own_id():
    constants = {name: value for name, value in vars(catalog).items() if isinstance(value, catalog.Rule)}
    assert constants == {rule.id.upper().replace("-", "_"): rule for rule in catalog.RULES.values()}


def test_the_manual_has_a_row_for_each_rule_and_no_other():
    manual = (ROOT / "docs" / "findings.md").read_text(encoding="utf-8")
    tables = re.findall(r"(?m)^\| Rule \|.*\n((?:\|.*\n)+)", manual)
    documented = re.findall(r"(?m)^\| `([^`]+)` \|", "".join(tables))
    assert sorted(documented) == sorted(catalog.RULES)
