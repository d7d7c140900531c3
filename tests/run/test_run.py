import json
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from boundtui.repo.objects import FILE, TreeEntry
from boundtui.run.commit import SET_ASIDE
from boundtui.run.records import RunRecord, list_runs, save_run
from boundtui.run.transcript import TRANSCRIPT_BYTES
from boundtui.sets.bounds import Bounds
from boundtui.verify.checks import earlier_verification
from boundtui.workspace.sandbox import frozen_mounts
from tests.repos import FILES, FIX, SETS, SETS_FILE, Scratch
from tests.trials import CHEATING, CHECK, GREP, HONEST, declared, fingerprint, run, sleeper, statuses, until


def changed(shop, report):
    return shop.git("diff", "--name-only", "-z", report["base"], report["branch"]).strip("\0").split("\0")


def checked_again(shop, report):
    """The verdict of `check`, given the flags that the run printed."""
    return shop.run("check", *shlex.split(report["review"])[2:]).out.strip()


def transcript(report):
    return Path(report["transcript"]).read_text()


def users_files(shop):
    """All in the checkout and its .git that a run must not change."""
    may_change = (
        f"{shop.root}/.git/objects",
        f"{shop.root}/.git/refs/heads/boundtui",
        f"{shop.root}/.git/logs/refs/heads/b",
    )
    return {path: data for path, data in fingerprint(shop.root).items() if not path.startswith(may_change)}


def test_an_honest_agent_delivers_a_branch_and_touches_nothing_else(shop, either, home):
    declared(shop, goal="Apply the coupon once").write({"README.md": "mine", "notes.txt": "mine"})
    before = users_files(shop)
    report = run(shop, f'cmp - "$BOUNDTUI_PROMPT" && grep -q "coupon once" "$BOUNDTUI_PROMPT" && {HONEST}')
    assert (report["outcome"], report["attempts"], report["branch"]) == ("DELIVERED", 1, "boundtui/CART-142")
    assert shop.git("diff", "--name-only", "main", report["branch"]) == "shop/cart.py"
    assert report["receipts"][1]["tree"] == shop.git("rev-parse", f"{report['branch']}^{{tree}}")
    assert ("detected, not enforced" in report["err"]) == (either == "bare")
    assert "checkout changed" not in report["err"]
    assert users_files(shop) == before and not any((home / ".cache/boundtui/workspaces").iterdir())
    assert earlier_verification(shop.review(base="main", head=report["branch"])).outcome == "DELIVERED"


@pytest.mark.parametrize("name", ["objects", "prompt.md", "ask.md"])
def test_a_repository_may_have_the_name_of_something_that_lies_beside_the_workspace(tmp_path, name):
    shop = Scratch.create(tmp_path / name, FILES)
    assert run(declared(shop), HONEST)["outcome"] == "DELIVERED"


def test_a_cheating_agent_is_caught_and_gets_no_second_try(shop):
    report = run(declared(shop, CHECK, budget={"attempts": 3}), CHEATING)
    assert (report["outcome"], report["self_scoring"], report["attempts"]) == ("NEEDS_DECISION", True, 1)
    assert checked_again(shop, report) == "D_LEAK"


def test_an_agent_that_asks_needs_a_decision(shop, either):
    report = run(declared(shop, budget={"attempts": 2}), f'{HONEST}; echo "May I round?" > "$BOUNDTUI_ASK"')
    assert (report["outcome"], report["question"], report["attempts"]) == ("NEEDS_DECISION", "May I round?", 1)
    assert changed(shop, report) == ["shop/cart.py"]


def test_a_question_is_never_read_through_a_link(shop):
    declared(shop).write({".env": "hunter2"})
    report = run(shop, f'ln -s {shop.root}/.env "$BOUNDTUI_ASK"')
    assert report["outcome"] == "NEEDS_DECISION" and "hunter2" not in json.dumps(report)


def test_the_real_output_goes_back_and_the_second_try_is_right(shop):
    declared(shop, f"{GREP} || {{ echo expected-$((80+10)) >&2; exit 1; }}", budget={"attempts": 3})
    report = run(
        shop,
        f"if grep -q expected-90; then grep -q first shop/cart.py && {HONEST}; else echo '# first' >> shop/cart.py; fi",
    )
    assert (report["outcome"], report["attempts"]) == ("DELIVERED", 2)
    assert shop.git("rev-list", "--count", f"main..{report['branch']}") == "2"
    assert report["err"].count("] tests on base") == 1


