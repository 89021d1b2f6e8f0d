// DPC++'s properties of kernels and launches, and the extensions that are built on them.
#include <sycl/sycl.hpp>

#include "sycl_check.hpp"

using namespace sycl;
namespace ex = ext::oneapi::experimental;
using ext::oneapi::this_work_item::get_nd_item;

namespace {

using three = decltype(ex::properties{ex::sub_group_size<8>, ex::work_group_size<2, 4>,
                                      ex::work_group_scratch_size(1)});
static_assert(std::is_same_v<three, decltype(ex::properties{ex::work_group_scratch_size(2),
                                                            ex::sub_group_size<8>,
                                                            ex::work_group_size<2, 4>})>);
static_assert(
    std::is_same_v<three, decltype(ex::properties{ex::work_group_size<2, 4>, ex::sub_group_size<8>,
                                                  ex::work_group_scratch_size(2)})>);
static_assert(three::get_property<ex::sub_group_size_key>().value == 8 &&
              three::get_property<ex::work_group_size_key>()[1] == 4);
static_assert(!three::has_property<ex::device_has_key>() &&
              ex::sub_group_size<8> != ex::sub_group_size<4>);
static_assert(
    three(ex::work_group_scratch_size(5)).get_property<ex::work_group_scratch_size>().size == 5);
static_assert(
    ex::device_global<int, decltype(ex::properties(ex::device_image_scope))>::has_property<
        ex::device_image_scope_key>());

// No device has sub-groups of 8 unless it is asked to.
struct narrow {
    auto get(ex::properties_tag) const {
        return ex::properties{ex::sub_group_size<8>, ex::work_group_size<16>};
    }
    void operator()(nd_item<1> item) const {
        if (item.get_global_id(0) == 0)
            *lanes = item.get_sub_group().get_max_local_range()[0];
    }
    size_t *lanes;
};

// A device may lack that width, and must then refuse the kernel.
template <class Launch> bool has_eight_lanes(queue &q, size_t *lanes, const Launch &launch) {
    *lanes = 0;
    try {
        launch();
    } catch (const exception &error) {
        return error.code() == errc::kernel_not_supported &&
               q.get_backend() < backend::ext_ferry_cpu;
    }
    q.wait();
    return *lanes == 8;
}

void test_kernel_properties(queue &q) {
    auto *out = zeroed<size_t>(q);
    CHECK(has_eight_lanes(q, out, [&] { q.parallel_for(nd_range<1>(32, 16), narrow{out}); }));
    CHECK(has_eight_lanes(q, out, [&] {
        q.parallel_for(
            nd_range<1>(16, 16), event(),
            ex::properties{ex::sub_group_size<8>, ext::intel::experimental::grf_size<256>},
            reduction(out, maximum<>()), [](nd_item<1> item, auto &most) {
                most.combine(item.get_sub_group().get_max_local_range()[0]);
            });
    }));
    CHECK(throws(errc::nd_range, "requires 4", [&] {
        ex::nd_launch(q,
                      ex::launch_config(nd_range<2>({4, 4}, {2, 2}),
                                        ex::properties{ex::work_group_size<2, 4>}),
                      [](nd_item<2>) {});
    }));
    CHECK(throws(errc::kernel_not_supported, "an aspect", [&] {
        q.single_task(ex::properties{ex::device_has<aspect::fp64, aspect::accelerator>}, [] {});
    }));
    q.submit([&](handler &h) {
         h.parallel_for_work_group(range(1), ex::properties{ex::work_group_size<6>},
                                   [=](group<1> all) { *out = all.get_local_linear_range(); });
     }).wait();
    CHECK(*out == 6);
}

// Each work-item reads what its mirror image wrote into three kinds of local memory.
SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((ex::nd_range_kernel<1>))
SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((ex::work_group_size<4>))
// NOLINTNEXTLINE(performance-unnecessary-value-param): a kernel takes its arguments by value
void mirror(int *out, const int *scale, ex::work_group_memory<int[]> row,
            ex::work_group_memory<int> one) { // NOLINT(performance-unnecessary-value-param)
    const nd_item<1> item = get_nd_item<1>();
    auto *scratch = static_cast<int *>(ex::get_work_group_scratch_memory());
    const int own = static_cast<int>(item.get_local_id(0));
    scratch[own + 1] = own;
    row[own] = 10 * own;
    if (own == 0)
        one = *scale;
    group_barrier(item.get_group());
    out[item.get_global_id(0)] = scratch[4 - own] + row[3 - own] + one;
}

template <class T>
SYCL_EXT_ONEAPI_FUNCTION_PROPERTY(ex::single_task_kernel)
void store(T *to, T value) {
    *to = value;
}

void test_free_functions(queue &q) {
    int *out = zeroed<int>(q, 9), *scale = out + 8;
    const auto launch = [&](const auto &code, size_t items, auto factor) {
        q.submit([&](handler &h) {
             const ex::work_group_memory<int[]> row(4, h);
             const ex::work_group_memory<int> one(h);
             const ex::launch_config config(
                 nd_range<1>(8, items),
                 ex::properties{ex::work_group_scratch_size(5 * sizeof(int))});
             ex::nd_launch(h, config, code, out, factor, row, one);
         }).wait();
    };
    ex::single_task(q, ex::kernel_function<store<int>>, scale, 'd');
    q.wait();
    launch(ex::kernel_function<mirror>, 4, scale);
    CHECK(out[0] == 133 && out[3] == 100 && out[5] == 122);

    const kernel code = ex::get_kernel_bundle<mirror, bundle_state::executable>(q.get_context())
                            .ext_oneapi_get_kernel<mirror>();
    *scale = 200;
    launch(code, 4, scale);
    CHECK(out[0] == 233 && out[3] == 200 && out[5] == 222);
    CHECK(throws(errc::nd_range, "requires 4", [&] { launch(code, 8, scale); }));
    CHECK(throws(errc::kernel_argument, "type", [&] { launch(code, 4, 1); }));
    CHECK(throws(errc::kernel_argument, "index 1 has not been set",
                 [&] { ex::nd_launch(q, nd_range<1>(4, 4), code, out); }));
    CHECK(throws(errc::memory_allocation, "local memory", [&] {
        q.parallel_for(nd_range<1>(1, 1), ex::properties{ex::work_group_scratch_size(SIZE_MAX)},
                       [](nd_item<1>) {});
    }));
}

SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((ex::single_task_kernel))
void store_seven(int *out) {
    *out = 7;
}

// Nothing launches the function by its name.
void test_function_from_bundle(queue &q) {
    int *out = malloc_host<int>(1, q);
    const auto bundle =
        ex::get_kernel_bundle<store_seven, bundle_state::executable>(q.get_context());
    ex::single_task(q, bundle.ext_oneapi_get_kernel<store_seven>(), out);
    q.wait();
    CHECK(*out == 7);
    free(out, q);
}

// In each round, every work-item takes the value of its neighbor in the next group.
struct rotation {
    static constexpr size_t width = 32, rounds = 3;

