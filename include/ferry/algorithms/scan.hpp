// A scan in one pass, and selection on top of it. See Merrill and Garland, "Single-pass Parallel
// Prefix Scan with Decoupled Look-back".
#ifndef FERRY_ALGORITHMS_SCAN_HPP
#define FERRY_ALGORITHMS_SCAN_HPP

#include <ferry/algorithms/base.hpp>

namespace ferry::algorithms {

// What a tile has published: its own sum, or that of all elements up to its end.
enum tile_state : unsigned { tile_empty, tile_aggregate, tile_inclusive };

// Each word has 32 bits of the value and the state, so a value of any size needs no fence.
template <class Value> struct tile_status {
    static constexpr size_t length = divide_up(sizeof(Value), sizeof(std::uint32_t));
    std::uint64_t words[length];

    void publish(tile_state state, const cell<Value> &value) {
        std::uint32_t pieces[length] = {};
        __builtin_memcpy(pieces, &value, sizeof value);
        for (size_t i = 0; i < length; i++)
            ferry_atomic_store(&words[i], std::uint64_t(state) << 32 | pieces[i], FERRY_RELAXED,
                               FERRY_SCOPE_DEVICE);
    }

    unsigned read(cell<Value> &value) {
        std::uint32_t pieces[length];
        unsigned state = tile_aggregate | tile_inclusive;
        for (size_t i = 0; i < length; i++) {
            std::uint64_t word = ferry_atomic_load(&words[i], FERRY_RELAXED, FERRY_SCOPE_DEVICE);
            pieces[i] = static_cast<std::uint32_t>(word);
            state &= static_cast<unsigned>(word >> 32);
        }
        __builtin_memcpy(&value, pieces, sizeof value);
        return state;
    }
};

template <class Value, class Load, class Combine, class Store> struct scan_kernel {
    // An odd length keeps the work-items' runs in different banks of local memory.
    static constexpr unsigned items = std::min<unsigned>(92 / sizeof(Value), 23) | 1;
    static constexpr unsigned tile_size = items * group_size;
    struct shared {
        cell<Value> values[1 + tile_size]; // the first is the sum of all before the tile
        cell<Value> totals[warps];
        bool has_prefix;
        unsigned tile;
    };

    Load load;
    Combine combine;
    Store store;
    partial_sum<Value> initial;
    size_t count;
    unsigned *tickets;
    tile_status<Value> *statuses;

    // A full tile needs no tests, so all its accesses can be in flight at once.
    template <class Visit> static void visit_striped(unsigned valid, Visit visit) {
        unsigned first = first_in_tile(items);
        if (valid == tile_size) {
            for (unsigned k = 0; k < items; k++)
                visit(first + k * warp_size);
            return;
        }
#pragma nounroll
        for (unsigned k = 0; k < items && first + k * warp_size < valid; k++)
            visit(first + k * warp_size);
    }

    // The first warp runs this, and its first lane gets the sum of all earlier tiles.
    partial_sum<Value> look_back(unsigned tile) {
        partial_sum<Value> prefix;
        std::uint32_t complete = 0;
        for (int own = int(tile - 1 - own_lane()); !complete; own -= int(warp_size)) {
            cell<Value> value = {};
            unsigned state;
            do
                state = own < 0 ? tile_inclusive : statuses[own].read(value);
            while (ferry_any(own_warp(), state == tile_empty));
            complete = warp_ballot(state == tile_inclusive);
            unsigned last = complete ? __builtin_ctz(complete) : warp_size - 1;
            for (unsigned distance = 1; distance < warp_size; distance *= 2) {
                cell<Value> earlier = ferry_shuffle_down(own_warp(), value, distance);
                if (own_lane() + distance <= last)
                    value.set(combine(earlier.get(), value.get()));
            }
            if (own_lane() == 0 && prefix.has_value)
                value.set(combine(value.get(), prefix.sum.get()));
            prefix = {value, true};
        }
        return prefix;
    }

    // Only a full tile can have a successor.
    void find_prefix(shared &local, unsigned tile, bool is_full) {
        bool publishes = is_full && own_lane() == 0;
        partial_sum<Value> total;
        for (unsigned warp = 0; publishes && warp < warps; warp++)
            total.add(local.totals[warp].get(), combine);
        if (publishes && tile > 0)
            statuses[tile].publish(tile_aggregate, total.sum);
        partial_sum<Value> prefix = tile > 0 ? look_back(tile) : initial;
        if (own_lane() == 0) {
            local.values[0] = prefix.sum;
            local.has_prefix = prefix.has_value;
        }
        if (publishes) {
            prefix.add(total.sum.get(), combine);
            statuses[tile].publish(tile_inclusive, prefix.sum);
        }
    }

    // Returns the sum of the runs of the warp's earlier lanes.
    cell<Value> scan_warp(shared &local, cell<Value> *run, unsigned length) {
        partial_sum<Value> own;
        for (unsigned k = 0; k < items; k++)
            if (k < length)
                own.add(run[k].get(), combine);
        for (unsigned distance = 1; distance < warp_size; distance *= 2) {
            cell<Value> earlier = ferry_shuffle_up(own_warp(), own.sum, distance);
            if (length && own_lane() >= distance)
                own.sum.set(combine(earlier.get(), own.sum.get()));
        }
        if (own_lane() == warp_size - 1)
            local.totals[own_warp_index()] = own.sum;
        return ferry_shuffle_up(own_warp(), own.sum, 1);
    }

    void scan_run(shared &local, cell<Value> *run, unsigned length, cell<Value> earlier_lanes) {
        partial_sum<Value> sum = {local.values[0], local.has_prefix};
        for (unsigned warp = 0; warp < own_warp_index(); warp++)
            sum.add(local.totals[warp].get(), combine);
        if (own_lane() > 0)
            sum.add(earlier_lanes.get(), combine);
        for (unsigned k = 0; k < items; k++) {
            if (k < length) {
                sum.add(run[k].get(), combine);
                run[k] = sum.sum;
            }
        }
    }

    void operator()() {
        shared &local = shared_of<scan_kernel>();
        unsigned tile = take_tile(tickets, local.tile), before = own_item() * items;
        size_t start = size_t(tile) * tile_size;
        unsigned valid = count - start < tile_size ? unsigned(count - start) : tile_size;
        unsigned length = valid > before ? valid - before : 0;
        visit_striped(valid, [&](unsigned i) { local.values[1 + i].set(load(start + i)); });
        ferry_barrier();
        cell<Value> *run = local.values + 1 + before, earlier_lanes = scan_warp(local, run, length);
        ferry_barrier();
        if (own_warp_index() == 0)
            find_prefix(local, tile, valid == tile_size);
        ferry_barrier();
        if (length)
            scan_run(local, run, length, earlier_lanes);
        ferry_barrier();
        visit_striped(valid, [&](unsigned i) {
            store(start + i, local.values[i].get(), local.values[1 + i].get());
        });
    }
};

// Calls store(index, before, through) with the sums of load() up to each index, without and with
// its own element. The first `before` means nothing unless `initial` has a value.
template <class Executor, class Value, class Load, class Combine, class Store>
bool scan(Executor &executor, size_t count, Load &load, Combine &combine, Store &store,
          partial_sum<Value> initial) {
    using kernel = scan_kernel<Value, Load, Combine, Store>;
    size_t tiles = divide_up(count, kernel::tile_size);
    temporary<tile_status<Value>> statuses(executor.queue, tiles + 1);
    if (!statuses.clear(tiles + 1))
        return false;
    auto *tickets = reinterpret_cast<unsigned *>(statuses.data + tiles);
    return run_groups(executor, tiles,
                      kernel{load, combine, store, initial, count, tickets, statuses.data}) &&
           executor.wait();
}

// Calls test(index) once for each index, and then place(index, is_chosen, rank), where `rank`
// counts the earlier indices for which the test gave the same answer.
template <class Executor, class Test, class Place>
bool select(Executor &executor, size_t count, Test &test, Place &place, size_t &chosen) {
    temporary<size_t> total(executor.queue, 1, ferry_alloc_pinned);
    auto load = [test](size_t index) mutable -> size_t { return test(index) ? 1 : 0; };
    auto store = [place, count, result = total.data](size_t index, size_t before,
                                                     size_t through) mutable {
        place(index, through != before, through != before ? before : index - before);
        if (index == count - 1)
            *result = through;
    };
    std::plus<size_t> add;
    if (!total.data || !scan(executor, count, load, add, store, partial_sum<size_t>{{}, true}))
        return false;
    chosen = *total.data;
    return true;
}

// Moves the chosen elements to the front, and if `keeps_rest` the others behind them. Both keep
// their order.
template <class Executor, class Iterator, class Test>
bool partition(Executor &executor, Iterator first, size_t count, Test &test, bool keeps_rest,
               size_t &chosen) {
    temporary<cell<value_of<Iterator>>> copies(executor.queue, count);
    auto place = [=, to = copies.data](size_t index, bool is_chosen, size_t rank) {
        if (is_chosen || keeps_rest)
            to[is_chosen ? rank : count - 1 - rank].set(*algorithms::nth(first, index));
    };
    if (!copies.data || !algorithms::select(executor, count, test, place, chosen))
        return false;
    auto copy_back = [=, from = copies.data](size_t index) {
        *algorithms::nth(first, index) =
            from[index < chosen ? index : count - 1 - (index - chosen)].get();
    };
    return algorithms::for_each(executor, keeps_rest ? count : chosen, copy_back) &&
           executor.wait();
}

} // namespace ferry::algorithms

#endif
