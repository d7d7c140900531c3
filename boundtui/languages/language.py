"""The description of a language, which each language's folder gives in its `__init__.py`.

The guard loads every description on every edit. So a description is plain data, and names its heavy parts by
functions that import them when they are called.
"""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import TestingSyntax


class TestFileNaming(NamedTuple):
    """How a language's test files are named. All but `hints` and `helpers` are regular expressions."""

    # Whole names of the files that a runner collects, in any folder.
    names: tuple[str, ...] = ()
    # Whole paths, for the files that are tests only because of their folder.
    paths: tuple[str, ...] = ()
    # Every test file's path must hold one of these: no other path is even tried. "est" covers `test` and `Test`.
    hints: tuple[str, ...] = ("est",)
    # What a test file's name adds to the name of the file that it tests.
    prefixes: tuple[str, ...] = ()
    suffixes: tuple[str, ...] = ()
    # Names of files that serve the tests, wherever they are.
    helpers: tuple[str, ...] = ()


class Manifest(NamedTuple):
    """A file that declares a project's dependencies, with its lock files and the suffixes of the code it builds."""

    name: str
    locks: tuple[str, ...] = ()
    builds: tuple[str, ...] = ()


class Language(NamedTuple):
    """A language that boundtui can parse."""

    name: str
    # For each file suffix, with its dot, the name of ast-grep's grammar.
    grammars: Mapping[str, str]
    test_files: TestFileNaming
    load_testing: Callable[[], "TestingSyntax"]
    # Without a resolver, the language's files are grouped by history and folder alone.
    load_resolver: Callable[[], type["ImportResolver"]] | None = None
    # Given the source and the grammar, a tree for source that the grammar misreads; None to parse it as it is.
    parse_workaround: Callable[[str, str], "SgNode | None"] | None = None
    # Whether a source file may hold tests too.
    has_inline_tests: bool = False
    manifests: tuple[Manifest, ...] = ()

    # The rest only serves the import graph.

    # Endings of the paths of files that say what an import means.
    import_settings: tuple[str, ...] = ()
    # Suffixes of files that are not code, but can be imported.
    assets: tuple[str, ...] = ()
    # Names, without a suffix, of the files that stand for their folder.
    index_files: tuple[str, ...] = ()
    # Words that begin a definition.
    definition_keywords: tuple[str, ...] = ()
    # Methods that are called by the name of their class.
    constructors: tuple[str, ...] = ()
    # Methods that so many types have that a call says nothing of which type is meant.
    common_methods: tuple[str, ...] = ()

    @property
    def suffixes(self) -> tuple[str, ...]:
        return tuple(self.grammars)