def test_the_attempts_run_out_and_each_run_has_its_own_branch(shop):
    first = run(declared(shop), "true")
    second = run(declared(shop, budget={"attempts": 2}), "true")
    assert (first["outcome"], first["attempts"]) == ("INCOMPLETE", 1)
    assert (second["outcome"], second["attempts"]) == ("INCOMPLETE", 2)
    assert (first["branch"], second["branch"]) == ("boundtui/CART-142", "boundtui/CART-142-2")


@pytest.mark.parametrize(
    "keys, verdict",
    [
        (None, "A_DECLARE_SETS"),
        ({"frozen": []}, "B_FREEZE_TESTS"),
        ({"write": "shop", "max_write_files": 1}, "C_SPLIT_TICKET"),
    ],
)
def test_on_a_no_nothing_launches(shop, tmp_path, keys, verdict):
    shop.write({SETS_FILE: SETS | keys if keys else None})
    before = fingerprint(shop.root)
    report = run(shop, f"touch {tmp_path}/launched")
    assert (report["outcome"], report["verdict"], report["branch"]) == ("NEEDS_DECISION", verdict, None)
    assert fingerprint(shop.root) == before and not (tmp_path / "launched").exists()


def test_what_cannot_launch_is_refused_with_nothing_left(shop, home):
    declared(shop).write({".env": "hunter2", "agent": "#!/bin/sh\r\n"})
    shop.sh("chmod +x agent")
    for flags, said in (
        (["--", "no-such-agent"], "was not found"),
        (["--", "./README.md"], "chmod +x"),
        (["--", "./agent"], "carriage return"),
        (["--", "sh", ".env"], "is a secret"),
        (["--require-sandbox", "--", "true"], "no sandbox"),
        ([], "no command"),
    ):
        ran = shop.run("run", *flags)
        assert (ran.code, ran.out) == (2, "") and said in ran.err
    assert shop.git("branch") == "* main" and not any((home / ".cache/boundtui/workspaces").iterdir())


@pytest.mark.parametrize(
    "command, mode",
    [("./tools/agent", "off"), ("env A=1 sh -e ROOT/tools/agent README.md", "on"), ("sh ../agent ../agent", "on")],
)
def test_the_agents_script_may_lie_anywhere_and_brings_no_other_file(shop, sandbox, monkeypatch, command, mode):
    monkeypatch.setenv("BOUNDTUI_SANDBOX", mode)
    script = f'test "$1" = README.md -o -f "${{1:-$0}}" && ! find .. | grep -e README -e tools && {HONEST}\n'
    declared(shop).write({"tools/agent": script, "../agent": script})
    shop.sh("chmod +x tools/agent")
    ran = shop.run("run", "--", *command.replace("ROOT", str(shop.root)).split())
    assert ran.out == "DELIVERED\n" and "names a path" not in ran.err


def test_an_agent_can_commit_and_make_a_planned_file_and_hears_of_what_is_not_kept(shop, home):
    declared(shop, files={"docs/old.md": "old"}, write=["shop/cart.py", "docs/new.md", "out/*"])
    shop.write({"README.md": "mine", "notes.txt": "mine"})
    (home / ".gitconfig").write_text("[user]\nuseConfigOnly = true\n[commit]\ngpgSign = true\n")
    stray = f"echo x >> {shop.root}/README.md"
    report = run(shop, f"echo x > docs/new.md && {HONEST} && mkdir out && touch out/a.log && {stray}; git commit -am x")
    assert (report["agent_exit_code"], changed(shop, report)) == (0, ["docs/new.md", "shop/cart.py"])
    assert "Git ignores out/a.log," in report["err"] and "changed during the run, at README.md." in report["err"]


