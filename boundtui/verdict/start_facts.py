"""Facts about the files at the start. Each needs the name of every file, so each is cached."""

import hashlib
from dataclasses import asdict
from typing import Any

from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.start import Start
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.sets.bounds import Bounds
from boundtui.sets.survey import Survey, survey
from boundtui.storage.answer_cache import cached, code_version
from boundtui.verdict.file_facts import facts_at_start, facts_of_tree, named_on_disk
from boundtui.verdict.review import TrustedSets


def survey_at_start(repo: Repo, contents: ContentReader, trusted: TrustedSets, bounds: Bounds) -> Survey:
    """The survey of the tree that the sets were declared for."""

    def compute() -> dict[str, Any]:
        if not trusted.tree:
            return asdict(survey(bounds, contents.paths, facts_at_start(contents, bounds)))
        tree = Tree(repo, trusted.tree)
        return asdict(survey(bounds, sorted(tree.paths), facts_of_tree(tree, bounds)))

    key = _cache_key(contents.start, trusted.tree, trusted.path, trusted.sets.plain(), named_on_disk(repo.root, bounds))
    return Survey(**cached(repo.root, "survey", key, compute))


def secret_ids_at_start(repo: Repo, contents: ContentReader, bounds: Bounds) -> list[str]:
    """The blob ids of the secrets, by which a copy of one is recognised."""
    key = _cache_key(contents.start, [entry.text for entry in bounds.secrets.entries])
    return cached(repo.root, "secrets", key, lambda: contents.start.ids_of(bounds.secrets_among, contents.tree))


def _cache_key(start: Start, *inputs: object) -> str:
    version = code_version("sets", "languages")  # they say which set a path is in, and what a test is
    return hashlib.sha256(ascii((start.tree, start.store, inputs, version)).encode()).hexdigest()
