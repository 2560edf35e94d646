# make test-migrations   docs/migrations.md's steps, under Django, Alembic and sqlite-utils

.PHONY: test-migrations
test-migrations: $(BUILD)/python/installed
	$(PYTHON_VENV)/bin/python -m pytest -q --color=no -p no:cacheprovider \
	  --confcutdir tests/clients/migrations tests/clients/migrations $(PYTEST)
