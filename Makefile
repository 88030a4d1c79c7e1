# Every target sets up what it needs in .venv. Only the labs need root: to install system
# packages that are missing, and to make namespaces.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# uv installs Nova in seconds where pip takes minutes. It does not read pip's settings, so it
# is given pip's index, if there is one.
INDEX = $(or $(PIP_INDEX_URL),$(shell $(BIN)/pip config get global.index-url 2>/dev/null))
INSTALL = $(BIN)/uv pip install --quiet --python $(BIN)/python --constraint constraints.txt
export UV_SYSTEM_CERTS ?= true
export UV_DEFAULT_INDEX ?= $(INDEX)
# uv installs no bytecode, so without a cache every process would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE
CLOUD_LAB := $(BIN)/python -m tests.live.cloud_lab
YARN_LAB := $(BIN)/python -m tests.live.yarn_lab
OLDEST := $(VENV)/oldest
OLDEST_PYTHON ?= $(PYTHON)
NOVA_UNIT_TESTS := $(addprefix tests/unit/nova_filters/,scheduler/test_locator.py cmd/test_doctor.py weighers middleware)
YARN_TESTS := $(sort $(wildcard tests/live/test_yarn_*.py))
CLOUD_TESTS := $(filter-out $(YARN_TESTS),$(sort $(wildcard tests/live/test_*.py)))
MAVEN := mvn --batch-mode --quiet --file yarn_policies/java/pom.xml

.PHONY: demo test test-oldest test-live test-labs test-libvirt test-stand-ins test-yarn test-jar
.PHONY: test-full-yarn test-no-lab heartbeat jar reference samples lint bench lab-up lab-down clean
.PHONY: evidence

demo: $(VENV)/.base
	$(BIN)/fairhop demo

test: $(VENV)/.test
	$(BIN)/pytest
	$(BIN)/pytest tests/nova

# The plugins in Nova 31, among the libraries of its day. OLDEST_PYTHON can be as old as 3.10.
test-oldest: $(VENV)/.oldest
	$(OLDEST)/bin/pytest $(NOVA_UNIT_TESTS)
	$(OLDEST)/bin/pytest tests/nova

test-live: test test-jar test-no-lab test-labs

# In CI the other tests run beside the first, which waits most. The last needs a quiet machine.
test-labs: test-yarn test-stand-ins test-libvirt test-full-yarn

test-no-lab: $(VENV)/.lab
	tests/live/install-packages.sh lab browser checkers
	$(BIN)/pytest tests/live/no_lab
	$(BIN)/pytest tests/cinder

# Each of these has its lab up only while it runs, unless that was up before.
test-libvirt: $(VENV)/.lab
	tests/live/install-packages.sh lab
	$(BIN)/pytest tests/live/on_libvirt

test-stand-ins: $(VENV)/.lab
	tests/live/install-packages.sh lab browser checkers
	$(BIN)/pytest $(CLOUD_TESTS)

test-yarn: $(VENV)/.lab
	tests/live/install-packages.sh lab
	$(BIN)/pytest $(YARN_TESTS)

test-full-yarn: $(VENV)/.lab
	tests/live/install-packages.sh lab
	$(BIN)/pytest tests/live/full_yarn
	$(BIN)/pytest tests/live/on_volumes

# These two need a JDK, 11 or later, and Maven.
jar:
	$(MAVEN) -Dmaven.test.skip package
	@echo yarn_policies/java/target/fairhop-containment.jar

# Needs the lab's Hadoop, which `make test-yarn` fetches. The result is committed.
heartbeat:
	cd yarn_policies/replication/java && \
	  javac --release 8 -g:none -proc:none -classpath '$(CURDIR)/.lab/hadoop-3.4.2/*' Heartbeat.java && \
	  sha256sum Heartbeat.java Heartbeat.class >SHA256SUMS

test-jar:
	$(MAVEN) test

reference: samples
	$(BIN)/python -m docs.generate

samples: $(VENV)/.base
	$(BIN)/oslo-config-generator --namespace fairhop --output-file etc/fairhop.conf.sample
	$(BIN)/oslo-config-generator --namespace fairhop.nova --output-file etc/nova.conf.sample
	$(BIN)/oslo-config-generator --namespace fairhop.cinder --output-file etc/cinder.conf.sample

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/shellcheck -x .ci/run devstack/settings $$(git ls-files '*.sh')

bench: $(VENV)/.lab
	$(INSTALL) python-openstackclient playwright
	tests/live/install-packages.sh lab browser
	$(BIN)/python -m benchmarks $(ONLY)

evidence: $(VENV)/.lab lab-down
	tests/live/install-packages.sh lab
	$(BIN)/python -m evidence $(ONLY)

lab-up: $(VENV)/.lab
	tests/live/install-packages.sh lab
	$(CLOUD_LAB) up $(if $(STAND_INS),--stand-ins)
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

$(VENV)/.oldest: $(VENV)/.base
	$(BIN)/uv venv --quiet --clear --python $(OLDEST_PYTHON) $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --exclude-newer 2025-04-15 \
	    --exclude-newer-package apprise=false --editable '.[sim,test]' 'nova==31.*'
	touch $@

$(VENV)/.lint: $(VENV)/.test lint-requirements.txt
	$(INSTALL) --requirement lint-requirements.txt
	touch $@

# gssapi and uWSGI have no wheels, and optimising them takes minutes.
$(VENV)/.lab: $(VENV)/.test tests/live/requirements.txt
	tests/live/install-packages.sh lab
	CFLAGS='-O0 -g0' $(INSTALL) --requirement tests/live/requirements.txt
	touch $@
