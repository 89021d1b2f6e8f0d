// Turns a sum of four products of the bytes of two words into one `dp4a`. SYCL programs spell that
// out, as do `dot_acc` and the migration tool's `dp4a`, and LLVM 22.1 does not recognize it.
//
// This runs before the optimizer, which would merge each word's masks and shifts into its bytes.
#include "compiler/targets/nvptx/nvptx.h"

enum { WORD_BYTES = 4, ONES = 0x01010101, MAX_DEPTH = 12 };

// A byte of an integer is zero, or byte `index` of `source`, or eight copies of that byte's sign.
typedef struct origin {
    enum { ZERO, COPY, SIGN } kind;
    LLVMValueRef source;
    unsigned index;
} origin;

// A byte that has been extended to a word.
typedef struct factor {
    origin low;
    bool is_signed;
} factor;

static origin trace(LLVMValueRef value, unsigned index, unsigned depth);

static origin trace_extended(LLVMValueRef value, unsigned index, bool is_signed, unsigned depth) {
    unsigned bytes = ir_width(value) / 8;
    if (index < bytes)
        return trace(value, index, depth);
    origin top = is_signed ? trace(value, bytes - 1, depth) : (origin){.kind = ZERO};
    top.kind = top.kind == ZERO ? ZERO : SIGN;
    return top;
}

// Returns an integer constant of up to 64 bits that is the second operand, or else `otherwise`.
static uint64_t constant_operand(LLVMValueRef value, uint64_t otherwise) {
    return LLVMIsAConstantInt(LLVMGetOperand(value, 1)) ? ir_int_at(value, 1) : otherwise;
}

static origin trace_shift(LLVMValueRef shift, unsigned index, unsigned depth) {
    uint64_t bits = constant_operand(shift, 1);
    if (bits % 8 || bits >= ir_width(shift))
        return (origin){COPY, shift, index};
    LLVMValueRef shifted = LLVMGetOperand(shift, 0);
    unsigned bytes = (unsigned)bits / 8;
    if (ir_has_opcode(shift, LLVMShl))
        return index < bytes ? (origin){.kind = ZERO} : trace(shifted, index - bytes, depth);
    return trace_extended(shifted, index + bytes, ir_has_opcode(shift, LLVMAShr), depth);
}

static origin trace_mask(LLVMValueRef masked, unsigned index, unsigned depth) {
    uint8_t mask = (uint8_t)(constant_operand(masked, UINT64_MAX / 3) >> 8 * index);
    if (mask == UINT8_MAX)
        return trace(LLVMGetOperand(masked, 0), index, depth);
    return (origin){mask ? COPY : ZERO, masked, index};
}

static origin trace_union(LLVMValueRef joined, unsigned index, unsigned depth) {
    origin first = trace(LLVMGetOperand(joined, 0), index, depth),
           second = trace(LLVMGetOperand(joined, 1), index, depth);
    return first.kind == ZERO    ? second
           : second.kind == ZERO ? first
                                 : (origin){COPY, joined, index};
}

static bool is_whole_bytes(LLVMValueRef value) {
    return ir_width(value) && ir_width(value) % 8 == 0 && ir_width(value) <= 64;
}

// The value is an integer of whole bytes.
static origin trace(LLVMValueRef value, unsigned index, unsigned depth) {
    origin own = {COPY, value, index};
    if (LLVMIsAConstantInt(value) && !(uint8_t)(LLVMConstIntGetZExtValue(value) >> 8 * index))
        return (origin){.kind = ZERO};
    if (depth == MAX_DEPTH || !(LLVMIsACastInst(value) || LLVMIsABinaryOperator(value)) ||
        !is_whole_bytes(LLVMGetOperand(value, 0)))
        return own;
    switch (LLVMGetInstructionOpcode(value)) {
    case LLVMTrunc:
    case LLVMZExt:
    case LLVMSExt:
        return trace_extended(LLVMGetOperand(value, 0), index, ir_has_opcode(value, LLVMSExt),
                              depth + 1);
    case LLVMShl:
    case LLVMLShr:
    case LLVMAShr:
        return trace_shift(value, index, depth + 1);
    case LLVMAnd:
        return trace_mask(value, index, depth + 1);
    case LLVMOr:
        return trace_union(value, index, depth + 1);
    default:
        return own;
    }
}

static bool lies_after(origin byte, origin first, unsigned distance) {
    return byte.source == first.source && byte.index == first.index + distance;
}

static bool read_factor(LLVMValueRef value, factor *found) {
    found->low = trace(value, 0, 0);
    bool is_byte = found->low.kind == COPY;
    for (unsigned i = 1; is_byte && i < WORD_BYTES; i++) {
        origin high = trace(value, i, 0);
        found->is_signed = i == 1 ? high.kind == SIGN : found->is_signed;
        is_byte = found->is_signed ? high.kind == SIGN && lies_after(high, found->low, 0)
                                   : high.kind == ZERO;
    }
    return is_byte;
}

// A word may have been loaded in two halves. Packing single bytes would cost as much as it saves.
static bool is_word(const factor bytes[WORD_BYTES]) {
    for (unsigned i = 1; i < WORD_BYTES; i++)
        if (bytes[i].is_signed != bytes[0].is_signed)
            return false;
    return lies_after(bytes[1].low, bytes[0].low, 1) && lies_after(bytes[3].low, bytes[2].low, 1);
}

