# `make run` and `make test` install what they need into .venv. After that, nothing needs the network.
PYTHON ?= python3
BIN := .venv/bin
OUT ?= out
SAMPLE := $(OUT)/sample.jsonl
INPUT ?= $(SAMPLE)
# The made-up sample never shares a store with real articles.
STORE ?= $(OUT)/$(if $(filter $(SAMPLE),$(INPUT)),sample-store,store)
BUNDLE ?= dist/bundle
export INPUT STORE OUT BUNDLE

.PHONY: install run test test-slow test-releases test-yarn test-all lint docs bundle bench

install: .venv/installed
	@$(BIN)/python -m driftcat.runtime.jars

.venv/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

run: install $(filter $(SAMPLE),$(INPUT))
	$(BIN)/driftcat reindex "$$INPUT" --store "$$STORE" $(ARGS)
	@$(BIN)/driftcat status --store "$$STORE" --examples

$(SAMPLE): | install
	$(BIN)/driftcat sample --output $@

test: install
	$(BIN)/pytest $(ARGS)

# The rest of CI: whole scenarios, and the short forms of the tests that start drivers or clusters of their own.
test-slow: install
	$(BIN)/pytest -m '(scenario or kills or cluster or hub) and not long' $(ARGS)

# The sample's build, a night and a rollback on each release of Spark, which this installs in the user's cache.
test-releases: install
	$(BIN)/pytest -m releases $(ARGS)

test-yarn: install
	$(BIN)/pytest -m yarn $(ARGS)

test-all: install
	$(BIN)/pytest -m '' $(ARGS)

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: install
	$(BIN)/python scripts/reference.py

bench: install
	$(BIN)/python tests/benchmarks/speed.py "$(YARDSTICK)" "$$OUT/bench" $(ARGS)

bundle: install
	$(BIN)/python scripts/bundle.py "$$BUNDLE" $(if $(SPARK),--spark "$(SPARK)") $(if $(OWN_DELTA),--own-delta) \
		$(if $(S3),--s3) $(if $(ENCODER),--encoder)
