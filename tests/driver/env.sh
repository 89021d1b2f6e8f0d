#!/usr/bin/env bash
# After `ferry env`, builds that ask for icpx or acpp, or for their CMake packages, get Ferry.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"

# The output suits any POSIX shell and any path, and evaluating it again changes nothing.
# shellcheck disable=SC2016
odd=$PWD/'it'\''s "$(odd)" \ [*]'
mkdir -p "$odd/bin" "$odd/libexec"
ln "$prefix/bin/ferry" "$odd/bin" 2>/dev/null || cp "$prefix/bin/ferry" "$odd/bin"
ln -s "$prefix/lib" "$odd/lib"
fails "lacks the folder" "$odd/bin/ferry" env
cp -a "$prefix/libexec/ferry-env" "$odd/libexec"
# shellcheck disable=SC2016
prints "<$odd/libexec/ferry-env/bin:/usr/bin|$odd/libexec/ferry-env|$odd/libexec/ferry-env/bin/acpp>" \
    env -u CMAKE_PREFIX_PATH PATH=/usr/bin sh -uc 'eval "$("$0" env)" && eval "$("$0" env)" &&
        printf "<%s|%s|%s>" "$PATH" "$(printenv CMAKE_PREFIX_PATH)" "$(command -v acpp)"' "$odd/bin/ferry"
mv "$odd" a:b
fails "has a colon" a:b/bin/ferry env
fails "takes no arguments" ferry env icpx
eval "$(ferry env)"

# passes TEXT COMMAND...: clang gets these words, and none after the last of them but its input.
printf '#!/bin/sh\necho "$*"\n' >show-flags
chmod +x show-flags
passes() {
    prints "$1 -E -x none empty.c" env FERRY_CLANG="$PWD/show-flags" "${@:2}" -E empty.c
}
touch empty.c
passes "-march=native -march=haswell -march=icelake-server" ferry-cc -xHost -xCORE-AVX2 -xICELAKE-SERVER
passes "-O1 -fno-fast-math -ffp-contract=off" icpx -O1 -ipo -qopt-report=3 -fp-model consistent -fimf-precision=high
passes "-O1 -fopenmp-simd -ltbb" icx -O1 -qopenmp-simd -Xspirv-translator=spir64 -spirv-ext=+all -qtbb
passes "-O1" acpp -O1 '--acpp-targets=omp;cuda:sm_80' --hipsycl-platform=cpu
passes "-Xlinker -fast" acpp -Xlinker -fast
prints "warning: '-qmkl=sequential' has no effect" icpx -qmkl=sequential -E empty.c
fails "needs a value" icx empty.c -fp-model

# Each name has its compiler's defaults.
echo '__cplusplus,SYCL_LANGUAGE_VERSION,__OPTIMIZE__' >macros.c
prints "__cplusplus,SYCL_LANGUAGE_VERSION,1" icx -E -P macros.c
prints "L,SYCL_LANGUAGE_VERSION,__OPTIMIZE__" icpx -g -E -P -xc++ macros.c
prints "L,202012L,__OPTIMIZE__" dpcpp -O0 -E -P -xc++ macros.c
prints "L,202012L,__OPTIMIZE__" syclcc -E -P -xc++ macros.c
prints "__SYCL_UNNAMED_LAMBDA__ 1" dpcpp -E -dM -xc++ macros.c
prints "_ONEDPL_DETECT_SPIRV_COMPILATION 0" dpcpp -E -dM -xc++ macros.c
prints "the flags of oneAPI 2025.3.0" icpx --version # oneDPL reads the number
echo '#include <math.h>
int main(int count, char **words) { return !words || cbrt(count) != 1 || logl(count) != 0; }' >root.c
icx -O0 -mlong-double-64 root.c -o root
./root
icx -Werror -xHost -qopt-zmm-usage=high -no-fma -Wno-sycl-strict root.c -o root
./root

