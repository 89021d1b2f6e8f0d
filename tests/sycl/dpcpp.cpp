// What programs for DPC++ expect beyond the standard: headers, macros and small extensions.
// NOLINTBEGIN(bugprone-macro-parentheses): they stand for a program's own
#define D 3
#define M 4
#define N 100
#define T float
// NOLINTEND(bugprone-macro-parentheses)

#include <sycl/half_type.hpp>
#include <sycl/nd_item.hpp>

#include <sycl/sycl.hpp>

static_assert(D + M + N == 107 && std::is_same_v<T, float>);
#undef T

// These come before any other header could declare them.
static_assert(sizeof(std::ostringstream) > sizeof std::sqrt(2.0) && sizeof(::cl_ulong) == 8);
static_assert(sycl::nd_range<2>().get_global_range().size() == 0);
static_assert(sycl::ext::oneapi::plus<>()(2, 3) == 5);
static_assert(SYCL_EXT_ONEAPI_GROUP_LOAD_STORE == 1);
static_assert(SYCL_EXT_ONEAPI_ENQUEUE_BARRIER == 1 && SYCL_EXT_ONEAPI_PEER_ACCESS == 1);

#include "sycl_check.hpp"

namespace library {
template <class To, class From> To bit_cast(const From &) {
    return 7;
}
bool prefers_its_own_bit_cast() {
    return bit_cast<short>(sycl::half()) == 7 && sycl::bit_cast<short>(sycl::half(2)) == 0x4000;
}
} // namespace library

using namespace sycl;
namespace experimental = ext::oneapi::experimental;

