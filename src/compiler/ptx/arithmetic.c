// Translates PTX's arithmetic, comparisons and conversions. `ftz` only permits flushing here.
#include "compiler/ptx/translator.h"

#include <cuda/detail/library.h>

enum { NO_ROUNDING = 4 };

// These are in the order of the library's directions.
static const char *const roundings[] = {"rn", "rz", "rp", "rm"};
static const char *const integer_roundings[] = {"rni", "rzi", "rpi", "rmi"};

static LLVMValueRef apply_intrinsic(const translator *state, const char *name, LLVMValueRef a,
                                    LLVMValueRef b) {
    return ir_call_intrinsic(state->code, name, (LLVMValueRef[]){a, b}, b ? 2 : 1);
}

// Reals

static void give_real(translator *state, LLVMValueRef value) {
    take(state, "ftz");
    if (take(state, "sat")) {
        value = apply_intrinsic(state, "llvm.maximumnum", value, ir_const_fp(value, 0));
        value = apply_intrinsic(state, "llvm.minimumnum", value, ir_const_fp(value, 1));
    }
    give(state, value);
}

// Returns a call of the library if the instruction has a directed rounding, and else NULL.
static LLVMValueRef round_directed(translator *state, const char *name, LLVMValueRef *operands,
                                   unsigned count) {
    ir *code = state->code;
    int rounding = TAKE_CHOICE(state, roundings, FERRY_ROUND_rn_);
    bool is_float = ir_is_kind(*operands, LLVMFloatTypeKind);
    state->has_failed |= rounding && !is_float && !ir_is_kind(*operands, LLVMDoubleTypeKind);
    if (!rounding || state->has_failed)
        return NULL;
    operands[count] = ir_i32(code, (unsigned)rounding);
    return ir_call_named(code,
                         arena_printf(&code->memory, OPERATION("%s_f%d"), name, is_float ? 32 : 64),
                         LLVMTypeOf(*operands), operands, count + 1);
}

static void give_rounded(translator *state, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b) {
    const char *name = opcode == LLVMFAdd ? "add" : opcode == LLVMFMul ? "mul" : "div";
    LLVMValueRef directed = round_directed(state, name, (LLVMValueRef[]){a, b, NULL}, 2);
    take(state, "approx full");
    give_real(state, directed ? directed : ir_apply(state->code, opcode, a, b));
}

static void give_fused(translator *state, LLVMValueRef a, LLVMValueRef b, LLVMValueRef c) {
    LLVMValueRef operands[] = {a, b, c, NULL}, directed = round_directed(state, "fma", operands, 3);
    give_real(state, directed ? directed : ir_call_intrinsic(state->code, "llvm.fma", operands, 3));
}

static void reciprocal(translator *state, int of_root) {
    LLVMValueRef a = next(state, take_type(state, "f"));
    give_rounded(state, LLVMFDiv, ir_const_fp(a, 1),
                 of_root ? apply_intrinsic(state, "llvm.sqrt", a, NULL) : a);
}

enum { SQRT, EXP2, LOG2, SIN, COS, TANH };

static void elementary(translator *state, int how) {
    static const char *const names[] = {"llvm.sqrt", "llvm.exp2", "llvm.log2",
                                        "llvm.sin",  "llvm.cos",  "llvm.tanh"};
    LLVMValueRef a = next(state, take_type(state, "f"));
    LLVMValueRef result =
        how == SQRT ? round_directed(state, "sqrt", (LLVMValueRef[]){a, NULL}, 1) : NULL;
    result = result ? result : apply_intrinsic(state, names[how], a, NULL);
    if (take(state, "approx"))
        LLVMSetFastMathFlags(result, LLVMFastMathApproxFunc);
    give_real(state, result);
}

// Integers and reals

static LLVMValueRef carry_flag(const ir *code) {
    return ir_call_named(code, CARRY_MARKER, code->pointer, NULL, 0);
}

// `cc` sets the carry flag, which for a subtraction is the borrow.
static void give_sum(translator *state, LLVMOpcode opcode, LLVMValueRef a, LLVMValueRef b,
                     bool takes_carry) {
    const ir *code = state->code;
    LLVMValueRef carry =
        takes_carry ? ir_load(code, code->i1, carry_flag(code), 1) : LLVMConstNull(code->i1);
    state->takes_earlier_carry |= takes_carry && !state->has_set_carry;
    LLVMValueRef sum = ir_apply(code, opcode, ir_apply(code, opcode, a, b),
                                ir_resize(code, carry, LLVMTypeOf(a), false));
    give(state, sum);
    if (!take(state, "cc"))
        return;
    state->has_set_carry = true;
    LLVMValueRef low = opcode == LLVMAdd ? sum : a, high = opcode == LLVMAdd ? a : b;
    ir_store(code,
             ir_select(code, carry, ir_compare(code, LLVMIntULE, low, high),
                       ir_compare(code, LLVMIntULT, low, high)),
             carry_flag(code), 1);
}

