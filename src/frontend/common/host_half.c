// Gives the host's conversions to and from half precision inline code. Without F16C, LLVM would
// call libgcc for each, which is slow and keeps loops from being vectorized.
#include "format/hosts.h"
#include "frontend/common/extraction.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum {
    HALF_BITS = 16,
    HALF_FRACTION = 10,
    HALF_BIAS = 15,
    HALF_SIGN = 0x8000,
    HALF_INFINITY = 0x7c00,
    HALF_QUIET = 0x200,
    HALF_LEAST_NORMAL = 0x400,
    HALF_ULP_EXPONENT = 1 - HALF_BIAS - HALF_FRACTION, // of the subnormal numbers
};

typedef struct real_format {
    unsigned bits, fraction;
    uint64_t bias;
} real_format;

static const real_format float_format = {32, FLT_MANT_DIG - 1, FLT_MAX_EXP - 1},
                         double_format = {64, DBL_MANT_DIG - 1, DBL_MAX_EXP - 1};

static bool has_elements(LLVMValueRef value, LLVMTypeKind kind) {
    return LLVMGetTypeKind(ir_element_type(value)) == kind;
}

// Returns the element type itself, or a vector of it if `like` is a vector.
static LLVMTypeRef shaped_like(LLVMValueRef like, LLVMTypeRef element) {
    return ir_is_kind(like, LLVMVectorTypeKind)
               ? LLVMVectorType(element, LLVMGetVectorSize(LLVMTypeOf(like)))
               : element;
}

static LLVMValueRef bits_of(const ir *code, LLVMValueRef real, unsigned width) {
    return ir_bitcast(code, real, shaped_like(real, ir_integer(code, width)));
}

static uint64_t infinity_of(real_format format) {
    return (2 * format.bias + 1) << format.fraction;
}

// The functions that follow take and return the bits of a magnitude.

// Rounds to the nearest, and ties to even. A carry out of the fraction raises the exponent.
static LLVMValueRef round_to_normal(const ir *code, LLVMValueRef size, real_format from) {
    unsigned dropped = from.fraction - HALF_FRACTION;
    uint64_t rebias = (from.bias - HALF_BIAS) << from.fraction,
             below_tie = (UINT64_C(1) << (dropped - 1)) - 1;
    LLVMValueRef odd =
        ir_apply_const(code, LLVMAnd, ir_apply_const(code, LLVMLShr, size, dropped), 1);
    LLVMValueRef sum =
        ir_apply(code, LLVMAdd, ir_apply_const(code, LLVMSub, size, rebias - below_tie), odd);
    LLVMValueRef limited[] = {ir_apply_const(code, LLVMLShr, sum, dropped),
                              ir_const_int(size, HALF_INFINITY)};
    return ir_call_intrinsic(code, "llvm.smin", limited, 2);
}

// The addition does the rounding, since its result has the ulp of a subnormal half.
static LLVMValueRef round_to_subnormal(const ir *code, LLVMValueRef size, LLVMValueRef real,
                                       real_format from) {
    LLVMValueRef large = ir_const_fp(real, ldexp(1, (int)from.fraction + HALF_ULP_EXPONENT)),
                 sum = ir_apply(code, LLVMFAdd, ir_bitcast(code, size, LLVMTypeOf(real)), large);
    return ir_apply(code, LLVMSub, bits_of(code, sum, from.bits), bits_of(code, large, from.bits));
}

static LLVMValueRef narrow_magnitude(const ir *code, LLVMValueRef size, LLVMValueRef real,
                                     real_format from) {
    uint64_t least_normal = (from.bias - HALF_BIAS + 1) << from.fraction;
    LLVMValueRef payload = ir_apply_const(code, LLVMLShr, size, from.fraction - HALF_FRACTION);
    LLVMValueRef nan = ir_apply_const(code, LLVMOr, payload, HALF_INFINITY | HALF_QUIET),
                 small = round_to_subnormal(code, size, real, from),
                 normal = round_to_normal(code, size, from);
    LLVMValueRef number =
        ir_select(code, ir_compare_const(code, LLVMIntSLT, size, least_normal), small, normal);
    return ir_select(code, ir_compare_const(code, LLVMIntSGT, size, infinity_of(from)),
                     ir_apply_const(code, LLVMAnd, nan, HALF_SIGN - 1), number);
}

