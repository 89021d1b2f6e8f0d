// Selects the instructions that LLVM 22.1 does not choose by itself, after it has
// optimized.
#include "compiler/legalize/legalize.h"
#include "compiler/targets/cpu/cpu.h"
#include "compiler/vectorize/vectorize.h"

#include <float.h>
#include <string.h>

#define KEPT_FUNCTIONS "llvm.compiler.used"

enum { MIN_VECTOR_BYTES = 16, MAX_VECTOR_BYTES = 64, MAX_LANES = 1024, MIN_DIVIDED_LANES = 4 };

// The search for a value's origin gives up after this many phis and selects.
enum { MAX_TRACED = 16 };

// The immediate operands of `vrangeps`: its sign follows the comparison, and nothing is rounded.
enum { RANGE_MINIMUM = 4, RANGE_MAXIMUM = 5, CURRENT_ROUNDING = 4 };

static bool has_avx512(const compilation *compile) {
    char *features = LLVMGetTargetMachineFeatureString(compile->machine);
    bool has_it = strcmp(compile->request->target, "x86-64-v4") == 0 ||
                  (strstr(features, "+avx512dq") && strstr(features, "+avx512vl"));
    LLVMDisposeMessage(features);
    return has_it;
}

static unsigned lanes_of(LLVMValueRef value) {
    return ir_is_kind(value, LLVMVectorTypeKind) ? LLVMGetVectorSize(LLVMTypeOf(value)) : 1;
}

// Returns `count` lanes of two vectors in a row, from `first` on. They repeat after the last.
static LLVMValueRef slice(const ir *code, LLVMValueRef low, LLVMValueRef high, unsigned first,
                          unsigned count) {
    LLVMValueRef picks[MAX_LANES];
    for (unsigned i = 0; i < count; i++)
        picks[i] = ir_i32(code, (first + i) % (2 * lanes_of(low)));
    return LLVMBuildShuffleVector(code->builder, low, high, LLVMConstVector(picks, count), "");
}

// An instruction such as "range" for `vrangeps` and `vrangepd`, with its operands. One that has an
// immediate takes two vectors, and the others take only the first.
typedef struct operation {
    const char *name;
    LLVMValueRef a, b;
    unsigned immediate;
} operation;

static LLVMValueRef build_for_register(ir *code, operation wanted) {
    unsigned lanes = lanes_of(wanted.a), bytes = (unsigned)ir_size_of(code, LLVMTypeOf(wanted.a));
    const char *name = arena_printf(&code->memory, "llvm.x86.avx512.%s.p%c.%u", wanted.name,
                                    bytes / lanes == sizeof(float) ? 's' : 'd', 8 * bytes);
    LLVMValueRef callee = ir_intrinsic(code, name, NULL, 0),
                 mask = LLVMConstAllOnes(ir_integer(code, larger(lanes, 8))),
                 unary[] = {wanted.a, wanted.a, mask},
                 binary[] = {wanted.a, wanted.b, ir_i32(code, wanted.immediate),
                             wanted.a, mask,     ir_i32(code, CURRENT_ROUNDING)};
    return ir_call(code, callee, wanted.immediate ? binary : unary, LLVMCountParams(callee));
}

static operation part_of(const ir *code, operation whole, unsigned first, unsigned count) {
    return (operation){whole.name, slice(code, whole.a, whole.a, first, count),
                       slice(code, whole.b, whole.b, first, count), whole.immediate};
}

// Takes vectors of any power of two, and splits or repeats them to fit a register.
static LLVMValueRef build_for_vectors(ir *code, operation wanted) {
    unsigned lanes = lanes_of(wanted.a), half = lanes / 2;
    uint64_t bytes = ir_size_of(code, LLVMTypeOf(wanted.a));
    if (bytes < MIN_VECTOR_BYTES) {
        LLVMValueRef twice = build_for_vectors(code, part_of(code, wanted, 0, 2 * lanes));
        return slice(code, twice, twice, 0, lanes);
    }
    if (bytes <= MAX_VECTOR_BYTES)
        return build_for_register(code, wanted);
    LLVMValueRef low = build_for_vectors(code, part_of(code, wanted, 0, half));
    return slice(code, low, build_for_vectors(code, part_of(code, wanted, half, half)), 0, lanes);
}

static LLVMValueRef as_vector(const ir *code, LLVMValueRef value) {
    return ir_bitcast(code, value, LLVMVectorType(ir_element_type(value), lanes_of(value)));
}

static LLVMValueRef build(ir *code, const char *name, LLVMValueRef a, LLVMValueRef b,
                          unsigned immediate) {
    operation wanted = {name, as_vector(code, a), as_vector(code, b), immediate};
    return ir_bitcast(code, build_for_vectors(code, wanted), LLVMTypeOf(a));
}

