// Translates PTX's moves, logic, shifts and bit fields.
#include "compiler/ptx/translator.h"

static void move(translator *state, int is_inverted) {
    LLVMValueRef a = next(state, take_type(state, is_inverted ? "bp" : "busfp"));
    give(state, is_inverted ? LLVMBuildNot(state->code->builder, a, "") : a);
}

static void logic(translator *state, int opcode) {
    ptx_type type = take_type(state, "bp");
    LLVMValueRef a = next(state, type);
    give(state, ir_apply(state->code, (LLVMOpcode)opcode, a, next(state, type)));
}

// Each bit of the table's index selects between its two halves, by one operand.
static LLVMValueRef look_up(const ir *code, LLVMValueRef table, const LLVMValueRef *operands,
                            unsigned count) {
    if (count == 0)
        return LLVMBuildNeg(code->builder, ir_apply_const(code, LLVMAnd, table, 1), "");
    LLVMValueRef low = look_up(code, table, operands + 1, count - 1),
                 high = look_up(code, ir_apply_const(code, LLVMLShr, table, 1U << (count - 1)),
                                operands + 1, count - 1);
    return ir_apply(code, LLVMXor, low,
                    ir_apply(code, LLVMAnd, *operands, ir_apply(code, LLVMXor, low, high)));
}

static void logic_by_table(translator *state, int unused) {
    (void)unused;
    take(state, "b32");
    LLVMValueRef a = next_word(state), b = next_word(state), c = next_word(state);
    give(state, look_up(state->code, next_word(state), (LLVMValueRef[]){a, b, c}, 3));
}

static LLVMValueRef at_most(const ir *code, LLVMValueRef word, unsigned limit) {
    return ir_call_intrinsic(code, "llvm.umin", (LLVMValueRef[]){word, ir_i32(code, limit)}, 2);
}

// The amount is a word. One beyond the value's width shifts everything out.
static LLVMValueRef shift_by(const ir *code, LLVMOpcode opcode, LLVMValueRef value,
                             LLVMValueRef amount) {
    LLVMValueRef most = at_most(code, amount, ir_width(value) - 1);
    LLVMValueRef shifted =
        ir_apply(code, opcode, value, ir_resize(code, most, LLVMTypeOf(value), false));
    return opcode == LLVMAShr ? shifted
                              : ir_select(code, ir_compare(code, LLVMIntEQ, most, amount), shifted,
                                          ir_const_int(value, 0));
}

static void shift(translator *state, int is_right) {
    ptx_type type = take_type(state, "bus");
    LLVMValueRef a = next(state, type);
    LLVMOpcode right = type.kind == 's' ? LLVMAShr : LLVMLShr;
    give(state, shift_by(state->code, is_right ? right : LLVMShl, a, next_word(state)));
}

static bool take_clamp(translator *state) {
    static const char *const modes[] = {"wrap", "clamp"};
    take(state, "b32");
    return TAKE_CHOICE(state, modes, -1);
}

static void funnel_shift(translator *state, int unused) {
    static const char *const sides[] = {"l", "r"};
    (void)unused;
    const ir *code = state->code;
    LLVMValueRef low = next_word(state), high = next_word(state), amount = next_word(state);
    bool is_right = TAKE_CHOICE(state, sides, -1);
    LLVMValueRef result = ir_call_intrinsic(code, is_right ? "llvm.fshr" : "llvm.fshl",
                                            (LLVMValueRef[]){high, low, amount}, 3);
    LLVMValueRef fits = ir_compare_const(code, LLVMIntULT, amount, 32);
    give(state, take_clamp(state) ? ir_select(code, fits, result, is_right ? high : low) : result);
}

static LLVMValueRef low_bits(const ir *code, LLVMTypeRef type, LLVMValueRef count) {
    return LLVMBuildNot(code->builder, shift_by(code, LLVMShl, LLVMConstAllOnes(type), count), "");
}

static LLVMValueRef next_bits(translator *state, unsigned mask) {
    return ir_apply_const(state->code, LLVMAnd, next_word(state), mask);
}

static void make_mask(translator *state, int unused) {
    (void)unused;
    const ir *code = state->code;
    unsigned kept = take_clamp(state) ? UINT32_MAX : 31;
    LLVMValueRef first = next_bits(state, kept), count = next_bits(state, kept);
    give(state, shift_by(code, LLVMShl, low_bits(code, code->i32, count), first));
}

