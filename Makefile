# The front door. CMake and Ninja do the work, in build/.
BUILD ?= build
CMAKE_FLAGS ?=

.PHONY: all packages configure opencl demo test test-all bench pack lint format clean

all: configure
	cmake --build $(BUILD)

packages:
	@scripts/packages build

configure: packages
	@cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS) --log-level=WARNING

demo: all
	cmake --build $(BUILD) --target examples
	@$(BUILD)/bin/ferry devices
	$(BUILD)/examples/heat

test: all
	cmake --build $(BUILD) --target test_programs bench_programs examples
	ctest --test-dir $(BUILD) --output-on-failure -j $$(nproc) --label-exclude slow

test-all: test
	ctest --test-dir $(BUILD) --output-on-failure -j $$(nproc) --label-regex slow

opencl:
	scripts/opencl install $(BUILD)

bench: all
	cmake --build $(BUILD) --target bench_programs examples
	bench/run.py $(BUILD)

pack: all
	cmake --build $(BUILD) --target test_programs bench_programs examples
	scripts/pack $(BUILD)

lint: configure
	@scripts/packages lint
	scripts/lint $(BUILD)

format:
	scripts/lint --format

clean:
	rm -rf $(BUILD)
