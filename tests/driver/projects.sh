#!/usr/bin/env bash
# Make and CMake projects build with CC=ferry-cc, and the `ferry` command does what it says.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
write_program

printf 'CFLAGS = -O2 -fopenmp -MMD\nmain: main.o twice.o offset.o\n-include *.d\n' >Makefile
CC=ferry-cc make -s -j2
prints "$answer" ./main
make -q
touch parts.h
if make -q; then die "a changed header rebuilds nothing"; fi

cat >CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(user C CXX)
find_package(OpenMP REQUIRED)
add_library(parts STATIC twice.c offset.c)
target_link_libraries(parts PUBLIC OpenMP::OpenMP_C)
add_executable(program main.c empty.cpp)
target_precompile_headers(program PRIVATE <stdio.h>)
target_link_libraries(program PRIVATE parts)
END
touch empty.cpp
CC=ferry-cc CXX=ferry-c++ cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release >log || die "$(cat log)"
cmake --build build >log || die "$(cat log)"
prints "$answer" build/program

prints "$answer" ferry run main.c twice.c offset.c
echo '#include <iostream>
int main(int, char **words) { std::cout << words[1] << N; return 1; }' >echo.cpp
# shellcheck disable=SC2016
fails '$(a b)7' ferry run -DN=7 echo.cpp -- '$(a b)'
[[ -z $(ls "$TMPDIR") ]] || die "temporary files are left"

prints "cpu:0" ferry devices
fails "'cuda:99', which FERRY_DEVICE names" env FERRY_DEVICE=cuda:99 ferry devices
prints ".entry answer__ferry" ferry show --target sm_90 main
prints "@twice" ferry show --neutral twice.o
fails "no target 'sm_20'" ferry show --target=sm_20 main
fails "no kernel whose name holds question" ferry show --kernel question main
fails "no group size" ferry show --group 64,64 main
fails "neither a C or C++ source" ferry show Makefile
fails "cut short" ferry compile </dev/null
fails "no command 'sail'" ferry sail

# An installation works wherever it is moved to.
mkdir moved
cp -a "$prefix"/{bin,lib,include} moved
moved/bin/ferry-cc -fopenmp main.c twice.c offset.c -o program
prints "café 1/moved/lib/libferry.so.0" ldd program
prints "$answer" env FERRY_CACHE_DIR=cache ./program
rm moved/bin/ferry
prints "$answer" env FERRY_CACHE_DIR=cache ./program
fails "cannot run '$PWD/moved/bin/ferry'" env FERRY_CACHE_DIR=empty ./program
