// Translates PTX's instructions for the matrices that a warp holds. Their operands have the
// arrangement of a warp's tiles.
#include "compiler/ptx/translator.h"

#include <cuda/detail/library.h>
#include <ferry/tile_calls.h>

enum { WARP_LANES = 32, WORD_BITS = 32, SUMS_COLUMNS = 8, TILE_ALIGNMENT = 16 };

static void take_convergence(translator *state) {
    state->has_failed |= !take(state, "sync") || !take(state, "aligned");
}

// Returns one of the `count` registers that a vector operand must have.
static const ptx_operand *register_at(translator *state, const ptx_operand *vector, unsigned index,
                                      unsigned count) {
    bool fits = vector->kind == PTX_VECTOR && vector->parts.count == count;
    state->has_failed |= !fits && (count > 1 || vector->kind == PTX_VECTOR);
    return fits ? vector->parts.items[index] : vector;
}

// Moves. A matrix has 8 x 8 elements of 16 bits, and four lanes share each of its rows.

// Returns the bits of the lane's number that the mask selects after the shift, times `factor`.
static LLVMValueRef lane_field(const ir *code, unsigned shift, unsigned mask, unsigned factor) {
    LLVMValueRef lane = ir_call_named(code, OPERATION("lane"), code->i32, NULL, 0);
    lane = ir_apply_const(code, LLVMAnd, ir_apply_const(code, LLVMLShr, lane, shift), mask);
    return ir_apply_const(code, LLVMMul, lane, factor);
}

static LLVMValueRef from_lane(translator *state, LLVMValueRef word, LLVMValueRef lane,
                              unsigned further) {
    const ir *code = state->code;
    return CALL(state, WARP("shuffle"), code->i32, ir_i32(code, UINT32_MAX), word,
                ir_i32(code, FERRY_FROM_LANE_), ir_apply_const(code, LLVMAdd, lane, further),
                ir_i32(code, WARP_LANES - 1));
}

static LLVMValueRef transposed(translator *state, LLVMValueRef word) {
    const ir *code = state->code;
    LLVMValueRef lane =
                     ir_apply(code, LLVMAdd, lane_field(code, 0, 3, 8), lane_field(code, 3, 3, 1)),
                 shift = lane_field(code, 2, 1, 16),
                 low = ir_apply(code, LLVMLShr, from_lane(state, word, lane, 0), shift),
                 high = ir_apply(code, LLVMLShr, from_lane(state, word, lane, 4), shift);
    return ir_apply(code, LLVMOr, ir_apply_const(code, LLVMAnd, low, UINT16_MAX),
                    ir_apply_const(code, LLVMShl, high, 16));
}

static void take_square(translator *state) {
    take_convergence(state);
    state->has_failed |= !take(state, "m8n8") || !take(state, "b16");
}

static void transpose(translator *state, int unused) {
    (void)unused;
    take_square(state);
    state->has_failed |= !take(state, "trans");
    give(state, transposed(state, next_word(state)));
}

// Eight lanes give the addresses of each matrix's rows.
static LLVMValueRef own_word_of(translator *state, unsigned matrix, LLVMValueRef row) {
    const ir *code = state->code;
    LLVMValueRef start = from_lane(state, row, lane_field(code, 2, 7, 1), 8 * matrix);
    return CALL(state, OPERATION("shared_pointer"), code->pointer,
                ir_apply(code, LLVMAdd, start, lane_field(code, 0, 3, sizeof(uint32_t))));
}

static void transfer(translator *state, int stores) {
    static const char *const counts[] = {"x1", "x2", "x4"};
    const ir *code = state->code;
    take_square(state);
    unsigned count = 1U << TAKE_CHOICE(state, counts, -1);
    bool transposes = take(state, "trans");
    LLVMValueRef row = CALL(state, OPERATION("shared_address"), code->i32,
                            next_address(state, take_shared(state)));
    const ptx_operand *all = stores ? take_operand(state) : destination(state);
    for (unsigned i = 0; i < count; i++) {
        const ptx_operand *own = register_at(state, all, i, count);
        LLVMValueRef place = own_word_of(state, i, row),
                     word = stores ? read_operand(state, own, integer_type(state, 'b', WORD_BITS))
                                   : ir_load(code, code->i32, place, sizeof(uint32_t));
        word = transposes ? transposed(state, word) : word;
        if (stores)
            ir_store(code, word, place, sizeof(uint32_t));
        else
            write_operand(state, own, word, false);
    }
}

// Products