static void extract_field(translator *state, int unused) {
    (void)unused;
    const ir *code = state->code;
    ptx_type type = take_type(state, "us");
    LLVMValueRef a = next(state, type), first = next_bits(state, UINT8_MAX),
                 mask = low_bits(code, type.type, next_bits(state, UINT8_MAX));
    LLVMValueRef field = ir_apply(code, LLVMAnd, mask,
                                  shift_by(code, type.kind == 's' ? LLVMAShr : LLVMLShr, a, first));
    LLVMValueRef sign = ir_apply(code, LLVMXor, mask, ir_apply_const(code, LLVMLShr, mask, 1));
    give(state, type.kind == 's'
                    ? ir_apply(code, LLVMSub, ir_apply(code, LLVMXor, field, sign), sign)
                    : field);
}

static void insert_field(translator *state, int unused) {
    (void)unused;
    const ir *code = state->code;
    ptx_type type = take_type(state, "b");
    LLVMValueRef field = next(state, type), into = next(state, type),
                 first = next_bits(state, UINT8_MAX), count = next_bits(state, UINT8_MAX);
    LLVMValueRef mask = shift_by(code, LLVMShl, low_bits(code, type.type, count), first);
    LLVMValueRef change = ir_apply(code, LLVMXor, into, shift_by(code, LLVMShl, field, first));
    give(state, ir_apply(code, LLVMXor, into, ir_apply(code, LLVMAnd, change, mask)));
}

static LLVMValueRef leading_zeros(const ir *code, LLVMValueRef value) {
    return ir_call_intrinsic(code, "llvm.ctlz", (LLVMValueRef[]){value, LLVMConstNull(code->i1)},
                             2);
}

enum { POPULATION, LEADING_ZEROS, REVERSAL };

static void survey_bits(translator *state, int how) {
    LLVMValueRef a = next(state, take_type(state, "b"));
    give(state,
         how == LEADING_ZEROS
             ? leading_zeros(state->code, a)
             : ir_call_intrinsic(state->code, how == POPULATION ? "llvm.ctpop" : "llvm.bitreverse",
                                 &a, 1));
}

// Finds the highest bit that differs from the sign, or gives all ones.
static void find_bit(translator *state, int unused) {
    (void)unused;
    const ir *code = state->code;
    ptx_type type = take_type(state, "us");
    LLVMValueRef a = next(state, type);
    if (type.kind == 's')
        a = ir_apply(code, LLVMXor, a, ir_apply_const(code, LLVMAShr, a, type.bits - 1));
    LLVMValueRef zeros = ir_resize(code, leading_zeros(code, a), code->i32, false);
    LLVMValueRef found = take(state, "shiftamt")
                             ? zeros
                             : ir_apply(code, LLVMSub, ir_i32(code, type.bits - 1), zeros);
    give(state,
         ir_select(code, ir_compare_const(code, LLVMIntEQ, a, 0), ir_i32(code, UINT32_MAX), found));
}

static void permute(translator *state, int unused) {
    (void)unused;
    take(state, "b32");
    LLVMValueRef low = next_word(state), high = next_word(state), selector = next_word(state);
    give(state, CALL(state, OPERATION("permute"), state->code->i32, low, high, selector));
}

// clang-format off
const ptx_rule ptx_bit_rules[] = {
    {"mov", move, false, true},              {"not", move, true, true},
    {"and", logic, LLVMAnd, true},           {"or", logic, LLVMOr, true},
    {"xor", logic, LLVMXor, true},           {"lop3", logic_by_table, 0, true},
    {"shl", shift, false, true},             {"shr", shift, true, true},
    {"shf", funnel_shift, 0, true},          {"bmsk", make_mask, 0, true},
    {"bfe", extract_field, 0, true},         {"bfi", insert_field, 0, true},
    {"popc", survey_bits, POPULATION, true}, {"clz", survey_bits, LEADING_ZEROS, true},
    {"brev", survey_bits, REVERSAL, true},   {"bfind", find_bit, 0, true},
    {"prmt", permute, 0, true},              {0},
};
// clang-format on
