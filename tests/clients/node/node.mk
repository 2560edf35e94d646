# make test-node  the npm packages, outside the checkout, with better-sqlite3, node:sqlite and sql.js
# make lint-node  Biome, and TypeScript's check of the annotations

.PHONY: test-node lint-node

NODE_TOOLS = $(BUILD)/node-tools
NODE_BIN = $(NODE_TOOLS)/node_modules/.bin
NODE_SQLITE = $(NODE_TOOLS)/node_modules/better-sqlite3/build/Release/better_sqlite3.node

$(NODE_TOOLS)/installed: tests/clients/node/package.json tests/clients/node/package-lock.json
	mkdir -p $(@D) && cp $^ $(@D)
	cd $(@D) && npm ci --ignore-scripts --loglevel=error
	@touch $@

# From source and unoptimised, which takes seconds where its own flags take minutes.
$(NODE_SQLITE): $(NODE_TOOLS)/installed
	cd $(NODE_TOOLS)/node_modules/better-sqlite3 && MAKEFLAGS= CFLAGS=-O0 CXXFLAGS=-O0 \
	  npm run build-release >../../build.log 2>&1 || { cat ../../build.log; exit 1; }

# A Node that has node:sqlite. The one on the PATH runs better-sqlite3, and may be older.
NEW_NODE_VERSION ?= 26
NEW_NODE = $(BUILD)/node-$(NEW_NODE_VERSION)/bin/node

$(NEW_NODE):
	sh tests/conda.sh $(BUILD)/node-$(NEW_NODE_VERSION) nodejs=$(NEW_NODE_VERSION)

NODE_TEST_ENV = NODE_TOOLS=$(abspath $(NODE_TOOLS)) NEW_NODE=$(abspath $(NEW_NODE)) \
  LIBRARY=$(abspath $(BUILD)/$(EXT_NAME))
NODE_TEST = --test --test-reporter=./tests/clients/node/counted.mjs

test-node: all $(NODE_SQLITE) $(NEW_NODE)
	$(NODE_TEST_ENV) DRIVER=node:sqlite $(NEW_NODE) $(NODE_TEST) tests/clients/node/scopes.test.mjs
	$(NODE_TEST_ENV) DRIVER=better-sqlite3 node $(NODE_TEST) tests/clients/node/*.test.mjs

lint-node: $(NODE_TOOLS)/installed
	$(NODE_BIN)/biome ci --colors=off --error-on-warnings --indent-style=space --line-width=100 \
	  ext/node tests/clients/node package.json
	$(NODE_BIN)/tsc --noEmit --strict --allowJs --checkJs --module nodenext --types node \
	  --typeRoots $(NODE_TOOLS)/node_modules/@types ext/node/*.js
