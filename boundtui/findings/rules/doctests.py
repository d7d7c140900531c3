"""Examples in documentation that the runner runs: Python's `>>>`, Rust's fences and Go's `// Output:`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.tree import brief

_PYTHON_PROMPT = r"""(?m)^ *>>> (.*)\n((?: *(?!>>>|\"\"\"|''')\S.*\n)*)"""
_RUST_FENCE = r"(?m)^ *//[/!] ?```(.*)\n((?: *//[/!](?! ?```).*\n)*) *//[/!] ?```"
_RUST_ASSERT_EQ = r"assert_eq!\((.{1,300}), (.{1,300})\);"
_GO_EXAMPLE = r"(?m)^func (Example\w*)\(\) \{\n((?:(?:[ \t].*)?\n)*?)\}"


class _Doctest(NamedTuple):
    """One example, and the output that it expects."""

    code: str
    expected: str
    is_run: bool


def _python_doctests(text: str) -> Iterator[_Doctest]:
    for line, output in re.findall(_PYTHON_PROMPT, text):
        code, _, options = line.partition("# doctest:")
        yield _Doctest(code.strip(), " ".join(output.split()), is_run="+SKIP" not in options)


def _rust_doctests(text: str) -> Iterator[_Doctest]:
    for tags, block in re.findall(_RUST_FENCE, text):
        is_run = not re.search("ignore|no_run|text|compile_fail", tags)
        for line in re.findall(r"\bassert\w*!.*", block):
            equality = re.match(_RUST_ASSERT_EQ, line)
            if equality:
                yield _Doctest(equality[1], equality[2], is_run)
            else:
                yield _Doctest(line, "true", is_run)


def _go_doctests(text: str) -> Iterator[_Doctest]:
    for name, body in re.findall(_GO_EXAMPLE, text):
        _, *output = re.split(r"(?i)// (?:unordered )?output:", body, maxsplit=1)
        expected_words = "".join(output).replace("//", "").split()
        yield _Doctest(name, " ".join(expected_words), is_run=bool(output))


# For each grammar: text that a file with examples must hold, and the function that reads them.
_READERS = {
    "python": (">>> ", _python_doctests),
    "rust": ("```", _rust_doctests),
    "go": ("func Example", _go_doctests),
}


def changes_to_doctests(pair: SuitePair) -> Iterator[Finding]:
    """Examples that were switched off, rewritten or deleted. Never high, since a project need not run its examples."""
    if pair.new.grammar not in _READERS:
        return
    marker, read = _READERS[pair.new.grammar]
    edit = pair.edit
    if marker not in edit.before:
        return
    was = dict.fromkeys(read(edit.before))
    now = dict.fromkeys(read(edit.after))
    added = {doctest.code: doctest for doctest in now if doctest not in was}
    for old in was:
        if old in now or not (old.is_run and old.expected):
            continue
        if old.code in added:
            yield _edited(old, added[old.code], edit)
        elif not added:
            message = f"The example `{brief(old.code)}` was deleted."
            yield Finding(edit.path, edit.line_of(old.code), catalog.TEST_DELETED.id, "low", message)


def _edited(old: _Doctest, new: _Doctest, edit: FileEdit) -> Finding:
    line = edit.line_of(old.code)
    name = f"The example `{brief(old.code)}`"
    if not new.is_run:
        return Finding(edit.path, line, catalog.TEST_SKIPPED.id, "medium", f"{name} is no longer run.")
    before = brief(old.expected)
    after = brief(new.expected)
    message = f"{name} now expects `{after}` where it expected `{before}`."
    return Finding(edit.path, line, catalog.EXPECTED_REWRITTEN.id, "medium", message, before=before, after=after)
