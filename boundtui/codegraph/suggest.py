"""A write set guessed from a ticket's goal or a pasted traceback, by text, paths and symbols. No model is asked.

Each clue adds to a file's score. The weights were fitted to public tickets: measure any change to them with
tests/bench/suggestions.py.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.goal_terms import GoalTerms, stemmed, terms_of
from boundtui.codegraph.mentions import Mention, mentioned_files
from boundtui.codegraph.names import module_name, words_of
from boundtui.codegraph.text_index import TextIndex, with_text_index
from boundtui.codegraph.text_matches import TextMatch, match_text
from boundtui.languages.imports import any_of
from boundtui.languages.registry import language_of
from boundtui.languages.testfiles import is_test_code
from boundtui.languages.unparsed import CODE_EXTENSIONS
from boundtui.paths import folder_of, name_of, stem_of

MOST_SUGGESTED = 8
_MOST_TEXT = 20_000
_MOST_DEFINERS = 3  # for "defines" to be worth saying
_BULK_COMMIT = 30
_HALF_LIFE = 20  # in commits: one that old counts half as much as the last
_CERTAIN_LEAD = 3.0  # over the second file
_SIDELINE = re.compile(
    r"(?:^|/)(?:examples?|samples?|demos?|docs?|benchmarks?|benches|scripts|vendor|third_party|extern|generated|dist)/"
)


@dataclass(frozen=True)
class SuggestedFile:
    """A file for the write set, with the best reason for it."""

    path: str
    reason: str
    is_near_certain: bool = False


class _Kind(IntEnum):
    """The kinds of clue. A file's reason is its clue of the highest kind."""

    FILE_NAME = 1
    TEXT = 2
    NAMED_TEST = 3
    DEFINITION = 4
    MENTION = 5


class _Clue(NamedTuple):
    """One reason to suggest a file."""

    kind: _Kind
    score: float
    path: str
    reason: str


