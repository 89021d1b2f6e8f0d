// Finds out whether the lanes of a warp may meet at different calls, as under two `if`s in a row
// or on the two sides of a branch:
//
//     if (lane % 2) a = __shfl_xor_sync(all, a, 1); else b = __shfl_xor_sync(all, b, 1);
//
// Lanes that run in step take one side after the other. So such a kernel needs fibers on the CPU,
// and on a GPU whose lanes are not independent it checks its calls as it runs.
#include "compiler/core/inlined_copy.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"
#include "format/container.h"

#include <cuda/detail/library.h>

enum { WARP_SIZE = 32, MOST_OFFSETS = 4 };

// Tells whether lanes at a call may meet lanes that have skipped it and come to the later one.
typedef bool call_test(LLVMValueRef skipped, LLVMValueRef later);

// All but the query of the active lanes take a mask first.
static bool is_meeting(LLVMValueRef instruction) {
    return ir_calls(instruction, WARP_PREFIX) && LLVMGetNumArgOperands(instruction) > 0;
}

static bool is_shuffle(LLVMValueRef call) {
    return ir_calls(call, WARP_PREFIX "shuffle_");
}

// Whether the mask comes from a ballot, a match or the query of the active lanes.
static bool is_vote(LLVMValueRef mask) {
    return LLVMIsACastInst(mask) ? is_vote(LLVMGetOperand(mask, 0))
                                 : ir_calls(mask, WARP_PREFIX) && !is_shuffle(mask);
}

static LLVMValueRef strip_truth(LLVMValueRef value) {
    bool is_same = ir_has_opcode(value, LLVMZExt) ||
                   (LLVMIsAICmpInst(value) && LLVMGetICmpPredicate(value) == LLVMIntNE &&
                    ir_is_constant(LLVMGetOperand(value, 1), 0));
    return is_same ? strip_truth(LLVMGetOperand(value, 0)) : value;
}

// Whether the mask is a ballot of the branch's own condition, or a vote on one of its sides. A
// ballot whose own mask names the other side is itself a call that lanes skip.
static bool names_one_side(LLVMValueRef mask, const flow_node *branch, const map *side_blocks) {
    if (LLVMIsACastInst(mask))
        return names_one_side(LLVMGetOperand(mask, 0), branch, side_blocks);
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(branch->block);
    if (ir_calls(mask, WARP_PREFIX "ballot_") && LLVMIsABranchInst(jump) &&
        strip_truth(LLVMGetOperand(mask, 1)) == strip_truth(LLVMGetCondition(jump)))
        return true;
    return is_vote(mask) && map_get(side_blocks, LLVMGetInstructionParent(mask));
}

// Lists the calls of these functions that only the first of two sides reaches, and that may wait
// for lanes of the second.
static list calls_of_side(const flow_node *branch, const worklist *own, const worklist *other,
                          const map *callees) {
    list calls = {0};
    SCOPED(worklist) blocks = {0};
    each_item(const flow_node *, node, &own->items)
        if (node->block && !map_get(&other->set, node))
            worklist_add(&blocks, node->block);
    each_item(LLVMBasicBlockRef, block, &blocks.items)
        each_in_block(next, block)
            if (ir_callee(next) && map_get(callees, ir_callee(next)) &&
                !(is_meeting(next) && names_one_side(LLVMGetOperand(next, 0), branch, &blocks.set)))
                list_add(&calls, next);
    return calls;
}

// A call that has not been inlined may meet any other.
static bool is_same_kind(LLVMValueRef a, LLVMValueRef b) {
    return !is_meeting(a) || !is_meeting(b) || ir_callee(a) == ir_callee(b);
}

// Two masks may be equal unless they are different constants. But the mask from a vote names the
// lanes of one round of a loop, which meet none of a later round.
static bool may_meet(LLVMValueRef a, LLVMValueRef b) {
    if (!is_meeting(a) || !is_meeting(b))
        return true;
    LLVMValueRef mask = LLVMGetOperand(a, 0), other = LLVMGetOperand(b, 0);
    return ir_callee(a) == ir_callee(b) && (a != b || !is_vote(mask)) &&
           (mask == other || !LLVMIsAConstantInt(mask) || !LLVMIsAConstantInt(other));
}

static bool has_pair(const list *firsts, const list *seconds, call_test *matches) {
    each_item(LLVMValueRef, a, firsts)
        each_item(LLVMValueRef, b, seconds)
            if (matches(a, b))
                return true;
    return false;
}

