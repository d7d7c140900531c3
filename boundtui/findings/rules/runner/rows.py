"""The lists that multiply a run: the axes and rows of CI matrices, and tox's environments."""

import re
from collections.abc import Iterator

from boundtui.findings.rules.runner.formats import Document, Value, leaves

Row = tuple[str, ...]  # the values of one entry

_LIST_OF_RUNS = (
    r"(?:^|\.)matrix(?:\.parameters)?(?:\.(?!exclude|allow_failures|fast_finish)[^.]+)?$|^(?:jobs\.include|env\.jobs)$"
    r"|^(?:python|node_js|go|rust|jdk|ruby|php|os|arch|env|platform)$"
)
_ENVIRONMENTS = r"(?:^|\.)env_?list$"
_MOST_ROWS = 300


def rows_in(document: Document) -> dict[str, list[Row]]:
    """Each list by its dotted key."""
    return {key: rows[:_MOST_ROWS] for key, rows in _lists(document, "")}


def _lists(value: Value, key: str) -> Iterator[tuple[str, list[Row]]]:
    if re.search(_ENVIRONMENTS, key):
        yield key, [(name,) for _, text in leaves(value) for name in _environments(text)]
    elif isinstance(value, list) and re.search(_LIST_OF_RUNS, key):
        yield key, [_row(item) for item in value]
    elif isinstance(value, dict) and key.endswith("strategy.matrix") and _names_its_rows(value):
        yield key, [_row(item) for item in value.values()]
    elif isinstance(value, dict):
        for name, item in value.items():
            yield from _lists(item, f"{key}.{name}" if key else name)
    elif isinstance(value, list):
        for item in value:
            if isinstance(item, dict):
                yield from _lists(item, f"{key}.{item['job']}" if "job" in item else key)
    elif re.search(r"strategy\.matrix\.[^.]+$", key):  # an expression, of unknown length
        yield key, []


def _names_its_rows(matrix: Document) -> bool:
    """As Azure Pipelines does."""
    return all(isinstance(row, dict) for row in matrix.values())


def _row(entry: Value) -> Row:
    return tuple(value for key, value in leaves(entry) if not re.search(r"install|script|addons", key))


def _environments(text: str) -> list[str]:
    """The names in tox's list, with `py{311,312}` written out."""
    code = re.sub(r"#.*", "", text)
    names: list[str] = []
    for written in re.findall(r"(?:\{[^{}]*\}|[^\s,{}])+", code)[:_MOST_ROWS]:
        expanded = [""]
        for part in re.findall(r"\{[^{}]*\}|[^{}]+", written[:500]):
            choices = part.strip("{}").split(",")
            expanded = [start + choice.strip() for start in expanded for choice in choices][:_MOST_ROWS]
        names += expanded
    return names
