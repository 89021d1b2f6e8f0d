// Defines the CPU's primitives, and the function through which libferry runs its images.
//
// A group is a set of loops over its work-items, which targets/cpu/groups.c builds. That pass also
// gives __ferry_barrier() its meaning.
#include "device/primitives/host.h"
#include "format/fibers.h"

// Each stands for a parameter of the function that runs one work-item.
#define PARAMETERS(name)                                      \
    __attribute__((const)) uint32_t __ferry_##name##_x(void); \
    __attribute__((const)) uint32_t __ferry_##name##_y(void); \
    __attribute__((const)) uint32_t __ferry_##name##_z(void); \
    uint32_t __ferry_##name(unsigned dimension) {             \
        return dimension == 0   ? __ferry_##name##_x()        \
               : dimension == 1 ? __ferry_##name##_y()        \
                                : __ferry_##name##_z();       \
    }

PARAMETERS(local_id)
PARAMETERS(local_size)
PARAMETERS(group_id)

// A sub-group is one vector of work-items, or a single one if the kernel cannot tell. The
// vectorizer gives these functions their meaning, in which only the active lanes take part.
extern const uint32_t __ferry_vector_lanes;
void __ferry_vector_sync(void);
lane_mask __ferry_vector_ballot(bool predicate);
uint32_t __ferry_vector_shuffle(uint32_t value, uint32_t lane);

// Each is named after an llvm.vector.reduce intrinsic, and takes the value for inactive lanes.
typedef uint32_t reduction(uint32_t value, uint32_t identity);
reduction __ferry_vector_reduce_add, __ferry_vector_reduce_smin, __ferry_vector_reduce_umin,
    __ferry_vector_reduce_smax, __ferry_vector_reduce_umax, __ferry_vector_reduce_and,
    __ferry_vector_reduce_or, __ferry_vector_reduce_xor;

static inline bool is_vector(void) {
    return __ferry_vector_lanes > 1 && __ferry_group_limit > 1;
}

uint32_t __ferry_lanes(void) {
    return __ferry_vector_lanes;
}

void __ferry_sync_lanes(lane_mask members) {
    if (is_vector())
        __ferry_vector_sync();
}

lane_mask __ferry_ballot(lane_mask members, bool predicate) {
    return is_vector() ? __ferry_vector_ballot(predicate) & members : predicate;
}

uint32_t __ferry_shuffle(lane_mask members, uint32_t value, int how, uint32_t operand) {
    return is_vector()
               ? __ferry_vector_shuffle(value, source_lane(how, operand, __ferry_vector_lanes))
               : value;
}

lane_mask __ferry_active_lanes(void) {
    return __ferry_ballot(~(lane_mask)0 >> (MASK_BITS - __ferry_vector_lanes), true);
}

static inline uint32_t reduce_active(uint32_t value, ferry_operation operation, bool is_signed) {
    switch (operation) {
    case FERRY_ADD:
        return __ferry_vector_reduce_add(value, 0);
    case FERRY_MIN:
        return is_signed ? __ferry_vector_reduce_smin(value, INT32_MAX)
                         : __ferry_vector_reduce_umin(value, UINT32_MAX);
    case FERRY_MAX:
        return is_signed ? __ferry_vector_reduce_smax(value, (uint32_t)INT32_MIN)
                         : __ferry_vector_reduce_umax(value, 0);
    case FERRY_AND:
        return __ferry_vector_reduce_and(value, UINT32_MAX);
    case FERRY_OR:
        return __ferry_vector_reduce_or(value, 0);
    default:
        return __ferry_vector_reduce_xor(value, 0);
    }
}

// Several partitions of a sub-group may be here at once, and those need shuffles.
bool __ferry_reduce_lanes(lane_mask members, uint32_t *value, ferry_operation operation,
                          bool is_signed) {
    if (!is_vector() || operation == FERRY_MULTIPLY || __ferry_active_lanes() & ~members)
        return false;
    *value = reduce_active(*value, operation, is_signed);
    return true;
}

void __ferry_end_if_faulted(void) {
    const uint32_t *reason = __ferry_header()->stop_reason;
    if (reason && __atomic_load_n(reason, __ATOMIC_RELAXED) != STOP_NONE)
        __builtin_trap();
}

void __ferry_hook_poll(uint32_t polls, uint32_t polls_per_turn);

// A lock's holder may be another fiber of this thread, which has yielded at a poll of its own.
void __ferry_yield_to_holder(void) {
    enum { TRIES_PER_TURN = 1024 };
    __ferry_hook_poll(1, TRIES_PER_TURN);
}

// This is true if the range is always a multiple of the group size.
extern const bool __ferry_whole_groups;

// Returns how many groups along x one call of ferry_run_group() may run. It becomes a constant.
__attribute__((const)) uint32_t ferry_max_neighbors(void);

// Runs `neighbors` groups, of which `count` work-items lie inside the range in each dimension.
// `frames` and `local` both point to the workspace, but let the optimizer treat its two parts as
// not aliasing.
cpu_result ferry_run_group(const launch_header *header, uint8_t *frames, uint8_t *local,
                           uint32_t group_x, uint32_t group_y, uint32_t group_z, uint32_t size_x,
                           uint32_t size_y, uint32_t size_z, uint32_t count_x, uint32_t count_y,
                           uint32_t count_z, uint32_t neighbors, group_progress *progress);

cpu_result ferry_run_groups(const launch_header *restrict header, const cpu_groups *restrict groups,
                            uint8_t *workspace) {
    uint64_t row = groups->first / header->groups[0];
    uint32_t id[3] = {(uint32_t)(groups->first % header->groups[0]),
                      (uint32_t)(row % header->groups[1]), (uint32_t)(row / header->groups[1])};
    for (uint64_t left = groups->count; left > 0;) {
        uint32_t size[3], count[3];
#pragma unroll
        for (int d = 0; d < 3; d++) {
            size[d] = __ferry_known_group[d] ? __ferry_known_group[d] : groups->size[d];
            uint64_t rest = header->size[d] - (uint64_t)id[d] * size[d];
            bool whole = __ferry_whole_groups || __ferry_known_group[d] == 1 || rest >= size[d];
            count[d] = whole ? size[d] : (uint32_t)rest;
            __builtin_assume(count[d] - 1 < MAX_GROUP_SIZE);
        }
        // The last group of a row may be a partial one.
        uint64_t others = __builtin_elementwise_min(left, (uint64_t)header->groups[0] - 1 - id[0]);
        uint32_t neighbors = (uint32_t)__builtin_elementwise_min(others ? others : 1,
                                                                 (uint64_t)ferry_max_neighbors());
        cpu_result result = ferry_run_group(header, workspace, workspace, id[0], id[1], id[2],
                                            size[0], size[1], size[2], count[0], count[1], count[2],
                                            neighbors, ((const cpu_part *)groups)->progress);
        if (result != CPU_FINISHED)
            return result;
        left -= neighbors;
        id[0] += neighbors;
        if (id[0] < header->groups[0])
            continue;
        id[0] = 0;
        if (++id[1] < header->groups[1])
            continue;
        id[1] = 0;
        id[2]++;
    }
    return CPU_FINISHED;
}
