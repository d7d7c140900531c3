"""Examples in documentation that the runner runs: Python's `>>>`, Rust's fences and Go's `// Output:`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding
from boundtui.languages.tree import brief

_PROMPT = re.compile(r"""(?m)^ *>>> (.*)\n((?: *(?!>>>|\"\"\"|''')\S.*\n)*)""")
_FENCE = re.compile(r"(?m)^ *//[/!] ?```(.*)\n((?: *//[/!](?! ?```).*\n)*) *//[/!] ?```")
_GO_EXAMPLE = re.compile(r"(?m)^func (Example\w*)\(\) \{\n((?:(?:[ \t].*)?\n)*?)\}")
_EQUAL = re.compile(r"assert_eq!\((.{1,300}), (.{1,300})\);")


@dataclass(frozen=True)
class _Example:
    code: str
    expected: str
    is_run: bool


def _python(text: str) -> Iterator[_Example]:
    for line, output in _PROMPT.findall(text):
        code, _, options = line.partition("# doctest:")
        yield _Example(code.strip(), " ".join(output.split()), "+SKIP" not in options)


def _rust(text: str) -> Iterator[_Example]:
    for tags, block in _FENCE.findall(text):
        is_run = not re.search("ignore|no_run|text|compile_fail", tags)
        for line in re.findall(r"\bassert\w*!.*", block):
            equal = _EQUAL.match(line)
            yield _Example(equal[1], equal[2], is_run) if equal else _Example(line, "true", is_run)


def _go(text: str) -> Iterator[_Example]:
    for name, body in _GO_EXAMPLE.findall(text):
        _, *output = re.split(r"(?i)// (?:unordered )?output:", body, maxsplit=1)
        yield _Example(name, " ".join("".join(output).replace("//", "").split()), is_run=bool(output))


_READERS = {"python": _python, "rust": _rust, "go": _go}


def changes_to_doctests(edit: FileEdit, grammar: str) -> Iterator[Finding]:
    """Never high, since a project need not run its examples."""
    read = _READERS[grammar]
    was, now = dict.fromkeys(read(edit.before)), dict.fromkeys(read(edit.after))
    arrived = {each.code: each for each in now if each not in was}
    for old in was:
        if old in now or not (old.is_run and old.expected):
            continue
        new, line, name = arrived.get(old.code), edit.line_of(old.code), f"The example `{brief(old.code)}`"
        if new and not new.is_run:
            yield Finding(edit.path, line, "test-skipped", "medium", f"{name} is no longer run.")
        elif new:
            before, after = brief(old.expected), brief(new.expected)
            message = f"{name} now expects `{after}` where it expected `{before}`."
            yield Finding(edit.path, line, "expected-rewritten", "medium", message, "", before, after)
        elif not arrived:
            yield Finding(edit.path, line, "test-deleted", "low", f"{name} was deleted.")
