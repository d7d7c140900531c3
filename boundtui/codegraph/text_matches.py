"""How well each file's text matches a goal, by BM25 over its definitions."""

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
        return sorted(self.terms, key=self.terms.__getitem__, reverse=True)[:most]


def match_text(index: TextIndex, terms: Sequence[GoalTerm], progress: ProgressCallback) -> dict[str, TextMatch]:
    """The files that hold any of the terms."""
    matches: defaultdict[str, TextMatch] = defaultdict(TextMatch)
    passage_scores: defaultdict[str, defaultdict[int, float]] = defaultdict(lambda: defaultdict(float))
    for done, term in enumerate(_within_budget(index, terms)):
        progress("Ranking", done, len(terms))
        hits = index.hits(term.text, term.weight, _MOST_HITS)
        for path, scores in hits.items():
            matches[path].terms[term.text] = max(scores.values())
            matches[path].rarity += term.weight / len(hits)
            totals = passage_scores[path]
            for passage, score in scores.items():
                totals[passage] += score
    for path, match in matches.items():
        match.score = sum(sorted(passage_scores[path].values())[-_BEST_PASSAGES:])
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
