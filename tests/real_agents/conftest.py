"""For `make test-agents`. The files here are not named test_*, so `make test` leaves them out."""

import socket
from threading import Thread

import pytest

from tests.real_agents.scripted_model import ScriptedModel


@pytest.fixture
def model():
    """Every agent is set up through this, so none is started where it could reach a network."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.exit("There is a network here. Run these with `make test-agents`.", returncode=2)
    with ScriptedModel() as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
