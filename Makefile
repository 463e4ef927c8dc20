# make book [PROFILE=quick|full]   build the book into _build/html
# make page NAME=glr-mcc-tables    build one page into _build/page/NAME
# make record                      build the full book, and rewrite data/records from its trials
# make test | lint | test-browser | test-install | bench [ARGS=...] | requirements | clean

ifeq ($(OS),Windows_NT)
PYTHON ?= python
SCRIPTS := Scripts
else
PYTHON ?= python3
SCRIPTS := bin
endif
BIN := .venv/$(SCRIPTS)
UV := .uv/$(SCRIPTS)/uv
PROFILE ?= default
export PROFILE

INSTALLED := .venv/installed
# uv leaves modules uncompiled, and where Python may not cache them each notebook would pay for it.
INSTALL := $(UV) pip install --quiet --compile-bytecode --python $(BIN)/python
PAGE := $(basename $(firstword $(wildcard notebooks/$(NAME).ipynb book/$(NAME).ipynb book/$(NAME).md)))

.PHONY: book page record test lint test-browser test-install bench requirements clean

book: $(INSTALLED)
	$(BIN)/jupyter-book build .

page: $(INSTALLED)
	$(if $(PAGE),,$(error NAME must name a notebook in notebooks/ or a page in book/))
	mkdir -p _build/page/$(NAME)
	echo "root: $(PAGE)" > _build/page/$(NAME)/toc.yml
	$(BIN)/jupyter-book build . --toc "$(CURDIR)/_build/page/$(NAME)/toc.yml" --path-output _build/page/$(NAME)

record: $(INSTALLED)
	PROFILE=full SSLKIT_RECORD=1 $(BIN)/jupyter-book build .
	$(BIN)/python book/_ext/headline.py

test: $(INSTALLED)
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-browser: book
	$(BIN)/pytest -m built_book $(ARGS)

test-install: $(INSTALLED)
	$(BIN)/pytest -m install $(ARGS)

bench: $(INSTALLED)
	$(INSTALL) --constraint requirements.txt --editable ".[peers]"
	$(BIN)/python -m benchmarks $(ARGS)

requirements: $(UV)
	$(UV) pip compile --quiet --universal --upgrade --no-annotate \
		--custom-compile-command "make requirements" --extra book --extra dev \
		pyproject.toml --output-file requirements.txt

clean:
	rm -rf _build

$(UV):
	$(PYTHON) -m venv .uv
	.uv/$(SCRIPTS)/python -m pip install --quiet uv

# uv finds the Python that .python-version names, or downloads it, whichever Python is the default.
.venv/pyvenv.cfg: .python-version | $(UV)
	$(UV) venv --quiet --clear .venv

$(INSTALLED): requirements.txt pyproject.toml .venv/pyvenv.cfg
	$(INSTALL) --requirement requirements.txt --editable .
	touch $@