# A C kernel shows that Ferry has compiled the file, and is quicker to build than one of SYCL's.
cat >main.cpp <<'END'
#include <ferry.h>
FERRY_KERNEL void answer(long *out) { *out = SYCL_LANGUAGE_VERSION + EXTRA + OTHER; }
int main() {
    ferry_queue *q = ferry_queue_open(nullptr);
    long *out = (long *)ferry_alloc_pinned(q, sizeof *out);
    ferry_launch(q, ferry_range(1), answer, out);
    return ferry_wait(q) != FERRY_OK || *out != 202012 + 3;
}
END
mkdir intel adaptive
cp main.cpp intel
cp main.cpp adaptive
cat >intel/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user CXX)
find_package(IntelSYCL 1.0 REQUIRED)
find_package(IntelSYCL REQUIRED)
if(NOT EXISTS "${SYCL_INCLUDE_SYCL_DIR}/sycl.hpp" OR NOT EXISTS "${SYCL_LIBRARY}")
  message(FATAL_ERROR "a variable is wrong")
endif()
add_compile_definitions(EXTRA=1 OTHER=2)
add_executable(by_function main.cpp)
add_sycl_to_target(TARGET by_function)
add_executable(by_target main.cpp)
target_link_libraries(by_target PRIVATE IntelSYCL::SYCL_CXX)
END
cat >adaptive/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user CXX)
find_package(IntelSYCL)
set(ACPP_EXTRA_ARGS "-DEXTRA=1 --acpp-targets=\"omp;generic\"")
set(ACPP_EXTRA_COMPILE_OPTIONS -DOTHER=2)
find_package(adaptivecpp REQUIRED)
find_package(hipSYCL CONFIG REQUIRED)
add_executable(program main.cpp)
add_sycl_to_target(TARGET program SOURCES main.cpp)
target_link_libraries(program PRIVATE AdaptiveCpp::acpp-rt hipSYCL::hipSYCL-rt)
END
CXX=icpx cmake -S intel -B intel/build -G Ninja >log || die "$(cat log)"
prints "This package is Ferry's" env CXX=g++ cmake -S adaptive -B adaptive/build -G Ninja -DACPP_TARGETS=generic
for project in intel adaptive; do
    cmake --build $project/build >log || die "$(cat log)"
done
intel/build/by_function
intel/build/by_target
adaptive/build/program

# After oneAPI's setvars.sh, builds include oneMKL's headers without a flag, and link it by its files.
mkdir -p math/{lib,include/oneapi}
echo 'extern "C" int answer();' >math/include/oneapi/math.hpp
echo 'int answer(void) { return 0; }' | gcc -shared -fPIC -x c - -o math/lib/libonemath.so
printf '#include <mkl.h>\n#include <oneapi/math.hpp>\nint main() { return answer(); }\n' >ask.cpp
export ONEMATH_ROOT=$PWD/math
mkdir -p math/include/oneapi/math/detail
touch math/include/oneapi/math/detail/config.hpp
prints /mkl.h icpx -M -MG -x c++ - <<<'#include <oneapi/mkl.hpp>'
icpx -Werror -c ask.cpp
icpx -Werror ask.o -lmkl_sycl -lmkl_intel_ilp64 -lmkl_sequential -lmkl_core -o ask
./ask

# CMake finds the stand-in for libcuda. Code that calls NVIDIA's driver still gets that, from the
# toolkit whose other libraries it links, and other code does not.
mkdir -p toolkit/stubs
echo 'int cuInit(unsigned flags) { return (int)flags; }' |
    gcc -shared -fPIC -x c - -Wl,-soname,libcuda.so.1 -o toolkit/stubs/libcuda.so
cp math/lib/libonemath.so toolkit/libcublas.so
echo 'extern "C" int cuInit(unsigned); int start() { return cuInit(0); }' >start.cpp
stand_ins=$prefix/libexec/ferry-env/lib64
icpx -shared -fPIC -Wl,-z,defs start.cpp toolkit/libcublas.so "$stand_ins/libcuda.a" -o libstart.so
prints libcuda.so.1 readelf -d libstart.so
icpx -shared -fPIC -Wl,-z,defs start.cpp -L"$stand_ins" -L toolkit -lcuda -o libstart.so
prints libcuda.so.1 readelf -d libstart.so
icpx ask.o toolkit/libcublas.so "$stand_ins/libcuda.a" -o ask
[[ $(readelf -d ask) != *libcuda.so* ]] || die "a program that calls no driver depends on it"
