// Drops `nsw`, so that signed integers wrap around as hashes and random numbers expect. What LLVM
// concludes from the flag depends on which values it knows, and that differs between variants.
// Array indices and loop bounds keep the flag, because vectorizing and unrolling depend on it.
#include "compiler/core/pass.h"

static void add_index(worklist *indices, LLVMValueRef value) {
    if (ir_width(value) >= 32 && !LLVMIsAConstant(value))
        worklist_add(indices, value);
}

static void add_operands(worklist *indices, LLVMValueRef user) {
    each_operand(operand, user)
        add_index(indices, operand);
}

static bool is_linear(LLVMValueRef value) {
    return ir_has_opcode(value, LLVMAdd) || ir_has_opcode(value, LLVMSub) ||
           ir_has_opcode(value, LLVMMul) || ir_has_opcode(value, LLVMShl);
}

static bool is_resized(LLVMValueRef value) {
    return LLVMIsASExtInst(value) || LLVMIsAZExtInst(value) || LLVMIsATruncInst(value);
}

// Whether the value follows from a phi of this block, as the counter in a loop's test does.
static bool counts_in(LLVMValueRef value, LLVMBasicBlockRef header) {
    while (is_resized(value) || is_linear(value))
        value = LLVMGetOperand(value, 0);
    if (!LLVMIsAPHINode(value) || LLVMGetInstructionParent(value) != header)
        return false;
    each_user(step, value)
        if (ir_has_opcode(step, LLVMAdd) || ir_has_opcode(step, LLVMSub))
            each_user(user, step)
                if (user == value)
                    return true;
    return false;
}

// Whether the comparison is the test at the top of a `while` loop or at the bottom of a `do` loop.
static bool is_loop_test(LLVMValueRef test) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(test);
    LLVMValueRef jump = LLVMGetBasicBlockTerminator(block);
    if (!LLVMIsABranchInst(jump) || !LLVMIsConditional(jump) || LLVMGetCondition(jump) != test)
        return false;
    for (unsigned i = 0; i < 2; i++)
        if (counts_in(LLVMGetOperand(test, i), block) ||
            counts_in(LLVMGetOperand(test, i), LLVMGetSuccessor(jump, 0)))
            return true;
    return false;
}

// OpenMP's loops give their bounds to the library in variables.
static bool sets_bound(LLVMValueRef instruction) {
    if (!LLVMIsAStoreInst(instruction) || !LLVMIsAAllocaInst(ir_address_of(instruction)))
        return false;
    each_user(user, ir_address_of(instruction))
        if (ir_calls(user, OMP_STATIC_PREFIX))
            return true;
    return false;
}

// A class such as an accessor takes its index as a size_t, and may pass it on through memory.
static void add_roots(worklist *indices, LLVMValueRef instruction) {
    if (LLVMIsAGetElementPtrInst(instruction) || sets_bound(instruction) ||
        (LLVMIsAICmpInst(instruction) && is_loop_test(instruction)))
        add_operands(indices, instruction);
    else if (LLVMIsASExtInst(instruction) && ir_width(instruction) == 64)
        each_user(user, instruction)
            if (ir_callee(user) && !LLVMIsDeclaration(ir_callee(user)))
                add_index(indices, instruction);
}

static void add_passed(worklist *indices, LLVMValueRef parameter) {
    SCOPED(list) passed = {0};
    ir_list_arguments(&passed, parameter);
    each_item(LLVMValueRef, argument, &passed)
        add_index(indices, argument);
}

static void add_returned(worklist *indices, LLVMValueRef function) {
    if (map_add(&indices->set, function))
        each_block(block, function)
            if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(block)))
                add_operands(indices, LLVMGetBasicBlockTerminator(block));
}

// The search stops at a remainder or a mask, since its input may be a hash that must wrap around.
static void add_sources(worklist *indices, LLVMValueRef index) {
    if (LLVMIsAArgument(index))
        add_passed(indices, index);
    else if (is_linear(index) || is_resized(index) || LLVMIsAPHINode(index) ||
             LLVMIsASelectInst(index) || ir_has_opcode(index, LLVMSDiv))
        add_operands(indices, index);
    else if (ir_has_opcode(index, LLVMSRem))
        add_index(indices, LLVMGetOperand(index, 1));
    else if (ir_callee(index))
        add_returned(indices, ir_callee(index));
}

static void hide_result(const ir *code, LLVMValueRef operation, unsigned marker) {
    ir_before(code, LLVMGetNextInstruction(operation));
    LLVMValueRef hidden = LLVMBuildFreeze(code->builder, operation, "");
    LLVMReplaceAllUsesWith(operation, hidden);
    LLVMSetOperand(hidden, 0, operation);
    LLVMSetMetadata(hidden, marker, LLVMMDNodeInContext(code->context, NULL, 0));
}

// Equal sums must be one before drop-nsw, or an index would lose its flag to a twin that is none.
// Meanwhile a `freeze` keeps their users, as in `x + 1 > x`, from concluding anything from it.
DEFINE_PASS(merge_common_values) {
    static const char name[] = GENERATED_PREFIX "hides_nsw";
    ir *code = &compile->code;
    unsigned marker = LLVMGetMDKindIDInContext(code->context, name, sizeof name - 1);
    each_in_module(next, code->module)
        if (is_linear(next) && LLVMGetNSW(next))
            hide_result(code, next, marker);
    ir_run_passes(code->module, "function(early-cse)", NULL);
    each_in_module(next, code->module)
        if (LLVMIsAFreezeInst(next) && LLVMGetMetadata(next, marker))
            ir_replace(next, LLVMGetOperand(next, 0));
}

DEFINE_PASS(drop_nsw) {
    SCOPED(worklist) indices = {0};
    each_in_module(next, compile->code.module)
        add_roots(&indices, next);
    each_item(LLVMValueRef, index, &indices.items)
        add_sources(&indices, index);
    each_in_module(next, compile->code.module)
        if (is_linear(next) && !map_get(&indices.set, next))
            LLVMSetNSW(next, false);
}
