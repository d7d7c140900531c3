"""Every language that boundtui can parse. A language is one folder, and one entry in `LANGUAGES`."""

from boundtui.languages import go, java, javascript, python, rust, unparsed
from boundtui.languages.language import Language

LANGUAGES = (
    python.PYTHON,
    javascript.JAVASCRIPT,
    go.GO,
    rust.RUST,
    java.JAVA,
)

# These two cover the languages that cannot be parsed as well.
TEST_FILE_NAMINGS = (*(language.test_files for language in LANGUAGES), unparsed.TEST_FILES)
MANIFESTS = (*(manifest for language in LANGUAGES for manifest in language.manifests), *unparsed.MANIFESTS)

_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.grammars}
_GRAMMAR_BY_SUFFIX = {suffix: language.grammars[suffix] for suffix, language in _BY_SUFFIX.items()}
_BY_GRAMMAR = {grammar: _BY_SUFFIX[suffix] for suffix, grammar in _GRAMMAR_BY_SUFFIX.items()}

_WITH_RESOLVER = [language for language in LANGUAGES if language.load_resolver]
_IMPORT_SETTINGS = tuple(ending for language in _WITH_RESOLVER for ending in language.import_settings)
_BY_IMPORTABLE_SUFFIX = {
    suffix: language for language in _WITH_RESOLVER for suffix in (*language.assets, *language.suffixes)
}

# The suffixes of the files whose imports are read.
GRAPH_SUFFIXES = tuple(suffix for language in _WITH_RESOLVER for suffix in language.suffixes)


def language_of(path: str) -> Language | None:
    _, dot, ending = path.rpartition(".")
    return _BY_SUFFIX.get(dot + ending)


def grammar_of(path: str) -> str | None:
    """The name of the ast-grep grammar that parses the file."""
    _, dot, ending = path.rpartition(".")
    return _GRAMMAR_BY_SUFFIX.get(dot + ending)


def language_with_grammar(grammar: str) -> Language:
    return _BY_GRAMMAR[grammar]


def has_readable_imports(path: str) -> bool:
    """Whether the file is source in a language that has an import resolver."""
    return path.endswith(GRAPH_SUFFIXES)


def affects_imports(path: str) -> bool:
    """Whether the import graph may read the file: as source, or to learn what an import means."""
    return has_readable_imports(path) or path.endswith(_IMPORT_SETTINGS)


def importing_language(path: str) -> Language | None:
    """The language whose files may import this one, if that language has an import resolver."""
    _, dot, ending = path.rpartition(".")
    return _BY_IMPORTABLE_SUFFIX.get(dot + ending)
