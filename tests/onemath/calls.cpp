// oneMKL's SYCL interface: what oneMath serves, and what goes to libferry's cuBLAS in its place.
#include <cstdio>
#include <numeric>
#include <oneapi/mkl.hpp>
#include <oneapi/mkl/rng/device.hpp>

using namespace oneapi::mkl;

static sycl::queue queue{sycl::property::queue::in_order()};
static int failures;

#define CHECK(...) \
    (queue.wait_and_throw(), (__VA_ARGS__) || (std::printf("line %d\n", __LINE__), failures++))

template <class Element> static Element *shared(std::initializer_list<Element> values) {
    Element *memory = sycl::malloc_shared<Element>(values.size(), queue);
    std::copy(values.begin(), values.end(), memory);
    return memory;
}

template <class Element>
static bool holds(const Element *found, std::initializer_list<float> wanted) {
    return std::equal(wanted.begin(), wanted.end(), found, [](float left, Element right) {
        return std::fabs(left - static_cast<float>(right)) < 1e-4F;
    });
}

// By rows, the factors are 1 x 2 and 2 x 3.
template <class In, class Out> static void test_products() {
    const In *a = shared<In>({1, 2}), *b = shared<In>({1, 2, 3, 4, 5, 6});
    Out *c = shared<Out>({1, 1, 1});
    blas::row_major::gemm(queue, transpose::N, transpose::N, 1, 3, 2, 2, a, 2, b, 3, 1, c, 3);
    CHECK(holds(c, {19, 25, 31}));
    sycl::event done = blas::gemm(queue, transpose::T, transpose::N, 1, 3, 2, 1, a, 2, b, 2, 0, c,
                                  1, blas::compute_mode::float_to_tf32);
    CHECK(holds(c, {5, 11, 17}));
    blas::gemm_batch(queue, transpose::N, transpose::N, 1, 1, 2, 1, a, 1, 0, b, 2, 2, 1, c, 1, 1, 3,
                     {done});
    CHECK(holds(c, {10, 22, 34}));
}

static void test_groups() {
    float *values = shared<float>({2, 3, 4, 0, 0, 0}),
          **results = shared({values + 3, values + 4, values + 5});
    const float **factors = shared<const float *>({values, values + 1, values + 2});
    transpose *plain = shared({transpose::N, transpose::N});
    std::int64_t *ones = shared<std::int64_t>({1, 1}), *sizes = shared<std::int64_t>({2, 1});
    blas::row_major::gemm_batch(queue, plain, plain, ones, ones, ones, shared<float>({1, 2}),
                                factors, ones, factors, ones, shared<float>({0, 0}), results, ones,
                                2, sizes);
    CHECK(holds(values + 3, {4, 9, 32}));
}

static void test_others() {
    sycl::half *halves = shared<sycl::half>({1.5F, 2, 0});
    blas::row_major::dot(queue, 2, halves, 1, halves, 1, halves + 2);
    CHECK(halves[2] == 6.25F);

    float *a = shared<float>({1, 2, 3, 4, 5, 6}), *b = shared<float>({0, 0, 0, 0, 0, 0});
    blas::row_major::gemv(queue, transpose::N, 2, 3, 1, a, 3, a, 1, 0, b, 1);
    blas::row_major::gemv(queue, transpose::C, 2, 3, 1, a, 3, a, 1, 0, b + 2, 1);
    CHECK(holds(b, {14, 32, 9, 12, 15}));
    blas::row_major::omatcopy(queue, transpose::T, 2, 3, 2, a, 3, b, 2);
    CHECK(holds(b, {2, 8, 4, 10, 6, 12}));
    blas::row_major::omatadd(queue, transpose::T, transpose::N, 3, 2, 1, a, 3, 1, b, 2, b, 2);
    CHECK(holds(b, {3, 12, 6, 15, 9, 18}));
    blas::trsm_batch(queue, side::L, uplo::U, transpose::N, diag::N, 1, 2, 1, a + 1, 1, 1, b, 1, 2,
                     2);
    CHECK(holds(b, {1.5, 6, 2, 5}));

    const std::int64_t room =
        lapack::gels_batch_scratchpad_size<float>(queue, transpose::N, 2, 1, 1, 2, 2, 2, 2, 2);
    lapack::gels_batch(queue, transpose::N, 2, 1, 1, a, 2, 2, b, 2, 2, 2,
                       sycl::malloc_device<float>(room, queue), room);
    CHECK(holds(b, {2.7F}) && holds(b + 2, {1.04F}));

    float sum = 0, values[] = {3, 4};
    {
        sycl::buffer<float> x(values, 2), result(&sum, 1);
        blas::dot(queue, 2, x, 1, x, 1, result);
    }
    CHECK(sum == 25);
}

static void test_transform_and_generators() {
    using complex = std::complex<float>;
    complex *signal = shared<complex>({1, 2, 3, 4});
    dft::descriptor<dft::precision::SINGLE, dft::domain::COMPLEX> plan(4);
    plan.commit(queue);
    dft::compute_forward(plan, signal);
    CHECK(holds(reinterpret_cast<float *>(signal), {10, 0, -2, 2, -2, 0, -2, -2}));

    const int count = 4096;
    float *values = sycl::malloc_shared<float>(2 * count, queue);
    rng::philox4x32x10 engine(queue, 7);
    rng::generate(rng::gaussian<float>(3, 1), engine, count, values);
    queue.parallel_for(count, [=](sycl::id<1> index) {
        rng::device::philox4x32x10<1> own(7, index[0]);
        rng::device::uniform<float> distribution(2, 4);
        values[count + index[0]] = rng::device::generate(distribution, own);
    });
    for (float *part : {values, values + count})
        CHECK(std::fabs(std::accumulate(part, part + count, 0.0) / count - 3) < 0.1 &&
              part[0] != part[1]);
}

int main() {
    test_products<float, float>();
    test_products<sycl::half, sycl::half>();
    test_products<bfloat16, float>();
    test_products<bfloat16, bfloat16>();
    test_products<std::int8_t, std::int32_t>();
    test_groups();
    test_others();
    test_transform_and_generators();
    return failures != 0;
}
