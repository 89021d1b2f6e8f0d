// An array on the stack that has only one row can have no other index than 0. Templates for any
// number of rows often index it by a thread's id, which would keep the array out of registers.
#include "compiler/targets/nvptx/nvptx.h"

static bool selects_only_row(const ir *code, LLVMValueRef row) {
    if (!LLVMIsAGetElementPtrInst(row) || LLVMGetNumOperands(row) != 2)
        return false;
    LLVMValueRef array = LLVMGetOperand(row, 0);
    return LLVMIsAAllocaInst(array) && LLVMIsAConstantInt(LLVMGetOperand(array, 0)) &&
           !LLVMIsAConstant(LLVMGetOperand(row, 1)) &&
           ir_size_of(code, LLVMGetGEPSourceElementType(row)) == ir_allocated_bytes(code, array);
}

// A pointer to the array's end is valid too, if it is only compared or read backward.
static bool is_only_accessed_within(LLVMValueRef pointer, LLVMValueRef row, uint64_t bytes) {
    if (pointer != row && (uint64_t)ir_offset_from(pointer, row) >= bytes)
        return false;
    each_user(user, pointer) {
        bool is_access =
            LLVMIsALoadInst(user) || (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 0) != pointer);
        if (!is_access &&
            !(LLVMIsAGetElementPtrInst(user) && is_only_accessed_within(user, row, bytes)))
            return false;
    }
    return true;
}

void promote_single_rows(const ir *code) {
    bool has_changed = false;
    each_in_module(row, code->module) {
        if (!selects_only_row(code, row))
            continue;
        LLVMValueRef array = LLVMGetOperand(row, 0);
        if (is_only_accessed_within(row, row, ir_allocated_bytes(code, array))) {
            ir_replace(row, array);
            has_changed = true;
        }
    }
    if (has_changed)
        ir_run_passes(code->module, "function(sroa)", NULL);
}
