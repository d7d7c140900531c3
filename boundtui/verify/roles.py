"""What each leak is for, found by undoing leaks and running the checks."""

from collections.abc import Iterable, Mapping, Sequence

from boundtui.text import some
from boundtui.verdict.review import Change
from boundtui.verify.changed_files import TrialFile
from boundtui.verify.evidence import Role
from boundtui.verify.trials import Trials

# Files that are undone together: one leak, or both ends of a rename.
LeakFiles = tuple[TrialFile, ...]


def find_roles(trials: Trials, leaks: Sequence[Change], files: Mapping[str, TrialFile]) -> dict[str, Role]:
    """The tests stay while the other leaks are undone, and the other way round: a new test may be all that needs one.

    Those called unneeded have been seen to be so all at once. A leak that is in no tree, such as a secret, has no role.
    """
    units = _units(leaks, files)
    tests = [unit for unit in units if any(file.is_test_or_runner for file in unit)]
    others = [unit for unit in units if unit not in tests]

    of_tests = _Bisection(trials, "scoring")
    of_tests.search(tests)
    of_others = _Bisection(trials, "needed")
    of_others.search(others)
    if of_tests.unneeded and of_others.unneeded:  # each may have covered for the other
        suspects = of_others.unneeded
        of_others.unneeded = list(of_tests.unneeded)
        of_others.search(suspects)
    return of_tests.roles | of_others.roles


class _Bisection:
    """Undoes many leaks at once, and halves the group only where a check turns red."""

    def __init__(self, trials: Trials, role_if_red: Role) -> None:
        self._trials = trials
        self._role_if_red = role_if_red
        self.unneeded: list[LeakFiles] = []  # these stay undone from then on
        self.roles: dict[str, Role] = {}

    def search(self, units: Sequence[LeakFiles]) -> None:
        if not units:
            return
        tree = self._trials.delivered_with({file.path: file.before for file in _files([*self.unneeded, *units])})
        purpose = f"the change without {some([file.path for file in _files(units)], 2)}"
        if self.unneeded:
            purpose += " or the unneeded leaks"
        would_accuse = len(units) == 1 and self._role_if_red == "scoring"
        is_green = self._trials.stays_green(tree, purpose, would_accuse=would_accuse)
        if is_green:
            self.unneeded += units
            self._name(units, "unneeded" if self._trials.all_are_green else "unknown")
        elif is_green is None:
            self._name(units, "unknown")
        elif len(units) == 1:
            self._name(units, self._role_if_red)
        else:
            middle = len(units) // 2
            self.search(units[:middle])
            self.search(units[middle:])

    def _name(self, units: Sequence[LeakFiles], role: Role) -> None:
        self.roles.update({file.path: role for file in _files(units)})


def _units(leaks: Sequence[Change], files: Mapping[str, TrialFile]) -> list[LeakFiles]:
    by_new_path: dict[str, list[TrialFile]] = {}
    for leak in sorted(leaks, key=lambda leak: leak.path):
        if leak.path in files:
            by_new_path.setdefault(leak.new_path or leak.path, []).append(files[leak.path])
    return [tuple(unit) for unit in by_new_path.values()]


def _files(units: Iterable[LeakFiles]) -> list[TrialFile]:
    return [file for unit in units for file in unit]
