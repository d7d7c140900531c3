"""Shared code reads a language's description, and never asks which language it has."""

import ast
from pathlib import Path

import pytest

import boundtui
from boundtui.languages.registry import LANGUAGES

PACKAGE = Path(boundtui.__file__).parent
EXCEPTIONS = {
    ("split/naming.py", "java"),  # the folder in `src/main/java`
    ("codegraph/mentions.py", ".py"),  # how a dotted name in a pasted traceback becomes a path
    ("codegraph/mentions.py", ".java"),
}


def language_words(source):
    """The strings and imported names that stand for one language, be they compared at once or kept in a table."""
    words = set()
    for language in LANGUAGES:
        words |= {language.name, f"boundtui.languages.{language.name}", *language.grammars.values()}
        words |= {*language.suffixes, *(suffix[1:] for suffix in language.suffixes)}
    used = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant):
            used.add(node.value)
        elif isinstance(node, ast.ImportFrom):
            used |= {".".join(f"{node.module}.{alias.name}".split(".")[:3]) for alias in node.names}
    return used & words


@pytest.mark.parametrize("folder", ["findings", "codegraph", "split", "verdict"])
def test_shared_code_names_no_language(folder):
    paths = list((PACKAGE / folder).rglob("*.py"))
    assert paths
    named = set()
    for path in paths:
        named |= {(path.relative_to(PACKAGE).as_posix(), word) for word in language_words(path.read_text("utf-8"))}
    assert named - EXCEPTIONS == set()


@pytest.mark.parametrize(
    ("source", "word"),
    [
        ("suite.grammar == 'tsx'", "tsx"),
        ("path.endswith('.rs')", ".rs"),
        ("READERS = {'go': read}", "go"),
        ("from boundtui.languages.java.cases import find_cases", "boundtui.languages.java"),
    ],
)
def test_each_way_to_name_a_language_is_noticed(source, word):
    assert language_words(source) == {word}
