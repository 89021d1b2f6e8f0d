// The peer of groups.c. Where cooperative groups and CUB both have an operation, or CUB has several
// algorithms, the best counts.
#include "group_workloads.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cub/cub.cuh>

namespace cg = cooperative_groups;

#define CUDA(call) require((call) == cudaSuccess, #call)
#define STEP __device__ static type step(type x, bool is_chosen, int round)

template <int width> __device__ auto tile() {
    return cg::tiled_partition<width>(cg::this_thread_block());
}

template <int width> struct tile_reduce {
    using type = float;
    STEP {
        return cg::reduce(tile<width>(), x, cg::plus<type>());
    }
};

template <int width, int size> struct warp_reduce {
    using type = float;
    using algorithm = cub::WarpReduce<type, width>;
    STEP {
        __shared__ typename algorithm::TempStorage storage[size / width];
        return algorithm(storage[threadIdx.x / width]).Sum(x);
    }
};

struct tile_scan {
    using type = unsigned;
    STEP {
        return cg::inclusive_scan(tile<32>(), x);
    }
};

template <int size> struct warp_scan {
    using type = unsigned;
    using algorithm = cub::WarpScan<type>;
    STEP {
        __shared__ typename algorithm::TempStorage storage[size / 32];
        algorithm(storage[threadIdx.x / 32]).InclusiveSum(x, x);
        return x;
    }
};

// With two storages in turn, a round needs no barrier before it reuses one.
template <int size, cub::BlockReduceAlgorithm how> struct block_reduce {
    using type = float;
    using algorithm = cub::BlockReduce<type, size, how>;
    STEP {
        __shared__ typename algorithm::TempStorage storage[2];
        return algorithm(storage[round % 2]).Sum(x);
    }
};

// CUB leaves the total in the first thread alone.
template <int size, cub::BlockReduceAlgorithm how> struct block_reduce_to_all {
    using type = float;
    STEP {
        __shared__ type total;
        x = block_reduce<size, how>::step(x, is_chosen, round);
        if (threadIdx.x == 0)
            total = x;
        __syncthreads();
        return total;
    }
};

template <int size, cub::BlockScanAlgorithm how> struct block_scan {
    using type = unsigned;
    using algorithm = cub::BlockScan<type, size, how>;
    STEP {
        __shared__ typename algorithm::TempStorage storage[2];
        algorithm(storage[round % 2]).ExclusiveSum(x, x);
        return x;
    }
};

struct ballot_reduce {
    using type = float;
    STEP {
        return cg::reduce(cg::binary_partition(tile<32>(), is_chosen), x, cg::plus<type>());
    }
};

struct ballot_scan {
    using type = unsigned;
    STEP {
        return cg::inclusive_scan(cg::binary_partition(tile<32>(), is_chosen), x);
    }
};

template <class operation, int size, int rounds, int width, group_result kind>
__global__ __launch_bounds__(size) void in_rounds(const unsigned *__restrict__ in,
                                                  unsigned *__restrict__ out) {
    size_t i = blockIdx.x * (size_t)size + threadIdx.x;
    unsigned number = in[i];
    typename operation::type sum = 0;
    for (int round = 0; round < rounds; round++)
        sum += operation::step(IN_ROUND(number, round), IS_CHOSEN(number, round), round);
    if (kind != TOTAL_IN_LEADER)
        out[i] = sum;
    else if (threadIdx.x % width == 0)
        out[i / width] = sum;
}

__global__ void append(const unsigned *__restrict__ in, unsigned *__restrict__ out,
                       unsigned *count) {
    unsigned number = in[blockIdx.x * (size_t)blockDim.x + threadIdx.x], first = 0;
    if (IS_CHOSEN(number, 0)) {
        cg::coalesced_group members = cg::coalesced_threads();
        if (members.thread_rank() == 0)
            first = atomicAdd(count, members.size());
        out[members.shfl(first, 0) + members.thread_rank()] = number;
    }
}

template <int size, cub::BlockScanAlgorithm how>
__global__ __launch_bounds__(size) void compact(const unsigned *__restrict__ in,
                                                unsigned *__restrict__ out, unsigned *count) {
    using algorithm = cub::BlockScan<unsigned, size, how>;
    __shared__ typename algorithm::TempStorage storage;
    __shared__ unsigned first;
    unsigned number = in[blockIdx.x * (size_t)size + threadIdx.x], before;
    unsigned is_chosen = IS_CHOSEN(number, 0);
    algorithm(storage).ExclusiveSum(is_chosen, before);
    if (threadIdx.x == size - 1)
        first = atomicAdd(count, before + is_chosen);
    __syncthreads();
    if (is_chosen)
        out[first + before] = number;
}

