// What the kernels of the algorithms share. Each kernel is a function object, and each algorithm
// takes an executor, which has a `queue`, `bool run(ferry_shape, Kernel &)` and `bool wait()`.
//
// An algorithm returns false if a step could not be submitted. The caller's data then still allows
// it to start over in another way.
#ifndef FERRY_ALGORITHMS_BASE_HPP
#define FERRY_ALGORITHMS_BASE_HPP

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ferry.h>
#include <functional>
#include <iterator>
#include <type_traits>
#include <utility>

namespace ferry::algorithms {

using std::size_t;

// A warp is 32 lanes of a sub-group, which may be wider.
inline constexpr unsigned warp_size = 32, warps = 8, group_size = warps * warp_size;

template <class Value>
struct is_small : std::bool_constant<sizeof(Value) <= 256 && alignof(Value) <= 16> {};

// Kernels keep values of such a type in registers and in temporary memory.
template <class Value>
inline constexpr bool is_plain =
    std::conjunction_v<std::is_trivially_copy_constructible<Value>,
                       std::is_trivially_destructible<Value>, is_small<Value>>;

// This holds a plain value, whose type needs neither a default constructor nor an assignment.
template <class Value> struct cell {
    alignas(Value) unsigned char bytes[sizeof(Value)];

    Value &get() {
        return *reinterpret_cast<Value *>(bytes);
    }
    void set(const Value &value) {
        __builtin_memcpy(bytes, __builtin_addressof(value), sizeof bytes);
    }
};

// A sum that may still be empty, since an operation comes without its identity.
template <class Value> struct partial_sum {
    cell<Value> sum = {};
    bool has_value = false;

    template <class Combine> void add(Value next, Combine &combine) {
        if (has_value)
            sum.set(combine(sum.get(), next));
        else
            sum.set(next);
        has_value = true;
    }
};

// Some iterators return a reference to a member, so the caller dereferences this temporary itself.
template <class Iterator> Iterator nth(Iterator first, size_t index) {
    return first + static_cast<typename std::iterator_traits<Iterator>::difference_type>(index);
}

template <class Iterator> using value_of = typename std::iterator_traits<Iterator>::value_type;

constexpr size_t divide_up(size_t count, size_t divisor) {
    return count / divisor + (count % divisor != 0);
}

// A kernel's only parameter. Its size makes the ABI pass it as a whole, in memory.
template <class Kernel> struct packed {
    alignas(16) unsigned char bytes[sizeof(Kernel) < 32 ? 32 : sizeof(Kernel)];
};

// These run in kernels.

inline unsigned own_item() {
    return static_cast<unsigned>(ferry_local_id(0));
}

inline unsigned own_lane() {
    return own_item() % warp_size;
}

inline unsigned own_warp_index() {
    return own_item() / warp_size;
}

FERRY_INLINE_ ferry_group own_warp() {
    return ferry_fixed_size_group(ferry_sub_group(), warp_size);
}

FERRY_INLINE_ std::uint32_t warp_ballot(bool predicate) {
    ferry_lanes votes = ferry_ballot(own_warp(), predicate);
    unsigned first = own_item() % ferry_lane_count() / warp_size * warp_size;
    return static_cast<std::uint32_t>((first < 64 ? votes.words[0] : votes.words[1]) >> first % 64);
}

// Each warp has a contiguous part of a tile, and its lanes take that in turns. This gives the first
// of a work-item's elements, which lie `warp_size` apart.
inline unsigned first_in_tile(unsigned items) {
    return own_warp_index() * items * warp_size + own_lane();
}

template <class Kernel> typename Kernel::shared &shared_of() {
    return *static_cast<typename Kernel::shared *>(ferry_local_memory());
}

// Groups take tiles in the order in which they start, so none waits for one that is yet to start.
inline unsigned take_tile(unsigned *tickets, unsigned &shared) {
    if (own_item() == 0)
        shared = ferry_atomic_add(tickets, 1U, FERRY_RELAXED, FERRY_SCOPE_DEVICE);
    ferry_barrier();
    return shared;
}

// These run on the host.

template <class Executor, class Kernel>
bool run_groups(Executor &executor, size_t groups, Kernel &&kernel) {
    ferry_shape shape = ferry_with_groups(ferry_range(groups * group_size), group_size);
    return executor.run(ferry_with_local_memory(shape, sizeof(typename Kernel::shared)), kernel);
}

// Temporary memory from the device's pool. Freeing it waits for the queue.
template <class Value> class temporary {
    ferry_queue *queue;

  public:
    Value *const data;

    temporary(ferry_queue *owner, size_t count,
              void *(*allocate)(ferry_queue *, size_t) = ferry_alloc)
        : queue(owner), data(static_cast<Value *>(allocate(owner, count * sizeof(Value)))) {}
    temporary(const temporary &) = delete;
    ~temporary() {
        ferry_free(queue, data);
    }

    bool clear(size_t count) {
        const std::uint32_t zero = 0;
        return data && ferry_fill(queue, data, &zero, sizeof zero,
                                  count * sizeof(Value) / sizeof zero) == FERRY_OK;
    }
};

template <class Visit> struct for_each_kernel {
    Visit visit;

    void operator()() {
        visit(ferry_global_id(0));
    }
};

// Calls visit(index) for each index.
template <class Executor, class Visit>
bool for_each(Executor &executor, size_t count, Visit visit) {
    for_each_kernel<Visit> kernel{std::move(visit)};
    return executor.run(ferry_range(count), kernel);
}

} // namespace ferry::algorithms

#endif
