// Independent and dependent commands in an out-of-order SYCL queue. The peer is an in-order queue,
// which IN_ORDER asks for.
#include "workloads.h"

#include <sycl/sycl.hpp>
#include <vector>

namespace {

enum { PARTS = 4, ROUNDS = 9, SMALL = 2048, STEPS = 20000, REPEATS = 8, LARGE = 4 << 20 };

void advance(sycl::queue &q, unsigned *cells, size_t count, int steps) {
    q.parallel_for(count, [=](size_t i) {
        unsigned value = cells[i];
        for (int step = 0; step < steps; step++)
            value = (value ^ value >> 7) * 3 + 1;
        cells[i] = value;
    });
}

unsigned advanced(long steps) {
    unsigned value = 0;
    while (steps--)
        value = (value ^ value >> 7) * 3 + 1;
    return value;
}

// Each part gets the same launches. Their order within a part is left to Ferry to find.
void time_kernels(sycl::queue &q, const char *name, int parts, int steps, int repeats) {
    std::vector<unsigned *> cells(parts);
    for (unsigned *&part : cells)
        q.memset(part = sycl::malloc_device<unsigned>(SMALL, q), 0, SMALL * sizeof *part).wait();
    MEASURE(name, ROUNDS,
            for (int i = 0; i < repeats * parts; i++) advance(q, cells[i % parts], SMALL, steps);
            q.wait());
    for (unsigned *part : cells) {
        unsigned last = 0;
        q.copy(part + SMALL - 1, &last, 1).wait();
        require(last == advanced((ROUNDS + 2L) * repeats * steps), name);
    }
}

void time_pipeline(sycl::queue &q) {
    enum { PIPELINE_STEPS = 500 };
    unsigned *host[PARTS], *cells[PARTS];
    for (int i = 0; i < PARTS; i++) {
        host[i] = sycl::malloc_host<unsigned>(LARGE, q);
        cells[i] = sycl::malloc_device<unsigned>(LARGE, q);
        std::fill_n(host[i], LARGE, 0);
    }
    MEASURE(
        "copies_and_kernels", ROUNDS, for (int i = 0; i < PARTS; i++) {
            q.copy(host[i], cells[i], LARGE);
            advance(q, cells[i], LARGE, PIPELINE_STEPS);
            q.copy(cells[i], host[i], LARGE);
        } q.wait());
    for (const unsigned *part : host)
        require(part[LARGE - 1] == advanced((ROUNDS + 2L) * PIPELINE_STEPS), "the pipeline");
}

} // namespace

int main() try {
    sycl::queue q =
        getenv("IN_ORDER") ? sycl::queue(sycl::property::queue::in_order()) : sycl::queue();
    time_kernels(q, "independent_kernels", PARTS, STEPS, REPEATS);
    time_kernels(q, "chain_of_kernels", 1, STEPS, PARTS * REPEATS);
    time_kernels(q, "short_kernels", PARTS, 1, 500);
    time_pipeline(q);
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
