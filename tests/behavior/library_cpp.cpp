// The header-only parts of the C++ library work in kernels and regions as they do on the host.
#include "check.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <memory>
#include <new>
#include <numeric>
#include <optional>
#include <tuple>
#include <variant>
#include <vector>

enum { CASES = 100, RESULTS = 16 };
using results = std::array<double, RESULTS>;

struct shape {
    virtual ~shape() = default;
    virtual double area() const = 0;
};

struct square : shape {
    explicit square(double length) : side(length) {}
    double area() const override {
        return side * side;
    }
    double side;
};

struct alignas(128) line {
    int first;
};

static std::optional<std::tuple<int, float>> split(int n) {
    return n % 3 ? std::make_optional(std::make_tuple(n / 3, 0.5F * (float)n)) : std::nullopt;
}

template <class T> static double use_complex(T x) {
    std::complex<T> z(x / 50, 1 - x / 80), w = std::polar<T>(2, x);
    z = std::exp(z) * w / (z + T(3)) + std::sqrt(w) - std::log(z) + std::pow(w, 2) + std::pow(z, w);
    return std::abs(z) + std::arg(std::sin(w)) + std::norm(std::conj(std::acos(w)));
}

static results evaluate(int n) {
    std::array<int, 40> numbers{};
    std::generate(numbers.begin(), numbers.end(),
                  [&, i = 0]() mutable { return (n + 7) * ++i % 53; });
    std::partial_sort(numbers.begin(), numbers.end(), numbers.end(), std::greater<>());
    std::rotate(numbers.begin(), std::find(numbers.begin(), numbers.end(), numbers[n % 40]),
                numbers.end());
    std::vector<int> grown;
    std::copy_if(numbers.begin(), numbers.end(), std::back_inserter(grown),
                 [](int x) { return x % 2; });
    std::make_heap(grown.begin(), grown.end());
    std::sort_heap(grown.begin(), grown.end());
    auto [whole, half] = split(n).value_or(std::make_tuple(-1, 0.0F));
    std::variant<int, double> either = n;
    if (n % 2)
        either = n / 4.0;
    std::unique_ptr<shape> made = std::make_unique<square>(n);
    auto aligned = std::make_unique<line[]>(2);
    std::unique_ptr<char[]> optional_room(new (std::nothrow) char[n + 1]);
    const float x = (float)n / 9;
    return {
        (double)std::inner_product(numbers.begin(), numbers.end(), numbers.rbegin(), 0),
        (double)(std::lower_bound(grown.begin(), grown.end(), 20) - grown.begin()),
        (double)std::accumulate(grown.begin(), grown.end(), std::gcd(n, 12)),
        (double)((float)whole + half + (float)std::clamp(n, 10, 20)),
        std::visit([](auto value) { return (double)value; }, either),
        made->area(),
        (double)((uintptr_t)aligned.get() % 128 + aligned[1].first + (optional_room != nullptr)),
        std::numeric_limits<float>::epsilon() * x,
        std::pow(x, 3) + std::pow(n, 0.5) + std::hypot(x, 2.0F) + std::cbrt(n) + std::erf(x),
        std::fma(x, x, 1.0F) + std::lgamma(x + 1) + std::fmod(x, 0.7F) + (double)std::lround(x),
        (double)(std::isnan(std::sqrt(-x - 1)) + std::signbit(-x) + std::fpclassify(x)),
        (double)(std::abs(-n) + std::div(n, 7).rem),
        use_complex<double>(n),
        use_complex<float>((float)n)};
}

FERRY_KERNEL void evaluate_all(results *out) {
    out[ferry_global_id(0)] = evaluate((int)ferry_global_id(0));
}

FERRY_KERNEL void sort_all(int *numbers) {
    std::sort(numbers, numbers + CASES);
}

static void compare(results *got) {
    for (int i = 0; i < CASES; i++) {
        results wanted = evaluate(i);
        for (int j = 0; j < RESULTS; j++) {
            if (std::fabs(got[i][j] - wanted[j]) <= 1e-5 * std::fabs(wanted[j]))
                continue;
            fprintf(stderr, "case %d, result %d: %g, not %g\n", i, j, got[i][j], wanted[j]);
            exit(1);
        }
        got[i] = {};
    }
}

// NOLINTNEXTLINE(bugprone-exception-escape): that would fail the test
int main() {
    ferry_queue *queue = open_queue();
    auto *got = (results *)zeroed_pinned(queue, CASES * sizeof(results));
    ferry_launch(queue, ferry_range(CASES), evaluate_all, got);
    CHECK_OK(ferry_wait(queue));
    compare(got);
#pragma omp target teams distribute parallel for map(got[ : CASES])
    for (int i = 0; i < CASES; i++)
        got[i] = evaluate(i);
    compare(got);

    // std::sort() is recursive.
    auto *numbers = (int *)zeroed_pinned(queue, CASES * sizeof(int));
    std::generate(numbers, numbers + CASES, [i = 0]() mutable { return ++i * 37 % 101; });
    ferry_launch(queue, ferry_range(1), sort_all, numbers);
    if (has_feature(queue, FERRY_FEATURE_RECURSION))
        CHECK(ferry_wait(queue) == FERRY_OK && numbers[0] == 1 &&
              std::is_sorted(numbers, numbers + CASES));
    else
        CHECK_ERROR(ferry_wait(queue), FERRY_ERROR_COMPILE, "uses recursion");
}
