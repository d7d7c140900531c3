"""Which files are listed, and which one is open."""

from collections.abc import Callable, Mapping
from itertools import chain
from typing import NamedTuple

from boundtui.findings.model import Finding
from boundtui.session.reviewing.record import SeenFile, finding_key
from boundtui.sets.bounds import SetName
from boundtui.tui.screens.review.model.rows import FileTest, GroupHeading, ListRow, ReviewFile, is_heading, list_rows
from boundtui.tui.widgets.diff.model import LinePosition
from boundtui.verdict.review import Change, Review


class ListFilter(NamedTuple):
    """What narrows the list: a kind of file, and words that its path must hold. By default, nothing does."""

    kind: str = ""  # such as "Leaks"
    is_of_kind: FileTest = lambda file: True
    typed: str = ""

    def keeps(self, file: ReviewFile) -> bool:
        return self.is_of_kind(file) and all(word in file.path.lower() for word in self.typed.lower().split())

    def describe(self) -> str:
        """Empty when nothing is filtered out."""
        return f"{self.kind}  /{self.typed}".lstrip() if self.typed else self.kind


class NewSinceReview(NamedTuple):
    """What the list leaves out, and what each diff starts from, while only what is new is shown."""

    settled: Mapping[str, str]  # the signature of each file that was reviewed, and has nothing new
    seen: Mapping[str, SeenFile]  # the others that were reviewed, as they were then

    def is_settled(self, change: Change) -> bool:
        return self.settled.get(change.path) == change.signature


