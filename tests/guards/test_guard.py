import os
import subprocess
import sys

import pytest

from boundtui.verdict.seal import seal_file
from tests.hooks import BEFORE, as_bytes, patch_call, read_call, tool_call, write_call
from tests.repos import Scratch

ALLOWED = (0, "{}\n", "")


def refused(ran):
    """A refusal for a reason, as opposed to a guard that could not decide."""
    return (ran.code, ran.out) == (2, "") and ran.err.startswith("boundtui refuses")


@pytest.mark.parametrize("agent", BEFORE)
def test_only_the_write_set_is_writable(shop, hook, agent):
    root = shop.seal(companions=["CHANGES.md"], write=["shop/cart.py", "shop/new/*.py"]).root
    for path in ("shop/cart.py", root / "shop/cart.py", "CHANGES.md", "shop/new/tax.py", "tests/../shop/cart.py"):
        assert hook(agent, write_call(agent, root, path)) == ALLOWED, path
    assert hook(agent, write_call(agent, root / "shop", "cart.py")) == ALLOWED
    for path, why in {
        "tests/test_cart.py": 'Frozen by "tests/"',
        "shop/cart.py/../../uv.lock": 'Frozen by "*.lock"',
        "shop/pricing.py": 'Read only by "shop/"',
        "README.md": "Out of scope",
        ".env": "Secret",
        "review/session_sets.json": "Always frozen",
        "../beside.py": "outside the session's worktree",
        "~/.gitconfig": "outside the session's worktree",
    }.items():
        ran = hook(agent, write_call(agent, root, path))
        assert refused(ran) and why in ran.err, path
        assert "You may change only: shop/cart.py, shop/new/*.py, CHANGES.md." in ran.err


def test_every_editing_tool_is_known(sealed, hook):
    for agent, tool, key in [
        ("claude", "Edit", "file_path"),
        ("claude", "MultiEdit", "file_path"),
        ("claude", "NotebookEdit", "notebook_path"),
        ("gemini", "replace", "file_path"),
    ]:
        assert refused(hook(agent, tool_call(agent, sealed.root, tool, **{key: "uv.lock"}))), tool
        assert hook(agent, tool_call(agent, sealed.root, tool, **{key: "shop/cart.py"})) == ALLOWED
    assert hook("claude", tool_call("claude", sealed.root, "Bash", command="ls")) == ALLOWED


@pytest.mark.parametrize("agent", ["claude", "gemini"])
def test_secrets_and_what_is_out_of_scope_are_not_read(shop, hook, home, agent):
    root = shop.seal(secrets=["shop/prod.toml"]).root
    for path in ("shop/cart.py", "shop/pricing.py", "tests/test_cart.py", home / "lib/os.py"):
        assert hook(agent, read_call(agent, root, path)) == ALLOWED, path
    for path in ("shop/.env", "shop/prod.toml", "README.md", ".git/config", home / ".aws/credentials", seal_file(root)):
        ran = hook(agent, read_call(agent, root, path))
        assert refused(ran) and "You may read: shop/, " in ran.err, path


def test_reads_by_search_and_by_pattern(sealed, hook):
    sealed.write({"shop/keys/site.pem": "key"})

    def many(*patterns):
        return hook("gemini", tool_call("gemini", sealed.root, "read_many_files", include=patterns))

    assert many("shop/**/*.{py,md}", "tests") == ALLOWED
    assert many("{a,b}" * 40).code == 2
    for pattern in ("shop/**", "shop", "shop/keys/*.{pem,txt}", "{tests/*,shop/{keys,x}/*}"):
        assert "read shop/keys/site.pem" in many("tests/*", pattern).err
    assert refused(hook("claude", tool_call("claude", sealed.root, "Grep", pattern=".", path="shop/keys/site.pem")))
    assert hook("claude", tool_call("claude", sealed.root, "Grep", pattern=".", path="shop")) == ALLOWED


