"""A file is not the system: who uses the picked files, what they use, and which tests reach them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from rich.text import Text

from boundtui.errors import BoundError
from boundtui.session.declare import DeclareResult
from boundtui.sets import editing
from boundtui.sets.bounds import SET_LETTERS
from boundtui.sets.entries import entry_for
from boundtui.sets.file import edited
from boundtui.sets.model import Sets
from boundtui.text import count, some, visible
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.declare.board import Board

if TYPE_CHECKING:
    from boundtui.codegraph.codebase import Codebase
    from boundtui.codegraph.neighbours import Neighbours

T = TypeVar("T")
_MOST_LISTED = 200


class Neighbourhood:
    """The graph is not safe to share between threads, so its jobs run one after another, the newest first."""

    def __init__(self, board: Board) -> None:
        self._board = board
        self._near: dict[str, Neighbours] = {}
        self._deep: set[str] = set()
        self._users: dict[str, list[str]] = {}
        self._writable: list[str] = []
        self._jobs: dict[str, tuple[Callable[[Codebase], Any], Callable[[Any], object]]] = {}
        self._running = ""
        self._codebase: tuple[tuple[str, ...], Codebase] | None = None
        self._secrets = board.sets.secrets
        board.describers[:0] = self._warning, self._describe  # first, since a small terminal shows five lines
        board.remarkers.append(self._remark)
        board.listeners.append(self._draft_answered)

    def ask(self, name: str, work: "Callable[[Codebase], T]", then: Callable[[T], object]) -> None:
        """A job replaces a waiting one of the same name."""
        self._jobs.pop(name, None)
        self._jobs[name] = work, then
        self._next()

    def _next(self) -> None:
        def done(result: object) -> None:
            self._running = ""
            then(result)
            self._next()

        def failed(error: BoundError) -> None:
            self._running = ""
            self._board.tell(f"The imports could not be read. {error}", alarming=True)
            self._next()

        if self._jobs and not self._running:
            self._running, (work, then) = self._jobs.popitem()
            self._board.aside(partial(self._run, work, self._board.sets), done, failed, droppable=True)

    def _run(self, work: "Callable[[Codebase], T]", sets: Sets) -> T:
        from boundtui.codegraph.sources import codebase_on_disk

        if self._codebase is None or self._codebase[0] != sets.secrets:
            ground = self._board.ground
            self._codebase = sets.secrets, codebase_on_disk(ground.repo, ground.paths, sets.bounds().is_secret)
        return work(self._codebase[1])

    def _draft_answered(self, asked: DeclareResult) -> None:
        board, writable = self._board, asked.facts.writable
        if board.sets.secrets != self._secrets:
            self._secrets, self._near, self._deep, self._writable = board.sets.secrets, {}, set(), []
        if writable != self._writable:
            self._writable = writable
            self.ask("consumers", partial(_consumers, writable), self._consumers_found)
        if board.sets.goal and not board.sets.write:
            board.tell(f"Press {board.key('suggest')} for the files that the goal points to.")

    def _consumers_found(self, consumers: dict[str, list[str]]) -> None:
        board, known = self._board, set(self._users)
        board.consumers, self._users = consumers, {}
        for path, users in consumers.items():
            for user in users:
                self._users.setdefault(user, []).append(path)
        if unseen := self._out_of_scope(sorted(self._users.keys() - known)):
            verb = "uses" if len(unseen) == 1 else "use"
            board.tell(
                f"{some(unseen, 2)} {verb} the write set, out of the model's sight. {self._read_hint}", alarming=True
            )
        board.redraw()
        board.consumers_signal.publish(None)

    @property
    def _read_hint(self) -> str:
        return f"{self._board.key('read_neighbours')} adds to read."

    def _out_of_scope(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if self._board.bounds.set_of(path) == "none"]

    def _remark(self, path: str) -> str:
        if used := self._users.get(path):
            return f"uses {some([_name(other) for other in used], 2)}"
        unseen = self._out_of_scope(self._board.consumers.get(path, ()))
        return f"! {count(len(unseen), 'consumer')} out of scope" if unseen else ""

    def _warning(self, path: str) -> Iterator[Text]:
        if unseen := self._out_of_scope(self._board.consumers.get(path, ())):
            words = f"! {count(len(unseen), 'consumer is', 'consumers are')} out of scope. {self._read_hint}"
            yield Text(words, palette_of(self._board.app).warning)

    def _describe(self, path: str) -> Iterator[Text]:
        board, palette = self._board, palette_of(self._board.app)
        near = self._near.get(path)
        if near is None and path not in self._writable:
            return
        if path not in self._deep and self._running != f"about {path}":
            self._fetch(path)
        if near is None:
            yield Text("Looking for its consumers…", palette.faint)
            return
        if not near.parsed and not near.consumers:
            yield Text("Imports are not read in this kind of file.", palette.muted)
        room = board.query_one("#here").size.width - 1
        for label, paths in _groups(near):
            names = [Text(visible(_name(other)), palette.sets[board.bounds.set_of(other)]) for other in paths[:8]]
            while len(names) > 1 and len(label) + sum(len(name) + 2 for name in names) + 4 > room:
                names.pop()
            more = f" +{len(paths) - len(names):,}" * (len(paths) > len(names)) if paths else "none"
            if paths or near.parsed:
                yield Text.assemble((f"{label} ", palette.strong), Text(", ").join(names), (more, palette.muted))
        if near.consumers or near.dependencies or near.tests:
            keys = [board.key(action) for action in ("neighbours", "read_neighbours", "score_neighbours")]
            yield Text("{} list  {} read  {} score".format(*keys), palette.accent)

    def _fetch(self, path: str, then: "Callable[[Neighbours], object] | None" = None) -> None:
        """First what is quick to find, and then the tests further off. `then` waits for both."""

        def found(near: "Neighbours") -> None:
            self._near[path] = near
            if known or then:
                self._deep.add(path)
            self._board.redraw()
            if then and self._board.is_active:
                then(near)

        known = self._near.get(path)
        self._jobs = {name: job for name, job in self._jobs.items() if not name.startswith("about ")}
        self.ask("asked" if then else f"about {path}", partial(_neighbours, path, known, bool(known or then)), found)

    def _with_file(self, then: "Callable[[Neighbours], object]") -> None:
        board, path = self._board, self._board.view.path
        if path is None or path.endswith("/"):
            board.tell("Put the cursor on a file.", alarming=True)
        elif board.bounds.is_secret(path):
            board.tell("A secret is never read.", alarming=True)
        elif path in self._deep:
            then(self._near[path])
        else:
            board.tell(f"Reading the imports around {path}…")
            self._fetch(path, then)

    def add_to_read(self) -> None:
        """On a folder, or on a file that is not writable, the consumers of the whole write set."""

        def add(paths: Sequence[str]) -> None:
            def readable(sets: Sets) -> Sets:
                entries = dict.fromkeys(map(entry_for, unseen))
                return edited(sets, read=[*(text for text in sets.read if text not in entries), *entries])

            if unseen := self._out_of_scope(sorted(set(paths))):
                self._board.edit(readable, f"Now readable: {some(unseen)}.")
            else:
                self._board.tell("No consumer or dependency is out of scope.")

        if self._board.view.path in self._writable or self._board.view.path in self._near:
            self._with_file(lambda near: add([path for _, paths in _groups(near)[:2] for path in paths]))
        else:
            add(list(self._users))

    def add_to_scoring(self) -> None:
        def add(near: "Neighbours") -> None:
            def scoring(sets: Sets) -> Sets:
                for test in tests:
                    if board.bounds.set_of(test) != "frozen":
                        sets = editing.assign_path(sets, test, "frozen", board.ground.names)
                fresh = [test for test in tests if sets.scoring_tests is None or not board.bounds.scores(test)]
                return edited(sets, scoring_tests=[*(sets.scoring_tests or ()), *map(entry_for, fresh)])

            board = self._board
            if tests := [one.test for one in near.tests if board.bounds.set_of(one.test) in ("frozen", "read", "none")]:
                only = " Only named tests score now." * (board.sets.scoring_tests is None)
                board.edit(scoring, f"Frozen and scoring: {some(tests)}.{only}")
            else:
                board.tell(f"No test outside the write set reaches {near.path}.", alarming=True)

        self._with_file(add)

    def show(self) -> None:
        from boundtui.tui.screens.split.dialogs import Notice

        def answered(key: str | None) -> None:
            if key:
                (self.add_to_read if key == "R" else self.add_to_scoring)()

        def show(near: "Neighbours") -> None:
            self._board.tell("")
            answers = {"R": "add to read", "T": "add to the scoring tests"}
            self._board.app.push_screen(Notice(near.path, self._listing(near), answers), answered)

        self._with_file(show)

    def _listing(self, near: "Neighbours") -> Text:
        palette, bounds = palette_of(self._board.app), self._board.bounds
        notes = (
            [("by name: " if use.kind == "guess" else "") + some(sorted(use.names)) for use in near.consumers],
            [some(sorted(use.names)) for use in near.dependencies],
            [reach.through and f"through {_name(reach.through)}" for reach in near.tests],
        )
        lines = [] if near.parsed else [Text("Imports are not read in this kind of file.", palette.muted), Text()]
        for (label, paths), said in zip(_groups(near), notes, strict=True):
            lines.append(Text(f"{label} ({len(paths):,})", palette.accent + palette.strong))
            for path, note in list(zip(paths, said, strict=True))[:_MOST_LISTED]:
                name = bounds.set_of(path)
                row = f"{SET_LETTERS[name]} {visible(path)}"
                lines.append(Text.assemble((row, palette.sets[name]), "  ", (visible(note), palette.muted)))
            lines += [Text(f"and {len(paths) - _MOST_LISTED:,} more")] * (len(paths) > _MOST_LISTED) + [Text()]
        return Text("\n").join(lines[:-1])


def _name(path: str) -> str:
    return path.rpartition("/")[2]


def _groups(near: "Neighbours") -> list[tuple[str, list[str]]]:
    return [
        ("Used by", [use.user for use in near.consumers]),
        ("Uses", [use.used for use in near.dependencies]),
        ("Tests", [reach.test for reach in near.tests]),
    ]


def _consumers(writable: Sequence[str], codebase: "Codebase") -> dict[str, list[str]]:
    from boundtui.codegraph.neighbours import consumers_of

    return consumers_of(writable, codebase)


def _neighbours(path: str, known: "Neighbours | None", deep: bool, codebase: "Codebase") -> "Neighbours":
    from boundtui.codegraph.neighbours import neighbours_of, with_further_tests

    near = known or neighbours_of(path, codebase)
    return with_further_tests(near, codebase) if deep else near
