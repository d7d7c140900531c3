"""Two versions of a file as texts to compare, with remarks on the changes that their lines will not show."""

import codecs
from typing import NamedTuple

from boundtui.text import decode, decode_as_declared, decode_file, is_binary

_BYTES_PER_NUL = 20  # a file with more NULs than one in so many bytes is binary


class ComparableTexts(NamedTuple):
    """Both sides as text. A side that is binary is empty."""

    old: str
    new: str
    remarks: tuple[str, ...]


class _Decoded(NamedTuple):
    text: str
    encoding: str = "UTF-8"


def comparable_texts(before: bytes, after: bytes, sizes: str) -> ComparableTexts | None:
    """The two sides as text, or None if there is only binary data to show. `sizes` is for the remarks."""
    if not before and not after:
        return ComparableTexts("", "", ("Empty file.",))
    old = _decode(before)
    new = _decode(after)
    if old and new:
        texts = _with_plain_line_endings(old.text, new.text)
        return texts._replace(remarks=(*_encoding_remarks(old, new), *texts.remarks))
    if old and old.text:
        return ComparableTexts(old.text, "", (f"Now a binary file ({sizes}): only the text side is shown.",))
    if new and new.text:
        return ComparableTexts("", new.text, (f"Was a binary file ({sizes}): only the text side is shown.",))
    return None


def _decode(data: bytes) -> _Decoded | None:
    """A file's text, or None if it is binary. Unlike a parser, a reviewer must not have any byte dropped."""
    try:
        text, encoding = decode_file(data, errors="strict")
    except UnicodeDecodeError:
        if is_binary(data):
            return None
        declared = decode_as_declared(data)
        return _Decoded(*declared) if declared else _Decoded(decode(data))  # which keeps each bad byte, to spell out
    if encoding != "utf-8":
        return _Decoded(text, "UTF-16")
    # One NUL makes git call a source file binary, and so hide it. Here it stays text while nearly all of it is.
    if is_binary(data) and _BYTES_PER_NUL * data.count(0) >= len(data):
        return None
    if data.startswith(codecs.BOM_UTF8):  # put back, so that adding or removing the mark shows as a change
        text = "\ufeff" + text
    return _Decoded(text)


def _encoding_remarks(old: _Decoded, new: _Decoded) -> list[str]:
    encodings = [side.encoding for side in (old, new) if side.text]
    special = [encoding for encoding in encodings if encoding != "UTF-8"]
    is_ascii = any(side.encoding == "UTF-8" and side.text.isascii() for side in (old, new))
    if len(set(encodings)) > 1 and ("UTF-16" in special or not is_ascii):  # a declared encoding holds ASCII too
        return [f"The encoding changed from {old.encoding} to {new.encoding}."]
    return [f"{special[0]} text."] if special else []


def _with_plain_line_endings(old: str, new: str) -> ComparableTexts:
    """Take the CRs out where every line has one, unless they are the only change."""
    old_ending = _line_ending(old)
    new_ending = _line_ending(new)
    if not old_ending or not new_ending or "CRLF" not in (old_ending, new_ending):
        return ComparableTexts(old, new, ())
    plain_old = old.replace("\r\n", "\n")
    plain_new = new.replace("\r\n", "\n")
    if old_ending == new_ending:
        return ComparableTexts(plain_old, plain_new, ("Every line ends in CRLF, before and after.",))
    changed = f"Every line's ending changed from {old_ending} to {new_ending}."
    if plain_old == plain_new:
        return ComparableTexts(old, new, (changed,))
    # Or else the real edits would be lost among the endings.
    return ComparableTexts(plain_old, plain_new, (changed, "Only the other changes are shown."))


def _line_ending(text: str) -> str | None:
    """LF or CRLF, if there are line endings and all are alike."""
    endings = text.count("\n")
    crlfs = text.count("\r\n")
    if not endings or 0 < crlfs < endings:
        return None
    return "CRLF" if crlfs else "LF"
