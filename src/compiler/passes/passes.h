// The passes, and parts of passes, that others call. Each section names the file that defines it.
#ifndef FERRY_COMPILER_PASSES_PASSES_H
#define FERRY_COMPILER_PASSES_PASSES_H

#include "compiler/core/work_item.h"

// context.c: a later pass that adds work-item queries must run this one again.
void add_context_parameters(compilation *compile);

// function_pointers.c. The first keeps each function that the kernel may call through a pointer,
// before the module is first pruned. The second returns whether it has changed anything.
void keep_address_taken_functions(compilation *compile);
bool lower_function_pointers(compilation *compile);

// group_exchange.c: on the CPU, this attribute of the entry gives the size of the exchange's areas.
// They come last among the local variables.
#define EXCHANGE_BYTES_ATTRIBUTE "ferry-exchange-bytes"

// hide_constants.c: adds guards before arguments become constants, and resolves them afterwards.
void guard_constants(compilation *compile);
void hide_constants(compilation *compile);

// line_info.c: each strips all debug information unless the compile wants source lines.
void reduce_to_line_info(compilation *compile);
void attach_line_info(compilation *compile);

// Calls each value FILE:LINE:NUMBER, for the text of a target that has no line tables.
void name_values_by_lines(compilation *compile);

typedef enum spin_kind {
    NO_SPIN,
    SEARCH,       // the loop moves through memory, but may come back to the same place
    AMONG_GROUPS, // it has a barrier, and so can wait only for other work-groups
    GROUP_LOCK,   // one lane takes a lock for a whole group of lanes, which all wait until it has
    LANE_SEARCH,  // a search that may be waiting for a lane of the same sub-group
    ANY_SPIN,
} spin_kind;

// The loads, atomics and fences on which a kernel may spin.
typedef struct spin_polls {
    map set; // from each to its spin_kind
    spin_kind worst;
} spin_polls;

// undefined_ops.c: an earlier pass must run this one before it lets LLVM inline or simplify code.
void lower_undefined_ops(compilation *compile);

// split_warps.c: this takes unoptimized code.
bool may_split_warps(compilation *compile);

bool is_item_id(LLVMValueRef call);

// Whether an instruction turns a work-item's id into something that so many lanes share.
bool names_sub_group(LLVMValueRef user, uint32_t lanes);

// subgroup_size.c: whether a kernel makes groups that are parts of a sub-group, or uses warps.
bool reaches_partitions(const reach *found);

// tangles.c: makes these functions note their tangle before they call one of the set `tangled`. The
// list must include their callers.
void track_tangles(ir *code, const map *tangled, const list *functions);

// lockstep.c: these take unoptimized code. `spins` is a set from find_spin_polls().
bool relies_on_lockstep(const ir *code);
void keep_vectors_in_step(ir *code);
void keep_fibers_in_step(ir *code, const map *spins, bool steps_at_fences);

// spin_loops.c: these take unoptimized code.
bool has_fence(const ir *code);
spin_polls find_spin_polls(const compilation *compile, spin_kind least);
void spin_polls_free(spin_polls *found);

// These put a call before each poll: of LIB_SPIN for fibers, and of HOOK_POLL for loops and
// vectors.
void mark_spins(ir *code, const spin_polls *spins);
void hook_polls(ir *code, const spin_polls *spins);

// The first takes optimized code. The second is for a kernel that runs on fibers.
bool has_spin_loop(LLVMModuleRef module);
void yield_in_spin_loops(compilation *compile);

#endif
