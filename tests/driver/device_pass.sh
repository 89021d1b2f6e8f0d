#!/usr/bin/env bash
# A SYCL file that tests __SYCL_DEVICE_ONLY__ gets a device pass, and no other file does. With the
# argument `programs`, this builds whole programs; the other checks use a small stand-in for a queue.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
strict=(-fsycl -Wall -Wextra -Werror)

cat >where.hpp <<'END'
#pragma once
#ifdef __SYCL_DEVICE_ONLY__
#include "für device.hpp"
#define ON_DEVICE(...) __VA_ARGS__
#define ON_HOST(...)
#else
#define ON_DEVICE(...)
#define ON_HOST(...) __VA_ARGS__
#endif
END
echo 'enum { only_on_device = 4711 };' >"für device.hpp"

check_programs() {
    cat >parts.hpp <<'END'
#include "where.hpp"
#include <sycl/sycl.hpp>
SYCL_EXTERNAL int scaled(int value);
extern sycl::ext::oneapi::experimental::device_global<int> factor;
END
    cat >parts.cpp <<'END'
#include "parts.hpp"
sycl::ext::oneapi::experimental::device_global<int> factor(1);
ON_DEVICE(int scaled(int value) { return factor * value; })
END
    cat >"mäin.cpp" <<'END'
#include "parts.hpp"
#include <cstdio>
static constexpr sycl::specialization_id<int> step(1), unread(1);
struct owner {
    int *out, value;
    void run(sycl::queue &q) const { q.single_task([=, *this] { ON_DEVICE(out[5] = value;) }); }
};
class either;
static void submit(sycl::queue &q, int *out) {
    ON_HOST([] {}();)
    q.submit([&](sycl::handler &h) {
        ON_HOST(h.set_specialization_constant<step>(2); h.set_specialization_constant<unread>(3);)
        h.single_task([=]([[maybe_unused]] sycl::kernel_handler given) {
            ON_DEVICE(out[0] = scaled(given.get_specialization_constant<step>());)
        });
    });
    q.parallel_for(sycl::nd_range<1>(2, 2), [=](sycl::nd_item<1> place) [[sycl::reqd_sub_group_size(2)]] {
        out[1] = int(place.get_sub_group().get_max_local_range()[0]);
    });
#ifdef __SYCL_DEVICE_ONLY__
    q.single_task<either>([out] { out[2] = only_on_device; });
#else
    q.single_task<either>([out] { out[2] = -1; });
#endif
    q.parallel_for(sycl::range<1>(9), sycl::reduction(out + 3, sycl::plus<>()),
                   [=](sycl::id<1>, auto &sum) { sum += ON_DEVICE(1) ON_HOST(-1); });
    sycl::buffer<int> memory(out + 4, 1);
    q.submit([&](sycl::handler &h) {
        [[maybe_unused]] sycl::accessor cell(memory, h);
        h.single_task([=] { ON_DEVICE(cell[0] = 7;) });
    });
    owner{out, 8}.run(q);
    q.single_task([] { ON_DEVICE(static const __attribute__((opencl_constant)) char format[] = "%d ";
                                 sycl::ext::oneapi::experimental::printf(format, 1);) }).wait();
}
#ifndef __SYCL_DEVICE_ONLY__
int main() {
    sycl::queue q(sycl::property::queue::in_order{});
    int *out = sycl::malloc_shared<int>(7, q), three = 3, mapped = 0;
    q.memset(out, 0, 7 * sizeof *out);
    q.memcpy(factor, &three).wait();
    submit(q, out);
#ifdef _OPENMP
#pragma omp target teams distribute parallel for reduction(+ : mapped)
#endif
    for (int i = 0; i < 5; i++) mapped += i;
    std::printf("%d %d %d %d %d %d %d\n", out[0], out[1], out[2], out[3], out[4], out[5], mapped);
    return sycl::get_kernel_id<either>().get_name() != std::string("either");
}
#endif
END
    ferry-c++ "${strict[@]}" -c parts.cpp
    for flags in -O0 "-O2 -g -fopenmp"; do
        # shellcheck disable=SC2086
        ferry-c++ "${strict[@]}" -Wno-unused-lambda-capture $flags "mäin.cpp" parts.o -o program
        prints "1 6 2 4711 9 7 8 10" env FERRY_DEVICE=cpu ./program
    done
}
if [[ ${1-} == programs ]]; then
    check_programs
    exit