// Returns whether the block has no barrier.
static bool add_calls_before_barrier(list *calls, LLVMBasicBlockRef block, const map *callees) {
    each_in_block(next, block) {
        if (ir_calls(next, LIB_WORK_GROUP_BARRIER))
            return false;
        if (ir_callee(next) && map_get(callees, ir_callee(next)))
            list_add(calls, next);
    }
    return true;
}

// No lane gets past a barrier while another waits in a call.
static list calls_from(flow_node *first, const map *callees) {
    list calls = {0};
    SCOPED(worklist) nodes = {0};
    worklist_add(&nodes, first);
    each_item(const flow_node *, node, &nodes.items)
        if (node->block && add_calls_before_barrier(&calls, node->block, callees))
            each_item(const flow_node *, next, &node->successors)
                worklist_add(&nodes, next);
    return calls;
}

// Whether lanes on the `other` side skip a call, and may come to one that matches it later.
static bool skips_call(const flow_node *branch, size_t side, size_t other, call_test *test,
                       const map *callees) {
    SCOPED(worklist) own = flow_side_of(branch, side), beside = flow_side_of(branch, other);
    SCOPED(list) skipped = calls_of_side(branch, &own, &beside, callees);
    if (!skipped.count)
        return false;
    SCOPED(list) later = calls_from(branch->successors.items[other], callees);
    return has_pair(&skipped, &later, test);
}

static bool may_miss_meeting(const flow_node *branch, size_t side, call_test *test,
                             const map *callees) {
    return skips_call(branch, side, 0, test, callees) || skips_call(branch, 0, side, test, callees);
}

// Without a set of varying values, every branch counts.
static bool has_split(const flow_graph *flow, call_test *test, const map *callees,
                      const map *varying) {
    each_item(const flow_node *, node, &flow->nodes)
        for (size_t side = 1; side < node->successors.count; side++)
            if ((!varying || map_get(varying, LLVMGetBasicBlockTerminator(node->block))) &&
                may_miss_meeting(node, side, test, callees))
                return true;
    return false;
}

bool is_item_id(LLVMValueRef call) {
    return ir_calls(call, LIB_LOCAL_ID) || ir_calls(call, LIB_GLOBAL_ID) ||
           ir_calls(call, LIB_MEMBER_ID);
}

// Whether the value is a thread's number, perhaps with an offset such as that of its block.
static bool counts_threads(LLVMValueRef value, unsigned depth) {
    if (ir_has_opcode(value, LLVMAdd) && depth > 0)
        return counts_threads(LLVMGetOperand(value, 0), depth - 1) ||
               counts_threads(LLVMGetOperand(value, 1), depth - 1);
    return LLVMIsACastInst(value) ? counts_threads(LLVMGetOperand(value, 0), depth)
                                  : LLVMIsAInstruction(value) && is_item_id(value);
}

// These are the ways in which programs find or test the number of a warp.
bool names_sub_group(LLVMValueRef user, uint32_t lanes) {
    if ((!LLVMIsABinaryOperator(user) && !LLVMIsAICmpInst(user)) ||
        !LLVMIsAConstantInt(LLVMGetOperand(user, 1)) ||
        !counts_threads(LLVMGetOperand(user, 0), MOST_OFFSETS))
        return false;
    uint64_t number = ir_int_at(user, 1);
    if (ir_has_opcode(user, LLVMLShr) || ir_has_opcode(user, LLVMAShr))
        return number >= (uint64_t)__builtin_ctz(lanes);
    LLVMIntPredicate test = LLVMGetICmpPredicate(user);
    return number % lanes == 0 && (ir_has_opcode(user, LLVMUDiv) || ir_has_opcode(user, LLVMSDiv) ||
                                   ir_has_opcode(user, LLVMAnd) || test == LLVMIntULT ||
                                   test == LLVMIntSLT || test == LLVMIntUGE || test == LLVMIntSGE);
}

static bool differs_by_lane(const compilation *compile, LLVMValueRef instruction) {
    uint32_t row = compile->result.traits.group.size[0];
    if (ir_calls(instruction, LIB_LOCAL_ID))
        return ir_is_constant(LLVMGetOperand(instruction, 0), 0) || row % WARP_SIZE;
    if (is_shuffle(instruction))
        return !ir_is_constant(LLVMGetOperand(instruction, 2), FERRY_FROM_LANE_);
    return ir_calls(instruction, OPERATION_PREFIX "lane_") ||
           ir_calls(instruction, WARP_PREFIX "match_") || LLVMIsAAtomicRMWInst(instruction) ||
           LLVMIsAAtomicCmpXchgInst(instruction);
}

