// Lets algorithms in a row run without a wait between them. libferry leaves a kernel running only
// if it can touch no stack and no global variable, so the host may use those meanwhile.
#include "compiler/ir/flow.h"
#include "frontend/common/waits.h"
#include "frontend/stdpar/stdpar.h"

static bool is_start(void *unused, LLVMValueRef instruction) {
    (void)unused;
    return ir_calls(instruction, "_ZN5ferry6stdpar14start_for_each");
}

static bool is_named_variable(LLVMValueRef pointer) {
    SCOPED(list) origins = ir_origins_of(pointer);
    each_item(LLVMValueRef, origin, &origins)
        if (!LLVMIsAAllocaInst(origin) && !LLVMIsAGlobalVariable(origin))
            return false;
    return true;
}

static bool is_unobservable(void *unused, LLVMValueRef instruction) {
    (void)unused;
    if (ir_is_load_or_store(instruction))
        return !LLVMIsAtomic(instruction) && !LLVMGetVolatile(instruction) &&
               is_named_variable(ir_address_of(instruction));
    if (LLVMIsAMemIntrinsic(instruction))
        return is_named_variable(LLVMGetOperand(instruction, 0)) &&
               (LLVMIsAMemSetInst(instruction) ||
                is_named_variable(LLVMGetOperand(instruction, 1)));
    return is_pure(instruction) || only_steers(instruction) || ir_is_hint(instruction) ||
           ir_calls(instruction, "llvm.lifetime.");
}

// The calls come together only once the algorithms and their iterators are inlined. A coroutine's
// variables may lie in the heap.
void defer_algorithm_waits(ir *code) {
    ir_run_passes(code->module,
                  "function(sroa,simplifycfg),cgscc(inline,function(sroa,simplifycfg))", NULL);
    SCOPED(worklist) callers = {0};
    each_call(wait, code, RUNTIME_STDPAR_WAIT) {
        LLVMValueRef previous = LLVMGetPreviousInstruction(wait), function = ir_function_of(wait);
        if (previous && is_start(NULL, previous) &&
            !ir_attribute(function, IR_FUNCTION, "presplitcoroutine")) {
            worklist_add(&callers, function);
            LLVMInstructionEraseFromParent(wait);
        }
    }
    each_item(LLVMValueRef, function, &callers.items)
        place_waits(&(wait_rules){code, RUNTIME_STDPAR_WAIT, is_start, is_unobservable, NULL},
                    function, false);
}