def test_links_are_judged_by_where_they_lead(shop, hook, tmp_path):
    root = shop.seal(write=["shop/"]).root
    shop.sh(
        "mkdir -p tests/deep shop/a/b; cd shop; ln -s ../tests/test_cart.py alias.py; ln -s ../tests/deep door;"
        "ln -s a/b down; ln -s ../.env settings; ln -s cart.py .env; ln -s ../tests/new.py dangling.py;"
        "ln -s ../shop/cart.py ../tests/cart.py"
    )
    (tmp_path / "link").symlink_to(root)
    for path in ("alias.py", "door/x.py", "door/../test_cart.py", "down/../../uv.lock", "dangling.py"):
        assert refused(hook("claude", write_call("claude", root, f"shop/{path}"))), path
    assert refused(hook("claude", write_call("claude", root, "tests/cart.py")))
    assert "read .env (reached as shop/settings)" in hook("claude", read_call("claude", root, "shop/settings")).err
    assert refused(hook("claude", read_call("claude", root, "shop/.env")))
    assert hook("claude", write_call("claude", tmp_path / "link", "shop/cart.py")) == ALLOWED
    assert refused(hook("claude", write_call("claude", tmp_path / "link", "uv.lock")))
    assert hook("codex", patch_call(root, "*** Delete File: shop/alias.py")) == ALLOWED


def test_every_file_of_a_patch_counts(shop, hook):
    root = shop.seal(write=["shop/"]).root
    fine = ["*** Update File: shop/cart.py", "*** Move to: shop/basket.py", "+*** Delete File: uv.lock"]
    assert hook("codex", patch_call(root, *fine)) == ALLOWED
    for line in ("*** Add File: a.py", "*** Delete File: uv.lock", "*** Move to: a.py", "  *** Add File: a.py \r"):
        assert refused(hook("codex", patch_call(root, *fine, line))), line
    assert refused(hook("codex", patch_call(root, "*** Update File: uv.lock", "*** Move to: shop/uv.py")))


def test_new_tests_may_be_written_but_not_removed(shop, hook):
    root = shop.seal(new_tests=["tests/"]).root
    for path in ("tests/test_cart.py", "tests/test_new.py"):
        assert hook("claude", write_call("claude", root, path)) == ALLOWED
    assert "add whole new tests in: tests/" in hook("claude", write_call("claude", root, "uv.lock")).err
    for lines in (["*** Delete File: tests/x.py"], ["*** Update File: tests/x.py", "*** Move to: tests/y.py"]):
        assert "may only gain tests" in hook("codex", patch_call(root, *lines)).err


def test_no_write_set_opens_git_the_seal_or_the_guard(shop, hook, monkeypatch):
    shop.sh("mkdir conf; ln -s conf .gemini")
    root = shop.seal(write=["*", "!tests/", "!*.lock"], max_write_files=99).root
    monkeypatch.syspath_prepend(root / ".venv/lib/site-packages")
    assert hook("claude", write_call("claude", root, ".claude/commands/fix.md")) == ALLOWED
    for path in (
        *(".git/hooks/pre-commit", ".GIT/config", "vendor/lib/.git/config", seal_file(root)),
        *(".claude/settings.json", "shop/.claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml"),
        *("conf/settings.json", ".venv/lib/site-packages/boundtui/cli/hook.py"),
    ):
        assert refused(hook("claude", write_call("claude", root, path))), path


def test_the_agents_own_notes_are_writable_but_not_its_settings(sealed, hook, home, monkeypatch):
    monkeypatch.setenv("BOUNDTUI_ASK", str(home / "question"))
    for path in (".claude/plans/fix.md", ".claude/projects/shop/memory/MEMORY.md", "question"):
        assert hook("claude", write_call("claude", sealed.root, home / path)) == ALLOWED
    assert refused(hook("claude", write_call("claude", sealed.root, home / ".claude/plans/../settings.json")))


def test_the_files_own_session_decides(sealed, hook, home, tmp_path):
    other = Scratch(tmp_path / "other")
    sealed.git("worktree", "add", "-q", other.root)
    assert refused(hook("claude", write_call("claude", sealed.root, other.root / "shop/cart.py")))
    assert hook("claude", write_call("claude", other.root, "uv.lock")) == ALLOWED
    assert refused(hook("claude", write_call("claude", other.root, sealed.root / "uv.lock")))
    assert refused(hook("claude", write_call("claude", home, seal_file(sealed.root))))
    other.seal(write=["shop/pricing.py"])
    assert hook("claude", write_call("claude", sealed.root, other.root / "shop/pricing.py")) == ALLOWED
    assert refused(hook("claude", write_call("claude", sealed.root, other.root / "shop/cart.py")))


