"""Telling a copy of a secret by its blob id, which is all that is kept of a secret."""

from collections.abc import Iterable, Iterator
from itertools import product

from boundtui.repo.git import Repo
from boundtui.repo.objects import blob_id

# What a file holds when it has nothing to say. A size limit would not do: `pw=1` is as short as `null`.
_PLACEHOLDERS = (
    *("{}", "{ }", "{\n}", "{\n\n}", "[]", "[ ]", "[\n]", "[\n\n]", "[{}]", "()", '""', "''"),
    *("null", "None", "nil", "~", "true", "false", "0", "1"),
    *("---", "...", "--- {}", "--- []", "---\n{}", "---\n[]", "---\n...", "#", "//", ";"),
)
_BYTE_ORDER_MARK = "\ufeff"
_LONGEST_RUN = 16


def identifying_ids(repo: Repo, secret_ids: Iterable[str]) -> set[str]:
    """The ids that only a copy of a secret would have: not that of `{}`, which anyone might write."""
    ids = set(secret_ids)
    if not ids:
        return ids
    for text in _blank_texts():
        ids.discard(blob_id(repo, text.encode()))
        ids.discard(blob_id(repo, text.replace("\n", "\r\n").encode()))
    return ids


def _blank_texts() -> Iterator[str]:
    """White space, and each placeholder with a little white space round it."""
    yield from _white_space(up_to=5)
    for character, length, end in product(" \t\n", range(_LONGEST_RUN + 1), ("", "\n")):
        yield character * length + end
    for parts in product(("", " ", "\n", _BYTE_ORDER_MARK), ("", *_PLACEHOLDERS), ("", " ", "\n", " \n", "\n\n")):
        yield "".join(parts)


def _white_space(up_to: int) -> Iterator[str]:
    for length in range(up_to + 1):
        for characters in product(" \t\n", repeat=length):
            yield "".join(characters)