class FileSelection:
    """The files of a review: the rows of the list, the cursor on them, and the open file."""

    def __init__(self) -> None:
        self.changes: dict[str, Change] = {}
        self.findings: dict[str, list[Finding]] = {}  # without those that the reviewer has dismissed
        self.dismissed: dict[str, list[Finding]] = {}
        self.filter = ListFilter()
        self.since: NewSinceReview | None = None  # None while the whole change is shown
        self.withdrawn: Mapping[str, SeenFile] = {}
        self.rows: list[ListRow] = []
        self.leak_numbers: dict[str, int] = {}  # of the listed leaks, from 1
        self.cursor = 0
        self.open_file: ReviewFile | None = None
        self.follows_worst = True  # until the user acts, the cursor stays on the worst change
        self.in_tree = False  # the whole tree stands in for the list, so the open file need not be listed

        self.on_rows: list[Callable[[], object]] = []
        self.on_jump: list[Callable[[str], object]] = []  # the cursor is sent to this path
        self.on_open: list[Callable[[], object]] = []

        self._review: Review | None = None
        self._all_findings: list[Finding] = []
        self._dismissed_keys: frozenset[str] = frozenset()
        self._row_of: dict[str, int] = {}
        self._folded_kinds = {"MOVED", "GENERATED", "DELETED"}

    def use_review(self, review: Review) -> None:
        changes = {change.path: change for change in review.changes}
        findings = list(review.findings)
        if not review.analysed:  # the last findings stay until the next are in, so that the list does not jump
            findings += [each for each in self._all_findings if each.path in self.changes and each.path in changes]
        self._review = review
        self.changes = changes
        self._all_findings = list(dict.fromkeys(findings))
        self._sort_findings()

    def use_dismissed(self, keys: frozenset[str]) -> None:
        if keys != self._dismissed_keys:
            self._dismissed_keys = keys
            self._sort_findings()

    def _sort_findings(self) -> None:
        self.findings = {}
        self.dismissed = {}
        for finding in self._all_findings:
            change = self.changes.get(finding.path)
            is_dismissed = self._dismissed_keys and change and finding_key(finding, change) in self._dismissed_keys
            by_path = self.dismissed if is_dismissed else self.findings
            by_path.setdefault(finding.path, []).append(finding)
        self.relist()

    def use_filter(self, list_filter: ListFilter) -> None:
        self.filter = list_filter
        self.relist()

    def use_round(self, since: NewSinceReview | None, withdrawn: Mapping[str, SeenFile]) -> None:
        self.since = since
        self.withdrawn = withdrawn
        self.relist()

    def relist(self) -> None:
        """Make the rows again, with the cursor on the same file if it is still there."""
        if self._review is None:
            return
        files = {file.path: file for file in self.all_files()}
        folded = () if self.filter.describe() else self._folded_kinds
        self.rows = list_rows(self._review, self.findings, files, self._is_listed, folded)
        self._index_rows()
        if self.follows_worst:
            self.cursor = next((at for at, row in enumerate(self.rows) if self.is_new(row)), 0)
        elif self.open_file:
            self.cursor = self._row_of.get(self.open_file.path, self.cursor)
        self.cursor = self._nearest_file_row(self.cursor)
        for callback in self.on_rows:
            callback()
        if self.open_file and self.in_tree:
            self.open(self.file_at(self.open_file.path))
        else:
            self.open_row(self.cursor)

    def open(self, file: ReviewFile | None) -> None:
        """Open a file, and leave the cursor where it is."""
        self.open_file = file
        for callback in self.on_open:
            callback()

    def open_row(self, index: int) -> None:
        self.cursor = index
        row = self.rows[index] if index < len(self.rows) else None
        self.open(row if isinstance(row, ReviewFile) else None)

    def jump_to(self, path: str) -> None:
        """Open a file, and move the cursor to it if it is listed."""
        for fold in self.folds:
            if any(file.path == path for file in fold.folded):
                self.unfold(fold)
        self.cursor = self._row_of.get(path, self.cursor)
        for callback in self.on_jump:
            callback(path)
        self.open(self.file_at(path))

    def jump_to_fold(self, fold: GroupHeading) -> None:
        self.cursor = self.rows.index(fold)
        for callback in self.on_rows:
            callback()
        self.open(None)

    def unfold(self, fold: GroupHeading) -> None:
        self._folded_kinds.discard(fold.kind)
        self.relist()

    @property
    def folds(self) -> list[GroupHeading]:
        return [row for row in self.rows if isinstance(row, GroupHeading) and row.folded]

    @property
    def open_fold(self) -> GroupHeading | None:
        """The folded group under the cursor."""
        row = self.rows[self.cursor] if self.cursor < len(self.rows) and not self.in_tree else None
        return row if isinstance(row, GroupHeading) and row.folded else None

    @property
    def has_sets(self) -> bool:
        return bool(self._review and (self._review.trusted or self._review.team))

    @property
    def open_change(self) -> Change | None:
        """The open file's change as it was judged, even while another version of it is shown."""
        return self.changes.get(self.open_file.path) if self.open_file else None

    def file_at(self, path: str) -> ReviewFile:
        change = self.changes.get(path)
        if change:
            return ReviewFile(path, change, seen=self.since.seen.get(change.new_path or path) if self.since else None)
        if path in self.withdrawn:
            return ReviewFile(path, seen=self.withdrawn[path])
        return ReviewFile(path, outside=path in self.findings)

    def all_files(self) -> list[ReviewFile]:
        """What the list would hold with no filter."""
        untouched = self._review.untouched if self._review else ()
        paths = dict.fromkeys(chain(self.changes, self.findings, sorted(self.withdrawn), untouched))
        return [self.file_at(path) for path in paths]

    def set_of(self, file: ReviewFile) -> SetName:
        if file.change:
            return file.change.set
        if file.outside or self._review is None:
            return "none"
        return self._review.bounds.set_of(file.path)

    def place_of(self, finding: Finding) -> LinePosition:
        change = self.changes.get(finding.path)
        return LinePosition("old" if change and change.status == "deleted" else "new", finding.line - 1)

    def files_onward(self, step: int, *, wrap: bool = True, folded: bool = False) -> list[ReviewFile]:
        """The listed files after the open one, or before it for a `step` of -1. With `wrap`, it comes last itself."""
        files = [row for row in self.rows if isinstance(row, ReviewFile)][::step]
        open_path = self.open_file.path if self.open_file else None
        start = next((index + 1 for index, file in enumerate(files) if file.path == open_path), 0)
        if self.open_fold:  # folds come last
            start = len(files) if step > 0 else 0
        in_folds = [file for fold in self.folds for file in fold.folded] if folded else []
        return [*files[start:], *in_folds, *files[:start]] if wrap else files[start:]

    def next_file(self, step: int, wanted: FileTest, *, wrap: bool = True) -> ReviewFile | None:
        return next(filter(wanted, self.files_onward(step, wrap=wrap)), None)

    def file_below_cursor(self) -> ReviewFile | None:
        below = self.rows[self.cursor + 1 : self.cursor + 3]  # a heading may come between
        return next((row for row in below if isinstance(row, ReviewFile)), None)

    def _is_listed(self, file: ReviewFile) -> bool:
        """Having been read settles neither a leak nor a high finding."""
        if not self.filter.keeps(file):
            return False
        if self.is_new(file) or file.is_leak or file.outside:
            return True
        is_signed_off = bool(file.change and file.change.signed_off)
        return not is_signed_off and any(finding.severity == "high" for finding in self.findings.get(file.path, ()))

    def is_new(self, row: ListRow) -> bool:
        if not isinstance(row, ReviewFile):
            return False
        if self.since is None:
            return True
        return not self.since.is_settled(row.change) if row.change else row.is_withdrawn

    def _index_rows(self) -> None:
        self._row_of = {}
        self.leak_numbers = {}
        for index, row in enumerate(self.rows):
            if isinstance(row, ReviewFile):
                self._row_of.setdefault(row.path, index)
                if row.is_leak:
                    self.leak_numbers[row.path] = len(self.leak_numbers) + 1

    def _nearest_file_row(self, index: int) -> int:
        """The first row from here down that is not a heading, or else the last row. A fold counts as a file."""
        downward = range(index, len(self.rows))
        upward = reversed(range(len(self.rows)))
        return next((at for at in chain(downward, upward) if not is_heading(self.rows[at])), 0)