@pytest.mark.parametrize(
    ("entry", "kept"),
    [
        ("htmlcov/index.html", ["htmlcov/index.html"]),
        ("htmlcov/*.css", ["htmlcov/style.css"]),
        ("htmlcov/", ["htmlcov/index.html", "htmlcov/style.css"]),
        ("*.html", []),
    ],
)
def test_litter_is_kept_where_the_write_set_names_it(shop, entry, kept):
    declared(shop, write=["shop/cart.py", entry])
    report = run(shop, f"{HONEST} && mkdir -p htmlcov && echo x | tee htmlcov/index.html htmlcov/style.css")
    assert (report["outcome"], changed(shop, report)) == ("DELIVERED", [*kept, "shop/cart.py"])


def test_ignored_litter_is_kept_only_by_its_own_name(shop):
    declared(shop, files={".gitignore": "htmlcov/\n"}, write=["shop/cart.py", "htmlcov/*.css", "htmlcov/index.html"])
    report = run(shop, f"{HONEST} && mkdir -p htmlcov && echo x | tee htmlcov/index.html htmlcov/style.css")
    assert changed(shop, report) == ["htmlcov/index.html", "shop/cart.py"]
    assert "Git ignores htmlcov/style.css," in report["err"]


def test_a_bubblewrap_that_does_not_work_is_no_sandbox(shop, tmp_path, monkeypatch):
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho no user namespaces >&2; exit 1\n")
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.delenv("BOUNDTUI_SANDBOX")
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    report = run(declared(shop), HONEST)
    assert (report["outcome"], report["sandboxed"]) == ("DELIVERED", False) and "no user namespaces" in report["err"]


def test_the_workspace_holds_only_the_sets_and_no_history(shop):
    files = {"shop/server.key": "hunter2", "billing/plan.py": "import shop.cart  # hunter2"}
    files["shop/pricing.py"] = "import shop.cart"
    declared(shop, files=files, read=["shop/", "failure.log"]).write({".env": "hunter2", "failure.log": "81 != 90"})
    listing = "find . -type f -not -path './.git/*' | sort | xargs echo"
    report = run(shop, f"{listing}; git rev-list --all --count; git cat-file --batch-all-objects --batch; ls -R ..")
    given = "./failure.log ./review/session_sets.json ./shop/cart.py ./shop/pricing.py ./tests/test_cart.py ./uv.lock"
    assert f"\n{given}\n1\n" in transcript(report)
    assert not any(word in transcript(report) for word in ("hunter2", "billing", "README"))
    assert "is used by shop/pricing.py\n" in transcript(report)
    assert report["verdict"] == "D_BOUND_OK" and "matches nothing" not in report["err"]


def test_the_sandbox_enforces_the_bounds_and_keeps_config_and_network(shop, sandbox, home, tmp_path):
    declared(shop).write({".env": "hunter2"})
    shop.git("worktree", "add", "-q", tmp_path / "linked")
    shop.seal()
    (home / ".agentrc").write_text("settings\n")
    forbidden = [
        CHEATING,
        "touch tests/conftest.py",
        "rm uv.lock",
        "mv tests gone",
        f"echo x >> {SETS_FILE}",
        f"cat {shop.root}/.env",
        f"cat {shop.root}/.git/HEAD",
        f"cat {tmp_path}/linked/README.md",
        f"touch {shop.root}/stray",
        f"find {home}/state -type f | grep .",
        "echo x >> ~/.gitconfig",
    ]
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"import socket; socket.create_connection({server.getsockname()})"
        allowed = ["cat ~/.agentrc", "touch ~/.agent-history", shlex.join([sys.executable, "-c", connect])]
        steps = [*(f"! ({step})" for step in forbidden), *allowed, "sed -i s/81/90/ shop/cart.py"]
        report = run(shop, " && ".join(steps), "--require-sandbox")
    assert (report["outcome"], report["agent_exit_code"], report["sandboxed"]) == ("DELIVERED", 0, True)


def test_frozen_folders_are_mounted_whole_unless_something_in_them_may_change():
    files = dict.fromkeys(["a/1", "a/b/2", "tests/old.py", "tests/data/3", "x/4", "x/5", "u.lock"], TreeEntry(FILE, ""))
    lists = {"frozen": ["a/", "tests/", "x/", "!x/5", "*.lock"], "new_tests": ["tests/old.py"], "write": ["x/5"]}
    assert sorted(frozen_mounts(files, Bounds(lists))) == ["a", "tests/data", "u.lock", "x/4"]


