"""Reads Go's `Example` functions, and their `// Output:` comments."""

import re
from collections.abc import Iterator

from boundtui.languages.testing import Doctest

_EXAMPLE = r"(?m)^func (Example\w*)\(\) \{\n((?:(?:[ \t].*)?\n)*?)\}"


def read_doctests(text: str) -> Iterator[Doctest]:
    for name, body in re.findall(_EXAMPLE, text):
        _, *output = re.split(r"(?i)// (?:unordered )?output:", body, maxsplit=1)
        expected_words = "".join(output).replace("//", "").split()
        yield Doctest(name, " ".join(expected_words), is_run=bool(output))
