PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
CONSTRAINTS := .ci/constraints.txt
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check
# These files mark what is installed. The experiments need ogi alone, and the tests need the tools too.
OGI := .venv/installed
TOOLS := .venv/tools-installed

# RUNS sets the runs of the paper's four experiments. The others are sized in their configs.
FIGURES := gaussian_long bernoulli_long
TABLES := gaussian_short bernoulli_short
SHORT_EXTRAS := fixed_discount two_arms short_horizons
LONG_EXTRAS := lai_robbins open_bandit
GALLERY := testbed tutorial_shares tutorial_priors two_close_arms gap delay three_plays changing_means many_arms \
	heavy_tails trial headlines renewal prompts fixed_means wrong_prior baselines unknown_variance exponential revenue \
	rare_successes piecewise trial_in_blocks batches random_delays

.PHONY: install constraints test test-slow lint reproduce paper others tables short-extras long-extras convergence gallery experiments examples bench

install: $(TOOLS)

# --clear, since a failed attempt may have left the environment of another Python.
$(OGI): pyproject.toml $(CONSTRAINTS)
	$(PYTHON) -m venv --clear .venv
	$(PIP) --constraint $(CONSTRAINTS) --editable .
	touch $@

$(TOOLS): $(OGI)
	$(PIP) --constraint $(CONSTRAINTS) --editable ".[dev,dask]"
	touch $@

# Pins the newest releases, for every system and every supported Python.
constraints: $(OGI)
	$(PIP) uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --upgrade \
		--no-header --no-annotate --quiet --output-file $(CONSTRAINTS)

# tests/conftest.py puts the tests in groups, and the groups in order.
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup --no-loadscope-reorder

test: install
	$(PYTEST) -m "not slow"

test-slow: install
	$(PYTEST) -m slow

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

reproduce: paper
	$(MAKE) --no-print-directory others
	$(BIN)/ogi report results/ --published tests/data/published_regret.csv --published tests/data/published_wider_regret.csv

paper: $(OGI)
	$(BIN)/ogi simulate $(FIGURES:%=configs/%.yaml) $(if $(RUNS),--runs $(RUNS)) $(FLAGS)
	$(BIN)/ogi plot results/gaussian_long
	$(BIN)/ogi plot results/bernoulli_long
	@echo "Figure 2 of the paper is results/gaussian_long/regret.png, and Figure 3 is results/bernoulli_long/regret.png."

# These commands run side by side, so that no core waits.
others: $(OGI)
	$(MAKE) --no-print-directory --jobs 3 short-extras long-extras convergence

tables: $(OGI)
	$(BIN)/ogi simulate $(TABLES:%=configs/%.yaml) $(if $(RUNS),--runs $(RUNS)) $(FLAGS)

# These have the tables' policies, which would otherwise be compiled twice.
short-extras: tables
	$(BIN)/ogi simulate $(SHORT_EXTRAS:%=configs/%.yaml) --quiet $(FLAGS)

long-extras: $(OGI)
	$(BIN)/ogi simulate $(LONG_EXTRAS:%=configs/%.yaml) --quiet $(FLAGS)

convergence: $(OGI)
	mkdir -p results/convergence
	$(BIN)/ogi index convergence --discount 0.9 --discount 0.99 --discount 0.999 --format csv \
		--plot results/convergence/convergence.png > results/convergence/convergence.csv

gallery: $(OGI)
	$(MAKE) --no-print-directory --jobs 2 experiments examples

experiments: $(OGI)
	$(BIN)/ogi simulate $(GALLERY:%=configs/%.yaml) --out results/gallery $(FLAGS)
	$(BIN)/ogi report results/gallery --published tests/data/published_fixed_means.csv

examples: $(OGI)
	mkdir -p results/gallery
	$(BIN)/ogi trace lai_robbins --set horizon=400 --set policies=ogi --plot results/gallery/trace.png > /dev/null
	$(BIN)/python configs/sale.py results/gallery/sale.png
	$(BIN)/python configs/two_estimates.py results/gallery/two_estimates.png
	$(BIN)/python configs/index_picture.py results/gallery/index.png

bench: install
	$(BIN)/python -m tests.benchmarks.speed
	$(BIN)/python -m tests.benchmarks.live
