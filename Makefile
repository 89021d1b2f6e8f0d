# The front door. CMake and Ninja do the work, in build/.
BUILD ?= build
CMAKE_FLAGS ?=
PREFIX ?= /usr/local

# Without root or Debian, scripts/packages puts the tools here. Some versions of Make search their
# own PATH unless they are given a shell.
SHELL := bash
export PATH := $(abspath $(BUILD))/tools/bin:$(PATH)

.PHONY: all packages configure install package portable opencl demo test test-all test-sanitized \
	test-packages test-aarch64 bench pack lint format clean

all: configure
	cmake --build $(BUILD)

packages:
	@scripts/packages build $(BUILD)

configure: packages
	@cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS) --log-level=WARNING

install: all
	cmake --install $(BUILD) --prefix "$(PREFIX)"
	@[[ ! -d $(BUILD)/tools ]] || scripts/conda install "$(DESTDIR)$(PREFIX)/libexec/ferry-tools" compilers

package: all
	cmake --build $(BUILD) --target package

# Only tools from conda-forge give files for glibc 2.28, so this has a build folder of its own.
portable:
	FERRY_PACKAGES=conda $(MAKE) --no-print-directory all BUILD=$(BUILD)/portable
	scripts/portable $(BUILD)/portable

test-packages: package portable
	tests/packages.sh $(BUILD)

demo: all
	cmake --build $(BUILD) --target examples
	scripts/demo $(BUILD)

test:
	@scripts/packages test $(BUILD)
	@$(MAKE) --no-print-directory all
	cmake --build $(BUILD) --target test_programs examples
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $$(nproc) --label-exclude slow

test-all: test
	cmake --build $(BUILD) --target slow_programs bench_programs
	ctest --test-dir $(BUILD) --output-on-failure --no-tests=error -j $$(nproc) --label-regex slow

test-sanitized: packages
	@scripts/packages test $(BUILD)
	scripts/sanitized $(BUILD) $(SANITIZED)

test-aarch64: all
	scripts/aarch64 $(BUILD) $(AARCH64)

opencl:
	scripts/opencl install $(BUILD)

bench: all
	@scripts/packages test $(BUILD)
	cmake --build $(BUILD) --target bench_programs examples
	bench/run.py $(BUILD)

pack: all
	@scripts/packages test $(BUILD)
	cmake --build $(BUILD) --target test_programs slow_programs bench_programs examples
	scripts/pack $(BUILD)

lint: configure
	@scripts/packages test $(BUILD)
	@scripts/packages lint $(BUILD)
	scripts/lint $(BUILD)

format:
	scripts/lint --format

clean:
	rm -rf $(BUILD)
