"""Each project gives its files, and exactly which file uses which."""

# ruff: noqa: E501 (a file of a project to a line)

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundtui.languages.imports import any_of
from tests.codebases import codebase

PROJECTS = {
    "python, src layout and relative imports": (
        {
            "src/shop/__init__.py": "from .cart import Cart\nfrom .tax import *",
            "src/shop/cart.py": "from . import money\nimport json\nclass Cart: ...",
            "src/shop/money.py": "def cents(): ...",
            "src/shop/tax.py": "def vat(): ...",
            "src/shop/json.py": "",
            "src/shop/api/__init__.py": "",
            "src/shop/api/view.py": "from ..cart import Cart\ndef show():\n    from shop import (\n        money,\n    )",
            "tests/test_cart.py": "from shop import Cart\nimport helpers",
            "tests/test_tax.py": "import shop as s\ns.vat()",
            "tests/helpers.py": "# import shop.cart\ntext = 'from shop import money'",
            "tools/load.py": "import importlib\nimportlib.import_module('shop.money')\nfrom ....far import away",
        },
        {
            "src/shop/__init__.py": ["src/shop/cart.py", "src/shop/tax.py"],
            "src/shop/cart.py": ["src/shop/money.py"],
            "src/shop/api/view.py": ["src/shop/cart.py", "src/shop/money.py"],
            "tests/test_cart.py": ["src/shop/__init__.py", "src/shop/cart.py", "tests/helpers.py"],
            "tests/test_tax.py": ["src/shop/__init__.py", "src/shop/tax.py"],
            "tools/load.py": ["src/shop/money.py"],
        },
    ),
    "python, namespace packages in a monorepo": (
        {
            "a/src/corp/pay.py": "import corp.mail",
            "b/src/corp/mail.py": "from util import x",
            "b/src/util.py": "x = 1",
            "c/src/util.py": "x = 2",
            "shop/cart.py": "import shop.coupon\nimport requests",
            "shop/coupon.py": "",
            "vendor/deep/requests.py": "",
        },
        {
            "a/src/corp/pay.py": ["b/src/corp/mail.py"],
            "b/src/corp/mail.py": ["b/src/util.py"],
            "shop/cart.py": ["shop/coupon.py"],
        },
    ),
    "typescript, tsconfig paths and barrels": (
        {
            "tsconfig.base.json": '{"compilerOptions": {"baseUrl": ".", // why\n"paths": {"@/*": ["web/*"], "#db": ["web/store.ts"],}}}',
            "web/tsconfig.json": '{"extends": "../tsconfig.base"}',
            "web/store.ts": "export default function open() {}",
            "web/ui/index.ts": "export * from './button'\nexport { default as Card } from './card'",
            "web/ui/button.tsx": "import './button.css'\nexport const Button = () => <b/>",
            "web/ui/button.css": "",
            "web/ui/card.tsx": "import { Button } from '.'\nexport default function Plain() {}",
            "web/[id]/page.tsx": "import { Card } from '@/ui'\nimport db from '#db'\nimport React from 'react'",
            "web/late.ts": "const s = await import('./store.js')\n// import './ui'",
            "web/all.ts": "import * as ui from 'web/ui'\nui.Button()",
        },
        {
            "web/ui/index.ts": ["web/ui/button.tsx", "web/ui/card.tsx"],
            "web/ui/button.tsx": ["web/ui/button.css"],
            "web/ui/card.tsx": ["web/ui/button.tsx", "web/ui/index.ts"],
            "web/[id]/page.tsx": ["web/store.ts", "web/ui/card.tsx", "web/ui/index.ts"],
            "web/late.ts": ["web/store.ts"],
            "web/all.ts": ["web/ui/button.tsx", "web/ui/index.ts"],
        },
    ),
    "javascript, require and workspace packages": (
        {
            "packages/core/package.json": '{"name": "@corp/core", "main": "dist/main.js"}',
            "packages/core/src/main.js": "exports.sum = () => 1",
            "packages/core/src/extra.js": "",
            "packages/app/package.json": "{broken",
            "packages/app/run.cjs": "const { sum } = require('@corp/core')\nrequire('@corp/core/extra')\nrequire(name)",
            "packages/app/run.test.js": "jest.mock('./run.cjs')",
        },
        {
            "packages/app/run.cjs": ["packages/core/src/extra.js", "packages/core/src/main.js"],
            "packages/app/run.test.js": ["packages/app/run.cjs"],
        },
    ),
    "go": (
        {
            "svc/go.mod": "module example.com/shop/v2\n",
            "svc/cart/cart.go": "package cart\ntype Cart struct{ rate int }\nfunc New() Cart { return Cart{rate: round(1)} }",
            "svc/cart/round.go": "package cart\nfunc round(n int) int { rate := n; return rate }",
            "svc/cart/rate.go": "package cart\nvar (\n rate = 2\n)",
            "svc/cart/cart_test.go": "package cart\nfunc TestNew() { New() }",
            "svc/cart/outer_test.go": 'package cart_test\nimport c "example.com/shop/v2/cart"\nvar x c.Cart\nvar y = round',
            "svc/driver/driver.go": "package driver\nfunc init() {}",
            "svc/main.go": 'package main\nimport (\n"fmt"\n"example.com/shop/v2/cart"\n_ "example.com/shop/v2/driver"\n)\n'
            "func main() { fmt.Println(cart.New()) }",
        },
        {
            "svc/cart/cart.go": ["svc/cart/round.go"],
            "svc/cart/cart_test.go": ["svc/cart/cart.go"],
            "svc/cart/outer_test.go": ["svc/cart/cart.go"],
            "svc/main.go": ["svc/cart/cart.go", "svc/driver/driver.go"],
        },
    ),
    "rust": (
        {
            "core/Cargo.toml": '[package]\nname = "shop-core"',
            "core/src/lib.rs": "pub mod cart;\nmod money;\npub use money::Cents;",
            "core/src/money.rs": "pub struct Cents;\n#[cfg(test)]\nmod tests { use super::*; }",
            "core/src/cart.rs": "mod line;\nuse crate::{Cents, cart::line::{self, Line as L}};\npub fn total() {}",
            "core/src/cart/line.rs": 'pub struct Line;\nfn f() { println!("crate::money::x {}", super::total()); }',
            "core/tests/it.rs": "mod common;\nuse shop_core::cart;\nfn t() { cart::total(); }",
            "core/tests/common/mod.rs": "use std::fmt;",
            "app/Cargo.toml": '[package]\nname = "app"',
            "app/src/main.rs": '#[path = "gen/x.rs"]\nmod made;\nfn main() { let c: shop_core::Cents; }',
            "app/src/gen/x.rs": "",
        },
        {
            "core/src/lib.rs": ["core/src/cart.rs", "core/src/money.rs"],
            "core/src/cart.rs": ["core/src/cart/line.rs", "core/src/lib.rs", "core/src/money.rs"],
            "core/src/cart/line.rs": ["core/src/cart.rs"],
            "core/tests/it.rs": ["core/src/cart.rs", "core/tests/common/mod.rs"],
            "app/src/main.rs": ["app/src/gen/x.rs", "core/src/lib.rs", "core/src/money.rs"],
        },
    ),
    "java": (
        {
            "src/main/java/shop/Cart.java": "package shop;\nimport static shop.util.Money.round;\nclass Cart { Line l; }",
            "src/main/java/shop/Line.java": "package shop;\n/** Of a Cart. */\nclass Line { shop.util.Tax t; }",
            "src/main/java/shop/util/Money.java": "package shop.util;\nimport java.util.List;\nclass Money { List l; }",
            "src/main/java/shop/util/List.java": "package shop.util;\nclass List {}",
            "src/main/java/shop/util/Tax.java": "package shop.util;\nclass Tax { static class Rate {} }",
            "src/test/java/shop/CartTest.java": "package shop;\nimport shop.util.*;\nclass CartTest { Cart c; Money m; }",
            "flat/Api.java": "package api;\nimport shop.util.Tax.Rate;\nclass Api { Key k; }",
            "flat/Key.java": "package api;\nclass Key {}",
        },
        {
            "src/main/java/shop/Cart.java": ["src/main/java/shop/Line.java", "src/main/java/shop/util/Money.java"],
            "src/main/java/shop/Line.java": ["src/main/java/shop/util/Tax.java"],
            "src/test/java/shop/CartTest.java": ["src/main/java/shop/Cart.java", "src/main/java/shop/util/Money.java"],
            "flat/Api.java": ["flat/Key.java", "src/main/java/shop/util/Tax.java"],
        },
    ),
}


