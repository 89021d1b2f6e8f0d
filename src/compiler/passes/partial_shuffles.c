// Lets some lanes of a SYCL sub-group shuffle, or wait at its barrier, while the others go on:
//
//     for (int i = item.get_local_id(0); i < n; i += rows) x = shift_group_left(sub_group, x, 1);
//     group_barrier(work_group);
//
// SYCL forbids that, but Kokkos does it, and it works where lanes run in step. Independent lanes
// would wait for those that never come. So in such a kernel these calls name only the lanes of
// their tangle. In a valid kernel that is the whole sub-group, and only the tangle's votes cost.
//
// The choice must not depend on the group's size, since all variants must compute the same bits.
#include "compiler/core/inlined_copy.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"

#include <string.h>

// This is sycl::sub_group::members_(), which every use of a SYCL sub-group calls.
#define SYCL_SUB_GROUP "_ZNK4sycl9sub_group8members_Ev"

// This metadata of a branch names the function from which it was inlined.
#define ORIGIN GENERATED_PREFIX "origin"

static bool is_move_or_barrier(LLVMValueRef call) {
    return ir_calls(call, LIB_MOVE) || ir_calls(call, LIB_GROUP_BARRIER);
}

static bool waits(LLVMValueRef call) {
    return is_move_or_barrier(call) || ir_calls(call, LIB_WORK_GROUP_BARRIER) ||
           ir_calls(call, PUBLIC_PREFIX "any_") || ir_calls(call, PUBLIC_PREFIX "ballot_") ||
           ir_calls(call, PUBLIC_PREFIX "combine_") || ir_calls(call, PUBLIC_PREFIX "joint_");
}

static bool is_id(LLVMValueRef call) {
    return ir_calls(call, LIB_LOCAL_ID) || ir_calls(call, LIB_GLOBAL_ID) ||
           ir_calls(call, PUBLIC_PREFIX "member_id_");
}

static bool may_vary(LLVMValueRef instruction) {
    return is_id(instruction) || waits(instruction) || LLVMIsAtomic(instruction);
}

// Following values

typedef void follower(worklist *values, LLVMValueRef user);

static void add_variable(worklist *values, LLVMValueRef pointer) {
    if (LLVMIsAAllocaInst(ir_strip_offsets(pointer)))
        worklist_add(values, ir_strip_offsets(pointer));
}

// A call may write to any variable that it is given.
static void add_with_variables(worklist *values, LLVMValueRef call) {
    worklist_add(values, call);
    each_operand(operand, call)
        add_variable(values, operand);
}

static void follow_copies(worklist *values, LLVMValueRef user) {
    if (LLVMIsAStoreInst(user) || LLVMIsAMemIntrinsic(user))
        add_variable(values, ir_address_of(user));
    else if (!LLVMIsACallInst(user))
        worklist_add(values, user);
}

static void follow_all(worklist *values, LLVMValueRef user) {
    follow_copies(values, user);
    if (LLVMIsACallInst(user) && !LLVMIsAMemIntrinsic(user))
        add_with_variables(values, user);
}

static bool is_lane_count(LLVMValueRef value) {
    return LLVMIsACastInst(value)
               ? is_lane_count(LLVMGetOperand(value, 0))
               : LLVMIsAInstruction(value) && (ir_calls(value, LIB_GET_LANE_COUNT) ||
                                               ir_calls(value, PUBLIC_PREFIX "member_count_"));
}

// The number of a sub-group is the same for all its lanes.
static void follow_arithmetic(worklist *values, LLVMValueRef user) {
    bool is_quotient = ir_has_opcode(user, LLVMUDiv) || ir_has_opcode(user, LLVMSDiv);
    if (!waits(user) && !names_warp(user) &&
        !(is_quotient && is_lane_count(LLVMGetOperand(user, 1))))
        worklist_add(values, user);
}

static bool makes_sub_group(LLVMValueRef call) {
    return ir_calls(call, LIB_SUB_GROUP);
}

// Returns all that depends on the sources. Only the phis where a branch's sides join depend on it,
// so that a loop on one side can still be uniform among the lanes that run it.
static worklist dependents_of(LLVMValueRef kernel, const flow_graph *flow,
                              bool (*is_source)(LLVMValueRef), follower *follow) {
    worklist values = {0};
    each_instruction(next, kernel)
        if (is_source(next))
            add_with_variables(&values, next);
    each_item(LLVMValueRef, value, &values.items) {
        const flow_node *node = LLVMIsATerminatorInst(value)
                                    ? map_get(&flow->by_block, LLVMGetInstructionParent(value))
                                    : NULL;
        if (node)
            flow_add_phis(&values, node->post_dominator);
        each_user(user, value)
            follow(&values, user);
    }
    return values;
}

// Branches

typedef struct analysis {
    flow_graph flow;
    worklist sub_groups;  // the variables that hold one
    worklist before_wait; // the nodes from which a call that waits can be reached
    worklist from_ids;    // the values that are computed from a lane's id
    worklist varying;     // all that may differ between lanes
} analysis;

static void analysis_free(analysis *found) {
    flow_graph_free(&found->flow);
    worklist_free(&found->sub_groups);
    worklist_free(&found->before_wait);
    worklist_free(&found->from_ids);
    worklist_free(&found->varying);
}

