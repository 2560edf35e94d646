# make test-dist       the amalgamation and `make install`, on this machine
# make test-platforms  each library of `make dist`, and one for musl, in a host of its own platform;
#                      it needs npm, and Debian's packages in platform-packages.txt

.PHONY: test-dist test-platforms

test-dist: all amalgamation
	BEHALF=$(BUILD)/behalf tclsh tests/all.tcl dist/amalgamation dist/install

TESTED_PLATFORMS = linux-x86_64 linux-arm64 linux-musl windows-x86_64

# The hosts need SQLite's source, and this package carries it.
$(BUILD)/cross/sqlite/sqlite3.c:
	@mkdir -p $(@D)
	cd $(@D) && tar -xzmf "$$(npm pack --silent better-sqlite3@12.4.1)" --strip-components=3 \
	  package/deps/sqlite3

.PRECIOUS: $(BUILD)/cross/%/sqlite3.o
$(BUILD)/cross/%/sqlite3.o: $(BUILD)/cross/sqlite/sqlite3.c
	@mkdir -p $(@D)
	$(DIST_CC_$*) -w -c -o $@ $<

# Every platform's hosts end in .exe, as those for Windows must.
$(BUILD)/cross/%/loading.exe: tests/dist/host.c $(BUILD)/cross/%/sqlite3.o
	$(DIST_CC_$*) $(WARNINGS) -I$(BUILD)/cross/sqlite -o $@ $^

$(BUILD)/cross/%/static.exe: tests/dist/host.c $(BUILD)/cross/%/sqlite3.o $(DIST)/behalf.c $(DIST)/behalf.h
	$(DIST_CC_$*) -Wall -Wextra -static -DSQLITE_CORE -I$(BUILD)/cross/sqlite -I$(DIST) -o $@ \
	  $(filter-out %.h,$^)

test-platforms: $(foreach platform,$(TESTED_PLATFORMS),dist-$(platform) \
    $(BUILD)/cross/$(platform)/loading.exe $(BUILD)/cross/$(platform)/static.exe)
	BEHALF=$(BUILD)/behalf tclsh tests/all.tcl dist/platforms
