"""What kind of file a path names, as far as a split cares."""

from boundtui.languages.registry import has_readable_imports, language_of
from boundtui.languages.testfiles import is_test_code
from boundtui.languages.unparsed import CODE_EXTENSIONS
from boundtui.sets.prose import PROSE


def is_document(path: str) -> bool:
    return path.endswith(PROSE)


def is_main_code(path: str) -> bool:
    """Whether it is source whose imports are read, and no test."""
    return has_readable_imports(path) and not is_test_code(path)


def unread_code_suffix(path: str) -> str | None:
    """The suffix, with its dot, if the file is code in a language whose imports are not read."""
    if has_readable_imports(path):
        return None
    suffix = path.rpartition(".")[2].lower()
    if language_of(path) or suffix in CODE_EXTENSIONS:
        return f".{suffix}"
    return None