static LLVMValueRef build_part(const ir *code, origin first, unsigned bytes) {
    LLVMValueRef shifted = ir_apply_const(code, LLVMLShr, first.source, UINT64_C(8) * first.index);
    return ir_resize(code, ir_resize(code, shifted, ir_integer(code, UINT64_C(8) * bytes), false),
                     code->i32, false);
}

static LLVMValueRef build_word(const ir *code, const factor bytes[WORD_BYTES]) {
    if (lies_after(bytes[2].low, bytes[0].low, 2))
        return build_part(code, bytes[0].low, WORD_BYTES);
    LLVMValueRef high = ir_apply_const(code, LLVMShl, build_part(code, bytes[2].low, 2), 16);
    return ir_apply(code, LLVMOr, build_part(code, bytes[0].low, 2), high);
}

// A term that is just a byte counts as its product with one.
static bool read_term(LLVMValueRef term, unsigned index, factor *first, factor *second) {
    if (ir_has_opcode(term, LLVMMul))
        return read_factor(LLVMGetOperand(term, 0), first) &&
               read_factor(LLVMGetOperand(term, 1), second);
    *second = (factor){{COPY, ir_const_int(term, ONES), index}, false};
    return read_factor(term, first);
}

// Reads the two words whose bytes four terms multiply.
static bool read_words(void *const *terms, factor words[2][WORD_BYTES]) {
    for (unsigned i = 0; i < WORD_BYTES; i++)
        if (!read_term(terms[i], i, &words[0][i], &words[1][i]))
            return false;
    return is_word(words[0]) && is_word(words[1]);
}

static LLVMValueRef add_dot_product(ir *code, LLVMValueRef sum, factor words[2][WORD_BYTES]) {
    const char *name =
        arena_printf(&code->memory, "llvm.nvvm.idp4a.%c.%c", words[0]->is_signed ? 's' : 'u',
                     words[1]->is_signed ? 's' : 'u');
    LLVMValueRef operands[] = {build_word(code, words[0]), build_word(code, words[1]), sum};
    return ir_call(code, ir_intrinsic(code, name, NULL, 0), operands, LENGTH(operands));
}

// Whether the value is an addition that only serves another one of its block.
static bool is_partial_sum(LLVMValueRef value) {
    LLVMUseRef use = ir_has_opcode(value, LLVMAdd) ? LLVMGetFirstUse(value) : NULL;
    return use && !LLVMGetNextUse(use) && ir_has_opcode(LLVMGetUser(use), LLVMAdd) &&
           LLVMGetInstructionParent(LLVMGetUser(use)) == LLVMGetInstructionParent(value);
}

// They come in the order of the source.
static list terms_of(LLVMValueRef sum) {
    list terms = {0};
    SCOPED(list) pending = {0};
    list_add(&pending, sum);
    while (pending.count) {
        LLVMValueRef next = pending.items[--pending.count];
        if (next != sum && !is_partial_sum(next)) {
            list_add(&terms, next);
            continue;
        }
        list_add(&pending, LLVMGetOperand(next, 1));
        list_add(&pending, LLVMGetOperand(next, 0));
    }
    return terms;
}

static bool starts_dot_product(const list *terms, size_t first, factor words[2][WORD_BYTES]) {
    return first + WORD_BYTES <= terms->count && read_words(terms->items + first, words);
}

static void rewrite_sum(ir *code, LLVMValueRef sum) {
    SCOPED(list) terms = terms_of(sum);
    factor words[2][WORD_BYTES];
    bool has_any = false;
    for (size_t i = 0; i < terms.count && !has_any; i++)
        has_any = starts_dot_product(&terms, i, words);
    if (!has_any)
        return;
    ir_before(code, sum);
    LLVMValueRef total = ir_i32(code, 0);
    for (size_t i = 0; i < terms.count;) {
        bool is_dot = starts_dot_product(&terms, i, words);
        total = is_dot ? add_dot_product(code, total, words)
                       : ir_apply(code, LLVMAdd, total, terms.items[i]);
        i += is_dot ? WORD_BYTES : 1;
    }
    ir_replace(sum, total);
}

// The bytes of a small vector pass through the stack until its functions are inlined and unrolled.
static bool extends_private_byte(const compilation *compile) {
    each_in_module(next, compile->code.module) {
        if ((!LLVMIsASExtInst(next) && !LLVMIsAZExtInst(next)) || ir_width(next) != 32)
            continue;
        LLVMValueRef byte = LLVMGetOperand(next, 0);
        if (!LLVMIsALoadInst(byte) || ir_width(byte) != 8)
            continue;
        LLVMValueRef base = ir_base_of(ir_address_of(byte));
        if (LLVMIsAAllocaInst(base) ||
            (ir_function_of(next) != compile->entry && !LLVMIsALoadInst(base)))
            return true;
    }
    return false;
}

void form_dot_products(compilation *compile) {
    ir *code = &compile->code;
    if (compile->request->known.is_draft)
        return;
    if (extends_private_byte(compile))
        ir_run_passes(code->module, INLINE_AND_UNROLL, compile->machine);
    each_in_module(next, code->module)
        if (ir_has_opcode(next, LLVMAdd) && ir_width(next) == 32 && !is_partial_sum(next))
            rewrite_sum(code, next);
}
