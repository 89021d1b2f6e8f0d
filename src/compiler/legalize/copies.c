// Expands memcpy(), memmove() and memset() into loads and stores as wide as the alignment allows.
#include "compiler/legalize/legalize.h"

enum { WIDEST_BYTES = 8, MOST_UNROLLED = 8 };

static uint64_t unit_of(LLVMValueRef call) {
    LLVMValueRef size = LLVMGetOperand(call, 2);
    uint64_t all = WIDEST_BYTES | ir_argument_alignment(call, 0) |
                   (LLVMIsAConstantInt(size) ? LLVMConstIntGetZExtValue(size) : 1) |
                   (LLVMIsAMemSetInst(call) ? 0 : ir_argument_alignment(call, 1));
    return all & -all;
}

static void move_unit(const ir *code, LLVMValueRef call, LLVMValueRef offset) {
    unsigned bytes = (unsigned)unit_of(call);
    LLVMTypeRef type = ir_integer(code, 8 * (uint64_t)bytes);
    LLVMValueRef source = LLVMGetOperand(call, 1);
    LLVMValueRef value = LLVMIsAMemSetInst(call)
                             ? ir_apply_const(code, LLVMMul, ir_resize(code, source, type, false),
                                              UINT64_MAX / UINT8_MAX >> 8 * (WIDEST_BYTES - bytes))
                             : ir_load(code, type, ir_offset(code, source, offset), bytes);
    ir_store(code, value, ir_offset(code, LLVMGetOperand(call, 0), offset), bytes);
}

static void move_in_loop(const ir *code, LLVMValueRef call) {
    LLVMBasicBlockRef before = ir_split_before(code, call), after = LLVMGetInstructionParent(call);
    LLVMBasicBlockRef loop = LLVMInsertBasicBlockInContext(code->context, after, "");
    LLVMValueRef size = ir_resize(code, LLVMGetOperand(call, 2), code->i64, false),
                 zero = ir_i64(code, 0);
    LLVMValueRef goes_down =
        LLVMIsAMemMoveInst(call)
            ? ir_compare(code, LLVMIntUGT,
                         ir_address_bits(code, ir_to_space(code, LLVMGetOperand(call, 0), 0)),
                         ir_address_bits(code, ir_to_space(code, LLVMGetOperand(call, 1), 0)))
            : NULL;
    LLVMBuildCondBr(code->builder, ir_compare(code, LLVMIntEQ, size, zero), after, loop);
    ir_at_end(code, loop);
    LLVMValueRef done = LLVMBuildPhi(code->builder, code->i64, "");
    LLVMValueRef next = ir_apply_const(code, LLVMAdd, done, unit_of(call));
    move_unit(code, call,
              goes_down ? ir_select(code, goes_down, ir_apply(code, LLVMSub, size, next), done)
                        : done);
    LLVMBuildCondBr(code->builder, ir_compare(code, LLVMIntEQ, next, size), after, loop);
    LLVMAddIncoming(done, (LLVMValueRef[]){zero, next}, (LLVMBasicBlockRef[]){before, loop}, 2);
}

void expand_memory_intrinsics(compilation *compile, uint64_t fewest_bytes) {
    const ir *code = &compile->code;
    each_in_module(call, code->module) {
        if (!LLVMIsAMemIntrinsic(call))
            continue;
        LLVMValueRef size = LLVMIsAConstantInt(LLVMGetOperand(call, 2));
        uint64_t bytes = size ? LLVMConstIntGetZExtValue(size) : UINT64_MAX;
        if (bytes < fewest_bytes)
            continue;
        ir_before(code, call);
        if (LLVMIsAMemMoveInst(call) || bytes > MOST_UNROLLED * unit_of(call))
            move_in_loop(code, call);
        else
            for (uint64_t offset = 0; offset < bytes; offset += unit_of(call))
                move_unit(code, call, ir_i64(code, offset));
        LLVMInstructionEraseFromParent(call);
    }
}
