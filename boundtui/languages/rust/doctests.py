"""Reads the assertions in the fenced examples of Rust's doc comments."""

import re
from collections.abc import Iterator

from boundtui.languages.testing import Doctest

_FENCE = r"(?m)^ *//[/!] ?```(.*)\n((?: *//[/!](?! ?```).*\n)*) *//[/!] ?```"
_ASSERT_EQ = r"assert_eq!\((.{1,300}), (.{1,300})\);"


def read_doctests(text: str) -> Iterator[Doctest]:
    for tags, block in re.findall(_FENCE, text):
        is_run = not re.search("ignore|no_run|text|compile_fail", tags)
        for line in re.findall(r"\bassert\w*!.*", block):
            equality = re.match(_ASSERT_EQ, line)
            if equality:
                yield Doctest(equality[1], equality[2], is_run)
            else:
                yield Doctest(line, "true", is_run)
