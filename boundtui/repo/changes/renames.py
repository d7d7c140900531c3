"""Pairing deleted files with added ones. Git cannot: an untracked file has no blob, and must not be given one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.objects import TreeEntry, blob_id

_LEAST_SIMILARITY = 0.5
_MOST_FILES = 400  # on either side; past that, only identical files are paired
_MOST_BYTES = 500_000
_MOST_CANDIDATES = 5  # for each added file


class _Candidate(NamedTuple):
    similarity: float  # the share of the larger file's bytes that lie in lines which both files have
    new_path: str
    old_path: str


def find_renames(contents: ContentReader, differences: Sequence[Difference]) -> dict[str, str]:
    """The old path of each renamed file, by its new path."""
    empty = blob_id(contents.repo, b"")
    deleted: dict[str, TreeEntry] = {}
    added: dict[str, PathVersion] = {}
    for difference in differences:
        if difference.after and not difference.before:
            added[difference.path] = difference.versions[0]
        elif difference.before and not difference.after and difference.before.id != empty:
            deleted[difference.path] = difference.before

    renames = _identical_files(deleted, added)
    for new_path, old_path in renames.items():
        del added[new_path]
        del deleted[old_path]
    if deleted and added and max(len(deleted), len(added)) <= _MOST_FILES:
        renames.update(_similar_files(contents, deleted, added))
    return renames


def _identical_files(deleted: Mapping[str, TreeEntry], added: Mapping[str, PathVersion]) -> dict[str, str]:
    deleted_by_id = defaultdict(list)
    for path, entry in deleted.items():
        deleted_by_id[entry.id].append(path)
    renames = {}
    for path, version in added.items():
        if version.entry and deleted_by_id[version.entry.id]:
            renames[path] = deleted_by_id[version.entry.id].pop(0)
    return renames


def _similar_files(
    contents: ContentReader, deleted: Mapping[str, TreeEntry], added: Mapping[str, PathVersion]
) -> dict[str, str]:
    """The most similar pairs are taken first."""
    wanted = [(path, PathVersion("commit", entry)) for path, entry in deleted.items()]
    wanted.extend(added.items())
    read = contents.insisting(False).read(wanted, _MOST_BYTES)  # unpaired, both ends are still judged
    data = {path: content.data or b"" for (path, _), content in zip(wanted, read, strict=True)}
    candidates = _candidates({path: data[path] for path in deleted}, {path: data[path] for path in added})
    candidates.sort(key=lambda pair: (-pair.similarity, pair.new_path, pair.old_path))

    renames: dict[str, str] = {}
    unpaired = set(deleted)
    for similarity, new_path, old_path in candidates:
        if similarity >= _LEAST_SIMILARITY and new_path not in renames and old_path in unpaired:
            unpaired.remove(old_path)
            renames[new_path] = old_path
    return renames


def _candidates(deleted: Mapping[str, bytes], added: Mapping[str, bytes]) -> list[_Candidate]:
    old_files_by_line = defaultdict(list)
    for old_path, data in deleted.items():
        for line, times in _line_counts(data).items():
            old_files_by_line[line].append((old_path, times))
    candidates = []
    for new_path, data in added.items():
        shared_bytes: Counter[str] = Counter()
        for line, times in _line_counts(data).items():
            for old_path, old_times in old_files_by_line.get(line, ()):
                shared_bytes[old_path] += len(line) * min(times, old_times)
        for old_path, size in shared_bytes.most_common(_MOST_CANDIDATES):
            larger = max(len(data), len(deleted[old_path]))
            candidates.append(_Candidate(size / larger, new_path, old_path))
    return candidates


def _line_counts(data: bytes) -> Counter[bytes]:
    return Counter(data.splitlines(keepends=True))
