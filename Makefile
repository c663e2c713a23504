# A few lines over CMakePresets.json. JOBS is the number of parallel compilers; CMAKE_OPTIONS go to the configure step.
JOBS ?= $(shell nproc)

.PHONY: program demo test test-programs test-packages wheel test-install stubs
.NOTPARALLEL:

program:
	scripts/install-packages program
	cmake --preset program $(CMAKE_OPTIONS)
	cmake --build --preset program -j $(JOBS)

demo: program
	build/quadrel run examples/liquid.toml --out build/demo.out --overwrite

test: test-programs
	ctest --preset test
	OMP_WAIT_POLICY=passive .venv/bin/python -m pytest --numprocesses 2 --dist loadfile

test-programs: .venv/ready
	cmake --preset test $(CMAKE_OPTIONS)
	cmake --build --preset test -j $(JOBS)

# For the Python of .venv, with the libraries that it needs inside.
wheel: .venv/ready
	rm -rf build-wheel/plain dist
	.venv/bin/python -m pip wheel --no-deps --wheel-dir build-wheel/plain --config-settings build-dir=build-wheel .
	PATH="$(CURDIR)/.venv/bin:$$PATH" auditwheel repair --wheel-dir dist build-wheel/plain/*.whl

# Installs that wheel, and the last commit by its git URL, into new environments. It builds everything twice.
test-install: wheel
	.venv/bin/python -m pytest tests/install/check_pip.py

# After a change to python/core, and `make test-programs` to build it.
stubs:
	PYTHONPATH=build/python .venv/bin/python -m nanobind.stubgen -P -m quadrel._core -o python/quadrel/_core.pyi

test-packages:
	scripts/install-packages test

.venv/ready: requirements-dev.txt | test-packages
	python3 -m venv .venv
	.venv/bin/python -m pip install --quiet --no-compile --requirement requirements-dev.txt
	touch $@
