"""One file for each language: tables that tell the engine how it is written and tested."""

from importlib import import_module

from boundtui.languages.testing import TestingSyntax

_SHARED = {"typescript": "javascript", "tsx": "javascript"}


def language_of(grammar: str) -> TestingSyntax:
    language: TestingSyntax = import_module(f"boundtui.languages.{_SHARED.get(grammar, grammar)}.testing").LANGUAGE
    return language