fi

# Notes each run of clang.
real_clang=$(ferry-cc -### -c -x c /dev/null 2>&1 | sed -n 's/^InstalledDir: //p')/clang
printf '#!/bin/sh\necho "$*" >>runs\nexec "%s" "$@"\n' "$real_clang" >noting-clang
chmod +x noting-clang
export FERRY_CLANG=$PWD/noting-clang

# This marks kernels as <sycl/detail/kernel.hpp> does, in a fiftieth of the time.
cat >small.hpp <<'END'
#pragma once
#ifndef ON_DEVICE
#define ON_DEVICE(...)
#endif
namespace sycl::detail {
template <class Closure> void destroy(const Closure &) {}
template <class Closure> constexpr void (*destroyer)(const Closure &) = destroy<Closure>;
template <class Body> void invoke(const Body &body) { body(); }
template <class Name> struct named {
    template <class Closure>
    [[clang::annotate("ferry.closure", (void *)0, sizeof(Closure), alignof(Closure), destroyer<Closure>)]]
    ON_DEVICE([[gnu::used]]) static void run(const Closure &closure) { invoke(closure); }
};
}
void keep(const void *, const void *);
template <class Body> void launch(const Body &body) {
    keep((const void *)&sycl::detail::named<Body>::template run<Body>, &body);
    sycl::detail::destroy(body);
}
END
# write TEXT: makes the text, from line 4 on, the body of a function in a.cpp.
write() {
    printf '#include "where.hpp"\n#include "small.hpp"\nvoid f(int *out, int a, int b) { keep(&a, &b);\n%s\n}\n' "$1" >a.cpp
}
has_device_code() {
    prints 4711 ferry show --target sm_90 "$1"
}

# A mention that changes nothing costs no parse.
printf '#include "small.hpp"\n// __SYCL_DEVICE_ONLY__\nvoid f(int *out) { launch([=] { *out = 1; }); }\n' >a.cpp
ferry-c++ "${strict[@]}" -c a.cpp
prints 1 grep -c -e -emit-llvm runs

# A warning appears once, the device's headers are dependencies, and no debug information is left.
write 'launch([=] { a + 1; ON_DEVICE(*out = only_on_device;) });'
ferry-c++ -fsycl -MMD -c a.cpp 2>log
prints 1 grep -c "warning:" log
prints 'für\ device.hpp' cat a.d
has_device_code a.o
if llvm-readelf -S a.o | grep -q debug_; then die "the object has debug information"; fi
fails "needs -fsycl" ferry-c++ -w -c a.cpp

# Preprocessed text has both passes, for a later build or as the key of a cache.
prints 'für\ device.hpp' ferry-c++ -fsycl -MM a.cpp
prints 4711 ferry-c++ -fsycl -E a.cpp
ferry-c++ -fsycl -E a.cpp -o a.ii
ferry-c++ -fsycl -w -c a.ii -o again.o
has_device_code again.o

# Kernels in one place are paired in order, without those of dead code.
write '#define TWO(first, second) if (0) launch(first); launch(second)
TWO([=] { *out = 1; }, [=] { *out = ON_HOST(0) ON_DEVICE(only_on_device); });'
ferry-c++ -fsycl -c a.cpp
has_device_code a.o

# A precompiled header and a command line may hold the test.
echo 'void f(int *out) { launch([out] { *out = ON_HOST(0) ON_DEVICE(only_on_device); }); }' >a.cpp
printf '#include "where.hpp"\n#include "small.hpp"\n' >all.hpp
ferry-c++ "${strict[@]}" all.hpp -o all.hpp.gch
for flags in "-include all.hpp" "-include-pch all.hpp.gch" "-Xclang -include-pch -Xclang all.hpp.gch -Xclang -include -Xclang all.hpp"; do
    # shellcheck disable=SC2086
    ferry-c++ "${strict[@]}" $flags -c a.cpp
    has_device_code a.o
done
printf '#include "small.hpp"\n#if GIVEN\nvoid f(int *out) { launch([=] { *out = 4711; }); }\n#error seen\n#endif\n' >a.cpp
fails "in the device pass of 'a.cpp'" ferry-c++ -fsycl -DGIVEN=__SYCL_DEVICE_ONLY__ -c a.cpp

refuses() {
    write "$2"
    fails "$1" ferry-c++ -fsycl -fsyntax-only a.cpp
}
refuses "(a.cpp:4) has no counterpart" $'ON_HOST(launch([=] { *out = 1; });)\nON_DEVICE(launch([=] { *out = 2; });)'
refuses "(a.cpp:4) has no counterpart" 'ON_HOST(launch([=] { *out = 1; });) launch([=] { *out = 2; }); ON_DEVICE(launch([=] { *out = 3; });)'
refuses "captures {out, a, b} on the host, but {out, b, a} in" 'launch([out, ON_HOST(a, b) ON_DEVICE(b, a)] { *out = a - b; });'
refuses "captures {out} on the host, but {out, c} in" 'ON_DEVICE(int c = 1;) launch([=] { *out = 1 ON_DEVICE(+ c); });'
refuses "'x' of the lambda at a.cpp:4 has another type" 'ON_HOST(int) ON_DEVICE(float) x = 1; launch([=] { *out = x; });'
refuses "'pair' holds {x, y} on the host, but {y, x} in" 'struct pair { int ON_HOST(x, y) ON_DEVICE(y, x); } p[1] = {}; launch([=] { *out = p->x; });'
refuses "'y' of 'pair' has another offset" 'struct pair { char x; ON_DEVICE(alignas(2)) char y; int z; } p = {}; launch([=] { *out = p.y; });'
refuses "undeclared identifier 'missing'" 'launch([=] { ON_DEVICE(missing();) });'
refuses "has another size in the device pass" '} __attribute__((annotate("ferry.global"))) int table[2 ON_DEVICE(+ 1)]; void g() {'

# Code that only some vendors get is not left out in silence.
warns() {
    write "$2"
    prints "$1" ferry-c++ -fsycl -fsyntax-only a.cpp
}
warns "no branch of the conditional at a.cpp:5" $'launch([=] { *out = 1;\n#ifdef __NVPTX__\n*out = 2;\n#elif defined(__AMDGCN__)\n*out = 3;\n#endif\n});'

# A kernel of which nothing is left fails at its launch, but not one that is meant to be empty.
is_refused() {
    write "$2"
    prints "$1" ferry-c++ -fsycl -c a.cpp
    fails "$1" ferry show --target gfx942 a.o
}
is_refused "(a.cpp:9) cannot be launched" $'#ifdef __SPIR__\nconstexpr bool skip = true;\n#else // __AMDGCN__\nconstexpr bool skip = false;\n#endif\nstruct item { long id; }; struct body { int *out; void operator()(item at = item()) const { if constexpr (skip) return; out[at.id] = 1; } }; launch(body{out});'
is_refused "no branch of the conditional at a.cpp:5" $'auto put = [=] {\n#ifdef __NVPTX__\n*out = 2;\n#endif\n};\nlaunch([=] { put(); });'
write $'// __NVPTX__\nlaunch([] {});\nlaunch([=] { (void)out; });\nlaunch([out] {\n// nothing\n});'
[[ -z $(ferry-c++ -fsycl -c a.cpp 2>&1) ]] || die "a kernel that is meant to be empty gets a warning"
write $'launch([=] {\n#ifdef __NVPTX__\n*out = 2;\n#elif defined(__SPIR__)\n*out = 4711;\n#endif\n});'
[[ -z $(ferry-c++ -fsycl -c a.cpp 2>&1) ]] || die "a portable branch gets a warning"
has_device_code a.o

# A module's importers would see only the host's text.
printf 'module;\n#include "where.hpp"\nexport module part;\nexport int where() { return ON_HOST(0) ON_DEVICE(1); }\n' >part.cppm
fails "its importers would see only" ferry-c++ -fsycl -std=c++20 -fmodule-output -c part.cppm
fails "its importers would see only" ferry-c++ -fsycl -std=c++20 --precompile part.cppm
echo 'export module part;' >part.cppm
ferry-c++ -fsycl -std=c++20 --precompile part.cppm
fails "is a precompiled module" ferry-c++ -fsycl -std=c++20 -c part.pcm
[[ -z $(ls "$TMPDIR") ]] || die "temporary files are left"
