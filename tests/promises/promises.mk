# make test-promises        random programs on the last release and on this build, and the release's
#                           files in this build; SEEDS and FIRST_SEED choose the programs
# make test-promises-quick  the seeded sample of that which CI runs

.PHONY: test-promises test-promises-quick

$(RELEASED)/Makefile:
	@git cat-file -e '$(RELEASED_COMMIT)^{commit}' 2>/dev/null || { \
	  echo 'the released commit $(RELEASED_COMMIT) is not in this copy; run' \
	    '"git fetch --unshallow" in a shallow clone, or else clone the whole repository' >&2; exit 1; }
	rm -rf $(RELEASED)
	mkdir -p $(RELEASED)
	git archive $(RELEASED_COMMIT) Makefile docs ext sql | tar -xmf - -C $(RELEASED)

# The release is built by its own Makefile, with no variable from our command line.
$(RELEASED)/build/$(EXT_NAME): MAKEOVERRIDES =
$(RELEASED)/build/$(EXT_NAME): $(RELEASED)/Makefile
	$(MAKE) -s -C $(RELEASED) BUILD=build CC='$(CC)' CFLAGS=-O1 WERROR= all

$(BUILD)/promises/clock.so: tests/promises/clock.c
	@mkdir -p $(@D)
	$(CC) -std=c11 -shared -fPIC $(WARNINGS) $(CPPFLAGS) -o $@ $<

test-promises-quick: export SEEDS ?= 4

test-promises test-promises-quick: all $(RELEASED)/build/$(EXT_NAME) $(BUILD)/promises/clock.so
	BEHALF=$(BUILD)/behalf RELEASED=$(RELEASED) CLOCK=$(BUILD)/promises/clock.so \
	  tclsh tests/all.tcl promises
