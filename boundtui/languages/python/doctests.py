"""Reads Python's doctests: the `>>>` examples in docstrings."""

import re
from collections.abc import Iterator

from boundtui.languages.testing import Doctest

_PROMPT = r"""(?m)^ *>>> (.*)\n((?: *(?!>>>|\"\"\"|''')\S.*\n)*)"""


def read_doctests(text: str) -> Iterator[Doctest]:
    for line, output in re.findall(_PROMPT, text):
        code, _, options = line.partition("# doctest:")
        yield Doctest(code.strip(), " ".join(output.split()), is_run="+SKIP" not in options)
