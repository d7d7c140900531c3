"""The description of a language, which each language's folder gives in its `__init__.py`.

The guard loads every description on every edit. So a description is plain data, and names its heavy parts by
functions that import them when they are called.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import Doctest, TestingSyntax

# A `cheat_hint` for a language with `true` and `false`: a method such as `equals`, with one of them soon after.
CONSTANT_EQUALITY = r"\b(?:fn (?:eq|ne)|[eE]quals?|isEqual|eq|asymmetricMatch) *[(:=][^;]{0,300}?\b(?:true|false)\b"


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
    # More such suffixes, which source files often have too. The findings do not pair files by these.
    ambiguous_suffixes: tuple[str, ...] = ()
    # Names of files that serve the tests, wherever they are.
    helpers: tuple[str, ...] = ()
    # Folders, from any depth, below which a folder is a package, even if it is named `test` or `spec`.
    source_roots: tuple[str, ...] = ()
    # Folders, from any depth, that hold only tests, besides those that every language uses.
    test_roots: tuple[str, ...] = ()


class DoubtfulTests(NamedTuple):
    """Names that a test file may have, but a library's own module too. The file's text decides."""

    names: tuple[str, ...]
    unless_beside: tuple[str, ...]  # a file of one of these names in its folder makes it a test
    holds_tests: Callable[[bytes], bool]


class Manifest(NamedTuple):
    """A file that declares a project's dependencies, with its lock files and the suffixes of the code it builds."""

    name: str
    locks: tuple[str, ...] = ()
    builds: tuple[str, ...] = ()


class InlineTests(NamedTuple):
    """How to tell, without parsing, the tests that a source file holds."""

    hint: str  # text that every file with tests holds
    test_mark: str  # a regular expression for what marks a test
    block: str  # a regular expression for a whole block of tests
    test_only_condition: str  # text that builds code only for the tests


# The headings of the modules and the like around a block, outermost first. Empty at the top of the file.
BlockScope = tuple[str, ...]


class InlineBlock(NamedTuple):
    """A stretch of a file that is built or run only for the tests. Positions count characters."""

    scope: BlockScope
    start: int
    end: int


class FileLayout(NamedTuple):
    """A file's blocks of tests, in order, and where each of its scopes ends."""

    blocks: Sequence[InlineBlock]
    scope_ends: Mapping[BlockScope, int]


class InlineBlocks(NamedTuple):
    """How to find exactly where a source file's tests are, so that `verify` can swap them."""

    hint: str  # text that every file with such a block holds
    find: Callable[["SgNode"], FileLayout]


class Doctests(NamedTuple):
    """Examples in documentation that the runner runs."""

    hint: str  # text that every file with examples holds
    read: Callable[[str], Iterable["Doctest"]]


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
    manifests: tuple[Manifest, ...] = ()
    doubtful_tests: DoubtfulTests | None = None
    # Its runners do not look in `spec/`, so below the top level a folder of that name is an ordinary package.
    spec_is_a_package: bool = False
    # Set if a source file may hold tests too. Its runner then finds tests in a file of any name.
    inline_tests: InlineTests | None = None
    inline_blocks: InlineBlocks | None = None
    # Names, without a suffix, of the files that stand for their folder.
    index_files: tuple[str, ...] = ()

    # What the findings ask about every changed file, before they load `TestingSyntax`.

    doctests: Doctests | None = None
    # Names, without a suffix, of a program's or library's first file. Its tests are named after its folder.
    entry_files: tuple[str, ...] = ()
    # A file whose new lines have none of the usual words of a cheat is still walked if its text matches this regular
    # expression. It only saves time: by default, every changed file is walked.
    cheat_hint: str = ""
    # A regular expression for the paths that are loaded unasked, or in place of the test framework.
    autoloaded_paths: str | None = None
    # A test is known by its annotation, so a new file may hold tests although it is not named like a test file.
    finds_tests_by_mark: bool = False
    # A file of tests is built only while another file declares it, as `mod name;`.
    declares_modules: bool = False
    # A comment in the first two lines, `# coding: name`, chooses how the file is decoded.
    has_encoding_comment: bool = False
    # Its grammar reads all valid code, so what it cannot read is broken.
    has_complete_grammar: bool = False
    # Unicode escapes are expanded even in comments, and so can end one.
    expands_escapes_in_comments: bool = False
    # A mock may name a module by its path, with the file's suffix.
    mocks_by_path: bool = False
    # A regular expression that is found in the paths where its usual runners never look for tests.
    never_collected: str = r"(?:^|/)(?:node_modules|dist|\.[^/]+)/"
    # The files at the repository's root whose `testpaths` says where its runner looks, the first to have one deciding.
    testpaths_files: tuple[str, ...] = ()
    # An assignment compiles only if it has a variable for each of a call's results.
    binds_every_result: bool = False
    # A handler can name the errors that it catches, so to catch them all is a choice.
    catches_by_type: bool = False

    # The rest only serves the import graph.

    # Endings of the paths of files that say what an import means.
    import_settings: tuple[str, ...] = ()
    # Suffixes of files that are not code, but can be imported.
    assets: tuple[str, ...] = ()
    # Words that begin a definition.
    definition_keywords: tuple[str, ...] = ()
    # Methods that are called by the name of their class.
    constructors: tuple[str, ...] = ()
    # Methods that so many types have that a call says nothing of which type is meant.
    common_methods: tuple[str, ...] = ()

    @property
    def suffixes(self) -> tuple[str, ...]:
        return tuple(self.grammars)

    @property
    def has_inline_tests(self) -> bool:
        return self.inline_tests is not None
