# `make run` and `make test` are all that a newcomer needs. Each target installs what it lacks, and says so.

STUDIO ?= target/examples
BIN := $(or $(CARGO_TARGET_DIR),target)
TOOLS := target/tools
PYTHON := $(shell git ls-files '*.py' ':!tasks' ':!tests/corpus' ':!tests/fixtures' ':!src-tauri/crates/core/demo')
BENCHES := $(wildcard tests/bench/*_speed.py tests/bench/recall.py)
SCRIPTS := .ci/run $(wildcard scripts/*)
# With `--workspace` every test target shares one build of the dependencies.
TEST := cargo test --locked --workspace

.NOTPARALLEL:
.PHONY: run test test-peers test-parity test-provider test-install lint licences generate bench pictures deb

run:
	@scripts/install-tools build
ifeq ($(DISPLAY)$(WAYLAND_DISPLAY)$(filter Darwin,$(shell uname)),)
	@echo "There is no display, so this runs the demo on the command line."
	cargo run --locked --no-default-features -- demo
else
	cargo build --locked
	$(BIN)/debug/taskwright init --examples $(STUDIO)
	$(BIN)/debug/taskwright-studio $(STUDIO)
endif

test:
	@scripts/install-tools test
	$(TEST) --no-fail-fast
	npm --prefix ui test

# Real harnesses, Harbor, Podman and public projects.
test-peers:
	@scripts/install-tools peers
	$(TEST) --test peers

# The exported verifier against the studio, on the whole corpus.
test-parity:
	@scripts/install-tools peers
	$(TEST) --test parity

# Spends a little money, with your own key.
test-provider:
	@scripts/install-tools build
	$(TEST) --test provider

# The .deb and `cargo install`, with no network and not as root.
test-install: deb
	@scripts/install-tools test
	scripts/try-install $(BIN)/taskwright_*.deb

lint: ui/node_modules/.package-lock.json $(TOOLS)/bin/mypy
	@scripts/install-tools test
	cargo fmt --all --check
	npm --prefix ui run lint
	npm --prefix ui run typecheck
	$(TOOLS)/bin/ruff check $(PYTHON)
	$(TOOLS)/bin/ruff format --check $(PYTHON)
	$(TOOLS)/bin/mypy $(filter-out tests/%,$(PYTHON))
	shellcheck $(SCRIPTS)
	cargo clippy --locked --workspace --all-targets -- -D warnings
	cargo clippy --locked --workspace --test peers --test parity --test provider -- -D warnings

# Advisories come from the RustSec database, so this needs a network.
licences: ui/node_modules/.package-lock.json
	command -v cargo-deny || cargo install --locked cargo-deny
	cargo deny check licenses advisories
	scripts/npm-licences

# Runs them all, then fails if one missed its target.
bench:
	@scripts/install-tools peers
	cargo build --locked --release
	@missed=0; for bench in $(BENCHES); do echo "== $$bench"; python3 $$bench $(BIN)/release/taskwright || missed=1; done; \
	  exit $$missed

# The files that are made from the code's own definitions. A test fails when one is out of date.
generate:
	cargo build --locked
	$(BIN)/debug/taskwright generate typescript > ui/src/api/generated.ts
	$(BIN)/debug/taskwright generate reference > docs/commands.md
	for file in task rubric taskwright providers; do \
	  $(BIN)/debug/taskwright generate schema $$file > docs/schemas/$$file.json; \
	done

# The window's tests photograph every screen in both themes. The manual takes those that it shows.
pictures:
	@scripts/install-tools pictures
	mkdir -p $(BIN)/pictures docs/pictures
	TASKWRIGHT_PICTURES=$(abspath $(BIN))/pictures $(TEST) --test window
	for name in $$(grep -oP '\(pictures/\K[a-z-]+' docs/first-task.md); do \
	  pngquant --force --nofs --strip 128 --output docs/pictures/$$name.png $(BIN)/pictures/$$name-light.png; \
	done

deb:
	@scripts/install-tools build
	cargo build --locked --release
	scripts/make-deb $(BIN)/release $(BIN)

ui/node_modules/.package-lock.json: ui/package-lock.json
	@scripts/install-tools build
	npm --prefix ui ci --no-audit --no-fund

$(TOOLS)/bin/mypy:
	@scripts/install-tools build
	python3 -m venv $(TOOLS)
	$(TOOLS)/bin/pip install --quiet ruff==0.17.8 mypy==2.5.0
