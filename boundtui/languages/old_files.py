"""The repository's files before a change, which the `new_tests` rule asks what a new name could replace."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property


class OldFiles:
    """Lists and reads them only when asked, and only once."""

    def __init__(
        self,
        list_paths: Callable[[], Sequence[str]],
        read: Callable[[Sequence[str]], Mapping[str, str]],
        is_test_code: Callable[[str], bool],
    ) -> None:
        self._list_paths = list_paths
        self._read = read
        self._is_test_code = is_test_code
        self._texts: dict[str, str] = {}
        self._test_code: dict[tuple[str, ...], list[str]] = {}

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(self._list_paths())

    def matching(self, is_wanted: Callable[[str], object]) -> list[str]:
        return sorted(filter(is_wanted, self.paths))

    def texts(self, paths: Sequence[str]) -> dict[str, str]:
        if unread := [path for path in paths if path not in self._texts]:
            self._texts.update(self._read(unread))
        return {path: self._texts[path] for path in paths}

    def test_code(self, *suffixes: str) -> dict[str, str]:
        """The text of each test file and test helper with one of these suffixes."""
        if suffixes not in self._test_code:
            in_language = self.matching(lambda path: path.endswith(suffixes))
            self._test_code[suffixes] = [path for path in in_language if self._is_test_code(path)]
        return self.texts(self._test_code[suffixes])


def takes_the_place_of(other: str) -> str:
    """The refusal of a new file that would be loaded instead of `other`."""
    return f"The new file can be loaded in place of `{other}`; give it another name."
