#!/usr/bin/env bash
# A local variable that C++ makes one object for all files is one object for a kernel too.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
cat >common.hpp <<'END'
#include <ferry.h>
#include <sycl/ext/oneapi/work_group_static.hpp>
template <class T> using local = sycl::ext::oneapi::experimental::work_group_static<T>;
inline int &marked() { FERRY_LOCAL int value; return value; }
inline int &automatic(bool second) { local<int> values[2], other; return second ? other : values[1]; }
static int &own() { FERRY_LOCAL int value; return value; }
inline local<int> everywhere;
extern local<int> declared;
static local<int> hidden;
#define SET(value) marked() = automatic(false) = own() = value, automatic(true) = 2 * value, everywhere = value, declared = value, hidden = value
FERRY_EXTERNAL void set_elsewhere();
END
printf '#include "common.hpp"\nlocal<int> declared;\nvoid set_elsewhere() { SET(2); }\n' >other.cpp
cat >main.cpp <<'END'
#include "common.hpp"
#include <stdio.h>
// With so many kernels, the last lies in another part of the unit.
template <int N> FERRY_KERNEL void test(char *out) {
    SET(1);
    set_elsewhere();
    int values[] = {marked(), automatic(false), automatic(true), everywhere, declared, own(), hidden};
    for (int value : values) *out++ = char('0' + value);
    *out = 0;
}
template <int N> constexpr auto *pick(int i) { if constexpr (N) if (i != N) return pick<N - 1>(i); return test<N>; }
int main() {
    ferry_queue *q = ferry_queue_open(NULL);
    char *out = (char *)ferry_alloc_pinned(q, 16);
    ferry_launch(q, ferry_with_groups(ferry_range(1), 1), test<0>, out);
    ferry_launch(q, ferry_with_groups(ferry_range(1), 1), test<33>, out + 8);
    return ferry_wait(q) != FERRY_OK ? puts(ferry_last_error()) : printf("%s %s\n", out, out + 8) < 0;
}
auto *keep = pick<33>;
END
ferry-c++ -std=c++17 -O1 -fPIC -c main.cpp other.cpp
ferry-c++ main.o other.o -o together
prints "2242211 2242211" ./together
ferry-c++ -shared other.o -o libother.so
ferry-c++ main.o ./libother.so -o apart
prints "2242211 2242211" ./apart
