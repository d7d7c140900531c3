"""Pairing deleted files with added ones. Git cannot: an untracked file has no blob, and must not be given one."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.objects import blob_id

_SIMILAR = 0.5
_MOST_FILES = 400  # on either side; past that, only identical files are paired
_MOST_BYTES = 500_000


def find_renames(contents: ContentReader, differences: Sequence[Difference]) -> dict[str, str]:
    """The old path of each new one."""
    empty = blob_id(contents.repo, b"")
    gone = {d.path: d.before for d in differences if d.before and not d.after and d.before.id != empty}
    come = {d.path: d.versions[0] for d in differences if d.after and not d.before}
    by_id = defaultdict(list)
    for path, entry in gone.items():
        by_id[entry.id].append(path)
    renames = {}
    for path, (_, new) in list(come.items()):
        if new and by_id[new.id]:
            renames[path] = by_id[new.id].pop(0)
            del gone[renames[path]], come[path]
    if not gone or not come or max(len(gone), len(come)) > _MOST_FILES:
        return renames

    wanted = [*((path, PathVersion("commit", entry)) for path, entry in gone.items()), *come.items()]
    read = contents.read(wanted, _MOST_BYTES)
    lines = {
        path: Counter((c.data or b"").splitlines(keepends=True)) for (path, _), c in zip(wanted, read, strict=True)
    }
    sizes = {path: len(content.data or b"") for (path, _), content in zip(wanted, read, strict=True)}
    holders = defaultdict(list)
    for path in gone:
        for line, times in lines[path].items():
            holders[line].append((path, times))
    scored = []
    for path in come:
        shared: Counter[str] = Counter()
        for line, times in lines[path].items():
            for old, old_times in holders.get(line, ()):
                shared[old] += len(line) * min(times, old_times)
        scored += [(-size / max(sizes[path], sizes[old]), path, old) for old, size in shared.most_common(5)]
    for score, path, old in sorted(scored):
        if -score >= _SIMILAR and path not in renames and old in gone:
            del gone[old]
            renames[path] = old
    return renames
