from tests.repos import CHEAT, FIX, TEST


def test_with_no_session_the_hook_says_nothing(shop):
    shop.git("switch", "-qc", "work")
    shop.write({"tests/test_cart.py": CHEAT})
    shop.git("add", "-A")
    assert shop.run("hook", "git") == (0, "", "")


def test_only_a_leak_that_the_commit_carries_stops_it(sealed):
    sealed.write({"shop/cart.py": FIX, "tests/test_cart.py": CHEAT})
    sealed.git("add", "shop")
    ran = sealed.run("hook", "git")
    assert ran.code == 0 and "the session has leaks: tests/test_cart.py" in ran.err
    sealed.git("add", "tests")
    sealed.write({"tests/test_cart.py": TEST})
    ran = sealed.run("hook", "git")
    assert ran.code == 1 and 'tests/test_cart.py  Frozen by "tests/"' in ran.err


def test_a_committed_leak_can_be_committed_away(sealed):
    sealed.commit({"tests/test_cart.py": CHEAT})
    sealed.write({"shop/cart.py": FIX})
    sealed.git("add", "-A")
    assert sealed.run("hook", "git").code == 0
    sealed.write({"tests/test_cart.py": TEST})
    sealed.git("add", "-A")
    assert sealed.run("hook", "git") == (0, "", "")


def test_what_was_edited_before_the_seal_can_be_committed(shop):
    shop.write({"README.md": "mine\n"})
    shop.seal(ticket="NEW").git("add", "-A")
    assert shop.run("hook", "git") == (0, "", "")


def test_a_change_over_the_cap_is_stopped(shop):
    shop.seal(write=["shop/new/"], max_write_files=1).write({"shop/new/a.py": "a", "shop/new/b.py": "b"})
    shop.git("add", "-A")
    ran = shop.run("hook", "git")
    assert ran.code == 1 and "C_SPLIT_TICKET" in ran.err