    void operator()(nd_item<1> item) const {
        const auto root = item.ext_oneapi_get_root_group();
        const size_t own = root.get_local_linear_id();
        size_t value = own;
        for (size_t i = 0; i < rounds; i++) {
            values[own] = value;
            group_barrier(root);
            value = values[(own + width) % root.get_local_linear_range()];
            group_barrier(root);
        }
        values[own] = value;
        group_barrier(root);
    }
    size_t *values;
};

void test_root_group(queue &q) {
    const size_t most =
        get_kernel_bundle<rotation, bundle_state::executable>(q.get_context())
            .get_kernel<rotation>()
            .ext_oneapi_get_info<ex::info::kernel_queue_specific::max_num_work_groups>(
                q, range(rotation::width), 0);
    CHECK(most >= 1);
    const size_t count = rotation::width * (q.get_device().is_gpu() || most < 5 ? most : 5);
    size_t *values = malloc_device<size_t>(count, q), *right = zeroed<size_t>(q);
    const ex::properties together{ex::use_root_sync};
    for (int turn = 1; turn <= 2; turn++) {
        const event done =
            q.parallel_for(nd_range<1>(count, rotation::width), together, rotation{values});
        q.parallel_for(range(count), done, reduction(right, plus<>()), [=](size_t i, auto &sum) {
             sum += values[i] == (i + rotation::rounds * rotation::width) % count;
         }).wait();
        CHECK(*right == turn * count);
    }
    CHECK(throws(errc::nd_range, "max_num_work_groups", [&] {
        q.parallel_for(nd_range<1>((most + 1) * rotation::width, rotation::width), together,
                       rotation{values});
    }));
    free(values, q);
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    queue q;
    test_kernel_properties(q);
    test_free_functions(q);
    test_function_from_bundle(q);
    test_root_group(q);
}
