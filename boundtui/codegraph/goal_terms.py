"""What to search for, from a ticket's goal or a pasted traceback."""

import math
import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from boundtui.codegraph.mentions import without_paths
from boundtui.codegraph.names import is_distinctive, words_of

_MOST_TERMS = 400
_LONGEST_TITLE = 200
_TITLE_WEIGHT = 2.0  # beyond a term's weight anywhere else
_PHRASE_WEIGHT = 0.5
# What a template or a tool wrote: a comment, a link, a commit's trailer or its type.
_BOILERPLATE = re.compile(
    r"<!--.{0,2000}?-->|https?://\S+|^[\w-]{2,20}-by: [^\n]*|\A(?:feat|fix|chore|refactor|perf)\b",
    re.DOTALL | re.MULTILINE | re.IGNORECASE,
)
# A name in backticks, a call, or the function of a frame in a Python traceback.
_CODE_NAME = re.compile(r"`([\w.:]+)(?:\(\))?`|\b(\w+)\(|, in (\w+)")
_FILLER_WORDS = frozenset(
    """a about actual add after all also am an and any are as assert at be because been before behavior behaviour being
    bug but by call can change code could describe did do does doesn don error example expected fail failed file fix
    following for from get had has have here how however i if in instead into is isn issue it its just last like line
    make me more most must my new no none not now of on once one only or other our out please problem recent remove
    reproduce return same see seems self set should since so some steps still such support test than thanks that the
    their them then there these they think this to traceback true false twice up update us use used using value version
    was we were what when where which while why will with without work works would you your""".split()  # noqa: SIM905
)


class GoalTerm(NamedTuple):
    """A word, an identifier, or two words in a row."""

    text: str
    weight: float
    in_title: bool
    is_phrase: bool


class GoalTerms(NamedTuple):
    """A goal, taken apart."""

    title: str  # the first line
    terms: list[GoalTerm]
    names: frozenset[str]  # that look like names in code
    title_names: frozenset[str]  # those of them in the first line


def terms_of(text: str) -> GoalTerms:
    text = _BOILERPLATE.sub(" ", text.strip()).strip()
    first_line = text.partition("\n")[0][:_LONGEST_TITLE]
    prose = without_paths(text)
    title = without_paths(first_line)
    terms = _weighted(_words(prose), _words(title), is_phrase=False)
    terms += _weighted(_phrases(prose), _phrases(title) + _word_pairs(title), is_phrase=True)
    terms.sort(key=lambda term: -term.weight)
    return GoalTerms(first_line, terms[:_MOST_TERMS], _code_names(prose), _code_names(title))


def stemmed(word: str) -> str:
    """Enough stemming for `coupons` to meet `coupon`, and `pricing` to meet `price`."""
    for ending in ("ing", "ies", "ed", "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word[: -len(ending)]
    return word


def _weighted(anywhere: list[str], in_title: list[str], *, is_phrase: bool) -> list[GoalTerm]:
    """One term for each stem, spelled as it first was. Repeating it counts less and less."""
    counts = Counter(map(stemmed, anywhere))
    title_stems = set(map(stemmed, in_title))
    spellings = {stemmed(text): text for text in reversed([*in_title, *anywhere])}
    terms = []
    for stem, text in reversed(spellings.items()):
        weight = 1 + math.log(max(counts[stem], 1)) / 2
        if stem in title_stems:
            weight += _TITLE_WEIGHT
        if is_phrase:
            weight *= _PHRASE_WEIGHT
        terms.append(GoalTerm(text, weight, stem in title_stems, is_phrase))
    return terms


def _words(text: str) -> list[str]:
    return [word for word in words_of(text) if len(word) > 1 and word not in _FILLER_WORDS]


def _phrases(text: str) -> list[str]:
    """The identifiers, options and keys that have several words."""
    return [name for name in re.findall(r"\w+(?:-\w+)*", text) if 1 < len(words_of(name)) < 9]


def _word_pairs(text: str) -> list[str]:
    pairs = pairwise(text.lower().split())
    return [" ".join(pair) for pair in pairs if all(word.isalpha() and word not in _FILLER_WORDS for word in pair)]


def _code_names(text: str) -> frozenset[str]:
    names = set(filter(is_distinctive, re.findall(r"\w+", text)))
    names.update(re.findall(r"(?<=[\w,] )[A-Z]\w{2,}|(?<=\w\.)\w{3,}", text))  # a type in a sentence; an attribute
    for groups in _CODE_NAME.findall(text):
        names.update(name for name in re.split(r"\W+", " ".join(groups)) if len(name) > 2)
    return frozenset(names)
