"""The bounds as a prompt for the agent."""

from collections.abc import Mapping, Sequence

from boundtui.sets.entries import SetEntry
from boundtui.sets.model import Sets
from boundtui.text import some, visible, visible_lines

_RULES = (
    "Everything else is out of scope: do not read it, and never open a secret such as .env or a key. "
    "Any change outside the write set fails the session, even if every test passes; that includes scratch files "
    "left behind, the sets file, and git's hooks and settings. "
    "If the task cannot be done within these bounds, stop and say what you need."
)
_PROSE_ONLY = (
    "Those patterns cover prose only: no build file, list of dependencies, test data or instructions for an agent."
)
_NEW_TESTS = (
    "In these frozen paths you may add whole test cases with new names, and the imports that they need. "
    "Every existing line must stay, and nothing else may be added:"
)
_EXTEND_TESTS = (
    "These frozen paths may grow, but never alter. You may add test cases, helpers and fixtures with new names, "
    "imports, rows in a test's table, statements after a test's last one, and new snapshots or data files. "
    "Change, move or remove no existing code, and add nothing that an existing test or the runner would pick up. "
    "Add no set-up or tear-down hook and no module mock, even in a new file; call a helper from each new test:"
)


def brief(sets: Sets, consumers: Mapping[str, Sequence[str]] | None = None) -> str:
    """The prompt, in Markdown. `consumers` names, for a writable file, the files that use it."""
    sets = sets.merged
    writable = sets.write or ["nothing"]
    checks = [f"{name}: {command}" for name, command in sets.checks.items()]
    paragraphs = [
        _heading(sets),
        _section(f"You may change only these, and at most {sets.max_write_files} files in all:", writable),
        _section("You may also change these, which do not count:", sets.companions),
        _PROSE_ONLY if _has_pattern(sets.companions) else "",
        _section("These are frozen. Read them, but never change, move or delete them:", sets.frozen),
        _section(_NEW_TESTS, sets.new_tests),
        _section(_EXTEND_TESTS, sets.extend_tests),
        _section("You may read these, but not change them:", sets.read),
        _section("These tests score your change. Make them pass by fixing the code:", sets.scoring_tests or ()),
        _section("Other files depend on what you change, and must keep working:", _uses(sets, consumers or {})),
        _section("These checks must pass:", checks),
        _RULES,
    ]
    return "\n\n".join(paragraph for paragraph in paragraphs if paragraph) + "\n"


def _has_pattern(texts: Sequence[str]) -> bool:
    return any(not entry.literal and not entry.negated for entry in map(SetEntry, texts))


def _heading(sets: Sets) -> str:
    parts = [part for part in (visible(sets.ticket), visible_lines(sets.goal)) if part]
    return "# " + ": ".join(parts) if parts else ""


def _section(title: str, items: Sequence[str]) -> str:
    """A titled list, or nothing if there are no items."""
    if not items:
        return ""
    lines = [title]
    for item in map(visible, items):
        lines.append(f"- except {item[1:]}" if item.startswith("!") else f"- {item}")
    return "\n".join(lines)


def _uses(sets: Sets, consumers: Mapping[str, Sequence[str]]) -> list[str]:
    """A line for each writable file that others use. No secret is named."""
    bounds = sets.bounds()
    lines = []
    for path, users in consumers.items():
        named = [user for user in users if not bounds.is_secret(user)]
        if named:
            lines.append(f"{path} is used by {some(named, 8)}")
    return lines
