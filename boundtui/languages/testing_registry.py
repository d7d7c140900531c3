"""The testing syntax for a grammar."""

from boundtui.languages.registry import language_with_grammar
from boundtui.languages.testing import TestingSyntax


def language_of(grammar: str) -> TestingSyntax:
    return language_with_grammar(grammar).load_testing()
