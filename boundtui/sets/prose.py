"""Which files are prose, and so may be companions by a pattern. Names are compared in any letter case."""

import re
from functools import cache

PROSE = (".md", ".mdx", ".markdown", ".rst", ".txt", ".adoc", ".asciidoc")

# Each pattern is searched for in the path, which has a / put in front.
_NOT_PROSE = {
    "instructions for an agent": r"""
        /(?:agents?|claude|gemini|qwen|crush|warp|iflow|codex|opencode|skill|copilot-instructions)
            (?:\.(?:local|override))?\.md$
      | \.(?:instructions|prompt|chatmode|agent)\.md$ | ^/conventions\.md$ | /\.[\w.-]*rules[^/]*$
      | /(?:\.aider|\.roo|\.cursor|\.windsurf|\.goose)[^/]*$ | ^/(?:plugins/[^/]+/)?(?:skills|prompts|memory-bank)/
    """,
    "a list of dependencies": r"""
        /[^/]*(?:requirements?|constraints?)[^/]*\.txt$ | /(?:[^/]*[-_.])?(?:reqs?|requires|deps|dependencies|pins|lock)
            (?:[-_.][^/]*)?\.txt$
      | /(?:[^/]*requirements[^/]*|constraints|reqs|deps|dependencies)/.*\.txt$
      | /(?:conanfile|runtime|apt|packages|bindep|pip|pip[-_][^/]*|conda[^/]*|environment|spec-file|vcpkg)\.txt$
      | /vendor/modules\.txt$ | /_vendor/vendor\.txt$
    """,
    "a file that a build or a runner reads": r"""
        /(?:cmake[^/]*|ctest[^/]*|meson[-_.]options|compile_flags|entry_points|top_level|version|robots
            |[^/]*(?:suppressions?|baseline|(?:allow|deny|block|white|black|skip)[-_]?list|known[-_]failures|xfails?)
            |proguard[^/]*|publicapi\.\w+|bannedsymbols)\.txt$
      | \.(?:cmake|in)\.txt$ | /(?:cmake|[^/]*\.egg-info|[^/]*\.dist-info|src/\w+/resources)/.*\.txt$
    """,
    "a test or its data": r"""
        /test[^/]*\.txt$ | [-_.](?:tests?|doctests?)\.txt$ | \.(?:doctest|approved|verified|expected|golden|snap)\.\w+$
      | /(?:test[-_]?data|_*fixtures_*|__snapshots__|goldens?|doctests?)/(?!(?:.*/)?readme\.\w+$)
      | ^(?!/docs?/).*/(?:tests?|__tests__|testsuite|e2e|snapshots)/(?!(?:.*/)?readme\.\w+$)
      | /(?:tests?|spec)/(?!(?:.*/)?readme\.\w+$).*\.txt$
    """,
    # Agents and tools come and go, and nearly all keep their prompts and rules in a hidden folder of their own.
    "in a tool's own folder": r"""
        /\.(?!change|release|unreleased|news|docs?/|storybook/|v(?:ite|ue)press/|git(?:hub|lab|ea)/)[^/]+/
      | /\.git(?:hub|lab|ea)/(?!
            (?:readme|contributing|security|support|code[-_]of[-_]conduct|governance|maintainers|changelog)\.\w+$
          | (?:issue|pull_request|merge_request|discussion)_templates?[./] | profile/ )
    """,
}


def is_prose(path: str) -> bool:
    return path.endswith(PROSE) and why_not_prose(path) is None


def why_not_prose(path: str) -> str | None:
    """What a file with the suffix of prose really is, in words that follow "it is". None if it is prose."""
    subject = "/" + path.casefold()
    return next((kind for kind, pattern in _patterns().items() if pattern.search(subject)), None)


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    """Compiled when first needed, which for most of the guard's runs is never."""
    return {kind: re.compile(pattern, re.VERBOSE | re.DOTALL) for kind, pattern in _NOT_PROSE.items()}
