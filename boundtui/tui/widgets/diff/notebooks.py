"""A Jupyter notebook as the source of its cells, with each output in a word or two."""

import json
from collections import Counter
from typing import Any, NamedTuple

from boundtui.text import count

_SUMMARISED = ("cell_type", "source", "outputs")


class NotebookText(NamedTuple):
    """The text to show, and as JSON all that it leaves out."""

    text: str = ""
    outputs: tuple[str, ...] = ()  # of each cell that has any
    metadata: str = ""  # the notebook's own: its kernel, for one
    cell_details: tuple[str, ...] = ()  # each cell's metadata and attachments


def notebook_text(data: bytes) -> NotebookText | None:
    """None if it is no notebook of format 4."""
    if not data:
        return NotebookText()
    try:
        notebook = json.loads(data)
        cells = notebook["cells"]
        text = "".join(map(_cell_text, cells))
        outputs = [[_without_count(output) for output in cell.get("outputs", ())] for cell in cells]
        details = [_without_count(cell, "id", *_SUMMARISED) for cell in cells]
        return NotebookText(
            text=text,
            outputs=tuple(_as_json(of_cell) for of_cell in outputs if of_cell),
            metadata=_as_json({key: value for key, value in notebook.items() if key != "cells"}),
            cell_details=tuple(_as_json(of_cell) for of_cell in details if any(of_cell.values())),
        )
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None


def hidden_changes(old: NotebookText, new: NotebookText) -> list[str]:
    """A sentence on the changes that the texts do not show."""
    if not old.text or not new.text:
        return []
    changed = []
    old_outputs, new_outputs = Counter(old.outputs), Counter(new.outputs)
    if cells := max((new_outputs - old_outputs).total(), (old_outputs - new_outputs).total()):
        changed.append(f"the output of {count(cells, 'cell')}")
    if (old.metadata, old.cell_details) != (new.metadata, new.cell_details):
        changed.append("metadata")
    if changed:
        return [f"Also changed: {' and '.join(changed)}."]
    return ["Only its layout, cell ids or run counts changed."] if old.text == new.text else []


def _cell_text(cell: dict[str, Any]) -> str:
    source = "".join(cell["source"]).removesuffix("\n")
    lines = [f"# %% {cell['cell_type']}", source]
    kinds = Counter(map(_kind_of_output, cell.get("outputs", ())))
    if kinds:
        lines.append("# → " + ", ".join(f"{kind} ({number})" if number > 1 else kind for kind, number in kinds.items()))
    return "\n".join(lines) + "\n"


def _kind_of_output(output: dict[str, Any]) -> str:
    if output["output_type"] == "error":
        return f"error {output['ename']}"
    return str(output.get("name") or " + ".join(sorted(output.get("data", ()))) or output["output_type"])


def _without_count(fields: dict[str, Any], *others: str) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if key not in ("execution_count", *others)}


def _as_json(value: object) -> str:
    return json.dumps(value, sort_keys=True)
