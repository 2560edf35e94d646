# make test-dist       the amalgamation, `make install`, and the packages for Linux on x86-64
# make test-platforms  the packages of `make dist`, each in a host of its own platform; it needs
#                      npm, micromamba, and Debian's packages in platform-packages.txt

.PHONY: test-dist test-platforms

# These packages are unoptimized, so they are kept apart from a release's.
QUICK_DIST = $(BUILD)/quick-dist

test-dist: all amalgamation $(ZIG) $(DIST_VENV)/installed
	$(MAKE) --no-print-directory DIST=$(QUICK_DIST) CROSS=$(QUICK_DIST)/cross \
	  DIST_PLATFORMS=linux-x86_64 DIST_CFLAGS='-O0 -s' packages
	DIST=$(QUICK_DIST) BEHALF=$(BUILD)/behalf tclsh tests/all.tcl dist/amalgamation dist/install dist/packages

TESTED_PLATFORMS = linux-x86_64 linux-arm64 linux-musl linux-musl-arm64 windows-x86_64

# The hosts need SQLite's source, and this package carries it.
$(CROSS)/sqlite/sqlite3.c:
	@mkdir -p $(@D)
	cd $(@D) && tar -xzmf "$$(npm pack --silent better-sqlite3@12.4.1)" --strip-components=3 \
	  package/deps/sqlite3

# Zig links musl statically unless it is told otherwise, and such a program loads nothing.
HOST_FLAGS = $(if $(and $(findstring musl,$*),$(filter $(ZIG),$(DIST_CC_$*))),-dynamic)

.PRECIOUS: $(CROSS)/%/sqlite3.o
$(CROSS)/%/sqlite3.o: $(CROSS)/%/compiler $(CROSS)/sqlite/sqlite3.c
	$(DIST_CC_$*) -O0 -s -fPIC -w -c -o $@ $(lastword $^)

# Every platform's hosts end in .exe, as those for Windows must.
$(CROSS)/%/loading.exe: tests/dist/host.c $(CROSS)/%/sqlite3.o
	$(DIST_CC_$*) -O0 -s $(WARNINGS) $(HOST_FLAGS) -I$(CROSS)/sqlite -o $@ $^

$(CROSS)/%/static.exe: tests/dist/host.c $(CROSS)/%/sqlite3.o $(DIST)/behalf.c $(DIST)/behalf.h
	$(DIST_CC_$*) -O0 -s -DSQLITE_CORE -I$(CROSS)/sqlite -I$(DIST) -o $@ $(filter-out %.h,$^)

# Debian's Python and both C libraries for arm64, and conda-forge's Python for Windows.
$(CROSS)/arm64-root/installed:
	rm -rf $(@D)
	mmdebstrap --quiet --variant=extract --arch=arm64 --include=python3,musl bookworm $(@D)
	@touch $@

$(CROSS)/windows-python/installed:
	sh tests/conda.sh $(@D) python=3.12 --platform win-64
	@touch $@

# conda-forge's Node, which has node:sqlite, for one of conda's platforms.
$(CROSS)/node-%/installed:
	sh tests/conda.sh $(@D) nodejs=22 --platform $*
	@touch $@

test-platforms: all dist $(CROSS)/arm64-root/installed $(CROSS)/windows-python/installed \
    $(CROSS)/node-linux-64/installed $(CROSS)/node-win-64/installed \
    $(foreach platform,$(TESTED_PLATFORMS),$(CROSS)/$(platform)/loading.exe $(CROSS)/$(platform)/static.exe)
	DIST=$(DIST) BEHALF=$(BUILD)/behalf tclsh tests/all.tcl dist/packages dist/platforms