static bool can_be_range(LLVMValueRef value) {
    if (!ir_calls(value, "llvm.minimumnum.") && !ir_calls(value, "llvm.maximumnum."))
        return false;
    LLVMTypeKind kind = LLVMGetTypeKind(ir_element_type(value));
    return lanes_of(value) <= MAX_LANES && __builtin_popcount(lanes_of(value)) == 1 &&
           (kind == LLVMFloatTypeKind || kind == LLVMDoubleTypeKind);
}

// The code generator may turn arithmetic on a `select` into a masked copy of the other operand.
static bool quiets_nans(LLVMValueRef value) {
    static const LLVMOpcode opcodes[] = {LLVMFAdd, LLVMFSub,   LLVMFMul,
                                         LLVMFDiv, LLVMSIToFP, LLVMUIToFP};
    for (size_t i = 0; i < LENGTH(opcodes); i++)
        if (ir_has_opcode(value, opcodes[i]))
            return !LLVMIsASelectInst(LLVMGetOperand(value, 0)) &&
                   !LLVMIsASelectInst(
                       LLVMGetOperand(value, (unsigned)LLVMGetNumOperands(value) - 1));
    return can_be_range(value) || ir_calls(value, "llvm.fma.") || ir_calls(value, "llvm.sqrt.");
}

static bool may_signal(const ir *code, LLVMValueRef value, map *seen) {
    if (LLVMIsAConstant(value))
        return !LLVMIsNull(ir_compare_fp(code, LLVMRealUNO, value, value));
    if (!LLVMIsAPHINode(value) && !LLVMIsASelectInst(value))
        return !quiets_nans(value);
    if (seen->count >= MAX_TRACED)
        return true;
    if (!map_add(seen, value))
        return false;
    each_operand(operand, value)
        if (LLVMTypeOf(operand) == LLVMTypeOf(value) && may_signal(code, operand, seen))
            return true;
    return false;
}

// `vrangeps` gives a NaN for a signaling NaN, where the optimizer would have folded the call to its
// other operand. So an operand that may be one first passes through the instruction by itself.
static void quiet_operands(const ir *code, LLVMValueRef call) {
    ir_before(code, call);
    for (unsigned i = 0; i < 2; i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        SCOPED(map) seen = {0};
        if (may_signal(code, operand, &seen))
            LLVMSetOperand(call, i,
                           ir_call(code, ir_callee(call), (LLVMValueRef[]){operand, operand}, 2));
    }
}

// LLVM takes five dependent instructions for fmin().
static void select_ranges(ir *code) {
    each_in_module(call, code->module)
        if (can_be_range(call))
            quiet_operands(code, call);
    each_in_module(call, code->module) {
        if (!can_be_range(call))
            continue;
        ir_before(code, call);
        ir_replace(call, build(code, "mask.range", LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                               ir_calls(call, "llvm.minimumnum.") ? RANGE_MINIMUM : RANGE_MAXIMUM));
    }
}

static LLVMValueRef fused(const ir *code, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c) {
    return ir_call_intrinsic(code, "llvm.fma", (LLVMValueRef[]){a, b, c}, 3);
}

// Lowering a normal float's exponent leaves the multipliers free.
static LLVMValueRef halve(const ir *code, LLVMValueRef x) {
    LLVMValueRef bits = ir_bitcast(code, x, LLVMVectorType(code->i32, lanes_of(x)));
    return ir_bitcast(code, ir_apply_const(code, LLVMSub, bits, 1U << (FLT_MANT_DIG - 1)),
                      LLVMTypeOf(x));
}

// One step of Newton's method takes 14 bits to within one unit of the last place. It gives a NaN
// for zero and infinity, whose estimates are exact.
static LLVMValueRef refine_estimate(ir *code, LLVMValueRef x) {
    LLVMValueRef guess = build(code, "rsqrt14", x, x, 0),
                 root = LLVMBuildFNeg(code->builder, ir_apply(code, LLVMFMul, x, guess), ""),
                 error = fused(code, root, guess, ir_const_fp(x, 1)),
                 better = fused(code, halve(code, guess), error, guess);
    return ir_select(code, ir_compare_fp(code, LLVMRealORD, error, error), better, guess);
}

static void lower_rsqrt(compilation *compile, LLVMValueRef call, bool estimates) {
    ir *code = &compile->code;
    LLVMValueRef x = LLVMGetOperand(call, 0);
    ir_before(code, call);
    ir_replace(call, estimates ? refine_estimate(code, x)
                               : ir_apply(code, LLVMFDiv, ir_const_fp(x, 1),
                                          ir_call_intrinsic(code, "llvm.sqrt", &x, 1)));
    compile->result.traits.has_vendor_math |= estimates;
}

