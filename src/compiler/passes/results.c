// Keeps LLVM from computing another result with constants than the hardware does with variables.
// Which values are constants differs between a kernel's versions.
#include "compiler/compilation.h"
#include "compiler/ir/build.h"

enum { MAX_DEPTH = 12 };

// Where it is free to, LLVM rounds the product of two constants before it adds.
static void fuse(ir *code, LLVMValueRef call) {
    LLVMTypeRef type = ir_is_kind(call, LLVMVectorTypeKind) ? LLVMGetElementType(LLVMTypeOf(call))
                                                            : LLVMTypeOf(call);
    LLVMFastMathFlags flags = LLVMGetFastMathFlags(call);
    if (flags & LLVMFastMathAllowReassoc ||
        (LLVMGetTypeKind(type) != LLVMFloatTypeKind && LLVMGetTypeKind(type) != LLVMDoubleTypeKind))
        return;
    ir_before(code, call);
    LLVMValueRef operands[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                               LLVMGetOperand(call, 2)};
    LLVMValueRef fused = ir_call_intrinsic(code, "llvm.fma", operands, LENGTH(operands));
    LLVMSetFastMathFlags(fused, flags);
    ir_replace(call, fused);
}

void fuse_products(compilation *job) {
    if (job->result.traits.lacks_fma)
        return;
    each_function(function, job->code.module)
        each_instruction(call, function)
            if (ir_calls(call, "llvm.fmuladd."))
                fuse(&job->code, call);
}

static bool may_become_constant(const compilation *job, LLVMValueRef value, map *seen,
                                unsigned depth) {
    if (!LLVMIsAInstruction(value))
        return LLVMIsAConstant(value) ||
               (LLVMIsAArgument(value) && LLVMGetParamParent(value) != job->entry);
    if (LLVMIsALoadInst(value)) {
        LLVMValueRef base = ir_strip_offsets(LLVMGetOperand(value, 0));
        return base == LLVMGetParam(job->entry, 0) || LLVMIsAAllocaInst(base) ||
               LLVMIsAConstant(base);
    }
    if (depth == MAX_DEPTH || !map_add(seen, value))
        return true;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!may_become_constant(job, LLVMGetOperand(value, i), seen, depth + 1))
            return false;
    return true;
}

static bool may_fold(const compilation *job, LLVMValueRef user, unsigned index) {
    map seen = {0};
    bool may = may_become_constant(job, LLVMGetOperand(user, index), &seen, 0);
    map_free(&seen);
    return may;
}

// A shift by a type's whole width is undefined, but programs get by with what the hardware does.
static void keep_shifting(compilation *job, LLVMValueRef shift) {
    const ir *code = &job->code;
    LLVMValueRef amount = LLVMGetOperand(shift, 1);
    unsigned bits = ir_width(shift);
    if (LLVMIsAConstant(amount) || (bits != 32 && bits != 64) || !may_fold(job, shift, 1))
        return;
    ir_before(code, shift);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(shift);
    LLVMValueRef value = LLVMGetOperand(shift, 0),
                 result = ir_apply(code, opcode, value,
                                   ir_apply_number(code, LLVMAnd, amount, bits - 1));
    if (job->target->clamps_shifts)
        result = ir_select(code, ir_compare_number(code, LLVMIntULT, amount, bits), result,
                           opcode == LLVMAShr ? ir_apply_number(code, LLVMAShr, value, bits - 1)
                                              : ir_number(value, 0));
    ir_replace(shift, result);
}

void keep_shifts(compilation *job) {
    each_function(function, job->code.module) {
        each_instruction(next, function) {
            LLVMOpcode opcode = LLVMGetInstructionOpcode(next);
            if (opcode == LLVMShl || opcode == LLVMLShr || opcode == LLVMAShr)
                keep_shifting(job, next);
        }
    }
}
