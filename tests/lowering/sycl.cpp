// Nothing of SYCL's classes is left in a kernel, not even a copy of its closure.
// SHOW: --target sm_90
// CHECK: .entry triad__ferry
// CHECK-NOT: {{\.shared|\.local|bar\.sync|call|atom|trap}}
// CHECK: ld.global.b64
// CHECK-NOT: {{\.shared|\.local|bar\.sync|call|atom|trap}}
// CHECK: st.global.b64
// CHECK-NEXT: $L__
// CHECK-NEXT: ret;
#include <sycl/accessor.hpp>

// NOLINTNEXTLINE(performance-unnecessary-value-param)
double second_of(sycl::accessor<double> copied, size_t i) {
    return copied[i];
}

void triad(sycl::handler &h, const sycl::accessor<double> &a, const sycl::accessor<double> &b) {
    const double scales[8] = {1, 2, 3};
    h.parallel_for<class triad>(a.size(),
                                [=](sycl::id<1> i) { a[i] += scales[i % 8] * second_of(b, i); });
}
