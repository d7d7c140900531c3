from boundtui.session.in_bounds import in_bounds_branch
from tests.repos import CHEAT, FIX
from tests.tui.screens.review.driving import reviewing

MESSAGE = "Apply the [b]coupon once\n\nIt was applied twice.\n\nSigned-off-by: Bot <bot@example.com>"


def two_commits(shop):
    shop.git("checkout", "-qb", "agent")
    shop.write({"shop/cart.py": FIX.replace("90", "85"), "deploy.pem": "hunter2-hunter2\n"})
    shop.git("add", "-A")
    shop.git("commit", "-qm", MESSAGE, "--author", "Bot <bot@example.com>", "--date", "2020-02-03T04:05:06+07:00")
    shop.commit({"shop/cart.py": FIX, "tests/test_cart.py": CHEAT, "deploy.pem": None}, "Fix the tests")


async def test_the_subject_is_in_the_title_and_each_commit_is_read_alone(shop):
    two_commits(shop)
    async with reviewing(shop, (80, 24), base="main") as ui:
        assert ui.text.split("\n")[0].endswith("CART-142 Apply the [b]coupon once  agent  2 commits")
        await ui.press("C")
        assert "Bot <bot@example.com> 2020-02-03 04:05" in ui.words and "It was applied twice." in ui.text
        await ui.press("j")
        assert "A secret" in ui.text and "hunter2" not in ui.text
        await ui.press("n", "j", "j")
        assert "-     return 85" in ui.text and "+     return 90" in ui.text
        await ui.press("escape")
        assert ui.app.screen is ui.screen


def test_the_in_bounds_commit_keeps_the_messages_and_the_author_and_names_what_it_left_out(shop):
    two_commits(shop)
    branch = in_bounds_branch(shop.review(base="main"))
    assert shop.git("log", "-1", "--format=%an %aI%n%B", branch) == (
        f"Bot 2020-02-03T04:05:06+07:00\n{MESSAGE}\n\nFix the tests\n\n"
        "Co-authored-by: Test <test@example.com>\nLeft-out: tests/test_cart.py"
    )
