"""How well each file's text matches a goal, by BM25 over its definitions."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from boundtui.codegraph.files import ProgressCallback
from boundtui.codegraph.goal_terms import GoalTerm
from boundtui.codegraph.text_index import TextIndex

# How many hits are read for one goal. The terms that this leaves out are the commonest, which say the least.
_MOST_HITS = 100_000
_BEST_PASSAGES = 3


@dataclass
class TextMatch:
    """One file's match."""

    score: float = 0.0  # of its best passages together
    rarity: float = 0.0  # each term's weight, shared among the files that hold it
    terms: dict[str, float] = field(default_factory=dict)  # each one's best score in the file

    def best_terms(self, most: int) -> list[str]:
        return heapq.nlargest(most, self.terms, key=self.terms.__getitem__)


def match_text(index: TextIndex, terms: Sequence[GoalTerm], progress: ProgressCallback) -> dict[str, TextMatch]:
    """The files that hold any of the terms."""
    matches: defaultdict[str, TextMatch] = defaultdict(TextMatch)
    passage_scores: defaultdict[int, float] = defaultdict(float)
    for done, term in enumerate(_within_budget(index, terms)):
        progress("Ranking", done, len(terms))
        best_in_file: dict[str, float] = {}
        for passage, score in index.hits(term.text, _MOST_HITS):
            if path := index.path_of(passage):
                passage_scores[passage] += score * term.weight
                best_in_file[path] = max(score, best_in_file.get(path, 0.0))
        for path, score in best_in_file.items():
            matches[path].terms[term.text] = score * term.weight
            matches[path].rarity += term.weight / len(best_in_file)

    scores_in_file: defaultdict[str | None, list[float]] = defaultdict(list)
    for passage, score in passage_scores.items():
        scores_in_file[index.path_of(passage)].append(score)
    for path, match in matches.items():
        match.score = sum(heapq.nlargest(_BEST_PASSAGES, scores_in_file[path]))
    return dict(matches)


def _within_budget(index: TextIndex, terms: Iterable[GoalTerm]) -> list[GoalTerm]:
    """The terms that have hits, the most telling first."""
    counts = {term: index.count(term.text) for term in terms}
    chosen: list[GoalTerm] = []
    hits = 0
    for term in sorted(counts, key=lambda term: counts[term] / term.weight):
        hits += counts[term]
        if counts[term] and (hits <= _MOST_HITS or not chosen):
            chosen.append(term)
    return chosen
