// Merging by merge paths, a merge sort, and the choice between that and the radix sort.
#ifndef FERRY_ALGORITHMS_SORT_HPP
#define FERRY_ALGORITHMS_SORT_HPP

#include <ferry/algorithms/radix_sort.hpp>

namespace ferry::algorithms {

// Each work-item sorts or merges so many elements.
inline constexpr size_t run_length = 8;

// Writes one run of the stable merge of two sorted ranges, from the index `start` of the result on.
template <class Left, class Right, class Compare, class Write>
void merge_run(Left left, size_t left_count, Right right, size_t right_count, size_t start,
               Compare &is_before, Write write) {
    auto takes_right = [&](size_t i, size_t j) -> bool {
        return is_before(*algorithms::nth(right, j), *algorithms::nth(left, i));
    };
    size_t i = start > right_count ? start - right_count : 0;
    for (size_t end = std::min(start, left_count); i < end;) {
        size_t middle = i + (end - i) / 2;
        if (takes_right(middle, start - 1 - middle))
            end = middle;
        else
            i = middle + 1;
    }
    size_t end = std::min(start + run_length, left_count + right_count);
    for (size_t j = start - i; i + j < end;) {
        size_t index = i + j;
        if (i == left_count || (j < right_count && takes_right(i, j)))
            write(index, *algorithms::nth(right, j++));
        else
            write(index, *algorithms::nth(left, i++));
    }
}

template <class Iterator, class Compare> struct sort_runs_kernel {
    using value = value_of<Iterator>;
    Iterator first;
    Compare is_before;
    size_t count;
    cell<value> *to;

    void operator()() {
        size_t start = ferry_global_id(0) * run_length;
        for (size_t next = start; next < start + run_length && next < count; next++) {
            value own = *algorithms::nth(first, next);
            size_t place = next;
            for (; place > start && is_before(own, to[place - 1].get()); place--)
                to[place] = to[place - 1];
            to[place].set(own);
        }
    }
};

template <class Value, class Compare> struct merge_pass_kernel {
    Compare is_before;
    size_t count, width;
    Value *from;
    cell<Value> *to;

    void operator()() {
        size_t start = ferry_global_id(0) * run_length, left = start & ~(2 * width - 1);
        size_t right = std::min(left + width, +count), end = std::min(right + width, +count);
        algorithms::merge_run(from + left, right - left, from + right, end - right, start - left,
                              is_before,
                              [&](size_t index, const Value &next) { to[left + index].set(next); });
    }
};

template <class Executor, class Iterator, class Compare>
bool merge_sort(Executor &executor, Iterator first, size_t count, Compare &is_before) {
    using value = value_of<Iterator>;
    temporary<cell<value>> copies(executor.queue, 2 * count);
    if (!copies.data)
        return false;
    cell<value> *from = copies.data, *to = from + count;
    ferry_shape runs = ferry_range(divide_up(count, run_length));
    sort_runs_kernel<Iterator, Compare> sort_runs{first, is_before, count, from};
    bool is_done = executor.run(runs, sort_runs);
    for (size_t width = run_length; is_done && width < count; width *= 2, std::swap(from, to)) {
        merge_pass_kernel<value, Compare> merge{is_before, count, width,
                                                reinterpret_cast<value *>(from), to};
        is_done = executor.run(runs, merge);
    }
    auto copy_back = [=](size_t index) { *algorithms::nth(first, index) = from[index].get(); };
    return is_done && algorithms::for_each(executor, count, copy_back) && executor.wait();
}

template <template <class> class Order, class Compare, class Key>
inline constexpr bool is_order =
    std::is_same_v<Compare, Order<Key>> || std::is_same_v<Compare, Order<void>>;

// This sort is stable.
template <class Executor, class Iterator, class Compare>
bool sort(Executor &executor, Iterator first, size_t count, Compare &is_before) {
    using key = value_of<Iterator>;
    constexpr bool is_descending = is_order<std::greater, Compare, key>;
    if constexpr (std::is_pointer_v<Iterator> && is_radix_key<key> &&
                  (is_descending || is_order<std::less, Compare, key>))
        if (count <= max_radix_count)
            return algorithms::radix_sort<is_descending>(executor, first, unsigned(count));
    return algorithms::merge_sort(executor, first, count, is_before);
}

} // namespace ferry::algorithms

#endif
