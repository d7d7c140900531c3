"""A check that passes on an installed copy of the project says nothing of the change. Another's package is no copy."""

import json
import shutil

import pytest

from tests.repos import Scratch
from tests.trials import PYTHON, declared, statuses, verify

CART = "def total():\n    return 90\n"
BROKEN = "def total():\n    return 0\n"
NAMED = {"pyproject.toml": '[project]\nname = "My-Shop"\n'}


def package(folder):
    return {f"{folder}/__init__.py": "", f"{folder}/cart.py": CART, f"{folder}/rate.json": "90"}


def installed_as(name, files):
    return files | {f"{name}-1.0.dist-info/RECORD": "".join(f"{path},,\n" for path in files)}


@pytest.fixture
def site(tmp_path, monkeypatch):
    folder = Scratch(tmp_path / "site-packages")
    monkeypatch.setenv("PYTHONPATH", str(folder.root))
    return folder


def verify_change(repo, files, change, check):
    declared(repo, check, files, write=list(change), read=[], frozen=[], scoring_tests=[]).seal().write(change)
    return verify(repo)


def importing(module):
    return f"{PYTHON} -P -c 'import {module}'"


@pytest.mark.parametrize(
    "files, copy, change",
    [
        (package("src/shop"), package("shop"), {"src/shop/rate.json": "80"}),
        (package("src/shop"), package("shop"), {"src/shop/new.json": "80"}),
        (package("lib/shop"), package("shop"), {"lib/shop/cart.py": None, "lib/shop/basket.py": CART}),
        (package("backend/shop"), package("shop"), dict.fromkeys(package("backend/shop"))),
        (package("packages/a/src/shop"), package("shop"), {"packages/a/src/shop/cart.py": BROKEN}),
        (package("app/shop") | package("old/shop"), package("shop"), {"app/shop/cart.py": BROKEN}),
        ({"python/shop/cart.py": CART}, {"shop/cart.py": CART}, {"python/shop/rate.json": "80"}),
        (package("code") | NAMED, installed_as("my_shop", package("shop")), {"code/cart.py": BROKEN}),
        (package("a/shop") | NAMED, installed_as("my_shop", package("shop")), {"a/shop/cart.py": BROKEN}),
    ],
    ids=["data", "added", "renamed", "deleted", "monorepo", "twice", "namespace", "package_dir", "recorded"],
)
def test_a_copy_of_the_base_is_void_for_the_change(empty, site, files, copy, change):
    site.write(copy)
    report = verify_change(empty, files, change, importing("shop.cart"))
    assert statuses(report) == ["passed", "void", "void"] and "a copy of the project" in report["summary"]


@pytest.mark.parametrize("change", [{"app/cart.py": BROKEN}, {"app/cart.py": None}, {"app/rate.json": "80"}])
def test_a_single_module(empty, site, change):
    site.write({"cart.py": CART, "rate.json": "90"})
    report = verify_change(empty, {"app/cart.py": CART, "app/rate.json": "90"}, change, importing("cart"))
    assert statuses(report) == ["passed", "void", "void"]


def test_a_copy_older_than_the_base(empty, site):
    site.write(package("shop") | {"shop/gone.py": ""})
    report = verify_change(empty, package("src/shop"), {"README": ""}, importing("shop.gone"))
    assert statuses(report) == ["void"] * 3


def test_a_zip_that_the_command_puts_on_the_path(empty, site, tmp_path, either):
    site.write(package("shop"))
    archive = shutil.make_archive(str(tmp_path / "shop"), "zip", site.root)
    check = f"A=1 PYTHONPATH={archive} {importing('shop.cart')}"
    report = verify_change(empty, package("src/shop"), {"src/shop/rate.json": "80"}, check)
    assert statuses(report) == ["passed", "void", "void"]


@pytest.mark.parametrize(
    "files, theirs, module",
    [
        (package("utils"), {"utils/__init__.py": "", "utils/cart.py": "def wheel(): ...\n"}, "utils.cart"),
        (package("tests") | NAMED, installed_as("careless", {"tests/__init__.py": "X = 1\n"}), "tests"),
        (package("vendor/six"), package("six"), "six.cart"),
        (package("lib/six") | NAMED, installed_as("six", package("six")), "six.cart"),
        (package("shop/six") | {"shop/__init__.py": ""}, package("six"), "six.cart"),
        (package("src/acme/shop"), package("acme/billing"), "acme.billing.cart"),
        (package("src/my_shop/core") | NAMED, package("my_shop/plugin"), "my_shop.plugin.cart"),
    ],
    ids=["same name", "tests", "vendored", "vendored anywhere", "inside ours", "shared namespace", "our namespace"],
)
def test_another_package_of_the_same_name_voids_nothing(empty, site, files, theirs, module):
    site.write(theirs)
    cart = next(path for path in files if path.endswith("cart.py"))
    assert verify_change(empty, files, {cart: BROKEN}, importing(module))["outcome"] == "DELIVERED"


