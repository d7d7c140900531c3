"""Every key id of 0.1.0 keeps its default keys, wherever it had them.

keys/ has a file for each screen or widget. A file's name is only a label: some class must have all of its lines.
"""

import importlib
import pkgutil

import pytest
from textual.binding import Binding
from textual.dom import DOMNode

import boundtui
from tests.formats.interface.golden import FOLDER, missing

GOLDENS = sorted(file.name for file in (FOLDER / "keys").iterdir())


def node_classes():
    for found in pkgutil.walk_packages(boundtui.__path__, "boundtui."):
        module = importlib.import_module(found.name)
        for kind in vars(module).values():
            if isinstance(kind, type) and issubclass(kind, DOMNode) and kind.__module__ == found.name:
                yield kind


def key_facts(kind):
    """As in Textual, a class takes a key over from those that it inherits from."""
    by_key = {}
    for ancestor in reversed(kind.__mro__):
        own = list(Binding.make_bindings(vars(ancestor).get("BINDINGS", ())))
        for key in {binding.key for binding in own}:
            by_key[key] = [binding.id for binding in own if binding.key == key and binding.id]
    return [f"{id}: {key}" for key, ids in by_key.items() for id in ids]


@pytest.fixture(scope="module")
def facts_by_class():
    return [key_facts(kind) for kind in node_classes()]


@pytest.mark.parametrize("name", GOLDENS)
def test_every_id_keeps_its_keys(facts_by_class, name):
    lost = [missing(f"keys/{name}", facts) for facts in facts_by_class]
    assert min(lost, key=len) == []
