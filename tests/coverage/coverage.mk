# make coverage  the share of the C that the Tcl tests and the fault tests run; it fails below 95% of
#                lines or 90% of branches. build/coverage/report.txt lists what they miss.

COVERAGE = $(BUILD)/coverage

.PHONY: coverage coverage-report

# Without the asserts, whose failing branch no test can take.
coverage: $(BUILD)/venv/coverage/installed
	rm -rf $(COVERAGE)
	CONTEXT=1 DEPTH=4 KILLS=10 ROUNDS=40 $(MAKE) --no-print-directory CC=gcc BUILD=$(COVERAGE) \
	  CFLAGS='-O0 -g -DNDEBUG --coverage' LDFLAGS=-Wl,--exclude-libs,ALL \
	  test-tcl test-faults
	$(MAKE) --no-print-directory coverage-report

# Each fork adds its parent's counts again, so huge ones are to be expected.
coverage-report: $(BUILD)/venv/coverage/installed
	$(BUILD)/venv/coverage/bin/gcovr --root . --filter ext/ $(COVERAGE)/obj --print-summary \
	  --txt $(COVERAGE)/report.txt --json $(COVERAGE)/report.json \
	  --gcov-suspicious-hits-threshold 0 --fail-under-line 95 --fail-under-branch 90
