"""What kind of file a path names, as far as a split cares."""

from boundtui.languages.registry import has_readable_imports, language_of
from boundtui.languages.testfiles import is_test_code

_DOCUMENT_SUFFIXES = (".md", ".mdx", ".rst", ".txt", ".adoc")
# Languages that are not in the registry. They are listed only so that a note can tell their code from data.
_OTHER_CODE_SUFFIXES = frozenset(
    """astro bash c cc clj cpp cs cxx dart elm erl ex exs fs groovy h hpp hs jl kt kts lua m ml mm nim php pl proto ps1
    r rb scala sh sol sql svelte swift tf vue zig""".split()  # noqa: SIM905
)


def is_document(path: str) -> bool:
    return path.endswith(_DOCUMENT_SUFFIXES)


def is_main_code(path: str) -> bool:
    """Whether it is source whose imports are read, and no test."""
    return has_readable_imports(path) and not is_test_code(path)


def unread_code_suffix(path: str) -> str | None:
    """The suffix, with its dot, if the file is code in a language whose imports are not read."""
    if has_readable_imports(path):
        return None
    suffix = path.rpartition(".")[2].lower()
    if language_of(path) or suffix in _OTHER_CODE_SUFFIXES:
        return f".{suffix}"
    return None
