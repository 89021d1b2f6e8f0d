// A stable sort of numbers that reads and writes them once for each byte. See Adinets and Merrill,
// "Onesweep: A Faster Least Significant Digit Radix Sort for GPUs".
#ifndef FERRY_ALGORITHMS_RADIX_SORT_HPP
#define FERRY_ALGORITHMS_RADIX_SORT_HPP

#include <ferry/algorithms/scan.hpp>

namespace ferry::algorithms {

// Each work-item of a group looks after one digit. A count shares a word with its tile's state.
inline constexpr unsigned digit_bits = 8, radix = 1 << digit_bits, count_bits = 30;
static_assert(radix == group_size);

template <class Key>
inline constexpr bool is_radix_key =
    std::is_arithmetic_v<Key> && sizeof(Key) <= 8 && (std::is_integral_v<Key> || sizeof(Key) >= 4);

// Maps the bits of a key to an unsigned number of the same order.
template <class Key, bool IsDescending> struct radix_order {
    using bits = std::conditional_t<
        sizeof(Key) == 8, std::uint64_t,
        std::conditional_t<sizeof(Key) == 4, std::uint32_t,
                           std::conditional_t<sizeof(Key) == 2, std::uint16_t, std::uint8_t>>>;
    static constexpr bits sign = bits(1) << (8 * sizeof(Key) - 1);

    static constexpr bits highest = std::is_signed_v<Key> ? bits(sign - 1) : bits(-1);
    static constexpr bits lowest = std::is_floating_point_v<Key> ? bits(-1) : bits(~highest);
    static constexpr bits last = IsDescending ? lowest : highest;

    // An even number of passes ends in the caller's array.
    static constexpr unsigned passes = sizeof(Key) < 2 ? 2 : sizeof(Key);

    // The two zeros of a floating type are equal.
    static unsigned digit(bits key, unsigned pass) {
        if constexpr (std::is_floating_point_v<Key>)
            key = key > sign ? ~key : key | sign;
        else if constexpr (std::is_signed_v<Key>)
            key ^= sign;
        return (IsDescending ? bits(~key) : key) >>
                   pass * digit_bits % (sizeof(bits) == 8 ? 64 : 32) &
               (radix - 1);
    }
};

template <class Order> struct histogram_kernel {
    static constexpr unsigned items = 8, tile_size = items * group_size;
    struct shared {
        unsigned counts[Order::passes][radix];
    };

    const typename Order::bits *keys;
    unsigned count, *histograms;

    void operator()() {
        shared &local = shared_of<histogram_kernel>();
        for (unsigned pass = 0; pass < Order::passes; pass++)
            local.counts[pass][own_item()] = 0;
        ferry_barrier();
        for (size_t next = ferry_group_id(0) * tile_size + first_in_tile(items); next < count;
             next += ferry_group_count(0) * tile_size)
            count_tile(local, unsigned(next));
        ferry_barrier();
        for (unsigned pass = 0; pass < Order::passes; pass++)
            ferry_atomic_add(&histograms[pass * radix + own_item()], local.counts[pass][own_item()],
                             FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    }

    void count_tile(shared &local, unsigned first) {
        typename Order::bits own[items];
#pragma unroll
        for (unsigned k = 0; k < items; k++)
            own[k] = keys[first + k * warp_size < count ? first + k * warp_size : first];
#pragma unroll
        for (unsigned k = 0; k < items; k++)
            for (unsigned pass = 0; first + k * warp_size < count && pass < Order::passes; pass++)
                ferry_atomic_add(&local.counts[pass][Order::digit(own[k], pass)], 1U, FERRY_RELAXED,
                                 FERRY_SCOPE_WORK_GROUP);
    }
};

template <class Order> struct radix_pass_kernel {
    using bits = typename Order::bits;
    static constexpr unsigned items = sizeof(bits) == 8 ? 12 : 20, tile_size = items * group_size;
    struct shared {
        union {
            std::uint32_t lanes[warps][radix]; // those that have each digit, while keys are ranked
            bits keys[tile_size];
        };
        unsigned counts[warps][radix], offsets[radix], tile;
        std::uint64_t totals[warps];
    };

    const bits *from;
    bits *to;
    unsigned count, pass;
    const unsigned *histogram;
    unsigned *tickets, *statuses;

    // Returns how many of the warp's earlier keys have this digit.
    static unsigned rank_in_warp(unsigned *counts, std::uint32_t *lanes, unsigned digit) {
        ferry_atomic_or(&lanes[digit], 1U << own_lane(), FERRY_RELAXED, FERRY_SCOPE_WORK_GROUP);
        ferry_group_barrier(own_warp());
        std::uint32_t alike = lanes[digit];
        unsigned rank = counts[digit] + __builtin_popcount(alike & ((1U << own_lane()) - 1));
        ferry_group_barrier(own_warp());
        if (alike >> own_lane() == 1) {
            counts[digit] = rank + 1;
            lanes[digit] = 0;
        }
        ferry_group_barrier(own_warp());
        return rank;
    }

    void load_keys(bits *own, unsigned start) {
        unsigned first = start + first_in_tile(items);
        if (count - start >= tile_size) {
#pragma unroll
            for (size_t k = 0; k < items; k++)
                own[k] = from[first + k * warp_size];
            return;
        }
#pragma unroll
        for (size_t k = 0; k < items; k++)
            own[k] = first + k * warp_size < count ? from[first + k * warp_size] : Order::last;
    }

    static std::uint64_t sum_earlier_items(shared &local, std::uint64_t own) {
        std::uint64_t sum = ferry_inclusive_scan(own_warp(), own, FERRY_ADD);
        if (own_lane() == warp_size - 1)
            local.totals[own_warp_index()] = sum;
        ferry_barrier();
        for (unsigned warp = 0; warp < own_warp_index(); warp++)
            sum += local.totals[warp];
        return sum - own;
    }

    void publish(unsigned tile, tile_state state, unsigned total) {
        ferry_atomic_store(&statuses[size_t(tile) * radix + own_item()],
                           state << count_bits | total, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    }

    // Returns how many keys of earlier tiles have this work-item's digit.
    unsigned look_back(unsigned tile) {
        unsigned sum = 0;
        for (unsigned word = 0; tile-- > 0 && word >> count_bits != tile_inclusive;) {
            do
                word = ferry_atomic_load(&statuses[size_t(tile) * radix + own_item()],
                                         FERRY_RELAXED, FERRY_SCOPE_DEVICE);
            while (word == tile_empty);
            sum += word & ((1U << count_bits) - 1);
        }
        return sum;
    }

    // Turns the warps' counts into their places in the sorted tile. Returns the tile's count of
    // this work-item's digit.
    unsigned place_digits(shared &local, unsigned tile) {
        unsigned digit = own_item(), total = 0;
        for (unsigned warp = 0; warp < warps; warp++)
            total += local.counts[warp][digit];
        publish(tile, tile_aggregate, total);
        std::uint64_t starts =
            sum_earlier_items(local, std::uint64_t(histogram[digit]) << 32 | total);
        unsigned next = unsigned(starts);
        local.offsets[digit] = unsigned(starts >> 32) - next;
        for (unsigned warp = 0; warp < warps; warp++)
            next += std::exchange(local.counts[warp][digit], next);
        return total;
    }

    // The last tile is padded with keys that end up behind all others.
    void operator()() {
        shared &local = shared_of<radix_pass_kernel>();
        for (unsigned warp = 0; warp < warps; warp++)
            local.counts[warp][own_item()] = local.lanes[warp][own_item()] = 0;
        unsigned tile = take_tile(tickets, local.tile), start = tile * tile_size;
        unsigned *counts = local.counts[own_warp_index()], ranks[items];
        bits own[items];
        load_keys(own, start);
#pragma unroll
        for (unsigned k = 0; k < items; k++) {
            unsigned digit = Order::digit(own[k], pass);
            ranks[k] =
                rank_in_warp(counts, local.lanes[own_warp_index()], digit) << digit_bits | digit;
        }
        ferry_barrier();
        unsigned total = place_digits(local, tile);
        ferry_barrier();
#pragma unroll
        for (unsigned k = 0; k < items; k++)
            local.keys[counts[ranks[k] % radix] + ranks[k] / radix] = own[k];
        unsigned earlier = look_back(tile);
        publish(tile, tile_inclusive, earlier + total);
        local.offsets[own_item()] += earlier;
        ferry_barrier();
        write_tile(local, count - start);
    }

    void write_tile(shared &local, unsigned valid) {
#pragma unroll
        for (unsigned k = 0; k < items; k++) {
            unsigned place = own_item() + k * group_size;
            if (place < valid)
                to[local.offsets[Order::digit(local.keys[place], pass)] + place] =
                    local.keys[place];
        }
    }
};

// The last tile's places beyond the keys are counted too.
inline constexpr size_t max_radix_count = (1U << count_bits) - (1U << 16);

template <bool IsDescending, class Executor, class Key>
bool radix_sort(Executor &executor, Key *keys, unsigned count) {
    using order = radix_order<Key, IsDescending>;
    using bits = typename order::bits;
    size_t tiles = divide_up(count, radix_pass_kernel<order>::tile_size);
    // The histograms come first, and then each pass has a row for its tickets and one for each
    // tile.
    size_t words = order::passes * (tiles + 2) * radix;
    temporary<unsigned> counts(executor.queue, words);
    temporary<bits> spare(executor.queue, count);
    bits *from = reinterpret_cast<bits *>(keys), *to = spare.data;
    size_t groups = std::min(tiles, size_t(8) * ferry_queue_device(executor.queue)->compute_units);
    bool is_done = to && counts.clear(words) &&
                   run_groups(executor, groups, histogram_kernel<order>{from, count, counts.data});
    for (unsigned pass = 0; is_done && pass < order::passes; pass++, std::swap(from, to)) {
        unsigned *tickets = counts.data + (order::passes + pass * (tiles + 1)) * radix;
        is_done = run_groups(executor, tiles,
                             radix_pass_kernel<order>{from, to, count, pass,
                                                      counts.data + size_t(pass) * radix, tickets,
                                                      tickets + radix});
    }
    return executor.wait() && is_done;
}

} // namespace ferry::algorithms

#endif
