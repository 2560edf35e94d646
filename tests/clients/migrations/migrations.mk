# make test-migrations   docs/migrations.md's steps, under Django, Alembic and sqlite-utils

.PHONY: test-migrations
test-migrations: all $(BUILD)/venv/clients/migrations/installed
	BEHALF=$(abspath $(BUILD))/behalf $(BUILD)/venv/clients/migrations/bin/python -B -m pytest -q \
	  -p no:cacheprovider --confcutdir tests/clients/migrations tests/clients/migrations
