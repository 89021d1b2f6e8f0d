#include "compiler/targets/cpu/turns.h"

#include "format/fibers.h"

enum { POLLS_PER_CALL = 64 };

static void call_at_times(const ir *code, LLVMValueRef call, LLVMValueRef counter) {
    ir_before(code, call);
    LLVMValueRef count =
        ir_apply_const(code, LLVMAdd, ir_load(code, code->i32, counter, sizeof(uint32_t)), 1);
    ir_store(code, count, counter, sizeof(uint32_t));
    LLVMSetOperand(call, 0, ir_i32(code, POLLS_PER_CALL));
    ir_make_conditional(
        code,
        ir_compare_const(code, LLVMIntEQ, ir_apply_const(code, LLVMURem, count, POLLS_PER_CALL), 0),
        call, LLVMGetNextInstruction(call));
}

// Each poll has a count of its own, which then lives only in the loops around it.
void batch_polls(ir *code, LLVMValueRef entry) {
    list calls = ir_calls_of(code, HOOK_POLL);
    each_item(LLVMValueRef, call, &calls) {
        if (ir_function_of(call) != entry)
            continue;
        LLVMValueRef counter = ir_entry_alloca(code, entry, code->i32, sizeof(uint32_t));
        ir_before(code, LLVMGetNextInstruction(counter));
        ir_store(code, ir_i32(code, 0), counter, sizeof(uint32_t));
        call_at_times(code, call, counter);
    }
    if (calls.count)
        ir_run_function_passes(entry, "mem2reg");
}

static LLVMValueRef load(const turns *self, size_t offset) {
    return ir_load_at(self->code, self->code->i32, self->progress, offset);
}

static void store(const turns *self, size_t offset, LLVMValueRef value) {
    ir_store(self->code, value, ir_at(self->code, self->progress, offset), sizeof(uint32_t));
}

static LLVMBasicBlockRef add_block(const turns *self) {
    return ir_add_block(self->code, ir_function_of(self->joining));
}

static void go_on_if(const turns *self, LLVMValueRef condition, LLVMBasicBlockRef otherwise) {
    LLVMBasicBlockRef next = add_block(self);
    LLVMBuildCondBr(self->code->builder, condition, next, otherwise);
    ir_at_end(self->code, next);
}

void turns_begin(turns *self, LLVMBasicBlockRef start) {
    self->joining = self->progress
                        ? LLVMBuildSwitch(self->code->builder,
                                          load(self, offsetof(group_progress, nest)), start, 0)
                        : LLVMBuildBr(self->code->builder, start);
}

LLVMValueRef turns_open_nest(const turns *self, LLVMValueRef region) {
    if (!self->progress)
        return region;
    LLVMValueRef nest = ir_i32(self->code, LLVMGetNumSuccessors(self->joining));
    store(self, offsetof(group_progress, fibers), ir_i32(self->code, 1));
    store(self, offsetof(group_progress, nest), nest);
    store(self, offsetof(group_progress, region), region);
    store(self, offsetof(group_progress, next), ir_i32(self->code, 0));
    LLVMBasicBlockRef loops = add_block(self);
    LLVMAddCase(self->joining, nest, loops);
    turns_rejoin(self, loops);
    return LLVMIsAConstant(region) ? region : load(self, offsetof(group_progress, region));
}

LLVMBasicBlockRef turns_take(const turns *self, LLVMValueRef index) {
    LLVMBasicBlockRef after = add_block(self);
    LLVMValueRef next = load(self, offsetof(group_progress, next));
    go_on_if(self, ir_compare(self->code, LLVMIntUGE, index, next), after);
    store(self, offsetof(group_progress, next), ir_apply_const(self->code, LLVMAdd, index, 1));
    return after;
}

void turns_rejoin(const turns *self, LLVMBasicBlockRef after) {
    if (!after)
        return;
    LLVMBuildBr(self->code->builder, after);
    ir_at_end(self->code, after);
}

void turns_close_nest(const turns *self, LLVMBasicBlockRef finished) {
    if (!self->progress)
        return;
    LLVMValueRef others =
        ir_apply_const(self->code, LLVMSub, load(self, offsetof(group_progress, fibers)), 1);
    store(self, offsetof(group_progress, fibers), others);
    store(self, offsetof(group_progress, next), ir_i32(self->code, UINT32_MAX));
    go_on_if(self, ir_compare_const(self->code, LLVMIntEQ, others, 0), finished);
}
