"""The real `gh`, with an empty environment and in a network namespace of its own, talking to a mock on a socket."""

import shlex
import shutil
import subprocess
import tempfile
import threading
from functools import cache
from pathlib import Path

import pytest

from tests.github.mock import MockGitHub
from tests.repos import Scratch, need

GH = Path(__file__).parents[2] / ".tools" / "gh" / "bin" / "gh"  # .ci/run installs it


@cache
def without_network():
    """The command that runs another where there is only loopback, or None if this machine allows none."""
    for flags in (["--net"], ["--user", "--map-root-user", "--net"]):
        command = [shutil.which("unshare") or "unshare", *flags]
        if shutil.which("unshare") and subprocess.run([*command, "true"], capture_output=True).returncode == 0:
            return command
    return None


def write_gh(folder, socket):
    """A `gh` for the PATH, through which nothing of the caller's environment reaches the real one."""
    (folder / "config.yml").write_text(f'version: "1"\nhttp_unix_socket: {socket}\n')
    env = {
        "HOME": folder,
        "PATH": Path(shutil.which("git")).parent,
        "GH_CONFIG_DIR": folder,
        "GH_HOST": "github.localhost",
        "GH_REPO": "github.localhost/acme/shop",
        "GH_TOKEN": "made-up",
        "GH_NO_UPDATE_NOTIFIER": "1",
        "DO_NOT_TRACK": "1",
    }
    command = ["env", "-i", *(f"{name}={value}" for name, value in env.items()), *without_network(), str(GH)]
    (folder / "gh").write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
    (folder / "gh").chmod(0o755)


@pytest.fixture
def hub(shop, tmp_path, monkeypatch):
    """`shop` is GitHub's copy of the repository, and `hub.clone` the reviewer's."""
    if not without_network():
        pytest.skip("no network namespace can be made here, and gh is never run outside one")
    need(str(GH))
    with tempfile.TemporaryDirectory(prefix="gh-") as name:  # a socket's path must be short
        folder = Path(name)
        write_gh(folder, folder / "socket")
        monkeypatch.setenv("PATH", name, prepend=":")
        with MockGitHub(folder / "socket", shop) as mock:
            shop.git("clone", "-q", shop.root, tmp_path / "clone")
            mock.clone = Scratch(tmp_path / "clone")
            threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
            yield mock
            mock.shutdown()
