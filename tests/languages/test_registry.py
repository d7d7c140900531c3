import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import boundtui
from boundtui.languages.parsing import first_error, parse
from boundtui.languages.registry import LANGUAGES, grammar_of, language_of, language_with_grammar

PACKAGE = Path(boundtui.__file__).parent


def python(script, cwd=None):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_language_folder_is_registered():
    folders = {path.parent.name for path in PACKAGE.glob("languages/*/__init__.py")}
    assert folders == {language.name for language in LANGUAGES}


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.name)
def test_a_language_owns_its_suffixes_and_its_parts_load(language):
    for suffix, grammar in language.grammars.items():
        assert language_of(f"src/cart{suffix}") is language
        assert grammar_of(f"src/cart{suffix}") == grammar
        assert language_with_grammar(grammar) is language
        root = parse("\n", grammar)
        assert first_error(root) is None
        assert root.kind() in language.load_testing().shapes
        if language.load_resolver:
            assert language.load_resolver().outline(root, grammar).imports == ()


@pytest.mark.parametrize("path", ["", "go", "py", "cart.py/notes", "cart.PY", "cart.py.orig", "Makefile"])
def test_other_files_have_no_language(path):
    assert (language_of(path), grammar_of(path)) == (None, None)


def test_naming_files_loads_only_the_descriptions():
    loaded = python(
        "import sys; before = set(sys.modules)\n"
        "from boundtui.languages.testfiles import is_test_code\n"
        "from boundtui.languages.registry import grammar_of\n"
        "assert is_test_code('src/cart.test.ts') and grammar_of('cart.py')\n"
        "print(*set(sys.modules) - before)"
    ).split()
    ours = {name.removeprefix("boundtui.languages.") for name in loaded if name.startswith("boundtui.languages.")}
    assert ours == {"language", "registry", "testfiles", "unparsed", *(language.name for language in LANGUAGES)}
    assert not {"dataclasses", "ast_grep_py"} & set(loaded)


TOY = r"""
from boundtui.languages.language import Language, TestFileNaming
from boundtui.languages.python import PYTHON

TOY = Language(
    name="toy",
    grammars={".toy": "ruby"},
    test_files=TestFileNaming(names=(r"check_.*\.toy",), hints=("check_",), prefixes=("check_",)),
    load_testing=PYTHON.load_testing,
)
"""


@pytest.fixture
def with_a_new_language(tmp_path):
    """A folder with a copy of boundtui, which has gained a language that has no import resolver."""
    copy = shutil.copytree(PACKAGE, tmp_path / "copy/boundtui")
    (copy / "languages/toy").mkdir()
    (copy / "languages/toy/__init__.py").write_text(TOY)
    registry = copy / "languages/registry.py"
    entry = "from boundtui.languages import toy\nLANGUAGES = (toy.TOY,"
    registry.write_text(registry.read_text().replace("\nLANGUAGES = (", f"\n{entry}"))
    return copy.parent


GRAPH_SCRIPT = """
from boundtui.codegraph.links import CodeBefore, links_among
from boundtui.codegraph.neighbours import neighbours_of, with_further_tests
from boundtui.codegraph.suggest import suggest_write_set
from boundtui.languages.parsing import outline_of
from boundtui.languages.registry import grammar_of
from tests.codebases import codebase

assert grammar_of("cart.toy") == "ruby"
assert outline_of("def total; end", "ruby") is None
files = {"cart.toy": "def total; end", "check_cart.toy": "require 'cart'", "a.py": "import b", "b.py": ""}
graph = codebase(files)
links = links_among(list(files), graph, before=CodeBefore(codebase(files)))
assert [(link.then, link.why) for link in links] == [("a.py", "imports b.py"), ("check_cart.toy", "tests cart.toy")]
near = with_further_tests(neighbours_of("cart.toy", graph), graph)
assert (near.parsed, near.consumers, [reach.test for reach in near.tests]) == (False, (), ["check_cart.toy"])
print(*(found.path for found in suggest_write_set("Fix the cart's `total`", graph)))
"""


def test_the_graph_goes_by_names_for_a_language_with_no_resolver(with_a_new_language):
    script = f"import sys; sys.path.append({str(PACKAGE.parent)!r})\n{GRAPH_SCRIPT}"
    assert python(script, cwd=with_a_new_language) == "cart.toy\n"


def test_a_change_in_a_language_with_no_resolver_can_be_split(with_a_new_language, empty):
    paths = [f"{folder}/m{number}.toy" for folder in ("shop", "billing") for number in range(8)]
    empty.commit(dict.fromkeys(paths, "def total; 1; end\n"))
    empty.commit(dict.fromkeys(paths, "def total; 2; end\n"))
    done = subprocess.run(
        [sys.executable, "-m", "boundtui", "split", "--base", "HEAD~1", "--head", "HEAD", "--format", "json"],
        cwd=empty.root,
        env=os.environ | {"PYTHONPATH": str(with_a_new_language)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert sorted(part["name"] for part in json.loads(done.stdout)["parts"]) == ["billing", "shop"]
