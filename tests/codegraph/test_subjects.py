import pytest

from boundtui.codegraph.neighbours import tests_of as reaching_tests
from boundtui.codegraph.subjects import subjects_of
from tests.codebases import codebase

SOURCES = {
    "app/__init__.py": "from app.auth.token import Token\n",
    "app/auth/models.py": "class Client: ...\n",
    "app/auth/token.py": "class Token: ...\n",
    "app/cli/token.py": "def main(): ...\n",
    "app/openapi/models.py": "class Route: ...\n",
    "app/ssrf.py": "def fetch(): ...\n",
}
CHANGED = ["app/auth/models.py", "app/auth/token.py", "app/cli/token.py", "app/ssrf.py"]
CLIENT = "from app.auth.models import Client\n"


@pytest.mark.parametrize(
    ("test", "text", "subject"),
    [
        ("tests/test_models.py", "from app.openapi.models import Route\n", None),
        ("tests/test_models.py", "from app.ssrf import fetch\n", "app/ssrf.py"),
        ("tests/cli/test_token.py", "from app.auth.token import Token\n", "app/auth/token.py"),
        ("tests/test_login.py", "from app import Token\n", "app/auth/token.py"),
        ("tests/test_ssrf_protection.py", CLIENT + "from app.ssrf import fetch\n", "app/ssrf.py"),
        ("tests/test_token_cli.py", "import app.auth.token, app.cli.token\n", "app/cli/token.py"),
        ("tests/test_other.py", CLIENT + "from app.ssrf import fetch\n", "app/ssrf.py"),
        ("tests/test_ssrf.py", "import subprocess\n", "app/ssrf.py"),
    ],
)
def test_a_test_goes_with_what_it_imports(test, text, subject):
    subjects = subjects_of([*CHANGED, test], codebase(SOURCES | {test: text}), lambda path: frozenset(["fetch"]))
    assert subjects.get(test) == subject


def test_a_test_of_a_namesake_does_not_score_for_the_file():
    test = "app/auth/test_models.py"
    graph = codebase(SOURCES | {test: "from app.openapi.models import Route\n"})
    assert reaching_tests(["app/auth/models.py"], [test], graph) == {}
