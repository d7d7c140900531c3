from boundtui.workspace.sandbox import find_sandbox
from tests.repos import Scratch
from tests.trials import HONEST, declared, run


def test_start_up_files_are_read_only_and_a_new_one_is_reported(shop, sandbox, home):
    kept = {".bashrc": "# mine\n", ".claude/settings.json": "{}", ".codex/hooks/check.sh": "true\n"}
    Scratch(home).write(kept | {".claude.json": "{}"})
    writes = "".join(f"echo x >> ~/{name}; " for name in (*kept, ".claude.json", ".zshenv"))
    report = run(declared(shop), writes + HONEST)
    assert {name: (home / name).read_text() for name in kept} == kept
    assert (home / ".claude.json").read_text() == "{}x\n"
    assert any(note.startswith(f"Read {home}/.zshenv:") for note in report["notes"])


def test_the_files_that_git_loads_are_read_only_and_a_new_one_is_reported(shop, sandbox, home):
    kept = {"dotfiles/local": "# mine\n", "ignores": "*.log\n", "hooks/post-merge": "true\n"}
    Scratch(home).write(kept)
    settings = {
        "include.path": "dotfiles/local",
        "includeIf.gitdir:/elsewhere/.path": "~/work",
        "core.excludesFile": "~/ignores",
        "core.hooksPath": "~/hooks",
        "core.attributesFile": "/dev/null",
    }
    for key, value in settings.items():
        shop.git("config", "--global", key, value)
    writes = "".join(f"echo '# x' >> ~/{name}; " for name in (*kept, "work"))
    report = run(declared(shop), f"{writes} true > /dev/null && {HONEST}")
    assert report["outcome"] == "DELIVERED"
    assert {name: (home / name).read_text() for name in kept} == kept
    assert any(note.startswith(f"Read {home}/work:") for note in report["notes"])


def test_apparmor_is_named(tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.delenv("BOUNDTUI_SANDBOX")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert "AppArmor" in find_sandbox().why_not
