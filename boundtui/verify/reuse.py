"""Receipts that need not be made again: those for the same tree and command, in the same environment."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from boundtui.storage.records import digest
from boundtui.verify.receipts import Proof, Receipt
from boundtui.verify.runner import IsLast
from boundtui.workspace.dependencies import SharedDependency

# Variables that differ from one shell or window to the next, and that no check should depend on.
_PER_SHELL_VARIABLES = re.compile(
    r"_|(?:OLD)?PWD|SHLVL|LINES|COLUMNS|WINDOWID|(?:TERM|TMUX|SSH_|GPG_TTY|XDG_SESSION).*"
)
_CACHES = frozenset({"__pycache__", ".cache", ".vite", ".vite-temp"})


class KnownResults:
    """Every receipt at hand for a tree and a check, in the order in which they were made."""

    def __init__(self, checks: Iterable[str]) -> None:
        self._checks = list(checks)
        self._receipts: dict[tuple[str, str], dict[float, Receipt]] = {}
        self._setups: dict[str, list[Receipt]] = {}

    def add(self, receipts: Iterable[Receipt]) -> None:
        for receipt in receipts:
            if receipt.status != "cancelled":
                self._receipts.setdefault((receipt.tree, receipt.check), {}).setdefault(receipt.started, receipt)

    def replace(self, tree: str, receipts: Iterable[Receipt]) -> None:
        """Forget what was known of a tree, now that it has been run afresh."""
        for check in self._checks:
            self._receipts.pop((tree, check), None)
        self.add(receipts)

    def add_proof(self, proof: Proof, receipts: Sequence[Receipt]) -> None:
        """Those of a proof's receipts, with the setups that went before them."""
        self.add(receipts)
        for tree in {receipt.tree for receipt in receipts}:
            self._setups.setdefault(tree, [setup for setup in proof.setups if setup.tree == tree])

    def setups(self, tree: str) -> list[Receipt]:
        return self._setups.get(tree, [])

    def find(self, tree: str, is_last: IsLast, *, second: bool = False) -> list[Receipt] | None:
        """The first or the `second` receipt of each check up to the last. None if any is missing."""
        found = []
        for check in self._checks:
            receipts = list(self._receipts.get((tree, check), {}).values())[int(second) :]
            if not receipts:
                return None
            found.append(receipts[0])
            if is_last(receipts[0]):
                break
        return found


def steady_receipts(proof: Proof) -> list[Receipt]:
    """All but those of a flaky check."""
    flaky = proof.flaky_checks
    return [receipt for receipt in (*proof.receipts, *proof.trials) if receipt.check not in flaky]


def reusable_receipts(proof: Proof, seconds: float) -> list[Receipt]:
    """Of a stored proof. A check that passed on no tree may have lacked something that the user has since provided."""
    receipts = steady_receipts(proof)
    working = {receipt.check for receipt in receipts if receipt.passed}
    finished = [receipt for receipt in receipts if receipt.status in ("passed", "failed")]
    return [receipt for receipt in finished if receipt.check in working and receipt.seconds < seconds]


def environment_digest(dependencies: Sequence[SharedDependency], *, sandboxed: bool) -> str:
    """Differs once a variable, a program on PATH or an installed package has changed."""
    variables = {name: value for name, value in os.environ.items() if not _PER_SHELL_VARIABLES.fullmatch(name)}
    stamps = []
    for path in _installed_paths(dependencies):
        with suppress(OSError):
            status = os.lstat(path)
            stamps.append((path, status.st_size, status.st_mtime_ns))
    return digest([variables, sorted(stamps), sandboxed])


def _installed_paths(dependencies: Sequence[SharedDependency]) -> Iterator[str]:
    """Every file that is copied into a workspace, and the folders in which other things get installed."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        yield folder
        yield from map(str, Path(folder).parent.glob("lib/python*/*-packages"))
    for dependency in dependencies:
        for folder, subfolders, names in os.walk(dependency.source):
            subfolders[:] = [name for name in subfolders if name not in _CACHES]
            yield from (os.path.join(folder, name) for name in names)
