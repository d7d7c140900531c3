"""Git's conversions between a file and its blob, done here so that no filter program ever runs."""

import re

from boundtui.repo.attributes.rules import Conversion
from boundtui.text import is_binary

_IDENT = re.compile(rb"\$Id: [0-9a-f]{40,64} \$")
_LONE_LF = re.compile(rb"(?<!\r)\n")
_POINTER = b"version https://git-lfs.github.com/spec/v1\n"


def to_blob(data: bytes, conversion: Conversion) -> bytes:
    """Undo the encoding, line endings and `$Id$` of a checkout. Filters are not applied."""
    if conversion.encoding:
        codec = conversion.encoding.upper().removesuffix("-BOM")
        try:
            data = data.decode(codec).removeprefix("\ufeff").encode()
        except (LookupError, ValueError):
            return data
    if _converts_lines(data, conversion):
        data = data.replace(b"\r\n", b"\n")
    return _IDENT.sub(b"$Id$", data) if conversion.ident else data


def to_file(data: bytes, conversion: Conversion) -> bytes:
    """The line endings and encoding that a checkout would give a blob."""
    left_alone = conversion.eol == "auto" and b"\r" in data  # as git does, lest the conversion lose something
    if conversion.crlf_on_disk and _converts_lines(data, conversion) and not left_alone:
        data = _LONE_LF.sub(b"\r\n", data)
    if conversion.encoding:
        name = conversion.encoding.upper()
        mark = "\ufeff" if name.endswith("-BOM") else ""
        try:
            return (mark + data.decode()).encode(name.removesuffix("-BOM"))
        except (LookupError, ValueError):
            return data
    return data


def _converts_lines(data: bytes, conversion: Conversion) -> bool:
    return conversion.eol == "text" or (conversion.eol == "auto" and not is_binary(data))


def lfs_pointer(sha256: str, size: int) -> bytes:
    return _POINTER + f"oid sha256:{sha256}\nsize {size}\n".encode()


def lfs_object(pointer: bytes) -> str | None:
    """The id that an LFS pointer points to."""
    found = re.match(re.escape(_POINTER) + rb"oid sha256:([0-9a-f]{64})\n", pointer)
    return found[1].decode() if found else None
