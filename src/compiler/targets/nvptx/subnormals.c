// An approximate root or logarithm takes three more instructions to handle a subnormal operand. A
// sum of squares and a positive constant, such as a softened distance, cannot be one.
#include "compiler/targets/nvptx/nvptx.h"

#include <float.h>

enum { MAX_DEPTH = 8 };

static const char *const flushing_forms[][2] = {
    {"llvm.nvvm.rsqrt.approx.f", "llvm.nvvm.rsqrt.approx.ftz.f"},
    {"llvm.nvvm.sqrt.approx.f", "llvm.nvvm.sqrt.approx.ftz.f"},
    {"llvm.nvvm.lg2.approx.f", "llvm.nvvm.lg2.approx.ftz.f"},
};

// A value of each class may also be a NaN. The order is that of their lower bounds.
typedef enum sign_class { ANY_VALUE, NOT_NEGATIVE, POSITIVE_NORMAL } sign_class;

static sign_class class_of_sum(sign_class a, sign_class b) {
    return a == ANY_VALUE || b == ANY_VALUE ? ANY_VALUE : a > b ? a : b;
}

static sign_class class_of(LLVMValueRef value, unsigned depth) {
    if (LLVMIsAConstantFP(value)) {
        double number = LLVMConstRealGetDouble(value, &(LLVMBool){0});
        return number >= (double)FLT_MIN ? POSITIVE_NORMAL : number >= 0 ? NOT_NEGATIVE : ANY_VALUE;
    }
    bool is_sum = ir_has_opcode(value, LLVMFAdd), is_fused = ir_calls(value, "llvm.fma.");
    if (depth == MAX_DEPTH || !(is_sum || is_fused || ir_has_opcode(value, LLVMFMul)))
        return ANY_VALUE;
    LLVMValueRef a = LLVMGetOperand(value, 0), b = LLVMGetOperand(value, 1);
    if (is_sum)
        return class_of_sum(class_of(a, depth + 1), class_of(b, depth + 1));
    return class_of_sum(a == b ? NOT_NEGATIVE : ANY_VALUE,
                        is_fused ? class_of(LLVMGetOperand(value, 2), depth + 1) : NOT_NEGATIVE);
}

void skip_subnormal_tests(ir *code) {
    for (size_t i = 0; i < LENGTH(flushing_forms); i++) {
        each_call(call, code, flushing_forms[i][0]) {
            LLVMValueRef operand = LLVMGetOperand(call, 0);
            if (class_of(operand, 0) != POSITIVE_NORMAL)
                continue;
            ir_before(code, call);
            ir_replace(call, ir_call(code, ir_intrinsic(code, flushing_forms[i][1], NULL, 0),
                                     &operand, 1));
        }
    }
}
