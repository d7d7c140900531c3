"""Every command and argument of 0.1.0 is still accepted."""

import argparse

import pytest

from tests.formats.interface.golden import missing, pinned
from tests.repos import Scratch

# A flag that takes one value or more still takes one.
ONE_VALUE = (None, argparse.ONE_OR_MORE)
ARITIES = {
    **dict.fromkeys(ONE_VALUE, "one value"),
    0: "no value",
    argparse.REMAINDER: "the rest",
    argparse.PARSER: "a command",
}


@pytest.fixture
def parsers(home, monkeypatch):
    """By command line, the parser that answers its --help."""
    asked = []
    monkeypatch.setattr(argparse.ArgumentParser, "print_help", lambda parser: asked.append(parser))
    outside = Scratch(home)
    outside.run("--help")
    [commands] = [action.choices for action in asked[0]._actions if action.nargs == argparse.PARSER]
    for command in commands:
        outside.run(command, "--help")
    return {parser.prog: parser for parser in asked}


def arguments(parsers):
    """A flag goes by each of its spellings, and a positional argument by its place."""
    for command, parser in parsers.items():
        positionals = [action for action in parser._actions if not action.option_strings]
        for place, action in enumerate(positionals, 1):
            yield f"{command} <{place}>", action
        for action in parser._actions:
            for spelling in action.option_strings:
                yield f"{command} {spelling}", action


def is_required(action):
    return action.required and action.nargs != argparse.REMAINDER


def facts_of(name, action):
    yield f"{name}: takes {ARITIES.get(action.nargs, action.nargs)}"
    for choice in action.choices or ():
        yield f"{name}: accepts {choice}"
    if action.nargs in ONE_VALUE and action.choices is None:
        yield f"{name}: has no fixed choices"
    if isinstance(action, argparse._AppendAction):
        yield f"{name}: adds up when repeated"
    if action.choices and action.default:
        yield f"{name}: defaults to {action.default}"
    if not is_required(action):
        yield f"{name}: is optional"


def test_every_argument_is_still_there(parsers):
    facts = [fact for name, action in arguments(parsers) for fact in facts_of(name, action)]
    assert missing("commands.txt", facts) == []


def test_no_old_command_requires_a_new_argument(parsers):
    old_names = {line.partition(":")[0] for line in pinned("commands.txt")}
    old_parsers = {command: parser for command, parser in parsers.items() if f"{command} --help" in old_names}
    required = {name for name, action in arguments(old_parsers) if is_required(action)}
    assert required <= old_names
