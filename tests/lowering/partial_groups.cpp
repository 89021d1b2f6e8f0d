// Only the kernels in which lanes may miss an operation of their sub-group pay for tangles.
// SHOW: --target sm_90 --after mask-partial-shuffles
// The kernels are printed from the last to the first.
// CHECK: source_filename
// CHECK: call void @__ferry_tangle_mask(
// CHECK: source_filename
// CHECK: call void @__ferry_tangle_narrow(
// CHECK: source_filename
// CHECK: call void @__ferry_tangle_narrow(
// CHECK: source_filename
// CHECK-NOT: @__ferry_tangle
// CHECK: keep_together
// CHECK-NOT: @__ferry_tangle
#include <sycl/groups.hpp>
#include <sycl/handler.hpp>

using item = sycl::nd_item<2>;

// Lanes for which the condition holds reduce, and all then come to a barrier.
template <class Condition> void reduce_if(sycl::handler &h, int *data, Condition holds) {
    h.parallel_for(sycl::nd_range<2>({4, 32}, {4, 32}), [=](item at) {
        const sycl::sub_group lanes = at.get_sub_group();
        int &own = data[at.get_local_linear_id()];
        if (holds(at, lanes, own))
            own = sycl::reduce_over_group(lanes, own, sycl::plus<>());
        sycl::group_barrier(at.get_group());
    });
}

void keep_together(sycl::handler &h, int *data) {
    reduce_if(h, data, [](item at, sycl::sub_group lanes, int own) {
        const unsigned first = lanes.get_local_linear_id() / 32 * 32;
        return at.get_local_linear_id() < 64 && at.get_local_id(0) > 0 &&
               sycl::select_from_group(lanes, own, first) && sycl::any_of_group(lanes, own) &&
               sycl::reduce_over_group(lanes, own, sycl::maximum<>()) > 1;
    });
}

void part(sycl::handler &h, int *data) {
    reduce_if(h, data, [](item, sycl::sub_group lanes, int own) {
        return sycl::select_from_group(lanes, own, lanes.get_local_linear_id() & ~7u) > 0;
    });

    reduce_if(h, data, [=](item, sycl::sub_group, int own) {
        bool seen[8] = {};
        if (own)
            seen[data[0] % 8] = true;
        return seen[data[1] % 8];
    });

    // The two sides wait for each other in different operations, and nothing follows.
    h.parallel_for(sycl::nd_range<2>({4, 32}, {4, 32}), [=](item at) {
        int &own = data[at.get_local_linear_id()];
        if (own)
            own = sycl::any_of_group(at.get_sub_group(), own > 1);
        else
            own = sycl::shift_group_left(at.get_sub_group(), own);
    });
}
