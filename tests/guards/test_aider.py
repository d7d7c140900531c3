import shlex

from tests.repos import Scratch


def files(ran):
    assert ran.code == 0, ran.err
    words = shlex.split(ran.out)
    return {
        flag: [name for given, name in zip(words[::2], words[1::2], strict=True) if given == flag]
        for flag in words[::2]
    }


def test_the_sets_become_files(shop):
    shop.commit({"shop/.env.prod": "KEY=1", "shop/it's $(a b).py": "", "-x.py": ""})
    shop.write({"run.log": "ignored, but named", "shop/untracked.py": ""})
    shop.seal(write=["shop/cart.py", "shop/planned.py", "-x.py"], read=["shop/", "run.log"], companions=["README.md"])
    assert files(shop.run("brief", "--for", "aider")) == {
        "--file": ["./-x.py", "README.md", "shop/cart.py", "shop/planned.py"],
        "--read": ["run.log", "shop/it's $(a b).py", "shop/pricing.py", "shop/untracked.py", "tests/test_cart.py"],
    }


def test_paths_are_from_the_working_directory(shop):
    assert files(Scratch(shop.root / "shop").run("brief", "--for", "aider")) == {
        "--file": ["cart.py"],
        "--read": ["pricing.py", "../tests/test_cart.py"],
    }


def test_a_named_file_that_may_gain_tests_is_editable(shop):
    shop.seal(new_tests=["tests/test_cart.py"])
    assert files(shop.run("brief", "--for", "aider"))["--file"] == ["shop/cart.py", "tests/test_cart.py"]


def test_links_to_secrets_and_names_with_controls_are_left_out(shop):
    shop.write({".env": "KEY=1", "shop/a\x1b[2J.py": ""})
    shop.sh("ln -s ../.env shop/settings; ln -s .. shop/up")
    ran = shop.run("brief", "--for", "aider")
    assert files(ran)["--read"] == ["shop/pricing.py", "tests/test_cart.py"]
    assert "shop/a\\x1b[2J.py" in ran.err
