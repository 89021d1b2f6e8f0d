// A reduction in one kernel. Each group leaves its sum in pinned memory, and the host adds them up.
#ifndef FERRY_ALGORITHMS_REDUCE_HPP
#define FERRY_ALGORITHMS_REDUCE_HPP

#include <ferry/algorithms/base.hpp>

namespace ferry::algorithms {

template <class Value, class Load, class Combine> struct reduce_kernel {
    static constexpr unsigned items = 8, tile_size = items * group_size;
    struct shared {
        cell<Value> sums[warps];
    };

    Load load;
    Combine combine;
    size_t count;
    cell<Value> *sums;

    partial_sum<Value> add_own_elements() {
        partial_sum<Value> own;
        size_t next = ferry_group_id(0) * tile_size + first_in_tile(items);
        for (; next + size_t(items - 1) * warp_size < count;
             next += ferry_group_count(0) * tile_size) {
            partial_sum<Value> part;
            for (size_t k = 0; k < items; k++)
                part.add(load(next + k * warp_size), combine);
            own.add(part.sum.get(), combine);
        }
#pragma nounroll
        for (; next < count; next += warp_size)
            own.add(load(next), combine);
        return own;
    }

    // Only the work-items whose first element exists have a sum.
    void operator()() {
        size_t left = count - ferry_group_id(0) * tile_size;
        cell<Value> sum = add_own_elements().sum;
        for (unsigned distance = warp_size / 2; distance; distance /= 2) {
            cell<Value> other = ferry_shuffle_down(own_warp(), sum, distance);
            if (own_lane() < distance && first_in_tile(items) + distance < left)
                sum.set(combine(sum.get(), other.get()));
        }
        shared &local = shared_of<reduce_kernel>();
        if (own_lane() == 0)
            local.sums[own_warp_index()] = sum;
        ferry_barrier();
        if (own_item() != 0)
            return;
        for (size_t warp = 1; warp < warps && warp * items * warp_size < left; warp++)
            sum.set(combine(sum.get(), local.sums[warp].get()));
        sums[ferry_group_id(0)] = sum;
    }
};

// Adds load(index) for each index to `total`, in any order.
template <class Executor, class Value, class Load, class Combine>
bool reduce(Executor &executor, size_t count, Load &load, Combine &combine, cell<Value> &total) {
    using kernel = reduce_kernel<Value, Load, Combine>;
    // A CPU runs a group's warps one after another, so it gets groups that fit its cache.
    const ferry_device *device = ferry_queue_device(executor.queue);
    size_t most = device->is_gpu ? size_t(16) * device->compute_units : 4096;
    size_t groups = std::min(divide_up(count, kernel::tile_size), most);
    temporary<cell<Value>> sums(executor.queue, groups, ferry_alloc_pinned);
    if (!sums.data || !run_groups(executor, groups, kernel{load, combine, count, sums.data}) ||
        !executor.wait())
        return false;
    for (size_t group = 0; group < groups; group++)
        total.set(combine(total.get(), sums.data[group].get()));
    return true;
}

} // namespace ferry::algorithms

#endif