@pytest.mark.parametrize("name", PROJECTS)
def test_what_each_file_uses(name):
    files, expected = PROJECTS[name]
    for _ in ("parsed", "cached"):
        found = {}
        for use in codebase(files).uses(files):
            found.setdefault(use.user, []).append(use.used)
        assert found == expected


@pytest.mark.parametrize("name", PROJECTS)
def test_the_search_for_consumers_misses_no_user(name, monkeypatch, tmp_path):
    files, expected = PROJECTS[name]
    for number, path in enumerate(files):
        monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / str(number)))  # a warm cache would skip the filters
        users = sorted(user for user, used in expected.items() if path in used)
        assert [use.user for use in codebase(files).consumers([path])] == users, path


@pytest.mark.parametrize("suffix", ["py", "js", "ts", "tsx", "go", "rs", "java"])
@pytest.mark.parametrize("text", ["", "import", "use ::; mod; from . import (", "\ufeff(" * 3000, "export import {"])
def test_broken_source_uses_nothing(suffix, text):
    assert codebase({f"a.{suffix}": text}).uses([f"a.{suffix}"]) == []


def test_barrels_and_configs_that_loop_end():
    files = {
        "tsconfig.json": '{"extends": "./tsconfig.json"}',
        "a.ts": "export * from './b'",
        "b.ts": "export * from './a'",
        "c.ts": "import { x } from './a'\nimport 'elsewhere'",
    }
    assert [use.used for use in codebase(files).uses(["c.ts"])] == ["a.ts"]


