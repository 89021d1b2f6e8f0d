#include "compiler/core/inlined_copy.h"

inlined_copy plain_copy_of(const compilation *compile) {
    compilation copy = *compile;
    copy.code.module = LLVMCloneModule(compile->code.module);
    copy.code.memory = (arena){0};
    LLVMValueRef *root = compile->entry ? &copy.entry : &copy.kernel;
    *root = LLVMGetNamedFunction(copy.code.module, ir_name(*root));
    prune_module(&copy, true);
    return (inlined_copy){copy.code, *root};
}

inlined_copy inlined_copy_of(const compilation *compile) {
    inlined_copy copy = plain_copy_of(compile);
    ir_run_passes(copy.code.module, "always-inline," INLINE_AND_UNROLL, compile->machine);
    return copy;
}

void inlined_copy_free(inlined_copy *copy) {
    LLVMDisposeModule(copy->code.module);
    arena_free(&copy->code.memory);
}
