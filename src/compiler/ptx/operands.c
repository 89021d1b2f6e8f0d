// Takes an instruction's modifiers, and reads and writes its operands.
#include "compiler/ptx/translator.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WORDS = 64 };

bool take_at(translator *state, size_t index, const char *patterns) {
    if (index >= MAX_WORDS || state->taken_words >> index & 1 ||
        !match_word(state->instruction->words.items[index], patterns))
        return false;
    state->taken_words |= UINT64_C(1) << index;
    return true;
}

static const char *take_word(translator *state, const char *patterns) {
    const list *words = &state->instruction->words;
    for (size_t i = 1; i < words->count; i++)
        if (take_at(state, i, patterns))
            return words->items[i];
    return NULL;
}

bool take(translator *state, const char *patterns) {
    return take_word(state, patterns);
}

int take_choice(translator *state, const char *const *words, size_t count, int otherwise) {
    for (size_t i = 0; i < count; i++)
        if (take(state, words[i]))
            return (int)i;
    state->has_failed |= otherwise < 0;
    return otherwise < 0 ? 0 : otherwise;
}

ptx_type integer_type(const translator *state, char kind, unsigned bits) {
    return (ptx_type){kind, bits, ir_integer(state->code, bits)};
}

static ptx_type real_type(const translator *state, unsigned bits) {
    LLVMContextRef context = state->code->context;
    return (ptx_type){'f', bits,
                      bits == 16   ? LLVMHalfTypeInContext(context)
                      : bits == 32 ? LLVMFloatTypeInContext(context)
                                   : LLVMDoubleTypeInContext(context)};
}

ptx_type take_type(translator *state, const char *kinds) {
    const char *name =
        take_word(state, "pred b8 b16 b32 b64 u8 u16 u32 u64 s8 s16 s32 s64 f16 f16x2 f32 f64");
    if (!name || !strchr(kinds, *name)) {
        state->has_failed = true;
        return *kinds == 'f' ? real_type(state, 32) : integer_type(state, *kinds, 32);
    }
    if (ends_with(name, "x2"))
        return (ptx_type){'f', 32, LLVMVectorType(real_type(state, 16).type, 2)};
    unsigned bits = *name == 'p' ? 1 : (unsigned)strtoul(name + 1, NULL, 10);
    return *name == 'f' ? real_type(state, bits) : integer_type(state, *name, bits);
}

bool has_operand(const translator *state) {
    return state->taken_operands < state->instruction->operands.count;
}

static const ptx_operand *operand_at(const translator *state, size_t index) {
    static const ptx_operand missing = {.kind = PTX_PAIR};
    const ptx_operand *found = list_at(&state->instruction->operands, index);
    return found ? found : &missing;
}

const ptx_operand *take_operand(translator *state) {
    return operand_at(state, state->taken_operands++);
}

const ptx_operand *destination(const translator *state) {
    return operand_at(state, 0);
}

// Returns a variable, an input's value, or NULL.
static LLVMValueRef find_place(const translator *state, const ptx_operand *operand) {
    if (operand->kind == PTX_ARGUMENT)
        return list_at(&state->arguments, operand->number);
    for (size_t i = state->registers.count; operand->kind == PTX_NAME && i > 0; i -= 2)
        if (strcmp(state->registers.items[i - 2], operand->name) == 0)
            return state->registers.items[i - 1];
    return NULL;
}

LLVMValueRef read_as_it_is(translator *state, const ptx_operand *operand) {
    LLVMValueRef place = find_place(state, operand);
    if (place && LLVMIsAAllocaInst(place))
        return LLVMBuildLoad2(state->code->builder, LLVMGetAllocatedType(place), place, "");
    if (place || operand->kind != PTX_NAME)
        return place;
    LLVMValueRef special = read_special_register(state, operand->name);
    state->unknown_name = special ? state->unknown_name : operand->name;
    return special;
}

static LLVMValueRef bits_of(const ir *code, LLVMValueRef value) {
    return ir_width(value) ? value
                           : reinterpret(code, value,
                                         ir_integer(code, 8 * ir_size_of(code, LLVMTypeOf(value))));
}

