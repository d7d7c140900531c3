"""All that boundtui knows about each programming language.

A language is one folder here, and one entry in `registry.LANGUAGES`. Its files are:

    __init__.py      its `Language`: suffixes, names of test files, manifests, and how to load the rest
    testing.py       its `TestingSyntax`: the calls that fail, skip, mock and exit, with the next three files
    shapes.py        how its grammar's nodes become the common tree of tree.py
    cases.py         how its tests and their helpers are found in that tree
    declarations.py  what the `new_tests` rule lets a frozen file gain
    helpers.py       which helpers and constants `extend_tests` lets it gain
    extension.py     its `ExtensionRules`, which is optional: the tables, test bodies and comments of that rule
    doctests.py      how the examples in its documentation are read, which is optional
    imports.py       its `ImportResolver`, which is optional: which file an import means
    outline.py       what a file imports and defines, for that resolver

Shared code never asks which language it has. It reads a field of `Language` or `TestingSyntax`, whose default is safe.
"""
