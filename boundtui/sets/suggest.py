"""Frozen and read sets for a repository, from the names of its files and each ecosystem's conventions."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from boundtui.languages.testfiles import folder_of_tests, is_test_file, is_under_source_root
from boundtui.paths import folder_of, name_of
from boundtui.sets.entries import EntryList, SetEntry, entry_for
from boundtui.sets.secrets import is_secret_name

SuggestedSet = Literal["frozen", "read"]
PathsByName = Mapping[str, Sequence[str]]  # files and folders by their last name; a folder's ends in /

# More paths than this become one pattern. The limit is higher where the pattern would match other paths too.
_MOST_LISTED = 3
_MOST_LISTED_IF_INEXACT = 12

# The rules for each reason. A name alone is found at any depth; with a slash in front, only at the root.
_FROZEN_RULES = {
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
_READ_RULES = {
    "manifest": """/pyproject.toml /setup.cfg /requirements*.txt /package.json /tsconfig*.json /go.mod /go.work
        /Cargo.toml /pom.xml /build.gradle* /settings.gradle* /Gemfile /*.gemspec /Rakefile /Makefile""",
    "docs": "/README* /CONTRIBUTING*",
    "error logs": "/logs/",
}
_SOURCE_FILE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|scala|rb|erb|c|cc|cpp|h|hpp|cs|php|swift|exs?|dart|lua|zig)\Z"
)
_REASON_FOR_FOLDER = {"docs": "docs", "doc": "docs", "website": "docs", "examples": "examples"}
_VENDORED_OR_BUILT = frozenset({"vendor", "node_modules", "third_party", "dist", "build", "target"})
_MIGRATION_FOLDERS = frozenset({"migrations", "migration", "migrate", "versions"})
_MIGRATION_NAME = re.compile(r"(?:\d{3,}|V\d+(?:[._]\d+)*_|[0-9a-f]{12})[_./-]")
_TEST_AFFIX = re.compile(
    r"(test_).*(\.py|\.rb)|.+?([._](?:tests?|spec|cy|e2e-spec)\.\w+|\.bats|(?:Tests?|IT|Spec)\.\w+)", re.DOTALL
)


class SuggestedEntry(NamedTuple):
    """An entry for one set, and the reason that is shown beside it."""

    set: SuggestedSet
    entry: str
    reason: str


def suggest(names: Sequence[str], not_tests: Collection[str] = ()) -> list[SuggestedEntry]:
    """Entries for the frozen and read sets. Every test file is frozen, and every entry matches something new.

    `names` are the repository's files, sorted and normalised. `not_tests` are only named like tests.
    """
    suggester = _Suggester(names)
    suggester.add_tests(not_tests)
    suggester.add_migrations()
    suggester.add_by_rules("frozen", _FROZEN_RULES)
    suggester.add_source()
    suggester.add_by_rules("read", _READ_RULES)
    return suggester.suggested


class _Suggester:
    """Collects suggestions. A file belongs to the first entry that matches it."""

    def __init__(self, names: Sequence[str]) -> None:
        self.suggested: list[SuggestedEntry] = []
        self._names = names
        self._by_name = _paths_by_name(names)
        self._matched: set[str] = set()

    def add_tests(self, not_tests: Collection[str]) -> None:
        tests = [name for name in self._names if is_test_file(name) and name not in not_tests]
        source = {*not_tests, *filter(is_under_source_root, self._names)}
        only = (lambda name: name not in source) if source else None
        for text in entries_for_tests(tests, self._names, only=only, by_name=self._by_name):
            self._add("frozen", text, "tests")

    def add_migrations(self) -> None:
        for name in sorted(_MIGRATION_FOLDERS):
            folders = self._by_name.get(name + "/", [])
            numbered = list(filter(self._holds_migrations, folders))
            for text in _listed_or_pattern(numbered, name + "/", exact=len(numbered) == len(folders)):
                self._add("frozen", text, "migration history")

    def add_by_rules(self, set_name: SuggestedSet, rules: Mapping[str, str]) -> None:
        for reason, listed in rules.items():
            for rule in listed.split():
                for text in self._entries_for_rule(rule):
                    self._add(set_name, text, reason)

    def add_source(self) -> None:
        """Add each top-level folder that holds source, and a pattern for each kind of source file at the root."""
        folders: set[str] = set()
        extensions: set[str] = set()
        for name in self._names:
            if name in self._matched or name.startswith(".") or not _SOURCE_FILE.search(name):
                continue
            if "/" in name:
                folders.add(name.partition("/")[0])
            else:
                extensions.add(name.rpartition(".")[2])
        for folder in sorted(folders - _VENDORED_OR_BUILT):
            self._add("read", entry_for(folder + "/"), _REASON_FOR_FOLDER.get(folder, "source"))
        for extension in sorted(extensions):
            self._add("read", f"/*.{extension}", "source")

    def _add(self, set_name: SuggestedSet, text: str, reason: str) -> None:
        """Add an entry, if it matches a file that no earlier one does and that is not a secret."""
        new = [name for name in _matches(text, self._names) if name not in self._matched]
        if not all(map(is_secret_name, new)):
            self.suggested.append(SuggestedEntry(set_name, text, reason))
            self._matched.update(new)

    def _entries_for_rule(self, rule: str) -> list[str]:
        if "*" in rule:
            return [rule]
        if rule.startswith("/"):
            return [rule.removeprefix("/")]
        unmatched = [path for path in self._by_name.get(rule, ()) if not self._matched.issuperset(self._files_at(path))]
        return _listed_or_pattern(unmatched, rule)

    def _holds_migrations(self, folder: str) -> bool:
        return any(_MIGRATION_NAME.match(path, len(folder)) for path in self._files_at(folder))

    def _files_at(self, path: str) -> Iterator[str]:
        return _matches(entry_for(path), self._names)


def entries_for_tests(
    tests: Sequence[str],
    names: Sequence[str],
    *,
    only: Callable[[str], bool] | None = None,
    by_name: PathsByName | None = None,
) -> list[str]:
    """A few entries that match these tests: their folders, else their naming convention, else their own names.

    With `only`, no folder or pattern is used that matches a file which it rejects.
    `by_name` saves indexing `names` again.
    """

    def is_usable(text: str) -> bool:
        return _is_entry(text) and (only is None or all(map(only, _matches(text, names))))

    entries = _test_folder_entries(tests, by_name or _paths_by_name(names), is_usable)
    patterns = {_naming_pattern(name_of(test)) for test in _unmatched(tests, entries)}
    entries += filter(is_usable, sorted(patterns))
    entries += filter(_is_entry, map(entry_for, _unmatched(tests, entries)))
    return entries


def _test_folder_entries(tests: Sequence[str], by_name: PathsByName, is_usable: Callable[[str], bool]) -> list[str]:
    """Entries for the folders, such as tests/ or spec/, that these tests lie in."""
    folders_named: dict[str, set[str]] = {}
    for test in {folder_of(test): test for test in tests}.values():
        if test_folder := folder_of_tests(test):
            folders_named.setdefault(name_of(test_folder) + "/", set()).add(test_folder + "/")
    entries = []
    for name, folders in sorted(folders_named.items()):
        texts = _listed_or_pattern(sorted(folders), name, exact=len(folders) == len(by_name.get(name, ())))
        if not all(map(is_usable, texts)):
            texts = list(filter(is_usable, map(entry_for, sorted(folders))))
        entries += texts
    return entries


def _naming_pattern(name: str) -> str:
    """The pattern for test files that are named like this one."""
    match = _TEST_AFFIX.fullmatch(name)
    if not match:
        return f"**/{entry_for(name)}"
    prefix, extension, suffix = match.groups()
    return f"{prefix}*{extension}" if prefix else f"*{suffix}"


