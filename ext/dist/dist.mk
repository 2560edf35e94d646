# What a release holds, in $(BUILD)/dist. docs/install.md says what each compiler is.

DIST = $(BUILD)/dist
DIST_PLATFORMS ?= linux-x86_64 linux-arm64 windows-x86_64
DIST_CC_linux-x86_64 ?= x86_64-linux-gnu-gcc
DIST_CC_linux-arm64 ?= aarch64-linux-gnu-gcc
DIST_CC_linux-musl ?= musl-gcc
DIST_CC_windows-x86_64 ?= x86_64-w64-mingw32-gcc
DIST_CFLAGS ?= -O2 -s
SQLITE_HEADERS ?= /usr/include

.PHONY: amalgamation dist

amalgamation: $(DIST)/behalf.c $(DIST)/behalf.h $(DIST)/LICENSE

dist: amalgamation $(DIST_PLATFORMS:%=dist-%)

$(DIST)/behalf.c: $(wildcard ext/dist/*.tcl) $(SOURCES) $(HEADERS) $(BUILD)/templates.c
	@mkdir -p $(@D)
	tclsh ext/dist/amalgamate.tcl ext sqlite3_behalf_init $(SOURCES) $(BUILD)/templates.c > $@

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