static analysis analysis_of(LLVMValueRef kernel) {
    analysis found = {.flow = flow_of(kernel, FLOW_FORWARD)};
    found.sub_groups = dependents_of(kernel, &found.flow, makes_sub_group, follow_copies);
    found.from_ids = dependents_of(kernel, &found.flow, is_id, follow_arithmetic);
    found.varying = dependents_of(kernel, &found.flow, may_vary, follow_all);
    each_instruction(next, kernel)
        if (waits(next))
            worklist_add(&found.before_wait,
                         map_get(&found.flow.by_block, LLVMGetInstructionParent(next)));
    each_item(const flow_node *, node, &found.before_wait.items)
        each_item(flow_node *, earlier, &node->predecessors)
            worklist_add(&found.before_wait, earlier);
    return found;
}

typedef enum skipped { SKIPS_NOTHING, SKIPS_SHUFFLE, SKIPS_OTHER_WAIT } skipped;

static skipped skipped_by(const analysis *found, const flow_node *branch) {
    SCOPED(list) nodes = flow_controlled_by(branch);
    skipped worst = SKIPS_NOTHING;
    each_item(const flow_node *, node, &nodes) {
        if (!node->block)
            continue;
        each_in_block(next, node->block) {
            if (!waits(next))
                continue;
            if (!is_move_or_barrier(next) ||
                !map_get(&found->sub_groups.set, ir_strip_offsets(LLVMGetOperand(next, 0))))
                return SKIPS_OTHER_WAIT;
            worst = SKIPS_SHUFFLE;
        }
    }
    return worst;
}

static LLVMValueRef origin_of(const ir *code, LLVMValueRef branch) {
    LLVMValueRef tag = ir_metadata(code, branch, ORIGIN);
    unsigned length = 0;
    const char *name = tag ? LLVMGetMDString(LLVMGetOperand(tag, 0), &length) : "";
    return LLVMGetNamedFunctionWithLength(code->module, name, length);
}

// Lists the functions of `code` in which lanes may part before a shuffle. Returns whether tangles
// are needed and safe. A GPU does not wait for lanes that have ended, so they are needed only if
// the others come to another wait. But lanes with tangles stay to vote, and would then be missed at
// any other wait that they skip.
static bool find_partings(const ir *code, const analysis *found, worklist *functions) {
    bool is_needed = false;
    each_item(LLVMValueRef, branch, &found->varying.items) {
        if (!LLVMIsATerminatorInst(branch))
            continue;
        const flow_node *node = map_get(&found->flow.by_block, LLVMGetInstructionParent(branch));
        skipped kind = skipped_by(found, node);
        if (kind == SKIPS_NOTHING)
            continue;
        LLVMValueRef origin = origin_of(code, branch);
        if (kind == SKIPS_OTHER_WAIT || !origin)
            return false;
        worklist_add(functions, origin);
        is_needed |= map_get(&found->from_ids.set, branch) && node->post_dominator &&
                     map_get(&found->before_wait.set, node->post_dominator);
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
                  "function(sroa,early-cse,loop-mssa(licm)),globaldce",
                  NULL);
    SCOPED(worklist) left = reach_find_functions(code->module, may_vary);
    return left.items.count == 1;
}

static bool needs_tangles(const compilation *compile, worklist *functions) {
    SCOPED(inlined_copy) copy = plain_copy_of(compile);
    if (!inline_into_kernel(&copy))
        return false;
    SCOPED(analysis) found = analysis_of(copy.root);
    if (!find_partings(&compile->code, &found, functions))
        return false;
    // A tangle's vote could wait for a lane that spins on another of the same sub-group.
    SCOPED(spin_polls) spins = find_spin_polls(compile, LANE_SEARCH);
    return spins.worst < LANE_SEARCH;
}

// A kernel that cuts its sub-groups into parts names the lanes that it means.
static bool shuffles_only_whole_groups(LLVMValueRef kernel) {
    SCOPED(reach) found = reach_of(kernel);
    return reach_has(&found, SYCL_SUB_GROUP) &&
           (reach_has(&found, LIB_MOVE) || reach_has(&found, LIB_GROUP_BARRIER)) &&
           !reaches_partitions(&found) && !reaches_tiles(&found) &&
           !reach_has_prefix(&found, HIERARCHY_PREFIX) && !reach_has(&found, MARK_OMP_KERNEL);
}

// `check` is left to report such a kernel.
DEFINE_PASS(mask_partial_shuffles) {
    ir *code = &compile->code;
    const target_info *info = compile->target->info;
    SCOPED(worklist) parting = {0}, tangled = {0};
    if (!info->has_independent_lanes || info->is_instrumented ||
        !shuffles_only_whole_groups(compile->kernel) || !needs_tangles(compile, &parting))
        return;
    each_in_module(next, code->module) {
        if (!is_move_or_barrier(next))
            continue;
        ir_before(code, next);
        LLVMValueRef call = ir_call_named(code, LIB_TANGLE_MASK, code->void_type,
                                          &(LLVMValueRef){LLVMGetOperand(next, 0)}, 1);
        worklist_add(&tangled, ir_callee(call));
    }
    reach_include_callers(&tangled);
    reach_include_callers(&parting);
    track_tangles(code, &tangled.set, &parting.items);
}
