// What several of the overloads share: the iterators that they take, searches, and sums.
#ifndef FERRY_STDPAR_SEARCHES_HPP
#define FERRY_STDPAR_SEARCHES_HPP

#include <stdpar/detail/primitives.hpp>

namespace ferry::stdpar {

template <class Iterator> constexpr bool has_random_access() {
#if __cpp_lib_concepts
    // The iterators of views such as iota have a weaker category than their concept.
    if (std::random_access_iterator<Iterator>)
        return true;
#endif
    return std::is_base_of_v<std::random_access_iterator_tag,
                             typename std::iterator_traits<Iterator>::iterator_category>;
}

// The elements of a vector<bool> share words, so they cannot be written in parallel.
template <class Iterator, class = void> inline constexpr bool is_indexable = false;
template <class Iterator>
inline constexpr bool is_indexable<
    Iterator, std::void_t<value_of<Iterator>,
                          decltype(*(std::declval<Iterator &>() +
                                     (std::declval<Iterator &>() - std::declval<Iterator &>())))>> =
    has_random_access<Iterator>() &&
    !std::is_same_v<decltype(*std::declval<Iterator &>()), std::vector<bool>::reference>;

template <class... Iterators>
using if_indexable = std::enable_if_t<(is_indexable<Iterators> && ...), int>;

template <class Iterator> size_t length(Iterator first, Iterator last) {
    return static_cast<size_t>(last - first);
}

template <class Size> size_t length(Size count) {
    return count > 0 ? static_cast<size_t>(count) : 0;
}

// Returns a function that gives the value. It holds a copy if a kernel can have one.
template <class Value> auto hold(const Value &value) {
    if constexpr (is_plain<Value>)
        return [value]() -> const Value & { return value; };
    else
        return [&value]() -> const Value & { return value; };
}

template <class Value> auto equals(const Value &value) {
    return [get = stdpar::hold(value)](auto &&element) -> bool { return element == get(); };
}

template <class Test> auto negation(Test test) {
    return [test](auto &&...elements) mutable {
        return !test(std::forward<decltype(elements)>(elements)...);
    };
}

struct identity {
    template <class Value> Value &&operator()(Value &&value) const {
        return std::forward<Value>(value);
    }
};

// Returns a function of an index, which applies a function to the elements there.
template <class Result, class Function, class... Iterators>
auto at_index(Function function, Iterators... firsts) {
    return
        [=](size_t i) mutable { return static_cast<Result>(function(*stdpar::nth(firsts, i)...)); };
}

// Sums can be grouped freely only if a single term converts to their type.
template <class Value, class Function, class... Iterators>
inline constexpr bool has_summable_terms =
    std::is_convertible_v<decltype(std::declval<Function &>()(*std::declval<Iterators &>()...)),
                          Value>;

template <class Value, class Combine, class Function, class... Iterators>
Value transform_reduce(size_t count, Value sum, Combine combine, Function function,
                       Iterators... firsts) {
    if constexpr (has_summable_terms<Value, Function, Iterators...>) {
        return stdpar::reduce(count, std::move(sum), combine,
                              stdpar::at_index<Value>(function, firsts...));
    } else {
        ferry_stdpar_decline_("its terms do not convert to the type of their sum");
        host::run_in_order([&] {
            for (size_t i = 0; i < count; i++)
                sum = combine(sum, function(*stdpar::nth(firsts, i)...));
        });
        return sum;
    }
}

template <bool IsInclusive, class Value, class Input, class Output, class Combine, class Function>
Output transform_scan(Input first, Input last, Output out, std::optional<Value> sum,
                      Combine combine, Function function) {
    size_t count = stdpar::length(first, last);
    auto store = [out](size_t i, Value &before, Value &through) {
        *stdpar::nth(out, i) = IsInclusive ? through : before;
    };
    if constexpr (has_summable_terms<Value, Function, Input>) {
        stdpar::scan(count, std::move(sum), combine, stdpar::at_index<Value>(function, first),
                     store);
    } else {
        ferry_stdpar_decline_("its terms do not convert to the type of their sum");
        host::run_in_order([&] {
            for (size_t i = 0; i < count; i++) {
                Value through = combine(*sum, function(*stdpar::nth(first, i)));
                store(i, *sum, through);
                sum.emplace(std::move(through));
            }
        });
    }
    return stdpar::nth(out, count);
}

// Returns the first index that passes the test, or `count`. The blocks that it searches grow, so
// the time follows the index and not the count.
template <class Test> size_t find_index(size_t count, Test test) {
    for (size_t start = 0, block = 1 << 16; start < count; start += block, block *= 8) {
        size_t found = stdpar::reduce(
            std::min(block, count - start), count, [](size_t a, size_t b) { return a < b ? a : b; },
            [=](size_t i) mutable { return test(start + i) ? start + i : count; });
        if (found < count)
            return found;
    }
    return count;
}

// An element that may be the least or the greatest. It carries a plain value with it, so that the
// host need not fetch that.
template <class Iterator, bool = is_plain<value_of<Iterator>>> struct candidate {
    size_t index;

    static candidate at(Iterator, size_t index) {
        return {index};
    }
    template <class Compare> bool is_before(candidate &other, Iterator first, Compare &compare) {
        return static_cast<bool>(
            compare(*stdpar::nth(first, index), *stdpar::nth(first, other.index)));
    }
};

template <class Iterator> struct candidate<Iterator, true> {
    size_t index;
    algorithms::cell<value_of<Iterator>> value;

    static candidate at(Iterator first, size_t index) {
        candidate made = {index, {}};
        made.value.set(*stdpar::nth(first, index));
        return made;
    }
    template <class Compare> bool is_before(candidate &other, Iterator, Compare &compare) {
        return static_cast<bool>(compare(value.get(), other.value.get()));
    }
};

enum class extreme { first_least, first_greatest, last_greatest };

template <extreme Wanted, class Iterator, class Compare>
Iterator find_extreme(Iterator first, Iterator last, Compare compare) {
    using element = candidate<Iterator>;
    size_t count = stdpar::length(first, last);
    // An index of `count` stands for no element.
    auto choose = [=](element a, element b) mutable {
        element early = a.index < b.index ? a : b, late = a.index < b.index ? b : a;
        if (late.index == count)
            return early;
        if (Wanted == extreme::first_greatest)
            return early.is_before(late, first, compare) ? late : early;
        return late.is_before(early, first, compare) == (Wanted == extreme::first_least) ? late
                                                                                         : early;
    };
    element none = {};
    none.index = count;
    auto load = [first](size_t i) { return element::at(first, i); };
    return stdpar::nth(first, stdpar::reduce(count, none, choose, load).index);
}

// Returns a test of an index, which passes for the first of each run of equal elements.
template <class Iterator, class Equal> auto starts_run(Iterator first, Equal are_equal) {
    return [=](size_t i) mutable {
        return i == 0 || !are_equal(*stdpar::nth(first, i - 1), *stdpar::nth(first, i));
    };
}

template <class Input, class Output, class Test>
Output copy_chosen(Input first, Input last, Output out, Test test) {
    auto place = [=](size_t i, bool is_chosen, size_t rank) {
        if (is_chosen)
            *stdpar::nth(out, rank) = *stdpar::nth(first, i);
    };
    return stdpar::nth(out, stdpar::select(stdpar::length(first, last), test, place));
}

} // namespace ferry::stdpar

#endif