def _unmatched(tests: Sequence[str], entries: Sequence[str]) -> list[str]:
    matched = set(EntryList(entries).among(tests))
    return [test for test in tests if test not in matched]


def _paths_by_name(names: Sequence[str]) -> PathsByName:
    by_name: dict[str, list[str]] = {}
    seen_folders: set[str] = set()
    for path in names:
        folder, _, name = path.rpartition("/")
        by_name.setdefault(name, []).append(path)
        while folder and folder not in seen_folders:
            seen_folders.add(folder)
            parent, _, name = folder.rpartition("/")
            by_name.setdefault(name + "/", []).append(folder + "/")
            folder = parent
    return by_name


def _is_entry(text: str) -> bool:
    """Some file names cannot be written as an entry, such as a very long one."""
    try:
        SetEntry(text)
    except ValueError:
        return False
    return True


def _matches(text: str, names: Sequence[str]) -> Iterator[str]:
    """The names that an entry matches; none, if the text is not a valid entry."""
    try:
        return SetEntry(text).among(names)
    except ValueError:
        return iter(())


def _listed_or_pattern(paths: Sequence[str], name: str, *, exact: bool = True) -> list[str]:
    """Entries for paths that share a last name. `exact` says that no other path has that name."""
    most = _MOST_LISTED if exact else _MOST_LISTED_IF_INEXACT
    if len(paths) > most:
        return [f"**/{name}"]
    return list(map(entry_for, paths))
