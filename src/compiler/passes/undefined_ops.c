// Gives one result to each operation that is poison or undefined in LLVM for some operands.
//
// Programs rely on what the hardware does. But LLVM folds such an operation to poison once its
// operands are constants, and a vector instruction may differ from a scalar one. So all variants of
// a kernel get the same formula, which is the hardware's where that is cheapest.
#include "compiler/libc/libc.h"

#include <math.h>

enum { WORD_BITS = 32 };

static unsigned element_bits(LLVMValueRef value) {
    return LLVMGetIntTypeWidth(ir_element_type(value));
}

// A type of the value's shape, whose elements are integers of so many bits.
static LLVMTypeRef integers_like(const ir *code, LLVMValueRef value, unsigned bits) {
    LLVMTypeRef element = ir_integer(code, bits);
    return ir_is_kind(value, LLVMVectorTypeKind)
               ? LLVMVectorType(element, LLVMGetVectorSize(LLVMTypeOf(value)))
               : element;
}

static bool is_shift(LLVMValueRef value) {
    return ir_has_opcode(value, LLVMShl) || ir_has_opcode(value, LLVMLShr) ||
           ir_has_opcode(value, LLVMAShr);
}

static LLVMValueRef clamped_shift(const ir *code, LLVMOpcode opcode, LLVMValueRef value,
                                  LLVMValueRef amount) {
    unsigned bits = element_bits(value);
    LLVMValueRef word = ir_resize(code, amount, integers_like(code, amount, WORD_BITS), false);
    LLVMValueRef fits = ir_compare_const(code, LLVMIntULT, word, bits);
    amount = ir_resize(code, word, LLVMTypeOf(amount), false);
    if (opcode == LLVMAShr)
        return ir_apply(code, opcode, value,
                        ir_select(code, fits, amount, ir_const_int(amount, bits - 1)));
    return ir_select(code, fits, ir_apply(code, opcode, value, amount), ir_const_int(value, 0));
}

static void define_shift(compilation *compile, LLVMValueRef shift, bool clamps) {
    const ir *code = &compile->code;
    LLVMValueRef amount = LLVMGetOperand(shift, 1);
    unsigned bits = element_bits(shift);
    if (LLVMIsAConstantInt(amount) && LLVMConstIntGetZExtValue(amount) < bits)
        return;
    if (clamps || compile->target->info->clamps_shifts || bits & (bits - 1))
        ir_replace(shift, clamped_shift(code, LLVMGetInstructionOpcode(shift),
                                        LLVMGetOperand(shift, 0), amount));
    else
        LLVMSetOperand(shift, 1, ir_apply_const(code, LLVMAnd, amount, bits - 1));
}

// Returns the limit that is nearer to a value which is out of range, or zero for a NaN.
static LLVMValueRef nearer_limit(const ir *code, LLVMValueRef value, LLVMValueRef least) {
    return ir_select(code, ir_compare_fp_const(code, LLVMRealOGT, value, 0), LLVMConstNot(least),
                     ir_select(code, ir_compare_fp_const(code, LLVMRealOLT, value, 0), least,
                               ir_const_int(least, 0)));
}

// For a value that is out of range, x86 gives the minimum signed or the maximum unsigned integer.
static LLVMValueRef convert_checking(const ir *code, LLVMValueRef value, LLVMTypeRef type,
                                     bool is_signed, bool clamps) {
    LLVMValueRef result =
        LLVMBuildCast(code->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, value, type, "");
    LLVMValueRef size = is_signed ? ir_call_intrinsic(code, "llvm.fabs", &value, 1) : value,
                 ones = LLVMConstAllOnes(type);
    unsigned bits = element_bits(ones) - is_signed;
    LLVMValueRef fits = ir_compare_fp_const(code, LLVMRealOLT, size, ldexp(1, (int)bits));
    if (!is_signed)
        fits = ir_apply(code, LLVMAnd, fits, ir_compare_fp_const(code, LLVMRealOGT, value, -1));
    LLVMValueRef least =
                     is_signed ? ir_apply_const(code, LLVMShl, ones, bits) : LLVMConstNull(type),
                 of_x86 = is_signed ? least : ones;
    return ir_select(code, fits, result, clamps ? nearer_limit(code, value, least) : of_x86);
}

