// NVIDIA's primitives.
#include "device/primitives.h"

enum { WARP_SIZE = 32 };

LOCAL_VARIABLE uint64_t __ferry_exchange[MAX_GROUP_SIZE / WARP_SIZE];

// PTX places an unsized external array at the start of the launch's dynamic shared memory.
extern LOCAL _Alignas(16) uint8_t __ferry_dynamic_shared[];

uint32_t __ferry_local_id(unsigned dimension) {
    return (uint32_t)(dimension == 0   ? __nvvm_read_ptx_sreg_tid_x()
                      : dimension == 1 ? __nvvm_read_ptx_sreg_tid_y()
                                       : __nvvm_read_ptx_sreg_tid_z());
}

uint32_t __ferry_local_size(unsigned dimension) {
    return (uint32_t)(dimension == 0   ? __nvvm_read_ptx_sreg_ntid_x()
                      : dimension == 1 ? __nvvm_read_ptx_sreg_ntid_y()
                                       : __nvvm_read_ptx_sreg_ntid_z());
}

uint32_t __ferry_group_id(unsigned dimension) {
    return (uint32_t)(dimension == 0   ? __nvvm_read_ptx_sreg_ctaid_x()
                      : dimension == 1 ? __nvvm_read_ptx_sreg_ctaid_y()
                                       : __nvvm_read_ptx_sreg_ctaid_z());
}

LOCAL void *__ferry_launch_local_memory(void) {
    return __ferry_dynamic_shared;
}

void __ferry_barrier(void) {
    __syncthreads();
}

uint32_t __ferry_lanes(void) {
    return WARP_SIZE;
}

uint32_t __ferry_shuffle_down(uint32_t value, uint32_t distance) {
    return (uint32_t)__nvvm_shfl_sync_down_i32(UINT32_MAX, (int)value, (int)distance,
                                               WARP_SIZE - 1);
}
