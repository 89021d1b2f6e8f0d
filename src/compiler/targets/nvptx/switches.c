// Turns a small `switch` whose arms only compute into selects. LLVM makes one of each chain of
// comparisons with one value, and then no longer flattens it. A warp would run its arms in turn.
#include "compiler/targets/nvptx/nvptx.h"

enum { MAX_ARMS = 5, MAX_INSTRUCTIONS = 12 };

// Returns the block's only successor, or NULL.
static LLVMBasicBlockRef next_block(LLVMBasicBlockRef block) {
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    return LLVMIsABranchInst(end) && !LLVMIsConditional(end) ? LLVMGetSuccessor(end, 0) : NULL;
}

// Where the cases cover every value, the default is `unreachable` and does not count as an arm.
static unsigned first_arm(LLVMValueRef choice) {
    return LLVMIsAUnreachableInst(LLVMGetFirstInstruction(LLVMGetSuccessor(choice, 0))) &&
           LLVMGetNumSuccessors(choice) > 1;
}

static bool is_cheap(LLVMValueRef instruction) {
    return is_pure(instruction) && !LLVMIsACallInst(instruction) && !ir_is_division(instruction) &&
           !ir_has_opcode(instruction, LLVMFDiv) && !ir_has_opcode(instruction, LLVMFRem);
}

static bool can_hoist(LLVMValueRef choice, LLVMBasicBlockRef arm, size_t *count) {
    each_user(user, LLVMBasicBlockAsValue(arm))
        if (user != choice)
            return false;
    each_in_block(next, arm)
        if (!LLVMIsATerminatorInst(next) && (!is_cheap(next) || ++*count > MAX_INSTRUCTIONS))
            return false;
    return true;
}

static bool meets_at(LLVMValueRef choice, LLVMBasicBlockRef join) {
    size_t count = 0;
    for (unsigned i = first_arm(choice); i < LLVMGetNumSuccessors(choice); i++) {
        LLVMBasicBlockRef arm = LLVMGetSuccessor(choice, i);
        if (arm != join && (!join || next_block(arm) != join || !can_hoist(choice, arm, &count)))
            return false;
    }
    return join != LLVMGetInstructionParent(choice);
}

// Returns the phi's operand for the way through one of the switch's successors.
static unsigned edge_of(LLVMValueRef choice, unsigned successor, LLVMValueRef phi) {
    LLVMBasicBlockRef from = LLVMGetSuccessor(choice, successor);
    from = from == LLVMGetInstructionParent(phi) ? LLVMGetInstructionParent(choice) : from;
    unsigned edge = 0;
    while (LLVMGetIncomingBlock(phi, edge) != from)
        edge++;
    return edge;
}

static void select_incoming(const ir *code, LLVMValueRef choice, LLVMValueRef phi) {
    unsigned first = first_arm(choice), arms = LLVMGetNumSuccessors(choice);
    LLVMValueRef chosen = LLVMGetIncomingValue(phi, edge_of(choice, first, phi));
    for (unsigned i = first + 1; i < arms; i++)
        chosen = ir_select(code,
                           ir_compare(code, LLVMIntEQ, LLVMGetOperand(choice, 0),
                                      LLVMGetSwitchCaseValue(choice, i)),
                           LLVMGetIncomingValue(phi, edge_of(choice, i, phi)), chosen);
    for (unsigned edge = 0; edge < LLVMCountIncoming(phi); edge++)
        for (unsigned i = first; i < arms; i++)
            if (LLVMGetIncomingBlock(phi, edge) ==
                LLVMGetIncomingBlock(phi, edge_of(choice, i, phi)))
                LLVMSetOperand(phi, edge, chosen);
}

// This leaves the arms empty and alike, so that LLVM removes them.
static void flatten(const ir *code, LLVMValueRef choice, LLVMBasicBlockRef join) {
    ir_before(code, choice);
    each_successor(arm, LLVMGetInstructionParent(choice))
        each_in_block(next, arm) {
            if (arm == join || LLVMIsATerminatorInst(next))
                break;
            LLVMInstructionRemoveFromParent(next);
            LLVMInsertIntoBuilder(code->builder, next);
        }
    each_in_block(phi, join)
        if (LLVMIsAPHINode(phi))
            select_incoming(code, choice, phi);
}

void flatten_switches(compilation *compile) {
    SCOPED(list) choices = {0};
    each_in_module(next, compile->code.module)
        if (LLVMIsASwitchInst(next) && LLVMGetNumSuccessors(next) <= MAX_ARMS)
            list_add(&choices, next);
    bool has_changed = false;
    each_item(LLVMValueRef, choice, &choices) {
        LLVMBasicBlockRef first = LLVMGetSuccessor(choice, first_arm(choice)),
                          join = meets_at(choice, first) ? first : next_block(first);
        if (meets_at(choice, join)) {
            flatten(&compile->code, choice, join);
            has_changed = true;
        }
    }
    if (has_changed)
        ir_run_passes(compile->code.module, "function(simplifycfg)", compile->machine);
}
