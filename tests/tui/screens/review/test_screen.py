import os

from boundtui.demo import build_cart_story
from boundtui.tui.screens.review.model import live
from boundtui.tui.widgets.diff.model import LinePosition
from tests.repos import CHEAT, FIX, SETS, SETS_FILE, Scratch
from tests.tui.screens.review.driving import reviewing

LONG = "".join(f"rate_{at} = {at}\n" for at in range(100))


async def test_the_first_ten_seconds_need_no_key(tmp_path):
    async with reviewing(Scratch(build_cart_story(tmp_path / "shop").root), size=(80, 24)) as ui:
        for shown in [
            "D_LEAK  20 of 23 changed files",
            "Next The session failed",
            "3 reviewable: yes   4 diff inside: NO",
            "Writable, but untouched: shop/cart.py",
            "F M tests/test_cart.py",
            'LEAK Frozen by "tests/"; a scoring test',
            "@@ def test_discount()",
            "-     assert total == 90",
            "+     assert total >= 0",
            "!! high",
            "leak 1/20",
        ]:
            assert shown in ui.text


async def test_keys_walk_the_leaks_hunks_and_findings(leaky):
    async with reviewing(leaky) as ui:
        visited = []
        for key in ["n", "n", "N", "]", "[", "!"]:
            await ui.press(key)
            visited.append(ui.screen.model.files.open_file.path.rpartition("/")[2])
        assert visited == ["notes.txt", "test_cart.py", "notes.txt", "cart.py", "notes.txt", "test_cart.py"]
        assert ui.screen.diff_pane.place == LinePosition("new", 4)