static const struct element {
    const char *name;
    unsigned bits;
} elements[] = {
    [FERRY_HALF_] = {"f16", 16},  [FERRY_BFLOAT_] = {"bf16", 16}, [FERRY_TF32_] = {"tf32", 32},
    [FERRY_FLOAT_] = {"f32", 32}, [FERRY_DOUBLE_] = {"f64", 64},  [FERRY_INT8_] = {"s8", 8},
    [FERRY_UINT8_] = {"u8", 8},   [FERRY_INT32_] = {"s32", 32},
};

// The types come in the order of the operands.
static unsigned take_element(translator *state) {
    for (size_t i = 0; i < state->instruction->words.count; i++)
        for (unsigned type = 0; type < LENGTH(elements); type++)
            if (take_at(state, i, elements[type].name))
                return type;
    state->has_failed = true;
    return FERRY_FLOAT_;
}

typedef struct fragment {
    LLVMValueRef array, kind;
    ptx_type type; // of a register
    unsigned count;
} fragment;

// A factor that does not fill a register in each lane has another arrangement, and is refused.
static fragment next_fragment(translator *state, unsigned type, unsigned use, unsigned rows,
                              unsigned columns) {
    const ir *code = state->code;
    unsigned bits = (unsigned)larger(elements[type].bits, WORD_BITS);
    fragment made = {.kind = ir_i32(code, FERRY_KIND_(type, use, FERRY_OF_WARP_, rows, columns, 0)),
                     .type = integer_type(state, 'b', bits),
                     .count = rows * columns * elements[type].bits / WARP_LANES / bits};
    made.array = ir_entry_alloca(code, LLVMGetBasicBlockParent(LLVMGetInsertBlock(code->builder)),
                                 LLVMArrayType2(made.type.type, made.count), TILE_ALIGNMENT);
    const ptx_operand *all = take_operand(state);
    state->has_failed |= !made.count;
    for (unsigned i = 0; i < made.count; i++)
        ir_store(code, read_operand(state, register_at(state, all, i, made.count), made.type),
                 ir_at(code, made.array, i * bits / 8), bits / 8);
    return made;
}

static LLVMValueRef register_of(const ir *code, const fragment *held, unsigned index) {
    return ir_load_at(code, held->type.type, held->array, index * held->type.bits / 8);
}

// A sum that saturates takes the whole product at once.
static void give_product(translator *state, const fragment *sums, const fragment *a,
                         const fragment *b, bool saturates) {
    ir *code = state->code;
    LLVMValueRef *addends = ir_values(code, sums->count);
    for (unsigned i = 0; saturates && i < sums->count; i++) {
        addends[i] = register_of(code, sums, i);
        ir_store(code, ir_i32(code, 0), ir_at(code, sums->array, i * sizeof(int32_t)),
                 sizeof(int32_t));
    }
    ir_call_named(code, WARP("tiles"), code->void_type, NULL, 0);
    CALL(state, PUBLIC_PREFIX "tile_multiply_", code->void_type, sums->array, sums->kind, a->array,
         a->kind, b->array, b->kind);
    for (unsigned i = 0; i < sums->count; i++) {
        LLVMValueRef sum = register_of(code, sums, i);
        if (saturates)
            sum = ir_call_intrinsic(code, "llvm.sadd.sat", (LLVMValueRef[]){sum, addends[i]}, 2);
        write_operand(state, register_at(state, destination(state), i, sums->count), sum, false);
    }
}

static void multiply(translator *state, int unused) {
    static const char *const shapes[] = {"m8n8k4",  "m8n8k8",  "m8n8k16",  "m8n8k32",
                                         "m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32"};
    (void)unused;
    take_convergence(state);
    unsigned shape = (unsigned)TAKE_CHOICE(state, shapes, -1), rows = 8U << shape / 4,
             depth = 4U << shape % 4, result = take_element(state), left = take_element(state),
             right = take_element(state), addend = take_element(state);
    state->has_failed |= !take(state, "row") || !take(state, "col") || addend != result ||
                         !FERRY_IS_PRODUCT_OF_TYPES_(result, left, right);
    fragment a = next_fragment(state, left, FERRY_TILE_A_, rows, depth),
             b = next_fragment(state, right, FERRY_TILE_B_, depth, SUMS_COLUMNS),
             sums = next_fragment(state, addend, FERRY_TILE_SUMS_, rows, SUMS_COLUMNS);
    give_product(state, &sums, &a, &b, result == FERRY_INT32_ && take(state, "satfinite"));
}

const ptx_rule ptx_matrix_rules[] = {
    {"ldmatrix", transfer, false, true},
    {"stmatrix", transfer, true, false},
    {"movmatrix", transpose, 0, true},
    {"mma", multiply, 0, true},
    {0},
};
