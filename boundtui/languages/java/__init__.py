"""Java."""

from typing import TYPE_CHECKING

from boundtui.languages.language import CONSTANT_EQUALITY, Language, Manifest, TestFileNaming

if TYPE_CHECKING:
    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import TestingSyntax


def _load_testing() -> "TestingSyntax":
    from boundtui.languages.java.testing import TESTING

    return TESTING


def _load_resolver() -> "type[ImportResolver]":
    from boundtui.languages.java.imports import JavaImports

    return JavaImports


_SOURCE_ROOT = r"src/(?:main|\w+Main)/(?:java|kotlin|scala|groovy|resources)"

JAVA = Language(
    name="java",
    grammars={".java": "java"},
    # Kotlin, Scala and Groovy are not parsed, but they share Java's runners, and so its names for tests.
    test_files=TestFileNaming(
        paths=(
            rf"(?:(?!{_SOURCE_ROOT}/)[^/]*/)*(?:tests?|\w+Test)/(?:.*/)?(?:Test[^/]*|[^/]*(?:Tests?|TestCase|IT|Spec))"
            r"\.(?:java|kt|scala|groovy)",
            r"(?:(?!(?:.*/)?src/main/).*/)?[^/]*[a-z0-9]Tests?\.(?:java|kt)",
        ),
        prefixes=("Test(?=[A-Z])",),
        suffixes=("Tests?", "IT"),
        ambiguous_suffixes=("TestCase", "Spec"),
        source_roots=(_SOURCE_ROOT,),
        test_roots=(r"src/\w+Test",),
    ),
    load_testing=_load_testing,
    load_resolver=_load_resolver,
    never_collected=r"^(?!(?:.*/)?(?:src/\w*(?:[tT]est|it)\w*/(?!resources/)|(?:java)?tests?/))",
    catches_by_type=True,
    manifests=(
        Manifest("pom.xml", builds=(".java",)),
        Manifest("build.gradle", locks=("gradle.lockfile",), builds=(".java",)),
        Manifest("build.gradle.kts", locks=("gradle.lockfile",), builds=(".java",)),
    ),
    spec_is_a_package=True,
    cheat_hint=CONSTANT_EQUALITY,
    finds_tests_by_mark=True,
    expands_escapes_in_comments=True,
    definition_keywords=("class", "interface", "enum", "public", "private", "protected"),
    common_methods=("toString", "hashCode", "compareTo", "isEmpty", "valueOf", "setUp", "tearDown"),
)
