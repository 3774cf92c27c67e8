# The environment that checks all the repository's Python.
PYTHON_TOOLS ?= .tools/python
PYTHON_READY := $(addsuffix /ready,$(filter .tools/%,$(PYTHON_TOOLS)))
# The scripts that write fixtures share one name, so mypy takes them one at a time.
FIXTURE_SCRIPTS = $(shell find . -path '*/testdata/*.py' -not -path './.*')

.PHONY: wheel test-python lint-python

wheel: $(PYTHON_READY)
	rm -f dist/*.whl
	$(PYTHON_TOOLS)/bin/python -m build --wheel --no-isolation --outdir dist

# The tests run on the wheel, installed outside the checkout.
test-python: wheel
	site=$$(mktemp -d) && trap 'rm -rf "$$site"' EXIT && \
	$(PYTHON_TOOLS)/bin/pip install --quiet --no-deps --target "$$site" dist/*.whl && \
	PYTHONPATH="$$site" .ci/try-program "$$site/bin/facefold" && \
	PYTHONPATH="$$site" $(PYTHON_TOOLS)/bin/pytest -q

lint-python: $(PYTHON_READY)
	$(PYTHON_TOOLS)/bin/ruff check
	$(PYTHON_TOOLS)/bin/mypy python/facefold python/*.py examples bench/*.py
	$(PYTHON_TOOLS)/bin/mypy bench/peers
	for script in $(FIXTURE_SCRIPTS); do $(PYTHON_TOOLS)/bin/mypy "$$script" || exit; done

.tools/python/ready: python/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --no-compile -r $<
	touch $@