// No subnormal float arises here, so a processor that flushes those gives the same result.
static LLVMValueRef widen_magnitude(const ir *code, LLVMValueRef size, LLVMTypeRef real) {
    const real_format to = float_format;
    LLVMValueRef moved = ir_apply_const(code, LLVMShl, size, to.fraction - HALF_FRACTION),
                 units = LLVMBuildSIToFP(code->builder, size, real, "");
    LLVMValueRef small =
        ir_apply(code, LLVMFMul, units, ir_const_fp(units, ldexp(1, HALF_ULP_EXPONENT)));
    LLVMValueRef normal =
                     ir_apply_const(code, LLVMAdd, moved, (to.bias - HALF_BIAS) << to.fraction),
                 special = ir_apply_const(code, LLVMOr, moved, infinity_of(to));
    LLVMValueRef large =
        ir_select(code, ir_compare_const(code, LLVMIntSLT, size, HALF_INFINITY), normal, special);
    return ir_select(code, ir_compare_const(code, LLVMIntSLT, size, HALF_LEAST_NORMAL),
                     bits_of(code, small, to.bits), large);
}

static LLVMValueRef narrow(const ir *code, LLVMValueRef real, LLVMTypeRef half) {
    real_format from = has_elements(real, LLVMFloatTypeKind) ? float_format : double_format;
    LLVMValueRef bits = bits_of(code, real, from.bits),
                 size = ir_apply_const(code, LLVMAnd, bits, (UINT64_C(1) << (from.bits - 1)) - 1),
                 top = ir_apply_const(code, LLVMLShr, bits, from.bits - HALF_BITS),
                 sign = ir_apply_const(code, LLVMAnd, top, HALF_SIGN);
    bits = ir_apply(code, LLVMOr, sign, narrow_magnitude(code, size, real, from));
    bits = ir_resize(code, bits, shaped_like(real, ir_integer(code, HALF_BITS)), false);
    return ir_bitcast(code, bits, half);
}

static LLVMValueRef widen(const ir *code, LLVMValueRef half, LLVMTypeRef wanted) {
    LLVMTypeRef real = shaped_like(half, LLVMFloatTypeInContext(code->context));
    LLVMValueRef bits =
        ir_resize(code, bits_of(code, half, HALF_BITS), shaped_like(half, code->i32), false);
    LLVMValueRef size = ir_apply_const(code, LLVMAnd, bits, HALF_SIGN - 1),
                 sign = ir_apply_const(code, LLVMShl, ir_apply(code, LLVMXor, bits, size),
                                       float_format.bits - HALF_BITS);
    bits = ir_apply(code, LLVMOr, sign, widen_magnitude(code, size, real));
    return LLVMBuildFPCast(code->builder, ir_bitcast(code, bits, real), wanted, "");
}

static bool is_slow_conversion(ir *code, LLVMValueRef cast) {
    bool narrows = LLVMIsAFPTruncInst(cast);
    if (!narrows && !LLVMIsAFPExtInst(cast))
        return false;
    LLVMValueRef source = LLVMGetOperand(cast, 0);
    if (!has_elements(narrows ? cast : source, LLVMHalfTypeKind) ||
        !ir_is_fp(ir_element_type(narrows ? source : cast)))
        return false;
    // F16C has no instruction that narrows a double.
    const char *features = ir_text_attribute(code, ir_function_of(cast), "target-features"),
               *needed = has_elements(source, LLVMDoubleTypeKind) ? "+avx512fp16" : "+f16c";
    return !features || !strstr(features, needed);
}

// Code that may change the rounding mode has constrained intrinsics in place of these instructions.
void inline_half_conversions(ir *code) {
    if (program_host != HOST_X86_64)
        return;
    each_in_module(cast, code->module) {
        if (!is_slow_conversion(code, cast))
            continue;
        ir_before(code, cast);
        ir_replace(cast, (LLVMIsAFPTruncInst(cast) ? narrow : widen)(code, LLVMGetOperand(cast, 0),
                                                                     LLVMTypeOf(cast)));
    }
}