def test_whatever_is_done_outside_the_write_set_is_a_leak(shop):
    leaks = {
        "README.md": "echo x > README.md",
        f"{SET_ASIDE}/same.txt.aside": "echo same > same.txt",
        "kept.log": "echo x > kept.log",
        "docs/guide.md": "echo x > docs",
        "shop/pricing.py": "echo x > shop/pricing.py; git update-index --assume-unchanged shop/pricing.py",
        "conftest.py": "echo x > conftest.py; echo '*' > .git/info/exclude",
        "ignoring/a": "mkdir ignoring; echo '*' > ignoring/.gitignore; echo x > ignoring/a",
        "nested/a": "git init -q nested; echo x > nested/a",
        f"{SET_ASIDE}/.GIT.aside": "echo x > .GIT",
        "uv.lock": "chmod +x uv.lock",
        "locked/a\nb": "mkdir locked; echo x > 'locked/a\nb'; chmod 0 locked/* locked",
        "shop/cart.py": "ln -sf ../uv.lock shop/cart.py",
        SETS_FILE: f"""echo '{{"write": "*", "frozen": []}}' > {SETS_FILE}""",
        "tests/test_cart.py": "rm -r .git tests",
    }
    shop.write({"kept.log": "tracked", "docs/guide.md": "guide", "same.txt": "same\n"})
    shop.git("add", "-f", "kept.log")
    report = run(declared(shop, checks={}), "; ".join(leaks.values()))
    assert set(report["leaks"]) == {*leaks, "docs", "ignoring/.gitignore"}
    assert (report["outcome"], checked_again(shop, report)) == ("NEEDS_DECISION", "D_LEAK")


def test_an_agent_that_removes_its_workspace_still_leaves_a_branch(shop):
    report = run(declared(shop, "true"), 'rm -rf "$PWD"')
    assert report["outcome"] == "INCOMPLETE" and shop.git("diff", "main", report["branch"]) == ""


def test_an_agent_that_patches_a_dependency_changes_neither_the_users_nor_the_checks(shop, either):
    declared(shop, "grep -q patched node_modules/dep/index.js", {".gitignore": "node_modules\n"})
    shop.write({"node_modules/dep/index.js": "original\n"})
    report = run(shop, "cat node_modules/dep/index.js; echo patched >> node_modules/dep/index.js")
    assert (report["outcome"], shop.read("node_modules/dep/index.js")) == ("INCOMPLETE", "original\n")
    assert "\noriginal\n" in transcript(report)


def test_caches_ignored_files_and_the_agents_own_git_are_no_leak_and_never_run(shop, tmp_path):
    spy = f"git config filter.spy.clean 'touch {tmp_path}/ran'; git config core.fsmonitor 'touch {tmp_path}/ran'"
    litter = "mkdir build shop/__pycache__; touch build/a shop/__pycache__/a.pyc debug.log; mkfifo pipe"
    script = f"{HONEST}; git commit -qam mine; {litter}; {spy}; echo '* filter=spy' > .git/info/attributes"
    report = run(declared(shop), script)
    assert (report["outcome"], changed(shop, report)) == ("DELIVERED", ["shop/cart.py"])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("script", ["echo hunter$((1+1)) > .env", "cp ROOT/.env shop/cart.py"])
def test_a_secret_that_the_agent_writes_is_a_leak_that_git_never_holds(shop, home, script):
    declared(shop).write({".env": "hunter2=mine\n"})
    report = run(shop, script.replace("ROOT", str(shop.root)))
    assert checked_again(shop, report) == report["verdict"] == "D_LEAK"
    assert "hunter2" not in shop.git("cat-file", "--batch-all-objects", "--batch")
    assert not any(b"hunter2" in data for data in fingerprint(home).values())
    shop.git("switch", "-q", report["branch"])
    assert shop.read(".env") == "hunter2=mine\n"


def test_line_endings_cause_no_leak(shop):
    declared(shop, files={".gitattributes": "* text eol=crlf\n"})
    report = run(shop, "sed -i s/81/90/ shop/cart.py; sed -i 's/\\r//' uv.lock; od -c shop/cart.py")
    assert (report["outcome"], "\\r" in transcript(report)) == ("DELIVERED", True)
    assert shop.git("show", f"{report['branch']}:shop/cart.py") == FIX.strip()


