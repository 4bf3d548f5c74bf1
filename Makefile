# make        builds build/bin/burnish and build/lib/libburnish_rt.so
# make demo   tunes the convolution example on the best device here, and bundles the winner
# make test   runs the tests; those that need a GPU skip if there is none
# Each installs the Debian or Ubuntu packages that it lacks.

# The distribution's own, since that is where its pytest is installed.
PYTHON ?= /usr/bin/python3

.PHONY: all demo test test-gpu test-programs bench-programs lint format clean

all:
	@scripts/install-packages build
	@test -f build/build.ninja || cmake --preset release
	@cmake --build --preset release --target burnish burnish_rt

demo: all
	build/bin/burnish tune examples/convolution/convolution.toml --trials 100 --store build/demo.db
	build/bin/burnish bundle examples/convolution/convolution.toml --store build/demo.db -o build/demo.bundle

test-programs:
	@scripts/install-packages build test
	cmake --preset release -DBURNISH_BUILD_TESTS=ON
	cmake --build --preset release

test: test-programs
	build/bin/unit_tests --gtest_brief=1
	$(PYTHON) -m pytest -q -n 2

# Only the GPU tests, on CUDA and OpenCL. Here a missing GPU is a failure.
test-gpu: test-programs
	BURNISH_REQUIRE_GPU=1 build/bin/unit_tests --gtest_brief=1 --gtest_filter='*gpu'
	BURNISH_REQUIRE_GPU=1 $(PYTHON) -m pytest -q -k gpu

bench-programs: test-programs
	cmake --build --preset release --target time_entries time_calls

lint:
	@scripts/install-packages build test
	scripts/lint

format:
	scripts/lint --format

clean:
	rm -rf build
