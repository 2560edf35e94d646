# make test-versions        the Tcl tests on the oldest SQLite that we support and on the newest
# make test-versions-quick  the part of that which CI runs, with both ways of PLANNER
# make test-planners        the Tcl tests under every PLANNER, on those two and the system's SQLite
# make test-sqlite-3.45.3   the Tcl tests on any version that conda-forge has
# make test-sqlite-newest   the same on the newest library that conda-forge has today

OLDEST_SQLITE = 3.37.0

.PHONY: test-versions test-versions-quick test-planners $(BUILD)/sqlite/newest/installed
.PRECIOUS: $(BUILD)/sqlite/%/installed

test-versions test-versions-quick: test-sqlite-$(OLDEST_SQLITE) test-sqlite-newest

# CI leaves out files that are slow, and whose SQL the others run too.
test-versions-quick: TESTS = -base/build -base/errors -base/limits -schema/upgrade \
  -scope/attribution -capture/attached -capture/keys \
  -capture/replace -capture/shapes -capture/writes -rules/keep -rules/keep_random -rules/lineage \
  -rules/one_id -rules/rules -conversation/growth -query/asof -query/effects \
  -query/history -query/walks -import/property -import/sealed -import/samples -track/property \
  -undo/model -docs/demo -schema/parts -schema/accidents -query/times -script/property -track/renames \
  -track/hidden -track/namesakes -base/untrusted -seal/tamper -import/progress -import/input \
  -dist/amalgamation -conversation/upgrade -conversation/model -track/suspend -track/added -track/repair \
  -seal/seal -forget/property -forget/children -capture/streamed -capture/mask -capture/rowids \
  -capture/erase_deleted -query/graph -undo/tables -script/script -track/alter -forget/conversations \
  -forget/choices -import/codex -import/claude_code -import/chatgpt -import/model -query/own_prompts \
  -undo/conflicts -undo/triggers -rules/statuses
test-versions-quick: export FEW_VARIANTS = 1
test-versions-quick: export SEEDS = 10
test-versions-quick: export PLANNER = reversed analyzed

# tests/common.tcl says what the ways are.
test-planners:
	for ways in reversed analyzed 'reversed analyzed'; do \
	  PLANNER=$$ways $(MAKE) --no-print-directory test-tcl test-versions || exit; \
	done

$(BUILD)/sqlite/%/installed:
	sh tests/conda.sh $(@D) sqlite=$*
	echo $* > $@

# Asked for on every run. conda-forge has a new library before it has that version's shell, so the
# system's shell stands in, with its own library.
$(BUILD)/sqlite/newest/installed:
	sh tests/conda.sh $(@D) libsqlite
	mkdir -p $(@D)/bin
	printf '#!/bin/sh\nexec env -u LD_PRELOAD %s "$$@"\n' "$$(command -v sqlite3)" > $(@D)/bin/sqlite3
	chmod +x $(@D)/bin/sqlite3
	ls $(@D)/conda-meta | sed -n 's/^libsqlite-\([0-9.]*\)-.*/\1/p' > $@

$(BUILD)/sqlite/missing.so: tests/versions/missing.c
	@mkdir -p $(@D)
	$(CC) -shared -fPIC $(WARNINGS) -o $@ $<

# The library takes the place of the system's in tclsh, and its shell that of the system's shell.
test-sqlite-%: all $(BUILD)/sqlite/%/installed $(BUILD)/sqlite/missing.so
	home=$$(cd $(BUILD)/sqlite && pwd) && version=$$(cat $$home/$*/installed) && \
	  PATH="$$home/$*/bin:$$PATH" LD_PRELOAD="$$home/$*/lib/libsqlite3.so.0 $$home/missing.so" \
	  SQLITE_VERSION=$${version:-$*} BEHALF=$(BUILD)/behalf \
	  tclsh tests/all.tcl $(TESTS)
