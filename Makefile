# make        builds build/bin/burnish, and libburnish, libburnish_rt and libburnish_ops in build/lib
# make demo   tunes the convolution example on the best device here, and bundles the winner
# make test   runs the tests; those that need a GPU skip if there is none
# Each installs the Debian or Ubuntu packages that it lacks.

# The distribution's own, since that is where its pytest is installed.
PYTHON ?= /usr/bin/python3
# That one, with what the Python module and its tests need from PyPI.
VENV := build/python-venv

PREFIX ?= /usr/local

.PHONY: all demo install packages test test-gpu test-programs bench-programs stubs lint format clean

all:
	@scripts/install-packages build
	@test -f build/build.ninja || cmake --preset release
	@cmake --build --preset release --target burnish burnish_rt burnish_library burnish_ops

demo: all
	build/bin/burnish tune examples/convolution/convolution.toml --trials 100 --store build/demo.db
	build/bin/burnish bundle examples/convolution/convolution.toml --store build/demo.db -o build/demo.bundle

install: all
	cmake --install build --prefix "$(PREFIX)"

packages: all $(VENV)/ready
	@scripts/install-packages package
	cpack --config build/CPackConfig.cmake
	rm -rf build/packages/_CPack_Packages
	$(VENV)/bin/python -m pip wheel --no-deps -w build/packages .

$(VENV)/ready: tests/python/requirements.txt
	@scripts/install-packages build test
	$(PYTHON) -m venv --system-site-packages $(VENV)
	$(VENV)/bin/python -m pip install --quiet --no-compile -r $<
	@touch $@

test-programs: $(VENV)/ready
	@scripts/install-packages build test
	cmake --preset release -DBURNISH_BUILD_TESTS=ON -DBURNISH_BUILD_PYTHON=ON \
	  -DPython_EXECUTABLE=$(CURDIR)/$(VENV)/bin/python
	cmake --build --preset release

test: test-programs
	build/bin/unit_tests --gtest_brief=1
	$(VENV)/bin/python -m pytest -q -n 2

# Only the GPU tests, on CUDA and OpenCL. Here a missing GPU is a failure.
test-gpu: test-programs
	BURNISH_REQUIRE_GPU=1 build/bin/unit_tests --gtest_brief=1 --gtest_filter='*gpu'
	BURNISH_REQUIRE_GPU=1 $(VENV)/bin/python -m pytest -q -k gpu

bench-programs: test-programs
	cmake --build --preset release --target time_entries time_calls time_online time_tuning

# After a change to what python/src binds.
stubs: test-programs
	PYTHONPATH=build/python $(VENV)/bin/python -m nanobind.stubgen -q -m burnish._core \
	  -o python/burnish/_core.pyi

lint: $(VENV)/ready
	@scripts/install-packages build test
	scripts/lint

format:
	scripts/lint --format

clean:
	rm -rf build
