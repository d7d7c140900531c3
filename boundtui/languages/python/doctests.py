"""Reads Python's doctests: the `>>>` examples in docstrings."""

import re
from collections.abc import Iterator

from boundtui.languages.testing import Doctest

_PROMPT = r"""(?m)^ *>>> (.*\n(?: *\.\.\. .*\n)*)((?: *(?!>>>|\"\"\"|''')\S.*\n)*)"""


def read_doctests(text: str) -> Iterator[Doctest]:
    for source, output in re.findall(_PROMPT, text):
        code = re.sub(r"# doctest:.*", "", source)
        is_skipped = re.search(r"# doctest:.*\+SKIP", source)
        yield Doctest(code.strip(), " ".join(output.split()), is_run=not is_skipped)
