"""The import resolvers of one codebase: one for each language, made when it is first needed."""

from collections.abc import Iterable

from boundtui.languages.imports import ImportResolver, ProjectFiles
from boundtui.languages.registry import importing_language


class Resolvers:
    """Gives each file the resolver of the language that may import it."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files
        self._by_language: dict[str, ImportResolver] = {}

    def of(self, path: str) -> ImportResolver:
        """The file must be one that can be imported, as is every file that has an outline."""
        language = importing_language(path)
        assert language and language.load_resolver
        if language.name not in self._by_language:
            resolver_class = language.load_resolver()
            self._by_language[language.name] = resolver_class(self._files, language.suffixes)
        return self._by_language[language.name]

    def group(self, paths: Iterable[str]) -> dict[ImportResolver, list[str]]:
        """The paths by resolver. Those that have none are left out."""
        groups: dict[ImportResolver, list[str]] = {}
        for path in filter(importing_language, paths):
            groups.setdefault(self.of(path), []).append(path)
        return groups
