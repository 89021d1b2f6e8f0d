# The front door. CMake and Ninja do the work, in build/.
BUILD ?= build
CMAKE_FLAGS ?=
PREFIX ?= /usr/local

.PHONY: all packages configure install package opencl demo test test-all test-sanitized bench pack \
	lint format clean

all: configure
	cmake --build $(BUILD)

packages:
	@scripts/packages build

configure: packages
	@cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS) --log-level=WARNING

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"

package: all
	cmake --build $(BUILD) --target package

demo: all
	cmake --build $(BUILD) --target examples
	scripts/demo $(BUILD)

test:
	@scripts/packages test
	@scripts/packages ocloc $(BUILD)
	@$(MAKE) --no-print-directory all
	cmake --build $(BUILD) --target test_programs examples
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $$(nproc) --label-exclude slow

test-all: test
	cmake --build $(BUILD) --target slow_programs bench_programs
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $$(nproc) --label-regex slow

test-sanitized: packages
	@scripts/packages test
	scripts/sanitized $(BUILD) $(SANITIZED)

opencl:
	scripts/opencl install $(BUILD)

bench: all
	@scripts/packages test
	cmake --build $(BUILD) --target bench_programs examples
	bench/run.py $(BUILD)

pack: all
	@scripts/packages test
	cmake --build $(BUILD) --target test_programs slow_programs bench_programs examples
	scripts/pack $(BUILD)

lint: configure
	@scripts/packages test
	@scripts/packages lint
	scripts/lint $(BUILD)

format:
	scripts/lint --format

clean:
	rm -rf $(BUILD)
