// Warps, barriers, atomics and cooperative groups. Each thread checks what it gets.
#include "formulas.h"

#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_pipeline.h>

#ifdef __FERRY__
#include <ferry.h>
#endif

namespace cg = cooperative_groups;

// A thread that finds a fault notes its line. All go on, so that none misses a meeting.
#define EXPECT(...) ((__VA_ARGS__) ? 0 : atomicMax(fault, __LINE__))

constexpr unsigned everyone = ~0U, thirds = 0x49249249;

__global__ void whole_warps(int *fault) {
    int id = (int)(threadIdx.y * blockDim.x + threadIdx.x), lane = id % 32, first = id - lane;
    EXPECT(__shfl_sync(everyone, id, 37) == first + 5);
    EXPECT(__shfl_sync(everyone, id, lane + 1, 8) == (id & -8) + (lane + 1) % 8);
    EXPECT(__shfl_up_sync(everyone, id * 0.1, 3, 16) == (lane % 16 < 3 ? id : id - 3) * 0.1);
    EXPECT(__shfl_down_sync(everyone, (long long)id << 33, 5) ==
           (long long)(lane > 26 ? id : id + 5) << 33);
    EXPECT(__shfl_xor_sync(everyone, (float)id, 4, 4) == (id & ~4));
    EXPECT(__ballot_sync(everyone, lane % 3 == 0) == thirds);
    EXPECT(__any_sync(everyone, id == 40) == (first == 32));
    EXPECT(__all_sync(everyone, id != 40) == (first != 32));
    EXPECT(__uni_sync(everyone, id > 40) == (first != 32));
    EXPECT(__match_any_sync(everyone, (long long)(lane % 3) << 32) == thirds << lane % 3);
    int are_equal;
    EXPECT(__match_all_sync(everyone, first, &are_equal) == everyone && are_equal);
    EXPECT(__reduce_add_sync(everyone, id) == 32 * first + 496);
    EXPECT(__reduce_min_sync(everyone, 9 - lane) == -22);
    EXPECT(__reduce_max_sync(everyone, 9U - lane) == everyone);
}

// The block ends in a part of a warp, and some threads return.
__global__ void some_lanes(int *fault) {
    __shared__ int cells[80];
    int id = (int)threadIdx.x, lane = id % 32, first = id - lane;
    if (id >= 70 || lane == 31)
        return;
    unsigned present = id < 64 ? everyone >> 1 : 63,
             chosen = __ballot_sync(everyone, lane % 3 == 0);
    EXPECT(chosen == (thirds & present));
    EXPECT(__all_sync(everyone, 1));
    if (lane % 3 == 0) {
        EXPECT(__shfl_sync(chosen, id, 3) == first + 3);
        EXPECT(__reduce_xor_sync(chosen, 1U << lane) == chosen);
        cells[id] = id;
        __syncwarp(chosen);
        EXPECT(cells[first + 3] == first + 3);
    } else {
        EXPECT(__ballot_sync(present & ~chosen, lane < 6) == 0x36);
        EXPECT(__activemask() >> lane & 1);
    }
    EXPECT(__syncthreads_count(id % 2) == 33);
    EXPECT(__syncthreads_and(id < 70) && !__syncthreads_or(id > 70));
}

// Lanes that have parted are active together again afterwards.
__global__ void active_lanes(int *fault) {
    int lane = (int)threadIdx.x % 32;
    unsigned present = threadIdx.x < 32 ? everyone : 0xff;
    EXPECT(__activemask() == present);
    for (int i = 0; i < 2; i++) {
        if (lane % 3 == 0) {
            unsigned chosen = __activemask();
            EXPECT(chosen == (thirds & present));
            atomicOr(fault, 0);
        }
        EXPECT(__activemask() == present);
    }
}

// Lanes meet at calls of one kind and mask, even on the two sides of a branch.
__global__ void split_warp(int *fault) {
    __shared__ int cells[32];
    int lane = (int)threadIdx.x;
    if (lane % 2) {
        EXPECT(__shfl_xor_sync(everyone, lane, 1) == 100 * (lane - 1));
        cells[lane] = lane;
        __syncwarp();
    } else {
        EXPECT(__shfl_xor_sync(everyone, 100 * lane, 1) == lane + 1);
        __syncwarp();
        EXPECT(cells[lane + 1] == lane + 1);
    }
}

// The two masks are equal only when the kernel runs.
__global__ void equal_masks(int *fault, unsigned mask) {
    int lane = (int)threadIdx.x;
    if (lane % 2)
        EXPECT(__shfl_xor_sync(mask, lane, 1) == 100 * (lane - 1));
    else
        EXPECT(__shfl_xor_sync(everyone, 100 * lane, 1) == lane + 1);
}

