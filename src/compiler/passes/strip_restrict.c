// Strips `restrict` from the functions in which work-items can synchronize. It promises that
// nothing else changes an object, so the optimizer would carry a value across a barrier. But in a
// kernel, programmers mean only that the arguments do not overlap, and other work-items do write.
// What none of them writes is still invariant.
#include "compiler/ir/arguments.h"
#include "compiler/openmp/openmp.h"

#include <string.h>

static bool is_volatile_assembly(LLVMValueRef instruction) {
    return LLVMIsACallInst(instruction) && LLVMIsAInlineAsm(LLVMGetCalledValue(instruction)) &&
           LLVMGetInlineAsmHasSideEffects(LLVMGetCalledValue(instruction));
}

static bool is_ordered(LLVMValueRef atomic) {
    return (LLVMIsAAtomicCmpXchgInst(atomic)
                ? LLVMGetCmpXchgSuccessOrdering(atomic)
                : LLVMGetOrdering(atomic)) > LLVMAtomicOrderingMonotonic;
}

// Tests whether the kernel might go on to read what the host or another kernel has just written.
static bool may_acquire(LLVMValueRef instruction) {
    if (!LLVMIsAtomic(instruction))
        return ir_is_indirect_call(instruction) || is_volatile_assembly(instruction);
    LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(instruction));
    return is_ordered(instruction) &&
           LLVMGetAtomicSyncScopeID(instruction) !=
               LLVMGetSyncScopeID(context, GROUP_SCOPE, strlen(GROUP_SCOPE));
}

static bool synchronizes(LLVMValueRef instruction) {
    return LLVMIsAtomic(instruction) || may_acquire(instruction) ||
           ir_calls(instruction, BARRIER_OPERATION_PREFIX) || ir_calls(instruction, LIB_BARRIER) ||
           ir_calls(instruction, LIB_SYNC_LANES) || ir_calls(instruction, REGION_BEGINS);
}

// Lists the loads through a pointer, and tells whether that is all that it is used for.
static bool is_only_read(LLVMValueRef pointer, list *loads) {
    each_user(user, pointer) {
        if (LLVMIsALoadInst(user) && !LLVMGetVolatile(user))
            list_add(loads, user);
        else if (!LLVMIsAGetElementPtrInst(user) || !is_only_read(user, loads))
            return false;
    }
    return true;
}

// Memory that a kernel only reads through a `restrict` pointer cannot change while it runs. ptxas
// has no alias analysis, but may move an invariant load ahead of any store.
static void mark_invariant_loads(compilation *compile) {
    for (unsigned i = 0; i < LLVMCountParams(compile->kernel); i++) {
        if (!ir_attribute(compile->kernel, i + 1, "noalias"))
            continue;
        uint64_t offset = sizeof(launch_header) +
                          lay_out_arguments(&compile->code, compile->kernel).slots[i].offset;
        if (!ir_attribute(compile->kernel, i + 1, "byval"))
            list_add(&compile->restricted, (void *)offset);
        ir_run_passes(compile->code.module, "function(sroa)", NULL);
        SCOPED(list) loads = {0};
        if (is_only_read(LLVMGetParam(compile->kernel, i), &loads))
            each_item(LLVMValueRef, load, &loads)
                ir_set_node(&compile->code, load, "invariant.load", NULL, 0);
    }
}

DEFINE_PASS(strip_restrict) {
    REQUIRE(LLVMGetFirstUse(compile->kernel), "an entry that calls the kernel");
    SCOPED(worklist) acquiring = reach_find_functions(compile->code.module, may_acquire);
    // A kernel that is also called as a function may be given memory that its caller writes.
    if (!LLVMGetNextUse(LLVMGetFirstUse(compile->kernel)) &&
        !map_get(&acquiring.set, compile->kernel))
        mark_invariant_loads(compile);
    SCOPED(worklist) functions = reach_find_functions(compile->code.module, synchronizes);
    each_item(LLVMValueRef, function, &functions.items)
        for (unsigned i = 1; i <= LLVMCountParams(function) && function != compile->entry; i++)
            ir_remove_attribute(function, i, "noalias");
}
