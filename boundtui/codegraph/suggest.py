"""A write set guessed from a ticket's goal or a pasted traceback, by paths and symbols. No model is asked."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.files import SourceFiles
from boundtui.codegraph.mentions import Mention, mentioned_files, without_paths
from boundtui.codegraph.names import is_distinctive, module_name, words_of
from boundtui.languages.imports import any_of
from boundtui.languages.outline import Outline
from boundtui.languages.registry import GRAPH_SUFFIXES, LANGUAGES, language_of
from boundtui.languages.testfiles import is_test_code
from boundtui.paths import folder_of, name_of, stem_of

_MOST_TEXT = 20_000
# How many of the text's names, and of its plain words, are searched for.
_MOST_NAMES = 30
_MOST_WORDS = 12
# How many of the files that hold one are read, and how many of those are parsed.
_MOST_READ = 3000
_MOST_PARSED = 150

# A name in backticks, a call, or the function of a frame in a Python traceback.
_CODE_NAME = re.compile(r"`([\w.:]+)(?:\(\))?`|\b(\w+)\(|, in (\w+)")
_DEFINITION_KEYWORDS = frozenset().union(*(language.definition_keywords for language in LANGUAGES))
_FILLER_WORDS = frozenset(
    """add all also and any are assert bug but call can change code does error expected fail failed file fix for from
    get has have into its last line make more most must new none not now once only recent remove return self set should
    support test than that the then this traceback true false twice update use using value was when where which with
    without""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class SuggestedFile:
    """A file for the write set, with the best reason for it."""

    path: str
    reason: str


class _Clue(NamedTuple):
    """One reason to suggest a file. A file's scores add up."""

    path: str
    score: float
    reason: str


