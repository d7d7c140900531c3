"""Database migrations that were edited or deleted, though databases have already run them."""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding, Severity, Surroundings
from boundtui.languages.testfiles import is_test_code

# A folder of migrations, then a file or folder that starts with its number, or with one of Alembic's hashes.
_MIGRATION = (
    r"(?i)(?P<folder>(?:.*/)?(?:migrations?|migrate|(?:alembic|migrations)/versions|drizzle|changelog)/(?:[a-z]+/)?)"
    r"(?:(?P<hash>(?=\d*[a-f])[0-9a-f]{12})_|[vm]?(?P<number>\d+(?:[._-]\d+)*)[._/-])"
    r"(?:.*\.)?(?:sql|py|rb|go|[cm]?[jt]s|rs|java|kt|php|cs|exs|xml)"
)
_COMMENT = r"(?m)(?:^|\s)(?:--|#|//).*"


def edited_migration(edit: FileEdit, around: Surroundings) -> Iterator[Finding]:
    """The newest is low: it may still be part of unreleased work."""
    path = edit.old_path.lower()
    if edit.is_new or not any(word in path for word in ("migrat", "alembic", "drizzle", "changelog/")):
        return
    migration = re.fullmatch(_MIGRATION, edit.old_path)
    if not migration or is_test_code(edit.old_path) or _meaning(edit.before) == _meaning(edit.after):
        return
    severity: Severity = "medium" if _has_successor(migration, around) else "low"
    verb = "deleted" if edit.is_deleted else "edited"
    message = f"An existing migration was {verb}. Databases that have run it will not change: add a new one instead."
    line = edit.line_of(edit.first_added_line)
    yield Finding(edit.path, line, catalog.MIGRATION_EDITED.id, severity, message)


def _meaning(text: str) -> str:
    """The text without comments, layout or what a formatter changes."""
    code = re.sub(r"\s", "", re.sub(_COMMENT, "", text))
    return re.sub(r",(?=[)\]}])", "", code).replace("'", '"')


def _has_successor(migration: re.Match[str], around: Surroundings) -> bool:
    if migration["hash"]:  # the names give no order
        return True
    for path in around.paths():
        other = path.startswith(migration["folder"]) and re.fullmatch(_MIGRATION, path)
        if other and other["number"] and _order(other) > _order(migration):
            return True
    return False


def _order(migration: re.Match[str]) -> list[int]:
    return [int(part) for part in re.findall(r"\d{1,30}", migration["number"])]