static unsigned *in, *out, *d_in, *d_out, *d_count;

static void fetch_and_clear() {
    CUDA(cudaMemcpy(out, d_out, ITEMS * sizeof *out, cudaMemcpyDeviceToHost));
    CUDA(cudaMemset(d_out, 255, ITEMS * sizeof *out));
    CUDA(cudaDeviceSynchronize());
}

template <class operation, int size, int width, group_result kind, int rounds = 1>
static void time_rounds(const char *name, bool by_ballot = false) {
    char label[64];
    snprintf(label, sizeof label, "%s%s", name, rounds > 1 ? "_often" : "");
    auto kernel = in_rounds<operation, size, rounds, width, kind>;
    MEASURE(label, TIMINGS, kernel<<<ITEMS / size, size>>>(d_in, d_out);
            CUDA(cudaDeviceSynchronize()));
    fetch_and_clear();
    check_groups(name, in, out, width, rounds, kind, by_ballot);
    if constexpr (rounds == 1)
        time_rounds<operation, size, width, kind, MANY_ROUNDS>(name, by_ballot);
}

template <class function> static void time_chosen(const char *name, function kernel, int size) {
    unsigned count;
    MEASURE(name, TIMINGS, CUDA(cudaMemsetAsync(d_count, 0, sizeof count));
            kernel<<<ITEMS / size, size>>>(d_in, d_out, d_count); CUDA(cudaDeviceSynchronize()));
    CUDA(cudaMemcpy(&count, d_count, sizeof count, cudaMemcpyDeviceToHost));
    fetch_and_clear();
    check_chosen(name, in, out, count);
}

template <int size, cub::BlockReduceAlgorithm how> static void time_block_reduce() {
    time_rounds<block_reduce<size, how>, size, size, TOTAL_IN_LEADER>("work_reduce");
    time_rounds<block_reduce_to_all<size, how>, size, size, TOTAL>("work_reduce_to_all");
}

template <int size> static void run_all() {
    constexpr auto by_warps = cub::BLOCK_SCAN_WARP_SCANS, raking = cub::BLOCK_SCAN_RAKING;
    time_rounds<tile_reduce<32>, size, 32, TOTAL_IN_LEADER>("sub_reduce");
    time_rounds<warp_reduce<32, size>, size, 32, TOTAL_IN_LEADER>("sub_reduce");
    time_rounds<tile_scan, size, 32, INCLUSIVE>("sub_scan");
    time_rounds<warp_scan<size>, size, 32, INCLUSIVE>("sub_scan");
    time_rounds<tile_reduce<CHUNK>, size, CHUNK, TOTAL_IN_LEADER>("chunk_reduce");
    time_rounds<warp_reduce<CHUNK, size>, size, CHUNK, TOTAL_IN_LEADER>("chunk_reduce");
    time_block_reduce<size, cub::BLOCK_REDUCE_WARP_REDUCTIONS>();
    time_block_reduce<size, cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY>();
    time_rounds<block_scan<size, by_warps>, size, size, EXCLUSIVE>("work_scan");
    time_rounds<block_scan<size, raking>, size, size, EXCLUSIVE>("work_scan");
    time_rounds<ballot_reduce, size, 32, TOTAL>("ballot_reduce", true);
    time_rounds<ballot_scan, size, 32, INCLUSIVE>("ballot_scan", true);
    time_chosen("append_opportunistic", append, size);
    time_chosen("append_tangle", append, size);
    time_chosen("compact", compact<size, by_warps>, size);
    time_chosen("compact", compact<size, raking>, size);
}

int main() {
    in = input_numbers();
    CUDA(cudaMallocHost(&out, ITEMS * sizeof *out));
    CUDA(cudaMalloc(&d_in, ITEMS * sizeof *in));
    CUDA(cudaMalloc(&d_out, ITEMS * sizeof *out));
    CUDA(cudaMalloc(&d_count, sizeof *d_count));
    CUDA(cudaMemcpy(d_in, in, ITEMS * sizeof *in, cudaMemcpyHostToDevice));
#define RUN_ALL(size) run_all<size>();
    EACH_SIZE(RUN_ALL)
}