enum { SUBTRACTS = 1, ADDS = 1, TAKES_CARRY = 2 };

static void add(translator *state, int how) {
    ptx_type type = take_type(state, "usf");
    LLVMValueRef a = next(state, type), b = next(state, type);
    if (type.kind == 'f')
        give_rounded(state, LLVMFAdd, a,
                     how & SUBTRACTS ? LLVMBuildFNeg(state->code->builder, b, "") : b);
    else
        give_sum(state, how & SUBTRACTS ? LLVMSub : LLVMAdd, a, b, how & TAKES_CARRY);
}

static LLVMValueRef integer_product(translator *state, ptx_type type, LLVMValueRef a,
                                    LLVMValueRef b) {
    static const char *const parts[] = {"lo", "hi", "wide"};
    enum { LOW, HIGH };
    const ir *code = state->code;
    int part = TAKE_CHOICE(state, parts, -1);
    if (part == LOW)
        return ir_apply(code, LLVMMul, a, b);
    LLVMTypeRef wide = ir_integer(code, 2 * (uint64_t)type.bits);
    LLVMValueRef all = ir_apply(code, LLVMMul, ir_resize(code, a, wide, type.kind == 's'),
                                ir_resize(code, b, wide, type.kind == 's'));
    return part == HIGH
               ? ir_resize(code, ir_apply_const(code, LLVMLShr, all, type.bits), type.type, false)
               : all;
}

static void multiply(translator *state, int how) {
    ptx_type type = take_type(state, "usf");
    LLVMValueRef a = next(state, type), b = next(state, type);
    if (type.kind == 'f' && how & ADDS) {
        give_fused(state, a, b, next(state, type));
    } else if (type.kind == 'f') {
        give_rounded(state, LLVMFMul, a, b);
    } else {
        LLVMValueRef product = integer_product(state, type, a, b);
        ptx_type sum = integer_type(state, type.kind, ir_width(product));
        give_sum(state, LLVMAdd, product, how & ADDS ? next(state, sum) : LLVMConstNull(sum.type),
                 how & TAKES_CARRY);
    }
}

static void divide(translator *state, int is_remainder) {
    ptx_type type = take_type(state, is_remainder ? "us" : "usf");
    LLVMValueRef a = next(state, type), b = next(state, type);
    LLVMOpcode opcodes[2][2] = {{LLVMUDiv, LLVMSDiv}, {LLVMURem, LLVMSRem}};
    if (type.kind == 'f')
        give_rounded(state, LLVMFDiv, a, b);
    else
        give(state, ir_apply(state->code, opcodes[is_remainder][type.kind == 's'], a, b));
}

static void extreme(translator *state, int is_most) {
    static const char *const names[][2] = {{"llvm.umin", "llvm.umax"},
                                           {"llvm.smin", "llvm.smax"},
                                           {"llvm.minimumnum", "llvm.maximumnum"}};
    ptx_type type = take_type(state, "usf");
    LLVMValueRef a = next(state, type), b = next(state, type);
    take(state, "ftz");
    give(state,
         apply_intrinsic(state, names[type.kind == 'f' ? 2 : type.kind == 's'][is_most], a, b));
}

static void negate(translator *state, int if_negative) {
    const ir *code = state->code;
    ptx_type type = take_type(state, "sf");
    LLVMValueRef a = next(state, type);
    if (type.kind == 'f')
        give_real(state, if_negative ? apply_intrinsic(state, "llvm.fabs", a, NULL)
                                     : LLVMBuildFNeg(code->builder, a, ""));
    else
        give(state, if_negative ? apply_intrinsic(state, "llvm.abs", a, LLVMConstNull(code->i1))
                                : LLVMBuildNeg(code->builder, a, ""));
}

