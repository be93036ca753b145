# make        builds the driver and the command, in build/
# make run    runs the examples on every device that it can get
# make test   runs the tests; PRESET=debug, asan or tsan picks another build
# make test-arm  builds the driver for AArch64, ARMv7 and ARMv6, and tests it under qemu-user
# make test-ports  builds the driver with Clang and against musl, and tests it
# make fuzz   runs each fuzzer for FUZZ_SECONDS; FUZZERS="NAME..." picks some
# make bench  measures the tables of docs/performance.md; FIGURES=NAME,... picks some, REPEATS=N
#             takes medians, and DRIVERS="FOLDER..." adds peers by their folders of .icd files
# make lint   checks the C, the Python, the direction of includes and the links in the docs
# make install  installs under PREFIX, which is /usr/local
# make package  leaves in build/ a .deb, and a tarball and a wheel for any Linux with glibc 2.17
# make package-arm  leaves such tarballs of the driver and the probe, for AArch64 and ARMv7
#
# Each first installs the packages that it needs and that are missing; see scripts/packages.

PREFIX ?= /usr/local
PRESET ?= release
WERROR ?= OFF
FUZZ_SECONDS ?= 1200
FIGURES ?=
REPEATS ?= 1
JOBS ?= $(shell getconf _NPROCESSORS_ONLN)

CONFIGURE = cmake --log-level=WARNING -DANYCL_WERROR=$(WERROR) --preset

.PHONY: all run test test-arm test-ports fuzz bench lint install package package-arm clean
.NOTPARALLEL:

all:
	@scripts/packages build
	$(CONFIGURE) release -DANYCL_BUILD_TESTS=OFF
	cmake --build --preset release

run: all
	@scripts/packages run
	examples/run-all build

test:
	@scripts/packages build run test
	$(CONFIGURE) $(PRESET) -DANYCL_BUILD_TESTS=ON
	cmake --build --preset $(PRESET)
	ctest --preset $(PRESET) --parallel $(JOBS)

# The kernels that run natively there are compiled by this machine's command. ARMv6 differs from
# ARMv7 only in what compiles and links, so it gets a quick, unoptimised build and a few tests.
test-arm:
	@scripts/packages build run arm
	$(CONFIGURE) release -DANYCL_BUILD_TESTS=OFF
	cmake --build --preset release --target anycl_command
	set -e; for preset in aarch64 armv7; do \
	    $(CONFIGURE) $$preset -DANYCL_BUILD_TESTS=ON; \
	    cmake --build --preset $$preset; \
	    ctest --preset $$preset --parallel $(JOBS); \
	done
	$(CONFIGURE) armv6 -B build-armv6-test -DANYCL_BUILD_TESTS=ON -DCMAKE_C_FLAGS_RELEASE=-O0
	cmake --build build-armv6-test --target anycl_driver test_precompiled
	ctest --test-dir build-armv6-test --output-on-failure --no-tests=error -R '^precompiled[.]'

test-ports:
	@scripts/packages build ports
	tests/ports/run clang
	tests/ports/run musl

fuzz: all
	@scripts/packages test fuzz
	$(CONFIGURE) fuzz
	cmake --build --preset fuzz
	tests/fuzz/run $(FUZZ_SECONDS) $(FUZZERS)

bench: all
	@scripts/packages run bench
	@scripts/venv bench
	cmake --build --preset release --target bench_programs
	build-bench/bin/python bench/run figures --only "$(FIGURES)" --repeats $(REPEATS) \
	    --against $$(scripts/peers) $(DRIVERS)

lint:
	@scripts/packages build test lint
	@scripts/venv lint
	$(CONFIGURE) release -DANYCL_BUILD_TESTS=ON
	cmake --build --preset release
	scripts/lint build $(JOBS)

# Both write the manifest, which is root's after `sudo make install`.
install: all
	@rm -f build/install_manifest.txt
	cmake --install build --strip --prefix "$(PREFIX)"

package: all
	@scripts/packages package
	@rm -f build/install_manifest.txt
	cd build && cpack -G DEB
	scripts/portable $$(uname -m)

package-arm:
	@scripts/packages build package arm
	scripts/portable aarch64 driver
	scripts/portable armv7l driver

clean:
	rm -rf build build-*
