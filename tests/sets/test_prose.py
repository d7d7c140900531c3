import pytest

from boundtui.sets import editing
from boundtui.sets.bounds import Bounds
from boundtui.sets.file import validate_sets
from boundtui.sets.prose import PROSE

EVERY_PATTERN = Bounds({"companions": [f"*{suffix}" for suffix in PROSE]})
NOT_PROSE = """
    CMakeLists.txt lib/cmakelists.txt meson_options.txt conanfile.txt runtime.txt apt.txt cmake/flags.txt
    requirements.txt docs/requirements.txt dev-requirements.txt requirements_test.txt requirements/base.txt
    constraints.txt constraints/py312.txt reqs.txt vendor/modules.txt public/robots.txt
    AGENTS.md pkg/agents.md AGENTS.override.md CLAUDE.md CLAUDE.local.md Gemini.md tools/pdf/SKILL.md
    .github/copilot-instructions.md .github/instructions/a.md .github/workflows/triage.md docs/fix.prompt.md
    .claude/commands/a.md web/.cursor/rules/a.md .Claude/a.md .clinerules/a.md .kiro/steering/a.md .clinerules.md
    test_cart.txt tests/data/out.txt tests/cases/a.md parser/testdata/a.md docs/a.doctest.rst spec/files/a.txt
"""
PROSE_FILES = """
    README.md NOTES.txt LICENSE.txt CHANGES.rst docs/guide.mdx docs/notes.txt docs/requirements.md
    docs/requirements/login.md docs/test_plan.md docs/tests/running.md docs/user-agents.md docs/skills.md spec/api.md
    tests/README.md tests/fixtures/README.txt .changeset/a.md changelog.d/12.fix.txt docs/latest.txt docs/rules/a.md
    .github/CONTRIBUTING.md .github/ISSUE_TEMPLATE/bug.md .github/pull_request_template.md docs/clock.txt
"""


@pytest.mark.parametrize("path", NOT_PROSE.split())
def test_a_pattern_does_not_take_what_a_tool_obeys(path):
    placement = EVERY_PATTERN.place(path)
    assert placement.set == "none"
    assert "needs a literal entry" in placement.reason


@pytest.mark.parametrize("path", PROSE_FILES.split())
def test_a_pattern_takes_prose(path):
    assert EVERY_PATTERN.set_of(path) == "companion"


@pytest.mark.parametrize(
    ("companions", "expected"),
    [
        (["*.txt", "requirements.txt"], "companion"),
        (["requirements.txt", "*.txt"], "companion"),
        (["requirements.txt", "!req*", "*.txt"], "none"),
        (["**/requirements.txt"], "none"),
    ],
)
def test_a_literal_entry_takes_anything(companions, expected):
    assert Bounds({"companions": companions}).set_of("requirements.txt") == expected


def test_the_key_adds_the_literal_entry():
    sets = validate_sets({"write": [], "frozen": [], "companions": ["*.txt", "*.mdx"]})
    after = editing.assign(sets, "requirements.txt", "companion", ["requirements.txt"])
    assert after.companions == ("*.txt", "*.mdx", "requirements.txt")


def test_the_leak_and_the_brief_say_so(shop):
    shop.seal(companions=["*.txt"])
    shop.write({"requirements.txt": "requests\n", "NOTES.txt": "Fixed.\n"})
    [leak] = shop.review().leaks
    assert leak.path == "requirements.txt"
    assert "a list of dependencies, which needs a literal entry" in leak.reason
    assert "prose only" in shop.run("brief").out
