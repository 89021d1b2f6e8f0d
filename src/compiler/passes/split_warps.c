// Finds out whether the lanes of a warp may meet at calls on the two sides of a branch:
//
//     if (lane % 2) a = __shfl_xor_sync(all, a, 1); else b = __shfl_xor_sync(all, b, 1);
//
// Lanes that run in step take one side after the other. So such a kernel needs fibers on the CPU,
// and on a GPU whose lanes are not independent it checks its calls as it runs.
#include "compiler/core/inlined_copy.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"

#include <cuda/detail/library.h>

enum { WARP_SIZE = 32, WARP_BITS = 5, MOST_OFFSETS = 4 };

// Tells whether lanes that take this side of a branch may meet lanes that take another.
typedef bool side_test(const flow_node *branch, size_t side, const map *callees);

// All but the query of the active lanes take a mask first.
static bool is_meeting(LLVMValueRef instruction) {
    return ir_calls(instruction, WARP_PREFIX) && LLVMGetNumArgOperands(instruction) > 0;
}

static void add_successors(worklist *nodes) {
    each_item(const flow_node *, node, &nodes->items)
        each_item(const flow_node *, next, &node->successors)
            worklist_add(nodes, next);
}

static worklist blocks_of_side(const flow_node *branch, size_t side) {
    worklist nodes = {0};
    map_add(&nodes.set, branch);
    if (branch->post_dominator)
        map_add(&nodes.set, branch->post_dominator);
    worklist_add(&nodes, branch->successors.items[side]);
    add_successors(&nodes);
    return nodes;
}

// Lists the calls of these functions that only the first of two sides reaches.
static list calls_of_side(const worklist *own, const worklist *other, const map *callees) {
    list calls = {0};
    each_item(const flow_node *, node, &own->items)
        if (node->block && !map_get(&other->set, node))
            each_in_block(next, node->block)
                if (ir_callee(next) && map_get(callees, ir_callee(next)))
                    list_add(&calls, next);
    return calls;
}

// A call that has not been inlined may meet any other.
static bool is_same_kind(LLVMValueRef a, LLVMValueRef b) {
    return !is_meeting(a) || !is_meeting(b) || ir_callee(a) == ir_callee(b);
}

static bool may_meet(LLVMValueRef a, LLVMValueRef b) {
    return !is_meeting(a) || !is_meeting(b) ||
           (ir_callee(a) == ir_callee(b) && LLVMGetOperand(a, 0) == LLVMGetOperand(b, 0));
}

static bool has_pair(const list *firsts, const list *seconds,
                     bool (*matches)(LLVMValueRef, LLVMValueRef)) {
    each_item(LLVMValueRef, a, firsts)
        each_item(LLVMValueRef, b, seconds)
            if (matches(a, b))
                return true;
    return false;
}

static bool sides_may_meet(const flow_node *branch, size_t side, const map *callees) {
    SCOPED(worklist) first = blocks_of_side(branch, 0), second = blocks_of_side(branch, side);
    SCOPED(list) firsts = calls_of_side(&first, &second, callees),
                 seconds = calls_of_side(&second, &first, callees);
    return has_pair(&firsts, &seconds, may_meet);
}

static worklist blocks_from(flow_node *first) {
    worklist nodes = {0};
    worklist_add(&nodes, first);
    add_successors(&nodes);
    return nodes;
}

// Whether lanes on the `other` side skip a call, and may come to one of its kind at any later time.
static bool skips_call(const flow_node *branch, size_t side, size_t other, const map *callees) {
    SCOPED(worklist) own = blocks_of_side(branch, side), beside = blocks_of_side(branch, other);
    SCOPED(list) skipped = calls_of_side(&own, &beside, callees);
    if (!skipped.count)
        return false;
    SCOPED(worklist) onward = blocks_from(branch->successors.items[other]);
    SCOPED(list) later = calls_of_side(&onward, &(worklist){0}, callees);
    return has_pair(&skipped, &later, is_same_kind);
}

static bool may_miss_meeting(const flow_node *branch, size_t side, const map *callees) {
    return skips_call(branch, side, 0, callees) || skips_call(branch, 0, side, callees);
}

// Without a set of varying values, every branch counts.
static bool has_split(const flow_graph *flow, side_test *test, const map *callees,
                      const map *varying) {
    each_item(const flow_node *, node, &flow->nodes)
        for (size_t side = 1; side < node->successors.count; side++)
            if ((!varying || map_get(varying, LLVMGetBasicBlockTerminator(node->block))) &&
                test(node, side, callees))
                return true;
    return false;
}

// Whether the value is a thread's number, perhaps with an offset such as that of its block.
static bool counts_threads(LLVMValueRef value, unsigned depth) {
    if (ir_has_opcode(value, LLVMAdd) && depth > 0)
        return counts_threads(LLVMGetOperand(value, 0), depth - 1) ||
               counts_threads(LLVMGetOperand(value, 1), depth - 1);
    return LLVMIsACastInst(value) ? counts_threads(LLVMGetOperand(value, 0), depth)
                                  : LLVMIsAInstruction(value) && ir_calls(value, LIB_LOCAL_ID);
}

// These are the ways in which programs find or test the number of a warp.
static bool names_warp(LLVMValueRef user) {
    if ((!LLVMIsABinaryOperator(user) && !LLVMIsAICmpInst(user)) ||
        !LLVMIsAConstantInt(LLVMGetOperand(user, 1)) ||
        !counts_threads(LLVMGetOperand(user, 0), MOST_OFFSETS))
        return false;
    uint64_t number = ir_int_at(user, 1);
    if (ir_has_opcode(user, LLVMLShr) || ir_has_opcode(user, LLVMAShr))
        return number >= WARP_BITS;
    LLVMIntPredicate test = LLVMGetICmpPredicate(user);
    return number % WARP_SIZE == 0 &&
           (ir_has_opcode(user, LLVMUDiv) || ir_has_opcode(user, LLVMSDiv) ||
            ir_has_opcode(user, LLVMAnd) || test == LLVMIntULT || test == LLVMIntSLT ||
            test == LLVMIntUGE || test == LLVMIntSGE);
}

static bool is_shuffle(LLVMValueRef call) {
    return ir_calls(call, WARP_PREFIX "shuffle_");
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
    else if (!is_shared && !names_warp(user))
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
static bool meets_on_two_sides(const ir *code, side_test *test) {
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

static bool has_varying_split(compilation *compile, side_test *test) {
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
    return has_varying_split(compile, sides_may_meet);
}

// A check costs far less than fibers do, so this suspects more kernels than may_split_warps().
DEFINE_PASS(check_warp_meetings) {
    ir *code = &compile->code;
    const target_info *info = compile->target->info;
    if (!info->is_simt || info->has_independent_lanes ||
        !has_varying_split(compile, may_miss_meeting))
        return;
    each_in_module(next, code->module) {
        if (!is_meeting(next))
            continue;
        ir_before(code, next);
        ir_call_named(code, LIB_CHECK_MEETING, code->void_type,
                      &(LLVMValueRef){LLVMGetOperand(next, 0)}, 1);
    }
    ir_before(code, ir_first_instruction(compile->kernel));
    ir_call_named(code, LIB_START_MEETINGS, code->void_type, NULL, 0);
}
