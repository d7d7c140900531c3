"""Edits to a frozen test file, and what the `extend_tests` rule makes of them."""

import re

from boundtui.languages.old_files import OldFiles
from boundtui.languages.testfiles import is_test_code
from boundtui.verdict.extension.rule import check_extended_tests

_PLACE = re.compile(r"«(\w+)»")


def files_of(texts):
    return OldFiles(lambda: list(texts), lambda paths: {path: texts[path] for path in paths}, is_test_code)


def judged(path, before, after, others=None, changed=None):
    """`others` are the repository's other files, and `changed` the change's."""
    old = {**(others or {}), **({} if before is None else {path: before})}
    sides = [None if text is None else text.encode() for text in (before, after)]
    return check_extended_tests(path, *sides, files_of(old), files_of(changed or {}))


class Sample:
    """A file in which `«name»` marks a place. At the start of a line, it takes whole lines, indented as it is."""

    def __init__(self, path, template):
        self.path = path
        self._template = template
        self.old = self.with_text("", "")

    def with_text(self, place, text):
        """`place` is the name of one, or else old text to replace."""
        if place and f"«{place}»" not in self._template:
            assert place in self.old
            return self.old.replace(place, text, 1)
        lines = []
        for line in self._template.split("\n"):
            if line.strip() == f"«{place}»":
                lines += [line.partition("«")[0] + each for each in text.split("\n")]
            elif not _PLACE.fullmatch(line.strip()):
                lines.append(_PLACE.sub(lambda found: text if found[1] == place else "", line))
        return "\n".join(lines)

    def judged(self, place, text, others=None, changed=None):
        return judged(self.path, self.old, self.with_text(place, text), others, changed)


def assert_let_in(result):
    assert not result.refusal, result.refusal
    assert result.findings
    assert {finding.severity for finding in result.findings} == {"low"}


def assert_refused(result, cause):
    assert cause in result.refusal, result
    assert re.search(r"[Ll]ine \d|^(?:The|No|A new) ", result.refusal), result.refusal
    assert not result.findings
