// Tells whether a kernel could run until the host or another kernel has written to memory. Unlike
// the search for spin loops, this may err only towards yes.
#include "compiler/targets/common/common.h"

static bool is_visible_outside(LLVMValueRef pointer) {
    return ir_space_of(pointer) != LOCAL_ADDRESS_SPACE &&
           !LLVMIsAAllocaInst(ir_strip_offsets(pointer));
}

// A fence or inline assembly may make a plain load see such a write.
static bool may_see_others(LLVMValueRef instruction) {
    if (LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)))
        return LLVMGetInlineAsmHasSideEffects(LLVMGetCalledValue(instruction));
    if (LLVMIsAFenceInst(instruction) || ir_calls(instruction, "llvm.nvvm.membar"))
        return true;
    bool is_fresh = LLVMIsAAtomicRMWInst(instruction) || LLVMIsAAtomicCmpXchgInst(instruction) ||
                    (LLVMIsALoadInst(instruction) &&
                     (LLVMIsAtomic(instruction) || LLVMGetVolatile(instruction)));
    return is_fresh && LLVMGetFirstUse(instruction) &&
           is_visible_outside(ir_address_of(instruction));
}

static bool is_in_loop(LLVMBasicBlockRef block) {
    SCOPED(worklist) reached = {0};
    list_add(&reached.items, block);
    each_item(LLVMBasicBlockRef, next, &reached.items)
        each_successor(successor, next)
            worklist_add(&reached, successor);
    return map_get(&reached.set, block) != NULL;
}

// Any other function may be called in a loop.
bool may_poll_memory(const compilation *compile) {
    each_in_module(next, compile->code.module)
        if (may_see_others(next) &&
            (ir_function_of(next) != compile->entry || is_in_loop(LLVMGetInstructionParent(next))))
            return true;
    return false;
}
