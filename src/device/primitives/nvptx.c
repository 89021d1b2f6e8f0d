// Defines NVIDIA's primitives.
#include "device/common/primitives.h"

enum { WARP_SIZE = 32 };

// The compute capability is 90 for sm_90.
extern const uint32_t __ferry_capability;

// If this is set, each block holds two groups of one warp, and groups have only dimension 0.
extern const bool __ferry_is_paired;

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
    if (__ferry_is_paired && dimension == 0)
        return (uint32_t)(2 * __nvvm_read_ptx_sreg_ctaid_x() + __nvvm_read_ptx_sreg_tid_y());
    return (uint32_t)(dimension == 0   ? __nvvm_read_ptx_sreg_ctaid_x()
                      : dimension == 1 ? __nvvm_read_ptx_sreg_ctaid_y()
                                       : __nvvm_read_ptx_sreg_ctaid_z());
}

LOCAL void *__ferry_launch_local_memory(void) {
    return __ferry_dynamic_shared;
}

void __ferry_barrier(void) {
    if (__ferry_is_paired)
        __nvvm_bar_warp_sync(UINT32_MAX);
    else
        __syncthreads();
}

// A barrier first waits for the lanes of its warp, and ptxas may move that wait up past the store
// that frees a lock, on which those lanes still spin. It does not move it past this loop.
void __ferry_finish_unlock(void) {
    while (__ferry_ticks() == UINT64_MAX) {
    }
}

uint32_t __ferry_lanes(void) {
    return __ferry_lane_count;
}

// A warp may hold several sub-groups. This is the first lane of the caller's.
INLINE uint32_t first_lane(void) {
    return __ferry_lane_count == WARP_SIZE
               ? 0
               : (uint32_t)__nvvm_read_ptx_sreg_laneid() & -__ferry_lane_count;
}

INLINE lane_mask all_lanes(void) {
    return UINT32_MAX >> (WARP_SIZE - __ferry_lane_count);
}

INLINE uint32_t in_warp(lane_mask members) {
    return (uint32_t)(members & all_lanes()) << first_lane();
}

INLINE lane_mask in_sub_group(uint32_t of_warp) {
    return of_warp >> first_lane() & all_lanes();
}

void __ferry_sync_lanes(lane_mask members) {
    __nvvm_bar_warp_sync(in_warp(members));
}

lane_mask __ferry_ballot(lane_mask members, bool predicate) {
    return in_sub_group(__nvvm_vote_ballot_sync(in_warp(members), predicate));
}

// The last operand of `shfl` has the lane at which it stops, and above that a mask for segments.
uint32_t __ferry_shuffle(lane_mask members, uint32_t value, int how, uint32_t operand) {
    uint32_t mask = in_warp(members);
    int bits = (int)value, lane = (int)operand, first = (int)(WARP_SIZE - __ferry_lane_count) << 8,
        last = first + WARP_SIZE - 1;
    return (uint32_t)(how == FERRY_UP_     ? __nvvm_shfl_sync_up_i32(mask, bits, lane, first)
                      : how == FERRY_DOWN_ ? __nvvm_shfl_sync_down_i32(mask, bits, lane, last)
                      : how == FERRY_FLIP_ ? __nvvm_shfl_sync_bfly_i32(mask, bits, lane, last)
                                           : __nvvm_shfl_sync_idx_i32(mask, bits, lane, last));
}

// These are declared by their LLVM names, since clang has the builtins only from sm_80 on.
#define REDUX(name) uint32_t redux_##name(uint32_t, uint32_t) __asm__("llvm.nvvm.redux.sync." #name)
REDUX(add);
REDUX(min);
REDUX(max);
REDUX(umin);
REDUX(umax);
REDUX(and);
REDUX(or);
REDUX(xor);

