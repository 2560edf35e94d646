# make test-bi          every stored table and view through the BI drivers
# make test-bi-browser  the Datasette pages in Chromium, which must be on the PATH
# make bi-screenshot    docs/datasette/diff.png, likewise

BI = tests/clients/bi
BI_VENV = $(BUILD)/venv/clients/bi
BI_PYTEST = -m pytest -q -p no:cacheprovider -p no:faulthandler --confcutdir=$(BI)
JDBC_VERSION = 3.53.4.0
JDBC_JAR = $(BUILD)/jdbc/sqlite-jdbc-$(JDBC_VERSION).jar

.PHONY: test-bi test-bi-browser bi-screenshot

$(JDBC_JAR):
	mvn --quiet --batch-mode -Dmaven.repo.local=$(abspath $(@D))/repository \
	  org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy \
	  -Dartifact=org.xerial:sqlite-jdbc:$(JDBC_VERSION) -DoutputDirectory=$(abspath $(@D))

test-bi: all $(BI_VENV)/installed $(JDBC_JAR)
	BEHALF=$(BUILD)/behalf JDBC_JAR=$(JDBC_JAR) \
	  $(BI_VENV)/bin/python $(BI_PYTEST) $(BI) --ignore=$(BI)/browser

$(BI_VENV)/browser/has-package: $(BI_VENV)/browser/installed $(BUILD)/python/installed
	$(@D)/bin/python -m pip install --quiet --disable-pip-version-check --force-reinstall \
	  $(BUILD)/python/*.whl
	@touch $@

test-bi-browser: all $(BI_VENV)/browser/has-package
	BEHALF=$(BUILD)/behalf PYTHONPATH=$(BI) $(BI_VENV)/browser/bin/python $(BI_PYTEST) $(BI)/browser

bi-screenshot: all $(BI_VENV)/browser/has-package
	BEHALF=$(BUILD)/behalf PYTHONPATH=$(BI) \
	  $(BI_VENV)/browser/bin/python $(BI)/browser/browsing.py docs/datasette/diff.png