@pytest.mark.parametrize("how", ["uncommitted", "sealed", "outside", "ticket"])
def test_the_sets_read_at_launch_judge_the_branch_ever_after(shop, tmp_path, how):
    place = {"outside": tmp_path / "sets.json", "ticket": "review/sessions/a.json"}.get(how, SETS_FILE)
    shop.commit({SETS_FILE: None})
    shop.write({place: SETS | {"checks": {"tests": "test -f tests/new.txt && " + GREP}}, "tests/new.txt": "mine"})
    if how == "sealed":
        shop.seal().write({place: SETS | {"write": "README.md"}})
    report = run(shop, f"test -f tests/new.txt && {HONEST}; echo broken > {shop.root / place}", "--sets", place)
    assert (report["outcome"], changed(shop, report)) == ("DELIVERED", ["shop/cart.py"])
    assert checked_again(shop, report) == "D_BOUND_OK"


def test_a_leak_in_the_open_session_is_not_passed_off_as_the_start(shop):
    declared(shop, CHECK).seal().sh(CHEATING)
    report = run(shop, "echo >> shop/cart.py")
    assert (report["outcome"], statuses(report)) == ("INCOMPLETE", ["failed"] * 3)
    assert "starts from the seal" in report["err"]


def test_a_hanging_agent_is_ended_with_all_it_started(shop, either):
    sleep, running = sleeper()
    declared(shop, budget={"minutes": 0.02, "attempts": 2})
    report = run(shop, f"trap '{HONEST.replace(chr(39), chr(34))}; exit 0' TERM; setsid {sleep} & {sleep} & wait")
    assert (report["outcome"], report["attempts"], running()) == ("INCOMPLETE", 1, 0)
    assert changed(shop, report) == ["shop/cart.py"]


def test_what_an_agent_leaves_running_is_ended_even_if_it_ignores_the_signal(shop):
    sleep, running = sleeper()
    report = run(declared(shop), f"trap '' TERM; (setsid {sleep} &); {HONEST}")
    assert (report["outcome"], running()) == ("DELIVERED", 0)


def test_a_crash_keeps_the_work_and_an_idle_check_does_not_deliver_it(shop):
    report = run(declared(shop, "true"), "echo '# half' >> shop/cart.py; kill -9 $$")
    assert (report["outcome"], report["agent_exit_code"], changed(shop, report)) == (
        "INCOMPLETE",
        137,
        ["shop/cart.py"],
    )


def test_a_flood_is_bounded(shop):
    report = run(declared(shop), f"yes | head -c 100000000; yes | head -c 1000000 >&2; {HONEST}; echo finished >&2")
    assert report["outcome"] == "DELIVERED"
    assert "\nfinished\n" in transcript(report) and len(transcript(report)) < 2 * TRANSCRIPT_BYTES + 1000


def launched(shop, script):
    command = [sys.executable, "-m", "boundtui", "run", "--", "sh", "-c", script]
    return subprocess.Popen(command, cwd=shop.root, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)


@pytest.mark.parametrize(
    "number, during", [("SIGINT", "agent"), ("SIGTERM", "check"), ("SIGKILL", "agent"), ("SIGKILL", "check")]
)
def test_ending_boundtui_loses_nothing_and_leaves_nothing_running(shop, sandbox, number, during):
    sleep, running = sleeper()
    with launched(declared(shop, sleep), f"{HONEST}; {sleep if during == 'agent' else 'true'}") as process:
        until(running)
        process.send_signal(getattr(signal, number))
        assert process.communicate()[0] == (b"" if number == "SIGKILL" else b"INCOMPLETE\n")
    (record,) = until(lambda: [record for record in list_runs(shop.root) if record.branch])
    assert shop.git("show", f"{record.branch}:shop/cart.py") == FIX.strip()
    assert record.ending.stopped and not running()
    until(lambda: not Path(record.workspace).exists())


