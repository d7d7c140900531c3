"""One file for each language: tables that tell the engine how it is written and tested."""

from importlib import import_module

from boundtui.languages.testing import Language

_SHARED = {"typescript": "javascript", "tsx": "javascript"}


def language_of(grammar: str) -> Language:
    language: Language = import_module(f"boundtui.languages.{_SHARED.get(grammar, grammar)}.testing").LANGUAGE
    return language
