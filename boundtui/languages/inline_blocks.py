"""Tests that live inside a source file: finding them, and giving one version's code another version's tests."""

from boundtui.languages.language import BlockScope, FileLayout
from boundtui.languages.parsing import parse
from boundtui.languages.registry import grammar_of, language_of


def may_have_inline_tests(path: str) -> bool:
    """Whether the file's language allows them. Nothing is read."""
    language = language_of(path)
    return language is not None and language.inline_blocks is not None


def with_tests_of(path: str, code: str, tests: str) -> str:
    """The text `code`, with the inline tests of the text `tests` in place of its own."""
    layout = _layout(path, code)
    own = _texts_by_scope(code, layout)
    wanted = _texts_by_scope(tests, _layout(path, tests))

    edits: list[tuple[int, int, str]] = []
    for scope in dict.fromkeys([*own, *wanted]):
        blocks = [block for block in layout.blocks if block.scope == scope]
        texts = wanted.get(scope, [])
        for number, block in enumerate(blocks):
            edits.append((block.start, block.end, texts[number] if number < len(texts) else ""))
        if left_over := texts[len(blocks) :]:
            end = layout.scope_ends.get(scope, len(code))
            edits.append((end, end, "\n" + "\n\n".join(left_over) + "\n"))

    for start, end, text in sorted(edits, reverse=True):
        code = code[:start] + text + code[end:]
    return code


def code_only(path: str, text: str) -> list[str]:
    """The lines that are neither inline tests nor blank."""
    return [line for line in with_tests_of(path, text, "").splitlines() if line.strip()]


def _layout(path: str, text: str) -> FileLayout:
    language = language_of(path)
    grammar = grammar_of(path)
    if not (language and grammar and language.inline_blocks) or language.inline_blocks.hint not in text:
        return FileLayout((), {})
    return language.inline_blocks.find(parse(text, grammar))


def _texts_by_scope(text: str, layout: FileLayout) -> dict[BlockScope, list[str]]:
    texts: dict[BlockScope, list[str]] = {}
    for block in layout.blocks:
        texts.setdefault(block.scope, []).append(text[block.start : block.end])
    return texts
