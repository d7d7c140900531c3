"""The sets files that commits hold."""

from boundtui.repo.git import MissingObjects, Repo
from boundtui.repo.objects import Tree, TreeEntry, blob_sizes, read_blobs
from boundtui.sets.bounds import DEFAULT_SETS_FILE, SESSIONS_FOLDER, TEAM_SETS_FILE
from boundtui.sets.errors import SetsError
from boundtui.sets.file import MOST_BYTES, parse_sets, parse_team_sets, too_large
from boundtui.sets.model import TeamSets
from boundtui.sets.team import not_a_plain_file
from boundtui.verdict.review import TrustedSets, TrustedTeam


class CommittedSets:
    """Reads sets files from commits, and lists each commit once. `named_path` is one that lies in no usual place."""

    def __init__(self, repo: Repo, named_path: str | None = None) -> None:
        self.repo = repo
        self._places = (named_path or DEFAULT_SETS_FILE, SESSIONS_FOLDER, TEAM_SETS_FILE)
        self._listed: dict[str, dict[str, TreeEntry]] = {}

    def entries(self, commit: str) -> dict[str, TreeEntry]:
        if commit not in self._listed:
            self._listed[commit] = Tree(self.repo, commit).under(*self._places)
        return self._listed[commit]

    def team(self, commit: str) -> TrustedTeam | None:
        """None if the commit has no team sets."""
        name = f"{TEAM_SETS_FILE} at {commit[:7]}"
        entries = self.entries(commit)
        entry = entries.get(TEAM_SETS_FILE)
        if entry and entry.is_file:
            sets = parse_team_sets(self._read(entry, name), name, root=self.repo.root)
            return TrustedTeam(sets, name, commit)
        if entry or any(path.startswith(f"{TEAM_SETS_FILE}/") for path in entries):
            raise not_a_plain_file(name)
        return None

    def ticket(self, commit: str, path: str, team: TeamSets | None, tree: str | None = None) -> TrustedSets:
        """The sets at a path that the commit holds."""
        name = f"{path} at {commit[:7]}"
        entry = self.entries(commit)[path]
        if not entry.is_file:
            raise SetsError(name, "a link, not a file", "Commit the sets file itself, or name it with --sets.")
        sets = parse_sets(self._read(entry, name), name, team, root=self.repo.root)
        return TrustedSets(sets, name, path, tree)

    def _read(self, entry: TreeEntry, name: str) -> bytes:
        data = read_blobs(self.repo, [entry.id], MOST_BYTES).get(entry.id)
        if data is not None:
            return data
        if blob_sizes(self.repo, [entry.id]):
            raise too_large(name)
        raise MissingObjects(self.repo, f"the content of {name}")
