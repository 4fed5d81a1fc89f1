PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: install demo test lint requirements

install: $(INSTALLED)

# requirements.txt is complete. --no-deps keeps AllenNLP's outdated version caps out of it.
$(INSTALLED): requirements.txt setup.py
	@$(PYTHON) -c 'import sys; sys.version_info < (3, 11) and sys.exit("make needs Python 3.11 or newer: try make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r requirements.txt
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

demo: $(INSTALLED)
	$(BIN)/dialog-latent fit -s runs/demo \
		--prompt "How are you today?" \
		--prompt "What would you like to drink?" \
		--prompt "How much is this jacket?" \
		--prompt "What are you doing this weekend?" \
		--prompt "I have a terrible headache."

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2

# Pins anew, keeping the current versions where they still fit. Needs uv.
requirements:
	uv pip compile setup.py --all-extras --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" --quiet -o requirements.txt
	echo "allennlp==2.10.1" >> requirements.txt