namespace {

void test_numbers_as_ranges(queue &q) {
    int cells[M] = {};
    {
        buffer data(cells, range(M));
        q.submit([&](handler &h) {
            const accessor<int, 1, access_mode::write> middle(data, h, size_t{2}, 1);
            const accessor deduced(data, h, 1, 0, read_only);
            h.single_task([=] { middle[1] = static_cast<int>(middle.size() + deduced.size()); });
        });
        CHECK(host_accessor(data, 1, 2)[0] == 3);
    }
    CHECK(cells[2] == 3);
}

void test_device(const device &own) {
    static_assert(std::is_same_v<sycl::cl_half4, half4>);
    const queue converted = default_selector{};
    CHECK(converted.get_device() == own && queue(default_selector_v).get_device() == own);
    std::ostringstream text;
    text << backend::ext_oneapi_cuda << ' ' << backend::ext_ferry_check << ' ' << backend::all;
    CHECK(text.str() == "ext_oneapi_cuda ext_ferry_check all");

    size_t count = 0;
#define __SYCL_ASPECT(name, number) count += own.has(aspect::name);
#define __SYCL_ASPECT_DEPRECATED(name, number, advice) __SYCL_ASPECT(name, number)
#include <sycl/info/aspects.def>
#include <sycl/info/aspects_deprecated.def>
    CHECK(count == own.get_info<info::device::aspects>().size() && !own.has(aspect::host));
    CHECK(throws(errc::feature_not_supported, "aspect",
                 [&] { own.get_info<ext::intel::info::device::gpu_slices>(); }));
    CHECK(own.get_info<ext::intel::info::device::device_id>() == 0);
    CHECK(own.get_platform().ext_oneapi_get_default_context() == queue(own).get_context());
    CHECK(!own.ext_oneapi_can_access_peer(own));
    CHECK(own.get_info<info::device::reference_count>() == 1);
    CHECK(own.get_info<info::device::opencl_c_version>().empty());
    if (own.get_backend() != backend::ext_ferry_cpu)
        return;
#ifdef __x86_64__
    CHECK(own.ext_oneapi_architecture_is(experimental::architecture::x86_64));
    CHECK(own.get_info<info::device::max_clock_frequency>() - 100 < 10000);
    CHECK(own.get_info<info::device::global_mem_cache_size>() >= 1 << 16);
#endif
}

// A barrier with a list does not wait for the command that a host accessor holds back. A native
// command follows its dependencies even where the device has no native queue.
void test_order(queue &q) {
    int *cell = zeroed<int>(q);
    buffer<int> data(1);
    const host_accessor hold(data);
    q.submit([&](handler &h) { const accessor unused(data, h); });
    queue other(q.get_device());
    q.ext_oneapi_submit_barrier({other.fill(cell, 5, 1)});
    q.submit([&](handler &h) {
         h.ext_codeplay_enqueue_native_command([](const interop_handle &) {});
     }).wait();
    CHECK(*cell == 5);
}

void test_rows(queue &q) {
    short *cells = zeroed<short>(q, 12), copied[6] = {};
    experimental::prepare_for_device_copy(copied, sizeof copied, q);
    const event filled = q.ext_oneapi_fill2d(cells + 1, 4, short{3}, 2, 3);
    q.ext_oneapi_copy2d(cells, 4, copied, 3, 2, 2, filled).wait();
    experimental::release_from_device_copy(copied, q);
    CHECK(cells[10] == 3 && cells[11] == 0 &&
          memcmp(copied, std::array<short, 6>{0, 3, 0, 0, 3, 0}.data(), sizeof copied) == 0);
    CHECK(
        throws(errc::invalid, "pitch", [&] { q.ext_oneapi_memcpy2d(cells, 1, copied, 2, 2, 1); }));
}

void test_enqueue_functions(const queue &q) {
    int *cells = malloc_host<int>(M + 1, q), copied[M + 1] = {};
    experimental::fill(q, cells, 2, M + 1);
    experimental::barrier(q);
    const event scaled = experimental::submit_with_event(q, [&](handler &h) {
        experimental::parallel_for<class scale>(h, M, [=](size_t i) { cells[i] *= D; });
    });
    experimental::partial_barrier(q, {scaled});
    experimental::nd_launch(
        q, experimental::launch_config(nd_range<1>(M, 2)),
        [=](nd_item<1> item, auto &sum) { sum += cells[item.get_global_id(0)]; },
        reduction(cells + M, plus<>()));
    experimental::submit(q, [](handler &h) { experimental::barrier(h); });
    experimental::copy(q, cells, copied, M + 1);
    queue(q).wait();
    CHECK(copied[0] == 2 * D && copied[M] == 2 + 2 * D * M);
}

constexpr size_t group_size = 64;
experimental::work_group_static<int[group_size]> tile;

// Each call names the same variable.
int &group_total() {
    experimental::work_group_static<int> total;
    return total; // NOLINT(clang-analyzer-core.StackAddressEscape): it counts as static
}

void test_group_variables(queue &q) {
    int *out = zeroed<int>(q, 2 * group_size);
    q.parallel_for(nd_range<1>(2 * group_size, group_size), [=](nd_item<1> item) {
         const size_t own = item.get_local_id(0);
         static experimental::work_group_static<int> factor;
         tile[own] = static_cast<int>(item.get_global_id(0));
         if (own == 0) {
             factor = 2;
             group_total() = 1000 * static_cast<int>(item.get_group(0));
         }
         group_barrier(item.get_group());
         const atomic_ref<int, memory_order::relaxed, memory_scope::work_group> total(
             group_total());
         out[item.get_global_id(0)] = total.load() + *&factor * tile[group_size - 1 - own];
     }).wait();
    CHECK(out[1] == 2 * 62 && out[group_size + 1] == 1000 + 2 * 126);
}

void test_block_accesses(queue &q) {
    int *in = zeroed<int>(q, 2 * group_size), *out = zeroed<int>(q, 2 * group_size);
    for (size_t i = 0; i < 2 * group_size; i++)
        in[i] = static_cast<int>(i);
    q.parallel_for(nd_range<1>(group_size, group_size), [=](nd_item<1> item) {
         const sub_group lanes = item.get_sub_group();
         const size_t width = lanes.get_max_local_range()[0],
                      first = 2 * width * lanes.get_group_linear_id();
         const global_ptr<const int> from = ext::intel::host_ptr<int>(in + first);
         const int2 pair = lanes.load<2>(from);
         const bool is_striped =
             pair[0] == lanes.load(in + first) && pair[1] - pair[0] == static_cast<int>(width);
         lanes.store<2>(host_ptr<int>(out + first), pair + (is_striped ? 1 : 0));
     }).wait();
    for (size_t i = 0; i < 2 * group_size; i++)
        CHECK(out[i] == in[i] + 1);
}

// Each lane counts the lanes below its neighbor, and passes that on through memory.
void test_older_lane_functions(queue &q) {
    if (q.get_device().get_info<info::device::sub_group_sizes>()[0] % 2)
        return;
    unsigned *counts = zeroed<unsigned>(q, group_size);
    q.parallel_for(nd_range<1>(group_size, group_size), [=](nd_item<1> item) {
         const sub_group lanes = item.get_sub_group();
         const size_t own = item.get_local_id(0);
         const unsigned lane = lanes.get_local_linear_id(), partner = (lane ^ 1) % 32;
         counts[own ^ 1] =
             ext::oneapi::detail::Builder::createSubGroupMask<ext::oneapi::sub_group_mask>(
                 ~(~0u << partner), lanes.get_local_linear_range())
                 .count();
         lanes.barrier();
         counts[own] += 1 - lane % 32;
     }).wait();
    for (size_t i = 0; i < group_size; i++)
        CHECK(counts[i] == 1);
}

// oneDPL's policies tell by its first word whether they hold a queue.
void test_first_word(const queue &q) {
    const queue plain(q.get_device());
    std::uintptr_t first = 0;
    std::memcpy(&first, static_cast<const void *>(&plain), sizeof first);
    CHECK(first != 0 && !plain.is_in_order());
}

// Only the odd lanes take part, so a lane is not its rank among them.
void test_active_shuffles(queue &q) {
    unsigned *seen = zeroed<unsigned>(q, 8);
    q.parallel_for(nd_range<1>(8, 8), [=](nd_item<1> item) {
         constexpr auto scope = __spv::Scope::Subgroup;
         const auto lane = static_cast<unsigned>(item.get_local_id(0));
         if (lane % 2)
             seen[lane] = __spirv_GroupNonUniformShuffle(scope, 100 * lane, 3) +
                          __spirv_GroupNonUniformShuffleDown(scope, 10 * lane, 2) +
                          __spirv_GroupNonUniformShuffleUp(scope, lane, 2);
     }).wait();
    CHECK(seen[0] == 0 && seen[1] == 331 && seen[3] == 351 && seen[7] == 375);
}

// The kernel agrees with the host, except that SPIR-V cannot tell.
void test_architecture(queue &q) {
    using namespace ext::oneapi::experimental;
    using arch = architecture;
    int *found = zeroed<int>(q);
    q.single_task([=] {
         if_architecture_is<arch::intel_gpu_pvc, arch::x86_64>([=] { *found += 1; })
             .else_if_architecture_is_ge<arch::nvidia_gpu_sm_70>([=] { *found += 2; })
             .else_if_architecture_is<arch_category::nvidia_gpu, arch_category::amd_gpu>(
                 [=] { *found += 4; })
             .otherwise([=] { *found += 8; });
         if_architecture_is_lt<arch::nvidia_gpu_sm_70>([=] { *found += 16; });
     }).wait();
    const device own = q.get_device();
#ifdef __x86_64__
    const int on_host = 1;
#else
    const int on_host = 8;
#endif
    CHECK(*found == (own.get_backend() >= backend::ext_ferry_cpu                 ? on_host
                     : own.ext_oneapi_architecture_is(arch_category::nvidia_gpu) ? 2
                     : own.ext_oneapi_architecture_is(arch_category::amd_gpu)    ? 4
                                                                                 : 8));
    CHECK(own.get_info<sycl::info::device::vendor_id>() != 0);
    CHECK(own.get_info<sycl::info::device::version>().find_first_of("0123456789") < 4);
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    queue q(ext::oneapi::property::queue::priority_high{});
    CHECK(library::prefers_its_own_bit_cast());
    test_numbers_as_ranges(q);
    test_device(q.get_device());
    test_order(q);
    test_rows(q);
    test_enqueue_functions(q);
    test_group_variables(q);
    test_block_accesses(q);
    test_older_lane_functions(q);
    test_first_word(q);
    test_active_shuffles(q);
    test_architecture(q);
}
