// Spreads all indices of a `do concurrent` over the threads. Flang 22.1 spreads only the first, and
// gives each thread ordinary loops for the others.
#include "frontend/fortran/fortran.h"

// A counter goes from 0 in steps of 1. Its product with the step stands for the index.
static LLVMValueRef mark_index(const ir *code, LLVMValueRef counter) {
    LLVMValueRef product = user_with_opcode(counter, LLVMMul);
    if (product)
        ir_set_node(code, product, INDEX_MARK, NULL, 0);
    return product;
}

static void multiply_trips(const ir *code, LLVMValueRef note, LLVMValueRef factor) {
    LLVMValueRef count = LLVMGetOperand(note, NOTE_COUNT);
    ir_before(code, user_with_opcode(count, LLVMICmp));
    LLVMValueRef product = LLVMBuildNUWMul(code->builder, factor, factor, "");
    LLVMReplaceAllUsesWith(count, product);
    LLVMSetOperand(product, 0, count);
}

// The inner loop stays, with one trip. This returns the iteration of the loops around it.
static LLVMValueRef absorb_loop(const ir *code, LLVMValueRef note, LLVMValueRef iteration,
                                LLVMValueRef counter, LLVMValueRef outermost) {
    LLVMValueRef test = user_with_opcode(counter, LLVMICmp), count = LLVMGetOperand(test, 1),
                 index = mark_index(code, counter);
    multiply_trips(code, note, count);
    LLVMSetOperand(test, 1, ir_const_int(count, 1));
    ir_before(code, outermost);
    LLVMValueRef remainder = ir_apply(code, LLVMURem, iteration, count);
    if (index)
        LLVMSetOperand(index, 0, remainder);
    return ir_apply(code, LLVMUDiv, iteration, count);
}

void collapse_indices(const ir *code, LLVMValueRef region) {
    LLVMValueRef note = NULL;
    SCOPED(list) counters = {0};
    each_instruction(next, region) {
        note = ir_calls(next, LOOP_NOTE) ? next : note;
        if (LLVMIsAPHINode(next) && starts_with(ir_name(next), "omp_loop.iv"))
            list_add(&counters, next);
    }
    LLVMValueRef iteration = note ? LLVMGetOperand(note, NOTE_ITERATION) : NULL,
                 outermost = note ? mark_index(code, iteration) : NULL;
    while (outermost && counters.count) {
        iteration = absorb_loop(code, note, iteration, list_pop(&counters), outermost);
        LLVMSetOperand(outermost, 0, iteration);
    }
}
