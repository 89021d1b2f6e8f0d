#!/usr/bin/env bash
# An install works wherever it is moved to, with CMake and pkg-config.
# With `packages`, so does the .deb; with `clone`, a fresh clone's `make install`.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
needs pkgconf
write_program
cp "$checkout/examples/dot.cpp" .
cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user C CXX)
find_package(Ferry 0.1 REQUIRED)
add_library(parts STATIC twice.c offset.c)
ferry_target(parts OPENMP)
add_executable(program main.c)
ferry_target(program OPENMP)
target_link_libraries(program parts)
target_precompile_headers(program PRIVATE <stdio.h>)
set_target_properties(program PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
install(TARGETS program)
add_executable(dot dot.cpp)
ferry_target(dot SYCL)
if(WANTED)
  find_package(${WANTED} REQUIRED)
endif()
END

# Nothing of the build folder is left on the PATH, other than its tools from conda-forge.
tools=/usr/bin:/bin
[[ ! -d $prefix/tools ]] || tools=$prefix/tools/bin:$tools
use() {
    local root=$1 flags
    export PATH=$root/bin:$tools FERRY_CACHE_DIR=$PWD/cache
    rm -rf cache build
    ferry-cc -O2 -fopenmp -c main.c twice.c offset.c
    ferry-cc main.o twice.o offset.o -o program
    prints "$root/lib/" ldd program
    prints "$answer" ./program
    prints "0 failed" ferry selftest cpu
    ferry explore --target sm_90 --save page.html "$checkout/examples/saxpy.c"
    [[ ! -d $prefix/share/man ]] || grep -q ferry-cc "$root/share/man/man1/ferry-cc.1" || die "a man page is missing"

    CC=gcc CXX=g++ cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH="$root" >log || die "$(cat log)"
    cmake --build build >log || die "$(cat log)"
    cmake --install build --prefix "$PWD/user" >log
    prints "$answer" user/bin/program
    prints "6 for each element" build/dot

    [[ ! -e $root/bin/icpx && ! -e $root/lib/cmake/IntelSYCL ]] || die "the install shadows Intel's compiler"
    (
        eval "$(ferry env)"
        [[ $(command -v icx) == "$root"/* ]] || die "icx is $(command -v icx)"
        icx main.o twice.o offset.o -o program
        cmake -S . -B build -DWANTED=AdaptiveCpp >log || die "$(cat log)"
    )
    prints "$root/lib/" ldd program

    # shellcheck disable=SC2162 # pkg-config quotes with backslashes
    LC_ALL=C read -a flags < <(PKG_CONFIG_PATH=$root/lib/pkgconfig pkgconf --cflags --libs ferry)
    gcc main.o twice.o offset.o "${flags[@]}" -o program
    prints "$answer" ./program
}

case ${1:-} in
packages)
    [[ ! -d $prefix/tools ]] || { echo "skipped, since the .deb is built with Debian's tools" && exit 77; }
    cpack --config "$prefix/CPackConfig.cmake" -B made >log || die "$(cat log)"
    dpkg-deb --extract made/*.deb "from a deb"
    use "$PWD/from a deb/usr"
    ;;
clone)
    git clone --quiet "file://$checkout" clone
    make -C clone install PREFIX="$PWD/from a clone" >log 2>&1 || die "$(tail log)"
    rm -rf clone
    use "$PWD/from a clone"
    ;;
*)
    cmake --install "$prefix" --prefix "$PWD/first" >log
    mv first "moved here"
    [[ ! -d $prefix/tools ]] || ln -s "$prefix/tools" "moved here/libexec/ferry-tools"
    use "$PWD/moved here"
    rm "moved here/bin/ferry"
    prints "$answer" ./program
    fails "cannot run '$PWD/moved here/bin/ferry'" env FERRY_CACHE_DIR=empty ./program
    ;;
esac
