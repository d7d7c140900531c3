"""Each language's imports: how they are read, and which files they mean."""

from boundtui.languages.go.imports import GoImports
from boundtui.languages.imports import ImportResolver
from boundtui.languages.java.imports import JavaImports
from boundtui.languages.javascript.imports import JavaScriptImports
from boundtui.languages.outline import Outline
from boundtui.languages.parsing import grammar_of, parse
from boundtui.languages.python.imports import PythonImports
from boundtui.languages.rust.imports import RustImports

_LONGEST_LINE = 20_000
_BY_GRAMMAR: dict[str, type[ImportResolver]] = {
    "python": PythonImports,
    "javascript": JavaScriptImports,
    "typescript": JavaScriptImports,
    "tsx": JavaScriptImports,
    "go": GoImports,
    "rust": RustImports,
    "java": JavaImports,
}
_ASSETS = (".css", ".scss", ".less", ".json", ".svg", ".vue", ".svelte", ".graphql")
SUFFIXES = tuple(dict.fromkeys(suffix for language in _BY_GRAMMAR.values() for suffix in language.suffixes))


def language_of(path: str) -> type[ImportResolver] | None:
    return _BY_GRAMMAR.get(grammar_of(path) or "")


def importing_language(path: str) -> type[ImportResolver] | None:
    """The language whose files may use this one."""
    return JavaScriptImports if path.endswith(_ASSETS) else language_of(path)


def steers_imports(path: str) -> bool:
    """Source, or a file that may say what an import means."""
    return language_of(path) is not None or path.endswith(("go.mod", "Cargo.toml", ".json"))


def outline_of(text: str, grammar: str) -> Outline | None:
    """None for a minified file: finding a node's place takes as long as its line, which there would be minutes."""
    if any(len(line) > _LONGEST_LINE for line in text.split("\n")):
        return None
    return _BY_GRAMMAR[grammar].outline(parse(text, grammar), grammar)
