// Removes the redundant barriers of a generic-mode kernel. A barrier is redundant if no access
// since the barriers before it conflicts with one up to the barriers after it.
#include "compiler/ir/arguments.h"
#include "compiler/ir/flow.h"
#include "compiler/openmp/openmp.h"

static bool is_unshared(LLVMValueRef pointer) {
    LLVMValueRef base = ir_base_of(pointer);
    return LLVMIsAAllocaInst(base) || ir_calls(base, BUILTIN_ITEM_STATE) ||
           (LLVMIsAGlobalVariable(base) && LLVMIsGlobalConstant(base));
}

static bool may_share(LLVMValueRef instruction) {
    LLVMValueRef header = LLVMGetParam(ir_function_of(instruction), 0);
    if (LLVMIsALoadInst(instruction)) {
        LLVMValueRef pointer = LLVMGetOperand(instruction, 0);
        return !is_unshared(pointer) && ir_base_of(pointer) != header &&
               !ir_calls(ir_base_of(pointer), BUILTIN_HEADER);
    }
    if (LLVMIsAStoreInst(instruction))
        return !is_unshared(LLVMGetOperand(instruction, 1));
    if (LLVMIsAMemIntrinsic(instruction))
        return !is_unshared(LLVMGetOperand(instruction, 0)) ||
               (!LLVMIsAMemSetInst(instruction) && !is_unshared(LLVMGetOperand(instruction, 1)));
    if (LLVMIsACallInst(instruction))
        return !is_pure(instruction) && !ir_calls(instruction, "llvm.assume") &&
               !(ir_callee(instruction) && is_work_item_query(ir_name(ir_callee(instruction))));
    return LLVMIsAtomic(instruction);
}

// Lists the shared accesses on the paths from the call, in one direction, to the nearest barriers.
static list find_accesses(const flow_graph *graph, LLVMValueRef call, bool is_forward) {
    LLVMValueRef (*step)(LLVMValueRef) =
        is_forward ? LLVMGetNextInstruction : LLVMGetPreviousInstruction;
    SCOPED(worklist) starts = {0};
    list accesses = {0};
    list_add(&starts.items, call);
    for (size_t i = 0; i < starts.items.count; i++) {
        LLVMValueRef start = starts.items.items[i], next = i == 0 ? step(start) : start;
        for (; next && ir_callee(next) != ir_callee(call); next = step(next))
            if (may_share(next))
                list_add(&accesses, next);
        const flow_node *node = map_get(&graph->by_block, LLVMGetInstructionParent(start));
        each_item(flow_node *, neighbor, is_forward ? &node->successors : &node->predecessors)
            if (!next && neighbor->block)
                worklist_add(&starts, is_forward ? LLVMGetFirstInstruction(neighbor->block)
                                                 : LLVMGetLastInstruction(neighbor->block));
    }
    return accesses;
}

static bool is_plain(LLVMValueRef access) {
    return ir_is_load_or_store(access) && !LLVMIsAtomic(access) && !LLVMGetVolatile(access);
}

// A variable in local memory is apart from every other, and from what the arguments point to.
static bool is_apart(LLVMValueRef one, LLVMValueRef other) {
    LLVMValueRef variable = ir_strip_offsets(ir_address_of(one)),
                 base = ir_strip_offsets(ir_address_of(other));
    return ir_is_local_variable(variable) && base != variable &&
           (ir_is_local_variable(base) ||
            loads_invariant(base, LLVMGetParam(ir_function_of(other), 0)));
}

typedef struct pruner {
    const compilation *compile;
    const map *guarded;
    flow_graph graph;
} pruner;

static bool are_in_separate_arrays(const pruner *state, LLVMValueRef one, LLVMValueRef other) {
    uint64_t separate = state->compile->request->known.separate,
             own = words_behind(state->compile->entry, one, separate),
             others = own ? words_behind(state->compile->entry, other, separate) : 0;
    return others && !(own & others);
}

static bool conflict(const pruner *state, LLVMValueRef one, LLVMValueRef other) {
    if (!is_plain(one) || !is_plain(other))
        return true;
    return (LLVMIsAStoreInst(one) || LLVMIsAStoreInst(other)) &&
           !(map_get(state->guarded, one) && map_get(state->guarded, other)) &&
           !is_apart(one, other) && !is_apart(other, one) &&
           !are_in_separate_arrays(state, one, other);
}

static bool is_redundant(const pruner *state, LLVMValueRef call) {
    SCOPED(list) before = find_accesses(&state->graph, call, false),
                 after = find_accesses(&state->graph, call, true);
    each_item(LLVMValueRef, earlier, &before)
        each_item(LLVMValueRef, later, &after)
            if (conflict(state, earlier, later))
                return false;
    return true;
}

void remove_redundant_barriers(const compilation *compile, LLVMValueRef barrier,
                               const map *guarded) {
    pruner state = {compile, guarded, flow_of(compile->entry, FLOW_FORWARD)};
    each_instruction(next, compile->entry)
        if (ir_callee(next) == barrier && is_redundant(&state, next))
            LLVMInstructionEraseFromParent(next);
    flow_graph_free(&state.graph);
}
