import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

import boundtui
from boundtui.sets.schema import TicketSchema
from tests.killing import command, run_python, with_size_limit
from tests.repos import SETS

COMMAND = [sys.executable, "-m", "boundtui"]
POSIX_ONLY = {"curses", "fcntl", "grp", "posix", "pty", "pwd", "readline", "resource", "syslog", "termios", "tty"}


def test_the_schema_agrees_with_the_reader(shop):
    schema = json.loads(shop.run("schema").out)
    jsonschema.Draft202012Validator.check_schema(schema)
    valid = jsonschema.Draft202012Validator(schema).is_valid
    keys = {field.alias or name for name, field in TicketSchema.model_fields.items()}
    assert schema["properties"].keys() == keys
    good = {"$schema": "sets.schema.json", "write": "shop/cart.py", "checks": {"a": "b"}, "budget": {"attempts": 2}}
    assert valid(SETS | good)
    shop.seal(**good)
    for bad in ({"writ": []}, {"write": [1]}, {"max_write_files": 0}, {"version": 2}, {"budget": {"hours": 1}}):
        assert not valid(SETS | bad), bad
    assert not valid({"write": []})


@pytest.mark.parametrize("args", ["schema", "completion zsh", "brief", "--help", "--version", "check --help"])
def test_a_closed_pipe_is_quiet(shop, args, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *args.split()], cwd=shop.root, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_no_color(sealed, no_color, coloured):
    ours, theirs = os.openpty()
    env = os.environ | {"TERM": "xterm", "NO_COLOR": no_color}
    subprocess.run([*COMMAND, "check"], cwd=sealed.root, env=env, stdout=theirs, stderr=theirs, check=True)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"D_BOUND_OK" in shown and (b"\x1b" in shown) == coloured


def test_no_module_imports_what_only_posix_has():
    package = Path(boundtui.__file__).parent
    for file in package.rglob("*.py"):
        for statement in ast.parse(file.read_bytes()).body:
            if isinstance(statement, ast.Import):
                assert POSIX_ONLY.isdisjoint(alias.name for alias in statement.names), file
            elif isinstance(statement, ast.ImportFrom):
                assert statement.module not in POSIX_ONLY, file


def test_a_failed_write_with_no_name_says_where_to_look(sealed, home):
    done = run_python(sealed, with_size_limit(0) + "import tempfile; tempfile.tempdir = '/tmp'\n" + command("check"))
    assert (done.returncode, done.stdout) == (2, "")
    assert "File too large" in done.stderr and str(home / "state") in done.stderr
