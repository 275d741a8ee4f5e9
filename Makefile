PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv/lowest
# What leans most on pandas, DuckDB, Arrow and numba: every reader, loading, exports, and each analysis.
ON_LOWEST := $(addprefix tests/, loaders datasets export cypher test_subgraph.py test_connectome.py \
	pipeline/load/test_merging.py pipeline/test_corrections.py pipeline/run/test_stored.py) \
	$(addprefix tests/analytics/, polarity/test_paper.py polarity/test_transmitters.py circuits compare \
	strengths/test_known_answers.py topology/test_known_answers.py recovery/test_coupling.py)

.PHONY: demo test test-lowest lint docs benchmarks

demo: .venv/installed
	@PATH="$(CURDIR)/$(BIN):$$PATH" bouton demo
	@echo "For the bouton command in this shell: source $(BIN)/activate"

test: .venv/installed-test
	$(BIN)/pytest -n 2 --dist loadfile

test-lowest: $(LOWEST)/installed
	NUMBA_CACHE_DIR=$(CURDIR)/$(LOWEST)/numba $(LOWEST)/bin/pytest -n 2 --dist loadfile \
		$(ON_LOWEST)

lint: .venv/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The manual as a site, in build/site. Any warning fails it, and a broken link is one.
docs: .venv/installed
	$(BIN)/pip install --quiet --editable '.[docs]'
	$(BIN)/python -m sphinx --fail-on-warning --fresh-env --quiet docs build/site

benchmarks: .venv/installed-test
	$(BIN)/pip install --quiet -r benchmarks/requirements.txt
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-test: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[test]'
	@touch $@ .venv/installed

# Every dependency at its floor in pyproject.toml. Some have no wheels for a Python after 3.12.
$(LOWEST)/installed: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv $(LOWEST)
	$(PYTHON) -m scripts.lowest_versions > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/pip install --quiet --constraint $(LOWEST)/constraints.txt --editable '.[test]'
	@touch $@
