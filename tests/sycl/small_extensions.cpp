// DPC++'s extensions for queues, devices, pointers and numbers.
#define SYCL_EXT_ONEAPI_COMPLEX
#include <sycl/sycl.hpp>

#include <sycl/ext/intel/math.hpp>

#include "sycl_check.hpp"

#include <thread>

using namespace sycl;
namespace ex = ext::oneapi::experimental;
namespace imf = ext::intel::math;

namespace {

// A host task that ends only when it is told to.
struct gate {
    explicit gate(queue &q) {
        passed = q.submit([&](handler &h) {
            h.host_task([this] {
                while (!is_open)
                    std::this_thread::yield();
            });
        });
    }
    std::atomic<bool> is_open = false;
    event passed;
};

bool is_complete(const event &asked) {
    return asked.get_info<info::event::command_execution_status>() ==
           info::event_command_status::complete;
}

void test_queue_events(queue &other) {
    queue q(property::queue::in_order{});
    int *out = zeroed<int>(q);
    CHECK(!q.ext_oneapi_get_last_event());
    CHECK(throws(errc::invalid, "in_order", [&] { other.ext_oneapi_get_last_event(); }));
    q.fill(out, 1, 1);
    q.ext_oneapi_get_last_event().value_or(event()).wait();
    CHECK(*out == 1);

    gate replaced(other), awaited(other);
    q.ext_oneapi_set_external_event(replaced.passed);
    q.ext_oneapi_set_external_event(awaited.passed);
    const event filled = q.fill(out, 2, 1);
    const event next =
        other.submit([&](handler &h) { h.depends_on(q.ext_oneapi_get_last_event()); });
    CHECK(q.ext_oneapi_get_last_event() == filled && !is_complete(filled) && !is_complete(next));
    awaited.is_open = true;
    filled.wait();
    CHECK(*out == 2);
    q.ext_oneapi_set_external_event(replaced.passed);
    replaced.is_open = true;
    q.wait();
    CHECK(is_complete(replaced.passed));
}

static_assert(
    std::is_same_v<std::invoke_result_t<decltype(get_kernel_ids)>, std::vector<kernel_id>>);

void test_profiling_tags(queue q) {
    const event start = ex::submit_profiling_tag(q);
    gate between(q);
    const event end = ex::submit_profiling_tag(q);
    CHECK(!is_complete(end) && q.get_device().has(aspect::ext_oneapi_queue_profiling_tag));
    const std::uint64_t first = start.get_profiling_info<info::event_profiling::command_end>();
    between.is_open = true;
    CHECK(end.get_profiling_info<info::event_profiling::command_start>() > first);
    q.wait();
}

void test_devices(const device &own) {
    using ext::oneapi::filter_selector;
    CHECK(device(filter_selector("GPU, cpu")) == own &&
          filter_selector("0")(device::get_devices()[0]) > 0);
    CHECK(filter_selector(own.is_gpu() ? "cpu" : "gpu")(own) <= 0 &&
          filter_selector("99")(own) <= 0);
    CHECK(throws(errc::runtime, "a filter has", [] { return filter_selector("cuda:fast"); }));
    CHECK(own.get_info<ex::info::device::max_work_groups<3>>()[0] == INT32_MAX);
    CHECK(own.get_info<ext::oneapi::info::device::num_compute_units>() ==
          own.get_info<info::device::max_compute_units>());
    CHECK(
        (own.get_info<ext::codeplay::experimental::info::device::max_registers_per_work_group>() !=
         0) == (own.get_backend() == backend::ext_oneapi_cuda));
}

void test_pointers(queue &q) {
    int *out = zeroed<int>(q, 2);
    buffer<int> data(1);
    free(malloc_device(1, q, ext::oneapi::property::usm::device_read_only()), q);
    const ex::annotated_ptr second(out + 1, ex::alignment<4>);
    const ex::annotated_arg first(out, ex::properties{ex::unaliased});
    static_assert(decltype(second)::get_property<ex::alignment_key>().value == 4 &&
                  decltype(first)::has_property<ex::unaliased_key>());
    q.submit([&](handler &h) {
        const accessor items(data, h,
                             ext::oneapi::accessor_property_list{ext::oneapi::no_alias, no_init});
        CHECK(items.has_property<property::no_init>());
        h.parallel_for(nd_range<2>({7, 1000}, ex::auto_range<2>()), [=](nd_item<2> item) {
            ex::prefetch(out, ex::properties{ex::prefetch_hint_L2});
            if (item.get_global_linear_id() == 0) {
                items[0] = static_cast<int>(item.get_local_range().size());
                first[0] = 3;
                *second = *first + 1;
            }
        });
    });
    const int items = host_accessor(data)[0];
    CHECK(items > 1 && 7000 % items == 0 && out[0] == 3 && out[1] == 4);

    q.parallel_for(nd_range<2>({6, 1000}, ex::auto_range<2>()),
                   [=](nd_item<2> item) [[sycl::reqd_work_group_size(3, 5)]] {
                       if (item.get_global_linear_id() < 2)
                           out[item.get_global_id(1)] = static_cast<int>(
                               item.get_local_range(static_cast<int>(item.get_global_id(1))));
                   })
        .wait();
    CHECK(out[0] == 3 && out[1] == 5);
}

void test_numbers(queue &q) {
    auto *z = zeroed<ex::complex<float>>(q, 3);
    auto *words = zeroed<unsigned>(q, 7);
    z[0] = {3, 4};
    q.single_task([=] {
         z[1] = ex::sqrt(z[0]) * ex::conj(z[0]) / 5;
         z[2] = ex::complex<half>(z[0]) + ex::native::exp2(half(1));
         words[0] = imf::float_as_uint(imf::fdiv_ru(1, z[0].real())) -
                    imf::float_as_uint(imf::fdiv_rd(1, z[0].real()));
         words[1] = imf::float2uint_rd(ex::abs(z[0]) + 0.75F);
         words[2] = imf::vsubss4(0x807f0510, 0x01ff0701);
         words[3] = imf::vcmpne4<unsigned>(0x01020304, 0x01000300);
         words[4] = imf::vmaxs2(0xffff0002, 0x00010001);
         words[5] = imf::half_as_ushort(imf::float2half_rn(imf::saturate(z[0].real())));
         words[6] = imf::double2hiint(imf::hiloint2double(5, -1)) + imf::double2loint(1 + 0x3p-52);
     }).wait();
    CHECK(ex::abs(z[1] - ex::complex<float>(2, -1)) < 1e-5F && z[2] == ex::complex<float>(5, 4));
    CHECK(words[0] == 1 && words[1] == 5 && words[2] == 0x807ffe0f && words[3] == 0x00ff00ff);
    CHECK(words[4] == 0x00010002 && words[5] == 0x3c00 && words[6] == 8);
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    queue q;
    test_queue_events(q);
    test_profiling_tags(q);
    test_profiling_tags(queue({property::queue::in_order(), property::queue::enable_profiling()}));
    test_devices(q.get_device());
    test_pointers(q);
    test_numbers(q);
}
