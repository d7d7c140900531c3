import json

import pytest

from boundtui.findings.model import Finding
from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.objects import FILE, TreeEntry
from boundtui.tui.screens.review.model.kinds import by_kind
from boundtui.tui.widgets.diff.model import compare, compare_notebooks
from boundtui.tui.widgets.diff.moves import find_moves
from boundtui.tui.widgets.short_paths import ShortPaths
from boundtui.verdict.review import Change
from tests.repos import CHEAT, FILES
from tests.tui.screens.review.driving import reviewing

BLOCK = "def shipping(weight):\n    rate = lookup_rate(weight)\n\n    return round(rate * weight)\n"
OTHER = "".join(f"value_{number} = {number}\n" for number in range(9))


def indented(text):
    return "".join(f"    {line}" if line.strip() else line for line in text.splitlines(keepends=True))


def notebook(source, plot="AAAA", kernel="python3"):
    outputs = [{"output_type": "display_data", "data": {"image/png": plot}}]
    cell = {"cell_type": "code", "execution_count": len(plot), "source": [source], "outputs": outputs}
    return json.dumps({"cells": [cell], "metadata": {"kernel": kernel}}, indent=1).encode()


@pytest.mark.parametrize(
    ("files", "moves"),
    [
        ({"a": (BLOCK + OTHER, OTHER + BLOCK)}, [("a", 0, "a", 9, 4, False)]),
        ({"a": (OTHER + BLOCK, OTHER), "b": ("", "class B:\n" + indented(BLOCK))}, [("a", 9, "b", 1, 4, True)]),
        ({"a": (BLOCK, ""), "b": ("", BLOCK + BLOCK)}, [("a", 0, "b", 0, 4, False)]),  # the second copy is new
        ({"a": (BLOCK, ""), "b": ("", BLOCK.replace("round", "ceil"))}, []),
        ({"a": (BLOCK, ""), "b": ("", BLOCK.replace("    return", "return"))}, []),  # it means something else
        ({"a": (BLOCK, "if new:\n" + indented(BLOCK))}, []),  # it has not gone anywhere
        ({"a": ("}\n}\nend\n", ""), "b": ("", "}\n}\nend\n")}, []),
    ],
)
def test_only_the_same_code_counts_as_moved(files, moves):
    found = find_moves({path: compare(old.encode(), new.encode()) for path, (old, new) in files.items()})
    assert [
        (move.old_path, move.old_lines[0], move.new_path, move.new_lines[0], len(move.new_lines), move.is_reindented)
        for move in found
    ] == moves


def test_a_notebook_shows_its_cells_and_names_what_they_do_not_show():
    diff = compare_notebooks(notebook("cutoff = 0.9"), notebook("cutoff = 0.1", "BBBBB", "other"))
    assert (diff.new, diff.counts) == (["# %% code", "cutoff = 0.1", "# → image/png"], (1, 1))
    assert diff.remarks == ("Also changed: the output of 1 cell and metadata.",)
    for broken in (b'{"cells": [1]}\n', b"[\n"):
        assert compare_notebooks(notebook("a"), broken).new == [broken.decode().strip()]


@pytest.mark.parametrize(
    ("first_line", "encoding", "is_read"),
    [
        ("# coding: gb18030", "gb18030", True),
        ('<?xml version="1.0" encoding="Shift_JIS"?>', "sjis", True),
        ("# nothing declared", "gb18030", False),
        ("# coding: ascii", "gb18030", False),
        ("# coding: zlib", "gb18030", False),
    ],
)
def test_a_declared_encoding_shows_its_letters(first_line, encoding, is_read):
    diff = compare(f"{first_line}\n".encode(), f"{first_line}\n割引\n".encode(encoding))
    assert (diff.new[1] == "割引") == is_read and not any("changed" in remark for remark in diff.remarks)


@pytest.mark.parametrize(
    ("paths", "short"),
    [
        (["pkg/client/src/lib/index.ts", "pkg/server/src/lib/index.ts"], ["client/…/index.ts", "server/…/index.ts"]),
        (["shop/deep/down/below/cart.py"], ["…/below/cart.py"]),
        (["a/test_stateful_proxy_client.py"], ["test_sta…client.py"]),
        (["test_cart_adding_of_items_fast.py", "test_cart_taking_of_items_fast.py"], None),
        (["a/long_folder/x/f.py", "a/long_folder/y/f.py", "b/long_folder/x/f.py", "b/long_folder/y/f.py"], None),
    ],
)
def test_a_shortened_path_keeps_what_tells_it_apart(paths, short):
    shortened = [ShortPaths(paths).shorten(path, 18) for path in paths]
    assert len(set(shortened)) == len(paths) and max(map(len, shortened)) <= 18
    assert short in (None, shortened)


def test_with_no_sets_nothing_risky_is_folded_and_findings_come_first():
    def change(path, deleted=False):
        after = None if deleted else TreeEntry(FILE, "new")
        return Change(Difference(path, TreeEntry(FILE, "old"), (PathVersion("commit", after),)), "none", False, "", "")

    changes = [change(path) for path in ("README.md", "dist/app.js", "dist/evil.js", "tox.ini", "uv.lock")]
    changes += [change("old.py", deleted=True), change("tests/test_old.py", deleted=True)]
    kinds = by_kind(changes, {"dist/evil.js": [Finding("dist/evil.js", 1, "rule", "medium", "")]})
    assert [(kind, *(change.path for change in members)) for kind, members in kinds.items()] == [
        ("SOURCE", "dist/evil.js"),
        ("TESTS", "tests/test_old.py"),
        ("RUNNER", "tox.ini"),
        ("DOCS", "README.md"),
        ("LOCK FILES", "uv.lock"),
        ("GENERATED", "dist/app.js"),
        ("DELETED", "old.py"),
    ]


async def test_day_one(empty):
    empty.commit(FILES | {"shop/old.py": BLOCK, "study.ipynb": notebook("cutoff = 0.9")})
    empty.git("checkout", "-qb", "agent")
    work = {"tests/test_cart.py": CHEAT, "shop/old.py": None, "shop/pricing.py": "RATE = 0.1\n" + BLOCK}
    empty.commit(work | {"study.ipynb": notebook("cutoff = 0.1")})
    empty.git("checkout", "-q", "main")
    async with reviewing(empty, (80, 24), base="main", head="agent") as ui:
        lines = ui.text.split("\n")
        assert "A_DECLARE_SETS" in lines[1] and "Worst first" in lines[2] and "edit" not in lines[-1]
        assert "!! high" in ui.text and ui.words.count("== 90") == 1 and "old.py" not in ui.text
        await ui.press("space")
        assert "moved 4 lines from shop/old.py:1" in ui.text and "> def shipping" in ui.text
        await ui.press("space", "c", "?", "enter")
        assert "+ cutoff = 0.1" in ui.text and "✎ note ?" in ui.text
        await ui.press("R")
        assert '"cutoff = 0.1"' in ui.text
        await ui.press("space", "space")
        assert "4/4 reviewed" in ui.text and "shop/old.py" in ui.text
        await ui.press("enter")
        assert "< def shipping" in ui.text

        await ui.press(">")
        assert ui.screen.file_list.outer_size.width == 39
        await ui.pilot.mouse_down(offset=(39, 10))
        await ui.pilot.hover(offset=(24, 10))
        await ui.pilot.mouse_up(offset=(24, 10))
        await ui.settle()
        assert ui.screen.file_list.outer_size.width == 25
