// Chooses the size of the sub-groups and how the host's processor runs them, and checks that the
// kernel's fixed-size groups fit into them.
#include "compiler/ir/flow.h"
#include "compiler/openmp/openmp.h"
#include "compiler/passes/passes.h"
#include "compiler/vectorize/vectorize.h"
#include "format/fibers.h"

#include <ferry/tile_calls.h>

#define CHUNK_MARKER INTERNAL_PREFIX "chunk"

enum { USUAL_LANES = 32 };

static uint32_t required_lanes(compilation *compile) {
    uint64_t required = 0;
    each_call(call, &compile->code, LIB_REQUIRE_SUBGROUP_SIZE) {
        LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(call, 0));
        uint64_t lanes = size ? LLVMConstIntGetZExtValue(size) : 0;
        if (lanes - 1 >= MAX_LANES || (required && lanes != required))
            die("%s must give ferry_require_subgroup_size() one constant from 1 to %d",
                compile->name, MAX_LANES);
        required = lanes;
    }
    return (uint32_t)required;
}

static bool has_lanes(const compilation *compile, uint32_t lanes) {
    return !compile->lane_choices ||
           (__builtin_popcount(lanes) == 1 && compile->lane_choices & lanes);
}

static _Noreturn void reject_lanes(const compilation *compile, uint64_t wanted, const char *who) {
    buffer choices = {0};
    for (uint32_t lanes = 1; lanes <= MAX_LANES; lanes *= 2)
        if (has_lanes(compile, lanes))
            buffer_printf(&choices, "%s%u",
                          !choices.size                       ? ""
                          : compile->lane_choices < 2 * lanes ? " or "
                                                              : ", ",
                          lanes);
    die("%s needs sub-groups of %zu lanes, %s, but those of this %s device have %s", compile->name,
        (size_t)wanted, who, compile->request->target, buffer_text(&choices));
}

static void add_stored(list *values, LLVMValueRef variable) {
    each_user(user, variable)
        if (LLVMIsAStoreInst(user))
            list_add(values, LLVMGetOperand(user, 0));
}

// Returns the largest constant size of a fixed-size group, and sets `is_variable` if one is not
// constant. Nothing has been optimized yet, so it follows sizes through variables and parameters.
static uint64_t largest_chunk(compilation *compile, bool *is_variable) {
    SCOPED(list) sizes = {0};
    SCOPED(map) seen = {0};
    uint64_t largest = 0;
    each_call(call, &compile->code, LIB_FIXED_SIZE_GROUP)
        list_add(&sizes, LLVMGetOperand(call, 1));
    each_item(LLVMValueRef, size, &sizes) {
        if (!map_add(&seen, size))
            continue;
        if (LLVMIsAConstantInt(size))
            largest = larger(largest, LLVMConstIntGetZExtValue(size));
        else if (LLVMIsAArgument(size) && LLVMGetParamParent(size) != compile->kernel)
            ir_list_arguments(&sizes, size);
        else if (LLVMIsALoadInst(size) && LLVMIsAAllocaInst(LLVMGetOperand(size, 0)))
            add_stored(&sizes, LLVMGetOperand(size, 0));
        else
            *is_variable = true;
    }
    return largest;
}

// A size that is too large may be in code that turns out to be dead, so it is checked later.
static void mark_chunks(ir *code) {
    each_call(call, code, LIB_FIXED_SIZE_GROUP) {
        ir_before(code, call);
        ir_call_named(code, CHUNK_MARKER, code->void_type, &(LLVMValueRef){LLVMGetOperand(call, 1)},
                      1);
    }
}

DEFINE_PASS(check_chunk_sizes) {
    each_call(marker, &compile->code, CHUNK_MARKER) {
        LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(marker, 0));
        if (size && LLVMConstIntGetZExtValue(size) > compile->lanes)
            reject_lanes(compile, LLVMConstIntGetZExtValue(size),
                         "as it says in the size of a chunk");
        LLVMInstructionEraseFromParent(marker);
    }
}

