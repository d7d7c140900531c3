from hypothesis import given
from hypothesis import strategies as st
from textual.app import App

from boundtui.sets.bounds import Bounds
from boundtui.tui.widgets.tree.fuzzy import PathIndex
from boundtui.tui.widgets.tree.model import folders_of, rows
from boundtui.tui.widgets.tree.view import FileMark, RepoTree

PATHS = sorted(
    [
        ".env",
        "app/[id]/page.tsx",
        "app/\x1b]0;title\x07\n.py",
        "shop.py",
        "shop/cart.py",
        "shop/pricing.py",
        "shop0/x",
        "src/main/java/Cart.java",
        "tests/test_cart.py",
    ]
)
BOUNDS = Bounds({"write": ["shop/cart.py"], "read": ["shop/"], "frozen": ["tests/"]})


class Host(App):
    def __init__(self, paths=PATHS, set_of=BOUNDS.set_of):
        super().__init__()
        self.view, self.paths, self.set_of = RepoTree(), paths, set_of

    def compose(self):
        yield self.view

    def on_mount(self):
        self.view.show(self.paths)
        self.view.colour(self.set_of)

    async def lines(self, pilot):
        await self.workers.wait_for_complete()
        await pilot.pause()
        return [" ".join(self.view.render_line(y).text[1:].split()) for y in range(len(self.view.items))]


@given(st.sets(st.lists(st.text("a.0-", min_size=1, max_size=2), min_size=1, max_size=4).map("/".join)))
def test_every_file_is_shown_once_with_all_folders_open(paths):
    shown = rows(sorted(paths), set(folders_of(paths)))
    assert sorted(row.path for row in shown if not row.is_folder) == sorted(paths)


async def test_folders_count_their_sets_and_their_leaks():
    app = Host()
    async with app.run_test() as pilot:
        assert (await app.lines(pilot))[1:6] == [
            "+ shop/ W 1 R 1",
            "+ shop0/ . 1",
            "+ src/main/java/ . 1",
            "+ tests/ F 1",
            ".env S",
        ]
        app.view.mark({"tests/test_cart.py": FileMark("modified", leak=True), "shop/cart.py": FileMark("modified")})
        app.view.remark(lambda path: "scores" * path.startswith("tests/t"))
        app.view.reveal("tests/test_cart.py")
        lines = await app.lines(pilot)
        assert lines[1] == "+ shop/ WR 1 changed"
        assert lines[4:6] == ["- tests/ F 1 LEAK 1", "test_cart.py F LEAK modified scores"]


async def test_names_stay_text():
    app = Host()
    async with app.run_test() as pilot:
        await pilot.press("l")
        assert (await app.lines(pilot))[1:3] == ["+ [id]/ . 1", "\\x1b]0;title\\x07\\n.py ."]


async def test_keys_and_mouse():
    app = Host()
    async with app.run_test() as pilot:
        await pilot.press("j", "l", "l", "j")
        assert app.view.path == "shop/pricing.py"
        await pilot.press("h", "h", "j")
        assert app.view.path == "shop0/"
        await pilot.click(RepoTree, offset=(1, 4))
        await pilot.click(RepoTree, offset=(9, 5))
        assert app.view.path == "tests/test_cart.py"
        await pilot.press("slash", *"cartja", "enter")
        assert app.view.path == "src/main/java/Cart.java"
        assert not app.view.reveal("shop/car")
        assert app.view.reveal("src/") and app.view.path == "src/main/java/"


async def test_only_rows_in_sight_are_classified_for_drawing():
    asked = set()
    paths = [f"flat/{number:06}.py" for number in range(100_000)]
    app = Host(paths)
    async with app.run_test() as pilot:
        await app.workers.wait_for_complete()
        app.view.colour(lambda path: asked.add(path) or "none", "." * len(paths))
        await pilot.press("l", "G")
        await pilot.pause()
        assert paths[-1] in asked and len(asked) < 100


def test_the_best_match_comes_first():
    index = PathIndex([*PATHS, "docs/carts/index.md", "shop/scarlet_t.py", "Café.md"])
    assert index.best("cart")[:3] == ["shop/cart.py", "src/main/java/Cart.java", "docs/carts/"]
    assert index.best("tcart")[0] == "tests/test_cart.py"
    assert index.best("pric shop") == ["shop/pricing.py"]
    assert index.best("shop/")[0] == "shop/"
    assert index.best("[id]/p") == ["app/[id]/page.tsx"]
    assert index.best("cafe\u0301") == ["Café.md"]
    assert index.best("^\\zz") == index.best(" ") == []
