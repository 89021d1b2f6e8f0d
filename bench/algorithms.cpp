// The standard sort, scan and reduction on device memory. algorithms_cuda.cu has Thrust's.
#include "algorithms.h"

#include <execution>
#include <ferry.h>
#include <numeric>

template <class Number>
static bool measure_all(ferry_queue *queue, const char *type, size_t count) {
    using std::execution::par_unseq;
    auto *in = static_cast<Number *>(ferry_alloc(queue, count * sizeof(Number)));
    auto *out = static_cast<Number *>(ferry_alloc(queue, count * sizeof(Number)));
    bool is_right = in && out &&
                    measure(
                        type, count, in, out,
                        [=](void *to, const void *from, size_t bytes) {
                            ferry_copy(queue, to, from, bytes), ferry_wait(queue);
                        },
                        [=] { std::sort(par_unseq, out, out + count); },
                        [=] { std::inclusive_scan(par_unseq, in, in + count, out); },
                        [=] { return std::reduce(par_unseq, in, in + count); });
    ferry_free(queue, in);
    ferry_free(queue, out);
    return is_right;
}

int main(int argc, char **argv) {
    ferry_queue *queue = ferry_queue_open(nullptr);
    size_t count = count_from(argc, argv);
    bool is_right = measure_all<std::uint32_t>(queue, "uint32", count) &&
                    measure_all<std::uint64_t>(queue, "uint64", count);
    return ferry_queue_close(queue) != FERRY_OK || !is_right;
}
