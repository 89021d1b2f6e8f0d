#!/usr/bin/env bash
# A SYCL program of several files, built with DPC++'s flags and run with its variable.
# shellcheck source=tests/driver/common.sh
source "$(dirname "$0")/common.sh"
unset FERRY_DEVICE OCL_ICD_VENDORS

cat >parts.hpp <<'END'
#include <sycl/ext/oneapi/device_global/device_global.hpp>
#define LANES(count) [[intel::reqd_sub_group_size(count)]]
SYCL_EXTERNAL int scaled(int value);
struct terms { long values[3]; };
struct adder {
    SYCL_EXTERNAL adder(terms given, int *to);
    SYCL_EXTERNAL ~adder();
    int sum, *out;
};
extern sycl::ext::oneapi::experimental::device_global<int> factor;
END
cat >parts.cpp <<'END'
#include "parts.hpp"
sycl::ext::oneapi::experimental::device_global<int> factor(3);
int scaled(int value) { return factor * value; }
adder::adder(terms given, int *to) : sum(given.values[0] + given.values[2]), out(to) {}
adder::~adder() { *out = sum; }
END
printf '\xef\xbb\xbf' >main.cpp
sed 's/$/\r/' >>main.cpp <<'END'
#include "parts.hpp"
#include <CL/sycl.hpp>
int main(int argc, char **) try {
    cl::sycl::queue q = argc > 1 ? sycl::queue(sycl::gpu_selector_v) : sycl::queue();
    int *out = sycl::malloc_shared<int>(1, q);
    q.parallel_for<class answer>(sycl::nd_range<1>(2, 2), [=](sycl::nd_item<1> place) LANES(2) {
        const int lanes = sycl::reduce_over_group(place.get_sub_group(), 1, sycl::plus<>());
        if (place.get_group().leader()) adder({scaled(6 * lanes), 1, 6}, out);
    }).wait();
    std::cout << *out << " on " << q.get_device().get_info<sycl::info::device::driver_version>();
} catch (const sycl::exception &error) {
    std::cerr << error.what();
    return 1;
}
END
flags=(-fsycl -fsycl-targets=nvptx64-nvidia-cuda -Xsycl-target-backend --cuda-gpu-arch=sm_80 -fsycl-unnamed-lambda
    -fno-sycl-id-queries-fit-in-int -fp-model=precise -Wall -Werror)
ferry-c++ "${flags[@]}" -MD -c main.cpp parts.cpp
prints parts.hpp cat main.d
ar rcs libparts.a parts.o
ferry-c++ "${flags[@]}" main.o -L. -lparts -lOpenCL -lsycl -o program
prints "kernel 'answer' (main.cpp:6)" ferry show --target cpu program

prints "42 on cpu:0" env ONEAPI_DEVICE_SELECTOR=" Native_CPU:* " ./program
prints "42 on check:0" env FERRY_DEVICE=check ./program gpu
fails "no device satisfies" env ONEAPI_DEVICE_SELECTOR="native_cpu:0" ./program gpu
fails "leaves no device" env ONEAPI_DEVICE_SELECTOR='!*:*' ./program
MPI_LOCALRANKID=1 MPI_LOCALNRANKS=2 FERRY_LOG=1 ONEAPI_DEVICE_SELECTOR='hip:*' \
    "$checkout/tests/vendors/on.sh" hip gfx942 env -u FERRY_DEVICE ./program >log 2>&1 || (($? == 1))
grep -q "takes 1 of 2 devices, from hip:1" log || die "a rank has not taken its share: $(cat log)"
fails "needs a colon" env ONEAPI_DEVICE_SELECTOR=gpu ./program
cat >owner.cpp <<'END'
#include <sycl/sycl.hpp>
void read(sycl::queue &q, const std::vector<int> &table, int *out) {
    q.single_task([=] { *out = table[0]; });
}
void print(const sycl::stream &out, sycl::float4 v) { out << v.swizzle<0, 1>() << v.swizzle<2>(); }
END
prints "(owner.cpp:3) captures an object that owns memory" ferry-c++ -fsycl -c owner.cpp
fails "'scaled(int)'" ferry-c++ -fsycl main.o -Wl,--unresolved-symbols=ignore-all -o incomplete

# A free function's properties hold where only its declaration is seen.
cat >functions.cpp <<'END'
#include <sycl/ext/oneapi/experimental/enqueue_functions.hpp>
using namespace sycl::ext::oneapi::experimental;
SYCL_EXTERNAL SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(work_group_size<3>) void elsewhere();
#ifdef CONFLICT
void launch(sycl::queue &q) {
    q.parallel_for<class torn>(sycl::nd_range<1>(2, 2), properties{sub_group_size<4>}, [](auto) [[sycl::reqd_sub_group_size(2)]] {});
}
#else
int main() try {
    nd_launch(sycl::queue(), sycl::nd_range<1>(2, 2), kernel_function<elsewhere>);
} catch (const sycl::exception &error) {
    __builtin_printf("%s", error.what());
}
#endif
END
printf '%s\n' '#include <sycl/detail/base.hpp>' 'SYCL_EXTERNAL void elsewhere() {}' >elsewhere.cpp
ferry-c++ -fsycl functions.cpp elsewhere.cpp -o functions
prints "requires 3" ./functions
fails "kernel 'torn' requires two different sizes" ferry-c++ -fsycl -DCONFLICT -c functions.cpp

# An older C++ gets one sentence, however the header is reached.
for how in -fsycl -fno-sycl "-fsycl -fsyntax-only"; do
    # shellcheck disable=SC2086
    fails "SYCL needs C++17 or later" ferry-c++ $how -std=c++14 -c owner.cpp
    # shellcheck disable=SC2086
    fails $'\n1 error generated' ferry-c++ $how -std=c++14 -c owner.cpp
done