def test_only_likely_users_are_parsed():
    files = {f"m{n}.py": f"def f():\n    return 'a cart of {n}'" for n in range(50)}
    base = codebase(files | {"cart.py": "x = 1", "till.py": "import cart"})
    assert [use.user for use in base.consumers(["cart.py"])] == ["till.py"]
    assert base.files.parsed == 2


def test_outlines_are_cached_by_content_not_by_name():
    codebase({"a.py": "import b", "b.py": ""}).uses(["a.py"])
    again = codebase({"moved.py": "import b", "edited.py": "import b, c", "b.py": ""})
    assert len(again.uses(["moved.py", "edited.py"])) == 2
    assert again.files.parsed == 1


def test_a_damaged_cache_is_reported_and_left_alone():
    base = codebase({"a.py": "import b", "b.py": ""})
    base.files.cache.path.parent.mkdir(parents=True)
    base.files.cache.path.write_bytes(b"not a database" * 100)
    assert [use.used for use in base.uses(["a.py"])] == ["b.py"]
    assert str(base.files.cache.path) in base.files.cache.trouble
    assert base.files.cache.path.read_bytes() == b"not a database" * 100


@given(st.sets(st.text("ab.(", min_size=1, max_size=5), max_size=40), st.text("ab.(", max_size=5))
def test_a_long_list_of_words_matches_those_words_only(words, other):
    pattern = re.compile(any_of(words))
    assert all(pattern.fullmatch(word) for word in words)
    assert bool(pattern.fullmatch(other)) == (other in words)


def test_a_minified_file_is_not_parsed():
    base = codebase({"bundle.js": "require('./a');" * 5000, "a.js": ""})
    assert (base.uses(["bundle.js"]), base.files.parsed) == ([], 0)
