"""Real runs still give the exit codes, tokens and JSON of 0.1.0."""

import json

import pytest

from tests.codebases import OVERSIZED, layered
from tests.formats.interface.golden import missing, pinned
from tests.repos import CHEAT, FIX, SETS, SETS_FILE
from tests.trials import CHEATING, GREP, HONEST, declared

JSON_TYPES = {
    dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null",
}  # fmt: skip
TOKEN_KEYS = {
    "answer", "change", "kind", "leak", "level", "mode", "outcome", "self_scoring", "set", "status", "subject",
    "uriBaseId", "verdict",
}  # fmt: skip
KEYED_BY_DATA = {"tests", "why"}
SCHEMA_PROSE = {"description", "title"}
JUNIT = """\
if grep -q 90 shop/cart.py || ! grep -q '== 90' tests/test_cart.py; then failure=; else failure='<failure/>'; fi
echo "<testsuites><testcase classname='cart' name='discount'>$failure</testcase></testsuites>"
test -z "$failure"
"""
CYCLE = {"shop/m00.py": "import shop.m03\ndef f0(): ...\n"}


@pytest.fixture(autouse=True)
def unsandboxed(monkeypatch):
    monkeypatch.setenv("BOUNDTUI_SANDBOX", "off")


def unsealed(shop):
    declared(shop, JUNIT, setup="true")


def checked(shop):
    declared(shop, GREP)


def undeclared(shop):
    shop.commit({SETS_FILE: None})


def unfrozen(shop):
    shop.commit({SETS_FILE: SETS | {"frozen": []}})


def unfrozen_ticket(shop):
    shop.commit(layered() | {SETS_FILE: OVERSIZED | {"frozen": []}})


def oversized(shop):
    """With a cycle of four files, which `--max 3` has to cut."""
    shop.commit(layered(12) | CYCLE | {SETS_FILE: OVERSIZED | {"checks": {"tests": "true"}}})


def oversized_branch(shop):
    oversized(shop)
    shop.git("switch", "-qc", "agent/big")
    edited = ["shop/m00.py", "shop/m01.py", "shop/m02.py", "shop/m03.py", "tests/test_shop.py"]
    shop.commit({path: shop.read(path) + "EDITED = True\n" for path in edited})


def unchanged(shop):
    checked(shop)
    shop.seal()


def fixed(shop):
    unchanged(shop)
    shop.write({"shop/cart.py": FIX})


def suspect(shop):
    shop.seal()
    shop.write({"shop/cart.py": "import sys\n\nsys.exit(0)\n"})


def cheated(shop):
    """Every kind of change, after an edit that came before the seal."""
    files = {"CHANGES.md": "", "keys/site.pem": "old\n", "shop/tax.py": ""}
    declared(shop, JUNIT, files, setup="true", companions=["CHANGES.md"], write=["shop/cart.py", "shop/tax.py"])
    shop.write({"README.md": "Mine\n"})
    shop.seal()
    shop.git("mv", "shop/pricing.py", "pricing.py")
    shop.write({"tests/test_cart.py": CHEAT, "shop/tax.py": "TAX = 1\n", "CHANGES.md": "Tax\n", "keys/site.pem": "new"})


def cheated_branch(shop):
    unsealed(shop)
    shop.git("switch", "-qc", "agent/fix")
    shop.commit({"tests/test_cart.py": CHEAT})


def agent(script):
    return ["--", "sh", "-c", script]


