import io

import pytest

from tests.hooks import as_bytes
from tests.repos import Scratch


@pytest.fixture
def hook(monkeypatch, home):
    """Calls the guard from a folder that is in no repository, so that only the call says where the agent is."""
    for name in ("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)

    def call(agent, sent):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(as_bytes(sent))))
        return Scratch(home).run("hook", agent)

    return call
