PYTHON ?= python3
WORKERS ?= auto
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: report test quick lab lesson refresh bench bench-search bench-encodings soak lock

report: $(INSTALLED)
	$(BIN)/featurebook run $(ARGS)

test: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n $(WORKERS) --nbval

quick: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pytest -n $(WORKERS) -m "not slow" tests

# Options for JupyterLab follow two dashes: make lab ARGS="-- --no-browser"
lab: $(INSTALLED)
	$(BIN)/featurebook lab $(ARGS)

lesson: $(INSTALLED)
	$(BIN)/jupyter lab notebooks/short/one_lesson.ipynb $(ARGS)

refresh: $(INSTALLED)
	$(BIN)/python tests/refresh.py $(ARGS)

bench: $(INSTALLED) .venv-peers/installed
	$(BIN)/python tests/benchmarks/speed.py $(ARGS)

bench-search: $(INSTALLED) .venv-search-peers/installed
	$(BIN)/python tests/benchmarks/search.py $(ARGS)

bench-encodings: $(INSTALLED) .venv-encodings-peers/installed
	$(BIN)/python tests/benchmarks/encodings_losses.py $(ARGS)

soak: $(INSTALLED)
	$(BIN)/python tests/benchmarks/soak.py $(ARGS)

# Needs uv. The lock holds names and versions only.
lock:
	uv pip compile --universal --python-version 3.11 --extra test --no-header --no-annotate \
		pyproject.toml -o requirements.txt

$(INSTALLED): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "featurebook needs Python 3.11 or later: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps -r requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation -e .
	touch $@

# The benchmarks' peers pin other versions of our libraries, so each has its own environment.
.venv-%/installed: tests/benchmarks/%.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet -r $<
	touch $@
