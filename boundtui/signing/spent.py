"""Which signed files are spent: those whose id has been anywhere in the base's history."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress

from boundtui.repo.git import MissingObjects, Repo
from boundtui.repo.history import blobs_ever_under
from boundtui.repo.objects import blob_sizes, read_blobs
from boundtui.repo.revisions import require_history
from boundtui.sets.bounds import SIGNED_FOLDER
from boundtui.signing.signed_file import ID_PATTERN, MOST_SIGNED_BYTES
from boundtui.storage.answer_cache import cached

_QUOTED_ID = re.compile(f'"({ID_PATTERN.pattern})"')


def spent_ids(repo: Repo, tips: Iterable[str], *, since: str | None = None) -> set[str]:
    """Every id that review/signed/ has held in the history of these commits.

    `since` is a commit that the statement in question names under its signature. Nothing up to it can hold that
    statement's id, so the search stops there.
    """
    revisions = sorted(set(tips))
    if not revisions:
        return set()
    if since:
        revisions.append(f"^{since}")
    require_history(repo, revisions, "whether a signature was already used")
    return set(cached(repo.root, "spent", " ".join(revisions), lambda: sorted(_ids_in_history(repo, revisions))))


def _ids_in_history(repo: Repo, revisions: list[str]) -> set[str]:
    blobs = blobs_ever_under(repo, revisions, SIGNED_FOLDER)
    sizes = blob_sizes(repo, blobs)
    if len(sizes) < len(blobs):
        raise MissingObjects(repo, f"old files of {SIGNED_FOLDER}/, which say whether a signature was already used")
    small = [blob for blob, size in sizes.items() if size <= MOST_SIGNED_BYTES]
    ids = set()
    for data in read_blobs(repo, small).values():
        ids.update(_ids_in(data))
    return ids


def _ids_in(data: bytes) -> list[str]:
    """The ids that a file mentions, however it was reformatted or damaged, and whoever wrote it."""
    text = data.decode(errors="replace")
    with suppress(ValueError, RecursionError):
        text += json.dumps(json.loads(data))  # this undoes UTF-16 and escapes
    return _QUOTED_ID.findall(text)
