# make bench-instructions  the writes and overheads in instructions, not time; it needs valgrind

.PHONY: bench-instructions

bench-instructions: all $(BUILD)/venv/bench/installed
	@PYTHONPATH=tests $(BUILD)/venv/bench/bin/python -m bench.instructions \
	  --library $(BUILD)/behalf $(BENCH)
