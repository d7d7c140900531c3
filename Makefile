PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
READY := $(VENV)/.ready
AGENTS ?= $(VENV)/agents

.PHONY: demo test test-agents lint bench screenshots

demo: $(READY)
	$(BIN)/boundtui demo

# Many tests start boundtui afresh. Where Python is told to keep no bytecode, each would compile all of it again.
test: $(READY)
	$(BIN)/python -m compileall -q boundtui
	$(BIN)/pytest -q -n auto --dist worksteal

# The real Codex and Gemini CLI against a scripted model. It needs Linux, npm, bubblewrap, unshare and ip.
test-agents: $(READY)
	npm install --silent --ignore-scripts --prefix $(AGENTS)/codex @openai/codex@0.177.3
	npm install --silent --ignore-scripts --omit=optional --prefix $(AGENTS)/gemini @google/gemini-cli@0.72.0
	sh tests/real_agents/isolated.sh $(AGENTS) $(BIN)/python -q tests/real_agents/check_*.py

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m tests.bench

screenshots: $(READY)
	$(BIN)/python -m tests.screenshots

$(READY): pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
