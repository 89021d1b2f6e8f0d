// Compares each parallel algorithm with the sequential one, on seeded inputs. An argument selects
// one family.

// Clang warns of what libstdc++ 12's own std::stable_sort() calls.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "check.h"

#include <algorithm>
#include <execution>
#include <ferry/algorithms.hpp>
#include <numeric>
#include <ranges>
#include <string>
#include <vector>

namespace {

using numbers = std::vector<int>;
using std::execution::par, std::execution::par_unseq;

std::uint64_t engine() {
    static std::uint64_t state = 20;
    state = state * 6364136223846793005 + 1442695040888963407;
    return state ^ state >> 32;
}

numbers random_numbers(size_t count) {
    numbers made(count);
    for (int &next : made)
        next = int(engine() % 41) - 20;
    return made;
}

// Runs `call` without a policy and with one, each time on copies of two arrays. It returns a
// number.
template <class Policy, class Call>
void compare(Policy policy, const numbers &input, int line, Call call) {
    numbers a = input, b(2 * input.size(), 7), expected_a = a, expected_b = b;
    long expected = call(expected_a, expected_b), result = call(a, b, policy);
    check_at(result == expected && a == expected_a && b == expected_b, "the results agree",
             __FILE__, line);
}

#define ALL(range) (range).begin(), (range).end()
#define SAME_WITH(policy, ...)                                                                  \
    compare(policy, input, __LINE__,                                                            \
            []([[maybe_unused]] numbers &a, [[maybe_unused]] numbers &b, auto... how) -> long { \
                __VA_ARGS__;                                                                    \
            })
#define SAME(...) SAME_WITH(par_unseq, __VA_ARGS__)

constexpr auto is_odd = [](int x) { return x % 2 != 0; };

void test_elements(const numbers &input) {
    SAME_WITH(par, std::for_each(how..., ALL(a), [](int &x) { x *= 3; }); return 0);
#if __cplusplus >= 202002L
    SAME(auto indices = std::views::iota(size_t(0), a.size());
         std::for_each(how..., ALL(indices), [to = b.data()](size_t i) { to[i] = int(i); });
         return 0);
#endif
    SAME(return std::transform(how..., ALL(a), a.rbegin(), b.data(), std::minus<>()) - b.data());
    SAME(return std::copy_n(how..., a.begin(), a.size() / 2, b.begin()) - b.begin());
    SAME(return std::fill_n(how..., b.begin(), long(a.size()) - 1, 5) - b.begin());
    SAME(std::replace(how..., ALL(a), 3, 4); std::reverse(how..., ALL(a)); return 0);
    SAME(return std::swap_ranges(how..., ALL(a), b.begin()) - b.begin());
    SAME(return std::adjacent_difference(how..., ALL(a), b.begin()) - b.begin());
}

void test_reductions(const numbers &input) {
    SAME_WITH(par, return std::reduce(how..., ALL(a), 1L << 40));
    SAME(return long(std::transform_reduce(how..., ALL(a), a.rbegin(), 0.0)));
    SAME(return std::count(how..., ALL(a), 3));
    SAME(return std::max_element(how..., ALL(a)) - a.begin());
    SAME(auto [least, greatest] = std::minmax_element(how..., ALL(a));
         return (least - a.begin()) << 32 | (greatest - a.begin()));
}

void test_searches(const numbers &input) {
    SAME(return std::find(how..., ALL(a), 20) - a.begin());
    SAME(return std::find(how..., ALL(a), 21) - a.begin());
    SAME(return std::all_of(how..., ALL(a), is_odd));
    SAME(return std::is_sorted_until(how..., ALL(a)) - a.begin());
    SAME(b = a; b.push_back(0); b[b.size() * 2 / 3]++;
         return std::mismatch(how..., ALL(a), ALL(b)).first - a.begin());
}

// The composition of x -> scale * x + shift is associative, but not commutative.
struct affine {
    unsigned scale, shift, unused;
};

void test_scans(const numbers &input) {
    SAME_WITH(par, return std::inclusive_scan(how..., ALL(a), b.begin()) - b.begin());
    SAME(return std::exclusive_scan(how..., ALL(a), a.begin(), 9) - a.begin());
    auto compose = [](affine f, affine g) {
        return affine{f.scale * g.scale, f.shift * g.scale + g.shift, 0};
    };
    auto make = [](int x) { return affine{unsigned(2 * x + 1), unsigned(x), 0}; };
    std::vector<affine> result(input.size());
    std::transform_inclusive_scan(par, ALL(input), result.begin(), compose, make);
    affine sum = {1, 0, 0};
    for (size_t i = 0; i < input.size(); i++) {
        sum = compose(sum, make(input[i]));
        CHECK(result[i].scale == sum.scale && result[i].shift == sum.shift);
    }
}

void test_selection(const numbers &input) {
    SAME(return std::copy_if(how..., ALL(a), b.begin(), is_odd) - b.begin());
    SAME(a.erase(std::remove(how..., ALL(a), 3), a.end()); return 0);
    SAME_WITH(par, a.erase(std::unique(how..., ALL(a)), a.end()); return 0);
    SAME(return std::stable_partition(how..., ALL(a), is_odd) - a.begin());
    SAME(return std::partition_copy(how..., ALL(a), b.begin(), b.rbegin(), is_odd).first -
                b.begin());
}

template <class Key, class Compare> void test_keys(const numbers &input, Compare order) {
    std::vector<Key> keys;
    keys.reserve(input.size());
    for (int next : input)
        keys.push_back(Key(Key(next) * Key(long(engine()) >> (64 - 8 * sizeof(Key)) / 8 * 8 >> 6)));
    std::vector<Key> expected = keys;
    std::stable_sort(ALL(expected), order);
    std::stable_sort(par, ALL(keys), order);
    CHECK(keys.empty() || memcmp(keys.data(), expected.data(), keys.size() * sizeof(Key)) == 0);
}

void test_sorts(const numbers &input) {
    test_keys<int>(input, std::less<>());
    test_keys<signed char>(input, std::greater<>());
    test_keys<double>(input, std::greater<>());
    SAME(std::stable_sort(how..., ALL(a), [](int x, int y) { return x / 4 < y / 4; }); return 0);
    SAME(auto middle = a.begin() + long(a.size() / 3);
         auto is_before = [](int x, int y) { return x / 4 < y / 4; }; std::sort(a.begin(), middle);
         std::sort(middle, a.end());
         return std::merge(how..., a.begin(), middle, middle, a.end(), b.begin(), is_before) -
                b.begin());
}

// These are the same kernels, on a queue of the program's. On `cpu`, nothing else runs them.
void test_queue(const numbers &input) {
    ferry_queue *queue = open_queue();
    size_t count = input.size();
    int *values = static_cast<int *>(ferry_alloc_pinned(queue, count * sizeof(int))), total = 0;
    numbers expected = input;
    std::copy(ALL(input), values);
    std::sort(ALL(expected));
    std::partial_sum(ALL(expected), expected.begin());
    CHECK(ferry::reduce(queue, values, count, total) && total == (count ? expected.back() : 0));
    CHECK(ferry::stable_sort(queue, values, count) &&
          ferry::inclusive_scan(queue, values, count, values));
    CHECK(std::equal(ALL(expected), values));
    CHECK_OK(ferry_free(queue, values));
    CHECK_OK(ferry_queue_close(queue));
}

// No device can copy these.
void test_strings(const numbers &input) {
    std::vector<std::string> words(input.size());
    std::transform(par, ALL(input), words.begin(),
                   [](int x) { return std::string(size_t(x + 20), 'a'); });
    std::vector<std::string> expected = words;
    std::sort(par, ALL(words));
    words.erase(std::unique(par, ALL(words)), words.end());
    std::sort(ALL(expected));
    expected.erase(std::unique(ALL(expected)), expected.end());
    CHECK(words == expected);
    CHECK(std::reduce(par, ALL(words)) == std::accumulate(ALL(words), std::string()));
}

} // namespace

int main(int argc, char **argv) {
    const struct {
        const char *name;
        void (*test)(const numbers &);
    } families[] = {{"elements", test_elements},   {"reductions", test_reductions},
                    {"searches", test_searches},   {"scans", test_scans},
                    {"selection", test_selection}, {"sorts", test_sorts},
                    {"queue", test_queue},         {"strings", test_strings}};
    for (size_t count : {0, 1, 33, 5888, 12345}) {
        numbers input = random_numbers(count);
        for (auto family : families)
            if (argc == 1 || has_role(argc, argv, family.name))
                family.test(input);
    }
    // A search of so many elements takes two steps.
    if (argc == 1)
        test_searches(random_numbers(70001));
}
