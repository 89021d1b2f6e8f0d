// The passes that map OpenMP's teams and threads to groups and work-items. They read the markers of
// format/openmp_markers.h, and format/launch.h lists the execution modes.
#ifndef FERRY_COMPILER_OPENMP_OPENMP_H
#define FERRY_COMPILER_OPENMP_OPENMP_H

#include "compiler/core/work_item.h"
#include "format/openmp_markers.h"

// lower-openmp leaves these markers for guard-serial-code. They are opaque to the optimizer.
#define REGION_BEGINS OMP_PREFIX "region_begins"
#define REGION_ENDS OMP_PREFIX "region_ends"
#define GUARD_HELPERS OMP_PREFIX "guard_tools" // keeps the main-thread test and the barrier alive

// These are for lower-coroutines. The first has LIB_OMP_NEXT_ROUND as an operand, to keep it alive.
#define COROUTINE_BEGINS OMP_PREFIX "coroutine_begins"
#define COROUTINE_ENDS OMP_PREFIX "coroutine_ends"

static inline bool takes_all_threads(LLVMValueRef parallel) {
    return ir_is_constant(LLVMGetOperand(parallel, PARALLEL_THREADS), UINT32_MAX);
}

// lower.c: keeps two library functions alive, which would otherwise be removed as unused before the
// guards are built.
void keep_guard_helpers(compilation *compile);

// mode.c: sets the image's execution mode and groups.
void choose_mode(compilation *compile, LLVMValueRef kernel_hint);

// The most threads that a team gets if the program asks for no number.
uint32_t usual_team_size(const compilation *compile);

// Whether the code asks which thread it is, or how many threads there are.
bool asks_for_threads(const reach *found);

// loops.c
void schedule_loops(compilation *compile);
size_t count_loops(LLVMValueRef region);

// The largest trip count of any worksharing loop, or UINT64_MAX unless all are constants.
uint64_t most_shared_iterations(const ir *code);

// Returns the region's function, or the outlined function to which that forwards its arguments.
LLVMValueRef body_of(LLVMValueRef parallel);

// Whether the marker belongs to a `distribute parallel for`. A plain one also has no clause that
// sets its thread count or its schedules.
bool is_combined_loop(LLVMValueRef parallel);
bool is_plain_combined_loop(LLVMValueRef parallel);

// Whether this is in the body of a loop that runs only if it has at most MAX_SHORT_LOOP iterations.
bool is_in_counted_loop(ir *code, LLVMValueRef instruction);

// nest_order.c: the source's levels of collapsed loops, from the new outermost on.
typedef struct nest_order {
    unsigned depth, levels[MAX_NEST_DEPTH];
} nest_order;

// Returns an order for each marker, in an array that the arena owns.
nest_order *order_nests(compilation *compile, const list *nests);

// reductions.c: fills in the image's traits for a reduction over teams.
void describe_reductions(compilation *compile, LLVMValueRef kernel_hint);

// observers.c: what threads do in these regions that one thread would not.
typedef struct thread_effects {
    bool are_visible;
    bool may_race; // a loop reads and writes a shared variable, with no lock
} thread_effects;

thread_effects find_thread_effects(ir *code, const list *regions);

// team_writes.c
bool threads_write_team_variables(ir *code);

// sharing.c. The first returns false if a variable-length array needs the heap but may not use it.
bool share_private_copies(ir *code, bool may_use_heap);
void mark_shared(const ir *code, LLVMValueRef variable); // takes an `alloca` of constant size
void lower_copyprivate(compilation *compile);
void lower_shared_variables(compilation *compile);

// barriers.c. Only the main thread runs the instructions in `guarded`.
void remove_redundant_barriers(const compilation *compile, LLVMValueRef barrier,
                               const map *guarded);

// regions.c
void lower_regions(compilation *compile);
bool may_be_coroutine(const compilation *compile, LLVMValueRef parallel);

// polling.c: whether a thread may block on another, outside a barrier or an `ordered` loop.
bool may_block(const reach *found);

// Lists the loads and flushes on which a thread may spin. The arena owns the list.
list find_polls(ir *code);

// Returns the largest number of sections in any one `sections` construct.
uint32_t most_sections(ir *code);

// Returns the blocks reachable from `start`. A path stops at each block for which `ends` is true.
map find_blocks_after(LLVMBasicBlockRef start, bool (*ends)(LLVMBasicBlockRef block));

#endif
