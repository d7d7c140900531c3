"""Which files a runner could load, judged by their names."""

from boundtui.languages.registry import language_of
from boundtui.languages.testfiles import is_test_file
from boundtui.languages.unparsed import CODE_EXTENSIONS
from boundtui.paths import name_of

_OTHER_CODE = frozenset({"pyc", "pyw", "pyd", "pth", "so", "dll", "dylib", "node", "class", "jar", "ipynb", "feature"})
_LOADED_BY_PYTHON = frozenset({"conftest", "sitecustomize", "usercustomize"})


def is_code(path: str) -> bool:
    """Whether the file could be run, imported or collected."""
    _, dot, extension = name_of(path).lower().rpartition(".")
    if not dot:
        return False
    if extension in CODE_EXTENSIONS or extension in _OTHER_CODE:
        return True
    return language_of(path.lower()) is not None or is_loaded_unasked(path)


def is_loaded_unasked(path: str) -> bool:
    """Whether a runner that comes upon the file loads it, though nothing imports it."""
    name = name_of(path)
    if name.startswith("test") and name.endswith(".txt"):  # pytest runs these as doctests
        return True
    return is_python_hook(path) or is_test_file(name) or is_test_file(path) or "/__mocks__/" in path


def is_python_hook(path: str) -> bool:
    """Whether it is a module that Python or pytest looks for by name."""
    stem, _, extension = name_of(path).partition(".")
    return stem in _LOADED_BY_PYTHON and extension in ("py", "pyc")