def test_a_copy_that_is_up_to_date_or_not_imported_voids_nothing(empty, site):
    site.write(package("shop") | {"shop/_version.py": ""} | package("stock"))
    files = package("src/shop") | package("app/stock") | {"src/shop/README.md": ""}
    check = f"PYTHONPATH=app:{site.root} {importing('shop._version, shop.cart, stock.cart')}"
    assert verify_change(empty, files, {"app/stock/cart.py": BROKEN}, check)["outcome"] == "DELIVERED"


def test_vendored_code_that_was_installed_from_the_repository_is_a_copy(empty, site):
    origin = {"url": f"file://{empty.root}/vendor", "dir_info": {}}
    site.write(installed_as("shop", package("shop")) | {"shop-1.0.dist-info/direct_url.json": origin})
    report = verify_change(empty, package("vendor/shop"), {"vendor/shop/cart.py": BROKEN}, importing("shop"))
    assert statuses(report) == ["passed", "void", "void"]


def test_a_header_in_common_makes_no_copy(empty, site):
    header = {"utils/__init__.py": '# -*- coding: utf-8 -*-\n__version__ = "0.1.0"\n'}
    site.write(header)
    report = verify_change(empty, package("utils") | header, {"utils/cart.py": BROKEN}, importing("utils"))
    assert report["outcome"] == "DELIVERED"


def test_a_package_that_holds_only_data(empty, site):
    site.write({"rates/__init__.py": "", "rates/eu.json": "90"})
    files = {"data/rates/__init__.py": "", "data/rates/eu.json": "90"}
    report = verify_change(empty, files, {"data/rates/eu.json": "80"}, importing("rates"))
    assert statuses(report) == ["passed", "void", "void"]


NPM_CART = {"package.json": {"name": "cart", "version": "1.0.0"}, "index.js": "90"}


def verify_npm(repo, root_manifest, change, installed=NPM_CART, at="node_modules"):
    files = {".gitignore": "node_modules\n", "package.json": root_manifest}
    files |= {f"cart/{path}": content for path, content in NPM_CART.items()}
    repo.write({f"{at}/cart/{path}": content for path, content in installed.items()})
    return verify_change(repo, files, change, "true")


@pytest.mark.parametrize(
    "manifest, change",
    [
        ({"dependencies": {"cart": "file:cart"}}, {"cart/rate.json": "80"}),
        ({"dependencies": {"cart": "file:cart"}}, {"cart/index.js": None, "cart/package.json": None}),
        ({"optionalDependencies": {"cart": "file:./cart/"}}, {"cart/index.js": "0"}),
        ({"dependencies": {"cart": "file:cart-1.0.0.tgz"}}, {"cart/index.js": "0"}),
        ({"dependencies": {"cart": "workspace:*"}}, {"cart/index.js": "0"}),
        ({"workspaces": ["cart"]}, {"cart/index.js": None}),
    ],
)
def test_an_npm_copy(empty, manifest, change):
    report = verify_npm(empty, manifest, change)
    assert statuses(report)[1:] == ["void"] * 2 and "node_modules/cart is a copy" in report["summary"]


def test_an_npm_copy_on_node_path(empty, tmp_path, monkeypatch):
    monkeypatch.setenv("NODE_PATH", str(tmp_path / "global"))
    assert statuses(verify_npm(empty, {}, {"cart/index.js": "0"}, at=tmp_path / "global"))[1] == "void"


@pytest.mark.parametrize("version, resolved", [("7.0.0", ""), ("1.0.0", "https://registry.invalid/cart.tgz")])
def test_an_npm_package_from_a_registry_voids_nothing(empty, version, resolved):
    listed = {"packages": {"node_modules/cart": {"resolved": resolved}}}
    empty.write({"node_modules/.package-lock.json": json.dumps(listed)})
    theirs = {"package.json": {"name": "cart", "version": version}, "index.js": "theirs"}
    report = verify_npm(empty, {"dependencies": {"cart": version}}, {"cart/index.js": "0"}, theirs)
    assert report["outcome"] == "DELIVERED"
