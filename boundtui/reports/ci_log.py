"""Keeping text from being a command to the CI system that reads the log.

GitHub obeys `::name::` and `##[name]`, Azure `##vso[name]` and TeamCity `##teamcity[name]`. One character of each is
written another way. After a word, as in `std::error::Error` or a test's id, `::` starts no command and is left alone.
"""

import re
from collections.abc import Callable

_STARTS_WORD = r"(?:(?<!\w)|(?<=\\[nrt]))"  # a spelled-out line break is no word
_COMMAND = re.compile(rf"(?:##\w*(?=\[)|{_STARTS_WORD}:(?=:[A-Za-z][\w-]*(?: .*?)?::))(.)")
_FOREIGN_COMMAND = re.compile(r"##\w+(?=\[)(.)")
_UNFINISHED_COMMAND = re.compile(rf"(?:##\w*|#|{_STARTS_WORD}:(?::.*)?)\Z")


def inert(text: str) -> str:
    """For people: the character is spelled out, as a control character is."""
    return _respell(_COMMAND, text, _hex_escape)


def inert_json(text: str) -> str:
    """JSON with the same values. Only a string can hold a command, and there any character may be an escape."""
    return _respell(_COMMAND, text, lambda char: f"\\u{ord(char):04x}")


def inert_shell(text: str) -> str:
    """The same shell words, if they are bare or in single quotes."""
    return _respell(_COMMAND, text, lambda char: f"''{char}")


def inert_beyond_github(text: str) -> str:
    """For a value that must stay exact in a command of ours, inside which GitHub looks for no other."""
    return _respell(_FOREIGN_COMMAND, text, _hex_escape)


def split_unfinished(text: str) -> tuple[str, str]:
    """A piece of a stream as what can be written now, and an end that the next piece could make a command."""
    last_line = text.rfind("\n") + 1
    found = _UNFINISHED_COMMAND.search(text, last_line)
    cut = found.start() if found else len(text)
    return text[:cut], text[cut:]


def _hex_escape(char: str) -> str:
    return f"\\x{ord(char):02x}"


def _respell(pattern: re.Pattern[str], text: str, spell: Callable[[str], str]) -> str:
    if "##" not in text and "::" not in text:
        return text
    return pattern.sub(lambda found: found[0][:-1] + spell(found[1]), text)
