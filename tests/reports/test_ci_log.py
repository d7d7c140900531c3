"""Text from the repository is never a command to the CI system that reads the log."""

import itertools
import json
import re
import shlex
import subprocess
import sys

import pytest

from boundtui.cli.progress import progress
from boundtui.reports.ci_log import inert, inert_shell
from boundtui.reports.markdown import code, prose
from tests.repos import FIX

COMMANDS = [
    "##[error]x",
    "a ##vso[task.complete]x",
    "##teamcity[buildStatus]",
    "::error::x",
    " ::stop-commands::x",
    "b ::warning file=a::x",
]
OBEYED = re.compile(r"##(vso|teamcity)?\[|::(error|warning|stop-commands)\b")


@pytest.fixture
def hostile(shop):
    shop.seal(ticket="::error::##[error]").write(dict.fromkeys(COMMANDS, ""))
    return shop


@pytest.mark.parametrize("output", ["text", "markdown", "json", "sarif"])
def test_no_format_holds_a_command(hostile, output):
    ran = hostile.run("check", "--format", output)
    assert ran.code == 1 and "buildStatus" in ran.out + ran.err
    assert not OBEYED.search(ran.out + ran.err)


def test_json_and_sarif_keep_their_values(hostile):
    report = json.loads(hostile.run("check", "--format", "json").out)
    assert sorted(change["path"] for change in report["changes"]) == sorted(COMMANDS)
    [run] = json.loads(hostile.run("check", "--format", "sarif").out)["runs"]
    assert {result["message"]["text"].partition(" was added")[0] for result in run["results"]} >= set(COMMANDS)


def test_github_keeps_only_the_files_name_exact(hostile):
    out = hostile.run("check", "--format", "github").out
    assert not OBEYED.search(re.sub(r"(?m)^::\w+ (file=##\[error\]x,)?", "", out))
    assert "::error file=##[error]x," in out


@pytest.mark.parametrize("args", [("check", "--base", "##[error]x"), ("check", "\n::error::##[error]x")])
def test_an_error_holds_no_command(shop, args):
    ran = shop.run(*args)
    assert ran.code == 2 and "error]x" in ran.err and not OBEYED.search(ran.err)


@pytest.mark.parametrize("output", ["text", "json"])
@pytest.mark.parametrize("name", ["verify", "run"])
def test_a_programs_output_holds_no_command(shop, name, output):
    script = f"printf '%s\\n' {shlex.join(COMMANDS)}"
    shop.seal(checks={"tests": f"{script}; false"})
    if name == "verify":
        shop.write({"shop/cart.py": FIX})
    agent = ["--", "sh", "-c", f"{script}; echo '# x' >> shop/cart.py"] if name == "run" else []
    ran = shop.run(name, "--format", output, *agent)
    assert ran.code == 1 and "\n##teamcity\\x5bbuildStatus]\n" in ran.err
    assert not OBEYED.search(ran.out + ran.err)


@pytest.mark.parametrize("text", [*COMMANDS, "50% ##", "done ::"])
def test_a_command_that_arrives_in_pieces_is_caught_and_nothing_is_lost(text, capsys):
    for first, second in itertools.combinations(range(len(text)), 2):
        with progress() as printer:
            for piece in (text[:first], text[first:second], text[second:]):
                printer.listener.output(piece)
        assert capsys.readouterr().err == inert(text) + "\n"


@pytest.mark.parametrize(
    "text", ["a.py::Cart::test_x[1]", "std::error::Error", "## Title [a]", ":::", "#[test]", "::1"]
)
def test_look_alikes_are_left_alone(text):
    assert inert(text) == text


def test_shell_words_stay_the_same():
    line = inert_shell(shlex.join(COMMANDS))
    assert shlex.split(line) == COMMANDS and not OBEYED.search(line)


@pytest.mark.parametrize("word", [":::", "a::", "...", ";;", "a/b:."])
def test_a_run_of_marks_stays_whole_in_markdown(word):
    assert prose(f"see {word} here") == f"see `{word}` here"


def test_markdown_keeps_a_sentences_own_stop_outside_and_spaces_as_they_are():
    assert (prose("see a/b.py."), code("  ")) == ("see `a/b.py`.", "`  `")


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_stdout_is_named_and_is_no_verdict(sealed):
    script = f"{shlex.quote(sys.executable)} -m boundtui check > /dev/full"
    done = subprocess.run(["sh", "-c", script], cwd=sealed.root, capture_output=True, text=True)
    assert done.returncode == 2 and "Cannot write to stdout: No space left" in done.stderr
