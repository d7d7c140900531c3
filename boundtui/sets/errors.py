"""The error for sets that cannot be used."""

from boundtui.errors import BoundError


class SetsError(BoundError):
    """A sets file that cannot be used. `name` says where it came from."""

    def __init__(self, name: str, problem: str, remedy: str) -> None:
        super().__init__(f"{name}: {problem}.", remedy)
