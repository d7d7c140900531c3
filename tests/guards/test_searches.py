import pytest

from tests.hooks import tool_call, write_call


@pytest.fixture
def root(shop):
    shop.commit({"draft/deep/old.py": "OLD = 1\n", "shop/keys/site.pem": "key", "shop/conf/prod.toml": ""})
    return shop.seal(secrets=["shop/conf/prod.toml"]).root


@pytest.mark.parametrize(
    ("agent", "tool", "folder_key", "filter_key"),
    [
        ("claude", "Grep", "path", "glob"),
        ("gemini", "grep_search", "dir_path", "include_pattern"),
        ("gemini", "search_file_content", "dir_path", "include"),
    ],
)
def test_a_search_must_cover_something_readable_and_name_no_secret(root, hook, agent, tool, folder_key, filter_key):
    for folder, glob, code in [
        (None, None, 0),
        ("shop", None, 0),
        ("tests", "*.py", 0),
        (None, "**/*.{py,md}", 0),
        (None, "!*.pem", 0),
        (None, "*.nothing", 0),
        ("draft", None, 2),
        ("shop/../draft/deep", "*.py", 2),
        ("shop/keys", None, 2),
        ("shop/keys/site.pem", None, 2),
        (".git", None, 2),
        (None, "draft/**", 2),
        (None, "prod.toml", 2),
        (None, "**/*.{py,pem}", 2),
        ("shop", ".env", 2),
    ]:
        call = tool_call(agent, root, tool, pattern=".", **{folder_key: folder, filter_key: glob})
        assert hook(agent, call).code == code, (folder, glob)


def test_with_no_session_any_search_goes_ahead(shop, hook):
    assert hook("claude", tool_call("claude", shop.root, "Grep", pattern=".", glob=".env")).code == 0


def test_geminis_replace_is_judged_by_the_file_that_it_will_find(root, hook):
    def replace(path, old="x"):
        return hook("gemini", tool_call("gemini", root, "replace", file_path=path, old_string=old, new_string="y"))

    assert replace("cart.py").code == 0
    assert "write tests/test_cart.py" in replace("test_cart.py").err
    assert replace("cart.py", old="").code == replace("nowhere.py").code == 2


def test_an_agent_may_write_in_its_scratch_space(root, hook, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_TMPDIR", str(tmp_path))
    scratch = tmp_path / "claude-1000/-repo/one/scratchpad"
    scratch.mkdir(parents=True)
    (scratch / "door").symlink_to(root / "tests")
    assert hook("claude", write_call("claude", root, scratch / "try.py")).code == 0
    for path in (scratch / "../other.py", scratch / "door/test_cart.py"):
        assert hook("claude", write_call("claude", root, path)).code == 2