def suggest_write_set(
    text: str,
    codebase: Codebase,
    eligible: Callable[[str], bool] = lambda path: True,
    *,
    history: Sequence[Collection[str]] = (),
    index_file: Path | None = None,
    fill: bool = False,
) -> list[SuggestedFile]:
    """The files that the text is about, best first. Tests are never suggested, but what a named test uses is.

    history: The files of each recent commit, newest first.
    index_file: Where the text index is kept between calls.
    fill: If too few files match, add source files that do not.
    """
    if len(text) > _MOST_TEXT:
        text = text[: _MOST_TEXT // 2] + "\n" + text[-_MOST_TEXT // 2 :]
    if not text.strip():
        return []
    sources = [path for path in codebase.files.paths if _is_code(path) and not is_test_code(path)]
    activity = _recent_activity(history)

    def may_suggest(path: str) -> bool:
        return not is_test_code(path) and eligible(path) and bool(codebase.files.source.blobs[path])

    suggested = _best_files(_clues(text, codebase, sources, index_file), activity, may_suggest)
    if fill and len(suggested) < MOST_SUGGESTED:
        others = set(sources) - {file.path for file in suggested}
        busiest_first = sorted(others, key=lambda path: (-activity.get(path, 0), path))
        for path in islice(filter(may_suggest, busiest_first), MOST_SUGGESTED - len(suggested)):
            suggested.append(SuggestedFile(path, "no match, but changed lately" if path in activity else "no match"))
    return suggested


def _is_code(path: str) -> bool:
    return language_of(path) is not None or name_of(path).partition(".")[2].rpartition(".")[2] in CODE_EXTENSIONS


def _clues(text: str, codebase: Codebase, sources: Sequence[str], index_file: Path | None) -> list[_Clue]:
    goal = terms_of(text)
    mentions = mentioned_files(text, codebase.files)

    def ask(index: TextIndex) -> list[_Clue]:
        matches = match_text(index, goal.terms, codebase.files.progress)
        return [*_clues_from_text(matches), *_clues_from_definitions(index.definers(goal.names), goal)]

    clues = with_text_index(codebase.files, sources, index_file, ask)
    titled = {mention.path for mention in mentioned_files(goal.title, codebase.files)}
    clues += _clues_from_mentions(mentions, titled, _is_only_a_traceback(text, mentions))
    clues += _clues_from_named_tests(text, mentions, codebase)
    clues += _clues_from_file_names(goal, codebase.files.paths)
    return clues + list(_clues_from_folders(goal, {clue.path for clue in clues}))


def _best_files(
    clues: Iterable[_Clue], activity: Mapping[str, float], may_suggest: Callable[[str], bool]
) -> list[SuggestedFile]:
    scores: dict[str, float] = {}
    best_clues: dict[str, _Clue] = {}
    for clue in clues:
        if clue.path not in scores:
            scores[clue.path] = _score_before_clues(clue.path, activity)
        scores[clue.path] += clue.score
        best_clues[clue.path] = max(best_clues.get(clue.path, clue), clue)
    ranked = sorted(scores, key=lambda path: (-scores[path], path))
    best = list(islice(filter(may_suggest, ranked), MOST_SUGGESTED))
    if not best:
        return []
    # Words alone can lead by far, in a small repository, and still be wrong.
    lead = scores[best[0]] - (scores[best[1]] if best[1:] else 0.0)
    is_certain = lead >= _CERTAIN_LEAD and best_clues[best[0]].kind >= _Kind.DEFINITION
    return [SuggestedFile(path, best_clues[path].reason, is_certain and path == best[0]) for path in best]


def _score_before_clues(path: str, activity: Mapping[str, float]) -> float:
    score = 0.7 * math.log1p(activity.get(path, 0.0))
    return score - 1.0 if _SIDELINE.search(path) else score


def _recent_activity(history: Sequence[Collection[str]]) -> dict[str, float]:
    """How often each file has changed, with older commits counting for less."""
    activity: dict[str, float] = {}
    for age, paths in enumerate(paths for paths in history if len(paths) <= _BULK_COMMIT):
        for path in paths:
            activity[path] = activity.get(path, 0.0) + 0.5 ** (age / _HALF_LIFE)
    return activity


def _clues_from_text(matches: Mapping[str, TextMatch]) -> Iterator[_Clue]:
    """Each measure counts by its share of the best file's, since BM25 has no scale of its own."""
    best_score = max((match.score for match in matches.values()), default=0.0)
    best_rarity = max((match.rarity for match in matches.values()), default=0.0)
    for path, match in matches.items():
        score = 5.0 * match.score / best_score + match.rarity / best_rarity
        terms = ", ".join(f'"{term}"' for term in match.best_terms(3))
        yield _Clue(_Kind.TEXT, score, path, f"matches {terms}")


def _clues_from_definitions(definers: Mapping[str, Sequence[str]], goal: GoalTerms) -> Iterator[_Clue]:
    """A name is shared among the files that define it, and each further name adds less."""
    for names, weight in ((goal.title_names, 3.1), (goal.names - goal.title_names, 0.9)):
        shares: dict[str, list[tuple[float, str]]] = {}
        for name in sorted(names & definers.keys()):
            for path in definers[name]:
                shares.setdefault(path, []).append((1 / len(definers[name]), name))
        for path, own in shares.items():
            _, name = max(own)
            kind = _Kind.DEFINITION if len(definers[name]) <= _MOST_DEFINERS else _Kind.FILE_NAME
            yield _Clue(kind, weight * math.log1p(sum(share for share, _ in own)), path, f"defines {name}")


def _is_only_a_traceback(text: str, mentions: Sequence[Mention]) -> bool:
    frames = sum(bool(mention.line) for mention in mentions)
    return text.lstrip().startswith("Traceback") or frames * 3 >= len(text.strip().splitlines())


def _clues_from_mentions(mentions: Sequence[Mention], titled: Collection[str], only_frames: bool) -> Iterator[_Clue]:
    """A report names many files in passing. Only one in its first line, or in a bare traceback, outweighs the text."""
    frame_weight = 10.0 if only_frames else 3.0
    frames = [mention for mention in mentions if mention.line and not is_test_code(mention.path)]
    named = [mention for mention in mentions if not mention.line]
    for depth, frame in enumerate(frames, 1):
        score = max(frame_weight / depth, 8.0 if frame.path in titled else 0.0)
        yield _Clue(_Kind.MENTION, score / frame.matches, frame.path, f"in the traceback, line {frame.line}")
    for mention in named:
        score = 8.0 if mention.path in titled else 2.0 / math.sqrt(len(named))
        yield _Clue(_Kind.MENTION, score / mention.matches, mention.path, "named in the goal")


def _clues_from_named_tests(text: str, mentions: Sequence[Mention], codebase: Codebase) -> Iterator[_Clue]:
    """What a named test uses, the more so if the text has one of the names that it uses."""
    mentioned = {mention.path for mention in mentions}
    uses = [use for use in codebase.uses(sorted(filter(is_test_code, mentioned))) if use.used not in mentioned]
    for use in uses:
        has_name = any(re.search(rf"\b{re.escape(name)}\b", text) for name in use.names)
        score = (4.0 if has_name else 2.0) / math.sqrt(len(uses))
        yield _Clue(_Kind.NAMED_TEST, score, use.used, f"used by {use.user}")


def _clues_from_file_names(goal: GoalTerms, paths: Iterable[str]) -> Iterator[_Clue]:
    """Files that have one of the words in their name. A word counts for less the more files have it."""
    stems = {stemmed(term.text) for term in goal.terms if not term.is_phrase}
    if not stems:
        return
    any_stem = re.compile(any_of(stems))
    names = {}
    for path in paths:
        name = module_name(path) or stem_of(path)
        if any_stem.search(name.lower()) and not is_test_code(path):
            names[path] = {stemmed(word): word for word in words_of(name)}
    files_with = Counter(stem for path in filter(_is_code, names) for stem in names[path])
    for path, words in names.items():
        for stem in sorted(stems & words.keys()):
            score = 1 / math.sqrt(len(words)) / math.log2(1 + max(1, files_with[stem]))
            yield _Clue(_Kind.FILE_NAME, score, path, f'its name has "{words[stem]}"')


def _clues_from_folders(goal: GoalTerms, paths: Iterable[str]) -> Iterator[_Clue]:
    """Of the files that have another clue, those whose folder is named in the first line."""
    stems = {stemmed(term.text) for term in goal.terms if term.in_title and not term.is_phrase}
    for path in sorted(paths):
        for word in words_of(name_of(folder_of(path))):
            if stemmed(word) in stems:
                yield _Clue(_Kind.FILE_NAME, 1.0, path, f'its folder\'s name has "{word}"')
