"""Have boundtui store one of everything, and keep that as fixtures.

    PYTHONPATH=. python tests/formats/make_fixtures.py tests/formats/v2

The folder v2 is made by the functions in makers_v2.py, and so on. Both boundtui and the drivers of its screens come
from PYTHONPATH, which may be a checkout of an earlier release. When a format is added or changed, add a maker, and
tests that install its fixture. A fixture that exists is never made again: it is what users have on their disks.
"""

import asyncio
import importlib
import os
import re
import sys
import tempfile
from pathlib import Path

import storage

from tests.repos import Scratch

KEPT = re.compile(r"sets\.json|github/.*|config/.*|state/.*|cache/boundtui/workspaces/[^/]+/repo/.*")
DISPOSABLE = re.compile(r"^state/boundtui/cache/|/cache-|/\.git/|/node_modules/|/worktrees/\w+/[\w-]+\.lock$")


def move_into(home):
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_", "BOUNDTUI_", "GITHUB_", "SSH_"))]:
        del os.environ[name]
    os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1", BOUNDTUI_SANDBOX="off")
    for kind in ("state", "config", "cache"):
        os.environ[f"XDG_{kind.upper()}_HOME"] = str(home / kind)
    identity = "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    Scratch(home).write({".gitconfig": identity})


def keep(shop, home, fixture):
    places = storage.placeholders(home, shop.root)
    files = {}
    for file in home.rglob("*"):
        path = file.relative_to(home).as_posix()
        if file.is_file() and KEPT.fullmatch(path) and not DISPOSABLE.search(path):
            name = storage.as_fixture(path.encode(), places).decode()
            name += "" if file.suffix == ".json" else storage.SUFFIX
            files[name] = storage.as_fixture(file.read_bytes(), places)
            assert storage.as_stored(files[name], places) == file.read_bytes(), name
    if branches := exported_branches(shop):
        files[storage.BRANCHES] = branches + "\n"
    Scratch(fixture).write(files)


def exported_branches(shop):
    """Every commit but those of stories.commit, which a test makes for itself."""
    from_stories = shop.git("rev-list", "--branches", "--author=lead@example.com").split()
    if not shop.git("rev-list", "--branches", "--not", *from_stories):
        return ""
    return shop.git("fast-export", "--reference-excluded-parents", "--branches", "--not", *from_stories)


def main(folder):
    for maker in importlib.import_module(f"makers_{folder.name}").MAKERS:
        fixture = folder / maker.__name__
        if fixture.exists():
            continue
        with tempfile.TemporaryDirectory() as scratch:
            home = Path(scratch).resolve() / "home"
            move_into(home)
            shop = Scratch.create(home.with_name("repo"))
            asyncio.run(maker(shop, home))
            keep(shop, home, fixture)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
