// Thrust's sort, scan and reduction. Like Ferry, it keeps its temporary memory between calls.
#include "algorithms.h"

#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

// Each of these algorithms makes one allocation.
struct kept_memory {
    using value_type = char;
    char *memory;
    size_t room;

    char *allocate(std::ptrdiff_t bytes) {
        if (size_t(bytes) > room) {
            cudaFree(memory);
            cudaMalloc(&memory, room = bytes);
        }
        return memory;
    }
    void deallocate(char *, size_t) {}
};

static kept_memory pool;

template <class Number> static bool measure_all(const char *type, size_t count) {
    Number *in, *out;
    if (cudaMalloc(&in, count * sizeof(Number)) || cudaMalloc(&out, count * sizeof(Number)))
        return false;
    bool is_right = measure(
        type, count, in, out,
        [](void *to, const void *from, size_t bytes) {
            cudaMemcpy(to, from, bytes, cudaMemcpyDefault), cudaDeviceSynchronize();
        },
        [=] { thrust::sort(thrust::cuda::par(pool), out, out + count); },
        [=] { thrust::inclusive_scan(thrust::cuda::par(pool), in, in + count, out); },
        [=] { return thrust::reduce(thrust::cuda::par(pool), in, in + count); });
    cudaFree(in);
    cudaFree(out);
    return is_right;
}

int main(int argc, char **argv) {
    size_t count = count_from(argc, argv);
    return !(measure_all<std::uint32_t>("uint32", count) &&
             measure_all<std::uint64_t>("uint64", count));
}
