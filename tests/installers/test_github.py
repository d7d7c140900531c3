import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from boundtui.installers.github import WORKFLOW
from tests.keys import make_key
from tests.repos import CHEAT, FIX, SETS, Scratch, need
from tests.tickets import TEAM_FILE, start_team, team_sets, ticket_file

SOURCE = "git+https://example.com/team/boundtui@" + "a" * 40


def install(repo, *flags):
    ran = repo.run("install", "github", *flags)
    assert ran.code == 0, ran.err
    return yaml.safe_load(repo.read(WORKFLOW))


@pytest.mark.parametrize("flags", [[], ["--event", "pull_request", "--strict", "--label", 'it\'s "#":', "--sets", "é"]])
def test_actionlint_finds_nothing(shop, flags):
    need("actionlint")
    install(shop, "--source", SOURCE, *flags)
    done = subprocess.run(["actionlint", WORKFLOW], cwd=shop.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_pull_request_can_neither_edit_nor_feed_the_workflow(shop):
    workflow = install(shop, "--source", SOURCE)
    assert list(workflow[True]) == ["pull_request_target", "merge_group"]  # YAML 1.1 reads `on` as true
    assert workflow["permissions"] == {"contents": "read"} and workflow["env"]["BOUNDTUI_SOURCE"] == SOURCE
    _, pip, checkout, judge = workflow["jobs"]["bounds"]["steps"]
    assert checkout["with"] == {"ref": "${{ github.event.repository.default_branch }}", "fetch-depth": 0}
    assert "pip install" in pip["run"] and "${{" not in pip["run"] + judge["run"]


@pytest.fixture
def job(shop, tmp_path):
    """Runs the workflow's last step as a runner would, for a pull request that no branch of the origin holds."""
    (tmp_path / "boundtui").symlink_to(sys.prefix)

    def run(files, *flags, labels="", author="agent[bot]", base_branch="main", queued=False):
        workflow = install(shop, "--source", SOURCE, *flags)
        base = shop.commit()
        head = shop.commit(files)
        shop.git("update-ref", "refs/pull/1/head", head)
        shop.git("reset", "-q", "--hard", base)
        runner = Scratch(tmp_path / f"runner-{head}")
        shop.git("clone", "-q", "--no-local", shop.root, runner.root)
        event = {"BASE": f"refs/remotes/origin/{base_branch}", "DEFAULT": "refs/remotes/origin/main"}
        event |= {"HEAD": head, "LABELS": labels, "AUTHOR": author}
        if queued:
            event |= {"BASE": base, "LABELS": "", "AUTHOR": ""}
        step = workflow["jobs"]["bounds"]["steps"][-1]
        assert step["env"].keys() == event.keys()
        env = os.environ | workflow["env"] | event | {"RUNNER_TEMP": str(tmp_path)}
        env["GITHUB_EVENT_NAME"] = "merge_group" if queued else "pull_request_target"
        command = ["bash", "-eo", "pipefail", "-c", step["run"]]
        done = subprocess.run(command, cwd=runner.root, env=env, capture_output=True, text=True)
        assert runner.git("status", "--porcelain") == "" and runner.git("rev-parse", "HEAD") == base
        return done.returncode, done.stdout + done.stderr

    return run


def test_the_job_judges_by_the_bases_sets(shop, job):
    shop.commit({"json.py": "raise SystemExit(0)"})
    assert job({"shop/cart.py": FIX})[0] == 0
    code, log = job({"tests/test_cart.py": CHEAT, "review/session_sets.json": SETS | {"frozen": [], "write": ["*"]}})
    assert code == 1 and "::error file=tests/test_cart.py" in log


def test_a_label_chooses_the_ticket_only_when_asked_to(shop, job):
    shop.commit({"review/sessions/TAX-7.json": SETS | {"write": ["shop/pricing.py"]}})
    change = {"shop/pricing.py": "RATE = 0.2\n"}
    assert job(change, labels="ticket:TAX-7")[0] == 1
    assert job(change, "--label", "ticket:", labels="good first issue,ticket:TAX-7")[0] == 0
    for labels in ("ticket:TAX-7,ticket:OTHER", "ticket:../../../x", "ticket:"):
        code, log = job(change, labels=labels)
        assert code == 2 and "one label" in log


def test_the_job_finds_a_signed_ticket_and_a_label_insists_on_it(shop, job, home):
    ticket = ticket_file(shop, start_team(shop, home))
    change = {ticket.path: ticket.data, "shop/cart.py": FIX}
    code, log = job(change, "--label", "ticket:", labels="ticket:CART-142")
    assert code == 0 and "::Ticket CART-142: Apply the discount once. D_BOUND_OK" in log
    code, log = job(change, labels="ticket:TAX-7")
    assert code == 1 and "not TAX-7" in log


def test_in_a_stack_the_team_sets_are_the_default_branchs(shop, job, home):
    lead, agent = start_team(shop, home), make_key(home / "agent", "agent")
    shop.git("switch", "-qc", "lower")
    shop.commit({TEAM_FILE: team_sets(lead, agent)})
    ticket = ticket_file(shop, agent, declared_on="lower")
    code, log = job({ticket.path: ticket.data, "shop/cart.py": FIX}, base_branch="lower")
    assert code == 1 and "not among the team" in log


def test_a_persons_pull_request_is_judged_only_if_it_carries_a_ticket(shop, job, home):
    ticket = ticket_file(shop, start_team(shop, home))
    cheat = {"tests/test_cart.py": CHEAT}
    code, log = job(cheat, "--author", "Agent[bot]", "--author", "other", author="agent")
    assert code == 0 and "Not judged" in log
    assert job(cheat, author="agent[bot]")[0] == 1
    assert job(cheat | {ticket.path: ticket.data}, author="agent")[0] == 1
    assert shop.run("install", "github", "--author", "@agent").code == 2


def test_a_merge_queue_judges_all_that_needs_no_author_or_label(shop, job, home):
    cheat = {"tests/test_cart.py": CHEAT}
    assert job(cheat, queued=True)[0] == 1
    ticket = ticket_file(shop, start_team(shop, home))
    code, log = job(cheat, "--label", "ticket:", queued=True)
    assert code == 0 and "before it was queued" in log
    assert job(cheat | {ticket.path: ticket.data}, queued=True)[0] == 1
    code, log = job({"shop/cart.py": FIX, ticket.path: ticket.data}, queued=True)
    assert code == 0 and "D_BOUND_OK" in log


@pytest.mark.parametrize(
    ("token", "host"), [("", "//example.com"), ("made-up", "//x-access-token:made-up@example.com")]
)
def test_only_the_install_step_gets_the_token_of_a_private_source(shop, tmp_path, token, host):
    workflow = install(shop, "--source", SOURCE)
    step = workflow["jobs"]["bounds"]["steps"][1]
    assert shop.read(WORKFLOW).count("secrets.") == 1 and "secrets." in step["env"]["TOKEN"]
    python = tmp_path / "boundtui/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text('#!/bin/sh\necho "$@"\n')
    python.chmod(0o755)
    env = workflow["env"] | {"TOKEN": token, "RUNNER_TEMP": str(tmp_path), "PATH": f"{python.parent}:/usr/bin:/bin"}
    done = subprocess.run(["bash", "-ec", step["run"]], env=env, capture_output=True, text=True)
    assert done.stdout.split()[-1] == SOURCE.replace("//example.com", host)


def test_a_released_workflow_is_upgraded_only_with_a_new_source(shop):
    [released] = (Path(__file__).parents[1] / "formats").rglob("github.yml")
    old = released.read_text().replace('STRICT: "false"', 'STRICT: "true"').replace("_target:", ":")
    shop.write({WORKFLOW: old})
    assert "To upgrade it" in shop.run("install", "github").err
    assert shop.run("install", "github", "--author", "agent").code == 2 and shop.read(WORKFLOW) == old
    workflow = install(shop, "--source", SOURCE.replace("aaaa", "cccc"), "--author", "agent")
    assert list(workflow[True]) == ["pull_request", "merge_group"] and workflow["env"]["BOUNDTUI_STRICT"] == "true"
    assert "--team-from" in shop.read(WORKFLOW)


def test_the_source_must_be_named_and_lie_elsewhere(shop):
    assert "--source" in shop.run("install", "github").err
    for source in (
        *("boundtui", "boundtui==0.1", ".", "./tools/boundtui", "-e.", "", "http://example.com/a.whl", "https://["),
        *("https://me:token@example.com/a.whl", "https://example.com/${{github.head_ref}}", "https://example.com/a\nb"),
    ):
        assert shop.run("install", "github", f"--source={source}").code == 2, source
    assert shop.run("install", "github", "--source", SOURCE, "--sets", "../sets.json").code == 2
    assert shop.run("install", "github", "--source", shop.root / "tools").code == 2
    assert not (shop.root / ".github").exists()
    assert "Pin it" in shop.run("install", "github", "--source", "git+ssh://git@example.com/boundtui").err


def test_a_second_install_keeps_choices_and_edits(shop):
    install(shop, "--source", SOURCE, "--strict", "--event", "pull_request")
    assert shop.run("install", "github").out == shop.run("install", "github", "--source", SOURCE).out == ""
    written = shop.read(WORKFLOW)
    edited = written.replace("ubuntu-latest", "self-hosted")
    shop.write({WORKFLOW: edited})
    install(shop, "--source", SOURCE.replace("aaaa", "bbbb"))
    assert shop.read(WORKFLOW) == edited.replace("aaaa", "bbbb")
    assert shop.run("install", "github", "--remove").code == 2
    shop.write({WORKFLOW: written})
    assert shop.run("install", "github", "--remove").code == 0 and not (shop.root / WORKFLOW).exists()
    assert shop.run("install", "github", "--remove").code == 0


def test_an_empty_flag_clears_its_line(shop):
    install(shop, "--source", SOURCE, "--sets", "sets.json", "--label", "ticket:", "--strict", "--author", "a")
    env = install(shop, "--sets=", "--label=", "--no-strict", "--author=")["env"]
    assert env.pop("BOUNDTUI_SOURCE") == SOURCE and env.pop("BOUNDTUI_STRICT") == "false"
    assert env == {"BOUNDTUI_SETS": "", "BOUNDTUI_LABEL": "", "BOUNDTUI_AUTHORS": ""}


def test_another_workflow_of_that_name_is_kept(shop):
    shop.write({WORKFLOW: "name: mine\n"})
    assert shop.run("install", "github", "--source", SOURCE).code == 2
    assert shop.read(WORKFLOW) == "name: mine\n"
