"""Declare what a coding agent may change, then review what it did."""

__version__ = "0.1.0"
__all__ = ["BoundError", "Change", "Finding", "Question", "Result", "SignedOff", "check"]

TYPE_CHECKING = False  # not typing's, so that `import boundtui` imports nothing
if TYPE_CHECKING:
    from boundtui.api import Change, Finding, Question, Result, SignedOff, check
    from boundtui.errors import BoundError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'boundtui' has no attribute {name!r}")
        from boundtui import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*globals(), *__all__]