static void dot_product(translator *state, int is_dp2a) {
    static const char *const halves[] = {"lo", "hi"};
    const ir *code = state->code;
    unsigned signs = take_type(state, "us").kind == 's';
    signs |= take_type(state, "us").kind == 's' ? 2 : 0;
    LLVMValueRef a = next_word(state), b = next_word(state), sum = next_word(state);
    give(state, is_dp2a
                    ? CALL(state, OPERATION("dot2"), code->i32, a, b, sum, ir_i32(code, signs),
                           ir_i32(code, (unsigned)TAKE_CHOICE(state, halves, -1)))
                    : CALL(state, OPERATION("dot4"), code->i32, a, b, sum, ir_i32(code, signs)));
}

// Comparisons

static LLVMValueRef compare(translator *state, ptx_type type, LLVMValueRef a, LLVMValueRef b) {
    // Each is in the order of LLVM's predicates, the first from `oeq` on and the second from `eq`.
    static const char *const real_tests[] = {"eq",  "gt",  "ge",  "lt",  "le",  "ne",  "num",
                                             "nan", "equ", "gtu", "geu", "ltu", "leu", "neu"};
    static const char *const tests[] = {"eq", "ne", "gt hi", "ge hs", "lt lo", "le ls"};
    if (type.kind == 'f')
        return ir_compare_fp(state->code,
                             LLVMRealOEQ + (unsigned)TAKE_CHOICE(state, real_tests, -1), a, b);
    LLVMIntPredicate test = LLVMIntEQ + (unsigned)TAKE_CHOICE(state, tests, -1);
    bool is_signed = type.kind == 's' && test >= LLVMIntUGT;
    return ir_compare(state->code, is_signed ? test + (LLVMIntSGT - LLVMIntUGT) : test, a, b);
}

static void set_predicate(translator *state, int unused) {
    static const char *const combiners[] = {"and", "or", "xor"};
    (void)unused;
    const ir *code = state->code;
    ptx_type type = take_type(state, "busf");
    LLVMValueRef a = next(state, type), b = next(state, type), holds = compare(state, type, a, b);
    LLVMOpcode opcode = LLVMAnd + (unsigned)TAKE_CHOICE(state, combiners, 0);
    LLVMValueRef other = has_operand(state) ? next_predicate(state) : LLVMConstAllOnes(code->i1);
    take(state, "ftz");
    if (ir_width(holds))
        give_both(state, ir_apply(code, opcode, holds, other),
                  ir_apply(code, opcode, LLVMBuildNot(code->builder, holds, ""), other));
    state->has_failed |= !ir_width(holds);
}

static void select_by_predicate(translator *state, int unused) {
    (void)unused;
    ptx_type type = take_type(state, "busf");
    LLVMValueRef a = next(state, type), b = next(state, type);
    give(state, ir_select(state->code, next_predicate(state), a, b));
}

// Conversions

static LLVMValueRef convert_in_library(translator *state, LLVMValueRef value, ptx_type from,
                                       ptx_type to, int rounding) {
    ir *code = state->code;
    state->has_failed |= to.bits < 32;
    if (state->has_failed)
        return LLVMConstNull(to.type);
    if (from.bits < 32)
        value = from.kind == 'f' ? LLVMBuildFPExt(code->builder, value,
                                                  LLVMFloatTypeInContext(code->context), "")
                                 : ir_resize(code, value, code->i32, from.kind == 's');
    const char *name = arena_printf(&code->memory, OPERATION("%c%zu_to_%c%u"), from.kind,
                                    (size_t)larger(from.bits, 32), to.kind, to.bits);
    return CALL(state, name, to.type, value, ir_i32(code, (unsigned)rounding));
}

static LLVMValueRef convert_to_real(translator *state, LLVMValueRef value, ptx_type from,
                                    ptx_type to) {
    static const char *const rounders[] = {"llvm.rint", "llvm.trunc", "llvm.ceil", "llvm.floor"};
    int rounding = TAKE_CHOICE(state, roundings, FERRY_ROUND_rn_);
    if (from.kind != 'f' || (rounding && to.bits < from.bits))
        return convert_in_library(state, value, from, to, rounding);
    int whole = TAKE_CHOICE(state, integer_roundings, NO_ROUNDING);
    value = whole == NO_ROUNDING ? value : apply_intrinsic(state, rounders[whole], value, NULL);
    return LLVMBuildFPCast(state->code->builder, value, to.type, "");
}

// These round a float for the matrix units. Each gives the result's bits in a word.

static LLVMValueRef to_tf32(const translator *state, LLVMValueRef value) {
    const ir *code = state->code;
    LLVMValueRef bits = ir_bitcast(code, value, code->i32),
                 is_finite = ir_compare_const(
                     code, LLVMIntULT, ir_apply_const(code, LLVMAnd, bits, INT32_MAX), 0x7f800000),
                 raised = ir_apply_const(code, LLVMAdd, bits, 0x1000);
    return ir_select(code, is_finite, ir_apply_const(code, LLVMAnd, raised, ~0x1fffU), bits);
}

