// Neighboring elements of a local accessor are read together, wherever it lies in local memory.
// SHOW: --target sm_90
// CHECK: bar.sync
// CHECK: ld.shared.{{v4.b32|v2.b64}}
#include <sycl/local_accessor.hpp>

void add_four(sycl::handler &h, float *cells) {
    const sycl::local_accessor<float> tile(64, h);
    h.parallel_for(sycl::nd_range<1>(64, 64), [=](sycl::nd_item<1> item) {
        const size_t me = item.get_local_id(0);
        tile[me] = cells[me];
        item.barrier();
        cells[me] = tile[0] + tile[1] + tile[2] + tile[3];
    });
}
