"""The newest version of every stored format has a fixture, and no fixture holds what it must not."""

import ast
import re

import pytest

from boundtui.github import draft
from boundtui.sets import model
from boundtui.signing import signed_file
from boundtui.tui import settings
from tests.formats.storage import BRANCHES, FOLDER

SOURCE = FOLDER.parents[1] / "boundtui"
# The files that each module's RecordFormat writes.
RECORDS = {
    "github/posted.py": "posted/*.json",
    "run/manifest.py": "given.json",
    "run/records.py": "run.json",
    "session/backup_record.py": "backup.json",
    "session/last_session.py": "closed.json",
    "session/queue/tickets.py": "picked-tickets.json",
    "session/reviewing/store.py": "notes/*.json",
    "session/tickets/retired.py": "retired-tickets.json",
    "signing/used_keys.py": "used-keys.json",
    "tui/screens/declare/model/draft.py": "drafts/*.json",
    "tui/settings.py": "theme.json",
    "verdict/seal.py": "seal.json",
    "verdict/sealed_start.py": "start.json",
    "verdict/ticket_bases.py": "ticket-bases.json",
    "verify/receipts.py": "receipts/*.json",
}
SAFE_TO_LOSE = ["guards/ticket_memo.py"]
# The formats that are no RecordFormat: the files that hold each, and how its newest version is spelled there.
OTHERS = {
    "sets": ("sets.json", rf'"version": {model.VERSION},'),
    "team sets": (BRANCHES, rf'"version": {model.VERSION},[^}}]*}}[^}}]*"signers"'),
    "ticket": (BRANCHES, rf'"version": {signed_file._VERSION},\s*"kind": "ticket"'),
    "sign-off": (BRANCHES, rf'"version": {signed_file._VERSION},\s*"kind": "sign-off"'),
    "review on GitHub": ("review.md.stored", f"<!-- boundtui version={draft._MARKER_VERSION} "),
    "config": ("config.toml.stored", rf"version = {settings.CONFIG_VERSION}\n"),
}


def record_formats():
    """The module and the version of each. The source is read, since some are made only inside a function."""
    found = []
    for file in SOURCE.rglob("*.py"):
        text = file.read_text()
        if "RecordFormat" not in text:
            continue
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Call) and re.match(r"(\w+\.)*RecordFormat\b", ast.unparse(node.func)):
                migrations = [keyword.value.elts for keyword in node.keywords if keyword.arg == "migrations"]
                found.append((file.relative_to(SOURCE).as_posix(), 1 + sum(map(len, migrations))))
    return found


def has_fixture(files, pattern):
    return any(re.search(pattern, file.read_text()) for file in FOLDER.glob(f"v*/**/{files}"))


def test_every_record_format_has_a_fixture_of_its_newest_version():
    formats = record_formats()
    assert sorted(module for module, _ in formats) == sorted([*RECORDS, *SAFE_TO_LOSE])
    for module, version in formats:
        if module in RECORDS:
            assert has_fixture(RECORDS[module], rf'^{{\s*"version": {version},'), f"{module}: see make_fixtures.py"


@pytest.mark.parametrize("name", OTHERS)
def test_every_other_format_has_a_fixture_of_its_newest_version(name):
    assert has_fixture(*OTHERS[name])


def test_every_fixture_is_installed_by_a_test():
    tests = "".join(file.read_text() for file in FOLDER.glob("test_*.py"))
    names = [fixture.relative_to(FOLDER).as_posix() for fixture in FOLDER.glob("v*/*")]
    assert [name for name in names if f'install("{name}"' not in tests] == []


def test_no_fixture_holds_a_private_key_or_a_path_of_the_machine_that_made_it():
    forbidden = re.compile(rb"PRIVATE KEY|(?<![\w@])/(tmp|home|root|work|Users|var|private)/")
    files = [file for file in FOLDER.glob("v*/**/*") if file.is_file()]
    assert [file for file in files if forbidden.search(file.read_bytes())] == []
