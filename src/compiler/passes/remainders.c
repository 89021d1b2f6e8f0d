// Rewrites `i - i / n * n`, which recovers an index of collapsed loops, as `i % n`. The optimizer
// then sees how small that is, and narrows a division of 64 bits to 32, which takes a GPU a
// fraction of the time.
#include "compiler/core/pass.h"

// Looks through the `n == 0 ? 1 : n` with which lower-undefined-ops guards a division.
static LLVMValueRef unguarded(LLVMValueRef divisor) {
    if (!LLVMIsASelectInst(divisor) || !ir_is_constant(LLVMGetOperand(divisor, 1), 1))
        return divisor;
    LLVMValueRef test = LLVMGetOperand(divisor, 0), plain = LLVMGetOperand(divisor, 2);
    bool is_guard = LLVMGetICmpPredicate(test) == LLVMIntEQ && LLVMGetOperand(test, 0) == plain &&
                    ir_is_constant(LLVMGetOperand(test, 1), 0);
    return is_guard ? plain : divisor;
}

static void rewrite(const ir *code, LLVMValueRef difference) {
    LLVMValueRef dividend = LLVMGetOperand(difference, 0), product = LLVMGetOperand(difference, 1);
    if (!ir_has_opcode(product, LLVMMul))
        return;
    LLVMValueRef quotient = LLVMGetOperand(product, 0), factor = LLVMGetOperand(product, 1);
    bool is_signed = ir_has_opcode(quotient, LLVMSDiv);
    if ((!is_signed && !ir_has_opcode(quotient, LLVMUDiv)) ||
        LLVMGetOperand(quotient, 0) != dividend || unguarded(LLVMGetOperand(quotient, 1)) != factor)
        return;
    LLVMValueRef divisor = LLVMGetOperand(quotient, 1);
    ir_before(code, difference);
    ir_replace(difference, ir_apply(code, is_signed ? LLVMSRem : LLVMURem, dividend, divisor));
}

DEFINE_PASS(recompose_remainders) {
    each_in_module(instruction, compile->code.module)
        if (ir_has_opcode(instruction, LLVMSub))
            rewrite(&compile->code, instruction);
}