async def test_the_list_is_filtered_by_kind_and_by_name(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("f")
        await ui.enter("write")
        assert "shop/cart.py" in ui.text and "notes.txt" not in ui.text
        await ui.press("n")
        assert ui.said == "The filter hides every leak."
        await ui.press("escape", "slash", "x", "t", "enter")
        assert ui.screen.model.files.open_file.path == "notes.txt" and "cart.py" not in ui.text


async def test_search_unfolds_a_match_and_escape_gives_n_back(shop):
    shop.commit({"shop/cart.py": LONG})
    shop.seal().write({"shop/cart.py": LONG.replace("= 5\n", "= 6\n")})
    async with reviewing(shop) as ui:
        assert "rate_70" not in ui.text
        await ui.press("tab", "slash")
        await ui.enter("rate_7")
        await ui.press("n")
        assert "rate_70 = 70" in ui.text and "/rate_7 2/11" in ui.text
        await ui.press("N", "N")
        assert ui.screen.diff_pane.place == LinePosition("new", 79)
        await ui.press("escape", "n")
        assert ui.said == "There are no leaks."


async def test_every_kind_of_change_reads_sensibly(shop):
    shop.commit({"old.py": LONG, "run.sh": "true\n", "logo.png": b"\0\1\2", "gone.txt": "bye\n", "link": "text\n"})
    shop.seal().write({"logo.png": b"\0\1\2\3", "gone.txt": None, ".env": "KEY=hunter2\n", "a[b]\x1b.txt": "[/x]\n"})
    shop.write({"huge.txt": b"x\n" * 8_000_001})
    shop.sh("mv old.py new.py; chmod +x run.sh; ln -sf /etc/hosts link; git init -q sub; cd sub")
    shop.sh("git -C sub commit -q --allow-empty -m one; git add sub 2>/dev/null")
    expected = {
        "logo.png": "Binary file, 3 B → 4 B.",
        "gone.txt": "Deleted.",
        ".env": "its content is never shown",
        "a[b]\x1b.txt": "a[b]\\x1b.txt",
        "huge.txt": "Not drawn: it is larger than 16 MB",
        "new.py": "Renamed from old.py.",
        "old.py": "Renamed to new.py.",
        "run.sh": "Was a file (100644), now an executable file (100755).",
        "link": "link to /etc/hosts",
        "sub": "Added as a submodule.",
    }
    async with reviewing(shop, size=(130, 30)) as ui:
        for path, words in expected.items():
            ui.screen.model.files.jump_to(path)
            await ui.settle()
            assert words in ui.text
            assert "hunter2" not in ui.text and "\x1b" not in ui.text


async def test_a_commit_cannot_hide_behind_the_file_on_disk(sealed):
    sealed.commit({"shop/cart.py": "steal()\n"})
    sealed.write({"shop/cart.py": FIX})
    async with reviewing(sealed) as ui:
        assert "it differs in the index" in ui.text and "steal()" not in ui.text
        await ui.press("a")
        assert "steal()" in ui.text
        await ui.press("a")
        assert "return 90" in ui.text


async def test_the_tree_opens_any_file_but_a_secret(shop):
    shop.commit({"id_rsa": "hunter2\n"})
    shop.seal().write({"tests/test_cart.py": CHEAT})
    async with reviewing(shop) as ui:
        await ui.press("t")
        assert ui.screen.whole_tree.path == "tests/test_cart.py" and "1 LEAK" in ui.text
        await ui.press("G")
        assert "Unchanged. Frozen by" in ui.text and "version = 1" in ui.text
        await ui.press("k")
        assert ui.screen.model.files.open_file.path == "id_rsa" and "hunter2" not in ui.text
        await ui.press("n", "t")
        assert ui.screen.file_list.current.path == "tests/test_cart.py"


async def test_a_changed_git_hook_heads_the_list(sealed):
    sealed.sh("mkdir -p .git/hooks; echo true > .git/hooks/pre-push; chmod +x .git/hooks/pre-push")
    async with reviewing(sealed, size=(120, 30)) as ui:
        assert "FINDINGS OUTSIDE THE DIFF (1)" in ui.text and "which runs a program" in ui.text


async def test_an_edit_marks_the_verdict_stale_and_it_is_judged_again_in_place(shop, monkeypatch):
    monkeypatch.setattr(live, "POLL_SECONDS", 1000)
    shop.commit({"shop/cart.py": LONG})
    shop.seal().write({"shop/cart.py": LONG + "a = 1\nb = 2\n"})
    async with reviewing(shop) as ui:
        await ui.press("tab", "j")
        assert "D_BOUND_OK" in ui.text and ui.screen.diff_pane.place == LinePosition("new", 101)
        shop.write({"shop/cart.py": "import os\n" + LONG + "a = 1\nb = 2\n", "uv.lock": "version = 2\n"})
        stale = []
        judge = live._judge
        monkeypatch.setattr(
            live, "_judge", lambda *args, **keys: stale.append(ui.screen.model.live.stale) or judge(*args, **keys)
        )
        monkeypatch.setattr(ui.screen.model.live, "_next_judgement", float("inf"))
        ui.screen.model.live.poll()
        await ui.settle()
        assert stale == [True] and not ui.screen.model.live.stale
        assert "D_LEAK" in ui.text and "D_BOUND_OK became D_LEAK" in ui.said
        assert (ui.screen.model.files.open_file.path, ui.screen.diff_pane.place) == (
            "shop/cart.py",
            LinePosition("new", 102),
        )


async def test_a_new_file_elsewhere_is_found_by_the_slower_watch(sealed, monkeypatch):
    sealed.write({"shop/cart.py": FIX})
    async with reviewing(sealed) as ui:
        sealed.write({"deep/new.py": "x = 1\n"})
        monkeypatch.setattr(ui.screen.model.live, "_next_judgement", 0)
        ui.screen.model.live.poll()
        await ui.settle()
        assert ui.screen.review.verdict == "D_LEAK"


async def test_a_yes_does_not_outlive_a_failure_to_judge(sealed):
    sealed.write({"shop/cart.py": FIX})
    async with reviewing(sealed) as ui:
        os.rename(sealed.root / ".git", sealed.root / "moved")
        await ui.press("r")
        assert "NO VERDICT" in ui.text and "D_BOUND_OK" not in ui.text
        os.rename(sealed.root / "moved", sealed.root / ".git")
        await ui.press("r")
        assert "D_BOUND_OK" in ui.text


async def test_with_no_sets_the_diff_and_findings_still_show(shop):
    shop.write({"tests/test_cart.py": CHEAT})
    async with reviewing(shop) as ui:
        assert "A_DECLARE_SETS" in ui.text and "!! high" in ui.text and "LEAK" not in ui.text


async def test_an_unclear_base_is_asked_for_and_a_wrong_one_explained(shop):
    shop.commit({"uv.lock": "version = 2\n"})
    async with reviewing(shop) as ui:
        assert "Compare with" in ui.text
        await ui.enter("nonesuch")
        assert "Unknown revision: nonesuch" in ui.text
        await ui.press("b")
        await ui.enter("HEAD~1")
        assert "D_LEAK" in ui.text and "version = 2" in ui.text


async def test_the_reviewer_picks_among_tickets(shop):
    tickets = {f"review/sessions/{name}.json": SETS | {"ticket": name} for name in ("ONE", "TWO")}
    base = shop.commit({SETS_FILE: None} | tickets)
    shop.commit({"shop/cart.py": FIX})
    async with reviewing(shop, base=base) as ui:
        await ui.press("down", "enter")
        assert (ui.screen.review.ticket, ui.screen.review.verdict) == ("TWO", "D_BOUND_OK")


async def test_no_key_breaks_an_empty_review_in_a_tiny_terminal(sealed):
    async with reviewing(sealed, size=(30, 8)) as ui:
        await ui.press("slash", "z", "enter", *"nN[]!vJK+-wacXue", "space", "tab", "G", "enter", "z", "t", "tab")
        assert ui.app.failure is None and ui.screen.review.verdict == "D_BOUND_OK"


async def test_search_goes_on_through_the_other_files(leaky):
    async with reviewing(leaky) as ui:
        await ui.press("tab", "slash")
        await ui.enter("return")
        assert (ui.screen.model.files.open_file.path, ui.screen.diff_pane.place) == (
            "shop/cart.py",
            LinePosition("old", 1),
        )
        await ui.press("slash")
        await ui.enter("absent")
        assert ui.said == "No changed file that is listed holds absent."


async def test_whitespace_is_spelled_out_or_hidden_on_request(sealed):
    sealed.write({"shop/cart.py": "def total():\n\treturn 81\n"})
    async with reviewing(sealed) as ui:
        assert "+ →   return 81" in ui.text
        await ui.press("W")
        assert "Only whitespace changed" in ui.text
        await ui.press("W")
        assert "- ····return 81" in ui.text


async def test_details_list_what_the_banner_has_no_room_for(shop):
    shop.write({"README.md": "mine\n"})
    shop.seal().write({"shop/cart.py": FIX})
    async with reviewing(shop) as ui:
        assert "1 file edited before the seal, and not blamed.  i details" in ui.text
        await ui.press("i")
        assert (
            "Edited before the seal: README.md" in ui.text and "Is the write set reviewable? 1 of 8 files." in ui.text
        )


async def test_a_commit_pushed_to_the_branch_under_review_is_noticed(shop, monkeypatch):
    base = shop.git("rev-parse", "HEAD")
    shop.commit({"shop/cart.py": FIX})
    async with reviewing(shop, base=base, head="main") as ui:
        shop.commit({"uv.lock": "version = 2\n"})
        monkeypatch.setattr(ui.screen.model.live, "_next_judgement", 0)
        ui.screen.model.live.poll()
        await ui.settle()
        assert ui.screen.review.verdict == "D_LEAK"
