# make               build/behalf.so, or .dylib or .dll
# make demo          a story and an incident, in the sqlite3 shell; with DB=file, on a tracked copy of yours
# make install       the library, into DESTDIR and PREFIX; `make uninstall` removes it
# make amalgamation  build/dist/behalf.c and behalf.h
# make unit          list the C files for the amalgamation and for Go; run it after adding one
# make dist          what a release would publish, for every platform
# make test          the Tcl tests; TESTS='scope undo/tables' runs some, and TESTS=-undo the others
# make test-tcl      the same, with all the seeds and cases of the longest
# make test-clients  the packages, and real clients of every kind
# make test-promises this build against the last release
# make sanitize      the Tcl tests under ASan and UBSan
# make test-faults   injected faults and killed writers; see also fuzz and coverage in docs/testing.md
# make sql           a rendered template: NAME='key NEW' SETUP='CREATE TABLE t (a PRIMARY KEY)'
# make lint           every language's formatter and linter
# make bench         speed, size and memory beside the peers; BENCH='writes --rows 10000' runs less

BUILD ?= build
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
# The system's Python: many other builds cannot load SQLite extensions.
PYTHON ?= /usr/bin/python3
CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wshadow -Wvla -Werror=incompatible-pointer-types $(if $(WERROR),-Werror)
EXT_CFLAGS = -std=c11 $(WARNINGS) -fPIC -fvisibility=hidden -Iext

# The compiler says which platform it builds for. Zig cannot when its target names a version of
# glibc, and then the default is right.
MACHINE := $(shell $(CC) -dumpmachine 2>/dev/null)
ifneq ($(findstring darwin,$(MACHINE))$(findstring macos,$(MACHINE)),)
  EXT_NAME = behalf.dylib
  EXT_LDFLAGS = -dynamiclib -Wl,-install_name,@rpath/$(EXT_NAME)
  SPARE_LDFLAGS = -Wl,-install_name,@rpath/spare/$(EXT_NAME)
  # Apple's SQLite is built without extensions, and so are its headers.
  EXT_CFLAGS += $(addprefix -I,$(wildcard /opt/homebrew/opt/sqlite/include /usr/local/opt/sqlite/include))
else ifneq ($(findstring mingw,$(MACHINE))$(findstring windows,$(MACHINE)),)
  EXT_NAME = behalf.dll
  EXT_LDFLAGS = -shared -static-libgcc
  SPARE_LDFLAGS = -Wl,--image-base,0x190000000
else
  EXT_NAME = behalf.so
  # SQLite unloads a library whose entry point fails, though it may have registered functions.
  EXT_LDFLAGS = -shared -Wl,-z,nodelete
  SPARE_LDFLAGS = -Wl,-soname,behalf-spare.so
endif

# The last release, which the promises and the benchmark are held to.
RELEASED_COMMIT = ee83cb534055523fd9a9deefcfce16a96cf49fcb
RELEASED = $(BUILD)/released/$(RELEASED_COMMIT)

# Each has a folder in ext/, sql/ and tests/, and uses only those before it.
SUBJECTS = base schema scope seal capture rules undo forget track conversation guard query restore script import