// Returns the width of each part of a vector operand, or 0 if the parts cannot make up the whole.
static unsigned part_bits(translator *state, const ptx_operand *vector, unsigned bits) {
    size_t count = vector->parts.count;
    state->has_failed |= bits % (8 * count) != 0;
    return bits % (8 * count) ? 0 : bits / (unsigned)count;
}

static LLVMValueRef join_parts(translator *state, const ptx_operand *vector, unsigned bits) {
    unsigned each = part_bits(state, vector, bits);
    if (!each)
        return NULL;
    ptx_type part = integer_type(state, 'b', each);
    LLVMValueRef whole = LLVMGetPoison(LLVMVectorType(part.type, bits / each));
    for (unsigned i = 0; i < bits / each; i++)
        whole = ir_with_element(state->code, whole, i,
                                read_operand(state, vector->parts.items[i], part));
    return whole;
}

static LLVMValueRef read_value(translator *state, const ptx_operand *operand, ptx_type type) {
    if (operand->kind == PTX_INTEGER && type.kind != 'f')
        return ir_i64(state->code, type.bits == 1 ? operand->number != 0 : operand->number);
    if (operand->kind == PTX_REAL && type.bits >= 32)
        return LLVMConstReal(real_type(state, type.bits).type, operand->real);
    return operand->kind == PTX_VECTOR ? join_parts(state, operand, type.bits)
                                       : read_as_it_is(state, operand);
}

// An immediate operand may be narrower than the type, and keeps its sign.
LLVMValueRef read_operand(translator *state, const ptx_operand *operand, ptx_type type) {
    const ir *code = state->code;
    LLVMValueRef value = read_value(state, operand, type);
    if (!value) {
        state->has_failed = true;
        return LLVMConstNull(type.type);
    }
    if (operand->kind != PTX_VECTOR)
        value = ir_resize(code, bits_of(code, value), ir_integer(code, type.bits),
                          ir_width(value) >= 32 || type.kind == 's');
    value = operand->is_negated ? LLVMBuildNot(code->builder, value, "") : value;
    return ir_bitcast(code, value, type.type);
}

static void write_parts(translator *state, const ptx_operand *vector, LLVMValueRef value,
                        bool is_signed) {
    const ir *code = state->code;
    unsigned bits = 8 * (unsigned)ir_size_of(code, LLVMTypeOf(value));
    unsigned each = part_bits(state, vector, ir_width(value) == 1 ? 1 : bits);
    if (!each)
        return;
    value = ir_bitcast(code, value, LLVMVectorType(ir_integer(code, each), bits / each));
    for (unsigned i = 0; i < bits / each; i++)
        write_operand(state, vector->parts.items[i], ir_element(code, value, i), is_signed);
}

void write_operand(translator *state, const ptx_operand *operand, LLVMValueRef value,
                   bool is_signed) {
    const ir *code = state->code;
    LLVMValueRef place = find_place(state, operand);
    if (operand->kind == PTX_VECTOR)
        write_parts(state, operand, value, is_signed);
    else if (place && LLVMIsAAllocaInst(place))
        LLVMBuildStore(
            code->builder,
            ir_resize(code, bits_of(code, value), LLVMGetAllocatedType(place), is_signed), place);
    else
        state->has_failed |= operand->kind != PTX_NAME || strcmp(operand->name, "_") != 0;
}

LLVMValueRef next(translator *state, ptx_type type) {
    return read_operand(state, take_operand(state), type);
}

LLVMValueRef next_word(translator *state) {
    return next(state, integer_type(state, 'u', 32));
}

LLVMValueRef next_predicate(translator *state) {
    return next(state, integer_type(state, 'p', 1));
}

void give(translator *state, LLVMValueRef value) {
    write_operand(state, destination(state), value, false);
}

void give_both(translator *state, LLVMValueRef first, LLVMValueRef second) {
    const list *parts = &destination(state)->parts;
    if (destination(state)->kind != PTX_PAIR || !parts->count) {
        give(state, first);
        return;
    }
    write_operand(state, parts->items[0], first, false);
    write_operand(state, parts->items[1], second, false);
}
