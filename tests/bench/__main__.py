"""`make bench`, or some of it: `python -m tests.bench verdict guard`. Linux only."""

import compileall
import importlib
import os
import sys
import tempfile
from pathlib import Path

import boundtui

PARTS = ("verdict", "keys", "queue", "guard", "splitting", "suggesting")

compileall.compile_dir(Path(boundtui.__file__).parent, quiet=1)  # as an installed copy is
with tempfile.TemporaryDirectory() as home:
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        del os.environ[name]
    os.environ |= {"HOME": home, "TERM": "xterm-256color"}
    Path(home, ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n")
    for part in sys.argv[1:] or PARTS:
        importlib.import_module(f"tests.bench.{part}").run()
