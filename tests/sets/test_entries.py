import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import EntryList, SetEntry, entry_for, normalise_path
from boundtui.sets.typos import nearest_name


@pytest.mark.parametrize(
    ("entries", "inside", "outside"),
    [
        (["cart.py"], ["cart.py"], ["vendor/cart.py", "Cart.py", "cart.pyc", "cart.py\n"]),
        (["shop"], ["shop", "shop/a/b.py"], ["shopping/a.py", "x/shop/a.py"]),
        (["./shop/", "/lib"], ["shop/a.py", "lib/a"], ["x/lib/a"]),
        (["shop\\cart.py", "a\\*.py"], ["shop/cart.py", "a/b.py"], ["shop\\cart.py"]),
        (["."], ["a", "b/c"], []),
        (["*.lock"], ["uv.lock", "a/b/c.lock", "a\n.lock", "a\nb/c.lock", "\udce9.lock"], ["uv.lock\n", "uv.LOCK"]),
        (["/*.py", "./*.md"], ["a.py", "a.md"], ["x/a.py", "x/a.md"]),
        (["src/*"], ["src/a", "src/a/b/c"], ["x/src/a", "src"]),
        (["a/**/"], ["a/b/c"], ["a/b"]),
        (["test*/"], ["tests/a", "x/tests/a"], ["tests", "x/test_a.py"]),
        (["app/[id]/page.tsx"], ["app/[id]/page.tsx"], ["app/i/page.tsx"]),
        (["app/[user-id]/*.tsx"], ["app/[user-id]/p.tsx"], ["app/u/p.tsx"]),
        (["#*", "* "], ["#a", "b "], ["b"]),
        (["cafe\u0301/*", "\u00e9.py"], ["caf\u00e9/a", "e\u0301.py"], ["cafe/a"]),
        (["shop/", "!shop/gen/", "shop/gen/keep.py"], ["shop/a", "shop/gen/keep.py"], ["shop/gen/b"]),
        (["!shop/a", "shop/", "!*.md"], ["shop/a"], ["shop/a.md"]),
    ],
)
def test_which_paths_a_list_holds(entries, inside, outside):
    held = EntryList(entries)
    assert [path for path in inside + outside if held.holder(normalise_path(path))] == inside
    assert held.among(sorted(map(normalise_path, inside + outside))) == sorted(map(normalise_path, inside))


@pytest.mark.parametrize(
    "text", ["", " ", "!", "../a", "a/../../b", "..\\a", "*/../a", "C:\\a", "*a*a*a*a*b", "*/" * 9]
)
def test_what_is_no_entry(text):
    with pytest.raises(ValueError, match=r"empty|outside|\.\.|wildcards"):
        SetEntry(text)


@pytest.mark.parametrize("path", ["!a", "a*b", "a\\b", "x/[id].ts", "\udce9"])
def test_any_path_can_be_named(path):
    held = EntryList([entry_for(path)])
    assert held.holder(path)
    assert not held.holder(f"other/{path}")


NAMES = st.sampled_from(["a", "b", "ab", "a.py", "b.py"])
GLOBS = st.sampled_from(["a", "b", "*", "**", "a*", "?", "*.py", "?b", "a.py"])


@settings(max_examples=120)
@given(
    st.tuples(
        st.sampled_from(["", "/"]), st.lists(GLOBS, min_size=1, max_size=3).map("/".join), st.sampled_from(["", "/"])
    )
    .map("".join)
    .filter(lambda pattern: "*" in pattern or "?" in pattern),
    st.lists(st.lists(NAMES, min_size=1, max_size=4).map("/".join), min_size=8, max_size=25, unique=True),
)
def test_a_pattern_means_what_it_means_to_git(empty, pattern, paths):
    empty.write({".gitignore": pattern + "\n"})
    asked = subprocess.run(
        ["git", "check-ignore", "--stdin"], cwd=empty.root, input="\n".join(paths), text=True, capture_output=True
    )
    assert [path for path in paths if SetEntry(pattern).matches(path)] == asked.stdout.split()


def test_precedence():
    bounds = Bounds(
        {
            "secrets": ["a", "!keys/test.pem"],
            "frozen": ["a", "b"],
            "write": ["a", "b", "c", "review/", "keys/"],
            "companions": ["c", "d", "*.md"],
            "read": ["a", "b", "c", "d", "e"],
        },
        "ops/sets.json",
    )
    expected = {
        "a": "secret",
        "b": "frozen",
        "c": "write",
        "d": "companion",
        "e": "read",
        "f": "none",
        "d/inner.py": "read",
        "x.md/evil.py": "none",
        "review/session_sets.json": "frozen",
        "review/sessions/any.json": "frozen",
        "ops/sets.json": "frozen",
        "keys/test.pem": "write",
        "keys/prod.pem": "secret",
        "x/.env.production": "secret",
        "home/.aws/credentials": "secret",
        ".env.example": "none",
        ".env.local.sample": "none",
        ".env/bin/python": "none",
        "id_rsa.pub": "none",
    }
    assert {path: bounds.set_of(path) for path in expected} == expected


@pytest.mark.parametrize(
    ("typed", "nearest"),
    [("shop/crat.py", "shop/cart.py"), ("Tests", "tests"), ("cart.py", "shop/cart.py"), ("zebra", None)],
)
def test_nearest_name(typed, nearest):
    assert nearest_name(typed, ["shop/cart.py", "tests/test_cart.py"]) == nearest
