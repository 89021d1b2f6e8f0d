// Defines SPIR-V's primitives, through the names under which LLVM knows its instructions.
#include "device/primitives/defaults.h"

#define BUILTIN __attribute__((overloadable))
#define VARIABLE __attribute__((overloadable, const))

// These values are from sections 3.25 and 3.27 of the SPIR-V specification.
enum { WORKGROUP = 2, SUBGROUP = 3, ACQUIRE_RELEASE_ALL = 0x8 | 0x100 | 0x200 };

typedef uint32_t votes __attribute__((ext_vector_type(4)));

VARIABLE size_t __spirv_BuiltInLocalInvocationId(int dimension);
VARIABLE size_t __spirv_BuiltInWorkgroupSize(int dimension);
VARIABLE size_t __spirv_BuiltInWorkgroupId(int dimension);
BUILTIN void __spirv_ControlBarrier(int execution, int memory, int semantics);
BUILTIN void __spirv_MemoryBarrier(int memory, int semantics);
BUILTIN votes __spirv_GroupNonUniformBallot(int scope, bool predicate);
BUILTIN uint32_t __spirv_GroupNonUniformShuffle(int scope, uint32_t value, uint32_t lane);

// If this is set, the group is launched in one dimension, since a driver may start a new sub-group
// with each row of a 2D group. The range is then a multiple of the group size.
extern const bool __ferry_is_flat;

// The built-in variables need a constant index.
#define IN_DIMENSION(variable, d) \
    (uint32_t)((d) == 0 ? variable(0) : (d) == 1 ? variable(1) : variable(2))

uint32_t __ferry_local_size(unsigned dimension) {
    if (__ferry_is_flat)
        return (uint32_t)(__ferry_header()->size[dimension] / __ferry_header()->groups[dimension]);
    return IN_DIMENSION(__spirv_BuiltInWorkgroupSize, dimension);
}

// Without the bound, an id would be masked on its way through 32 bits. That hides from a driver's
// vectorizer that neighboring work-items touch neighboring memory.
static inline uint32_t bounded(size_t id) {
    __builtin_assume(id < __ferry_group_limit);
    return (uint32_t)id;
}

#define LOCAL_ID(dimension) bounded(__spirv_BuiltInLocalInvocationId(dimension))

uint32_t __ferry_local_id(unsigned dimension) {
    if (!__ferry_is_flat)
        return IN_DIMENSION(LOCAL_ID, dimension);
    uint32_t number = LOCAL_ID(0), threads = local_threads(0);
    uint32_t row = number / threads;
    return dimension == 0   ? number % threads
           : dimension == 1 ? row % local_threads(1)
                            : row / local_threads(1);
}

uint32_t __ferry_group_id(unsigned dimension) {
    return IN_DIMENSION(__spirv_BuiltInWorkgroupId, dimension) + groups_before(dimension);
}

void __ferry_barrier(void) {
    __spirv_ControlBarrier(WORKGROUP, WORKGROUP, ACQUIRE_RELEASE_ALL);
}

// A control barrier needs the whole sub-group. Fewer lanes get only a memory barrier. They are
// converged anyway, since either barrier makes the compiler require a sub-group size of the driver.
void __ferry_sync_lanes(lane_mask members) {
    if (__ferry_lane_count == 1)
        return;
    uint32_t from_own = group_items() - item_number() / __ferry_lane_count * __ferry_lane_count;
    uint32_t present = group_items() % __ferry_lane_count == 0 || from_own > __ferry_lane_count
                           ? __ferry_lane_count
                           : from_own;
    if ((uint32_t)__builtin_popcountg(members) == present)
        __spirv_ControlBarrier(SUBGROUP, WORKGROUP, ACQUIRE_RELEASE_ALL);
    else
        __spirv_MemoryBarrier(SUBGROUP, ACQUIRE_RELEASE_ALL);
}

lane_mask __ferry_ballot(lane_mask members, bool predicate) {
    if (__ferry_lane_count == 1)
        return predicate;
    votes all = __spirv_GroupNonUniformBallot(SUBGROUP, predicate);
    return (all.x | (__ferry_lane_count > 32 ? (lane_mask)all.y << 32 : 0)) & members;
}

uint32_t __ferry_shuffle(lane_mask members, uint32_t value, int how, uint32_t operand) {
    return __ferry_lane_count == 1
               ? value
               : __spirv_GroupNonUniformShuffle(SUBGROUP, value, source_lane(how, operand));
}

lane_mask __ferry_active_lanes(void) {
    return __ferry_ballot(~(lane_mask)0, true);
}

uint64_t __ferry_nanoseconds(void) {
    return __absent_clock();
}

uint64_t __ferry_ticks(void) {
    return 0;
}
