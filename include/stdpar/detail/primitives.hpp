// The five operations of which all algorithms are made. Each tries the device, and else the host.
#ifndef FERRY_STDPAR_PRIMITIVES_HPP
#define FERRY_STDPAR_PRIMITIVES_HPP

#include <ferry/algorithms/reduce.hpp>
#include <ferry/algorithms/sort.hpp>
#include <stdpar/detail/host.hpp>

namespace ferry::stdpar {

using algorithms::is_plain;
using algorithms::nth;
using algorithms::value_of;
using std::size_t;

template <class Kernel>
[[clang::annotate("ferry.algorithm", sizeof(algorithms::packed<Kernel>),
                  alignof(algorithms::packed<Kernel>))]] void
entry(algorithms::packed<Kernel> kernel) {
    reinterpret_cast<Kernel &>(kernel)();
}

// ferry-c++ finds this variable by its entry, and fills in the description.
template <class Kernel> struct launcher {
    void (*function)(algorithms::packed<Kernel>);
    ferry_stdpar_kernel *description;
};
template <class Kernel> inline launcher<Kernel> launcher_of = {entry<Kernel>, nullptr};

// A kernel gets the bytes of its function objects, which it neither changes nor destroys.
struct executor {
    ferry_queue *queue = ferry_stdpar_begin_();

    template <class Kernel> bool run(ferry_shape shape, Kernel &kernel) {
        if constexpr (sizeof(Kernel) <= 3968 && alignof(Kernel) <= 16)
            return ferry_stdpar_launch_(launcher_of<Kernel>.description, &kernel, sizeof kernel,
                                        &shape);
        ferry_stdpar_decline_(
            "its function object is too large or too aligned for a kernel's arguments");
        return false;
    }

    static bool wait() {
        ferry_stdpar_wait_();
        return true;
    }

    // Scans and sorts are faster as loops of the host than as kernels on the `cpu` device.
    bool is_gpu() const {
        return queue && ferry_queue_device(queue)->is_gpu;
    }
};

inline void decline_type() {
    ferry_stdpar_decline_("its values are too large for a kernel, or not trivially copyable");
}

// This may leave its kernel running. ferry-c++ knows its name, and that it waits for earlier
// kernels before it reads anything but its arguments.
template <class Kernel>
[[gnu::noinline]] void start_for_each(size_t count, Kernel &kernel) noexcept {
    executor device;
    if (count && !(device.queue && device.run(ferry_range(count), kernel)))
        host::for_each(count, kernel.visit);
}

template <class Visit> void for_each_index(size_t count, Visit visit) {
    algorithms::for_each_kernel<Visit> kernel{std::move(visit)};
    stdpar::start_for_each(count, kernel);
    ferry_stdpar_wait_();
}

template <class Value, class Load, class Combine>
Value reduce(size_t count, Value initial, Combine combine, Load load) {
    if (!count)
        return initial;
    executor device;
    if constexpr (is_plain<Value>) {
        algorithms::cell<Value> total;
        total.set(initial);
        if (device.queue && algorithms::reduce(device, count, load, combine, total))
            return total.get();
    } else {
        decline_type();
    }
    return host::reduce(count, load, combine, std::move(initial));
}

template <class Value, class Load, class Combine, class Store>
void scan(size_t count, std::optional<Value> initial, Combine combine, Load load, Store store) {
    if (!count)
        return;
    executor device;
    if constexpr (is_plain<Value>) {
        algorithms::partial_sum<Value> start;
        if (initial)
            start.add(*initial, combine);
        if (device.is_gpu() && algorithms::scan(device, count, load, combine, store, start))
            return;
    } else {
        decline_type();
    }
    host::scan(count, load, combine, store, std::move(initial));
}

template <class Test, class Place> size_t select(size_t count, Test test, Place place) {
    executor device;
    size_t chosen = 0;
    if (!count || (device.is_gpu() && algorithms::select(device, count, test, place, chosen)))
        return chosen;
    return host::select(count, test, place);
}

template <class Iterator>
inline constexpr bool has_plain_elements =
    is_plain<value_of<Iterator>> && std::is_copy_assignable_v<value_of<Iterator>> &&
    std::is_lvalue_reference_v<decltype(*std::declval<Iterator &>())>;

// Returns the end of the elements whose index has passed the test.
template <class Iterator, class Test>
Iterator partition(Iterator first, size_t count, bool keeps_rest, Test test) {
    if (!count)
        return first;
    executor device;
    if constexpr (has_plain_elements<Iterator>) {
        size_t chosen;
        if (device.is_gpu() &&
            algorithms::partition(device, first, count, test, keeps_rest, chosen))
            return stdpar::nth(first, chosen);
    } else {
        decline_type();
    }
    return stdpar::nth(first, host::partition(first, count, test, keeps_rest));
}

template <class Iterator> auto pointer_if_contiguous(Iterator first) {
    if constexpr (std::is_same_v<Iterator, typename std::vector<value_of<Iterator>>::iterator>)
        return std::addressof(*first);
#if __cpp_lib_concepts
    else if constexpr (std::contiguous_iterator<Iterator>)
        return std::to_address(first);
#endif
    else
        return first;
}

template <bool IsStable, class Iterator, class Compare>
void sort(Iterator first, size_t count, Compare is_before) {
    if (count < 2)
        return;
    executor device;
    if constexpr (has_plain_elements<Iterator>) {
        if (device.is_gpu() &&
            algorithms::sort(device, stdpar::pointer_if_contiguous(first), count, is_before))
            return;
    } else {
        decline_type();
    }
    host::sort<IsStable>(first, count, is_before);
}

} // namespace ferry::stdpar

#endif