def suggest_write_set(
    text: str, codebase: Codebase, eligible: Callable[[str], bool] = lambda path: True, most: int = 8
) -> list[SuggestedFile]:
    """The files that the text is about, best first. Tests are never suggested, but what a named test uses is."""
    if len(text) > _MOST_TEXT:
        text = text[: _MOST_TEXT // 2] + "\n" + text[-_MOST_TEXT // 2 :]
    mentions = mentioned_files(text, codebase.files)
    prose = without_paths(text)
    # In a traceback the plain words are the runtime's, not the ticket's.
    is_traceback = any(mention.line for mention in mentions)
    words = set() if is_traceback else _stemmed_words(prose)

    clues = list(_clues_from_mentions(mentions))
    clues += _clues_from_named_tests(text, mentions, codebase)
    clues += _clues_from_file_names(words, codebase.files)
    clues += _clues_from_definitions(_code_names(prose), words, codebase.files, likely={clue.path for clue in clues})
    return _best_files(clues, eligible, most)


def _best_files(clues: Iterable[_Clue], eligible: Callable[[str], bool], most: int) -> list[SuggestedFile]:
    """The files by score, down to a third of the best one's."""
    scores: dict[str, float] = {}
    best_clues: dict[str, _Clue] = {}
    for clue in clues:
        scores[clue.path] = scores.get(clue.path, 0.0) + clue.score
        best_clues[clue.path] = max(best_clues.get(clue.path, clue), clue)
    suggested: list[SuggestedFile] = []
    for path in sorted(scores, key=lambda path: (-scores[path], path)):
        if len(suggested) == most or (suggested and scores[path] < scores[suggested[0].path] / 3):
            break
        if not is_test_code(path) and eligible(path):
            suggested.append(SuggestedFile(path, best_clues[path].reason))
    return suggested


def _stemmed_words(text: str) -> set[str]:
    return {_stemmed(word) for word in words_of(text) if len(word) > 2 and word not in _FILLER_WORDS}


def _stemmed(word: str) -> str:
    """Enough stemming for `coupons` to meet `coupon`, and `pricing` to meet `price`."""
    for ending in ("ing", "ies", "ed", "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word[: -len(ending)]
    return word


def _code_names(text: str) -> set[str]:
    """The words that look like names in code. If there are too many, the last ones."""
    names = set(filter(is_distinctive, re.findall(r"\w+", text)))
    for groups in _CODE_NAME.findall(text):
        names.update(name for name in re.split(r"\W+", " ".join(groups)) if len(name) > 2)
    return set(sorted(names, key=text.rfind)[-_MOST_NAMES:])


def _clues_from_mentions(mentions: Sequence[Mention]) -> Iterator[_Clue]:
    for position, mention in enumerate(mentions, 1):
        reason = f"in the traceback, line {mention.line}" if mention.line else "named in the goal"
        yield _Clue(mention.path, (9.0 + 6.0 / position) / mention.matches, reason)


def _clues_from_named_tests(text: str, mentions: Sequence[Mention], codebase: Codebase) -> Iterator[_Clue]:
    """What a named test uses, the more so if the text has one of the names that it uses."""
    mentioned = {mention.path for mention in mentions}
    for use in codebase.uses(sorted(filter(is_test_code, mentioned))):
        if use.used not in mentioned:
            has_name = any(re.search(rf"\b{re.escape(name)}\b", text) for name in use.names)
            yield _Clue(use.used, 6.0 if has_name else 3.0, f"used by {use.user}")


def _clues_from_file_names(words: set[str], files: SourceFiles) -> Iterator[_Clue]:
    """Files that have one of the words in their name. A word counts for less the more files have it."""
    if not words:
        return
    any_word = re.compile(any_of(words), re.IGNORECASE)
    clues_by_word: dict[str, list[_Clue]] = {}
    for path in files.paths:
        if any_word.search(name_of(path)) or any_word.search(module_name(path)):
            for word, clue in _clues_from_file_name(path, words):
                clues_by_word.setdefault(word, []).append(clue)
    for clues in clues_by_word.values():
        for clue in clues:
            yield clue._replace(score=5.0 * clue.score / math.log2(1 + len(clues)))


def _clues_from_file_name(path: str, words: set[str]) -> Iterator[tuple[str, _Clue]]:
    """A clue for each of the words in a file's name. Code, a short name and other words in its folders count more."""
    name_words = words_of(module_name(path) or stem_of(path))
    folder_words = words.intersection(map(_stemmed, words_of(folder_of(path))))
    kind_weight = 1.0 if language_of(path) else 0.4
    for word in name_words:
        stem = _stemmed(word)
        if stem in words:
            weight = kind_weight * (1 + 0.5 * len(folder_words - {stem}))
            yield stem, _Clue(path, weight / math.sqrt(len(name_words)), f'its name has "{word}"')


def _clues_from_definitions(
    names: set[str], words: set[str], files: SourceFiles, likely: Collection[str]
) -> Iterator[_Clue]:
    """Files that define one of the names, or something that has the words in its name."""
    longest_words = sorted(words, key=lambda word: (-len(word), word))[:_MOST_WORDS]
    if not names and not longest_words:
        return
    outlines = files.outlines(_likely_definers(names, longest_words, files, likely))
    yield from _clues_from_exact_names(names, outlines)
    yield from _clues_from_words_in_names(words, outlines)


def _likely_definers(names: set[str], words: Iterable[str], files: SourceFiles, likely: Collection[str]) -> list[str]:
    """The files worth parsing: the likeliest of those in which a definition seems to hold a name or a word."""
    files.progress("Searching for the goal's words", 0, 0)
    terms = names.union(words)
    definition = re.compile(rf"\b{any_of(_DEFINITION_KEYWORDS)}\b[^\n=]{{0,80}}?({any_of(terms)})", re.IGNORECASE)
    candidates = [path for path in files.search(terms, GRAPH_SUFFIXES, any_case=True) if not is_test_code(path)]
    candidates.sort(key=lambda path: (path not in likely, path))
    lower_names = {name.lower() for name in names}
    ranks: dict[str, int] = {}
    for path, source in files.texts(candidates[:_MOST_READ]):
        defined = {term.lower() for term in definition.findall(source)}
        if defined:
            ranks[path] = len(defined) + 5 * len(defined & lower_names)
            if path in likely:
                ranks[path] += 1
    return sorted(ranks, key=lambda path: (-ranks[path], path))[:_MOST_PARSED]


def _clues_from_exact_names(names: set[str], outlines: Mapping[str, Outline]) -> Iterator[_Clue]:
    """A name's score is shared among the files that define it."""
    defined = {path: sorted((outline.defines | outline.methods) & names) for path, outline in outlines.items()}
    definers: Counter[str] = Counter()
    for own_names in defined.values():
        definers.update(own_names)
    for path, own_names in defined.items():
        for name in own_names:
            yield _Clue(path, 8.0 / definers[name], f"defines {name}")


def _clues_from_words_in_names(words: set[str], outlines: Mapping[str, Outline]) -> Iterator[_Clue]:
    """For each file, the definition whose name has most of the words. A word counts for less the more files have it."""
    matches = {path: _words_by_symbol(words, outline) for path, outline in outlines.items()}
    files_with: Counter[str] = Counter()
    for by_symbol in matches.values():
        files_with.update(set().union(*by_symbol.values()))
    for path, by_symbol in matches.items():
        clues = []
        for name, matched in by_symbol.items():
            score = sum(2.5 / math.log2(1 + files_with[word]) for word in sorted(matched))
            clues.append(_Clue(path, score, f"defines {name}"))
        if clues:
            yield max(clues)


def _words_by_symbol(words: set[str], outline: Outline) -> dict[str, set[str]]:
    """For each definition that has any, the words that are in its name."""
    by_symbol = {symbol.name: words.intersection(map(_stemmed, words_of(symbol.name))) for symbol in outline.symbols}
    return {name: matched for name, matched in by_symbol.items() if matched}
