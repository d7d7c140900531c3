"""The Python API and the rule ids of 0.1.0 are still there."""

import dataclasses
import inspect
import types
import typing

import pytest

import boundtui
from boundtui.findings import catalog
from tests.formats.interface.golden import missing
from tests.repos import CHEAT, FIX


def alternatives(hint):
    """Each type or literal that a hint allows, by a name that does not depend on its module."""
    origin = typing.get_origin(hint)
    inner = typing.get_args(hint)
    if origin is typing.Literal:
        return [repr(value) for value in inner]
    if origin in (typing.Union, types.UnionType):
        return [name for one in inner for name in alternatives(one)]
    if origin:
        return [f"{origin.__name__}[{name}]" for name in alternatives(inner[0])]
    return [hint.__name__]


def hint_facts(name, hint):
    return [f"{name}: may be {one}" for one in alternatives(hint)]


def check_facts():
    hints = typing.get_type_hints(boundtui.check)
    yield from hint_facts("check()", hints["return"])
    for place, parameter in enumerate(inspect.signature(boundtui.check).parameters.values(), 1):
        name = f"check({parameter.name})"
        yield f"{name}: defaults to {parameter.default!r}"
        yield from hint_facts(name, hints[parameter.name])
        if parameter.kind != parameter.POSITIONAL_ONLY:
            yield f"{name}: can be given by keyword"
        if parameter.kind != parameter.KEYWORD_ONLY:
            yield f"{name}: can be given in place {place}"


def dataclass_facts(name, kind):
    hints = typing.get_type_hints(kind)
    if kind.__dataclass_params__.frozen:
        yield f"{name}: is a frozen dataclass"
    for field in dataclasses.fields(kind):
        yield from hint_facts(f"{name}.{field.name}", hints[field.name])
    for attribute, member in inspect.getmembers(kind):
        if isinstance(member, property):
            yield from hint_facts(f"{name}.{attribute}", typing.get_type_hints(member.fget)["return"])


def api_facts():
    yield from check_facts()
    for name in boundtui.__all__:
        exported = getattr(boundtui, name)
        yield f"{name}: is in __all__"
        if dataclasses.is_dataclass(exported):
            yield from dataclass_facts(name, exported)


def test_every_name_field_and_parameter_is_still_there():
    assert missing("api.txt", api_facts()) == []


def test_a_result_is_true_only_in_bounds(sealed):
    sealed.write({"shop/cart.py": FIX})
    result = boundtui.check(sealed.root)
    assert isinstance(result, boundtui.Result)
    assert (bool(result), result.ok, result.verdict) == (True, True, "D_BOUND_OK")
    sealed.write({"tests/test_cart.py": CHEAT})
    result = boundtui.check(sealed.root)
    assert (bool(result), result.ok, result.verdict) == (False, False, "D_LEAK")
    assert [leak.path for leak in result.leaks] == ["tests/test_cart.py"]


def test_the_error_has_a_message_and_a_remedy(shop):
    with pytest.raises(boundtui.BoundError) as raised:
        boundtui.check(shop.root, base="nowhere")
    assert "nowhere" in raised.value.message
    assert isinstance(raised.value.remedy, str)
    made = boundtui.BoundError(message="Broken.", remedy="Mend it.")
    assert isinstance(made, Exception)
    assert (made.message, made.remedy) == ("Broken.", "Mend it.")


def test_every_rule_id_is_still_there():
    """tests/findings/test_catalog.py shows that each rule in the catalogue is really reported."""
    assert missing("rules.txt", catalog.RULES) == []
