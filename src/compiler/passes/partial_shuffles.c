// Lets some lanes of a SYCL sub-group shuffle, vote, reduce or wait while the others go on:
//
//     for (int i = item.get_local_id(0); i < n; i += rows) x = shift_group_left(sub_group, x, 1);
//     group_barrier(work_group);
//
// SYCL forbids that, but Kokkos does it, and it works where lanes run in step. Independent lanes
// would wait for those that never come, and the steps of a reduction or a scan would pass values
// through them. So in such a kernel these calls name only the lanes of their tangle. In a valid
// kernel that is the whole sub-group, and only the tangle's votes cost.
//
// The choice must not depend on the group's size, since all variants must compute the same bits.
#include "compiler/core/inlined_copy.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"

#include <ferry/group.h>
#include <string.h>

// This is sycl::sub_group::members_(), which every use of a SYCL sub-group calls.
#define SYCL_SUB_GROUP "_ZNK4sycl9sub_group8members_Ev"

// This metadata of a branch names the function from which it was inlined.
#define ORIGIN GENERATED_PREFIX "origin"

// These are positions among the operands of LIB_MOVE and LIB_COMBINE.
enum { GROUP_OPERAND, KIND_OPERAND, VALUE_OPERAND, SOURCE_LANE_OPERAND = 4 };

static bool combines(LLVMValueRef call) {
    return ir_calls(call, LIB_COMBINE) || ir_calls(call, LIB_JOINT);
}

static bool is_move_or_barrier(LLVMValueRef call) {
    return ir_calls(call, LIB_MOVE) || ir_calls(call, LIB_GROUP_BARRIER);
}

static bool is_group_operation(LLVMValueRef call) {
    return combines(call) || is_move_or_barrier(call) || ir_calls(call, PUBLIC_PREFIX "any_") ||
           ir_calls(call, PUBLIC_PREFIX "ballot_");
}

static bool waits(LLVMValueRef call) {
    return is_group_operation(call) || ir_calls(call, LIB_WORK_GROUP_BARRIER);
}

static bool is_kind(LLVMValueRef call, const char *name, int kind) {
    return ir_calls(call, name) &&
           ir_is_constant(LLVMGetOperand(call, KIND_OPERAND), (uint64_t)kind);
}

// Whether all lanes get the same from different values, as long as they name the same source lane.
// Exchanges by xor count too, since they are the steps of a reduction.
static bool agrees(LLVMValueRef call) {
    return is_kind(call, LIB_COMBINE, FERRY_REDUCE_) || ir_calls(call, LIB_JOINT "by_") ||
           is_kind(call, LIB_MOVE, FERRY_BROADCAST_) || is_kind(call, LIB_MOVE, FERRY_SHUFFLE_) ||
           is_kind(call, LIB_MOVE, FERRY_FLIP_);
}

// Where values come from

static bool may_vary(LLVMValueRef instruction) {
    return is_item_id(instruction) || waits(instruction) || LLVMIsAtomic(instruction);
}

static bool differs(LLVMValueRef instruction) {
    return is_item_id(instruction) || LLVMIsAAtomicRMWInst(instruction) ||
           LLVMIsAAtomicCmpXchgInst(instruction) ||
           (ir_calls(instruction, LIB_COMBINE) && !agrees(instruction));
}

static bool differs_within_row(LLVMValueRef instruction) {
    LLVMValueRef dimension =
        is_item_id(instruction) ? LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) : NULL;
    return differs(instruction) && (!dimension || ir_is_constant(dimension, 0));
}

static bool makes_sub_group(LLVMValueRef call) {
    return ir_calls(call, LIB_SUB_GROUP);
}

// Following values

typedef struct analysis {
    LLVMValueRef kernel;
    uint32_t lanes;
    flow_graph flow;
    worklist before_wait; // the nodes from which a call that waits can be reached
    map agreed;           // the variables in which a call that agrees gets its value
    worklist sub_groups;  // the variables that hold one
    worklist varying;     // all that may differ between lanes
    worklist differing;   // of those, the values that are not evidently the same in a sub-group
    worklist within_row;  // of those, the ones that may also differ along dimension 0
} analysis;