def test_a_nested_repository_is_inside_the_session_and_a_nested_worktree_is_not(sealed, hook):
    inner = Scratch.create(sealed.root / "vendor/lib", {"a.py": ""})
    assert refused(hook("claude", write_call("claude", inner.root, "a.py")))
    sealed.git("worktree", "add", "-q", "build/side")
    assert hook("claude", write_call("claude", sealed.root / "build/side", "uv.lock")) == ALLOWED


def test_an_agent_that_left_the_repository_is_still_bound(sealed, hook, home, monkeypatch):
    assert hook("claude", write_call("claude", home, ".gitconfig")) == ALLOWED
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(sealed.root))
    assert refused(hook("claude", write_call("claude", home, ".gitconfig")))


@pytest.mark.parametrize("agent", BEFORE)
def test_with_no_session_everything_is_allowed(shop, hook, home, agent):
    for cwd in (shop.root, home):
        for path in ("tests/test_cart.py", ".env", ".git/config"):
            assert hook(agent, write_call(agent, cwd, path)) == ALLOWED
        assert hook(agent, write_call(agent, cwd, "x") | {"tool_input": {}}) == ALLOWED
    assert not (home / "state").exists()


@pytest.mark.parametrize("agent", BEFORE)
def test_what_cannot_be_decided_exits_2(sealed, hook, agent, monkeypatch):
    monkeypatch.setenv("BOUNDTUI_DEBUG", "1")
    good = write_call(agent, sealed.root, "shop/cart.py")
    for sent in (
        *(b"", b"{", b"[]", b"\xff\xfe", b"[" * 100_000),
        *(good | {"tool_input": given} for given in (None, {}, {"file_path": 1, "command": 1}, {"command": "hi"})),
        *(good | {"cwd": 5}, good | {"tool_name": None}, {"cwd": str(sealed.root)}),
        write_call(agent, sealed.root, "shop/cart.py\0"),
    ):
        ran = hook(agent, sent)
        assert (ran.code, ran.out) == (2, "") and ran.err.startswith("boundtui"), sent
    seal_file(sealed.root).write_text("{}")
    ran = hook(agent, good)
    assert ran.code == 2 and "tell the user: The seal is damaged" in ran.err


def test_bad_usage_exits_2(shop):
    for args in ([], ["cursor"], ["claude", "--now"]):
        assert shop.run("hook", *args).code == 2


def test_a_name_stays_text(sealed, hook):
    ran = hook("claude", write_call("claude", sealed.root, "a\x1b[2J\nb" + os.fsdecode(b"\xff")))
    assert "write a\\x1b[2J\\nb\\xff." in ran.err


def test_a_call_may_have_a_byte_order_mark_and_bytes_that_are_not_utf8(sealed, hook):
    assert hook("claude", b"\xef\xbb\xbf" + as_bytes(write_call("claude", sealed.root, "shop/cart.py"))) == ALLOWED
    ran = hook("claude", as_bytes(write_call("claude", sealed.root, "NAME.py")).replace(b"NAME", b"caf\xe9"))
    assert refused(ran) and "write caf\\xe9.py." in ran.err


def imported_by_a_refusal(root):
    command = [sys.executable, "-X", "importtime", "-m", "boundtui", "hook", "claude"]
    done = subprocess.run(command, input=as_bytes(write_call("claude", root, "uv.lock")), capture_output=True)
    assert done.returncode == 2 and b"boundtui refuses" in done.stderr
    return {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.decode().splitlines()}


def test_the_guard_imports_nothing_heavy(shop):
    imported = imported_by_a_refusal(shop.seal(write=["shop/c*.py"]).root)
    assert "pathspec" in imported
    assert not imported & {"pydantic", "git", "textual", "subprocess"}


def test_without_patterns_the_guard_imports_no_dataclasses(shop):
    imported = imported_by_a_refusal(shop.seal(frozen=["tests/", "uv.lock"]).root)
    assert not imported & {"dataclasses", "pathspec"}
