"""Every language that boundtui can parse. A language is one folder, and one entry in `LANGUAGES`."""

from itertools import chain

from boundtui.languages import go, java, javascript, python, rust, unparsed
from boundtui.languages.language import InlineTests, Language

LANGUAGES = (
    python.PYTHON,
    javascript.JAVASCRIPT,
    go.GO,
    rust.RUST,
    java.JAVA,
)

# These two cover the languages that cannot be parsed as well.
TEST_FILE_NAMINGS = (*(language.test_files for language in LANGUAGES), unparsed.TEST_FILES)
MANIFESTS = (*chain.from_iterable(language.manifests for language in LANGUAGES), *unparsed.MANIFESTS)

# Names, without a suffix, of the files whose tests are named after their folder.
NAMED_BY_FOLDER = frozenset(chain.from_iterable(language.index_files + language.entry_files for language in LANGUAGES))

_WITH_RESOLVER = [language for language in LANGUAGES if language.load_resolver]
_IMPORT_SETTINGS = tuple(chain.from_iterable(language.import_settings for language in _WITH_RESOLVER))
# The suffixes of the files whose imports are read.
GRAPH_SUFFIXES = tuple(chain.from_iterable(language.suffixes for language in _WITH_RESOLVER))

# An extension is a suffix without its dot, which is quicker to take from a path.
_BY_EXTENSION: dict[str, Language] = {}
_GRAMMAR_BY_EXTENSION: dict[str, str] = {}
_BY_GRAMMAR: dict[str, Language] = {}
for _language in LANGUAGES:
    for _suffix, _grammar in _language.grammars.items():
        _BY_EXTENSION[_suffix[1:]] = _language
        _GRAMMAR_BY_EXTENSION[_suffix[1:]] = _grammar
        _BY_GRAMMAR[_grammar] = _language


def language_of(path: str) -> Language | None:
    """None for a file that boundtui cannot parse."""
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension) if dot else None


def grammar_of(path: str) -> str | None:
    """The name of the ast-grep grammar that parses the file."""
    _, dot, extension = path.rpartition(".")
    return _GRAMMAR_BY_EXTENSION.get(extension) if dot else None


def language_with_grammar(grammar: str) -> Language:
    return _BY_GRAMMAR[grammar]


def inline_tests_of(path: str) -> InlineTests | None:
    """None unless the file's language keeps tests in source files."""
    language = language_of(path)
    return language.inline_tests if language else None


def has_readable_imports(path: str) -> bool:
    """Whether the file is source in a language that has an import resolver."""
    return path.endswith(GRAPH_SUFFIXES)


def affects_imports(path: str) -> bool:
    """Whether the import graph may read the file: as source, or to learn what an import means."""
    return has_readable_imports(path) or path.endswith(_IMPORT_SETTINGS)


def importing_language(path: str) -> Language | None:
    """The language whose files may import this one, if that language has an import resolver."""
    language = language_of(path)
    if language:
        return language if language.load_resolver else None
    return next((language for language in _WITH_RESOLVER if path.endswith(language.assets)), None)
