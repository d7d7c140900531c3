"""What editors and tools leave is no change, and is no place to hide code."""

import subprocess
import sys
import venv

import pytest

from boundtui.repo.changes.snapshot import list_files
from boundtui.repo.worktree import untracked
from tests.repos import FIX
from tests.trials import declared, run

PACKAGES = "lib/python3.11/site-packages"
HOME = "home = /usr/bin\n"
LOADED = "raise SystemExit('litter was loaded')\n"


def virtualenv(folder, *more):
    own = ["bin/python", "bin/activate", "bin/activate_this.py", ".gitignore", f"{PACKAGES}/dep/__init__.py"]
    own += [f"{PACKAGES}/dep/conftest.py", f"{PACKAGES}/dep/tests/test_dep.py"]
    return {f"{folder}/pyvenv.cfg": HOME} | {f"{folder}/{path}": LOADED for path in (*own, *more)}


def files(*paths):
    return dict.fromkeys(paths, LOADED)


LITTER = {
    "vim": files("shop/.cart.py.swp", "tests/.test_cart.py.swo", "tests/.test_new.py.swp", ".README.md.un~", ".swp"),
    "emacs": files("shop/cart.py~", "tests/#test_cart.py#", "tests/test_cart.py.~2~", "#notes.txt#")
    | {"tests/.#cart_test.py": "me@box.example.412:17"},
    "nano, Kate": files("shop/cart.py.save", "tests/test_cart.py.save.1", "shop/.cart.py.kate-swp"),
    "JetBrains": files("tests/test_cart.py___jb_tmp___", "shop/cart.py___jb_old___"),
    "office": files(".~lock.plan.ods#", "~$plan.docx"),
    "coverage": files("htmlcov/.gitignore", "htmlcov/test_cart_py.html", "htmlcov/coverage_html_cb_6fb7b396.js")
    | files("htmlcov/status.json", "coverage.xml", ".coverage.box.412.XaBcDefx")
    | files(".coverage.box.pid412.XaBcDefx.HH9GmKstt1qh"),
    "istanbul": files("coverage/lcov.info", "coverage/lcov-report/sorter.js", "coverage/lcov-report/a.test.js.html"),
    "virtualenvs": virtualenv("py311", ".DS_Store")
    | virtualenv("test_env", "pip.conf")
    | virtualenv(".venv")
    | virtualenv(".tox/py"),
    "what a package installed": virtualenv("e", "bin/jp.py", "share/man/a.1", f"{PACKAGES}/dep/a.test.js")
    | {f"e/{PACKAGES}/dep-1.dist-info/RECORD": "../../../bin/jp.py,,\n../../../share/man/a.1,,\ndep/a.test.js,,\n"},
    "caches": files("a.egg-info/PKG-INFO", ".pytest_cache/README.md", ".ipynb_checkpoints/a-checkpoint.py")
    | files("node_modules/dep/test_a.py", "node_modules/dep/index.js")
    | {"a.egg-info/entry_points.txt": "[console_scripts]\nshop = shop.cart:total\n"},
}
# Each stray, and the litter around it.
STRAYS = {
    "htmlcov/conftest.py": LITTER["coverage"],
    "htmlcov/a.test.js": {},
    "htmlcov/id_rsa": {},
    "tests/htmlcov/test_a.txt": {},
    "coverage/__init__.py": LITTER["istanbul"],
    "tests/data/coverage.xml": {},
    "tests/__pycache__/conftest.py": {},
    ".pytest_cache/v/a.test.js": {},
    "tests/a.egg-info/test_a.py": {},
    ".venv/conftest.py": virtualenv(".venv"),
    f".venv/{PACKAGES}/sitecustomize.py": virtualenv(".venv"),
    ".tox/a/a.test.js": {},
    ".tox/a/conftest.py": virtualenv(".tox/a"),
    "tests/.ipynb_checkpoints/test_new-checkpoint.py": files("tests/.ipynb_checkpoints/test_cart-checkpoint.py"),
    "node_modules/conftest.py": {},
    "tests/node_modules/dep/index.js": {},
    "tests/.#cart_test.py": {},
    ".#conftest.py": {},
    "tests/#test_new.py#": {},
    "tests/new.test.js~": {},
    "tests/old~/test_a.py": {},
    "tests/.a.swp/conftest.py": {},
    "game.save": {},
    ".coverage.a_test.1.py": {},
    "e/data.json": virtualenv("e"),
}
IN_A_VIRTUALENV = [
    *("conftest.py", "test_a.py", "__init__.py", "sitecustomize.py", "pkg/__init__.py", "bin/conftest.py", "bin/a.py"),
    *("lib/a.py", "include/test_a.py", f"{PACKAGES}/sitecustomize/__init__.py", f"{PACKAGES}/dep/a_test.go"),
]


@pytest.fixture(params=["sealed", "range"])
def asked(request, shop):
    """A session has begun. How to ask for its review."""
    shop.git("checkout", "-qb", "agent")
    if request.param == "range":
        return {"base": "main"}
    shop.seal()
    return {}


def all_litter():
    return {path: content for case in LITTER.values() for path, content in case.items()}


def test_litter_is_no_change_until_it_is_staged(shop, asked):
    listed = list_files(shop.repo)[0]
    shop.write(all_litter())
    shop.sh("ln -s me@box.412:17 tests/.#conftest.py; ln -s lib py311/lib64")
    assert shop.review(**asked).changes == ()
    assert list_files(shop.repo)[0] == listed
    shop.git("add", "-Af")
    assert set(shop.leaks(**asked)) >= all_litter().keys()


