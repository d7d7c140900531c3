"""Bytes as text, text made safe to show, and small helpers for wording."""

import re
from collections.abc import Sequence

# Characters that Python calls printable but that draw as nothing.
_BLANKS = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0\U000e0100-\U000e01ef]")
# As Python, Ruby, Emacs, Vim, XML, HTML and CSS declare it.
_DECLARED_ENCODING = rb"""(?i)(?:coding[:=]|charset[= ])[ \t]*["']?([a-z][\w.-]*)"""
_NAMED = {"\t": "\\t", "\n": "\\n", "\r": "\\r"}


def visible(text: str) -> str:
    """One line in which controls, bidi marks, invisible characters and undecodable bytes are spelled out."""
    if text.isprintable() and (text.isascii() or not _BLANKS.search(text)):
        return text
    return "".join(char if char.isprintable() and not _BLANKS.match(char) else _spelled(char) for char in text)


def _spelled(char: str) -> str:
    code = ord(char)
    if char in _NAMED:
        return _NAMED[char]
    if code < 0x80 or 0xDC80 <= code <= 0xDCFF:
        return f"\\x{code & 0xFF:02x}"
    return f"<U+{code:04X}>"


def visible_lines(text: str) -> str:
    """As `visible`, for text whose line breaks and tabs are layout."""
    return "\n".join(visible(line.expandtabs(4)) for line in text.split("\n"))


def decode(data: bytes) -> str:
    """A name or a line from the repository. `encode` gives back the same bytes, UTF-8 or not."""
    return data.decode("utf-8", "surrogateescape")


def encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def decode_file(data: bytes, errors: str = "replace") -> tuple[str, str]:
    """A file's text, and the name of its encoding: UTF-8, unless a byte order mark says UTF-16. The mark is dropped."""
    import webencodings  # the guard imports this module, and reads no file

    text, encoding = webencodings.decode(data, webencodings.UTF8, errors)
    return text, encoding.name


def decode_as_declared(data: bytes) -> tuple[str, str] | None:
    """For a file that is not UTF-8: its text and its encoding, if its first lines name one that loses no byte."""
    declared = re.search(_DECLARED_ENCODING, data[:1024])
    if not declared:
        return None
    name = declared[1].decode()
    try:
        text = data.decode(name)
        is_lossless = text.encode(name) == data and text.count("\n") == data.count(b"\n")
    except (LookupError, ValueError):
        return None
    return (text, name.upper()) if is_lossless else None


def file_text(data: bytes) -> str:
    """A file's text, for parsing. Bytes that are not text become U+FFFD."""
    text, _ = decode_file(data)
    return text


def is_binary(data: bytes) -> bool:
    """Git's own test: a NUL near the start."""
    return b"\0" in data[:8000]


def fenced(code: str) -> str:
    """A Markdown code block, with a fence that no run of backticks in the code can close."""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}\n{code}\n{fence}"


def count(number: int, noun: str, plural: str = "") -> str:
    """As in "1 file" and "1,200 files"."""
    if number == 1:
        return f"1 {noun}"
    return f"{number:,} {plural or noun + 's'}"


def some(names: Sequence[str], most: int = 3) -> str:
    """The first few names, and how many more there are."""
    first = ", ".join(names[:most])
    rest = len(names) - most
    return f"{first} and {rest:,} more" if rest > 0 else first
