// `restrict` promises that nothing else changes an object, and the optimizer would carry its value
// across a barrier. But in a kernel people mean only that the arguments do not overlap, and other
// work-items do write. So it holds only where work-items cannot signal to each other.
#include "compiler/ir/reach.h"
#include "compiler/openmp/openmp.h"

#include <string.h>

static bool synchronizes(LLVMValueRef function) {
    if (strcmp(ir_name(function), "__ferry_barrier") == 0 ||
        strcmp(ir_name(function), REGION_BEGINS) == 0)
        return true;
    each_instruction(instruction, function) {
        bool is_indirect = LLVMIsACallInst(instruction) && !ir_callee(instruction);
        if (LLVMIsAtomic(instruction) || is_indirect)
            return true;
    }
    return false;
}

void strip_restrict(compilation *job) {
    list functions = {0};
    map seen = {0};
    each_function(function, job->code.module)
        if (synchronizes(function))
            list_add(&functions, function);
    reach_add_callers(&functions, &seen);
    each_item(LLVMValueRef, function, &functions)
        for (unsigned i = 1; i <= LLVMCountParams(function) && function != job->entry; i++)
            ir_remove_attribute(function, i, "noalias");
    list_free(&functions);
    map_free(&seen);
}
