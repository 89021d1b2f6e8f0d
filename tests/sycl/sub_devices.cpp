// `cpu` can be divided, and the other devices say that they cannot.
#include "sycl_check.hpp"

#include <sycl/atomic.hpp>
#include <sycl/buffer.hpp>

using namespace sycl;
using kind = info::partition_property;

namespace {

// Each group counts the others that run while it does.
int most_at_once(queue &q) {
    using counter = atomic_ref<int, memory_order::relaxed, memory_scope::device>;
    int *counts = zeroed<int>(q, 3);
    q.parallel_for(nd_range<1>(200, 1), [=](nd_item<1>) {
         counter(counts[1]).fetch_max(++counter(counts[0]));
         for (int i = 0; i < 20000; i++)
             ++counter(counts[2]);
         --counter(counts[0]);
     }).wait();
    const int most = counts[1];
    CHECK(counts[2] == 200 * 20000);
    free(counts, q);
    return most;
}

void test_parts(const device &whole) {
    const std::vector<device> parts =
        whole.create_sub_devices<kind::partition_by_counts>({1, 0, 3});
    CHECK(parts.size() == 2 && parts[0] != whole && parts[0] != parts[1]);
    CHECK(parts[1].get_info<info::device::max_compute_units>() == 3);
    CHECK(parts[1].get_info<info::device::parent_device>() == whole);
    CHECK(parts[1].get_info<info::device::partition_type_property>() == kind::partition_by_counts);
    CHECK(whole.get_info<info::device::partition_type_property>() == kind::no_partition);
    CHECK(throws(errc::invalid, "compute units",
                 [&] { whole.create_sub_devices<kind::partition_by_counts>({3, SIZE_MAX - 1}); }));
    CHECK(throws(errc::invalid, "compute units",
                 [&] { whole.create_sub_devices<kind::partition_equally>(0); }));
    const std::vector<device> pairs = parts[1].create_sub_devices<kind::partition_equally>(2);
    CHECK(pairs.size() == 1 && pairs[0].get_info<info::device::parent_device>() == parts[1]);

    const context both(parts);
    queue single(both, parts[0]), pair(both, pairs[0]);
    CHECK(throws(errc::invalid, "not in its context", [&] { queue(both, whole); }));
    CHECK(most_at_once(single) == 1 && most_at_once(pair) <= 2);
    int *cell = malloc_shared<int>(1, pair);
    CHECK(get_pointer_device(cell, both) == pairs[0]);
    buffer<int> passed(1);
    single.fill(accessor(passed), 7);
    pair.copy(accessor(passed, read_only), cell).wait();
    CHECK(*cell == 7);
    free(cell, pair);
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    setenv("FERRY_CPU_THREADS", "4", 1);
    const device whole;
    const bool is_cpu = whole.get_backend() == backend::ext_ferry_cpu;
    CHECK(whole.get_info<info::device::partition_max_sub_devices>() == (is_cpu ? 4 : 0));
    CHECK(whole.get_info<info::device::partition_properties>().empty() == !is_cpu);
    CHECK(throws(errc::feature_not_supported, "affinity", [&] {
        whole.create_sub_devices<kind::partition_by_affinity_domain>(
            info::partition_affinity_domain::numa);
    }));
    if (is_cpu)
        test_parts(whole);
    else
        CHECK(throws(errc::feature_not_supported, "cannot be divided",
                     [&] { whole.create_sub_devices<kind::partition_equally>(1); }));
}
