# make fuzz        each libFuzzer target for FUZZ_SECONDS, or for FUZZ_RUNS inputs, under ASan and UBSan
# make fuzz-import one of them; the others are fuzz-arguments, fuzz-hostile, fuzz-readers and fuzz-run
# make fuzz-quick  the few seconds of each that CI runs

FUZZ = $(BUILD)/fuzz
FUZZ_TARGETS = arguments hostile import readers run
FUZZ_CFLAGS = -O2 -g -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all \
  -fno-sanitize-coverage=trace-cmp,stack-depth,indirect-calls
# Most of the time goes to SQLite's compiler and to splitting scripts, so those are made cheap.
FUZZ_ASAN = intercept_strstr=0:intercept_strspn=0:intercept_strchr=0:malloc_context_size=0
FUZZ_RUNS ?= -1
FUZZ_SECONDS ?= $(if $(filter -1,$(FUZZ_RUNS)),600,0)
FUZZ_PARTS = $(patsubst %,$(FUZZ)/harness/%.o,target pool cases disk host)

.PHONY: fuzz fuzz-quick fuzz-library $(FUZZ_TARGETS:%=fuzz-%)

fuzz fuzz-quick: $(FUZZ_TARGETS:%=fuzz-%)

# libFuzzer runs all its seeds before it looks at the clock, so CI takes a sample of them.
fuzz-quick: FUZZ_SECONDS = 3
fuzz-quick: FUZZ_FLAGS = -seed=1
fuzz-quick: export SEEDS_ONE_IN = 8

fuzz-library:
	$(MAKE) --no-print-directory CC=clang BUILD=$(FUZZ) CFLAGS='$(FUZZ_CFLAGS)' all

$(FUZZ)/harness/%.o: tests/fuzz/%.c $(wildcard tests/fuzz/*.h tests/faults/*.h) $(HEADERS)
	@mkdir -p $(@D)
	clang $(HARNESS_CFLAGS) -Iext $(CPPFLAGS) -O1 -g -c -o $@ $<

$(FUZZ)/harness/%.o: tests/faults/%.c $(wildcard tests/faults/*.h)
	@mkdir -p $(@D)
	clang $(HARNESS_CFLAGS) $(CPPFLAGS) -O1 -g -c -o $@ $<

$(FUZZ_TARGETS:%=$(FUZZ)/%): $(FUZZ)/%: $(FUZZ)/harness/%.o $(FUZZ_PARTS)
	clang -fsanitize=address,undefined,fuzzer -rdynamic $(LDFLAGS) -o $@ $(filter %.o,$^) \
	  $(LINKED) -lsqlite3

$(FUZZ)/harness/strncmp.o: HARNESS_CFLAGS += -fsanitize=address
$(FUZZ)/hostile $(FUZZ)/import: $(FUZZ)/harness/strncmp.o

$(FUZZ)/readers: fuzz-library
$(FUZZ)/readers: LINKED = $(OBJECTS:$(BUILD)/%=$(FUZZ)/%)

# A dictionary also gets the words that the source has in quotes.
$(FUZZ)/import.dict: WORDS = grep -oh '"[A-Za-z_<>|.*-]\{2,\}"' ext/import/formats/*.c | tr -d '"*' | \
  tr '|.' '\n\n' | sed -n 's/..*/"\\"&\\""/p'
$(FUZZ)/arguments.dict: WORDS = grep -oh 'key = "[a-z_]*"' $(SOURCES) | sed 's/.*"\(.*\)"/"\\"\1\\":"/'
$(FUZZ)/run.dict: WORDS = grep -oh '"behalf_[a-z_]*"' $(SOURCES)
$(FUZZ)/hostile.dict: WORDS = sed -n 's/^-- \([a-z-]*\)$$/"\\x0a\1\\x0a"/p' tests/faults/cases.sql

$(FUZZ)/%.dict: tests/fuzz/%.dict $(SOURCES) tests/faults/cases.sql
	@mkdir -p $(@D)
	{ cat $<; $(WORDS) | sort -u; } > $@

$(FUZZ)/readers.dict: $(FUZZ)/import.dict
	cp $< $@

# The second folder has quotes in its ids, names and titles, which break any SQL that splices one.
fuzz-import fuzz-readers: FUZZ_INPUTS = tests/fuzz/transcripts tests/fuzz/quoted
# These two spend most of their time in SQLite's compiler. Their leaks are counted at the end.
fuzz-hostile fuzz-import: export POOL = 1
fuzz-hostile fuzz-import: FUZZ_LEAKS = -detect_leaks=0
# Its seeds are few and cheap.
fuzz-run: export SEEDS_ONE_IN = 1

# An input that fails lands in $(FUZZ).
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzz-library $(FUZZ)/% $(FUZZ)/%.dict
	@mkdir -p $(FUZZ)/corpus/$*
	@if ASAN_OPTIONS=$(FUZZ_ASAN) \
	  BEHALF=$(FUZZ)/behalf SEEDS=$(FUZZ)/corpus/$* $(FUZZ)/$* -dict=$(FUZZ)/$*.dict -max_len=4096 \
	  -runs=$(FUZZ_RUNS) -max_total_time=$(FUZZ_SECONDS) -timeout=120 -entropic_scale_per_exec_time=1 \
	  -artifact_prefix=$(FUZZ)/$*- $(FUZZ_LEAKS) $(FUZZ_FLAGS) \
	  $(FUZZ)/corpus/$* $(FUZZ_INPUTS) > $(FUZZ)/$*.log 2>&1; \
	then echo "$*: $$(grep -E '^(Done|Of) [0-9]' $(FUZZ)/$*.log)"; echo '1 passed, 0 failed'; \
	else tail -n 60 $(FUZZ)/$*.log; echo '0 passed, 1 failed'; exit 1; fi