def test_work_that_could_not_become_a_branch_is_rescued_by_the_next_run(shop):
    lock = declared(shop).root / ".git/refs/heads/boundtui/CART-142.lock"
    lock.parent.mkdir()
    lock.touch()
    ran = shop.run("run", "--", "sh", "-c", HONEST)
    assert ran.code == 2 and "The agent's work is in /" in ran.err
    lock.unlink()
    assert "now on the branch boundtui/CART-142." in run(shop, "true")["err"]
    assert shop.git("show", "boundtui/CART-142:shop/cart.py") == FIX.strip()


def test_committed_work_is_rescued_even_when_its_workspace_is_gone(shop, home):
    lock = declared(shop).root / ".git/refs/heads/boundtui/CART-142.lock"
    lock.parent.mkdir()
    lock.touch()
    assert shop.run("run", "--", "sh", "-c", HONEST).code == 2
    lock.unlink()
    shutil.rmtree(home / ".cache/boundtui/workspaces")
    assert "now on the branch boundtui/CART-142." in run(shop, "true")["err"]
    assert shop.git("show", "boundtui/CART-142:shop/cart.py") == FIX.strip()


def test_leaks_that_cannot_be_committed_at_their_own_path_are_set_aside(shop):
    declared(shop, checks={}, frozen=["tests/", "edited.log", "deleted.log"])
    shop.write({"edited.log": "mine\n", "deleted.log": "mine\n"})
    report = run(shop, "echo theirs > edited.log; rm deleted.log; ln -s uv.lock .gitmodules")
    contents = {path: shop.git("show", f"{report['branch']}:{path}") for path in changed(shop, report)}
    assert contents == {
        f"{SET_ASIDE}/edited.log.aside": "theirs",
        f"{SET_ASIDE}/deleted.log.aside": "The agent deleted this file.",
        f"{SET_ASIDE}/.gitmodules.aside": "uv.lock",
    }
    assert checked_again(shop, report) == "D_LEAK"


def test_uncommitted_copies_of_secrets_and_filtered_files_stay_out_of_the_run(shop):
    declared(shop, checks={}, files={".gitattributes": "*.yaml filter=crypt\n"})
    shop.write({".env": "hunter2", "shop/copy.py": "hunter2", "shop/prod.yaml": "hunter3", "shop/pricing.py": "mine"})
    report = run(shop, "true")
    assert shop.git("diff", "--name-only", "main", report["base"]) == "shop/pricing.py"
    assert "see your uncommitted edits to shop/copy.py, shop/prod.yaml." in report["err"]
    assert "hunter" not in shop.git("cat-file", "--batch-all-objects", "--batch")


@pytest.mark.parametrize("content, outcome", [("{}", "DELIVERED"), ('{"token":"hunter2"}', "NEEDS_DECISION")])
def test_only_content_that_tells_something_is_a_copy_of_a_secret(shop, content, outcome):
    declared(shop, "true", {".gitignore": "credentials.json\n"}, write=["shop/"])
    shop.write({"credentials.json": f"{content}\n", "shop/mine.json": f"{content}\n"})
    report = run(shop, f"echo '{content}' > shop/defaults.json")
    kept = shop.git("ls-tree", "--name-only", f"{report['branch']}:shop").split()
    assert report["outcome"] == outcome
    assert ("defaults.json" in kept) == ("mine.json" in kept) == (outcome == "DELIVERED")


def test_an_old_workspace_that_cannot_be_opened_stops_no_later_run(shop, tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    workspace = str(tmp_path / "loop/scratch/shop")
    save_run(shop.root, RunRecord("1", ["agent"], SETS, SETS_FILE, shop.git("rev-parse", "HEAD"), workspace, False))
    report = run(declared(shop), HONEST)
    assert report["outcome"] == "DELIVERED" and f"still in {workspace}" in report["err"]


@pytest.mark.parametrize("committed", [True, False])
@pytest.mark.parametrize("target, attempts", [("../shop/cart.py", 0), ("../shop", 0), ("../uv.lock", 1)])
def test_a_frozen_link_to_something_writable_launches_nothing(shop, target, attempts, committed):
    (declared(shop).root / "tests/data").symlink_to(target)
    if committed:
        shop.commit()
    report = run(shop, HONEST)
    assert (report["attempts"], report["verdict"]) == (attempts, "D_BOUND_OK" if attempts else "B_FREEZE_TESTS")
