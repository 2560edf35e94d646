# make test-versions        the Tcl tests on the oldest SQLite that we support and on the newest
# make test-versions-quick  the part of that which CI runs
# make test-sqlite-3.45.3   the Tcl tests on any version that conda-forge has

SQLITE_VERSIONS = 3.37.0 3.53.4

.PHONY: test-versions test-versions-quick
.PRECIOUS: $(BUILD)/sqlite/%/installed

test-versions test-versions-quick: $(SQLITE_VERSIONS:%=test-sqlite-%)

# CI leaves out files that are slow, and whose SQL the others run too.
test-versions-quick: TESTS = -base/build -base/errors -schema/upgrade \
  -scope/attribution -capture/attached -capture/keys \
  -capture/replace -capture/shapes -capture/writes -rules/keep -rules/keep_random -rules/lineage \
  -rules/one_id -rules/rules -conversation/growth -query/asof -query/effects -query/graph \
  -query/history -import/property -docs/demo
test-versions-quick: export FEW_VARIANTS = 1
test-versions-quick: export SEEDS = 10

$(BUILD)/sqlite/%/installed:
	sh tests/conda.sh $(@D) sqlite=$*
	@touch $@

$(BUILD)/sqlite/missing.so: tests/versions/missing.c
	@mkdir -p $(@D)
	$(CC) -shared -fPIC $(WARNINGS) -o $@ $<

# The library takes the place of the system's in tclsh, and its shell that of the system's shell.
test-sqlite-%: all $(BUILD)/sqlite/%/installed $(BUILD)/sqlite/missing.so
	home=$$(cd $(BUILD)/sqlite && pwd) && \
	  PATH="$$home/$*/bin:$$PATH" LD_PRELOAD="$$home/$*/lib/libsqlite3.so.0 $$home/missing.so" \
	  SQLITE_VERSION=$* BEHALF=$(BUILD)/behalf tclsh tests/all.tcl $(TESTS)
