// The algorithms on the host's cores, for any types. Each part has its own copies of the function
// objects, and an exception ends the program, as the standard says.
#ifndef FERRY_STDPAR_HOST_HPP
#define FERRY_STDPAR_HOST_HPP

#include <ferry/algorithms/base.hpp>
#include <optional>
#include <stdpar/detail/runtime.h>
#include <utility>
#include <vector>

namespace ferry::stdpar::host {

using std::size_t;

template <class Work> void run_parts(size_t parts, Work work) {
    auto run = [](void *context, size_t part) noexcept { (*static_cast<Work *>(context))(part); };
    ferry_stdpar_on_host_(parts, run, &work);
}

template <class Work> void run_in_order(Work work) {
    host::run_parts(1, [&](size_t) { work(); });
}

// Divides at least one element into parts, of which none is empty.
struct division {
    size_t count, parts = ferry_stdpar_parts_(count);

    size_t start(size_t part) const {
        return count / parts * part + std::min(part, count % parts);
    }
};

template <class Visit> void for_each(size_t count, const Visit &visit) {
    division range{count};
    host::run_parts(range.parts, [&](size_t part) {
        Visit own = visit;
        for (size_t i = range.start(part), end = range.start(part + 1); i < end; i++)
            own(i);
    });
}

template <class Value, class Load, class Combine>
std::vector<std::optional<Value>> sum_parts(division range, const Load &load,
                                            const Combine &combine) {
    std::vector<std::optional<Value>> sums(range.parts);
    host::run_parts(range.parts, [&](size_t part) {
        Load own_load = load;
        Combine own_combine = combine;
        size_t i = range.start(part), end = range.start(part + 1);
        Value sum = own_load(i);
        while (++i < end) {
            Value next = own_load(i);
            sum = own_combine(sum, next);
        }
        sums[part].emplace(std::move(sum));
    });
    return sums;
}

template <class Value, class Load, class Combine>
Value reduce(size_t count, Load &load, Combine &combine, Value total) {
    for (std::optional<Value> &sum : host::sum_parts<Value>({count}, load, combine))
        if (sum)
            total = combine(total, *sum);
    return total;
}

template <class Value, class Load, class Combine, class Store>
void scan(size_t count, const Load &load, Combine &combine, const Store &store,
          std::optional<Value> sum) {
    division range{count};
    std::vector<std::optional<Value>> prefixes = host::sum_parts<Value>(range, load, combine);
    for (std::optional<Value> &prefix : prefixes) {
        Value through = sum ? Value(combine(*sum, *prefix)) : *prefix;
        prefix = std::exchange(sum, std::optional<Value>(std::move(through)));
    }
    host::run_parts(range.parts, [&](size_t part) {
        Load own_load = load;
        Combine own_combine = combine;
        Store own_store = store;
        std::optional<Value> before = std::move(prefixes[part]);
        for (size_t i = range.start(part), end = range.start(part + 1); i < end; i++) {
            Value through = own_load(i);
            if (before)
                through = own_combine(*before, through);
            own_store(i, before ? *before : through, through);
            before.emplace(std::move(through));
        }
    });
}

template <class Test> std::vector<char> test_all(size_t count, Test &test) {
    std::vector<char> answers(count);
    host::for_each(count,
                   [test, to = answers.data()](size_t i) mutable { to[i] = test(i) ? 1 : 0; });
    return answers;
}

template <class Test, class Place> size_t select(size_t count, Test &test, Place &place) {
    std::vector<char> answers = host::test_all(count, test);
    size_t chosen = 0;
    std::plus<size_t> add;
    auto store = [&, place](size_t i, size_t before, size_t through) mutable {
        place(i, answers[i], answers[i] ? before : i - before);
        if (i == count - 1)
            chosen = through;
    };
    host::scan<size_t>(count, [&](size_t i) -> size_t { return answers[i]; }, add, store, 0);
    return chosen;
}

// Only the tests run in parallel.
template <class Iterator, class Test>
size_t partition(Iterator first, size_t count, Test &test, bool keeps_rest) {
    std::vector<char> answers = host::test_all(count, test);
    std::vector<algorithms::value_of<Iterator>> rest;
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        if (answers[i] && chosen++ != i)
            *algorithms::nth(first, chosen - 1) = std::move(*algorithms::nth(first, i));
        else if (!answers[i] && keeps_rest)
            rest.push_back(std::move(*algorithms::nth(first, i)));
    }
    std::move(rest.begin(), rest.end(), algorithms::nth(first, chosen));
    return chosen;
}

// With libstdc++ 12, std::inplace_merge() and std::stable_sort() make clang warn of a deprecation.
template <class Iterator, class Compare>
void merge_halves(Iterator out, Iterator right, Iterator last, Compare is_before) {
    std::vector<algorithms::value_of<Iterator>> left(std::make_move_iterator(out),
                                                     std::make_move_iterator(right));
    for (auto next = left.begin(); next != left.end(); ++out) {
        if (right != last && is_before(*right, *next))
            *out = std::move(*right++);
        else
            *out = std::move(*next++);
    }
}

template <class Iterator, class Compare>
void merge_sort(Iterator first, Iterator last, Compare is_before) {
    if (last - first <= 16) {
        for (Iterator next = first; next != last; ++next)
            for (Iterator place = next; place != first && is_before(*place, *(place - 1)); --place)
                std::iter_swap(place, place - 1);
        return;
    }
    Iterator middle = first + (last - first) / 2;
    host::merge_sort(first, middle, is_before);
    host::merge_sort(middle, last, is_before);
    host::merge_halves(first, middle, last, is_before);
}

template <bool IsStable, class Iterator, class Compare>
void sort(Iterator first, size_t count, const Compare &is_before) {
    division range{count};
    auto start = [&](size_t part) {
        return algorithms::nth(first, range.start(std::min(part, range.parts)));
    };
    host::run_parts(range.parts, [&](size_t part) {
        if constexpr (IsStable)
            host::merge_sort(start(part), start(part + 1), is_before);
        else
            std::sort(start(part), start(part + 1), is_before);
    });
    for (size_t width = 1; width < range.parts; width *= 2)
        host::run_parts(algorithms::divide_up(range.parts, 2 * width), [&](size_t pair) {
            size_t left = 2 * width * pair;
            host::merge_halves(start(left), start(left + width), start(left + 2 * width),
                               is_before);
        });
}

} // namespace ferry::stdpar::host

#endif