// They also meet under two `if` statements in a row.
__global__ void in_turn(int *fault) {
    unsigned lane = threadIdx.x, votes = 0;
    if (lane % 2)
        votes = __ballot_sync(everyone, 1);
    if (votes == 0)
        votes = __ballot_sync(everyone, lane > 5);
    EXPECT(votes == 0xffffffea);
}

// Older programs rely on a warp to run in step at volatile accesses.
__global__ void in_step(int *fault) {
    __shared__ volatile int cells[64];
    cells[threadIdx.x] = (int)threadIdx.x;
    __syncthreads();
    if (threadIdx.x < 32)
        for (int distance = 32; distance > 0; distance /= 2)
            cells[threadIdx.x] = cells[threadIdx.x] + cells[threadIdx.x ^ distance];
    __syncthreads();
    EXPECT(cells[threadIdx.x % 32] == 2016);
}

// This mask is wrong, as only `check` minds. The other lanes' wait makes the CPU use fibers.
__global__ void unnamed_lanes(int *fault) {
    __shared__ int is_done;
    is_done = 0;
    __syncwarp();
    EXPECT(__shfl_up_sync(0xffff, threadIdx.x, 16) == threadIdx.x % 16);
    if (threadIdx.x == 31)
        atomicExch(&is_done, 1);
    while (!atomicAdd(&is_done, 0))
        ;
}

struct pair {
    int count;
    double sum;
};

__device__ int sum_of(cg::thread_group group, int *cells) {
    int rank = (int)group.thread_rank(), sum = 0;
    cells[rank] = rank;
    group.sync();
    for (unsigned i = 0; i < group.size(); i++)
        sum += cells[i];
    group.sync();
    return sum;
}

__global__ void groups(int *fault, const int *numbers) {
    __shared__ __align__(16) int cells[64];
    cg::thread_block block = cg::this_thread_block();
    auto warp = cg::tiled_partition<32>(block);
    cg::thread_block_tile<8> tile = cg::tiled_partition<8>(warp);
    int id = (int)block.thread_rank(), rank = id % 8, lane = id % 32;
    EXPECT((int)tile.thread_rank() == rank && (int)tile.meta_group_rank() == lane / 8 &&
           warp.meta_group_size() == 2);
    EXPECT(tile.shfl(pair{id, 0.5}, 2).count == id - rank + 2);
    EXPECT(tile.ballot(rank < lane / 8) == (1U << lane / 8) - 1);
    EXPECT(cg::reduce(tile, (float)rank, cg::plus<float>()) == 28);
    EXPECT(cg::reduce(warp, id, cg::greater<int>()) == (id | 31));
    EXPECT(cg::exclusive_scan(tile, rank) == rank * (rank - 1) / 2);

    cg::coalesced_group part = cg::labeled_partition(warp, lane % 3);
    EXPECT((int)part.thread_rank() == lane / 3 && part.size() == (lane % 3 == 2 ? 10 : 11));
    EXPECT(part.shfl(lane, 4) == 12 + lane % 3 && part.ballot(lane < 6) == 3);
    EXPECT(cg::inclusive_scan(part, 1.0) == floor(lane / 3.0) + 1);
    EXPECT(cg::reduce(part, 0.5F, cg::plus<float>()) == part.size() * 0.5F);
    EXPECT(cg::binary_partition(tile, rank > 5).size() == (rank > 5 ? 2 : 6));
    EXPECT(sum_of(block, cells) == 2016 &&
           sum_of(cg::tiled_partition(block, 4), cells + (id & -4)) == 6);

    block.sync();
    cg::memcpy_async(block, cells, numbers, sizeof cells);
    cg::wait(block);
    EXPECT(cells[63 - id] == 63 - id);
    block.sync();
    __pipeline_memcpy_async(&cells[id], &numbers[63 - id], sizeof(int));
    __pipeline_commit();
    __pipeline_wait_prior(0);
    EXPECT(cells[id] == 63 - id && __isShared(cells) && !__isShared(numbers) &&
           !cg::this_grid().is_valid());
    unsigned own = (unsigned)__cvta_generic_to_shared(&cells[id]);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;\n"
                 "cp.async.commit_group;\n"
                 "cp.async.wait_group 0;" ::"r"(own),
                 "l"(&numbers[id])
                 : "memory");
    EXPECT(cells[id] == id);
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4;\n"
                 "cp.async.wait_all;" ::"r"(own),
                 "l"(&numbers[5])
                 : "memory");
    EXPECT(cells[id] == 5);
    EXPECT(__ldg(&numbers[id]) == id && __ldg((const int4 *)numbers + 1).w == 7);
    EXPECT(__ldcg((const char *)&numbers[id]) == id && __ldcs((const int4 *)numbers + 2).y == 9);
}

