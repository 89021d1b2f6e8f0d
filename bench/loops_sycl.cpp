// The benchmark in SYCL. With a number for its argument, it makes so many submissions instead.
#include "workloads.h"

#include <sycl/buffer.hpp>
#include <sycl/reduction.hpp>
#include <sycl/usm.hpp>
#include <sys/resource.h>

namespace {

template <class T> T *on_device(sycl::queue &q, const T *values, size_t count) {
    T *memory = sycl::malloc_device<T>(count, q);
    q.copy(values, memory, count).wait();
    return memory;
}

template <class T> T *fetch(sycl::queue &q, T *to, const T *from, size_t count) {
    q.copy(from, to, count).wait();
    return to;
}

void count_up(sycl::queue &q, sycl::buffer<long> &step, sycl::buffer<long> &total) {
    q.submit([&](sycl::handler &h) {
        const sycl::accessor amount(step, h, sycl::read_only);
        const sycl::accessor sum(total, h);
        h.single_task([=] { sum[0] += amount[0]; });
    });
}

void run_submissions(sycl::queue &q, long count, bool waits) {
    long one = 1, counted = 0;
    {
        sycl::buffer<long> step(&one, 1), total(&counted, 1);
        if (waits) {
            MEASURE("buffers", count - 2, count_up(q, step, total); q.wait());
        } else {
            count_up(q, step, total);
            q.wait();
            const double start = seconds_now();
            for (long i = 1; i < count; i++)
                count_up(q, step, total);
            q.wait();
            printf("submissions %.9f\n", seconds_now() - start);
        }
    }
    require(counted == count, "the count of submissions");
}

void run_arrays(sycl::queue &q, problem size) {
    const size_t n = size.length, side = size.side, inner = side - 2;
    double *out = input_array(size.length, 0), *b = input_array(size.length, 1),
           *c = input_array(size.length, 2);
    double *d_a = on_device(q, out, n), *d_b = on_device(q, b, n), *d_c = on_device(q, c, n),
           *sum = sycl::malloc_host<double>(1, q);
    MEASURE("copy", size.rounds, q.parallel_for(n, [=](size_t i) { d_a[i] = d_b[i]; }).wait());
    check_copy(size, b, fetch(q, out, d_a, n));
    MEASURE("triad", size.rounds,
            q.parallel_for(n, [=](size_t i) { d_a[i] = d_b[i] + TRIAD_SCALAR * d_c[i]; }).wait());
    check_triad(size, b, c, fetch(q, out, d_a, n));
    const auto from_zero =
        sycl::reduction(sum, sycl::plus<>(), sycl::property::reduction::initialize_to_identity());
    MEASURE("dot", size.rounds, q.parallel_for(n, from_zero, [=](size_t i, auto &total) {
                                     total += d_b[i] * d_c[i];
                                 }).wait());
    check_dot(size, b, c, *sum);
    const auto stencil = [=](sycl::id<3> at) {
        const size_t i = ((at[0] + 1) * side + at[1] + 1) * side + at[2] + 1;
        d_a[i] = STENCIL(d_b, i, side, side * side);
    };
    MEASURE("stencil", size.rounds, q.parallel_for({inner, inner, inner}, stencil).wait());
    check_stencil(size, b, fetch(q, out, d_a, n));
    free(out);
    free(b);
    free(c);
}

void multiply(sycl::handler &h, int n, const float *a, const float *b, float *c) {
    const sycl::local_accessor<float[TILE][TILE], 1> tiles(2, h);
    h.parallel_for(sycl::nd_range(sycl::range<2>(n, n), sycl::range<2>(TILE, TILE)),
                   [=](sycl::nd_item<2> place) {
                       const int x = static_cast<int>(place.get_local_id(1)),
                                 y = static_cast<int>(place.get_local_id(0)),
                                 column = static_cast<int>(place.get_global_id(1)),
                                 row = static_cast<int>(place.get_global_id(0));
                       float sum = 0;
                       for (int start = 0; start < n; start += TILE) {
                           tiles[0][y][x] = a[row * n + start + x];
                           tiles[1][y][x] = b[(start + y) * n + column];
                           sycl::group_barrier(place.get_group());
                           for (int k = 0; k < TILE; k++)
                               sum += tiles[0][y][k] * tiles[1][k][x];
                           sycl::group_barrier(place.get_group());
                       }
                       c[row * n + column] = sum;
                   });
}

void run_product(sycl::queue &q, problem size) {
    const int n = size.order;
    const size_t count = static_cast<size_t>(n) * n;
    float *a = input_matrix(n, 1), *b = input_matrix(n, 2), *c = input_matrix(n, 3);
    float *d_a = on_device(q, a, count), *d_b = on_device(q, b, count),
          *d_c = on_device(q, c, count);
    MEASURE("product", size.rounds,
            q.submit([&](sycl::handler &h) { multiply(h, n, d_a, d_b, d_c); }).wait());
    check_product(size, a, b, fetch(q, c, d_c, count));
    free(a);
    free(b);
    free(c);
}

} // namespace

int main(int argc, char **argv) try {
    sycl::queue q{sycl::property::queue::in_order()};
    if (const long count = argc > 1 ? strtol(argv[1], nullptr, 10) : 0) {
        run_submissions(q, count, false);
        rusage usage;
        getrusage(RUSAGE_SELF, &usage);
        printf("kilobytes %ld\n", usage.ru_maxrss);
        return 0;
    }
    const problem size = problem_for(q.get_device().is_gpu());
    MEASURE("empty", EMPTY_LAUNCHES, q.single_task([] {}).wait());
    run_submissions(q, EMPTY_LAUNCHES, true);
    run_arrays(q, size);
    run_product(q, size);
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
