// SYCL's joint_matrix, on small integers, for which every type is exact.
#include "check.h"

#include <sycl/sycl.hpp>

namespace oneapi = sycl::ext::oneapi::experimental;
namespace intel = sycl::ext::intel::experimental::matrix;
using namespace oneapi::matrix;
using sycl::half, sycl::sub_group, sycl::ext::oneapi::bfloat16;

constexpr int stride = 64, cells = stride * stride;

template <class T> T *small_numbers(sycl::queue &q) {
    static unsigned seed = 1;
    T *numbers = sycl::malloc_host<T>(cells, q);
    for (int i = 0; i < cells; i++)
        numbers[i] =
            static_cast<T>(static_cast<int>((seed = seed * 1664525 + 1013904223) >> 16) % 5 - 2);
    return numbers;
}

template <class T> auto global(T *pointer) {
    return sycl::address_space_cast<sycl::access::address_space::global_space,
                                    sycl::access::decorated::no>(pointer);
}

template <class Kernel> void on_first_sub_group(sycl::queue &q, Kernel kernel) {
    q.parallel_for(sycl::nd_range<1>(128, 128), [=](sycl::nd_item<1> item) {
         if (item.get_sub_group().get_group_linear_id() == 0)
             kernel(item.get_sub_group());
     }).wait_and_throw();
}

// Intel's shape and packed layout, a change of type between C and D, and each form of `apply`.
static void test_packed(sycl::queue &q) {
    half *a = small_numbers<half>(q), *b = small_numbers<half>(q), *d = small_numbers<half>(q);
    on_first_sub_group(q, [=](sub_group lanes) {
        joint_matrix<sub_group, half, use::a, 8, 16, layout::row_major> left;
        joint_matrix<sub_group, half, use::b, 16, 16, layout::ext_intel_packed> right;
        joint_matrix<sub_group, float, use::accumulator, 8, 16> first;
        joint_matrix<sub_group, half, use::accumulator, 8, 16> sums;
        joint_matrix_prefetch<8, 16>(lanes, a, stride, layout::row_major,
                                     oneapi::properties{oneapi::prefetch_hint_L1});
        joint_matrix_load(lanes, left, global(a), stride);
        joint_matrix_load(lanes, right, global(b), stride);
        joint_matrix_fill(lanes, first, 3);
        joint_matrix_apply(lanes, left, [](half &x) { x += 1; });
        joint_matrix_mad(lanes, sums, left, right, first);
        intel::joint_matrix_apply(lanes, first, [](float &x, size_t row, size_t column) {
            x = static_cast<float>(16 * row + column);
        });
        joint_matrix_apply(lanes, first, sums, [](float &x, half &y) { y += x; });
        joint_matrix_store(lanes, sums, global(d), stride, layout::col_major);
    });
    for (int i = 0; i < 8 * 16; i++) {
        auto sum = static_cast<float>(3 + i);
        for (int k = 0; k < 16; k++)
            sum += (a[i / 16 * stride + k] + 1) * b[k / 2 * stride + i % 16 * 2 + k % 2];
        CHECK(d[i % 16 * stride + i / 16] == sum);
    }
}

// The sums become both factors of a further product, as in attention.
template <class T> void test_copies(sycl::queue &q) {
    using params = matrix_params<oneapi::architecture::unknown, T, T, float, float, 16, 16, 16>;
    float *c = small_numbers<float>(q), *d = small_numbers<float>(q);
    auto *b = small_numbers<stored_<T>>(q);
    on_first_sub_group(q, [=](sub_group lanes) {
        typename params::template joint_matrix_a<sub_group, layout::row_major> left;
        typename params::template joint_matrix_b<sub_group, layout::row_major> right;
        typename params::template joint_matrix_c<sub_group> sums;
        joint_matrix_load(lanes, sums, global(c), stride, layout::row_major);
        joint_matrix_copy(lanes, sums, left);
        joint_matrix_copy(lanes, sums, right);
        intel::joint_matrix_store(lanes, right, global(b), stride);
        joint_matrix_mad(lanes, sums, left, right, sums);
        auto own = sycl::ext::oneapi::detail::get_wi_data(lanes, sums);
        for (size_t i = 0; i < own.length(); i++)
            own[i] *= 2;
        joint_matrix_store(lanes, sums, global(d), stride, layout::row_major);
    });
    for (int row = 0; row < 16; row++)
        for (int column = 0; column < 16; column++) {
            float sum = c[row * stride + column];
            CHECK(b[row * stride + column] == sum);
            for (int k = 0; k < 16; k++)
                sum += c[row * stride + k] * c[k * stride + column];
            CHECK(d[row * stride + column] == 2 * sum);
        }
}

int main() try {
    static_assert(SYCL_EXT_ONEAPI_MATRIX == 1);
    sycl::queue q;
    auto all = q.get_device().get_info<oneapi::info::device::matrix_combinations>();
    CHECK(std::any_of(all.begin(), all.end(), [](combination each) {
        return each.atype == matrix_type::bf16 && each.msize == 16 && each.ksize == 16;
    }));
    CHECK(round_to_tf32(1 + 0x1p-11F) == 1 && round_to_tf32(1 + 0x3p-11F) == 1 + 0x1p-9F);
    test_packed(q);
    test_copies<bfloat16>(q);
    test_copies<precision::tf32>(q);
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