PACKAGES = ext/dist/% ext/go/% ext/node/% ext/python/%
SOURCES = $(sort $(filter-out $(PACKAGES),$(wildcard ext/*.c ext/*/*.c ext/*/*/*.c)))
HEADERS = $(sort $(filter-out $(PACKAGES),$(wildcard ext/*/*.h ext/*/*/*.h)))
SQL = $(sort $(wildcard sql/*.sql sql/*/*.sql sql/*/*/*.sql))
OBJECTS = $(SOURCES:ext/%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/templates.o

.PHONY: all spare demo sql install uninstall test test-tcl test-undo test-guard test-clients sanitize \
  sanitize-quick sanitized-library lint lint-c lint-python clean
.DELETE_ON_ERROR:

all: $(BUILD)/$(EXT_NAME)

$(BUILD)/$(EXT_NAME): $(BUILD)/checked $(OBJECTS)
	$(CC) $(EXT_LDFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS)

# A wheel holds the library twice; see path_for in _library.py. uv installs equal files as hard
# links, which the loader takes for one library, so the spare must differ. It is linked again with
# a harmless flag, since editing a copy would break its signature on macOS.
spare: $(BUILD)/spare/$(EXT_NAME)

$(BUILD)/spare/$(EXT_NAME): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(EXT_LDFLAGS) $(SPARE_LDFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/obj/%.o: ext/%.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(EXT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/obj/templates.o: $(BUILD)/templates.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(EXT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/templates.c: sql/embed.awk $(SQL)
	@mkdir -p $(@D)
	@LC_ALL=C awk -f sql/embed.awk $(SQL) > $@

$(BUILD)/checked: sql/check.awk $(SQL) $(SOURCES) $(HEADERS)
	@mkdir -p $(@D)
	@LC_ALL=C awk -v subjects='$(SUBJECTS)' -f $^
	@touch $@

install: all
	install -d "$(DESTDIR)$(LIBDIR)"
	install -m 755 $(BUILD)/$(EXT_NAME) "$(DESTDIR)$(LIBDIR)"

uninstall:
	rm -f "$(DESTDIR)$(LIBDIR)/$(EXT_NAME)"

# The tests start Python hundreds of times, and each start would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE
export PYTHONPYCACHEPREFIX = $(abspath $(BUILD))/bytecode

UV = $(BUILD)/uv/bin/uv
UV_INSTALL = $(UV) pip install --quiet --python
VENV_PYTHON = $(PYTHON)

$(UV):
	$(PYTHON) -m venv $(BUILD)/uv
	$(@D)/python -m pip install --quiet --disable-pip-version-check uv==0.14.0

# A venv for each requirements.txt, however deep in tests/. One venv may lie inside another.
# Each is seeded with pip, which the tests of installing use as a user would.
$(BUILD)/venv/%/installed: tests/%/requirements.txt | $(UV)
	rm -rf $(@D)/bin $(@D)/lib
	$(UV) venv --quiet --seed --allow-existing --no-project --python $(VENV_PYTHON) $(@D)
	$(UV_INSTALL) $(@D)/bin/python -r $<
	@touch $@

include ext/dist/dist.mk $(wildcard ext/node/dist.mk)

# The path goes unexpanded through the environment, so that it may hold any character.
unexport DB
demo: export DEMO_DB := $(value DB)
demo: all
	@sh docs/demo/run.sh $(BUILD) "$$DEMO_DB"

$(BUILD)/render: tests/base/render.c $(BUILD)/checked $(OBJECTS)
	$(CC) $(EXT_CFLAGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< $(OBJECTS) -lsqlite3

unexport NAME SETUP
sql: export SQL_NAME := $(value NAME)
sql: export SQL_SETUP := $(value SETUP)
sql: $(BUILD)/render
	@$< "$$SQL_NAME" "$$SQL_SETUP"

# Fewer seeds and cases in the longest tests; see quick_or_full in tests/common.tcl.
test sanitize-quick test-versions-quick: export QUICK = 1

# The tests use two cores, and so does the build that they wait for.
ifeq ($(MAKECMDGOALS),test)
  MAKEFLAGS += -j2
endif

test test-tcl: all
	BEHALF=$(BUILD)/behalf tclsh tests/all.tcl $(TESTS)

test-undo: all
	SEEDS=10000 BEHALF=$(BUILD)/behalf tclsh tests/all.tcl undo/model undo/property

test-guard: all
	SEEDS=$${SEEDS:-2000} BEHALF=$(BUILD)/behalf tclsh tests/all.tcl guard/property

test-clients: test-go test-python test-python-newest test-bi test-replication test-node test-migrations

SANITIZE_CFLAGS = -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined \
  -fno-sanitize-recover=all

sanitized-library:
	$(MAKE) --no-print-directory CC=gcc BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE_CFLAGS)' all

# What CI runs: a file or two for each folder of the C.
sanitize-quick: TESTS = base/errors base/loading scope/inherit scope/scope scope/tool_call \
  seal/tamper capture/property rules/move rules/rules \
  undo/conflicts undo/diff undo/matching restore/restore forget/erase forget/prune \
  track/alter conversation/damaged query/asof query/check query/graph query/why \
  guard/forgetting guard/proposals guard/run guard/screen guard/where \
  import/chatgpt import/claude_cli import/input
sanitize-quick: export SEEDS = 5
# ASan's checks of these two take most of the time where a long script is split into tokens.
sanitize-quick: ASAN_SKIPPED = :intercept_strspn=0:intercept_strstr=0
sanitize-quick: export TCLTEST_OPTIONS = -skip {errors-interrupt-*_track-* \
  errors-interrupt-*_lineage-* errors-interrupt-query-only}

# tclsh is not built with ASan, so the runtime is preloaded. That runtime is GCC's. No leak is
# suppressed: Tcl and SQLite are in the stack of each of ours, so naming either would hide them all.
sanitize sanitize-quick: sanitized-library
	SANITIZE=1 FEW_VARIANTS=1 BEHALF=$(BUILD)/sanitize/behalf LD_PRELOAD="$$(gcc -print-file-name=libasan.so)" \
	  ASAN_OPTIONS=detect_leaks=1:detect_stack_use_after_return=1:quarantine_size_mb=16$(ASAN_SKIPPED) \
	  UBSAN_OPTIONS=print_stacktrace=1 SEEDS=$${SEEDS:-25} \
	  tclsh tests/all.tcl $(TESTS)

LINTED_C = $(SOURCES) $(sort $(wildcard tests/*.c tests/*/*.c))
# How many states the static analyzer explores in each function. Its own default is 225000, which
# takes several times as long.
TIDY_NODES ?= 40000
LINT_BIN = $(BUILD)/venv/lint/bin
MYPY = -m mypy --config-file tests/clients/python/mypy.ini --cache-dir $(BUILD)/mypy

lint: lint-c lint-python lint-go lint-node

lint-c:
	clang-format --dry-run -Werror $(LINTED_C) $(HEADERS) $(wildcard ext/dist/*.h tests/*.h tests/*/*.h)
	printf '%s\n' $(LINTED_C) | xargs -P "$$(nproc)" -I {} clang-tidy --quiet {} -- \
	  $(EXT_CFLAGS) $(CPPFLAGS) -fno-caret-diagnostics \
	  -Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)

# mypy spends most of its time on the frameworks' types. The package goes first, and leaves them in
# the cache for the benchmark.
lint-python: $(BUILD)/venv/lint/installed lint-python-package
	$(LINT_BIN)/ruff check --no-cache .
	$(LINT_BIN)/ruff format --no-cache --check .
	$(BENCH_PYTHON) $(MYPY) tests/bench

# Each kind of client, and each long run, has its targets beside its tests.
include $(sort $(wildcard tests/*/*.mk tests/*/*/*.mk))

clean:
	rm -rf $(BUILD)
