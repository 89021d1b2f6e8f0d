// Structurizes a function into nested `if`s and loops, and checks that it may be vectorized.
#include "compiler/ir/flow.h"
#include "compiler/vectorize/vectorizer.h"

bool fits_vector(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMIntegerTypeKind || kind == LLVMPointerTypeKind || ir_is_fp(type);
}

bool has_effect(LLVMValueRef instruction) {
    if (LLVMIsAStoreInst(instruction) || LLVMIsAMemIntrinsic(instruction))
        return !LLVMIsAAllocaInst(ir_strip_offsets(ir_address_of(instruction)));
    if (LLVMIsACallInst(instruction))
        return !ir_is_hint(instruction) && may_write(instruction);
    return LLVMIsAtomic(instruction);
}

bool is_rare_call(LLVMValueRef instruction) {
    return ir_callee(instruction) && ir_attribute(ir_callee(instruction), IR_FUNCTION, "cold");
}

bool is_lane_operation(LLVMValueRef instruction) {
    return ir_calls(instruction, "__ferry_vector_") || ir_calls(instruction, LOCKSTEP_MARKER);
}

bool is_cross_lane(LLVMValueRef instruction) {
    return ir_calls(instruction, LIB_BARRIER) || is_lane_operation(instruction);
}

static const char *obstacle_to_sub_groups(LLVMValueRef instruction) {
    bool is_variable =
        LLVMIsAAllocaInst(instruction) && !LLVMIsAConstantInt(LLVMGetOperand(instruction, 0));
    return is_variable ? "it has an array of variable length" : NULL;
}

// Lanes run in lockstep, so none may wait for another.
const char *obstacle_in(LLVMValueRef instruction, bool may_repeat) {
    if (ir_is_load_or_store(instruction) && LLVMGetVolatile(instruction))
        return "it has a volatile access";
    bool is_update =
        LLVMIsAAtomicRMWInst(instruction) && !(may_repeat && LLVMGetFirstUse(instruction));
    if (LLVMIsAtomic(instruction) && !is_update)
        return "its work-items may wait for each other through atomics";
    LLVMValueRef callee = ir_callee(instruction);
    if (!LLVMIsACallInst(instruction) || is_arithmetic_assembly(instruction) ||
        (callee && !LLVMIsDeclaration(callee)))
        return obstacle_to_sub_groups(instruction);
    bool is_plain = callee && (LLVMGetIntrinsicID(callee)
                                   ? !ir_attribute(callee, IR_FUNCTION, "convergent")
                                   : ir_attribute_number(callee, IR_FUNCTION, "memory", 1) == 0);
    return is_plain ? NULL : "it uses sub-groups (as reductions do) or the hardware directly";
}

static const char *obstacle_behind(LLVMValueRef call, map *cleared) {
    LLVMValueRef callee = ir_callee(call);
    if (!callee || LLVMIsDeclaration(callee) || !map_add(cleared, callee))
        return NULL;
    const char *obstacle = NULL;
    each_instruction(next, callee) {
        obstacle = obstacle ? obstacle : obstacle_in(next, true);
        obstacle = obstacle ? obstacle : obstacle_behind(next, cleared);
    }
    return obstacle;
}

static const char *obstacle_among(const list *nodes, bool is_in_loop, map *cleared) {
    const char *obstacle = NULL;
    each_item(const control_node *, next, nodes) {
        if (next->kind != NODE_BLOCK) {
            obstacle = obstacle ? obstacle
                                : obstacle_among(&next->inner,
                                                 is_in_loop || next->kind == NODE_LOOP, cleared);
            continue;
        }
        each_in_block(instruction, next->block) {
            if (obstacle || is_cross_lane(instruction))
                continue;
            obstacle = obstacle_in(instruction, is_in_loop);
            obstacle = obstacle ? obstacle : obstacle_behind(instruction, cleared);
        }
    }
    return obstacle;
}

// A kernel whose sub-groups are vectors is already known to have no spin loop.
const char *find_obstacle(const vectorizer *state) {
    SCOPED(map) cleared = {0};
    if (!state->is_sub_group)
        return obstacle_among(&state->nodes, false, &cleared);
    each_instruction(next, state->source)
        if (obstacle_to_sub_groups(next))
            return obstacle_to_sub_groups(next);
    return NULL;
}

typedef struct parser {
    arena *memory;
    const flow_graph *flow;
    map *latches; // from each loop's header
    map *seen;
    bool has_failed;
} parser;

