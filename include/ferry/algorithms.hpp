// Reductions, scans, selection and sorting on a queue, for C++17. The arrays and all that the
// function objects reach must be memory that kernels can use.
//
// Each function waits for its work. If it returns false, ferry_last_error() gives the cause.
#ifndef FERRY_ALGORITHMS_HPP
#define FERRY_ALGORITHMS_HPP

#include <ferry/algorithms/reduce.hpp>
#include <ferry/algorithms/sort.hpp>

namespace ferry {
namespace algorithms {

template <class Kernel> FERRY_KERNEL void run(packed<Kernel> kernel) {
    reinterpret_cast<Kernel &>(kernel)();
}

struct queue_executor {
    ferry_queue *queue;

    template <class Kernel> bool run(ferry_shape shape, Kernel &kernel) {
        packed<Kernel> copy = {};
        __builtin_memcpy(&copy, static_cast<void *>(&kernel), sizeof kernel);
        return ferry_launch(queue, shape, algorithms::run<Kernel>, copy) == FERRY_OK;
    }

    bool wait() {
        return ferry_wait(queue) == FERRY_OK;
    }
};

template <class Work> bool run_on(ferry_queue *queue, size_t count, Work work) {
    queue_executor executor{queue};
    if (queue && (!count || work(executor)))
        return true;
    executor.wait();
    return false;
}

} // namespace algorithms

// Adds all elements to `total`, in any order.
template <class Value, class Combine = std::plus<>>
bool reduce(ferry_queue *queue, const Value *in, std::size_t count, Value &total,
            Combine combine = {}) {
    static_assert(algorithms::is_plain<Value>);
    auto load = [in](std::size_t index) { return in[index]; };
    return algorithms::run_on(queue, count, [&](auto &executor) {
        return algorithms::reduce(executor, count, load, combine,
                                  reinterpret_cast<algorithms::cell<Value> &>(total));
    });
}

// `out` may be `in`. The operation must be associative, and need not be commutative.
template <class Value, class Combine = std::plus<>>
bool inclusive_scan(ferry_queue *queue, const Value *in, std::size_t count, Value *out,
                    Combine combine = {}) {
    static_assert(algorithms::is_plain<Value>);
    auto load = [in](std::size_t index) { return in[index]; };
    auto store = [out](std::size_t index, Value &, Value &through) { out[index] = through; };
    return algorithms::run_on(queue, count, [&](auto &executor) {
        return algorithms::scan(executor, count, load, combine, store,
                                algorithms::partial_sum<Value>());
    });
}

// Copies the elements that pass the test, in their order, and counts them in `copied`.
template <class Value, class Test>
bool copy_if(ferry_queue *queue, const Value *in, std::size_t count, Value *out,
             std::size_t &copied, Test test) {
    auto passes = [in, test](std::size_t index) { return test(in[index]); };
    auto place = [in, out](std::size_t index, bool is_chosen, std::size_t rank) {
        if (is_chosen)
            out[rank] = in[index];
    };
    copied = 0;
    return algorithms::run_on(queue, count, [&](auto &executor) {
        return algorithms::select(executor, count, passes, place, copied);
    });
}

template <class Value, class Compare = std::less<>>
bool stable_sort(ferry_queue *queue, Value *values, std::size_t count, Compare is_before = {}) {
    static_assert(algorithms::is_plain<Value>);
    return algorithms::run_on(queue, count, [&](auto &executor) {
        return algorithms::sort(executor, values, count, is_before);
    });
}

} // namespace ferry

#endif
