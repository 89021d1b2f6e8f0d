// C kernels written in C++.
#include "check.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace {

template <typename T, int Factor> FERRY_KERNEL void scale(T *values) {
    FERRY_LOCAL T mirror[4];
    mirror[3 - ferry_local_id(0)] = values[ferry_global_id(0)];
    ferry_barrier();
    values[ferry_global_id(0)] = Factor * mirror[ferry_local_id(0)];
}

template <typename Function> FERRY_KERNEL void for_each(Function function) {
    function(ferry_global_id(0));
}

// Its destructor gives the kernel a clean-up path for exceptions.
class doubler {
  public:
    explicit doubler(float *target) : target(target) {}
    ~doubler() {
        *target *= 2;
    }

  private:
    float *target;
};

float largest(const std::array<float, 3> &values) {
    return *std::max_element(values.begin(), values.end());
}

int fibonacci(int n) { // NOLINT(misc-no-recursion)
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

int twice(int n) {
    return 2 * n;
}

FERRY_KERNEL void use_library(std::array<float, 3> values, float *out) {
    doubler on_exit(out);
    *out = std::sqrt(largest(values));
}

FERRY_KERNEL void call_through_table(int *out) {
    static constexpr int (*table[])(int) = {fibonacci, twice};
    size_t i = ferry_global_id(0);
    out[i] = table[i % 2](out[i]);
}

// A launch from the constructor of a static object.
struct early {
    int value = 0;
    early() noexcept {
        ferry_queue *queue = open_queue();
        auto *cell = static_cast<int *>(zeroed_pinned(queue, sizeof(int)));
        ferry_launch(queue, ferry_range(1), for_each, [=](size_t) { *cell = 11; });
        CHECK_OK(ferry_queue_close(queue));
        value = *cell;
    }
} const before_main;

} // namespace

int main() {
    CHECK(before_main.value == 11);
    ferry_queue *queue = open_queue();
    auto *whole = static_cast<int *>(zeroed_pinned(queue, 4 * sizeof(int)));
    auto *real = static_cast<float *>(zeroed_pinned(queue, 5 * sizeof(float)));
    int offset = 1;
    ferry_launch(queue, ferry_range(4), for_each, [=](size_t i) {
        whole[i] = static_cast<int>(i) + offset;
        real[i] = 0.5F * static_cast<float>(i);
    });
    ferry_shape range = ferry_with_groups(ferry_range(4), 4);
    ferry_launch(queue, range, (scale<int, 2>), whole);
    ferry_launch(queue, range, (scale<float, 3>), real);
    ferry_launch(queue, ferry_range(1), use_library, std::array<float, 3>{4, 49, 9}, real + 4);
    CHECK_OK(ferry_wait(queue));
    CHECK(whole[0] == 8 && whole[1] == 6 && whole[2] == 4 && whole[3] == 2);
    CHECK(real[0] == 4.5F && real[3] == 0 && real[4] == 14);
    ferry_launch(queue, ferry_range(2), call_through_table, whole);
    if (has_feature(queue, FERRY_FEATURE_RECURSION))
        CHECK(ferry_wait(queue) == FERRY_OK && whole[0] == 21 && whole[1] == 12);
    else
        CHECK_ERROR(ferry_wait(queue), FERRY_ERROR_COMPILE, "fibonacci(int)' can reach itself");
}
