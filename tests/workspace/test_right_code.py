"""A pass must be credited to the code in the workspace. In each test the checkout holds the fix and the base does not,
so a workspace that imported the checkout would show a green base."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.repos import FIX, Scratch, need
from tests.trials import PYTHON, declared, fingerprint, run, statuses, verify

BUG = "def total():\n    return 81\n"
RIGHT = ["failed", "passed", "passed"]  # on the base, delivered and bounded trees
CART = "src/shop/cart.py"
PROJECT = {
    ".gitignore": ".venv/\n*.egg-info/\nbuild/\n",
    "pyproject.toml": '[build-system]\nrequires = ["hatchling"]\nbuild-backend = "hatchling.build"\n'
    '[project]\nname = "shop"\nversion = "1"\nscripts = {shop-check = "shop.cli:main"}\n',
    "src/shop/__init__.py": "",
    "src/shop/cli.py": "from shop.cart import total\n\ndef main():\n    assert total() == 90\n",
    "tests/test_cart.py": "from shop.cart import total\n\nassert total() == 90\n",
    CART: BUG,
}
PYTHON_SETS = {"read": ["src/"], "write": [CART]}
PIP = "-m pip install -q --no-index --no-build-isolation --no-deps --ignore-installed"
LOCAL_PIP_ENV = {
    "PYTHONPATH": os.pathsep.join(path for path in sys.path if path.endswith("site-packages")),
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
}


def pip_install(root, environment, *flags):
    """With this environment's pip and build backend, so that nothing is downloaded."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    done = subprocess.run(
        [environment / "bin" / "python", *PIP.split(), *flags, root],
        env=os.environ | LOCAL_PIP_ENV,
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr


