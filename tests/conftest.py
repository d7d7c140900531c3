import gc
import os
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.repos import FILES, SETS, SETS_FILE, Scratch, need

settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers():
    """More workers than cores: a test spends a good part of its time waiting for a program or a screen."""
    cores = yield
    return cores + 2


def pytest_collection_finish():
    """The modules and the collected tests live to the end, so no collection need look at them again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True, scope="session")
def plain_python(tmp_path_factory):
    """`python` is the interpreter itself. A version manager's shim takes ten times as long to start."""
    folder = tmp_path_factory.mktemp("bin")
    for name in ("python", "python3"):
        (folder / name).symlink_to(os.path.realpath(sys.executable))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(folder), prepend=os.pathsep)
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test has a home, a state folder and a git identity of its own."""
    folder = tmp_path_factory.mktemp("home")
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_", "BOUNDTUI_", "GITHUB_", "SSH_"))]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / "config"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("BOUNDTUI_SANDBOX", "off")  # unless a test asks for `sandbox` or `either`
    (folder / ".gitconfig").write_text(
        "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
        "[gc]\nauto = 0\n[maintenance]\nauto = false\n"
    )
    return folder


@pytest.fixture
def empty(tmp_path, home):
    """A repository with no commit."""
    return Scratch.create(tmp_path / "repo")


@pytest.fixture
def shop(empty):
    """One commit on main: FILES, and SETS as the sets file."""
    empty.commit(FILES | {SETS_FILE: SETS})
    return empty


@pytest.fixture
def sealed(shop):
    return shop.seal()


@pytest.fixture
def sandbox(monkeypatch):
    need("bwrap")
    monkeypatch.delenv("BOUNDTUI_SANDBOX")


@pytest.fixture(params=["bare", "sandboxed"])
def either(request):
    if request.param == "sandboxed":
        request.getfixturevalue("sandbox")
    return request.param