typedef void follower(const analysis *found, worklist *values, LLVMValueRef user);

static LLVMValueRef variable_at(LLVMValueRef pointer) {
    return LLVMIsAAllocaInst(ir_strip_offsets(pointer));
}

static LLVMValueRef variable_written_by(LLVMValueRef instruction) {
    return LLVMIsAStoreInst(instruction) || LLVMIsAMemIntrinsic(instruction)
               ? variable_at(ir_address_of(instruction))
               : NULL;
}

static void add_if_any(worklist *values, LLVMValueRef value) {
    if (value)
        worklist_add(values, value);
}

// A call may write to any variable that it is given.
static void add_with_variables(worklist *values, LLVMValueRef call) {
    worklist_add(values, call);
    each_operand(operand, call)
        add_if_any(values, variable_at(operand));
}

static void follow_copies(const analysis *found, worklist *values, LLVMValueRef user) {
    (void)found;
    add_if_any(values, variable_written_by(user));
    if (!LLVMIsAStoreInst(user) && !LLVMIsACallInst(user))
        worklist_add(values, user);
}

static void follow_all(const analysis *found, worklist *values, LLVMValueRef user) {
    follow_copies(found, values, user);
    if (LLVMIsACallInst(user) && !LLVMIsAMemIntrinsic(user))
        add_with_variables(values, user);
}

static bool is_lane_count(LLVMValueRef value) {
    return LLVMIsACastInst(value)
               ? is_lane_count(LLVMGetOperand(value, 0))
               : LLVMIsAInstruction(value) && (ir_calls(value, LIB_GET_LANE_COUNT) ||
                                               ir_calls(value, PUBLIC_PREFIX "member_count_"));
}

static bool is_sub_group_number(const analysis *found, LLVMValueRef value) {
    bool is_quotient = ir_has_opcode(value, LLVMUDiv) || ir_has_opcode(value, LLVMSDiv);
    return names_sub_group(value, found->lanes) ||
           (is_quotient && is_lane_count(LLVMGetOperand(value, 1)));
}

static void follow_differences(const analysis *found, worklist *values, LLVMValueRef user) {
    if (ir_calls(user, LIB_MOVE) &&
        map_get(&values->set, LLVMGetOperand(user, SOURCE_LANE_OPERAND)))
        add_if_any(values, variable_at(LLVMGetOperand(user, VALUE_OPERAND)));
    else if (!waits(user) && !is_sub_group_number(found, user) &&
             !map_get(&found->agreed, variable_written_by(user)))
        follow_all(found, values, user);
}

static bool joins_before_wait(const analysis *found, const flow_node *branch) {
    return branch->post_dominator && map_get(&found->before_wait.set, branch->post_dominator);
}

// Of the phis, only those where a branch's sides join depend on it, so that a loop on one side can
// still be uniform among the lanes that run it. The variables that a side writes depend on it too.
static void follow_branch(const analysis *found, worklist *values, const flow_node *branch,
                          follower *follow) {
    flow_add_phis(values, branch->post_dominator);
    if (!joins_before_wait(found, branch))
        return;
    SCOPED(list) nodes = flow_controlled_by(branch);
    each_item(const flow_node *, node, &nodes)
        each_in_block(next, node->block)
            if (variable_written_by(next))
                follow(found, values, next);
}

static const flow_node *node_of(const analysis *found, LLVMValueRef instruction) {
    return map_get(&found->flow.by_block, LLVMGetInstructionParent(instruction));
}

static worklist dependents_of(const analysis *found, bool (*is_source)(LLVMValueRef),
                              follower *follow) {
    worklist values = {0};
    each_instruction(next, found->kernel)
        if (is_source(next))
            add_with_variables(&values, next);
    each_item(LLVMValueRef, value, &values.items) {
        if (LLVMIsATerminatorInst(value))
            follow_branch(found, &values, node_of(found, value), follow);
        each_user(user, value)
            follow(found, &values, user);
    }
    return values;
}

static void analysis_free(analysis *found) {
    flow_graph_free(&found->flow);
    worklist_free(&found->before_wait);
    map_free(&found->agreed);
    worklist_free(&found->sub_groups);
    worklist_free(&found->varying);
    worklist_free(&found->differing);
    worklist_free(&found->within_row);
}

