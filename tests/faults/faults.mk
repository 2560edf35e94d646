# make test-faults        each fault at each place in our code, 1,000 kills, and eight processes contending
# make test-faults-quick  the seeded sample of that which CI runs
# make sanitize-faults    the same, less finely, under ASan and UBSan

.PHONY: test-faults test-faults-quick sanitize-faults

HARNESS_CFLAGS = -std=c11 $(WARNINGS)
FAULT_PROGRAMS = $(addprefix $(BUILD)/faults/,inject kill contend approve)
FAULT_PARTS = $(patsubst %,$(BUILD)/faults/%.o,cases disk heap host process site)

$(BUILD)/faults/%.o: tests/faults/%.c $(wildcard tests/faults/*.h)
	@mkdir -p $(@D)
	$(CC) $(HARNESS_CFLAGS) $(CPPFLAGS) $(CFLAGS) -c -o $@ $<

$(FAULT_PROGRAMS): %: %.o $(FAULT_PARTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -lsqlite3

test-faults-quick: export POINTS ?= 1
test-faults-quick: export KILLS ?= 8
test-faults-quick: export ROUNDS ?= 20

test-faults test-faults-quick: all $(FAULT_PROGRAMS)
	status=0; for program in $(FAULT_PROGRAMS); do \
	  BEHALF=$(BUILD)/behalf $$program || status=1; done; exit $$status

# The harness counts the blocks itself, which is quicker than ASan's search for leaks.
sanitize-faults:
	DEPTH=4 KILLS=100 ROUNDS=100 ASAN_OPTIONS=detect_leaks=0:quarantine_size_mb=4 \
	  $(MAKE) --no-print-directory CC=gcc BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE_CFLAGS)' \
	  test-faults
