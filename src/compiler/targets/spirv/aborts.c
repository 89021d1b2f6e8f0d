// SPIR-V demands that all work-items of a group reach the same barrier, or none, so one that aborts
// may leave the others waiting. It therefore first skips ahead to a point that they all pass before
// their next barrier. There the group votes, and all its work-items end together.
//
// All new branches lead forwards. Otherwise, Intel's CPU runtime 2026.2 loses track of which lanes
// are converged.
#include "compiler/ir/flow.h"
#include "compiler/targets/spirv/spirv.h"

#define GROUP_MAXIMUM "_Z17__spirv_GroupUMaxiij"

enum { GROUP_OPERATION_REDUCE = 0 };

static bool has_barrier(const flow_node *node) {
    return node->block && is_group_barrier(LLVMGetFirstInstruction(node->block));
}

static bool is_branch(const flow_node *node) {
    size_t count = 0;
    each_item(flow_node *, next, &node->successors)
        count += next->post_dominator != NULL;
    return count > 1;
}

// Makes each barrier and each branch start a block, and values cross blocks only through memory.
static void isolate_places(const compilation *compile) {
    const ir *code = &compile->code;
    SCOPED(list) places = {0};
    each_instruction(next, compile->entry)
        if (is_group_barrier(next) ||
            (LLVMIsATerminatorInst(next) && LLVMGetNumSuccessors(next) > 1))
            list_add(&places, next);
    each_item(LLVMValueRef, place, &places)
        ir_start_block_at(code, place);
    ir_drop_lifetime_markers(compile->entry);
    ir_run_function_passes(compile->entry, "reg2mem");
}

typedef struct region_summary {
    bool reaches_barrier, comes_back; // `comes_back` counts only paths without a barrier
} region_summary;

// Summarizes the paths from a node to its post-dominator.
static region_summary summarize_region(const flow_node *from) {
    region_summary found = {0};
    SCOPED(list) nodes = {0};
    SCOPED(map) seen = {0};
    list_add_all(&nodes, &from->successors);
    each_item(flow_node *, node, &nodes) {
        if (node == from->post_dominator || !node->post_dominator || !map_add(&seen, node))
            continue;
        found.reaches_barrier |= has_barrier(node);
        found.comes_back |= node == from;
        if (!has_barrier(node))
            list_add_all(&nodes, &node->successors);
    }
    return found;
}

// Finds the nodes that every work-item passes after the start, or after a barrier.
static void find_common_nodes(const flow_graph *graph, map *common) {
    each_item(flow_node *, first, &graph->nodes)
        if (first == graph->nodes.items[0] || has_barrier(first))
            for (flow_node *node = first; node && map_add(common, node);)
                node = node->post_dominator;
}

// Returns the next barrier, or a branch that decides whether it is reached. Returns NULL if no
// barrier follows, or if some work-items might miss a vote at that branch even though none aborts.
static const flow_node *find_vote_point(const flow_node *from, const map *common) {
    for (const flow_node *node = from; node->block; node = node->post_dominator) {
        if (node != from && has_barrier(node))
            return node;
        region_summary ahead = is_branch(node) ? summarize_region(node) : (region_summary){0};
        if (ahead.reaches_barrier)
            return map_get(common, node) && !ahead.comes_back ? node : NULL;
    }
    return NULL;
}

typedef struct vote {
    LLVMBasicBlockRef start;
    LLVMValueRef dispatch; // the switch that sends each work-item on to its deferred abort
} vote;

// `reason` is a variable: zero, or the number of the abort that the work-item has deferred.
static vote add_vote(const compilation *compile, LLVMBasicBlockRef place, LLVMValueRef reason) {
    const ir *code = &compile->code;
    vote added = {.start = ir_split_before(code, LLVMGetFirstInstruction(place))};
    LLVMBasicBlockRef ending = ir_add_block(code, compile->entry),
                      end = ir_add_block(code, compile->entry);
    LLVMValueRef own = ir_load(code, code->i32, reason, sizeof(uint32_t));
    LLVMValueRef arguments[] = {ir_i32(code, SCOPE_WORKGROUP), ir_i32(code, GROUP_OPERATION_REDUCE),
                                own};
    LLVMValueRef any = ir_call_named(code, GROUP_MAXIMUM, code->i32, arguments, LENGTH(arguments));
    ir_add_attribute(code, ir_callee(any), IR_FUNCTION, "convergent", 0);
    ir_store(code, ir_i32(code, 0), reason, sizeof(uint32_t));
    LLVMBuildCondBr(code->builder, LLVMBuildIsNull(code->builder, any, ""), place, ending);
    ir_at_end(code, ending);
    added.dispatch = LLVMBuildSwitch(code->builder, own, end, 1);
    ir_at_end(code, end);
    LLVMBuildRetVoid(code->builder);
    return added;
}

static void defer_aborts(const compilation *compile, const flow_node *from, const vote *place,
                         LLVMValueRef reason) {
    const ir *code = &compile->code;
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(from->block);
    for (unsigned i = 0; i < from->successors.count; i++) {
        const flow_node *next = from->successors.items[i];
        if (next->post_dominator)
            continue;
        LLVMValueRef number = ir_i32(code, LLVMGetNumSuccessors(place->dispatch));
        LLVMAddCase(place->dispatch, number, next->block);
        LLVMSetSuccessor(jump, i, ir_add_block(code, compile->entry));
        ir_at_end(code, LLVMGetSuccessor(jump, i));
        ir_store(code, number, reason, sizeof(uint32_t));
        LLVMBuildBr(code->builder, place->start);
    }
}

// From a node without a post-dominator, the only way out is an abort.
static bool may_abort(const flow_node *node) {
    bool has_abort = false;
    each_item(flow_node *, next, &node->successors)
        has_abort |= !next->post_dominator;
    return has_abort && node->post_dominator;
}

static void add_votes(compilation *compile, const flow_graph *graph, const map *common) {
    ir *code = &compile->code;
    LLVMValueRef reason = ir_entry_alloca(code, compile->entry, code->i32, sizeof(uint32_t));
    ir_before(code, LLVMGetNextInstruction(reason));
    ir_store(code, ir_i32(code, 0), reason, sizeof(uint32_t));
    SCOPED(map) votes = {0};
    each_item(flow_node *, node, &graph->nodes) {
        const flow_node *place = may_abort(node) ? find_vote_point(node, common) : NULL;
        if (!place)
            continue;
        vote *own = map_get(&votes, place);
        if (!own) {
            own = arena_allocate(&code->memory, 1, sizeof *own);
            *own = add_vote(compile, place->block, reason);
            map_put(&votes, place, own);
        }
        defer_aborts(compile, node, own, reason);
    }
}

static bool needs_votes(ir *code) {
    each_call(call, code, CONTROL_BARRIER)
        if (is_group_barrier(call))
            return ir_calls_of(code, "llvm.trap").count > 0;
    return false;
}

void converge_aborts(compilation *compile) {
    ir *code = &compile->code;
    if (!needs_votes(code))
        return;
    worklist functions = reach_callers_of(code, "llvm.trap");
    worklist_add(&functions, LLVMGetNamedFunction(code->module, CONTROL_BARRIER));
    inline_into_entry(compile, functions);
    isolate_places(compile);
    SCOPED(map) common = {0};
    SCOPED(flow_graph) graph = flow_of(compile->entry, FLOW_FORWARD);
    find_common_nodes(&graph, &common);
    add_votes(compile, &graph, &common);
    ir_run_function_passes(compile->entry, "sroa");
}
