// Decides which multiplications and additions are fused. Left to LLVM, that would depend on which
// values are constants, and those differ between a kernel's variants.
#include "compiler/core/pass.h"
#include "compiler/ir/rebuild.h"

// The CPU computes halves as floats, which would round a fused result twice.
static bool has_fma(const compilation *compile, LLVMValueRef value) {
    LLVMTypeKind kind = LLVMGetTypeKind(ir_element_type(value));
    return !compile->result.traits.lacks_fma &&
           (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind || kind == LLVMBFloatTypeKind ||
            (kind == LLVMHalfTypeKind && !compile->target->info->lacks_half_fma));
}

static void replace_by_fma(const ir *code, LLVMValueRef instruction, LLVMValueRef operands[3]) {
    LLVMValueRef fused = ir_call_intrinsic(code, "llvm.fma", operands, 3);
    LLVMSetFastMathFlags(fused, LLVMGetFastMathFlags(instruction));
    ir_replace(instruction, fused);
}

static void lower_call(compilation *compile, LLVMValueRef call) {
    const ir *code = &compile->code;
    LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                               LLVMGetOperand(call, 2)};
    ir_before(code, call);
    if (has_fma(compile, call))
        replace_by_fma(code, call, operands);
    else
        ir_replace(call, ir_apply(code, LLVMFAdd,
                                  ir_apply(code, LLVMFMul, operands[0], operands[1]), operands[2]));
}

DEFINE_PASS(lower_fmuladd) {
    each_in_module(call, compile->code.module)
        if (ir_calls(call, "llvm.fmuladd.") &&
            !(LLVMGetFastMathFlags(call) & LLVMFastMathAllowReassoc))
            lower_call(compile, call);
}

// An operation that may be reassociated is left to the optimizer.
static bool may_contract(LLVMValueRef value, LLVMOpcode opcode) {
    return ir_has_opcode(value, opcode) &&
           (LLVMGetFastMathFlags(value) & (LLVMFastMathAllowContract | LLVMFastMathAllowReassoc)) ==
               LLVMFastMathAllowContract;
}

static void contract_sum(const ir *code, LLVMValueRef sum) {
    unsigned side = !may_contract(LLVMGetOperand(sum, 0), LLVMFMul);
    LLVMValueRef product = LLVMGetOperand(sum, side);
    if (!may_contract(product, LLVMFMul))
        return;
    LLVMValueRef operands[] = {LLVMGetOperand(product, 0), LLVMGetOperand(product, 1),
                               LLVMGetOperand(sum, !side)};
    ir_before(code, sum);
    LLVMValueRef *subtracted = &operands[side ? 0 : 2];
    if (ir_has_opcode(sum, LLVMFSub))
        *subtracted = LLVMBuildFNeg(code->builder, *subtracted, "");
    replace_by_fma(code, sum, operands);
}

static bool has_contractible_products(const ir *code) {
    each_in_module(next, code->module)
        if (may_contract(next, LLVMFMul))
            return true;
    return false;
}

DEFINE_PASS(contract_fma) {
    ir *code = &compile->code;
    if (!has_contractible_products(code))
        return;
    ir_run_passes(code->module, INLINE_AND_UNROLL, compile->machine);
    each_function(function, code->module) {
        each_instruction(sum, function)
            if ((may_contract(sum, LLVMFAdd) || may_contract(sum, LLVMFSub)) &&
                has_fma(compile, sum))
                contract_sum(code, sum);
        each_instruction(product, function)
            if (may_contract(product, LLVMFMul))
                replace_fast_math_flags(code, product,
                                        LLVMGetFastMathFlags(product) &
                                            ~(unsigned)LLVMFastMathAllowContract);
    }
}
