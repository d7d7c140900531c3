"""A codebase from a dict, for tests of imports that need no git."""

import hashlib
from textwrap import dedent

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.files import FileSource


def codebase(files):
    data = {path: dedent(text).encode() for path, text in files.items()}

    def search(words, suffixes, any_case):
        fold = str.lower if any_case else str
        candidates = [path for path in files if path.endswith(tuple(suffixes))]
        return [path for path in candidates if any(fold(word) in fold(files[path]) for word in words)]

    blobs = {path: hashlib.sha1(content).hexdigest() for path, content in data.items()}
    return Codebase(FileSource(blobs, lambda paths: {path: data[path] for path in paths}, search))


def layered(files=19):
    """Three layers, each importing the one below, whose alphabetical order is the wrong one; and two tests."""
    layers = ("shop", "billing", "api")
    names = [f"{layers[n * 3 // files]}/m{n:02}" for n in range(files)]
    sources = {}
    for n, name in enumerate(names):
        imports = f"from {names[n - 1].replace('/', '.')} import f{n - 1}\n" if n else ""
        sources[f"{name}.py"] = f"{imports}def f{n}(): ...\n"
    tests = {"tests/test_shop.py": "import shop.m00\n", "tests/test_api.py": f"import api.m{files - 1:02}\n"}
    return sources | tests


OVERSIZED = {"ticket": "CART-150", "goal": "Bill twice", "write": ["shop/", "billing/", "api/"], "frozen": ["tests/"]}
