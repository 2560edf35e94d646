# What a release holds, in $(BUILD)/dist. docs/install.md lists it.

DIST = $(BUILD)/dist
CROSS = $(BUILD)/cross
DIST_PLATFORMS ?= linux-x86_64 linux-arm64 linux-musl linux-musl-arm64 windows-x86_64 \
  macos-arm64 macos-x86_64

# Zig is one compiler for every platform. Unless told, it adds UBSan to an unoptimized build.
ZIG = $(BUILD)/venv/zig/zig
ZIG_CC = $(ZIG) cc -fno-sanitize=undefined -target
DIST_CC_linux-x86_64 ?= $(ZIG_CC) x86_64-linux-gnu.2.17
DIST_CC_linux-arm64 ?= $(ZIG_CC) aarch64-linux-gnu.2.17
DIST_CC_linux-musl ?= $(ZIG_CC) x86_64-linux-musl
DIST_CC_linux-musl-arm64 ?= $(ZIG_CC) aarch64-linux-musl
DIST_CC_windows-x86_64 ?= $(ZIG_CC) x86_64-windows-gnu
DIST_CC_macos-arm64 ?= $(ZIG_CC) aarch64-macos.11.0
DIST_CC_macos-x86_64 ?= $(ZIG_CC) x86_64-macos.11.0
DIST_CFLAGS ?= -O2 -s
# Where the archives will be published, for the sqlpkg manifest.
DIST_URL ?= .
SQLITE_HEADERS ?= /usr/include

.PHONY: amalgamation dist packages unit check-unit FORCE

amalgamation: $(DIST)/behalf.c $(DIST)/behalf.h $(DIST)/LICENSE

dist: amalgamation packages

DIST_VENV = $(BUILD)/venv/dist

packages: $(DIST_VENV)/installed $(DIST_PLATFORMS:%=dist-%)
	$(DIST_VENV)/bin/python ext/dist/package.py $(DIST) $(CROSS) '$(DIST_URL)' $(DIST_PLATFORMS)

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
$(CROSS)/include/sqlite3ext.h: $(SQLITE_HEADERS)/sqlite3.h $(SQLITE_HEADERS)/sqlite3ext.h
	@mkdir -p $(@D)
	cp $^ $(@D)

$(ZIG): | $(UV)
	$(UV) venv --quiet --clear --no-project --python $(PYTHON) $(@D)
	$(UV_INSTALL) $(@D)/bin/python ziglang==0.15.2
	cd $(@D) && ln -s lib/python*/site-packages/ziglang/zig .

export ZIG_GLOBAL_CACHE_DIR ?= $(abspath $(BUILD))/zig-cache
export ZIG_LOCAL_CACHE_DIR ?= $(ZIG_GLOBAL_CACHE_DIR)

# The command that compiles for a platform. The file changes only when the command does.
.SECONDEXPANSION:
.PRECIOUS: $(CROSS)/%/compiler $(CROSS)/%/behalf.o $(CROSS)/%/musl.so
$(CROSS)/%/compiler: FORCE | $$(filter $(ZIG),$$(DIST_CC_$$*))
	@command -v $(firstword $(DIST_CC_$*) -) >/dev/null || { echo "make dist: no compiler for $*" \
	  "$(DIST_CC_$*:%=(%))"; echo "Install it, or name one in DIST_CC_$*; see docs/install.md"; exit 1; } >&2
	@mkdir -p $(@D)
	@echo '$(DIST_CC_$*) $(DIST_CFLAGS)' > $@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

$(CROSS)/%/behalf.o: $(CROSS)/%/compiler $(DIST)/behalf.c $(CROSS)/include/sqlite3ext.h
	$(DIST_CC_$*) -std=c11 -fPIC -fvisibility=hidden -I$(CROSS)/include $(DIST_CFLAGS) -c -o $@ \
	  $(DIST)/behalf.c

# A musllinux wheel must call the C library by Alpine's name, where compilers write libc.so. So we
# link to an empty library of that name. musl's loader answers to either name on any system.
MUSL_NAME_linux-musl = libc.musl-x86_64.so.1
MUSL_NAME_linux-musl-arm64 = libc.musl-aarch64.so.1
MUSL_LDFLAGS = -nostdlib -Wl,--no-as-needed

$(CROSS)/%/musl.so: $(CROSS)/%/compiler
	$(DIST_CC_$*) -shared -nostdlib -Wl,-soname,$(MUSL_NAME_$*) -o $@ -x c /dev/null

# A make of its own links the library, since the compiler decides the name and the linker's flags.
dist-%: $(CROSS)/%/behalf.o $$(if $$(MUSL_NAME_$$*),$(CROSS)/%/musl.so)
	$(MAKE) --no-print-directory BUILD=$(<D) CC='$(DIST_CC_$*)' CFLAGS='$(DIST_CFLAGS)' OBJECTS=$< \
	  $(if $(MUSL_NAME_$*),LDFLAGS='$(MUSL_LDFLAGS) $(lastword $^)') \
	  DESTDIR= LIBDIR=$(DIST)/$* install spare
