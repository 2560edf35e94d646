# What a release holds, in $(BUILD)/dist. docs/install.md says what each compiler is.

DIST = $(BUILD)/dist
DIST_PLATFORMS ?= linux-x86_64 linux-arm64 windows-x86_64
DIST_CC_linux-x86_64 ?= x86_64-linux-gnu-gcc
DIST_CC_linux-arm64 ?= aarch64-linux-gnu-gcc
DIST_CC_linux-musl ?= musl-gcc
DIST_CC_windows-x86_64 ?= x86_64-w64-mingw32-gcc
DIST_CFLAGS ?= -O2 -s
SQLITE_HEADERS ?= /usr/include

.PHONY: amalgamation dist unit check-unit FORCE

amalgamation: $(DIST)/behalf.c $(DIST)/behalf.h $(DIST)/LICENSE

dist: amalgamation $(DIST_PLATFORMS:%=dist-%)

# The system's headers in files.c define many short names, so that file comes last.
LAST_IN_UNIT = ext/import/input/files.c

$(BUILD)/unit.c: ext/dist/unit.c $(SOURCES) FORCE
	@mkdir -p $(@D)
	@{ sed '/^#include/d' $<; printf '#include "%s"\n' \
	  $(patsubst ext/%,%,$(filter-out $(LAST_IN_UNIT),$(SOURCES)) $(LAST_IN_UNIT)); } > $@

unit: $(BUILD)/unit.c
	cp $< ext/dist/unit.c

check-unit: $(BUILD)/unit.c
	@diff ext/dist/unit.c $< || { echo 'ext/dist/unit.c is out of date; run make unit' >&2; exit 1; }

$(DIST)/behalf.c: ext/dist/amalgamate.awk ext/dist/unit.c $(BUILD)/templates.c $(BUILD)/checked | check-unit
	@mkdir -p $(@D)
	awk -f $(wordlist 1,3,$^) > $@

$(DIST)/behalf.h: ext/dist/behalf.h
$(DIST)/LICENSE: LICENSE
$(DIST)/behalf.h $(DIST)/LICENSE:
	@mkdir -p $(@D)
	cp $< $@

# SQLite's headers serve every platform, but the others beside them do not.
$(BUILD)/cross/include/sqlite3ext.h: $(SQLITE_HEADERS)/sqlite3.h $(SQLITE_HEADERS)/sqlite3ext.h
	@mkdir -p $(@D)
	cp $^ $(@D)

dist-%: $(BUILD)/cross/include/sqlite3ext.h
	@command -v $(firstword $(DIST_CC_$*) -) >/dev/null || { echo "make dist: no compiler for $*" \
	  "$(DIST_CC_$*:%=(%))"; echo "Install it, or name one in DIST_CC_$*; see docs/install.md"; exit 1; } >&2
	$(MAKE) --no-print-directory BUILD=$(BUILD)/cross/$* CC='$(DIST_CC_$*)' CFLAGS='$(DIST_CFLAGS)' \
	  CPPFLAGS=-I$(<D) DESTDIR= LIBDIR=$(DIST)/$* install