bool __ferry_reduce_lanes(lane_mask members, uint32_t *value, ferry_operation operation,
                          bool is_signed) {
    uint32_t mask = in_warp(members);
    if (__ferry_capability < 80)
        return false;
    switch (operation) {
    case FERRY_ADD:
        *value = redux_add(*value, mask);
        return true;
    case FERRY_MIN:
        *value = is_signed ? redux_min(*value, mask) : redux_umin(*value, mask);
        return true;
    case FERRY_MAX:
        *value = is_signed ? redux_max(*value, mask) : redux_umax(*value, mask);
        return true;
    case FERRY_AND:
        *value = redux_and(*value, mask);
        return true;
    case FERRY_OR:
        *value = redux_or(*value, mask);
        return true;
    case FERRY_XOR:
        *value = redux_xor(*value, mask);
        return true;
    default:
        return false;
    }
}

// `shfl` also tells whether its source was in range, but the optimizer would turn the conditional
// add into a select and an add.
#define ADD_IF_IN_RANGE(type)                                           \
    __asm__ volatile("{ .reg .b32 other; .reg .pred exists;\n"          \
                     "shfl.sync.up.b32 other|exists, %0, %1, %2, %3;\n" \
                     "@exists add." type " %0, other, %0; }"            \
                     : "+r"(*value)                                     \
                     : "r"(distance), "r"((WARP_SIZE - span) << 8), "r"(in_warp(members)))

bool __ferry_add_earlier_lane(lane_mask members, uint32_t *value, bool is_float, uint32_t distance,
                              uint32_t span) {
    // NOLINTNEXTLINE(bugprone-branch-clone): they differ in their assembly
    if (is_float)
        ADD_IF_IN_RANGE("rn.f32");
    else
        ADD_IF_IN_RANGE("u32");
    return true;
}

lane_mask __ferry_active_lanes(void) {
    return in_sub_group(__nvvm_activemask());
}

// Asynchronous copies exist from sm_80 on.

#define ASYNC(name) __asm__("llvm.nvvm.cp.async." name)
#define GLOBAL __attribute__((address_space(1)))

typedef void copier(LOCAL void *to, const GLOBAL void *from, uint32_t filled);
copier copy_4 ASYNC("ca.shared.global.4.s");
copier copy_8 ASYNC("ca.shared.global.8.s");
copier copy_16 ASYNC("cg.shared.global.16.s");
void commit_copies(void) ASYNC("commit.group");
void wait_for_copies(uint32_t pending) ASYNC("wait.group");

bool __ferry_start_copy(void *to, const void *from, uint32_t bytes, uint32_t filled) {
    if (__ferry_capability < 80)
        return false;
    if (bytes == 4)
        copy_4((LOCAL void *)to, (const GLOBAL void *)from, filled);
    else if (bytes == 8)
        copy_8((LOCAL void *)to, (const GLOBAL void *)from, filled);
    else
        copy_16((LOCAL void *)to, (const GLOBAL void *)from, filled);
    return true;
}

void __ferry_commit_copies(void) {
    if (__ferry_capability >= 80)
        commit_copies();
}

// The instruction takes a constant, and waiting for more is never wrong.
void __ferry_await_copies(uint32_t pending) {
    if (__ferry_capability < 80)
        return;
    if (pending == 0)
        wait_for_copies(0);
    else if (pending == 1)
        wait_for_copies(1);
    else if (pending == 2)
        wait_for_copies(2);
    else
        wait_for_copies(3);
}

uint64_t __ferry_nanoseconds(void) {
    return (uint64_t)__nvvm_read_ptx_sreg_globaltimer();
}

uint64_t __ferry_ticks(void) {
    return (uint64_t)__nvvm_read_ptx_sreg_clock64();
}

float __ferry_approx_sin(float x) {
    return __nvvm_sin_approx_ftz_f(x);
}

float __ferry_approx_cos(float x) {
    return __nvvm_cos_approx_ftz_f(x);
}

float __ferry_approx_exp2(float x) {
    return __nvvm_ex2_approx_ftz_f(x);
}

float __ferry_approx_log2(float x) {
    return __nvvm_lg2_approx_ftz_f(x);
}