// A fixed-size group must fit into a sub-group. A device that allows any sub-group size gets at
// least a GPU's 32 lanes, unless FERRY_SUBGROUP_SIZE has set another size on purpose.
static void grow_for_chunks(compilation *compile) {
    bool is_variable = false;
    uint64_t largest = largest_chunk(compile, &is_variable),
             wanted = larger(largest, is_variable ? USUAL_LANES : 0);
    uint32_t usual = processor_named(compile->request->target)->lanes;
    if (wanted <= compile->lanes || (!compile->lane_choices && compile->lanes != usual))
        return;
    for (uint32_t lanes = compile->lane_choices ? 1 : USUAL_LANES;
         lanes <= MAX_LANES && compile->lanes < wanted; lanes *= 2)
        if (has_lanes(compile, lanes))
            compile->lanes = (uint32_t)larger(compile->lanes, lanes);
    compile->lane_choices = compile->lane_choices ? compile->lane_choices : compile->lanes;
    if (largest > compile->lanes)
        mark_chunks(&compile->code);
}

// A sub-group must hold whole warps.
static void grow_for_warps(compilation *compile) {
    if (compile->lanes % USUAL_LANES == 0)
        return;
    for (uint32_t lanes = MAX_LANES; lanes >= USUAL_LANES; lanes /= 2)
        compile->lanes = has_lanes(compile, lanes) ? lanes : compile->lanes;
    if (compile->lanes % USUAL_LANES)
        reject_lanes(compile, USUAL_LANES, "for its warp functions or volatile accesses");
}

// Wider sub-groups would not do, since the program has chosen its groups for this size.
static void check_tile_lanes(const compilation *compile) {
    if (compile->lanes < FERRY_FEWEST_TILE_LANES_ || __builtin_popcount(compile->lanes) != 1)
        die("%s has matrix tiles, which need sub-groups of 8, 16, 32, 64 or 128 lanes, not %u",
            compile->name, compile->lanes);
    uint32_t whole = processor_named(compile->request->target)->lanes;
    if (compile->target->info->splits_subgroups && compile->lanes < whole)
        die("%s has matrix tiles, which need sub-groups of %u lanes on %s, not %u", compile->name,
            whole, compile->request->target, compile->lanes);
}

// Code for warps may expect them to be in step at volatile accesses. A barrier of the warp makes
// the kernel ask its device for sub-groups that are wide enough.
static void ask_for_warps(compilation *compile) {
    ir *code = &compile->code;
    if (compile->lanes % USUAL_LANES == 0 ||
        !ir_find_symbol(code, PUBLIC_PREFIX "meet_as_warps_") || !relies_on_lockstep(code))
        return;
    ir_before(code, ir_first_instruction(compile->kernel));
    ir_call_named(code, WARP_PREFIX "sync_", code->void_type,
                  &(LLVMValueRef){ir_i32(code, UINT32_MAX)}, 1);
}

bool reaches_partitions(const reach *found) {
    return reach_has(found, LIB_FIXED_SIZE_GROUP) || reach_has(found, LIB_TANGLE_GROUP) ||
           reach_has(found, PUBLIC_PREFIX "ballot_group_") ||
           reach_has(found, PUBLIC_PREFIX "opportunistic_group_") ||
           reach_has_prefix(found, WARP_PREFIX);
}

// A work-group's barrier and ids are the same for any number of lanes. Its votes and sums are not,
// once some members have returned or the values are floats.
static bool reaches_lanes(const reach *found) {
    static const char *const prefixes[] = {
        LIB_SUB_GROUP,        LIB_GET_LANE_COUNT,       PUBLIC_PREFIX "ballot_",
        PUBLIC_PREFIX "any_", PUBLIC_PREFIX "combine_", PUBLIC_PREFIX "joint_"};
    for (size_t i = 0; i < LENGTH(prefixes); i++)
        if (reach_has_prefix(found, prefixes[i]))
            return true;
    return reaches_partitions(found) || reaches_tiles(found);
}

static bool fits_vectors(const compilation *compile) {
    return compile->lanes <= MAX_VECTOR_LANES && __builtin_popcount(compile->lanes) == 1;
}

// If there is no barrier, each vector can be a fiber, and wait for a lock that it takes as a whole.
static bool vectors_may_hold_locks(const reach *found) {
    return !reaches_partitions(found) && !reaches_tiles(found) &&
           !reach_has(found, LIB_WORK_GROUP) && !reach_has(found, LIB_WORK_GROUP_BARRIER);
}

static void move_to_fibers(compilation *compile) {
    compile->target = compile->target->fallback;
    compile->result.traits.on_fibers = true;
}