static analysis analysis_of(LLVMValueRef kernel, uint32_t lanes) {
    analysis found = {kernel, lanes, .flow = flow_of(kernel, FLOW_FORWARD)};
    each_instruction(next, kernel) {
        if (waits(next))
            worklist_add(&found.before_wait, node_of(&found, next));
        if (agrees(next))
            map_add(&found.agreed, ir_strip_offsets(LLVMGetOperand(next, VALUE_OPERAND)));
    }
    each_item(const flow_node *, node, &found.before_wait.items)
        each_item(flow_node *, earlier, &node->predecessors)
            worklist_add(&found.before_wait, earlier);
    found.sub_groups = dependents_of(&found, makes_sub_group, follow_copies);
    found.varying = dependents_of(&found, may_vary, follow_all);
    found.differing = dependents_of(&found, differs, follow_differences);
    found.within_row = dependents_of(&found, differs_within_row, follow_differences);
    return found;
}

// Branches

typedef enum skipped {
    SKIPS_NOTHING,
    SKIPS_SHUFFLE, // or a barrier of the sub-group
    SKIPS_VOTE,
    SKIPS_COMBINING, // one of its reductions or scans
    SKIPS_WORK_GROUP
} skipped;

static skipped kind_of_wait(const analysis *found, LLVMValueRef call) {
    if (!is_group_operation(call) ||
        !map_get(&found->sub_groups.set, ir_strip_offsets(LLVMGetOperand(call, GROUP_OPERAND))))
        return SKIPS_WORK_GROUP;
    return is_move_or_barrier(call) ? SKIPS_SHUFFLE : combines(call) ? SKIPS_COMBINING : SKIPS_VOTE;
}

static skipped worst_wait_in(const analysis *found, const list *nodes, const map *except) {
    skipped worst = SKIPS_NOTHING;
    each_item(const flow_node *, node, nodes) {
        if (!node->block || map_get(except, node))
            continue;
        each_in_block(next, node->block)
            if (waits(next))
                worst = (skipped)larger(worst, kind_of_wait(found, next));
    }
    return worst;
}

// Whether lanes that take the `other` side miss a wait of this one, and then come to another.
static bool misses_side(const analysis *found, const flow_node *branch, size_t side, size_t other) {
    if (!map_get(&found->before_wait.set, branch->successors.items[other]))
        return false;
    SCOPED(worklist) own = flow_side_of(branch, side), beside = flow_side_of(branch, other);
    return worst_wait_in(found, &own.items, &beside.set) != SKIPS_NOTHING;
}

// A GPU does not wait for lanes that have ended, so only those that come to another wait matter.
static bool may_hang(const analysis *found, const flow_node *branch) {
    for (size_t side = 1; side < branch->successors.count; side++)
        if (misses_side(found, branch, side, 0) || misses_side(found, branch, 0, side))
            return true;
    return joins_before_wait(found, branch);
}

// NVIDIA's lanes and fibers do, but the lanes of a vector wait for nobody.
static bool awaits_absent_lanes(const compilation *compile) {
    return !compile->target->info->runs_as_loops;
}

static LLVMValueRef origin_of(const ir *code, LLVMValueRef branch) {
    LLVMValueRef tag = ir_metadata(code, branch, ORIGIN);
    unsigned length = 0;
    const char *name = tag ? LLVMGetMDString(LLVMGetOperand(tag, 0), &length) : "";
    return LLVMGetNamedFunctionWithLength(code->module, name, length);
}