static LLVMValueRef convert_saturating(const ir *code, LLVMValueRef value, LLVMTypeRef type,
                                       bool is_signed) {
    return ir_call(code,
                   ir_intrinsic(code, is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                                (LLVMTypeRef[]){type, LLVMTypeOf(value)}, 2),
                   &value, 1);
}

// As on the host, a conversion to a narrow integer truncates one to `int`. One that clamps keeps
// its signedness. No GPU has a conversion instruction for more than 64 bits.
static void define_conversion(compilation *compile, LLVMValueRef conversion, bool clamps) {
    const ir *code = &compile->code;
    bool is_narrow = element_bits(conversion) < WORD_BITS,
         saturates = (!compile->target->info->converts_as_host || compile->host->saturates) &&
                     element_bits(conversion) <= 2 * WORD_BITS;
    bool is_signed = (is_narrow && !clamps) || LLVMIsAFPToSIInst(conversion);
    LLVMTypeRef type = LLVMTypeOf(conversion),
                wide = is_narrow ? integers_like(code, conversion, WORD_BITS) : type;
    LLVMValueRef value = LLVMGetOperand(conversion, 0),
                 result = saturates ? convert_saturating(code, value, wide, is_signed)
                                    : convert_checking(code, value, wide, is_signed, clamps);
    ir_replace(conversion, ir_resize(code, result, type, false));
}

// On a GPU, a zero divisor is replaced by one. The CPU faults instead, which libferry reports.
static void define_division(const ir *code, LLVMValueRef division) {
    LLVMValueRef divisor = LLVMGetOperand(division, 1);
    LLVMSetOperand(division, 1,
                   ir_select(code, ir_compare_const(code, LLVMIntEQ, divisor, 0),
                             ir_const_int(divisor, 1), divisor));
}

static void define_index(const ir *code, LLVMValueRef access, unsigned position) {
    LLVMValueRef index = LLVMGetOperand(access, position);
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(access, 0)));
    LLVMSetOperand(access, position, ir_apply_const(code, LLVMURem, index, count));
}

static void define_call(ir *code, LLVMValueRef call) {
    if (ir_calls(call, "llvm.ctlz.") || ir_calls(call, "llvm.cttz.") || ir_calls(call, "llvm.abs."))
        LLVMSetOperand(call, 1, LLVMConstNull(code->i1));
    else if ((ir_calls(call, "llvm.minnum.") || ir_calls(call, "llvm.maxnum.")) &&
             !(LLVMGetFastMathFlags(call) & LLVMFastMathNoNaNs))
        make_portable(code, call);
}

// A variable that is set on only some paths is zero on the others.
static void define_phi(LLVMValueRef phi) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMIsUndef(LLVMGetIncomingValue(phi, i)))
            LLVMSetOperand(phi, i, LLVMConstNull(LLVMTypeOf(phi)));
}

static void define(compilation *compile, LLVMValueRef instruction, bool clamps) {
    ir *code = &compile->code;
    ir_before(code, instruction);
    if (is_shift(instruction))
        define_shift(compile, instruction, clamps);
    else if (LLVMIsAFPToSIInst(instruction) || LLVMIsAFPToUIInst(instruction))
        define_conversion(compile, instruction, clamps);
    else if (ir_is_division(instruction) && !compile->target->info->division_traps)
        define_division(code, instruction);
    else if (LLVMIsAExtractElementInst(instruction))
        define_index(code, instruction, 1);
    else if (LLVMIsAInsertElementInst(instruction))
        define_index(code, instruction, 2);
    else if (LLVMIsACallInst(instruction))
        define_call(code, instruction);
}

DEFINE_PASS(lower_undefined_ops) {
    bool clamps =
        compile->kernel && ir_has_text_attribute(compile->kernel, KERNEL_CLAMPS_ATTRIBUTE);
    each_in_module(next, compile->code.module) {
        if (LLVMIsAPHINode(next))
            define_phi(next);
        else
            define(compile, next, clamps);
    }
}

DEFINE_PASS(lower_library_undefined_ops) {
    each_function(function, compile->code.module)
        if (ir_has_text_attribute(function, LIBRARY_ATTRIBUTE))
            each_instruction(next, function)
                define(compile, next, false);
}