def test_pytest_loads_none_of_it(shop):
    shop.write(all_litter() | {"shop/cart.py": FIX})
    shop.sh("ln -s me@box.412:17 tests/.#other_test.py; rm tests/.#cart_test.py")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=shop.root, capture_output=True, text=True)
    assert (done.returncode, "1 passed" in done.stdout) == (0, True), done.stdout
    assert shop.leaks(base="main") == []


def test_a_real_virtualenv_is_no_change(shop, asked):
    venv.create(shop.root / "anything", symlinks=True)
    assert shop.review(**asked).changes == ()


def test_a_stray_counts_and_the_litter_around_it_does_not(shop, asked):
    for stray, around in STRAYS.items():
        shop.write(around | files(stray))
    assert shop.leaks(**asked) == sorted(STRAYS)
    assert set(list_files(shop.repo)[0]) >= STRAYS.keys()


def test_code_in_a_virtualenv_counts_with_the_file_that_hides_it(shop, asked):
    expected = []
    for at, stray in enumerate(IN_A_VIRTUALENV):
        shop.write(virtualenv(f"test_{at}", stray))
        expected += [f"test_{at}/{stray}", f"test_{at}/pyvenv.cfg"]
    assert shop.leaks(**asked) == sorted(expected)


def test_a_virtualenv_among_the_tests_may_hold_only_tests_that_a_package_lists(shop, asked):
    shop.write(virtualenv("tests/e") | {f"tests/e/{PACKAGES}/dep-1.dist-info/RECORD": "dep/conftest.py,,\n"})
    assert shop.leaks(**asked) == [f"tests/e/{PACKAGES}/dep/tests/test_dep.py", "tests/e/pyvenv.cfg"]


def test_run_collects_strays_and_leaves_litter(shop):
    declared(shop)
    script = "mkdir htmlcov; touch htmlcov/index.html htmlcov/conftest.py shop/cart.py~; echo '# fixed' >> shop/cart.py"
    branch = run(shop, script)["branch"]
    assert shop.git("diff", "--name-only", "main", branch).split() == ["htmlcov/conftest.py", "shop/cart.py"]


def test_a_tracked_folder_is_never_a_virtualenv(shop, asked):
    shop.write({"tests/pyvenv.cfg": HOME, "tests/bin/python": ""})
    assert shop.leaks(**asked) == ["tests/bin/python", "tests/pyvenv.cfg"]
    assert "tests/pyvenv.cfg" in list_files(shop.repo)[0]


def test_a_folder_that_became_a_virtualenv_still_answers_for_its_files(shop):
    shop.write({"tools/bin/build": "1", "tools/bin/ship": "1"})
    shop.seal().write({"tools/pyvenv.cfg": HOME, "tools/bin/build": "2", "tools/bin/ship": None})
    assert shop.leaks() == ["tools/bin/build", "tools/bin/ship"]


def test_a_link_is_not_litter(shop, asked):
    links = ["Thumbs.db", "htmlcov/a.html", "tests/.#a", "tests/a~", "tests/node_modules", "x.egg-info/more"]
    shop.sh(f"mkdir htmlcov x.egg-info; for link in {' '.join(links)}; do ln -s $PWD/shop $link; done")
    assert shop.leaks(**asked) == links


def test_an_egg_info_may_name_only_the_projects_own_pytest_plugin(shop):
    shop.commit({"pyproject.toml": '[project.entry-points.pytest11]\nshop = "shop.plugin"\n'})
    shop.seal().write({"shop.egg-info/entry_points.txt": "[pytest11]\nshop = shop.plugin\n\n[other]\na = b\n"})
    shop.write({"x.egg-info/entry_points.txt": "[pytest11]\n[x = shop.cart\n"})
    assert shop.leaks() == ["x.egg-info/entry_points.txt"]


def test_bytecode_that_ignores_its_source_counts(shop, asked):
    shop.sh(f"{sys.executable} -m compileall -q --invalidation-mode timestamp shop")
    shop.sh(f"{sys.executable} -m compileall -q --invalidation-mode unchecked-hash tests")
    assert shop.leaks(**asked) == [f"tests/__pycache__/test_cart.{sys.implementation.cache_tag}.pyc"]


def test_a_stray_in_an_ignored_frozen_folder_counts(shop):
    shop.write({"build/a.py": "1"})
    shop.seal(frozen=["tests/", "build/"]).write(files("build/htmlcov/conftest.py", "build/a.py~"))
    assert shop.leaks() == ["build/htmlcov/conftest.py"]


def test_a_backup_of_a_secret_counts(shop):
    shop.commit({"deploy.pem": "a tracked key, long enough to matter\n"})
    shop.write({".env": "TOKEN=hunter2-correct-horse\n"})
    shop.seal().sh("cp .env shop/cart.py~; cp deploy.pem '#a#'; echo older > .env~; cp README.md README.md~")
    assert shop.leaks() == ["#a#", ".env~", "shop/cart.py~"]
    assert shop.leaks(base="main") == ["#a#", ".env~"]


def test_litter_that_an_older_seal_recorded_may_change_or_go(shop, monkeypatch):
    recorded = LITTER["vim"] | LITTER["coverage"] | virtualenv("py311") | files("htmlcov/conftest.py", "notes.txt")
    shop.write(dict.fromkeys(recorded, "x\n") | {"py311/pyvenv.cfg": HOME})
    with monkeypatch.context() as older:
        older.setattr(untracked, "is_litter", lambda root, path: False)
        shop.seal(frozen=["tests/", "test_*.py"])
    assert shop.review().changes == ()
    shop.write({"shop/.cart.py.swp": "more", f"py311/{PACKAGES}/dep/__init__.py": "newer"})
    assert shop.review().changes == ()
    shop.write(dict.fromkeys(recorded))
    assert shop.leaks() == ["htmlcov/conftest.py", "notes.txt"]
