// Spreads all indices of a `do concurrent` over the threads. Flang 22.1 spreads only the first, and
// gives each thread ordinary loops for the others.
#include "compiler/ir/strides.h"
#include "frontend/fortran/fortran.h"

// An index is the sum of its first value and a product, which is of a counter from 0 and the step.
typedef struct level {
    LLVMValueRef product, index, trips;
} level;

static void add_level(ir *code, list *levels, LLVMValueRef counter, LLVMValueRef trips) {
    level own = {user_with_opcode(counter, LLVMMul), .trips = trips};
    own.index = own.product ? user_with_opcode(own.product, LLVMAdd) : NULL;
    REQUIRE(own.index, "an index for each loop of a 'do concurrent'");
    ir_set_node(code, own.index, INDEX_MARK, NULL, 0);
    list_add(levels, arena_copy(&code->memory, SPAN_OF(own)));
}

// The inner loop stays, with one trip.
static void absorb_loop(ir *code, list *levels, LLVMValueRef note, LLVMValueRef counter) {
    LLVMValueRef test = user_with_opcode(counter, LLVMICmp), trips = LLVMGetOperand(test, 1),
                 count = LLVMGetOperand(note, NOTE_COUNT);
    add_level(code, levels, counter, trips);
    LLVMSetOperand(test, 1, ir_const_int(trips, 1));
    ir_before(code, user_with_opcode(count, LLVMICmp));
    LLVMValueRef product = LLVMBuildNUWMul(code->builder, trips, trips, "");
    LLVMReplaceAllUsesWith(count, product);
    LLVMSetOperand(product, 0, count);
}

// Programs write the contiguous index first or last. The compiler cannot reorder a reduction.
static bool is_first_contiguous(ir *code, const list *levels) {
    double costs[2];
    for (size_t i = 0; i < LENGTH(costs); i++) {
        SCOPED(list) index = {0};
        list_add(&index, ((const level *)levels->items[i * (levels->count - 1)])->index);
        costs[i] = stride_cost(code, &index);
    }
    return best_index(costs, LENGTH(costs), 1) == 0;
}

static void split_iteration(ir *code, const list *levels, LLVMValueRef iteration) {
    bool is_reversed = is_first_contiguous(code, levels);
    ir_before(code, ((const level *)levels->items[0])->product);
    for (size_t i = 0, last = levels->count - 1; i <= last; i++) {
        const level *next = levels->items[is_reversed ? i : last - i];
        LLVMSetOperand(next->product, 0,
                       i < last ? ir_apply(code, LLVMURem, iteration, next->trips) : iteration);
        iteration = i < last ? ir_apply(code, LLVMUDiv, iteration, next->trips) : NULL;
    }
}

void collapse_indices(ir *code, LLVMValueRef region) {
    LLVMValueRef note = NULL;
    each_instruction(next, region)
        note = ir_calls(next, LOOP_NOTE) ? next : note;
    if (!note)
        return;
    SCOPED(list) levels = {0};
    add_level(code, &levels, LLVMGetOperand(note, NOTE_ITERATION),
              LLVMGetOperand(note, NOTE_COUNT));
    each_instruction(next, region)
        if (LLVMIsAPHINode(next) && starts_with(ir_name(next), "omp_loop.iv"))
            absorb_loop(code, &levels, note, next);
    if (levels.count > 1)
        split_iteration(code, &levels, LLVMGetOperand(note, NOTE_ITERATION));
}