// Lists the functions of `code` in which lanes may part before a wait. Returns whether tangles are
// needed and safe. Lanes with tangles stay to vote, and a work-group's barrier would then miss
// them. A vote or a reduction mixes the rows of a sub-group, so those are taken to go the same way.
static bool find_partings(const compilation *compile, const analysis *found, worklist *functions) {
    bool is_needed = false;
    each_item(LLVMValueRef, branch, &found->varying.items) {
        if (!LLVMIsATerminatorInst(branch))
            continue;
        SCOPED(list) nodes = flow_controlled_by(node_of(found, branch));
        skipped kind = worst_wait_in(found, &nodes, &(map){0});
        if (kind == SKIPS_NOTHING)
            continue;
        const worklist *parting =
            kind == SKIPS_VOTE || kind == SKIPS_COMBINING ? &found->within_row : &found->differing;
        bool parts = map_get(&parting->set, branch);
        LLVMValueRef origin = origin_of(&compile->code, branch);
        if (!origin || (parts && kind == SKIPS_WORK_GROUP))
            return false;
        worklist_add(functions, origin);
        if (parts && !is_needed)
            is_needed = kind == SKIPS_COMBINING ||
                        (awaits_absent_lanes(compile) && may_hang(found, node_of(found, branch)));
    }
    return is_needed;
}

// Returns whether all that may vary or wait is now in the kernel itself, which recursion and calls
// through pointers prevent. `simplifycfg` would lose the origins of branches. `licm` leaves a phi
// after a loop for each value that depends on the number of iterations.
static bool inline_into_kernel(inlined_copy *copy) {
    ir *code = &copy->code;
    each_in_module(next, code->module) {
        if (!LLVMIsATerminatorInst(next))
            continue;
        const char *name = ir_name(ir_function_of(next));
        LLVMMetadataRef text = LLVMMDStringInContext2(code->context, name, strlen(name));
        ir_set_node(code, next, ORIGIN, &text, 1);
    }
    SCOPED(worklist) callers = reach_find_functions(code->module, may_vary);
    each_item(LLVMValueRef, function, &callers.items)
        if (function != copy->root)
            ir_force_inline(code, function);
    ir_run_passes(code->module,
                  "function(sroa),always-inline,cgscc(inline,function(sroa,early-cse,dce)),"
                  "function(sroa,early-cse<memssa>,loop-mssa(licm)),globaldce",
                  NULL);
    SCOPED(worklist) left = reach_find_functions(code->module, may_vary);
    return left.items.count == 1;
}

static bool needs_tangles(const compilation *compile, worklist *functions) {
    SCOPED(inlined_copy) copy = plain_copy_of(compile);
    if (!inline_into_kernel(&copy))
        return false;
    SCOPED(analysis) found = analysis_of(copy.root, compile->lanes);
    if (!find_partings(compile, &found, functions))
        return false;
    // A tangle's vote could wait for a lane that spins on another of the same sub-group.
    SCOPED(spin_polls) spins = find_spin_polls(compile, LANE_SEARCH);
    return spins.worst < LANE_SEARCH;
}

// A kernel that cuts its sub-groups into parts names the lanes that it means.
static bool uses_only_whole_groups(const compilation *compile) {
    SCOPED(reach) found = reach_of(compile->kernel);
    if (!reach_has(&found, SYCL_SUB_GROUP) || reaches_partitions(&found) || reaches_tiles(&found) ||
        reach_has_prefix(&found, HIERARCHY_PREFIX) || reach_has(&found, MARK_OMP_KERNEL))
        return false;
    SCOPED(worklist) users = reach_find_functions(
        compile->code.module, awaits_absent_lanes(compile) ? is_group_operation : combines);
    return map_get(&users.set, compile->kernel);
}

// `check` is left to report such a kernel. Not every driver of the other GPUs allows tangles.
DEFINE_PASS(mask_partial_shuffles) {
    ir *code = &compile->code;
    const target_info *info = compile->target->info;
    SCOPED(worklist) parting = {0}, tangled = {0};
    if ((info->is_simt && !info->has_independent_lanes) || info->is_instrumented ||
        !uses_only_whole_groups(compile) || !needs_tangles(compile, &parting))
        return;
    each_in_module(next, code->module) {
        if (!is_group_operation(next))
            continue;
        ir_before(code, next);
        LLVMValueRef call =
            ir_call_named(code, combines(next) ? LIB_TANGLE_NARROW : LIB_TANGLE_MASK,
                          code->void_type, &(LLVMValueRef){LLVMGetOperand(next, GROUP_OPERAND)}, 1);
        worklist_add(&tangled, ir_callee(call));
    }
    reach_include_callers(&tangled);
    reach_include_callers(&parting);
    track_tangles(code, &tangled.set, &parting.items);
}
