"""A write set guessed from a ticket's goal or a pasted traceback, by paths and symbols. No model is asked."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.names import is_distinctive, module_name, words_of
from boundtui.languages.imports import any_of
from boundtui.languages.registry import GRAPH_SUFFIXES, LANGUAGES, language_of
from boundtui.languages.testfiles import is_test_code
from boundtui.paths import folder_of, name_of, stem_of

_MOST_TEXT = 20_000
_MOST_PARSED = 150
_PATH = re.compile(r"(?<![\w@./\\\[\]+-])([\w@./\\\[\]+-]*[\w\]]\.[A-Za-z]\w{0,9})(?:(?:\", line |:|\()(\d+))?")
_JAVA_FRAME = re.compile(r"\bat (?:[\w.]+/)?((?:\w+\.)*)[\w$]+\.[\w$<>]+\((?=\w+\.(?:java|kt):)")
_FOREIGN = re.compile(r"/(?:site-packages|dist-packages|node_modules|\.cargo|rustc|pkg/mod|lib/python[\d.]+)/")
_QUOTED = re.compile(r"`([\w.:]+)(?:\(\))?`|\b(\w+)\(|, in (\w+)")
_FILLER = frozenset(
    """add all also and any are assert bug but call can change code does error expected fail failed file fix for from
    get has have into its last line make more most must new none not now once only recent remove return self set should
    support test than that the then this traceback true false twice update use using value was when where which with
    without""".split()  # noqa: SIM905
)

_DEFINITION_KEYWORDS = sorted({word for language in LANGUAGES for word in language.definition_keywords})

_Clue = tuple[str, float, str]


@dataclass(frozen=True)
class SuggestedFile:
    path: str
    reason: str


def suggest_write_set(
    text: str, codebase: Codebase, eligible: Callable[[str], bool] = lambda path: True, most: int = 8
) -> list[SuggestedFile]:
    """Best first. Tests are never suggested, though what a named test uses is."""
    text = text if len(text) <= _MOST_TEXT else text[: _MOST_TEXT // 2] + "\n" + text[-_MOST_TEXT // 2 :]
    named = list(_named_files(text, codebase))
    tests = {path for path, _, _ in named if is_test_code(path)}
    clues = named + [
        (use.used, 3.0 + 3.0 * any(re.search(rf"\b{re.escape(n)}\b", text) for n in use.names), f"used by {use.user}")
        for use in codebase.uses(sorted(tests))
        if all(use.used != path for path, _, _ in named)
    ]
    prose = _PATH.sub(lambda found: " " if "/" in found[1] or "\\" in found[1] else found[0], text)
    # In a traceback the plain words are the runtime's, not the ticket's.
    words = (
        set()
        if any("traceback" in why for _, _, why in named)
        else {_root(w) for w in words_of(prose) if len(w) > 2 and w not in _FILLER}
    )
    clues += _by_path(words, codebase)
    clues += _by_symbol(prose, words, codebase, clues)
    scores: Counter[str] = Counter()
    best: dict[str, tuple[float, str]] = {}
    for path, score, reason in clues:
        scores[path] += score  # type: ignore[assignment]
        best[path] = max(best.get(path, (0.0, "")), (score, reason))
    found: list[SuggestedFile] = []
    for path in sorted(scores, key=lambda path: (-scores[path], path)):
        if len(found) == most or (found and scores[path] < scores[found[0].path] / 3):
            break
        if not is_test_code(path) and eligible(path):
            found.append(SuggestedFile(path, best[path][1]))
    return found


def _root(word: str) -> str:
    """Enough stemming for `coupons` to meet `coupon`, and `pricing` to meet `price`."""
    for ending in ("ing", "ies", "ed", "es", "s", "e", "y"):
        if word.endswith(ending) and len(word) - len(ending) >= 3 and not word.endswith("ss"):
            return word[: -len(ending)]
    return word


def _named_files(text: str, codebase: Codebase) -> Iterator[_Clue]:
    text = _JAVA_FRAME.sub(lambda frame: " " + frame[1].replace(".", "/"), text)
    found: dict[str, tuple[str, int]] = {}
    for mention in _PATH.finditer(text):
        given = "/" + mention[1].replace("\\", "/").removeprefix("./")
        if _FOREIGN.search(given):
            continue
        as_module = "/" + mention[1].replace(".", "/")
        spellings = [given, f"{as_module}.py", f"{as_module}.java", f"{folder_of(as_module)}.py"]
        for spelling in spellings:
            # Either may be the longer: a traceback's path is absolute, and a person's is cut short.
            same = codebase.files.named(name_of(spelling))
            whole = sorted((path for path in same if spelling.endswith("/" + path)), key=len)[-1:]
            exact = [path for path in whole if "/" + path == spelling]
            matches = exact or [path for path in same if path.endswith(spelling)] or whole
            if 0 < len(matches) <= 3:
                for path in matches:
                    found.pop(path, None)
                    found[path] = (mention[2] or "", len(matches))
                break
    # Python prints the innermost frame last; the others print it first.
    inner_first = reversed(found) if "most recent call last" in text else found
    for depth, path in enumerate(inner_first):
        line, rivals = found[path]
        yield (
            path,
            (9.0 + 6.0 / (1 + depth)) / rivals,
            f"in the traceback, line {line}" if line else "named in the goal",
        )


def _by_path(words: set[str], codebase: Codebase) -> Iterator[_Clue]:
    if not words:
        return
    hint = re.compile(any_of(words), re.IGNORECASE)
    hits: dict[str, list[tuple[str, float, str]]] = {}
    for path in codebase.files.blobs:
        if hint.search(name_of(path)) or hint.search(module_name(path)):
            own = words_of(module_name(path) or stem_of(path))
            folders = {_root(word) for word in words_of(folder_of(path))}
            for word in own:
                if _root(word) in words:
                    weight = (1.0 if language_of(path) else 0.4) * (1 + 0.5 * len(words & folders - {_root(word)}))
                    hits.setdefault(_root(word), []).append((path, weight / math.sqrt(len(own)), word))
    for found in hits.values():
        for path, weight, word in found:
            yield path, 5.0 * weight / math.log2(1 + len(found)), f'its name has "{word}"'


def _by_symbol(text: str, words: set[str], codebase: Codebase, clues: list[_Clue]) -> list[_Clue]:
    quoted = {name for found in _QUOTED.findall(text) for name in re.split(r"\W+", " ".join(found)) if len(name) > 2}
    names = set(sorted(quoted | set(filter(is_distinctive, re.findall(r"\w+", text))), key=text.rfind)[-30:])
    if not (needles := names | set(sorted(words, key=lambda word: (-len(word), word))[:12])):
        return []
    codebase.files.progress("Searching for the goal's words", 0, 0)
    # Only files in which a definition seems to hold a needle are parsed, and only the likeliest of those.
    defining = re.compile(
        rf"\b(?:{'|'.join(_DEFINITION_KEYWORDS)})\b"
        rf"[^\n=]{{0,80}}?({any_of(needles)})",
        re.IGNORECASE,
    )
    hinted = {path for path, _, _ in clues}
    holding = [path for path in codebase.files.source.search(needles, GRAPH_SUFFIXES, True) if not is_test_code(path)]
    exact = {name.lower() for name in names}
    rank: dict[str, int] = {}
    for path, source in codebase.files.texts(sorted(holding, key=lambda path: (path not in hinted, path))[:3000]):
        if seen := {needle.lower() for needle in defining.findall(source)}:
            rank[path] = len(seen) + 5 * len(seen & exact) + (path in hinted)
    outlines = codebase.files.outlines(sorted(rank, key=lambda path: (-rank[path], path))[:_MOST_PARSED])
    definers = Counter(name for outline in outlines.values() for name in (outline.defines | outline.methods) & names)
    matched = {
        path: [(symbol, words & set(map(_root, words_of(symbol.name)))) for symbol in outline.symbols]
        for path, outline in outlines.items()
    }
    spread = Counter(word for pairs in matched.values() for word in set().union(*(hit for _, hit in pairs)))
    found: list[_Clue] = []
    for path, outline in outlines.items():
        for name in sorted((outline.defines | outline.methods) & names):
            found.append((path, 8.0 / definers[name], f"defines {name}"))
        scored = [(sum(2.5 / math.log2(1 + spread[w]) for w in sorted(hit)), s.name) for s, hit in matched[path] if hit]
        if scored:
            found.append((path, max(scored)[0], f"defines {max(scored)[1]}"))
    return found