// The CPU runs a kernel as loops over single work-items if it cannot notice its sub-group, and else
// as vectors. Lanes that may wait for each other need fibers.
static void choose_cpu_form(compilation *compile, bool notices_lanes, bool may_wait) {
    compile->result.traits.notices_lanes = notices_lanes;
    if (notices_lanes && (may_wait || !fits_vectors(compile)))
        move_to_fibers(compile);
    else
        compile->has_vector_subgroups = notices_lanes;
}

// OpenMP promises no lanes in step. Its threads wait for each other as coroutines, unless they make
// groups, which coroutines cannot.
static void plan_for_openmp(compilation *compile, const reach *found, bool uses_lanes) {
    if (!compile->target->info->runs_as_loops)
        return;
    SCOPED(spin_polls) spins = find_spin_polls(compile, SEARCH);
    if (uses_lanes)
        choose_cpu_form(compile, true, spins.worst >= GROUP_LOCK || may_block(found));
    if (compile->target->info->runs_as_loops)
        hook_polls(&compile->code, &spins);
}

// Only the loops with which clang initializes arrays start with a phi.
static bool is_loop_free(ir *code) {
    each_definition(function, code->module) {
        layout blocks = layout_of(code, function);
        for (size_t i = 1; i < blocks.count; i++)
            if (blocks.at[i].last_predecessor >= i &&
                !LLVMIsAPHINode(LLVMGetFirstInstruction(blocks.at[i].block)))
                return false;
    }
    return true;
}

static void plan_for_loops(compilation *compile, const reach *found, bool notices_lanes) {
    compile->is_loop_free = is_loop_free(&compile->code);
    SCOPED(spin_polls) spins = find_spin_polls(compile, SEARCH);
    choose_cpu_form(compile, notices_lanes,
                    spins.worst >= (vectors_may_hold_locks(found) ? LANE_SEARCH : GROUP_LOCK) ||
                        may_split_warps(compile));
    if (compile->target->info->runs_as_loops)
        hook_polls(&compile->code, &spins);
    if (compile->has_vector_subgroups)
        keep_vectors_in_step(&compile->code);
}

// A launch that leaves its groups to Ferry cannot know who shares a sub-group. On `check`, a fence
// does not keep lanes in step, since it does not on every GPU.
static void plan_for_kernel(compilation *compile, const reach *found, bool uses_lanes) {
    ir *code = &compile->code;
    bool is_cpu = !compile->target->info->is_simt, steps_at_fences = is_cpu && uses_lanes;
    bool is_in_step =
        compile->lanes > 1 && !compile->request->known.has_auto_size && relies_on_lockstep(code);
    if (compile->target->info->runs_as_loops)
        plan_for_loops(compile, found, uses_lanes || is_in_step);
    if (compile->target->info->runs_as_loops || !(is_cpu || is_in_step || has_fence(code)))
        return;
    SCOPED(spin_polls) spins = find_spin_polls(compile, GROUP_LOCK);
    if (is_in_step || steps_at_fences)
        keep_fibers_in_step(code, &spins.set, steps_at_fences);
    else
        mark_spins(code, &spins);
}

DEFINE_PASS(choose_subgroup_size) {
    ask_for_warps(compile);
    SCOPED(reach) found = reach_of(compile->kernel);
    uint32_t required = required_lanes(compile);
    compile->lanes = required ? required : compile->lanes;
    if (!has_lanes(compile, compile->lanes) && (required || reaches_groups(&found)))
        reject_lanes(compile, compile->lanes,
                     required ? "as it says" : "as FERRY_SUBGROUP_SIZE says");
    if (!has_lanes(compile, compile->lanes))
        compile->lanes = 1U << (31 - __builtin_clz(compile->lane_choices));
    if (!required)
        grow_for_chunks(compile);
    if (reach_has_prefix(&found, WARP_PREFIX))
        grow_for_warps(compile);
    if (reaches_tiles(&found))
        check_tile_lanes(compile);
    compile->result.traits.lanes = compile->lanes;
    if (compile->target->info->is_simt && !compile->target->info->is_instrumented)
        return;
    bool uses_lanes = compile->lanes > 1 && reaches_lanes(&found);
    if (ir_find_symbol(&compile->code, MARK_OMP_KERNEL))
        plan_for_openmp(compile, &found, uses_lanes);
    else
        plan_for_kernel(compile, &found, uses_lanes);
}
