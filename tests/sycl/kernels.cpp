// The kinds of kernel, their attributes and constants, and reductions.
#include "sycl_check.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sycl/ext/oneapi/device_global/device_global.hpp>
#include <sycl/kernel_bundle.hpp>
#include <sycl/reduction.hpp>

using namespace sycl;

namespace {

void test_ranges(queue &q) {
    int *cells = zeroed<int>(q, 105);
    q.parallel_for({3, 5, 7}, [=](item<3> place) {
         cells[place.get_linear_id()] +=
             static_cast<int>(100 * place[0] + 10 * place[1] + place[2]);
     }).wait();
    q.submit([&](handler &h) {
         h.parallel_for(range(2), id(103), [=](id<1> i) { cells[i] += 1000; });
     }).wait();
    q.parallel_for(0, [=](auto i) { cells[i] = -1; }).wait();
    for (int i = 0; i < 105; i++)
        CHECK(cells[i] == i / 35 * 100 + i / 7 % 5 * 10 + i % 7 + (i >= 103) * 1000);
}

void test_local_memory(queue &q) {
    struct alignas(64) wide {
        int value;
    };
    buffer<int, 2> turned({8, 12});
    q.submit([&](handler &h) {
        const local_accessor<char, 0> mark(h);
        const local_accessor<wide, 2> tile({4, 4}, h);
        const accessor out(turned, h, write_only, no_init);
        h.parallel_for(nd_range<2>({8, 12}, {4, 4}), [=](nd_item<2> place) {
            if (place.get_group().leader())
                mark = 1;
            tile[place.get_local_id()].value = static_cast<int>(place.get_global_linear_id());
            group_barrier(place.get_group());
            out[place.get_global_id()] =
                tile[place.get_local_id(1)][place.get_local_id(0)].value * mark +
                static_cast<int>(reinterpret_cast<uintptr_t>(&tile[0][0]) % 64);
        });
    });
    const host_accessor seen(turned);
    for (int row = 0; row < 8; row++)
        for (int column = 0; column < 12; column++)
            CHECK(seen[row][column] == (row / 4 * 4 + column % 4) * 12 + column / 4 * 4 + row % 4);
    CHECK(throws(errc::memory_allocation, "local memory", [&] {
        q.submit([](handler &h) {
            const local_accessor<int> huge(SIZE_MAX / 2, h);
            h.parallel_for(nd_range<1>(1, 1), [=](nd_item<1>) { huge[0] = 1; });
        });
    }));
}

template <int Size> struct sized {
    size_t *seen;
    [[sycl::reqd_work_group_size(Size), sycl::work_group_size_hint(Size)]] void
    operator()(nd_item<1> place) const {
        *seen = place.get_local_range(0);
    }
};

class needs_custom;

// A kernel that cannot run throws at its submission, and the others still run.
static_assert(__LIBSYCL_MAJOR_VERSION == 8 && __SYCL_COMPILER_VERSION > 20240000);

// Kokkos reads beyond its last local accessor like this, which only `check` may object to.
void test_local_margin(queue &q) {
    constexpr size_t items = 256, margin = 16;
    if (std::strcmp(q.get_device().identity_()->target, "check") == 0)
        return;
    int *ended = zeroed<int>(q);
    q.submit([&](handler &h) {
         const local_accessor<long> values(4 * items, h);
         h.parallel_for(nd_range<1>(items, items), [=](nd_item<1> place) {
             const volatile long *own = &values[4 * place.get_local_id(0)];
             [[maybe_unused]] const long dropped = own[4 * margin];
             if (place.get_group().leader())
                 *ended = 1;
         });
     }).wait_and_throw();
    CHECK(*ended == 1);
}

void test_only_dimension(queue &q) {
    auto *seen = zeroed<size_t>(q, 2);
    q.parallel_for(nd_range<1>(8, 4), [=](nd_item<1> place) {
         if (place.get_global_id(2) == 7)
             seen[0] = place.get_local_range(2), seen[1] = place.get_group(2);
     }).wait_and_throw();
    CHECK(seen[0] == 4 && seen[1] == 1);
}

// ggml's softmax has a value for each sub-group in an accessor that is too short for them.
void test_local_rounding(queue &q) {
    constexpr size_t items = 256;
    if (q.get_backend() != backend::ext_oneapi_cuda)
        return;
    int *last = zeroed<int>(q);
    q.submit([&](handler &h) {
         const local_accessor<int> values(16, h);
         h.parallel_for(nd_range<1>(items, items), [=](nd_item<1> place) {
             int *all = &values[0];
             all[place.get_local_id(0)] = static_cast<int>(place.get_local_id(0));
             group_barrier(place.get_group());
             if (place.get_group().leader())
                 *last = all[items - 1];
         });
     }).wait_and_throw();
    CHECK(*last == items - 1);
}

void test_attributes(queue &q) {
    auto *seen = zeroed<size_t>(q);
    q.parallel_for(nd_range<1>(1, 1), sized<1>{seen}).wait();
    CHECK(*seen == 1);
    CHECK(throws(errc::nd_range, "attribute requires 8",
                 [&] { q.parallel_for(nd_range<1>(16, 4), sized<8>{seen}); }));
    CHECK(throws(errc::kernel_not_supported, "work-group size",
                 [&] { q.parallel_for(nd_range<1>(4096, 4096), sized<4096>{seen}); }));
    CHECK(throws(errc::kernel_not_supported, "'needs_custom' requires", [&] {
        q.single_task<needs_custom>([]() [[sycl::device_has(aspect::custom)]] {});
    }));
    CHECK(!is_compatible<needs_custom>(q.get_device()) && is_compatible<sized<1>>(q.get_device()));

    const auto with_lanes = [&] {
        q.parallel_for(nd_range<1>(64, 64),
                       [=](nd_item<1> place) noexcept [[sycl::reqd_sub_group_size(16)]] {
                           if (place.get_group().leader())
                               *seen = place.get_sub_group().get_local_linear_range();
                       })
            .wait();
    };
    const auto sizes = q.get_device().get_info<info::device::sub_group_sizes>();
    CHECK(std::all_of(sizes.begin() + 1, sizes.end(), [](size_t size) { return size <= 32; }));
    CHECK(!std::getenv("FERRY_SUBGROUP_SIZE") || sizes.size() == 1);
    const unsigned possible = q.get_device().identity_()->subgroup_sizes;
    if (!possible || possible & 16) {
        with_lanes();
        CHECK(*seen == 16);
    } else {
        CHECK(throws(errc::kernel_not_supported, "sub-group size", with_lanes));
    }
}

struct pair {
    char tag;
    float weight;
};

constexpr specialization_id<int> factor(2), unread(0);
constexpr specialization_id<pair> both(pair{'a', 0.5F});
class scaled;

void test_constants(queue &q) {
    auto *result = zeroed<float>(q);
    const auto run = [&](const auto &prepare) {
        q.submit([&](handler &h) {
             h.single_task<scaled>([=](kernel_handler constants) {
                 *result = static_cast<float>(constants.get_specialization_constant<factor>()) *
                           constants.get_specialization_constant<both>().weight;
             });
             prepare(h);
         }).wait();
        return *result;
    };
    using step = std::function<void(handler &)>;
    CHECK(run(step([](handler &) {})) == 1);
    CHECK(run(step([](handler &h) { h.set_specialization_constant<both>({'b', 4}); })) == 8);
    auto bundle = get_kernel_bundle<scaled, bundle_state::input>(q.get_context(), {q.get_device()});
    CHECK(bundle.has_specialization_constant<factor>() &&
          !bundle.has_specialization_constant<unread>());
    bundle.set_specialization_constant<factor>(10);
    CHECK(run(step([&](handler &h) { h.use_kernel_bundle(build(bundle)); })) == 5);
    CHECK(strcmp(get_kernel_id<scaled>().get_name(), "scaled") == 0);
}

// NOLINTBEGIN(bugprone-throwing-static-initialization, cert-err58-cpp)
ext::oneapi::experimental::device_global<int[4]> table;
ext::oneapi::experimental::device_global<int> counter(40);
// NOLINTEND(bugprone-throwing-static-initialization, cert-err58-cpp)

void test_globals(queue &q) {
    const int given[] = {1, 2};
    int total = 0;
    q.single_task(q.copy(given, table, 2, 1), [] {
         counter = counter + table[0] + table[2];
     }).wait();
    q.copy(counter, &total).wait();
    CHECK(total == 42);
}

struct span_of {
    int low, high;
};

void test_reductions(queue &q, size_t count) {
    auto *sum = zeroed<long>(q);
    auto *limits = zeroed<span_of>(q);
    auto *bins = zeroed<unsigned>(q, 3);
    *sum = 5;
    *limits = {3, 4};
    bins[1] = 99;
    const auto widest = [](span_of a, span_of b) {
        return span_of{std::min(a.low, b.low), std::max(a.high, b.high)};
    };
    const property_list afresh{property::reduction::initialize_to_identity()};
    q.parallel_for(range(2, count), reduction(sum, plus<>()), reduction(limits, widest),
                   reduction(span<unsigned, 3>(bins, 3), plus<>(), afresh),
                   [](id<2> i, auto &total, auto &extent, auto &counts) {
                       total += static_cast<long>(i[1]);
                       if (i[1] % 2)
                           extent.combine({static_cast<int>(i[1]), static_cast<int>(i[1])});
                       ++counts[i[1] % 3];
                   })
        .wait();
    const int last_odd = static_cast<int>(count / 2 * 2) - 1;
    CHECK(*sum == 5 + static_cast<long>(count * (count - 1)));
    CHECK(limits->low == (count > 1 ? 1 : 3) && limits->high == std::max(4, last_odd));
    CHECK(bins[0] == (count + 2) / 3 * 2 && bins[1] == (count + 1) / 3 * 2 &&
          bins[2] == count / 3 * 2);

    float highest = 1e9;
    {
        buffer<float> result(&highest, 1);
        q.submit([&](handler &h) {
            h.parallel_for(nd_range<1>(count / 12 * 12, 12),
                           reduction(result, h, -1.0F, maximum<>(), afresh),
                           [](nd_item<1> place, auto &most) {
                               most.combine(static_cast<float>(place.get_global_id(0)));
                           });
        });
    }
    const size_t items = count / 12 * 12;
    CHECK(highest == static_cast<float>(items) - 1);
}

} // namespace

int main() try {
    queue q;
    test_ranges(q);
    test_only_dimension(q);
    test_local_memory(q);
    test_local_margin(q);
    test_local_rounding(q);
    test_attributes(q);
    test_constants(q);
    test_globals(q);
    for (const size_t count : {0, 1, 300, 5001})
        test_reductions(q, count);
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