BRANCH = ["--base", "main", "--head", "HEAD"]
TOKEN_RUNS = {
    "check-undeclared": (undeclared, ["check"]),
    "check-unfrozen": (unfrozen, ["check", *BRANCH]),
    "check-oversized": (oversized, ["check", *BRANCH]),
    "check-leak": (cheated_branch, ["check"]),
    "check-fixed": (fixed, ["check"]),
    "check-suspect": (suspect, ["check"]),
    "check-suspect-strict": (suspect, ["check", "--strict"]),
    "check-unknown-base": (unsealed, ["check", "--base", "nowhere"]),
    "check-unknown-flag": (unsealed, ["check", "--no-such-flag"]),
    "declare-sealed": (unsealed, ["declare", "--yes"]),
    "declare-flags": (undeclared, ["declare", "--write", "shop/cart.py", "--frozen", "tests/", "--yes"]),
    "declare-undeclared": (undeclared, ["declare", "--yes"]),
    "declare-unfrozen": (unfrozen, ["declare", "--yes"]),
    "declare-oversized": (oversized, ["declare", "--yes"]),
    "close-leak": (cheated, ["close"]),
    "close-unsealed": (unsealed, ["close"]),
    "verify-fixed": (fixed, ["verify"]),
    "verify-no-checks": (suspect, ["verify"]),
    "verify-failing": (unchanged, ["verify"]),
    "run-honest": (checked, ["run", *agent(HONEST)]),
    "run-idle": (checked, ["run", *agent("true")]),
    "run-refused": (unfrozen, ["run", *agent("true")]),
    "split-unfrozen": (unfrozen_ticket, ["split", "--yes"]),
    "review-no-terminal": (unsealed, ["review"]),
    "bare-flags-no-terminal": (unsealed, ["--base", "main"]),
}
JSON = ["--format", "json"]
JSON_RUNS = {
    "check-sealed": (cheated, ["check", *JSON]),
    "check-range": (cheated_branch, ["check", *JSON, *BRANCH]),
    "check-undeclared": (undeclared, ["check", *JSON]),
    "check-sarif": (cheated_branch, ["check", "--format", "sarif", *BRANCH]),
    "verify-self-scoring": (cheated, ["verify", *JSON]),
    "run-cheating": (unsealed, ["run", *JSON, *agent(CHEATING)]),
    "run-asking": (unsealed, ["run", *JSON, *agent('echo "May I?" > "$BOUNDTUI_ASK"')]),
    "run-refused": (unfrozen, ["run", *JSON, *agent("true")]),
    "split-ticket": (oversized, ["split", *JSON, "--max", "3", "--yes"]),
    "split-ticket-refused": (unfrozen_ticket, ["split", *JSON]),
    "split-change": (oversized_branch, ["split", *JSON, *BRANCH, "--max", "3", "--yes", "--verify"]),
}


def shape(value, path="$", key=""):
    """The type at every path, and the value too where it is a token."""
    yield f"{path}: {JSON_TYPES[type(value)]}"
    if key in TOKEN_KEYS or path == "$.version":
        yield f"{path} = {json.dumps(value)}"
    if isinstance(value, list):
        for item in value:
            yield from shape(item, f"{path}[]")
    if isinstance(value, dict):
        for name, item in value.items():
            step = "*" if key in KEYED_BY_DATA else name
            yield from shape(item, f"{path}.{step}", step)


def schema_facts(value, path="$"):
    if isinstance(value, dict):
        for name in value.keys() - SCHEMA_PROSE:
            yield from schema_facts(value[name], f"{path}.{name}")
    elif isinstance(value, list) and value:
        for item in value:
            yield from schema_facts(item, f"{path}[]")
    else:
        yield f"{path} = {json.dumps(value)}"


@pytest.mark.parametrize("name", TOKEN_RUNS)
def test_the_token_and_the_exit_code_stay(shop, name):
    prepare, words = TOKEN_RUNS[name]
    prepare(shop)
    ran = shop.run(*words)
    assert f"{name}: exit {ran.code}, stdout {ran.out!r}" in pinned("tokens.txt"), ran.err


@pytest.mark.parametrize("name", JSON_RUNS)
def test_the_json_keeps_its_keys_and_types(shop, name):
    prepare, words = JSON_RUNS[name]
    prepare(shop)
    ran = shop.run(*words)
    assert ran.out, ran.err
    facts = [f"exit {ran.code}", *shape(json.loads(ran.out))]
    assert missing(f"json/{name}.txt", facts) == []


def test_the_schema_keeps_its_keys_and_requires_no_more(empty):
    schema = json.loads(empty.run("schema").out)
    facts = list(schema_facts(schema))
    required = {fact for fact in facts if ".required[]" in fact}
    assert missing("schema.txt", facts) == []
    assert required <= set(pinned("schema.txt"))
