// Declares private variables in the forms that OpenCL's runtimes for processors compile correctly.
#include "compiler/targets/spirv/spirv.h"

enum { MAX_PRIVATE_ALIGNMENT = 64 };

// LLVM 22.1's generator keeps a variable's alignment in one byte. PoCL and Intel's runtime for
// processors put the work-items' copies in an array, and do not pad scalars. PoCL aligns that array
// to 64 bytes.
static bool is_overaligned(const ir *code, LLVMValueRef variable) {
    unsigned alignment = LLVMGetAlignment(variable);
    return alignment > MAX_PRIVATE_ALIGNMENT ||
           (LLVMGetTypeKind(LLVMGetAllocatedType(variable)) != LLVMArrayTypeKind &&
            alignment > ir_allocated_bytes(code, variable));
}

// Intel's vectorizer for processors would take a variable's address for the same number in all
// lanes, so that number goes through the variable itself.
static LLVMValueRef address_as_number(const ir *code, LLVMValueRef variable) {
    LLVMValueRef store = LLVMBuildStore(code->builder, variable, variable),
                 number = ir_load(code, code->i64, variable, sizeof(uint64_t));
    LLVMSetVolatile(store, true);
    LLVMSetVolatile(number, true);
    return number;
}

// Replaces the variable by an aligned address within a larger one.
static void realign(const ir *code, LLVMValueRef variable) {
    uint64_t slack = LLVMGetAlignment(variable) - 1,
             bytes = round_up(ir_allocated_bytes(code, variable) + slack, sizeof(uint64_t));
    ir_before(code, variable);
    LLVMValueRef room = LLVMBuildAlloca(code->builder, LLVMArrayType2(code->i8, bytes), "");
    LLVMSetAlignment(room, sizeof(uint64_t));
    LLVMValueRef negated = LLVMBuildNeg(code->builder, address_as_number(code, room), "");
    ir_replace(variable, ir_offset(code, room, ir_apply_const(code, LLVMAnd, negated, slack)));
}

void realign_private_variables(const ir *code) {
    each_in_module(next, code->module)
        if (LLVMIsAAllocaInst(next) && is_overaligned(code, next))
            realign(code, next);
}

// Whether all stores through the pointer could become one memset(). It sets the block that has
// them.
static bool is_only_filled(LLVMValueRef pointer, LLVMBasicBlockRef *block) {
    each_user(user, pointer) {
        if (LLVMIsAGetElementPtrInst(user) && !is_only_filled(user, block))
            return false;
        if (!LLVMIsAStoreInst(user))
            continue;
        LLVMValueRef value = LLVMGetOperand(user, 0);
        *block = *block ? *block : LLVMGetInstructionParent(user);
        if (*block != LLVMGetInstructionParent(user) ||
            !(LLVMIsAConstant(value) || ir_width(value) == 8))
            return false;
    }
    return true;
}

// Intel's runtime for processors would move such a memset() out of its loop over the work-items.
// Its vectorizer then gives each lane a copy that nothing has filled.
void start_private_lifetimes(const ir *code) {
    each_in_module(variable, code->module) {
        LLVMBasicBlockRef filling = NULL;
        if (!LLVMIsAAllocaInst(variable) || !is_only_filled(variable, &filling) || !filling)
            continue;
        LLVMValueRef first = variable;
        while (LLVMIsAAllocaInst(first))
            first = LLVMGetNextInstruction(first);
        ir_before(code, first);
        LLVMTypeRef pointer = LLVMTypeOf(variable);
        ir_call(code, ir_intrinsic(code, "llvm.lifetime.start", &pointer, 1), &variable, 1);
    }
}

void count_private_variables(compilation *compile) {
    each_in_module(next, compile->code.module)
        if (LLVMIsAAllocaInst(next))
            compile->result.traits.item_bytes +=
                round_up(ir_allocated_bytes(&compile->code, next), LLVMGetAlignment(next));
}