static void find_latches(parser *state, const flow_node *node, map *open) {
    map_add(state->seen, node);
    map_put(open, node, node);
    each_item(const flow_node *, next, &node->successors) {
        if (map_get(open, next)) {
            state->has_failed |= map_get(state->latches, next->block) != NULL;
            map_put(state->latches, next->block, node->block);
        } else if (!map_get(state->seen, next)) {
            find_latches(state, next, open);
        }
    }
    map_put(open, node, NULL);
}

static control_node *add_node(parser *state, list *nodes, node_kind kind, LLVMBasicBlockRef block) {
    control_node *added = arena_allocate(state->memory, 1, sizeof *added);
    *added = (control_node){.kind = kind, .block = block};
    list_add(nodes, added);
    return added;
}

// Given the successor that ends an `if` or restarts a loop, returns the other successor.
static LLVMBasicBlockRef other_successor(parser *state, control_node *branch,
                                         LLVMBasicBlockRef one) {
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(branch->block);
    if (LLVMGetNumSuccessors(jump) != 2 ||
        (LLVMGetSuccessor(jump, 0) == one) == (LLVMGetSuccessor(jump, 1) == one)) {
        state->has_failed = true;
        return NULL;
    }
    branch->is_negated = (LLVMGetSuccessor(jump, 0) == one) == (branch->kind == NODE_IF);
    return LLVMGetSuccessor(jump, LLVMGetSuccessor(jump, 0) == one);
}

// Parses up to `stop`. Given the latch of a loop that starts at `block`, it parses the loop's body.
static list parse(parser *state, LLVMBasicBlockRef block, LLVMBasicBlockRef stop,
                  LLVMBasicBlockRef latch) {
    list nodes = {0};
    while (block != stop && !(state->has_failed |= !block)) {
        LLVMBasicBlockRef own_latch = map_get(state->latches, block);
        if (own_latch && own_latch != latch) {
            control_node *loop = add_node(state, &nodes, NODE_LOOP, own_latch);
            loop->inner = parse(state, block, NULL, own_latch);
            block = loop->after = other_successor(state, loop, block);
            continue;
        }
        state->has_failed |= !map_add(state->seen, block);
        add_node(state, &nodes, NODE_BLOCK, block);
        LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
        if (block == latch)
            break;
        if (LLVMGetNumSuccessors(jump) < 2) {
            block = LLVMGetNumSuccessors(jump) ? LLVMGetSuccessor(jump, 0) : NULL;
            state->has_failed |= !block && latch;
            continue;
        }
        const flow_node *join =
            ((const flow_node *)map_get(&state->flow->by_block, block))->post_dominator;
        control_node *branch = add_node(state, &nodes, NODE_IF, block);
        block = branch->after = join ? join->block : NULL;
        branch->inner = parse(state, other_successor(state, branch, block), block, NULL);
    }
    return arena_keep_list(state->memory, nodes);
}

// The code before an `unreachable` does not return, so the block may as well lead to the exit.
static void end_all_paths(const ir *code, LLVMValueRef function) {
    LLVMTypeRef result = ir_result_type(function);
    each_instruction(end, function) {
        if (!LLVMIsAUnreachableInst(end))
            continue;
        ir_before(code, end);
        LLVMBuildRet(code->builder, result == code->void_type ? NULL : LLVMGetPoison(result));
        LLVMInstructionEraseFromParent(end);
    }
}

const char *make_structured(vectorizer *state) {
    LLVMValueRef function = state->source;
    ir_drop_lifetime_markers(function);
    ir_run_function_passes(
        function, "scalarizer<load-store>,instsimplify,dce,lower-switch,unreachableblockelim");
    end_all_paths(state->code, function);
    ir_run_function_passes(
        function,
        "mergereturn,fix-irreducible,unify-loop-exits,structurizecfg,loop-simplify,lcssa");

    SCOPED(flow_graph) flow = flow_of(function, FLOW_FORWARD);
    SCOPED(map) open = {0}, latches = {0}, seen = {0};
    parser reading = {&state->code->memory, &flow, &latches, &seen, false};
    find_latches(&reading, flow.nodes.items[0], &open);
    state->nodes = parse(&reading, LLVMGetEntryBasicBlock(function), NULL, NULL);
    return reading.has_failed ? "its control flow does not nest, or has a loop without an end"
                              : NULL;
}
