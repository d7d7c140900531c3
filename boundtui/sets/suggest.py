"""Frozen and read sets for a repository, from the names of its files and each ecosystem's conventions."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from boundtui.languages.testfiles import TEST_FOLDERS, is_test_file
from boundtui.sets.entries import EntryList, SetEntry, entry_for
from boundtui.sets.secrets import is_secret_name

_MOST_SPELLED = 3  # more places than this become one pattern
_MOST_FOLDERS = 12

# A name alone is found at any depth; with a slash in front, only from the root.
_FROZEN = {
    "golden data": "testdata/ __snapshots__/ __fixtures__/ golden/ goldens/ cassettes/ *.snap *.golden *.ambr",
    "migration history": "/db/migrate/ /db/schema.rb /db/structure.sql",
    "lock file": """*.lock *.lockfile package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb go.sum go.work.sum
        pylock.toml packages.lock.json Package.resolved .terraform.lock.hcl gems.locked""",
    "test-runner config": """conftest.py pytest.ini tox.ini noxfile.py .coveragerc jest.config.* jest.setup.*
        vitest.config.* vitest.setup.* vitest.workspace.* playwright.config.* cypress.config.* karma.conf.* .mocharc.*
        .nycrc* .c8rc* setupTests.* nextest.toml tarpaulin.toml testng.xml junit-platform.properties .rspec .simplecov
        phpunit.xml* codecov.yml .codecov.yml""",
    "CI": """/.github/workflows/ /.github/actions/ /.gitlab-ci.yml /.circleci/ /.buildkite/ /.ci/ /ci/ /.travis.yml
        Jenkinsfile /azure-pipelines.yml /bitbucket-pipelines.yml /appveyor.yml /.drone.yml /.cirrus.yml""",
    "policy": """CODEOWNERS *.rego /.pre-commit-config.yaml /.husky/ /.githooks/ /lefthook.yml /deny.toml /.semgrep.yml
        /.golangci.* /.rubocop.yml /clippy.toml /checkstyle.xml""",
    "agent's rules": "AGENTS.md CLAUDE.md /.cursorrules /.cursor/rules/ /.claude/settings.json",
}
_READ = {
    "manifest": """/pyproject.toml /setup.cfg /requirements*.txt /package.json /tsconfig*.json /go.mod /go.work
        /Cargo.toml /pom.xml /build.gradle* /settings.gradle* /Gemfile /*.gemspec /Rakefile /Makefile""",
    "docs": "/README* /CONTRIBUTING*",
    "error logs": "/logs/",
}
_SOURCE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|erb|c|cc|cpp|h|hpp|cs|php|swift|exs?|dart|lua|zig)\Z"
)
_NOT_SOURCE = {"docs": "docs", "doc": "docs", "website": "docs", "examples": "examples"}
_NOT_OURS = frozenset({"vendor", "node_modules", "third_party", "dist", "build", "target"})
_MIGRATION_FOLDERS = frozenset({"migrations", "migration", "migrate", "versions"})
_MIGRATION = re.compile(r"(?:\d{3,}|V\d+(?:[._]\d+)*_|[0-9a-f]{12})[_./-]")
_TEST_AFFIX = re.compile(
    r"(test_).*(\.py|\.rb)|.+?([._](?:tests?|spec|cy|e2e-spec)\.\w+|\.bats|(?:Tests?|IT|Spec)\.\w+)", re.DOTALL
)


class SuggestedEntry(NamedTuple):
    set: Literal["frozen", "read"]
    entry: str
    reason: str


def suggest(names: Sequence[str]) -> list[SuggestedEntry]:
    """`names` are sorted and normalised. Every test file is frozen, and every entry matches something new."""
    places = _places(names)
    found: list[SuggestedEntry] = []
    taken: set[str] = set()

    def offer(set_name: Literal["frozen", "read"], text: str, reason: str) -> None:
        with suppress(ValueError):  # a name that no entry can spell
            matches = [name for name in SetEntry(text).among(names) if name not in taken]
            if not all(map(is_secret_name, matches)):
                found.append(SuggestedEntry(set_name, text, reason))
                taken.update(matches)

    def by_name(set_name: Literal["frozen", "read"], rules: dict[str, str]) -> None:
        for reason, listed in rules.items():
            for rule in listed.split():
                open_places = [place for place in places.get(rule, ()) if not taken.issuperset(_below(place, names))]
                for text in [_as_entry(rule)] if "*" in rule or rule[0] == "/" else _compact(open_places, rule):
                    offer(set_name, text, reason)

    for text in entries_for_tests(list(filter(is_test_file, names)), names, places=places):
        offer("frozen", text, "tests")
    for name in sorted(_MIGRATION_FOLDERS):
        every = places.get(name + "/", [])
        history = [one for one in every if any(_MIGRATION.match(path, len(one)) for path in _below(one, names))]
        for text in _compact(history, name + "/", exact=history == every):
            offer("frozen", text, "migration history")
    by_name("frozen", _FROZEN)
    source = [name for name in names if name not in taken and _SOURCE.search(name) and not name.startswith(".")]
    for top in sorted({name.partition("/")[0] for name in source if "/" in name} - _NOT_OURS):
        offer("read", entry_for(top + "/"), _NOT_SOURCE.get(top, "source"))
    for extension in sorted({name.rpartition(".")[2] for name in source if "/" not in name}):
        offer("read", f"/*.{extension}", "source")
    by_name("read", _READ)
    return found


def entries_for_tests(
    tests: Sequence[str],
    names: Sequence[str],
    only: Callable[[str], bool] | None = None,
    places: dict[str, list[str]] | None = None,
) -> list[str]:
    """A few entries that hold these tests: their folders, else their naming convention, else their own names.

    With `only`, no entry holds a file that it rejects.
    """
    places = places or _places(names)
    found: list[str] = []

    def add(text: str) -> None:
        with suppress(ValueError):
            if all(map(only or bool, SetEntry(text).among(names))):
                found.append(text)

    def left() -> list[str]:
        held = set(EntryList(found).among(tests))
        return [test for test in tests if test not in held]

    homes: dict[str, set[str]] = {}
    for folder in {test.rpartition("/")[0] for test in tests}:
        steps = folder.split("/")
        if (at := next((at for at, step in enumerate(steps) if step in TEST_FOLDERS), None)) is not None:
            homes.setdefault(steps[at] + "/", set()).add("/".join(steps[: at + 1]) + "/")
    for name, folders in sorted(homes.items()):
        for text in _compact(sorted(folders), name, exact=len(folders) == len(places.get(name, ()))):
            add(text)
    for pattern in sorted({_convention(test.rpartition("/")[2]) for test in left()}):
        add(pattern)
    rest = left()
    only = None
    for test in rest:
        add(entry_for(test))
    return found


def _convention(name: str) -> str:
    match = _TEST_AFFIX.fullmatch(name)
    return f"**/{entry_for(name)}" if not match else f"test_*{match[2]}" if match[1] else f"*{match[3]}"


def _places(names: Sequence[str]) -> dict[str, list[str]]:
    """Files and folders by their last name. A folder's ends in /."""
    places: dict[str, list[str]] = {}
    folders: set[str] = set()
    for path in names:
        folder, _, name = path.rpartition("/")
        places.setdefault(name, []).append(path)
        while folder and folder not in folders:
            folders.add(folder)
            parent, _, name = folder.rpartition("/")
            places.setdefault(name + "/", []).append(folder + "/")
            folder = parent
    return places


def _below(place: str, names: Sequence[str]) -> Iterator[str]:
    try:
        return SetEntry(entry_for(place)).among(names)
    except ValueError:
        return iter(())


def _compact(places: Sequence[str], name: str, *, exact: bool = True) -> list[str]:
    """When the pattern is not `exact`, it takes in more than these places, so they are spelled out for longer."""
    return [f"**/{name}"] if len(places) > (_MOST_SPELLED if exact else _MOST_FOLDERS) else list(map(entry_for, places))


def _as_entry(rule: str) -> str:
    return rule if "*" in rule else rule.removeprefix("/")
