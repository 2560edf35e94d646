# make compare-ccusage  behalf_import's token totals beside ccusage's, on the public transcripts

CCUSAGE_VERSION = 20.0.24
CCUSAGE_DIR = $(BUILD)/ccusage-$(CCUSAGE_VERSION)
CCUSAGE = $(CCUSAGE_DIR)/node_modules/.bin/ccusage

.PHONY: compare-ccusage

$(CCUSAGE):
	npm install --prefix $(CCUSAGE_DIR) --loglevel=error --no-audit --no-fund ccusage@$(CCUSAGE_VERSION)

compare-ccusage: all $(CCUSAGE)
	BEHALF=$(BUILD)/behalf CCUSAGE=$(abspath $(CCUSAGE)) tclsh tests/ccusage/compare.tcl

# The benchmark times it too, where there is an npm to install it with.
bench: $(if $(shell command -v npm),$(CCUSAGE))
bench: export PATH := $(abspath $(dir $(CCUSAGE))):$(PATH)
