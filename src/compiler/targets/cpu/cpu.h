// How the CPU runs a group: loops over its work-items, which end and begin anew at each barrier.
//
// The entry becomes a step function. Given the number of a region, it runs one work-item from there
// to the next barrier, and returns the number of the region after that barrier. Region 0 is the
// start, and a result of 0 the end.
//
// If the kernel can notice its sub-group, each region is vectorized, and a call runs one sub-group.
// The three local ids that the step function takes are then the lane, the sub-group and zero.
#ifndef FERRY_COMPILER_TARGETS_CPU_CPU_H
#define FERRY_COMPILER_TARGETS_CPU_CPU_H

#include "compiler/targets/common/common.h"

typedef enum step_parameter {
    STEP_HEADER,
    STEP_FRAMES,      // what each work-item keeps across barriers
    STEP_LOCAL,       // local memory
    STEP_UNIFORM_IN,  // uniform spill slots, as the previous region left them
    STEP_UNIFORM_OUT, // the same slots, as this region leaves them
    STEP_REGION,
    STEP_LOCAL_ID,
    STEP_GROUP_ID = STEP_LOCAL_ID + 3,
    STEP_LOCAL_SIZE = STEP_GROUP_ID + 3,
    STEP_PARAMETER_COUNT = STEP_LOCAL_SIZE + 3,
} step_parameter;

typedef struct step_shape {
    unsigned regions;
    unsigned uniform_slots; // of 8 bytes each
    bool returns_early;     // some work-items may return while others go on to a barrier
} step_shape;

// With this bit in the region's number, a work-item that has returned skips the region. The test
// would slow the loops down, so they leave it out until one has. Sub-groups always make it.
enum { SKIP_RETURNED = 1 << 30 };

// With more regions than this, all share one loop nest, which calls the step function. The time to
// optimize a nest for each region would grow with the square of their number.
enum { MAX_NESTS = 128 };

// machines.c, for all the targets that run on the host

// These implement initialize(), for a level or `cpu`, and for this machine's processor.
void use_host_level(compilation *compile, const char *name);
void use_host_machine(compilation *compile);

// Implements finalize(), or is a step of it.
void finalize_for_host(compilation *compile);

// cpu.c, for the same targets

void pack_local_variables(compilation *compile, const list *variables);

// Replaces each variable by its offset from the start of the group's local memory.
void move_to_local_memory(ir *code, const list *variables, uint64_t *offsets);

// Binds the addresses of that memory and of the launch's part. The builder must be atop the entry.
void bind_local_memory(compilation *compile, LLVMValueRef start, uint64_t launch_offset);

// This is the last step of lower().
void adapt_to_host(compilation *compile);

// barriers.c: makes the entry a step function, and sets the image's `item_bytes`. It gives no
// regions if an array of variable length might live across a barrier.
step_shape split_at_barriers(compilation *compile);

// Returns a variable's alignment, and fails if a group's page-aligned memory cannot provide it.
unsigned checked_alignment(compilation *compile, LLVMValueRef variable, LLVMTypeRef type);

// broadcasts.c: adds barriers to the entry. Returns the loads that they follow, which are uniform.
map protect_broadcasts(compilation *compile);

// atomics.c: the first works on the step function, and the second comes last.
void mark_local_updates(compilation *compile);
void unlock_local_updates(compilation *compile);

// instructions.c

// Tells LLVM's vectorizer of the vector forms of LATE_RSQRT.
void offer_vector_rsqrt(ir *code);

// This is the first step of finalize(), and includes finalize_for_host().
void select_instructions(compilation *compile);

// streaming.c: this takes the optimized loops over groups.
void stream_stores(compilation *compile);

// wrapping.c: works around a miscompile in LLVM's vectorizer, at some cost to later optimizations.
bool has_wrapping_indices(const ir *code);
void hide_wrapping_indices(const ir *code);

// vectors.c

// Each takes the step function's parameters, and runs one region.
typedef struct region_functions {
    LLVMValueRef wide; // the vectorized region, or NULL
    LLVMValueRef rest; // the scalar region, for the remaining work-items
} region_functions;

bool may_vectorize(const compilation *compile);

// Returns an array with an element for each region.
region_functions *vectorize_regions(compilation *compile, step_shape shape);

// sub_groups.c, for a kernel whose sub-groups are vectors

// Builds the work-item's local ids from its lane and sub-group, at the builder's position.
void build_ids_from_lane(compilation *compile, LLVMValueRef ids[3]);

// Marks for inlining all that must run in step. Returns false if that is recursive or too large.
bool inline_lockstep_code(compilation *compile);

// Whether the last sub-group may have lanes beyond the group's end. Their result is always 0.
bool has_absent_lanes(const compilation *compile);

// Like vectorize_regions(), but it returns NULL unless every region can be vectorized.
region_functions *vectorize_sub_groups(compilation *compile, step_shape shape);

// Builds the numbers of iterations for the loops over lanes and sub-groups.
void count_sub_groups(const compilation *compile, const LLVMValueRef sizes[3],
                      LLVMValueRef counts[3]);

// groups.c

bool are_items_independent(LLVMValueRef step);

// Defines ferry_run_group() as loops around the step function, or the vectorized regions if given.
void build_group_loops(compilation *compile, step_shape shape, const region_functions *vectorized);

// interleaving.c: call this before the kernel is split at its barriers.
void limit_interleaving(const compilation *compile);

#endif
