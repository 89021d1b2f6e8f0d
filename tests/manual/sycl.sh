# shellcheck shell=bash
commands examples/dot.cpp

save __SYCL_DEVICE_ONLY__ pass.inc
save reqd_sub_group_size attribute.inc
fragment q.fill queues.cpp <<'END'
#include <sycl/sycl.hpp>
int main() {
    sycl::queue q;
    size_t count = 64;
    int *result = sycl::malloc_host<int>(1, q), *widths = sycl::malloc_host<int>(count, q),
        *on_device = sycl::malloc_device<int>(count, q);
#include "pass.inc"
#include "attribute.inc"
    assert(*result == 1 && widths[63] == 16);
@block
    q.copy(on_device, result, 1).wait();
    assert(*result == 6);
}
END
FERRY_DEVICE=check slow fails queue-race ferry run queues.cpp

leave_out cublasSscal 'it needs an NVIDIA GPU'