// All members get the same from a vote, a sum, or a shuffle from one lane.
static void follow_use(worklist *varying, LLVMValueRef value, LLVMValueRef user) {
    bool is_shared = is_meeting(user) && LLVMGetOperand(user, 0) != value &&
                     !(is_shuffle(user) && LLVMGetOperand(user, 3) == value);
    if (LLVMIsAStoreInst(user) && LLVMIsAAllocaInst(ir_strip_offsets(ir_address_of(user))))
        worklist_add(varying, ir_strip_offsets(ir_address_of(user)));
    else if (!is_shared && !names_sub_group(user, WARP_SIZE))
        worklist_add(varying, user);
}

static worklist find_varying(const compilation *compile, const flow_graph *flow,
                             LLVMValueRef kernel) {
    worklist varying = {0};
    each_instruction(next, kernel)
        if (differs_by_lane(compile, next))
            worklist_add(&varying, next);
    each_item(LLVMValueRef, value, &varying.items) {
        if (LLVMIsATerminatorInst(value))
            flow_add_joins(&varying, map_get(&flow->by_block, LLVMGetInstructionParent(value)));
        each_user(user, value)
            follow_use(&varying, value, user);
    }
    return varying;
}

static worklist find_meeting_functions(const ir *code) {
    worklist functions = {0};
    each_function(function, code->module)
        if (starts_with(ir_name(function), WARP_PREFIX) && LLVMCountParams(function) > 0)
            worklist_add(&functions, function);
    reach_include_callers(&functions);
    return functions;
}

// This is a quick test, which spares most kernels an inlined copy.
static bool meets_on_two_sides(const ir *code, call_test *test) {
    SCOPED(worklist) functions = find_meeting_functions(code);
    each_item(LLVMValueRef, function, &functions.items) {
        if (!LLVMIsAFunction(function) || LLVMIsDeclaration(function))
            continue;
        SCOPED(flow_graph) flow = flow_of(function, FLOW_FORWARD);
        if (has_split(&flow, test, &functions.set, NULL))
            return true;
    }
    return false;
}

static bool has_varying_split(compilation *compile, call_test *test) {
    if (!meets_on_two_sides(&compile->code, test))
        return false;
    SCOPED(inlined_copy) copy = inlined_copy_of(compile);
    SCOPED(worklist) functions = find_meeting_functions(&copy.code);
    each_item(LLVMValueRef, function, &functions.items)
        if (LLVMIsAFunction(function) && function != copy.root && !LLVMIsDeclaration(function))
            ir_force_inline(&copy.code, function);
    ir_run_passes(copy.code.module, "always-inline,function(sroa,early-cse)", NULL);
    SCOPED(flow_graph) flow = flow_of(copy.root, FLOW_FORWARD);
    SCOPED(worklist) callees = find_meeting_functions(&copy.code),
                     varying = find_varying(compile, &flow, copy.root);
    return has_split(&flow, test, &callees.set, &varying.set);
}

bool may_split_warps(compilation *compile) {
    return has_varying_split(compile, may_meet);
}

// Only calls of one function meet, and only shuffles in one direction.
static LLVMValueRef kind_of_meeting(const ir *code, LLVMValueRef call) {
    return is_shuffle(call)
               ? LLVMGetOperand(call, 2)
               : ir_i32(code, (uint32_t)digest_of(text_span(ir_name(ir_callee(call)))).low);
}

static void start_meetings_at(const ir *code, LLVMValueRef instruction) {
    ir_before(code, instruction);
    ir_call_named(code, LIB_START_MEETINGS, code->void_type, NULL, 0);
}

// A check costs far less than fibers do, so this suspects more kernels than may_split_warps().
DEFINE_PASS(check_warp_meetings) {
    ir *code = &compile->code;
    const target_info *info = compile->target->info;
    if (!info->is_simt || info->has_independent_lanes || !has_varying_split(compile, is_same_kind))
        return;
    each_in_module(next, code->module) {
        if (ir_calls(next, LIB_WORK_GROUP_BARRIER))
            start_meetings_at(code, LLVMGetNextInstruction(next));
        if (!is_meeting(next))
            continue;
        LLVMValueRef arguments[] = {LLVMGetOperand(next, 0), kind_of_meeting(code, next)};
        ir_before(code, next);
        ir_call_named(code, LIB_CHECK_MEETING, code->void_type, arguments, LENGTH(arguments));
    }
    start_meetings_at(code, ir_first_instruction(compile->kernel));
}