def activate(monkeypatch, environment):
    monkeypatch.setenv("PATH", f"{environment}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("VIRTUAL_ENV", str(environment))


@pytest.fixture
def project(empty):
    empty.commit(PROJECT)
    return empty


def fix(project, **keys):
    declared(project, **PYTHON_SETS, **keys).seal().write({CART: FIX})
    return project


def test_an_editable_install_in_the_checkouts_venv(project, monkeypatch):
    need("bwrap")
    pip_install(project.root, project.root / ".venv", "-e")
    activate(monkeypatch, project.root / ".venv")
    checks = {
        "on PATH": "python tests/test_cart.py",
        "isolated": ".venv/bin/python -I tests/test_cart.py",
        "own PYTHONPATH": f"PYTHONPATH=. {project.root}/.venv/bin/python tests/test_cart.py",
        "script": "shop-check",
    }
    before = fingerprint(fix(project, checks=checks).root)
    for mode in ("off", "on"):
        monkeypatch.setenv("BOUNDTUI_SANDBOX", mode)
        report = verify(project)
        assert {name: statuses(report, name) for name in checks} == dict.fromkeys(checks, RIGHT)
        assert report["outcome"] == "DELIVERED" and ".venv" in report["notes"][0]
    assert fingerprint(project.root) == before

    project.write({CART: BUG})
    report = run(project, f"! shop-check && sed -i s/81/90/ {CART} && shop-check && ! touch .venv/planted")
    assert (report["outcome"], report["agent_exit_code"]) == ("DELIVERED", 0)


def test_an_editable_install_in_a_venv_elsewhere_survives_a_setup_that_installs(project, tmp_path, monkeypatch):
    outside = tmp_path / "env"
    pip_install(project.root, outside, "-e")
    activate(monkeypatch, outside)
    before = fingerprint(outside)
    reinstall = "for file in $VIRTUAL_ENV/lib/*/site-packages/*.pth; do echo $PWD/src > $file; done"
    assert statuses(verify(fix(project, check="python -I tests/test_cart.py", setup=reinstall))) == RIGHT
    assert fingerprint(outside) == before


def test_a_linked_worktree_that_shares_the_main_ones_install(project, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(project.root / "src"))
    declared(project, f"{PYTHON} tests/test_cart.py", **PYTHON_SETS)
    project.git("worktree", "add", "-q", tmp_path / "linked")
    project.write({CART: FIX})
    assert statuses(verify(Scratch(tmp_path / "linked").seal())) == ["failed"] * 3


def test_pythonpath_spelled_through_a_link(project, tmp_path, monkeypatch):
    (tmp_path / "alias").symlink_to(project.root)
    monkeypatch.setenv("PYTHONPATH", f"/nowhere:{tmp_path}/alias/src")
    assert statuses(verify(fix(project, check=f"{PYTHON} -S tests/test_cart.py"))) == RIGHT


@pytest.fixture
def user_site(project):
    """A Python that is no virtual environment, with the project installed for the user as `pip install -e` does."""
    python = os.path.realpath(sys.executable)
    site = Path(subprocess.run([python, "-m", "site", "--user-site"], capture_output=True, text=True).stdout.strip())
    site.mkdir(parents=True)
    (site / "shop.pth").write_text(f"{project.root}/src\n")
    return python, site


def test_an_editable_install_outside_any_venv(project, user_site, either):
    test = f"{user_site[0]} tests/test_cart.py"
    report = verify(fix(project, checks={"tests": test, "unguarded": f"PYTHONPATH=. {test}", "lint": "true"}))
    assert (statuses(report), statuses(report, "lint")) == (RIGHT, ["passed"] * 3)
    if either == "sandboxed":
        assert statuses(report, "unguarded") == RIGHT
    else:
        assert (report["outcome"], statuses(report, "unguarded")) == ("INCOMPLETE", ["void"] * 3)
        assert "Use a virtual environment" in report["summary"]


@pytest.fixture
def local_pip(monkeypatch):
    for name, value in LOCAL_PIP_ENV.items():
        monkeypatch.setenv(name, value)


def test_pip_may_not_point_the_users_python_at_a_workspace(project, user_site, local_pip, monkeypatch):
    python, site = user_site
    monkeypatch.setenv("PIP_BREAK_SYSTEM_PACKAGES", "1")
    report = verify(declared(project, "true", setup=f"{python} {PIP} --user -e .", **PYTHON_SETS).seal())
    assert report["outcome"] == "INCOMPLETE" and "python3 -m venv .venv" in report["summary"]
    assert [file.name for file in site.iterdir()] == ["shop.pth"]


def test_a_check_that_installs_gets_a_copy_of_the_active_environment(project, local_pip, tmp_path, monkeypatch):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    activate(monkeypatch, tmp_path / "env")
    before = fingerprint(tmp_path / "env")
    report = verify(fix(project, check=f"python {PIP} -e . && python -c 'import shop'"))
    assert report["outcome"] == "DELIVERED" and fingerprint(tmp_path / "env") == before


def test_a_copy_in_the_checkouts_venv_is_refused_even_when_the_command_sets_pythonpath(project, either):
    pip_install(project.root, project.root / ".venv")
    report = verify(fix(project, check="PYTHONPATH=. .venv/bin/python -c 'import shop.cart'"))
    assert statuses(report) == ["passed", "void", "void"] and "a copy of the project" in report["summary"]


def test_a_copy_that_the_setup_installs_is_the_workspaces_own(project, local_pip):
    stamp = "for file in .venv/lib/*/site-packages/shop/__init__.py; do echo 'BUILT = 1' > $file; done"
    setup = f"{PYTHON} -m venv --without-pip .venv && .venv/bin/python {PIP} . && {stamp}"
    assert statuses(verify(fix(project, check=".venv/bin/python tests/test_cart.py", setup=setup))) == RIGHT


def test_an_installed_copy_is_refused_with_the_remedy(project, user_site, either):
    python, site = user_site
    (site / "shop.pth").unlink()
    shutil.copytree(fix(project, check=f"{python} tests/test_cart.py").root / "src/shop", site / "shop")
    project.write({CART: "def total():\n    return 0\n"})
    report = verify(project)
    assert (report["outcome"], statuses(report)) == ("INCOMPLETE", ["void"] * 3)
    assert "a copy of the project" in report["summary"] and "pip install -e ." in report["summary"]


@pytest.mark.parametrize("way", ["path", "link"])
def test_a_way_into_the_checkout_that_is_written_in_the_tree(project, either, way):
    if way == "path":
        script = f"import sys; sys.path.insert(0, '{project.root}/src'); import shop.cli; shop.cli.main()"
        project.write({"tests/test_cart.py": script})
    else:
        (project.root / "shop").symlink_to(project.root / "src/shop")
    report = verify(fix(project, check=f"PYTHONPATH=. {PYTHON} -B tests/test_cart.py"))
    assert statuses(report) == (RIGHT if either == "sandboxed" else ["void"] * 3)


@pytest.fixture
def monorepo(empty, monkeypatch):
    need("npm")
    for name in ("offline", "audit", "fund", "update_notifier"):
        monkeypatch.setenv(f"npm_config_{name}", "true" if name == "offline" else "false")
    empty.commit(
        {
            ".gitignore": "node_modules\npackage-lock.json\n",
            "package.json": {"name": "shop", "scripts": {"test": "node tests/cart.test.js"}, "workspaces": ["cart"]},
            "cart/package.json": {"name": "cart", "version": "1.0.0"},
            "cart/index.js": "exports.total = 81;\n",
            "tests/cart.test.js": "require('assert').equal(require('cart').total, 90);\n",
        }
    )
    return empty


def verify_node(monorepo, check="node tests/cart.test.js", **keys):
    declared(monorepo, check, write=["cart/index.js"], read=[], **keys).seal()
    monorepo.write({"cart/index.js": "exports.total = 90;\n"})
    return verify(monorepo)


def test_npm_workspaces_and_every_kind_of_link(monorepo, tmp_path):
    monorepo.sh("npm install")
    link = monorepo.root / "node_modules/cart"
    assert link.is_symlink()
    assert statuses(verify_node(monorepo, "npm test")) == RIGHT

    link.unlink()  # as `npm link` leaves it: by way of a folder outside
    (tmp_path / "global").symlink_to(monorepo.root / "cart")
    link.symlink_to("../../global")
    assert statuses(verify(monorepo)) == RIGHT


def test_a_setup_that_links_the_checkouts_node_modules(monorepo):
    monorepo.sh("mkdir node_modules; ln -s ../cart node_modules/cart")
    assert statuses(verify_node(monorepo, setup=f"ln -s {monorepo.root}/node_modules node_modules")) == RIGHT


def test_with_a_setup_the_checkouts_dependencies_are_not_used(monorepo):
    monorepo.write({"node_modules/cart/index.js": "exports.total = 90;\n"})
    assert statuses(verify_node(monorepo, setup="mkdir node_modules; ln -s ../cart node_modules")) == RIGHT


def test_a_local_package_that_npm_copied_is_refused(monorepo):
    monorepo.write({"package.json": {"name": "shop", "dependencies": {"cart": "file:cart"}}})
    monorepo.sh("npm install --install-links")
    report = verify_node(monorepo)
    assert (report["outcome"], statuses(report)) == ("INCOMPLETE", ["failed", "void", "void"])
    assert "node_modules/cart is a copy" in report["summary"]
