# Every target sets up what it needs in .venv. Only the labs need root, and only to
# install system packages that are missing.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# uv installs Nova in seconds where pip takes minutes. It does not read pip's settings, so it
# is given pip's index, if there is one.
INDEX = $(or $(PIP_INDEX_URL),$(shell $(BIN)/pip config get global.index-url 2>/dev/null))
INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt
export UV_SYSTEM_CERTS ?= true
export UV_DEFAULT_INDEX ?= $(INDEX)
CLOUD_LAB := $(BIN)/python -m tests.live.cloud_lab
YARN_LAB := $(BIN)/python -m tests.live.yarn_lab
MAVEN := mvn --batch-mode --quiet --file yarn_policies/java/pom.xml

.PHONY: demo test test-live test-labs test-jar jar samples lint bench lab-up lab-down clean

demo: $(VENV)/.base
	$(BIN)/fairhop demo

test: $(VENV)/.test
	$(BIN)/pytest
	$(BIN)/pytest tests/nova

test-live: test test-labs

test-labs: $(VENV)/.lab
	tests/live/install-packages.sh lab browser
	tests/live/install-packages.sh checkers
	$(MAKE) test-jar
	$(BIN)/pytest tests/live

# These two need a JDK, 11 or later, and Maven.
jar:
	$(MAVEN) -Dmaven.test.skip package
	@echo yarn_policies/java/target/fairhop-containment.jar

test-jar:
	$(MAVEN) test

samples: $(VENV)/.base
	$(BIN)/oslo-config-generator --namespace fairhop --output-file etc/fairhop.conf.sample
	$(BIN)/oslo-config-generator --namespace fairhop.nova --output-file etc/nova.conf.sample

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/shellcheck .ci/run devstack/settings $$(git ls-files '*.sh')

bench: $(VENV)/.base
	$(BIN)/python -m benchmarks

lab-up: $(VENV)/.lab
	tests/live/install-packages.sh lab
	$(CLOUD_LAB) up
	$(YARN_LAB) up --ha

lab-down:
	if [ -e $(VENV)/.lab ]; then $(YARN_LAB) down; fi
	if [ -e $(VENV)/.lab ]; then $(CLOUD_LAB) down; fi

clean: lab-down
	rm -rf $(VENV) .lab build dist fairhop-demo *.egg-info yarn_policies/java/target

$(VENV)/.base: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check uv
	$(INSTALL) --editable '.[sim,nova]'
	touch $@

$(VENV)/.test: $(VENV)/.base
	$(INSTALL) --editable '.[test]'
	touch $@

$(VENV)/.lint: $(VENV)/.test lint-requirements.txt
	$(INSTALL) --requirement lint-requirements.txt
	touch $@

# gssapi has no wheel, and optimising it takes minutes.
$(VENV)/.lab: $(VENV)/.test tests/live/requirements.txt
	tests/live/install-packages.sh lab
	CFLAGS='-O0 -g0' $(INSTALL) --requirement tests/live/requirements.txt
	touch $@