__device__ __noinline__ void end_if(bool holds) {
    if (holds)
        asm volatile("exit;");
}

// The carry flag and an address of shared memory pass from one statement to the next.
__global__ void assembly(int *fault) {
    __shared__ unsigned cells[32];
    unsigned lane = threadIdx.x, low, high, address = __cvta_generic_to_shared(&cells[lane]);
    asm volatile("add.cc.u32 %0, %1, %2;" : "=r"(low) : "r"(lane), "n"(-16));
    asm volatile("addc.u32 %0, 5, 0;" : "=r"(high));
    asm volatile("st.shared.u32 [%0], %1; bar.sync 0;" : : "r"(address), "r"(high) : "memory");
    EXPECT(low == lane - 16 && cells[31 - lane] == (lane < 16 ? 6 : 5));
    end_if(lane > 2);
    EXPECT(__ballot_sync(everyone, 1) == 7);
}

struct totals {
    int sum, least, slot, taken;
    unsigned up, down, bits;
    unsigned short small;
    long long most;
    float real;
    double precise;
    float2 stored;
};

__global__ void atomics(totals *all_threads) {
    int id = (int)(blockIdx.x * blockDim.x + threadIdx.x);
    totals &t = *all_threads;
    atomicSub(&t.sum, id);
    atomicMin_system(&t.least, -id);
    atomicInc(&t.up, 99);
    atomicDec(&t.down, 99);
    atomicXor(&t.bits, 1U << id % 5);
    atomicMax(&t.most, (long long)id << 40);
    atomicAdd(&t.real, 0.5F);
    atomicAdd(&t.precise, 0.25);
    atomicAdd(&t.taken,
              atomicExch(&t.slot, 1) + atomicCAS(&t.small, (unsigned short)0, (unsigned short)2));
    if (id == 0)
        __stcs(&t.stored, make_float2(1, 2));
}

__global__ void whole_grid(int *fault, int *cells) {
    cg::grid_group grid = cg::this_grid();
    int id = (int)grid.thread_rank(), count = (int)grid.size();
    for (int round = 1; round <= 3; round++) {
        cells[id] = round * id;
        grid.sync();
        EXPECT(cells[count - 1 - id] == round * (count - 1 - id));
        cg::sync(grid);
    }
}

template <class T> static T *on_device(const T *values, size_t count) {
    T *copy;
    CHECK(cudaMalloc(&copy, count * sizeof(T)) == cudaSuccess);
    CHECK(cudaMemcpy(copy, values, count * sizeof(T), cudaMemcpyHostToDevice) == cudaSuccess);
    return copy;
}

template <class T> static T fetch(const T *value) {
    T copy;
    finish();
    CHECK(cudaMemcpy(&copy, value, sizeof copy, cudaMemcpyDeviceToHost) == cudaSuccess);
    return copy;
}

static bool runs_on(const char *back_end) {
#ifdef __FERRY__
    return strstr(ferry_queue_device(ferry_queue_open(nullptr))->id, back_end);
#else
    return strcmp(back_end, "cuda") == 0;
#endif
}

int main() {
    int numbers[256], *fault = on_device(&failures, 1);
    for (int i = 0; i < 256; i++)
        numbers[i] = i;
    int *cells = on_device(numbers, 256);
    whole_warps<<<2, dim3(16, 6)>>>(fault);
    some_lanes<<<2, 80>>>(fault);
    assembly<<<1, 32>>>(fault);
    in_step<<<1, 64>>>(fault);
    groups<<<2, 64>>>(fault, cells);
    void *arguments[] = {&fault, &cells};
    // The other vendors' lanes run in step, and their blocks may not all run at once.
    if (runs_on("cuda") || runs_on("cpu") || runs_on("check")) {
        active_lanes<<<2, 40>>>(fault);
        split_warp<<<1, 32>>>(fault);
        equal_masks<<<1, 32>>>(fault, everyone);
        in_turn<<<1, 32>>>(fault);
        CHECK(cudaLaunchCooperativeKernel((void *)whole_grid, 2, 64, arguments) == cudaSuccess);
    }
    if (runs_on("cpu"))
        unnamed_lanes<<<1, 32>>>(fault);
    if (fetch(fault))
        printf("line %d does not hold\n", fetch(fault));

    totals t = {}, *shared = on_device(&t, 1);
    atomics<<<4, 64>>>(shared);
    t = fetch(shared);
    CHECK(t.sum == -255 * 128 && t.least == -255 && t.up == 56 && t.down == 44 && t.bits == 30);
    CHECK(t.most == 255LL << 40 && t.real == 128 && t.precise == 64 && t.taken == 3 * 255);
    CHECK(t.stored.y == 2);
    return fetch(fault) != 0;
}
