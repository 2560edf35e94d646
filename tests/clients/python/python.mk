# make test-python          builds the wheel from the sdist, and tests it; PYTEST='-k django' runs some
# make test-python-newest   the tests of connections, migrations and plugins, on Python 3.13 and Datasette 1.0
# make test-datasette-1     every test of the Datasette pages on those; CI leaves it out
# make lint-python-package  mypy on the package

.PHONY: test-python test-python-newest test-datasette-1 lint-python-package

PYTHON_VENV = $(BUILD)/venv/clients/python
PYTHON_DIST = $(BUILD)/python
PYTHON_PACKAGE = pyproject.toml docs/python.md ext/python/build_library.py \
  $(wildcard ext/python/sqlite_behalf/*.py ext/python/sqlite_behalf/*/*.py) \
  $(wildcard ext/python/sqlite_behalf/datasette/*.yml ext/python/sqlite_behalf/datasette/templates/*)

$(PYTHON_DIST)/installed: $(PYTHON_VENV)/installed $(PYTHON_PACKAGE) $(SOURCES) $(HEADERS) $(SQL)
	rm -rf $(@D)
	CFLAGS='$(CFLAGS)' $(PYTHON_VENV)/bin/python -m build --no-isolation --outdir $(@D) .
	$(UV_INSTALL) $(PYTHON_VENV)/bin/python --reinstall-package sqlite-behalf $(@D)/*.whl
	@touch $@

test-python: $(PYTHON_DIST)/installed
	BEHALF_DIST=$(abspath $(PYTHON_DIST)) $(PYTHON_VENV)/bin/python -m pytest -q --color=no \
	  -p no:cacheprovider tests/clients/python $(PYTEST)

# Debian's Python has no `autocommit`, and conda-forge's can load extensions.
NEWEST_PYTHON = $(BUILD)/python-newest
NEWEST_VENV = $(PYTHON_VENV)/newest

$(NEWEST_PYTHON)/installed:
	sh tests/conda.sh $(@D) python=3.13
	@touch $@

$(NEWEST_VENV)/installed: VENV_PYTHON = $(NEWEST_PYTHON)/bin/python
$(NEWEST_VENV)/installed: $(NEWEST_PYTHON)/installed

# Of the pages' tests, these reach what differs in Datasette 1.0, which is in datasette/_host.py.
test-python-newest: NEWEST_TESTS = test_connections.py test_migrating.py test_plugins.py \
  test_datasette.py::test_a_section_opens_as_a_query \
  $(addprefix test_datasette_site.py::test_,datasettes_permissions_hold \
    internal_tables_and_views_are_hidden the_users_settings_and_template_come_first)
test-datasette-1: NEWEST_TESTS = test_datasette.py test_datasette_site.py

test-python-newest test-datasette-1: $(PYTHON_DIST)/installed $(NEWEST_VENV)/installed
	$(UV_INSTALL) $(NEWEST_VENV)/bin/python --reinstall-package sqlite-behalf $(PYTHON_DIST)/*.whl
	$(NEWEST_VENV)/bin/python -m pytest -q --color=no -p no:cacheprovider \
	  $(addprefix tests/clients/python/,$(NEWEST_TESTS)) $(PYTEST)

lint-python-package: $(PYTHON_VENV)/installed
	$(PYTHON_VENV)/bin/python $(MYPY) ext/python/sqlite_behalf ext/python/build_library.py \
	  ext/dist/package.py