static LLVMValueRef to_bfloat(const translator *state, LLVMValueRef value) {
    const ir *code = state->code;
    LLVMValueRef bits = ir_bitcast(code, value, code->i32),
                 odd = ir_apply_const(code, LLVMAnd, ir_apply_const(code, LLVMLShr, bits, 16), 1),
                 raised = ir_apply(code, LLVMAdd, ir_apply_const(code, LLVMAdd, bits, 0x7fff), odd);
    return ir_select(code, ir_compare_fp(code, LLVMRealUNO, value, value), ir_i32(code, 0x7fff),
                     ir_apply_const(code, LLVMLShr, raised, 16));
}

static LLVMValueRef to_half(const translator *state, LLVMValueRef value) {
    const ir *code = state->code;
    value = LLVMBuildFPTrunc(code->builder, value, LLVMHalfTypeInContext(code->context), "");
    return ir_resize(code, ir_bitcast(code, value, ir_integer(code, 16)), code->i32, false);
}

// Returns false if the result has another type. The first of two operands gives the upper half.
static bool convert_to_factor(translator *state) {
    static const struct {
        const char *type, *rounding;
        LLVMValueRef (*round)(const translator *state, LLVMValueRef value);
    } forms[] = {{"tf32", "rna", to_tf32},
                 {"bf16", "rn", to_bfloat},
                 {"bf16x2", "rn", to_bfloat},
                 {"f16x2", "rn", to_half}};
    const ir *code = state->code;
    for (size_t i = 0; i < LENGTH(forms); i++) {
        if (!take_at(state, state->instruction->words.count - 2, forms[i].type))
            continue;
        state->has_failed |= !take(state, forms[i].rounding) || !take(state, "f32");
        ptx_type from = {'f', 32, LLVMFloatTypeInContext(code->context)};
        LLVMValueRef bits = forms[i].round(state, next(state, from));
        if (ends_with(forms[i].type, "x2"))
            bits = ir_apply(code, LLVMOr, ir_apply_const(code, LLVMShl, bits, 16),
                            forms[i].round(state, next(state, from)));
        give(state, bits);
        return true;
    }
    return false;
}

static void convert(translator *state, int unused) {
    (void)unused;
    if (convert_to_factor(state))
        return;
    ptx_type to = take_type(state, "usf"), from = take_type(state, "usf");
    LLVMValueRef value = next(state, from);
    if (LLVMGetTypeKind(to.type) == LLVMVectorTypeKind || ir_is_kind(value, LLVMVectorTypeKind)) {
        state->has_failed = true;
    } else if (to.kind == 'f') {
        give_real(state, convert_to_real(state, value, from, to));
    } else {
        while (from.kind == 'f' && take(state, "ftz sat"))
            ;
        value = from.kind == 'f' ? convert_in_library(state, value, from, to,
                                                      TAKE_CHOICE(state, integer_roundings, -1))
                                 : ir_resize(state->code, value, to.type, from.kind == 's');
        write_operand(state, destination(state), value, to.kind == 's');
    }
}

// clang-format off
const ptx_rule ptx_arithmetic_rules[] = {
    {"add", add, 0, true},                 {"addc", add, TAKES_CARRY, true},
    {"sub", add, SUBTRACTS, true},         {"subc", add, SUBTRACTS | TAKES_CARRY, true},
    {"mul", multiply, 0, true},            {"madc", multiply, ADDS | TAKES_CARRY, true},
    {"mad", multiply, ADDS, true},         {"fma", multiply, ADDS, true},
    {"div", divide, false, true},          {"rem", divide, true, true},
    {"min", extreme, false, true},         {"max", extreme, true, true},
    {"neg", negate, false, true},          {"abs", negate, true, true},
    {"dp4a", dot_product, false, true},    {"dp2a", dot_product, true, true},
    {"rcp", reciprocal, false, true},      {"rsqrt", reciprocal, true, true},
    {"sqrt", elementary, SQRT, true},      {"tanh", elementary, TANH, true},
    {"ex2", elementary, EXP2, true},       {"lg2", elementary, LOG2, true},
    {"sin", elementary, SIN, true},        {"cos", elementary, COS, true},
    {"setp", set_predicate, 0, true},      {"selp", select_by_predicate, 0, true},
    {"cvt", convert, 0, true},             {0},
};
// clang-format on
