// Makes the widest accesses of short, aligned copies, such as the assignment of a `float4` from one
// array to another. LLVM 22.1 would load and store 8 bytes at a time.
#include "compiler/targets/nvptx/nvptx.h"
#include "format/launch_policy.h"

enum { MOST_PIECES = 4 };

static bool is_aligned_copy(LLVMValueRef call) {
    if (!LLVMIsAMemCpyInst(call) || !LLVMIsAConstantInt(LLVMGetOperand(call, 2)) ||
        ir_int_at(call, 3))
        return false;
    uint64_t bytes = ir_int_at(call, 2);
    return bytes / WIDEST_GPU_ACCESS <= MOST_PIECES &&
           (bytes | ir_argument_alignment(call, 0) | ir_argument_alignment(call, 1)) %
                   WIDEST_GPU_ACCESS ==
               0;
}

// All loads come first, so that they overlap.
static void widen(const ir *code, LLVMValueRef call) {
    LLVMTypeRef type = LLVMVectorType(code->i32, WIDEST_GPU_ACCESS / sizeof(uint32_t));
    LLVMValueRef pieces[MOST_PIECES];
    uint64_t count = ir_int_at(call, 2) / WIDEST_GPU_ACCESS;
    ir_before(code, call);
    for (uint64_t i = 0; i < count; i++)
        pieces[i] = ir_load_at(code, type, LLVMGetOperand(call, 1), i * WIDEST_GPU_ACCESS);
    for (uint64_t i = 0; i < count; i++)
        ir_store(code, pieces[i], ir_at(code, LLVMGetOperand(call, 0), i * WIDEST_GPU_ACCESS),
                 WIDEST_GPU_ACCESS);
    LLVMInstructionEraseFromParent(call);
}

void widen_aligned_copies(const ir *code) {
    each_in_module(next, code->module)
        if (is_aligned_copy(next))
            widen(code, next);
}
