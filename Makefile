# make          build/behalf.so
# make demo     the story, in the sqlite3 shell; with DB=file, the shell on a tracked copy of yours
# make test     the tests; TESTS='scope replace' runs some
# make sanitize the Tcl tests under ASan and UBSan
# make lint     clang-format, clang-tidy, ruff and mypy
# make bench    speed, size and memory beside the peers

BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS = -Wall -Wextra -Wshadow -Wvla
EXT_CFLAGS = -std=c11 $(WARNINGS) -fPIC -fvisibility=hidden -Iext

SOURCES = $(sort $(wildcard ext/*.c ext/*/*.c))
HEADERS = $(sort $(wildcard ext/*/*.h))
SQL = $(sort $(wildcard sql/*.sql sql/*/*.sql))
OBJECTS = $(SOURCES:ext/%.c=$(BUILD)/obj/%.o) $(BUILD)/obj/templates.o

.PHONY: all test-tcl clean
.DELETE_ON_ERROR:

all: $(BUILD)/behalf.so

# nodelete: SQLite unloads a library whose entry point fails, though it may have registered functions.
$(BUILD)/behalf.so: $(OBJECTS)
	$(CC) -shared -Wl,-z,nodelete $(CFLAGS) $(LDFLAGS) -o $@ $^

$(BUILD)/obj/%.o: ext/%.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(EXT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/obj/templates.o: $(BUILD)/templates.c $(HEADERS)
	@mkdir -p $(@D)
	$(CC) $(EXT_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(BUILD)/templates.c: sql/embed.awk $(SQL)
	@mkdir -p $(@D)
	awk -f sql/embed.awk $(SQL) > $@

test-tcl: all
	BEHALF=$(BUILD)/behalf tclsh tests/all.tcl $(TESTS)

clean:
	rm -rf $(BUILD)
