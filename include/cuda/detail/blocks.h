// The cooperative groups of a whole block, and of a whole grid.
#ifndef FERRY_CUDA_DETAIL_BLOCKS_H
#define FERRY_CUDA_DETAIL_BLOCKS_H

#include "../device_functions.h"
#include "../device_launch_parameters.h"

namespace cooperative_groups {

// Only tiles of several warps would need this memory.
template <unsigned MaxBlockSize = 1024> struct block_tile_memory {};

// clang-format off
struct thread_block {
    struct arrival_token {};

    static FERRY_DEVICE_ void sync() { __syncthreads(); }
    static FERRY_DEVICE_ arrival_token barrier_arrive() { return {}; }
    static FERRY_DEVICE_ void barrier_wait(arrival_token) { sync(); }
    static FERRY_DEVICE_ unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
    static FERRY_DEVICE_ unsigned num_threads() { return blockDim.x * blockDim.y * blockDim.z; }
    static FERRY_DEVICE_ unsigned size() { return num_threads(); }
    static FERRY_DEVICE_ dim3 group_index() { return {blockIdx.x, blockIdx.y, blockIdx.z}; }
    static FERRY_DEVICE_ dim3 thread_index() { return {threadIdx.x, threadIdx.y, threadIdx.z}; }
    static FERRY_DEVICE_ dim3 dim_threads() { return {blockDim.x, blockDim.y, blockDim.z}; }
    static FERRY_DEVICE_ dim3 group_dim() { return dim_threads(); }
};

FERRY_DEVICE_ thread_block this_thread_block() { return {}; }
template <unsigned Size> FERRY_DEVICE_ thread_block this_thread_block(block_tile_memory<Size> &) { return {}; }

struct grid_group {
    typedef unsigned arrival_token;
    typedef unsigned long long count;

    static FERRY_DEVICE_ bool is_valid() { return ferry_op_grid_counter_(); }
    static FERRY_DEVICE_ count block_rank() { return ((count)blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
    static FERRY_DEVICE_ count num_blocks() { return (count)gridDim.x * gridDim.y * gridDim.z; }
    static FERRY_DEVICE_ count thread_rank() { return block_rank() * thread_block::size() + thread_block::thread_rank(); }
    static FERRY_DEVICE_ count num_threads() { return num_blocks() * thread_block::size(); }
    static FERRY_DEVICE_ count size() { return num_threads(); }
    static FERRY_DEVICE_ dim3 block_index() { return thread_block::group_index(); }
    static FERRY_DEVICE_ dim3 dim_blocks() { return {gridDim.x, gridDim.y, gridDim.z}; }
    static FERRY_DEVICE_ dim3 group_dim() { return dim_blocks(); }
    static FERRY_DEVICE_ dim3 dim_threads() { return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z}; }
    static FERRY_DEVICE_ dim3 thread_index() {
        return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y, blockIdx.z * blockDim.z + threadIdx.z};
    }
    static FERRY_DEVICE_ void sync() { barrier_wait(barrier_arrive()); }
    // clang-format on

    // The blocks together add 2^31 to the counter, so its top bit flips when the last has arrived.
    static FERRY_DEVICE_ arrival_token barrier_arrive() {
        if (!is_valid())
            __trap();
        __syncthreads();
        if (thread_block::thread_rank() > 0)
            return 0;
        unsigned share = block_rank() > 0 ? 1 : (1U << 31) - ((unsigned)num_blocks() - 1);
        return ferry_atomic_add(ferry_op_grid_counter_(), share, FERRY_RELEASE, FERRY_SCOPE_DEVICE);
    }

    // The whole block takes part in the loop, which lets the CPU run it without a fiber for each
    // thread.
    static FERRY_DEVICE_ void barrier_wait(arrival_token before) {
        __shared__ bool is_over;
        do {
            __syncthreads();
            if (thread_block::thread_rank() == 0)
                is_over = (before ^ ferry_atomic_load(ferry_op_grid_counter_(), FERRY_ACQUIRE,
                                                      FERRY_SCOPE_DEVICE)) >>
                          31;
            __syncthreads();
        } while (!is_over);
    }
};

FERRY_DEVICE_ grid_group this_grid() {
    return {};
}

} // namespace cooperative_groups

#endif