// A CPU divides integers only one at a time. A double's quotient of numbers below 2^52, rounded
// towards zero, is the same.
static LLVMValueRef divide_as_doubles(const ir *code, LLVMValueRef division, bool is_signed) {
    LLVMTypeRef type = LLVMTypeOf(division),
                doubles =
                    LLVMVectorType(LLVMDoubleTypeInContext(code->context), lanes_of(division));
    LLVMValueRef a = LLVMGetOperand(division, 0), b = LLVMGetOperand(division, 1);
    LLVMOpcode widening = is_signed ? LLVMSIToFP : LLVMUIToFP;
    LLVMValueRef exact = ir_apply(code, LLVMFDiv,
                                  LLVMBuildCast(code->builder, widening, a, doubles, ""),
                                  LLVMBuildCast(code->builder, widening, b, doubles, "")),
                 quotient = LLVMBuildCast(code->builder, is_signed ? LLVMFPToSI : LLVMFPToUI, exact,
                                          type, "");
    return ir_has_opcode(division, LLVMSDiv) || ir_has_opcode(division, LLVMUDiv)
               ? quotient
               : ir_apply(code, LLVMSub, a, ir_apply(code, LLVMMul, quotient, b));
}

// Tests for a divisor that may make the hardware fault, and for operands that a double may not
// hold.
static LLVMValueRef needs_integers(const ir *code, LLVMValueRef division) {
    LLVMValueRef b = LLVMGetOperand(division, 1),
                 odd = ir_compare_const(code, LLVMIntULE, ir_apply_const(code, LLVMAdd, b, 1), 1);
    if (ir_element_type(division) == code->i64) {
        LLVMValueRef either = ir_apply(
            code, LLVMOr, b, LLVMBuildFreeze(code->builder, LLVMGetOperand(division, 0), ""));
        odd =
            ir_apply(code, LLVMOr, odd,
                     ir_compare_const(code, LLVMIntUGE, either, UINT64_C(1) << (DBL_MANT_DIG - 1)));
    }
    return ir_call_intrinsic(code, "llvm.vector.reduce.or", &odd, 1);
}

static void select_division(const ir *code, LLVMValueRef division, bool converts_longs) {
    LLVMTypeRef element = ir_element_type(division);
    if (lanes_of(division) < MIN_DIVIDED_LANES || LLVMIsAConstant(LLVMGetOperand(division, 1)) ||
        (element != code->i32 && (element != code->i64 || !converts_longs)))
        return;
    ir_before(code, division);
    bool is_signed = ir_has_opcode(division, LLVMSDiv) || ir_has_opcode(division, LLVMSRem);
    LLVMValueRef quick = divide_as_doubles(code, division, is_signed);
    branch_around(code, division, LLVMBuildNot(code->builder, needs_integers(code, division), ""),
                  quick);
}

void offer_vector_rsqrt(ir *code) {
    if (!ir_calls_of(code, LATE_RSQRT).count)
        return;
    LLVMValueRef scalar = LLVMGetNamedFunction(code->module, LATE_RSQRT);
    SCOPED(list) forms = {0};
    const char *names = "";
    for (unsigned lanes = 4; lanes <= MAX_VECTOR_BYTES / sizeof(float); lanes *= 2) {
        list_add(&forms, declare_vector_form(code, scalar, lanes));
        names = arena_printf(&code->memory, "%s,_ZGV_LLVM_N%uv_" LATE_RSQRT "(%s)", names, lanes,
                             ir_name(forms.items[forms.count - 1]));
    }
    ir_add_text_attribute(code, scalar, "vector-function-abi-variant", names + 1);
    LLVMValueRef kept = ir_add_global(code, KEPT_FUNCTIONS, ir_array(code->pointer, &forms), false);
    LLVMSetLinkage(kept, LLVMAppendingLinkage);
    LLVMSetSection(kept, "llvm.metadata");
}

void select_instructions(compilation *compile) {
    ir *code = &compile->code;
    bool has_them = has_avx512(compile);
    ir_delete_global(code, KEPT_FUNCTIONS);
    if (has_them && !compile->is_any_portable) // which of two NaNs is the result would show there
        select_ranges(code);
    each_in_module(next, code->module) {
        if (ir_calls(next, LATE_RSQRT))
            lower_rsqrt(compile, next, has_them);
        else if (ir_is_division(next))
            select_division(code, next, has_them);
    }
    finalize_for_host(compile);
}
