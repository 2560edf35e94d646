# make bench               every section; BENCH='writes --rows 10000' runs less
# make bench-instructions  opening, setup, writes and lookups in instructions; BENCH=writes runs one.
#                          It needs valgrind, and leaves each figure's profile in build/profiles
# make bench-quick         every section on little data, only to see that it still runs

.PHONY: bench bench-instructions bench-quick

# The Python package's venv has Django, APSW and the Agents SDK. The peers are kept out of it.
BENCH_PEERS = $(BUILD)/bench/peers
BENCH_NEEDS = $(BUILD)/venv/clients/python/installed $(BENCH_PEERS)/installed
BENCH_PYTHON = PYTHONPATH=tests:$(BENCH_PEERS) $(BUILD)/venv/clients/python/bin/python
# Built with this build's flags. Name another copy of the release's library to skip that.
BENCH_RELEASED ?= $(RELEASED)/bench/$(EXT_NAME)
BENCH_RUN = $(BENCH_PYTHON) -m bench --library $(BUILD)/$(EXT_NAME) --released

$(BENCH_PEERS)/installed: tests/bench/requirements.txt $(BUILD)/venv/clients/python/installed
	rm -rf $(@D)
	$(UV_INSTALL) $(BUILD)/venv/clients/python/bin/python --no-deps --target $(@D) -r $<
	@touch $@

$(RELEASED)/bench/$(EXT_NAME): MAKEOVERRIDES =
$(RELEASED)/bench/$(EXT_NAME): $(RELEASED)/Makefile
	$(MAKE) -s -C $(RELEASED) BUILD=bench CC='$(CC)' CFLAGS='$(CFLAGS)' WERROR= all

bench: all $(BENCH_NEEDS) $(BENCH_RELEASED)
	@$(GO_ENV) GOFLAGS='-modcacherw -buildvcs=false' $(BENCH_RUN) $(BENCH_RELEASED) $(BENCH)

bench-instructions: all $(BENCH_NEEDS) $(BENCH_RELEASED)
	@$(BENCH_RUN) $(BENCH_RELEASED) --count $(BUILD)/profiles --rows 10000 --rounds 1 $(BENCH)

# Its figures mean nothing: it reuses test-promises' build of the release, and test-go's of modernc.
bench-quick: all $(BENCH_NEEDS) $(RELEASED)/build/$(EXT_NAME)
	@$(GO_ENV) $(BENCH_RUN) $(RELEASED)/build/$(EXT_NAME) --rows 1000 --rounds 1 $(BENCH)

lint-python: $(BENCH_NEEDS)
