"""`run --agent`, with scripts in the agents' places. tests/real_agents/ runs the programs themselves."""

import json
from pathlib import Path

import pytest

from tests.trials import GREP, HONEST, declared, run


@pytest.mark.parametrize(
    ("agent", "wanted"),
    [
        ("claude", f"--add-dir .. --permission-mode acceptEdits --allowedTools Bash({GREP}) --model m"),
        ("aider", "--file shop/cart.py --read shop/pricing.py --read tests/test_cart.py --model m"),
    ],
)
def test_the_command_line_is_supplied(shop, tmp_path, monkeypatch, agent, wanted):
    (tmp_path / agent).write_text(f'#!/bin/sh\necho "given: $@"; {HONEST}\n')
    (tmp_path / agent).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    declared(shop, write=["shop/cart.py", "shop/planned.py"])
    report = json.loads(shop.run("run", "--agent", agent, "--format", "json", "--", "--model", "m").out)
    [given] = [line for line in Path(report["transcript"]).read_text().splitlines() if line.startswith("given: ")]
    assert report["outcome"] == "DELIVERED" and given.endswith(wanted)
    assert "has no place" in shop.run("run", "--agent", agent, "--", "other").err


def test_a_question_in_the_reply_gets_through_but_an_echoed_prompt_is_none(shop):
    report = run(declared(shop), f"cat; {HONEST}; echo '**BOUNDTUI_QUESTION:** Which rate?'")
    assert (report["outcome"], report["question"]) == ("NEEDS_DECISION", "Which rate?")


def test_tools_that_could_not_start_are_reported_and_not_tried_again(shop):
    failure = "echo 'bwrap: setting up uid map: Operation not permitted' >&2"
    report = run(declared(shop, budget={"attempts": 3}), failure)
    assert (report["outcome"], report["attempts"]) == ("INCOMPLETE", 1)
    assert "tools could not start" in report["err"] and "fix the code" not in report["err"]
    assert run(shop, f"{failure}; {HONEST}")["outcome"] == "DELIVERED"
